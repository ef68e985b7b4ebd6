//! What we know of Cline.

pub mod profile;
