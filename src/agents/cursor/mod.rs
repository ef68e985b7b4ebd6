//! What we know of Cursor.

pub mod profile;
