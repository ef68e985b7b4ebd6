//! Sync: fetch, merge what arrived into the store, merge what changed into the remote's files, push.
//!
//! Every step can be repeated, and marks are cleared last, so a sync that is cut short leaves nothing to mend.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;

use super::background::{self, ANSWER_TIME};
use super::{App, optional};
use crate::handover::merge::{self, Replica};
use crate::handover::{Card, Handover, Id};
use crate::refusal::Refusal;
use crate::session::outcome::Synced;
use crate::system::git::remote::{self, Mirror, MirrorCommit};
use crate::system::store::Transaction;

/// How long a transfer may take while someone watches. The first carries the whole archive.
const TRANSFER_TIME: Duration = Duration::from_secs(600);
/// How often a push is tried while other machines keep getting in first.
const TRIES: usize = 10;

impl App {
    /// Makes `url` the store's remote, if it answers, and syncs.
    pub fn join(&self, url: &str) -> Result<Synced> {
        let url = remote::probe(url, ANSWER_TIME)?;
        let _turn = background::take_turn(&self.store, background::SYNC);
        self.store.set_remote(Some(&url))?;
        self.sync_within(TRANSFER_TIME)
    }

    /// Syncs now. The first sync, which may be a long one, gets more time.
    pub fn sync(&self) -> Result<Synced> {
        let _turn = background::take_turn(&self.store, background::SYNC);
        self.sync_within(if self.store.sync_state().synced_at.is_some() { ANSWER_TIME } else { TRANSFER_TIME })
    }

    /// The store's remote as it may be shown.
    pub fn remote(&self) -> Result<Option<String>> {
        Ok(self.store.remote()?.as_deref().map(remote::shown))
    }

    /// Whether `id` is a file on the remote that could not be read, and nothing here.
    pub(super) fn is_only_on_remote(&self, id: &Id) -> bool {
        !self.store.holds(id) && self.store.sync_state().skipped.contains_key(id)
    }

    /// Syncs, and records how it went. `patience` is for each fetch or push.
    pub(super) fn sync_within(&self, patience: Duration) -> Result<Synced> {
        let url = self.store.remote()?.context(Refusal::NoRemote)?;
        let began = Utc::now();
        self.store.update_sync_state(|state| state.trying_since = state.trying_since.or(Some(began)))?;
        // What a sync changes, it sends itself.
        let app = App { store: self.store.clone().on_change(None), ..self.clone() };
        let dir = self.store.mirror();
        let attempt = || app.exchange(&Mirror::open(&dir, &url, patience)?);
        let outcome = attempt().or_else(|error| match Mirror::is_at_fault(&error) {
            true => {
                Mirror::discard(&dir);
                attempt()
            }
            false => Err(error),
        });
        if self.store.remote()?.as_ref() == Some(&url) {
            self.store.update_sync_state(|state| match &outcome {
                Ok(synced) => {
                    (state.synced_at, state.trying_since, state.failure) = (Some(began), None, None);
                    state.skipped.clone_from(&synced.skipped);
                }
                // A later sync got through while this one hung.
                Err(_) if state.synced_at.is_some_and(|at| (began..Utc::now()).contains(&at)) => {}
                Err(error) => {
                    state.trying_since = state.trying_since.or(Some(began));
                    state.failure = Some(format!("{error:#}"));
                }
            })?;
        }
        outcome.with_context(|| format!("sync with {} failed", remote::shown(&url)))
    }

    fn exchange(&self, mirror: &Mirror) -> Result<Synced> {
        let base = mirror.base();
        let mut synced = Synced::default();
        let mut tip = mirror.fetch()?;
        let mut tries = 1..TRIES;
        loop {
            let mut ids = mirror.changed(base, tip)?;
            ids.extend(self.store.sync_state().skipped.into_keys());
            synced.received += self.receive(mirror, tip, &ids)?;

            // A writer marks before it writes, so marks are listed under the lock.
            let transaction = self.begin()?;
            let marks = self.store.marks()?;
            ids.extend(marks.iter().map(|mark| mark.id.clone()));
            if base.is_none() {
                ids.extend(self.store.ids(&transaction)?);
            }
            drop(transaction);

            let commit = self.prepare(mirror, tip, &ids, &mut synced)?;
            if let Some(refusal) = commit.and_then(|commit| mirror.push(commit).err()) {
                thread::sleep(Duration::from_millis(fastrand::u64(20..200)));
                let cause = refusal.root_cause().to_string();
                // A push that is under way has locked the branch, and not moved it yet.
                let (is_timeout, is_locked) = (cause.starts_with(remote::SILENCE), cause.contains("cannot lock ref"));
                match tries.next().filter(|_| !is_timeout).map(|_| mirror.fetch()) {
                    Some(Ok(moved)) if moved != tip || is_locked => tip = moved,
                    _ => return Err(refusal),
                }
                continue;
            }
            mirror.set_base(commit.or(tip))?;
            if ids.iter().any(|id| self.store.is_erased(id)) && optional(mirror.forget_history()).is_none() {
                Mirror::discard(&self.store.mirror());
            }
            marks.into_iter().try_for_each(|mark| mark.clear())?;
            if commit.or(tip) != base {
                optional(mirror.tidy());
            }
            return Ok(synced);
        }
    }

