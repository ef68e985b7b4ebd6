//! `drop --forever` leaves no file with the handover's words, and takes nothing else.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{cloud, holders, peek, session};
use crate::support::remote::{Remote, id, sync};
use crate::support::{Sandbox, assert_has, assert_lacks, files, write};

const REMARK: &str = "the harbour master is leaving";
const PRIVATE: &str = "# Private\n## Goal\nPlan, as the harbour master is leaving\n## Decisions\n- Wait, as the harbour master is leaving";
const SUCCESSOR: &str = "# Successor\n## Decisions\n- Round before storing";

#[track_caller]
fn assert_forgotten(machine: &Sandbox, words: &str) {
    assert_eq!(holders(machine, words), [] as [&Path; 0]);
}

/// Loads `name` in a new session, which saves `note`.
fn carry_on(machine: &Sandbox, name: &str, note: &str) -> serde_json::Value {
    let mut window = machine.window();
    window.start("resume");
    crate::support::run(window.command().args(["load", name]), "").ok();
    window.save(note, &[])
}

#[test]
fn its_drafts_go_with_it_and_erasing_a_draft_spares_the_correction() {
    let sandbox = Sandbox::new();
    sandbox.save("# Bystander", &[]);
    sandbox.save(PRIVATE, &[]);
    sandbox.save(PRIVATE, &["--replaces", "B"]);
    let last = sandbox.save(PRIVATE, &["--replaces", "B"]);
    write(sandbox.store().join("store/local/tmp/.tmpKilled"), fs::read(sandbox.record(&last)).unwrap());
    let said = sandbox.cli(&["drop", "B", "--forever"]).ok();
    assert_forgotten(&sandbox, REMARK);
    assert_has(&said, "2 drafts");
    assert_eq!(sandbox.statuses(), ["A Bystander waiting"]);

    let draft = sandbox.save(PRIVATE, &[]);
    sandbox.save(SUCCESSOR, &["--replaces", id(&draft)]);
    sandbox.cli(&["drop", id(&draft), "--forever"]).ok();
    assert_forgotten(&sandbox, REMARK);
    assert_eq!(peek(&sandbox, "Successor")["body"], SUCCESSOR);
}

#[test]
fn later_handovers_lose_what_they_carried_and_keep_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.save("# First\n## Do not\n- Touch the lighthouse table", &[]);
    let mut window = sandbox.window();
    window.start("startup");
    let transcript = session(&sandbox, "private", "Never mention the audit of the ferry", "cargo test ferry_audit");
    let private = window.save(PRIVATE, &["--transcript", &transcript]);
    window.start("clear");
    let middle = window.save("# Middle", &["--transcript", &session(&sandbox, "middle", "Go by metres", "ls")]);
    window.start("clear");
    window.stop();
    window.save(SUCCESSOR, &["--transcript", &session(&sandbox, "last", "Label the axis", "ls")]);
    assert_has(&sandbox.cli(&["load", "Successor"]).ok(), REMARK);
    assert!(!holders(&sandbox, "ferry_audit").is_empty());

    // With the one between them gone, nothing names the private one as its parent.
    sandbox.cli(&["restore", id(&private)]).ok();
    sandbox.cli(&["restore", "First"]).ok();
    for erased in [&middle, &private] {
        sandbox.cli(&["drop", id(erased), "--forever"]).ok();
    }
    [REMARK, "ferry", "Go by metres"].into_iter().for_each(|words| assert_forgotten(&sandbox, words));
    let left = sandbox.cli(&["load", "Successor", "--peek"]).ok();
    ["Round before storing", "Label the axis", "lighthouse table"]
        .into_iter()
        .for_each(|words| assert_has(&left, words));
}

#[test]
fn a_rescue_loses_its_quotation() {
    let sandbox = Sandbox::new();
    let private = sandbox.save(PRIVATE, &[]);
    let mut window = sandbox.window();
    window.start("startup");
    for prompt in ["go on", "Label the axis"] {
        fs::copy(session(&sandbox, "cut", prompt, "ls"), window.transcript()).unwrap();
        window.stop();
        window.start("clear");
        assert_has(window.prompt("continue last").model(), REMARK);
    }
    sandbox.cli(&["drop", id(&private), "--forever"]).ok();
    [REMARK, "Private"].into_iter().for_each(|words| assert_forgotten(&sandbox, words));
    assert_eq!(sandbox.statuses().len(), 2);
    assert!(!holders(&sandbox, "Label the axis").is_empty());
}

