//! Races, kills and a store in trouble: nothing is lost or doubled, and no hook fails.
//!
//! `CLEAR_RESUME_TEST_ROUNDS` sets how many kills and fuzzed events are tried.

mod portable;
mod tasks;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::agent::hook;
use crate::support::*;

fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || work(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn fifty_saves_at_once_keep_fifty_slots() {
    let sandbox = Sandbox::new();
    let slots: HashSet<_> =
        at_once(50, |n| sandbox.save(&format!("# Note {n}\nx"), &[])["slot"].take()).into_iter().collect();
    assert_eq!((slots.len(), sandbox.statuses().len()), (50, 50));
}

#[test]
fn saves_drops_and_rebuilds_of_the_index_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.crowd();
    let slots = at_once(45, |n| match n % 3 {
        0 => sandbox.save(&format!("# Note {n}\nx"), &[])["slot"].take(),
        1 => sandbox.cli(&["drop", "--json", &crowd::id(crowd::CROWD + n)]).json()["slot"].take(),
        _ => {
            let _ = fs::remove_file(sandbox.store().join("store/local/index").join(["waiting", "archive"][n % 2]));
            sandbox.cli(&["list", "--all", "buoy"]).ok();
            Value::Null
        }
    });
    assert_eq!(slots.into_iter().collect::<HashSet<_>>().len(), 31);
    let count = |status| sandbox.statuses().iter().filter(|row| row.ends_with(status)).count();
    assert_eq!(["waiting", "dropped", "loaded"].map(count), [crowd::CROWD, 15, crowd::CROWD]);
}

#[test]
fn of_many_windows_starting_at_once_exactly_one_loads() {
    let sandbox = Sandbox::new();
    let windows: Vec<_> = (0..8).map(|_| sandbox.window()).collect();
    for round in 0..4 {
        sandbox.save("# Older\nhanded over", &[]);
        sandbox.save("# Newer\nhanded over", &[]);
        let said = at_once(8, |n| {
            let start =
                json!({ "hook_event_name": "SessionStart", "session_id": format!("{round}-{n}"), "source": "startup" });
            // Odd rounds have no known windows.
            let mut command = if round % 2 == 0 { windows[n].command() } else { sandbox.command(BIN) };
            hook(command.arg("hook"), start.to_string())
        });
        let loads = said.iter().filter(|said| said.model().contains("handed over")).count();
        assert_eq!(loads, 1, "round {round}: {}", sandbox.log());
        sandbox.cli(&["drop", &slot(2 * round + 1)]).ok();
    }
}

fn slot(index: usize) -> String {
    "ABCDEFGH"[index..=index].into()
}

#[test]
fn a_kill_at_any_point_loses_and_doubles_nothing() {
    survives_kills(&Sandbox::new());
}

#[test]
fn nor_does_a_kill_in_a_store_with_an_index() {
    let sandbox = Sandbox::new();
    sandbox.crowd();
    survives_kills(&sandbox);
}

fn survives_kills(sandbox: &Sandbox) {
    let mut random = fastrand::Rng::with_seed(7);
    let all = || -> BTreeMap<String, Value> {
        let ran = sandbox.cli(&["list", "--all", "--json"]);
        assert_eq!(ran.err, "");
        let rows = ran.json().as_array().unwrap().clone();
        let by_id: BTreeMap<_, _> = rows.iter().map(|row| (row["id"].as_str().unwrap().into(), row.clone())).collect();
        assert_eq!(by_id.len(), rows.len(), "a handover is listed twice");
        by_id
    };
    let waiting = |all: &BTreeMap<String, Value>| -> Vec<Value> {
        all.values().filter(|row| row["status"] == "waiting").cloned().collect()
    };
    let (mut killed, mut before) = (0, BTreeMap::new());
    let mut typical = std::time::Duration::ZERO;
    for round in 0..rounds() {
        if waiting(&before).iter().filter(|row| row["title"] == "Note").count() < 2 {
            let start = Instant::now();
            sandbox.save("# Note\nthe whole note", &[]);
            typical = start.elapsed();
            before = all();
        }
        let target = random.choice(waiting(&before)).unwrap()["id"].as_str().unwrap().to_owned();
        let note = "# Note\nthe whole note".to_owned();
        let event = json!({ "hook_event_name": "SessionStart", "session_id": round.to_string(), "source": "startup" });
        let (args, input) = match round % 6 {
            5 => (vec!["list", "--all", "note"], String::new()),
            0 => (vec!["save"], note),
            1 => (vec!["save", "--replaces", &target], note),
            2 => (vec!["load", &target], String::new()),
            3 => (vec!["drop", &target], String::new()),
            _ => (vec!["hook"], event.to_string()),
        };
        // Not a pipe: under Wine, a kill can leave a half-started git that holds it open for ever.
        let output = sandbox.root.join(format!("said{round}"));
        let file = fs::File::create(&output).unwrap();
        let mut child = sandbox.command(BIN).args(&args).stdin(Stdio::piped()).stdout(file).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        thread::sleep(typical.mul_f64(random.f64()));
        child.kill().unwrap();
        killed += usize::from(!child.wait().unwrap().success());
        let said = fs::read_to_string(output).unwrap();

        let after = all();
        assert!(before.keys().all(|id| after.contains_key(id)), "lost in {args:?}");
        let records = ["store/waiting", "store/archive"].map(|folder| files(&sandbox.store().join(folder)).len());
        assert_eq!(after.len(), records[0] + records[1], "a record is not listed after {args:?}");
        let slots: HashSet<_> = waiting(&after).iter().map(|row| row["slot"].clone()).collect();
        assert_eq!(slots.len(), waiting(&after).len(), "a slot is held twice after {args:?}");
        match args[..] {
            ["save"] => assert!(said.is_empty() || after.len() == before.len() + 1),
            ["list", ..] => assert_eq!(after, before),
            ["save", ..] => assert_eq!(waiting(&after).len(), waiting(&before).len()),
            ["load", _] => assert!(after[&target]["status"] == "waiting" || said.contains("the whole note")),
            ["hook"] => assert!(waiting(&after).len() == waiting(&before).len() || said.contains("the whole note")),
            _ => assert!(said.is_empty() || after[&target]["status"] == "dropped"),
        }
        before = after;
    }
    assert!(killed > 0);
    for id in before.keys().filter(|id| !id.starts_with("crowd")) {
        assert_has(&sandbox.cli(&["load", "--peek", id]).ok(), "the whole note");
    }
}

