//! `status` and `window`: what an editor reads of each window, and sets in one.

use serde_json::{Value, json};

use crate::support::agent::Window;
use crate::support::{Sandbox, assert_has, run, write};

fn grow(window: &Window, tokens: u64) {
    let message = json!({ "id": "m", "role": "assistant", "content": [], "usage": { "input_tokens": tokens } });
    write(window.transcript(), format!("{}\n", json!({ "type": "assistant", "message": message })));
}

fn set(sandbox: &Sandbox, window: &Window, args: &[&str]) -> Value {
    sandbox.cli(&[&["--json", "window", &window.pid().to_string()], args].concat()).json()
}

fn windows(sandbox: &Sandbox) -> Value {
    sandbox.cli(&["status", "--json"]).json()["windows"].take()
}

#[test]
fn status_shows_an_open_window_with_the_options_that_only_its_hooks_are_given() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.cli(&["status"]).ok(), "No Claude Code window");
    let mut window = sandbox.window();
    let options = [("CLAUDE_PLUGIN_OPTION_AUTO_NUDGE", "true"), ("CLAUDE_PLUGIN_OPTION_RELAY", "3")];
    window.env.extend(options.map(|(name, value)| (name, value.into())));
    window.start("startup");
    grow(&window, 84_000);
    window.event("PostToolUse", json!({ "context_window": { "context_window_size": 200_000 } }));

    assert_eq!(windows(&sandbox)[0]["ancestors"][0], std::process::id());
    assert_has(&sandbox.cli(&["status"]).ok(), "context 84k, nudge at 147k, relay 0 of 3 used, idle off");
    drop(window);
    assert_eq!(windows(&sandbox), json!([]));
}

#[test]
fn the_watched_folders_move_with_each_change() {
    let sandbox = Sandbox::new();
    let folders = sandbox.cli(&["status", "--json"]).json()["watch"]["handovers"].take();
    let time = |folder: &Value| std::fs::metadata(folder.as_str().unwrap()).and_then(|it| it.modified()).ok();
    let times = || folders.as_array().unwrap().iter().map(time).collect::<Vec<_>>();
    let mut before = times();
    sandbox.save("# Tides", &[]);
    for change in [&["pin", "A"][..], &["drop", "A"], &["unpin", "A"], &["drop", "A", "--forever"], &["list"]] {
        assert_ne!(times(), before, "before {change:?}");
        before = times();
        // File times move in steps.
        std::thread::sleep(std::time::Duration::from_millis(30));
        sandbox.cli(change).ok();
    }
    assert_eq!(times(), before);
}

#[test]
fn a_list_can_be_of_what_was_loaded_since_a_time() {
    let sandbox = Sandbox::new();
    let save = |title: &str| sandbox.save(&format!("# {title}"), &[])["id"].as_str().unwrap().to_owned();
    let (early, late, dropped) = (save("Early"), save("Late"), save("Dropped"));
    save("Waiting");
    sandbox.cli(&["load", &early]).ok();
    std::thread::sleep(std::time::Duration::from_millis(2));
    let time = chrono::Utc::now().to_rfc3339();
    for args in [["load", &late], ["load", &dropped], ["drop", &dropped]] {
        sandbox.cli(&args).ok();
    }
    let listed = sandbox.cli(&["list", "--json", "--loaded-since", &time]).json();
    assert_eq!(listed.as_array().unwrap().iter().map(|row| &row["title"]).collect::<Vec<_>>(), ["Late"]);
}

#[test]
fn a_nudge_that_is_set_for_one_window_outlives_a_clear_and_leaves_the_others_alone() {
    let sandbox = Sandbox::new();
    let (mut chosen, mut other) = (sandbox.window(), sandbox.window());
    let is_nudged = |window: &mut Window| {
        window.start("clear");
        grow(window, 90_000);
        window.stop().model().contains("save_handover")
    };
    assert!(!is_nudged(&mut chosen));
    assert_eq!(set(&sandbox, &chosen, &["--nudge", "80k"])["nudge_at"], 80_000);
    assert!(is_nudged(&mut chosen) && !is_nudged(&mut other));

    write(sandbox.store().join("config.toml"), "auto_nudge = true\nnudge_at = 50000");
    set(&sandbox, &chosen, &["--nudge", "off"]);
    assert!(!is_nudged(&mut chosen) && is_nudged(&mut other));
}

#[test]
fn the_mod_of_an_editors_window_hears_once_what_is_asked_of_it() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.own_window();
    window.start("startup");
    let report = |window: &Window, event| run(window.command().args(["relay", event]), "").json();
    assert_eq!(report(&window, "started"), json!({}));
    assert_eq!(set(&sandbox, &window, &["--hand-over"])["error"], "not_listening");

    window.env.push(("TERM_PROGRAM", "vscode".into()));
    let watched = report(&window, "started")["watch"].as_str().unwrap().to_owned();
    let before = std::fs::read(&watched).unwrap();
    set(&sandbox, &window, &["--hand-over", "--relay", "2", "--idle", "save"]);
    assert_ne!(std::fs::read(&watched).unwrap(), before);
    let orders = report(&window, "changed");
    assert_has(orders["request"].as_str().unwrap(), "save_handover");
    assert_eq!(report(&window, "changed"), json!({ "status": "relay: 2 of 2 clears left", "idle": true }));
}

#[test]
fn a_wrong_window_or_value_is_named() {
    let sandbox = Sandbox::new();
    let window = sandbox.window();
    assert_eq!(set(&sandbox, &window, &["--idle", "save"])["error"], "unknown_window");
    assert_has(&sandbox.cli(&["window", "1", "--nudge", "soon"]).err, "a number of tokens");
    assert_has(&sandbox.cli(&["window", "1", "--idle", "soon"]).err, "off, notify, save or clear");
}
