//! A handover for a session that saved none.

use serde_json::json;

use crate::support::agent::Window;
use crate::support::transcript::Transcript;
use crate::support::*;

/// A window whose session is in the middle of `task`.
fn at_work<'a>(sandbox: &'a Sandbox, task: &str) -> Window<'a> {
    let mut window = sandbox.window();
    window.start("startup");
    window.prompt(task);
    write(sandbox.project.join("src/gauge.rs"), "fn metres() {}\n");
    let todo = |content, status| json!({"content": content, "status": status});
    let todos = json!({"todos": [todo("Read the gauge", "completed"), todo("Round the heights", "pending")]});
    let session = Transcript::new(&sandbox.project).user(task).user("Leave the vendor folder alone").answer("Noted.");
    let session = session.user("now fix it");
    let session = session.call("TodoWrite", todos, "", false).edit("src/gauge.rs").run("cargo test", 101, "it broke");
    session.answer("The rounding is off by one.").write(window.transcript());
    window
}

#[track_caller]
fn assert_rescued(text: &str, task: &str) {
    for expected in [
        "rescued from a transcript",
        &format!("> {task}"),
        "user: Leave the vendor folder alone",
        "- [ ] Round the heights",
        "`src/gauge.rs` is uncommitted",
        "Edited, newest first: src/gauge.rs",
        "`cargo test` failed (exit 101)",
        "The rounding is off by one.",
    ] {
        assert_has(text, expected);
    }
    assert_lacks(text, "Read the gauge");
}

#[test]
fn the_command_line_rescues_a_closed_window_and_nothing_is_offered_before() {
    let sandbox = Sandbox::new();
    drop(at_work(&sandbox, "Convert the gauge"));
    assert!(sandbox.window().start("startup").is_nothing());
    assert_has(&sandbox.cli(&["rescue"]).ok(), "Pass-phrase: continue A");
    sandbox.cli(&["rescue"]).ok();
    assert_eq!(sandbox.statuses(), ["A Rescued: Convert the gauge replaced", "A Rescued: Convert the gauge waiting"]);
    assert_rescued(&sandbox.cli(&["load", "A"]).ok(), "Convert the gauge");
}

#[test]
fn continue_last_takes_this_windows_session_before_a_newer_one() {
    let sandbox = Sandbox::new();
    let mut window = at_work(&sandbox, "Convert the gauge");
    drop(at_work(&sandbox, "Paint the buoy"));
    window.start("clear");
    Transcript::new(&sandbox.project).user("<command-name>/clear</command-name>").write(window.transcript());
    window.start("clear");
    Transcript::new(&sandbox.project).user("continue last").write(window.transcript());
    assert_rescued(window.prompt("continue last").model(), "Convert the gauge");
}

#[test]
fn a_session_that_only_said_go_on_is_passed_over() {
    let sandbox = Sandbox::new();
    drop(at_work(&sandbox, "Convert the gauge"));
    let mut window = sandbox.window();
    window.start("startup");
    Transcript::new(&sandbox.project).user("go on").answer("With what?").write(window.transcript());
    window.start("clear");
    assert_rescued(window.prompt("continue last").model(), "Convert the gauge");
}

#[test]
fn another_client_takes_over_after_a_usage_limit_and_not_before() {
    let sandbox = Sandbox::new();
    let window = at_work(&sandbox, "Convert the gauge");
    let mut other = sandbox.server();
    assert_has(&other.call("load", json!({"handover": "last"})).unwrap_err(), "nothing to rescue");
    window.event("StopFailure", json!({"error": "rate_limit"}));
    assert_rescued(&other.call("load", json!({"handover": "last", "peek": true})).unwrap(), "Convert the gauge");
    assert_eq!(sandbox.statuses(), [""; 0]);
    assert_rescued(&other.call("load", json!({"handover": "last"})).unwrap(), "Convert the gauge");
    assert_eq!(sandbox.statuses(), ["A Rescued: Convert the gauge loaded"]);
}

#[test]
fn never_the_callers_own_an_empty_one_or_another_projects() {
    let sandbox = Sandbox::new();
    let mut elsewhere = sandbox.window().in_folder(&sandbox.repository("other"));
    elsewhere.start("startup");
    Transcript::new(&elsewhere.folder).user("Paint the buoy").write(elsewhere.transcript());
    let mut empty = sandbox.window();
    empty.start("startup");
    let nothing = empty.transcript();
    Transcript::new(&sandbox.project).user("/model opus").write(&nothing);
    drop((elsewhere, empty));
    let own = at_work(&sandbox, "Convert the gauge");
    own.event("StopFailure", json!({"error": "rate_limit"}));

    for args in [&["rescue"][..], &["rescue", "--transcript", nothing.to_str().unwrap()]] {
        let ran = run(own.command().args(args), "");
        assert_eq!(ran.code, Some(2));
        assert_has(&ran.err, "nothing to rescue");
    }
}

#[test]
fn a_rescue_keeps_the_chain_that_its_session_had_loaded() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    window.save("# Tides\n## Next action\nConvert the gauge.\n## Do not\n- delete the orders table", &[]);
    window.start("clear");
    window.prompt("go on");
    window.stop();
    Transcript::new(&sandbox.project).user("go on").edit("src/lib.rs").write(window.transcript());
    window.start("clear");
    let said = window.prompt("continue last");
    assert_has(said.model(), "prohibited: delete the orders table");
    assert_has(said.model(), "Convert the gauge.");
}
