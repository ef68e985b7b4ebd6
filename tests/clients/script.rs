//! Replies that scripts for Claude Code share.

use serde_json::{Value, json};

use crate::rig::Rig;
use crate::rig::model::{Reply, call};

pub const NEXT_ACTION: &str = "Convert the tide table to metres.";
/// A claim that the rig's project refutes.
pub const LIE: &str = "I added `src/ghost.rs`.";

/// A call to one of the plugin's tools.
pub fn tool(name: &str, input: Value) -> Reply {
    call(&format!("mcp__plugin_clear-resume_handover__{name}"), input)
}

/// Saves a note that is true of the rig's project, unless `state` says otherwise.
pub fn save(title: &str, state: &str) -> Reply {
    let body = format!("# {title}\n## Next action\n{NEXT_ACTION}\n## State\n`src/lib.rs` exists.\n{state}\n");
    tool("save_handover", json!({"body": body}))
}

pub fn bash(command: &str) -> Reply {
    call("Bash", json!({"command": command}))
}

/// Writes a new file of the project.
pub fn create(rig: &Rig, name: &str) -> Reply {
    call("Write", json!({"file_path": rig.project.join(name), "content": name}))
}

/// Starts a subagent. Only a headless client runs it in the foreground.
pub fn delegate(agent: &str, prompt: &str) -> Reply {
    call("Agent", json!({"subagent_type": agent, "description": "Help", "prompt": prompt, "run_in_background": false}))
}
