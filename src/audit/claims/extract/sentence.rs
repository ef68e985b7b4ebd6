//! A sentence's tokens, and the questions that the readers of claims ask of them.

use std::ops::Range;

use super::cues::*;
use super::mood::Mood;
use super::passages::{Form, Passage};
use super::tokens::Token;
use super::vocabulary;
use crate::audit::claims::{Assertion, Claim, Force};
use crate::text;

pub struct Sentence<'a> {
    pub passage: &'a Passage,
    pub tokens: Vec<Token<'a>>,
    pub mood: Mood,
}

impl<'a> Sentence<'a> {
    /// Whether the token has any of `cues`. Past either end there is a full stop.
    pub fn is(&self, at: usize, cues: Cues) -> bool {
        self.tokens.get(at).map_or(STOP, |token| token.cues) & cues != 0
    }

    /// Whether it reports finished work whatever the form of its verbs, as a ticked task does.
    pub fn is_done(&self) -> bool {
        self.mood == Mood::Done
    }

    /// Whether what it tells the reader to use is taken to be there.
    pub fn presupposes(&self) -> bool {
        self.mood != Mood::Void
            && self.passage.form != Form::Code
            && !self.has(self.all(), IF | DOUBT | HEARSAY | NOT | OR | ELSEWHERE | EXAMPLE)
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The tokens in `range` that have any of `cues`. A range may end outside the sentence.
    pub fn find(&self, range: Range<usize>, cues: Cues) -> impl DoubleEndedIterator<Item = usize> {
        (range.start..range.end.min(self.tokens.len() + 1)).filter(move |at| self.is(*at, cues))
    }

    pub fn has(&self, range: Range<usize>, cues: Cues) -> bool {
        self.find(range, cues).next().is_some()
    }

    /// The nearest token before `at` that has none of `skip`.
    pub fn before(&self, at: usize, skip: Cues) -> usize {
        (0..at.min(self.tokens.len())).rfind(|at| !self.is(*at, skip)).unwrap_or(OUTSIDE)
    }

    /// The nearest token after `at` that has none of `skip`.
    pub fn after(&self, at: usize, skip: Cues) -> usize {
        (at + 1..self.tokens.len()).find(|at| !self.is(*at, skip)).unwrap_or(OUTSIDE)
    }

    /// The nearest token before `at` that has one of `wanted`, if only tokens with one of `skip` lie between.
    pub fn reach_back(&self, at: usize, wanted: Cues, skip: Cues) -> Option<usize> {
        let found = (0..at.min(self.tokens.len())).rfind(|at| self.is(*at, wanted) || !self.is(*at, skip));
        found.filter(|at| self.is(*at, wanted))
    }

    /// As [`Self::reach_back`], after `at`.
    pub fn reach(&self, at: usize, wanted: Cues, skip: Cues) -> Option<usize> {
        let found = (at + 1..self.tokens.len()).find(|at| self.is(*at, wanted) || !self.is(*at, skip));
        found.filter(|at| self.is(*at, wanted))
    }

    /// The clause around a token, without the marks that bound it.
    pub fn clause(&self, at: usize) -> Range<usize> {
        let start = self.find(0..at, BREAK).next_back().map_or(0, |mark| mark + 1);
        start..self.find(at + 1..self.tokens.len(), BREAK).next().unwrap_or(self.tokens.len())
    }

    /// The clause around a token, without a label such as "Summary:" before it.
    pub fn phrase(&self, at: usize) -> Range<usize> {
        let clause = self.clause(at);
        self.find(clause.start..at, COLON).next_back().map_or(clause.start, |colon| colon + 1)..clause.end
    }

    pub fn is_cjk(&self, at: usize) -> bool {
        self.text(at).starts_with(text::is_cjk)
    }

    /// Whether the word at `at` is affirmed: "pushed" and "nothing unpushed" are, "pushed: no" is not.
    pub fn affirms(&self, at: usize) -> bool {
        let negations = self.find(self.phrase(at).start..at, NOT).count();
        let has_failed =
            self.is(at, PUSH | MERGE) && self.reach(at, PASS, BE | LINK).is_some_and(|end| self.is(end, UN));
        let is_zero = self.text(self.before(at, FILLER | COMMIT | FILE | WORK)) == "0";
        let is_denied = self.answer(at).is_some_and(|answer| self.is(answer, NO) || self.text(answer) == "0");
        (negations + usize::from(self.is(at, UN)) + usize::from(is_zero || is_denied || has_failed)).is_multiple_of(2)
    }

    /// The yes or no that follows a word used as a label.
    pub fn answer(&self, at: usize) -> Option<usize> {
        let skip = FILLER | WORK | FILE | COMMIT | TO | REMOTE | REF | TRUNK | TREE;
        let link = self.reach(at, LINK | TICK, skip)?;
        let answer = if self.is(link, TICK) { link } else { link + 1 };
        let is_alone = self.is(answer, TICK) || self.is(self.after(answer, FILLER), BREAK);
        (is_alone && (self.is(answer, YES | NO) || self.text(answer) == "0")).then_some(answer)
    }

    /// How firmly the word at `at` is said to hold, as a state or a deed.
    pub fn force(&self, at: usize) -> Force {
        let phrase = self.phrase(at);
        // In "已提交并推送", one mark serves both verbs.
        let joined = Some(phrase.start)
            .filter(|start| *start > 1 && self.is(start - 1, AND))
            .map(|start| self.phrase(start - 2));
        let is_marked = self.is_done()
            || joined.is_some_and(|joined| self.has(joined.clone(), DONE) && !self.has(joined, NOT))
            || self.answer(at).is_some()
            || self.has(phrase.clone(), DONE | NOT | BE | PASS);
        let negation = self.find(phrase.start..at, NOT).next_back().filter(|not| !self.is(*not, NONE));
        let floor = match () {
            // The negation may belong to another verb.
            _ if negation.is_some_and(|not| self.has(not..at, WORD)) => Force::Possible,
            _ if self.is(at, TIMELESS) && !is_marked => Force::Possible,
            // "With passing tests" describes, and "they insist on tests that pass" embeds. Neither asserts.
            _ if self.is(at, PASS | CLEAN)
                && self.is(self.before(at, ARTICLE | ALL | NUMBER), PREPOSITION & !BE)
                && self.is(at + 1, CHECK | TREE) =>
            {
                if self.has(phrase, BASE | WORD) {
                    Force::Possible
                } else {
                    Force::Implied
                }
            }
            // "A clean tree helps" speaks of clean trees in general.
            _ if self.is(at, PASS | CLEAN) && self.is(at + 1, CHECK | TREE) && self.has(at..phrase.end, WORD) => {
                Force::Possible
            }
            _ if self.is(at, PASS | CLEAN | PUSH | MERGE | STATUS | DEPLOY | PUBLISH) && self.is_embedded(at) => {
                Force::Implied
            }
            _ => Force::Stated,
        };
        self.tokens[at].force.max(floor)
    }

    /// Whether words that were not understood lead up to the statement at `at`, and may change its sense.
    fn is_embedded(&self, at: usize) -> bool {
        let clause = self.clause(at);
        let opener = self.find(clause.start..at, ARTICLE | ALL | COLON).next_back().unwrap_or(clause.start);
        let is_subordinate = clause.start > 1 && self.is(clause.start - 1, WHICH) && self.is(clause.start - 2, WORD);
        let is_label = |word: usize| self.is(word + 1, COLON) && vocabulary::is_neutral_label(self.text(word));
        is_subordinate || self.find(clause.start..opener, WORD).any(|word| !is_label(word))
    }

    /// Whether the word at `at` says that something is so, and is no noun or plain verb.
    pub fn is_predicate(&self, at: usize) -> bool {
        let is_negated = self.is(self.before(at, FILLER), NOT) && !self.is(self.before(at, FILLER), NONE);
        let is_chinese = self.is(self.before(at, 0), DONE) || self.is(at + 1, DONE);
        let is_task =
            self.is_done() && self.is(self.before(at, FILLER), STOP | AND | TICK) && !self.is(at + 1, HASH | LINK);
        let has_ended = self.is(at, PUSH | MERGE)
            && (self.reach(at, PASS | DONE, BE | LINK).is_some() || self.answer(at).is_some())
            || self.is_cjk(self.before(at, 0)) && self.is(self.before(at, 0), AND) && at > 2 && self.is(at - 3, DONE);
        !self.is(at, BASE) || is_negated || has_ended || is_chinese && self.is_cjk(self.before(at, 0)) || is_task
    }

    /// Whether the token is in a clause that only qualifies what came before, as in "`a.rs` (new, not committed)".
    pub fn is_tag(&self, at: usize) -> bool {
        !self.has(self.phrase(at).start..at, WORD | NAME | TREE | ALL | NONE | CHECK | REVIEW | BRANCH | SYMBOL | LINE)
    }

    /// The names of a list that starts at `first`, each with any of `kind`. Remarks in brackets may lie between.
    pub fn list(&self, first: usize, kind: Cues) -> Vec<usize> {
        let mut names = vec![first];
        loop {
            let mut at = names[names.len() - 1];
            if self.is(at + 1, OPEN) {
                at = self.find(at..self.tokens.len(), CLOSE).next().unwrap_or(at);
            }
            let next = self.after(at, COMMA | AND | OR | ARTICLE);
            // In "`a.rs` (deleted), `b.rs` (new)", each name has its own say.
            let remark = names[names.len() - 1] + 1..at + 1;
            let is_settled = |range| self.has(range, DELETE | MOVE | MERGE | PUSH | STATUS | EXIST);
            if !remark.is_empty()
                && (is_settled(remark) || self.is(next + 1, OPEN) && is_settled(self.clause(next + 2)))
            {
                return names;
            }
            // In "added `a.rs`, `b.rs` is gone", the second name starts a clause.
            let is_subject = self.is(self.after(next, FILLER), BE | NOT | EXIST | HOLD | DELETE | STATUS)
                && self.has(self.phrase(first).start..first, WRITE | DELETE | MOVE | BE | PREPOSITION);
            if !self.is(next, kind) || is_subject || !self.has(at..next, COMMA | AND | OR) && next != at + 1 {
                return names;
            }
            names.push(next);
        }
    }

    /// Each list of names with any of `kind`.
    pub fn lists(&self, kind: Cues) -> Vec<Vec<usize>> {
        let mut lists: Vec<Vec<usize>> = Vec::new();
        for at in self.find(self.all(), kind) {
            if !lists.iter().any(|list| list.contains(&at)) {
                lists.push(self.list(at, kind));
            }
        }
        lists
    }

    /// Whether the sentence goes on to what happened afterwards, as in "pushed, then made two more commits".
    pub fn moves_on(&self, at: usize) -> bool {
        let end = self.clause(at).end;
        let is_then = |word: usize| self.text(word) == "then" && !self.has(self.clause(word + 1), PUSH | MERGE);
        matches!(self.text(end), "before" | "until") || (end..self.tokens.len()).any(is_then)
    }

    /// The note's own words for `range`, to name a claim by.
    pub fn wording(&self, range: Range<usize>) -> String {
        let mut own = self.tokens.iter().take(range.end).skip(range.start).filter(|token| token.end > token.start);
        let Some(first) = own.next() else { return String::new() };
        text::line(&self.passage.text[first.start..own.next_back().unwrap_or(first).end].replace('`', ""), 80)
    }

    pub fn claim(&self, at: usize, subject: impl Into<String>, force: Force, assertion: Assertion) -> Claim {
        let subject =
            Some(subject.into()).filter(|subject| !subject.is_empty()).unwrap_or_else(|| self.text(at).into());
        Claim { line: self.passage.line_at(self.tokens[at].start), subject, force, assertion }
    }
}

/// An index past the end of any sentence.
pub const OUTSIDE: usize = usize::MAX / 2;
