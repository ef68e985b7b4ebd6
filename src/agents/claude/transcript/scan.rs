//! One pass over one transcript file, from its end.
//!
//! Only the last of each edit and command matters, so going backwards lets most lines be judged by a few searches and
//! never parsed. A tool's result is parsed only when its call turns out to be wanted.

use std::cell::Cell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::Range;
use std::path::Path;

use chrono::{DateTime, Utc};

use super::keys::{FEEDBACK, Keys, Tool, is_bookkeeping};
use super::lines::{LONG, Lines};
use super::result::{self, OUTPUT_END, Outcome, TEXT_END, ends};
use super::wire::{Block, Input, Line, decode};
use crate::activity::{Action, Activity, Command, End, Prompt, Step, UNDATED};
use crate::agents::prompt::{self, element};
use crate::audit::runs;

/// How many of the latest commands are kept whatever they are.
const RECENT_COMMANDS: usize = 40;
/// How many of each are looked at: commands that could be evidence, edited files, and calls to other tools.
const MOST_CALLS: usize = 200;
/// How many of the latest messages are read, and how many of the earliest beyond those.
const LATEST_MESSAGES: usize = 2000;
const EARLIEST_MESSAGES: usize = 100;
/// Once the latest messages come to this many bytes, long ones are passed over.
const LATEST_BYTES: usize = 512 * 1024;
/// The search for evidence ends after this many commands that only mention a runner.
const MOST_LOOK_ALIKES: usize = 5000;
/// How many other results may lie between a call and its own.
const RESULTS_IN_FLIGHT: usize = 256;

/// What a pass has found so far, newest first.
#[derive(Default)]
struct Scan {
    found: Activity,
    hasher: RandomState,
    /// Hashes of the edits and commands that a later one has settled.
    settled: HashSet<u64>,
    /// The hash of a call's id, and where its result is.
    results: VecDeque<(u64, Range<u64>)>,
    /// How background commands ended, by call.
    notices: HashMap<String, End>,
    /// The output of a command that the user ran, until the command is met.
    shell_output: Option<String>,
    /// The last status and subject of each task.
    tasks: HashMap<String, (String, String)>,
    has_todos: bool,
    has_reply: bool,
    commands: usize,
    /// How many older commands were parsed and turned out to be no evidence.
    look_alikes: Cell<usize>,
    edits: usize,
    other_calls: usize,
    messages: usize,
    message_bytes: usize,
    /// The time of the line after this one.
    later: Option<DateTime<Utc>>,
}

/// What the file at `path` tells, oldest first. Of a subagent's, only the steps mean anything.
pub(super) fn file(path: &Path, keys: &Keys) -> io::Result<Activity> {
    let mut lines = Lines::open(path, u64::MAX)?;
    let mut scan = Scan::default();
    let mut earliest = VecDeque::new();
    let mut first_with_folder = None;
    while let Some(range) = lines.previous()? {
        let head = lines.head(&range)?;
        // Of a long result, the id at its start is all that is needed for now.
        if is_bookkeeping(head) || range.end - range.start > LONG && scan.note_results(head, &range, keys) > 0 {
            continue;
        }
        let bytes = lines.bytes(range.clone())?;
        let results = scan.note_results(bytes, &range, keys);
        let is_call = results == 0 && keys.call.is_in(bytes);
        let is_message = match results {
            0 => !is_call && (keys.user.is_in(bytes) || keys.queued.is_in(bytes)),
            _ => keys.feedback.is_in(&bytes[..bytes.len().min(1024)]),
        };
        let is_late = scan.messages < LATEST_MESSAGES && (scan.message_bytes < LATEST_BYTES || bytes.len() < TEXT_END);
        if is_message && !is_late {
            push_bounded(&mut earliest, range.clone(), EARLIEST_MESSAGES);
        } else if is_message {
            earliest.clear();
            Line::parse(bytes).inspect(|line| scan.message(line));
        } else if is_call && scan.wants_call(bytes, keys) || results == 0 && scan.wants_answer(bytes, keys) {
            let bytes = bytes.to_vec(); // Its results are read through the same buffers.
            if let Some(line) = Line::parse(&bytes) {
                scan.reply(&line, &mut lines)?;
            }
        }
        if is_message || is_call {
            first_with_folder = Some(range);
        }
    }
    for range in earliest {
        Line::parse(lines.bytes(range)?).inspect(|line| scan.message(line));
    }
    let mut found = scan.found;
    if let Some(range) = first_with_folder {
        found.launch = keys.cwd.values(lines.bytes(range)?).last().map(|folder| super::launch(Path::new(&*folder)));
    } else if found.last_answer.is_none() {
        return Err(io::Error::other("it holds no message in Claude Code's format"));
    }
    found.prompts.reverse();
    found.steps.reverse();
    found.todos.reverse();
    Ok(found)
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}

