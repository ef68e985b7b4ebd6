//! Checked handovers between coding-agent sessions.
//!
//! The supported interfaces are the command line, the MCP tools and the hook. This library is their shared core;
//! `docs/architecture.md` describes its layers.

// Model
pub mod activity;
pub mod audit;
pub mod config;
pub mod handover;
pub mod note;
pub mod outcome;
pub mod session;
pub mod slot;
pub mod snapshot;
pub mod text;

// Rules
pub mod chain;
pub mod claims;
pub mod commands;
pub mod drift;
pub mod import;
pub mod merge;
pub mod nudge;
pub mod passphrase;
pub mod progress;
pub mod prompt;
pub mod relay;
pub mod render;
pub mod rescue;
pub mod secrets;
pub mod select;
pub mod stats;
pub mod trail;
pub mod verdict;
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
