//! Moving handovers into the archive, out of it, and out of existence.

use anyhow::{Context, Result};

use super::{App, optional};
use crate::handover::{Card, Handover, Id, Status};
use crate::session::outcome::Erased;
use crate::system::store::Transaction;

impl App {
    /// Moves a handover to the archive.
    pub fn drop(&self, name: &str) -> Result<Card> {
        let id = self.find(name)?.card.id;
        change(&self.begin()?, &id, |handover| handover.card.status = Status::Dropped)
    }

    /// Deletes a handover and its copies for good. By its id, a damaged one can be erased too.
    pub fn erase(&self, name: &str) -> Result<Erased> {
        let damaged = name.parse().ok().filter(|id| self.store.is_damaged(id) || self.is_only_on_remote(id));
        let (id, card) = match damaged {
            Some(id) => (id, None),
            None => self.find(name).map(|Handover { card, .. }| (card.id.clone(), Some(card)))?,
        };
        self.begin()?.erase(&id)?;
        let drafts = card.iter().flat_map(|card| self.drafts(card)).map(|draft| draft.id);
        let related = drafts.chain(optional(self.followers(&id)).unwrap_or_default()).collect();
        Ok(Erased { id, card, related })
    }

    /// The handovers that continue the chain of `id`, oldest first.
    fn followers(&self, id: &Id) -> Result<Vec<Id>> {
        let mut cards = self.store.archive()?.cards;
        cards.extend(self.store.waiting()?.cards);
        cards.sort_by_key(|card| card.saved_at);
        let mut line = Vec::new();
        for card in cards {
            if card.parent.is_some_and(|parent| parent == *id || line.contains(&parent)) {
                line.push(card.id);
            }
        }
        Ok(line)
    }

    /// Makes a handover wait again: fresh, nobody's, and in its old slot if that is free. Its task is open again.
    pub fn restore(&self, name: &str) -> Result<Card> {
        let card = self.find(name)?.card;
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
