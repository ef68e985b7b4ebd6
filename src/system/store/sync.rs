//! What the store keeps for sync, all in `local/sync/`: the remote, the last outcome, and a mark for each unsent change.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::{self, Durability};
use super::{ARCHIVE, ERASED, Store, Transaction, WAITING};
use crate::handover::Id;
use crate::handover::merge::Replica;
use crate::session::SyncState;

const MARK: &str = "unsent";

/// A note that a handover has changed. Each change makes its own, so a sync clears only those that it has seen.
pub struct UnsentMark {
    pub id: Id,
    path: PathBuf,
}

impl UnsentMark {
    pub fn clear(self) -> Result<()> {
        files::remove(&self.path)
    }
}

impl Store {
    /// The same store, calling `on_change` after each transaction that leaves something to sync.
    pub fn on_change(self, on_change: Option<fn(&Store)>) -> Store {
        Store { on_change, ..self }
    }

    /// The URL that the store syncs with.
    pub fn remote(&self) -> Result<Option<String>> {
        Ok(files::read(&self.sync_path("remote"))?.map(|url| String::from_utf8_lossy(&url).into_owned()))
    }

    /// Forgets all about the present remote, and takes `url` in its place.
    pub fn set_remote(&self, url: Option<&str>) -> Result<()> {
        let (dir, moved) = (self.local("sync"), self.sync_state().moved);
        if dir.exists() {
            fs::remove_dir_all(&dir).with_context(|| format!("cannot delete {}", dir.display()))?;
        }
        let Some(url) = url else { return Ok(()) };
        self.write(&self.sync_path("remote"), url.as_bytes(), Durability::Flushed)?;
        self.update_sync_state(|state| state.moved = moved)
    }

    /// The folder of the bare repository.
    pub fn mirror(&self) -> PathBuf {
        self.sync_path("mirror.git")
    }

    pub fn sync_state(&self) -> SyncState {
        files::read_state(&self.sync_path("state.json")).unwrap_or_default()
    }

    pub fn update_sync_state(&self, change: impl FnOnce(&mut SyncState)) -> Result<()> {
        self.update_state(&self.sync_path("state.json"), Durability::Cached, change)
    }

    pub fn marks(&self) -> Result<Vec<UnsentMark>> {
        let mark = |path: PathBuf| {
            let (id, _) = path.file_name()?.to_str()?.strip_suffix(MARK)?.split_once('.')?;
            Some(UnsentMark { id: id.parse().ok()?, path })
        };
        Ok(files::list(&self.local("sync"))?.into_iter().filter_map(mark).collect())
    }

    /// Every id that the store holds or has erased.
    pub fn ids(&self, _: &Transaction) -> Result<BTreeSet<Id>> {
        let mut ids = BTreeSet::new();
        for folder in [WAITING, ARCHIVE, ERASED] {
            ids.extend(files::ids(&self.dir.join(folder))?);
        }
        Ok(ids)
    }

    /// What the store knows of `id`. The transaction keeps its file from moving meanwhile.
    pub fn entry(&self, _: &Transaction, id: &Id) -> Result<Option<Replica>> {
        if self.is_erased(id) {
            return Ok(Some(Replica::Erased));
        }
        Ok(self.read(id)?.map(|handover| Replica::Kept(Box::new(handover))))
    }

    /// Marks `id` as about to change. Returns whether the store has a remote; with none, this is one failed call.
    pub(super) fn mark(&self, id: &Id) -> Result<bool> {
        let path = self.sync_path(&format!("{id}.{}.{MARK}", Id::random()));
        match files::private().write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            other => other.map(|_| true).with_context(|| format!("cannot write {}", path.display())),
        }
    }

    fn sync_path(&self, name: &str) -> PathBuf {
        self.local("sync").join(name)
    }
}
