//! How two machines' copies of a handover become one.
//!
//! A note is written once and never replaced by another copy. All that changes afterwards is its [`Progress`], whose
//! join is commutative, associative and idempotent, so machines agree whatever the order and whatever their clocks say.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};

use crate::audit::{Review, verdict};
use crate::handover::slot::Slot;
use crate::handover::{Card, FORMAT, Handover, Id, Source, Status, format_of};
use crate::memory::chain::Chain;
use crate::note;

/// The largest record that is read from a remote.
pub const MAX_BYTES: usize = 64 * note::MAX_BYTES;
/// What takes an erased handover's place on the remote.
const TOMBSTONE: &[u8] = b"{\"erased\":true}\n";
/// No real counter gets this far, and one that did could overflow.
const MAX_REVISION: u64 = u32::MAX as u64;

/// What one side knows of an id.
#[derive(Clone, Debug, PartialEq)]
pub enum Replica {
    Kept(Box<Handover>),
    Erased,
}

/// The part of a record that changes after the save and matters to other machines.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    /// The revision, the status that it gave, whether the handover has been beaten since, and its task's end.
    standing: (u64, Status, bool, Option<DateTime<Utc>>),
    /// The revision, the slot that it gave, and the one that it lost.
    slot: (u64, Slot, Option<Slot>),
    pin: (u64, bool),
    restored_at: Option<DateTime<Utc>>,
    reviews: BTreeSet<Review>,
}

impl Progress {
    pub fn of(Handover { card, reviews, .. }: &Handover) -> Progress {
        Progress {
            standing: (card.revision, card.status, card.by_name_only, card.done_at),
            slot: (card.slot_revision, card.slot.clone(), card.lost_slot.clone()),
            pin: (card.pin_revision, card.pinned),
            restored_at: card.restored_at,
            reviews: reviews.iter().cloned().collect(),
        }
    }

    fn join(self, other: Progress) -> Progress {
        // At one revision, waiting means a restore. It wins, since the user asked to see the handover again.
        let rank = |status| match status {
            Status::Loaded => 0,
            Status::Dropped => 1,
            Status::Replaced => 2,
            Status::Waiting => 3,
        };
        let order = |&(revision, status, beaten, done): &(_, _, _, _)| (revision, rank(status), beaten, done);
        Progress {
            standing: std::cmp::max_by_key(self.standing, other.standing, order),
            slot: self.slot.max(other.slot),
            pin: self.pin.max(other.pin),
            restored_at: self.restored_at.max(other.restored_at),
            reviews: &self.reviews | &other.reviews,
        }
    }

    fn apply(self, handover: &mut Handover) {
        let Handover { card, body, claims, gate, reviews, .. } = handover;
        if card.revision != self.standing.0 {
            card.owner = None;
        }
        (card.revision, card.status, card.by_name_only, card.done_at) = self.standing;
        (card.slot_revision, card.slot, card.lost_slot) = self.slot;
        (card.pin_revision, card.pinned) = self.pin;
        card.restored_at = self.restored_at;
        *reviews = self.reviews.into_iter().collect();
        if !reviews.is_empty() {
            card.verdict = verdict::conclude(body, claims.clone(), *gate, reviews).verdict;
        }
    }
}

/// What `target` becomes on learning of `news`; `None` if it stays as it is.
pub fn learn(target: Option<&Replica>, news: Replica) -> Option<Replica> {
    match (target, news) {
        (Some(Replica::Erased), _) => None,
        (_, Replica::Erased) => Some(Replica::Erased),
        // What came from a repository is someone else's text, and each machine reads it from there.
        (_, Replica::Kept(news)) if news.card.source == Source::Web => None,
        (None, Replica::Kept(mut news)) => {
            (news.card.owner, news.card.transcript) = (None, None);
            Some(Replica::Kept(news))
        }
        (Some(Replica::Kept(target)), Replica::Kept(news)) => {
            let before = Progress::of(target);
            let after = before.clone().join(Progress::of(&news));
            (after != before).then(|| {
                let mut merged = target.clone();
                after.apply(&mut merged);
                Replica::Kept(merged)
            })
        }
    }
}

