//! The only code that reads Claude Code's transcripts.

mod lines;
mod result;
mod scan;
mod wire;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::activity::{Activity, Launch};
use lines::Lines;
use wire::{Key, Line};

/// How far from the end the last reply is looked for, in bytes.
const REPLY_REACH: u64 = 64 * 1024 * 1024;

/// How many steps are kept of a session and its subagents together.
const MOST_STEPS: usize = 800;

/// Reads a session's transcript, and those of its subagents.
pub fn read(path: &Path) -> Result<Activity> {
    let keys = scan::Keys::new();
    let mut activity =
        scan::file(path, &keys).with_context(|| format!("cannot read the transcript {}", path.display()))?;
    for subagent in subagents(&path.with_extension("").join("subagents"), 2) {
        activity.steps.extend(scan::file(&subagent, &keys).map(|found| found.steps).unwrap_or_default());
        activity.steps.sort_by_key(|step| step.at);
        activity.steps.drain(..activity.steps.len().saturating_sub(MOST_STEPS));
    }
    Ok(activity)
}

/// The transcripts in `folder`, and up to `depth` folders below it.
fn subagents(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        match path.extension() {
            Some(extension) if extension == "jsonl" => found.push(path),
            None if depth > 0 => found.extend(subagents(&path, depth - 1)),
            _ => {}
        }
    }
    found.sort();
    found
}

fn launch(folder: &Path) -> Launch {
    Launch { written: folder.to_owned(), real: dunce::canonicalize(folder).ok() }
}

/// The size of the main conversation at its last reply, from the end of the file. `None` right after a compaction.
pub fn context_tokens(path: &Path) -> Option<u64> {
    let marks = ["\"assistant\"", "\"usage\"", "\"compact_boundary\"", "\"isCompactSummary\""].map(Key::new);
    let mut lines = Lines::open(path, REPLY_REACH).ok()?;
    loop {
        let range = lines.previous().ok()??;
        let head = lines.head(&range).ok()?;
        if scan::is_bookkeeping(head) || !marks.iter().any(|mark| mark.is_in(head)) {
            continue;
        }
        let Some(line) = Line::parse(lines.bytes(range).ok()?) else { continue };
        if !line.is_sidechain && (&*line.subtype == "compact_boundary" || line.is_compact_summary) {
            return None;
        }
        if let Some(usage) = line.message.usage.as_ref().filter(|_| line.is_reply()) {
            let parts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
            let tokens = parts.into_iter().flatten().fold(0, u64::saturating_add);
            if tokens > 0 {
                return Some(tokens);
            }
        }
    }
}
