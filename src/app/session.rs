//! A session's life as the hook sees it: its start, its prompts, its answers and its end.
//!
//! What a start or a first message delivers is recorded by a second call, after the text has been written.

use anyhow::Result;

use super::caller::Delivery;
use super::load::{Pick, Receipt};
use super::{App, Caller, optional};
use crate::agents::hook::HookEvent;
use crate::handover::passphrase::{Intent, LAST, Phrase, Verb};
use crate::handover::select::Reach;
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id, SavedFrom, Status};
use crate::refusal::{self, Interface};
use crate::session::outcome::Loaded;
use crate::session::{Held, Session};

/// Why a session is starting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    /// A new window, or `/clear`.
    Fresh,
    Compacted,
    Resumed,
    Forked,
    /// The start event never came, and this is the first prompt.
    Late,
    /// A fresh one in a client that may throw a start's text away. Nothing loads yet.
    Early,
    /// Its first prompt, which brings what a fresh start would.
    Postponed,
}

/// What a first message asked for.
#[derive(Debug)]
pub enum PhraseOutcome {
    /// `displaced` is the one that the session got at its start.
    Loaded {
        loaded: Box<Loaded>,
        has_directions: bool,
        displaced: Option<Card>,
    },
    /// The session got this one at its start.
    AlreadyHere(Card),
    /// The same, but it was only lent, and is now the session's own.
    Adopted(Card),
    Dropped {
        card: Card,
        was_here: bool,
    },
    Vacant {
        slot: Slot,
        dropped: Option<Card>,
        waiting: Vec<Card>,
        is_drop: bool,
    },
    /// The slot was given to each of `cards`.
    Ambiguous {
        slot: Slot,
        cards: Vec<Card>,
        is_drop: bool,
    },
    /// The message could be prose; this is what its slot holds.
    Hint(Card),
    /// There was nothing to rescue, for this reason.
    NoRescue(String),
}

impl PhraseOutcome {
    /// A drop, or a phrase that found nothing, leaves the first message for another try.
    pub fn uses_first_message(&self) -> bool {
        matches!(
            self,
            PhraseOutcome::Loaded { .. }
                | PhraseOutcome::AlreadyHere(_)
                | PhraseOutcome::Adopted(_)
                | PhraseOutcome::Hint(_)
        )
    }
}

impl App {
    /// What a starting session gets.
    pub fn start(&self, caller: &Caller, beginning: Beginning) -> Result<Pick> {
        if self.auto_task.is_some() {
            return Ok(Pick::default()); // The run brings its own handover, and must take nobody else's.
        }
        // With no window to hold it, the first of two start events has archived it already.
        let is_doubled = beginning == Beginning::Fresh && caller.window.is_none() && !caller.session.has_begun;
        if let Some(id) = caller.session.given.as_ref().filter(|_| is_doubled) {
            let mut handover = self.read(id)?;
            handover.card.status = Status::Waiting;
            let loaded = self.open(handover, caller.project.checkout().ok().as_ref(), false);
            return Ok(Pick {
                loaded: Some(Loaded { loan: caller.session.loan.clone(), ..loaded }),
                ..Pick::default()
            });
        }
        let reach = match beginning {
            _ if caller.delivery == Delivery::Never => Reach::Nothing,
            Beginning::Fresh | Beginning::Early | Beginning::Postponed => Reach::Any,
            Beginning::Compacted | Beginning::Late => Reach::Own,
            Beginning::Resumed | Beginning::Forked => {
                optional(self.release_unread(caller));
                Reach::Nothing
            }
        };
        let news = self.catch_up(caller, reach);
        let pick = self.pick(caller, reach, beginning == Beginning::Early)?;
        let reminder = match beginning {
            _ if pick.loaded.is_some() => None,
            // It uses nothing up, so it is also sent where a handover is not.
            Beginning::Compacted => self.rules_after_compaction(&caller.session),
            Beginning::Fresh if reach != Reach::Nothing => self.rules_after_clear(&caller.session),
            _ => None,
        };
        let arriving = pick.loaded.as_ref().and_then(|loaded| loaded.handover.card.transcript.as_deref());
        let is_new = matches!(beginning, Beginning::Fresh | Beginning::Early) && reach == Reach::Any;
        let cut_off = is_new.then(|| self.take_cut_off(caller, arriving)).flatten();
        Ok(Pick { news, reminder, cut_off, ..pick })
    }

    /// Gives up what the window's last session got and never used, since the user went to another conversation.
    /// That one's next save would replace it unread.
    fn release_unread(&self, caller: &Caller) -> Result<()> {
        let held = self.previous(&caller.session).and_then(|previous| previous.held);
        let Some(held) = held.filter(|held| caller.session.saved.as_ref() != Some(&held.id)) else { return Ok(()) };
        self.begin()?.update(&held.id, |Handover { card, .. }| card.disown(&held.window)).map(drop)
    }

