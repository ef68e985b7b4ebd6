//! Bringing back a task's rules after the breaks at which nobody saves: a compaction, and "clear context" for a plan.

use super::{App, optional};
use crate::activity::{Activity, UNDATED};
use crate::agents::transcript;
use crate::handover::Handover;
use crate::memory::chain::{Chain, Hop};
use crate::note::Note;
use crate::session::Session;
use crate::session::outcome::Reminder;

impl App {
    /// The rules of the handover that a compacted session works from, or else those from before its plan.
    pub(super) fn rules_after_compaction(&self, session: &Session) -> Option<Reminder> {
        if let Some(Handover { card, mut chain, .. }) = self.task_of(session) {
            chain.omit(&self.store.retired());
            return Some(Reminder { card: Some(card), chain: chain.standing(), is_for_plan: false });
        }
        // The end of the last transcript rules out nearly every session, before this one's is read.
        transcript::was_cleared_for_plan(&self.previous(session)?.transcript?, UNDATED).then_some(())?;
        let activity = optional(transcript::read(session.transcript.as_ref()?))?;
        (!activity.continues.is_empty()).then(|| self.rules_of(session, &activity))
    }

    /// The rules of the window's last session, if it has just been cleared by approving its plan.
    pub(super) fn rules_after_clear(&self, session: &Session) -> Option<Reminder> {
        let earlier = self.previous(session)?;
        let path = earlier.transcript.as_ref().filter(|path| transcript::was_cleared_for_plan(path, self.now))?;
        let Reminder { card, chain, .. } = self.rules_of(&earlier, &optional(transcript::read(path))?);
        Some(Reminder { card, chain: chain.without_plan(), is_for_plan: true })
    }

    /// What a save by `session` would carry.
    fn rules_of(&self, session: &Session, activity: &Activity) -> Reminder {
        let parent = self.task_of(session).or_else(|| self.before_plan(activity));
        let extended = Chain::extend(Hop {
            id: "",
            parent: parent.as_ref().map(|parent| &parent.chain),
            redraft: false,
            note: &Note::parse(""),
            prompts: &activity.prompts,
            plan: activity.plan.as_ref(),
            rules: &[],
            retire: &[],
            retired: &self.store.retired(),
            now: self.now,
        });
        Reminder { card: parent.map(|parent| parent.card), chain: extended.chain.standing(), is_for_plan: false }
    }
}
