//! A window's own handovers: which one a save replaces, and which one loads after `/clear` if it has several.

use anyhow::Result;

use super::{App, Caller};
use crate::handover::select::Nearness;
use crate::handover::{Card, Handover, Mode};
use crate::system::git::Checkout;
use crate::system::store::Transaction;

impl App {
    /// The caller's own waiting handover that a save in `checkout` takes the place of. A `passphrase` save hands work to
    /// another window, so it leaves this window's `clear` handover alone unless the titles match.
    pub(super) fn own_to_replace<'a>(
        &self,
        waiting: &'a [Card],
        caller: &Caller,
        checkout: &Checkout,
        (mode, title): (Mode, &str),
    ) -> Option<&'a Card> {
        if caller.is_subagent {
            return None;
        }
        // What the session saved for another repository has given way to its own, and is nobody's.
        let gave_way = |card: &Card| {
            let is_sessions = card.transcript.is_some() && card.transcript == caller.session.transcript;
            is_sessions && card.owner.is_none() && !card.by_name_only && !self.is_of_launch(card, caller)
        };
        let own = || {
            let own = waiting.iter().filter(|card| caller.owns(card) || gave_way(card));
            own.filter(|card| checkout.nearness(&card.place, &self.store.machine()) != Nearness::Elsewhere)
        };
        own()
            .find(|card| mode == Mode::Clear && card.mode == Mode::Clear && !card.by_subagent)
            .or_else(|| own().find(|card| card.title == title))
    }

    /// Leaves the window the `clear` handover that it should carry on from: the main agent's before a subagent's, and its
    /// launch project's before another's. One that gives way is nobody's, and a subagent's loads only by name.
    pub(super) fn settle_owner(
        &self,
        transaction: &Transaction,
        new: &mut Card,
        caller: &Caller,
        waiting: &[Card],
    ) -> Result<()> {
        // With no window, it would be the newest on its branch, and so beat the main agent's.
        new.by_name_only |= new.by_subagent && caller.window.is_none();
        let Some(window) = caller.window.as_ref().filter(|_| new.mode == Mode::Clear) else { return Ok(()) };
        let is_held = |card: &Card| caller.session.held.as_ref().is_some_and(|held| held.id == card.id);
        let others =
            waiting.iter().filter(|card| card.is_owned_by(window) && card.mode == Mode::Clear && !is_held(card));
        let rank = |card: &Card| (!card.by_subagent, self.is_of_launch(card, caller));
        let give_way = |card: &mut Card| {
            card.owner = None;
            card.by_name_only |= card.by_subagent;
        };
        if others.clone().any(|other| rank(other) > rank(new)) {
            give_way(new);
            return Ok(());
        }
        for other in others.filter(|other| other.by_subagent || rank(other) < rank(new)) {
            transaction.update(&other.id, |Handover { card, .. }| give_way(card))?;
        }
        Ok(())
    }

    fn is_of_launch(&self, card: &Card, caller: &Caller) -> bool {
        let launch = Checkout::find(&caller.session.folder);
        launch.is_ok_and(|launch| launch.nearness(&card.place, &self.store.machine()) != Nearness::Elsewhere)
    }
}
