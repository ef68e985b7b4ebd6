//! Checked handovers between coding-agent sessions.
//!
//! The supported interfaces are the command line, the MCP tools and the hook. This library is their shared core;
//! `docs/architecture.md` describes its layers.

// Values
pub mod activity;
pub mod config;
pub mod note;
pub mod refusal;
pub mod text;

// Rules on values
pub mod audit;
pub mod memory;
pub mod redact;

// Records
pub mod handover;
pub mod session;

// Words
pub mod render;

// Outside world
pub mod agents;
pub mod system;

// Use cases
pub mod app;

// Front ends
pub mod frontend;