    /// The session before this one in its window.
    pub(super) fn previous(&self, session: &Session) -> Option<Session> {
        self.store.session(session.previous.as_deref()?)
    }

    /// Records a session and its window, with the handover that it has been sent.
    pub fn started(&self, caller: &Caller, beginning: Beginning, loaded: Option<&Loaded>) -> Result<()> {
        let id = loaded.map(|loaded| loaded.handover.card.id.clone());
        // A fork carries on the conversation that the window was in, and so its chain.
        let original = (beginning == Beginning::Forked).then(|| self.previous(&caller.session)).flatten();
        let holder = caller.window.clone().filter(|_| caller.delivery == Delivery::Held);
        self.update_session(caller, |session| {
            *session = caller.session.clone();
            (session.has_stopped, session.missed_start) = (false, beginning == Beginning::Early);
            session.has_begun = matches!(beginning, Beginning::Compacted | Beginning::Resumed | Beginning::Forked);
            if let Some(original) = original.filter(|original| original.held.is_none()) {
                session.loaded = original.loaded;
            }
            if let Some(loan) = loaded.and_then(|loaded| loaded.loan.clone()) {
                (session.given, session.loan) = (id, Some(loan));
            } else if let Some(id) = id {
                session.held = holder.clone().map(|window| Held { id: id.clone(), window });
                (session.given, session.loaded) = (Some(id.clone()), Some(id));
            }
        })?;
        if let Some((window, id)) = caller.window.as_ref().zip(caller.session_id.as_ref()) {
            self.store.note_exit(window, false);
            self.store.update_window(window, |state| {
                state.session.clone_from(id);
                state.headless = caller.kind == SavedFrom::Headless;
            })?;
        }
        if let Some(loaded) = loaded.filter(|_| holder.is_none()) {
            self.confirm(self.begin(), Receipt::new(loaded, caller))?;
        }
        self.mark_unended(caller)?;
        self.store.prune()
    }

    /// Acts on a first message that starts like a pass-phrase.
    pub fn answer(&self, caller: &Caller, phrase: &Phrase) -> Result<Option<PhraseOutcome>> {
        let (slot, delivers) = (phrase.slot(), caller.delivery != Delivery::Never);
        slot.iter().for_each(|slot| self.await_arrivals(caller, slot));
        let waiting = self.store.waiting()?.cards;
        let meaning = slot.as_ref().map(|slot| self.meant_by(phrase, slot, &waiting)).transpose()?.unwrap_or_default();
        if let Some(slot) = slot.clone().filter(|_| !meaning.rivals.is_empty()) {
            let action = phrase.action(Some(Status::Waiting)).filter(|action| *action != Intent::Hint);
            let is_drop = action == Some(Intent::Drop);
            return Ok(action.map(|_| PhraseOutcome::Ambiguous { slot, cards: meaning.cards(), is_drop }));
        }
        let holder = meaning.holder;
        let Some(action) = phrase.action(holder.as_ref().map(|holder| holder.card.status)) else { return Ok(None) };
        let Session { given, loaded, .. } = &caller.session;
        let is_given = |it: &Handover| given.as_ref() == Some(&it.card.id);
        let is_here = |it: &Handover| is_given(it) || loaded.as_ref() == Some(&it.card.id);
        let deliver = |loaded| PhraseOutcome::Loaded {
            loaded: Box::new(loaded),
            has_directions: !phrase.directions().is_empty(),
            displaced: given.as_ref().and_then(|id| optional(self.store.read(id))?).map(|it| it.card),
        };
        Ok(match (action, holder) {
            (Intent::Drop, Some(it)) if delivers => {
                Some(PhraseOutcome::Dropped { was_here: is_given(&it), card: self.drop(&it.card.id.to_string())? })
            }
            (Intent::Load, Some(it)) if is_given(&it) && caller.session.loan.is_some() => {
                Some(PhraseOutcome::Adopted(it.card))
            }
            (Intent::Load, Some(it)) if is_here(&it) => Some(PhraseOutcome::AlreadyHere(it.card)),
            (Intent::Load, Some(it)) if delivers => {
                Some(deliver(self.open(it, caller.project.checkout().ok().as_ref(), false)))
            }
            (Intent::Rescue, _) if delivers => match self.load(caller, Some(LAST), false) {
                Ok(loaded) => loaded.map(deliver),
                Err(error) => Some(PhraseOutcome::NoRescue(refusal::explain(&error, Interface::Tool))),
            },
            (Intent::Vacant, dropped) => {
                let is_drop = phrase.verb == Verb::Drop && phrase.directions().is_empty();
                slot.map(|slot| PhraseOutcome::Vacant { slot, dropped: dropped.map(|it| it.card), waiting, is_drop })
            }
            (_, holder) => holder.map(|it| PhraseOutcome::Hint(it.card)),
        })
    }