impl Scan {
    /// Remembers where the results in a line are, and counts them.
    fn note_results(&mut self, bytes: &[u8], range: &Range<u64>, keys: &Keys) -> usize {
        let ids = keys.result.values(bytes).map(|id| self.hasher.hash_one(&*id));
        ids.map(|id| push_bounded(&mut self.results, (id, range.clone()), RESULTS_IN_FLIGHT)).count()
    }

    fn wants_answer(&self, bytes: &[u8], keys: &Keys) -> bool {
        self.found.last_answer.is_none() && keys.assistant.is_in(bytes) && (!self.has_reply || keys.text.is_in(bytes))
    }

    fn wants_call(&self, bytes: &[u8], keys: &Keys) -> bool {
        keys.name.values(bytes).filter_map(|name| Tool::named(&name)).any(|tool| match tool {
            Tool::Shell if !self.seeks_commands() => false,
            Tool::Shell => keys.command.values(bytes).any(|script| {
                self.wants_command(&script, || keys.cwd.values(bytes).last().unwrap_or_default().to_owned())
            }),
            Tool::Edit => keys.file.values(bytes).any(|path| self.wants_edit(&path)),
            Tool::TodoWrite if self.has_todos => false,
            _ => self.other_calls < MOST_CALLS,
        })
    }

    fn seeks_commands(&self) -> bool {
        self.commands < MOST_CALLS && self.look_alikes.get() < MOST_LOOK_ALIKES
    }

    fn wants_command(&self, script: &str, folder: impl FnOnce() -> String) -> bool {
        let is_recent = self.commands < RECENT_COMMANDS;
        let is_evidence = || {
            let found = runs::is_evidence(&ends(script, TEXT_END));
            self.look_alikes.update(|count| count + usize::from(!found));
            found
        };
        (is_recent || self.seeks_commands() && runs::may_be_evidence(script))
            && !self.settled.contains(&self.hasher.hash_one((script, &*folder())))
            && (is_recent || is_evidence())
    }

    fn wants_edit(&self, path: &str) -> bool {
        self.edits < MOST_CALLS && !path.is_empty() && !self.settled.contains(&self.hasher.hash_one(path))
    }

    fn time(&mut self, line: &Line) -> DateTime<Utc> {
        self.later = line.time().or(self.later);
        self.later.unwrap_or(UNDATED)
    }

    fn step(&mut self, line: &Line, action: Action) {
        let at = self.time(line);
        self.found.steps.push(Step { at, folder: (*line.cwd).into(), action });
    }

    fn prompt(&mut self, line: &Line, text: &str) {
        let at = self.time(line);
        if !line.is_sidechain && !text.is_empty() {
            let text = ends(text, TEXT_END);
            self.message_bytes += text.len();
            self.found.prompts.push(Prompt { at, text });
        }
    }

    /// Takes in a line in the user's name.
    fn message(&mut self, line: &Line) {
        self.messages += 1;
        let (content, origin) = match &*line.kind {
            "user" => (&line.message.content, &line.origin),
            "attachment" => (&line.attachment.prompt, &line.attachment.origin),
            _ => return,
        };
        for refusal in content.blocks.iter().filter(|block| block.is_error == Some(true)) {
            let text = refusal.content.text();
            if let Some((_, feedback)) = text.split_once(FEEDBACK).filter(|_| text.starts_with("The user ")) {
                self.prompt(line, &prompt::words(feedback).unwrap_or_default());
            }
        }
        let text = content.text();
        self.notices.extend(text.contains("<task-notification>").then(|| result::notified(&text)).flatten());
        if text.starts_with("<bash-") {
            return self.user_command(line, &text);
        }
        let is_human = origin.as_ref().is_none_or(|origin| &*origin.kind == "human");
        if is_human && !line.is_meta && !line.attachment.is_meta && !line.is_compact_summary {
            self.prompt(line, &content.texts().filter_map(prompt::words).collect::<Vec<_>>().join("\n"));
        }
    }

