//! What we know of Gemini CLI.

pub mod profile;
