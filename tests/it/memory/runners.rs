//! What real runners printed, as it is and behind the pipes that hide an exit code.
//!
//! `runners.jsonl` was recorded on small projects whose tests pass, fail, or do not compile.

use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Recording {
    task: Task,
    command: String,
    exit: i32,
    /// How many tests passed, if the runner tells.
    passed: Option<u64>,
    output: String,
}

fn recordings() -> impl Iterator<Item = Recording> {
    include_str!("runners.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

impl Recording {
    fn status(&self, suffix: &str, exit: i32, output: &str) -> ClaimStatus {
        // "Lint passes" alone is not taken to be about a type checker or a formatter.
        let claim = Claim { command: (self.task == Task::Lint).then(|| self.command.clone()), ..passes(self.task) };
        judged(&session().run(&format!("{}{suffix}", self.command), exit, output), &claim).0
    }

    fn truth(&self) -> ClaimStatus {
        if self.exit == 0 { ClaimStatus::Verified } else { ClaimStatus::Refuted }
    }

    fn lines(&self, skip: usize, take: usize) -> String {
        self.output.lines().skip(skip).take(take).collect::<Vec<_>>().join("\n")
    }
}

#[test]
fn an_exit_code_that_shows_settles_it() {
    for it in recordings() {
        let word = if it.exit == 0 { "fine" } else { "broke" };
        for (suffix, exit, output) in [
            ("", it.exit, it.output.clone()),
            (" >/dev/null 2>&1; echo \"exit=$?\"; git status -s", 0, format!("exit={}\n M a", it.exit)),
            (" | wc -l; echo ${PIPESTATUS[0]}", 0, format!("12\n{}", it.exit)),
            (" >out 2>&1 && echo fine || echo broke", 0, word.into()),
        ] {
            assert_eq!(it.status(suffix, exit, &output), it.truth(), "{}{suffix}\n{output}", it.command);
        }
    }
}

#[test]
fn a_hidden_failure_shows_in_the_output() {
    for it in recordings() {
        let tail = it.lines(it.output.lines().count().saturating_sub(30), 30);
        for (suffix, output) in [(" || true", &it.output), ("; git status", &it.output), (" 2>&1 | tail -30", &tail)] {
            let status = it.status(suffix, 0, output);
            let is_quiet_pass = it.exit == 0 && status == ClaimStatus::Unchecked && it.output.lines().count() < 5;
            assert!(status == it.truth() || is_quiet_pass, "{status:?}: {}{suffix}\n{output}", it.command);
        }
    }
}

#[test]
fn no_part_of_an_output_gives_the_opposite_answer() {
    for it in recordings() {
        let length = it.output.lines().count();
        for lines in 1..length.min(40) {
            for (filter, skip) in [("head", 0), ("tail", length - lines)] {
                let (suffix, output) = (format!(" 2>&1 | {filter} -{lines}"), it.lines(skip, lines));
                let status = it.status(&suffix, 0, &output);
                assert!(
                    [it.truth(), ClaimStatus::Unchecked].contains(&status),
                    "{status:?}: {}{suffix}\n{output}",
                    it.command
                );
            }
        }
    }
}

#[test]
fn counts_are_held_against_the_summary() {
    for it in recordings() {
        let Some(passed) = it.passed else { continue };
        let session = session().run(&it.command, it.exit, &it.output);
        let status = |passed| judged(&session, &Claim { passed: Some(passed), ..passes(it.task) }).0;
        assert_eq!(
            [status(passed), status(passed + 7)],
            [ClaimStatus::Verified, ClaimStatus::Refuted],
            "{}",
            it.command
        );
    }
}
