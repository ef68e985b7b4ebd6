//! Reads Codex's rollouts, from 0.118 on: a thread's file, the files that it goes on from, and its subagents' files.

mod scan;
mod wire;

use std::io;
use std::path::{Path, PathBuf};

use crate::activity::{Collector, Event, Usage};
use crate::agents::rows::json::{self, Key};
use crate::agents::rows::{self, Events, Rows, TranscriptReader, holds};
use scan::RolloutScan;
use wire::{MetaRow, RolloutRow, ThreadMeta};

pub const READER: TranscriptReader = TranscriptReader {
    client: "Codex",
    recognises: |opening| holds(opening, &["\"session_meta\"", "\"payload\""]),
    read,
    usages,
};

/// How many rewinds and forks are followed back.
const MOST_BASES: usize = 100;
/// How many later files are looked at for subagents.
const MOST_LATER: usize = 500;

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let (mut rows, ThreadMeta { id, cwd, mut history_base, .. }) = open(path)?;
    collector.launched_in(rows::launch(&cwd));
    let mut scan = RolloutScan::new(cwd.into(), None);
    scan.file(&mut rows, collector)?;

    // A rewind starts a new file, which says how much of the last one counts.
    let mut first = path.to_owned();
    for _ in 0..MOST_BASES {
        let Some(base) = history_base.take().filter(|_| !collector.is_done()) else { break };
        let is_base = |other: &PathBuf| name(other).ends_with(&format!("{}.jsonl", base.thread_id)) && *other != first;
        let Some(earlier) = days(path).iter().rev().find_map(|day| rows::entries(day).into_iter().find(is_base)) else {
            break;
        };
        let Ok((mut rows, meta)) = open(&earlier) else { break };
        rows.skip_to(base.end_byte_offset);
        scan.file(&mut rows, collector)?;
        (first, history_base) = (earlier, meta.history_base);
    }

    for (mut rows, meta) in subagents(&first, &id) {
        collector.start_subagent();
        // A subagent's file that cannot be read costs only itself.
        drop(RolloutScan::new(meta.cwd.into(), meta.subagent_history_start_ordinal).file(&mut rows, collector));
    }
    Ok(())
}

fn open(path: &Path) -> io::Result<(Rows, ThreadMeta)> {
    let mut rows = Rows::open(path, u64::MAX)?;
    let meta = rows.first(|row| Some(json::parse::<MetaRow>(row).unwrap_or_default().payload))?;
    Ok((rows, meta.unwrap_or_default()))
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The folders of all days' rollouts, oldest first; only that of `path` if it is not under `sessions/YYYY/MM/DD`.
fn days(path: &Path) -> Vec<PathBuf> {
    match path.ancestors().nth(4).filter(|root| root.ends_with("sessions")) {
        Some(root) => {
            (0..3).fold(vec![root.to_owned()], |all, _| all.iter().flat_map(|it| rows::entries(it)).collect())
        }
        None => Vec::from_iter(path.parent().map(Path::to_owned)),
    }
}

/// The rollouts that were started after `path` and name the thread `id` as their parent or session.
fn subagents<'a>(path: &'a Path, id: &'a str) -> impl Iterator<Item = (Rows, ThreadMeta)> + 'a {
    let parents = ["\"session_id\"", "\"parent_thread_id\""].map(Key::new);
    let is_child = move |other: &PathBuf| {
        let names_it = |opening: &[u8]| parents.iter().any(|key| *key.value(opening) == *id);
        Rows::open(other, 0).is_ok_and(|mut rows| rows.opening().is_ok_and(names_it))
    };
    let later_days = days(path).into_iter().filter(move |day| !id.is_empty() && Some(&**day) >= path.parent());
    // A name opens with the time of its start, in whole seconds.
    let started = |path| name(path).get(.."rollout-2026-01-01T00-00-00".len()).filter(|it| it.starts_with("rollout-"));
    let since = started(path).map(str::to_owned);
    let is_later = move |other: &PathBuf| since.as_deref().is_some_and(|since| name(other) >= since);
    let later = later_days.flat_map(|day| rows::entries(&day)).filter(is_later).take(MOST_LATER);
    // A copy of its parent's rows would give old runs a new date, so a fork must say where its own begin.
    let is_own = move |meta: &ThreadMeta| {
        meta.id != id
            && (meta.forked_from_id.is_none()
                || meta.history_base.is_some()
                || meta.subagent_history_start_ordinal.is_some())
    };
    later.filter(is_child).filter_map(|other| open(&other).ok()).filter(move |(_, meta)| is_own(meta))
}

fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let marks = ["\"token_count\"", "\"compacted\""].map(Key::new);
    let mut later = None;
    let event = move |row: &[u8]| {
        if holds(&row[..row.len().min(scan::TYPES_END)], &["\"compacted\""]) {
            return Some(Event::Compaction);
        }
        let info = json::parse::<RolloutRow>(row)?.payload.info?;
        let usage = Usage { tokens: info.last_token_usage.input_tokens, window: info.model_context_window };
        // The last count is sent again whenever the rate limits are.
        (usage.tokens > 0 && later.replace(usage) != Some(usage)).then_some(Event::Usage(usage))
    };
    Ok(Rows::open(path, reach)?.events(move |head| marks.iter().any(|mark| mark.is_in(head)), event))
}
