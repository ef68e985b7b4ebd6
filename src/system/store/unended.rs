//! The sessions of each checkout that have started and not ended: an empty file each, so that a start reads no others.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Store;
use super::files;
use super::local::file_name;
use crate::text;

impl Store {
    pub fn mark_unended(&self, root: &Path, headless: bool, session: &str) -> Result<()> {
        let mark = self.unended_in(root, headless).join(file_name(session));
        self.open(&mark).map(drop).with_context(|| format!("cannot write {}", mark.display()))
    }

    pub fn unmark(&self, root: &Path, session: &str) {
        for folder in [false, true].map(|headless| self.unended_in(root, headless)) {
            let _ = files::remove(&folder.join(file_name(session))); // One that stays is looked at again.
        }
    }

    pub fn unended(&self, root: &Path, headless: bool) -> Vec<String> {
        let marks = files::list(&self.unended_in(root, headless)).unwrap_or_default();
        marks.iter().filter_map(|mark| Some(mark.file_name()?.to_str()?.to_owned())).collect()
    }

    fn unended_in(&self, root: &Path, headless: bool) -> PathBuf {
        let name = root.as_os_str().as_encoded_bytes().iter().copied().chain([headless.into()]);
        self.local("unended").join(format!("{:016x}", text::stable_hash(name)))
    }
}
