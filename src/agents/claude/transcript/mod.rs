//! The only code that reads Claude Code's transcripts.

mod branch;
mod context;
mod foreign;
mod keys;
mod later;
mod plan;
mod queue;
mod result;
mod scan;
mod todos;
mod wire;

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use chrono::DateTime;

use crate::activity::Collector;
use crate::agents::rows::json::{self, Key};
use crate::agents::rows::{self, Rows, TranscriptReader};
use keys::{Keys, is_bookkeeping};
pub use plan::was_cleared_for_plan;

/// How many sessions in a row are followed back through the plans that opened them.
const MOST_PLANS: usize = 8;

/// Its files open with rows of many types, so it takes what no other reader knows.
pub const READER: TranscriptReader =
    TranscriptReader { client: "Claude Code", recognises: |_| true, read, usages: context::usages };

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let keys = Keys::new();
    collector.date_steps_by_results();
    let mut rows = Rows::open(path, u64::MAX)?;
    if let Some(launch) =
        rows.first(|row| Some(rows::launch(&*keys.cwd.values(row).last().filter(|_| !is_bookkeeping(row))?)))?
    {
        collector.launched_in(launch);
    }
    let scan::Scanned { rewound, mut planned_in } = scan::file(rows, &keys, collector)?;
    // Clearing the context on approving a plan does not end the conversation.
    let mut seen = vec![path.to_owned()];
    while let Some(earlier) = planned_in.take().map(|name| path.with_file_name(name)) {
        if seen.len() <= MOST_PLANS && !seen.contains(&earlier) && !collector.is_done() {
            collector.start_earlier_session(earlier.file_stem().unwrap_or_default().to_string_lossy().into_owned());
            let rows = Rows::open(&moved(&earlier).unwrap_or_else(|| earlier.clone()), u64::MAX);
            planned_in = rows.and_then(|rows| scan::file(rows, &keys, collector)).ok().and_then(|it| it.planned_in);
            seen.push(earlier);
        }
    }

    let mut subagents = subagents(&path.with_extension("").join("subagents"), 2);
    let modified = |path: &PathBuf| Some(DateTime::from(path.metadata().ok()?.modified().ok()?));
    subagents.retain(|path| collector.since().is_none_or(|since| modified(path) > Some(since)));
    subagents.sort_by_cached_key(|path| Reverse((modified(path), path.clone())));
    let timestamp = Key::new("\"timestamp\"");
    for mut rows in subagents.iter().filter_map(|path| Rows::open(path, u64::MAX).ok()) {
        let started = rows.first(|row| json::time(&timestamp.values(row).last()?)).ok().flatten();
        if !started.is_some_and(|started| rewound.iter().any(|turns| turns.contains(&started))) {
            collector.start_subagent();
            // A subagent's file that cannot be read costs only itself.
            drop(scan::file(rows, &keys, collector));
        }
    }
    Ok(())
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
    found
}

/// Where a transcript has gone. When a session moves, its file keeps its name and goes to the new folder's directory.
pub fn moved(path: &Path) -> Option<PathBuf> {
    let projects = path.parent()?.parent().filter(|folder| folder.ends_with("projects") && !path.exists())?;
    let name = path.file_name()?;
    fs::read_dir(projects).ok()?.flatten().map(|entry| entry.path().join(name)).find(|path| path.is_file())
}

/// The folder that a session has moved to, if its transcript is no longer filed under `launched`.
pub fn moved_to(path: &Path, launched: &Path) -> Option<PathBuf> {
    let directory = path.parent()?.file_name()?.to_str()?;
    let is_filed_under = |folder: &Path| {
        let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
        folder.to_string_lossy().encode_utf16().map(letter).eq(directory.bytes())
    };
    // The name of a folder's directory starts as `/` or `C:\` does.
    let is_of_folder = directory.starts_with('-') || directory.get(1..3) == Some("--");
    if !is_of_folder || is_filed_under(launched) {
        return None;
    }
    let (cwd, mut rows) = (Keys::new().cwd, Rows::open(path, 16 * rows::LONG).ok()?);
    loop {
        let row = rows.previous().ok()??;
        let Some(folder) = cwd.values(rows.bytes(row).ok()?).last() else { continue };
        if let Some(home) = Path::new(&*folder).ancestors().find(|folder| is_filed_under(folder)) {
            return home.is_dir().then(|| home.to_owned());
        }
    }
}
