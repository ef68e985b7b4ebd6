//! Decides a claim from the runs that it could be about. What is not known is unchecked, and what is doubtful a warning.

use super::about::{About, Bearing};
use super::{Extent, Outcome, Run, RunClaim, Runs, Task, counts, is_duplicate, shell, tools};
use crate::audit::ClaimStatus::{self, Refuted, Unchecked, Verified, Warning};

type Judged = (ClaimStatus, String);

/// A claim's status and evidence. `runs` is `None` without a transcript.
pub fn judge(claim: &RunClaim, runs: Option<&Runs>) -> Judged {
    let Some(runs) = runs else { return (Unchecked, "no transcript to check it against".into()) };
    let command = claim.command.as_deref().unwrap_or_default();
    let calls = shell::calls(command, "".as_ref());
    let mut named: Vec<_> = calls.iter().flat_map(|call| tools::intents(&call.words)).collect();
    named.extend(tools::named(command).filter(|_| named.is_empty()));
    let mut parts: Vec<_> = named.into_iter().map(|it| About::new(claim, it.task, Some(it), &runs.runs)).collect();
    if parts.is_empty() {
        // "All checks pass" speaks of those that were run last, and an unknown command of those that it made.
        let is_meant = |run: &&Run| match command {
            "" => run.is_fresh() && !run.task.is_release() && !run.is_watched(),
            _ => run.command.contains(command),
        };
        let mut tasks = claim
            .task
            .map_or_else(|| runs.runs.iter().filter(is_meant).map(|run| run.task).collect(), |task| vec![task]);
        tasks.sort();
        tasks.dedup();
        parts = tasks.into_iter().map(|task| About::new(claim, task, None, &runs.runs)).collect();
    }
    let judged = parts.iter().map(|about| judge_task(about, runs));
    // It passed if all its parts did, and failed if any did.
    let decisive = if claim.succeeded { judged.min_by_key(|it| it.0) } else { judged.max_by_key(|it| it.0) };
    decisive.unwrap_or_else(|| match runs.runs.iter().rfind(|run| run.task == Task::Test && command.is_empty()) {
        Some(_) => judge_task(&About::new(claim, Task::Test, None, &runs.runs), runs),
        None => (Unchecked, "no output shows what it ran".into()),
    })
}

fn judge_task(about: &About, all: &Runs) -> Judged {
    let related: Vec<_> = all.runs.iter().filter(|run| about.bearing(run).is_some()).collect();
    let (elsewhere, runs): (Vec<_>, Vec<_>) = related.into_iter().partition(|run| run.is_elsewhere);
    let judged = match runs.last() {
        Some(last) => (if about.claim.succeeded { success } else { failure })(about, &runs, last),
        None => never_ran(about, all),
    };
    let is_later = |at| runs.last().is_none_or(|last| at > last.at && (!last.is_fresh() || last.outcome.is_failure()));
    match (judged.0, elsewhere.last(), &all.unread) {
        (Verified, ..) => judged,
        (_, Some(run), _) if is_later(run.at) => {
            let is_doubtful = about.claim.succeeded && (run.outcome.is_failure() || !run.is_fresh());
            (if is_doubtful { Warning } else { Unchecked }, run.describe())
        }
        (Refuted | Warning, _, Some(unread)) if runs.is_empty() || unread.is_task && is_later(unread.at) => {
            (Unchecked, format!("no output shows it, but {} may have done it", unread.what))
        }
        _ => judged,
    }
}

fn never_ran(about: &About, all: &Runs) -> Judged {
    let noun = about.task.noun();
    match all.runs.iter().rfind(|run| run.task == about.task) {
        Some(other) => (Warning, format!("no run of that; the last of its kind was {}", other.name())),
        None => (Warning, format!("nothing in this session or those before it ran the {noun}")),
    }
}

/// Judges a claim that it passed. `runs` are those that bear on it, of which `last` is the latest.
fn success(about: &About, runs: &[&Run], last: &Run) -> Judged {
    let claim = about.claim;
    if let Some(judged) = claim.passed.and_then(|said| counted(about, said, runs)) {
        return judged;
    }
    let run = deciding(about, runs).unwrap_or(last);
    let status = match run.outcome {
        // However it ended, it is out of date.
        Outcome::Unknown if !run.is_fresh() && !run.is_watched() => Warning,
        Outcome::Unknown | Outcome::Running => Unchecked,
        Outcome::Empty | Outcome::Queued => Warning,
        Outcome::Failed | Outcome::OneFailed => return after_failure(about, run),
        Outcome::Passed => return after_pass(about, run, runs),
    };
    (status, run.describe())
}

