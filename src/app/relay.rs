//! The relay's decisions for one window. The plugin's mod asks, and does what it is told.

use anyhow::Result;

use super::App;
use crate::config::Relay;
use crate::handover::{Card, Mode, Window};
use crate::session::relay::{RelayState, RelayStep};
use crate::system::git;

impl App {
    pub fn relay_state(&self, window: &Window) -> RelayState {
        self.store.window(window).unwrap_or_default().relay
    }

    /// Gives the window a fresh count.
    pub fn set_relay(&self, window: &Window, relay: Relay) -> Result<()> {
        self.store.update_window(window, |state| state.relay = RelayState::chosen(relay))
    }

    /// What follows a turn of the main thread; `None` unless it saved and was `answered`, not cut short.
    pub fn relay_step(&self, window: &Window, answered: bool) -> Result<Option<RelayStep>> {
        if !self.relay_state(window).is_on(self.settings.relay) {
            return Ok(None);
        }
        let Some(card) = self.take_turns_save(window)?.filter(|_| answered) else { return Ok(None) };
        let tree = git::fingerprint(&card.place.root);
        self.store.update_window(window, |state| Some(state.relay.step(self.settings.relay, card.verdict, tree)))
    }

    /// The handover that this turn saved, if a clear would load it. It is given out once.
    fn take_turns_save(&self, window: &Window) -> Result<Option<Card>> {
        let Some(state) = self.store.window(window) else { return Ok(None) };
        let saved = self.store.update_session(&state.session, |session| {
            std::mem::take(&mut session.saved_this_turn).then(|| session.saved.clone())?
        })?;
        let card = saved.map(|id| self.store.read(&id)).transpose()?.flatten().map(|handover| handover.card);
        Ok(card.filter(|card| card.is_waiting() && card.mode == Mode::Clear && card.is_owned_by(window)))
    }
}
