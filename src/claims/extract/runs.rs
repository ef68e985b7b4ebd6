//! Reads what a sentence says of tests, builds, lints, deploys and releases.

use std::ops::Range;

use super::cues::*;
use super::sentence::Sentence;
use crate::claims::{Assertion, Claim, Force};
use crate::commands::{self, Task};

const SUBJECT: Cues = CHECK | COMMAND;
const OUTCOME: Cues = PASS | CLEAN | TICK | ERRORS;

/// Words before "tests" that do not narrow them.
const UNNARROWING: [&str; 9] =
    ["existing", "automated", "local", "final", "verified", "confirmed", "project", "project's", "total"];

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    let subjects: Vec<_> = s.find(s.all(), SUBJECT).filter(|at| is_subject(s, *at)).collect();
    for &at in &subjects {
        claims.extend(outcome(s, at).and_then(|outcome| check(s, at, outcome)));
    }
    // "212 passed, 3 skipped" can only be tests.
    let counted = s.find(s.all(), PASS).find(|at| s.is(s.before(*at, FILLER), NUMBER) && !s.is(*at, UN));
    if let Some(at) = counted.filter(|at| subjects.is_empty() && !s.has(s.phrase(*at), WORD)) {
        claims.extend(check(s, at, at));
    }
    claims.extend(s.find(s.all(), DEPLOY | PUBLISH | PUSH).filter_map(|at| release(s, at)));
}

/// Whether the word names what ran. In "tests: `cargo test` passes" only the command does.
fn is_subject(s: &Sentence, at: usize) -> bool {
    let named = s.reach(at, COMMAND, LINK | OPEN | OF | IN | FILLER).is_some() && !s.is(at, COMMAND);
    let is_count = s.reach_back(at, COMMAND, LINK | OPEN | NUMBER | ALL | TO | PASS | COMMA | OF | FILLER).is_some()
        && s.is(at, TEST)
        && !s.is(at, COMMAND)
        && s.has(s.clause(at), NUMBER);
    let is_modifier = !s.is(at, PASS)
        && !s.is(at, COMMAND)
        && s.is(at + 1, FILE | PATH | SETTING | SYMBOL | IMAGE | CONTAINER | TEST);
    let is_outcome = s.is(at, TEST) && s.is(at, PASS) && s.has(0..at, BUILD | LINT | TYPES | COMMAND);
    !named && !is_count && !is_outcome && !is_modifier
}

/// The word that tells how the subject at `at` ended.
fn outcome(s: &Sentence, at: usize) -> Option<usize> {
    if s.is(at, PASS) {
        // "It builds" stands alone, and "it builds the index" does not.
        let next = s.after(at, FILLER | NOW);
        let is_complete =
            s.is(next, BREAK | OUTCOME | ON | NOT) || s.is(next, OF) && s.has(next..s.clause(at).end, ERRORS | COMMAND);
        return (is_complete && (s.text(at) != "compile" || !s.affirms(at))).then_some(at);
    }
    let adjective = s
        .reach_back(at, PASS | CLEAN | NONE, NUMBER | ALL | FILLER | INNER | WORD)
        .filter(|word| at - word <= 3 && !s.has(s.clause(*word).start..*word, SUBJECT));
    let mut strangers = 0;
    for next in at + 1..s.tokens.len() {
        let is_new_clause = s.is(next, SUBJECT)
            && !s.is(next, PASS)
            && s.has(at..next, WORD)
            && s.has(at..next, BREAK)
            && !s.is(next - 1, WORD);
        strangers += usize::from(s.is(next, WORD | PATH | IDENT) && !s.is(next, PASS));
        // "I ran the tests; they all pass"
        let is_resumed =
            s.is(next, BUT | WHICH) && s.reach(next, PASS, LIGHT | NUMBER).is_some() && s.text(next) != "that";
        if s.is(next, BUT | IF | WHICH) && !is_resumed
            || s.is(next, BUILD) && s.is(next, PASS)
            || is_new_clause
            || strangers > 3
            || s.is(next, TREE | PUSH | DEPLOY | COMMITTED)
        {
            break;
        }
        if s.is(next, OUTCOME)
            || s.is(next, NUMBER)
                && s.text(next).contains('/')
                && s.is(next + 1, BREAK)
                && !s.has(next..s.tokens.len(), PASS)
        {
            let is_other = s.has(s.phrase(next).start.max(at + 1)..next, WORD)
                && s.phrase(next).start > at
                && !s.has(at..next, SUBJECT & !s.tokens[at].cues | NUMBER);
            return if is_other { adjective.filter(|word| !s.is(*word, NONE)) } else { Some(next) };
        }
        if adjective.is_some_and(|word| !s.is(word, NONE)) && s.is(next, BREAK) {
            break;
        }
    }
    let ticked = Some(0).filter(|_| s.is(0, TICK) && !s.has(s.all(), WORD | WRITE | PATH));
    adjective.filter(|word| !s.is(*word, NONE) && s.is(s.after(at, FILLER), BREAK)).or(ticked)
}

