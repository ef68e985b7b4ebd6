//! Tests of the built binary and the library, on real repositories and real processes.

mod doctor;
mod import;
mod install;
#[path = "../support/mod.rs"]
mod support;
