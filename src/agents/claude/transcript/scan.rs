//! Turns the lines of one transcript file into events, from its end.
//!
//! Most lines are judged by a few searches and never parsed. A result is parsed only when its call is wanted.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::Path;

use chrono::{DateTime, Utc};

use super::branch::LiveBranch;
use super::foreign::{self, ForeignInput};
use super::keys::{FEEDBACK, FollowedTool, Keys, is_bookkeeping};
use super::later::{self, LaterLooks};
use super::plan;
use super::queue::Queue;
use super::result::{self, CallResult};
use super::todos::TodoList;
use super::wire::{Input, Line};
use crate::activity::{Collector, Command, Effort, End, Event};
use crate::agents::prompt::{self, element};
use crate::agents::rows::json::{ContentBlock, decode};
use crate::agents::rows::{LONG, Results, Rows};
use crate::audit::runs::essence;

struct Scan<'a> {
    collector: &'a mut Collector,
    keys: &'a Keys,
    results: Results,
    /// How background commands ended, by call.
    notices: HashMap<String, End>,
    /// The output of a command that the user ran, until the command is met.
    shell_output: Option<String>,
    looks: LaterLooks,
    todos: TodoList,
    queue: Queue,
    planned_in: Option<String>,
}

/// What a file tells beside its events.
pub(super) struct Scanned {
    /// When the turns that were rewound took place.
    pub rewound: Vec<Range<DateTime<Utc>>>,
    /// The file name of the transcript that made the plan with which this one opens.
    pub planned_in: Option<String>,
}

