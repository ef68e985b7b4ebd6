//! What is in the store. Where there is much, the index says which records to read; what they say is what counts.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;

use super::index::{self, STRAYS, Survey};
use super::{ARCHIVE, Store, WAITING, files, record};
use crate::handover::entry::IndexEntry;
use crate::handover::slot::Slot;
use crate::handover::{Card, Status};

/// Cards, newest first, and what is wrong with each file that could not be read.
#[derive(Debug, Default)]
pub struct Listing {
    pub cards: Vec<Card>,
    pub problems: Vec<String>,
    /// The slots of the waiting handovers that were left out.
    pub other_slots: Vec<Slot>,
}

/// Every handover, newest first, and what is wrong with each file of the archive that could not be read.
#[derive(Debug, Default)]
pub struct Catalog {
    pub entries: Vec<IndexEntry>,
    pub problems: Vec<String>,
}

impl Catalog {
    pub fn archived(&self) -> impl Iterator<Item = &IndexEntry> + Clone {
        self.entries.iter().filter(|entry| !entry.is_waiting())
    }
}

impl Store {
    /// The waiting handovers. The archive is not read.
    pub fn waiting(&self) -> Result<Listing> {
        self.waiting_where(|_| true)
    }

    /// The waiting handovers whose entries are wanted, and perhaps others.
    pub fn waiting_where(&self, mut is_wanted: impl FnMut(&IndexEntry) -> bool) -> Result<Listing> {
        let mut listing = match self.survey(WAITING, false)? {
            Survey::Indexed(entries) if is_tidy(&entries) => {
                let (wanted, others): (Vec<_>, Vec<_>) = entries.iter().rev().partition(|entry| is_wanted(entry));
                Listing { other_slots: others.into_iter().flat_map(IndexEntry::slots).collect(), ..self.cards(wanted) }
            }
            survey => self.scan_waiting(survey)?,
        };
        listing.cards.retain(Card::is_waiting);
        Ok(listing)
    }

    /// An entry for each handover, waiting or archived. In a large store, no record is read for it.
    pub fn catalog(&self) -> Result<Catalog> {
        let Catalog { mut entries, problems } = match self.survey(ARCHIVE, false)? {
            Survey::Few(paths) => catalog_of(scan(paths)),
            Survey::Indexed(mut entries) => {
                let unreadable: Vec<_> = entries.extract_if(.., |entry| entry.status.is_none()).collect();
                Catalog { problems: self.problems(&unreadable)?, entries }
            }
        };
        entries.extend(match self.survey(WAITING, false)? {
            Survey::Indexed(entries) if is_tidy(&entries) => entries,
            survey => catalog_of(self.scan_waiting(survey)?).entries,
        });
        entries.sort_by_key(index::order);
        // One may have moved between the two looks.
        entries.dedup_by_key(|entry| entry.id);
        entries.reverse();
        Ok(Catalog { entries, problems })
    }

    /// The folders whose times move with each change to a handover.
    pub fn handovers_watched(&self) -> Vec<PathBuf> {
        [WAITING, ARCHIVE].map(|folder| self.dir.join(folder)).into()
    }

    /// Holds the index against every file, and mends it.
    pub fn check_index(&self) -> Result<()> {
        [WAITING, ARCHIVE].iter().try_for_each(|folder| self.survey(folder, true).map(drop))
    }

    /// The cards of `entries`, in their order.
    pub fn cards<'a>(&self, entries: impl IntoIterator<Item = &'a IndexEntry>) -> Listing {
        listing_of(files::each(&entries.into_iter().collect::<Vec<_>>(), |entry| self.card(entry)))
    }

    /// `None` if it has been erased meanwhile.
    pub fn card(&self, entry: &IndexEntry) -> Result<Option<Card>> {
        let (id, folder) = (entry.id.id(), if entry.is_waiting() { WAITING } else { ARCHIVE });
        if entry.stamp != 0
            && let Ok(file) = File::open(self.record(folder, &id))
        {
            if !file.metadata().is_ok_and(|metadata| index::stamp(&metadata) == entry.stamp) {
                self.distrust_index(folder);
            } else if let Some(card) = record::leading_card(file) {
                return Ok(Some(card));
            }
        }
        let mut card = self.read(&id)?.map(|handover| handover.card);
        // It is hidden by the one that replaced it.
        let hidden = card.as_mut().filter(|card| card.is_waiting() && entry.status == Some(Status::Replaced));
        hidden.into_iter().for_each(|card| card.status = Status::Replaced);
        Ok(card)
    }

    /// All of `waiting/`, with what a killed writer did not get to move to the archive under its true status.
    fn scan_waiting(&self, survey: Survey) -> Result<Listing> {
        let mut listing = scan(match survey {
            Survey::Few(paths) => paths,
            Survey::Indexed(_) => files::list(&self.dir.join(WAITING))?,
        });
        let cards = &mut listing.cards;
        let positions: HashMap<_, _> = cards.iter().enumerate().map(|(at, card)| (&card.id, at)).collect();
        let hidden = |new: &Card| positions.get(&new.replaces.as_ref()?.id).filter(|&&at| new.supersedes(&cards[at]));
        for at in cards.iter().filter_map(hidden).copied().collect::<Vec<_>>() {
            cards[at].status = Status::Replaced;
        }
        Ok(listing)
    }

    fn problems(&self, unreadable: &[IndexEntry]) -> Result<Vec<String>> {
        let (strays, named): (Vec<&IndexEntry>, Vec<_>) = unreadable.iter().partition(|entry| entry.id == STRAYS);
        let mut paths = if strays.is_empty() { Vec::new() } else { files::list(&self.dir.join(ARCHIVE))? };
        paths.retain(|path| record::id_of(path).is_none());
        paths.extend(named.iter().map(|entry| self.record(ARCHIVE, &entry.id.id())));
        let Listing { cards, problems, .. } = scan(paths);
        if !cards.is_empty() {
            self.distrust_index(ARCHIVE);
        }
        Ok(problems)
    }
}

/// Whether all of `waiting/` can be read and is waiting, and none of it may hide another.
fn is_tidy(entries: &[IndexEntry]) -> bool {
    let replaced: HashSet<_> = entries.iter().filter_map(|entry| entry.replaces).collect();
    entries.iter().all(|entry| entry.is_waiting() && !replaced.contains(&entry.id))
}

fn scan(paths: Vec<PathBuf>) -> Listing {
    let mut listing = listing_of(files::each(&record::paths(paths), |path| record::card(path)));
    listing.cards.sort_by(|a, b| (b.saved_at, &b.id).cmp(&(a.saved_at, &a.id)));
    listing
}

fn listing_of(outcomes: Vec<Result<Option<Card>>>) -> Listing {
    let mut problems = Vec::new();
    let mut report = |error: anyhow::Error| problems.push(format!("{error:#}"));
    let cards = outcomes.into_iter().filter_map(|outcome| outcome.map_err(&mut report).ok()?).collect();
    Listing { cards, problems, other_slots: Vec::new() }
}

fn catalog_of(Listing { cards, problems, .. }: Listing) -> Catalog {
    Catalog { entries: cards.iter().map(IndexEntry::of).collect(), problems }
}
