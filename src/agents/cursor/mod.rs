//! What we know of Cursor.

pub mod profile;
pub(super) mod transcript;
