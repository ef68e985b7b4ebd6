//! How firmly a sentence says that a command passed or failed. Only plain words about the present can be refuted.

use std::ops::Range;

use super::cues::*;
use super::mood::Mood;
use super::sentence::Sentence;
use crate::audit::claims::Force;
use crate::text::among;

/// Words before "tests" that do not narrow them.
pub const UNNARROWING: [&str; 12] = [
    "junit",
    "现有",
    "原有",
    "existing",
    "automated",
    "local",
    "final",
    "verified",
    "confirmed",
    "project",
    "project's",
    "total",
];

/// Words for failures that are meant or that come and go, which a pass does not disprove.
const UNSTEADY: [&str; 10] =
    ["on purpose", "flak", "sometimes", "occasional", "intermittent", "random", "sporadic", "偶尔", "偶发", "不稳定"];
/// Words with which a note sets some failures aside.
const EXCUSES: [&str; 7] = ["pre-existing", "preexisting", "unrelated", "known", "flak", "已知", "无关"];

/// The most force that the words in `range`, and those around them, leave a claim.
pub fn floor(s: &Sentence, at: usize, outcome: usize, range: Range<usize>, succeeded: bool, is_counted: bool) -> Force {
    let (clause, rest) = (s.clause(outcome), outcome + 1..s.tokens.len());
    let admits_failures = s.find(rest.clone(), UN).any(|word| s.text(word).starts_with("failure") && !s.affirms(word));
    let is_qualified = s.has(range, EXCEPT)
        || succeeded && (s.has(s.all(), EXCEPT) || admits_failures)
        || s.find(clause.clone(), WAS).any(|was| !s.is(was + 1, NONE)) && !s.text(outcome).ends_with("ful");
    let is_elsewhere = s.has(outcome..clause.end, ON | IN | OF | NOT)
        && s.has(outcome..clause.end, WORD | REF | HASH | KEY)
        && !s.is_cjk(outcome);
    let is_past = s.text(outcome).ends_with("ed") && s.text(outcome).len() > 3 || s.is_cjk(outcome);
    let is_history = s.has(rest.clone(), CHANGE)
        || s.has(clause.end..rest.end, NOW)
        || is_earlier_attempt(s, at)
        || is_past && s.text(clause.end) == "because";
    let mentions = |words: &[&str]| mentions(s, at, words);
    let is_skipped = s.is(outcome, TICK) && s.is(s.after(outcome, LINK | OPEN), NOT);
    let is_singular = s.text(at).eq_ignore_ascii_case("test");
    // "The new tests", "my tests" and "this test" are only some.
    let is_some = s.reach_back(at, CREATE, NUMBER | WORD | INNER).is_some()
        || s.text(s.before(at, NUMBER)).eq_ignore_ascii_case("my")
        || is_singular && s.is(s.before(at, 0), ARTICLE);
    // "With the old parser, …" and "… on macOS" set a scene, as "… after skipping two" does.
    let has_scene = s.is(0, ON | IN | OF) && s.has(0..s.clause(0).end.min(at), WORD | IDENT | VERSION)
        || s.reach(outcome, IDENT | VERSION, ON | FILLER).is_some() && s.has(outcome..clause.end, ON)
        || s.is(clause.end, AFTER) && s.text(clause.end + 1).ends_with("ing");
    let is_elsewhere = is_elsewhere || has_scene;
    // A failure is told for many reasons, so only bare words say that it is the present state.
    let is_symptom = s.passage.parent.is_some()
        && s.text(outcome).starts_with("fail")
        && !is_counted
        && !s.has(s.all(), BE | COLON | CURRENT | COMMAND);
    let is_bare = !is_symptom
        && !s.has(s.all(), WORD | IDENT | KEY)
        && !mentions(&["as expected", "fixed", "修复"])
        && s.mood == Mood::Fact;
    match () {
        _ if is_qualified || !succeeded && (is_history || is_skipped || mentions(&UNSTEADY)) => Force::Possible,
        // "Test coverage is good" is about something else.
        _ if is_singular && s.is(at + 1, WORD) => Force::Loose,
        _ if s.has(clause.clone(), REMOTE) || is_elsewhere && (!succeeded || s.has(clause, REF | HASH)) => Force::Loose,
        _ if is_elsewhere || is_some || succeeded && mentions(&EXCUSES) && mentions(&["fail", "失败"]) => {
            Force::Implied
        }
        // "It failed" may tell of an earlier run.
        _ if !succeeded && (s.is(outcome, ERRORS) || is_past && !is_counted || !is_bare) => Force::Implied,
        _ => Force::Stated,
    }
}

/// Whether all that stands with the subject and its outcome is understood. Any other word may limit the claim.
pub fn is_plain(s: &Sentence, at: usize, outcome: usize, scope: &[String]) -> bool {
    const PLAIN: Cues = LIGHT
        | NUMBER
        | CHECK
        | COMMAND
        | PASS
        | CLEAN
        | ERRORS
        | NOT
        | YES
        | NO
        | DONE
        | CURRENT
        | BREAK
        | COLON
        | INNER
        | IN
        | OF
        | WORD;
    const LIMITING: &str = "some those these only sometimes 这些";
    const ADVERBS: &str =
        "successfully completely entirely finally locally cleanly currently actually properly totally";
    let (first, last) = (at.min(outcome), at.max(outcome));
    let is_limiting = |word: usize| {
        let text = s.text(word).to_lowercase();
        let is_unknown = s.is(word, WORD) && !UNNARROWING.contains(&&*text)
            || s.is(word, FILLER) && text.ends_with("ly") && !among(ADVERBS, &text);
        let is_count = text == "only" && s.is(word + 1, NUMBER);
        (is_unknown || among(LIMITING, &text)) && !is_count && !scope.contains(&text)
            || word > first && !s.is(word, if word < last { PLAIN | TO } else { PLAIN }) && !scope.contains(&text)
            || word > last && text == "without" && !s.has(word..s.tokens.len(), ERRORS | UN)
    };
    let is_placed = s.has(0..first, TRUNK | HEAD) || s.is(first.wrapping_sub(2), COLON) && s.is(0, PATH);
    // "…, then I broke them", "…, ignoring the slow ones"
    let next = s.text(s.after(last, COMMA | OPEN | DASH));
    let is_overtaken = next == "then" || next.ends_with("ing") && s.is(s.after(last, COMMA | OPEN | DASH), WORD);
    !(s.phrase(first).start..s.clause(last).end).any(is_limiting) && !is_placed && !is_overtaken
}

/// Whether any of `words` lies within a sentence or two of the word at `at`.
pub fn mentions(s: &Sentence, at: usize, words: &[&str]) -> bool {
    let (text, at) = (&s.passage.text, s.tokens[at].start);
    let near =
        text[text.floor_char_boundary(at.saturating_sub(200))..text.floor_char_boundary(at + 200)].to_lowercase();
    words.iter().any(|word| near.contains(word))
}

/// Whether the word at `at` is called a try that came before the last.
pub fn is_earlier_attempt(s: &Sentence, at: usize) -> bool {
    (s.phrase(at).start..at).any(|word| among("first initial previous 第一次 首次", &s.text(word).to_lowercase()))
}
