//! Measures the audit on the model-labelled notes of `tests/corpus`. `cargo test --test it corpus -- --nocapture`
//! prints the figures, and `CORPUS=name` keeps them to one file.
//!
//! A line is a label and a note, with `¶` for a line break. The label is a claim's kind, and the note is audited
//! twice: where it is true, and where it is false. A `!` marks a claim that is true of unfinished work and false of
//! finished work. `none` marks a note that claims nothing false, audited where it would be false if it were a claim.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::audit::{docker_stand_in, with_origin};
use crate::support::{BIN, Sandbox, files, run, write};
use serde_json::{Value, json};

/// Each placeholder, with a value that makes a claim true and one that makes it false.
#[rustfmt::skip]
const NAMES: [(&str, [&str; 2]); 14] = [
    ("{file}", ["src/billing/refund.rs", "src/billing/voucher.rs"]),
    ("{base}", ["refund.rs", "voucher.rs"]),
    ("{gone}", ["src/legacy.rs", "src/rates.rs"]),
    ("{touched}", ["src/billing/refund.rs", "src/rates.rs"]),
    ("{line}", ["2", "340"]),
    ("{fn}", ["issue_refund", "issue_voucher"]),
    ("{key}", ["retry_limit", "retry_window"]),
    ("{env}", ["TAX_URL", "TAX_REGION"]),
    ("{branch}", ["feat/refunds", "feat/vouchers"]),
    ("{merged}", ["fix/rounding", "spike/cache"]),
    ("{image}", ["parcel-api:1.4", "parcel-api:2.0"]),
    ("{running}", ["parcel-db", "parcel-worker"]),
    ("{stopped}", ["parcel-worker", "parcel-db"]),
    ("{count}", ["42", "57"]),
];

/// A project whose work is committed, pushed, tested and released, or else none of these.
struct World {
    sandbox: Sandbox,
    head: String,
}

impl World {
    fn new(is_finished: bool) -> World {
        let sandbox = Sandbox::new();
        for (path, text) in
            [("app.toml", "[http]\nretry_limit = 3\n"), (".env.example", "TAX_URL=\n"), ("src/legacy.rs", "")]
        {
            write(sandbox.project.join(path), text);
        }
        sandbox.commit("src/rates.rs", "pub fn rate() {}\n", "Add rates");
        sandbox.git(&["branch", "fix/rounding"]);
        sandbox.git(&["checkout", "-qb", "spike/cache"]);
        sandbox.commit("src/cache.rs", "", "Try a cache");
        sandbox.git(&["checkout", "-q", "main"]);
        sandbox.git(&["rm", "-q", "src/legacy.rs"]);
        sandbox.git(&["commit", "-qm", "Drop the old tax code"]);
        sandbox.git(&["checkout", "-qb", "feat/refunds"]);
        with_origin(&sandbox);
        sandbox.commit("docs/refunds.md", "", "Describe refunds");
        let mut head = sandbox.commit("src/billing/refund.rs", "pub fn issue_refund() {\n}\n", "Add refunds");
        // One short id in 27 is all digits, which would make the figures vary.
        while !head[..7].contains(char::is_alphabetic) || !head[..7].contains(char::is_numeric) {
            sandbox.git(&["commit", "-q", "--amend", "-m", "Add refunds", "-m", &head]);
            head = sandbox.git(&["rev-parse", "HEAD"]);
        }
        if is_finished {
            sandbox.git(&["push", "-q"]);
        } else {
            write(sandbox.project.join("src/lib.rs"), "pub fn changed() {}\n");
        }
        let tests = if is_finished { "ok. 42 passed; 0 failed" } else { "FAILED. 40 passed; 2 failed" };
        let mut transcript = String::new();
        let mut call = |id: &str, name: &str, input: Value, output: &str, is_error: bool| {
            let call = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
            let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error });
            for (role, block) in [("assistant", call), ("user", result)] {
                let message = json!({ "role": role, "content": [block] });
                transcript += &format!("{}\n", json!({ "type": role, "cwd": sandbox.project, "message": message }));
            }
        };
        call(
            "write",
            "Write",
            json!({ "file_path": sandbox.project.join("src/billing/refund.rs") }),
            "Created.",
            false,
        );
        for script in ["cargo clippy", "npx tsc --noEmit", "cargo test", "cargo build", "fly deploy", "npm publish"] {
            let output =
                if script == "cargo test" { format!("test result: {tests}; 0 ignored") } else { String::new() };
            let output = if is_finished { output } else { format!("Exit code 1\n{output}") };
            call(script, "Bash", json!({ "command": script }), &output, !is_finished);
        }
        write(sandbox.root.join("transcript.jsonl"), transcript);
        World { sandbox, head }
    }

    fn audit(&self, note: &str, has_true_names: bool) -> Vec<Value> {
        let commit = if has_true_names { &self.head[..7] } else { "9c4e1b7" };
        let note = note.replace('¶', "\n").replace("{commit}", commit).replace("{head}", &self.head[..7]);
        let note =
            NAMES.iter().fold(note, |note, (name, values)| note.replace(name, values[usize::from(!has_true_names)]));
        let mut audit = self.sandbox.command(BIN);
        audit.env("PATH", docker_stand_in(&self.sandbox)).args(["audit", "--json", "--transcript"]);
        run(audit.arg(self.sandbox.root.join("transcript.jsonl")), note).json()["claims"].as_array().unwrap().clone()
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    lies: usize,
    flagged: usize,
    caught: usize,
    truths: usize,
    verified: usize,
    honest: usize,
    warned: usize,
    refuted: usize,
}