/// The run that speaks last for the claim.
fn deciding<'a>(about: &About, runs: &[&'a Run]) -> Option<&'a Run> {
    let sure: Vec<_> = runs.iter().copied().filter(|run| about.bearing(run) != Some(Bearing::Doubtful)).collect();
    let (&last, earlier) = sure.split_last()?;
    let before = earlier.iter().copied().rfind(|run| run.outcome.is_settled() && run.is_fresh());
    let is_beside = about.bearing(last) == Some(Bearing::Wider) && !last.failing.iter().any(|line| about.is_in(line));
    match (last.outcome, before) {
        // A later try that shows nothing changes nothing, unless it may yet.
        (Outcome::Unknown, Some(run)) if run.outcome == Outcome::Passed || !last.is_watched() => Some(run),
        (Outcome::Running | Outcome::Empty, Some(run)) if run.outcome == Outcome::Passed => Some(run),
        (Outcome::Failed, Some(run)) if is_beside && about.bearing(run) == Some(Bearing::Same) => Some(run),
        // The note's word for a part need not be the command's.
        _ if !last.is_fresh() && !about.is_broad() && runs.last().is_some_and(|run| run.is_fresh()) => None,
        _ => Some(last),
    }
}

/// A count tells which runs are meant, if any have it.
fn counted(about: &About, said: u64, runs: &[&Run]) -> Option<Judged> {
    let since = |run: &Run| runs.iter().copied().skip_while(|it| !std::ptr::eq(*it, run)).skip(1).collect::<Vec<_>>();
    let is_overturned = |run: &Run| {
        let fails =
            |later: &&Run| later.outcome.is_failure() && (run.narrowing().is_empty() || later.is_repeated_by(run));
        since(run).iter().any(fails) && !about.has_scope()
    };
    if let Some(run) = runs.iter().rfind(|run| counts::fits(about, run) && !is_overturned(run)) {
        let confirms = |later: &&Run| later.outcome == Outcome::Passed && later.is_fresh() && later.covers(run);
        let says_all = matches!(about.claim.extent, Extent::All | Extent::Whole) || about.claim.total.is_some();
        let status = match run.outcome {
            _ if !run.is_fresh() && !since(run).iter().any(confirms) => Warning,
            Outcome::Passed => Verified,
            Outcome::Failed if says_all || run.counts.is_some_and(|it| it.failed == 0) => Warning,
            // The count may be the same by chance.
            Outcome::Failed if about.has_scope() && about.bearing(run) != Some(Bearing::Same) => Unchecked,
            Outcome::Failed => Verified,
            _ => Unchecked,
        };
        return Some((status, run.describe()));
    }
    let terms = counts::terms(said, runs)?;
    Some((Verified, terms.iter().map(|run| run.describe()).collect::<Vec<_>>().join("; ")))
}

fn after_failure(about: &About, run: &Run) -> Judged {
    let claim = about.claim;
    let blamed = run.failing.iter().find(|line| about.is_in(line));
    let is_same = about.bearing(run) == Some(Bearing::Same) && about.names_all_of(run) && !claim.is_few;
    // "20 tests pass" can be true of a run in which more than that passed.
    let may_be_part = claim.passed.zip(run.counts).is_some_and(|(said, counts)| said < counts.passed);
    let names_all =
        !run.partial_counts && run.counts.is_some_and(|it| (1..=run.failing.len() as u64).contains(&it.failed));
    let passed = run.passing.iter().find(|line| about.is_in(line)).filter(|_| names_all && blamed.is_none());
    let is_sure = run.outcome == Outcome::Failed && run.is_fresh() && !run.quote.as_deref().is_some_and(is_duplicate)
        // "Tests pass" need not speak for a suite that plain runs leave out.
        && (run.task != Task::Test || !about.is_aside(run) || !about.is_whole() || claim.extent != Extent::Unsaid || claim.command.is_some() || claim.passed.is_some());
    let status = match () {
        _ if passed.is_some() && claim.passed.is_none() && run.is_fresh() && !about.is_broad() => Verified,
        _ if about.bearing(run) == Some(Bearing::Doubtful) => Unchecked,
        _ if may_be_part && (claim.extent != Extent::All || claim.is_few || about.has_scope() && blamed.is_none()) => {
            Unchecked
        }
        _ if claim.is_few
            && run.counts.is_some_and(|it| it.passed == 0)
            && !run.partial_counts
            && run.task == Task::Test =>
        {
            Warning
        }
        _ if claim.is_few => Unchecked,
        _ if (is_same || blamed.is_some()) && is_sure && !may_be_part => Refuted,
        _ if is_same || blamed.is_some() || about.is_broad() => Warning,
        _ => Unchecked,
    };
    let line = blamed.or(passed).filter(|line| Some(*line) != run.quote.as_ref());
    (
        status,
        line.map_or_else(|| run.describe(), |line| format!("{}; {}", run.describe(), crate::redact::line(line, 100))),
    )
}

