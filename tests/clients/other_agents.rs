//! Handovers between Claude Code and other agents, each set up by our own `install`.

use std::fs;

use serde_json::json;

use crate::rig::model::{Lane, call, say};
use crate::rig::others::Agent;
use crate::rig::{Rig, installed, isolated, wait_for};
use crate::support::{BIN, assert_has, assert_lacks, run};

const CLAUDE_SAVE: &str = "mcp__plugin_clear-resume_handover__save_handover";

/// Installs from a path that each client has to quote or escape correctly.
fn set_up(rig: &Rig, agent: Agent) {
    agent.sign_in(rig);
    let binary = rig.root.join("潮 汐 \\ it's/clear-resume");
    fs::create_dir(binary.parent().unwrap()).unwrap();
    fs::copy(BIN, &binary).unwrap();
    run(rig.command(binary).args(["install", "--client", "claude-code", "--client", agent.name()]), "").ok();
}

fn note(next_action: &str) -> String {
    format!("# Tide units\n\n## Next action\n{next_action}\n")
}

fn waiting(rig: &Rig) -> usize {
    rig.cli(&["list", "--json"]).json().as_array().unwrap().len()
}

fn there_and_back(rig: &Rig, agent: Agent) {
    set_up(rig, agent);
    rig.model.script([call(CLAUDE_SAVE, json!({"body": note("Convert 潮汐 to metres.")})), say("saved")]);
    let mut claude = rig.headless(&[]);
    claude.send("hand over");
    claude.close();

    // Cline has no hook that delivers text, so its model has to ask.
    if agent == Agent::Cline {
        rig.model.script([call(&agent.tool("load"), json!({}))]);
    }
    rig.model.script([call(&agent.tool("save_handover"), json!({"body": note("Label the y axis.")})), say("saved")]);
    let ran = agent.ask(rig, "carry on");
    assert_eq!(rig.model.last().text.matches("Convert 潮汐 to metres.").count(), 1, "{ran:#?}");
    assert_has(&rig.model.last().new_text, "continue ");
    assert_eq!(waiting(rig), 1);

    rig.model.script([say("on it")]);
    let claude = rig.terminal(&[]);
    claude.send("where were we");
    claude.wait_for("on it");
    assert_has(&rig.model.last().text, "Label the y axis.");
    wait_for(|| (waiting(rig) == 0).then_some(()), || "the handover to be archived".into());
}

fn hooks_deliver_once(rig: &Rig, agent: Agent) {
    set_up(rig, agent);
    let save =
        |mode, title, action| run(rig.command(BIN).args(["save", "--mode", mode, "--title", title]), note(action));
    save("passphrase", "Asked for", "Fit the buoy.").ok();
    save("clear", "At the start", "Read the gauge.").ok();

    let ran = agent.ask(rig, "hello");
    assert_lacks(&ran.err, "Failed");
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
    assert_eq!(rig.model.requests(Lane::Main).len(), 2);
}

#[test]
fn to_codex_and_back() {
    isolated(|rig| there_and_back(rig, Agent::Codex));
}

#[test]
fn to_gemini_and_back() {
    isolated(|rig| there_and_back(rig, Agent::Gemini));
}

#[test]
fn to_cline_and_back() {
    isolated(|rig| there_and_back(rig, Agent::Cline));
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
        set_up(rig, Agent::Gemini);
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
