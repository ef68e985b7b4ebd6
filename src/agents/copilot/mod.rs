//! What we know of Copilot CLI.

pub mod profile;
pub(super) mod transcript;
