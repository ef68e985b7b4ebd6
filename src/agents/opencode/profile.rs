//! OpenCode's limits and config. It has no command hooks, so our plugin sends its events in Claude Code's terms.

use std::path::PathBuf;

use serde_json::json;

use crate::agents::config::{Edition, Entry, Spelling};
use crate::agents::hook::{Hooks, Loads, Moment};
use crate::agents::limit::Limit;
use crate::agents::profile::{Identity, Profile};
use crate::agents::transcript::in_database;
use crate::system::host::{self, Host, variable};

const SERVER: Entry = Entry::Server(Spelling {
    table: "mcp",
    server: |binary| json!({"type": "local", "command": [binary, "serve"]}),
    variables: "environment",
});
const PLUGIN: Entry = Entry::Script(|host| {
    include_str!("../../../hooks/opencode.ts").replacen("\"clear-resume\"", &json!(host.binary).to_string(), 1)
});

pub const PROFILE: Profile = Profile {
    name: "OpenCode",
    mark: Some("opencode"),
    tool_limit: |_| Limit::bytes(45_000),
    identity: Identity::Stamped,
    transcript,
    hooks: Some(&Hooks {
        events: &[
            ("SessionStart", Moment::Start),
            ("UserPromptSubmit", Moment::Prompt),
            ("PreToolUse", Moment::BeforeTool),
            ("PostToolUse", Moment::AfterTool),
            ("PostCompact", Moment::Compaction),
            ("StopFailure", Moment::Halt),
        ],
        tool_prefix: Some("handover_"),
        loads: Loads::WithFirstPrompt,
        ..Hooks::UNKNOWN
    }),
    editions,
    ..Profile::UNKNOWN
};

/// `OPENCODE_DB` may be absolute.
fn transcript(id: &str) -> Option<PathBuf> {
    let data = host::folder("XDG_DATA_HOME", ".local/share")?.join("opencode");
    Some(in_database(&data.join(variable("OPENCODE_DB").unwrap_or("opencode.db".into())), id))
}

fn editions(host: &Host) -> Vec<Edition> {
    let folder = host.xdg_config().join("opencode");
    let name = ["opencode.json", "opencode.jsonc"].into_iter().find(|name| folder.join(name).exists());
    vec![Edition::new(folder, &[(name.unwrap_or("opencode.json"), &[SERVER]), ("plugins/clear-resume.ts", &[PLUGIN])])]
}
