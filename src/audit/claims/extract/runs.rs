//! Reads what a sentence says of tests, builds and lints.

use std::ops::Range;

use super::cues::*;
use super::run_force::{UNNARROWING, floor, is_plain, mentions};
use super::sentence::Sentence;
use crate::audit::claims::{Assertion, Claim, Force};
use crate::audit::runs::{self, Task};

const SUBJECT: Cues = CHECK | COMMAND;
const OUTCOME: Cues = PASS | CLEAN | TICK | ERRORS;

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    let subjects: Vec<_> =
        s.all().filter(|at| s.is(*at, SUBJECT) && is_subject(s, *at) || names_test(s, *at)).collect();
    for &at in &subjects {
        claims.extend(outcome(s, at).and_then(|outcome| check(s, at, outcome)));
    }
    // "212 passed, 3 skipped" can only be tests.
    let counted = s.find(s.all(), PASS).find(|at| s.is(s.before(*at, FILLER), NUMBER) && !s.is(*at, UN));
    if let Some(at) = counted.filter(|at| subjects.is_empty() && !s.has(s.phrase(*at), WORD)) {
        claims.extend(check(s, at, at));
    }
    if s.is(0, ALL) && s.text(1) == "green" && s.is(2, STOP) {
        claims.extend(check(s, 1, 1).map(|claim| Claim { force: claim.force.max(Force::Implied), ..claim }));
    }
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

