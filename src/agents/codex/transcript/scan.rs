//! Turns a rollout's rows into events, from its end.
//!
//! Current versions write an item when a command ends. Older ones may write only the model's call and its output, so
//! those are read too. Where both are there, the item comes later and settles the command.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use serde_json::Value;

use super::wire::{FunctionInput, Payload, RolloutRow};
use crate::activity::{Collector, Effort, End, Event};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Polls, Purpose, Sieve};
use crate::agents::rows::json::{self, Key, Text, number};
use crate::agents::rows::{Results, Rows};

/// The types of a row, of its payload and of the payload's item are all within this many bytes of its start.
pub(super) const TYPES_END: usize = 400;

/// Arguments are JSON inside a string, so no key finds them.
const CALLS: CallKeys = CallKeys { name: "\"name\"", script: "", folder: "", file: "", purpose };

fn purpose(function: &str) -> Option<Purpose> {
    match function {
        "exec_command" | "shell_command" | "shell" => Some(Purpose::Shell),
        "update_plan" => Some(Purpose::Todos),
        "write_stdin" | "request_user_input" => Some(Purpose::Followed),
        _ => None,
    }
}

pub(super) struct RolloutScan {
    sieve: Sieve,
    kind: Key,
    call_id: Key,
    command: Key,
    cwd: Key,
    /// The ordinal of the first row that is no copy of another thread's.
    first_own: Option<u64>,
    ordinal: Key,
    results: Results,
    polls: Polls,
    /// How many turns are still to be passed over for a rollback.
    rolled_back: usize,
    /// Whether the prompt after this point approved a plan.
    approves: bool,
}

impl RolloutScan {
    pub fn new(home: PathBuf, first_own: Option<u64>) -> Self {
        let [kind, call_id, command, cwd] = ["\"type\"", "\"call_id\"", "\"command\"", "\"cwd\""].map(Key::new);
        let (results, polls) = Default::default();
        let sieve = Sieve::new(&CALLS, home);
        let ordinal = Key::new("\"ordinal\"");
        RolloutScan {
            sieve,
            kind,
            call_id,
            command,
            cwd,
            first_own,
            ordinal,
            results,
            polls,
            rolled_back: 0,
            approves: false,
        }
    }

    pub fn file(&mut self, rows: &mut Rows, collector: &mut Collector) -> io::Result<()> {
        self.results = Results::default();
        let mut held = Vec::new();
        rows.each(collector, |rows, row, collector| {
            let head = rows.head(&row)?;
            let mut kinds = self.kind.values(&head[..head.len().min(TYPES_END)]);
            let kind = match kinds.next().unwrap_or_default() {
                outer if &*outer == "compacted" => outer,
                _ => kinds.find(|kind| &**kind != "item_completed").unwrap_or_default(),
            };
            let is_wanted = match &*kind {
                _ if self.first_own.is_some() && self.ordinal.parsed(head) < self.first_own => false,
                "thread_rolled_back" => true,
                "user_message" | "UserMessage" if self.rolled_back > 0 => {
                    self.rolled_back -= 1;
                    false
                }
                _ if self.rolled_back > 0 => false,
                "function_call_output" => {
                    self.results.note(&self.call_id.value(head), &row);
                    false
                }
                "compacted" => {
                    collector.take(json::time(&Key::new("\"timestamp\"").value(head)), Event::Compaction);
                    false
                }
                "agent_message" | "AgentMessage" => collector.wants_answer(),
                "task_complete" => collector.wants_answer() && !collector.has_reply(),
                "exec_command_end" | "CommandExecution" => {
                    collector.take(None, Event::Call(Effort::Ran));
                    self.may_want_command(head, collector)
                }
                "custom_tool_call" | "mcp_tool_call_end" | "McpToolCall" => {
                    collector.take(None, Event::Call(Effort::Called));
                    false
                }
                "Plan" | "user_message" | "UserMessage" | "patch_apply_end" | "FileChange" | "function_call"
                | "error" => true,
                _ => false,
            };
            drop(kinds);
            if is_wanted { self.row(rows, row, &mut held, collector) } else { Ok(()) }
        })
    }

    /// A command's row opens with its script and its folder, unless the script is long.
    fn may_want_command(&self, head: &[u8], collector: &Collector) -> bool {
        let folder = self.cwd.value(head);
        let Some(words) = self.command.parsed::<Vec<Text>>(head).filter(|_| !folder.is_empty()) else { return true };
        collector.wants_run(&script(&words), || self.sieve.folder(&crate::text::from_file_url(&folder)))
    }

