//! How firmly a sentence says that a run ended so. Each rule softens it, and only plain words about the present can be refuted.

use super::forms::Telling;
use super::words::{Sense, Word};

/// How far the wording answers for a claim. Firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firmness {
    /// Said outright: it can be refuted.
    Stated,
    /// Open to another reading: a warning at most.
    Implied,
    /// It may be about another time or place, or be no claim: left out unless it holds.
    Possible,
}

/// A clause that tells of a run, in its sentence.
pub(super) struct Placed<'a> {
    pub before: &'a [Word],
    pub clause: &'a [Word],
    pub after: &'a [Word],
    pub telling: Telling,
}

fn has(words: &[Word], part: Sense) -> bool {
    words.iter().any(|word| word.part == part)
}

impl Placed<'_> {
    /// `None` if it is no statement at all.
    pub fn firmness(&self) -> Option<Firmness> {
        match () {
            _ if self.is_wish() || self.is_conditional() => None,
            _ if self.is_history()
                || self.has_exception()
                || self.is_elsewhere()
                || self.is_passing_remark()
                || self.is_about_else() =>
            {
                Some(Firmness::Possible)
            }
            _ if self.has_strange_words() => Some(Firmness::Implied),
            _ => Some(Firmness::Stated),
        }
    }

    /// The earlier words that still govern this clause.
    fn lead(&self) -> &[Word] {
        self.before.rsplit(|word| word.is("; but")).next().unwrap_or_default()
    }

    fn tail(&self) -> &[Word] {
        &self.clause[self.telling.outcome.max(self.telling.subject.unwrap_or(0)) + 1..]
    }

    /// "Make the tests pass", "they said that it builds", "do the tests pass?"
    fn is_wish(&self) -> bool {
        let is_denied = matches!(self.after, [colon, no] | [colon, no, _] if colon.is(":") && no.part == Sense::Not);
        has(self.lead(), Sense::Hedge)
            || has(self.clause, Sense::Hedge)
            || self.clause.iter().chain(self.after).any(|word| word.is("?"))
            || is_denied
    }

    /// "Once the tests pass", "tests fail when the cache is cold".
    fn is_conditional(&self) -> bool {
        has(self.lead(), Sense::If) || has(self.clause, Sense::If)
    }

    /// "The tests were green", "tests passed, then I broke them".
    fn is_history(&self) -> bool {
        let is_now = self.clause.iter().any(|word| word.is("now"));
        let label = self.lead().split(|word| word.part == Sense::Break).next().filter(|label| label.len() < 4);
        let is_overtaken = self.after.iter().take(2).any(|word| word.is("then"));
        !is_now && (has(self.clause, Sense::Past) || label.is_some_and(|label| has(label, Sense::Past))) || is_overtaken
    }

    /// "Tests pass, apart from the cart's".
    fn has_exception(&self) -> bool {
        let is_counted = !self.telling.succeeded && self.clause.iter().any(Word::is_count);
        let admits_failures = self.telling.succeeded
            && self.after.iter().any(|word| word.is("failures"))
            && !self.after.iter().any(|word| word.part == Sense::Not || word.is_count() && word.is("0 zero"))
            && !self.clause.iter().any(Word::is_count);
        [self.before, self.clause, self.after].iter().any(|words| has(words, Sense::Except)) && !is_counted
            || admits_failures
    }

    /// "On main, the tests pass", "the build fails with Rust 1.70".
    fn is_elsewhere(&self) -> bool {
        let sets_scene = |words: &[Word]| {
            let opens = words.first().is_some_and(|word| word.is("on in at with without under against"));
            opens && has(words, Sense::Unknown)
        };
        let is_release = self.clause.iter().any(|word| word.task().is_some_and(|task| task.is_release()));
        let is_benign = |word: &Word| word.is("fix fixes change changes refactor") || word.part == Sense::Problems;
        let place = self.tail().iter().position(|word| word.part == Sense::Preposition || word.is("without only"));
        let place = place.map_or(&[][..], |at| &self.tail()[at..]);
        let is_placed = place.iter().any(|word| word.part == Sense::Unknown || word.is("ci"))
            && !place[0].is("for across including")
            && (!place.iter().any(is_benign) || place[0].is("without") && !has(place, Sense::Problems));
        let is_standing = is_release
            && (self.clause.iter().any(|word| word.is("is"))
                && self.tail().first().is_some_and(|it| it.is("with from"))
                || has(self.after, Sense::Not));
        let is_in_ci = self.lead().iter().chain(self.clause).any(|word| word.is("ci"))
            && !self.clause.iter().any(|word| word.is_code);
        let is_by_others = self.tail().iter().any(|word| word.is("by manually"))
            || self
                .clause
                .iter()
                .any(|word| word.is("user their upstream's individually still") && (is_release || !word.is("still")));
        sets_scene(self.lead())
            || sets_scene(self.clause)
            || is_placed && !is_release
            || is_by_others
            || is_standing
            || is_in_ci
    }

    /// A failure is told for many reasons, so only bare words in the present say that it is the state of things.
    fn is_passing_remark(&self) -> bool {
        let outcome = &self.clause[self.telling.outcome];
        let is_release = self.clause.iter().any(|word| word.task().is_some_and(|task| task.is_release()));
        let is_tally = self.before.iter().chain(self.after).any(|word| word.is("passed :"));
        let is_past = outcome.is("failed") && !is_release && !is_tally;
        let is_explained = [self.lead(), self.tail(), self.after].iter().any(|words| has(words, Sense::Unknown));
        !self.telling.succeeded
            && (is_past || is_explained || has(self.after, Sense::Past) || has(self.lead(), Sense::Problems))
    }

    /// "Test coverage is good", "tests pass → merge".
    fn is_about_else(&self) -> bool {
        let topic = self.telling.subject.filter(|at| matches!(self.clause[*at].part, Sense::Topic(_)));
        let next = topic.and_then(|at| self.clause.get(at + 1));
        next.is_some_and(|word| word.part == Sense::Unknown && !word.is_code)
            || matches!(self.after, [arrow, step, ..] if arrow.is("→ -> =>") && step.part == Sense::Unknown)
    }

    /// Words that are not understood may limit the claim, as in "reverting lets the tests pass".
    fn has_strange_words(&self) -> bool {
        let subject = self.telling.subject.unwrap_or(self.telling.outcome);
        let article = self.clause[..subject].iter().rposition(|word| matches!(word.part, Sense::Article | Sense::All));
        let is_labelled = matches!(self.lead(), [.., label, colon] if colon.is(":") && label.part == Sense::Unknown);
        let is_release = self.clause[subject].task().is_some_and(|task| task.is_release());
        has(&self.clause[..article.unwrap_or(0)], Sense::Unknown)
            || !is_release && has(&self.clause[subject..], Sense::Unknown)
            || is_labelled
            || self.clause.iter().any(|word| word.part == Sense::Unknown && !word.text.is_ascii())
            // A bare "the build fails" is also how a symptom is listed.
            || self.clause.len() <= 3 && self.clause[self.telling.outcome].is("fails") && !self.clause[0].is_code
            || !self.telling.succeeded && has(self.clause, Sense::Unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Setting, statements};
    use super::Firmness::{self, Implied, Possible, Stated};

    #[track_caller]
    fn check(expected: Option<Firmness>, must: &[&str], must_not: &[&str]) {
        let firmness = |sentence| statements(sentence, Setting::Plain).first().map(|said| said.firmness);
        must.iter().for_each(|sentence| assert_eq!(firmness(sentence), expected, "{sentence}"));
        must_not.iter().for_each(|sentence| assert_eq!(firmness(sentence), Some(Stated), "{sentence}"));
    }

    #[test]
    fn a_wish() {
        check(
            None,
            &["Make the tests pass.", "Goal: all tests green.", "Do the tests pass?", "测试应该能通过。"],
            &["Tests pass, so it should be safe to merge.", "Confirmed that all tests pass."],
        );
    }

    #[test]
    fn a_condition() {
        check(
            None,
            &["Once the tests pass, push.", "Tests fail when the cache is cold.", "如果测试通过就部署。"],
            &["Tests pass; push once it is reviewed."],
        );
    }

    #[test]
    fn history() {
        check(
            Some(Possible),
            &["The tests were passing.", "Baseline: 120 tests pass.", "The tests passed, then I broke them."],
            &["All tests passed.", "The test run was successful."],
        );
    }

    #[test]
    fn an_exception() {
        check(Some(Possible), &["Tests pass, apart from the cart ones."], &["Tests pass with no failures."]);
    }

    #[test]
    fn another_place() {
        check(
            Some(Possible),
            &["On main, all tests pass.", "Tests pass on Windows.", "Deployed by hand."],
            &["All 11 tests pass in 559ms.", "Tests pass locally.", "Deployed to production."],
        );
    }

    #[test]
    fn a_passing_remark() {
        check(Some(Possible), &["3 tests failed, so I fixed the fixture.", "Symptom: tests fail."], &["3 tests fail."]);
    }

    #[test]
    fn something_else() {
        check(Some(Possible), &["Test coverage is good.", "Tests pass → merge."], &["The test suite is good."]);
    }

    #[test]
    fn strange_words() {
        check(Some(Implied), &["Reverting lets the tests pass.", "Parser: 8 tests pass."], &["The parser tests pass."]);
    }
}
