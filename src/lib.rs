//! Checked handovers between coding-agent sessions.
//!
//! The supported interfaces are the command line, the MCP tools and the hook. This library is their shared core;
//! `docs/architecture.md` describes its layers.

// Model
pub mod activity;
pub mod audit;
pub mod note;
pub mod snapshot;
pub mod text;

// Rules
pub mod chain;
pub mod claims;
pub mod commands;
pub mod drift;
pub mod rescue;
pub mod secrets;
pub mod trail;

// Outside world
pub mod docker;
pub mod git;
pub mod process;
pub mod transcript;

// Use cases
pub mod check;

// Front ends
