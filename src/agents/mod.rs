//! One folder for each agent client: its formats, limits and files, turned into our own types.
//!
//! A client's `profile` says how it calls the server and the hook, and its `transcript` reads its sessions.

pub mod claude;
mod claude_desktop;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod vscode;
mod windsurf;
mod zed;

mod client;
pub mod config;
pub mod hook;
pub mod limit;
pub mod profile;
pub mod prompt;
mod rows;
pub mod transcript;

pub use client::Client;
