//! The terms in which a client's profile describes its hooks. Most follow Claude Code's JSON, so that is the default.

use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::limit::Limit;
use crate::system::host::variable;
use crate::text;

/// How a client's hooks behave.
pub struct Hooks {
    /// Whether this client sent the event, although `--client` has this value.
    pub recognises: fn(&HookEvent, Option<&str>) -> bool,
    /// Fills in what the client spells its own way, from the whole input.
    pub complete: for<'a> fn(&mut HookEvent<'a>, &'a str) -> Result<()>,
    /// The events that we act on.
    pub events: &'static [(&'static str, Moment)],
    /// The output for a reply to the event of this name; null for none.
    pub output: fn(&str, Reply) -> Value,
    /// What comes before the name of one of our tools, where the hook has to see their calls.
    pub tool_prefix: Option<&'static str>,
    /// The most of a hook's text that reaches the model whole.
    pub limit: Limit,
    /// Whether the model reads `<` and `>` as `&lt;` and `&gt;`.
    pub escapes: bool,
    pub loads: Loads,
    /// The pid of the window, where one process shows one session at a time.
    pub window: fn() -> Option<u32>,
    /// Whether an event follows each of the model's answers.
    pub tells_of_answers: bool,
    /// Whether an event follows an API error, such as a usage limit.
    pub tells_of_errors: bool,
    /// Whether an event marks a compaction. If not, a context that has shrunk does.
    pub tells_of_compactions: bool,
    /// What to record of an event and its whole input, where the client's transcript will not do.
    pub journal_row: Option<JournalWriter>,
    /// Whether nobody is watching the session.
    pub is_headless: fn() -> bool,
    /// The size within which it compacts, given the model's window. `None` is Claude Code's usual one.
    pub compaction_window: fn(Option<u64>) -> Option<u64>,
    /// How the hooks that 0.1.0 installed behave, if they differ.
    pub outdated: Option<&'static Hooks>,
}

type JournalWriter = fn(&HookEvent, &str, DateTime<Utc>) -> Option<String>;

/// When a hook's text is sure to reach the model, so that a handover may be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loads {
    AtStart,
    WithFirstPrompt,
    /// The hook only says what is waiting.
    Never,
}

/// What an event means to us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    TurnEnd,
    /// The conversation is being compacted, and the reply to this event reaches no model.
    Compaction,
    /// The session ended, or an API error ended its turn.
    Halt,
}

/// A hook's input, in Claude Code's terms. It is loose, since every client differs a little.
#[derive(Debug, Deserialize)]
pub struct HookEvent<'a> {
    pub hook_event_name: Option<String>,
    pub session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub source: Option<String>,
    /// Left raw: it is decoded only for a first message, and may hold half a surrogate pair.
    #[serde(borrow)]
    pub prompt: Option<&'a RawValue>,
    /// Why a session ends.
    #[serde(borrow)]
    pub reason: Option<&'a RawValue>,
    pub permission_mode: Option<String>,
    /// Set in a subagent.
    pub agent_id: Option<String>,
    pub tool_name: Option<String>,
    #[serde(borrow)]
    pub tool_input: Option<&'a RawValue>,
    pub stop_hook_active: Option<bool>,
    pub context_window: Option<ContextWindow>,

    // The marks of Cursor and VS Code, which also run the hooks of other clients.
    pub cursor_version: Option<String>,
    #[serde(rename = "hookEventName")]
    pub vscode_event_name: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct ContextWindow {
    pub context_window_size: Option<u64>,
}

/// A hook's reply, in no client's format.
#[derive(Debug)]
pub enum Reply {
    /// Text for the model, and a line for the user. Either may be empty.
    Say { model: String, user: String },
    /// The same at a turn's end, which keeps the model going.
    GoOn { model: String, user: String },
    /// Ends the turn before the model is called. The user reads it now, and the model with the next prompt.
    Halt(String),
    /// Lets a call to one of our tools run, with these arguments if they have changed.
    Call(Option<Map<String, Value>>),
}

