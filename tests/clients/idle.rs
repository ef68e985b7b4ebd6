//! The idle handover, and a request from an editor, in Claude Code.

use crate::rig::model::{Lane, say};
use crate::rig::terminal::Terminal;
use crate::rig::{Rig, isolated};
use crate::script::{NEXT_ACTION, bash, save};
use crate::support::{assert_has, assert_lacks, write};

const ASKED: &str = "The user is away";

/// A window whose user counts as away after three seconds, and whose model writes a note when a fork asks for one.
fn window(rig: &Rig, mode: &str) -> Terminal {
    write(rig.store().join("config.toml"), "idle_minutes = 0.05");
    rig.install(&[&format!("idle={mode}")]);
    rig.model.otherwise(Lane::Main, |request| match request.new_text.contains(ASKED) {
        true => say(&format!("# Tide units\n## Next action\n{NEXT_ACTION}\n## State\n`src/lib.rs` exists.")),
        false => say("A small answer."),
    });
    rig.terminal(&[])
}

fn statuses(rig: &Rig) -> Vec<String> {
    rig.handovers().iter().map(|it| format!("{} {}", it["status"], it["verdict"]).replace('"', "")).collect()
}

#[test]
fn save_works_under_a_permission_prompt_and_leaves_no_trace_once_the_user_carries_on() {
    isolated(|rig| {
        let terminal = window(rig, "save");
        rig.model.script([bash("touch gauge").context(150_000)]);
        terminal.send("Convert every gauge");
        terminal.wait_for("Do you want to proceed?");
        assert_has(&rig.model.wait_for(ASKED).text, "Convert every gauge");
        assert_has(&terminal.wait_for("While you were away"), "Do you want to proceed?");
        assert_eq!(statuses(rig), ["waiting passed"]);

        terminal.press("Enter");
        terminal.wait_for("A small answer.");
        assert_lacks(&rig.model.last().text, "Tide units");
        assert_lacks(&rig.model.last().text, ASKED);
        assert_eq!(statuses(rig), ["dropped passed"]);
    });
}

#[test]
fn clear_leaves_a_small_session_with_the_note_loaded_and_does_not_continue() {
    isolated(|rig| {
        let terminal = window(rig, "clear");
        rig.model.script([say("A large answer.").context(150_000)]);
        terminal.send("Convert every gauge");
        println!("{}", terminal.wait_for("Cleared while you were away"));
        terminal.send("I am back");
        let request = rig.model.wait_for("I am back");
        assert_has(&request.text, NEXT_ACTION);
        assert_lacks(&request.text, "A large answer.");
        assert_eq!(rig.model.requests(Lane::Main).len(), 3, "the turn, the fork and the return");
    });
}

#[test]
fn a_window_in_an_editor_takes_a_setting_and_hands_over_when_asked() {
    isolated(|rig| {
        rig.install(&[]);
        let terminal = Terminal::start(rig.claude(&["--permission-mode", "manual"]).env("TERM_PROGRAM", "vscode"));
        terminal.wait_for("❯");
        rig.model.script([say("Begun.").context(84_000), save("Tide units", ""), say("Handed over.")]);
        terminal.send("Convert every gauge");
        terminal.wait_for("Begun.");
        let pid = rig.cli(&["status", "--json"]).json()["windows"][0]["pid"].to_string();
        rig.cli(&["window", &pid, "--relay", "2"]).ok();
        terminal.wait_for("relay: 2 of 2 clears left");
        rig.cli(&["window", &pid, "--hand-over"]).ok();
        assert_has(&rig.model.wait_for("[clear-resume] Continue").text, NEXT_ACTION);
    });
}
