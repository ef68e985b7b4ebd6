//! Codex's hooks, threads, limits and config. One daemon runs many threads, so it has no windows.

use std::path::{Path, PathBuf};

use crate::agents::config::{Edition, Entry};
use crate::agents::hook::{Hooks, Loads, blocking_output};
use crate::agents::limit::Limit;
use crate::agents::profile::{CallMeta, Conversation, Identity, Profile, file_name};
use crate::system::host;

const HOOK_FILE: Entry = Entry::Hooks(include_str!("../../../hooks/codex.json"));
/// How the names of its own models begin. It allows any other model less of a tool's reply.
const OWN_MODELS: [&str; 3] = ["gpt-5.5", "gpt-5.6", "gpt-6"];

pub const PROFILE: Profile = Profile {
    name: "Codex",
    mark: Some("codex"),
    tool_limit,
    identity: Identity::Told(thread),
    transcript: |id| rollout(&host::folder("CODEX_HOME", ".codex")?.join("sessions"), file_name(id)?, 3),
    hooks: Some(&Hooks {
        // Without `additionalContextLimit`, it cuts the middle out of a text of over 2,500 tokens of four bytes.
        outdated: Some(&Hooks { limit: Limit::bytes(9900), ..HOOKS }),
        ..HOOKS
    }),
    editions: |host| {
        let files = [("config.toml", &[Entry::TomlServer][..]), ("hooks.json", &[HOOK_FILE])];
        vec![Edition::new(host.folder("CODEX_HOME", ".codex"), &files)]
    },
    condition: Some("Codex skips hooks until you trust them: start it and open /hooks"),
    ..Profile::UNKNOWN
};

/// Its start event comes with the first prompt.
const HOOKS: Hooks = Hooks { output: blocking_output, loads: Loads::AtStart, ..Hooks::UNKNOWN };

/// Its models call tools from JavaScript, and print the result as JSON.
fn tool_limit(meta: &CallMeta) -> Limit {
    let model = meta.get("x-codex-turn-metadata").and_then(|turn| turn["model"].as_str()).unwrap_or_default();
    Limit::json_bytes(if OWN_MODELS.iter().any(|own| model.starts_with(own)) { 38_000 } else { 11_000 })
}

/// A subagent has a thread of its own in its parent's session.
fn thread(meta: &CallMeta) -> Option<Conversation> {
    let id = meta.get("threadId")?.as_str()?;
    Some(Conversation { id: id.into(), is_subagent: meta.get("sessionId").is_some_and(|session| session != id) })
}

/// The thread's latest file, in folders by year, month and day.
fn rollout(folder: &Path, thread: &str, depth: usize) -> Option<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().rev().find_map(|path| match depth {
        0 => path.file_name()?.to_str()?.contains(&format!("-{thread}")).then_some(path),
        _ => rollout(&path, thread, depth - 1),
    })
}