/// Whether it is the name of a test or a file of tests, and is said to pass or fail.
fn names_test(s: &Sentence, at: usize) -> bool {
    let name = s.text(at).rsplit('/').next().unwrap_or_default();
    let is_test = name.to_lowercase().starts_with("test")
        || ["_test.", ".test.", ".spec.", "_spec.", "Test"].iter().any(|mark| name.contains(mark));
    s.is(at, PATH | IDENT)
        && is_test
        && s.is(s.before(at, FILLER | NOW | ARTICLE), BREAK | COLON)
        && s.reach(at, PASS, BE | FILLER | NOW | NOT).is_some()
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
    let not = s.before(at, FILLER);
    if s.text(at) == "build" && s.is(not, NOT) && !s.is(not, NONE) && s.is(s.after(at, FILLER), BREAK) {
        return Some(at);
    }
    // "No type errors", and "three failures remain in the suite".
    let is_counted = |word: &usize| s.is(s.before(*word, 0), NUMBER | NONE);
    let earlier = s.reach_back(at, PASS, LIGHT | IN).filter(|word| s.is(*word, UN) && s.has(*word..at, IN));
    if let Some(word) = Some(at).filter(|at| s.is(*at, ERRORS)).or(earlier).filter(is_counted) {
        return Some(word);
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
    // "Two failing tests in `a.rs`"
    let opens =
        |word: &usize| s.is(*word, UN) && is_counted(word) && s.is(s.before(*word, NUMBER | LIGHT), BREAK | COLON);
    adjective.filter(|word| !s.is(*word, NONE) && (s.is(s.after(at, FILLER), BREAK) || opens(word))).or(ticked)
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
        s.is(outcome, PASS) && outcome > at && s.is(next, ARTICLE | IDENT | KEY | PATH | SETTING) && !s.is_cjk(outcome);
    let is_chore = s.is(outcome, TICK | ERRORS | NUMBER) && s.has(s.clause(at).start..outcome.max(at), WRITE | DELETE);
    let is_past_chore = outcome < at && s.has(s.clause(at), WRITE | DELETE);
    let is_uncounted = s.is(outcome, ERRORS) && s.affirms(outcome) && !s.is(s.before(outcome, SUBJECT), NUMBER);
    // "Tests for failed logins", "测试失败的问题"
    let is_attribute = s.is(outcome, PASS)
        && outcome > at
        && (s.is(outcome - 1, PREPOSITION & !BE) && !s.is(outcome - 1, TO) && s.is(outcome + 1, WORD)
            || s.text(outcome + 1) == "的" && !s.is(outcome + 2, BREAK));
    if is_attribute || has_object || is_chore || is_past_chore || is_uncounted {
        return None;
    }
    let end = s
        .find(outcome.max(at) + 1..s.tokens.len(), SUBJECT)
        .find(|next| s.is(*next, BUILD | LINT | TYPES | COMMAND) || !s.has(s.clause(*next), NUMBER));
    let start = if s.has(s.clause(at).start..at, SUBJECT) { at } else { s.clause(at).start };
    let range = start.min(outcome)..end.map_or(s.tokens.len(), |end| s.clause(end).start.max(outcome.max(at) + 1));
    let (passed, failed, total) = if task == Task::Test { counts(s, range.clone()) } else { (None, None, None) };
    let total = total.filter(|_| !mentions(s, at, &["skip", "ignored", "跳过"]));
    let is_zero = s.text(s.before(outcome, SUBJECT | FILLER)) == "0";
    let succeeded = match () {
        _ if failed.is_some_and(|failed| failed > 0) || total.is_some_and(|total| Some(total) != passed) => false,
        _ if s.is(outcome, ERRORS) => is_zero || !s.affirms(outcome),
        _ if s.is(outcome, TICK) => s.is(outcome, YES),
        _ => s.is(outcome, NUMBER) || is_zero && s.is(outcome, UN) || s.affirms(outcome),
    };
    let mut scope = scope(s, at, outcome);
    let floor = floor(s, at, outcome, range.clone(), succeeded, failed.is_some());
    let floor = match () {
        _ if scope.iter().any(|word| word == "ci") || s.text(0) == "CI" => floor.max(Force::Loose),
        _ if !is_plain(s, at, outcome, &scope) => floor.max(Force::Implied),
        _ => floor,
    };
    // "The 5 new tests pass" does not give the run's total.
    let is_total = scope.iter().all(|word| word == "unit") && !s.has(range.clone(), CREATE);
    let has_all = s.is(s.before(at, ARTICLE | FILLER | OF), ALL) || s.is(s.after(at, FILLER | BE), ALL);
    scope.extend((has_all && task == Task::Test).then(|| "all".into()));
    scope.extend(
        ["compil", "编译"].iter().any(|word| s.text(at).to_lowercase().contains(word)).then(|| "compiles".into()),
    );
    let is_warning = |word| s.text(word).to_lowercase().starts_with("warn") || s.text(word).contains('告');
    let counts_warnings = s.find(range.clone(), ERRORS).any(is_warning)
        && (!succeeded || s.has(range.clone(), NOT) || is_zero)
        || task == Task::Lint && s.is(outcome, CLEAN) && !s.has(s.all(), ERRORS);
    let claim = runs::Claim {
        task,
        succeeded,
        command: Some(s.text(at).to_owned())
            .filter(|_| s.is(at, COMMAND))
            .map(|name| if s.is(at, CODE) { name } else { name.to_lowercase() }),
        scope,
        counts_warnings,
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
    if s.is(at, TYPES)
        || s.is(at, BUILD) && s.is(at, PASS) && s.text(s.before(at, FILLER)).eq_ignore_ascii_case("typescript")
    {
        return vec!["types".into()];
    }
    // A linter's name, as in "ruff is clean".
    let name = s.text(at).to_lowercase();
    if s.is(at, LINT) && !s.is(at, COMMAND) && name.is_ascii() && !name.starts_with("lint") {
        return vec![name];
    }
    if names_test(s, at) {
        return vec![name];
    }
    if is_browser_suite(s, at) {
        return vec!["e2e".into()];
    }
    // "All unit and integration tests" are the whole.
    if s.reach_back(at, ALL, WORD | AND | ARTICLE).is_some_and(|all| s.has(all..at, AND)) {
        return Vec::new();
    }
    // In "the merge tests" and "the store package's tests", words of the vocabulary are only names.
    let article = s.reach_back(at, ARTICLE, NARROWING | BASE | PACKAGE | INNER).filter(|_| s.is(at, TEST));
    let narrows = |word: usize| {
        s.is(word, NARROWING)
            || word < at && is_browser_suite(s, word)
            || article.is_some_and(|it| it < word && word < at) && s.is(word, BASE)
    };
    let is_word = |word: &usize| narrows(*word) && !UNNARROWING.contains(&s.text(*word).to_lowercase().as_str());
    let is_passed_over = |word: usize| s.is(word, INNER) || s.is(word, PACKAGE) && s.is(at, TEST);
    let before = (0..at)
        .rev()
        .take_while(|word| narrows(*word) || is_passed_over(*word))
        .take(3)
        .filter(|_| !s.is(at, COMMAND | PASS));
    let after = (at + 1..outcome.min(s.phrase(at).end))
        .take_while(|word| !s.is(*word, COLON))
        .filter(|_| !s.is(at, COMMAND) && !s.is(at + 1, BE | FILLER));
    let place = (outcome + 1..s.clause(outcome).end).filter(|word| s.text(*word).eq_ignore_ascii_case("ci"));
    let words = before.chain(after).chain(place).filter(is_word).map(|word| s.text(word).to_lowercase());
    let words = words.chain((name == "单测").then_some(name));
    words.map(|word| if ["单元", "单测"].contains(&word.as_str()) { "unit".into() } else { word }).collect()
}

fn is_browser_suite(s: &Sentence, at: usize) -> bool {
    ["playwright", "cypress", "e2e"].iter().any(|name| s.text(at).eq_ignore_ascii_case(name))
}

/// The exact numbers of tests that are said to pass, to fail and to exist.
fn counts(s: &Sentence, range: Range<usize>) -> (Option<u64>, Option<u64>, Option<u64>) {
    let (mut passed, mut failed, mut total) = (Vec::new(), Vec::new(), None);
    let parse = |text: &str| text.replace(',', "").parse::<u64>().ok().filter(|_| !text.contains('+'));
    for at in s
        .find(range.clone(), NUMBER)
        .filter(|at| !s.is(s.before(*at, 0), ABOUT) && !s.is(s.before(*at, OF | FROM), NUMBER) && !s.is(at + 1, ABOUT))
    {
        // "Phase 2 tests" gives a name, and "these 4 tests" only some.
        let is_other = s.is(at + 1, TEST)
            && s.is(s.before(at, 0), WORD | ARTICLE | ERRORS)
            && !s.is(s.before(at, ARTICLE | OF), ALL | NUMBER);
        if is_other || s.text(at + 1).contains("suite") {
            continue;
        }
        let noun = s.reach(at, TEST, WORD).filter(|noun| *noun <= at + 2).map_or(at, |noun| noun - 1);
        let word = s.reach(noun, PASS, LIGHT | TEST | OF | NUMBER | FROM | NOT).filter(|word| range.contains(word));
        let label = s.reach_back(at, PASS, COLON).filter(|_| s.is(at + 1, BREAK | FILLER));
        let is_aside = s.is(s.before(at, ALL | TICK), OPEN | LINK) && s.is(s.after(at, TEST | FILLER), BREAK);
        let counted = s.after(at, FILLER);
        let is_aside = is_aside
            || s.is(counted, TEST)
                && s.reach(counted, ALL, COMMA | DASH | OPEN).is_some()
                && !s.has(0..at, WRITE | WORD);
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