impl Hooks {
    /// What is assumed of a client that we have not run: it speaks as Claude Code does, and may drop our text.
    pub const UNKNOWN: Hooks = Hooks {
        recognises: |_, _| false,
        complete: |_, _| Ok(()),
        events: &[
            ("SessionStart", Moment::Start),
            ("UserPromptSubmit", Moment::Prompt),
            ("PreToolUse", Moment::BeforeTool),
            ("PostToolUse", Moment::AfterTool),
            ("Stop", Moment::TurnEnd),
            ("StopFailure", Moment::Halt),
            ("SessionEnd", Moment::Halt),
        ],
        output: standard_output,
        tool_prefix: None,
        limit: Limit::HOOK,
        escapes: false,
        loads: Loads::Never,
        window: || None,
        tells_of_answers: true,
        tells_of_errors: false,
        tells_of_compactions: true,
        journal_row: None,
        is_headless: || false,
        compaction_window: |window| window,
        outdated: None,
    };

    pub fn moment(&self, name: &str) -> Option<Moment> {
        self.events.iter().find(|(known, _)| *known == name).map(|(_, moment)| *moment)
    }
}

impl<'a> HookEvent<'a> {
    pub fn name(&self) -> &str {
        self.hook_event_name.as_deref().unwrap_or_default()
    }

    pub fn session(&self) -> &str {
        self.session_id.as_deref().unwrap_or_default()
    }

    /// The launch folder. In Claude Code, `cwd` follows the model's `cd`.
    pub fn folder(&self) -> PathBuf {
        let cwd = || self.cwd.clone().filter(|cwd| !cwd.as_os_str().is_empty());
        let given = variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).or_else(cwd);
        given.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    /// The script of the tool that was called, if that is a shell.
    pub fn script(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct ShellInput {
            command: String,
        }
        // An editor's input may be a whole file.
        self.tool_input.filter(|raw| raw.get().len() < 16 * 1024).and_then(decode).map(|it: ShellInput| it.command)
    }

    /// The prompt; empty if it is not text.
    pub fn prompt_text(&self) -> String {
        self.prompt.and_then(decode).unwrap_or_default()
    }

    pub fn tool_arguments(&self) -> Option<Map<String, Value>> {
        self.tool_input.and_then(decode)
    }

    /// Whether the window is closing, and not just going to another conversation.
    pub fn is_exit(&self) -> bool {
        self.name() == "SessionEnd" && !self.reason.is_some_and(|it| matches!(it.get(), "\"clear\"" | "\"resume\""))
    }

    pub fn is_planning(&self) -> bool {
        self.permission_mode.as_deref() == Some("plan")
    }
}

/// Reads a hook's input as `T`.
pub fn parse<'a, T: Deserialize<'a>>(input: &'a str) -> Result<T> {
    serde_json::from_str(input).context("the hook's input is not an event")
}

fn decode<T: serde::de::DeserializeOwned>(raw: &RawValue) -> Option<T> {
    serde_json::from_str(&text::mend_json(raw.get())).ok()
}

/// An object of those fields that say something; null if none does.
pub fn fields<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let said = fields.into_iter().filter(|(_, value)| !value.is_null() && *value != "");
    let object: Map<_, _> = said.map(|(key, value)| (key.to_owned(), value)).collect();
    if object.is_empty() { Value::Null } else { object.into() }
}

/// Claude Code's output.
pub fn standard_output(event: &str, reply: Reply) -> Value {
    match reply {
        Reply::Say { model, user } | Reply::GoOn { model, user } => {
            let specific = fields([("hookEventName", event.into()), ("additionalContext", model.into())]);
            fields([("systemMessage", user.into()), ("hookSpecificOutput", specific)])
        }
        Reply::Halt(reason) => json!({"continue": false, "stopReason": reason}),
        Reply::Call(arguments) => {
            let (event, allow) = (("hookEventName", event.into()), ("permissionDecision", "allow".into()));
            json!({"hookSpecificOutput": fields([event, allow, ("updatedInput", arguments.into())])})
        }
    }
}

/// The same for a client in which only a block keeps a turn going, and whose user approves each tool.
pub fn blocking_output(event: &str, reply: Reply) -> Value {
    match reply {
        // The reason is stored like a prompt, so it gets the mark that tells it from the user's words.
        Reply::GoOn { model, .. } => {
            json!({"decision": "block", "reason": model.replacen("clear-resume:", super::prompt::OWN_MARK, 1)})
        }
        Reply::Call(_) => Value::Null,
        reply => standard_output(event, reply),
    }
}
