//! The parts of a rollout's rows that we use. Whatever is not named here is skipped.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::agents::rows::json::{Content, Text};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RolloutRow<'a> {
    #[serde(borrow)]
    pub timestamp: Text<'a>,
    pub payload: Payload<'a>,
}

/// An event, a response item or an event's item. Their fields do not clash.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
    pub item: Option<Box<Payload<'a>>>,
    pub error: Option<Box<Payload<'a>>>,
    #[serde(alias = "content", alias = "text")]
    pub message: Content<'a>,
    pub command: Vec<Text<'a>>,
    pub cwd: Text<'a>,
    #[serde(alias = "aggregated_output")]
    pub output: Content<'a>,
    pub exit_code: Option<i32>,
    pub status: Text<'a>,
    pub success: Option<bool>,
    pub changes: BTreeMap<String, IgnoredAny>,
    pub name: Text<'a>,
    pub call_id: Text<'a>,
    /// JSON, in a string.
    pub arguments: Text<'a>,
    pub num_turns: usize,
    pub info: Option<TokenInfo>,
}

#[derive(Deserialize)]
pub(super) struct TokenInfo {
    pub last_token_usage: TokenCount,
    pub model_context_window: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct TokenCount {
    pub input_tokens: u64,
}

/// The arguments of the functions that we follow, and the answers to questions.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FunctionInput {
    #[serde(alias = "command")]
    pub cmd: serde_json::Value,
    pub workdir: Option<String>,
    pub session_id: serde_json::Value,
    #[serde(alias = "questions")]
    pub plan: Vec<ListItem>,
    pub answers: BTreeMap<String, ListItem>,
}

/// A step of a plan, a question or its answers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ListItem {
    pub id: String,
    #[serde(alias = "question")]
    pub step: String,
    pub status: String,
    pub answers: Vec<String>,
}

/// The first row.
#[derive(Default, Deserialize)]
pub(super) struct MetaRow {
    pub payload: ThreadMeta,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ThreadMeta {
    pub id: String,
    pub cwd: String,
    pub forked_from_id: Option<String>,
    /// In a subagent's file, where the copy of its parent's rows ends.
    pub subagent_history_start_ordinal: Option<u64>,
    pub history_base: Option<HistoryBase>,
}

/// The part of an earlier file that this one goes on from.
#[derive(Deserialize)]
pub(super) struct HistoryBase {
    pub thread_id: String,
    pub end_byte_offset: u64,
}
