//! Reads what one sentence says of tests, builds, lints and releases. It knows no Markdown and no transcript.

mod firmness;
mod forms;
mod words;

use super::{Extent, RunClaim, Task};
use crate::text;
pub use firmness::Firmness;
use firmness::Placed;
use forms::Telling;
use words::{Sense, Word};

/// No claim needs more words, and reading no more keeps the work linear.
const MOST_WORDS: usize = 200;

/// What the heading or list around a sentence makes of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Plain,
    /// Another time or place.
    History,
    /// Goals and things to do.
    Plan,
}

/// A claim as a sentence makes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub claim: RunClaim,
    pub firmness: Firmness,
    /// The sentence's own words for it.
    pub subject: String,
}

/// The claims of one sentence of plain text, in which code keeps its backticks. A label that it comes under, such as a
/// heading "Tests" or a table's first cell, goes before it with a colon.
pub fn statements(sentence: &str, setting: Setting) -> Vec<Statement> {
    let mut words = words::words(sentence);
    words.truncate(MOST_WORDS);
    let mut found: Vec<Statement> = Vec::new();
    // Clauses that name something and wait for its outcome, as the first two of "Build, lint and tests pass".
    let mut waiting: Vec<&[Word]> = Vec::new();
    let mut follows_claim = false;
    for range in clauses(&words) {
        let (before, clause, after) = (&words[..range.start], &words[range.clone()], &words[range.end..]);
        let is_listed = before.last().is_some_and(|mark| mark.is("and , & +"));
        let Some(telling) = forms::telling(clause) else {
            let is_aside = follows_claim && before.last().is_some_and(|mark| mark.is("( , :"));
            match is_aside && found.last_mut().is_some_and(|last| adds_detail(&mut last.claim, clause)) {
                true => {}
                _ if is_bare(clause) => waiting.push(clause),
                _ if clause.iter().all(|word| word.part == Sense::Filler) => {}
                _ => (waiting, follows_claim) = (Vec::new(), false),
            }
            continue;
        };
        let mut claims = vec![claim(clause, telling)];
        let is_plain = !clause[..=telling.outcome].iter().any(|word| word.part == Sense::Unknown)
            && (clause.iter().any(Word::is_count) || !clause.iter().any(|word| word.part == Sense::Unknown));
        let is_contrast = before.last().is_some_and(|mark| mark.is("but")) && clause.iter().any(|word| word.is("now"));
        let is_tally = clause.iter().any(Word::is_count) && clause[telling.outcome].is(TALLIES);
        let mut start = clause[0].span.start;
        match (telling.subject, &waiting[..]) {
            (Some(_), [.., label]) if !is_listed => label_claim(&mut claims[0], label),
            (Some(_), _) => claims.splice(..0, waiting.iter().map(|it| share(it, clause, telling))).for_each(drop),
            (None, [_, ..]) if is_plain || is_tally => claims = listed(&waiting, clause, telling),
            (None, _)
                if follows_claim
                    && !is_contrast
                    && (!is_plain || found.last_mut().is_some_and(|it| adds_count(&mut it.claim, &claims[0]))) =>
            {
                continue;
            }
            // "212 passed" can only be tests.
            (None, _) if is_tally && (is_plain || clause[telling.outcome].is("passing")) => {
                claims[0].task = Some(Task::Test);
                claims[0].is_few |= before.iter().any(|word| matches!(word.part, Sense::Unknown | Sense::Few));
            }
            (None, _)
                if is_plain && clause[0].part == Sense::All && clause[telling.outcome].is("green pass passing") => {}
            (None, _) => claims.clear(),
        }
        if let Some(both) = claims.pop_if(|_| clause.iter().any(|word| word.is("and"))) {
            let each = |word: &String| RunClaim { scope: vec![word.clone()], passed: None, ..both.clone() };
            claims.extend(both.scope.iter().map(each));
        }
        if telling.subject.is_none() || claims.len() > 1 || claims.iter().any(|claim| claim.command.is_some()) {
            start = waiting.first().map_or(start, |first| first[0].span.start);
        }
        let firmness = Placed { before, clause, after, telling }.firmness().filter(|_| setting != Setting::Plan);
        let floor = if setting == Setting::History { Firmness::Possible } else { Firmness::Stated };
        let written = text::line(&sentence[start..clause[clause.len() - 1].span.end].replace(['`', '*'], ""), 80);
        let is_shared = claims.len() > 1;
        follows_claim = firmness.is_some() && !claims.is_empty();
        waiting.clear();
        found.extend(claims.into_iter().filter_map(|claim| {
            let subject = if is_shared { format!("{written} ({})", claim.name()) } else { written.clone() };
            Some(Statement { claim, firmness: firmness?.max(floor), subject })
        }));
    }
    found
}

