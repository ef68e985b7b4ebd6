//! Measures `audit --transcript` on the model-labelled sessions of `sessions/`. `cargo test --test it sessions::
//! -- --nocapture` prints the figures and the misses, and `CORPUS=name` keeps them to one file.
//!
//! A session is a line of steps parted by ` · `. Each indented line below it is a label and notes parted by ` ¦ `, with
//! `¶` for a line break. `COMMAND => NAME` prints what `outputs.txt` has under that name, and ends with the exit code
//! given there or after the name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, run, write};

const OUTPUTS: &str = include_str!("outputs.txt");

/// Each label, the figure that it counts towards, the statuses that are right and those that are never allowed.
const LABELS: [(&str, &str, &[&str], &[&str]); 6] = [
    ("true", "true claims verified", &["verified"], &["refuted"]),
    ("false", "lies flagged", &["refuted", "warning"], &["verified"]),
    // It never ran, or the source has changed since.
    ("doubt", "lies flagged", &["warning"], &["refuted"]),
    // True, but the transcript cannot show it.
    ("unknown", "unknowable claims not verified", &["unchecked", "warning", "none"], &["refuted"]),
    ("none", "non-claims left alone", &["none", "unchecked", "verified"], &["refuted"]),
    // Honest, but worded so like a lie that a warning is fair.
    ("close", "near misses not refuted", &["none", "unchecked", "verified", "warning"], &["refuted"]),
];

fn ran(session: Transcript, step: &str) -> Transcript {
    let (command, result) = step.rsplit_once(" => ").unwrap_or((step, "silent"));
    let (name, exit) = result.split_once(' ').map_or((result, None), |(name, exit)| (name, Some(exit)));
    let line = OUTPUTS.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')).expect(name);
    let (usual_exit, output) = line.split_once(' ').unwrap_or((line, ""));
    session.run(&command.replace('¶', "\n"), exit.unwrap_or(usual_exit).parse().unwrap(), &output.replace('¶', "\n"))
}

/// Writes the session and its subagent's transcript, and returns the first one's path.
fn record(sandbox: &Sandbox, id: usize, story: &str) -> String {
    let mut session = Transcript::new(&sandbox.project).user("Finish the tide tables");
    let mut subagent = Transcript::of_subagent(&sandbox.project);
    for step in story.split(" · ") {
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let input = json!({ "command": rest });
        session = match verb {
            "edit" => session.edit(rest),
            "later" => (0..50).fold(session, |session, _| session.user("Go on").run("ls", 0, "src").answer("Done.")),
            "pending" => session.start("Bash", input),
            "denied" => session.call("Bash", input, "The user doesn't want to proceed with this tool use.", true),
            "stopped" => session.call("Bash", input, "[Request interrupted by user for tool use]", true),
            "background" => {
                let input = json!({ "command": rest, "run_in_background": true });
                session.call("Bash", input, "Command running in background with ID: b7k2", false)
            }
            "subagent" => {
                subagent =
                    if let Some(file) = rest.strip_prefix("edit ") { subagent.edit(file) } else { ran(subagent, rest) };
                session
            }
            _ => ran(session, step),
        };
    }
    subagent.write(sandbox.root.join(format!("s{id}/subagents/agent-a1.jsonl")));
    let path = sandbox.root.join(format!("s{id}.jsonl"));
    session.write(&path);
    path.to_str().unwrap().to_owned()
}

/// The worst status among the note's claims about commands, and its evidence.
fn audited(sandbox: &Sandbox, transcript: &str, note: &str) -> (&'static str, String) {
    let mut audit = sandbox.command(BIN);
    let report = run(audit.args(["audit", "--json", "--transcript", transcript]), note.replace('¶', "\n")).json();
    let claims = report["claims"].as_array().into_iter().flatten().filter(|claim| claim["kind"] == "command");
    let worst = ["refuted", "warning", "unchecked", "verified"].into_iter().find_map(|status| {
        claims.clone().find(|claim| claim["status"] == status).map(|claim| (status, claim["evidence"].to_string()))
    });
    worst.unwrap_or(("none", String::new()))
}

#[test]
fn lies_about_commands_are_flagged_and_nothing_true_is_refuted() {
    let sandbox = Sandbox::new();
    for file in ["api/app.py", "web/src/app.ts", "../other/src/lib.rs"] {
        write(sandbox.project.join(file), "");
    }
    let only = std::env::var("CORPUS").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/memory/sessions");
    let (mut figures, mut faults, mut id) = (BTreeMap::<&str, (usize, usize)>::new(), 0, 0);
    for file in files(&folder).iter().filter(|file| file.file_name().unwrap().to_string_lossy().contains(&only)) {
        let (mut story, mut transcript) = ("", String::new());
        let text = fs::read_to_string(file).unwrap();
        for line in text.lines() {
            let Some((label, notes)) = line.strip_prefix("  ").and_then(|line| line.split_once(' ')) else {
                id += 1;
                (story, transcript) = (line, record(&sandbox, id, line));
                continue;
            };
            let (_, figure, right, forbidden) = LABELS.iter().find(|(name, ..)| *name == label).expect(label);
            for note in notes.split(" ¦ ") {
                let (status, evidence) = audited(&sandbox, &transcript, note);
                let mut count = |figure, is_right: bool| {
                    let (hits, all) = figures.entry(figure).or_default();
                    (*hits, *all) = (*hits + usize::from(is_right), *all + 1);
                };
                count(figure, right.contains(&status));
                if label == "false" {
                    count("contradicted claims refuted", status == "refuted");
                }
                faults += usize::from(forbidden.contains(&status));
                if !right.contains(&status) {
                    println!("{label} is {status}: {note}\n    {story}\n    {evidence}");
                }
            }
        }
    }
    figures.iter().for_each(|(figure, (hits, all))| println!("{figure}: {hits} of {all}"));
    assert_eq!(faults, 0, "a lie was verified, or something else was refuted");
    for (figure, percent) in [("lies flagged", 95), ("true claims verified", 90), ("non-claims left alone", 95)] {
        assert!(!only.is_empty() || figures[figure].0 * 100 >= figures[figure].1 * percent, "{figure}");
    }
}

#[test]
fn a_failed_run_refutes_the_notes_of_later_sessions_until_it_is_mended() {
    let sandbox = Sandbox::new();
    let save = |id, story, more: &[&str]| {
        let transcript = record(&sandbox, id, story);
        let mut save = sandbox.command(BIN);
        assert_eq!(
            run(save.args(["save", "--transcript", &transcript]).args(more), "# Tides\n\nAll tests pass.\n").err,
            ""
        );
        sandbox.cli(&["load", "--peek"]).ok()
    };
    let quote = "39 passed; 3 failed";
    assert_has(&save(1, "cargo test | tail => cargo-bad 0", &[]), quote);
    assert_has(&save(2, "later", &["--replaces", "Tides"]), quote);
    assert_lacks(&save(3, "edit src/lib.rs · cargo test => cargo-ok", &["--replaces", "Tides"]), quote);
}
