//! Erasing a handover for good: its record, its drafts, its copies, and what later handovers got from it.

use std::collections::HashSet;

use anyhow::Result;

use super::{App, Caller};
use crate::handover::entry::IdNumber;
use crate::handover::task::Children;
use crate::handover::{Handover, Id};
use crate::memory::chain::Chain;
use crate::session::outcome::Erased;
use crate::system::store::Transaction;

impl App {
    /// By its id, a damaged one can be erased too.
    pub fn erase(&self, caller: &Caller, name: &str) -> Result<Erased> {
        let damaged = name.parse().ok().filter(|id| self.store.is_damaged(id) || self.is_only_on_remote(id));
        let (id, card) = match damaged {
            Some(id) => (id, None),
            None => self.find_to_change(name).map(|Handover { card, .. }| (card.id.clone(), Some(card)))?,
        };
        let transaction = self.begin()?;
        let mut seen = HashSet::from([id.clone()]);
        let drafts = card.iter().flat_map(|card| self.drafts(card)).map(|draft| draft.id);
        let drafts: Vec<_> = drafts.take_while(|draft| seen.insert(draft.clone())).collect();
        // The oldest goes first, so that after a kill the same command finds what is left.
        let all: Vec<_> = drafts.iter().rev().chain([&id]).cloned().collect();
        let live_runs = self.store.erase_runs(&all)?;
        let related = self.erase_all(&transaction, &all)?;
        drop(transaction);
        Ok(Erased { unpublished: self.unpublish(caller, &all), id, card, drafts, related, live_runs })
    }

    /// Erases `ids`, and returns the later handovers that lost something by it.
    pub(super) fn erase_all(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<Id>> {
        let chain = |id| self.store.read(id).ok().flatten().map(|handover| handover.chain).unwrap_or_default();
        let chains: Vec<_> = ids.iter().map(|id| (id, chain(id))).collect();
        let (mut changed, mut retitled) = (Vec::new(), Vec::new());
        for (heir, is_descendant) in self.heirs(ids)? {
            let Ok(Some(before)) = self.store.read(&heir) else { continue };
            let mut after = before.clone();
            chains.iter().for_each(|(id, chain)| after.forget(id, chain));
            after.runs.take_if(|_| is_descendant);
            if before.card.parent.as_ref().is_some_and(|parent| retitled.contains(parent)) {
                after.forget_title();
            }
            retitled.extend((after.card.title != before.card.title).then(|| heir.clone()));
            if after != before {
                transaction.rewrite(after)?;
                changed.push(heir);
            }
        }
        ids.iter().try_for_each(|id| transaction.erase(id))?;
        transaction.finish_erasing()?;
        Ok(changed)
    }

    /// Takes out of a handover that is about to be stored what came from those that have been erased meanwhile.
    pub(super) fn forget_erased(&self, handover: &mut Handover) {
        for id in handover.sources().iter().filter(|id| self.store.is_erased(id)) {
            handover.forget(id, &Chain::default());
        }
    }

    /// The handovers that may hold something of `ids`, each after its parent, and whether it surely descends from them.
    /// Where a parent is missing, its children may descend from any.
    fn heirs(&self, ids: &[Id]) -> Result<Vec<(Id, bool)>> {
        let all = self.store.catalog()?.entries;
        let (children, present) = (Children::of(&all), all.iter().map(|entry| entry.id).collect::<HashSet<_>>());
        let missing = all.iter().filter_map(|entry| entry.parent).filter(|parent| !present.contains(parent));
        let mut seen: HashSet<_> = ids.iter().map(IdNumber::of).collect();
        let mut due: Vec<_> = missing.map(|id| (id, false)).chain(seen.iter().map(|id| (*id, true))).collect();
        let mut heirs = Vec::new();
        while let Some((parent, is_sure)) = due.pop() {
            for child in children.get(parent).filter(|child| seen.insert(*child)) {
                due.push((child, is_sure));
                heirs.push((child.id(), is_sure));
            }
        }
        Ok(heirs)
    }
}
