//! The size of the main conversation's context, as each reply reports it.

use std::path::Path;

use super::keys::is_bookkeeping;
use super::lines::Lines;
use super::wire::{Key, Line};

/// How far from the end the last reply is looked for, in bytes.
const REPLY_REACH: u64 = 64 * 1024 * 1024;

enum Reading {
    /// One content block of a reply. A reply's blocks share its id.
    Reply {
        id: String,
        tokens: u64,
    },
    Compaction,
}

/// The size at the last reply, from the end of the file. `None` right after a compaction.
pub fn context_tokens(path: &Path) -> Option<u64> {
    match readings(path, REPLY_REACH)?.next()? {
        Reading::Reply { tokens, .. } => Some(tokens),
        Reading::Compaction => None,
    }
}

/// The size at every reply, oldest first. Empty if the file cannot be read.
pub fn context_history(path: &Path) -> Vec<u64> {
    let mut later_id = String::new();
    let size = |reading| match reading {
        Reading::Reply { id, tokens } if id.is_empty() || id != later_id => {
            later_id = id;
            Some(tokens)
        }
        _ => None,
    };
    let mut sizes: Vec<_> = readings(path, u64::MAX).into_iter().flatten().filter_map(size).collect();
    sizes.reverse();
    sizes
}

/// Newest first, from the last `reach` bytes.
fn readings(path: &Path, reach: u64) -> Option<impl Iterator<Item = Reading>> {
    let marks = ["\"usage\"", "\"compact_boundary\"", "\"isCompactSummary\""].map(Key::new);
    let result = Key::new("\"tool_use_id\"");
    let mut lines = Lines::open(path, reach).ok()?;
    Some(std::iter::from_fn(move || {
        loop {
            let range = lines.previous().ok()??;
            let head = lines.head(&range).ok()?;
            if is_bookkeeping(head) || result.is_in(head) {
                continue;
            }
            let bytes = Some(lines.bytes(range).ok()?).filter(|bytes| marks.iter().any(|mark| mark.is_in(bytes)));
            if let Some(reading) = bytes.and_then(Line::parse).and_then(|line| reading(&line)) {
                return Some(reading);
            }
        }
    }))
}

fn reading(line: &Line) -> Option<Reading> {
    if !line.is_sidechain && (&*line.subtype == "compact_boundary" || line.is_compact_summary) {
        return Some(Reading::Compaction);
    }
    let usage = line.message.usage.as_ref().filter(|_| line.is_reply())?;
    let parts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    let tokens = parts.into_iter().flatten().fold(0, u64::saturating_add);
    (tokens > 0).then(|| Reading::Reply { id: line.message.id.to_string(), tokens })
}
