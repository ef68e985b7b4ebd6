//! The files of `auto`: a folder of logs for each run, and the stop file that all runs share.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::files::{self, Durability};
use crate::handover::Id;

const RUNS: &str = "auto-sessions";
const STOP: &str = "auto.stop";
const EVENTS: &str = "events.jsonl";
const SUMMARY: &str = "summary.json";
/// Locked for as long as the run's process lives.
const LOCK: &str = ".lock";

/// The folder of a run in progress.
pub struct RunFolder {
    store: Store,
    pub path: PathBuf,
    pub log: File,
    pub events: File,
    _lock: File,
}

/// A run as its folder shows it.
pub struct StoredRun<S> {
    pub path: PathBuf,
    pub is_live: bool,
    pub summary: S,
}

impl Store {
    pub fn begin_run(&self, now: DateTime<Utc>) -> Result<RunFolder> {
        let runs = self.home.join(RUNS);
        let begin = || -> std::io::Result<RunFolder> {
            self.create_dir(&self.dir)?;
            // It lies outside our own folder, where the Node plugin's sync would pick it up.
            if !runs.join(".gitignore").exists() {
                self.open(&runs.join(".gitignore"))?.write_all(b"*\n")?;
            }
            let mut time = now;
            loop {
                let path = runs.join(time.format("%Y-%m-%dT%H-%M-%S-%3fZ").to_string());
                let lock = self.open(&path.join(LOCK))?;
                match lock.try_lock().map_err(std::io::Error::from) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => time += chrono::TimeDelta::milliseconds(1),
                    locked => {
                        let (log, events) = (self.open(&path.join("main.log"))?, self.open(&path.join(EVENTS))?);
                        return locked.map(|()| RunFolder { store: self.clone(), path, log, events, _lock: lock });
                    }
                }
            }
        };
        self.clear_stop()?;
        begin().with_context(|| format!("cannot write to {}", runs.display()))
    }

    /// Every run with a readable summary, newest first.
    pub fn runs<S: DeserializeOwned>(&self) -> Result<Vec<StoredRun<S>>> {
        let mut paths = files::list(&self.home.join(RUNS))?;
        paths.sort_by(|a, b| b.cmp(a));
        let read = |path: PathBuf| {
            Some(StoredRun { summary: files::read_state(&path.join(SUMMARY))?, is_live: is_live(&path), path })
        };
        Ok(paths.into_iter().filter_map(read).collect())
    }

    /// Deletes the logs of each run that saved or was given one of `ids`. Returns those of runs that are still going.
    pub fn erase_runs(&self, ids: &[Id]) -> Result<Vec<PathBuf>> {
        let names =
            |run: &Path, id: &Id| [EVENTS, SUMMARY].iter().any(|it| files::mentions(&run.join(it), &id.to_string()));
        let runs = files::list(&self.home.join(RUNS))?.into_iter().filter(|run| ids.iter().any(|id| names(run, id)));
        let (live, ended): (Vec<_>, Vec<_>) = runs.partition(|run| is_live(run));
        for run in ended {
            fs::remove_dir_all(&run).with_context(|| format!("cannot delete {}", run.display()))?;
        }
        Ok(live)
    }

    pub fn request_stop(&self) -> Result<()> {
        self.write(&self.home.join(STOP), b"", Durability::Cached)
    }

    pub fn is_stop_requested(&self) -> bool {
        fs::exists(self.home.join(STOP)).unwrap_or_default()
    }

    /// Removes the stop file, unless a run has yet to obey it.
    pub fn clear_stop(&self) -> Result<()> {
        if self.is_stop_requested() && !files::list(&self.home.join(RUNS))?.iter().any(|path| is_live(path)) {
            files::remove(&self.home.join(STOP))?;
        }
        Ok(())
    }
}

impl RunFolder {
    pub fn write_summary(&self, summary: &impl Serialize) -> Result<()> {
        self.store.write(&self.path.join(SUMMARY), &serde_json::to_vec_pretty(summary)?, Durability::Cached)
    }
}

fn is_live(run: &Path) -> bool {
    File::open(run.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}
