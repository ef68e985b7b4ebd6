//! The transcripts that the hook keeps, for a client whose own do not tell how a command ended.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Store;

pub(super) const JOURNALS: &str = "journals";

impl Store {
    /// `session` must be safe as a file's name.
    pub fn journal(&self, session: &str) -> PathBuf {
        self.local(JOURNALS).join(format!("{session}.jsonl"))
    }

    /// Adds a row in one write, so that those of parallel calls do not mix.
    pub fn add_to_journal(&self, session: &str, row: String) -> Result<()> {
        let path = self.journal(session);
        let added = self.open(&path).and_then(|mut file| file.write_all((row + "\n").as_bytes()));
        added.with_context(|| format!("cannot write {}", path.display()))
    }
}
