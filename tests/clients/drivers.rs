//! The rig itself: what the other tests take for granted about it.

use serde_json::json;

use crate::rig::isolated;
use crate::rig::model::{call, say};
use crate::support::{assert_has, assert_lacks, run};

#[test]
fn a_test_has_only_loopback_and_none_of_the_callers_variables() {
    isolated(|rig| {
        let interfaces = run(rig.command("ip").args(["-brief", "link", "show", "up"]), "").ok();
        assert_eq!(interfaces.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(), ["lo"]);
        assert_eq!(std::env::var_os("HOME"), None);
    });
}

#[test]
fn both_drivers_reach_the_scripted_model() {
    isolated(|rig| {
        rig.model.script([call("Bash", json!({"command": "echo $((6 * 7))"})), say("headless answer")]);
        let mut window = rig.headless(&["--allowedTools", "Bash"]);
        assert_eq!(window.send("multiply")["result"], "headless answer");
        assert_has(&rig.model.last().new_text, "42");
        assert_lacks(&rig.model.last().new_text, "multiply");

        rig.model.script([say("terminal answer")]);
        let terminal = rig.terminal(&[]);
        terminal.send("hello there");
        terminal.wait_for("terminal answer");
        assert_has(&rig.model.last().new_text, "hello there");
    });
}
