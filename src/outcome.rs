//! What the use cases return, and the front ends show.

use std::path::PathBuf;

use crate::audit::{Audit, Drift};
use crate::handover::{Card, Handover};

/// A handover that has just been saved.
#[derive(Clone, Debug)]
pub struct Saved {
    pub handover: Handover,
    pub audit: Audit,
    /// The kind of each secret that was masked.
    pub masked: Vec<&'static str>,
    /// What the chain carries and what was retired, in words.
    pub carried: String,
    /// Why the transcript could not be read.
    pub unread: Option<String>,
    pub replaced: Option<Card>,
}

/// A handover audited afresh for its reader. Its card has the status from before the load.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub handover: Handover,
    pub audit: Audit,
    pub drift: Vec<Drift>,
    /// The readable copy, if one was written.
    pub copy: Option<PathBuf>,
}
