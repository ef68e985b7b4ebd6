//! What `auto` needs beyond the ordinary use cases.

use std::path::Path;

use anyhow::{Context, Result};

use super::{App, Caller, optional};
use crate::activity::{Activity, Prompt};
use crate::agents::transcript;
use crate::handover::{Card, Handover, Id, Source, Status};
use crate::session::Session;
use crate::session::outcome::Loaded;
use crate::{redact, text};

/// Tells a run's hooks and servers that they are in one, and what the task is.
pub const TASK_VARIABLE: &str = "CLEAR_RESUME_AUTO_TASK";
/// How much of a task travels with its handovers. Every window still gets all of it.
const TASK_UNITS: usize = 8000;
/// How many rescues in a row are looked past for a written note.
const LOOK_BACK: usize = 50;

impl App {
    /// This app as it is inside a run.
    pub fn for_auto(self, task: &str) -> App {
        App { auto_task: Some(text::prefix(&redact::redact(task).text, TASK_UNITS).to_owned()), ..self }
    }

    /// Reads a transcript, going on from where the last read of it ended.
    pub(super) fn activity(&self, path: &Path) -> Result<Activity> {
        let old = self.store.bookmarks(path);
        let (activity, bookmarks) = transcript::read_on(path, old.clone())?;
        if bookmarks.files != old.files {
            optional(self.store.write_bookmarks(path, &bookmarks));
        }
        Ok(self.with_task(activity))
    }

    /// In a run every prompt is ours, so the task stands for the user's words.
    fn with_task(&self, mut activity: Activity) -> Activity {
        activity
            .prompts
            .splice(..0, self.auto_task.clone().map(|text| Prompt { at: self.now, text, ..Prompt::default() }));
        activity
    }

    /// A handover, freshly audited. A rescue knows of one window only, so the last written note comes before it.
    pub fn load_for_auto(&self, caller: &Caller, id: &Id, peek: bool) -> Result<Vec<Loaded>> {
        let latest = self.read(id)?;
        let parent = |handover: &Handover| optional(self.store.read(handover.card.parent.as_ref()?))?;
        let mut chain = std::iter::successors(Some(latest.clone()), parent).take(LOOK_BACK);
        let written = chain.find(|it| it.card.source != Source::Rescued).filter(|it| it.card.id != *id);
        let checkout = caller.project.checkout()?;
        Ok(written.into_iter().chain([latest]).map(|handover| self.open(handover, Some(&checkout), peek)).collect())
    }

    /// A handover for a window that wrote none. A client that dies early leaves no transcript to add to the task.
    pub fn rescue_for_auto(&self, caller: &Caller, session: Session) -> Result<Card> {
        let recorded = session.transcript.as_deref().and_then(|path| transcript::read(path).ok());
        let activity = self.with_task(recorded.unwrap_or_default());
        Ok(self.rescue_session(caller, &caller.project.checkout()?, session, activity, false)?.handover.card)
    }

    /// Archives a handover under `status`, if it is still waiting.
    pub fn retire(&self, id: &Id, status: Status) -> Result<Card> {
        let archive = |Handover { card, .. }: &mut Handover| {
            if card.is_waiting() {
                card.status = status;
            }
        };
        Ok(self.begin()?.update(id, archive)?.with_context(|| format!("handover {id} has been erased"))?.card)
    }
}
