//! A list of handovers as aligned columns, for a terminal.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use chrono::{DateTime, Utc};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{ago, inline, list, sharing};
use crate::audit::Verdict;
use crate::handover::TITLE_UNITS;
use crate::session::outcome::ListedCard;

const HEADINGS: [&str; 8] = ["SLOT", "TITLE", "PROJECT", "BRANCH", "SAVED", "AUDIT", "STATUS", "ID"];
const AUDIT: usize = 5;
/// The columns that give way to a narrow terminal, each with the least that it keeps.
const YIELDING: [(usize, usize); 3] = [(1, 16), (2, 8), (3, 8)];
const GAP: &str = "  ";

/// Where text is shown.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub width: usize,
    pub has_colour: bool,
}

/// A column that no row has anything in is left out.
pub fn table(rows: &[ListedCard], terminal: Terminal, now: DateTime<Utc>) -> String {
    let cells = |ListedCard { card, is_stale, .. }: &ListedCard| {
        [
            card.slot.to_string(),
            inline(&card.title, TITLE_UNITS),
            inline(card.place.name(), 60),
            inline(card.branch.as_deref().unwrap_or_default(), 60),
            ago(card.saved_at, now),
            sharing::provenance(card).unwrap_or_else(|| card.verdict_at(now).to_string()),
            list::standing(card, *is_stale).unwrap_or_default(),
            card.id.to_string(),
        ]
    };
    let cells: Vec<_> = rows.iter().map(cells).collect();
    let mut widths: [usize; 8] = std::array::from_fn(|at| {
        let widest = cells.iter().map(|row| row[at].width()).max().unwrap_or_default();
        if widest == 0 { 0 } else { widest.max(HEADINGS[at].len()) }
    });
    let total: usize = widths.iter().filter(|width| **width > 0).map(|width| width + GAP.len()).sum();
    for _ in terminal.width.saturating_add(GAP.len())..total {
        let spare = |(at, least): &(usize, usize)| widths[*at].saturating_sub(*least);
        let Some((at, _)) = YIELDING.into_iter().filter(|column| spare(column) > 0).max_by_key(spare) else { break };
        widths[at] -= 1;
    }

    let line = |cells: [&str; 8], style: &dyn Fn(usize) -> Style| {
        let mut line = String::with_capacity(total);
        for at in (0..cells.len()).filter(|at| widths[*at] > 0) {
            let (text, width) = cut(cells[at], widths[at]);
            line += &if terminal.has_colour { format!("{0}{text}{0:#}", style(at)).into() } else { text };
            line.extend(std::iter::repeat_n(' ', widths[at].saturating_sub(width) + GAP.len()));
        }
        line.truncate(line.trim_end().len());
        line
    };
    let mut lines = vec![line(HEADINGS, &|_| Style::new().dimmed())];
    for (row, cells) in rows.iter().zip(&cells) {
        let style = |at| match at {
            0 if row.card.is_waiting() => Style::new().bold(),
            AUDIT => Style::new().fg_color(colour(row.card.verdict_at(now)).map(Into::into)),
            _ => Style::new(),
        };
        lines.push(line(cells.each_ref().map(String::as_str), &style));
        let indent = " ".repeat(widths[0] + GAP.len());
        lines.extend(row.snippet.iter().map(|snippet| cut(&format!("{indent}> {snippet}"), terminal.width).0.into()));
    }
    lines.join("\n")
}

fn colour(verdict: Verdict) -> Option<AnsiColor> {
    match verdict {
        Verdict::Failed => Some(AnsiColor::Red),
        Verdict::Passed => Some(AnsiColor::Green),
        Verdict::Unchecked => None,
        _ => Some(AnsiColor::Yellow),
    }
}

/// `text` in at most `width` cells, and how many it takes. An ellipsis marks a cut.
fn cut(text: &str, width: usize) -> (Cow<'_, str>, usize) {
    let whole = text.width();
    if whole <= width {
        return (text.into(), whole);
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or_default();
        used <= width
    };
    let cut: String = text.chars().take_while(fits).chain(['…']).collect();
    let width = cut.width();
    (cut.into(), width)
}
