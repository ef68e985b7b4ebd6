//! What a run tells its user and keeps on disk. A log that cannot be written never stops the work.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ending::Ending;
use super::policy::Meter;
use crate::app::optional;
use crate::handover::Id;
use crate::system::store::{RunFolder, Store};
use crate::{redact, text};

/// `summary.json`, rewritten as the run goes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    /// Redacted.
    pub task: String,
    pub cwd: PathBuf,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub reason: Option<Ending>,
    pub detail: Option<String>,
    #[serde(flatten)]
    pub meter: Meter,
    /// The run's latest handover, while there is work left.
    pub handover: Option<Id>,
}

pub struct Journal {
    folder: RunFolder,
    pub summary: RunSummary,
    pub shows_model_text: bool,
    pub shows_client_lines: bool,
}

impl Journal {
    pub fn begin(store: &Store, task: &str, cwd: &Path) -> Result<Journal> {
        let summary = RunSummary {
            task: redact::redact(task).text,
            cwd: cwd.to_owned(),
            started_at: Utc::now(),
            ended_at: None,
            reason: None,
            detail: None,
            meter: Meter::default(),
            handover: None,
        };
        let folder = store.begin_run(summary.started_at)?;
        folder.write_summary(&summary)?;
        Ok(Journal { folder, summary, shows_model_text: true, shows_client_lines: false })
    }

    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    pub fn update(&mut self, change: impl FnOnce(&mut RunSummary)) {
        change(&mut self.summary);
        optional(self.folder.write_summary(&self.summary));
    }

    /// A line of progress, for standard error and `main.log`.
    pub fn say(&self, line: impl Display) {
        let line = text::printable(&redact::redact(&line.to_string()).text);
        let _ = writeln!(io::stderr(), "auto: {line}");
        let _ = writeln!(&self.folder.log, "{} {line}", Utc::now().format("%FT%TZ"));
    }

    pub fn debug(&self, client_line: &str) {
        if self.shows_client_lines {
            self.say(text::line(&redact::redact(client_line).text, 2000));
        }
    }

    pub fn model_text(&self, words: &str) {
        if self.shows_model_text && !words.trim().is_empty() {
            let _ = writeln!(io::stdout(), "{}", text::printable(&words.replace("\r\n", "\n")));
        }
    }

    /// A row of `events.jsonl`. `fields` is an object that holds none of the user's or the model's text.
    pub fn event(&self, kind: &str, mut fields: Value) {
        fields["type"] = json!(kind);
        fields["ts"] = json!(Utc::now());
        let _ = (&self.folder.events).write_all(format!("{fields}\n").as_bytes());
    }
}
