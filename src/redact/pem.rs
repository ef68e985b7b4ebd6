//! The key material in a PEM block. Prose between its markers stays, and so does a marker that is only mentioned.

use std::ops::Range;

use super::{Secret, ahead, run, value};

pub(super) fn find(text: &str) -> Vec<Secret> {
    let blocks = text.match_indices("-----BEGIN ").filter_map(|(at, _)| in_block(text, at));
    blocks.flatten().map(|at| Secret { at, kind: "private key" }).collect()
}

/// Each stretch of key material in the block at `begin`, with the markers that touch it. The block may lack its end.
fn in_block(text: &str, begin: usize) -> Option<Vec<Range<usize>>> {
    let start = begin + marker(&text[begin..])?;
    let end = text[start..].find("-----").map_or(text.len(), |at| start + at);
    let footer = marker(&text[end..]).filter(|_| text[end..].starts_with("-----END "));

    let mut found: Vec<Range<usize>> = Vec::new();
    // Where the marker or the material begins that nothing but layout has followed, and any short lines since.
    let (mut open, mut short_lines) = (Some(begin), 0);
    for (at, word) in base64_runs(&text[..end], start) {
        let is_inside = open.is_some_and(|open| found.last().is_some_and(|last| last.start == open));
        let is_material = match open {
            Some(_) if is_inside => word.len() >= 40 || word.ends_with('=') || word.len() >= 16 && is_encoded(word),
            Some(_) => word.len() >= 16 && is_encoded(word),
            None => word.len() >= if footer.is_some() { 32 } else { 60 } && is_encoded(word),
        };
        if is_material {
            found.truncate(found.len() - usize::from(is_inside));
            found.push(*open.get_or_insert(at)..at + word.len());
            short_lines = 0;
        } else if word.contains(|c: char| c.is_ascii_alphabetic()) {
            // A key's last line may be short, and PGP adds a checksum.
            short_lines += usize::from(!word.starts_with('='));
            open = open.filter(|_| is_inside && short_lines < 2);
        }
    }
    if let Some((last, footer)) = found.last_mut().filter(|last| open == Some(last.start)).zip(footer)
        && !text[last.end..end].contains(crate::text::is_cjk)
    {
        last.end = end + footer;
    }
    Some(found)
}

/// The length of the private key's marker that starts `text`.
fn marker(text: &str) -> Option<usize> {
    let (label, _) = ahead(text.strip_prefix("-----")?, 72).split_once("-----")?;
    label.contains("PRIVATE KEY").then_some(label.len() + 10)
}

/// Each run of base64 characters from `start` on, with its offset. An escaped line end is no part of one.
fn base64_runs(text: &str, mut start: usize) -> impl Iterator<Item = (usize, &str)> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    std::iter::from_fn(move || {
        let at = start + text[start..].find(is_base64)?;
        let at = at + usize::from(text[..at].ends_with('\\') && text[at..].starts_with(['n', 'r']));
        let word = run(&text[at..], is_base64);
        start = at + word.len();
        Some((at, word))
    })
}

/// Not a path, a name or a commit id.
fn is_encoded(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_uppercase()) && !value::is_wordy(word)
}
