//! What we know of Gemini CLI.

pub mod profile;
pub(super) mod transcript;
