//! Asking a large session to save a handover.

use anyhow::Result;

use super::session::Visit;
use super::{App, variable};
use crate::agents::transcript;
use crate::session::{Session, nudge};

/// The user's override of the size within which Claude Code compacts.
pub fn compaction_window() -> Option<u64> {
    variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")?.parse().ok().filter(|size| *size > 0)
}

impl App {
    /// The context's size, if now is the time to ask for a save. `model_window` is the model's context window.
    pub fn nudge(
        &self,
        visit: &Visit,
        session: &Session,
        model_window: Option<u64>,
        is_turn_end: bool,
    ) -> Result<Option<u64>> {
        if !self.settings.auto_nudge || session.saved_this_turn || nudge::next(session.nudged, is_turn_end).is_none() {
            return Ok(None);
        }
        let threshold = nudge::threshold(self.settings.nudge_at, model_window, compaction_window());
        let size = visit.transcript.as_deref().and_then(transcript::usage).map(|usage| usage.tokens);
        let Some(size) = size.filter(|size| *size >= threshold) else { return Ok(None) };
        // Parallel tool calls each run the hook; one of them asks.
        self.store.update_session(&visit.session, |session| {
            session.nudged = nudge::next(session.nudged, is_turn_end)?;
            Some(size)
        })
    }
}