    /// Records what the answer to a first message delivered or withdrew.
    pub fn answered(&self, caller: &Caller, answer: &PhraseOutcome, is_late: bool) -> Result<()> {
        if is_late {
            self.started(caller, Beginning::Late, None)?;
        }
        let withdraw =
            |session: &mut Session| (session.given, session.held, session.loaded, session.loan) = Default::default();
        match answer {
            PhraseOutcome::Loaded { loaded, displaced, .. } => {
                if let Some(displaced) = displaced {
                    self.update_session(caller, withdraw)?;
                    optional(self.put_back(&displaced.id, caller));
                }
                self.confirm(self.begin(), Receipt::new(loaded, caller).beginning())
            }
            PhraseOutcome::Adopted(card) => {
                self.confirm(self.begin(), Receipt::of(&card.id, caller.session_id.as_deref(), None))
            }
            PhraseOutcome::Dropped { was_here: true, .. } => self.update_session(caller, withdraw),
            // The model is not called, and may never be, so what was archived at the start has to wait again.
            PhraseOutcome::Dropped { .. }
            | PhraseOutcome::Vacant { is_drop: true, .. }
            | PhraseOutcome::Ambiguous { is_drop: true, .. }
                if let Some(given) = caller
                    .session
                    .given
                    .as_ref()
                    .filter(|_| caller.session.held.is_none() && caller.session.loan.is_none()) =>
            {
                self.put_back(given, caller)?;
                self.update_session(caller, |session| {
                    withdraw(session);
                    session.missed_start = true;
                })
            }
            _ if is_late => self.update_session(caller, |session| session.missed_start = true),
            _ => Ok(()),
        }
    }

    fn update_session(&self, caller: &Caller, change: impl FnOnce(&mut Session)) -> Result<()> {
        caller.session_id.as_ref().map_or(Ok(()), |id| self.store.update_session(id, change))
    }

    /// Makes a displaced handover nobody's. If it has been archived, it waits again while its slot is free.
    fn put_back(&self, id: &Id, caller: &Caller) -> Result<()> {
        let transaction = self.begin()?;
        let waiting = self.store.waiting()?.cards;
        transaction.update(id, |Handover { card, .. }| {
            if card.status == Status::Loaded && waiting.iter().all(|other| other.slot != card.slot) {
                (card.status, card.owner) = (Status::Waiting, None);
            }
            caller.window.iter().for_each(|window| card.disown(window));
        })?;
        Ok(())
    }

    /// The handover that came at the start, if it has left the waiting ones while the session sat idle.
    pub fn overtaken(&self, session: &Session) -> Option<Card> {
        let id = session.given.as_ref().filter(|_| session.held.is_some())?;
        Some(optional(self.store.read(id))??.card).filter(|card| !card.is_waiting())
    }

    /// Notes a prompt. `begins` is whether it uses up the first message.
    pub fn prompted(&self, id: &str, session: &Session, begins: bool) -> Result<()> {
        let note = |session: &mut Session| {
            session.has_begun |= begins;
            session.has_stopped = false;
            session.saved_this_turn = false;
        };
        // An ordinary prompt changes nothing, and so takes no lock.
        let mut noted = session.clone();
        note(&mut noted);
        if noted == *session { Ok(()) } else { self.store.update_session(id, note) }
    }

    /// The model has answered a prompt, so the handover that the session got at its start has arrived.
    pub fn progressed(&self, id: &str, session: &Session) -> Result<()> {
        if let Some(loan) = session.loan.as_ref().filter(|loan| !loan.has_arrived) {
            return self.confirm(self.begin(), Receipt::of(&loan.id, Some(id), Some(loan.clone())));
        }
        let Some(held) = &session.held else { return Ok(()) };
        self.begin()?.update(&held.id, |Handover { card, .. }| {
            if card.is_waiting() && card.is_owned_by(&held.window) {
                card.status = Status::Loaded;
            }
        })?;
        self.store.update_session(id, |session| session.held = None)
    }

    /// The session's last save, once, if it failed its audit or mended one that had.
    pub fn take_unshown_save(&self, id: &str, session: &Session) -> Option<Handover> {
        let take = |session: &mut Session| std::mem::take(&mut session.has_unshown_save);
        let is_due = session.has_unshown_save && optional(self.store.update_session(id, take))?;
        optional(self.store.read(session.saved.as_ref().filter(|_| is_due)?))?
    }

    /// The session has ended or met an API error, and so may be rescued.
    pub fn stopped(&self, event: &HookEvent) -> Result<()> {
        self.store.update_session(event.session(), |session| {
            session.folder = event.folder();
            session.transcript = event.transcript_path.clone().or(session.transcript.take());
            if event.name() != "StopFailure" {
                self.mark_ended(event.session(), session);
            }
            session.has_stopped = true;
            session.window.iter().filter(|_| event.is_exit()).for_each(|window| self.store.note_exit(window, true));
        })
    }
}
