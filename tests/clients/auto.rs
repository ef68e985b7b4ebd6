//! `clear-resume auto` driving the real Claude Code.

use std::fs;
use std::io::Read;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::rig::model::{Lane, Reply, Request, call, fail, hang, say};
use crate::rig::{Rig, isolated, wait_for};
use crate::script::{LIE, NEXT_ACTION, bash, create, delegate, save};
use crate::support::{BIN, Ran, assert_has, assert_lacks, files, run, write};

const TASK: &str = "Convert every 潮 gauge to metres";
const ASKED_TO_SAVE: &str = "This window ends now";

fn auto(rig: &Rig, flags: &[&str]) -> Ran {
    run(rig.command(BIN).args(["auto", TASK]).args(flags), "")
}

fn start(rig: &Rig, flags: &[&str]) -> Child {
    rig.command(BIN).args(["auto", TASK]).args(flags).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(mut auto: Child) -> Ran {
    let code = wait_for(|| auto.try_wait().unwrap(), || "auto to end".into()).code();
    let mut err = String::new();
    auto.stderr.take().unwrap().read_to_string(&mut err).unwrap();
    Ran { code, out: String::new(), err }
}

/// A model that saves when asked, and otherwise changes the project in replies that pass through `shape`.
fn work_for_ever(rig: &Rig, shape: fn(Reply) -> Reply) {
    let step = AtomicU32::new(0);
    rig.model.otherwise(Lane::Main, move |request| {
        let step = step.fetch_add(1, Ordering::Relaxed);
        let asked = request.new_text.contains(ASKED_TO_SAVE);
        shape(if asked { save(&format!("Stage {step}"), "") } else { bash(&format!("touch step-{step}")) })
    });
}

/// The first request of each window.
fn openings(rig: &Rig) -> Vec<Request> {
    rig.model.requests(Lane::Main).into_iter().filter(|request| request.text == request.new_text).collect()
}

/// A file of the latest run's folder.
fn logged(rig: &Rig, name: &str) -> String {
    let path = files(&rig.store().join("auto-sessions")).into_iter().rfind(|path| path.ends_with(name));
    fs::read_to_string(path.unwrap()).unwrap()
}

/// Every process in this test's network namespace but the test itself, with its command line.
fn other_processes() -> Vec<(Pid, String)> {
    let ours = fs::read_link("/proc/self/ns/net").unwrap();
    let describe = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok().filter(|&pid| pid != std::process::id() as i32)?;
        fs::read_link(entry.path().join("ns/net")).ok().filter(|namespace| *namespace == ours)?;
        Some((Pid::from_raw(pid)?, fs::read_to_string(entry.path().join("cmdline")).ok()?))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

fn assert_no_process_is_left() {
    wait_for(|| other_processes().is_empty().then_some(()), || format!("the end of {:?}", other_processes()));
}

/// Checks the exit code and name of an ending, and that nothing is left running. Returns the summary.
#[track_caller]
fn assert_ended(rig: &Rig, ran: &Ran, code: i32, name: &str) -> Value {
    let summary: Value = serde_json::from_str(&logged(rig, "summary.json")).unwrap();
    assert_eq!((ran.code, summary["reason"].as_str()), (Some(code), Some(name)), "{}", ran.err);
    assert_has(&ran.err, name);
    assert_no_process_is_left();
    summary
}

/// The text of the one handover that a stop leaves, which must hold the task and be named by the way to resume.
#[track_caller]
fn left_behind(rig: &Rig, ran: &Ran) -> String {
    let waiting = rig.cli(&["list", "--json"]).json();
    let [handover] = waiting.as_array().unwrap().as_slice() else { panic!("not one handover: {waiting}") };
    let slot = handover["slot"].as_str().unwrap();
    assert_has(&ran.err, &format!("clear-resume auto --resume {slot}"));
    let text = rig.cli(&["load", slot, "--peek"]).ok();
    assert_has(&text, TASK);
    text
}

/// Starts a run that creates `gauge.rs`, and then runs a command that never ends.
fn start_a_command(rig: &Rig) -> Child {
    rig.model.script([create(rig, "gauge.rs"), bash("touch begun; sleep 600")]);
    let auto = start(rig, &["--", "--allowedTools", "Bash"]);
    wait_for(|| rig.project.join("begun").exists().then_some(()), || "the command".into());
    auto
}

#[test]
fn it_rotates_for_every_reason_on_its_way_to_done() {
    isolated(|rig| {
        // Neither may act inside a run.
        rig.install(&["relay=unlimited", "auto_nudge=true", "nudge_at=50000"]);
        let file = |name| create(rig, name);
        let windows = [
            vec![file("1"), say("Stage one is over.\n[ROTATE]")],
            vec![file("2a"), file("2b"), file("2c"), file("2d")],
            vec![file("3").output(120_000)],
            vec![file("4a").context(60_000), file("4b").context(90_000)],
            vec![file("5"), say("I will say [DONE] later."), say("[ROTATE]")],
        ];
        for (at, replies) in windows.into_iter().enumerate() {
            rig.model.script(replies.into_iter().chain([save(&format!("Stage {at}"), "")]));
        }
        rig.model.script([say("全部完成 🌊\n[DONE]")]);
        let ran = auto(rig, &["--max-turns-per-window", "4", "--rotate-at", "80000"]);

        assert_eq!(assert_ended(rig, &ran, 0, "done")["windows"], 6);
        assert_eq!(ran.out, "Stage one is over.\n[ROTATE]\nI will say [DONE] later.\n[ROTATE]\n全部完成 🌊\n[DONE]\n");
        assert_has(&ran.err, "window 4, turn 2, context 90k");
        let events = logged(rig, "events.jsonl");
        let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let reasons: Vec<_> = events.filter(|e| e["type"] == "window_end").map(|e| e["reason"].clone()).collect();
        assert_eq!(reasons, ["marker", "turns", "cost", "context", "marker", "done"]);

        let openings = openings(rig);
        assert_eq!(openings.len(), 6);
        for (at, opening) in openings.iter().enumerate() {
            assert_has(&opening.text, TASK);
            assert_eq!(opening.text.matches("[ROTATE] alone on a line").count(), 1);
            assert_eq!(opening.text.matches(NEXT_ACTION).count(), at.min(1));
            assert!(at == 0 || opening.text.contains(&format!("Stage {}", at - 1)), "{}", opening.text);
            assert_eq!(opening.tools.iter().filter(|tool| tool.ends_with("save_handover")).count(), 1);
        }
        let requests = rig.model.requests(Lane::Main);
        assert_eq!(requests.iter().filter(|request| request.new_text.contains(ASKED_TO_SAVE)).count(), 5);
        assert!(requests.iter().all(|request| !request.text.contains("hook additional context")));
        assert_eq!(rig.cli(&["list", "--json"]).json(), json!([]));

        let chain = rig.cli(&["stats", "--json"]).json()["chains"][0].take();
        assert_eq!((&chain["clears"], &chain["replies"]), (&json!(5), &json!(requests.len())));
        assert_eq!(chain["sessions"][3], json!([60_000, 90_000, 1000]));
    });
}

#[test]
fn the_total_budget_is_a_sum_and_keeps_room_for_the_save() {
    isolated(|rig| {
        work_for_ever(rig, |reply| reply.output(25_000)); // 50 cents a reply
        let ran = auto(rig, &["--total-budget-usd", "5", "--window-budget-usd", "1.5"]);
        let summary = assert_ended(rig, &ran, 4, "budget-exhausted");
        let (spent, replies) = (summary["total_cost_usd"].as_f64().unwrap(), rig.model.requests(Lane::Main).len());
        assert!((4.0..=5.0).contains(&spent) && (spent - replies as f64 * 0.5).abs() < 0.05, "{spent}, {replies}");
        assert_has(&left_behind(rig, &ran), NEXT_ACTION);
    });
}

#[test]
fn a_reply_that_breaks_the_budget_is_the_last() {
    isolated(|rig| {
        rig.model.script([create(rig, "gauge.rs"), delegate("general-purpose", "Help")]);
        rig.model.otherwise(Lane::Subagent, |_| bash("true").output(300_000));
        let ran = auto(rig, &["--total-budget-usd", "5"]);
        assert_ended(rig, &ran, 4, "budget-exhausted");
        assert_eq!([Lane::Main, Lane::Subagent].map(|lane| rig.model.requests(lane).len()), [2, 1]);
        assert_has(&left_behind(rig, &ran), "gauge.rs");
    });
}

#[test]
fn a_stopped_run_is_resumed_and_shares_no_handover_with_other_sessions() {
    isolated(|rig| {
        rig.install(&[]);
        work_for_ever(rig, |reply| reply);
        let ran = auto(rig, &["--max-turns-per-window", "1", "--max-windows", "2"]);
        assert_ended(rig, &ran, 5, "max-windows");
        left_behind(rig, &ran);
        assert_has(&ran.err, "--resume B --max-turns-per-window 1 --max-windows 2");

        rig.model.script([say("Hello.")]);
        rig.headless(&[]).send("hello");
        assert_lacks(&rig.model.last().text, NEXT_ACTION);

        rig.model.script([say("[DONE]")]);
        assert_ended(rig, &run(rig.command(BIN).args(["auto", "--resume", "b"]), ""), 0, "done");
        assert_has(&rig.model.last().text, &format!("<task>\n{TASK}\n</task>"));
        assert_has(&rig.model.last().text, NEXT_ACTION);

        run(rig.command(BIN).arg("save"), "# Someone else's\nMend the pier.").ok();
        rig.model.script([say("[DONE]")]);
        auto(rig, &[]).ok();
        assert_lacks(&rig.model.last().text, "Someone else's");
        assert_eq!(rig.cli(&["list", "--json"]).json()[0]["title"], "Someone else's");
    });
}

#[test]
fn done_counts_only_once_the_check_passes() {
    isolated(|rig| {
        rig.model.script([say("[DONE]"), create(rig, "gauge.rs"), say("[DONE]")]);
        let ran = auto(rig, &["--done-check", "ls gauge.rs"]);
        assert_ended(rig, &ran, 0, "done");
        assert_has(&rig.model.requests(Lane::Main)[1].new_text, "No such file");
    });
}

#[test]
fn a_server_lasts_from_window_to_window_but_not_beyond_the_run() {
    isolated(|rig| {
        let start = bash("setsid sleep 600 >/dev/null 2>&1 & echo $! > server");
        let outlast =
            bash("sh -c 'sleep 0.1 & echo $! > brief'; while kill -0 $(cat brief); do sleep 0.1; done; echo ended");
        let probe = bash("kill -0 $(cat server) && echo still serving");
        rig.model.script([start, say("[ROTATE]"), save("Serving", ""), outlast, probe, say("[DONE]")]);
        assert_ended(rig, &auto(rig, &["--", "--allowedTools", "Bash"]), 0, "done");
        assert_has(&rig.model.wait_for("still serving").text, "\nended");
    });
}

#[test]
fn a_subagent_is_waited_for_even_if_the_model_asks_for_the_background() {
    isolated(|rig| {
        let agent = json!({"description": "Help", "prompt": "Count the gauges", "run_in_background": true});
        rig.model.script([call("Agent", agent), say("[DONE]")]);
        rig.model.script_lane(Lane::Subagent, [say("There are nine gauges.")]);
        auto(rig, &[]).ok();
        assert_has(&rig.model.requests(Lane::Main)[1].new_text, "There are nine gauges.");
    });
}

#[test]
fn an_unasked_save_serves_for_the_rotation_and_no_relay_acts_on_it() {
    isolated(|rig| {
        write(rig.store().join("config.toml"), "relay = 'unlimited'");
        rig.model.script([create(rig, "1"), save("Stage one", ""), say("[ROTATE]"), say("[DONE]")]);
        // As when it is started from Claude Code's own shell.
        let mut nested = rig.command(BIN);
        nested.env("CLAUDECODE", "1").env("CLAUDE_PID", std::process::id().to_string());
        let summary = run(nested.args(["auto", TASK, "--json"]), "").json();
        assert_eq!((&summary["reason"], &summary["windows"]), (&json!("done"), &json!(2)));
        assert_eq!(rig.model.requests(Lane::Main).len(), 4);
        assert_has(&rig.model.last().text, "Stage one");
    });
}

#[test]
fn a_failed_audit_gets_one_chance_and_no_save_means_a_rescue() {
    isolated(|rig| {
        let lie = || save("Lie", LIE);
        rig.model.script([create(rig, "1"), say("[ROTATE]"), lie(), say("Saved."), save("Mended", "")]);
        rig.model.script([create(rig, "2"), say("[ROTATE]"), lie(), lie()]);
        rig.model.script([create(rig, "unsaved.rs"), say("[ROTATE]"), say("I would rather not."), say("[DONE]")]);
        assert_ended(rig, &auto(rig, &[]), 0, "done");
        let openings = openings(rig);
        assert_has(&openings[1].text, "Mended");
        assert_has(&openings[2].text, "refuted");
        assert_has(&openings[3].text, "unsaved.rs");
    });
}

#[test]
fn windows_that_change_nothing_end_the_run() {
    isolated(|rig| {
        rig.model.script((0..3).flat_map(|_| [say("[ROTATE]"), save("Thinking", "")]));
        let ran = auto(rig, &[]);
        assert_eq!(assert_ended(rig, &ran, 3, "no-progress")["windows"], 3);
        left_behind(rig, &ran);
    });
}

#[test]
fn denials_that_block_the_work_name_the_flag_that_allows_it() {
    isolated(|rig| {
        let blocked = || [bash("node -p 6*7"), say("I need permission.")];
        rig.model.script(blocked().into_iter().chain(blocked()).chain([save("Blocked", "")]));
        let ran = auto(rig, &[]);
        assert_ended(rig, &ran, 6, "permission-denied");
        assert_has(&ran.err, "-- --allowedTools 'Bash(node *)'");
        left_behind(rig, &ran);

        rig.model.script([bash("node -p '6*7'"), say("[DONE]")]);
        auto(rig, &["--", "--allowedTools", "Bash(node *)"]).ok();
        assert_has(&rig.model.last().new_text, "42");
    });
}

#[test]
fn the_stop_flag_ends_a_run_with_a_written_handover() {
    isolated(|rig| {
        work_for_ever(rig, |reply| reply);
        let auto = start(rig, &["--max-turns-per-window", "100000", "--window-budget-usd", "20"]);
        wait_for(|| rig.project.join("step-1").exists().then_some(()), || "some work".into());
        assert_has(&rig.cli(&["auto", "--status"]).ok(), "running");
        rig.cli(&["auto", "--stop"]).ok();
        let ran = finish(auto);
        assert_ended(rig, &ran, 7, "stopped");
        assert_has(&left_behind(rig, &ran), NEXT_ACTION);
        assert_has(&rig.cli(&["auto", "--status"]).ok(), "stopped");
        assert!(!rig.store().join("auto.stop").exists());
    });
}

#[test]
fn an_api_error_leaves_a_rescue_that_carries_the_chain() {
    isolated(|rig| {
        rig.model.script([create(rig, "1"), say("[ROTATE]"), save("Stage one", "## Do not\n- Touch the pier")]);
        rig.model.script([create(rig, "gauge.rs"), fail(429)]);
        let ran = auto(rig, &[]);
        assert_ended(rig, &ran, 8, "api-error");
        assert_has(&ran.err, "429");
        let handover = left_behind(rig, &ran);
        assert_has(&handover, "gauge.rs");
        assert_has(&handover, "Touch the pier");
    });
}

#[test]
fn a_client_with_hooks_turned_off_is_not_left_to_work() {
    isolated(|rig| {
        work_for_ever(rig, |reply| reply);
        let ran = auto(rig, &["--", "--settings", r#"{"disableAllHooks": true}"#]);
        assert_ended(rig, &ran, 2, "error");
        assert_has(&ran.err, "Are hooks turned off?");
    });
}

#[test]
fn a_window_that_never_got_a_reply_leaves_the_handover_it_was_given() {
    isolated(|rig| {
        rig.model.script([create(rig, "1"), say("[ROTATE]"), save("Stage one", ""), fail(429)]);
        let ran = auto(rig, &[]);
        assert_ended(rig, &ran, 8, "api-error");
        assert_has(&left_behind(rig, &ran), NEXT_ACTION);
    });
}

#[test]
fn a_crashed_client_loses_no_work_and_leaves_no_command_running() {
    isolated(|rig| {
        let auto = start_a_command(rig);
        let (client, _) = other_processes().into_iter().find(|(_, line)| line.contains("stream-json")).unwrap();
        kill_process(client, Signal::KILL).unwrap();
        let ran = finish(auto);
        assert_ended(rig, &ran, 9, "client-crashed");
        assert_has(&left_behind(rig, &ran), "gauge.rs");
    });
}

#[test]
fn a_silent_client_is_ended() {
    isolated(|rig| {
        rig.model.script([create(rig, "gauge.rs")]);
        rig.model.script_with(Lane::Main, |_| hang());
        let ran = auto(rig, &["--silence-timeout", "20"]);
        assert_ended(rig, &ran, 10, "client-silent");
        assert_has(&left_behind(rig, &ran), "gauge.rs");
    });
}

#[test]
fn ctrl_c_ends_a_running_command_and_loses_no_work() {
    isolated(|rig| {
        let auto = start_a_command(rig);
        kill_process(Pid::from_child(&auto), Signal::INT).unwrap();
        let ran = finish(auto);
        assert_ended(rig, &ran, 130, "interrupted");
        assert_has(&left_behind(rig, &ran), "gauge.rs");
    });
}

#[test]
fn the_client_does_not_outlive_a_run_that_is_killed() {
    isolated(|rig| {
        let mut auto = start_a_command(rig);
        auto.kill().unwrap();
        auto.wait().unwrap();
        assert_no_process_is_left();
        assert_has(&rig.cli(&["auto", "--status"]).ok(), "killed");
    });
}
