//! Finding handovers: by name, and as candidates for a session.

use anyhow::{Context, Result, bail};

use super::slots::slot_in;
use super::{App, Caller};
use crate::handover::entry::IndexEntry;
use crate::handover::select::{self, Candidate, Holder, Nearness, Reach, Reason, Start};
use crate::handover::{Card, Handover, Id, SavedFrom, Status};
use crate::refusal::Refusal;
use crate::system::git::Checkout;
use crate::{render, text};

impl App {
    /// The handover with this slot, id or exact title.
    pub fn find(&self, name: &str) -> Result<Handover> {
        self.find_for(name, false)
    }

    /// The same for a drop, an erasure or the like, which is refused on any doubt about a slot.
    pub(super) fn find_to_change(&self, name: &str) -> Result<Handover> {
        self.find_for(name, true)
    }

    fn find_for(&self, name: &str, to_change: bool) -> Result<Handover> {
        self.store.settle();
        let name = name.trim();
        if let Ok(id) = name.parse()
            && let Some(handover) = self.store.read(&id)?
        {
            return Ok(handover);
        }
        if let Some(slot) = slot_in(name) {
            let waiting = self.store.waiting_where(|entry| entry.slots().any(|it| it == slot))?;
            let meaning = self.meaning(&slot, &waiting.cards, to_change)?;
            if !meaning.rivals.is_empty() {
                bail!(Refusal::AmbiguousSlot(
                    slot.to_string(),
                    render::list::table(&meaning.cards(), &[], self.now, 10)
                ));
            }
            if let Some(handover) = meaning.holder {
                return Ok(handover);
            }
        }
        let waiting = self.store.waiting()?;
        // As it was given, or as a list shows it.
        let shown = render::title(name);
        let titled = |cards: &[Card]| -> Vec<_> {
            cards.iter().filter(|card| render::title(&card.title) == shown).cloned().collect()
        };
        let mut matches = titled(&waiting.cards);
        if matches.is_empty() {
            let (catalog, may_be_it) = (self.store.catalog()?, IndexEntry::titled(name));
            matches = titled(&self.store.cards(catalog.archived().filter(|entry| may_be_it(entry))).cards);
            if matches.iter().any(|card| card.status != Status::Replaced) {
                matches.retain(|card| card.status != Status::Replaced);
            }
        }
        let name = text::line(name, 80);
        match matches.as_slice() {
            [card] => self.read(&card.id),
            [] => {
                bail!(Refusal::UnknownName(name, render::list::table(&waiting.cards, &waiting.problems, self.now, 10)))
            }
            _ => bail!(Refusal::AmbiguousName(name, render::list::table(&matches, &[], self.now, 10))),
        }
    }

    pub(super) fn read(&self, id: &Id) -> Result<Handover> {
        self.store.read(id)?.with_context(|| format!("handover {id} has been erased"))
    }

    /// Each of `waiting` with the rule that loads it for `caller` or holds it back.
    pub fn weigh(
        &self,
        waiting: Vec<Card>,
        caller: &Caller,
        checkout: Option<&Checkout>,
        reach: Reach,
    ) -> Vec<(Card, Reason)> {
        let machine = self.store.machine();
        let candidate = |card: Card| {
            let nearness = checkout.map_or(Nearness::Elsewhere, |checkout| checkout.nearness(&card.place, &machine));
            let holder = match card.owner.as_ref().filter(|owner| owner.machine == machine) {
                Some(owner) if Some(&owner.window) == caller.window.as_ref() => Holder::ThisWindow,
                Some(owner) if nearness != Nearness::Elsewhere && self.store.may_be_open(&owner.window) => {
                    Holder::OpenWindow
                }
                None if caller.window.is_none() && caller.owns(&card) => Holder::ThisWindow,
                _ => Holder::Nobody,
            };
            Candidate { card, holder, nearness }
        };
        let candidates: Vec<_> = waiting.into_iter().map(candidate).collect();
        let branch = checkout.and_then(Checkout::branch);
        let start = Start {
            reach,
            branch: branch.as_deref(),
            folder: checkout.map_or("".as_ref(), Checkout::subfolder),
            headless: caller.kind == SavedFrom::Headless,
            max_age_days: self.settings.max_age_days,
            now: self.now,
        };
        let reasons = select::decide(&candidates, &start);
        let lend = |(card, reason): (Card, Reason)| match checkout {
            Some(here) if reason == Reason::OnlyOne && self.is_for_another_branch(&card, here) => (card, Reason::Lent),
            _ => (card, reason),
        };
        candidates.into_iter().map(|candidate| candidate.card).zip(reasons).map(lend).collect()
    }
}
