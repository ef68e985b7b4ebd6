//! Turns OpenCode's messages and their parts into events. The database and an export hold the same JSON.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::activity::{Collector, End, Event, Usage};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Purpose, Sieve};
use crate::agents::rows::json::{self, Key, Text, decode};

const CALLS: CallKeys =
    CallKeys { name: "\"tool\"", script: "\"command\"", folder: "\"workdir\"", file: "\"filePath\"", purpose };

fn purpose(tool: &str) -> Option<Purpose> {
    match tool {
        "bash" | "shell" => Some(Purpose::Shell),
        "edit" | "write" | "multiedit" | "apply_patch" => Some(Purpose::Editor),
        "todowrite" => Some(Purpose::Todos),
        "task" => Some(Purpose::Followed),
        _ => None,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MessageInfo<'a> {
    #[serde(borrow)]
    role: Text<'a>,
    time: Times,
    /// True on a compaction's summary. On a user's message it is something else.
    summary: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    tokens: TokenCounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    #[serde(alias = "created")]
    start: Option<i64>,
}

/// Each leaves out the others.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenCounts {
    input: u64,
    cache: CacheCounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CacheCounts {
    read: u64,
    write: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MessagePart<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    text: Text<'a>,
    synthetic: bool,
    ignored: bool,
    tool: Text<'a>,
    state: CallState<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CallState<'a> {
    #[serde(borrow)]
    status: Text<'a>,
    input: Option<&'a RawValue>,
    output: Text<'a>,
    error: Text<'a>,
    metadata: Option<&'a RawValue>,
    time: Times,
}

/// A call's arguments, one of the to-do items among them, or what was noted of its result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallDetails<'a> {
    #[serde(borrow)]
    command: Text<'a>,
    workdir: Text<'a>,
    file_path: Text<'a>,
    patch_text: Text<'a>,
    todos: Vec<CallDetails<'a>>,
    content: Text<'a>,
    status: Text<'a>,
    exit: Option<i32>,
    session_id: Text<'a>,
}

impl Times {
    fn start(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp_millis(self.start?)
    }
}

impl MessageInfo<'_> {
    fn is_summary(&self) -> bool {
        decode(self.summary)
    }

    pub fn usage(&self) -> Option<Event> {
        let TokenCounts { input, cache } = &self.tokens;
        let tokens = input.saturating_add(cache.read).saturating_add(cache.write);
        if self.is_summary() {
            Some(Event::Compaction)
        } else {
            (tokens > 0).then_some(Event::Usage(Usage { tokens, window: None }))
        }
    }
}

/// One session's messages, newest first.
pub(super) struct PartScan {
    sieve: Sieve,
    role: Key,
    text: Key,
    /// The message that a rewind went back to, until it is met. It and those after it stay until the next prompt.
    rewound_to: Option<String>,
    /// The sessions of the subagents that were called.
    pub subagents: Vec<String>,
}

impl PartScan {
    /// `revert` is JSON that names the message of a rewind, if there was one.
    pub fn new(home: PathBuf, revert: &[u8]) -> Self {
        let rewound_to = Key::new("\"messageID\"").values(revert).next().map(|id| id.to_owned());
        let [role, text] = ["\"role\"", "\"text\""].map(Key::new);
        PartScan { sieve: Sieve::new(&CALLS, home), role, text, rewound_to, subagents: Vec::new() }
    }

    /// Whether the next message, whose id is asked for only after a rewind, is on the live branch.
    pub fn is_live(&mut self, id: impl FnOnce() -> String) -> bool {
        let is_live = self.rewound_to.is_none();
        self.rewound_to.take_if(|to| *to == id());
        is_live
    }

    /// Whether the words of the message that `info` opens are wanted.
    pub fn wants_words(&self, info: &[u8], collector: &Collector) -> bool {
        collector.wants_answer() || &*self.role.value(info) == "user"
    }

    /// Tells `collector` of the calls in `parts`, and returns whether it wants any in full.
    pub fn sift(&self, parts: &[u8], collector: &mut Collector) -> bool {
        self.sieve.sift(parts, collector)
    }

    /// Whether a part may be words.
    pub fn may_be_text(&self, part: &[u8]) -> bool {
        self.text.is_in(&part[..part.len().min(200)])
    }

    /// Takes in a message and those of its parts that are wanted, newest first.
    pub fn message<'a>(
        &mut self,
        info: &MessageInfo,
        parts: impl Iterator<Item = &'a [u8]>,
        collector: &mut Collector,
    ) {
        let at = info.time.start();
        let error = info.error.map_or("", RawValue::get);
        if !error.is_empty() && !error.contains("MessageAbortedError") {
            collector.take(None, Event::ApiError(Key::new("\"message\"").value(error.as_bytes()).to_owned()));
        }
        let mut typed = Vec::new();
        for part in parts.filter_map(json::parse::<MessagePart>) {
            match &*part.kind {
                "tool" => collector.take_all(part.state.time.start().or(at), self.call(&part)),
                "text" if part.synthetic || part.ignored || info.is_summary() => {}
                "text" if &*info.role == "user" => typed.push(part.text),
                "text" => collector.take(at, Event::Answer(part.text.to_owned())),
                _ => {}
            }
        }
        if info.is_summary() {
            collector.take(at, Event::Compaction);
        } else if !typed.is_empty() {
            let words: Vec<_> = typed.iter().rev().filter_map(|text| prompt::words(text)).collect();
            collector.take(at, Event::Prompt(words.join("\n")));
        }
    }

    fn call(&mut self, MessagePart { tool, state, .. }: &MessagePart) -> Vec<Event> {
        let (input, noted): (CallDetails, CallDetails) = (decode(state.input), decode(state.metadata));
        Vec::from_iter(match purpose(tool) {
            Some(Purpose::Shell) => {
                // A call is completed whatever the command's code.
                let end = match &*state.status {
                    "completed" => noted.exit.map_or(End::Stopped, End::Exit),
                    "error" if state.error.contains("abort") => End::Stopped,
                    "error" => return Vec::new(),
                    _ => End::Pending,
                };
                let output = if &*state.output == "(no output)" { "" } else { &state.output };
                Some(calls::run(&input.command, end, output, self.sieve.folder(&input.workdir)))
            }
            Some(Purpose::Followed) if !noted.session_id.is_empty() => {
                self.subagents.push(noted.session_id.to_owned());
                None
            }
            _ if &*state.status != "completed" => None,
            Some(Purpose::Editor) if input.file_path.is_empty() => return self.sieve.patch(&input.patch_text),
            Some(Purpose::Editor) => self.sieve.edit(&input.file_path),
            Some(Purpose::Todos) => self.sieve.todos(input.todos.iter().map(|it| (&*it.status, &*it.content))),
            _ => None,
        })
    }
}
