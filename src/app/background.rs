//! Keeping the network off a session's path: sync and web mode fetch in a detached child, and a start barely waits.

use std::ffi::OsStr;
use std::fs::File;
use std::process::Command;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::load::Pick;
use super::{App, Caller, optional};
use crate::config::SyncMode;
use crate::handover::entry::IndexEntry;
use crate::handover::select::Reach;
use crate::handover::slot::Slot;
use crate::handover::{Card, SavedFrom, Source};
use crate::session::outcome::News;
use crate::system::store::Store;
use crate::system::{binary, process};

/// How long a remote has to show that it is there.
pub(super) const ANSWER_TIME: Duration = Duration::from_secs(20);
/// How long a session waits for a fetch. What comes later is there for the next.
const FETCH_WAIT: Duration = Duration::from_millis(700);
/// How long one fetch or sync stands behind another before it takes that one to hang. They may safely overlap.
const TURN_WAIT: Duration = Duration::from_secs(3);
/// Held by the one background sync that has not started its work yet, and so will see every change until then.
const QUEUE: &str = "sync.next";
/// Held during a sync, and during a fetch in web mode.
pub(super) const SYNC: &str = "sync.turn";
pub(super) const WEB: &str = "web.turn";

/// Signals that a child has ended.
pub(super) type Detached = Receiver<()>;

/// Runs `clear-resume sync <job>` on `store`.
pub(super) fn launch(store: &Store, job: &[&OsStr]) -> Option<Detached> {
    let start = || -> Result<_> {
        let program = binary::to_start()?;
        let mut command = Command::new(&program);
        // Not in the project's folder, which the child would keep from being deleted on Windows.
        command.current_dir(program.parent().unwrap_or(&program));
        command.arg("sync").args(job).env("CLEAR_RESUME_HOME", store.home());
        Ok(process::detach(&mut command)?)
    };
    optional(start().context("cannot start a sync in the background"))
}

pub(super) fn take_turn(store: &Store, turn: &str) -> Option<File> {
    store.acquire(turn, TURN_WAIT).ok()
}

/// Waits a moment for `jobs`.
fn glance(jobs: impl IntoIterator<Item = Detached>) {
    let deadline = Instant::now() + FETCH_WAIT;
    for job in jobs {
        let _ = job.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    }
}

/// Sends a change on its way, unless a sync that will take it along is lined up already.
pub(super) fn send(store: &Store) {
    if store.acquire(QUEUE, Duration::ZERO).is_ok() {
        launch(store, &["background".as_ref()]);
    }
}

impl App {
    /// The work of the child that `send` starts. A failure is kept for the next start and for `doctor`.
    pub fn sync_in_background(&self) {
        // Long enough to outlast the look that `send` takes.
        let Ok(queue) = self.store.acquire(QUEUE, Duration::from_millis(50)) else { return };
        let _turn = take_turn(&self.store, SYNC);
        drop(queue);
        let _ = self.sync_within(ANSWER_TIME);
    }

    /// Fetches for a starting session. `None` with sync and web mode both off.
    pub(super) fn catch_up(&self, caller: &Caller, reach: Reach) -> Option<News> {
        let syncs = self.settings.sync == SyncMode::On && optional(self.store.remote()).flatten().is_some();
        if !syncs && !self.settings.web {
            return None;
        }
        let jobs = [syncs.then(|| launch(&self.store, &["background".as_ref()])).flatten(), self.fetch_web(caller)];
        // Nothing from elsewhere can come before the window's own handover.
        let is_own = |card: &Card| caller.window.as_ref().is_some_and(|window| card.is_owned_by(window));
        let own = || self.store.waiting_where(IndexEntry::of_session(caller.window.as_ref(), None));
        if reach != Reach::Own && !own().is_ok_and(|waiting| waiting.cards.iter().any(is_own)) {
            glance(jobs.into_iter().flatten());
        }
        optional(self.gather_web(caller, None));
        let state = if syncs { self.store.sync_state() } else { Default::default() };
        Some(News { moved: self.take_moved(caller), stuck: state.stuck(self.now), skipped: state.skipped.len() })
    }

    /// The handovers that lost their slot to another machine's since a user was last told, the waiting ones first.
    pub fn take_moved(&self, caller: &Caller) -> Vec<(Card, Slot)> {
        if caller.kind == SavedFrom::Headless {
            return Vec::new();
        }
        let mut ids = self.store.sync_state().moved;
        if !ids.is_empty() {
            optional(self.store.update_sync_state(|state| ids = std::mem::take(&mut state.moved)));
        }
        let read = |(id, lost)| Some((optional(self.store.read(&id))??.card, lost));
        let mut moved: Vec<_> = ids.into_iter().filter_map(read).collect();
        moved.sort_by_key(|(card, _)| !card.is_waiting());
        moved
    }

    /// Remembers what a start offered, so that the first prompt offers only what is new.
    pub fn note_offers(&self, caller: &Caller, pick: &Pick) -> Result<()> {
        let has_offers = pick.news.is_some() || pick.cut_off.is_some();
        let Some(id) = caller.session_id.as_ref().filter(|_| has_offers) else { return Ok(()) };
        self.store.update_session(id, |session| {
            session.offered =
                pick.news.as_ref().map(|_| pick.offered.iter().map(|(card, _)| card.id.clone()).collect());
            session.cut_off = pick.cut_off.clone().or(session.cut_off.take());
        })
    }

    /// Gives the start's fetch another moment, since a pass-phrase may name what it is bringing.
    pub(super) fn await_arrivals(&self, caller: &Caller, slot: &Slot) {
        if caller.session.offered.is_none() {
            return;
        }
        let deadline = Instant::now() + FETCH_WAIT;
        for turn in [SYNC, WEB] {
            let _ = self.store.acquire(turn, deadline.saturating_duration_since(Instant::now()));
        }
        optional(self.gather_web(caller, Some(&slot.to_string())));
    }

    /// What has come from elsewhere since the session started.
    pub fn arrivals(&self, caller: &Caller) -> Result<Pick> {
        let Some(known) = &caller.session.offered else { return Ok(Pick::default()) };
        self.gather_web(caller, None)?;
        let machine = self.store.machine();
        let mut pick = self.pick(caller, Reach::Nothing, true)?;
        pick.offered.retain(|(card, _)| {
            let is_new = !known.contains(&card.id) && caller.session.loaded.as_ref() != Some(&card.id);
            is_new && (card.source == Source::Web || card.place.machine != machine)
        });
        Ok(Pick { news: Some(News { moved: self.take_moved(caller), ..News::default() }), ..pick })
    }
}
