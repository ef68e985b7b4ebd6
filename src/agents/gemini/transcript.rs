//! Reads Gemini CLI's chats: a log of updates to messages or, in older versions, one object with the messages.

use std::collections::HashSet;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::activity::{Collector, End, Event, Usage};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Purpose, Sieve};
use crate::agents::rows::json::{self, Content, Key, Text, decode, number};
use crate::agents::rows::{self, Events, Rows, TranscriptReader, holds};
use crate::text::stable_hash;

pub const READER: TranscriptReader = TranscriptReader {
    client: "Gemini CLI",
    recognises: |opening| holds(opening, &["\"sessionId\"", "\"projectHash\""]),
    read,
    usages,
};

const CALLS: CallKeys =
    CallKeys { name: "\"name\"", script: "\"command\"", folder: "\"dir_path\"", file: "\"file_path\"", purpose };

fn purpose(tool: &str) -> Option<Purpose> {
    match tool {
        "run_shell_command" => Some(Purpose::Shell),
        "replace" | "write_file" => Some(Purpose::Editor),
        "write_todos" => Some(Purpose::Todos),
        _ => None,
    }
}

/// What the client puts in the model's mouth after a compaction's summary.
const AFTER_SUMMARY: &str = "\"Got it. Thanks for the additional context!\"";
/// Starts of what the client writes in the user's name.
const INJECTED: [&str; 6] = [
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "Please continue.",
    "System: ",
    "I ran the following shell command:",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChatMessage<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    id: Text<'a>,
    timestamp: Text<'a>,
    content: Content<'a>,
    display_content: Option<Content<'a>>,
    tokens: Option<ChatTokens>,
    tool_calls: Vec<ChatCall<'a>>,
}

#[derive(Deserialize)]
struct ChatTokens {
    input: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChatCall<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    status: Text<'a>,
    args: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
}

/// A call's arguments, or one of the to-do items among them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ChatArguments<'a> {
    #[serde(borrow)]
    command: Text<'a>,
    dir_path: Text<'a>,
    file_path: Text<'a>,
    todos: Vec<ChatArguments<'a>>,
    description: Text<'a>,
    status: Text<'a>,
}

fn open(path: &Path, reach: u64) -> io::Result<Rows> {
    let mut rows = Rows::open(path, reach)?;
    let opening = rows.opening()?;
    // A log's first line is its whole header.
    let header = opening.split(|byte| *byte == b'\n').next().unwrap_or_default();
    if holds(header, &["\"sessionId\""]) && !holds(header, &["\"messages\""]) {
        return Ok(rows);
    }
    Rows::open_items(path, reach)
}

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let chats = path.parent().unwrap_or(path);
    let home = std::fs::read_to_string(chats.with_file_name(".project_root")).map(|root| PathBuf::from(root.trim()));
    if let Ok(home) = &home {
        collector.launched_in(rows::launch(home));
    }
    let (home, mut rows) = (home.unwrap_or_default(), open(path, u64::MAX)?);
    let id = Key::new("\"sessionId\"").value(rows.opening()?).to_owned();
    ChatScan::new(home.clone()).file(&mut rows, collector)?;

    let is_plain = !id.is_empty() && !id.contains(['/', '\\', '.']);
    for subagent in rows::entries(&chats.join(id)).iter().filter(|_| is_plain) {
        collector.start_subagent();
        // A subagent's file that cannot be read costs only itself.
        drop(open(subagent, u64::MAX).and_then(|mut rows| ChatScan::new(home.clone()).file(&mut rows, collector)));
    }
    Ok(())
}

struct ChatScan {
    sieve: Sieve,
    id: Key,
    kind: Key,
    calls: Key,
    response: Key,
    /// Hashes of the ids of the messages whose last version has been met.
    seen: HashSet<u64>,
    /// The message that a rewind went back to, until it is met.
    rewound_to: Option<String>,
}

impl ChatScan {
    fn new(home: PathBuf) -> Self {
        let [id, kind, calls, response] = ["\"id\"", "\"type\"", "\"toolCalls\"", "\"functionResponse\""].map(Key::new);
        ChatScan { sieve: Sieve::new(&CALLS, home), id, kind, calls, response, seen: HashSet::new(), rewound_to: None }
    }

    fn file(&mut self, rows: &mut Rows, collector: &mut Collector) -> io::Result<()> {
        let mut is_last = true;
        rows.each(collector, |rows, row, collector| {
            let head = rows.head(&row)?;
            if head.starts_with(b"{\"$") {
                return self.update(rows, row, collector);
            }
            let (id, kind) = (self.id.value(head), self.kind.value(head));
            let (is_user, is_model, is_error) = (&*kind == "user", &*kind == "gemini", &*kind == "error");
            // The client also takes back a request that failed. The user did not, and it is what a rescue is for.
            if is_last && is_user {
                self.rewound_to = None;
            }
            is_last &= !is_user && !is_model;
            let is_rewound = self.rewound_to.is_some();
            self.rewound_to.take_if(|to| *to == *id);
            if !self.seen.insert(stable_hash(id.bytes()))
                || is_rewound
                || is_user && self.response.is_in(&head[..head.len().min(200)])
            {
                return Ok(());
            }
            let bytes = rows.bytes(row)?;
            let has_calls = is_model && self.calls.rest(bytes).is_some_and(|calls| self.sieve.sift(calls, collector));
            if (has_calls || is_user || is_error || is_model && collector.wants_answer())
                && let Some(message) = json::parse::<ChatMessage>(bytes)
            {
                collector.take_all(json::time(&message.timestamp), self.events(&message));
            }
            Ok(())
        })
    }

