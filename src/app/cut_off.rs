//! Noticing that a session was cut off with unsaved work, so that the next start can offer a rescue.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};

use super::{App, Caller, optional};
use crate::activity::Activity;
use crate::agents::transcript;
use crate::handover::SavedFrom;
use crate::session::Session;
use crate::system::git::Checkout;

/// How much of a transcript's end is read for an error, and for unsaved work.
const LAST_MOMENT: TimeDelta = TimeDelta::minutes(1);
const LAST_STRETCH: TimeDelta = TimeDelta::hours(1);

impl App {
    /// Marks the caller's session as one that has not ended.
    pub(super) fn mark_unended(&self, caller: &Caller) -> Result<()> {
        let Some((id, root)) = caller.session_id.as_ref().zip(root(&caller.session)) else { return Ok(()) };
        self.store.mark_unended(&root, caller.kind == SavedFrom::Headless, id)
    }

    /// Takes the mark off a session that is ending, unless an API error is why.
    pub(super) fn mark_ended(&self, id: &str, session: &Session) {
        if let Some(root) = root(session).filter(|_| !met_error(session)) {
            self.store.unmark(&root, id);
        }
    }

    /// The id of the session in the caller's checkout that was last cut off with unsaved work. Each is given once.
    ///
    /// One whose handover is `arriving` is passed over, since that brings what was done after its save.
    pub(super) fn take_cut_off(&self, caller: &Caller, arriving: Option<&Path>) -> Option<String> {
        let root = root(&caller.session)?;
        let mut found = Vec::new();
        for id in self.store.unended(&root, caller.kind == SavedFrom::Headless) {
            let session = self.store.session(&id).unwrap_or_default();
            // Its window has gone on to the caller's session, so it was cleared and not cut off.
            let is_left = session.window.is_some() && session.window == caller.window && !session.has_stopped;
            if is_left && caller.session_id.as_ref() != Some(&id) {
                self.store.unmark(&root, &id);
                continue;
            }
            let written_at = written_at(&session);
            let is_old = written_at.is_some_and(|at| (self.now - at).num_days() as f64 > self.settings.max_age_days);
            let is_over = || match session.window.as_ref().or(session.process.as_ref()) {
                Some(process) if !self.store.may_be_open(process) => true,
                _ => {
                    session.has_stopped
                        || session == Session::default()
                        || session.process.is_some() && met_error(&session)
                }
            };
            if caller.session_id.as_ref() == Some(&id) || !is_old && !is_over() {
                continue;
            }
            self.store.unmark(&root, &id);
            if !is_old && session.transcript.as_deref() != arriving && self.has_unsaved_work(&session) {
                found.push((written_at, id));
            }
        }
        found.into_iter().max().map(|(_, id)| id)
    }

    /// Whether it edited or ran something after its last save, or its last request met an error.
    fn has_unsaved_work(&self, session: &Session) -> bool {
        let saved = session.saved.as_ref().and_then(|id| optional(self.store.read(id))?);
        let settled_at = saved.map(|handover| handover.card.saved_at).max(self.finished_at(session));
        // A handover that it got and never used is still waiting.
        let was_asked = |it: &Activity| it.api_error.is_some() && !it.prompts.is_empty() && session.held.is_none();
        tail(session, LAST_STRETCH, settled_at).is_some_and(|it| !it.steps.is_empty() || was_asked(&it))
    }
}

fn root(session: &Session) -> Option<PathBuf> {
    dunce::canonicalize(&session.folder).ok().map(|folder| Checkout::root_of(&folder).to_owned())
}

fn written_at(session: &Session) -> Option<DateTime<Utc>> {
    transcript::modified(session.transcript.as_deref()?).map(Into::into)
}

/// What a session did in the last `stretch` of its transcript, and not before `floor`.
fn tail(session: &Session, stretch: TimeDelta, floor: Option<DateTime<Utc>>) -> Option<Activity> {
    transcript::read_since(session.transcript.as_deref()?, floor.max(Some(written_at(session)? - stretch))?).ok()
}

fn met_error(session: &Session) -> bool {
    session.has_stopped || tail(session, LAST_MOMENT, None).is_some_and(|activity| activity.api_error.is_some())
}
