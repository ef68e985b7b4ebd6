//! Pass-phrases as a session's first message, through the hook.

use crate::support::*;

fn with_two() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("# Tides\nConvert the gauges.", &["--mode", "passphrase"]);
    sandbox.save("# Buoys\nCount the buoys.", &["--mode", "passphrase"]);
    sandbox
}

#[test]
fn a_phrase_loads_from_any_project_and_says_when_it_did_before() {
    let sandbox = with_two();
    let mut window = sandbox.window().in_folder(&sandbox.repository("other"));
    window.start("startup");
    assert!(window.prompt("/model").is_nothing());
    let said = window.prompt("继续a");
    for expected in ["Convert the gauges.", "WARNING", "- project: the work is in", "then wait for the user"] {
        assert_has(said.model(), expected);
    }
    assert_has(said.user(), "too few uncertainties");
    assert!(window.prompt("continue B").is_nothing());
    assert_eq!(sandbox.statuses(), ["A Tides loaded", "B Buoys waiting"]);

    window.start("clear");
    assert_has(window.prompt("continue A").model(), "It was loaded before");
    window.start("clear");
    assert_has(window.prompt("next B but test first").model(), "Follow the directions");
}

#[test]
fn a_drop_calls_no_model_and_leaves_the_first_message() {
    let sandbox = with_two();
    let mut window = sandbox.window();
    window.start("startup");
    let said = window.prompt("drop A");
    assert_eq!(said.0["continue"], false);
    assert_has(said.0["stopReason"].as_str().unwrap(), "clear-resume restore ");
    let said = window.prompt("continue A");
    assert_has(said.user(), "was dropped");
    assert_has(said.user(), "Buoys");
    assert_has(window.prompt("continue B").model(), "Count the buoys.");
}

#[test]
fn prose_changes_nothing() {
    let sandbox = with_two();
    let mut window = sandbox.window();
    for (prompt, hints) in [("continue a refactor", true), ("drop A and B", true), ("Continue A/B testing", false)] {
        window.start("clear");
        let said = window.prompt(prompt);
        assert_eq!(said.model().contains("\"Tides\""), hints, "{prompt}");
        assert!(said.model().lines().count() <= 1);
        assert!(window.prompt("continue A").is_nothing());
    }
    assert_eq!(sandbox.statuses(), ["A Tides waiting", "B Buoys waiting"]);
}

#[test]
fn the_one_from_the_start_is_not_sent_twice_and_can_be_displaced() {
    let sandbox = with_two();
    sandbox.save("# Charts\nLabel the axis.", &[]);
    let mut window = sandbox.window();
    assert_has(window.start("startup").model(), "Label the axis.");
    assert_lacks(window.prompt("continue C").model(), "Label the axis.");

    window.start("clear");
    let said = window.prompt("continue A");
    assert_has(said.model(), "Disregard handover C");
    assert_has(said.model(), "Convert the gauges.");
    window.stop();
    assert_eq!(sandbox.statuses(), ["A Tides loaded", "B Buoys waiting", "C Charts waiting"]);

    window.start("clear");
    assert_has(window.prompt("drop C").0["stopReason"].as_str().unwrap(), "Disregard");
    window.stop();
    assert_eq!(sandbox.statuses()[2], "C Charts dropped");
}

#[test]
fn a_phrase_that_loads_nothing_leaves_room_to_make_up_for_a_missed_start() {
    for phrase in ["drop A", "continue Q", "continue last"] {
        let sandbox = with_two();
        let mut window = sandbox.window();
        window.start("startup");
        window.save("# Charts\nLabel the axis.", &[]);
        window.skip_start();
        assert!(!window.prompt(phrase).is_nothing());
        assert_has(window.prompt("go on").model(), "Label the axis.");
        assert!(window.prompt("and on").is_nothing());
    }
    assert_has(with_two().window().prompt("continue a refactor").model(), "\"Tides\"");
}

#[test]
fn a_handover_that_the_session_has_worked_from_and_followed_up_is_not_displaced() {
    let sandbox = Sandbox::new();
    sandbox.save("# Tides\nx", &[]);
    let mut window = sandbox.window();
    window.start("startup");
    window.prompt("/review");
    window.stop();
    window.save("# Buoys\nx", &[]);
    assert_lacks(window.prompt("continue B").model(), "Disregard");
    assert_eq!(sandbox.statuses(), ["A Tides loaded", "B Buoys loaded"]);
}

#[test]
fn a_phrase_is_read_beside_half_an_emoji() {
    let sandbox = with_two();
    let window = sandbox.window();
    let event = window.payload("UserPromptSubmit", serde_json::json!({ "prompt": "continue A now HALF" }));
    assert_has(agent::hook(window.command().arg("hook"), event.replace("HALF", r"\ud83c")).model(), "gauges");
}
