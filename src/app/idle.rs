//! The idle handover for one window. The plugin's mod says what it sees, and does what it is told.

use anyhow::{Context, Result};
use chrono::TimeDelta;

use super::save::SaveRequest;
use super::{App, Caller, optional};
use crate::audit::Verdict;
use crate::config::{Idle, Settings};
use crate::handover::{Card, Handover, Mode, SavedFrom, Source, Status, Window};
use crate::session::Session;
use crate::session::controls::Dials;
use crate::session::idle::{IdleNote, IdleStep, ModReport, Obstacle};
use crate::session::outcome::Saved;

/// How long a turn may go on after a save for that note still to describe it.
const LAST_WORDS: TimeDelta = TimeDelta::minutes(2);

/// What the mod is to do.
#[derive(Debug)]
pub enum IdleOutcome {
    /// Nothing until the next turn, or until this many milliseconds have passed.
    Wait(Option<i64>),
    Notify,
    Write,
    /// The model's note has a false claim.
    Mend(Box<Saved>),
    Stored(Card),
    Clear(Card),
    HoldBack(Obstacle),
}

impl App {
    /// The idle mode in force. Nobody returns to a headless session, so there it is off.
    pub fn idle_mode(&self, window: &Window) -> Idle {
        let state = self.store.window(window).unwrap_or_default();
        if state.headless { Idle::Off } else { state.controls.over(Dials::of(&self.settings)).idle }
    }

    pub fn idle_step(&self, caller: &Caller, report: &ModReport) -> Result<IdleOutcome> {
        let window = caller.window.as_ref().filter(|_| caller.kind == SavedFrom::Attended);
        let Some(window) = window else { return Ok(IdleOutcome::Wait(None)) };
        let settings = Settings { idle: self.idle_mode(window), ..self.settings.clone() };
        let note = self.current_note(&caller.session, window, report);
        let step = self.store.update_window(window, |state| {
            state.controls.can_idle = report.is_enough().or(state.controls.can_idle);
            state.spell.look(report, &settings, note.is_some())
        })?;
        Ok(match step {
            IdleStep::Wait(wait) => IdleOutcome::Wait(wait),
            IdleStep::Notify => IdleOutcome::Notify,
            IdleStep::Write => IdleOutcome::Write,
            IdleStep::HoldBack(obstacle) => IdleOutcome::HoldBack(obstacle),
            IdleStep::Clear => note.map_or(IdleOutcome::Wait(None), IdleOutcome::Clear),
            IdleStep::Store => self.store_idle_note(caller, window, report)?,
        })
    }

    /// The session's waiting handover, if nothing has happened since it was written and a clear may rest on it.
    fn current_note(&self, session: &Session, window: &Window, report: &ModReport) -> Option<Card> {
        let card = optional(self.store.read(session.saved.as_ref()?))??.card;
        let since_turn = TimeDelta::try_milliseconds(report.now - report.turn_at)?;
        let ended_turn = session.saved_this_turn && self.now - card.saved_at - LAST_WORDS <= since_turn;
        let is_sound = card.source == Source::Written && card.verdict != Verdict::Failed;
        let would_load = card.is_waiting() && card.mode == Mode::Clear && card.is_owned_by(window);
        ((session.idle_note.is_some() || ended_turn) && is_sound && would_load).then_some(card)
    }

    /// Stores the model's note. With none, an earlier try stands, and failing that the session is rescued.
    fn store_idle_note(&self, caller: &Caller, window: &Window, report: &ModReport) -> Result<IdleOutcome> {
        let session = &caller.session;
        let save = |body: &str| self.save(caller, SaveRequest { body: body.into(), ..SaveRequest::default() });
        let saved = match (report.note().and_then(|body| optional(save(body))), &session.idle_note) {
            (Some(saved), _) => saved,
            (None, Some(earlier)) => return Ok(IdleOutcome::Stored(self.read(&earlier.id)?.card)),
            (None, None) => {
                let transcript = session.transcript.as_deref().context("the session has no transcript")?;
                self.rescue(caller, Some(transcript), false)?
            }
        };
        let card = saved.handover.card.clone();
        let id = card.id.clone();
        let note = match session.idle_note.clone() {
            Some(earlier) => IdleNote { id, ..earlier },
            None => {
                let displaced = saved.replaced.as_ref().map(|old| old.id.clone());
                IdleNote { id, displaced, saved_before: session.saved.clone() }
            }
        };
        self.store.update_session(caller.session_id.as_deref().context("the session is unknown")?, |session| {
            // The relay goes by `saved_this_turn`, and must not take this for a save that ends a turn.
            (session.saved, session.saved_this_turn) = (Some(card.id.clone()), false);
            session.idle_note = Some(note);
        })?;
        let has_failed = card.source == Source::Written && card.verdict == Verdict::Failed;
        let may_mend = self.store.update_window(window, |state| state.spell.stored(report.now, has_failed))?;
        Ok(if may_mend { IdleOutcome::Mend(Box::new(saved)) } else { IdleOutcome::Stored(card) })
    }

    /// The session goes on, so its idle note is out of date. That is dropped, and what it displaced waits again.
    pub fn outlive_idle_note(&self, id: &str, session: &Session) -> Result<()> {
        let Some(note) = &session.idle_note else { return Ok(()) };
        // After a compaction it has come back to this session, and is archived as any that loads.
        let is_loaded = session.given.as_ref() == Some(&note.id);
        let is_undone = !is_loaded && self.undo_idle_save(note, session)?;
        self.store.update_session(id, |session| {
            session.idle_note = None;
            if is_undone && session.saved.as_ref() == Some(&note.id) {
                session.saved.clone_from(&note.saved_before);
            }
        })
    }

    fn undo_idle_save(&self, note: &IdleNote, session: &Session) -> Result<bool> {
        let transaction = self.begin()?;
        let is_waiting = self.store.read(&note.id)?.is_some_and(|handover| handover.card.is_waiting());
        if !is_waiting {
            return Ok(false);
        }
        transaction.update(&note.id, |Handover { card, .. }| card.status = Status::Dropped)?;
        let Some(displaced) = &note.displaced else { return Ok(true) };
        let waiting = self.store.waiting()?.cards;
        transaction.update(displaced, |Handover { card, .. }| {
            if card.status == Status::Replaced && waiting.iter().all(|other| other.slot != card.slot) {
                card.status = Status::Waiting;
                card.owner.iter_mut().zip(&session.window).for_each(|(owner, window)| owner.window = window.clone());
            }
        })?;
        Ok(true)
    }
}
