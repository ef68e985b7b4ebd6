//! What we know of Codex.

pub mod profile;