    /// Merges the remote's `ids` into the store, and returns how many changed. [`App::prepare`] reports the unreadable.
    fn receive(&self, mirror: &Mirror, tip: Option<MirrorCommit>, ids: &BTreeSet<Id>) -> Result<usize> {
        let (mut received, mut waiting, mut erased) = (0, Vec::new(), Vec::new());
        for id in ids {
            // An erase that was cut short has left its tombstone, and the record too.
            match mirror.read(tip, id)? {
                Ok(Some(Replica::Erased)) if self.store.holds(id) || !self.store.is_erased(id) => {
                    erased.push(id.clone())
                }
                Ok(Some(Replica::Kept(handover))) if handover.card.is_waiting() => waiting.push(handover),
                Ok(Some(Replica::Kept(handover))) => received += usize::from(self.absorb(&self.begin()?, handover)?),
                _ => {}
            }
        }
        // The waiting come last and together, so that no slot is contested by one that is about to leave it.
        let transaction = self.begin()?;
        for handover in waiting {
            received += usize::from(self.absorb(&transaction, handover)?);
        }
        if !erased.is_empty() {
            self.store.erase_runs(&erased)?;
            self.erase_all(&transaction, &erased)?;
        }
        self.settle_slots(&transaction)?;
        Ok(received + erased.len())
    }

    /// Whether `theirs` changed the store.
    fn absorb(&self, transaction: &Transaction, theirs: Box<Handover>) -> Result<bool> {
        let Ok(ours) = self.store.entry(transaction, &theirs.card.id) else { return Ok(false) };
        let Some(Replica::Kept(mut merged)) = merge::learn(ours.as_ref(), Replica::Kept(theirs)) else {
            return Ok(false);
        };
        self.forget_erased(&mut merged);
        self.note_moves(ours.as_ref().and_then(Replica::kept).map(|ours| &ours.card), &merged.card)?;
        transaction.put(&merged).map(|()| true)
    }

    /// Gives each waiting handover a slot of its own.
    fn settle_slots(&self, transaction: &Transaction) -> Result<()> {
        let mut waiting = self.store.waiting()?.cards;
        for id in merge::displaced(&waiting) {
            let slot = self.store.free_slot(&waiting, None)?;
            let Some(card) = waiting.iter_mut().find(|card| card.id == id) else { continue };
            let moved = Card { slot: slot.clone(), ..card.clone() };
            self.note_moves(Some(card), &moved)?;
            self.displace(transaction, card, slot)?;
            *card = moved;
        }
        Ok(())
    }

    /// A commit on `tip` with all that the remote lacks of `ids`; `None` if it lacks nothing.
    fn prepare(
        &self,
        mirror: &Mirror,
        tip: Option<MirrorCommit>,
        ids: &BTreeSet<Id>,
        synced: &mut Synced,
    ) -> Result<Option<MirrorCommit>> {
        let (mut staged, unsynced) = (Vec::new(), self.store.unsynced()?);
        synced.skipped.clear();
        for id in ids {
            let ours = self.store.entry(&self.begin()?, id);
            let ours = ours.map(|ours| ours.map(|ours| ours.without(&unsynced)));
            let news = match (ours, mirror.read(tip, id)?.context("the remote's copy is left alone")) {
                // Only what was sent before its project was excluded still has its status kept in step.
                (_, Ok(None)) if unsynced.contains(id) => None,
                (Ok(Some(Replica::Erased)), Err(_)) => Some(Replica::Erased),
                // A sound copy mends a damaged one, which stays in the history.
                (Ok(Some(ours)), Err(problem)) if problem.is::<serde_json::Error>() => merge::learn(None, ours),
                (Ok(ours), Ok(theirs)) => ours.and_then(|ours| merge::teach(theirs, ours)),
                (Err(problem), _) | (_, Err(problem)) => {
                    synced.skipped.insert(id.clone(), crate::redact::line(&format!("{problem:#}"), 300));
                    None
                }
            };
            staged.extend(news.map(|entry| mirror.stage(id, &entry)).transpose()?);
        }
        synced.sent = staged.len();
        (!staged.is_empty()).then(|| mirror.commit(tip, &staged)).transpose()
    }
}
