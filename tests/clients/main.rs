//! Real agent clients and MCP SDKs against a scripted model.

#[path = "../support/mod.rs"]
mod support;
