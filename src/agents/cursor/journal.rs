//! The transcript that our hook keeps of a Cursor session, since Cursor's own has no results.

use std::io;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::activity::{Collector, Command, Effort, End, Event};
use crate::agents::hook::{HookEvent, parse};
use crate::agents::prompt;
use crate::agents::rows::{Rows, TranscriptReader, launch};
use crate::{redact, text};

/// How many bytes are kept of each end of a text.
const KEPT: usize = 8 * 1024;

pub const READER: TranscriptReader = TranscriptReader {
    client: "Cursor",
    recognises: |opening| opening.starts_with(b"{\"cursor\":"),
    read,
    usages: |_, _| Ok(Box::new(std::iter::empty())),
};

#[derive(Deserialize, Serialize)]
struct JournalRow {
    cursor: Happening,
    at: DateTime<Utc>,
    launched_in: PathBuf,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Happening {
    Prompt(String),
    Answer(String),
    Edit(PathBuf),
    Run { script: String, folder: PathBuf, exit: Option<i32>, is_stopped: bool, output: String, is_cut: bool },
}

/// What the events that we record have, beyond the common fields.
#[derive(Deserialize)]
struct RecordedEvent {
    text: Option<String>,
    file_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    tool_output: Option<String>,
    error_message: Option<String>,
    failure_type: Option<String>,
    is_interrupt: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ShellOutput {
    #[serde(alias = "stdout")]
    output: String,
    exit_code: Option<i32>,
}

/// The redacted row for an event, if it is one that we record.
pub fn row(event: &HookEvent, input: &str, now: DateTime<Utc>) -> Option<String> {
    let clean = |words: &str| redact::redact(&text::ends(words, KEPT)).text;
    let own = || parse::<RecordedEvent>(&text::mend_json(input)).ok();
    let cursor = match event.name() {
        "beforeSubmitPrompt" => Happening::Prompt(clean(&prompt::words(&event.prompt_text()).unwrap_or_default())),
        "afterAgentResponse" => Happening::Answer(clean(&own()?.text?)),
        "afterFileEdit" => Happening::Edit(own()?.file_path?),
        "postToolUse" | "postToolUseFailure" if event.tool_name.as_deref() == Some("Shell") => {
            let (own, arguments) = (own()?, event.tool_arguments()?);
            let is_stopped = own.is_interrupt == Some(true) || own.failure_type.as_deref() == Some("timeout");
            let ShellOutput { output, exit_code } = match own.error_message {
                _ if own.failure_type.as_deref() == Some("permission_denied") => return None,
                // A failure comes without its code.
                Some(output) => ShellOutput { output, exit_code: Some(1) },
                None => parse(&own.tool_output?).unwrap_or_default(),
            };
            Happening::Run {
                script: clean(arguments.get("command")?.as_str()?),
                folder: event.folder().join(own.cwd.unwrap_or_default()),
                exit: exit_code,
                is_stopped,
                is_cut: output.len() > 2 * KEPT,
                output: clean(&output),
            }
        }
        _ => return None,
    };
    serde_json::to_string(&JournalRow { cursor, at: now, launched_in: event.folder() }).ok()
}

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    Rows::open(path, u64::MAX)?.each(collector, |rows, row, collector| {
        let Ok(JournalRow { cursor, at, launched_in }) = serde_json::from_slice(rows.bytes(row)?) else {
            return Ok(());
        };
        let (work, event) = match cursor {
            Happening::Prompt(text) => (None, Event::Prompt(text)),
            Happening::Answer(text) => (None, Event::Answer(text)),
            Happening::Edit(file) => (Some(Effort::Edited), Event::Edit(file, launched_in.clone())),
            Happening::Run { script, folder, exit, is_stopped, output, is_cut } => {
                let end = if is_stopped { End::Stopped } else { exit.map_or(End::Unrecorded, End::Exit) };
                (Some(Effort::Ran), Event::Run(Command { script, end, output, is_cut }, folder))
            }
        };
        if matches!(event, Event::Prompt(_)) {
            collector.launched_in(launch(launched_in));
        }
        collector.take_all(Some(at), work.map(Event::Call).into_iter().chain([event]));
        Ok(())
    })
}
