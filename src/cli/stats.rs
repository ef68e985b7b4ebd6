//! The `stats` command: what the store holds.

use std::collections::BTreeMap;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::Shell;
use crate::handover::Card;
use crate::text;

/// Counts of all handovers, waiting and archived.
#[derive(Serialize, JsonSchema)]
pub struct Stats {
    total: usize,
    by_status: BTreeMap<String, usize>,
    /// As of the save or the last review.
    by_verdict: BTreeMap<String, usize>,
    by_project: BTreeMap<String, usize>,
}

impl Shell {
    pub(super) fn stats(&self) -> Result<()> {
        let listing = self.app.list(&self.caller, None, true)?;
        listing.problems.iter().for_each(|problem| tracing::warn!("skipped: {problem}"));
        let tally = |key: &dyn Fn(&Card) -> String| {
            let mut counts = BTreeMap::new();
            listing.cards.iter().for_each(|card| *counts.entry(key(card)).or_default() += 1);
            counts
        };
        let stats = Stats {
            total: listing.cards.len(),
            by_status: tally(&|card| card.status.to_string()),
            by_verdict: tally(&|card| card.verdict_at(self.app.now).to_string()),
            by_project: tally(&|card| card.place.root.display().to_string()),
        };
        self.output.show(&stats, || {
            let groups = [("Status", &stats.by_status), ("Audit", &stats.by_verdict), ("Project", &stats.by_project)];
            let group = |(name, counts): (&str, &BTreeMap<String, usize>)| {
                let rows = counts.iter().map(|(key, count)| format!("{count:>6}  {}\n", text::line(key, 200)));
                format!("\n{name}\n{}", rows.collect::<String>())
            };
            let groups: String = groups.into_iter().filter(|(_, counts)| !counts.is_empty()).map(group).collect();
            format!("{}\n{groups}", text::count(stats.total, "handover"))
        })
    }
}
