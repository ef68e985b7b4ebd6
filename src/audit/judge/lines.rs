//! Whether a file has, at the lines that a note gives, what the note says there.

use super::Ruling;
use crate::audit::source;

/// How far from its stated lines something may be, since an edit above it moves it.
const NEAR_LINES: usize = 15;

/// Whether the line at `at`, or the block that it opens, comes near to these lines.
pub fn reaches(text: &str, at: usize, lines: (usize, usize)) -> bool {
    distance(text, at, lines) <= NEAR_LINES
}

/// How many lines lie between these and the line at `at`, or the block that it opens.
fn distance(text: &str, at: usize, (first, last): (usize, usize)) -> usize {
    let line = source::line_at(text, at);
    let depth = |line: &str| line.len() - line.trim_start().len();
    let own = depth(source::line_before(text, at));
    let is_inside = |line: &&str| {
        depth(line) > own || !line.trim_start().starts_with(|c: char| c.is_alphanumeric() || "_}@".contains(c))
    };
    let below = text[at..].lines().skip(1).take(first.saturating_sub(line));
    let block = below
        .take_while(is_inside)
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty())
        .last()
        .map_or(0, |(_, count)| count);
    line.saturating_sub(last).max(first.saturating_sub(line + block))
}

/// Whether a file has any of `symbols` at these lines. `None` if it cannot tell.
pub fn at<'a>(
    symbols: impl Iterator<Item = &'a String>,
    lines: (usize, usize),
    path: &str,
    text: &str,
) -> Option<Ruling> {
    let places = symbols.enumerate().flat_map(|(index, word)| {
        let rank =
            move |at| (!reaches(text, at, lines), index > 0, source::line_at(text, at).abs_diff(lines.0), word, at);
        source::uses(word, path, text).take(200).map(rank)
    });
    let (is_far, is_other, _, word, at) = places.min()?;
    // One of many symbols, or one of its many uses, may be there by chance.
    let uses = || source::uses(word, path, text);
    let is_telling =
        || uses().nth(3).is_none() || uses().find(|it| source::is_declaration(word, text, *it)) == Some(at);
    (is_far || !is_other && distance(text, at, lines) == 0 && is_telling())
        .then(|| Ruling::mild(!is_far, format!("{word} is at {path}:{}", source::line_at(text, at))))
}