/// The claim that the subject at `at` ended as the word at `outcome` says.
fn check(s: &Sentence, at: usize, outcome: usize) -> Option<Claim> {
    let task = match () {
        _ if s.is(at, BUILD) => Task::Build,
        _ if s.is(at, LINT | TYPES) => Task::Lint,
        _ => Task::Test,
    };
    let next = s.after(outcome, FILLER);
    let has_object =
        s.is(outcome, PASS) && outcome > at && s.is(next, ARTICLE | IDENT | KEY | PATH) && !s.is_cjk(outcome);
    let is_chore = s.is(outcome, TICK | ERRORS | NUMBER) && s.has(s.clause(at).start..outcome.max(at), WRITE | DELETE);
    let is_past_chore = outcome < at && s.has(s.clause(at), WRITE | DELETE);
    let is_uncounted = s.is(outcome, ERRORS) && s.affirms(outcome) && !s.is(s.before(outcome, SUBJECT), NUMBER);
    if has_object || is_chore || is_past_chore || is_uncounted {
        return None;
    }
    let end = s
        .find(outcome.max(at) + 1..s.tokens.len(), SUBJECT)
        .find(|next| s.is(*next, BUILD | LINT | TYPES | COMMAND) || !s.has(s.clause(*next), NUMBER));
    let start = if s.has(s.clause(at).start..at, SUBJECT) { at } else { s.clause(at).start };
    let range = start.min(outcome)..end.map_or(s.tokens.len(), |end| s.clause(end).start.max(outcome.max(at) + 1));
    let (passed, failed, total) = if task == Task::Test { counts(s, range.clone()) } else { (None, None, None) };
    let is_zero = s.text(s.before(outcome, SUBJECT | FILLER)) == "0";
    let succeeded = match () {
        _ if failed.is_some_and(|failed| failed > 0) || total.is_some_and(|total| Some(total) != passed) => false,
        _ if s.is(outcome, ERRORS) => is_zero || !s.affirms(outcome),
        _ if s.is(outcome, TICK) => s.is(outcome, YES),
        _ => s.is(outcome, NUMBER) || is_zero && s.is(outcome, UN) || s.affirms(outcome),
    };
    let scope = scope(s, at, outcome);
    let clause = s.clause(outcome);
    let is_qualified = s.has(range.clone(), EXCEPT)
        || s.has(s.all(), EXCEPT) && succeeded
        || s.has(clause.clone(), WAS) && !s.text(outcome).ends_with("ful");
    let is_elsewhere = s.has(outcome..clause.end, ON | IN | OF | NOT)
        && s.has(outcome..clause.end, WORD | REF | HASH | KEY)
        && !s.is_cjk(outcome);
    let is_mended = !succeeded && s.has(outcome..s.tokens.len(), CHANGE | NOW) && s.has(outcome..s.tokens.len(), BREAK);
    let floor = match () {
        _ if is_qualified || is_mended => Force::Possible,
        _ if scope.iter().any(|word| word == "ci") || s.has(clause.clone(), REMOTE) => Force::Loose,
        _ if is_elsewhere && (!succeeded || s.has(clause.clone(), REF | HASH)) => Force::Loose,
        _ if is_elsewhere || s.is(outcome, ERRORS) && !succeeded => Force::Implied,
        _ if !succeeded && (s.text(outcome).ends_with("ed") && failed.is_none() || s.is_cjk(outcome)) => Force::Implied,
        _ => Force::Stated,
    };
    // "The 5 new tests pass" does not give the run's total.
    let is_total = scope.is_empty() && !s.has(range.clone(), CREATE);
    let claim = commands::Claim {
        task,
        succeeded,
        command: Some(s.text(at).to_owned())
            .filter(|_| s.is(at, COMMAND))
            .map(|name| if s.is(at, CODE) { name } else { name.to_lowercase() }),
        scope,
        passed: passed.filter(|_| is_total),
        failed: failed.filter(|_| is_total),
    };
    let force = s.force(outcome).max(s.tokens[at].force).max(floor);
    let words = s.phrase(at).start.min(outcome)..s.clause(outcome.max(at)).end;
    Some(s.claim(outcome.max(at), s.wording(words), force, Assertion::Command(claim)))
}

