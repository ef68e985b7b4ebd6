//! The idle handover, driven as the mod drives it, on a made-up clock.
//!
//! Each absence is also recorded for `plugin/tests/idle.test.ts`, which plays it to the real mod.
//! `UPDATE_RECORDINGS=1 cargo test idle` writes that file again. `tests/clients/idle.rs` runs the real client.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::agent::Window;
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, assert_has, assert_lacks, run, write};

const MINUTE: i64 = 60_000;
/// When the user leaves.
const START: i64 = 100 * MINUTE;
const NOTE: &str = "# Tide units\n## Next action\nSound the channel.";
const LIE: &str = "# Tide units\n## Next action\nSound the channel.\n## State\nI added `src/ghost.rs`.";

/// A user's absence. Times are in minutes.
#[derive(Clone, Copy)]
struct Absence {
    mode: &'static str,
    /// Empty in a client that tells nothing.
    state: &'static str,
    has_draft: Option<bool>,
    answer: &'static str,
    tokens: u64,
    cache: i64,
    /// What the model writes each time that it is asked.
    notes: &'static [&'static str],
    /// How long the machine sleeps, during the first wait.
    sleep: i64,
    returns_during_fork: bool,
    length: i64,
}

const AWAY: Absence = Absence {
    mode: "clear",
    state: "idle",
    has_draft: Some(false),
    answer: "Done.",
    tokens: 150_000,
    cache: 60,
    notes: &[NOTE],
    sleep: 0,
    returns_during_fork: false,
    length: 200,
};

/// The test is the window, since the mod's commands go by their parent process.
fn worked_in(sandbox: &Sandbox) -> Window<'_> {
    let mut window = sandbox.own_window();
    window.start("startup");
    window.prompt("Convert every gauge");
    Transcript::new(&sandbox.project).user("Convert every gauge").edit("src/lib.rs").write(window.transcript());
    window
}

impl Absence {
    /// Returns each act as "minute what", and each exchange with its words left out.
    fn play(mut self, window: &Window) -> (Vec<String>, Vec<Value>) {
        let (mut now, mut turn_at, mut expires_at) = (START, START, START + self.cache * MINUTE);
        let (mut acts, mut exchanges, mut notes) = (Vec::new(), Vec::new(), self.notes.iter());
        let (mut written, mut slept) = (None, 0);
        while now <= START + self.length * MINUTE {
            let mut report = json!({ "now": now, "turn_at": turn_at, "answer": self.answer, "written": written });
            if !self.state.is_empty() {
                (report["state"], report["has_draft"]) = (self.state.into(), self.has_draft.into());
                report["tokens"] = self.tokens.into();
                report["cache"] = json!({ "expires_at": expires_at, "lifetime": self.cache * MINUTE });
            }
            report.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            let mut command = window.command();
            let mut orders =
                run(command.env("CLAUDE_PLUGIN_OPTION_IDLE", self.mode).arg("idle"), report.to_string()).json();

            let minute = (now - START) / MINUTE;
            acts.extend(orders.get("clear").map(|_| format!("{minute} clear")));
            for act in ["say", "fork"] {
                if let Some(words) = orders.get_mut(act) {
                    acts.push(format!("{minute} {act} {}", words.as_str().unwrap()));
                    *words = "…".into();
                }
            }
            exchanges.push(json!({ "slept": std::mem::take(&mut slept), "report": report, "orders": orders }));

            written = None;
            if orders["fork"].is_string() {
                (written, expires_at) = (Some(*notes.next().unwrap()), now + self.cache * MINUTE);
                if self.returns_during_fork {
                    (turn_at, self.state, self.answer) = (now, "busy", "");
                }
            } else {
                let Some(wait) = orders["wait"].as_i64() else { break };
                slept = std::mem::take(&mut self.sleep) * MINUTE;
                now += wait + slept;
            }
        }
        (acts, exchanges)
    }
}

