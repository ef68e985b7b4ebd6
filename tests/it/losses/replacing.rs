//! Nothing that nobody has read is replaced.

use std::thread;

use serde_json::{Value, json};

use super::{cloud, peek, slot};
use crate::support::agent::{Server, Window};
use crate::support::remote::Remote;
use crate::support::{Sandbox, assert_has, assert_lacks};

fn branches(origin: &Remote) -> usize {
    origin.git(&["branch", "--list", "clear-resume/*"]).lines().count()
}

#[test]
fn a_push_in_web_mode_keeps_an_unread_note_and_replaces_a_read_one() {
    let origin = Remote::with_project();
    let (first, second) = (cloud(&origin), cloud(&origin));
    let saved = [first.save("# Tides", &[]), second.save("# Charts", &[])];
    let third = cloud(&origin);
    assert_eq!(third.statuses(), ["A Tides waiting", "B Charts waiting"]);
    assert_eq!(peek(&third, "clear-resume/main")["title"], "Charts");
    assert_eq!(peek(&third, "A")["branch"], "main");

    for saved in &saved {
        assert_eq!(third.cli(&["load", slot(saved), "--json"]).json()["title"], saved["title"]);
    }
    let draft = third.save("# Draft", &[]);
    third.save("# Buoys", &["--replaces", slot(&draft)]);
    assert_eq!(branches(&origin), 1);
    assert_eq!(cloud(&origin).statuses(), ["C Buoys waiting"]);
}

#[test]
fn pushes_at_the_same_moment_all_arrive() {
    let origin = Remote::with_project();
    let machines = [(); 3].map(|()| cloud(&origin));
    thread::scope(|scope| {
        for (n, machine) in machines.iter().enumerate() {
            scope.spawn(move || assert_eq!(machine.save(&format!("# Note {n}"), &[])["web"]["outcome"], "pushed"));
        }
    });
    assert_eq!(cloud(&origin).statuses().len(), 3);
}

#[test]
fn a_save_for_another_repository_leaves_the_windows_handover_to_load() {
    for is_launch_first in [true, false] {
        let sandbox = Sandbox::new();
        let other = sandbox.repository("tide-app");
        let mut window = sandbox.window();
        window.start("startup");
        let elsewhere = ["--project", other.to_str().unwrap()];
        let mut saves = [("# Launch", &[][..]), ("# App draft", &elsewhere)];
        saves.rotate_left(usize::from(!is_launch_first));
        for (note, args) in saves.into_iter().chain([("# App", &elsewhere[..])]) {
            window.save(note, args);
        }
        let rows: Vec<_> = sandbox.statuses().iter().map(|row| row[2..].to_owned()).collect();
        for row in ["Launch waiting", "App waiting", "App draft replaced"] {
            assert!(rows.iter().any(|it| it == row), "{rows:?}");
        }
        assert_has(window.start("clear").model(), "# Launch");
        assert_has(sandbox.window().in_folder(&other).start("startup").model(), "# App");
    }
}

#[track_caller]
fn save_as_subagent(window: &Window, server: &mut Server, input: Value) -> String {
    let call = json!({
        "tool_name": "mcp__plugin_clear-resume_handover__save_handover", "agent_id": "a1", "tool_input": input,
    });
    let stamped = window.event("PreToolUse", call).0["hookSpecificOutput"]["updatedInput"].take();
    server.call("save_handover", stamped).unwrap()
}

#[test]
fn a_subagents_save_neither_replaces_the_main_agents_nor_loads_in_its_stead() {
    for is_main_first in [true, false] {
        let sandbox = Sandbox::new();
        let (mut window, mut server) = (sandbox.own_window(), sandbox.server());
        window.start("startup");
        if is_main_first {
            window.save("# Tides\nThe main line.", &[]);
        }
        let said = save_as_subagent(&window, &mut server, json!({ "body": "# Charts\nA side job." }));
        assert_eq!(said.contains("only by its pass-phrase"), is_main_first, "{said}");
        if !is_main_first {
            window.save("# Tides\nThe main line.", &[]);
        }
        assert!(sandbox.statuses().iter().all(|row| row.ends_with("waiting")));
        assert_has(window.start("clear").model(), "The main line.");
        window.prompt("go on");
        window.stop();
        let said = window.start("clear");
        assert_lacks(said.model(), "A side job.");
        assert_has(said.user(), "Charts");
    }
}

#[test]
fn a_subagent_can_save_for_the_window_and_replace_what_it_names() {
    let sandbox = Sandbox::new();
    let (mut window, mut server) = (sandbox.own_window(), sandbox.server());
    window.start("startup");
    save_as_subagent(&window, &mut server, json!({ "body": "# Draft" }));
    save_as_subagent(&window, &mut server, json!({ "body": "# Tides", "replaces": "A" }));
    assert_eq!(sandbox.statuses(), ["A Draft replaced", "A Tides waiting"]);
    assert_has(window.start("clear").model(), "# Tides");
}
