//! Claude Code's hooks, windows and limits. It edits its own config, through `claude plugin`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::agents::hook::{Hooks, Loads};
use crate::agents::profile::{Identity, Profile};
use crate::system::ancestry;
use crate::system::host::variable;

pub const PROFILE: Profile = Profile {
    name: "Claude Code",
    mark: Some("claude-code"),
    identity: Identity::Window(ancestors),
    hooks: Some(&HOOKS),
    ..Profile::UNKNOWN
};

const HOOKS: Hooks = Hooks {
    tool_prefix: Some("mcp__plugin_clear-resume_handover__"),
    loads: Loads::AtStart,
    window: || told_pid().or_else(|| is_its_child().then(ancestry::parent)?),
    tells_of_errors: true,
    is_headless,
    compaction_window: |_| compaction_window(variable("CLAUDE_PROJECT_DIR").unwrap_or_default().as_ref()),
    ..Hooks::UNKNOWN
};

/// The processes among which is the one that started this one. A shell prefix may put any program between them.
pub fn ancestors() -> Vec<u32> {
    if variable("CLAUDE_CODE_SHELL_PREFIX").is_some() { ancestry::nearest() } else { ancestry::up_to_launcher() }
}

/// The window that this process descends from, as it tells hooks and its shell tool.
pub fn told_pid() -> Option<u32> {
    variable("CLAUDE_PID")?.parse().ok()
}

/// Other programs run its hooks too, and set none of these.
pub fn is_its_child() -> bool {
    ["CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PLUGIN_ROOT", "CLAUDE_CODE_SESSION_ID"]
        .into_iter()
        .any(|name| variable(name).is_some())
}

/// Whether nobody is watching the session. VS Code's sessions say so wrongly.
pub fn is_headless() -> bool {
    variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0")
        && variable("CLAUDE_CODE_ENTRYPOINT").as_deref() != Some("claude-vscode")
}

/// Whether it runs inside VS Code or one of its forks, as a panel or in a terminal.
pub fn is_in_editor() -> bool {
    variable("CLAUDE_CODE_ENTRYPOINT").as_deref() == Some("claude-vscode")
        || variable("TERM_PROGRAM").as_deref() == Some("vscode")
}

/// The user's override of the size within which it compacts: the variable, else the nearest settings that have one.
pub fn compaction_window(project: &Path) -> Option<u64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct CompactionSetting {
        auto_compact_window: u64,
    }
    let set_in = |file: PathBuf| {
        let text = std::fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?;
        let setting: CompactionSetting = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        Some(setting.auto_compact_window)
    };
    let users = || variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".claude")));
    variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")
        .and_then(|size| size.parse().ok())
        .or_else(|| set_in(project.join(".claude/settings.local.json")))
        .or_else(|| set_in(project.join(".claude/settings.json")))
        .or_else(|| set_in(users()?.join("settings.json")))
        .filter(|size| *size > 0)
}
