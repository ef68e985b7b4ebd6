//! Decides a claim from the runs that it could be about. In doubt it warns, and does not refute.

use super::runners::{self, FORMAT, Runner, TYPES};
use super::{Claim, Outcome, Run, Runs, Task, script};
use crate::audit::Status;

/// Parts that a plain test run does not include.
const SEPARATE_SUITES: [&str; 7] = ["e2e", "end-to-end", "smoke", "browser", "manual", "manually", "ci"];

/// Places to deploy to, each with the start of its other spellings.
const ENVIRONMENTS: [&[&str]; 4] = [&["prod", "生产", "线上"], &["stag", "预发"], &["preview"], &["canary"]];

/// A claim's status and evidence. `runs` is `None` without a transcript.
pub fn judge(claim: &Claim, runs: Option<&Runs>) -> (Status, String) {
    let Some(Runs { runs }) = runs else {
        return (Status::Unchecked, "no transcript to check it against".into());
    };
    let says_passed = claim.succeeded && claim.failed.unwrap_or(0) == 0;
    let about = About::new(claim);
    let related: Vec<_> = runs.iter().filter(|run| about.relation(run).is_some()).collect();
    let live: Vec<_> = (0..related.len())
        .filter(|at| {
            !related[at + 1..].iter().any(|later| later.outcome == Outcome::Passed && later.covers(related[*at]))
        })
        .map(|at| related[at])
        .collect();
    let same = live.iter().rfind(|run| about.relation(run) == Some(Relation::Same));
    let Some(last) = same.or(live.last()) else {
        return never_ran(claim, &about, runs);
    };
    let is_same = same.is_some();
    let evidence = last.describe();
    let unless_edited = |status| if last.edited.is_some() { Status::Warning } else { status };

    let status = match (last.outcome, says_passed) {
        (Outcome::Unknown, _) => Status::Unchecked,
        (Outcome::Failed | Outcome::OneFailed, _) if !is_same => Status::Unchecked,
        (Outcome::OneFailed, true) => Status::Warning,
        (Outcome::OneFailed, false) => Status::Unchecked,
        // "41 tests pass" is true of a run in which 41 passed, whatever else failed.
        (Outcome::Failed, true) if claim.passed.is_some() && claim.passed == last.counts.map(|it| it.passed) => {
            Status::Warning
        }
        (Outcome::Failed, true) => Status::Refuted,
        (Outcome::Passed, _) => {
            let has_failed =
                |run: &&&Run| run.outcome == Outcome::Failed && about.relation(run) == Some(Relation::Same);
            match (live.iter().rfind(has_failed), says_passed) {
                (Some(failed), true) => {
                    let stands = failed.covers(last) && failed.edited.is_none();
                    let status = if stands { Status::Refuted } else { Status::Warning };
                    return (status, format!("{}; only `{}` passed later", failed.describe(), last.command));
                }
                (Some(failed), false) => return (Status::Verified, failed.describe()),
                (None, true) => unless_edited(Status::Verified),
                // A failure may be one of another machine, or of a part that did not run.
                (None, false) if is_same && about.is_whole() && last.part.is_empty() && !about.is_release() => {
                    unless_edited(Status::Refuted)
                }
                (None, false) => Status::Unchecked,
            }
        }
        (Outcome::Failed, false) => unless_edited(Status::Verified),
    };
    if status == Status::Verified && is_same && !counts_agree(claim, last, &live) {
        let is_sure = !last.partial_counts && (about.is_whole() || claim.command.is_some()) && last.part.is_empty()
            || !last.partial_counts && claim.passed > last.counts.map(|counts| counts.passed) && live.len() == 1;
        return (if is_sure { Status::Refuted } else { Status::Warning }, format!("the count differs: {evidence}"));
    }
    (status, evidence)
}

/// Whether the claim's counts are those of the last run, of another that still stands, or of all together.
fn counts_agree(claim: &Claim, last: &Run, live: &[&Run]) -> bool {
    let all: Vec<_> = live.iter().filter_map(|run| run.counts).map(|counts| (counts.passed, counts.failed)).collect();
    let sum = all.iter().fold((0u64, 0u64), |sum, it| (sum.0.saturating_add(it.0), sum.1.saturating_add(it.1)));
    let agrees = |&(passed, failed): &(u64, u64)| {
        claim.passed.is_none_or(|count| count == passed) && claim.failed.is_none_or(|count| count == failed)
    };
    last.counts.is_none() || all.iter().chain([&sum]).any(agrees)
}

