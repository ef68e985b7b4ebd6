//! Keeping handovers out of sync: those saved with sync off, and those of an excluded project.

use anyhow::Result;

use super::{App, Caller, optional};
use crate::config::SyncMode;
use crate::handover::{Card, Place, Source};
use crate::system::store::Transaction;

impl App {
    /// Keeps all of the caller's project that was saved here, or will be, on this machine. Returns its place.
    pub fn exclude(&self, caller: &Caller) -> Result<Place> {
        let place = caller.project.checkout()?.place(self.store.machine());
        let transaction = self.begin()?;
        let mut places = self.store.excluded_projects()?;
        places.retain(|other| other.root != place.root);
        places.push(place.clone());
        self.store.set_excluded_projects(&transaction, &places)?;
        drop(transaction);
        for card in self.store.cards(&self.store.catalog()?.entries).cards {
            if card.place.machine == place.machine && place.covers(&card.place) {
                self.store.keep_unsynced(&self.begin()?, &card.id)?;
            }
        }
        Ok(place)
    }

    /// Lets the later saves of the caller's project sync again. Returns the exclusions that this ends.
    pub fn include(&self, caller: &Caller) -> Result<Vec<Place>> {
        let place = caller.project.checkout()?.place(self.store.machine());
        let transaction = self.begin()?;
        let (ended, others): (Vec<_>, Vec<_>) =
            self.store.excluded_projects()?.into_iter().partition(|other| other.covers(&place));
        self.store.set_excluded_projects(&transaction, &others)?;
        Ok(ended)
    }

    /// Whether what is saved in `place` now never syncs. A list of projects that cannot be read may hold any.
    pub fn is_kept_here(&self, place: &Place) -> bool {
        self.settings.sync == SyncMode::Off
            || optional(self.store.excluded_projects()).is_none_or(|all| all.iter().any(|it| it.covers(place)))
    }

    /// Marks a handover that is about to be stored, if it must stay here. A rescue quotes its parent, so it goes by that.
    pub(super) fn keep_here_if_due(&self, transaction: &Transaction, card: &Card) -> Result<()> {
        let quotes_one = || card.source == Source::Rescued && card.parent.iter().any(|id| self.store.is_unsynced(id));
        if self.is_kept_here(&card.place) || quotes_one() {
            self.store.keep_unsynced(transaction, &card.id)?;
        }
        Ok(())
    }
}