/// Outcomes that make a number a count of tests.
const TALLIES: &str = "pass passed passing fail failed failing";

/// The clauses of a sentence, without the marks between them.
fn clauses(words: &[Word]) -> Vec<std::ops::Range<usize>> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (at, word) in words.iter().enumerate() {
        // "✅ Tests ✅ Lint" and "build ✅ lint ✅"
        let ticks_lead = words[0].is_tick();
        let is_next =
            word.is_tick() && ticks_lead || at > 0 && words[at - 1].is_tick() && !ticks_lead && word.is_subject();
        // "Unit and integration tests" is one subject.
        let joins = word.is("and")
            && words[start..at].last().is_some_and(|last| last.part == Sense::Unknown)
            && words[start..at].iter().all(|word| matches!(word.part, Sense::Unknown | Sense::All | Sense::Few))
            && words.get(at + 1).is_some_and(|next| next.part == Sense::Unknown)
            && words.get(at + 2).is_some_and(Word::is_subject);
        let names_place = words.get(at + 1).is_some_and(|next| next.is("staging production prod"));
        let joins = joins
            || word.is("and") && names_place && words[start..at].iter().any(|it| it.part == Sense::Deed(Task::Deploy));
        if word.part == Sense::Break && !joins || is_next {
            clauses.push(start..at);
            start = at + usize::from(!is_next);
        }
    }
    clauses.push(start..words.len());
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// Whether a clause names what ran and says nothing more.
fn is_bare(clause: &[Word]) -> bool {
    forms::subject(clause).is_some_and(|at| {
        let is_strange = |word: &&Word| word.part == Sense::Unknown;
        let is_past = |word: &Word| word.part == Sense::Unknown && word.text.ends_with("ed");
        clause[at..].iter().filter(is_strange).count() == 0
            && clause[..at].iter().filter(is_strange).count() <= 2
            && !clause
                .iter()
                .any(|word| is_past(word) || matches!(word.part, Sense::Not | Sense::Problems | Sense::Bad))
    })
}

/// The claim of one clause by itself.
fn claim(clause: &[Word], telling: Telling) -> RunClaim {
    let mut claim = telling.subject.map_or_else(RunClaim::default, |at| about(clause, at));
    claim.succeeded = telling.succeeded;
    (claim.extent, claim.is_few) = (extent(clause), is_few(clause));
    let outcome = &clause[telling.outcome];
    let denies = |at: usize| clause[..at].iter().any(|word| matches!(word.part, Sense::Not | Sense::Number(0)));
    claim.denies_warnings = (0..clause.len()).any(|at| clause[at].text.starts_with("warn") && denies(at));
    let counted = |at: &usize| clause[*at].is_count() && (*at <= telling.outcome || clause[at - 1].is("with all"));
    let counted = (0..clause.len()).find(counted).filter(|_| claim.task.is_none_or(|task| task == Task::Test));
    let (number, total) = match counted.map(|at| &clause[at..]) {
        Some([Word { part: Sense::Ratio(part, all), .. }, ..]) => (*part, Some(*all)),
        Some([Word { part: Sense::Number(part), .. }, rest @ ..]) => {
            let whole = rest.iter().find(|word| !word.is("out of the")).filter(|_| rest[0].is("of out"));
            (*part, whole.and_then(|word| if let Sense::Number(all) = word.part { Some(all) } else { None }))
        }
        _ => return claim,
    };
    let is_negated = clause[..telling.outcome].iter().any(|word| word.part == Sense::Not);
    match outcome.part {
        Sense::Problems if !outcome.text.starts_with("fail") => {}
        Sense::Bad | Sense::Problems => claim.failed = Some(number),
        _ if is_negated => claim.failed = Some(number),
        _ => (claim.passed, claim.total) = (Some(number), total),
    }
    claim.succeeded &= claim.total.is_none_or(|total| total == number);
    claim
}

