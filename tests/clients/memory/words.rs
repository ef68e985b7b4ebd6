//! The user's words in the real Claude Code: rewinds, worktrees, plans, queued messages and compaction.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::json;

use crate::rig::model::{Lane, Request, call, say};
use crate::rig::terminal::Terminal;
use crate::rig::{Rig, isolated, wait_for};
use crate::script::{NEXT_ACTION, bash, save, tool};
use crate::support::{assert_has, assert_lacks, write};

const RULE: &str = "Metric units only";
const PLAN: &str = "# Oven timer\n\n1. Weigh the flour\n2. Wire the bell";

/// Sends `prompt`, has the model answer with `answer`, and returns what the model received.
fn talk(rig: &Rig, terminal: &Terminal, prompt: &str, answer: &str) -> Request {
    rig.model.script([say(answer)]);
    terminal.send(prompt);
    terminal.wait_for(answer);
    rig.model.last()
}

/// Presses `key` until `text` has left the screen. A dialog ignores keys for a moment after it opens or closes.
fn dismiss(terminal: &Terminal, key: &str, text: &str) {
    let press = || {
        std::thread::sleep(Duration::from_secs(2));
        let is_gone = !terminal.screen().contains(text);
        if !is_gone {
            terminal.press(key);
        }
        is_gone.then_some(())
    };
    wait_for(press, || format!("{text:?} to leave this screen:\n{}", terminal.screen()));
}

fn clear(terminal: &Terminal) {
    terminal.send("/clear");
    wait_for(|| (!terminal.screen().contains("Saved it.")).then_some(()), || terminal.screen());
}

/// Saves and clears, and returns what the next session receives.
fn handed_over(rig: &Rig, terminal: &Terminal) -> String {
    rig.model.script([save("Oven", "")]);
    talk(rig, terminal, "save a handover", "Saved it.");
    terminal.send("/clear");
    terminal.wait_for("Loaded A");
    talk(rig, terminal, "go on", "Going on.").text
}

