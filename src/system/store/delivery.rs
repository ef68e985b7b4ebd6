//! Loads take turns, and say when their text is on its way, so that no lock is held while a reader is written to.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use super::Store;
use super::files::age;

const DELIVERING: &str = "delivering";
/// How long a delivery is waited for. A reader that takes longer has stopped reading.
const DELIVERY_TIME: Duration = Duration::from_secs(1);

/// The right to pick and audit the next load.
#[derive(Debug)]
pub struct LoadTurn {
    store: Store,
    _lock: File,
}

/// Says, until it is dropped, that a handover is being written to its reader and is about to be archived.
#[derive(Debug)]
pub struct DeliveryNotice(PathBuf);

impl LoadTurn {
    /// Ends the turn, just before the text is written.
    pub fn deliver(self) -> DeliveryNotice {
        let path = self.store.local(DELIVERING);
        let _ = fs::remove_file(&path); // One that a kill left has an old date.
        let _ = self.store.open(&path); // Without it, a reader may see the handover waiting a moment longer.
        DeliveryNotice(path)
    }
}

impl Drop for DeliveryNotice {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Store {
    /// `None` if another load hangs, which must not stop this one.
    pub fn turn_to_load(&self, patience: Duration) -> Option<LoadTurn> {
        let lock = self.acquire("load.turn", patience).ok()?;
        self.await_delivery();
        Some(LoadTurn { store: self.clone(), _lock: lock })
    }

    /// Gives a load a moment to archive what it has delivered, so that whoever acts on its text finds that done.
    pub fn await_delivery(&self) {
        while age(&self.local(DELIVERING)).is_some_and(|age| age < DELIVERY_TIME) {
            thread::sleep(Duration::from_micros(200));
        }
    }
}
