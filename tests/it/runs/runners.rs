//! What real runners printed: as it is, behind a wrapper that hides their name, and behind pipes that hide their exit code.

use super::*;

impl Recording {
    fn status(&self, sandbox: &Sandbox, script: &str, exit: i32, output: &str, note: &str) -> &'static str {
        judged(sandbox, &Transcript::new(&sandbox.project).run(script, exit, output), note).0
    }

    /// A note that says that it passed.
    fn note(&self) -> String {
        match self.command.split(' ').next().unwrap() {
            "ruby" | "just" => "The tests pass.".into(),
            _ => format!("`{}` passes.", self.command),
        }
    }

    fn truth(&self) -> &'static str {
        match (self.exit, self.passed) {
            (0, Some(0)) => "warning",
            (0, _) => "verified",
            _ => "refuted",
        }
    }
}

#[test]
fn an_exit_code_that_shows_settles_it() {
    let sandbox = Sandbox::new();
    for (at, it) in recordings().iter().enumerate() {
        let word = if it.exit == 0 { "fine" } else { "broke" };
        let echoes = [
            (" >/dev/null 2>&1; echo \"exit=$?\"; git status -s", 0, format!("exit={}\n M a", it.exit)),
            (" | wc -l; echo ${PIPESTATUS[0]}", 0, format!("12\n{}", it.exit)),
            (" >out 2>&1 && echo fine || echo broke", 0, word.into()),
        ];
        let echo = Some(echoes[at % 3].clone()).filter(|_| it.passed != Some(0) && it.note().contains('`'));
        for (suffix, exit, output) in [("", it.exit, it.output.clone())].into_iter().chain(echo) {
            let script = format!("{}{suffix}", it.command);
            assert_eq!(it.status(&sandbox, &script, exit, &output, &it.note()), it.truth(), "{script}\n{output}");
        }
    }
}

#[test]
fn a_hidden_exit_code_shows_in_the_output() {
    let sandbox = Sandbox::new();
    for it in recordings() {
        let status = it.status(&sandbox, &format!("{} || true", it.command), 0, &it.output, &it.note());
        let says_little = it.output.lines().count() < 12 && status == "unchecked";
        assert!(status == it.truth() || says_little, "{status}: {}\n{}", it.command, it.output);
    }
}

#[test]
fn no_part_of_an_output_gives_the_opposite_answer() {
    let sandbox = Sandbox::new();
    for (at, it) in recordings().iter().enumerate().filter(|(_, it)| it.passed != Some(0)) {
        let lines: Vec<_> = it.output.lines().collect();
        let rng = &mut fastrand::Rng::with_seed(at as u64);
        for _ in 0..crate::support::rounds().div_ceil(5).min(lines.len().saturating_sub(1)) {
            let kept = rng.usize(1..lines.len());
            for (filter, part) in [("head", &lines[..kept]), ("tail", &lines[lines.len() - kept..])] {
                let (script, output) = (format!("{} 2>&1 | {filter} -{kept}", it.command), part.join("\n"));
                let status = it.status(&sandbox, &script, 0, &output, &it.note());
                assert!([it.truth(), "unchecked"].contains(&status), "{status}: {script}\n{output}");
            }
        }
    }
}

#[test]
fn counts_are_held_against_the_summary_whatever_started_the_run() {
    let sandbox = Sandbox::new();
    for (it, passed) in recordings().iter().filter_map(|it| Some((it, it.passed.filter(|passed| *passed > 0)?))) {
        let status = |passed| it.status(&sandbox, "whatever", 0, &it.output, &format!("All {passed} tests pass."));
        assert_eq!([status(passed), status(passed + 7)], ["verified", "refuted"], "{}", it.command);
    }
}
