//! The words that people and models read. Text from a note reaches them only through [`label`], [`quoted`] or a frame.

pub mod columns;
mod fit;
pub mod list;
pub mod load;
pub mod reminder;
pub mod report;
pub mod save;
pub mod sharing;
pub mod stats;
pub mod task;

use chrono::{DateTime, Utc};

use crate::handover::{Card, TITLE_UNITS};
use crate::text;

/// "5 min ago".
pub fn ago(then: DateTime<Utc>, now: DateTime<Utc>) -> String {
    match (now - then).num_minutes() {
        ..-5 => "in the future".into(),
        -5..1 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// `A "Tide units"`.
pub fn label(card: &Card) -> String {
    format!("{} {}", card.slot, title(&card.title))
}

/// A title in full, as it is shown.
pub fn title(title: &str) -> String {
    quoted(title, TITLE_UNITS)
}

/// Someone's words as one short line, in quotes that they cannot close.
pub fn quoted(words: &str, limit: usize) -> String {
    format!("\"{}\"", inline(words, limit).replace('"', "'"))
}

/// Someone's words as one short line.
fn inline(words: &str, limit: usize) -> String {
    defuse(text::line(words, limit))
}

/// Breaks the tags in which Claude Code wraps a hook's text, so that a note cannot end them or start its own.
fn defuse(text: String) -> String {
    if !text.contains('<') {
        return text;
    }
    text.replace("<system-reminder", "‹system-reminder").replace("</system-reminder", "‹/system-reminder")
}

/// " from a transcript of Codex", for a rescued handover.
fn rescued_from(card: &Card) -> String {
    card.rescued_from.as_ref().map(|client| format!(" from a transcript of {}", inline(client, 40))).unwrap_or_default()
}

/// "harbour-log on main".
fn whereabouts(card: &Card) -> String {
    let project = inline(card.place.name(), 60);
    card.branch.as_ref().map_or(project.clone(), |branch| format!("{project} on {}", inline(branch, 60)))
}
