//! `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run, write};

fn doctor(sandbox: &Sandbox) -> Value {
    sandbox.setup(&["doctor", "--json"]).json()
}

/// The text of each problem and warning. Every one must have a fix.
fn complaints(sandbox: &Sandbox) -> Vec<String> {
    let report = doctor(sandbox);
    let checks = report["checks"].as_array().unwrap().iter();
    let complaints = checks.filter(|check| check["level"] == "problem" || check["level"] == "warning");
    complaints.inspect(|check| assert!(check["fix"].is_string(), "{check}")).map(Value::to_string).collect()
}

#[test]
fn a_new_machine_is_healthy_and_stays_untouched() {
    let sandbox = Sandbox::new();
    assert_eq!(complaints(&sandbox), [""; 0]);
    assert!(!sandbox.store().exists());
}

#[test]
fn each_handover_has_its_rule_and_the_one_said_to_load_does() {
    let sandbox = Sandbox::new();
    let save = |title: &str, args: &[&str]| run(sandbox.command(BIN).arg("save").args(args), format!("# {title}")).ok();
    save("Side", &[]);
    sandbox.git(&["switch", "-qc", "tides"]);
    save("Older", &[]);
    save("Newer", &[]);
    save("Asked", &["--mode", "passphrase"]);
    save("Far", &["--project", sandbox.repository("far").to_str().unwrap()]);

    let out = sandbox.setup(&["doctor"]).ok();
    for line in [
        "held  A  \"Side\": from another branch (main)\n           to load it: say \"continue A\"",
        "held  B  \"Older\": a newer one came first",
        "loads C  \"Newer\": the newest on this branch",
        "held  D  \"Asked\": loads only by its pass-phrase",
        "held  E  \"Far\": from another project (",
    ] {
        assert_has(&out, line);
    }
    assert_eq!(doctor(&sandbox)["handovers"][0]["id"], sandbox.cli(&["load", "--json"]).json()["id"]);
}

#[test]
fn a_handover_that_no_hook_came_for_or_that_another_session_took_is_accounted_for() {
    let sandbox = Sandbox::new();
    let start = |session| {
        let event = json!({"hook_event_name": "SessionStart", "session_id": session, "cwd": sandbox.project});
        run(sandbox.command(BIN).arg("hook"), event.to_string()).ok()
    };
    run(sandbox.command(BIN).arg("save"), "# Missed").ok();
    assert_has(&sandbox.setup(&["doctor"]).ok(), "none has run in this checkout");

    start("first");
    assert_has(&sandbox.setup(&["doctor"]).ok(), "gone  A  \"Missed\": already loaded");
    let fix = doctor(&sandbox)["handovers"][0]["fix"].as_str().unwrap().to_owned();
    sandbox.cli(&fix.split(' ').skip(1).collect::<Vec<_>>()).ok();
    assert_lacks(&sandbox.setup(&["doctor"]).ok(), "fix:");
    assert_has(&start("second"), "Missed");
}

#[test]
fn a_projects_own_claude_settings_count() {
    let sandbox = Sandbox::new();
    run(sandbox.command(BIN).arg("save"), "# Brief").ok();
    let env = json!({"CLEAR_RESUME_MAX_AGE_DAYS": "1e-12", "CLEAR_RESUME_HOME": "/elsewhere"});
    let settings = json!({"enabledPlugins": {"clear-resume@clear-resume-local": false}, "env": env});
    write(sandbox.project.join(".claude/settings.local.json"), settings.to_string());
    let out = sandbox.setup(&["doctor"]).ok();
    for part in ["too old to load by itself (", "disabled in this project", "another store, /elsewhere"] {
        assert_has(&out, part);
    }
}

#[test]
fn a_server_that_was_set_up_for_another_store_is_named() {
    let sandbox = Sandbox::new();
    let mut install = sandbox.setup_command(BIN);
    run(install.env("CLEAR_RESUME_HOME", sandbox.root.join("old")).args(["install", "--client", "zed"]), "").ok();
    assert_has(&complaints(&sandbox).concat(), "names a store of its own");
}

#[test]
fn each_setting_has_its_source() {
    let sandbox = Sandbox::new();
    write(sandbox.store().join("config.toml"), "max_age_days = 2\nnudge_at = 70000\n");
    let id = "clear-resume@clear-resume-local";
    let settings = json!({"enabledPlugins": {id: true}, "pluginConfigs": {id: {"options": {"nudge_at": 60000}}}});
    write(sandbox.home.join(".claude/settings.json"), settings.to_string());
    let report = run(sandbox.setup_command(BIN).env("CLEAR_RESUME_RELAY", "4").args(["doctor", "--json"]), "").json();
    for (name, value, source) in [
        ("auto_nudge", "false", "default"),
        ("max_age_days", "2", "config.toml"),
        ("nudge_at", "60000", "plugin option"),
        ("relay", "4", "CLEAR_RESUME_RELAY"),
    ] {
        let wanted = json!({"name": name, "value": value, "source": source});
        assert!(report["settings"].as_array().unwrap().contains(&wanted), "{wanted} in {report:#}");
    }
}

#[test]
fn each_fault_is_named_with_its_fix() {
    let sandbox = Sandbox::new();
    sandbox.setup(&["install", "--client", "cursor"]).ok();
    run(sandbox.command(BIN).arg("save"), "# Sound").ok();
    assert_eq!(complaints(&sandbox), [""; 0]);

    let server = json!({"mcpServers": {"handover": {"command": "/gone/clear-resume"}}});
    write(sandbox.home.join(".cursor/mcp.json"), server.to_string());
    fs::remove_file(sandbox.home.join(".cursor/hooks.json")).unwrap();
    write(sandbox.home.join(".claude/settings.json"), r#"{"disableAllHooks": true}"#);
    write(sandbox.store().join("config.toml"), "relay = 'often'");
    write(sandbox.store().join("store/waiting/0000000000.json"), "{");
    run(sandbox.command(BIN).arg("hook"), "junk").ok();

    let found = complaints(&sandbox);
    let faults = ["disableAllHooks", "/gone/clear-resume", "lacks our entry", "often", "damaged", "not an event"];
    assert_eq!(found.len(), faults.len(), "{found:#?}");
    found.iter().zip(faults).for_each(|(complaint, fault)| assert_has(complaint, fault));
}
