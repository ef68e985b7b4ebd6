//! The only code that reads Claude Code's transcripts.

mod abridge;
mod context;
mod keys;
mod lines;
mod result;
mod scan;
mod wire;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::activity::{Action, Activity, Launch, Step};
pub use context::{context_history, context_tokens};

/// How many bytes of steps are kept of a session and its subagents together.
const STEP_BYTES: usize = 16 * 1024 * 1024;

/// Reads a session's transcript, and those of its subagents.
pub fn read(path: &Path) -> Result<Activity> {
    let keys = keys::Keys::new();
    let mut activity =
        scan::file(path, &keys).with_context(|| format!("cannot read the transcript {}", path.display()))?;
    for subagent in subagents(&path.with_extension("").join("subagents"), 2) {
        activity.steps.extend(scan::file(&subagent, &keys).map(|found| found.steps).unwrap_or_default());
        activity.steps.sort_by_key(|step| step.at);
        let mut used = 0;
        let first_too_old = activity.steps.iter().rposition(|step| {
            used += size(step);
            used > STEP_BYTES
        });
        activity.steps.drain(..first_too_old.map_or(0, |at| at + 1));
    }
    Ok(activity)
}

/// What a step counts for. The fixed part also bounds their number.
fn size(step: &Step) -> usize {
    8192 + match &step.action {
        Action::Edit(_) => 0,
        Action::Run(command) => command.script.len() + command.output.len(),
    }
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
