//! Reads one session from OpenCode's database, which is opened read-only.
//!
//! The file also holds accounts. Only the tables `session`, `message` and `part` are queried.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};

use super::parts::{MessageInfo, PartScan};
use crate::activity::{Collector, Event};
use crate::agents::rows::{self, Events, json};

const MESSAGES: &str = "SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created DESC, id DESC";
const PARTS: &str = "SELECT data FROM part WHERE message_id = ?1 ORDER BY id DESC";

/// How many sessions of subagents are read.
const MOST_SUBAGENTS: usize = 500;
/// How long OpenCode's own write is waited for.
const PATIENCE: Duration = Duration::from_millis(500);

/// The database and the session that `path` names, if it is of the form `DATABASE#SESSION`.
pub fn split(path: &Path) -> Option<(&Path, &str)> {
    let (database, session) = path.to_str()?.rsplit_once('#')?;
    (!session.contains(['/', '\\']) && !path.exists()).then_some((Path::new(database), session))
}

/// Runs `query` on the database that `path` names, with the session's id.
fn with<T>(path: &Path, query: impl FnOnce(&Connection, &str) -> rusqlite::Result<T>) -> io::Result<T> {
    let hint = "it holds many sessions: add `#` and the id of one, as `opencode session list` prints them";
    let (file, session) = split(path).ok_or_else(|| io::Error::other(hint))?;
    let opened = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX);
    let found = opened.and_then(|database| {
        database.busy_timeout(PATIENCE)?;
        // One transaction takes its lock once, and sees no half of a write.
        query(&*database.unchecked_transaction()?, session).optional()
    });
    found.map_err(io::Error::other)?.ok_or_else(|| io::Error::other(format!("it has no session {session}")))
}

fn bytes<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}

pub(super) fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    with(path, |database, id| {
        let mut subagents = session(database, id, collector)?;
        for next in 0..MOST_SUBAGENTS {
            let Some(id) = subagents.get(next).cloned() else { break };
            if !subagents[..next].contains(&id) {
                collector.start_subagent();
                subagents.extend(session(database, &id, collector).unwrap_or_default());
            }
        }
        Ok(())
    })
}

/// Gives `collector` one session's events, and returns the sessions of its subagents.
fn session(database: &Connection, id: &str, collector: &mut Collector) -> rusqlite::Result<Vec<String>> {
    let mut scan = database.query_row("SELECT directory, revert FROM session WHERE id = ?1", [id], |row| {
        let home = PathBuf::from(row.get::<_, String>(0)?);
        collector.launched_in(rows::launch(&home));
        Ok(PartScan::new(home, bytes(row, 1)))
    })?;
    let (mut messages, mut parts) = (database.prepare(MESSAGES)?, database.prepare(PARTS)?);
    let mut messages = messages.query([id])?;
    while let Some(message) = messages.next()?.filter(|_| !collector.is_done()) {
        let (id, info) = (String::from_utf8_lossy(bytes(message, 0)), bytes(message, 1));
        if !scan.is_live(|| id.to_string()) {
            continue;
        }
        let (wants_words, mut wanted) = (scan.wants_words(info, collector), Vec::new());
        let mut parts = parts.query([&id])?;
        while let Some(part) = parts.next()?.map(|part| bytes(part, 0)) {
            if scan.sift(part, collector) || wants_words && scan.may_be_text(part) {
                wanted.push(part.to_vec());
            }
        }
        if let Some(info) = Some(info).filter(|_| wants_words || !wanted.is_empty()).and_then(json::parse) {
            scan.message(&info, wanted.iter().map(Vec::as_slice), collector);
        }
    }
    Ok(scan.subagents)
}

/// With a limited `reach`, only the latest.
pub(super) fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let events: Vec<Event> = with(path, |database, id| {
        let mut messages = database.prepare(MESSAGES)?;
        let usage = |row: &Row| Ok(json::parse::<MessageInfo>(bytes(row, 1)).and_then(|info| info.usage()));
        let usages = messages.query_map([id], usage)?.map_while(Result::ok).flatten();
        Ok(usages.take(if reach == u64::MAX { usize::MAX } else { 1 }).collect())
    })?;
    Ok(Box::new(events.into_iter()))
}

/// When the session that `path` names last changed.
pub fn modified(path: &Path) -> Option<SystemTime> {
    let query = "SELECT time_updated FROM session WHERE id = ?1";
    let milliseconds: i64 = with(path, |database, id| database.query_row(query, [id], |row| row.get(0))).ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds.try_into().ok()?))
}
