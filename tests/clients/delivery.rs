//! What Gemini CLI, Codex and Cline drop, escape and cut, and that no handover is lost to it.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::rig::model::{Lane, say};
use crate::rig::others::Agent;
use crate::rig::terminal::Terminal;
use crate::rig::{Rig, isolated, wait_for};
use crate::support::{BIN, assert_has, assert_lacks, chinese, run, write};

/// How many items of a [`chinese`] note `text` has. They must be the first ones, and the client must have cut nothing.
#[track_caller]
fn items_in(text: &str) -> usize {
    let count = text.matches("项：").count();
    (0..count).for_each(|item| assert_has(text, &format!("第{item:03}项")));
    assert_lacks(text.split("clear-resume: handover").last().unwrap(), "truncated");
    count
}

/// The copy that a load which was cut points to.
fn copy_named_in(text: &str) -> String {
    let path = text.split("All of it is in ").nth(1).unwrap().split_inclusive(".md").next().unwrap();
    fs::read_to_string(path).unwrap()
}

fn wait_for_statuses(rig: &Rig, expected: &[&str]) {
    wait_for(|| (rig.statuses() == expected).then_some(()), || format!("{expected:?}, not {:?}", rig.statuses()));
}

#[test]
fn gemini_keeps_a_handover_through_an_empty_session_and_a_clear() {
    isolated(|rig| {
        let gemini = Agent::Gemini;
        gemini.set_up(rig);
        rig.save("# First\nRun `tide 2>&1` on a `Vec<Reading>`.", &[]);
        let start = || {
            let terminal =
                Terminal::start(gemini.program(rig).args(["-m", "gemini-2.5-pro", "--approval-mode", "yolo"]));
            terminal.wait_for("Handover A \"First\" loads with your first prompt.");
            terminal
        };
        drop(start());
        assert_eq!(rig.statuses(), ["A First waiting"]);

        let terminal = start();
        rig.model.script([gemini.call("save_handover", json!({"body": "# Second\nLabel the y axis."})), say("stored")]);
        terminal.send_until("hand over", "stored");
        let request = rig.model.last();
        for expected in ["`tide 2&gt;&1`", "&lt; and &gt; stand for", "\n[/record-"] {
            assert_has(&request.text, expected);
        }
        assert_has(&request.new_text, "after /clear in this window");

        terminal.send_until("/clear", "Handover A \"Second\" loads with your first prompt.");
        assert_eq!(rig.statuses(), ["A First replaced", "A Second waiting"]);
        rig.model.script([say("at the axis")]);
        terminal.send_until("where were we", "at the axis");
        assert_has(&rig.model.wait_for("where were we").text, "Label the y axis.");
        wait_for_statuses(rig, &["A First replaced", "A Second loaded"]);
    });
}

#[test]
fn codex_cuts_nothing_under_this_config_or_the_first_release_s() {
    isolated(|rig| {
        let codex = Agent::Codex;
        codex.set_up(rig);
        rig.save(&chinese(120), &[]);
        rig.save(&chinese(400), &["--mode", "passphrase"]);
        rig.model.script([codex.call("load", json!({"handover": "B"}))]);
        codex.ask(rig, "carry on");
        let requests = rig.model.requests(Lane::Main);
        assert_eq!(items_in(&requests[0].text), 120);
        assert!((250..400).contains(&items_in(&requests[1].new_text)));
        assert_has(&copy_named_in(&requests[1].new_text), "第399项");

        let hook = json!([{"hooks": [{"type": "command", "command": format!("{} hook --client codex", BIN)}]}]);
        let first_release = json!({"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}});
        write(rig.home.join(".codex/hooks.json"), first_release.to_string());
        rig.save(&chinese(120), &[]);
        rig.model.script([codex.call("load", json!({"handover": "C"}))]);
        codex.ask(rig, "carry on");
        let requests = rig.model.requests(Lane::Main);
        assert!((60..120).contains(&items_in(&requests[2].text)));
        assert_has(&requests[2].text, "The `load` tool with handover");
        assert_eq!(items_in(&requests[3].new_text), 120);
    });
}

/// Stops the daemon that Cline has started in the scratch home.
struct Daemon<'a>(&'a Rig);

impl Drop for Daemon<'_> {
    fn drop(&mut self) {
        run(Agent::Cline.program(self.0).args(["hub", "stop"]), "");
    }
}

#[test]
fn cline_cuts_no_load_and_its_daemon_files_each_save_under_its_own_project() {
    isolated(|rig| {
        let (cline, other) = (Agent::Cline, rig.repository("other"));
        cline.set_up(rig);
        let _daemon = Daemon(rig);
        let ask_in = |folder: &Path| {
            let mut command = cline.one_prompt(rig, "hand over");
            run(command.env("CLINE_SESSION_BACKEND_MODE", "hub").current_dir(folder), "").ok();
            rig.model.last().new_text
        };
        run(cline.program(rig).args(["hub", "start"]), "").ok();
        let save = || cline.call("save_handover", json!({"body": "# Chart\nDraw it."}));
        let load = |slot| cline.call("load", json!({"handover": slot}));
        rig.save(&chinese(120), &[]);
        rig.save(&chinese(400), &[]);

        rig.model.script([load("A"), load("B"), save()]);
        assert_has(&ask_in(&rig.project), &format!("Project: {}.", rig.project.display()));
        let requests = rig.model.requests(Lane::Main);
        assert_eq!(items_in(&requests[1].new_text), 120);
        assert!((120..400).contains(&items_in(&requests[2].new_text)));
        assert_has(&copy_named_in(&requests[2].new_text), "第399项");

        rig.model.script([save()]);
        assert_has(&ask_in(&other), &format!("Project: {}.", other.display()));

        // The first release installed no hooks.
        fs::remove_dir_all(rig.home.join(".cline/hooks")).unwrap();
        rig.model.script([save()]);
        assert_has(&ask_in(&other), "Give `project`");
    });
}
