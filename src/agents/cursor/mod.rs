//! What we know of Cursor.

pub(super) mod journal;
pub mod profile;
pub(super) mod transcript;
