//! What we know of Codex.

pub mod profile;
pub(super) mod transcript;
