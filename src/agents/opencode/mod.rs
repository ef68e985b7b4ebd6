//! What we know of OpenCode.

pub mod profile;
