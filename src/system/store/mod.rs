//! The only code that touches the store: one JSON file per handover, in `waiting/` or `archive/`.
//!
//! Readers take no lock, since files are only ever replaced whole. Writers go through a [`Transaction`].

mod delivery;
mod files;
mod index;
mod journal;
mod listing;
mod local;
mod presence;
mod prints;
mod readings;
mod record;
mod runs;
mod sieve;
mod sync;
mod transaction;
mod unended;
mod unsynced;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

pub use delivery::{DeliveryNotice, LoadTurn};
pub use listing::{Catalog, Listing};
pub use runs::{RunFolder, StoredRun};
pub use transaction::Transaction;

use crate::handover::slot::Slot;
use crate::handover::{Handover, Id};

const WAITING: &str = "waiting";
const ARCHIVE: &str = "archive";
const ERASED: &str = "erased";
const COPIES: &str = "loaded";
/// What never leaves this machine.
const LOCAL: &str = "local";
const RECENT_SLOTS: usize = 10;

/// A handle on the store's folder. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub struct Store {
    home: PathBuf,
    /// Our own folder in `home`, which the Node plugin of the same name may share.
    dir: PathBuf,
    /// Called after a transaction that leaves something to sync.
    on_change: Option<fn(&Store)>,
}

/// The slots that have been used, longest free first, each with the last handover to leave it.
type Ledger = Vec<(Slot, Id)>;

impl Store {
    pub fn at(home: PathBuf) -> Store {
        Store { dir: home.join("store"), home, on_change: None }
    }

    /// The store named by `CLEAR_RESUME_HOME`, else `~/.clear-resume`.
    pub fn locate() -> Result<Store> {
        let home = match std::env::var_os("CLEAR_RESUME_HOME").filter(|home| !home.is_empty()) {
            Some(home) => std::path::absolute(expand_home(home.as_ref()))?,
            None => dirs::home_dir().context("no home folder was found; set CLEAR_RESUME_HOME")?.join(".clear-resume"),
        };
        Ok(Store::at(home))
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A path in the folder for this machine's own state.
    pub fn local(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.join(LOCAL).join(name)
    }

    /// The text of `config.toml`; empty if there is none.
    pub fn config(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&files::read(&self.home.join("config.toml"))?.unwrap_or_default()).into_owned())
    }

    /// When the waiting handovers last changed.
    pub fn waiting_changed_at(&self) -> Option<SystemTime> {
        self.dir.join(WAITING).metadata().ok()?.modified().ok()
    }

    pub fn read(&self, id: &Id) -> Result<Option<Handover>> {
        for folder in [WAITING, ARCHIVE] {
            if let Some(handover) = record::whole(&self.record(folder, id))? {
                return Ok(Some(handover));
            }
        }
        Ok(None)
    }

    /// The last handover to leave `slot`.
    pub fn last_holder(&self, slot: &Slot) -> Option<Id> {
        self.ledger().into_iter().find(|(used, _)| used == slot).map(|(_, id)| id)
    }

    /// The same, if so few have left a slot since that a save would not take it yet.
    pub fn recent_holder(&self, slot: &Slot) -> Option<Id> {
        self.ledger().into_iter().rev().take(RECENT_SLOTS).find(|(used, _)| used == slot).map(|(_, id)| id)
    }

    /// Whether a record with this id exists but is broken. One from a newer release is not.
    pub fn is_damaged(&self, id: &Id) -> bool {
        self.read(id).is_err_and(|error| error.is::<serde_json::Error>())
    }

    /// Whether there is a file for `id`, readable or not.
    pub fn holds(&self, id: &Id) -> bool {
        [WAITING, ARCHIVE].iter().any(|folder| self.record(folder, id).exists())
    }

    pub fn is_erased(&self, id: &Id) -> bool {
        self.dir.join(ERASED).join(id.to_string()).exists()
    }

    fn record(&self, folder: &str, id: &Id) -> PathBuf {
        self.dir.join(folder).join(format!("{id}.json"))
    }

    fn ledger(&self) -> Ledger {
        files::read_state(&self.local("slots.json")).unwrap_or_default()
    }
}

/// `path` with a leading `~` as the home folder. No shell does that for a path in a client's settings.
pub fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or_else(|| path.to_owned())
}