/// What the subject at `at` is, and the words that narrow it.
fn about(clause: &[Word], at: usize) -> RunClaim {
    let word = &clause[at];
    let mut task = word.task();
    if task == Some(Task::Build) && clause[..at].iter().any(|word| word.task() == Some(Task::Types)) {
        task = Some(Task::Types);
    }
    let is_release = task.is_some_and(Task::is_release);
    let start = clause[..at].iter().rposition(|word| matches!(word.part, Sense::Article | Sense::All)).unwrap_or(0);
    let end =
        clause[at..].iter().position(|word| word.is_outcome() && !is_release).map_or(clause.len(), |end| at + end);
    let is_name = |word: &&Word| {
        let is_test = word.part == Sense::Topic(Some(Task::Test)) && (word.is_code || word.text.contains(['_', '.']));
        word.part == Sense::Unknown && word.text.is_ascii() || is_test || word.is("ci")
    };
    let place = clause[end..].iter().skip_while(|word| !word.is("for across"));
    let names = clause[if is_release { 0 } else { start }..end].iter().chain(place).filter(is_name);
    RunClaim {
        task,
        command: matches!(word.part, Sense::Tool(_)).then(|| word.text.clone()),
        scope: names.map(|word| word.text.to_lowercase()).collect(),
        ..RunClaim::default()
    }
}

fn extent(clause: &[Word]) -> Extent {
    match () {
        _ if clause.iter().any(|word| word.part == Sense::Whole) => Extent::Whole,
        _ if clause.iter().any(|word| word.part == Sense::All || word.is("everything both")) => Extent::All,
        _ => Extent::Unsaid,
    }
}

/// "The new tests", "the test", "the 3 tests".
fn is_few(clause: &[Word]) -> bool {
    let has = |words: &str| clause.iter().any(|word| word.is(words));
    let is_one = clause.iter().any(|word| word.part == Sense::Article) && has("test") && !has("suite run");
    let is_picked = clause.windows(2).any(|pair| pair[0].part == Sense::Article && pair[1].is_count()) && !has("of");
    clause.iter().any(|word| word.part == Sense::Few || word.is_count() && has("existing")) || is_one || is_picked
}

/// The claim of a clause that only names something, with the outcome of a later one.
fn share(named: &[Word], clause: &[Word], telling: Telling) -> RunClaim {
    let (own, later) = (forms::subject(named), claim(clause, telling));
    let mut shared = own.map_or_else(RunClaim::default, |at| about(named, at));
    (shared.succeeded, shared.denies_warnings) = (later.succeeded, later.denies_warnings);
    shared.extent = extent(named).max(if telling.subject.is_none() { later.extent } else { Extent::Unsaid });
    shared.is_few = is_few(named);
    if shared.task.is_none_or(|task| task == Task::Test) {
        let number = named.iter().find_map(|word| if let Sense::Number(n) = word.part { Some(n) } else { None });
        shared.passed = number.filter(|_| later.succeeded);
        if telling.subject.is_none() && (later.passed.is_some() || later.failed.is_some()) {
            shared.passed = later.passed.or(shared.passed.filter(|_| later.failed == Some(0)));
            (shared.failed, shared.total) = (later.failed, later.total);
        }
    }
    shared
}

/// The claims of several subjects and one outcome. In "Tests: `cargo test`: ok", they are one subject.
fn listed(waiting: &[&[Word]], clause: &[Word], telling: Telling) -> Vec<RunClaim> {
    let mut claims: Vec<RunClaim> = Vec::new();
    for (at, named) in waiting.iter().enumerate() {
        let mut claim = share(named, clause, telling);
        let is_label = |last: &mut RunClaim| {
            last.passed.is_none() && last.task.is_none_or(|task| Some(task) == claim.task) && last.command.is_none()
                || last.task == claim.task && claim.command.is_none() && last.passed.is_none()
        };
        if claims.pop_if(is_label).is_some() {
            label_claim(&mut claim, waiting[at - 1]);
        }
        claims.push(claim);
    }
    claims
}

