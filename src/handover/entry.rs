//! A handover as the store's index has it: enough to tell which records are worth reading, and none of its text.

use std::num::NonZeroU64;
use std::path::Path;

use chrono::{DateTime, Utc};

use super::slot::Slot;
use super::{Card, Id, Place, Status, TITLE_UNITS, Window};
use crate::text;

const STATUSES: [Status; 4] = [Status::Waiting, Status::Loaded, Status::Dropped, Status::Replaced];

/// An id as a number, in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdNumber(pub NonZeroU64);

/// A digest of a text, or 0 for none. Texts that are the same have the same; a match still needs its record read.
type Digest = u32;

/// Of a fixed size, so that 100,000 are read in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IndexEntry {
    pub id: IdNumber,
    pub parent: Option<IdNumber>,
    pub replaces: Option<IdNumber>,
    /// In nanoseconds.
    pub saved_at: i64,
    /// In milliseconds; 0 for never.
    loaded_at: i64,
    /// `None` for a record that cannot be read.
    pub status: Option<Status>,
    pub place: PlaceSketch,
    /// Tells whether its file has changed; 0 if it did not come from the index.
    pub stamp: u64,
    /// The letters of its slot, and of the one that it lost.
    slots: [u8; 6],
    title: Digest,
    owner: Digest,
    transcript: Digest,
}

/// What two places must have in common to be of one project.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlaceSketch {
    /// Of the root, the repository, its birth and its origin.
    names: [Digest; 4],
    /// All zeros for none, and all ones for one that is not a whole id.
    landmark: [u8; 20],
}

impl IdNumber {
    pub fn of(id: &Id) -> IdNumber {
        IdNumber(NonZeroU64::MIN.saturating_add(u64::from_str_radix(&id.0, 36).unwrap_or_default()))
    }

    pub fn id(self) -> Id {
        let digit = |place: u32| char::from_digit(((self.0.get() - 1) / 36_u64.pow(place) % 36) as u32, 36);
        Id((0..10).rev().filter_map(digit).collect())
    }
}

impl IndexEntry {
    /// How many words it is stored in.
    pub const WORDS: usize = 13;

    pub fn of(card: &Card) -> IndexEntry {
        let mut slots = [0; 6];
        for (room, slot) in slots.chunks_mut(3).zip([&card.slot].into_iter().chain(&card.lost_slot)) {
            room.iter_mut().zip(slot.to_string().bytes()).for_each(|(byte, letter)| *byte = letter);
        }
        let far = if card.saved_at.timestamp() < 0 { i64::MIN } else { i64::MAX };
        IndexEntry {
            parent: card.parent.as_ref().map(IdNumber::of),
            replaces: card.replaces.as_ref().map(|old| IdNumber::of(&old.id)),
            saved_at: card.saved_at.timestamp_nanos_opt().unwrap_or(far),
            loaded_at: card.loaded_at.map_or(0, |time| time.timestamp_millis()),
            status: Some(card.status),
            place: PlaceSketch::of(&card.place),
            slots,
            title: title_digest(&card.title),
            owner: card.owner.as_ref().map_or(0, |owner| owner.window.pid),
            transcript: path_digest(card.transcript.as_deref()),
            ..IndexEntry::unreadable(IdNumber::of(&card.id))
        }
    }

    pub fn unreadable(id: IdNumber) -> IndexEntry {
        let (slots, place) = Default::default();
        IndexEntry {
            id,
            parent: None,
            replaces: None,
            saved_at: 0,
            loaded_at: 0,
            status: None,
            place,
            stamp: 0,
            slots,
            title: 0,
            owner: 0,
            transcript: 0,
        }
    }

    pub fn stamped(self, stamp: u64) -> IndexEntry {
        IndexEntry { stamp, ..self }
    }

    pub fn is_waiting(&self) -> bool {
        self.status == Some(Status::Waiting)
    }

    /// Whether a session got it at `time` or later, and it has not been restored or dropped since.
    pub fn is_loaded_since(&self, time: DateTime<Utc>) -> bool {
        self.status == Some(Status::Loaded) && self.loaded_at >= time.timestamp_millis()
    }

