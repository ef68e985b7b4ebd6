//! Gemini CLI's hooks, limits and config. It tells the server nothing, but starts server and hooks from one process.

use crate::agents::config::{Edition, Entry};
use crate::agents::hook::{Hooks, Loads, Moment, blocking_output};
use crate::agents::limit::Limit;
use crate::agents::profile::Profile;
use crate::system::ancestry;

const HOOK_FILE: Entry = Entry::Hooks(include_str!("../../../hooks/gemini.json"));
/// It records no window, and compresses at half of the usual one.
const COMPRESSES_AT: u64 = 1_048_576 / 2;

pub const PROFILE: Profile = Profile {
    name: "Gemini CLI",
    mark: Some("gemini"),
    tool_limit: |_| Limit::units(39_000),
    hooks: Some(&Hooks { outdated: Some(&Hooks { tells_of_answers: false, ..HOOKS }), ..HOOKS }),
    editions: |host| {
        let folder = host.folder("GEMINI_CLI_HOME", "").join(".gemini");
        vec![Edition::new(folder, &[("settings.json", &[Entry::STANDARD, HOOK_FILE])])]
    },
    condition: Some("Gemini starts the server only in folders that you have told it to trust"),
    ..Profile::UNKNOWN
};

const HOOKS: Hooks = Hooks {
    recognises: |event, _| event.name() == "BeforeAgent",
    events: &[
        ("SessionStart", Moment::Start),
        ("BeforeAgent", Moment::Prompt),
        ("AfterTool", Moment::AfterTool),
        ("AfterAgent", Moment::TurnEnd),
        ("SessionEnd", Moment::Halt),
    ],
    output: blocking_output,
    escapes: true,
    // It throws a start's text away after `/clear` and `/rewind`.
    loads: Loads::WithFirstPrompt,
    window: ancestry::launcher,
    // `PreCompress` comes before every request.
    tells_of_compactions: false,
    compaction_window: |_| Some(COMPRESSES_AT),
    ..Hooks::UNKNOWN
};