    /// Takes in a row that changes earlier ones. Patches are left alone: they only shorten what the model sees.
    fn update(&mut self, rows: &mut Rows, row: Range<u64>, collector: &mut Collector) -> io::Result<()> {
        let bytes = rows.bytes(row.clone())?;
        if self.rewound_to.is_some() || bytes.starts_with(b"{\"$set\"") {
            return Ok(());
        }
        if bytes.starts_with(b"{\"$rewindTo\"") {
            self.rewound_to = Key::new("\"$rewindTo\"").values(bytes).next().map(|id| id.to_owned());
            rows.reread();
        } else if holds(bytes, &["\"removeIds\""])
            && let Some(summary) = summary_before(rows, row.start)?
        {
            rows.skip_to(summary);
            collector.take(None, Event::Compaction);
        }
        Ok(())
    }

    /// Newest first.
    fn events(&mut self, message: &ChatMessage) -> Vec<Event> {
        let content = message.display_content.as_ref().unwrap_or(&message.content);
        match &*message.kind {
            "user" => {
                let is_typed = |text: &&str| !INJECTED.iter().any(|start| text.trim_start().starts_with(start));
                let typed: Vec<_> = content.texts().filter(is_typed).collect();
                let words = || prompt::words(&typed.join("\n")).unwrap_or_default();
                Vec::from_iter((!typed.is_empty()).then(|| Event::Prompt(words())))
            }
            "error" => vec![Event::ApiError(content.text().into_owned())],
            _ => {
                let calls = message.tool_calls.iter().rev().filter_map(|call| self.call(call));
                calls.chain([Event::Answer(content.text().into_owned())]).collect()
            }
        }
    }

    fn call(&mut self, call: &ChatCall) -> Option<Event> {
        let arguments: ChatArguments = decode(call.args);
        match purpose(&call.name)? {
            Purpose::Shell => {
                let key = Key::new("\"output\"");
                let result = key.value(call.result.map_or("", RawValue::get).as_bytes());
                let (end, output) = ending(&call.status, &result)?;
                Some(calls::run(&arguments.command, end, output, self.sieve.folder(&arguments.dir_path)))
            }
            _ if &*call.status != "success" => None,
            Purpose::Todos => self.sieve.todos(arguments.todos.iter().map(|it| (&*it.status, &*it.description))),
            _ => self.sieve.edit(&arguments.file_path),
        }
    }
}

/// Where the summary starts, if the rows before `offset` are one and the copies of the turns that a compaction kept.
fn summary_before(rows: &mut Rows, mut offset: u64) -> io::Result<Option<u64>> {
    while let Some(row) = rows.before(offset)? {
        offset = row.start;
        let bytes = rows.bytes(row)?;
        if holds(bytes, &["\"tokens\""]) || bytes.starts_with(b"{\"$patch\"") {
            break;
        } else if holds(bytes, &[AFTER_SUMMARY]) {
            return Ok(rows.before(offset)?.map(|summary| summary.start));
        }
    }
    Ok(None)
}

/// How a command ended, and its own output. `None` if it never ran. A call succeeds whatever the command's code.
fn ending<'a>(status: &str, result: &'a str) -> Option<(End, &'a str)> {
    let result = prompt::element(result, "untrusted_context").unwrap_or(result).trim_start();
    let Some((_, mut output)) = result.split_once("Output: ").filter(|_| !result.starts_with("Command ")) else {
        return match status {
            "cancelled" => Some((End::Stopped, "")),
            "error" => None,
            _ if result.starts_with("Command was ") => Some((End::Stopped, result)),
            _ => Some((End::Pending, "")),
        };
    };
    // Hooks add their text after the client's own last lines.
    output = output.rsplit_once("\nProcess Group PGID: ").map_or(output.trim_end(), |(output, _)| output);
    let mut field = |name: &str| {
        let (before, last) = output.rsplit_once('\n')?;
        last.strip_prefix(name).inspect(|_| output = before)
    };
    let (_, signal, code) = (field("Background PIDs: "), field("Signal: "), field("Exit Code: "));
    let end = code.and_then(number).map_or(if signal.is_some() { End::Stopped } else { End::Exit(0) }, End::Exit);
    Some((end, if output == "(empty)" { "" } else { output }))
}

fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let (kind, mut later_id) = (Key::new("\"type\""), String::new());
    let event = move |row: &[u8]| {
        if row.starts_with(b"{\"$patch\"") {
            return holds(row, &["\"removeIds\""]).then_some(Event::Compaction);
        }
        let message = json::parse::<ChatMessage>(row).filter(|message| *message.id != later_id)?;
        let tokens = message.tokens.filter(|tokens| tokens.input > 0)?.input;
        later_id = message.id.to_owned();
        Some(Event::Usage(Usage { tokens, window: None }))
    };
    Ok(open(path, reach)?.events(move |head| head.starts_with(b"{\"$patch\"") || &*kind.value(head) == "gemini", event))
}
