//! The sessions of each checkout that have started and not ended: an empty file each, so that a start reads no others.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use super::files::{self, Durability};
use super::local::file_name;
use crate::text;

impl Store {
    pub fn mark_unended(&self, root: &Path, headless: bool, session: &str) -> Result<()> {
        self.write(&self.unended_in(root, headless).join(file_name(session)), b"", Durability::Cached)
    }

    pub fn unmark(&self, root: &Path, session: &str) {
        for folder in [false, true].map(|headless| self.unended_in(root, headless)) {
            // A mark that stays is looked at again. The folder goes only if it is empty.
            let _ = files::remove(&folder.join(file_name(session)));
            let _ = std::fs::remove_dir(folder);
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
