//! The JSON that clients send to a hook and take from it. Loose on the way in, since every client differs a little.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Debug, Deserialize)]
pub struct HookEvent<'a> {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub source: Option<String>,
    /// Left raw: it is decoded only for a first message, and may hold half a surrogate pair.
    #[serde(borrow)]
    pub prompt: Option<&'a RawValue>,
    pub permission_mode: Option<String>,
    pub agent_id: Option<String>,
    pub tool_name: Option<String>,
    #[serde(borrow)]
    pub tool_input: Option<&'a RawValue>,
    pub stop_hook_active: Option<bool>,
    pub context_window: Option<ContextWindow>,

    // Cursor
    pub cursor_version: Option<String>,
    conversation_id: Option<String>,
    pub workspace_roots: Option<Vec<PathBuf>>,

    // VS Code
    #[serde(rename = "hookEventName")]
    pub vscode_event_name: Option<String>,
    #[serde(rename = "sessionId")]
    vscode_session_id: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct ContextWindow {
    pub context_window_size: Option<u64>,
}

/// The events that we act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    TurnEnd,
    /// The session ended, or an API error ended its turn.
    Halt,
}

impl HookEvent<'_> {
    pub fn name(&self) -> Option<&str> {
        self.hook_event_name.as_deref().or(self.vscode_event_name.as_deref())
    }

    pub fn session(&self) -> Option<&str> {
        let names = [&self.session_id, &self.conversation_id, &self.vscode_session_id];
        names.into_iter().flatten().map(String::as_str).find(|id| !id.is_empty())
    }

    pub fn moment(&self) -> Option<Moment> {
        Some(match self.name()? {
            "SessionStart" | "sessionStart" => Moment::Start,
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => Moment::Prompt,
            "PreToolUse" => Moment::BeforeTool,
            "PostToolUse" => Moment::AfterTool,
            "Stop" => Moment::TurnEnd,
            "SessionEnd" | "StopFailure" => Moment::Halt,
            _ => return None,
        })
    }

    /// The prompt; empty if it is not text.
    pub fn prompt_text(&self) -> String {
        self.prompt.and_then(|raw| serde_json::from_str(&crate::text::mend_json(raw.get())).ok()).unwrap_or_default()
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookOutput<'a> {
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    pub go_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook_specific_output: Option<Specific<'a>>,
    /// Cursor's form.
    #[serde(rename = "additional_context", skip_serializing_if = "Option::is_none")]
    pub cursor_context: Option<String>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Specific<'a> {
    pub hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<serde_json::Map<String, serde_json::Value>>,
}
