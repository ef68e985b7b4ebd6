//! What we know of VS Code's own agent, from its documentation. It runs the hooks of Claude Code and Copilot CLI.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::claude;
use super::config::{Edition, Entry, Spelling};
use super::hook::{HookEvent, Hooks, parse};
use super::profile::Profile;
use crate::system::host::variable;

const SERVER: Entry = Entry::Server(Spelling {
    table: "servers",
    server: |binary| json!({"type": "stdio", "command": binary, "args": ["serve"]}),
    ..Spelling::STANDARD
});

pub const PROFILE: Profile = Profile {
    name: "VS Code",
    hooks: Some(&Hooks { recognises, complete, ..Hooks::UNKNOWN }),
    editions: |host| vec![Edition::new(host.app_config().join("Code/User"), &[("mcp.json", &[SERVER])])],
    ..Profile::UNKNOWN
};

#[derive(Deserialize)]
struct VscodeEvent {
    #[serde(rename = "sessionId")]
    session: Option<String>,
}

/// Copilot CLI also calls a start `new`, but names no transcript then. It and Claude Code mark their children.
fn recognises(event: &HookEvent, flag: Option<&str>) -> bool {
    let is_editors_child = || match flag {
        _ if variable("VSCODE_PID").is_none() => false,
        None => !claude::profile::is_its_child(),
        Some(name) => name == "copilot" && variable("COPILOT_CLI").is_none(),
    };
    let is_its_start = event.source.as_deref() == Some("new") && event.transcript_path.is_some();
    event.vscode_event_name.is_some() || is_its_start || is_editors_child()
}

fn complete(event: &mut HookEvent, input: &str) -> Result<()> {
    event.hook_event_name = event.hook_event_name.take().or(event.vscode_event_name.take());
    event.session_id = parse::<VscodeEvent>(input)?.session.or(event.session_id.take());
    Ok(())
}
