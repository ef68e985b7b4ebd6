//! Copilot CLI's hooks, limits and config. Each of its sessions starts a server of its own.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::agents::config::{Edition, Entry};
use crate::agents::hook::{Hooks, Loads, Moment, Reply, blocking_output, fields};
use crate::agents::limit::Limit;
use crate::agents::profile::{Conversation, Identity, Profile, file_name};
use crate::system::ancestry;
use crate::system::host::{self, variable};

const HOOK_FILE: Entry = Entry::Hooks(include_str!("../../../hooks/copilot.json"));

pub const PROFILE: Profile = Profile {
    name: "Copilot CLI",
    mark: Some("copilot"),
    tool_limit: |_| Limit::bytes(20_000),
    identity: Identity::Told(|_| Some(Conversation { id: variable("COPILOT_AGENT_SESSION_ID")?, is_subagent: false })),
    transcript,
    transcript_lag: Duration::from_millis(1500),
    hooks: Some(&Hooks {
        // It also runs the hooks in a repository's `.claude/settings.json`.
        recognises: |event, _| event.source.as_deref() == Some("new") && variable("COPILOT_CLI").is_some(),
        events: &[
            ("SessionStart", Moment::Start),
            ("UserPromptSubmit", Moment::Prompt),
            ("PreToolUse", Moment::BeforeTool),
            ("PostToolUse", Moment::AfterTool),
            ("PreCompact", Moment::Compaction),
            ("Stop", Moment::TurnEnd),
            ("SessionEnd", Moment::Halt),
        ],
        output,
        tool_prefix: Some("handover-"),
        loads: Loads::AtStart,
        window: ancestry::launcher,
        ..Hooks::UNKNOWN
    }),
    editions: |host| {
        let files = [("mcp-config.json", &[Entry::STANDARD][..]), ("hooks/clear-resume.json", &[HOOK_FILE])];
        vec![Edition::new(host.folder("COPILOT_HOME", ".copilot"), &files)]
    },
    ..Profile::UNKNOWN
};

fn transcript(id: &str) -> Option<PathBuf> {
    Some(host::folder("COPILOT_HOME", ".copilot")?.join("session-state").join(file_name(id)?).join("events.jsonl"))
}

/// Only a field at the top reaches the model, and nothing ends a turn before it.
fn output(event: &str, reply: Reply) -> Value {
    match reply {
        Reply::Say { model, .. } | Reply::Halt(model) => fields([("additionalContext", model.into())]),
        Reply::Call(arguments) => fields([("modifiedArgs", arguments.into())]),
        reply => blocking_output(event, reply),
    }
}
