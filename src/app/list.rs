//! Listing and searching handovers.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::{App, Caller};
use crate::handover::entry::{IdNumber, IndexEntry};
use crate::handover::search::Query;
use crate::handover::select::{self, Nearness};
use crate::handover::task::OneEach;
use crate::handover::{Card, Status};
use crate::session::outcome::{Listed, ListedCard};

/// What to list.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListRequest<'a> {
    pub query: Option<&'a str>,
    /// Whether the archive is included.
    pub all: bool,
    /// Whether the reader thinks in tasks: each is shown once, and a search that nothing waiting matches goes on in
    /// the archive.
    pub by_task: bool,
    /// Only those that were loaded at this time or later, and have not been restored or dropped since.
    pub loaded_since: Option<DateTime<Utc>>,
    pub offset: usize,
    pub limit: Option<usize>,
}

impl App {
    /// Waiting handovers, this project's first; then the archive, newest first.
    pub fn list(&self, caller: &Caller, request: ListRequest) -> Result<Listed> {
        self.store.settle();
        let unfetched = self.refresh_web(caller, None).err();
        let (checkout, machine) = (caller.project.checkout_if_any()?, self.store.machine());
        let end = request.limit.map_or(usize::MAX, |limit| limit.saturating_add(request.offset));
        // Those of other projects come last, so a page has room for only the newest of them.
        let mut far = 0..=end;
        let is_near = |entry: &IndexEntry| checkout.as_ref().is_some_and(|here| here.may_be_near(entry));
        let reads_all = request.query.is_some() || request.loaded_since.is_some() || request.limit.is_none();
        let waiting = self.store.waiting_where(|entry| reads_all || is_near(entry) || far.next().is_some())?;
        let mut problems = waiting.problems;
        problems.extend(unfetched.map(|error| format!("{error:#}")));

        let (query, mut tasks) = (request.query.map(Query::new), OneEach::default());
        let reads_archive = request.all || request.loaded_since.is_some();
        let row = |card: Card, snippet| ListedCard {
            nearness: checkout.as_ref().map_or(Nearness::Elsewhere, |here| here.nearness(&card.place, &machine)),
            is_stale: card.is_waiting() && select::is_stale(&card, self.settings.max_age_days, self.now),
            snippet,
            card,
        };
        // `Some` for a handover that is shown, with its snippet.
        let mut pick = |entry: &IndexEntry, may_match: bool| {
            let mut snippet = None;
            let is_recent = request.loaded_since.is_none_or(|time| entry.is_loaded_since(time));
            let mut matches = || {
                is_recent
                    && query.as_ref().is_none_or(|query| {
                        let handover = may_match.then(|| self.store.read(&entry.id.id()).ok()?).flatten();
                        snippet = handover.and_then(|handover| query.snippet(&handover));
                        snippet.is_some()
                    })
            };
            if request.by_task { tasks.takes(entry, matches) } else { matches() }.then_some(snippet)
        };
        let shown = |card: Card| match reads_archive || query.is_some() {
            true => pick(&IndexEntry::of(&card), true).map(|snippet| row(card, snippet)),
            false => Some(row(card, None)),
        };
        let mut rows: Vec<_> = waiting.cards.into_iter().filter_map(shown).collect();
        rows.sort_by_cached_key(|row| row.nearness);

        if reads_archive || request.by_task && query.is_some() && rows.is_empty() {
            let catalog = self.store.catalog()?;
            let misses = query.as_ref().map(|query| self.store.sift(&catalog, query)).unwrap_or_default();
            // One more than was asked for tells whether there are more.
            let room = end.saturating_add(1).saturating_sub(rows.len());
            let archive = catalog.archived().filter(|entry| request.all || entry.status != Some(Status::Replaced));
            let picked = archive.filter_map(|entry| Some((entry, pick(entry, !misses.contains(&entry.id))?)));
            let (entries, snippets): (Vec<&IndexEntry>, Vec<_>) = picked.take(room).unzip();
            let mut snippets: HashMap<_, _> = entries.iter().map(|entry| entry.id).zip(snippets).collect();
            let archive = self.store.cards(entries);
            rows.extend(archive.cards.into_iter().map(|card| {
                let snippet = snippets.remove(&IdNumber::of(&card.id)).flatten();
                row(card, snippet)
            }));
            problems.extend(catalog.problems.into_iter().chain(archive.problems));
        }
        let has_more = rows.len() > end;
        Ok(Listed { rows: rows.into_iter().take(end).skip(request.offset).collect(), has_more, problems })
    }
}