    fn row(
        &mut self,
        rows: &mut Rows,
        row: Range<u64>,
        held: &mut Vec<u8>,
        collector: &mut Collector,
    ) -> io::Result<()> {
        rows.bytes(row)?.clone_into(held);
        let Some(RolloutRow { timestamp, mut payload }) = json::parse(held) else { return Ok(()) };
        let payload = payload.item.take().map_or(payload, |item| *item);
        let text = payload.message.text();
        let events = match &*payload.kind {
            "thread_rolled_back" => {
                rows.reread();
                self.rolled_back = self.rolled_back.saturating_add(payload.num_turns);
                Vec::new()
            }
            "user_message" | "UserMessage" => {
                // The editor extension puts the open files first.
                let typed = text.rsplit_once("## My request for Codex:").map_or(&*text, |(_, typed)| typed);
                self.approves = typed.starts_with("Implement the plan");
                vec![Event::Prompt(prompt::words(typed).unwrap_or_default())]
            }
            "agent_message" | "AgentMessage" => vec![Event::Answer(text.into_owned())],
            "Plan" => {
                // Its approval may be still to come.
                rows.keep();
                Vec::from_iter(self.approves.then(|| Event::Plan(text.into_owned(), None)))
            }
            "error" => vec![Event::ApiError(text.into_owned())],
            "task_complete" => {
                Vec::from_iter(payload.error.as_ref().map(|it| Event::ApiError(it.message.text().into())))
            }
            _ if &*payload.status == "declined" => Vec::new(),
            "exec_command_end" | "CommandExecution" => {
                let end = payload.exit_code.map_or(End::Stopped, ended);
                let folder = self.sieve.folder(&crate::text::from_file_url(&payload.cwd));
                vec![calls::run(&script(&payload.command), end, &payload.output.text(), folder)]
            }
            "patch_apply_end" | "FileChange" if payload.success.unwrap_or(&*payload.status == "completed") => {
                let edits = payload.changes.keys().rev().filter_map(|file| self.sieve.edit(file));
                edits.chain([Event::Call(Effort::Edited)]).collect()
            }
            "function_call" => self.call(&payload, rows, collector)?,
            _ => Vec::new(),
        };
        collector.take_all(json::time(&timestamp), events);
        Ok(())
    }

    fn call(&mut self, call: &Payload, rows: &mut Rows, collector: &mut Collector) -> io::Result<Vec<Event>> {
        let purpose = purpose(&call.name);
        let is_shell = purpose == Some(Purpose::Shell);
        collector.take(None, Event::Call(if is_shell { Effort::Ran } else { Effort::Called }));
        let Some(input) = purpose.and_then(|_| json::parse::<FunctionInput>(call.arguments.as_bytes())) else {
            return Ok(Vec::new());
        };
        let script = match &input.cmd {
            Value::Array(words) => script(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>()),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        let folder = self.sieve.folder(input.workdir.as_deref().unwrap_or_default());
        if is_shell && !collector.wants_run(&script, || &folder) {
            return Ok(Vec::new());
        }
        let result = self.results.row(&call.call_id, rows)?.and_then(json::parse::<RolloutRow>);
        let result = result.as_ref().map(|row| row.payload.output.text());
        let (header, output) =
            result.as_deref().map_or(("", ""), |it| it.split_once("\nOutput:\n").unwrap_or((it, "")));
        let field = |name: &str| header.lines().rev().find_map(|line| line.strip_prefix(name));
        let exit = field("Process exited with code ").or(field("Exit code: ")).and_then(number).map(ended);
        Ok(match &*call.name {
            "update_plan" => Vec::from_iter(self.sieve.todos(input.plan.iter().map(|it| (&*it.status, &*it.step)))),
            "request_user_input" => {
                let given = json::parse::<FunctionInput>(header.as_bytes()).unwrap_or_default().answers;
                let answered = input.plan.iter().rev().filter_map(|asked| Some((asked, given.get(&asked.id)?)));
                answered
                    .map(|(asked, given)| Event::Choice(format!("{} → {}", asked.step, given.answers.join(", "))))
                    .collect()
            }
            "write_stdin" => {
                self.polls.note(&input.session_id.to_string(), exit.unwrap_or(End::Pending), output);
                Vec::new()
            }
            _ => {
                let (end, output) = match (exit, field("Process running with session ID ")) {
                    (Some(end), _) => (end, output.to_owned()),
                    (_, Some(shell)) => self.polls.finish(shell, output),
                    _ if result.is_none() => (End::Pending, String::new()),
                    _ if header.contains("aborted") => (End::Stopped, String::new()),
                    // It was refused, or could not be started.
                    _ => return Ok(Vec::new()),
                };
                vec![calls::run(&script, end, &output, folder)]
            }
        })
    }
}

/// A command that Codex killed has a negative code, or that of `timeout`.
fn ended(code: i32) -> End {
    if code == -1 || code == 124 { End::Stopped } else { End::Exit(code) }
}

/// What a shell was given to run, or else the words as one line.
fn script(words: &[impl std::ops::Deref<Target = str>]) -> String {
    match words {
        [_, .., flag, script] if ["-c", "-lc", "-Command", "/c"].contains(&&**flag) => script.to_string(),
        _ => shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default(),
    }
}
