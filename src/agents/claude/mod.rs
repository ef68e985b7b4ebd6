//! What we know of Claude Code.

pub mod transcript;
