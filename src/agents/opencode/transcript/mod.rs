//! Reads OpenCode's sessions, from its database or from an export.

pub mod database;
mod export;
mod parts;

use crate::agents::rows::{TranscriptReader, holds};

const CLIENT: &str = "OpenCode";

pub const DATABASE_READER: TranscriptReader = TranscriptReader {
    client: CLIENT,
    recognises: |opening| opening.starts_with(b"SQLite format 3\0"),
    read: database::read,
    usages: database::usages,
};

pub const EXPORT_READER: TranscriptReader = TranscriptReader {
    client: CLIENT,
    recognises: |opening| holds(opening, &["\"info\"", "\"projectID\"", "\"directory\""]),
    read: export::read,
    usages: export::usages,
};
