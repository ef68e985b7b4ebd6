//! Saving and resuming in Claude Code, judged by what the model receives.

use serde_json::json;

use crate::rig::headless::Headless;
use crate::rig::model::{Lane, Reply, fail, say};
use crate::rig::{Rig, isolated};
use crate::script::{NEXT_ACTION, bash, create, delegate, save, tool};
use crate::support::{assert_has, assert_lacks, run, write};

/// Installs the plugin, and returns a window that has just saved through the skill.
fn window_that_saved(rig: &Rig) -> Headless {
    rig.install(&[]);
    let mut window = rig.headless(&[]);
    rig.model.script([say("Some chatter about gulls."), save("Tide units", ""), say("Saved.")]);
    window.send("Use metres everywhere in the tide code");
    assert_eq!(window.send("/clear-resume:handover")["permission_denials"], json!([]));
    assert_has(&rig.model.last().new_text, "passed");
    window
}

fn save_by_passphrase() -> Reply {
    let doubts = ["The table is in feet", "Nothing else reads it", "Rounding is harmless"];
    let doubts = doubts.map(|doubt| format!("- {doubt} — verify by: reading the code\n")).concat();
    let body = format!(
        "# Task summary\nTide units\n# Context\n`src/lib.rs` exists.\n# Next step\n{NEXT_ACTION}\n# Uncertainty\n{doubts}"
    );
    tool("save_handover", json!({"body": body, "mode": "passphrase"}))
}

fn review(slot: &str) -> Reply {
    let finding = json!({"claim": "Rounding is harmless", "status": "warning", "evidence": "tide() truncates"});
    tool("audit_claim", json!({"handover": slot, "findings": [finding]}))
}

/// What the model receives when a new window begins with `prompt`.
fn first_request(rig: &Rig, prompt: &str) -> String {
    rig.headless(&[]).send(prompt);
    rig.model.last().text
}

#[test]
fn a_handover_reaches_the_session_after_a_clear_and_only_that_one() {
    isolated(|rig| {
        let mut window = window_that_saved(rig);
        window.send("/clear");
        window.send("go on");
        let received = rig.model.last().text;
        assert_eq!(received.matches(NEXT_ACTION).count(), 1, "{received}");
        assert_has(&received, "Use metres everywhere in the tide code");
        assert_lacks(&received, "gulls");
        assert_eq!(rig.handovers()[0]["status"], "loaded");

        window.send("/clear");
        window.send("something else");
        assert_lacks(&rig.model.last().text, "Tide units");
    });
}

#[test]
fn a_handover_reaches_its_window_after_a_compaction() {
    isolated(|rig| {
        let mut window = window_that_saved(rig);
        window.send("/compact");
        window.send("go on");
        let received = rig.model.last();
        assert_has(&received.text, "A scripted summary.");
        assert_has(&received.text, NEXT_ACTION);
    });
}

#[test]
fn other_windows_do_not_get_an_open_windows_handover() {
    isolated(|rig| {
        let _owner = window_that_saved(rig);
        assert_lacks(&first_request(rig, "hello"), NEXT_ACTION);

        let mut unrelated = rig.claude(&[]);
        unrelated.current_dir(rig.repository("unrelated"));
        Headless::start(unrelated).send("hello");
        let received = rig.model.last().text;
        assert_lacks(&received, "Tide units");
        assert_lacks(&received, "hook additional context");
        assert_eq!(rig.handovers()[0]["status"], "waiting");
    });
}

#[test]
fn a_usage_limit_on_the_first_prompt_loses_nothing() {
    isolated(|rig| {
        let mut window = window_that_saved(rig);
        window.send("/clear");
        rig.model.script([fail(429)]);
        assert_eq!(window.send("go on")["api_error_status"], 429);
        window.close();
        assert_has(&first_request(rig, "go on"), NEXT_ACTION);
    });
}

#[test]
fn a_passphrase_loads_in_a_second_window_with_the_auditors_findings() {
    isolated(|rig| {
        rig.install(&[]);
        rig.model.script([save_by_passphrase(), delegate("clear-resume:auditor", "Review handover A")]);
        rig.model.script_lane(Lane::Subagent, [tool("audit_claim", json!({"handover": "A"})), review("A")]);
        let mut first = rig.headless(&[]);
        assert_eq!(first.send("/next the gulls can wait")["permission_denials"], json!([]));

        let auditor = rig.model.requests(Lane::Subagent);
        assert_lacks(&auditor[0].text, "gulls");
        assert!(!auditor[0].tools.iter().any(|tool| ["Edit", "Write", "Bash"].contains(&tool.as_str())));
        assert!(auditor[0].tools.iter().any(|tool| tool.ends_with("__audit_claim")));
        assert_has(&auditor[1].new_text, NEXT_ACTION);

        assert_lacks(&first_request(rig, "hello"), "Tide units");
        let received = first_request(rig, "continue A");
        assert_has(&received, NEXT_ACTION);
        assert_has(&received, "independent review: tide() truncates");
        assert_lacks(&received, "not independent");
    });
}

