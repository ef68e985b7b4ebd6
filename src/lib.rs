//! Checked handovers between coding-agent sessions.
//!
//! The supported interfaces are the command line, the MCP tools and the hook. This library is their shared core;
//! `docs/architecture.md` describes its layers.

// Values
pub mod activity;
pub mod audit;
pub mod config;
pub mod note;
pub mod slot;
pub mod snapshot;
pub mod text;

// Rules on values
pub mod chain;
pub mod claims;
pub mod commands;
pub mod drift;
pub mod progress;
pub mod relay;
pub mod secrets;
pub mod trail;
pub mod verdict;

// Records
pub mod handover;
pub mod outcome;
pub mod session;

// Rules on records
pub mod import;
pub mod merge;
pub mod nudge;
pub mod passphrase;
pub mod prompt;
pub mod render;
pub mod rescue;
pub mod select;
pub mod stats;
pub mod web;

// Outside world
pub mod docker;
pub mod git;
pub mod log;
pub mod process;
pub mod store;
pub mod transcript;
pub mod window;

// Use cases
pub mod app;
pub mod check;

// Front ends
pub mod auto;
pub mod cli;
pub mod hook;
pub mod mcp;
pub mod setup;
