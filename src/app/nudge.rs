//! Asking a large session to save a handover.

use anyhow::Result;

use super::{App, optional};
use crate::agents::hook::{HookEvent, Hooks};
use crate::agents::transcript;
use crate::session::controls::Dials;
use crate::session::{Session, nudge};

impl App {
    /// The context's size, if now is the time to ask for a save.
    pub fn nudge(&self, hooks: &Hooks, event: &HookEvent, session: &Session, is_turn_end: bool) -> Result<Option<u64>> {
        let state = session.window.as_ref().and_then(|window| self.store.window(window));
        let controls = state.map(|state| state.controls).unwrap_or_default();
        let dials = controls.over(Dials::of(&self.settings));
        if !dials.nudge || session.saved_this_turn || nudge::next(session.nudged, is_turn_end).is_none() {
            return Ok(None);
        }
        let path = event.transcript_path.as_ref().or(session.transcript.as_ref());
        let Some(usage) = path.and_then(|path| transcript::usage(path)) else { return Ok(None) };
        let size = event.context_window.as_ref().and_then(|window| window.context_window_size).or(usage.window);
        let cap = nudge::threshold(u64::MAX, size, (hooks.compaction_window)(size));
        if let Some(window) = session.window.as_ref().filter(|_| size.is_some() && controls.nudge_cap != Some(cap)) {
            optional(self.store.update_window(window, |state| state.controls.nudge_cap = Some(cap)));
        }
        if usage.tokens < dials.nudge_at.min(cap) {
            return Ok(None);
        }
        // Parallel tool calls each run the hook; one of them asks.
        self.store.update_session(event.session(), |session| {
            session.nudged = nudge::next(session.nudged, is_turn_end)?;
            Some(usage.tokens)
        })
    }
}
