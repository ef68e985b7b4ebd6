//! Reads Copilot CLI's event log. Subagents write to the same file.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::activity::{Collector, End, Event, Usage};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Polls, Purpose, Sieve};
use crate::agents::rows::json::{self, Key, Text, decode, number};
use crate::agents::rows::{self, Events, Results, Rows, TranscriptReader, holds};

pub const READER: TranscriptReader = TranscriptReader {
    client: "Copilot CLI",
    recognises: |opening| holds(opening, &["\"session.start\""]),
    read,
    usages,
};

const CALLS: CallKeys =
    CallKeys { name: "\"toolName\"", script: "\"command\"", folder: "\"cwd\"", file: "\"path\"", purpose };

fn purpose(tool: &str) -> Option<Purpose> {
    match tool {
        "bash" | "powershell" => Some(Purpose::Shell),
        "edit" | "create" | "apply_patch" => Some(Purpose::Editor),
        "read_bash" | "read_powershell" | "write_bash" | "ask_user" | "exit_plan_mode" => Some(Purpose::Followed),
        _ => None,
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogRow<'a> {
    #[serde(rename = "type", borrow)]
    kind: Text<'a>,
    timestamp: Text<'a>,
    agent_id: Text<'a>,
    data: LogData<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogData<'a> {
    #[serde(borrow, alias = "message")]
    content: Text<'a>,
    source: Text<'a>,
    delivery: Text<'a>,
    is_autopilot_continuation: bool,
    parent_tool_call_id: Text<'a>,
    tool_call_id: Text<'a>,
    tool_name: Text<'a>,
    #[serde(alias = "kind", alias = "shellExecution", alias = "usage")]
    arguments: Option<&'a RawValue>,
    success: bool,
    result: Option<Box<LogData<'a>>>,
    file_edits: Vec<LogDetails<'a>>,
}

/// A call's arguments, an edited file, how a shell ended, or a request's size.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogDetails<'a> {
    #[serde(borrow)]
    command: Text<'a>,
    cwd: Text<'a>,
    path: Text<'a>,
    #[serde(alias = "summary", alias = "input", alias = "patch")]
    question: Text<'a>,
    shell_id: Text<'a>,
    exit_code: Option<i32>,
    input_tokens: u64,
    max_prompt_tokens: Option<u64>,
    interaction_type: Text<'a>,
}

impl LogRow<'_> {
    fn is_subagents(&self) -> bool {
        !self.agent_id.is_empty() || !self.data.parent_tool_call_id.is_empty()
    }
}

struct LogScan {
    sieve: Sieve,
    results: Results,
    polls: Polls,
    plan_file: PathBuf,
}

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let [kind, call_id, cwd] = ["\"type\"", "\"toolCallId\"", "\"cwd\""].map(Key::new);
    let mut rows = Rows::open(path, u64::MAX)?;
    let home = PathBuf::from(&*cwd.value(rows.opening()?));
    collector.launched_in(rows::launch(&home));
    let (results, polls) = Default::default();
    let mut scan =
        LogScan { sieve: Sieve::new(&CALLS, home), results, polls, plan_file: path.with_file_name("plan.md") };
    let mut held = Vec::new();
    rows.each(collector, |rows, row, collector| {
        let head = rows.head(&row)?;
        let is_wanted = match &*kind.value(head) {
            "tool.execution_complete" => {
                scan.results.note(&call_id.value(head), &row);
                false
            }
            "tool.execution_start" => scan.sieve.sift(rows.bytes(row.clone())?, collector),
            "assistant.message" => collector.wants_answer(),
            "user.message" | "session.error" | "session.compaction_complete" | "system.notification" => true,
            _ => false,
        };
        if is_wanted {
            rows.bytes(row)?.clone_into(&mut held);
            rows.keep();
            if let Some(row) = json::parse::<LogRow>(&held) {
                let mut events = scan.events(&row, rows)?;
                events.retain(|event| !row.is_subagents() || matches!(event, Event::Run(..) | Event::Edit(..)));
                collector.take_all(json::time(&row.timestamp), events);
            }
        }
        Ok(())
    })
}

