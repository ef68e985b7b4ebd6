//! What a client's reader makes of its rows.

use std::path::PathBuf;

use super::{Command, Effort};

/// One thing that happened in a session. Readers give them newest first, and only those of the live branch.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// What the user typed to start a turn, without the host's text. Empty if a turn began without words.
    Prompt(String),
    /// What the user typed while the model was at work.
    Queued(String),
    /// What the user said in refusing or approving a call.
    Feedback(String),
    /// A question that the model asked with a tool, and the user's answer.
    Choice(String),
    /// Text that the model wrote.
    Answer(String),
    /// An API error, such as a usage limit, that came in place of a reply.
    ApiError(String),
    /// The model called a tool. It is told of every call, even one that is not wanted as a run or an edit.
    Call(Effort),
    /// A command, and the folder that it started in.
    Run(Command, PathBuf),
    /// A file that was changed, and the folder that its path starts from.
    Edit(PathBuf, PathBuf),
    /// The same, where only its comments or its layout changed.
    Retouch(PathBuf, PathBuf),
    /// What a subagent answered.
    Report(String),
    /// A plan that the user approved, and its file.
    Plan(String, Option<PathBuf>),
    /// To-do items that are still open at the end of the session, in their order.
    Todos(Vec<String>),
    Compaction,
    Usage(Usage),
}

/// The size of the main conversation's context at one reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// With those read from the cache.
    pub tokens: u64,
    /// How many fit, if the transcript tells.
    pub window: Option<u64>,
}
