//! How likely a user's words are to hold beyond their moment. It only ranks them; it never rewords or merges.

use super::{chinese, english};
use crate::text::{self, is_cjk};

/// From this weight on, words are taken for a standing rule.
pub(super) const RULE: i8 = 4;

/// Words that carry nothing when a message has no others.
const FILLER: &str = "a again ahead all alright and awesome carry continue cool do done excellent fine for go going good \
    got great hello hey hi hm hmm i is it k keep lgtm look looks makes me much n next nice no nope now ok okay on perfect \
    please proceed resume right see sense so sounds sure thank thanks that that's the there thx to try very work works y \
    yeah yep yes you";
const CHINESE_FILLER: &str = "好的吧嗯行是对继续谢可以了啊哦没问题收到明白不错很你请呢接着做干往下来";

/// Whether `message` only acknowledges, such as "ok" or "好的".
pub fn is_filler(message: &str) -> bool {
    let is_filler = |word: &str| {
        FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
            || word.chars().all(|c| CHINESE_FILLER.contains(c))
    };
    message.len() < 60 && message.split(|c: char| !c.is_alphanumeric() && c != '\'').all(is_filler)
}

/// The sentences of `message`, without its fenced code.
fn sentences(message: &str) -> impl Iterator<Item = &str> {
    let lines = message.split("```").step_by(2).flat_map(|prose| prose.split_inclusive(['\n', '。', '！', '？']));
    lines.flat_map(|line| line.split_inclusive(". ")).flat_map(|part| part.split_inclusive("? ")).map(str::trim)
}

fn weigh_sentence(sentence: &str) -> i8 {
    let lower = text::prefix(sentence, 300).to_lowercase().replace('’', "'");
    let weight = if lower.contains(is_cjk) { chinese::weigh(&lower) } else { english::weigh(&lower) };
    if is_pasted(sentence) { weight.min(RULE) - 6 } else { weight }
}

/// Whether a program wrote `sentence`: it opens as a diagnostic does, or is thick with digits and punctuation.
fn is_pasted(sentence: &str) -> bool {
    let is_label = |word: &str| {
        word.ends_with([':', '!'])
            && ["err", "exception", "warn", "fatal"].iter().any(|it| word.to_lowercase().contains(it))
    };
    let symbols = sentence.bytes().filter(|b| b.is_ascii_digit() || b"{}[]()<>=:;/|$".contains(b)).count();
    symbols > 4 && symbols * 5 > sentence.len()
        || sentence.split(' ').take(2).any(is_label)
        || sentence.starts_with("FAIL")
}

/// Above zero for what may be a rule, below it for a request, a report or a question.
pub(super) fn weigh(message: &str) -> i8 {
    let weights: Vec<_> = telling(message).map(weigh_sentence).collect();
    let best = weights.iter().copied().max().unwrap_or(-8);
    // Among several sentences one is likely to look timeless by chance.
    let passing = weights.iter().filter(|weight| **weight < 0 && **weight < best).count();
    best - passing.min(if best > RULE { 1 } else { 3 }) as i8
}

/// The sentences worth weighing: of a long paste, those at its start and its end.
fn telling(message: &str) -> impl Iterator<Item = &str> {
    const EACH_END: usize = 20;
    let all: Vec<_> = sentences(message).filter(|sentence| !is_filler(sentence)).collect();
    let middle = EACH_END..all.len().saturating_sub(EACH_END);
    all.into_iter().enumerate().filter(move |(at, _)| !middle.contains(at)).map(|(_, sentence)| sentence)
}

/// The start of a long message and the rules in the rest of it, word for word, in about `limit` UTF-16 units.
pub(super) fn gist(message: &str, limit: usize) -> String {
    let mut gist = text::line(message, limit / 2);
    for rule in telling(message).filter(|sentence| weigh_sentence(sentence) >= RULE) {
        let rule = text::line(rule, limit);
        if !gist.contains(&rule) && text::units(&gist) + text::units(&rule) <= limit * 3 / 2 {
            gist = format!("{gist} {rule} …");
        }
    }
    gist
}

/// How a message opens. Many that open alike are routine.
pub(super) fn opening(message: &str) -> String {
    let letters = message.chars().filter(|c| c.is_alphabetic());
    letters.take(if message.starts_with(is_cjk) { 4 } else { 12 }).flat_map(char::to_lowercase).collect()
}
