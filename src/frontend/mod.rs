//! The ways in. Each decodes a request, calls one use case and encodes the outcome.

pub mod auto;
pub mod cli;
pub mod hook;
pub mod mcp;
#[cfg(test)]
mod schemas;
pub mod setup;
