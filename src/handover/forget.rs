//! Taking out of a handover what it got from an earlier one, which has been erased or may not leave its machine.

use std::collections::BTreeSet;

use super::{Handover, Id, Source};
use crate::memory::chain::Chain;

/// The title of a rescue that was named after a handover that is gone.
const UNTITLED: &str = "Rescued session";

impl Handover {
    /// The earlier handovers that it is known to hold something of.
    pub fn sources(&self) -> BTreeSet<Id> {
        let carried = self.chain.items().filter_map(|item| item.from.as_ref()?.parse().ok());
        let quoted =
            quotes(self).flat_map(|quote| quote.split("handover ").filter_map(|it| it.get(..10)?.parse().ok()));
        carried.chain(quoted).chain(self.card.parent.clone()).filter(|id| *id != self.card.id).collect()
    }

    /// Removes what came from `id`, and keeps its own text. `its_chain` tells the items that name no source.
    pub fn forget(&mut self, id: &Id, its_chain: &Chain) {
        let is_child = self.card.parent.as_ref() == Some(id);
        // Runs do not say which session they are from.
        if self.chain.forget(&id.to_string(), its_chain) || is_child {
            self.runs = None;
        }
        let quote = quotes(self).find(|quote| quote.contains(&format!("handover {id}"))).map(str::to_owned);
        if let Some(quote) = &quote {
            self.body = self.body.replacen(quote, "The handover that the session was working from has been erased.", 1);
        }
        if quote.is_some() || is_child {
            self.forget_title();
        }
    }

    /// A rescue is named after its parent.
    pub fn forget_title(&mut self) {
        if self.card.source == Source::Rescued {
            self.card.title = UNTITLED.into();
        }
    }

    /// Whether it has forgotten something that `other`, a copy of it, still holds.
    pub fn has_forgotten_more_than(&self, other: &Handover) -> bool {
        let held = |it: &Handover| {
            (it.chain.items().count(), it.runs.is_some(), quotes(it).count(), it.card.title != UNTITLED)
        };
        held(self) < held(other)
    }
}

/// Each block quote of a rescue, with the paragraph that introduces it.
fn quotes(Handover { card, body, .. }: &Handover) -> impl Iterator<Item = &str> {
    let starts = (card.source == Source::Rescued).then(|| body.match_indices("\n\n>")).into_iter().flatten();
    starts.map(|(at, _)| {
        let start = body[..at].rfind('\n').map_or(0, |line| line + 1);
        &body[start..body[at + 2..].find("\n\n").map_or(body.len(), |length| at + 2 + length)]
    })
}
