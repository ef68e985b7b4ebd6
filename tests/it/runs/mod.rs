//! Claims about tests, builds, lints and releases, held against transcripts by `audit --transcript`.
//!
//! In `cases/`, a session is a line of steps parted by ` · `. Each indented line below it is a status and notes parted
//! by ` ¦ `; `none` is for a note that draws no finding, and ` « ` comes before words that the evidence must have.
//! `COMMAND => OUTPUT` prints the recordings in `runners.jsonl` and the `"quoted text"` that `OUTPUT` joins with ` + `,
//! and ends with the last one's exit code, or with the one after ` exit `. `¶` is a line break.

mod disk;
mod runners;
mod scripts;
mod tools;

use serde::Deserialize;
use serde_json::json;

use crate::support::transcript::Transcript;
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run};

/// What a real runner printed, on a small project whose tests pass, fail, do not compile or are all skipped.
#[derive(Deserialize)]
struct Recording {
    name: Option<String>,
    command: String,
    exit: i32,
    /// How many tests passed, if the runner tells.
    passed: Option<u64>,
    output: String,
}

fn recordings() -> &'static [Recording] {
    let read = || include_str!("runners.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    static ALL: std::sync::OnceLock<Vec<Recording>> = std::sync::OnceLock::new();
    ALL.get_or_init(read)
}

fn recorded(name: &str) -> &'static Recording {
    recordings().iter().find(|it| it.name.as_deref() == Some(name)).expect(name)
}

fn ran(session: Transcript, step: &str) -> Transcript {
    let (command, result) = step.rsplit_once(" => ").unwrap_or((step, "\"\""));
    let given = result.rsplit_once(" exit ").and_then(|(result, exit)| Some((result, exit.parse().ok()?)));
    let (mut output, mut exit) = (Vec::new(), 0);
    for part in given.map_or(result, |(result, _)| result).split(" + ") {
        let text = part.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        exit = text.map_or_else(|| recorded(part).exit, |_| exit);
        output.push(text.map_or_else(|| recorded(part).output.clone(), |text| text.replace('¶', "\n")));
    }
    session.run(&command.replace('¶', "\n"), given.map_or(exit, |(_, exit)| exit), &output.join("\n"))
}

/// Writes the session of `story`, with its subagent's if it has one, and returns its path.
fn record(sandbox: &Sandbox, id: usize, story: &str) -> String {
    let mut session = Transcript::new(&sandbox.project).user("Finish the tide tables");
    let mut subagent = Transcript::of_subagent(&sandbox.project);
    for step in story.split(" · ") {
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let input = json!({ "command": rest });
        let change =
            |old, new| json!({ "file_path": sandbox.project.join(rest), "old_string": old, "new_string": new });
        session = match verb {
            "edit" => session.edit(rest),
            "reword" => session.call("Edit", change("f(1); // Teh sum", "f(1); // The sum"), "Updated.", false),
            "recode" => session.call("Edit", change("f(1); // The sum", "f(2); // The sum"), "Updated.", false),
            "later" => (0..250).fold(session, |it, n| it.run(&format!("mkdir {n}"), 0, "").edit(&format!("{n}.md"))),
            "pending" => session.start("Bash", input),
            "denied" => session.call("Bash", input, "The user doesn't want to proceed with this tool use.", true),
            "stopped" => session.call("Bash", input, "[Request interrupted by user for tool use]", true),
            "report" => session.call("Agent", json!({ "prompt": "Mend it" }), rest, false),
            "subagent" => {
                subagent =
                    if let Some(file) = rest.strip_prefix("edit ") { subagent.edit(file) } else { ran(subagent, rest) };
                subagent.write(sandbox.root.join(format!("s{id}/subagents/agent-a1.jsonl")));
                session
            }
            _ => ran(session, step),
        };
    }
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
        let claim = claims.clone().find(|claim| claim["status"] == status)?;
        Some((status, claim["evidence"].as_str().unwrap().to_owned()))
    });
    worst.unwrap_or(("none", String::new()))
}

fn judged(sandbox: &Sandbox, session: &Transcript, note: &str) -> (&'static str, String) {
    let path = sandbox.root.join("session.jsonl");
    session.write(&path);
    audited(sandbox, path.to_str().unwrap(), note)
}

fn check(cases: &str) {
    let (sandbox, mut misses) = (Sandbox::new(), Vec::new());
    let (mut story, mut transcript) = ("", String::new());
    for (id, line) in cases.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with("# ")) {
        let Some((right, notes)) = line.strip_prefix("  ").and_then(|line| line.split_once(' ')) else {
            (story, transcript) = (line, record(&sandbox, id, line));
            continue;
        };
        for note in notes.split(" ¦ ") {
            let (note, quoted) = note.split_once(" « ").unwrap_or((note, ""));
            let (status, evidence) = audited(&sandbox, &transcript, note);
            if !right.split('/').any(|right| right == status) || !evidence.contains(quoted) {
                misses.push(format!("{status}, not {right}: {note}\n    {story}\n    {evidence}"));
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

macro_rules! subjects {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

subjects!(wrappers, scripts, parts, counts, staleness, releases, unknowns, wording);

#[test]
fn a_failed_run_refutes_the_notes_of_later_sessions_until_it_is_mended() {
    let sandbox = Sandbox::new();
    let save = |id, story, more: &[&str]| {
        let mut save = sandbox.command(BIN);
        save.args(["save", "--transcript", &record(&sandbox, id, story)]).args(more);
        assert_eq!(run(&mut save, "# Tides\n\nAll tests pass.\n").err, "");
        sandbox.cli(&["load", "--peek"]).ok()
    };
    let quote = "2 passed; 1 failed";
    assert_has(&save(1, "cargo test | tail -50 => cargo-bad exit 0", &[]), quote);
    assert_has(&save(2, "ls", &["--replaces", "Tides"]), quote);
    assert_lacks(&save(3, "edit src/lib.rs · cargo test => cargo-ok", &["--replaces", "Tides"]), quote);
}
