//! A working week in Claude Code: a feature over three sessions, with an urgent fix in between, and then a new task.

use serde_json::json;

use crate::rig::headless::Headless;
use crate::rig::model::{Reply, say};
use crate::rig::{Rig, isolated};
use crate::script::{bash, create, tool};
use crate::support::{assert_has, assert_lacks, run, write};

const HAND_OVER: &str = "/clear-resume:handover";
const RULE: &str = "Never touch the importer";
const DECISION: &str = "Round to one decimal";
const CORRECTION: &str = "Actually, label the axis in Dutch";

fn save(title: &str, next: &str, more: &str) -> Reply {
    let body = format!("# {title}\n## Goal\n{title}.\n## Next action\n{next}\n{more}");
    tool("save_handover", json!({ "body": body }))
}

fn open(rig: &Rig) -> Headless {
    rig.headless(&["--allowedTools", "Bash,Write"])
}

/// Plays one turn, and returns all that the model had by its end.
fn turn(rig: &Rig, window: &mut Headless, prompt: &str, replies: impl IntoIterator<Item = Reply>) -> String {
    rig.model.script(replies.into_iter().chain([say("Done.")]));
    window.send(prompt);
    rig.model.last().text
}

#[test]
fn each_session_of_a_week_gets_its_own_task_and_nothing_of_the_other() {
    isolated(|rig| {
        rig.install(&[]);
        rig.git(&["clone", "-q", ".", "../teammate"]);
        rig.git(&["remote", "add", "origin", "../teammate"]);
        let commit = |subject: &str| bash(&format!("git add -A && git commit -qm '{subject}'"));

        // Monday: the feature begins, and a correction follows the save.
        rig.git(&["switch", "-qc", "chart"]);
        let mut window = open(rig);
        let decided = format!("## Decisions already made\n- {DECISION}");
        let work = [create(rig, "chart.rs"), commit("Draw the chart")];
        turn(rig, &mut window, &format!("Draw a tide chart. {RULE}."), work);
        turn(rig, &mut window, HAND_OVER, [save("Tide chart", "Label the axis.", &decided)]);
        turn(rig, &mut window, CORRECTION, []);
        window.close();

        // Tuesday: an urgent fix on main sees the feature's note once, and takes nothing from it.
        rig.git(&["switch", "-q", "main"]);
        let mut window = open(rig);
        assert_has(&turn(rig, &mut window, "Hello", []), "only lent");
        window.close();
        let mut window = open(rig);
        let work = [create(rig, "pump.rs"), commit("Stop the leak")];
        assert_lacks(&turn(rig, &mut window, "Mend the pump. Never restart it by day.", work), "Label the axis");
        turn(rig, &mut window, HAND_OVER, [save("Pump leak", "Watch the pump.", "")]);
        window.send("/clear");
        let fix =
            turn(rig, &mut window, "It holds. That is all.", [tool("drop", json!({ "handover": "B", "done": true }))]);
        assert_has(&fix, "Never restart it by day");
        [RULE, DECISION].iter().for_each(|other| assert_lacks(&fix, other));
        window.close();

        // Wednesday: back on the feature, whose file a teammate has changed. The session leaves a conflict.
        let teammate = rig.root.join("teammate");
        write(teammate.join("chart.rs"), "theirs");
        rig.git_in(&teammate, &["add", "-A"]);
        rig.git_in(&teammate, &["commit", "-qm", "Sketch a chart"]);
        rig.git(&["fetch", "-q"]);
        rig.git(&["switch", "-q", "chart"]);
        let mut window = open(rig);
        let work = [bash("git merge origin/main"), save("Tide chart", "Resolve the conflict.", "")];
        let second = turn(rig, &mut window, "go on", work);
        [RULE, DECISION, CORRECTION, "Label the axis", "Sketch a chart"].iter().for_each(|it| assert_has(&second, it));
        ["pump", "only lent"].iter().for_each(|other| assert_lacks(&second, other));

        // Thursday: the third session resolves it, and is killed with that unsaved.
        window.send("/clear");
        let work = [bash("git checkout --ours chart.rs"), create(rig, "legend.rs"), commit("Merge the sketch")];
        let third = turn(rig, &mut window, "Resolve it, and always keep the legend on the left.", work);
        [RULE, CORRECTION, "a merge is under way, with conflicts in chart.rs"]
            .iter()
            .for_each(|it| assert_has(&third, it));
        drop(window);
        let mut window = open(rig);
        let rescued = turn(rig, &mut window, "continue last", [save("Tide chart", "Wait for the review.", "")]);
        assert_has(&json!(window.events).to_string(), "continue last");
        [RULE, DECISION, "legend on the left"].iter().for_each(|it| assert_has(&rescued, it));
        assert_lacks(&rescued, "pump");
        window.close();

        // Friday: it is squashed into main, finished, and followed by another task in the same session.
        rig.git(&["switch", "-q", "main"]);
        rig.git(&["merge", "-q", "--squash", "chart"]);
        rig.git(&["commit", "-qm", "Tide chart (#7)"]);
        let slot = rig.handovers()[0]["slot"].as_str().unwrap().to_owned();
        let mut window = open(rig);
        let last =
            turn(rig, &mut window, "Is the chart in?", [tool("drop", json!({ "handover": slot, "done": true }))]);
        assert_has(&last, "chart has landed in main");
        turn(rig, &mut window, "Now list the buoys, north to south.", []);
        turn(rig, &mut window, HAND_OVER, [save("Buoys", "Sort them.", "")]);
        window.send("/clear");
        let next = turn(rig, &mut window, "go on", []);
        assert_has(&next, "north to south");
        [RULE, DECISION, "Is the chart in", "on the left", "pump"].iter().for_each(|other| assert_lacks(&next, other));

        let log = run(rig.command(crate::support::BIN).args(["log", &slot]), "").ok();
        ["4 steps, done", DECISION].iter().for_each(|it| assert_has(&log, it));
        assert_lacks(&log, "Pump");
    });
}
