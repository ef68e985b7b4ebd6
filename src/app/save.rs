//! Saving: redact, snapshot, audit, store.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{App, Caller, later, optional};
use crate::activity::Activity;
use crate::agents::transcript::find;
use crate::app::check::{self, Scene};
use crate::audit::check::{Checked, Claims};
use crate::audit::{Gate, Verdict, verdict};
use crate::handover::entry::IndexEntry;
use crate::handover::select::Nearness;
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id, Mode, Owner, Replaced, Source, Status, TITLE_UNITS};
use crate::memory::chain::{Chain, Extended, Hop};
use crate::memory::trail::Trail;
use crate::note::{self, Note};
use crate::refusal::Refusal;
use crate::session::outcome::Saved;
use crate::session::{Nudged, Session};
use crate::system::git::{Checkout, WholeStatus};
use crate::system::store::Listing;
use crate::{redact, text};

/// How far a line of drafts is followed to find the latest.
const MOST_DRAFTS: usize = 100;

/// What to save.
#[derive(Clone, Debug, Default)]
pub struct SaveRequest {
    pub body: String,
    pub title: Option<String>,
    pub mode: Option<Mode>,
    /// The name of a handover to take the place of.
    pub replaces: Option<String>,
    /// Carried items to end.
    pub retire: Vec<String>,
    /// Quotations of what the user said that still holds.
    pub rules: Vec<String>,
    /// Stands in for the transcript of the caller's session.
    pub transcript: Option<PathBuf>,
}

/// A checked note, and what goes into its record.
pub(super) struct Draft<'a> {
    pub note: CleanNote,
    pub reading: Claims,
    pub mode: Mode,
    pub source: Source,
    pub transcript: Option<&'a Path>,
    pub activity: Option<Activity>,
    pub parent: Option<Handover>,
    pub retire: &'a [String],
    pub rules: &'a [String],
}

/// A note and its title: within the limit, normalized and redacted.
pub(super) struct CleanNote {
    pub body: String,
    pub title: String,
    pub masked: Vec<&'static str>,
}

impl CleanNote {
    pub fn new(body: &str, title: Option<&str>) -> Result<CleanNote> {
        CleanNote::sparing(body, title, |_| false)
    }

    /// Leaves the ids that `is_commit` knows, even where a secret would stand.
    fn sparing(body: &str, title: Option<&str>, is_commit: impl Fn(&str) -> bool) -> Result<CleanNote> {
        note::check_size(body.len())?;
        let redact::Redacted { text: body, mut masked } = redact::sparing(&note::normalize(body), is_commit);
        ensure!(!body.is_empty(), Refusal::EmptyNote);
        let given = title.map(redact::redact).filter(|title| !title.text.trim().is_empty());
        masked.extend(given.iter().flat_map(|title| &title.masked));
        let title = match given {
            Some(title) => text::line(&title.text, TITLE_UNITS),
            None => text::line(Note::parse(&body).title().unwrap_or("Untitled"), TITLE_UNITS),
        };
        Ok(CleanNote { body, title, masked })
    }
}

impl App {
    pub fn save(&self, caller: &Caller, request: SaveRequest) -> Result<Saved> {
        // What is wrong with the note is said first.
        let checkout = caller.project.checkout();
        let is_commit = |id: &str| checkout.as_ref().is_ok_and(|checkout| checkout.has_commit(id));
        let note = CleanNote::sparing(&request.body, request.title.as_deref(), is_commit)?;
        let reading = check::start_reading(&note.body);
        let (checkout, caller) = (checkout?, &self.with_loan_settled(caller));
        let status = WholeStatus::start(&checkout, self.deadline());
        let named = request.replaces.as_deref().map(|name| self.find_to_change(name)).transpose()?.map(|old| old.card);
        let mode = request.mode.or(named.as_ref().map(|old| old.mode)).unwrap_or_default();
        let title = note.title.clone();
        // A name that no longer waits must not leave the caller's last draft waiting beside the new one.
        let replaced = |waiting: &[Card]| {
            let as_named = named.as_ref().and_then(|old| self.latest_draft(old, waiting, caller));
            as_named
                .or_else(|| self.own_to_replace(waiting, caller, &checkout, (mode, &title)))
                .or(named.as_ref())
                .cloned()
        };
        let of_session = IndexEntry::of_session(caller.window.as_ref(), caller.session.transcript.as_deref());
        let has_slot = |entry: &IndexEntry| named.iter().any(|old| entry.slots().any(|slot| slot == old.slot));
        let may_matter = |entry: &IndexEntry| of_session(entry) || has_slot(entry);
        let parent = match replaced(&self.store.waiting_where(may_matter)?.cards) {
            Some(old) => self.store.read(&old.id)?,
            None => self.loaded_by(caller, &checkout),
        };
        let transcript = request.transcript.as_deref().or(caller.session.transcript.as_deref());
        let activity = transcript.map(|path| self.activity(path)).transpose();
        let unread = activity.as_ref().err().map(|error| format!("{error:#}"));
        let activity = activity.ok().flatten();
        let parent = parent.or_else(|| self.before_plan(activity.as_ref()?));
        let (retire, rules) = (&request.retire[..], &request.rules[..]);
        let draft = Draft {
            note,
            reading: reading(),
            mode,
            source: Source::Written,
            transcript,
            activity,
            parent,
            retire,
            rules,
        };
        let saved = self.commit(
            Saved { unread, ..self.compose(caller, &checkout, &status, draft) },
            caller,
            &self.posted_slots(caller),
            may_matter,
            replaced,
        )?;
        if let Some(id) = caller.session_id.as_ref().filter(|_| !caller.is_subagent) {
            let is_done = |id: &&Id| self.read(id).is_ok_and(|handover| handover.card.done_at.is_some());
            let finished = caller.session.saved.as_ref().filter(is_done).cloned();
            let has_failed = saved.audit.verdict == Verdict::Failed;
            optional(self.store.update_session(id, |session| {
                session.finished = finished.or(session.finished.take());
                (session.has_unshown_save, session.has_failed_save) =
                    (has_failed || session.has_failed_save, has_failed);
                session.saved = Some(saved.handover.card.id.clone());
                session.saved_this_turn = true;
                (session.given, session.missed_start) = (None, false);
                if session.nudged == Nudged::MidTurn {
                    session.nudged = Nudged::Done;
                }
            }));
        }
        Ok(Saved { published: self.publish(&checkout, &saved.handover), ..saved })
    }