#[test]
fn a_replacement_cut_short_counts_as_done() {
    let sandbox = Sandbox::new();
    let old = sandbox.save("# Old\nx", &[]);
    let bytes = fs::read(sandbox.record(&old)).unwrap();
    sandbox.save("# New\nx", &["--replaces", "A"]);
    fs::remove_dir_all(sandbox.store().join("store/archive")).unwrap();
    write(sandbox.record(&old), bytes);
    assert_eq!(sandbox.statuses(), ["A New waiting", "A Old replaced"]);
    sandbox.cli(&["load", "A"]).ok();
    assert_eq!(sandbox.statuses(), ["A New loaded", "A Old replaced"]);
}

#[test]
fn a_damaged_or_newer_record_is_reported_left_alone_and_hides_no_other() {
    let sandbox = Sandbox::new();
    let [damaged, newer, _] =
        ["Damaged", "Newer", "Sound"].map(|title| sandbox.save(&format!("# {title}\nwords"), &[]));
    let whole = fs::read(sandbox.record(&damaged)).unwrap();
    write(sandbox.record(&damaged), &whole[..whole.len() - 20]);
    write(sandbox.record(&newer), r#"{"format":99,"shape":"unknown"}"#);

    let listed = sandbox.cli(&["list"]);
    assert_has(&listed.out, "Sound");
    assert_has(&listed.err, "is damaged");
    assert_has(&listed.err, "upgrade clear-resume");
    assert_has(sandbox.window().start("startup").model(), "# Sound");
    assert_has(&sandbox.log(), "is damaged");
    assert_has(&sandbox.cli(&["drop", "--forever", newer["id"].as_str().unwrap()]).err, "newer release");
    assert_eq!(fs::read_to_string(sandbox.record(&newer)).unwrap(), r#"{"format":99,"shape":"unknown"}"#);
    sandbox.cli(&["drop", "--forever", damaged["id"].as_str().unwrap()]).ok();
    assert!(!sandbox.record(&damaged).exists());
}

#[test]
fn an_unwritable_store_is_a_clear_error_and_a_silent_hook() {
    let sandbox = Sandbox::new();
    sandbox.save("# Kept\nx", &[]);
    // Permissions do not stop root, but a file in a folder's place does.
    let scratch = sandbox.store().join("store/local/tmp");
    fs::remove_dir_all(&scratch).unwrap();
    write(&scratch, "");
    let ran = run(sandbox.command(BIN).args(["save", "--replaces", "A"]), "# New\nx");
    assert_eq!(ran.code, Some(2));
    assert_has(&ran.err, "cannot write");
    assert!(sandbox.window().start("startup").is_nothing());
    assert_has(&sandbox.log(), "SessionStart: cannot write");
    assert_eq!(sandbox.statuses(), ["A Kept waiting"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_keeps_the_old_record() {
    let sandbox = Sandbox::new();
    sandbox.save(&"# Kept\nx ".repeat(2000), &[]);
    let mut limited = sandbox.command("sh");
    let ran = run(limited.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" drop A", BIN]), "");
    assert_eq!(ran.code, Some(2));
    assert_has(&ran.err, "cannot write");
    assert_eq!(sandbox.statuses(), ["A Kept waiting"]);
}

#[test]
fn a_held_lock_blocks_no_session_and_costs_no_handover() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.save("# Own\nwords", &[]);
    let lock = fs::File::open(sandbox.store().join("store/local/lock")).unwrap();
    lock.lock().unwrap();
    assert_has(window.start("clear").model(), "words");
    assert!(window.stop().is_nothing());
    assert_has(&sandbox.log(), "the store is busy");
    drop(lock);
    window.stop();
    assert_eq!(sandbox.statuses(), ["A Own loaded"]);
}

#[test]
fn a_closed_output_consumes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.save("# Kept\nx", &[]);
    let start = json!({ "hook_event_name": "SessionStart", "session_id": "s", "source": "startup" });
    for command in ["load", "hook"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // A process that another test is starting may hold the reading end for a moment.
        while (&writer).write_all(b".").is_ok() {}
        let mut child = sandbox.command(BIN).arg(command).stdin(Stdio::piped()).stdout(writer).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(start.to_string().as_bytes());
        assert!(child.wait().unwrap().success());
        assert_eq!(sandbox.statuses(), ["A Kept waiting"]);
    }
}

#[test]
fn a_clock_that_jumped_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.age(&sandbox.save("# Ahead\nwords", &[]), -48);
    let mut window = sandbox.window();
    assert_has(window.start("startup").user(), "dated in the future");
    assert_has(window.prompt("continue A").model(), "words");
}

