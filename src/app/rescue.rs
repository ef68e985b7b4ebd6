//! Building a handover from the transcript of a session that saved none.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::save::{CleanNote, Draft};
use super::{App, Caller, later, optional};
use crate::activity::Activity;
use crate::agents::transcript;
use crate::audit::check::Claims;
use crate::audit::evidence::ChangeState;
use crate::handover::{Card, Mode, Source, rescue};
use crate::memory::words;
use crate::refusal::Refusal;
use crate::session::Session;
use crate::session::outcome::Saved;
use crate::system::git::{Checkout, WholeStatus};

/// How many empty sessions of a window are looked past.
const LOOK_BACK: usize = 20;
/// A session that has written nothing for this long is not at work.
const SILENCE: Duration = Duration::from_secs(60);

impl App {
    /// Rescues the session in `transcript`, or else the last one before the caller's. With `peek`, nothing is stored.
    pub fn rescue(&self, caller: &Caller, transcript: Option<&Path>, peek: bool) -> Result<Saved> {
        let checkout = caller.project.checkout()?;
        let (session, activity) = match transcript {
            Some(path) => {
                let activity = self.activity(path)?;
                ensure!(!activity.is_empty(), "there is nothing to rescue in {}", path.display());
                let path = Some(std::path::absolute(path)?);
                let known = self.store.sessions()?.into_iter().find(|session| session.transcript == path);
                (known.unwrap_or(Session { transcript: path, ..Session::default() }), activity)
            }
            None => self.last_session(caller, &checkout)?,
        };
        self.rescue_session(caller, &checkout, session, activity, peek)
    }

    pub(super) fn rescue_session(
        &self,
        caller: &Caller,
        checkout: &Checkout,
        session: Session,
        mut activity: Activity,
        peek: bool,
    ) -> Result<Saved> {
        self.finished_at(&session).into_iter().for_each(|end| later::begin_after(&mut activity, end));
        let parent = session.saved.or(session.loaded).and_then(|id| optional(self.store.read(&id))?);
        let parent = parent.or_else(|| self.before_plan(&activity)).filter(|parent| parent.card.done_at.is_none());
        let status = WholeStatus::start(checkout, self.deadline());
        let changes = status.get().unwrap_or_default().iter().filter(|change| change.state != ChangeState::Ignored);
        let uncommitted: Vec<_> = changes.map(|change| change.path.clone()).collect();
        let (title, body) = rescue::compose(&activity, &uncommitted, parent.as_ref(), &self.store.retired());
        let client = Some(activity.client.to_owned()).filter(|client| !client.is_empty());
        let note = CleanNote::new(&body, Some(&title))?;
        let draft = Draft {
            reading: Claims::of(&note.body),
            note,
            mode: Mode::Clear,
            source: Source::Rescued,
            transcript: session.transcript.as_deref(),
            activity: Some(activity),
            parent,
            retire: &[],
            rules: &[],
        };
        let mut saved = self.compose(caller, checkout, &status, draft);
        saved.handover.card.rescued_from = client;
        let is_earlier_rescue = |card: &&Card| {
            card.source == Source::Rescued && card.transcript.is_some() && card.transcript == session.transcript
        };
        if peek {
            saved.handover.card.slot = self.store.free_slot(&self.store.waiting()?.cards, None)?;
            return Ok(saved);
        }
        self.commit(saved, caller, &[], |_| false, |waiting| waiting.iter().find(is_earlier_rescue).cloned())
    }

    /// The session that was offered, else the window's previous one, else the checkout's latest that has stopped; never
    /// the caller's or an empty one.
    fn last_session(&self, caller: &Caller, checkout: &Checkout) -> Result<(Session, Activity)> {
        let with_activity = |session: Session| {
            let path =
                session.transcript.as_deref().filter(|path| Some(*path) != caller.session.transcript.as_deref())?;
            let activity = transcript::read(path).ok().filter(|activity| !activity.is_empty())?;
            // A bare "go on", as typed to see whether a limit has lifted, must not hide the session that did the work.
            let has_work = session.loaded.is_some()
                || !activity.steps.is_empty()
                || activity.plan.is_some()
                || activity.prompts.iter().any(|prompt| !words::is_filler(&prompt.text));
            has_work.then_some((session, activity))
        };
        let previous = |session: &Session| self.previous(session);
        let offered = caller.session.cut_off.as_ref().and_then(|id| self.store.session(id));
        let earlier = std::iter::successors(previous(&caller.session), previous).take(LOOK_BACK);
        if let Some(found) = offered.into_iter().chain(earlier).find_map(with_activity) {
            return Ok(found);
        }
        let mut sessions = self.store.sessions()?;
        sessions.retain(|session| {
            dunce::canonicalize(&session.folder).is_ok_and(|folder| Checkout::root_of(&folder) == checkout.root)
                && (session.process.is_some() || self.has_stopped(session))
        });
        sessions.sort_by_cached_key(|session| Reverse(session.transcript.as_deref().and_then(transcript::modified)));
        // A client that does not tell of a usage limit shows one in its transcript, or only by falling silent.
        let is_over = |(session, activity): &(Session, Activity)| {
            let written = || session.transcript.as_deref().and_then(transcript::modified)?.elapsed().ok();
            self.has_stopped(session) || activity.api_error.is_some() || written().is_some_and(|age| age > SILENCE)
        };
        let found = sessions.into_iter().filter_map(with_activity).find(is_over);
        found.context(Refusal::NothingToRescue(checkout.root.clone()))
    }

    fn has_stopped(&self, session: &Session) -> bool {
        let process = session.window.as_ref().or(session.process.as_ref());
        session.has_stopped || !process.is_some_and(|it| self.store.may_be_open(it))
    }
}
