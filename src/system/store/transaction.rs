//! Changes to handovers, under the store's lock and in an order that a kill cannot spoil.
//!
//! Two things always hold: an id has one file, and a waiting handover's file is in `waiting/`. A change takes effect
//! when its file is replaced; moving the file between folders comes before or after, and means nothing by itself.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::File;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;

use super::files::{self, Durability};
use super::journal::JOURNALS;
use super::{ARCHIVE, ERASED, Store, WAITING};
use crate::handover::merge::Progress;
use crate::handover::slot::Slot;
use crate::handover::{Card, FORMAT, Handover, Id, Source, Status};

const LOCK: &str = "lock";

/// The right to change handovers.
pub struct Transaction {
    store: Store,
    _lock: File,
    /// Whether it has changed something that a remote should learn of.
    has_news: Cell<bool>,
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(on_change) = self.store.on_change.filter(|_| self.has_news.get()) {
            on_change(&self.store);
        }
    }
}

impl Store {
    pub fn begin(&self, patience: Duration) -> Result<Transaction> {
        Ok(Transaction { _lock: self.acquire(LOCK, patience)?, store: self.clone(), has_news: Cell::new(false) })
    }

    /// `wanted` if no card in `waiting` holds it, else the slot that a new handover takes.
    /// It stays free only while a transaction is open.
    pub fn free_slot(&self, waiting: &[Card], wanted: Option<&Slot>) -> Result<Slot> {
        self.free_slot_but(waiting, wanted, &[])
    }

    /// The same, where a new handover takes none of the slots that have been `given` elsewhere.
    pub fn free_slot_but(&self, waiting: &[Card], wanted: Option<&Slot>, given: &[Slot]) -> Result<Slot> {
        let held: HashSet<_> = waiting.iter().map(|card| &card.slot).collect();
        let given: HashSet<_> = waiting.iter().filter_map(|card| card.lost_slot.as_ref()).chain(given).collect();
        let is_taken = |slot: &Slot| held.contains(slot) || given.contains(slot);
        let pick = || Slot::pick(is_taken, self.ledger().iter().map(|(slot, _)| slot));
        let slot = wanted.filter(|slot| !held.contains(slot)).cloned().or_else(pick);
        slot.context("every slot is taken; drop some handovers")
    }

    /// Gives a writer a moment to finish, so that a reader sees what that writer has already announced.
    pub fn settle(&self) {
        self.await_delivery();
        if self.local(LOCK).exists() {
            let _ = self.acquire(LOCK, Duration::from_millis(250));
        }
    }
}

