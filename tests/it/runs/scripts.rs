//! Scripts that no shell would take. Whatever a session has run, its handover is saved.

use crate::support::transcript::Transcript;
use crate::support::{Sandbox, assert_has, rounds};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "cargo test", "pytest -q", "&&", "||", "|", ";", "\n", " ", "(", ")", "{", "}", "$(", "${", "$((", "`", "\"", "'",
    "<<EOF\n", "<<-\"A B\"\n", "\nEOF\n", "<<", ">", "2>&1", "<(", "[[", "if ", "then ", "fi", "for a in ", "do ", "done",
    "case a in ", ";;", "a=", "$a", "\\", "#", "..", "1", "bash -c ", "ssh h ", "cd ", "tail -", "潮", "🌊", "\u{e0100}",
    "\u{10fffd}", "\0", "\r", "set -e", "!", "&", "f()",
];

#[test]
fn a_character_beyond_ascii_after_a_brace_is_only_part_of_a_word() {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("session.jsonl");
    for (exit, status) in [(0, "verified"), (1, "refuted")] {
        let script = "echo {\u{e0100}} {1..\u{10fffd}} \\潮 && cargo test";
        let output =
            if exit == 0 { "test result: ok. 2 passed; 0 failed" } else { "test result: FAILED. 0 passed; 2 failed" };
        Transcript::new(&sandbox.project).user("Check it").run(script, exit, output).write(&path);
        let saved = sandbox.save("# Tides\nThe tests pass.", &["--transcript", path.to_str().unwrap()]);
        assert_eq!(saved["audit"]["claims"][0]["status"], status);
    }
}

#[test]
fn no_script_costs_a_save_or_makes_a_failure_pass() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    let path = sandbox.root.join("session.jsonl");
    for _ in 0..rounds().div_ceil(8) {
        let mut session = Transcript::new(&sandbox.project).user("Never touch the importer.");
        for _ in 0..80 {
            let pieces = random.usize(1..25);
            let mut piece = || random.choice(PIECES).unwrap().repeat(if random.u8(..40) == 0 { 200 } else { 1 });
            let script: String = (0..pieces).map(|_| piece()).collect();
            session = session.run(&script, 1, "test result: FAILED. 0 passed; 2 failed");
        }
        session.write(&path);
        let saved = sandbox.save("# Tides\nThe tests pass.", &["--transcript", path.to_str().unwrap()]);
        assert_ne!(saved["audit"]["claims"][0]["status"], "verified");
        assert_has(&sandbox.cli(&["show", saved["id"].as_str().unwrap()]).ok(), "Never touch the importer.");
    }
}
