//! Charts of context size, and the figures that go with them.

use super::quoted;
use crate::session::stats::{ChainStats, Course, Stats, Totals, WhatIf};
use crate::text::count;

const ROWS: u64 = 6;
const MOST_COLUMNS: usize = 70;
/// A cell filled to each eighth of its height.
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const CHARTED_CHAINS: usize = 3;
const NOT_A_COST: &str = "Most rereading is from the cache, so fewer tokens need not mean a lower cost.";

pub fn measured(stats: &Stats) -> String {
    let unread = match stats.unread_sessions {
        0 => String::new(),
        n => format!("\nLeft out: {} with no readable transcript.", count(n, "session")),
    };
    if stats.chains.is_empty() {
        return format!(
            "Nothing to measure yet: that takes a handover saved in Claude Code for this project.\n\
             `clear-resume stats --what-if` models a task.{unread}"
        );
    }
    let latest = &stats.chains[stats.chains.len().saturating_sub(CHARTED_CHAINS)..];
    let mut parts: Vec<_> = latest.iter().map(chain).collect();
    if stats.chains.len() > 1 {
        parts.push(format!("All {} chains\n{}", stats.chains.len(), figures(&stats.total)));
    }
    parts.push(format!("{NOT_A_COST}{unread}"));
    parts.join("\n\n")
}

pub fn modelled(WhatIf { task, handovers, compaction }: &WhatIf) -> String {
    let top = handovers.peak_tokens.max(compaction.peak_tokens);
    let course = |name: &str, course: &Course| {
        let [at, to, peak, reread] =
            [course.reset_at, course.reset_to, course.peak_tokens, course.reread_tokens].map(tokens);
        let (resets, chart) = (count(course.resets, "reset"), chart(&course.stretches, top));
        format!("{name} at {at}, down to {to}\n{chart}\n{resets}, peak {peak}, {reread} tokens reread")
    };
    format!(
        "A model, not a measurement: {}, a start of {} tokens, {} more with each reply.\n\n{}\n\n{}\n\n\
         It leaves out writing the note or summary, and reading files again after a reset.\n{NOT_A_COST}",
        replies(task.replies as usize),
        tokens(task.start),
        tokens(task.per_reply),
        course("Handovers", handovers),
        course("Compaction", compaction),
    )
}

fn chain(chain: &ChainStats) -> String {
    let (title, day) = (quoted(&chain.title, 50), chain.saved_at.format("%F"));
    let chart = chart(&chain.sessions, chain.usage.peak_tokens);
    format!("{title}, {day}: context at each reply\n{chart}\n{}", figures(&chain.usage))
}

fn figures(usage: &Totals) -> String {
    let [peak, reread, without] =
        [usage.peak_tokens, usage.reread_tokens, usage.reread_tokens_without_clears].map(tokens);
    let (replies, clears) = (replies(usage.replies), count(usage.clears, "clear"));
    let mut figures = format!("{replies}, {clears} (↑), peak {peak}, {reread} tokens reread (measured)");
    if usage.clears > 0 {
        figures += &format!("\nWithout clears: at most {without} (an upper bound, as it ignores compaction)");
    }
    figures
}

/// Bars up to `top`, with an arrow under the first reply of each later stretch. A shared column shows its largest.
fn chart(stretches: &[Vec<u64>], top: u64) -> String {
    let length: usize = stretches.iter().map(Vec::len).sum();
    let width = length.min(MOST_COLUMNS);
    let (mut eighths, mut axis) = (vec![0; width], vec!['─'; width]);
    let points = stretches.iter().flat_map(|stretch| stretch.iter().enumerate());
    for (at, (place, &size)) in points.enumerate() {
        let column = at * width / length;
        eighths[column] = eighths[column].max(size.saturating_mul(ROWS * 8).div_ceil(top.max(1)));
        if place == 0 && at > 0 {
            axis[column] = '↑';
        }
    }
    let row = |row: u64| {
        let label = if row == ROWS - 1 { tokens(top) } else { String::new() };
        let bars: String = eighths.iter().map(|height| BARS[height.saturating_sub(row * 8).min(8) as usize]).collect();
        format!("{label:>6} │{}\n", bars.trim_end())
    };
    format!("{}{:>6} └{}", (0..ROWS).rev().map(row).collect::<String>(), 0, String::from_iter(axis))
}

fn replies(n: usize) -> String {
    if n == 1 { "1 reply".into() } else { format!("{n} replies") }
}

/// "780", "21.2k" or "3M".
fn tokens(n: u64) -> String {
    let (unit, suffix) = match n {
        ..1000 => (1.0, ""),
        1000..999_950 => (1e3, "k"),
        _ => (1e6, "M"),
    };
    format!("{}{suffix}", (n as f64 / unit * 10.0).round() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_has_a_bar_for_each_reply_and_an_arrow_at_each_clear() {
        let expected = [
            "   48k │  █",
            "       │  █",
            "       │ ▄█",
            "       │ ██ █",
            "       │ ██▁█",
            "       │█████",
            "     0 └───↑─",
        ];
        assert_eq!(chart(&[vec![8000, 28_000, 48_000], vec![9000, 24_000]], 48_000), expected.join("\n"));
    }

    #[test]
    fn a_long_chain_fits_a_terminal_and_keeps_its_peak() {
        let chart = chart(&[vec![1; 5000], vec![1, 900, 1], vec![1; 4997]], 900);
        assert!(chart.lines().all(|line| line.chars().count() <= 80), "{chart}");
        assert!(chart.lines().next().unwrap().ends_with('█') && chart.contains('↑'), "{chart}");
    }
}
