//! Finding the sessions of a project's chains, and measuring them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use anyhow::Result;

use super::{App, Caller};
use crate::agents::transcript;
use crate::handover::select::Nearness;
use crate::handover::{Card, Id};
use crate::session::stats::{Link, Stats};
use crate::system::store::Listing;

impl App {
    pub fn stats(&self, caller: &Caller) -> Result<Stats> {
        let (checkout, machine) = (caller.project.checkout()?, self.store.machine());
        let catalog = self.store.catalog()?;
        let Listing { mut cards, problems, .. } =
            self.store.cards(catalog.entries.iter().filter(|it| checkout.may_be_near(it)));
        catalog.problems.iter().chain(&problems).for_each(|problem| tracing::warn!("skipped: {problem}"));
        // A transcript's path holds only on the machine that saved the handover.
        cards.retain(|card| {
            card.place.machine == machine && checkout.nearness(&card.place, &machine) != Nearness::Elsewhere
        });
        cards.sort_by_key(|card| card.saved_at);

        let by_id: HashMap<_, _> = cards.iter().map(|card| (&card.id, card)).collect();
        let card = |id: &Option<Id>| by_id.get(id.as_ref()?).copied();
        let link = |transcript: &Path, named_for: &Card, loaded: Option<&Card>| Link {
            transcript: transcript.to_owned(),
            follows: loaded.and_then(|loaded| loaded.transcript.clone()),
            title: named_for.title.clone(),
            saved_at: named_for.saved_at,
        };
        let (mut links, mut places) = (Vec::<Link>::new(), HashMap::new());
        for saved in &cards {
            let Some(transcript) = &saved.transcript else { continue };
            let new = link(transcript, saved, card(&saved.parent));
            match places.entry(transcript) {
                Entry::Occupied(place) => {
                    let old: &mut Link = &mut links[*place.get()];
                    *old = Link { follows: old.follows.take(), ..new };
                }
                Entry::Vacant(place) => {
                    place.insert(links.len());
                    links.push(new);
                }
            }
        }
        // A chain's last session saves nothing, and one that has had no prompt has no transcript yet.
        links.extend(self.store.sessions()?.iter().filter_map(|session| {
            let loaded = card(&session.loaded)?;
            let transcript = session.transcript.as_ref().filter(|path| !places.contains_key(path) && path.exists())?;
            Some(link(transcript, loaded, Some(loaded)))
        }));
        Ok(Stats::of(links.into_iter().map(|link| {
            let sizes = transcript::context_history(&link.transcript);
            (link, sizes)
        })))
    }
}
