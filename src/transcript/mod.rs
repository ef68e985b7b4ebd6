//! The only code that reads Claude Code's transcripts.

mod context;
mod lines;
mod result;
mod scan;
mod wire;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::activity::{Activity, Launch};
pub use context::{context_history, context_tokens};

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
