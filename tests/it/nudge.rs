//! When the hook asks a large session to save a handover.

use serde_json::{Value, json};

use crate::support::agent::{Said, Window};
use crate::support::usage::{compaction, reply, subagent_reply, synthetic_reply};
use crate::support::{Sandbox, assert_has, write};

/// A window in mid-turn, with the nudge on and `tokens` in its context.
fn working(sandbox: &Sandbox, tokens: u64) -> Window<'_> {
    let mut window = sandbox.window();
    window.env.push(("CLEAR_RESUME_AUTO", "1".into()));
    window.start("startup");
    window.prompt("Convert every gauge");
    window.record([reply(tokens)]);
    window
}

fn tool_call(window: &Window, fields: Value) -> Said {
    window.event("PostToolUse", fields)
}

fn asks(window: &Window) -> bool {
    !tool_call(window, json!({})).is_nothing()
}

#[test]
fn it_is_off_until_a_variable_an_option_or_the_file_turns_it_on() {
    let sandbox = Sandbox::new();
    let asks_with = |env: &[(&'static str, &str)]| {
        let mut window = working(&sandbox, 100_000);
        window.env = env.iter().map(|&(name, value)| (name, value.into())).collect();
        !window.stop().is_nothing()
    };
    let options = [("CLAUDE_PLUGIN_OPTION_AUTO_NUDGE", "true"), ("CLAUDE_PLUGIN_OPTION_NUDGE_AT", "100000")];
    assert!(!asks_with(&[("CLEAR_RESUME_NUDGE_AT", "1000")]));
    assert!(asks_with(&options));
    assert!(!asks_with(&[options[0], options[1], ("CLEAR_RESUME_AUTO", "0")]));
    assert!(!asks_with(&[options[0], options[1], ("CLEAR_RESUME_NUDGE_AT", "100001")]));
    assert!(asks_with(&[options[0], options[1], ("CLEAR_RESUME_NUDGE_AT", "-1")]));
    write(sandbox.store().join("config.toml"), "auto_nudge = true\nnudge_at = 90000");
    assert!(asks_with(&[]));
}

#[test]
fn an_ignored_request_is_repeated_at_the_end_of_the_turn_and_then_never() {
    let sandbox = Sandbox::new();
    let mut window = working(&sandbox, 179_999);
    assert!(!asks(&window) && window.stop().is_nothing());

    window.record([reply(181_500)]);
    let first = tool_call(&window, json!({}));
    assert_has(first.model(), "Finish the step in hand, then call `save_handover`");
    assert_eq!(first.user(), "The context holds 181k tokens. Asking Claude to save a handover.");
    assert!(!asks(&window));

    let second = window.stop();
    assert_has(second.model(), "Now call `save_handover`");
    assert_eq!(second.0.get("decision"), None, "a block reaches the model as an error");
    window.prompt("Go on");
    assert!(!asks(&window) && window.stop().is_nothing());

    window.start("clear");
    window.record([reply(181_500)]);
    assert!(asks(&window));
}

#[test]
fn a_save_ends_the_asking() {
    let sandbox = Sandbox::new();
    let window = working(&sandbox, 200_000);
    assert!(asks(&window));
    window.save("# Tide units", &[]);
    assert!(window.stop().is_nothing());
    window.prompt("One more thing");
    assert!(!asks(&window) && window.stop().is_nothing());
}

#[test]
fn an_unasked_save_spares_only_its_own_turn() {
    let sandbox = Sandbox::new();
    let window = working(&sandbox, 200_000);
    window.save("# Tide units", &[]);
    assert!(!asks(&window) && window.stop().is_nothing());
    window.prompt("Go on");
    assert!(asks(&window));
}

#[test]
fn it_asks_before_a_small_window_is_compacted() {
    let sandbox = Sandbox::new();
    let with_window = |size: u64| json!({"context_window": {"context_window_size": size}});
    let window = working(&sandbox, 150_000);
    assert!(tool_call(&window, with_window(1_000_000)).is_nothing());
    assert_has(tool_call(&window, with_window(200_000)).user(), "150k");

    let mut narrowed = working(&sandbox, 150_000);
    narrowed.env.push(("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "200000".into()));
    assert!(asks(&narrowed));
}

#[test]
fn it_goes_by_the_nearest_settings_that_name_a_compaction_window() {
    let sandbox = Sandbox::new();
    let files = [
        sandbox.home.join(".claude/settings.json"),
        sandbox.project.join(".claude/settings.json"),
        sandbox.project.join(".claude/settings.local.json"),
    ];
    for (file, size) in files.iter().zip([150_000, 400_000, 150_000]) {
        write(file, json!({"autoCompactWindow": size}).to_string());
        assert_eq!(asks(&working(&sandbox, 100_000)), size == 150_000, "{}", file.display());
    }
    write(&files[2], "{ damaged");
    assert!(!asks(&working(&sandbox, 100_000)));
}

#[test]
fn it_waits_for_a_moment_when_the_main_thread_can_save() {
    let sandbox = Sandbox::new();
    let window = working(&sandbox, 200_000);
    assert!(tool_call(&window, json!({"agent_id": "a1"})).is_nothing());
    assert!(tool_call(&window, json!({"permission_mode": "plan"})).is_nothing());
    assert!(window.event("Stop", json!({"stop_hook_active": true})).is_nothing());
    assert!(asks(&window));
}

#[test]
fn only_the_main_conversations_last_real_reply_gives_the_size() {
    let sandbox = Sandbox::new();
    let huge_result = json!({"type": "user", "message": {"content": "x".repeat(5 << 20)}});
    for (case, before, lines, expected) in [
        ("a large subagent", 1000, vec![subagent_reply(200_000)], false),
        ("a small subagent", 200_000, vec![subagent_reply(1000)], true),
        ("a synthetic reply", 200_000, vec![synthetic_reply(100)], true),
        ("a compaction", 200_000, vec![compaction()], false),
        ("growth after a compaction", 1000, vec![compaction(), reply(200_000)], true),
        ("a line of 5 MB", 200_000, vec![huge_result], true),
    ] {
        let window = working(&sandbox, before);
        window.record(lines);
        assert_eq!(asks(&window), expected, "{case}");
    }
}

#[test]
fn of_parallel_tool_calls_one_asks() {
    let sandbox = Sandbox::new();
    let window = working(&sandbox, 200_000);
    let asked =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(|| asks(&window))).map(|call| call.join().unwrap()));
    assert_eq!(asked.iter().filter(|asked| **asked).count(), 1);
}