/// Gives `collector` the events of the live branch.
pub(super) fn file(mut rows: Rows, keys: &Keys, collector: &mut Collector) -> io::Result<Scanned> {
    let (results, notices, looks, todos, queue) = Default::default();
    let mut scan =
        Scan { collector, keys, results, notices, looks, shell_output: None, todos, queue, planned_in: None };
    let mut branch = LiveBranch::default();
    let mut has_message = false;
    // Holds a line while others are read through the same buffers.
    let mut held = Vec::new();
    while let Some(row) = rows.next(scan.collector)? {
        let head = rows.head(&row)?;
        // Of a long result, the id at its start is all that is needed for now.
        let is_aside = is_bookkeeping(head) && !head.starts_with(b"{\"type\":\"queue-operation");
        if is_aside || row.end - row.start > LONG && scan.note_results(head, &row) > 0 {
            continue;
        }
        let bytes = rows.bytes(row.clone())?;
        let results = scan.note_results(bytes, &row);
        let is_call = results == 0 && keys.call.is_in(bytes);
        let is_message = match results {
            0 => !is_call && (keys.user.is_in(bytes) || keys.queued.is_in(bytes) || keys.queue.is_in(bytes)),
            _ => keys.feedback.is_in(&bytes[..bytes.len().min(1024)]),
        };
        let is_wanted = is_message || is_call && scan.note_calls(bytes) || results == 0 && scan.wants_answer(bytes);
        has_message |= is_wanted || is_call;
        if !is_wanted {
            continue;
        }
        bytes.clone_into(&mut held);
        rows.keep();
        let Some(line) = Line::parse(&held) else { continue };
        match &*line.kind {
            "assistant" => scan.reply(&line, &mut rows)?,
            "queue-operation" => {
                scan.queue.words(&line).into_iter().for_each(|words| scan.tell(&line, Event::Queued(words)));
            }
            _ => scan.message(&line),
        }
        if &*line.kind == "user" && results == 0 && !scan.collector.is_done() {
            branch.follow(&line, row.start, &mut rows, keys)?;
        }
    }
    if !has_message {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(Scanned { rewound: branch.rewound, planned_in: scan.planned_in })
}

impl Scan<'_> {
    /// Remembers where the results in a line are, and counts them.
    fn note_results(&mut self, bytes: &[u8], row: &Range<u64>) -> usize {
        self.keys.result.values(bytes).map(|id| self.results.note(&id, row)).count()
    }

    /// Tells the collector of the calls in a line, and whether any is worth parsing.
    fn note_calls(&mut self, bytes: &[u8]) -> bool {
        let (keys, mut work, mut is_wanted) = (self.keys, Effort::Called, false);
        for tool in keys.name.values(bytes).filter_map(|name| FollowedTool::named(&name)) {
            work = work.max(tool.work());
            let folder = || keys.cwd.values(bytes).last().unwrap_or_default();
            is_wanted |= match tool {
                FollowedTool::Shell if keys.rerun.is_in(bytes) => true,
                FollowedTool::Shell => keys
                    .command
                    .values(bytes)
                    .any(|script| self.collector.wants_run(&script, folder) || later::output_file(&script).is_some()),
                FollowedTool::Read => keys.file.values(bytes).any(|path| later::output_file(&path).is_some()),
                FollowedTool::Agent => self.collector.wants_report(),
                FollowedTool::Edit => keys.file.values(bytes).any(|path| self.collector.wants_edit(path)),
                FollowedTool::Question | FollowedTool::Plan | FollowedTool::Output | FollowedTool::Foreign => true,
                _ => self.todos.wants(tool),
            };
        }
        self.collector.take(None, Event::Call(work));
        is_wanted
    }

    fn wants_answer(&self, bytes: &[u8]) -> bool {
        self.collector.wants_answer() && self.keys.assistant.is_in(bytes) && self.keys.text.is_in(bytes)
    }

    /// Passes on an event. Of a subagent's line, only what it did counts.
    fn tell(&mut self, line: &Line, event: Event) {
        if !line.is_sidechain || matches!(event, Event::Run(..) | Event::Edit(..)) {
            self.collector.take(line.time(), event);
        }
    }

    /// Takes in a line in the user's name.
    fn message(&mut self, line: &Line) {
        let (content, said): (_, fn(String) -> Event) = match &*line.kind {
            "user" => (&line.message.content, Event::Prompt),
            "attachment" => (&line.attachment.prompt, Event::Queued),
            _ => return,
        };
        for refusal in content.blocks.iter().filter(|block| block.is_error == Some(true)) {
            let text = refusal.content.text();
            if let Some((_, feedback)) = text.split_once(FEEDBACK).filter(|_| text.starts_with("The user ")) {
                self.tell(line, Event::Feedback(prompt::words(feedback).unwrap_or_default()));
            }
        }
        let text = content.text();
        self.notices.extend(text.contains("<task-notification>").then(|| result::notified(&text)).flatten());
        if &*line.kind == "attachment" {
            self.queue.saw(&text);
        }
        if let Some((plan, planned_in)) = plan::opening(line, &text).filter(|_| !line.is_sidechain) {
            self.planned_in = planned_in.map(String::from);
            self.tell(line, Event::Feedback(line.plan_feedback.trim().to_owned()));
            self.tell(line, Event::Plan(plan.to_owned(), None));
        } else if text.starts_with("<bash-") {
            self.user_command(line, &text);
        } else if line.is_compact_summary {
            self.tell(line, Event::Compaction);
        } else if line.is_human() && !line.is_meta && !line.attachment.is_meta && !text.is_empty() {
            self.tell(line, said(content.texts().filter_map(prompt::words).collect::<Vec<_>>().join("\n")));
        }
    }

    /// Takes in a command that the user ran with `!`, or its output, which is on the line after it.
    fn user_command(&mut self, line: &Line, text: &str) {
        let Some(script) = element(text, "bash-input") else {
            let streams = ["bash-stdout", "bash-stderr"].map(|tag| element(text, tag).unwrap_or_default());
            self.shell_output = Some(streams.join("\n"));
            return;
        };
        let output = self.shell_output.take().unwrap_or_default();
        let command = Command { script: script.to_owned(), end: End::Unrecorded, output, is_cut: false };
        self.tell(line, Event::Run(command, (*line.cwd).into()));
    }

    /// Takes in a line in the model's name.
    fn reply(&mut self, line: &Line, rows: &mut Rows) -> io::Result<()> {
        for block in line.message.content.blocks.iter().rev() {
            if let Some(tool) = FollowedTool::named(&block.name) {
                self.call(tool, block, line, rows)?;
            }
        }
        let text = line.message.content.text().into_owned();
        if line.is_reply() {
            self.tell(line, Event::Answer(text));
        } else if line.is_api_error_message {
            self.tell(line, Event::ApiError(text));
        }
        Ok(())
    }

    fn call(&mut self, tool: FollowedTool, call: &ContentBlock, line: &Line, rows: &mut Rows) -> io::Result<()> {
        let input: Input = decode(call.input);
        let foreign = if tool == FollowedTool::Foreign { ForeignInput::of(call) } else { ForeignInput::default() };
        let (script, edited) = (foreign.script(), foreign.edited(&call.name));
        if tool == FollowedTool::Foreign && script.is_none() && edited.is_none() {
            return Ok(());
        }
        let result = self.result(call, rows)?;
        // A step is dated by its result, so that what it wrote itself is not later than it.
        let (at, folder) = (result.at.or(line.time()), Path::new(&*line.cwd).join(&foreign.cwd).components().collect());
        match tool {
            FollowedTool::Shell => {
                if let Some(file) = later::output_file(&input.command) {
                    self.looks.note(later::id_of(file), &result.output);
                }
                let script =
                    if input.rerun.is_empty() { input.command.to_owned() } else { format!("rerun {}", &*input.rerun) };
                let command = self.finished(call, &input, result).command(&script);
                self.collector.take_all(at, command.map(|command| Event::Run(command, folder)));
            }
            FollowedTool::Foreign if edited.is_none() => {
                let command = foreign::ended(result).command(&script.unwrap_or_default());
                self.collector.take_all(at, command.map(|command| Event::Run(command, folder)));
            }
            _ if result.is_error => {}
            FollowedTool::Edit | FollowedTool::Foreign => {
                let (file, old, new) = (edited.unwrap_or(&input.file_path), &input.old_string, &input.new_string);
                let is_cosmetic = !old.is_empty() && essence(file, old) == essence(file, new);
                self.collector.take(at, (if is_cosmetic { Event::Retouch } else { Event::Edit })(file.into(), folder));
            }
            FollowedTool::Output => self.looks.note(&input.task_id, &result.output),
            FollowedTool::Read => self.looks.note(later::id_of(&input.file_path), &result.output),
            FollowedTool::Agent => self.collector.take(at, Event::Report(result.output)),
            FollowedTool::Question => {
                result.answers.into_iter().rev().for_each(|answer| self.tell(line, Event::Choice(answer)))
            }
            _ if line.is_sidechain => {}
            FollowedTool::Plan => plan::approved(&input, result).into_iter().for_each(|plan| self.tell(line, plan)),
            FollowedTool::TodoWrite | FollowedTool::TaskCreate | FollowedTool::TaskUpdate => {
                let open = self.todos.opened(tool, &input, &result.output);
                self.tell(line, Event::Todos(open));
            }
        }
        Ok(())
    }

    /// A command's result, with what became known later of one that went on in the background or printed too much.
    fn finished(&mut self, call: &ContentBlock, input: &Input, mut result: CallResult) -> CallResult {
        let (end, output) = self.looks.outcome(&result.task, result.output_file.as_deref());
        if result.end == Some(End::Pending) || input.run_in_background && !result.is_error {
            let end = self.notices.get(&*call.id).copied().or(end).unwrap_or(End::Pending);
            result = CallResult { end: Some(end), is_cut: true, ..CallResult::pending() };
        }
        if let Some(output) = output {
            (result.output, result.is_cut) = output;
        }
        result
    }

    fn result(&self, call: &ContentBlock, rows: &mut Rows) -> io::Result<CallResult> {
        let result = self.results.row(&call.id, rows)?.and_then(Line::parse).and_then(|line| {
            let block = line.message.content.blocks.iter().find(|block| *block.tool_use_id == *call.id)?;
            Some(CallResult::of(&line, block))
        });
        Ok(result.unwrap_or_else(CallResult::pending))
    }
}
