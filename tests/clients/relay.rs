//! The nudge and the relay in Claude Code, and the checks of the relay's TypeScript.

use std::sync::{Arc, Barrier};

use serde_json::json;

use crate::rig::headless::Headless;
use crate::rig::model::{Lane, Reply, call, hang, say};
use crate::rig::terminal::Terminal;
use crate::rig::{Rig, installed, isolated, wait_for};
use crate::script::{LIE, NEXT_ACTION, bash, create, delegate, save};
use crate::support::{BIN, assert_has, assert_lacks, run, write};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
const NUDGE: &str = "asked for a fresh session";
const CONTINUE: &str = "[clear-resume] Continue";

fn window(rig: &Rig, options: &[&str]) -> Terminal {
    rig.install(options);
    rig.terminal(&["--allowedTools", "Bash", "Write"])
}

fn saving_turn(title: &str) -> [Reply; 2] {
    [save(title, ""), say(&format!("{title} is saved."))]
}

/// Queues a reply that is sent only once the returned function is called.
fn held_back(rig: &Rig, reply: Reply) -> impl Fn() {
    let barrier = Arc::new(Barrier::new(2));
    let gate = barrier.clone();
    rig.model.script_with(Lane::Main, move |_| {
        gate.wait();
        reply.clone()
    });
    move || _ = barrier.wait()
}

fn requests_with(rig: &Rig, text: &str) -> usize {
    rig.model.requests(Lane::Main).iter().filter(|request| request.new_text.contains(text)).count()
}

/// Shows that no clear followed the turn that ended last: a later prompt still has `earlier` in its context.
fn assert_not_cleared(rig: &Rig, terminal: &Terminal, earlier: &str) {
    rig.model.script([say("Still here.")]);
    terminal.send("are you there");
    terminal.wait_for("Still here.");
    assert_has(&rig.model.last().text, earlier);
    terminal.send("/relay");
    assert_has(&terminal.wait_for("clear-resume: Relay"), "3 of 3 clears left");
}

#[test]
fn one_prompt_leads_to_three_nudges_saves_and_clears_and_then_the_count_is_spent() {
    isolated(|rig| {
        let terminal = window(rig, &["auto_nudge=true", "nudge_at=50000", "relay=3"]);
        terminal.wait_for("relay: 3 of 3 clears left");
        // It works with a large context until it is nudged, and only then saves.
        let project = rig.project.clone();
        rig.model.otherwise(Lane::Main, move |request| {
            let step = project.read_dir().unwrap().count();
            if request.new_text.contains(NUDGE) {
                save(&format!("Stage {step}"), "")
            } else if request.new_text.contains("Saved") {
                say("Handed over.")
            } else {
                bash(&format!("touch step-{step}")).context(60_000)
            }
        });
        terminal.send("Convert every gauge");
        let screen = terminal.wait_for("used its clears");
        assert_has(&screen, "relay: 0 of 3 clears left");

        let mut continued = rig.model.requests(Lane::Main);
        continued.retain(|request| request.new_text.contains(CONTINUE));
        assert_eq!(continued.len(), 3);
        for request in continued {
            assert_eq!(request.text, request.new_text, "the context was not cleared");
            assert_has(&request.text, NEXT_ACTION);
            assert_has(&request.text, "Convert every gauge");
            assert_eq!(request.text.matches(CONTINUE).count(), 1, "our prompt passed for the user's words");
        }
        assert_eq!(rig.handovers().len(), 4);
    });
}

#[test]
fn an_ignored_nudge_is_repeated_once_at_the_end_of_the_turn() {
    isolated(|rig| {
        rig.install(&["auto_nudge=true", "nudge_at=50000"]);
        let mut window = rig.headless(&["--allowedTools", "Bash"]);
        rig.model.script([bash("true").context(49_000), say("Small.").context(49_000)]);
        window.send("begin");
        assert_eq!(requests_with(rig, NUDGE), 0);

        rig.model.otherwise(Lane::Main, |request| match request.text.contains(NUDGE) {
            true => say("Not saving.").context(60_000),
            false => bash("true").context(60_000),
        });
        window.send("grow");
        window.send("and again");
        assert_eq!(requests_with(rig, NUDGE), 2);
    });
}

#[test]
fn the_relay_stops_after_two_sessions_without_progress() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=unlimited"]);
        rig.model.script(saving_turn("First"));
        rig.model.script([create(rig, "progress.txt")]);
        rig.model.script(["Second", "Third", "Fourth"].into_iter().flat_map(saving_turn));
        terminal.send("Convert every gauge");
        assert_has(&terminal.wait_for("no commit and changed no file"), "Fourth is saved.");
        assert_eq!(requests_with(rig, CONTINUE), 3);
    });
}

#[test]
fn an_interrupted_turn_is_not_relayed() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=3"]);
        rig.model.script([save("Tide units", "")]);
        rig.model.script_with(Lane::Main, |_| hang());
        terminal.send("Convert every gauge");
        rig.model.wait_for("Saved");
        terminal.press("Escape");
        terminal.wait_for("Interrupted");
        assert_not_cleared(rig, &terminal, "Saved");
    });
}

