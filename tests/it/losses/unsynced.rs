//! What is saved with sync off, or in an excluded project, never leaves the machine.

use super::{peek, session};
use crate::support::remote::{Remote, eventually, id, sync};
use crate::support::{BIN, assert_has, assert_lacks, run};

#[test]
fn a_save_with_sync_off_is_not_taken_along_by_the_next() {
    let remote = Remote::new();
    let machine = remote.joined();
    let said = run(machine.command(BIN).arg("save").env("CLEAR_RESUME_SYNC", "0"), "# Secret").ok();
    machine.save("# Open", &["--project", machine.repository("other").to_str().unwrap()]);
    eventually("the push", || remote.history().contains("Open"));
    assert_lacks(&remote.history(), "Secret");
    assert_has(&said, "kept out of sync");

    let secret = peek(&machine, "Secret");
    let second = Remote::new();
    for args in [&["load", "A"][..], &["sync"], &["drop", "A", "--forever"], &["sync"]] {
        machine.cli(args).ok();
        machine.cli(&["sync", "init", second.path.to_str().unwrap()]).ok();
    }
    assert_has(&second.history(), "Open");
    assert_lacks(&(remote.history() + &second.history()), id(&secret));
}

#[test]
fn a_successor_is_sent_without_what_it_carries_from_one() {
    let remote = Remote::new();
    let machine = remote.joined_by_hand();
    let mut window = machine.window();
    window.env.push(("CLEAR_RESUME_SYNC", "off".into()));
    window.start("startup");
    let transcript = session(&machine, "off", "Never name the ferry", "cargo test ferry_audit");
    window.save(
        "# Secret\n## Goal\nSell the ferry\n## Decisions\n- Sell the ferry in May",
        &["--transcript", &transcript],
    );
    window.env.clear();
    window.start("clear");
    window.stop();
    std::fs::copy(session(&machine, "cut", "Go by metres", "ls"), window.transcript()).unwrap();
    run(window.command().args(["rescue", "--transcript"]).arg(window.transcript()), "").ok();
    let transcript = session(&machine, "on", "Label the axis", "ls");
    for title in ["Next", "Final"] {
        window.save(&format!("# {title}\n## Decisions\n- Round before storing"), &["--transcript", &transcript]);
        window.start("clear");
        window.stop();
    }
    sync(&machine);
    ["Final", "Round before storing", "Label the axis"]
        .into_iter()
        .for_each(|words| assert_has(&remote.history(), words));
    assert_lacks(&remote.history(), "ferry");
    assert_eq!(sync(&machine)["sent"], 0);
    assert_has(&machine.cli(&["load", "Final"]).ok(), "Sell the ferry in May");
}

#[test]
fn an_excluded_project_stays_out_with_its_past_and_its_worktrees() {
    let remote = Remote::new();
    let machine = remote.machine();
    machine.save("# Secret before", &[]);
    machine.cli(&["sync", "exclude"]).ok();
    machine.git(&["worktree", "add", "-q", "../worktree"]);
    machine.save("# Secret worktree", &["--project", "../worktree"]);
    machine.save("# Open", &["--project", machine.repository("other").to_str().unwrap()]);
    machine.cli(&["sync", "init", &remote.url]).ok();
    assert_has(&machine.setup(&["doctor"]).out, "project is excluded");

    machine.cli(&["sync", "include"]).ok();
    machine.save("# Open again", &[]);
    eventually("the push", || remote.history().contains("Open again"));
    assert_eq!(remote.joined_by_hand().statuses(), ["C Open waiting", "D Open again waiting"]);
    assert_lacks(&remote.history(), "Secret");
}
