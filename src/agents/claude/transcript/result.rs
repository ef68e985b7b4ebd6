//! How a tool call ended, from the way the client words its result.

use chrono::{DateTime, Utc};

use super::later;
use super::wire::{Details, Line};
use crate::activity::{Command, End};
use crate::agents::prompt::element;
use crate::agents::rows::json::{ContentBlock, decode, number};

/// Starts of the errors for calls that were never run.
const REFUSALS: [&str; 6] =
    ["<tool_use_error>", "Permission ", "The user doesn't want", "Claude requested permissions", "Hook ", "PreToolUse"];

const BACKGROUND: [&str; 3] =
    ["Command running in background", "Command did not complete within", "Command was manually backgrounded"];

/// A call's result.
#[derive(Default)]
pub(super) struct CallResult {
    pub is_error: bool,
    /// `None` if it never ran.
    pub end: Option<End>,
    pub output: String,
    pub is_cut: bool,
    /// When it came.
    pub at: Option<DateTime<Utc>>,
    /// The id of a command that went on in the background, and the file that holds an output.
    pub task: String,
    pub output_file: Option<String>,
    /// Each question that the user answered, with the answer.
    pub answers: Vec<String>,
    /// The plan that the user approved, and its file.
    pub plan: String,
    pub file: String,
}

impl CallResult {
    pub fn pending() -> Self {
        CallResult { end: Some(End::Pending), ..CallResult::default() }
    }

    pub fn of(line: &Line, block: &ContentBlock) -> Self {
        let details: Details = decode(line.tool_use_result);
        let text = block.content.text();
        let is_error = block.is_error == Some(true);
        let opens = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let was_stopped = details.interrupted
            || &*line.tool_call_ended == "stopped_during_run"
            || is_error && text.lines().take(2).any(|line| line.starts_with("Command timed out"))
            || is_error && text.contains("[Request interrupted by user");
        let exit = text.trim_start_matches("Error: ").strip_prefix("Exit code ").and_then(number);
        let end = match exit {
            _ if was_stopped => Some(End::Stopped),
            Some(code) if is_error => Some(End::Exit(code)),
            _ if is_error && (!line.tool_denial_kind.is_empty() || opens(&REFUSALS)) => None,
            _ if is_error => Some(End::Exit(1)),
            _ if !details.background_task_id.is_empty() || opens(&BACKGROUND) => Some(End::Pending),
            _ if !details.return_code_interpretation.is_empty() => Some(End::Unrecorded),
            _ => Some(End::Exit(0)),
        };
        let is_elsewhere = end == Some(End::Pending) || text.contains("<persisted-output>");
        let named = text.lines().take(4).filter(|_| is_elsewhere).chain([&*details.persisted_output_path]);
        let output_file = named.filter_map(later::output_file).last().map(str::to_owned);
        let id = is_elsewhere.then(|| text.split_once("ID: ")).flatten();
        let id = id.and_then(|(_, rest)| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        let task = output_file.as_deref().map(later::id_of).or(id).unwrap_or_default().to_owned();
        let is_cut = text.starts_with("<persisted-output>") || text.contains(" truncated] ...");
        let answers =
            details.answers.iter().filter_map(|(asked, answer)| Some(format!("{asked} → {}", answer.as_str()?)));
        let (plan, file) = (details.plan.to_owned(), details.file_path.to_owned());
        CallResult {
            is_error,
            end,
            output: once(&text).to_owned(),
            is_cut,
            at: line.time(),
            task,
            output_file,
            answers: answers.collect(),
            plan,
            file,
        }
    }

    /// `None` if it never ran.
    pub fn command(self, script: &str) -> Option<Command> {
        Some(Command { script: script.to_owned(), end: self.end?, output: self.output, is_cut: self.is_cut })
    }
}

/// Older clients give a failed command's output twice, which would double its counts.
fn once(text: &str) -> &str {
    let Some((_, output)) = text.split_once('\n').filter(|_| text.starts_with("Exit code ")) else { return text };
    let output = output.trim();
    let (first, second) = output.split_at(output.floor_char_boundary(output.len() / 2));
    if first.trim() == second.trim() { first } else { text }
}

/// The call that a notice about a background command is for, and how the command ended.
pub(super) fn notified(message: &str) -> Option<(String, End)> {
    let notice = element(message, "task-notification")?;
    let code = element(notice, "summary").and_then(|summary| number(summary.rsplit_once("exit code ")?.1));
    let end = match element(notice, "status")? {
        "completed" => End::Exit(code.unwrap_or(0)),
        "failed" => End::Exit(code.unwrap_or(1)),
        "killed" | "stopped" => End::Stopped,
        _ => return None,
    };
    Some((element(notice, "tool-use-id")?.to_owned(), end))
}
