//! `install` and `uninstall` with the real Claude Code, and the repository as a marketplace.

mod packages;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::rig::model::say;
use crate::rig::{Rig, isolated};
use crate::support::{BIN, Ran, assert_has, assert_lacks, run, write};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn ours(rig: &Rig, args: &[&str]) -> Ran {
    run(rig.command(BIN).args(args), "")
}

fn claude(rig: &Rig, args: &[&str]) -> String {
    run(&mut rig.claude(args), "").ok()
}

fn settings(rig: &Rig) -> Value {
    serde_json::from_slice(&fs::read(rig.claude_config().join("settings.json")).unwrap()).unwrap()
}

/// Saves a handover, starts a session, and says whether its model got both the handover and our tools.
fn works(rig: &Rig) -> bool {
    let action = format!("Read gauge {}.", fastrand::u64(..));
    run(rig.command(BIN).arg("save"), format!("# Gauge\n\n## Next action\n{action}")).ok();
    let mut window = rig.headless(&[]);
    window.send("carry on");
    window.close();
    let request = rig.model.last();
    request.text.contains(&action) && request.tools.iter().any(|tool| tool.ends_with("handover__save_handover"))
}

#[test]
fn uninstall_puts_the_settings_back_and_keeps_the_handovers() {
    isolated(|rig| {
        let (path, original) = (rig.claude_config().join("settings.json"), "{\"env\":  {\"TIDE\": \"潮\"}}");
        write(&path, original);
        assert_has(&ours(rig, &["install", "--config", "nudge_at=60000"]).ok(), "self-test");
        assert_has(&ours(rig, &["install"]).ok(), "already installed");
        assert_eq!(settings(rig)["pluginConfigs"]["clear-resume@clear-resume-local"]["options"]["nudge_at"], 60000);
        claude(rig, &["plugin", "validate", rig.store().join("store/local/marketplace").to_str().unwrap()]);
        assert!(works(rig));

        ours(rig, &["uninstall"]).ok();
        assert_eq!(fs::read_to_string(&path).unwrap(), original);
        assert!(!works(rig));
        assert_eq!(ours(rig, &["list", "--all", "--json"]).json().as_array().unwrap().len(), 2);
    });
}

#[test]
fn uninstall_leaves_no_settings_file_that_it_made_but_keeps_later_edits() {
    isolated(|rig| {
        let path = rig.claude_config().join("settings.json");
        ours(rig, &["install"]).ok();
        ours(rig, &["uninstall"]).ok();
        assert!(!path.exists());

        ours(rig, &["install"]).ok();
        let mut edited = settings(rig);
        edited["model"] = json!("opus");
        write(&path, edited.to_string());
        ours(rig, &["uninstall"]).ok();
        assert_eq!(settings(rig), json!({"model": "opus"}));
    });
}

#[test]
fn uninstall_in_another_profile_leaves_this_one_working() {
    isolated(|rig| {
        let other = rig.root.join("other profile");
        let there = |command| run(rig.command(BIN).env("CLAUDE_CONFIG_DIR", &other).arg(command), "").ok();
        ours(rig, &["install"]).ok();
        there("install");
        assert!(other.join("settings.json").exists());
        there("uninstall");
        assert!(!other.join("settings.json").exists());
        assert_lacks(&claude(rig, &["plugin", "list"]), "failed");
        assert!(works(rig));
    });
}

#[test]
fn a_refused_option_is_an_error() {
    isolated(|rig| {
        let ran = ours(rig, &["install", "--config", "nudge_at=6"]);
        assert_eq!(ran.code, Some(2));
        assert_has(&ran.out, "at least 50000");
    });
}

