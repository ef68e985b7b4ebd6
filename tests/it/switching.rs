//! Between sessions: lending to another branch, what follows a save, and the offer after a crash.

use serde_json::json;

use crate::snapshots::Page;
use crate::support::agent::Window;
use crate::support::transcript::Transcript;
use crate::support::*;

const NOTE: &str = "# Tide chart\n## Next action\nLabel the axis.\n## Do not\n- Touch the importer.\n";

/// On `main`, with handover A waiting for the branch `chart`, which has a commit of its own.
fn away_from_its_branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["switch", "-qc", "chart"]);
    sandbox.commit("src/chart.rs", "pub fn chart() {}\n", "Draw the chart");
    sandbox.save(NOTE, &[]);
    sandbox.git(&["switch", "-q", "main"]);
    sandbox
}

#[test]
fn a_lent_handover_keeps_waiting_for_its_branch_and_passes_nothing_on() {
    let sandbox = away_from_its_branch();
    // A session that is closed at once has not seen it.
    assert_has(sandbox.window().start("startup").model(), "only lent");
    let mut visitor = sandbox.window();
    assert_has(visitor.start("startup").model(), "Label the axis");
    visitor.prompt("Mend the pump");
    visitor.stop();
    assert_lacks(sandbox.window().start("startup").model(), "Label the axis");

    assert_eq!(visitor.save("# Pump\nWatch it.", &[])["parent"], json!(null));
    assert_lacks(visitor.start("clear").model(), "importer");
    visitor.stop();
    sandbox.git(&["switch", "-q", "chart"]);
    let own = visitor.start("clear");
    assert_has(own.model(), "Label the axis");
    assert_lacks(own.model(), "only lent");
}

#[test]
fn it_is_given_where_its_work_is_or_its_branch_is_gone() {
    let changes: [&[&str]; 3] =
        [&["merge", "-q", "chart"], &["branch", "-qD", "chart"], &["switch", "-qc", "more", "chart"]];
    for change in changes {
        let sandbox = away_from_its_branch();
        sandbox.git(change);
        let mut window = sandbox.window();
        assert_lacks(window.start("startup").model(), "only lent");
        window.stop();
        assert_eq!(sandbox.statuses(), ["A Tide chart loaded"]);
    }
}

#[test]
fn stashed_work_keeps_a_branch_with_no_commits_apart() {
    let sandbox = Sandbox::new();
    sandbox.git(&["switch", "-qc", "chart"]);
    write(sandbox.project.join("src/lib.rs"), "half done\n");
    sandbox.save(NOTE, &[]);
    sandbox.git(&["stash", "-q"]);
    sandbox.git(&["switch", "-q", "main"]);
    assert_has(sandbox.window().start("startup").model(), "only lent");
}

#[test]
fn a_lent_handover_becomes_the_sessions_by_name_or_by_moving() {
    let ways: [fn(&Sandbox, &Window); 4] = [
        |_, window| assert_has(window.prompt("continue A").model(), "now this session's"),
        |_, window| drop(run(window.command().args(["load", "A"]), "").ok()),
        |sandbox, _| drop(sandbox.git(&["switch", "-q", "chart"])),
        |sandbox, window| {
            sandbox.git(&["switch", "-q", "chart"]);
            window.stop();
            assert_eq!(sandbox.statuses(), ["A Tide chart loaded"]);
        },
    ];
    for way in ways {
        let sandbox = away_from_its_branch();
        let mut window = sandbox.window();
        window.start("startup");
        way(&sandbox, &window);
        window.save("# Second\nMore.", &[]);
        assert_eq!(sandbox.statuses(), ["A Tide chart loaded", "B Second waiting"]);
        assert_has(window.start("clear").model(), "Touch the importer");
    }
}

