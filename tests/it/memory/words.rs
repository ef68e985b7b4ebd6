//! Which of the user's words reach the next session: named rules, plans, queued messages, and what was retired.

use serde_json::{Value, json};

use crate::support::agent::Window;
use crate::support::transcript::Transcript;
use crate::support::*;

const NOTE: &str = "# Oven\n## Next action\nWire the timer.";
const NUTS: &str = "No nuts in any recipe";
const PLAN: &str = "# Plan: Oven timer\n\n1. Weigh the flour\n2. Wire the bell\n\n## Checks\nThe bell rings twice.";

/// A window whose session has been given a rule.
fn with_rule(sandbox: &Sandbox) -> (Window<'_>, Transcript) {
    let mut window = sandbox.own_window();
    window.start("startup");
    let session = Transcript::new(&sandbox.project).user("Build the oven").answer("Built.").user(NUTS).answer("Noted.");
    session.write(window.transcript());
    (window, session)
}

/// What the session after a `/clear` gets.
fn cleared(window: &mut Window) -> String {
    let loaded = window.start("clear").model().to_owned();
    window.prompt("go on");
    window.stop();
    loaded
}

fn rescued(session: &Transcript) -> String {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("session.jsonl");
    session.write(&path);
    sandbox.cli(&["rescue", "--transcript", path.to_str().unwrap()]).ok();
    sandbox.window().start("startup").model().to_owned()
}

fn session() -> Transcript {
    Transcript::new("/projects/oven".as_ref())
}

fn with_row(mut session: Transcript, row: Value) -> Transcript {
    session.text += &format!("{row}\n");
    session
}

fn plan_prompt(plan: &str, earlier: &std::path::Path) -> String {
    format!(
        "Implement the following plan:\n\n{plan}\n\nIf you need specific details from before exiting plan mode (like \
         exact code), read the full transcript at: {}",
        earlier.display()
    )
}

#[test]
fn finished_requests_and_answered_questions_stay_behind() {
    let session = session().user("Build the oven").edit("oven.rs").answer("Built.");
    let session = session.user("Ship it and open the PR. Never squash.").run("gh pr create", 0, "").answer("Opened.");
    let session = session.user("did the build finish?").answer("Yes.").user("Operation stopped by hook: busy");
    let session =
        session.user("Add a light").answer("1. Halogen\n2. LED\n\nWhich?").user("The second one").answer("Ok.");
    let loaded = rescued(&session.user("yes, do that").answer("Done.").user("now fix the door hinge"));
    for kept in
        ["> Build the oven", "Never squash.", "2. LED Which?\": The second one", "no answer:\n\n> now fix the door"]
    {
        assert_has(&loaded, kept);
    }
    ["Ship it", "build finish", "stopped by hook", "do that"].iter().for_each(|done| assert_lacks(&loaded, done));
}

#[test]
fn a_soft_rule_outranks_pastes_and_one_between_pastes_is_found() {
    let paste = |n| format!("12:00:0{n} scale 7: 0.0 kg\nWeights must be positive\n").repeat(90);
    let session = session().user("Build the oven").user("eh, I'd sooner stick with the old scales for now");
    let session = session.user(&format!("{}Never preheat when empty\n{}", paste(8), paste(9))).answer("Noted.");
    let session = (0..8).fold(session, |session, n| session.user(&paste(n)).edit("scale.rs").answer("Fixed."));
    let loaded = rescued(&session.user("now wire up the timer for me"));
    ["old scales", "Never preheat when empty"].iter().for_each(|rule| assert_has(&loaded, rule));
    assert_lacks(&loaded, "must be positive");
}

