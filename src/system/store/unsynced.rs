//! What never leaves this machine: an empty file in `unsynced/` for each such handover, and the excluded projects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::{self, Durability};
use super::{Store, Transaction};
use crate::handover::{Id, Place};

const UNSYNCED: &str = "unsynced";
const PROJECTS: &str = "projects.json";

impl Store {
    pub fn is_unsynced(&self, id: &Id) -> bool {
        self.unsynced_path(&id.to_string()).exists()
    }

    /// Every handover that stays here, erased ones too.
    pub fn unsynced(&self) -> Result<BTreeSet<Id>> {
        Ok(files::ids(&self.dir.join(UNSYNCED))?.collect())
    }

    /// Call it before the record is written, so that no sync finds the one without the other.
    pub fn keep_unsynced(&self, _: &Transaction, id: &Id) -> Result<()> {
        self.write(&self.unsynced_path(&id.to_string()), b"", Durability::Flushed)
    }

    pub fn excluded_projects(&self) -> Result<Vec<Place>> {
        let path = self.unsynced_path(PROJECTS);
        let places = files::read(&path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        Ok(places.with_context(|| format!("{} is damaged; mend or delete it", path.display()))?.unwrap_or_default())
    }

    pub fn set_excluded_projects(&self, _: &Transaction, places: &[Place]) -> Result<()> {
        self.write(&self.unsynced_path(PROJECTS), &serde_json::to_vec_pretty(places)?, Durability::Flushed)
    }

    fn unsynced_path(&self, name: &str) -> PathBuf {
        self.dir.join(UNSYNCED).join(name)
    }
}
