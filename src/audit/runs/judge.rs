//! Decides a claim from the runs that it could be about. In doubt it warns, and does not refute.

use super::about::About;
use super::runners::{CHECKS, SCRIPT};
use super::{Claim, Outcome, Run, Runs, Task};
use crate::audit::ClaimStatus;

/// A claim's status and evidence. `runs` is `None` without a transcript.
pub fn judge(claim: &Claim, runs: Option<&Runs>) -> (ClaimStatus, String) {
    let Some(Runs { runs }) = runs else {
        return (ClaimStatus::Unchecked, "no transcript to check it against".into());
    };
    let about = About::new(claim, runs);
    let related: Vec<_> = runs.iter().filter(|run| about.relation(run).is_some()).collect();
    let is_outdone =
        |at: usize| related[at + 1..].iter().any(|later| later.outcome == Outcome::Passed && later.covers(related[at]));
    let live: Vec<_> = (0..related.len()).filter(|at| !is_outdone(*at)).map(|at| related[at]).collect();
    let Some(last) = live.iter().rfind(|run| about.is_same(run)).or(live.last()) else {
        return never_ran(claim, &about, runs);
    };
    let says_passed = claim.succeeded && claim.failed.unwrap_or(0) == 0;
    // Maven and Gradle call a build failed when its tests fail, though it compiled.
    let has_failed_with =
        |run: &&Run| run.outcome == Outcome::Failed && run.command == last.command && run.at == last.at;
    let is_build = about.task == Task::Build && last.family == "java" && last.outcome == Outcome::Passed;
    if let Some(tests) = runs.iter().find(has_failed_with).filter(|_| is_build && !about.says_compiles) {
        return (if says_passed { ClaimStatus::Warning } else { ClaimStatus::Verified }, tests.describe());
    }
    let (status, evidence) =
        if says_passed { success(claim, &about, last, &live) } else { failure(claim, &about, last, &live) };
    if status != ClaimStatus::Verified || !about.is_same(last) || counts_agree(claim, last, &live) {
        return (status, evidence);
    }
    let is_same_part = (about.is_whole() || claim.command.is_some()) && last.part.is_empty();
    let is_inflated = claim.passed > last.counts.map(|counts| counts.passed) && live.len() == 1;
    let is_sure = !last.partial_counts && (is_same_part || is_inflated);
    (if is_sure { ClaimStatus::Refuted } else { ClaimStatus::Warning }, format!("the count differs: {evidence}"))
}

/// Judges a claim that it passed. `live` holds the runs that no later pass has outdone.
fn success(claim: &Claim, about: &About, last: &Run, live: &[&Run]) -> (ClaimStatus, String) {
    let status = match last.outcome {
        Outcome::Unknown => ClaimStatus::Unchecked,
        Outcome::Failed | Outcome::OneFailed if !about.is_same(last) => {
            return match about.is_among_failures(last) {
                Some(line) => {
                    let status = if about.is_named_like(line) { ClaimStatus::Refuted } else { ClaimStatus::Warning };
                    (status, format!("{}; {line}", last.describe()))
                }
                None if last.names_every_failure() && !about.is_broad() => (ClaimStatus::Unchecked, last.describe()),
                None => (ClaimStatus::Warning, last.describe()),
            };
        }
        Outcome::OneFailed => ClaimStatus::Warning,
        Outcome::Failed if last.was_published_before() || last.swapped && !last.task.is_release() => {
            ClaimStatus::Warning
        }
        // "41 tests pass" is true of a run in which 41 passed, whatever else failed.
        Outcome::Failed if claim.passed.zip(last.counts).is_some_and(|(said, counts)| said <= counts.passed) => {
            ClaimStatus::Warning
        }
        // A wider run has passed since the code changed, and may have included this one.
        Outcome::Failed if last.edited.is_some() && live.last().is_some_and(|run| run.outcome == Outcome::Passed) => {
            ClaimStatus::Warning
        }
        Outcome::Failed => ClaimStatus::Refuted,
        Outcome::Passed => {
            let matters = |run: &Run| about.is_same(run) || about.is_whole() && run.family == SCRIPT;
            if let Some(failed) = live.iter().rfind(|run| run.outcome == Outcome::Failed && matters(run)) {
                let is_other_suite = about.says_all && failed.counts.is_some() && failed.family != SCRIPT;
                // A run in the wrong folder fails before any test passes.
                let was_misplaced =
                    last.folder().is_some() && last.part.len() == 1 && failed.counts.is_none_or(|it| it.passed == 0);
                let stands = (failed.covers(last) || is_other_suite)
                    && failed.edited.is_none()
                    && !failed.swapped
                    && !was_misplaced;
                let status = if stands { ClaimStatus::Refuted } else { ClaimStatus::Warning };
                return (status, format!("{}; only {} passed", failed.describe(), last.name()));
            }
            let may_undo = |run: &&&Run| {
                let is_cleared =
                    run.names_every_failure() && about.is_among_failures(run).is_none() && !about.is_broad();
                run.outcome == Outcome::Failed && run.at > last.at && run.covers(last) && !is_cleared
            };
            if let Some(failed) = live.iter().rfind(may_undo) {
                return (ClaimStatus::Warning, format!("{}, but later {}", last.describe(), failed.describe()));
            }
            let is_narrow = |run: &&Run| run.part.iter().any(|part| !part.ends_with('/'));
            if about.says_all && about.is_whole() && claim.passed.is_none() && live.iter().all(is_narrow) {
                return (ClaimStatus::Warning, format!("only a part ran: {}", last.describe()));
            }
            match &about.version {
                Some(version) if last.published_other_than(version) => ClaimStatus::Warning,
                // No edit changes what a version holds.
                Some(_) => ClaimStatus::Verified,
                None if claim.counts_warnings && last.has_warnings() => ClaimStatus::Warning,
                None => last.unless_edited(ClaimStatus::Verified),
            }
        }
    };
    (status, last.describe())
}