#[test]
fn a_moved_binary_takes_over_and_keeps_the_options() {
    isolated(|rig| {
        let [first, second] = ["first", "潮 汐 \\ it's"].map(|folder| rig.root.join(folder));
        fs::create_dir(&first).unwrap();
        fs::copy(BIN, first.join("clear-resume")).unwrap();
        run(rig.command(first.join("clear-resume")).args(["install", "--config", "auto_nudge=true"]), "").ok();
        let left_over = rig.store().join("store/local/marketplace/plugin/skills/retired/SKILL.md");
        write(&left_over, "from an earlier release");

        fs::rename(&first, &second).unwrap();
        assert_has(&run(rig.command(second.join("clear-resume")).arg("install"), "").ok(), "updated");
        assert!(works(rig) && !left_over.exists());
        assert_eq!(settings(rig)["pluginConfigs"]["clear-resume@clear-resume-local"]["options"]["auto_nudge"], true);
    });
}

#[test]
fn the_repository_is_a_marketplace_with_the_binary_missing_or_present() {
    isolated(|rig| {
        claude(rig, &["plugin", "marketplace", "add", REPOSITORY]);
        claude(rig, &["plugin", "install", "clear-resume@clear-resume"]);

        let terminal = rig.terminal(&[]);
        terminal.wait_for("clear-resume is off");
        rig.model.script([say("an answer")]);
        terminal.send("hello there");
        let screen = terminal.wait_for("an answer");
        assert_eq!(screen.matches("clear-resume is off").count(), 1, "{screen}");
        ["failed", "error"].iter().for_each(|word| assert_lacks(&screen.to_lowercase(), word));
        drop(terminal);

        link(BIN, &rig.home.join(".cargo/bin/clear-resume"));
        assert!(works(rig));
        assert_lacks(&ours(rig, &["doctor"]).ok(), "fix:");
        assert_has(&ours(rig, &["install"]).ok(), "disabled clear-resume@clear-resume:");
    });
}

#[test]
fn an_older_plugin_of_the_same_name_gives_way_until_the_uninstall() {
    isolated(|rig| {
        let old = rig.root.join("old");
        let plugins = json!([{"name": "clear-resume", "source": "./plugin"}]);
        let catalogue = json!({"name": "clear-resume", "owner": {"name": "test"}, "plugins": plugins});
        write(old.join(".claude-plugin/marketplace.json"), catalogue.to_string());
        let option = json!({"type": "string", "title": "t", "description": "d"});
        let manifest = json!({"name": "clear-resume", "userConfig": {"relay": option, "nudge_at": option}});
        write(old.join("plugin/.claude-plugin/plugin.json"), manifest.to_string());
        let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo old hook"}]}]}});
        write(old.join("plugin/hooks/hooks.json"), hooks.to_string());
        claude(rig, &["plugin", "marketplace", "add", old.to_str().unwrap()]);
        claude(rig, &["plugin", "install", "clear-resume", "--config", "relay=5", "--config", "nudge_at=90000"]);
        let before = settings(rig);

        let out = ours(rig, &["install", "--config", "nudge_at=60000"]).ok();
        assert_has(&out, "claude plugin uninstall clear-resume@clear-resume\n");
        assert!(works(rig));
        assert_lacks(&rig.model.last().text, "old hook");
        assert_lacks(&ours(rig, &["doctor"]).ok(), "fix:");
        let options = &settings(rig)["pluginConfigs"]["clear-resume@clear-resume-local"]["options"];
        assert_eq!(*options, json!({"relay": "5", "nudge_at": 60000}));

        assert_has(&ours(rig, &["uninstall"]).ok(), "clear-resume@clear-resume was not added by install, and stays on");
        assert_eq!(settings(rig), before);
    });
}

#[test]
fn options_carry_over_from_the_older_plugins_later_name() {
    isolated(|rig| {
        let id = "cornerman@cornerman";
        let old = json!({"enabledPlugins": {id: true}, "pluginConfigs": {id: {"options": {"nudge_at": 90000}}}});
        write(rig.claude_config().join("settings.json"), old.to_string());
        assert_has(&ours(rig, &["install"]).ok(), "claude plugin uninstall cornerman@cornerman");
        assert_eq!(settings(rig)["pluginConfigs"]["clear-resume@clear-resume-local"]["options"]["nudge_at"], 90000);
    });
}

fn link(target: &str, path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}
