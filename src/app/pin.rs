//! Keeping a handover from going stale.

use anyhow::{Context, Result};

use super::App;
use crate::handover::{Card, Handover};

impl App {
    /// Pins or unpins a handover, waiting or archived.
    pub fn pin(&self, name: &str, pinned: bool) -> Result<Card> {
        let id = self.find(name)?.card.id;
        let changed = self.begin()?.update(&id, |Handover { card, .. }| {
            card.pin_revision += u64::from(card.pinned != pinned);
            card.pinned = pinned;
        })?;
        Ok(changed.with_context(|| format!("handover {id} has been erased"))?.card)
    }
}
