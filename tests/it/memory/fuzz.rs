//! Damaged transcripts and odd scripts. `CLEAR_RESUME_TEST_ROUNDS` sets how many are tried.

use clear_resume::internals::ClaimStatus;
use clear_resume::internals::Note;
use clear_resume::internals::Trail;
use clear_resume::internals::rescue;
use clear_resume::internals::{Chain, Hop};
use clear_resume::internals::{RunClaim, Runs, Setting, Task, judge, statements};
use fastrand::Rng;
use serde_json::json;

use super::*;
use crate::support::{assert_lacks, rounds};

#[rustfmt::skip]
const PIECES: &[&str] = &[" ", " ", " ", "\n", "\r\n", ";", "&&", "||", "|", "&", "(", ")", "{", "}", "$(", "`", "'", "\"", "\\",
    "<<", "<<-EOF", "EOF", ">", "2>&1", "<(", "#", "=", "$?", "${PIPESTATUS[0]}", "-", "--", "-p", "-C", "-m", ":", "/", "..", "~",
    "cd ", "echo ", "set -e", "bash -c ", "env ", "npm ", "run ", "make ", "test", "cargo test", "pytest ", "./gradlew ", "tail",
    "docker run ", "git stash", "sed -i a.rs", "潮", "🌊", "\u{1b}[31m", "\0", "4294967295", " passed", " failed", "Tests run: ",
    "Ran 3 tests", "OK", "FAILED (", "# pass ", "<system-reminder>", "</system-reminder>", "<command-name>", "<bash-input>",
    "</bash-input>", "<task-notification>", "continue A", "never ", "password=", "```", "null", "[", "]", ","];

fn soup(rng: &mut Rng) -> String {
    (0..rng.usize(..24)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn random_session(rng: &mut Rng) -> Transcript {
    (0..20).fold(session(), |session, _| match rng.u8(..8) {
        0 => session.user(&soup(rng)),
        1 => session.answer(&soup(rng)),
        2 => session.edit(&soup(rng)),
        3 => session.call("TaskCreate", json!({ "subject": soup(rng) }), &soup(rng), false),
        _ => session.run(&soup(rng), rng.i32(0..2), &soup(rng)),
    })
}

#[test]
fn damage_costs_only_the_lines_that_it_is_in() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..rounds() as u64 * 4 {
        let rng = &mut Rng::with_seed(seed);
        let mut bytes = random_session(rng).text.into_bytes();
        for _ in 0..rng.usize(..12) {
            let at = rng.usize(..bytes.len());
            let damage = if rng.bool() { soup(rng).into_bytes() } else { vec![rng.u8(..)] };
            bytes.splice(at..bytes.len().min(at + rng.usize(..40)), damage);
        }
        let first = session().user("The opening task").text;
        let last = session().run("cargo test", 101, "it broke").text;
        std::fs::write(&file, [first.as_bytes(), &bytes, b"\n", last.as_bytes()].concat()).unwrap();

        let activity = transcript::read(file.path()).unwrap();
        assert_eq!(activity.prompts[0].text, "The opening task", "seed {seed}");
        assert_eq!(transcript::usage(file.path()), None);
        let runs = Runs::gather(&activity, Path::new(ROOT), None, &());
        let passes = RunClaim { task: Some(Task::Test), succeeded: true, ..RunClaim::default() };
        assert_eq!(judge(&passes, Some(&runs)).0, ClaimStatus::Refuted, "seed {seed}");
        let odd = RunClaim { command: Some(soup(rng)), scope: vec![soup(rng)], ..passes };
        (0..20).for_each(|_| drop(statements(&soup(rng), Setting::Plain)));
        let body = rescue::compose(&activity, &[], None, &Default::default()).1;
        let (note, now) = (Note::parse(&body), chrono::DateTime::UNIX_EPOCH);
        let hop = Hop {
            id: "a",
            parent: None,
            redraft: false,
            note: &note,
            prompts: &activity.prompts,
            plan: None,
            rules: &[soup(rng)],
            retire: &[soup(rng)],
            retired: &Default::default(),
            now,
        };
        let carried = Chain::extend(hop).chain.render(&note, 3000).0;
        for shown in [judge(&odd, Some(&runs)).1, Trail::of(&activity, Path::new(ROOT)).render(), carried, body.clone()]
        {
            assert_lacks(&shown, "\u{1b}");
        }
    }
}
