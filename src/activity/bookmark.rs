//! Where a read of a transcript ended, and which rows up to there it had a use for.
//!
//! A row that was of no use stays so, since only the latest of each thing is wanted. So the next read takes what has
//! been added and then those rows alone. It holds offsets and checksums, and no word of the transcript.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The bookmarks in a session's files, each under the checksum of its file's first bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmarks {
    /// The release that read them. Another may want other rows.
    pub release: String,
    pub files: BTreeMap<u64, Bookmark>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// Where the first row that was not read starts.
    pub end: u64,
    /// The checksum of the bytes before that, which tells a file that was rewritten.
    pub checksum: u64,
    /// Oldest first.
    pub rows: Vec<UsedRow>,
}

/// A row's start, its end and what it was used for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedRow(pub u64, pub u64, pub RowUse);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowUse {
    /// It only showed how much work its turn did.
    Work,
    Read,
    /// It stood for all earlier steps of its kind, before it was known how it ended.
    Unfinished,
    /// The rows before it were passed over, as after a rewind.
    Skip,
}

/// Counts that move when a collector finds a use for an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uptake {
    pub work: super::Effort,
    pub events: usize,
    /// How many steps stand for earlier ones, and how many of those have not ended.
    pub settled: usize,
    pub unfinished: usize,
}
