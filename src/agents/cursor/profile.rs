//! Cursor's hooks and config, as its documentation gives them. We have not seen a hook's text reach its model.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agents::config::{Edition, Entry, Spelling};
use crate::agents::hook::{HookEvent, Hooks, Moment, Reply, fields, parse};
use crate::agents::profile::{Identity, Profile, file_name};
use crate::system::store::Store;

const HOOK_FILE: Entry = Entry::Hooks(include_str!("../../../hooks/cursor.json"));
/// It may start the server in the home folder.
const SERVER: Entry = Entry::Server(Spelling {
    server: |binary| json!({"command": binary, "args": ["serve", "--project", "${workspaceFolder}"]}),
    ..Spelling::STANDARD
});

pub const PROFILE: Profile = Profile {
    name: "Cursor",
    mark: Some("cursor"),
    identity: Identity::Stamped,
    transcript: |id| Some(Store::locate().ok()?.journal(file_name(id)?)),
    hooks: Some(&Hooks {
        recognises: |event, _| {
            event.cursor_version.is_some() || matches!(event.name(), "sessionStart" | "beforeSubmitPrompt")
        },
        complete,
        events: &[
            ("sessionStart", Moment::Start),
            ("SessionStart", Moment::Start),
            ("beforeSubmitPrompt", Moment::Prompt),
            ("UserPromptSubmit", Moment::Prompt),
            ("preToolUse", Moment::BeforeTool),
            ("postToolUse", Moment::AfterTool),
            ("preCompact", Moment::Compaction),
            // The editor outlives a conversation, and tells of no end but a turn's.
            ("stop", Moment::Halt),
        ],
        output,
        tool_prefix: Some("MCP:"),
        journal_row: Some(super::journal::row),
        ..Hooks::UNKNOWN
    }),
    editions: |host| {
        vec![Edition::new(host.home.join(".cursor"), &[("mcp.json", &[SERVER]), ("hooks.json", &[HOOK_FILE])])]
    },
    ..Profile::UNKNOWN
};

#[derive(Deserialize)]
struct CursorEvent {
    conversation_id: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
}

fn complete(event: &mut HookEvent, input: &str) -> Result<()> {
    let own: CursorEvent = parse(input)?;
    event.session_id = own.conversation_id.filter(|id| !id.is_empty()).or(event.session_id.take());
    event.cwd = own.workspace_roots.into_iter().flatten().next().or(event.cwd.take());
    event.transcript_path = None;
    // A tool is named without its server, and another may have a `list`, a `load` or a `drop`.
    event.tool_name.take_if(|name| matches!(name.as_str(), "MCP:list" | "MCP:load" | "MCP:drop"));
    Ok(())
}

fn output(_: &str, reply: Reply) -> Value {
    match reply {
        Reply::Say { model, .. } | Reply::Halt(model) => fields([("additional_context", model.into())]),
        Reply::GoOn { model, .. } => fields([("followup_message", model.into())]),
        Reply::Call(arguments) => fields([("updated_input", arguments.into())]),
    }
}
