//! The edges of a task within a transcript: what followed a save, and what came before the task was finished.

use chrono::{DateTime, Utc};

use super::{App, optional};
use crate::activity::Activity;
use crate::agents::transcript;
use crate::handover::{Card, Mode, Source};
use crate::session::Session;

/// What the session that saved `card` did after the save, until the handover was loaded.
///
/// After a `passphrase` save its window goes on to other work, which is not the reader's.
pub(super) fn after_save(card: &Card) -> Option<Activity> {
    let path = card.transcript.as_deref().filter(|_| card.mode == Mode::Clear && card.source == Source::Written)?;
    let mut activity = transcript::read_since(path, card.saved_at).ok()?;
    if let Some(end) = card.loaded_at {
        activity.prompts.retain(|prompt| prompt.at <= end);
        activity.steps.retain(|step| step.at <= end);
    }
    Some(activity)
}

/// Takes out of `activity` what belongs to a task that was finished at `end`.
pub(super) fn begin_after(activity: &mut Activity, end: DateTime<Utc>) {
    activity.steps.retain(|step| step.at > end);
    activity.plan.take_if(|plan| plan.at <= end);
    let first = activity.prompts.partition_point(|prompt| prompt.at <= end);
    // One message may end a task and set the next, and then work follows it.
    let next_prompt = activity.prompts.get(first).map(|prompt| prompt.at);
    let set_another = activity.steps.first().is_some_and(|step| next_prompt.is_none_or(|next| step.at < next));
    activity.prompts.drain(..first.saturating_sub(set_another.into()));
}

impl App {
    /// When a task that `session` worked on was last finished.
    pub(super) fn finished_at(&self, session: &Session) -> Option<DateTime<Utc>> {
        let known = [&session.finished, &session.saved, &session.loaded].into_iter().flatten();
        known.filter_map(|id| optional(self.store.read(id))??.card.done_at).max()
    }
}
