//! What tells the sort of a line without parsing it.

use crate::activity::Effort;
use crate::agents::rows::json::Key;

/// The tools that we follow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FollowedTool {
    Shell,
    Edit,
    TodoWrite,
    TaskCreate,
    TaskUpdate,
    Question,
    /// It starts a subagent.
    Agent,
    /// It shows what a background command has printed.
    Output,
    Read,
    /// An MCP server's, which may be a shell or an editor.
    Foreign,
    Plan,
}

impl FollowedTool {
    pub fn named(name: &str) -> Option<FollowedTool> {
        Some(match name {
            "Bash" | "PowerShell" => FollowedTool::Shell,
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => FollowedTool::Edit,
            "TodoWrite" => FollowedTool::TodoWrite,
            "TaskCreate" => FollowedTool::TaskCreate,
            "TaskUpdate" => FollowedTool::TaskUpdate,
            "AskUserQuestion" => FollowedTool::Question,
            "ExitPlanMode" => FollowedTool::Plan,
            "Agent" | "Task" => FollowedTool::Agent,
            "TaskOutput" | "BashOutput" => FollowedTool::Output,
            "Read" => FollowedTool::Read,
            _ if name.starts_with("mcp__") => FollowedTool::Foreign,
            _ => return None,
        })
    }

    pub fn work(self) -> Effort {
        match self {
            FollowedTool::Shell => Effort::Ran,
            FollowedTool::Edit => Effort::Edited,
            _ => Effort::Called,
        }
    }
}

/// What is looked for in lines that are not parsed.
pub(super) struct Keys {
    pub result: Key,
    pub call: Key,
    pub name: Key,
    pub command: Key,
    pub rerun: Key,
    pub file: Key,
    pub cwd: Key,
    pub user: Key,
    pub assistant: Key,
    pub text: Key,
    pub queued: Key,
    pub queue: Key,
    pub feedback: Key,
    pub uuid: Key,
}

/// What stands before the words that a user types when refusing a call.
pub(super) const FEEDBACK: &str = "To tell you how to proceed, the user said:";

impl Keys {
    pub fn new() -> Self {
        Keys {
            result: Key::new("\"tool_use_id\""),
            call: Key::new("\"tool_use\""),
            name: Key::new("\"name\""),
            rerun: Key::new("\"rerun\""),
            command: Key::new("\"command\""),
            file: Key::new("_path\""),
            cwd: Key::new("\"cwd\""),
            user: Key::new("\"user\""),
            assistant: Key::new("\"assistant\""),
            text: Key::new("\"text\""),
            queued: Key::new("\"queued_command\""),
            queue: Key::new("\"queue-operation\""),
            feedback: Key::new(FEEDBACK),
            uuid: Key::new("\"uuid\""),
        }
    }
}

/// Whether a line opens by naming a type that is no message. Some of these hold copies of messages.
pub(super) fn is_bookkeeping(head: &[u8]) -> bool {
    let kinds: [&[u8]; 4] = [b"user\"", b"assistant\"", b"attachment\"", b"system\""];
    head.strip_prefix(b"{\"type\":\"").is_some_and(|kind| !kinds.iter().any(|known| kind.starts_with(known)))
}
