//! Holds a note's numbers against those of runs, added up as a person would.

use super::about::About;
use super::{Counts, Outcome, Run};

/// How many of the latest runs, and of one run's summaries, a person might add up.
const MOST_TERMS: usize = 6;

/// Whether the claim's numbers are those of `run`, of one of its binaries, or of the tests that the claim names.
pub(super) fn fits(about: &About, run: &Run) -> bool {
    let claim = about.claim;
    let Some(Counts { passed, failed }) = run.counts else { return false };
    let named = run.passing.iter().filter(|line| about.is_in(line)).count() as u64;
    let has_passed = |said| said == passed || failed == 0 && (run.groups.contains(&said) || said == named && said > 0);
    claim.passed.is_none_or(has_passed)
        && claim.failed.is_none_or(|said| said == failed)
        && claim.total.is_none_or(|said| said == passed + failed || failed == 0 && Some(said) == claim.passed)
}

/// The passed runs among `runs` whose counts add up to `said`.
pub(super) fn terms<'a>(said: u64, runs: &[&'a Run]) -> Option<Vec<&'a Run>> {
    let passed =
        runs.iter().rev().filter(|run| run.outcome == Outcome::Passed && run.is_fresh() && run.counts.is_some());
    let passed: Vec<_> = passed.take(MOST_TERMS).copied().collect();
    (1..1u32 << passed.len()).filter(|picks| picks.count_ones() > 1).find_map(|picks| {
        let terms: Vec<_> = (0..passed.len()).rev().filter(|at| picks >> at & 1 == 1).map(|at| passed[at]).collect();
        // A run that includes another would count its tests twice.
        let overlaps = terms
            .iter()
            .enumerate()
            .any(|(at, one)| terms[..at].iter().any(|other| one.covers(other) || other.covers(one)));
        // Go's tests are counted with their subtests or without.
        let count = |run: &Run, way: usize| {
            run.groups.get(way).copied().filter(|_| run.family.starts_with("go")).or(run.counts.map(|it| it.passed))
        };
        let adds_up = |way| terms.iter().filter_map(|run| count(run, way)).sum::<u64>() == said;
        (!overlaps && (0..3).any(adds_up)).then_some(terms)
    })
}
