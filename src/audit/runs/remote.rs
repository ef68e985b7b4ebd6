//! Runs that took place on another machine, as far as the session watched them: CI, and deploys over ssh.

use super::call::ShellCall;
use super::output::Printout;
use super::{Outcome, Run, Task};
use crate::activity::End;
use crate::text::among;

pub(super) fn watches_ci(call: &ShellCall) -> bool {
    let verbs: Vec<_> = call.operands().take(2).collect();
    among("gh glab", call.program())
        && matches!(verbs[..], ["run", "watch" | "view" | "list"] | ["pr", "checks"] | ["ci", _])
        && !call.words.iter().any(|word| word.starts_with("--log"))
}

/// Each run, with the position of its call.
pub(super) fn runs(calls: &[ShellCall], reading: &Printout, end: End) -> Vec<(usize, Run)> {
    let watched =
        calls.iter().position(watches_ci).map(|at| ci(&calls[at], reading).into_iter().map(move |run| (at, run)));
    let restarted = calls.iter().rposition(restarts).map(|at| (at, restart(&calls[at], reading, end)));
    watched.into_iter().flatten().chain(restarted).collect()
}

/// CI ran a commit, which may not be what is on the disk. So it verifies only a deploy, whose job was seen to pass.
fn ci(call: &ShellCall, reading: &Printout) -> Vec<Run> {
    let state = |line: &String| {
        let has = |words: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| among(words, word));
        match () {
            _ if line.starts_with("X ") || has("failure") => Some(Outcome::OneFailed),
            _ if line.starts_with("* ") || has("queued in_progress pending") => Some(Outcome::Queued),
            _ => (line.starts_with("✓ ") || has("success pass")).then_some(Outcome::Passed),
        }
    };
    let mut states = reading.lines.iter().filter_map(|line| Some((state(line)?, line)));
    let is_list = call.operands().any(|word| word == "list") && !call.words.iter().any(|word| word.starts_with("--j"));
    let job = states.clone().rfind(|(_, line)| line.contains("(ID ") && line.to_lowercase().contains("deploy"));
    let Some((state, line)) = job.or_else(|| if is_list { states.next() } else { states.next_back() }) else {
        return Vec::new();
    };
    let names_deploy = line.to_lowercase().contains("deploy");
    let run =
        |task, outcome| Run { family: ":ci".into(), quote: Some(line.clone()), ..Run::new(task, &call.words, outcome) };
    match state {
        Outcome::Passed => {
            let deploy = run(Task::Deploy, if job.is_some() { state } else { Outcome::Unknown });
            let others = [Task::Test, Task::Build, Task::Lint, Task::Types, Task::Publish];
            others.into_iter().map(|task| run(task, Outcome::Unknown)).chain([deploy]).collect()
        }
        _ => vec![run(Task::Deploy, if names_deploy { state } else { Outcome::Unknown })],
    }
}

/// Whether a call puts a service on another machine to work.
fn restarts(call: &ShellCall) -> bool {
    call.is_remote && call.operands().take(3).any(|word| among("restart start reload up", word))
}

fn restart(call: &ShellCall, reading: &Printout, end: End) -> Run {
    let is_active = reading.lines.iter().find(|line| *line == "active" || line.contains("active (running)"));
    let (outcome, quote) = match end {
        End::Exit(0) if is_active.is_some() => (Outcome::Passed, is_active),
        End::Exit(1..) if is_active.is_none() => (Outcome::OneFailed, reading.trouble()),
        _ => (Outcome::Unknown, None),
    };
    Run { family: ":ssh".into(), quote: quote.cloned(), ..Run::new(Task::Deploy, &call.words, outcome) }
}