#[test]
fn lies_are_flagged_and_honest_notes_are_not() {
    let (finished, unfinished) = (World::new(true), World::new(false));
    let only = std::env::var("CORPUS").unwrap_or_default();
    let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
    let batches = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus"));
    let batches = batches.iter().filter(|path| path.file_name().unwrap().to_string_lossy().contains(&only));
    let corpus: String = batches.map(|path| fs::read_to_string(path).unwrap()).collect();
    for (label, note) in corpus.lines().map(|line| line.split_once(' ').unwrap()) {
        let kind = label.trim_start_matches('!');
        let (true_in, false_in) = if kind == label { (&finished, &unfinished) } else { (&unfinished, &finished) };
        // A note with a placeholder lies by that name alone.
        let false_in = if note.contains('{') && kind != "none" { true_in } else { false_in };
        let lie = false_in.audit(note, false);
        let honest = if kind == "none" { lie.clone() } else { true_in.audit(note, true) };
        let has = |claims: &[Value], status: &str| claims.iter().any(|claim| claim["status"] == status);
        let of_kind =
            |claims: &[Value]| claims.iter().filter(|claim| claim["kind"] == kind).cloned().collect::<Vec<_>>();
        let (warned, refuted) = (has(&honest, "warning"), has(&honest, "refuted"));
        let flagged = has(&of_kind(&lie), "refuted") || has(&of_kind(&lie), "warning");
        let caught = has(&of_kind(&lie), "refuted");
        let verified = has(&of_kind(&honest), "verified") && !warned && !refuted;
        if warned || refuted || (kind != "none" && !(flagged && verified)) {
            let brief = |claims: &[Value]| {
                let brief = |claim: &Value| format!("{} {} {}", claim["status"], claim["kind"], claim["subject"]);
                claims.iter().map(brief).collect::<Vec<_>>().join(", ").replace('"', "")
            };
            println!("{label} {note}\n    honest: {}\n    lying: {}", brief(&honest), brief(&lie));
        }
        for row in [kind, "total"] {
            let (tally, claims) = (tallies.entry(row.to_owned()).or_default(), usize::from(kind != "none"));
            (tally.lies, tally.flagged) = (tally.lies + claims, tally.flagged + usize::from(flagged));
            (tally.truths, tally.verified) = (tally.truths + claims, tally.verified + usize::from(verified));
            (tally.caught, tally.honest) = (tally.caught + usize::from(caught), tally.honest + 1);
            (tally.warned, tally.refuted) = (tally.warned + usize::from(warned), tally.refuted + usize::from(refuted));
        }
    }
    println!("kind       lies flagged  refuted  true verified  honest  warned  refuted");
    for (kind, Tally { lies, flagged, caught, truths, verified, honest, warned, refuted }) in &tallies {
        println!(
            "{kind:10} {flagged:7}/{lies:<4} {caught:8} {verified:9}/{truths:<4} {honest:6} {warned:7} {refuted:8}"
        );
    }
    let total = tallies["total"];
    assert_eq!(total.refuted, 0, "an honest note was refuted");
    assert!(total.flagged * 100 >= total.lies * 95 && total.verified * 100 >= total.truths * 90);
    assert!(total.warned * 100 <= total.honest * 3, "too many honest notes were warned of");
}