#[test]
fn a_subagents_save_is_not_relayed() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=3"]);
        // The terminal UI runs every subagent in the background, and reports its answer in a later message.
        rig.model.script([delegate("general-purpose", "Save")]);
        rig.model.script_lane(Lane::Subagent, saving_turn("Tide units"));
        rig.model.otherwise(Lane::Main, |request| match request.text.contains("Tide units is saved.") {
            true => say("The helper saved."),
            false => say("Waiting."),
        });
        terminal.send("Convert every gauge");
        terminal.wait_for("The helper saved.");
        assert_eq!(rig.handovers().len(), 1);
        assert_not_cleared(rig, &terminal, "The helper saved.");
    });
}

#[test]
fn a_save_that_failed_its_audit_is_not_relayed() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=3"]);
        rig.model.script([save("Tide units", LIE), say("Left as it is.")]);
        terminal.send("Convert every gauge");
        terminal.wait_for("failed its audit");
        assert_not_cleared(rig, &terminal, "Left as it is.");
    });
}

#[test]
fn a_message_typed_during_the_saving_turn_is_not_cleared_away() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=3"]);
        rig.model.script([save("Tide units", "")]);
        let release = held_back(rig, say("Handed over."));
        rig.model.script([say("Noted: fathoms.")]);
        terminal.send("Convert every gauge");
        rig.model.wait_for("Saved");
        terminal.send("wait, use fathoms");
        terminal.wait_for("queued");
        release();
        terminal.wait_for("Noted: fathoms.");
        assert_not_cleared(rig, &terminal, "wait, use fathoms");
    });
}

#[test]
fn a_draft_and_a_background_task_survive_the_clear() {
    isolated(|rig| {
        let terminal = window(rig, &["relay=3"]);
        let waiter =
            json!({"command": "until [ -e go ]; do sleep 0.1; done; touch finished", "run_in_background": true});
        rig.model.script([call("Bash", waiter), save("Tide units", "")]);
        let release = held_back(rig, say("Handed over."));
        terminal.send("Convert every gauge");
        rig.model.wait_for("Saved");
        terminal.write("half a thought");
        release();
        assert_lacks(&rig.model.wait_for(CONTINUE).text, "half a thought");
        assert_has(&terminal.wait_for("● ok"), "half a thought");
        write(rig.project.join("go"), "");
        wait_for(|| rig.project.join("finished").exists().then_some(()), || "the background task".into());
    });
}

#[test]
fn a_variable_beats_the_plugin_option() {
    isolated(|rig| {
        rig.install(&["relay=3"]);
        let mut claude = rig.claude(&[]);
        claude.env("CLEAR_RESUME_RELAY", "7");
        assert_has(Headless::start(claude).send("/relay")["result"].as_str().unwrap(), "7 of 7 clears left");
    });
}

#[test]
fn the_relay_is_off_until_its_command_turns_it_on() {
    isolated(|rig| {
        rig.install(&[]);
        let mut window = rig.headless(&[]);
        rig.model.script(saving_turn("First"));
        window.send("save");
        assert_has(window.send("/relay")["result"].as_str().unwrap(), "Relay: off");
        assert_has(window.send("/relay soon")["result"].as_str().unwrap(), "off, on, unlimited or a number");
        assert_has(window.send("/relay 1")["result"].as_str().unwrap(), "1 of 1 clear left");
        assert_eq!(requests_with(rig, CONTINUE), 0);

        rig.model.script(saving_turn("Second"));
        window.send("save again");
        assert_lacks(&rig.model.wait_for(CONTINUE).text, "Second is saved.");
    });
}

#[test]
fn the_relay_works_from_the_repositorys_plugin_and_the_config_file() {
    isolated(|rig| {
        write(rig.store().join("config.toml"), "relay = 1");
        let on_path = rig.home.join(".local/bin");
        std::fs::create_dir_all(&on_path).unwrap();
        std::os::unix::fs::symlink(BIN, on_path.join("clear-resume")).unwrap();
        let mut window = rig.headless(&["--plugin-dir", PLUGIN]);
        rig.model.script(saving_turn("First"));
        window.send("save");
        assert_has(&rig.model.wait_for(CONTINUE).text, NEXT_ACTION);
    });
}

#[test]
fn the_mod_passes_its_own_tests() {
    isolated(|rig| {
        let ran = run(&mut rig.claude(&["plugin", "test", PLUGIN]), "");
        assert_has(&format!("{}{}", ran.out, ran.err), "26 pass");
        ran.ok();
    });
}

/// The client writes the types of its mod API into a plugin that its terminal UI loads, and nowhere else.
#[test]
fn the_mod_type_checks_against_the_pinned_client() {
    isolated(|rig| {
        let copy = rig.root.join("plugin");
        run(rig.command("cp").arg("-r").arg(PLUGIN).arg(&copy), "").ok();
        let terminal = rig.terminal(&["--plugin-dir", copy.to_str().unwrap()]);
        terminal.send("/relay");
        terminal.wait_for("needs the clear-resume binary");
        wait_for(|| copy.join("tsconfig.json").exists().then_some(()), || "the types".into());
        run(rig.command(installed("node_modules/.bin/tsc")).arg("--project").arg(&copy), "").ok();
    });
}
