//! The whole product in each agent other than Claude Code: checked claims, carried rules, the nudge and the rescue.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use crate::rig::model::{Lane, call, fail, hang, say};
use crate::rig::others::Agent;
use crate::rig::{Rig, isolated, wait_for};
use crate::support::{assert_has, assert_lacks, files, write};

const TESTS: &str = "python3 -B -m unittest";
const TEST_FILE: &str = "import unittest, pathlib\n\nclass Gauge(unittest.TestCase):\n    def test_unit(self):\n        \
    self.assertEqual(pathlib.Path('unit.txt').read_text().strip(), 'metres')\n";
const RULE: &str = "Never touch the vendor folder.";
const NOTE: &str = "# Gauge\n\n## Next action\nLabel the y axis.\n\n## State\n- All tests pass.\n";

fn whole_product(rig: &Rig, agent: Agent) {
    agent.set_up(rig);
    write(rig.project.join("unit.txt"), "feet\n");
    rig.commit("test_gauge.py", TEST_FILE, "Test the gauge");
    write(rig.store().join("config.toml"), "auto_nudge = true\nnudge_at = 60000\n");
    rig.save("# Earlier\n\n## Next action\nRead the 潮汐 table.\n", &[]);

    // Cline has no hook that delivers text with a prompt, so its model has to ask.
    let load = |name: &str| (agent == Agent::Cline).then(|| agent.call("load", json!({ "handover": name })));
    let save = || agent.call("save_handover", json!({ "body": NOTE }));
    // Where a hook can keep a turn going, the model ignores the first nudge.
    let stops = !matches!(agent, Agent::Opencode | Agent::Cline);
    // Some clients write their token counts up to a second late.
    let steps = [agent.shell(TESTS), agent.shell("sleep 2")].into_iter().chain(stops.then(|| say("that is all")));
    let steps = steps.chain([save(), agent.shell("echo metres > unit.txt"), agent.shell(TESTS), save(), say("saved")]);
    rig.model.script(load("").into_iter().chain(steps).map(|reply| reply.context(70_000)));
    agent.ask(rig, &format!("Convert the gauge to metres. {RULE}"));
    let requests = rig.model.requests(Lane::Main);
    let saves: Vec<_> = requests.iter().filter(|request| request.new_text.contains("Pass-phrase: continue")).collect();
    assert_eq!(saves.len(), 2, "{}", rig.model.last().text);
    assert_eq!(saves[0].text.matches("Read the 潮汐 table.").count(), 1);
    assert_has(&saves[0].text, "the context holds 70k tokens");
    assert_eq!(saves[0].text.contains("Now call `save_handover`"), stops);
    assert_has(&saves[0].new_text, "Audit: failed (1 refuted)");
    assert_has(&saves[1].new_text, "Audit: passed (1 verified)");
    assert_eq!(rig.statuses(), ["A Earlier loaded", "B Gauge replaced", "B Gauge waiting"]);

    // The next session gets the rule, fills its context, gets the rule again, and is killed.
    let full = match agent {
        Agent::Codex => 260_000,
        Agent::Gemini => 600_000,
        Agent::Copilot => 125_000,
        Agent::Opencode => 199_000,
        Agent::Cline => 50_000,
    };
    let work = [agent.shell("ls").context(full), agent.shell("sleep 1"), agent.shell("ls src")];
    rig.model.script(load("B").into_iter().chain(work).chain([agent.shell("echo axis-$((6 * 7)) | tee axis.txt")]));
    rig.model.script_with(Lane::Main, |_| hang());
    let mut command = agent.one_prompt(rig, "continue B and draw the tide chart in blue");
    let mut session = command.stdin(Stdio::null()).stdout(Stdio::null()).process_group(0).spawn().unwrap();
    let request = rig.model.wait_for("axis-42");
    let is_written = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains("axis-42");
    wait_for(|| files(&agent.sessions(rig)).into_iter().any(is_written).then_some(()), || "the transcript".into());
    kill_process_group(Pid::from_child(&session), Signal::KILL).unwrap();
    session.wait().unwrap();
    let first = &rig.model.requests(Lane::Main)[requests.len() + load("B").iter().len()];
    assert_has(&first.text, RULE);
    assert_has(&first.text, "Label the y axis.");
    assert_has(&request.text, "the context was compacted");
    assert_has(request.text.split("the context was compacted").last().unwrap(), RULE);

    rig.headless(&[]).send("continue last");
    let rescued = rig.model.last().text;
    assert_has(&rescued.to_lowercase(), &format!("rescued from a transcript of {}", agent.name()));
    for expected in ["draw the tide chart in blue", "axis.txt", RULE] {
        assert_has(&rescued, expected);
    }
    assert_lacks(&rescued, "the context holds");
    assert_eq!(rig.log(), "");
}

#[test]
fn in_codex() {
    isolated(|rig| whole_product(rig, Agent::Codex));
}

#[test]
fn in_gemini() {
    isolated(|rig| whole_product(rig, Agent::Gemini));
}

#[test]
fn in_copilot() {
    isolated(|rig| whole_product(rig, Agent::Copilot));
}

#[test]
fn in_opencode() {
    isolated(|rig| whole_product(rig, Agent::Opencode));
}

#[test]
fn in_cline() {
    isolated(|rig| whole_product(rig, Agent::Cline));
}

#[test]
fn codex_takes_over_from_claude_code_at_its_usage_limit() {
    isolated(|rig| {
        Agent::Codex.set_up(rig);
        rig.model.script([call("Bash", json!({"command": "ls src"})), fail(429)]);
        let mut claude = rig.headless(&[]);
        claude.send(&format!("Draw the tide chart in blue. {RULE}"));

        Agent::Codex.ask(rig, "continue last");
        for expected in ["rescued from a transcript of Claude Code", "Draw the tide chart in blue.", RULE] {
            assert_has(&rig.model.last().text, expected);
        }
    });
}
