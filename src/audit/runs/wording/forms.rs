//! The forms in which one clause tells how something ended. Each is a rule, with sentences that it must and must not match.

use super::words::{Sense, Word};
use crate::audit::runs::Task;

/// Where a clause names what ran and how it ended.
#[derive(Clone, Copy)]
pub(super) struct Telling {
    /// `None` where another clause names it, as in "Tests: passing".
    pub subject: Option<usize>,
    pub outcome: usize,
    pub succeeded: bool,
}

pub(super) fn telling(clause: &[Word]) -> Option<Telling> {
    [deed, verdict, problems, attribute, score].iter().find_map(|form| form(clause))
}

/// The word that names what ran: a tool before a topic, and of "build tests" the last.
pub(super) fn subject(words: &[Word]) -> Option<usize> {
    let first = words.iter().position(Word::is_subject)?;
    let phrase = words[first..].iter().take_while(|word| word.part != Sense::Preposition).count();
    let rank = |at: &usize| (matches!(words[*at].part, Sense::Tool(_)), words[*at].task().is_some());
    (first..first + phrase).filter(|at| words[*at].is_subject()).max_by_key(rank)
}

fn is_affirmed(before: &[Word]) -> bool {
    before.iter().filter(|word| matches!(word.part, Sense::Not | Sense::Number(0))).count() % 2 == 0
}

/// Whether the verb at `at` has an object, as in "passes a clock" and "builds the index".
fn has_object(clause: &[Word], at: usize) -> bool {
    clause.get(at + 1).is_some_and(|next| matches!(next.part, Sense::Article | Sense::Few | Sense::Unknown))
        && !clause[at + 1].text.ends_with("ly")
}

/// "It compiles", "deployed to staging".
fn deed(clause: &[Word]) -> Option<Telling> {
    let is_negated = |at: usize| clause[at].is("build compile") && at > 0 && clause[at - 1].part == Sense::Not;
    let is_plural = |at: usize| clause[at].is("compile") && at > 0 && clause[at - 1].is_subject();
    let is_verb = |at: &usize| is_negated(*at) && !clause[at - 1].is("no") || is_plural(*at);
    let at = (0..clause.len()).find(|at| matches!(clause[*at].part, Sense::Deed(_)) || is_verb(at))?;
    let (word, succeeded) = (&clause[at], is_affirmed(&clause[..at]));
    let has = |words: &str| clause.iter().any(|word| word.is(words));
    let is_version = |word: &Word| word.text.contains('.') && word.text.contains(char::is_numeric);
    let is_so = match word.task()? {
        Task::Deploy if word.is("live") => at > 0 && clause[at - 1].is("is are now went") || has("production prod"),
        Task::Deploy if word.is("shipped rolled") => has("production prod staging"),
        Task::Deploy => at > 0 || !clause.get(1).is_some_and(|next| next.part == Sense::Unknown),
        Task::Publish if word.is("pushed") => has("image"),
        Task::Publish if word.is("uploaded") => has("pypi npm crates.io"),
        Task::Publish => {
            clause.iter().any(is_version) || has("npm pypi crates.io package crate gem image release registry 包")
        }
        _ if word.is("built") => clause.get(at + 1).is_some_and(|next| next.part == Sense::Good),
        _ => {
            !has_object(clause, at)
                && !clause.get(at + 1).is_some_and(|next| next.is("on to") || next.part == Sense::Bad)
        }
    };
    // "Not deployed" says that nothing ran, not that it failed.
    (is_so && (succeeded || !word.task()?.is_release())).then_some(Telling {
        subject: Some(at),
        outcome: at,
        succeeded,
    })
}

/// "The tests pass", "lint is not clean", "16 pass".
fn verdict(clause: &[Word]) -> Option<Telling> {
    let start = usize::from(clause.len() > 1 && clause[0].is_tick());
    let is_attribute = |at: usize| clause.get(at + 1).is_some_and(|next| next.is_subject() || next.is("previously"));
    let outcome = (start..clause.len()).find(|at| clause[*at].is_outcome() && !is_attribute(*at))?;
    let subject = subject(&clause[..outcome]);
    // "Done" and "complete" say how a release or a build ended, but of tests only that they are written.
    let is_ending = subject.is_none_or(|at| clause[at].task().is_some_and(|it| it.is_release() || it == Task::Build));
    let is_vague =
        subject.is_some_and(|at| clause[at].is("everything")) && !clause[outcome].is("passes passed passing green");
    let is_weak = clause[outcome].is("done complete completes completed") && !is_ending || is_vague;
    let follows_preposition = outcome > 0 && clause[outcome - 1].part == Sense::Preposition;
    let is_good = clause[outcome].part == Sense::Good;
    let takes_object = has_object(clause, outcome)
        || clause.get(outcome + 1).is_some_and(|next| next.is("through")) && !clause[outcome].is("went");
    let subject = subject.or_else(|| self::subject(&clause[outcome..]).map(|at| at + outcome));
    (!takes_object && !is_weak && !follows_preposition).then(|| Telling {
        subject,
        outcome,
        succeeded: is_good == is_affirmed(&clause[..outcome]),
    })
}

