//! `auto --status` and `auto --stop`: looking at runs from outside.

use anyhow::Result;
use serde_json::json;

use super::journal::RunSummary;
use crate::system::store::{Store, StoredRun};
use crate::text;

/// The runs in progress, or else the latest.
pub fn show(store: &Store, as_json: bool) -> Result<String> {
    let mut runs = store.runs::<RunSummary>()?;
    if runs.iter().any(|run| run.is_live) {
        runs.retain(|run| run.is_live);
    } else {
        runs.truncate(1);
    }
    if as_json {
        let row =
            |run: &StoredRun<RunSummary>| json!({"state": state(run), "folder": run.path, "summary": run.summary});
        return Ok(serde_json::to_string_pretty(&runs.iter().map(row).collect::<Vec<_>>())?);
    }
    if runs.is_empty() {
        return Ok("There has been no run.".into());
    }
    Ok(runs.iter().map(describe).collect::<Vec<_>>().join("\n\n"))
}

pub fn stop(store: &Store) -> Result<String> {
    let live = store.runs::<RunSummary>()?.iter().filter(|run| run.is_live).count();
    if live == 0 {
        return Ok("No run is in progress.".into());
    }
    store.request_stop()?;
    Ok(format!("Asked {} to finish the step in hand, save a handover and end.", text::count(live, "run")))
}

fn state(run: &StoredRun<RunSummary>) -> String {
    match run.summary.reason {
        Some(ending) => ending.to_string(),
        None if run.is_live => "running".into(),
        None => "killed".into(),
    }
}

fn describe(run: &StoredRun<RunSummary>) -> String {
    let RunSummary { task, cwd, meter, handover, .. } = &run.summary;
    let mut lines = vec![
        format!("{}: {}", state(run), text::line(task, 100)),
        format!("  {meter}"),
        format!("  project: {}", cwd.display()),
        format!("  logs: {}", run.path.display()),
    ];
    let resumable = handover.as_ref().filter(|_| !run.is_live);
    lines.extend(resumable.map(|id| format!("  to resume: clear-resume auto --resume {id}")));
    lines.join("\n")
}