impl LogScan {
    fn events(&mut self, row: &LogRow, rows: &mut Rows) -> io::Result<Vec<Event>> {
        let data = &row.data;
        let words = || prompt::words(&data.content).unwrap_or_default();
        Ok(vec![match &*row.kind {
            "tool.execution_start" => return self.call(data, rows),
            "user.message" if !["", "user"].contains(&&*data.source) || data.is_autopilot_continuation => {
                return Ok(Vec::new());
            }
            "user.message" if &*data.delivery == "steering" => Event::Queued(words()),
            "user.message" => Event::Prompt(words()),
            "assistant.message" => Event::Answer(data.content.to_owned()),
            "session.error" => Event::ApiError(data.content.to_owned()),
            "session.compaction_complete" if data.success => Event::Compaction,
            _ => {
                if let LogDetails { shell_id, exit_code: Some(code), .. } = decode(data.arguments) {
                    self.polls.note(&shell_id, End::Exit(code), "");
                }
                return Ok(Vec::new());
            }
        }])
    }

    fn call(&mut self, call: &LogData, rows: &mut Rows) -> io::Result<Vec<Event>> {
        let input: LogDetails = decode(call.arguments);
        let folder = self.sieve.folder(&input.cwd);
        let purpose = purpose(&call.tool_name);
        let Some(LogRow { data: done, .. }) = self.results.row(&call.tool_call_id, rows)?.and_then(json::parse) else {
            let pending = || calls::run(&input.command, End::Pending, "", folder);
            return Ok(Vec::from_iter((purpose == Some(Purpose::Shell)).then(pending)));
        };
        let text = done.result.as_ref().map_or("", |result| &result.content);
        // A call succeeds whatever the command's code.
        let (end, output) = ending(text, decode::<LogDetails>(done.arguments).exit_code);
        let event = match &*call.tool_name {
            _ if !done.success && end == End::Pending => None,
            _ if purpose == Some(Purpose::Shell) => {
                let shell = text.rsplit_once("shellId: ").and_then(|(_, rest)| rest.split([' ', '>']).next());
                let (end, output) = match shell.filter(|_| end == End::Pending) {
                    Some(shell) => self.polls.finish(shell, output),
                    None => (end, output.to_owned()),
                };
                Some(calls::run(&input.command, end, &output, folder))
            }
            _ if !done.file_edits.is_empty() => {
                return Ok(done.file_edits.iter().rev().filter_map(|edit| self.sieve.edit(&edit.path)).collect());
            }
            "apply_patch" => {
                return Ok(self.sieve.patch(&[&*decode::<Text>(call.arguments), &input.question].concat()));
            }
            "edit" | "create" => self.sieve.edit(&input.path),
            "ask_user" => {
                let answer = text.strip_prefix("User responded: ").or(text.strip_prefix("User selected: "));
                answer.map(|answer| Event::Choice(format!("{} → {answer}", &*input.question)))
            }
            "exit_plan_mode" => {
                let file = Some(self.plan_file.clone()).filter(|file| file.is_file());
                text.starts_with("Plan approved").then(|| Event::Plan(input.question.to_owned(), file))
            }
            _ => {
                self.polls.note(&input.shell_id, end, output);
                None
            }
        };
        Ok(Vec::from_iter(event))
    }
}

/// How a command ended and what it wrote. Older versions give the code only in a closing line, which hooks may follow.
fn ending(result: &str, code: Option<i32>) -> (End, &str) {
    let starts = ["<shellId: ", "<exited with exit code ", "<command with shellId: "];
    let closing = starts.iter().filter_map(|start| result.rfind(start)).max().unwrap_or(result.len());
    let (output, line) = (&result[..closing], result[closing..].lines().next().unwrap_or_default());
    let code = code.or_else(|| number(line.split_once("with exit code ")?.1));
    (code.map_or(End::Pending, End::Exit), output)
}

fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let kind = Key::new("\"type\"");
    let may_hold =
        move |head: &[u8]| matches!(&*kind.value(head), "session.usage_record" | "session.compaction_complete");
    let event = |row: &[u8]| {
        let row = json::parse::<LogRow>(row).filter(|row| !row.is_subagents())?;
        let size: LogDetails = decode(row.data.arguments);
        let is_main = matches!(&*size.interaction_type, "" | "conversation-agent" | "conversation-user");
        let usage = Usage { tokens: size.input_tokens, window: size.max_prompt_tokens };
        if row.data.success {
            Some(Event::Compaction)
        } else {
            (is_main && usage.tokens > 0).then_some(Event::Usage(usage))
        }
    };
    Ok(Rows::open(path, reach)?.events(may_hold, event))
}
