//! What we know of OpenCode.

pub mod profile;
pub(super) mod transcript;
