//! Asking a large session to save a handover.

use anyhow::Result;

use super::App;
use crate::agents::hook::{HookEvent, Hooks};
use crate::agents::transcript;
use crate::session::{Session, nudge};

impl App {
    /// The context's size, if now is the time to ask for a save.
    pub fn nudge(&self, hooks: &Hooks, event: &HookEvent, session: &Session, is_turn_end: bool) -> Result<Option<u64>> {
        if !self.settings.auto_nudge || session.saved_this_turn || nudge::next(session.nudged, is_turn_end).is_none() {
            return Ok(None);
        }
        let path = event.transcript_path.as_ref().or(session.transcript.as_ref());
        let Some(usage) = path.and_then(|path| transcript::usage(path)) else { return Ok(None) };
        let window = event.context_window.as_ref().and_then(|window| window.context_window_size).or(usage.window);
        if usage.tokens < nudge::threshold(self.settings.nudge_at, window, (hooks.compaction_window)(window)) {
            return Ok(None);
        }
        // Parallel tool calls each run the hook; one of them asks.
        self.store.update_session(event.session(), |session| {
            session.nudged = nudge::next(session.nudged, is_turn_end)?;
            Some(usage.tokens)
        })
    }
}
