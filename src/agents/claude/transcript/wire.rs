//! The parts of a transcript's lines that we use. Whatever is not named here is skipped.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::agents::rows::json::{self, Content, Text};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Line<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    timestamp: Text<'a>,
    pub uuid: Text<'a>,
    parent_uuid: Text<'a>,
    logical_parent_uuid: Text<'a>,
    pub cwd: Text<'a>,
    pub message: WireMessage<'a>,
    pub attachment: Attachment<'a>,
    pub origin: Option<WireOrigin<'a>>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    pub tool_denial_kind: Text<'a>,
    pub tool_call_ended: Text<'a>,
    pub tool_use_result: Option<&'a RawValue>,
    /// Of the message queue: what happened, and to which message.
    pub operation: Text<'a>,
    pub content: Content<'a>,
    /// Of the prompt that opens a session with a plan: the plan, and what the user said in approving it.
    pub plan_content: Text<'a>,
    pub plan_feedback: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WireMessage<'a> {
    #[serde(borrow)]
    pub content: Content<'a>,
    pub id: Text<'a>,
    pub model: Text<'a>,
    pub usage: Option<ReplyUsage>,
}

#[derive(Deserialize)]
pub(super) struct ReplyUsage {
    pub input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
}

/// With a prompt, it is a message that was queued during a turn.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Attachment<'a> {
    #[serde(borrow)]
    pub prompt: Content<'a>,
    pub origin: Option<WireOrigin<'a>>,
    pub is_meta: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WireOrigin<'a> {
    #[serde(borrow)]
    pub kind: Text<'a>,
}

/// The arguments of the tools that we follow.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Input<'a> {
    #[serde(borrow)]
    pub command: Text<'a>,
    pub run_in_background: bool,
    /// In place of a command, the mark of an earlier one to run again.
    pub rerun: Text<'a>,
    #[serde(alias = "notebook_path")]
    pub file_path: Text<'a>,
    pub todos: Vec<Input<'a>>,
    pub old_string: Text<'a>,
    pub new_string: Text<'a>,
    #[serde(rename = "taskId", alias = "task_id", alias = "bash_id")]
    pub task_id: Text<'a>,
    #[serde(alias = "content")]
    pub subject: Text<'a>,
    pub status: Text<'a>,
    pub plan: Text<'a>,
    #[serde(rename = "planFilePath")]
    pub plan_file_path: Text<'a>,
}

/// What the client noted about a tool's result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details<'a> {
    pub interrupted: bool,
    #[serde(borrow)]
    pub background_task_id: Text<'a>,
    pub persisted_output_path: Text<'a>,
    /// The client's reason to call an exit code of 1 no error, such as "No matches found".
    pub return_code_interpretation: Text<'a>,
    pub answers: serde_json::Map<String, serde_json::Value>,
    pub plan: Text<'a>,
    pub file_path: Text<'a>,
}

impl<'a> Line<'a> {
    /// `None` for a line that is damaged, half written or of another shape.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        json::parse(bytes)
    }

    pub fn time(&self) -> Option<DateTime<Utc>> {
        json::time(&self.timestamp)
    }

    /// The line that this one follows, across a compaction too. Empty for the first.
    pub fn parent(&self) -> &str {
        if self.parent_uuid.is_empty() { &self.logical_parent_uuid } else { &self.parent_uuid }
    }

    /// Whether nothing says that the host or another agent sent this message.
    pub fn is_human(&self) -> bool {
        [&self.origin, &self.attachment.origin].into_iter().flatten().all(|origin| &*origin.kind == "human")
    }

    /// Whether the model wrote this line, in the main conversation.
    pub fn is_reply(&self) -> bool {
        let is_synthetic = &*self.message.model == "<synthetic>" || self.is_api_error_message;
        &*self.kind == "assistant" && !self.is_sidechain && !is_synthetic
    }
}
