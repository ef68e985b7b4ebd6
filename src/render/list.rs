//! Handovers as rows.

use chrono::{DateTime, Utc};

use super::{ago, inline, label, quoted, sharing, whereabouts};
use crate::handover::select::Reason;
use crate::handover::{Card, Status};
use crate::session::outcome::{Listed, ListedCard};

/// Heads the list that stands in for a load with no name.
pub const NONE_PICKED: &str = "No handover loads here by itself.";

/// How many handovers a starting session is told of.
const OFFERS: usize = 4;

/// One line for each of the first `most` cards, then the files that could not be read.
pub fn table(cards: &[Card], problems: &[String], now: DateTime<Utc>, most: usize) -> String {
    let mut lines: Vec<_> = cards.iter().take(most).map(|card| row(card, false, now)).collect();
    match cards.len() {
        0 => lines.push(nothing(None)),
        n if n > most => lines.push(format!("and {} more", n - most)),
        _ => {}
    }
    lines.extend(problems.iter().take(most).map(|problem| skipped(problem)));
    lines.join("\n")
}

fn row(card: &Card, is_stale: bool, now: DateTime<Utc>) -> String {
    let status = standing(card, is_stale).map(|status| format!(", {status}")).unwrap_or_default();
    let (title, age, verdict) = (super::title(&card.title), ago(card.saved_at, now), card.verdict_at(now));
    let trust = sharing::provenance(card).unwrap_or_else(|| format!("audit {verdict}"));
    format!("{:<2} {title}: {}, {age}, {trust}{status} (id {})", card.slot, whereabouts(card), card.id)
}

fn skipped(problem: &str) -> String {
    format!("Skipped: {}", inline(problem, 400))
}

/// What sets it apart from one that simply waits.
pub(super) fn standing(card: &Card, is_stale: bool) -> Option<String> {
    match card.status {
        _ if card.done_at.is_some() => Some("done".into()),
        Status::Waiting if card.pinned => Some("pinned".into()),
        Status::Waiting => is_stale.then(|| "stale".into()),
        status => Some(status.to_string()),
    }
}

/// The reply to a list or a search that found nothing.
pub fn nothing(query: Option<&str>) -> String {
    query.map_or("Nothing is waiting.".into(), |query| format!("No handover matches {}.", quoted(query, 80)))
}

/// The reply to the `list` tool.
pub fn found(listed: &Listed, query: Option<&str>, now: DateTime<Utc>) -> String {
    let with_snippet = |ListedCard { card, is_stale, snippet, .. }: &ListedCard| {
        let snippet = snippet.as_ref().map(|snippet| format!("\n   {}", quoted(snippet, 200)));
        row(card, *is_stale, now) + &snippet.unwrap_or_default()
    };
    let mut lines: Vec<_> = listed.rows.iter().map(with_snippet).collect();
    lines.extend(listed.rows.is_empty().then(|| nothing(query)));
    lines.extend(listed.has_more.then(|| "There are more; narrow them with `query`.".into()));
    lines.extend(listed.problems.iter().take(10).map(|problem| skipped(problem)));
    lines.join("\n")
}

/// What a starting session did not get, each with its pass-phrase; empty if there is none.
pub fn offers(offered: &[(Card, Reason)], now: DateTime<Utc>) -> String {
    let row = |(card, reason): &(Card, Reason)| {
        let branch = card.branch.as_ref().map(|branch| inline(branch, 40) + ", ").unwrap_or_default();
        let why = if *reason == Reason::NotNow { String::new() } else { format!("; {}", reason.explain()) };
        let why = sharing::provenance(card).map_or(why, |provenance| format!("; {provenance}"));
        format!("\n  continue {}: {} ({branch}{}{why})", card.slot, quoted(&card.title, 60), ago(card.saved_at, now))
    };
    let mut offered: Vec<_> = offered.iter().collect();
    offered.sort_by_key(|(_, reason)| (matches!(reason, Reason::Stale | Reason::Future), *reason == Reason::Untrusted));
    let rows: String = offered.iter().copied().take(OFFERS).map(row).collect();
    match offered.len() {
        0 => rows,
        n if n > OFFERS => {
            format!("Handovers waiting, not loaded:{rows}\n  and {} more: clear-resume list", n - OFFERS)
        }
        _ => format!("Handovers waiting, not loaded:{rows}"),
    }
}

pub fn dropped(card: &Card) -> String {
    format!("Dropped {}. To undo: clear-resume restore {}", label(card), card.id)
}
