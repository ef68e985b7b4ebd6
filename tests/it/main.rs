//! Tests of the built binary and the library, on real repositories and real processes.

#[cfg(unix)]
mod audit;
#[cfg(unix)]
mod audit_corpus;
mod auto;
mod budget;
mod command_line;
mod delivery;
mod doctor;
mod faults;
mod house_rules;
mod idle;
mod import;
mod index;
mod install;
#[cfg(unix)]
mod losses;
mod memory;
mod nudge;
mod other_clients;
mod passphrases;
mod pin;
mod relay;
mod rescue;
mod runs;
mod selection;
mod server;
#[cfg(unix)]
mod snapshots;
#[cfg(unix)]
mod standing;
mod stats;
mod store;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod switching;
#[cfg(unix)]
mod sync;
#[cfg(unix)]
mod tasks;
mod transcripts;
#[cfg(unix)]
mod web;
mod windows;
