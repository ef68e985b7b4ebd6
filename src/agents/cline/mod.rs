//! What we know of Cline.

pub mod profile;
pub(super) mod transcript;
