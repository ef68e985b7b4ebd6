//! A transcript is read on from where the last read ended, with the result of reading it whole.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::support::formats::Format;
use crate::support::transcript::Transcript;
use crate::support::{assert_has, assert_lacks, files, write};

fn bookmarks(sandbox: &Sandbox) -> Vec<PathBuf> {
    files(&sandbox.store().join("store/local/bookmarks"))
}

/// What a rescue of `text` takes from it, with the bookmarks so far and with none.
#[track_caller]
fn same_both_ways(sandbox: &Sandbox, path: &Path, text: &[u8]) -> String {
    write(path, text);
    let taken = || {
        let record: Value = serde_json::from_str(&rescued(sandbox, path)).unwrap();
        json!([record["body"], record["trail"], record["runs"], record["chain"].to_string().len()]).to_string()
    };
    let (read_on, left) = (taken(), bookmarks(sandbox).pop().unwrap());
    let kept = fs::read(&left).unwrap();
    fs::remove_file(&left).unwrap();
    assert_eq!(read_on, taken());
    write(left, kept);
    read_on
}

/// More than is read whole, of calls that nothing is taken from.
fn padded(session: Transcript) -> Transcript {
    (0..30).fold(session, |it, n| it.call("Read", json!({}), &format!("padding {n} ").repeat(1000), false))
}

#[test]
fn a_growing_transcript_gives_the_same_wherever_it_was_cut() {
    for (seed, format) in (0..).zip([Format::Codex, Format::OlderCodex, Format::Gemini, Format::Copilot]) {
        let (rng, sandbox) = (&mut Rng::with_seed(seed), Sandbox::new());
        let happened = |n: usize| match rng.u8(..8) {
            0 => prompt(&format!("Always weigh part {n}")),
            1 => answer(&format!("Part {n} is next.")),
            2 => edit(&format!("src/{}.rs", n % 7)),
            3 => ran(i32::from(rng.bool()), "done"),
            _ => Happened::Read("A line of the file\n".repeat(300)),
        };
        let path = format.write(&sandbox.root, &sandbox.project, &(0..200).map(happened).collect::<Vec<_>>());
        let text = fs::read(&path).unwrap();
        for end in [300_000, 310_000, text.len() * 3 / 4, text.len()] {
            same_both_ways(&sandbox, &path, &text[..end]);
        }
    }
}

#[test]
fn what_lies_before_a_bookmark_is_not_read_again_unless_the_file_was_rewritten() {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("s.jsonl");
    let start = padded(Transcript::new(&sandbox.project).user("Always sift the flour")).text;
    let (hidden, end) = (
        Transcript::new(&sandbox.project).user("Always bake at 200").text,
        padded(Transcript::new(&sandbox.project)).text,
    );
    same_both_ways(&sandbox, &path, [&*start, &" ".repeat(hidden.len() - 1), "\n", &end].concat().as_bytes());
    let stored = fs::read_to_string(&bookmarks(&sandbox)[0]).unwrap();
    assert!(!stored.contains("flour") && !stored.contains("padding"), "{stored}");

    write(&path, [&*start, &hidden, &end].concat());
    assert_lacks(&rescued(&sandbox, &path), "bake at 200");
    assert_has(&same_both_ways(&sandbox, &path, [&*start, &hidden, &hidden, &end].concat().as_bytes()), "bake at 200");

    for damage in ["{", &stored.replace("[0,", "[99999999999,")] {
        write(&bookmarks(&sandbox)[0], damage);
        assert_has(&rescued(&sandbox, &path), "sift the flour");
    }
}

#[test]
fn what_a_later_step_stood_for_comes_back_when_that_step_is_undone() {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("s.jsonl");
    let linked = |line: Transcript, id: &str, parent: &str| {
        line.text.replacen('{', &format!(r#"{{"uuid":"{id}","parentUuid":"{parent}","#), 1)
    };
    let new = || Transcript::new(&sandbox.project);
    let failed = padded(new().user("Mend it").run("cargo test", 101, FAILED));

    let refused =
        failed.clone().call("Bash", json!({ "command": "cargo test" }), "Permission to use Bash was denied", true).text;
    let asked = &refused[..refused.trim_end().rfind('\n').unwrap() + 1];
    assert_lacks(&same_both_ways(&sandbox, &path, asked.as_bytes()), "exit 101");
    assert_has(&same_both_ways(&sandbox, &path, refused.as_bytes()), "exit 101");

    let mended = [
        failed.text,
        linked(new().answer("One fails."), "a", ""),
        linked(new().user("Try again"), "b", "a"),
        new().run("cargo test", 0, PASSED).text,
    ]
    .concat();
    assert_lacks(&same_both_ways(&sandbox, &path, mended.as_bytes()), "exit 101");
    let rewound = mended + &linked(new().user("Leave it"), "c", "a");
    for text in [rewound.clone(), rewound + &padded(new()).text] {
        assert_has(&same_both_ways(&sandbox, &path, text.as_bytes()), "exit 101");
    }
}