impl Transaction {
    /// Changes a handover. Returns it as it is now, or `None` if it does not exist.
    pub fn update(&self, id: &Id, change: impl FnOnce(&mut Handover)) -> Result<Option<Handover>> {
        let Some(before) = self.store.read(id)? else { return Ok(None) };
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            after.format = FORMAT;
            // While a record waits, it hides the one that it replaced. That must outlast this change.
            self.archive_replaced(&before.card)?;
            let (old, new) = (&before.card, &mut after.card);
            let standing = |card: &Card| (card.status, card.restored_at, card.done_at);
            new.revision += u64::from(standing(old) != standing(new));
            if old.status != Status::Loaded && new.status == Status::Loaded {
                new.loaded_at = Some(Utc::now());
            }
            new.slot_revision += u64::from(old.slot != new.slot);
            if Progress::of(&before) == Progress::of(&after) { self.write(&after)? } else { self.put(&after)? }
        }
        Ok(Some(after))
    }

    /// Stores a new handover, and archives the one that it replaces.
    pub fn insert(&self, handover: &Handover) -> Result<()> {
        // The old one may still be hiding its own forerunner, if the save that made it was killed.
        if let Some(Ok(Some(old))) = handover.card.replaces.as_ref().map(|old| self.store.read(&old.id)) {
            self.archive_replaced(&old.card)?;
        }
        self.put(handover)?;
        self.archive_replaced(&handover.card)
    }

    /// Writes a record that has forgotten some of its text, and deletes the copies that still hold that.
    pub fn rewrite(&self, handover: Handover) -> Result<()> {
        self.store.remove_copies(&handover.card.id)?;
        self.put(&Handover { format: FORMAT, ..handover })
    }

    /// Writes a record exactly as it is.
    pub fn put(&self, handover: &Handover) -> Result<()> {
        if handover.card.source != Source::Web {
            self.mark(&handover.card.id)?;
        }
        self.write(handover)
    }

    fn write(&self, handover: &Handover) -> Result<()> {
        self.store.indexing(&handover.card.id, Some(&handover.card), || self.write_file(handover))
    }

    fn write_file(&self, handover: &Handover) -> Result<()> {
        let (store, card) = (&self.store, &handover.card);
        let (waiting, archived) = (store.record(WAITING, &card.id), store.record(ARCHIVE, &card.id));
        let bytes = serde_json::to_vec(handover)?;
        let moving = || format!("cannot move handover {} within {}", card.id, store.dir.display());
        if card.is_waiting() {
            if archived.exists() {
                store.rename(&archived, &waiting).with_context(moving)?;
            }
            store.write(&waiting, &bytes, Durability::Flushed)
        } else if waiting.exists() {
            self.free(card)?;
            store.write(&waiting, &bytes, Durability::Flushed)?;
            store.rename(&waiting, &archived).with_context(moving)
        } else {
            // One that arrives archived, by sync or import, may have left its slot later than any here.
            let is_older = |id| matches!(store.read(&id), Ok(Some(it)) if it.card.saved_at < card.saved_at);
            if store.last_holder(&card.slot).is_none_or(|holder| !archived.exists() && is_older(holder)) {
                self.free(card)?;
            }
            store.write(&archived, &bytes, Durability::Flushed)
        }
    }

    /// Deletes a handover and its copies for good, leaving only its id, so that no sync or import brings it back.
    pub fn erase(&self, id: &Id) -> Result<()> {
        let store = &self.store;
        if let Ok(Some(Handover { card, .. })) = store.read(id) {
            self.archive_replaced(&card)?;
            if card.is_waiting() {
                self.free(&card)?;
            }
            let journal = card.transcript.filter(|path| path.parent() == Some(&store.local(JOURNALS)));
            journal.iter().try_for_each(|path| files::remove(path))?;
        }
        self.mark(id)?;
        store.write(&store.dir.join(ERASED).join(id.to_string()), b"", Durability::Flushed)?;
        store.remove_copies(id)?;
        files::remove(&store.sieve_path())?;
        store.indexing(id, None, || [WAITING, ARCHIVE].iter().try_for_each(|it| files::remove(&store.record(it, id))))
    }

    /// Ends a run of erasures, by taking what they left out of the index.
    pub fn finish_erasing(&self) -> Result<()> {
        self.store.purge_index()
    }

    /// Deletes a waiting record that only reflected a file in a repository. It may come back.
    pub fn withdraw(&self, id: &Id) -> Result<()> {
        self.store.indexing(id, None, || files::remove(&self.store.record(WAITING, id)))
    }

    fn mark(&self, id: &Id) -> Result<()> {
        self.store.mark(id).map(|has_remote| self.has_news.set(has_remote))
    }

    fn archive_replaced(&self, successor: &Card) -> Result<()> {
        let Some(old) = &successor.replaces else { return Ok(()) };
        // A record that cannot be read hides nothing, and is reported where it is listed.
        if let Ok(Some(mut old)) = self.store.read(&old.id)
            && old.card.is_waiting()
            && successor.supersedes(&old.card)
        {
            old.card.status = Status::Replaced;
            old.card.revision += 1;
            self.put(&old)?;
        }
        Ok(())
    }

    /// Notes that `card` is the last to leave its slot.
    fn free(&self, card: &Card) -> Result<()> {
        let mut ledger = self.store.ledger();
        ledger.retain(|(slot, _)| *slot != card.slot);
        ledger.push((card.slot.clone(), card.id.clone()));
        self.store.write(&self.store.local("slots.json"), &serde_json::to_vec(&ledger)?, Durability::Cached)
    }
}