/// Each absence, then a part of each act that it must lead to, then the handovers that it must leave.
#[rustfmt::skip]
const CASES: &[(&str, Absence, &[&str], &[&str])] = &[
    ("off does nothing", Absence { mode: "off", ..AWAY }, &[], &[]),
    ("notify only says so, once", Absence { mode: "notify", ..AWAY }, &["55 say The prompt cache lapses in 5 min"], &[]),
    ("save forks once and does not clear", Absence { mode: "save", ..AWAY }, &[FORK, SAVED], WAITS),
    ("clear saves, clears and does not continue", AWAY, &[FORK, SAVED, "55 clear", "55 say Cleared"], WAITS),
    ("a small session is left alone", Absence { tokens: 99_999, ..AWAY }, &[], &[]),
    ("a short break with a five-minute cache is saved and not cleared", Absence { cache: 5, length: 50, ..AWAY },
        &["4 fork", "4 say While you were away"], WAITS),
    ("a long one is cleared in the end", Absence { cache: 5, ..AWAY },
        &["4 fork", "4 say While you were away", "55 clear", "55 say Cleared"], WAITS),
    ("a running turn is left alone", Absence { state: "busy", cache: 5, length: 6, ..AWAY }, &[], &[]),
    ("a permission prompt is saved under and not cleared", Absence { state: "waiting", length: 58, ..AWAY },
        &[FORK, SAVED, "55 say The session was not cleared: it is waiting for your answer"], WAITS),
    ("a question in the last answer is not cleared", Absence { answer: "**Metres or fathoms?**\n", ..AWAY },
        &[FORK, SAVED, "55 say The session was not cleared: it is waiting for your answer"], WAITS),
    ("a half-typed prompt is not cleared", Absence { has_draft: Some(true), ..AWAY },
        &[FORK, SAVED, "55 say The session was not cleared: you had begun to type"], WAITS),
    ("nor is a prompt box that cannot be seen", Absence { has_draft: None, ..AWAY },
        &[FORK, SAVED, "55 say The session was not cleared: this client does not tell"], WAITS),
    ("after a short sleep it saves and does not clear", Absence { sleep: 3, ..AWAY },
        &["58 fork", "58 say While you were away", "58 say The session was not cleared: the machine slept"], WAITS),
    ("after a sleep that outlasts the cache it spends nothing", Absence { sleep: 30, ..AWAY }, &[], &[]),
    ("a user who returns during the fork is left alone", Absence { returns_during_fork: true, length: 56, ..AWAY },
        &[FORK], &[]),
    ("a failed fork is rescued and not cleared", Absence { notes: &[""], ..AWAY },
        &[FORK, "was built from the transcript"], &["Convert every gauge waiting"]),
    ("a false claim is mended and then cleared", Absence { notes: &[LIE, NOTE], ..AWAY },
        &[FORK, "refuted, line 5", SAVED, "55 clear", "55 say Cleared"], &["Tide units replaced", "Tide units waiting"]),
    ("a note that stays false is not cleared", Absence { notes: &[LIE, LIE], ..AWAY },
        &[FORK, "refuted, line 5", "failed its audit"], &["Tide units replaced", "Tide units waiting"]),
    ("nor is one whose mending fails", Absence { notes: &[LIE, ""], ..AWAY },
        &[FORK, "refuted, line 5", "failed its audit"], WAITS),
    ("a client without the interfaces is left alone", Absence { state: "", ..AWAY }, &[], &[]),
];
const FORK: &str = "55 fork [clear-resume] The user is away";
const SAVED: &str = "55 say While you were away, A \"Tide units\" was saved (audit";
const WAITS: &[&str] = &["Tide units waiting"];

/// Every record, drafts too, as "title status", sorted.
fn records(sandbox: &Sandbox) -> Vec<String> {
    let files = ["waiting", "archive"].map(|folder| crate::support::files(&sandbox.store().join("store").join(folder)));
    let row = |path: &std::path::PathBuf| {
        let record: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        ["title", "status"].map(|key| record["card"][key].as_str().unwrap()).join(" ")
    };
    let mut rows: Vec<_> = files.iter().flatten().map(row).collect();
    rows.sort();
    rows
}

#[track_caller]
fn assert_each_has(found: &[String], parts: &[&str], case: &str) {
    let agree = found.len() == parts.len() && found.iter().zip(parts).all(|(it, part)| it.contains(part));
    assert!(agree, "{case}: expected {parts:#?}, found {found:#?}");
}

