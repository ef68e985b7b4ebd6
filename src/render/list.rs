//! Handovers as rows.

use chrono::{DateTime, Utc};

use super::{ago, inline, label, quoted, sharing, whereabouts};
use crate::handover::Card;
use crate::handover::select::Reason;
use crate::session::outcome::Erased;

/// Heads the list that stands in for a load with no name.
pub const NONE_PICKED: &str = "No handover loads here by itself.";

/// How many handovers a starting session is told of.
const OFFERS: usize = 4;

/// One line for each of the first `most` cards, then the files that could not be read.
pub fn table(cards: &[Card], problems: &[String], now: DateTime<Utc>, most: usize) -> String {
    let row = |card: &Card| {
        let status = if card.is_waiting() { String::new() } else { format!(", {}", card.status) };
        let (title, age, verdict) = (super::title(&card.title), ago(card.saved_at, now), card.verdict_at(now));
        let trust = sharing::provenance(card).unwrap_or_else(|| format!("audit {verdict}"));
        format!("{:<2} {title}: {}, {age}, {trust}{status} (id {})", card.slot, whereabouts(card), card.id)
    };
    let mut lines: Vec<_> = cards.iter().take(most).map(row).collect();
    match cards.len() {
        0 => lines.push("Nothing is waiting.".into()),
        n if n > most => lines.push(format!("and {} more", n - most)),
        _ => {}
    }
    lines.extend(problems.iter().take(most).map(|problem| format!("Skipped: {}", inline(problem, 400))));
    lines.join("\n")
}

/// The reply to a `list` request, which may have been a search.
pub fn found(cards: &[Card], problems: &[String], query: Option<&str>, now: DateTime<Utc>, most: usize) -> String {
    let table = table(cards, problems, now, most);
    match query {
        Some(query) if cards.is_empty() => {
            table.replacen("Nothing is waiting.", &format!("No handover matches {}.", quoted(query, 80)), 1)
        }
        _ => table,
    }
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

pub fn erased(Erased { id, card, related }: &Erased) -> String {
    let done = format!("Erased {} and its copies.", card.as_ref().map_or(id.to_string(), label));
    let related: Vec<_> = related.iter().map(ToString::to_string).collect();
    match related.is_empty() {
        true => done,
        false => {
            format!("{done} Its drafts and later handovers stay, and may repeat its words: {}.", related.join(" "))
        }
    }
}
