//! One session, written in each client's format, gives one result.

use fastrand::Rng;

use super::*;
use crate::support::formats::Format;
use crate::support::{assert_has, assert_lacks, rounds, write};

#[test]
fn a_run_is_judged_by_its_exit_code_and_by_what_was_edited_since() {
    for format in Format::ALL {
        let sandbox = Sandbox::new();
        for (n, (session, expected)) in [
            (vec![ran(101, "it broke"), edit("src/lib.rs"), ran(0, PASSED)], "verified"),
            (vec![ran(0, PASSED), ran(101, "it broke")], "refuted"),
            (vec![ran(0, PASSED), edit("src/lib.rs")], "warning"),
        ]
        .into_iter()
        .enumerate()
        {
            let session = [vec![prompt("Mend the gauge")], session].concat();
            let path = format.write(&sandbox.root.join(n.to_string()), &sandbox.project, &session);
            let expected = if format == Format::Cursor { "unchecked" } else { expected };
            assert_eq!(tests_pass(&sandbox, &path), expected, "{format:?} {session:?}");
        }
    }
}

#[test]
fn a_rescue_has_the_words_the_trail_and_the_error() {
    for format in Format::ALL {
        let sandbox = Sandbox::new();
        let mut session = vec![prompt("Convert the gauges. Never touch the 潮汐 table."), edit("src/gauge.rs")];
        session.extend((0..300).map(|_| Happened::Read("A line of the file\n".repeat(40))));
        session.extend([ran(3, "it broke"), answer("Two gauges are left."), prompt("Label the y axis")]);
        session.push(Happened::ApiError("You have hit your usage limit".into()));
        let record = rescued(&sandbox, &format.write(&sandbox.root, &sandbox.project, &session));
        let with_results = ["usage limit", "exit 3"].into_iter().filter(|_| format != Format::Cursor);
        for words in
            ["Never touch the 潮汐 table", "src/gauge.rs", "Two gauges", "Label the y"].into_iter().chain(with_results)
        {
            assert!(record.contains(words), "{format:?} lacks {words}: {record}");
        }
        assert_lacks(&record, "<user_");
    }
}

#[test]
fn an_unknown_format_is_refused_with_the_known_ones() {
    let sandbox = Sandbox::new();
    for text in ["# A note\n", "{\"messages\": []}", ""] {
        write(sandbox.project.join("other"), text);
        let ran = sandbox.cli(&["audit", "--claim", "Tests pass.", "--transcript", "other"]);
        assert_eq!(ran.code, Some(2));
        assert_has(&ran.err, "Claude Code, Cline, Codex, Copilot CLI, Cursor, Gemini CLI, OpenCode");
    }
}

/// Damages the middle of each format's file, and cuts its last row short. A database is damaged anywhere.
#[test]
fn damage_costs_only_the_rows_that_it_is_in() {
    #[rustfmt::skip]
    const PIECES: [&str; 22] = ["\"", "\\", "\n", "{", "}", "[", "]", ",", ":", "null", "-1", "99999999999999999999", "潮", "\0",
        "\\ud83d", "\u{1b}[31m", "\"type\"", "\"command\":", "Exit Code: ", "Output: ", "<shellId: ", "<user_input"];
    let soup = |rng: &mut Rng| (0..rng.usize(..12)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
    let sandbox = Sandbox::new();
    for (seed, format) in (0..rounds() as u64).zip(Format::ALL.into_iter().cycle()) {
        let rng = &mut Rng::with_seed(seed);
        let mut session = vec![prompt("The opening task"), answer("FROM")];
        session.extend((0..20).map(|_| match rng.u8(..5) {
            0 => prompt(&soup(rng)),
            1 => answer(&soup(rng)),
            2 => edit(&soup(rng)),
            _ => Happened::Run(soup(rng), rng.i32(-1..2), soup(rng)),
        }));
        session.extend([answer("UNTIL"), prompt("The last request"), answer("HALF")]);
        let path = format.write(&sandbox.root.join(seed.to_string()), &sandbox.project, &session);
        let file = path.to_str().unwrap().trim_end_matches("#ses_1");
        let mut bytes = std::fs::read(file).unwrap();
        let find = |bytes: &[u8], mark: &str| memchr::memmem::rfind(bytes, mark.as_bytes()).unwrap();
        for _ in 0..rng.usize(..12) {
            let damage = if rng.bool() { soup(rng).into_bytes() } else { vec![rng.u8(..)] };
            let (at, length) = match format {
                Format::OpenCode => (rng.usize(..bytes.len() - 300), damage.len()),
                _ => (rng.usize(find(&bytes, "FROM") + 4..find(&bytes, "UNTIL") - 40), rng.usize(..40)),
            };
            bytes.splice(at..at + length, damage);
        }
        if format == Format::OpenCode {
            write(file, bytes);
            let ran = run(sandbox.command(BIN).args(["rescue", "--transcript"]).arg(&path), "");
            assert!(matches!(ran.code, Some(0 | 2)), "seed {seed}: {ran:?}");
            continue;
        }
        write(file, &bytes[..find(&bytes, "HALF")]);
        let record = rescued(&sandbox, &path);
        assert!(
            record.contains("The opening task") && record.contains("The last request"),
            "{format:?}, seed {seed}: {record}"
        );
    }
}