/// A window in plan mode that has been given a rule, and now asks whether to go ahead with the plan.
fn planned(rig: &Rig) -> Terminal {
    write(rig.claude_config().join("settings.json"), r#"{"showClearContextOnPlanAccept": true}"#);
    rig.install(&[]);
    let terminal = Terminal::start(&rig.claude(&["--permission-mode", "plan"]));
    terminal.wait_for("❯");
    let request = talk(rig, &terminal, RULE, "Noted.");
    let file = request.text.split_whitespace().find(|word| word.contains("/plans/") && word.ends_with(".md"));
    rig.model.script([call("Write", json!({"file_path": file, "content": PLAN})), call("ExitPlanMode", json!({}))]);
    terminal.send("Plan the timer");
    terminal.wait_for("Yes, clear context");
    terminal
}

#[test]
fn a_rewound_instruction_is_not_carried() {
    isolated(|rig| {
        rig.install(&[]);
        let terminal = rig.terminal(&[]);
        talk(rig, &terminal, RULE, "Noted.");
        talk(rig, &terminal, "Always bake at 200", "Hot it is.");
        terminal.send("/rewind");
        terminal.wait_for("(current)");
        terminal.press("Up");
        terminal.press("Enter");
        terminal.wait_for("Restore conversation");
        dismiss(&terminal, "Enter", "Restore conversation");
        dismiss(&terminal, "C-u", "at 200");
        assert_lacks(&talk(rig, &terminal, "Always bake at 180", "Cooler it is.").text, "at 200");
        let received = handed_over(rig, &terminal);
        [RULE, "Always bake at 180"].iter().for_each(|kept| assert_has(&received, kept));
        assert_lacks(&received, "at 200");
    });
}

#[test]
fn words_follow_a_session_into_a_worktree_and_the_note_is_audited_there() {
    isolated(|rig| {
        rig.install(&[]);
        let mut window = rig.headless(&["--allowedTools", "Bash", "EnterWorktree"]);
        window.send("Leave the oven driver alone");
        rig.model.script([
            call("ToolSearch", json!({"query": "select:EnterWorktree"})),
            call("EnterWorktree", json!({"name": "bell"})),
            bash("echo ring > src/bell.rs"),
            say("Moved."),
        ]);
        window.send("Wire the bell in a worktree");
        assert!(rig.project.join(".claude/worktrees/bell/src/bell.rs").exists());
        rig.model.script([save("Oven", "I added `src/bell.rs`."), say("Saved.")]);
        window.send("save a handover");
        assert_has(&rig.model.last().new_text, "Audit: passed (2 verified");
        window.send("/clear");
        window.send("go on");
        let received = rig.model.last().text;
        ["Leave the oven driver alone", "echo ring", NEXT_ACTION].iter().for_each(|kept| assert_has(&received, kept));
    });
}

#[test]
fn a_plan_that_was_approved_is_rescued() {
    isolated(|rig| {
        let terminal = planned(rig);
        rig.model.script([say("Saved it.")]);
        dismiss(&terminal, "3", "Ready to code?");
        terminal.wait_for("Saved it.");
        clear(&terminal);
        let received = talk(rig, &terminal, "continue last", "Going on.").text;
        [RULE, PLAN, "approved plan: Oven timer (in /"].iter().for_each(|kept| assert_has(&received, kept));
    });
}

#[test]
fn a_queued_message_is_carried_once() {
    isolated(|rig| {
        rig.install(&[]);
        let (release, held) = mpsc::channel::<()>();
        let held = Mutex::new(held);
        rig.model.script_with(Lane::Main, move |_| {
            held.lock().unwrap().recv().unwrap();
            bash("echo first")
        });
        rig.model.script([say("Built.")]);
        let terminal = rig.terminal(&["--allowedTools", "Bash"]);
        terminal.send("Build the oven");
        rig.model.wait_for("Build the oven");
        terminal.send("Keep the timers in seconds");
        terminal.wait_for("queued");
        release.send(()).unwrap();
        terminal.wait_for("Built.");
        assert_eq!(handed_over(rig, &terminal).matches("Keep the timers in seconds").count(), 1);
    });
}

#[test]
fn clearing_the_context_for_a_plan_keeps_the_rules() {
    isolated(|rig| {
        let terminal = planned(rig);
        rig.model.script([say("Weighing.")]);
        dismiss(&terminal, "1", "Ready to code?");
        terminal.wait_for("Weighing.");
        let opening = rig.model.last().text;
        assert_has(&opening, RULE);
        assert_lacks(&opening, "Noted.");
        let received = handed_over(rig, &terminal);
        [RULE, PLAN].iter().for_each(|kept| assert_has(&received, kept));
        assert_lacks(&received, "If you need specific details");
    });
}

#[test]
fn the_nudge_comes_before_the_compaction_that_the_settings_ask_for() {
    isolated(|rig| {
        rig.install(&["auto_nudge=true"]);
        write(rig.project.join(".claude/settings.json"), r#"{"autoCompactWindow": 150000}"#);
        let mut window = rig.headless(&[]);
        let was_asked = || rig.model.last().text.contains("fresh session at this size");
        rig.model.script([say("Small.").context(90_000)]);
        window.send("Build the oven");
        assert!(!was_asked());
        rig.model.script([say("Larger.").context(100_000), say("Not now.").context(100_000)]);
        window.send("Wire the bell");
        assert!(was_asked() && rig.model.requests(Lane::Compaction).is_empty());

        // The client does go by that setting.
        rig.model.script([say("Too large.").context(125_000)]);
        window.send("Add a light");
        window.send("Paint it");
        assert!(!rig.model.requests(Lane::Compaction).is_empty());
    });
}

#[test]
fn named_rules_come_back_after_a_compaction() {
    isolated(|rig| {
        rig.install(&[]);
        let mut window = rig.headless(&[]);
        window.send("Build the oven");
        window.send("round the weights down");
        window.send("now wire up the bell for me");
        let arguments = json!({"title": "Oven", "body": NEXT_ACTION, "rules": ["round the weights down"]});
        rig.model.script([tool("save_handover", arguments), say("Saved.")]);
        for prompt in ["/clear-resume:handover", "/clear", "go on", "/compact", "and now?"] {
            window.send(prompt);
        }
        let received = rig.model.last().text;
        let id = rig.handovers()[0]["id"].as_str().unwrap().to_owned();
        ["A scripted summary.", "round the weights down", &id].iter().for_each(|kept| assert_has(&received, kept));
        assert_lacks(&received, NEXT_ACTION);
    });
}