/// As [`learn`], for the remote's copy, which also forgets what `ours` has forgotten.
pub fn teach(theirs: Option<Replica>, ours: Replica) -> Option<Replica> {
    match theirs {
        Some(Replica::Kept(theirs)) if ours.kept().is_some_and(|ours| ours.has_forgotten_more_than(&theirs)) => {
            let ours = learn(None, ours)?;
            learn(Some(&ours), Replica::Kept(theirs)).or(Some(ours))
        }
        _ => learn(theirs.as_ref(), ours),
    }
}

/// The waiting handovers that must leave their slot, because an older one holds it too.
pub fn displaced(waiting: &[Card]) -> Vec<Id> {
    let mut cards: Vec<_> = waiting.iter().collect();
    cards.sort_by_key(|card| (card.source == Source::Web, card.saved_at, &card.id));
    let mut held = HashSet::new();
    cards.into_iter().filter(|card| !held.insert(&card.slot)).map(|card| card.id.clone()).collect()
}

impl Replica {
    pub fn kept(&self) -> Option<&Handover> {
        if let Replica::Kept(handover) = self { Some(handover) } else { None }
    }

    /// What may be sent of it: nothing that came from the `unsynced`, and no review of one of those.
    pub fn without(mut self, unsynced: &BTreeSet<Id>) -> Replica {
        if let Replica::Kept(handover) = &mut self {
            handover.sources().intersection(unsynced).for_each(|id| handover.forget(id, &Chain::default()));
            handover.reviews.retain(|_| !unsynced.contains(&handover.card.id));
        }
        self
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        Ok(match self {
            Replica::Kept(handover) => serde_json::to_vec(handover)?,
            Replica::Erased => TOMBSTONE.to_vec(),
        })
    }

    /// Reads the remote's file for `id`, and refuses what a save could not have written.
    pub fn decode(id: &Id, bytes: &[u8]) -> Result<Replica> {
        if bytes == TOMBSTONE {
            return Ok(Replica::Erased);
        }
        let format = format_of(bytes).context("it is damaged")?;
        ensure!(format <= FORMAT, "it has format {format}, from a newer release; upgrade clear-resume to read it");
        let handover: Box<Handover> = serde_json::from_slice(bytes).context("it is damaged")?;
        let Handover { card, body, snapshot, .. } = &*handover;
        ensure!(card.id == *id, "it is a stray copy of {}", card.id);
        let revision = card.revision.max(card.slot_revision).max(card.pin_revision);
        ensure!(revision <= MAX_REVISION, "its revision is out of range");
        note::check_size(body.len())?;
        let mut paths = snapshot.files.keys().chain(snapshot.symbols.values()).map(Path::new);
        ensure!(stays_inside(&card.place.folder) && paths.all(stays_inside), "it points outside its project");
        Ok(Replica::Kept(handover))
    }
}

fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    fn progress() -> impl Strategy<Value = Progress> {
        let status = select(&[Status::Waiting, Status::Loaded, Status::Dropped, Status::Replaced][..]);
        let slot = select(Slot::all().take(3).collect::<Vec<_>>());
        let time = || (0..3_i64).prop_map(|second| DateTime::from_timestamp(second, 0).unwrap());
        let review = time().prop_map(|at| Review { at, independent: true, remarks: Vec::new() });
        let reviews = prop::collection::btree_set(review, 0..2);
        (
            (1..3_u64, status, any::<bool>(), prop::option::of(time())),
            (0..2_u64, slot.clone(), prop::option::of(slot)),
            (0..3_u64, any::<bool>()),
            prop::option::of(time()),
            reviews,
        )
            .prop_map(|(standing, slot, pin, restored_at, reviews)| Progress {
                standing,
                slot,
                pin,
                restored_at,
                reviews,
            })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_order_of_joins_does_not_matter(a in progress(), b in progress(), c in progress()) {
            let join = |x: &Progress, y: &Progress| x.clone().join(y.clone());
            prop_assert_eq!(&join(&a, &a), &a);
            prop_assert_eq!(join(&a, &b), join(&b, &a));
            prop_assert_eq!(join(&join(&a, &b), &c), join(&a, &join(&b, &c)));
        }
    }

    #[test]
    fn the_oldest_keeps_a_contested_slot() {
        let card = |n: u64| Card {
            id: Id::from_bits(n),
            saved_at: DateTime::from_timestamp(100 - n as i64, 0).unwrap(),
            ..Card::sample()
        };
        assert_eq!(displaced(&[card(1), card(3), card(2)]), [Id::from_bits(2), Id::from_bits(1)]);
    }
}