#[test]
fn each_absence_leads_to_its_acts_and_the_recordings_are_current() {
    let mut recordings = String::from(
        "// Written by tests/it/idle.rs.\nimport type { Exchange } from \"./idle.test\";\n\n\
         export const RECORDINGS: Record<string, Exchange[]> = {\n",
    );
    for (name, absence, expected, left) in CASES {
        let sandbox = Sandbox::new();
        let (acts, exchanges) = absence.play(&worked_in(&sandbox));
        assert_each_has(&acts, expected, name);
        assert_each_has(&records(&sandbox), left, name);
        let lines: String = exchanges.iter().map(|exchange| format!("    {exchange},\n")).collect();
        recordings += &format!("  {name:?}: [\n{lines}  ],\n");
    }
    recordings += "};\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugin/tests/recordings.ts");
    if std::env::var_os("UPDATE_RECORDINGS").is_some() {
        write(&path, &recordings);
    }
    let is_current = std::fs::read_to_string(path).unwrap() == recordings;
    assert!(is_current, "recordings.ts is stale: run `UPDATE_RECORDINGS=1 cargo test idle`");
}

#[test]
fn the_note_loads_after_a_clear_with_the_users_words() {
    let sandbox = Sandbox::new();
    let mut window = worked_in(&sandbox);
    AWAY.play(&window);
    let said = window.start("clear");
    assert_has(said.model(), "Sound the channel");
    assert_has(said.model(), "Convert every gauge");
    window.prompt("go on");
    window.stop();
    assert_eq!(records(&sandbox), ["Tide units loaded"]);
}

#[test]
fn the_note_does_not_load_once_the_session_has_carried_on() {
    let by_prompt = |window: &mut Window| drop(window.prompt("Use fathoms after all"));
    let by_permission = |window: &mut Window| drop(window.event("PostToolUse", json!({ "tool_name": "Bash" })));
    let after_resuming = |window: &mut Window| drop((window.start("resume"), window.prompt("Use fathoms after all")));
    let ways: [&dyn Fn(&mut Window); 3] = [&by_prompt, &by_permission, &after_resuming];
    for (carry_on, notes) in ways.into_iter().zip([&[NOTE], &[NOTE], &[""]]) {
        let sandbox = Sandbox::new();
        let mut window = worked_in(&sandbox);
        Absence { mode: "save", notes, ..AWAY }.play(&window);
        carry_on(&mut window);
        assert_each_has(&records(&sandbox), &[" dropped"], "carried on");
        assert_lacks(window.start("clear").model(), "Next action");
    }
}

#[test]
fn a_handover_that_the_note_displaced_waits_again() {
    let sandbox = Sandbox::new();
    let mut window = worked_in(&sandbox);
    window.save("# By hand\nMind the reef.", &[]);
    window.prompt("One more thing");
    Absence { mode: "save", notes: &[LIE, NOTE], ..AWAY }.play(&window);
    window.prompt("I am back");
    assert_eq!(records(&sandbox), ["By hand waiting", "Tide units dropped", "Tide units replaced"]);
    assert_has(window.start("clear").model(), "Mind the reef");
}

#[test]
fn a_save_that_ended_the_last_turn_is_not_written_again() {
    let sandbox = Sandbox::new();
    let window = worked_in(&sandbox);
    window.save("# By hand", &[]);
    assert_each_has(&AWAY.play(&window).0, &["55 clear", "with A \"By hand\" loaded"], "saved by hand");
}

#[test]
fn a_headless_session_is_left_alone() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.own_window();
    window.env.push(("CLAUDE_CODE_SESSION_ATTENDED", "0".into()));
    window.start("startup");
    assert_each_has(&AWAY.play(&window).0, &[], "headless");
}

#[test]
fn doctor_names_a_window_that_cannot_do_it() {
    let sandbox = Sandbox::new();
    write(sandbox.store().join("config.toml"), "idle = 'save'");
    let window = worked_in(&sandbox);
    let diagnosis = || sandbox.setup(&["doctor"]).out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&diagnosis(), "does not run the plugin's mod");
    run(window.command().args(["relay", "started"]), "").ok();
    Absence { state: "", ..AWAY }.play(&window);
    assert_has(&diagnosis(), "does not say when its prompt cache lapses");
    Absence { length: 0, ..AWAY }.play(&window);
    assert_lacks(&diagnosis(), "while you are away");
}