fn never_ran(claim: &Claim, about: &About, runs: &[Run]) -> (Status, String) {
    let task = format!("{:?}", claim.task).to_lowercase();
    let other = runs.iter().rfind(|run| run.task == claim.task);
    let is_unknown_tool = claim.command.is_some() && about.runner.is_none();
    let is_unknowable =
        is_unknown_tool || !claim.succeeded || other.is_some() && about.runner.is_none() && !about.is_release();
    let evidence = match other {
        Some(other) => format!("no run of that; the last {task} command was `{}`", other.command),
        None => format!("no {task} command ran to its end in this session or those before it"),
    };
    (if is_unknowable { Status::Unchecked } else { Status::Warning }, evidence)
}

/// How a run bears on a claim.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// It is what the claim is about.
    Same,
    /// It can bear the claim out, but its failure may lie elsewhere.
    Wider,
}

/// What a claim is about.
struct About {
    task: Task,
    /// The command that it names, if we know it.
    runner: Option<Runner>,
    /// Lower-case words that a run must have.
    words: Vec<String>,
}

impl About {
    fn new(claim: &Claim) -> Self {
        let command = claim.command.as_deref().unwrap_or_default();
        let recognize =
            |text: &str| script::commands(text).iter().flat_map(|it| runners::recognize(&it.words)).next_back();
        let runner =
            recognize(command).or_else(|| recognize(&format!("cargo {command}")).filter(|_| command == "clippy"));
        let named = claim.command.iter().filter(|_| runner.is_none());
        let words = claim.scope.iter().chain(named).map(|word| word.to_lowercase()).collect();
        About { task: runner.as_ref().map_or(claim.task, |runner| runner.task), runner, words }
    }

    fn is_whole(&self) -> bool {
        self.words.is_empty() && self.runner.as_ref().is_none_or(|runner| runner.part.is_empty())
    }

    fn is_release(&self) -> bool {
        matches!(self.task, Task::Deploy | Task::Publish)
    }

    fn relation(&self, run: &Run) -> Option<Relation> {
        let text = format!("{} {} {}", run.command, run.family, run.part.join(" ")).to_lowercase();
        if self.words.iter().any(|word| word.starts_with("type") || word.contains("类型")) {
            let checks_types = run.family == TYPES || text.starts_with("tsc") || text.starts_with("cargo check");
            return checks_types.then_some(Relation::Same).or((run.task == Task::Build).then_some(Relation::Wider));
        }
        if run.task != self.task {
            return None;
        }
        if let Some(runner) = &self.runner {
            let has_part = runner.part.iter().all(|part| run.part.contains(part));
            return match runner.family == run.family {
                true if has_part => Some(Relation::Same),
                _ => super::covers((&run.family, &run.part), (&runner.family, &runner.part)).then_some(Relation::Wider),
            };
        }
        if self.is_release() {
            let place = |text: &str| ENVIRONMENTS.iter().position(|names| names.iter().any(|name| text.contains(name)));
            let differs = place(&self.words.join(" ")).zip(place(&text)).is_some_and(|(said, done)| said != done);
            return (!differs).then_some(Relation::Same);
        }
        let is_aside = run.family == TYPES || run.family == FORMAT;
        if self.words.iter().all(|word| text.contains(word)) {
            return Some(if is_aside && self.words.is_empty() { Relation::Wider } else { Relation::Same });
        }
        let is_separate = self.words.iter().any(|word| SEPARATE_SUITES.contains(&word.as_str()));
        let is_wider = run.part.is_empty() && !run.family.contains(':') && !is_aside && !is_separate;
        (is_wider || self.words.iter().any(|word| text.contains(word))).then_some(Relation::Wider)
    }
}

impl Run {
    /// The run in one line.
    fn describe(&self) -> String {
        let quote = self.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
        let ended = match (self.outcome, self.counts) {
            (Outcome::Passed, Some(counts)) => format!("passed ({} passed)", counts.passed),
            (Outcome::Passed, None) => "passed".into(),
            (Outcome::Failed, _) => format!("failed{quote}"),
            (Outcome::OneFailed, _) => format!("or a command run with it failed{quote}"),
            (Outcome::Unknown, _) => "was started, but the transcript does not show how it ended".into(),
        };
        let edited = self.edited.as_ref().map(|file| format!("; {file} was edited since")).unwrap_or_default();
        format!("`{}` {ended}{edited}", self.command)
    }
}
