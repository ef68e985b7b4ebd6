//! Which handover a starting session gets, through the hook.

use serde_json::json;

use crate::support::agent::hook;
use crate::support::*;

const NOTE: &str = "# Tides\n## Next action\nConvert the gauges.";

#[test]
fn a_windows_own_loads_after_clear_and_is_archived_once_answered() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    assert!(window.start("startup").is_nothing());
    window.save(NOTE, &[]);
    sandbox.git(&["switch", "-qc", "topic"]);

    let said = window.start("clear");
    assert_has(said.model(), NOTE);
    assert_has(said.model(), "- branch:");
    let copy = said.user().split_once("Copy: ").unwrap().1;
    let name = std::path::Path::new(copy).file_name().unwrap();
    assert_has(&std::fs::read_to_string(sandbox.store().join("store/loaded").join(name)).unwrap(), NOTE);
    #[cfg(unix)]
    assert!(copy.starts_with("~/.clear-resume/"), "{copy}");
    assert_has(copy, "project-tides-");

    // A usage limit, then another /clear.
    window.prompt("go on");
    window.event("StopFailure", json!({ "error": "rate_limit" }));
    assert_has(window.start("clear").model(), NOTE);
    assert!(window.prompt("go on").is_nothing());
    assert_eq!(sandbox.statuses(), ["A Tides waiting"]);
    assert!(window.stop().is_nothing());
    assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
    assert!(window.start("clear").is_nothing());
}

#[test]
fn an_open_windows_handover_is_listed_and_loads_once_that_window_closes() {
    let sandbox = Sandbox::new();
    let (first, mut second) = (sandbox.window(), sandbox.window());
    first.save(NOTE, &[]);
    let said = second.start("startup");
    assert_lacks(said.model(), "Convert");
    assert_has(said.user(), "continue A: \"Tides\" (main, just now; belongs to another open window)");
    drop(first);
    assert_has(second.start("clear").model(), NOTE);
}

#[test]
fn a_compaction_loads_only_the_windows_own_and_a_resume_only_lists() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    sandbox.save("# Other\nsomeone else's", &[]);
    assert_lacks(window.start("compact").model(), "someone else's");
    window.save(NOTE, &[]);
    assert_lacks(window.start("resume").model(), "Convert");
    assert_has(window.start("compact").model(), NOTE);
}

#[test]
fn an_older_handover_that_was_beaten_loads_only_by_name() {
    let sandbox = Sandbox::new();
    sandbox.save("# Old\nfirst words", &[]);
    sandbox.save("# New\nsecond words", &[]);
    let mut window = sandbox.window();
    assert_has(window.start("startup").model(), "second words");
    window.stop();
    assert_lacks(window.start("clear").model(), "first words");
    assert_has(window.prompt("continue A").model(), "first words");
}

#[test]
fn a_checkout_is_found_from_below_and_kept_apart_from_others() {
    let sandbox = Sandbox::new();
    let worktree = sandbox.root.join("tree");
    sandbox.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    sandbox.save(NOTE, &[]);
    assert!(sandbox.window().in_folder(&sandbox.repository("other")).start("startup").is_nothing());
    assert_has(sandbox.window().in_folder(&worktree).start("startup").user(), "from another checkout");
    assert_has(sandbox.window().in_folder(&sandbox.project.join("src")).start("startup").model(), NOTE);
}

#[cfg(unix)]
#[test]
fn a_folder_outside_git_works_through_a_symlink() {
    let sandbox = Sandbox::new();
    let (folder, link) = (sandbox.root.join("潮 汐"), sandbox.root.join("link"));
    write(folder.join("a.txt"), "");
    std::os::unix::fs::symlink(&folder, &link).unwrap();
    sandbox.save(NOTE, &["--project", folder.to_str().unwrap()]);
    assert_has(sandbox.window().in_folder(&link).start("startup").model(), NOTE);
}

#[test]
fn a_moved_project_still_gets_its_handover() {
    let sandbox = Sandbox::new();
    sandbox.save("# Tides\nChanged `src/lib.rs`.", &[]);
    let window = sandbox.own_window();
    let moved = sandbox.root.join("moved");
    std::fs::rename(&sandbox.project, &moved).unwrap();
    let said = window.in_folder(&moved).start("startup");
    assert_has(said.model(), "1 verified");
    assert_has(said.model(), "checked against this checkout");
}

#[test]
fn stale_ones_are_listed_and_passphrase_ones_are_not_mentioned() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &["--mode", "passphrase"]);
    assert!(sandbox.window().start("startup").is_nothing());
    sandbox.age(&sandbox.save("# Old\nwords", &[]), 8 * 24);
    assert_has(sandbox.window().start("startup").user(), "8 days ago; too old");
    sandbox.cli(&["restore", "B"]).ok();
    assert_has(sandbox.window().start("startup").model(), "- age: saved 8 days ago");
}

#[test]
fn a_headless_session_leaves_a_persons_handover_alone() {
    let sandbox = Sandbox::new();
    sandbox.window().save(NOTE, &[]);
    let mut headless = sandbox.window();
    headless.env.push(("CLAUDE_CODE_SESSION_ATTENDED", "0".into()));
    assert_lacks(headless.start("startup").model(), "Convert");
    headless.env.push(("CLAUDE_CODE_ENTRYPOINT", "claude-vscode".into()));
    assert_has(headless.start("startup").model(), NOTE);
}

#[test]
fn the_first_prompt_makes_up_for_a_missed_start() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    window.save(NOTE, &[]);
    assert!(window.prompt("one more thing").is_nothing());
    window.skip_start();
    assert_has(window.prompt("go on").model(), NOTE);
    assert!(window.prompt("and on").is_nothing());
}