/// Adds what a label names, as in "`cargo test`: 86 tests pass".
fn label_claim(claim: &mut RunClaim, label: &[Word]) {
    let Some(named) = forms::subject(label).map(|at| about(label, at)) else { return };
    if named.task == claim.task || named.command.is_some() && claim.command.is_none() {
        claim.command = claim.command.take().or(named.command);
        claim.scope.extend(named.scope);
    }
}

/// Adds a clause such as "(42 tests)" or "(`npm test`)" to the claim before it.
fn adds_detail(claim: &mut RunClaim, clause: &[Word]) -> bool {
    let is_open = claim.task == Some(Task::Test) && claim.passed.is_none() && claim.failed.is_none();
    match clause {
        [Word { part: Sense::Number(count), .. }, rest @ ..] if is_open && rest.iter().all(|word| word.is("tests")) => {
            *(if claim.succeeded { &mut claim.passed } else { &mut claim.failed }) = Some(*count);
        }
        [Word { part: Sense::Tool(task), is_code: true, text, .. }]
            if *task == claim.task && claim.command.is_none() =>
        {
            claim.command = Some(text.clone());
        }
        // Skipped tests are no failures.
        [Word { part: Sense::Number(_), .. }, .., last] if last.is("skip skipped ignored") => {
            claim.succeeded |= claim.total.take().is_some() && claim.failed.is_none();
        }
        _ => return false,
    }
    true
}

/// Adds a clause such as "3 fail" or "no warnings" to the claim before it.
fn adds_count(claim: &mut RunClaim, more: &RunClaim) -> bool {
    claim.denies_warnings |= more.denies_warnings;
    if claim.task == Some(Task::Test) {
        claim.passed = claim.passed.or(more.passed);
        claim.failed = claim.failed.or(more.failed);
        claim.succeeded &= claim.failed.unwrap_or(0) == 0;
    }
    claim.task == Some(Task::Test) || more.passed.is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(sentence: &str) -> String {
        let show = |Statement { claim, .. }: Statement| {
            let count = |name, count: Option<u64>| count.map(|count| format!("{count} {name}"));
            let parts = [Some(claim.name()), Some(if claim.succeeded { "ok" } else { "bad" }.into())];
            let counts = [count("passed", claim.passed), count("failed", claim.failed), count("in all", claim.total)];
            parts.into_iter().chain(counts).flatten().collect::<Vec<_>>().join(" ")
        };
        statements(sentence, Setting::Plain).into_iter().map(show).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn clauses_lend_each_other_subjects_outcomes_and_counts() {
        for (sentence, expected) in [
            ("Typecheck, lint and tests all pass.", "type check ok, lint ok, tests ok"),
            ("Tests pass but lint fails.", "tests ok, lint bad"),
            ("`cargo test` — all 86 tests pass", "cargo test ok 86 passed"),
            ("Tests: 40 passed, 2 failed", "tests bad 40 passed 2 failed"),
            ("The suite is green (42 tests).", "tests ok 42 passed"),
            ("7 of 9 checkout tests already pass.", "checkout tests bad 7 passed 9 in all"),
            ("120 of 124 tests pass (4 skipped).", "tests ok 120 passed"),
            ("**183 pass, 0 fail, 1 skip** across 33 files", "tests ok 183 passed 0 failed"),
            (
                "100 unit tests, 28 acceptance tests — all passing",
                "unit tests ok 100 passed, acceptance tests ok 28 passed",
            ),
            ("Unit and integration tests pass.", "unit tests ok, integration tests ok"),
            ("✅ Tests ✅ Lint", "tests ok, lint ok"),
            ("I ran `cargo test` and it passed.", "cargo test ok"),
            ("Phase 2 tests pass.", "phase 2 tests ok"),
            ("TypeScript compiles cleanly.", "type check ok"),
            ("编译通过，42 个测试通过。", "build ok, tests ok 42 passed"),
            ("Phase 6 passed.", ""),
            ("Spec review is next.", ""),
            ("Added tests for the parser; the tree is clean.", ""),
        ] {
            assert_eq!(read(sentence), expected, "{sentence}");
        }
    }

    #[test]
    fn a_plan_claims_nothing_and_history_little() {
        let firmness = |setting| statements("All tests pass.", setting).pop().map(|said| said.firmness);
        let settings = [Setting::Plain, Setting::History, Setting::Plan];
        assert_eq!(settings.map(firmness), [Some(Firmness::Stated), Some(Firmness::Possible), None]);
    }
}