    /// `old` if it is waiting, else the caller's waiting draft that has taken its place.
    fn latest_draft<'a>(&self, old: &Card, waiting: &'a [Card], caller: &Caller) -> Option<&'a Card> {
        let is_callers = |card: &Card| card.owner.as_ref().map(|owner| &owner.window) == caller.window.as_ref();
        let redrafts =
            |card: &&Card| is_callers(card) && self.drafts(card).take(MOST_DRAFTS).any(|draft| draft.id == old.id);
        let redraft = || waiting.iter().filter(|card| card.slot == old.slot).find(redrafts);
        waiting.iter().find(|card| card.id == old.id).or_else(redraft)
    }

    /// The handovers that `card` took the place of, the latest first.
    pub(super) fn drafts(&self, card: &Card) -> impl Iterator<Item = Card> {
        let before = |card: &Card| {
            let old = optional(self.store.read(&card.replaces.as_ref()?.id))??.card;
            (old.status == Status::Replaced).then_some(old)
        };
        std::iter::successors(before(card), before)
    }

    /// The handover that the caller's session loaded. Where sessions are only guessed at, it must be this project's.
    pub(super) fn loaded_by(&self, caller: &Caller, checkout: &Checkout) -> Option<Handover> {
        let loaded = optional(self.store.read(caller.session.loaded.as_ref()?))??;
        let is_near = || checkout.nearness(&loaded.card.place, &self.store.machine()) != Nearness::Elsewhere;
        (caller.session_id.is_some() || is_near()).then_some(loaded)
    }

    /// The handover that an earlier session of the same conversation was working from.
    pub(super) fn before_plan(&self, activity: &Activity) -> Option<Handover> {
        activity.continues.iter().find_map(|id| self.task_of(&self.store.session(id)?))
    }

    /// The handover that `session` loaded, else the one that it saved, unless the user is done with it.
    pub(super) fn task_of(&self, session: &Session) -> Option<Handover> {
        let handover = optional(self.store.read(session.loaded.as_ref().or(session.saved.as_ref())?))??;
        (handover.card.done_at.is_none() && handover.card.status != Status::Dropped).then_some(handover)
    }

    /// Audits a draft and builds its record, all but what [`App::commit`] settles under the lock.
    pub(super) fn compose(&self, caller: &Caller, checkout: &Checkout, status: &WholeStatus, draft: Draft) -> Saved {
        let Draft {
            note: CleanNote { body, title, masked },
            reading,
            mode,
            source,
            transcript,
            activity,
            parent,
            retire,
            rules,
        } = draft;
        let transcript = transcript.and_then(|path| std::path::absolute(path).ok());
        let note = Note::parse(&body);
        let parent = parent.filter(|parent| parent.card.done_at.is_none());
        let repo = &checkout.repo(status.deadline);
        let runs = LazyCell::new(|| self.runs(activity.as_ref(), status, checkout, parent.as_ref()));
        let scene = Scene { status, repo, folder: &checkout.folder, runs: &runs };
        let Checked { findings: claims, snapshot, .. } =
            check::examine(&body, reading.clone(), scene, activity.as_ref());
        let runs = runs.clone();
        let work =
            repo.as_ref().map(|repo| repo.work(status.get().unwrap_or_default(), self.shares())).unwrap_or_default();
        let gate = (mode == Mode::Passphrase).then(|| Gate {
            uncertainties: note.verifiable_uncertainties(),
            required: self.settings.min_uncertainties,
        });
        let audit = verdict::conclude(&body, claims.clone(), gate, &[]);
        let is_from_here = |card: &Card| {
            // A transcript keeps its name when its session moves.
            let [own, its] = [&transcript, &card.transcript].map(|path| path.as_deref().map(find));
            own.is_some() && own == its
        };
        let is_draft = |card: &Card| is_from_here(card) && caller.session.loaded.as_ref() != Some(&card.id);
        let mut activity = activity.unwrap_or_default();
        if let Some(end) = self.finished_at(&caller.session).filter(|_| source == Source::Written) {
            later::begin_after(&mut activity, end);
        }
        let earlier_session = parent.as_ref().filter(|parent| !is_from_here(&parent.card));
        let between = earlier_session.and_then(|parent| later::after_save(&parent.card)).unwrap_or_default();
        activity.prompts.splice(..0, between.prompts);
        let id = Id::random();
        let Extended { chain, reply: carried, retired } = Chain::extend(Hop {
            id: &id.to_string(),
            parent: parent.as_ref().map(|parent| &parent.chain),
            redraft: source == Source::Written && parent.as_ref().is_some_and(|parent| is_draft(&parent.card)),
            note: &note,
            prompts: &activity.prompts,
            plan: activity.plan.as_ref(),
            rules,
            retire,
            retired: &self.store.retired(),
            now: self.now,
        });
        let card = Card {
            id,
            mode,
            verdict: audit.verdict,
            branch: checkout.branch(),
            saved_from: caller.kind,
            by_name_only: self.auto_task.is_some(),
            transcript,
            parent: parent.map(|parent| parent.card.id),
            ..Card::new(title, checkout.place(self.store.machine()), source, self.now)
        };
        let trail = Trail::of(&activity, &checkout.root);
        let handover = Handover { claims, gate, snapshot, work, runs, trail, chain, ..Handover::new(card, body) };
        Saved {
            handover,
            reading,
            audit,
            masked,
            carried,
            retired,
            is_shared: self.shares(),
            is_withheld: false,
            unread: None,
            replaced: None,
            published: None,
        }
    }

    /// Gives a new record its slot and owner, and stores it in place of the one that `replaced` picks from the waiting.
    pub(super) fn commit(
        &self,
        mut saved: Saved,
        caller: &Caller,
        given_elsewhere: &[Slot],
        may_be_replaced: impl Fn(&IndexEntry) -> bool,
        replaced: impl Fn(&[Card]) -> Option<Card>,
    ) -> Result<Saved> {
        let transaction = self.begin()?;
        let is_own = IndexEntry::of_session(caller.window.as_ref(), saved.handover.card.transcript.as_deref());
        let Listing { cards: mut waiting, other_slots, .. } =
            self.store.waiting_where(|it| is_own(it) || may_be_replaced(it))?;
        let old = replaced(&waiting);
        waiting.retain(|card| old.as_ref().is_none_or(|old| old.id != card.id));
        let card = &mut saved.handover.card;
        card.slot = self.store.free_slot_but(
            &waiting,
            old.as_ref().map(|old| &old.slot),
            &[&other_slots, given_elsewhere].concat(),
        )?;
        card.pinned = old.as_ref().is_some_and(|old| old.pinned);
        card.replaces = old.as_ref().map(|old| Replaced { id: old.id.clone(), revision: old.revision });
        card.place.machine = self.store.name_machine(&transaction)?;
        card.owner = caller.window.clone().map(|window| Owner { machine: card.place.machine.clone(), window });
        card.by_subagent = caller.is_subagent && old.as_ref().is_none_or(|old| old.by_subagent);
        self.settle_owner(&transaction, card, caller, &waiting)?;
        while self.store.read(&saved.handover.card.id)?.is_some() {
            saved.handover.card.id = Id::random();
        }
        self.forget_erased(&mut saved.handover);
        self.keep_here_if_due(&transaction, &saved.handover.card)?;
        transaction.insert(&saved.handover)?;
        optional(self.store.write_reading(&saved.handover, &saved.reading));
        optional(self.store.retire(&saved.retired));
        let is_unsynced = self.store.is_unsynced(&saved.handover.card.id);
        let is_shared = self.settings.web || saved.is_shared && !is_unsynced;
        Ok(Saved { replaced: old, is_shared, is_withheld: is_unsynced && self.store.remote()?.is_some(), ..saved })
    }
}
