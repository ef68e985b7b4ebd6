//! What a slot means: the handover that the user was told of, even after another machine or clone gave out the same.

use anyhow::Result;

use super::{App, optional};
use crate::handover::passphrase::{Phrase, Verb};
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Source, Status};
use crate::system::store::Transaction;

/// What the user may mean by a slot.
#[derive(Default)]
pub(super) struct Meaning {
    /// Its waiting holder, else its latest one.
    pub holder: Option<Handover>,
    /// Others that were given the same slot. With any of these, it is ambiguous.
    pub rivals: Vec<Card>,
}

impl Meaning {
    pub fn cards(self) -> Vec<Card> {
        self.rivals.into_iter().chain(self.holder.map(|holder| holder.card)).collect()
    }
}

/// The slot that `name` is, alone or in its pass-phrase.
pub(super) fn slot_in(name: &str) -> Option<Slot> {
    let in_phrase = Phrase::parse(name).filter(|phrase| phrase.directions().is_empty()).map(|phrase| phrase.name);
    in_phrase.unwrap_or(name.trim()).parse().ok()
}

impl App {
    /// One that has left the slot is a rival only `to_change` something: a load takes the latest holder.
    pub(super) fn meaning(&self, slot: &Slot, waiting: &[Card], to_change: bool) -> Result<Meaning> {
        // Two hold it only while a sync is under way, or after one was killed.
        let mut holders = waiting.iter().filter(|card| card.slot == *slot);
        let id = holders.next().map(|card| card.id.clone()).or_else(|| self.store.last_holder(slot));
        let holder = id.as_ref().map(|id| self.store.read(id)).transpose()?.flatten();

        let untold = self.store.sync_state().moved.into_iter().filter(|(_, lost)| lost == slot);
        let untold = untold.filter_map(|(id, _)| optional(self.store.read(&id))?).map(|handover| handover.card);
        // The user of a clone that pushed one cannot be told at all.
        let posted = waiting.iter().filter(|card| card.source == Source::Web && card.lost_slot.as_ref() == Some(slot));
        let mut rivals: Vec<_> = holders.chain(posted).cloned().chain(untold).collect();
        rivals.retain(|card| Some(&card.id) != id.as_ref() && (to_change || card.slot != *slot || card.is_waiting()));
        let is_told_here = |it: &Handover| it.card.is_waiting() && self.was_saved_here(&it.card);
        if holder.as_ref().is_some_and(is_told_here) && !rivals.iter().any(|card| self.was_saved_here(card)) {
            rivals.clear();
        }
        Ok(Meaning { holder, rivals })
    }

    /// The same for a first message, which is typed from memory: it means the one that was saved here and still waits.
    pub(super) fn meant_by(&self, phrase: &Phrase, slot: &Slot, waiting: &[Card]) -> Result<Meaning> {
        let meaning = self.meaning(slot, waiting, phrase.verb == Verb::Drop)?;
        let all = meaning.rivals.iter().chain(meaning.holder.as_ref().map(|holder| &holder.card));
        match all.filter(|card| self.was_saved_here(card)).collect::<Vec<_>>()[..] {
            [own] if own.is_waiting() && !meaning.rivals.is_empty() => {
                Ok(Meaning { holder: self.store.read(&own.id)?, rivals: Vec::new() })
            }
            _ => Ok(meaning),
        }
    }

    pub(super) fn was_saved_here(&self, card: &Card) -> bool {
        card.source != Source::Web && card.place.machine == self.store.machine()
    }

    /// Moves a waiting handover out of a slot that another was given too.
    pub(super) fn displace(&self, transaction: &Transaction, card: &Card, to: Slot) -> Result<()> {
        let give = |Handover { card, .. }: &mut Handover| card.lost_slot = Some(std::mem::replace(&mut card.slot, to));
        transaction.update(&card.id, give).map(drop)
    }

    /// Notes each slot whose meaning changes when sync turns `old` into `new`. Call it first, in case of a kill.
    pub(super) fn note_moves(&self, old: Option<&Card>, new: &Card) -> Result<()> {
        let mut moves = Vec::new();
        match old {
            Some(old) if old.slot == new.slot && (old.is_waiting() || !new.is_waiting()) => return Ok(()),
            Some(old) if old.slot != new.slot => moves.push((new.id.clone(), old.slot.clone())),
            Some(_) => {}
            None => moves.extend(new.lost_slot.clone().filter(|_| new.is_waiting()).map(|it| (new.id.clone(), it))),
        }
        // A machine that knew of its last holder would not have given out the slot so soon.
        let last = self.store.recent_holder(&new.slot).and_then(|id| self.store.read(&id).ok()?).map(|it| it.card);
        let is_another = |last: &Card| last.id != new.id && last.status != Status::Replaced;
        let last = last.filter(|last| is_another(last) && self.was_saved_here(last));
        moves.extend(last.map(|last| (last.id, new.slot.clone())));
        if moves.is_empty() {
            return Ok(());
        }
        self.store.update_sync_state(|state| {
            for (id, slot) in moves {
                state.moved.entry(id).or_insert(slot);
            }
        })
    }
}