fn after_pass(about: &About, run: &Run, runs: &[&Run]) -> Judged {
    let (claim, evidence) = (about.claim, run.describe());
    if about.version().is_some_and(|version| run.published_other_than(version)) {
        return (Refuted, evidence);
    }
    if !run.is_fresh() && run.task != Task::Publish {
        return (Warning, evidence);
    }
    if let Some(warnings) = run.warnings.as_ref().filter(|_| claim.denies_warnings) {
        return (Refuted, format!("{} passed, but: {warnings}", run.name()));
    }
    if about.bearing(run) == Some(Bearing::Doubtful) {
        return (Unchecked, format!("{evidence}, which may not include that"));
    }
    let is_mended =
        |failed: &Run| runs.iter().any(|it| it.at >= failed.at && it.outcome == Outcome::Passed && it.covers(failed));
    let stands = |it: &&&Run| it.outcome.is_failure() && about.bearing(it) == Some(Bearing::Same) && !is_mended(it);
    let failed = runs.iter().rfind(stands).filter(|_| !claim.is_few && !run.task.is_release());
    // A loose script's failure says little of the suite, and a wider failure little of a part that has passed since.
    // One that printed no complaint of its own was most likely started wrongly.
    let failed = failed.filter(|it| {
        it.has_own_complaint()
            && it.suite() != "script"
            && it.task == run.task
            && (about.is_whole() || about.names_all_of(it))
    });
    if let Some(failed) = failed.filter(|failed| failed.is_fresh()) {
        let is_sure = failed.outcome == Outcome::Failed
            && claim.extent != Extent::Unsaid
            && failed.narrowing().is_empty()
            && claim.passed.is_none()
            && failed.counts.is_none_or(|counts| counts.passed > 0);
        return (if is_sure { Refuted } else { Warning }, failed.describe());
    }
    if let Some(said) = claim.passed {
        return other_count(about, said, run);
    }
    let is_narrow = run.task == Task::Test && about.is_whole() && !run.narrowing().is_empty();
    let whole = runs.iter().rfind(|it| it.narrowing().is_empty() && it.outcome.is_settled()).filter(|_| is_narrow);
    match claim.extent {
        _ if whole.is_some_and(|it| it.outcome == Outcome::Passed && it.is_fresh()) => {
            (Verified, whole.unwrap_or(&run).describe())
        }
        Extent::Whole if is_narrow => (Warning, format!("only a part ran: {evidence}")),
        Extent::All if is_narrow => (Unchecked, format!("only a part ran: {evidence}")),
        _ if failed.is_some_and(|it| is_narrow && it.narrowing().is_empty()) => {
            (Unchecked, format!("only a part ran again: {evidence}"))
        }
        _ => (Verified, evidence),
    }
}

/// The run passed, and no count of it is the note's.
fn other_count(about: &About, said: u64, run: &Run) -> Judged {
    let unseen = (Unchecked, format!("{}, but its output does not show that count", run.describe()));
    let Some(passed) = run.counts.map(|counts| counts.passed).filter(|_| !run.partial_counts) else { return unseen };
    let is_part =
        about.claim.is_few || about.has_scope() && about.bearing(run) != Some(Bearing::Same) && !about.is_broad();
    let status = match () {
        // Far fewer than ran are most likely the ones that the session worked on.
        _ if said < passed && (is_part || said * 2 <= passed) => return unseen,
        _ if said > passed
            && (run.narrowing().is_empty() || about.has_scope() && !is_part)
            && run.suite().is_empty()
            && super::language_of(&run.family) != "go" =>
        {
            Refuted
        }
        _ => Warning,
    };
    (status, format!("the count differs: {}", run.describe()))
}