#[cfg(unix)]
#[test]
fn a_hanging_git_leaves_claims_unchecked_and_the_session_starts() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    write(sandbox.project.join("README.md"), "changed");
    sandbox.save("# T\nThe working tree is dirty.", &[]);
    let git = sandbox.root.join("bin/git");
    write(&git, "#!/bin/sh\nexec /bin/sleep 600\n");
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    let mut window = sandbox.window();
    window.env.push(("PATH", git.parent().unwrap().display().to_string()));
    assert_has(window.start("startup").model(), "1 unchecked");
}

#[test]
fn junk_on_the_hooks_input_is_logged_and_not_answered() {
    let sandbox = Sandbox::new();
    for junk in [&b""[..], b"\xff\x00", b"[1]", b"{}", br#"{"hook_event_name":"Stop","session_id":7}"#] {
        let logged = sandbox.log().lines().count();
        assert!(hook(sandbox.command(BIN).args(["hook", "--no-such-flag"]), junk).is_nothing());
        assert_eq!(sandbox.log().lines().count(), logged + 1);
    }
}

#[test]
fn mangled_events_never_crash_the_hook_or_escape_the_store() {
    let sandbox = Sandbox::new();
    sandbox.save("# T\nx", &[]);
    let window = sandbox.window();
    let mut random = fastrand::Rng::with_seed(11);
    let events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd", "BeforeAgent"];
    let fields = ["session_id", "cwd", "transcript_path", "source", "prompt", "tool_name", "tool_input", "agent_id"];
    let values = json!([
        null,
        "",
        "../../../x",
        "/",
        "继续A",
        "continue last",
        "drop A",
        "compact",
        "\0",
        7,
        [],
        {},
        "next 🌊",
        "mcp__plugin_clear-resume_handover__audit_claim",
        "y".repeat(5000)
    ]);
    for round in 0..rounds() {
        let mut event = json!({ "hook_event_name": random.choice(events), "session_id": round.to_string() });
        for _ in 0..random.usize(..4) {
            event[random.choice(fields).unwrap()] = random.choice(values.as_array().unwrap()).unwrap().clone();
        }
        let mut bytes = event.to_string().into_bytes();
        if random.usize(..4) == 0 {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        hook(window.command().arg("hook").env("CLEAR_RESUME_AUTO", "1"), bytes);
    }
    assert_lacks(&sandbox.log(), "panicked");
    assert_eq!(sandbox.statuses().len(), 1);
    assert!(
        files(&sandbox.home)
            .iter()
            .all(|path| path.ends_with(".gitconfig") || path.starts_with(sandbox.store().join("store")))
    );
}

#[test]
fn of_two_readers_at_once_the_second_is_told_of_the_first() {
    let sandbox = Sandbox::new();
    for round in 0..5 {
        let id = sandbox.save("# Tides\nChanged `src/lib.rs`.", &[])["id"].as_str().unwrap().to_owned();
        let said = at_once(2, |n| match (round + n) % 3 {
            0 => sandbox.server().call("load", json!({ "handover": id })).unwrap(),
            _ => sandbox.cli(&["load", &id]).ok(),
        });
        assert_eq!(said.iter().filter(|said| said.contains("It was loaded before")).count(), 1);
    }
}
