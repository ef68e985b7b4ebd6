//! Listing and searching handovers.

use anyhow::Result;

use super::{App, Caller};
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
    pub offset: usize,
    pub limit: Option<usize>,
}

impl App {
    /// Waiting handovers, this project's first; then the archive, newest first.
    pub fn list(&self, caller: &Caller, request: ListRequest) -> Result<Listed> {
        self.store.settle();
        let unfetched = self.refresh_web(caller, None).err();
        let waiting = self.store.waiting()?;
        let mut problems = waiting.problems;
        problems.extend(unfetched.map(|error| format!("{error:#}")));

        let (checkout, machine) = (caller.project.checkout_if_any()?, self.store.machine());
        let (query, mut tasks) = (request.query.map(Query::new), OneEach::default());
        let mut row = |card: Card| {
            let mut snippet = None;
            let mut matches = || {
                query.as_ref().is_none_or(|query| {
                    snippet = self.store.read(&card.id).ok().flatten().and_then(|handover| query.snippet(&handover));
                    snippet.is_some()
                })
            };
            let is_shown = if request.by_task { tasks.takes(&card, matches) } else { matches() };
            is_shown.then(|| ListedCard {
                nearness: checkout.as_ref().map_or(Nearness::Elsewhere, |here| here.nearness(&card.place, &machine)),
                is_stale: card.is_waiting() && select::is_stale(&card, self.settings.max_age_days, self.now),
                snippet,
                card,
            })
        };
        let mut rows: Vec<_> = waiting.cards.into_iter().filter_map(&mut row).collect();
        rows.sort_by_key(|row| row.nearness);

        let end = request.limit.map_or(usize::MAX, |limit| limit.saturating_add(request.offset));
        if request.all || request.by_task && query.is_some() && rows.is_empty() {
            let archive = self.store.archive()?;
            problems.extend(archive.problems);
            // One more than was asked for tells whether there are more.
            let room = end.saturating_add(1).saturating_sub(rows.len());
            let cards = archive.cards.into_iter().filter(|card| request.all || card.status != Status::Replaced);
            rows.extend(cards.filter_map(row).take(room));
        }
        let has_more = rows.len() > end;
        Ok(Listed { rows: rows.into_iter().take(end).skip(request.offset).collect(), has_more, problems })
    }
}