#[test]
fn an_older_clients_queued_message_is_carried_once_unless_it_was_taken_back() {
    let queue = |session, text: &str, then| {
        let session = with_row(session, json!({"type": "queue-operation", "operation": "enqueue", "content": text}));
        with_row(session, json!({"type": "queue-operation", "operation": then})).run("make", 0, "")
    };
    let session = queue(session().user("Build the oven"), "Keep the timers in seconds", "remove");
    let session = queue(queue(session, "Always use gas", "popAll"), r#"{"task_id": "never"}"#, "remove");
    let session = queue(session, "Never grill", "dequeue").user("Never grill").answer("Noted.");
    let loaded = rescued(&session.user("now wire up the bell for me"));
    let counts = ["timers in seconds", "Never grill", "use gas", "task_id"].map(|text| loaded.matches(text).count());
    assert_eq!(counts, [1, 1, 0, 0], "{loaded}");
}

#[test]
fn an_approved_plan_arrives_whole_and_once_and_a_refused_one_does_not() {
    let propose = |session: Transcript, plan: &str, result, is_error| {
        session.call("ExitPlanMode", json!({"plan": plan, "planFilePath": "/plans/oven.md"}), result, is_error)
    };
    let long = format!("{PLAN}\n{}The end.", "Then turn the dial a little.\n".repeat(200));
    let approved = propose(session().user("Plan an oven timer"), &long, "User has approved your plan.", false);
    let approved = propose(approved, "# Microwave", "The user doesn't want to proceed", true);
    let opened = session().user(&plan_prompt(&long, "/gone/earlier.jsonl".as_ref())).answer("Starting.");
    assert_has(&rescued(&approved), "approved plan: Oven timer (in /plans/oven.md)");
    for loaded in [approved, opened].iter().map(rescued) {
        assert_has(&loaded, "\"Rescued: Oven timer\"");
        assert_has(&loaded, &long);
        assert_eq!(loaded.matches("Wire the bell").count(), 1);
        ["Microwave", "specific details"].iter().for_each(|text| assert_lacks(&loaded, text));
    }
}

#[test]
fn what_was_retired_returns_by_no_route_until_it_is_said_again() {
    type Route = fn(&Sandbox, &mut Window, &Transcript, &str) -> String;
    fn saved_again(window: &mut Window) -> String {
        window.save(NOTE, &[]);
        cleared(window)
    }
    let routes: [Route; 6] = [
        |_, window, _, _| window.start("compact").model().to_owned(),
        |_, window, _, _| saved_again(window),
        |sandbox, window, _, id| {
            sandbox.cli(&["drop", id, "--forever"]).ok();
            saved_again(window)
        },
        |_, window, session, _| {
            window.start("fork");
            session.write(window.transcript());
            saved_again(window)
        },
        |sandbox, window, _, _| {
            let mut resumed = sandbox.window();
            resumed.start("resume");
            resumed.save(NOTE, &["--transcript", window.transcript().to_str().unwrap()]);
            cleared(&mut resumed)
        },
        |_, window, _, _| {
            window.start("clear");
            window.prompt("continue last").model().to_owned()
        },
    ];
    for (route, is_inherited) in routes.iter().flat_map(|route| [(route, false), (route, true)]) {
        let sandbox = Sandbox::new();
        let (mut window, _) = with_rule(&sandbox);
        let session = if is_inherited {
            saved_again(&mut window);
            Transcript::new(&sandbox.project).user("go on").edit("oven.rs")
        } else {
            Transcript::new(&sandbox.project).user(&format!("{NUTS}. Build the oven")).user(NUTS)
        };
        session.write(window.transcript());
        let saved = window.save("Another task", &["--mode", "passphrase", "--retire", "no nuts"]);
        let loaded = route(&sandbox, &mut window, &session, saved["id"].as_str().unwrap());
        assert_has(&loaded, "clear-resume: ");
        assert_lacks(&loaded, "nuts");
    }

    let sandbox = Sandbox::new();
    let (mut window, session) = with_rule(&sandbox);
    window.save(NOTE, &["--retire", NUTS]);
    session.user(NUTS).write(window.transcript());
    assert_has(&saved_again(&mut window), NUTS);
}

#[test]
fn a_soft_rule_in_the_first_of_ten_long_sessions_is_in_the_eleventh() {
    const SOFT: &str = "eh, I'd sooner stick with the old scales for now";
    let chatter = include_str!("../../../src/memory/words/said.txt").lines().filter_map(|it| it.strip_prefix("- "));
    let mut chatter = chatter.cycle().enumerate().map(|(n, line)| format!("{line} (oven {n})"));
    let sandbox = Sandbox::new();
    let (mut window, mut session) = with_rule(&sandbox);
    session = session.user(SOFT).answer("Fine.");
    let mut loaded = String::new();
    for hop in 0..10 {
        let turn = |session: Transcript, line: String| session.user(&line).edit("oven.rs").answer("Done.");
        chatter.by_ref().take(60).fold(session, turn).write(window.transcript());
        window.save(NOTE, if hop == 3 { &["--retire", "nuts"] } else { &[] });
        (loaded, session) = (cleared(&mut window), Transcript::new(&sandbox.project));
    }
    assert_has(&loaded, SOFT);
    assert_lacks(&loaded, NUTS);
    assert!(loaded.encode_utf16().count() <= 10_000);
}

#[test]
fn a_rescue_says_where_things_stand_and_not_only_the_last_line() {
    let status = format!("The door and the dial are done. {}The bell is still silent.", "It was checked. ".repeat(12));
    let loaded = rescued(&session().user("Build the oven").answer(&status).edit("bell.rs").answer("Now the bell:"));
    ["bell is still silent", "Now the bell:"].iter().for_each(|kept| assert_has(&loaded, kept));
}

#[test]
fn clearing_for_a_plan_carries_the_rules_and_the_chain_and_a_bare_clear_does_not() {
    let sandbox = Sandbox::new();
    let (mut window, _) = with_rule(&sandbox);
    window.save(NOTE, &[]);
    cleared(&mut window);
    let planning = Transcript::new(&sandbox.project).user("Metric units only").answer("Noted.");
    planning.start("ExitPlanMode", json!({"plan": PLAN})).write(window.transcript());
    let earlier = window.transcript();
    let opened = window.start("clear");
    Transcript::new(&sandbox.project).user(&plan_prompt(PLAN, &earlier)).edit("bell.rs").write(window.transcript());
    for said in [opened, window.start("compact")] {
        [NUTS, "Metric units only"].iter().for_each(|rule| assert_has(said.model(), rule));
    }
    window.save(NOTE, &[]);
    let loaded = cleared(&mut window);
    [NUTS, "Metric units only", PLAN].iter().for_each(|kept| assert_has(&loaded, kept));

    let refused = Transcript::new(&sandbox.project).user("Always use gas");
    refused.call("ExitPlanMode", json!({"plan": PLAN}), "The user doesn't want to", true).write(window.transcript());
    assert!(window.start("clear").is_nothing());
}

#[test]
fn a_compaction_brings_the_rules_back_to_that_window_only() {
    let sandbox = Sandbox::new();
    let (mut window, session) = with_rule(&sandbox);
    session.user("ship it to the staging oven").write(window.transcript());
    let saved = window.save(&format!("{NOTE}\n## Do not\n- fry"), &[]);
    cleared(&mut window);
    let said = window.start("compact");
    [NUTS, "prohibited: fry", saved["id"].as_str().unwrap()].iter().for_each(|kept| assert_has(said.model(), kept));
    ["Wire the timer", "staging"].iter().for_each(|stale| assert_lacks(said.model(), stale));
    let mut other = sandbox.window();
    assert!(other.start("startup").is_nothing() && other.start("compact").is_nothing());

    window.save("# Bell\n## Next action\nRing it.", &[]);
    let said = window.start("compact");
    assert_has(said.model(), "Ring it.");
    assert_eq!(said.model().matches(NUTS).count(), 1);
    assert_has(&cleared(&mut window), "Ring it.");
    assert!(window.start("clear").is_nothing() && window.start("compact").is_nothing());
}

#[test]
fn named_rules_are_checked_against_what_the_user_typed() {
    let sandbox = Sandbox::new();
    let (mut window, session) = with_rule(&sandbox);
    let session = session.user("round the weights down").edit("scale.rs").answer("Always wear gloves.");
    session.user("now add the timer to it").write(window.transcript());
    let arguments = json!({"body": NOTE, "rules": ["Round the weights down", "Always wear gloves", ""]});
    let reply = sandbox.server().call("save_handover", arguments).unwrap();
    assert_has(&reply, "Not carried as the user's: \"Always wear gloves\"");
    let loaded = cleared(&mut window);
    assert_has(&loaded, "user: round the weights down");
    assert_lacks(&loaded, "gloves");
}

#[test]
fn the_reply_lists_every_item_with_its_sense() {
    let sandbox = Sandbox::new();
    let (mut window, session) = with_rule(&sandbox);
    (0..22).fold(session, |session, n| session.user(&format!("Never use tray {n}"))).write(window.transcript());
    window.save("## Do not\n- delete the recipes", &[]);
    cleared(&mut window);
    let reply = run(window.command().args(["save", "--rule", "tray 7"]), NOTE).ok();
    assert_has(&reply, "Carried forward: 25 items.");
    assert_has(&reply, "prohibited: \"delete the recipes\"");
    assert_eq!(reply.matches("\n- c").count(), 25);
    assert_lacks(&reply, "Not carried");
}
