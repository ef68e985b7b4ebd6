//! A task as a whole: reading it, finishing it and opening it again.

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::App;
use crate::handover::entry::{IdNumber, IndexEntry};
use crate::handover::{Card, Handover, Id, Status, task};
use crate::system::store::Transaction;

impl App {
    /// Every handover in the task of the one with this name, oldest first.
    pub fn task(&self, name: &str) -> Result<Vec<Handover>> {
        self.line(&self.find(name)?.card)?.iter().map(|id| self.read(id)).collect()
    }

    /// Finishes the task of the handover with this name. Returns its latest handover.
    pub fn finish(&self, name: &str) -> Result<Card> {
        let card = self.find_to_change(name)?.card;
        Ok(self.set_done(&self.begin()?, &card, Some(self.now))?.unwrap_or(card))
    }

    /// Marks each handover of a task as done, or as not. The latest comes first, so that a kill leaves nothing to carry.
    pub(super) fn set_done(
        &self,
        transaction: &Transaction,
        card: &Card,
        at: Option<DateTime<Utc>>,
    ) -> Result<Option<Card>> {
        let (mut line, mut latest) = (self.line(card)?, None);
        // `card` tells a second `restore` whether the first got to its end.
        line.sort_by_key(|id| at.is_some() || *id != card.id);
        for id in line.iter().rev() {
            let changed = transaction.update(id, |Handover { card, .. }| {
                card.done_at = at.map(|at| card.done_at.unwrap_or(at));
                if at.is_some() && card.is_waiting() {
                    card.status = Status::Dropped;
                }
            })?;
            latest = latest.or(changed.map(|handover| handover.card));
        }
        Ok(latest)
    }

    fn line(&self, card: &Card) -> Result<Vec<Id>> {
        let line = task::line(&IndexEntry::of(card), &self.store.catalog()?.entries);
        Ok(line.into_iter().map(IdNumber::id).collect())
    }
}