#[test]
fn what_follows_a_save_arrives_as_later_and_goes_down_the_chain() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let before = Transcript::new(&sandbox.project).user("Draw the chart").edit("README.md");
    before.write(window.transcript());
    window.save(NOTE, &[]);
    before
        .now()
        .user("Always label it in Dutch. DB_PASSWORD=hunter2hunter2")
        .edit("src/lib.rs")
        .write(window.transcript());

    let said = window.start("clear");
    let later = said.model().split_once("## Later than the note").unwrap().1.split("\n\n").next().unwrap();
    ["- user: Always label it in Dutch", "- edited: src/lib.rs"].iter().for_each(|it| assert_has(later, it));
    ["Draw the chart", "README", "hunter2"].iter().for_each(|it| assert_lacks(later, it));
    window.stop();
    Transcript::new(&sandbox.project).user("go on").write(window.transcript());
    window.save("# Second\nMore.", &[]);
    let next = window.start("clear");
    assert_eq!(next.model().matches("Always label it in Dutch").count(), 1);
    assert_lacks(next.model(), "Later than the note");
}

#[test]
fn prompts_from_before_done_stay_out_of_the_next_task() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let chart = Transcript::new(&sandbox.project).user("Draw the chart. Never use red.").edit("README.md");
    chart.write(window.transcript());
    window.save(NOTE, &[]);
    sandbox.cli(&["done", "A"]).ok();
    chart.now().user("List the buoys, north to south.").write(window.transcript());
    window.save("# Buoys\nSort them.", &[]);
    let next = window.start("clear");
    assert_has(next.model(), "north to south");
    ["Never use red", "README"].iter().for_each(|it| assert_lacks(next.model(), it));
}

/// A window whose session has been given `request` and has edited a file.
fn at_work<'a>(sandbox: &'a Sandbox, request: &str) -> Window<'a> {
    let mut window = sandbox.window();
    window.start("startup");
    window.prompt(request);
    Transcript::new(&sandbox.project).now().user(request).edit("src/lib.rs").write(window.transcript());
    window
}

fn is_offered(sandbox: &Sandbox) -> bool {
    sandbox.window().start("startup").user().contains("continue last")
}

#[test]
fn a_crash_or_a_usage_limit_draws_one_offer() {
    let sandbox = Sandbox::new();
    let window = at_work(&sandbox, "Draw the chart");
    assert!(!is_offered(&sandbox), "it is still at work");
    drop(window);
    assert!(sandbox.window().in_folder(&sandbox.repository("other")).start("startup").is_nothing());
    assert!(is_offered(&sandbox) && !is_offered(&sandbox));

    // The offer names that session, although the window has one of its own before this.
    let mut other = at_work(&sandbox, "Mend the pump");
    let limited = at_work(&sandbox, "Sound the channel");
    limited.event("StopFailure", json!({ "error": "rate_limit" }));
    limited.event("SessionEnd", json!({ "reason": "prompt_input_exit" }));
    other.event("SessionEnd", json!({ "reason": "clear" }));
    assert_has(other.start("clear").user(), "continue last");
    assert_has(other.prompt("continue last").model(), "Sound the channel");
}

#[test]
fn a_finished_or_saved_session_draws_none() {
    let sandbox = Sandbox::new();
    at_work(&sandbox, "Draw the chart").event("SessionEnd", json!({ "reason": "prompt_input_exit" }));
    assert!(!is_offered(&sandbox));

    let mut chat = sandbox.window();
    chat.start("startup");
    Transcript::new(&sandbox.project).now().user("What is a neap tide?").answer("A weak one.").write(chat.transcript());
    drop(chat);
    assert!(!is_offered(&sandbox));

    at_work(&sandbox, "Draw the chart").save(NOTE, &["--mode", "passphrase"]);
    assert!(!is_offered(&sandbox));
}

#[test]
fn snapshots_of_what_the_person_is_told() {
    let sandbox = away_from_its_branch();
    let mut page = Page::new(&sandbox);
    let mut window = sandbox.window();
    page.hook("a start on another branch", window.start("startup"));
    for (label, state) in
        [("a true note", "`README.md` exists."), ("a false one", "Created `src/lob.rs`."), ("mended", "Fine.")]
    {
        window.save(&format!("# Pump\n{state}"), &[]);
        page.hook(label, window.event("PostToolUse", json!({})));
        assert!(window.stop().is_nothing());
    }
    drop(at_work(&sandbox, "Sound the channel"));
    page.hook("a start after a crash", sandbox.window().start("startup"));
    page.check("between_sessions");
}