/// Judges a claim that it failed.
fn failure(claim: &Claim, about: &About, last: &Run, live: &[&Run]) -> (ClaimStatus, String) {
    if let Some(failed) = live.iter().rfind(|run| run.outcome == Outcome::Failed && about.is_same(run)) {
        // An edit may have mended it, but a note that still calls it failing misleads nobody.
        return (ClaimStatus::Verified, failed.describe());
    }
    // A failure may be one of another machine, or of a part that did not run.
    let is_whole = about.is_same(last) && about.is_whole() && last.part.is_empty() && !last.task.is_release();
    let status = match last.outcome {
        Outcome::Passed if claim.counts_warnings && last.has_warnings() => ClaimStatus::Verified,
        Outcome::Passed if is_whole => last.unless_edited(ClaimStatus::Refuted),
        Outcome::Passed => ClaimStatus::Warning,
        Outcome::Failed if about.is_among_failures(last).is_some() => ClaimStatus::Verified,
        _ => ClaimStatus::Unchecked,
    };
    (status, last.describe())
}

/// Whether the claim's counts are those of a run that still stands, of one of its groups, or of all runs together.
fn counts_agree(claim: &Claim, last: &Run, live: &[&Run]) -> bool {
    let all: Vec<_> = live.iter().filter_map(|run| run.counts).map(|counts| (counts.passed, counts.failed)).collect();
    let sum = all.iter().fold((0u64, 0u64), |sum, it| (sum.0.saturating_add(it.0), sum.1.saturating_add(it.1)));
    let agrees = |(passed, failed): (u64, u64)| {
        claim.passed.is_none_or(|count| count == passed) && claim.failed.is_none_or(|count| count == failed)
    };
    last.counts.is_none_or(|counts| {
        all.into_iter().chain([sum]).chain(last.groups.iter().map(|passed| (*passed, counts.failed))).any(agrees)
    })
}

fn never_ran(claim: &Claim, about: &About, runs: &[Run]) -> (ClaimStatus, String) {
    let task = format!("{:?}", about.task).to_lowercase();
    let checks = runs.iter().rfind(|run| run.family == CHECKS && run.outcome == Outcome::Passed);
    if let Some(checks) = checks.filter(|_| claim.succeeded && !about.task.is_release()) {
        return (ClaimStatus::Unchecked, format!("{}, but its output does not show what it ran", checks.describe()));
    }
    let other = runs.iter().rfind(|run| run.task == about.task);
    let is_unknown_tool = claim.command.is_some() && !about.names_runner();
    // The note's word for a part need not be the command's.
    let agrees = other.is_some_and(|other| (other.outcome == Outcome::Failed) != claim.succeeded);
    let may_be_other =
        agrees && !about.names_runner() && !about.task.is_release() && !about.is_separate() && !about.is_broad();
    let evidence = match other {
        Some(other) => format!("no run of that; the last {task} command was `{}`", other.command),
        None => format!("no {task} command ran to its end in this session or those before it"),
    };
    (if is_unknown_tool || may_be_other { ClaimStatus::Unchecked } else { ClaimStatus::Warning }, evidence)
}

impl Run {
    fn folder(&self) -> Option<&String> {
        self.part.first().filter(|part| part.ends_with('/'))
    }

    fn name(&self) -> String {
        format!("`{}`{}", self.command, self.folder().map(|folder| format!(" in {folder}")).unwrap_or_default())
    }

    fn names_every_failure(&self) -> bool {
        !self.partial_counts
            && self.counts.is_some_and(|counts| (1..=self.failing.len() as u64).contains(&counts.failed))
    }

    fn has_warnings(&self) -> bool {
        self.quote.is_some() && !self.task.is_release()
    }

    /// Whether its output names a version, and not this one.
    fn published_other_than(&self, version: &str) -> bool {
        let words = self.quote.iter().flat_map(|quote| quote.split(|c: char| !c.is_ascii_digit() && c != '.'));
        let mut versions =
            words.filter(|word| word.split('.').filter(|piece| !piece.is_empty()).count() == 3).peekable();
        let version = version.trim_start_matches('v');
        versions.peek().is_some() && !versions.any(|found| found.starts_with(version) || version.starts_with(found))
    }

    fn unless_edited(&self, status: ClaimStatus) -> ClaimStatus {
        if self.edited.is_some() { ClaimStatus::Warning } else { status }
    }

    /// The run in one line.
    fn describe(&self) -> String {
        let quote = self.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
        let ended = match (self.outcome, self.counts) {
            (Outcome::Passed, Some(counts)) => format!("passed ({} passed)", counts.passed),
            (Outcome::Passed, None) => format!("passed{quote}"),
            (Outcome::Failed, _) => format!("failed{quote}"),
            (Outcome::OneFailed, _) => format!("or a command run with it failed{quote}"),
            (Outcome::Unknown, _) => "was started, but the transcript does not show how it ended".into(),
        };
        let edited = self.edited.as_ref().map(|file| format!("; {file} was edited since")).unwrap_or_default();
        let swapped =
            if self.swapped && self.outcome == Outcome::Failed { "; git has changed files since" } else { "" };
        format!("{} {ended}{}", self.name(), if edited.is_empty() { swapped } else { &edited })
    }
}
