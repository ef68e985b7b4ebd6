//! What a session did, as far as its transcript tells. It knows no client's format.

mod bookmark;
mod collect;
mod event;
mod steps;

use std::path::{Component, Path, PathBuf};

use chrono::{DateTime, Utc};

pub use bookmark::{Bookmark, Bookmarks, RowUse, Uptake, UsedRow};
pub use collect::Collector;
pub use event::{Event, Usage};
pub use steps::only_looks;

/// The time of an event that its transcript does not date.
pub const UNDATED: DateTime<Utc> = DateTime::UNIX_EPOCH;

/// Something that the user typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub at: DateTime<Utc>,
    pub text: String,
    pub kind: PromptKind,
    /// The last text that the model wrote before it. Known for the latest few hundred prompts, as is `answer`.
    pub question: Option<String>,
    /// The last text that the model wrote in its turn.
    pub answer: Option<String>,
    /// The most that the model did between it and the end of its turn.
    pub work: Effort,
}

/// How a prompt came to be typed. All but a request fall within a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PromptKind {
    #[default]
    Request,
    /// While the model was at work.
    Queued,
    /// In refusing or approving a call.
    Feedback,
    /// In answer to a question that the model asked with a tool. Its text has both.
    Choice,
}

/// What a model did with its tools, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    #[default]
    Nothing,
    /// It called a tool that is neither a shell nor an editor.
    Called,
    Ran,
    Edited,
}

/// A plan that the user approved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub at: DateTime<Utc>,
    pub text: String,
    /// Where the client keeps it.
    pub file: Option<PathBuf>,
}

/// Something that the session or one of its subagents did.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub at: DateTime<Utc>,
    /// The working folder; empty when unknown.
    pub folder: PathBuf,
    pub action: Action,
    /// Whether it is an edit of only comments or layout.
    pub is_cosmetic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Edit(PathBuf),
    Run(Command),
}

/// A shell command that was started.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub script: String,
    pub end: End,
    pub output: String,
    /// Whether part of the output is missing.
    pub is_cut: bool,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exit(i32),
    /// It ended, but its exit code was not recorded.
    Unrecorded,
    /// It was interrupted or timed out.
    Stopped,
    /// It is still running, or its result is not yet written.
    Pending,
}

/// The folder that a session was launched in.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    /// As the transcript spells it.
    pub written: PathBuf,
    /// Its canonical path; `None` if it is gone, as when the project has moved.
    pub real: Option<PathBuf>,
}

/// A session's doings, oldest first. Nothing in it is redacted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    /// The client that wrote the transcript, as people call it.
    pub client: &'static str,
    pub prompts: Vec<Prompt>,
    /// Of steps that repeat, only the last. Old commands that only looked at files are left out.
    pub steps: Vec<Step>,
    /// Whether a step's time is that of its result, and not of its call.
    pub dates_results: bool,
    /// Whether the oldest steps did not fit, so that a run may be missing.
    pub lacks_steps: bool,
    /// The last answers of subagents, if their own transcripts are not at hand.
    pub reports: Vec<(DateTime<Utc>, String)>,
    /// The plan that was approved last.
    pub plan: Option<Plan>,
    /// The ids of the sessions that it carries on from, the latest first, as when a plan's approval cleared the context.
    /// Their prompts and steps are included.
    pub continues: Vec<String>,
    /// The to-do items that are still open.
    pub todos: Vec<String>,
    /// The last text that the model wrote.
    pub last_answer: Option<String>,
    /// The few texts that it wrote before that.
    pub earlier_answers: Vec<String>,
    /// When the conversation was last compacted.
    pub compacted_at: Option<DateTime<Utc>>,
    /// The API error that came in place of the last reply.
    pub api_error: Option<String>,
    pub launch: Option<Launch>,
}

impl Activity {
    /// Whether there is nothing to rescue.
    pub fn is_empty(&self) -> bool {
        self.prompts.is_empty() && self.steps.is_empty() && self.plan.is_none()
    }

    /// `path` from the checkout at `root`, with `/` between its parts. `None` if it lies in another checkout or project.
    pub fn locate(&self, path: &Path, root: &Path) -> Option<String> {
        let launched = self.launch.as_ref().and_then(|launch| {
            Some(launch.real.as_deref().unwrap_or(root).join(path.strip_prefix(&launch.written).ok()?))
        });
        let path = launched.unwrap_or_else(|| root.join(path));
        let mut whole = Vec::with_capacity(16);
        for part in path.components() {
            match part {
                Component::ParentDir => drop(whole.pop_if(|last| matches!(last, Component::Normal(_)))),
                part => whole.push(part),
            }
        }
        let mut parts = whole.into_iter();
        root.components().all(|part| parts.next() == Some(part)).then_some(())?;
        let inside = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
        (!inside.starts_with(".claude/worktrees/") && !inside.starts_with(".worktrees/")).then_some(inside)
    }
}