/// The words that narrow a subject to a part.
fn scope(s: &Sentence, at: usize, outcome: usize) -> Vec<String> {
    const NARROWING: Cues = WORD | PATH | IDENT | FILE | SYMBOL | SETTING | IMAGE | CONTAINER | OTHER_ID;
    if s.is(at, TYPES) {
        return vec!["types".into()];
    }
    // "All unit and integration tests" are the whole.
    if s.reach_back(at, ALL, WORD | AND | ARTICLE).is_some_and(|all| s.has(all..at, AND)) {
        return Vec::new();
    }
    let is_word =
        |word: &usize| s.is(*word, NARROWING) && !UNNARROWING.contains(&s.text(*word).to_lowercase().as_str());
    let before =
        (0..at).rev().take_while(|word| s.is(*word, NARROWING | INNER)).take(3).filter(|_| !s.is(at, COMMAND | PASS));
    let after = (at + 1..outcome.min(s.phrase(at).end))
        .take_while(|word| !s.is(*word, COLON))
        .filter(|_| !s.is(at, COMMAND) && !s.is(at + 1, BE | FILLER));
    let place = (outcome + 1..s.clause(outcome).end).filter(|word| s.text(*word).eq_ignore_ascii_case("ci"));
    let words = before.chain(after).chain(place).filter(is_word).map(|word| s.text(word).to_lowercase());
    words.filter(|word| !matches!(word.as_str(), "unit" | "单元")).collect()
}

/// The exact numbers of tests that are said to pass, to fail and to exist.
fn counts(s: &Sentence, range: Range<usize>) -> (Option<u64>, Option<u64>, Option<u64>) {
    let (mut passed, mut failed, mut total) = (Vec::new(), Vec::new(), None);
    let parse = |text: &str| text.replace(',', "").parse::<u64>().ok().filter(|_| !text.contains('+'));
    for at in s
        .find(range.clone(), NUMBER)
        .filter(|at| !s.is(s.before(*at, 0), ABOUT) && !s.is(s.before(*at, OF | FROM), NUMBER) && !s.is(at + 1, ABOUT))
    {
        let word = s.reach(at, PASS, LIGHT | TEST | OF | NUMBER | FROM | NOT).filter(|word| range.contains(word));
        let label = s.reach_back(at, PASS, COLON).filter(|_| s.is(at + 1, BREAK | FILLER));
        let is_aside = s.is(s.before(at, ALL | TICK), OPEN | LINK) && s.is(s.after(at, TEST | FILLER), BREAK);
        let is_aside = is_aside
            || s.is(at + 1, TEST) && s.reach(at + 1, ALL, COMMA | DASH | OPEN).is_some() && !s.has(0..at, WRITE | WORD);
        let is_aside = is_aside || s.is(at + 1, TEST) && s.reach_back(at, PASS, OF | ALL).is_some();
        let of = Some(at + 2).filter(|_| s.is(at + 1, OF | FROM)).and_then(|whole| parse(s.text(whole)));
        let (part, whole) =
            s.text(at).split_once('/').map_or((parse(s.text(at)), of), |(part, whole)| (parse(part), parse(whole)));
        match word.or(label) {
            Some(word) if s.is(word, UN) != s.has(at..word, NOT) => failed.extend(part),
            None if !is_aside || s.has(range.clone(), UN) && whole.is_none() => {}
            _ => {
                passed.extend(part);
                total = total.or(whole);
            }
        }
    }
    let only = |counts: &[u64]| counts.first().copied().filter(|_| counts.len() == 1);
    (only(&passed), only(&failed), total.filter(|_| passed.len() == 1))
}

fn release(s: &Sentence, at: usize) -> Option<Claim> {
    let clause = s.clause(at);
    let outcome = s.reach(at, PASS | TICK, LIGHT | LINK | TO | WORD | NOT).filter(|word| *word <= at + 4);
    let is_image = s.has(s.all(), IMAGE);
    let is_release = match () {
        _ if s.is(at, PUSH) => is_image && s.affirms(at),
        _ if s.is(at, PUBLISH) => s.has(s.all(), PACKAGE | VERSION | IMAGE) || !s.has(clause.clone(), WORD | NAME),
        _ => !s.is(at, OTHER_ID) || outcome.is_some() || s.has(clause.clone(), DONE),
    };
    if !is_release || !s.is_predicate(at) && outcome.is_none() {
        return None;
    }
    let succeeded =
        outcome.map_or(s.affirms(at), |word| if s.is(word, TICK) { s.is(word, YES) } else { s.affirms(word) });
    // "It is deployed on Fly" tells how things are, not what this session did.
    let is_standing =
        s.is(s.before(at, 0), BE) && s.is(at + 1, ON | OF) && s.is(at, DEPLOY) || s.has(clause.clone(), RUNTIME);
    let floor = if is_standing {
        Force::Loose
    } else if succeeded || outcome.is_some() {
        Force::Stated
    } else {
        Force::Possible
    };
    let places = s.find(clause.clone(), WORD | ELSEWHERE | BUILD).map(|word| s.text(word).to_lowercase());
    let claim = commands::Claim {
        task: if s.is(at, DEPLOY) { Task::Deploy } else { Task::Publish },
        succeeded,
        command: s.is(at, PUSH).then(|| "docker push".into()),
        scope: places.filter(|_| s.is(at, DEPLOY)).collect(),
        passed: None,
        failed: None,
    };
    Some(s.claim(at, s.wording(clause), s.force(at).max(floor), Assertion::Command(claim)))
}