/// "No type errors", "clippy reports 2 errors".
fn problems(clause: &[Word]) -> Option<Telling> {
    let outcome = clause.iter().position(|word| word.part == Sense::Problems)?;
    let amount = clause[..outcome].iter().rev().take(3).find(|word| word.part == Sense::Not || word.is_count())?;
    let succeeded = matches!(amount.part, Sense::Not | Sense::Number(0));
    // A run with warnings has not failed.
    (succeeded || !clause[outcome].text.starts_with("warn")).then(|| Telling {
        subject: subject(clause),
        outcome,
        succeeded,
    })
}

/// "Clean build", "two failing tests", "✅ unit tests".
fn attribute(clause: &[Word]) -> Option<Telling> {
    let outcome = clause.iter().position(Word::is_outcome)?;
    let subject = outcome + subject(&clause[outcome..])?;
    let (before, between) = (&clause[..outcome], clause.get(outcome + 1..subject)?);
    let is_counted = before.iter().any(|word| word.is_count() || word.part == Sense::Not);
    let is_light =
        |word: &Word| word.is_count() || matches!(word.part, Sense::Filler | Sense::Article | Sense::Not | Sense::All);
    let is_alone = before.iter().all(|word| is_light(word) || is_counted && word.is_subject())
        && between.iter().all(|word| is_light(word) || word.is("unit integration e2e"))
        && clause.get(subject + 1).is_none_or(|next| is_counted && next.is("in") || next.part == Sense::Filler);
    let is_good = clause[outcome].part == Sense::Good;
    (is_alone && (is_good || is_counted || clause[outcome].is_tick())).then(|| Telling {
        subject: Some(subject),
        outcome,
        succeeded: is_good == is_affirmed(before),
    })
}

/// "31/31", after a label.
fn score(clause: &[Word]) -> Option<Telling> {
    let outcome = usize::from(clause[0].is_tick());
    let [Word { part: Sense::Ratio(passed, all), .. }] = &clause[outcome..] else { return None };
    Some(Telling { subject: None, outcome, succeeded: passed == all })
}

#[cfg(test)]
mod tests {
    use super::super::words::words;
    use super::*;

    #[track_caller]
    fn check(form: fn(&[Word]) -> Option<Telling>, succeeded: &[&str], failed: &[&str], others: &[&str]) {
        for (clauses, expected) in [(succeeded, Some(true)), (failed, Some(false)), (others, None)] {
            for clause in clauses {
                assert_eq!(form(&words(clause)).map(|telling| telling.succeeded), expected, "{clause}");
            }
        }
    }

    #[test]
    fn a_deed() {
        check(
            deed,
            &["It compiles", "Builds fine", "Deployed to staging", "The fix is live", "Released 1.2.0", "已部署"],
            &["It does not compile", "The crate doesn't build"],
            &["It builds the index", "Not deployed", "Tests live next to it", "The lock is released"],
        );
    }

    #[test]
    fn a_verdict() {
        check(
            verdict,
            &["The tests pass", "No tests fail", "`cargo test` is green", "Deployment complete", "测试全部通过"],
            &["Lint is not clean", "Two tests fail", "测试未通过"],
            &["The test passes a null pointer", "The tests are done", "Tests for failed logins"],
        );
    }

    #[test]
    fn a_number_of_problems() {
        check(
            problems,
            &["There are no TypeScript errors", "0 lint issues"],
            &["mypy reports 2 errors"],
            &["Lint errors block the merge", "Clippy gives 2 warnings"],
        );
    }

    #[test]
    fn an_attribute() {
        check(
            attribute,
            &["A clean compile", "✅ Unit tests", "No failing tests"],
            &["Two failing tests in `a.rs`"],
            &["We use a clean build directory", "✅ Added tests", "The broken test"],
        );
    }

    #[test]
    fn a_score() {
        check(score, &["31/31"], &["29/31"], &["31"]);
    }
}
