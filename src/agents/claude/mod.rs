//! What we know of Claude Code.

pub mod profile;
pub(super) mod transcript;
