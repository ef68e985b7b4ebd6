//! Reads Cline's `ID.messages.json`: one object, rewritten as the session goes on.

use std::io;
use std::path::{Path, PathBuf};

use chrono::DateTime;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::activity::{Collector, End, Event, Usage};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Purpose, Sieve};
use crate::agents::rows::json::{self, Key, Text, decode, number};
use crate::agents::rows::{self, Events, Results, Rows, TranscriptReader, holds};

pub const READER: TranscriptReader = TranscriptReader {
    client: "Cline",
    recognises: |opening| holds(opening, &["\"updated_at\"", "\"agent\"", "\"sessionId\""]),
    read,
    usages,
};

const ENDING: &str = ".messages.json";

/// A call takes its commands in several shapes, but its result repeats each as a `query`.
const CALLS: CallKeys =
    CallKeys { name: "\"name\"", script: "\"query\"", folder: "\"cwd\"", file: "\"path\"", purpose };

fn purpose(tool: &str) -> Option<Purpose> {
    match tool {
        "run_commands" => Some(Purpose::Shell),
        "editor" | "apply_patch" => Some(Purpose::Editor),
        _ => None,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredMessage<'a> {
    #[serde(borrow)]
    role: Text<'a>,
    ts: Option<i64>,
    content: Vec<StoredBlock<'a>>,
    metadata: StoredFacts<'a>,
    metrics: StoredFacts<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StoredFacts<'a> {
    #[serde(borrow)]
    display_role: Text<'a>,
    input_tokens: u64,
}

/// Text, a tool call or its result.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredBlock<'a> {
    #[serde(borrow)]
    text: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    tool_use_id: Text<'a>,
    content: Option<&'a RawValue>,
}

/// How one command or one edit went.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ClineResult<'a> {
    #[serde(borrow)]
    query: Text<'a>,
    result: Text<'a>,
    error: Text<'a>,
    success: bool,
}

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let id = path.file_name().and_then(|name| name.to_str()?.strip_suffix(ENDING));
    let manifest = id.and_then(|id| Rows::open(&path.with_file_name(format!("{id}.json")), 0).ok());
    let home =
        manifest.and_then(|mut rows| Some(PathBuf::from(&*Key::new("\"cwd\"").values(rows.opening().ok()?).next()?)));
    if let Some(home) = &home {
        collector.launched_in(rows::launch(home));
    }
    let home = home.unwrap_or_default();
    file(path, &home, collector)?;

    // Subagents' messages are in the session's folder.
    let folder = path.parent().filter(|folder| id.is_some_and(|id| folder.ends_with(id)));
    let is_subagents = |other: &PathBuf| other != path && other.to_string_lossy().ends_with(ENDING);
    for subagent in folder.map(rows::entries).into_iter().flatten().filter(is_subagents) {
        collector.start_subagent();
        drop(file(&subagent, &home, collector));
    }
    Ok(())
}

fn file(path: &Path, home: &Path, collector: &mut Collector) -> io::Result<()> {
    let [role, result] = ["\"role\"", "\"tool_use_id\""].map(Key::new);
    let (sieve, mut results, mut held) = (Sieve::new(&CALLS, home.to_owned()), Results::default(), Vec::new());
    // Other programs on Cline's core do not wrap what was typed, but their first message is the task all the same.
    let mut unwrapped = None;
    Rows::open_items(path, u64::MAX)?.each(collector, |rows, row, collector| {
        let bytes = rows.bytes(row.clone())?;
        unwrapped = None;
        let is_wanted = match &*role.value(bytes) {
            "assistant" => sieve.sift(bytes, collector) || collector.wants_answer(),
            _ => {
                result.values(bytes).map(|id| results.note(&id, &row)).count() == 0 || sieve.wants_run(bytes, collector)
            }
        };
        if !is_wanted {
            return Ok(());
        }
        bytes.clone_into(&mut held);
        let Some(message) = json::parse::<StoredMessage>(&held) else { return Ok(()) };
        let at = message.ts.and_then(DateTime::from_timestamp_millis);
        for block in message.content.iter().rev() {
            collector.take_all(at, steps(block, &sieve, &results, rows)?);
        }
        let texts = message.content.iter().map(|block| &*block.text).filter(|text| !text.is_empty());
        let text = texts.collect::<Vec<_>>().join("\n");
        let said = |text: &str| Event::Prompt(prompt::words(text).unwrap_or_default());
        match (&*message.role, &*message.metadata.display_role, typed(&text)) {
            (_, "error", _) => collector.take(at, Event::ApiError(text)),
            ("assistant", "", _) => collector.take(at, Event::Answer(text)),
            ("user", "", Some(typed)) => collector.take(at, said(typed)),
            ("user", "", None) => unwrapped = Some((at, said(&text))),
            _ => {}
        }
        Ok(())
    })?;
    if let Some((at, task)) = unwrapped {
        collector.take(at, task);
    }
    Ok(())
}

/// The text inside `<user_input mode="…">`.
fn typed(text: &str) -> Option<&str> {
    Some(text.split_once("<user_input")?.1.split_once('>')?.1.rsplit_once("</user_input>")?.0)
}

/// The commands of a result, or the edits and unfinished commands of a call; newest first.
fn steps(block: &StoredBlock, sieve: &Sieve, results: &Results, rows: &mut Rows) -> io::Result<Vec<Event>> {
    let Some(purpose) = purpose(&block.name) else { return Ok(Vec::new()) };
    if !block.tool_use_id.is_empty() {
        let commands =
            decode::<Vec<ClineResult>>(block.content).into_iter().rev().filter(|_| purpose == Purpose::Shell);
        return Ok(commands.map(|it| calls::run(&it.query, ended(&it), &it.result, sieve.folder(""))).collect());
    }
    let input: Value = decode(block.input);
    Ok(match (purpose, results.row(&block.id, rows)?) {
        (Purpose::Shell, None) => {
            let commands = input["commands"].as_array().into_iter().flatten().rev().filter_map(Value::as_str);
            commands.map(|script| calls::run(script, End::Pending, "", sieve.folder(""))).collect()
        }
        (Purpose::Editor, Some(result)) if has_succeeded(result, &block.id) => match input["path"].as_str() {
            Some(file) => Vec::from_iter(sieve.edit(file)),
            None => sieve.patch(input["input"].as_str().or(input.as_str()).unwrap_or_default()),
        },
        _ => Vec::new(),
    })
}

/// An edit's result is JSON inside a string.
fn has_succeeded(row: &[u8], call: &str) -> bool {
    let blocks = json::parse::<StoredMessage>(row).unwrap_or_default().content;
    let result = blocks.iter().find(|block| *block.tool_use_id == *call).and_then(|block| block.content);
    json::parse::<ClineResult>(decode::<Text>(result).as_bytes()).is_some_and(|edit| edit.success)
}

fn ended(command: &ClineResult) -> End {
    match command.error.rsplit_once("exited with code ").and_then(|(_, code)| number(code)) {
        _ if command.success => End::Exit(0),
        Some(code) => End::Exit(code),
        None => End::Stopped,
    }
}

fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let role = Key::new("\"role\"");
    let event = |row: &[u8]| {
        let tokens = json::parse::<StoredMessage>(row)?.metrics.input_tokens;
        (tokens > 0).then_some(Event::Usage(Usage { tokens, window: None }))
    };
    Ok(Rows::open_items(path, reach)?.events(move |head| &*role.value(head) == "assistant", event))
}