#[test]
fn a_review_by_the_main_thread_is_not_independent() {
    isolated(|rig| {
        rig.install(&[]);
        rig.model.script([save_by_passphrase(), review("A")]);
        rig.headless(&[]).send("/next");
        assert_has(&first_request(rig, "继续A"), "review (not independent): tide() truncates");
    });
}

#[test]
fn no_tool_asks_for_permission_but_a_deny_rule_wins() {
    isolated(|rig| {
        rig.install(&[]);
        let by_name = json!({"handover": "A"});
        let calls = [tool("list", json!({})), tool("audit_claim", by_name.clone()), tool("drop", by_name.clone())];
        rig.model.script([save("Tide units", "")].into_iter().chain(calls).chain([tool("load", by_name)]));
        assert_eq!(rig.headless(&[]).send("use every tool")["permission_denials"], json!([]));
        assert_has(&rig.model.last().new_text, NEXT_ACTION);
        let offered = &rig.model.requests(Lane::Main)[0].tools;
        for name in ["__save_handover", "__load"] {
            assert!(offered.iter().any(|tool| tool.ends_with(name)), "{name} is deferred: {offered:?}");
        }

        rig.model.script([save("Denied", "")]);
        rig.headless(&["--disallowedTools", "mcp__plugin_clear-resume_handover__save_handover"]).send("save");
        assert_eq!(rig.handovers().len(), 1);
    });
}

#[test]
fn in_plan_mode_the_model_is_told_what_to_do_and_nothing_is_saved() {
    isolated(|rig| {
        rig.install(&[]);
        rig.model.script([save("Tide units", "")]);
        rig.headless(&["--permission-mode", "plan"]).send("/clear-resume:handover");
        assert_has(&rig.model.last().text, "print the note, and say that it is not saved");
        assert_has(&rig.model.last().new_text, "plan mode");
        assert_eq!(rig.handovers().len(), 0);
    });
}

#[test]
fn a_claim_that_tests_pass_is_refuted_by_the_run_that_failed() {
    isolated(|rig| {
        rig.install(&[]);
        write(rig.project.join("tide.test.js"), "require('node:test')('tide', () => { throw new Error('ebb') })");
        rig.model.script([bash("node --test"), say("Looked."), save("Tide units", "All tests pass.")]);
        let mut window = rig.headless(&["--allowedTools", "Bash"]);
        window.send("run the tests");
        window.send("/clear-resume:handover");
        let reply = rig.model.last().new_text;
        assert_has(&reply, "refuted");
        assert_has(&reply, "node --test");
        assert_eq!(rig.handovers()[0]["verdict"], "failed");
    });
}

#[test]
fn continue_last_rescues_a_session_that_met_a_usage_limit() {
    isolated(|rig| {
        rig.install(&[]);
        rig.model.script([create(rig, "metres.rs"), bash("ls no-such-table"), fail(429)]);
        let mut stranded = rig.headless(&["--allowedTools", "Bash", "Write"]);
        assert_eq!(stranded.send("Convert the harbour gauge to metres")["api_error_status"], 429);

        let mut busy = rig.headless(&[]);
        busy.send("hello");
        assert_lacks(&rig.model.last().text, "harbour gauge");
        let received = first_request(rig, "continue last");
        for expected in ["Convert the harbour gauge to metres", "metres.rs", "ls no-such-table"] {
            assert_has(&received, expected);
        }
    });
}

#[test]
fn the_terminal_shows_both_flows() {
    isolated(|rig| {
        rig.install(&[]);
        let first = rig.terminal(&[]);
        rig.model.script([save("Harbour gauge", ""), say("Saved for a clear.")]);
        first.send("/clear-resume:handover");
        first.wait_for("Saved for a clear.");
        first.send("/clear");
        first.wait_for("SessionStart:clear says");
        first.send("carry on now");
        assert_has(&rig.model.wait_for("carry on now").text, NEXT_ACTION);
        assert_has(&first.wait_for("● ok"), "Harbour gauge");

        // Here the auditor runs in the background, and its answer starts a turn of its own.
        rig.model.script([save_by_passphrase(), delegate("clear-resume:auditor", "Review handover B")]);
        rig.model.script_lane(Lane::Subagent, [review("B"), say("One warning.")]);
        rig.model.otherwise(Lane::Main, |request| {
            say(if request.text.contains("One warning.") { "Reviewed." } else { "ok" })
        });
        first.send("/next");
        first.wait_for("Reviewed.");
        let second = rig.terminal(&[]);
        second.send("continue B");
        let received = rig.model.wait_for("UserPromptSubmit hook additional context").new_text;
        assert_has(&received, "independent review: tide() truncates");
        second.wait_for("Tide units");
    });
}

#[test]
fn the_plugin_and_its_marketplace_are_valid() {
    isolated(|rig| {
        for folder in ["", "/plugin"] {
            let folder = format!("{}{folder}", env!("CARGO_MANIFEST_DIR"));
            run(&mut rig.claude(&["plugin", "validate", "--strict", &folder]), "").ok();
        }
    });
}
