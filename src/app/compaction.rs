//! Noticing a compaction in a client that starts no session after one.

use anyhow::Result;

use super::App;
use crate::agents::hook::Hooks;
use crate::agents::transcript;
use crate::session::Session;

impl App {
    /// Notes a compaction, for the next event whose reply reaches the model.
    pub fn compacted(&self, id: &str) -> Result<()> {
        self.store.update_session(id, |session| session.is_compacted = true)
    }

    /// Whether the session has been compacted since this was last true. Of parallel calls, it is so for one.
    pub fn take_compaction(&self, hooks: &Hooks, id: &str, session: &Session) -> Result<bool> {
        let has_task = session.loaded.is_some() || session.saved.is_some();
        let path = session.transcript.as_deref().filter(|_| has_task && !hooks.tells_of_compactions);
        let tokens = path.and_then(transcript::usage).map(|usage| usage.tokens);
        let note = |session: &mut Session| {
            let has_shrunk = tokens.is_some_and(|tokens| tokens < session.peak_tokens / 3 * 2);
            // Small steps are not noted, so that most hooks write nothing.
            let has_grown = tokens.is_some_and(|tokens| tokens / 9 * 8 > session.peak_tokens);
            session.peak_tokens = tokens.filter(|_| has_shrunk || has_grown).unwrap_or(session.peak_tokens);
            std::mem::take(&mut session.is_compacted) || has_shrunk
        };
        if tokens.is_none() && !session.is_compacted {
            return Ok(false);
        }
        self.store.update_session(id, note)
    }
}