    /// Its slot, and the one that it lost.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.chunks(3).filter_map(|letters| str::from_utf8(letters).ok()?.trim_end_matches('\0').parse().ok())
    }

    /// A test for the entries that may have this title, as it was given or as a list shows it.
    pub fn titled(title: &str) -> impl Fn(&IndexEntry) -> bool + use<> {
        let digest = title_digest(title);
        move |entry| entry.title == digest
    }

    /// A test for the entries that may be this window's, or describe this transcript's session.
    pub fn of_session(window: Option<&Window>, transcript: Option<&Path>) -> impl Fn(&IndexEntry) -> bool + use<> {
        let (pid, digest) = (window.map(|window| window.pid), path_digest(transcript));
        move |entry| Some(entry.owner) == pid || digest != 0 && entry.transcript == digest
    }

    pub fn encode(&self) -> [u64; IndexEntry::WORDS] {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let number = |id: Option<IdNumber>| id.map_or(0, |id| id.0.get());
        let status = STATUSES.iter().position(|status| Some(*status) == self.status).map_or(u8::MAX, |at| at as u8);
        let ([a, b, c, d, e, f], PlaceSketch { names, landmark }) = (self.slots, self.place);
        let mark = |at: usize| u32::from_le_bytes(landmark.as_chunks().0[at]);
        [
            self.id.0.get(),
            number(self.parent),
            number(self.replaces),
            self.saved_at.cast_unsigned(),
            self.stamp,
            u64::from_le_bytes([a, b, c, d, e, f, status, 0]),
            pair(self.title, self.owner),
            pair(names[0], names[1]),
            pair(names[2], names[3]),
            pair(mark(0), mark(1)),
            pair(mark(2), mark(3)),
            pair(mark(4), self.transcript),
            self.loaded_at.cast_unsigned(),
        ]
    }

    pub fn decode(words: &[u64; IndexEntry::WORDS]) -> Option<IndexEntry> {
        let half = |at: usize| (words[at / 2] >> (at % 2 * 32)) as u32;
        let number = |at: usize| NonZeroU64::new(words[at]).map(IdNumber);
        let [slots @ .., status, _] = words[5].to_le_bytes();
        let landmark = std::array::from_fn(|at| half(18 + at / 4).to_le_bytes()[at % 4]);
        Some(IndexEntry {
            id: number(0)?,
            parent: number(1),
            replaces: number(2),
            saved_at: words[3].cast_signed(),
            loaded_at: words[12].cast_signed(),
            stamp: words[4],
            slots,
            status: STATUSES.get(usize::from(status)).copied(),
            title: half(12),
            owner: half(13),
            place: PlaceSketch { names: std::array::from_fn(|at| half(14 + at)), landmark },
            transcript: half(23),
        })
    }
}

impl PlaceSketch {
    pub fn of(place: &Place) -> PlaceSketch {
        let [birth, origin] = [&place.birth, &place.origin].map(|name| name.as_deref().map_or(0, digest));
        let names = [path_digest(Some(&place.root)), path_digest(place.repository.as_deref()), birth, origin];
        let whole = |id: &str| -> Option<Vec<u8>> {
            (0..id.len()).step_by(2).map(|at| u8::from_str_radix(id.get(at..at + 2)?, 16).ok()).collect()
        };
        let landmark = |id: &str| whole(id).and_then(|bytes| bytes.try_into().ok()).unwrap_or([u8::MAX; 20]);
        PlaceSketch { names, landmark: place.landmark.as_deref().map(landmark).unwrap_or_default() }
    }

    /// False only if `other` is surely another project's. `has_commit` looks a landmark up in this one's repository.
    pub fn may_be_near(&self, other: &PlaceSketch, has_commit: impl FnOnce([u8; 20]) -> bool) -> bool {
        let both_have_origins = self.names[3] != 0 && other.names[3] != 0;
        self.names.iter().zip(other.names).any(|(ours, theirs)| *ours == theirs && theirs != 0)
            || match other.landmark {
                landmark if both_have_origins || landmark == [0; 20] => false,
                landmark => landmark == [u8::MAX; 20] || has_commit(landmark),
            }
    }
}

fn digest(text: &str) -> Digest {
    (text::stable_hash(text.bytes()) >> 32) as u32 | 1
}

/// Paths that are equal may be spelled with other separators.
fn path_digest(path: Option<&Path>) -> Digest {
    path.map_or(0, |path| digest(&path.to_string_lossy().replace(['/', '\\', '.'], "")))
}

fn title_digest(title: &str) -> Digest {
    digest(&text::line(title, TITLE_UNITS).replace(|c: char| !c.is_alphanumeric(), ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handover::Replaced;

    #[test]
    fn an_entry_is_read_back_as_it_was_written() {
        let mut card = Card { id: "00zzzzzzz9".parse().unwrap(), status: Status::Dropped, ..Card::sample() };
        (card.slot, card.lost_slot) = ("ABC".parse().unwrap(), "D".parse().ok());
        (card.parent, card.transcript) = (Some(Id::from_bits(0)), Some("/a.jsonl".into()));
        card.replaces = Some(Replaced { id: "zzzzzzzzzz".parse().unwrap(), revision: 1 });
        (card.place.origin, card.place.landmark) = (Some("example.com/a".into()), Some("0123456789".repeat(4)));
        let entry = IndexEntry { stamp: 7, ..IndexEntry::of(&card) };
        for entry in [entry, IndexEntry::unreadable(entry.id)] {
            assert_eq!(IndexEntry::decode(&entry.encode()), Some(entry));
        }
        assert_eq!([entry.id.id(), entry.replaces.unwrap().id()], [card.id, card.replaces.unwrap().id]);
        assert_eq!(entry.slots().map(|slot| slot.to_string()).collect::<Vec<_>>(), ["ABC", "D"]);
    }
}
