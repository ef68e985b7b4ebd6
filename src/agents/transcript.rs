//! Reads any client's transcript, telling its format by itself.
//!
//! A transcript is named by a path: its file, or `DATABASE#SESSION` for a client that keeps all sessions in one.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};

use super::opencode::transcript::database;
use super::rows::{self, TranscriptReader};
use super::{claude, cline, codex, copilot, cursor, gemini, opencode};
use crate::activity::{Activity, Bookmarks, Collector, Event, Usage};

/// The first that recognises a file reads it.
const READERS: &[&TranscriptReader] = &[
    &opencode::transcript::DATABASE_READER,
    &codex::transcript::READER,
    &copilot::transcript::READER,
    &gemini::transcript::READER,
    &cline::transcript::READER,
    &opencode::transcript::EXPORT_READER,
    &cursor::journal::READER,
    &cursor::transcript::READER,
    &claude::transcript::READER,
];

/// How much of a file's start tells its format, in bytes.
const OPENING: u64 = 4096;
/// How far from the end the last reply is looked for, in bytes.
const REPLY_REACH: u64 = 64 * 1024 * 1024;

/// What a session and its subagents did.
pub fn read(path: &Path) -> Result<Activity> {
    Ok(collect(path, Collector::new(None))?.0)
}

/// The same, going on from the `bookmarks` of an earlier read, with those for the next.
pub fn read_on(path: &Path, mut bookmarks: Bookmarks) -> Result<(Activity, Bookmarks)> {
    const RELEASE: &str = env!("CARGO_PKG_VERSION");
    if bookmarks.release != RELEASE {
        bookmarks = Bookmarks { release: RELEASE.into(), ..Bookmarks::default() };
    }
    let mut collector = Collector::new(None);
    collector.bookmarks = Some(bookmarks);
    collect(path, collector)
}

/// What they did after `time`. It costs only as much as was written since.
pub fn read_since(path: &Path, time: DateTime<Utc>) -> Result<Activity> {
    Ok(collect(path, Collector::new(Some(time)))?.0)
}

/// The context's size at the last reply, from the end of the file. `None` right after a compaction.
pub fn usage(path: &Path) -> Option<Usage> {
    match (reader(path).ok()?.usages)(path, REPLY_REACH).ok()?.next()? {
        Event::Usage(usage) => Some(usage),
        _ => None,
    }
}

/// The context's size at every reply, oldest first. Empty if the file cannot be read.
pub fn context_history(path: &Path) -> Vec<u64> {
    let path = find(path);
    let events = reader(&path).and_then(|reader| (reader.usages)(&path, u64::MAX)).into_iter().flatten();
    let size = |event| if let Event::Usage(usage) = event { Some(usage.tokens) } else { None };
    let mut sizes: Vec<_> = events.filter_map(size).collect();
    sizes.reverse();
    sizes
}

/// When the session last wrote to its transcript.
pub fn modified(path: &Path) -> Option<SystemTime> {
    database::modified(path).or_else(|| find(path).metadata().ok()?.modified().ok())
}

/// The name of one session's transcript in a database.
pub fn in_database(database: &Path, session: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.extend(["#".as_ref(), session.as_ref()]);
    name.into()
}

/// Where the transcript that was at `path` is now.
pub fn find(path: &Path) -> Cow<'_, Path> {
    claude::transcript::moved(path).map_or(path.into(), Cow::Owned)
}

/// The folder that a session launched in `launched` has moved to, as when it enters a worktree.
pub fn moved_to(path: &Path, launched: &Path) -> Option<PathBuf> {
    claude::transcript::moved_to(&find(path), launched)
}

/// Whether the session at `path`, which has just been cleared, was cleared by approving its plan.
pub fn was_cleared_for_plan(path: &Path, now: DateTime<Utc>) -> bool {
    claude::transcript::was_cleared_for_plan(&find(path), now)
}

fn collect(path: &Path, mut collector: Collector) -> Result<(Activity, Bookmarks)> {
    let path = find(path);
    let client = reader(&path).and_then(|reader| (reader.read)(&path, &mut collector).map(|()| reader.client));
    let client = client.map_err(|error| if error.kind() == io::ErrorKind::InvalidData { unknown() } else { error });
    let client = client.with_context(|| format!("cannot read the transcript {}", path.display()))?;
    let bookmarks = collector.bookmarks.take().unwrap_or_default();
    Ok((collector.finish(client), bookmarks))
}

fn reader(path: &Path) -> io::Result<&'static TranscriptReader> {
    let mut opening = Vec::with_capacity(OPENING as usize);
    rows::open(database::split(path).map_or(path, |(file, _)| file))?.take(OPENING).read_to_end(&mut opening)?;
    READERS.iter().copied().find(|reader| (reader.recognises)(&opening)).ok_or(io::ErrorKind::InvalidData.into())
}

fn unknown() -> io::Error {
    let clients: BTreeSet<_> = READERS.iter().map(|reader| reader.client).collect();
    io::Error::other(format!("it holds no message in a format that is known ({})", Vec::from_iter(clients).join(", ")))
}