    /// Takes in a command that the user ran with `!`, or its output, which is on the line after it.
    fn user_command(&mut self, line: &Line, text: &str) {
        let Some(script) = element(text, "bash-input") else {
            let streams = ["bash-stdout", "bash-stderr"].map(|tag| element(text, tag).unwrap_or_default());
            self.shell_output = Some(ends(&streams.join("\n"), OUTPUT_END));
            return;
        };
        let output = self.shell_output.take().unwrap_or_default();
        if self.wants_command(script, || line.cwd.to_owned()) {
            self.commands += 1;
            let command = Command { script: ends(script, TEXT_END), end: End::Unrecorded, output, is_cut: false };
            self.step(line, Action::Run(command));
        }
    }

    /// Takes in a line in the model's name.
    fn reply(&mut self, line: &Line, lines: &mut Lines) -> io::Result<()> {
        if &*line.kind != "assistant" {
            return Ok(());
        }
        let text = line.message.content.text();
        let text = Some(ends(text.trim(), TEXT_END)).filter(|text| !text.is_empty());
        if line.is_reply() {
            self.has_reply = true;
            self.found.last_answer = self.found.last_answer.take().or(text);
        } else if line.is_api_error_message && !line.is_sidechain && !self.has_reply {
            self.found.api_error = self.found.api_error.take().or(text);
        }
        for block in line.message.content.blocks.iter().rev() {
            if let Some(tool) = Tool::named(&block.name) {
                self.call(tool, block, line, lines)?;
            }
        }
        Ok(())
    }

    fn call(&mut self, tool: Tool, call: &Block, line: &Line, lines: &mut Lines) -> io::Result<()> {
        let input: Input = decode(call.input);
        match tool {
            Tool::Shell if !input.command.is_empty() && self.wants_command(&input.command, || line.cwd.to_owned()) => {
                self.commands += 1;
                let mut outcome = self.outcome(call, lines)?;
                if outcome.end == Some(End::Pending) || input.run_in_background && !outcome.is_error {
                    let end = self.notices.get(&*call.id).copied().unwrap_or(End::Pending);
                    outcome = Outcome { end: Some(end), is_cut: true, ..Outcome::pending() };
                }
                if let Some(command) = outcome.command(&input.command) {
                    if command.end != End::Stopped {
                        self.settled.insert(self.hasher.hash_one((&*input.command, &*line.cwd)));
                    }
                    self.step(line, Action::Run(command));
                }
            }
            Tool::Edit if self.wants_edit(&input.file_path) => {
                self.edits += 1;
                if !self.outcome(call, lines)?.is_error {
                    self.settled.insert(self.hasher.hash_one(&*input.file_path));
                    self.step(line, Action::Edit((*input.file_path).into()));
                }
            }
            Tool::Shell | Tool::Edit => {}
            _ => {
                self.other_calls += 1;
                let outcome = self.outcome(call, lines)?;
                for answer in outcome.answers.iter().rev() {
                    self.prompt(line, answer);
                }
                if !outcome.is_error && !line.is_sidechain {
                    self.plan(tool, &input, &outcome.output);
                }
            }
        }
        Ok(())
    }

    /// Takes in a change to the to-do list.
    fn plan(&mut self, tool: Tool, input: &Input, output: &str) {
        let is_open = |status: &str| !["completed", "deleted", "cancelled"].contains(&status);
        match tool {
            Tool::TodoWrite if !self.has_todos => {
                self.has_todos = true;
                let open = input.todos.iter().rev().filter(|todo| is_open(&todo.status));
                self.found.todos.extend(open.map(|todo| todo.subject.to_owned()));
            }
            Tool::TaskUpdate => {
                let (status, subject) = self.tasks.entry(input.task_id.to_owned()).or_default();
                for (last, given) in [(status, &input.status), (subject, &input.subject)] {
                    if last.is_empty() {
                        last.push_str(given);
                    }
                }
            }
            Tool::TaskCreate => {
                let id = output.split_once('#').and_then(|(_, rest)| result::number(rest));
                let (status, subject) = id.and_then(|id| self.tasks.remove(&id.to_string())).unwrap_or_default();
                if is_open(&status) {
                    self.found.todos.push(if subject.is_empty() { input.subject.to_owned() } else { subject });
                }
            }
            _ => {}
        }
    }

    fn outcome(&self, call: &Block, lines: &mut Lines) -> io::Result<Outcome> {
        let id = self.hasher.hash_one(&*call.id);
        let Some((_, range)) = self.results.iter().rfind(|(result, _)| *result == id) else {
            return Ok(Outcome::pending());
        };
        let outcome = Line::parse(lines.bytes(range.clone())?).and_then(|line| {
            let block = line.message.content.blocks.iter().find(|block| *block.tool_use_id == *call.id)?;
            Some(Outcome::of(&line, block))
        });
        Ok(outcome.unwrap_or_else(Outcome::pending))
    }
}
