//! What each checkout held at its latest test, build and lint runs, as the hook saw it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use super::files::{self, Durability};
use crate::system::git::TreePrint;
use crate::text::stable_hash;

/// How many are kept of one checkout.
const KEPT: usize = 24;

impl Store {
    /// Oldest first.
    pub fn prints(&self, root: &Path) -> Vec<TreePrint> {
        files::read_state(&self.prints_path(root)).unwrap_or_default()
    }

    pub fn add_print(&self, root: &Path, print: TreePrint) -> Result<()> {
        self.update_state(&self.prints_path(root), Durability::Cached, |prints: &mut Vec<TreePrint>| {
            prints.push(print);
            prints.drain(..prints.len().saturating_sub(KEPT));
        })
    }

    fn prints_path(&self, root: &Path) -> PathBuf {
        self.local("prints").join(format!("{:016x}.json", stable_hash(root.to_string_lossy().bytes())))
    }
}