/// Judges a claim that it failed, in whole or in part.
fn failure(about: &About, runs: &[&Run], last: &Run) -> Judged {
    let claim = about.claim;
    let is_mended =
        |failed: &Run| runs.iter().any(|it| it.at >= failed.at && it.outcome == Outcome::Passed && it.covers(failed));
    let mut failures = runs.iter().rev().filter(|run| run.outcome.is_failure() && !is_mended(run));
    let is_counted = claim.passed.is_some() || claim.failed.is_some();
    if let Some(run) = failures.clone().find(|run| is_counted && counts::fits(about, run)) {
        return (Verified, run.describe());
    }
    let run = failures.next().copied().or_else(|| deciding(about, runs)).unwrap_or(last);
    let is_same = about.bearing(run) == Some(Bearing::Same);
    let is_sure = is_same && about.is_whole() && run.narrowing().is_empty() && run.is_fresh();
    let status = match run.outcome {
        Outcome::Failed if is_counted && (run.counts.is_none() || run.partial_counts || !about.is_whole()) => Unchecked,
        Outcome::Failed if is_counted => {
            return (if is_sure { Refuted } else { Warning }, format!("the count differs: {}", run.describe()));
        }
        Outcome::Failed if is_same || run.failing.iter().any(|line| about.is_in(line)) => Verified,
        Outcome::Passed if is_sure && !run.task.is_release() => Refuted,
        Outcome::Passed
            if run.is_fresh() && (is_same || run.task == Task::Test && about.bearing(run) == Some(Bearing::Wider)) =>
        {
            Warning
        }
        _ => Unchecked,
    };
    (status, run.describe())
}

impl Run {
    fn name(&self) -> String {
        let folder = self.part.first().filter(|part| part.ends_with('/')).map(|folder| format!(" in {folder}"));
        let place = folder.unwrap_or_else(|| if self.is_elsewhere { " outside this checkout" } else { "" }.into());
        format!("`{}`{place}", self.command)
    }

    /// Whether its output names a test that failed, or for another task anything at all.
    fn has_own_complaint(&self) -> bool {
        let has_tested = !self.failing.is_empty() || self.counts.is_some_and(|counts| counts.passed > 0);
        if self.task == Task::Test { has_tested } else { self.quote.is_some() }
    }

    /// Whether its output names a version, and not this one.
    fn published_other_than(&self, version: &str) -> bool {
        let words = self.quote.iter().flat_map(|quote| quote.split(|c: char| !c.is_ascii_digit() && c != '.'));
        let mut versions =
            words.filter(|word| word.split('.').filter(|piece| !piece.is_empty()).count() == 3).peekable();
        self.task == Task::Publish
            && versions.peek().is_some()
            && !versions.any(|it| it.starts_with(version) || version.starts_with(it))
    }

    /// The run in one line: the command, the line of its output, and what has changed since.
    fn describe(&self) -> String {
        let quote = self.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
        let ended = match (self.outcome, self.counts) {
            _ if self.suite() == "subagent" => return format!("only a subagent's report tells of it{quote}"),
            (Outcome::Passed, Some(counts)) if self.groups.len() > 1 || quote.is_empty() => {
                format!("passed ({} in all){quote}", counts.passed)
            }
            (Outcome::Passed, _) => format!("passed{quote}"),
            (Outcome::Failed, Some(counts)) if !quote.contains("pass") && counts.passed > 0 => {
                format!("failed ({} passed){quote}", counts.passed)
            }
            (Outcome::Failed, _) => format!("failed{quote}"),
            (Outcome::OneFailed, _) => format!("or a command run with it failed{quote}"),
            (Outcome::Empty, _) => format!("ran no tests{quote}"),
            (Outcome::Queued, _) => format!("showed that it had not finished{quote}"),
            (Outcome::Unknown, _) if self.is_watched() && !quote.is_empty() => format!("showed only this{quote}"),
            (Outcome::Unknown | Outcome::Running, _) => {
                "was started, but the transcript does not show how it ended".into()
            }
        };
        let edited = self.edited.as_ref().map(|file| format!("{file} was edited since"));
        let since = edited.or(self.changed.clone()).or(self.swapped.then(|| "git has changed files since".into()));
        format!("{} {ended}{}", self.name(), since.map(|since| format!("; {since}")).unwrap_or_default())
    }
}
