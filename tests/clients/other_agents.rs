//! Pass-phrases and resources in other agents, each set up by our own `install`.

use crate::rig::model::{Lane, say};
use crate::rig::others::Agent;
use crate::rig::{Rig, installed, isolated};
use crate::support::{BIN, assert_has, assert_lacks, run};

fn note(next_action: &str) -> String {
    format!("# Tide units\n\n## Next action\n{next_action}\n")
}

fn waiting(rig: &Rig) -> usize {
    rig.cli(&["list", "--json"]).json().as_array().unwrap().len()
}

fn hooks_deliver_once(rig: &Rig, agent: Agent) {
    agent.set_up(rig);
    let save =
        |mode, title, action| run(rig.command(BIN).args(["save", "--mode", mode, "--title", title]), note(action));
    save("passphrase", "Asked for", "Fit the buoy.").ok();
    save("clear", "At the start", "Read the gauge.").ok();

    let ran = agent.ask(rig, "hello");
    assert_lacks(&ran.err, "Failed");
    assert_lacks(&ran.err, "hooks.json");
    assert_has(&rig.model.last().text, "Read the gauge.");
    assert_lacks(&rig.model.last().text, "Fit the buoy.");
    assert_eq!(waiting(rig), 1);

    // With a start hook's text before it, a pass-phrase is still the first message.
    save("clear", "Displaced", "Paint the pier.").ok();
    agent.ask(rig, "continue A");
    assert_has(&rig.model.last().text, "Fit the buoy.");
    assert_lacks(&rig.model.last().text, "Read the gauge.");
    assert_eq!(rig.cli(&["list", "--json"]).json()[0]["title"], "Displaced");

    save("passphrase", "Unwanted", "Sell the boat.").ok();
    agent.ask(rig, "drop D");
    assert_eq!(rig.cli(&["list", "Unwanted", "--all", "--json"]).json()[0]["status"], "dropped");
    assert_eq!(rig.cli(&["list", "--json"]).json()[0]["title"], "Displaced");
    assert_eq!(rig.model.requests(Lane::Main).len(), 2);
}

#[test]
fn codex_hooks_load_at_the_start_and_by_pass_phrase() {
    isolated(|rig| hooks_deliver_once(rig, Agent::Codex));
}

#[test]
fn gemini_hooks_load_at_the_start_and_by_pass_phrase() {
    isolated(|rig| hooks_deliver_once(rig, Agent::Gemini));
}

#[test]
fn a_mention_brings_a_handover_and_leaves_it_waiting() {
    isolated(|rig| {
        Agent::Gemini.set_up(rig);
        run(rig.command(BIN).args(["save", "--mode", "passphrase"]), note("Fit the buoy.")).ok();
        Agent::Gemini.ask(rig, "read @handover:handover://A");
        assert_has(&rig.model.last().text, "Fit the buoy.");

        // Claude Code expands a mention only in its terminal UI.
        rig.model.script([say("nothing yet"), say("got it")]);
        let claude = rig.terminal(&[]);
        claude.send("hello");
        claude.wait_for("nothing yet");
        assert_lacks(&rig.model.last().text, "Fit the buoy.");
        claude.send("read @plugin:clear-resume:handover:handover://A please");
        claude.wait_for("got it");
        assert_has(&rig.model.last().text, "Fit the buoy.");
        assert_eq!(waiting(rig), 1);

        // The client is told of one that is saved while the window is open.
        run(rig.command(BIN).args(["save", "--mode", "passphrase"]), note("Paint the mast.")).ok();
        let arrives = (0..10).any(|attempt| {
            std::thread::sleep(std::time::Duration::from_secs(1));
            rig.model.script([say(&format!("reply {attempt}"))]);
            claude.send("read @plugin:clear-resume:handover:handover://B please");
            claude.wait_for(&format!("reply {attempt}"));
            rig.model.last().text.contains("Paint the mast.")
        });
        assert!(arrives);
    });
}

#[test]
fn the_inspector_finds_the_schemas_portable() {
    isolated(|rig| {
        let mut inspector = rig.command(installed("node_modules/.bin/mcp-inspector"));
        let ran = run(inspector.args(["--cli", BIN, "serve", "--method", "tools/list", "--strict"]), "");
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
        assert_eq!(ran.json()["tools"].as_array().unwrap().len(), 5);
    });
}