#[test]
fn what_format_1_carried_is_forgotten_too() {
    let sandbox = Sandbox::new();
    let private = sandbox.save(PRIVATE, &[]);
    let successor = carry_on(&sandbox, "A", SUCCESSOR);
    for path in [sandbox.store().join(format!("store/archive/{}.json", id(&private))), sandbox.record(&successor)] {
        let mut record: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        record["chain"]["items"].as_array_mut().unwrap().iter_mut().for_each(|item| item["from"] = json!(null));
        write(&path, record.to_string());
    }
    sandbox.cli(&["drop", "A", "--forever"]).ok();
    assert_forgotten(&sandbox, REMARK);
    assert_eq!(peek(&sandbox, "B")["body"], SUCCESSOR);
}

#[test]
fn every_machine_and_mirror_forgets_and_only_the_remotes_history_does_not() {
    let remote = Remote::new();
    let [desk, laptop, spare] = [(); 3].map(|()| remote.joined_by_hand());
    desk.save(PRIVATE, &[]);
    for machine in [&desk, &laptop, &spare] {
        sync(machine);
    }
    // The desk erases it without knowing of this successor.
    carry_on(&laptop, "A", SUCCESSOR);
    sync(&laptop);
    let said = desk.cli(&["drop", "A", "--forever"]).ok();
    for machine in [&desk, &laptop, &spare, &remote.joined_by_hand()] {
        sync(machine);
        assert_forgotten(machine, REMARK);
        assert_eq!(peek(machine, "Successor")["body"], SUCCESSOR);
    }
    assert_lacks(&remote.git(&["grep", "-e", "", "clear-resume-store"]), REMARK);
    assert_has(&remote.history(), REMARK);
    assert_has(&said, "stays in the git history of the remote");

    desk.save("# Later", &[]);
    assert_eq!([&sync(&desk)["sent"], &sync(&laptop)["received"]], [1, 1]);
    assert_forgotten(&laptop, REMARK);
}

#[test]
fn the_logs_of_its_run_go_and_another_runs_stay() {
    let sandbox = Sandbox::new();
    let saved = sandbox.save(PRIVATE, &[]);
    let runs = sandbox.store().join("auto-sessions");
    write(runs.join("1/events.jsonl"), json!({ "type": "handover", "id": id(&saved) }).to_string());
    write(runs.join("1/summary.json"), json!({ "task": REMARK }).to_string());
    write(runs.join("2/summary.json"), json!({ "task": "Label the axis" }).to_string());
    sandbox.cli(&["drop", "A", "--forever"]).ok();
    assert_eq!(files(&runs), [runs.join("2/summary.json")]);
}

#[test]
fn a_transcript_goes_only_if_it_is_the_stores_own() {
    let sandbox = Sandbox::new();
    let clients = session(&sandbox, "private", REMARK, "ls");
    let journal = sandbox.store().join("store/local/journals/one.jsonl");
    write(&journal, fs::read(&clients).unwrap());
    for transcript in [journal.to_str().unwrap(), &clients] {
        let saved = sandbox.save("# Tides", &["--transcript", transcript]);
        sandbox.cli(&["drop", id(&saved), "--forever"]).ok();
    }
    assert_forgotten(&sandbox, REMARK);
    assert!(Path::new(&clients).exists());
}

#[test]
fn its_branch_on_origin_goes_and_a_strangers_stays() {
    let origin = Remote::with_project();
    let machine = cloud(&origin);
    cloud(&origin).save("# Theirs", &[]);
    machine.save(PRIVATE, &[]);
    let said = machine.cli(&["drop", "Private", "--forever"]).ok();
    assert_lacks(&origin.history(), REMARK);
    assert_has(&said, "Deleted clear-resume/main on origin");
    machine.cli(&["list"]).ok();
    assert_has(&machine.cli(&["drop", "Theirs", "--forever"]).ok(), "No branch on origin was deleted");
    assert_eq!(cloud(&origin).statuses(), ["A Theirs waiting"]);
}
