//! Moving handovers into the archive and out of it.

use anyhow::{Context, Result};

use super::App;
use crate::handover::{Card, Handover, Id, Status};
use crate::system::store::Transaction;

impl App {
    /// Moves a handover to the archive.
    pub fn drop(&self, name: &str) -> Result<Card> {
        let id = self.find_to_change(name)?.card.id;
        change(&self.begin()?, &id, |handover| handover.card.status = Status::Dropped)
    }

    /// Makes a handover wait again: fresh, nobody's, and in its old slot if that is free. Its task is open again.
    pub fn restore(&self, name: &str) -> Result<Card> {
        let card = self.find_to_change(name)?.card;
        let transaction = self.begin()?;
        if card.done_at.is_some() {
            self.set_done(&transaction, &card, None)?;
        }
        let Card { id, slot, .. } = card;
        let mut others = self.store.waiting()?.cards;
        others.retain(|card| card.id != id);
        let slot = self.store.free_slot(&others, Some(&slot))?;
        change(&transaction, &id, |Handover { card, .. }| {
            card.status = Status::Waiting;
            card.slot = slot;
            card.restored_at = Some(self.now);
            card.owner = None;
            card.by_name_only = false;
            card.lent_to.clear();
        })
    }
}

fn change(transaction: &Transaction, id: &Id, change: impl FnOnce(&mut Handover)) -> Result<Card> {
    Ok(transaction.update(id, change)?.with_context(|| format!("handover {id} has been erased"))?.card)
}