#[test]
fn a_save_replaces_only_this_windows_own() {
    let sandbox = Sandbox::new();
    let (first, second) = (sandbox.window(), sandbox.window());
    first.save("# One\nx", &[]);
    second.save("# One\nx", &[]);
    first.save("# Two\nx", &[]);
    first.save("# Side\nx", &["--mode", "passphrase"]);
    first.save("# Side\ny", &["--mode", "passphrase"]);
    let expected = ["A One replaced", "A Two waiting", "B One waiting", "C Side replaced", "C Side waiting"];
    assert_eq!(sandbox.statuses(), expected);
}

#[test]
fn a_client_without_windows_consumes_at_once_and_cursor_only_lists() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    let cursor = json!({ "hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "2", "cwd": "",
        "workspace_roots": [sandbox.project] });
    let said = hook(sandbox.command(BIN).arg("hook").current_dir(&sandbox.root), cursor.to_string());
    assert_has(said.0["additional_context"].as_str().unwrap(), "continue A");
    assert_eq!(sandbox.statuses(), ["A Tides waiting"]);

    // Codex, started from Claude Code's shell, inherits its pid.
    let window = sandbox.window();
    let start = window.payload("SessionStart", json!({ "source": "startup" }));
    assert_has(hook(window.command().args(["hook", "--client", "codex"]), start).model(), NOTE);
    assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
}

#[test]
fn a_doubled_start_with_no_window_gets_the_same_handover() {
    let sandbox = Sandbox::new();
    sandbox.save("# Earlier\nx", &[]);
    sandbox.git(&["switch", "-qc", "topic"]);
    sandbox.save(NOTE, &[]);
    let start = sandbox.own_window().payload("SessionStart", json!({ "source": "startup" }));
    for _ in 0..2 {
        let said = hook(sandbox.command(BIN).args(["hook", "--client", "codex"]), &start);
        assert_has(said.model(), NOTE);
        assert_lacks(said.model(), "loaded before");
    }
    assert_eq!(sandbox.statuses(), ["A Earlier waiting", "B Tides loaded"]);
}

#[test]
fn resuming_another_conversation_gives_up_what_came_at_the_start() {
    for source in ["resume", "fork"] {
        let sandbox = Sandbox::new();
        sandbox.save(NOTE, &[]);
        let mut window = sandbox.window();
        window.start("startup");
        window.skip_start();
        window.start(source);
        window.stop();
        assert_lacks(window.start("compact").model(), "Convert");
        assert_eq!(window.save("# Other\nx", &[])["parent"], json!(null));
        assert_eq!(sandbox.statuses(), ["A Tides waiting", "B Other waiting"]);
    }
}

#[test]
fn a_fork_carries_on_the_chain() {
    let sandbox = Sandbox::new();
    let first = sandbox.save(NOTE, &[]);
    let mut window = sandbox.window();
    window.start("startup");
    window.stop();
    window.start("fork");
    assert_eq!(window.save("# Later\nx", &[])["parent"], first["id"]);
}

#[test]
fn a_subagents_tool_call_archives_nothing() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    let mut window = sandbox.window();
    window.start("startup");
    window.event("PostToolUse", json!({ "agent_id": "a1" }));
    assert_eq!(sandbox.statuses(), ["A Tides waiting"]);
    window.event("PostToolUse", json!({}));
    assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
}

#[test]
fn the_windows_own_loads_after_its_worktree_is_removed() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    let mut window = sandbox.window();
    window.env.push(("CLAUDE_PROJECT_DIR", sandbox.root.join("tree").display().to_string()));
    window.save(NOTE, &[]);
    sandbox.git(&["worktree", "remove", "../tree"]);
    let said = window.start("clear");
    assert_has(said.model(), NOTE);
    assert_has(said.model(), "- project:");
}

#[test]
fn a_worktree_keeps_its_handover_when_the_repository_moves() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.save(NOTE, &["--project", "../tree"]);
    let moved = sandbox.root.join("moved");
    std::fs::rename(&sandbox.project, &moved).unwrap();
    sandbox.git_in(&moved, &["worktree", "repair"]);
    assert_has(sandbox.own_window().in_folder(&moved).start("startup").user(), "from another checkout");
}

#[test]
fn naming_an_earlier_draft_replaces_the_latest() {
    let sandbox = Sandbox::new();
    let first = sandbox.save("# One\nx", &[]);
    let replaces = ["--replaces", first["id"].as_str().unwrap()];
    for note in ["# Two\nx", "# Three\nx", "# Four\nx"] {
        sandbox.save(note, &replaces);
    }
    assert_eq!(sandbox.statuses(), ["A Four waiting", "A One replaced", "A Three replaced", "A Two replaced"]);

    // Another window's draft is not the caller's to replace, but its own is.
    let window = sandbox.window();
    window.save("# Five\nx", &[]);
    window.save("# Six\nx", &replaces);
    assert_eq!(sandbox.statuses()[0], "A Four waiting");
    assert_eq!(sandbox.statuses()[4..], ["B Five replaced", "B Six waiting"]);
}

#[test]
fn an_idle_session_is_told_that_its_handover_was_taken_up_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    let mut idle = sandbox.window();
    assert_has(idle.start("startup").model(), NOTE);
    assert_has(sandbox.window().prompt("continue A").model(), NOTE);
    assert_has(idle.prompt("go on").model(), "has been loaded elsewhere");
    assert!(idle.prompt("yes, go on").is_nothing());
}
