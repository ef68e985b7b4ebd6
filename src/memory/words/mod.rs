//! Which of a session's words still hold. It only chooses among them; it never rewords or merges.
//!
//! What the session did next counts first. Grammar is the fallback, for a rescue and for what a saving model left out.

mod chinese;
mod english;
mod passages;
mod question;
#[cfg(test)]
mod tests;

use crate::activity::{Effort, Prompt, PromptKind};
use crate::text::{self, among, is_cjk};
pub use passages::{Excerpt, Hand, passages};
pub use question::{only_points, question};

/// From this weight on, words are taken for a standing rule.
pub const RULE: i8 = 4;
/// From this weight on, they command, forbid or prefer in so many words.
const BINDING: i8 = 8;
/// How many turns back the latest request is looked for.
const LATEST_TURNS: usize = 4;

/// Words that carry nothing when a message has no others.
const FILLER: &str = "a again ahead all alright and awesome carry continue cool do done excellent fine for go going good \
    got great hello hey hi hm hmm i is it k keep lgtm look looks makes me much n next nice no nope now ok okay on perfect \
    please proceed resume right see sense so sounds sure thank thanks that that's the there thx to try very work works y \
    yeah yep yes you";
const CHINESE_FILLER: &str = "好的吧嗯行是对继续谢可以了啊哦没问题收到明白不错很你请呢接着做干往下来";

/// Whether `message` only acknowledges, such as "ok" or "好的".
pub fn is_filler(message: &str) -> bool {
    let is_filler =
        |word: &str| among(FILLER, &word.to_lowercase()) || word.chars().all(|c| CHINESE_FILLER.contains(c));
    message.len() < 60 && message.split(|c: char| !c.is_alphanumeric() && c != '\'').all(is_filler)
}

fn weigh_sentence(sentence: &str) -> i8 {
    let lower = text::prefix(sentence, 400).to_lowercase().replace('’', "'");
    match () {
        () if is_filler(sentence) => -8,
        () if lower.contains(is_cjk) => chinese::weigh(&lower),
        () => english::weigh(&lower),
    }
}

/// How likely `passage` is to hold beyond its moment; `None` if it is done with, or is not the user's.
pub fn standing(passage: &Excerpt, prompt: &Prompt) -> Option<i8> {
    if passage.hand == Hand::Pasted {
        return None;
    }
    let heading = passage.heading.as_deref().map(|heading| weigh_sentence(&format!("{heading} {}", passage.text)));
    let weight = weigh_sentence(&passage.text).max(heading.unwrap_or(i8::MIN));
    // A request draws work, where a rule draws only a "noted". With no response, nothing is settled.
    let (least, evidence) = match (prompt.work, &prompt.answer) {
        _ if prompt.kind == PromptKind::Choice => return Some(weight.max(RULE)),
        // A correction settles something, and so does an answer to the model that led to no work.
        _ if prompt.kind == PromptKind::Feedback => (-1, 1),
        (Effort::Nothing | Effort::Called, _) if is_answer(prompt) && length(&passage.text) > 3 => (-1, 1),
        (Effort::Nothing, None) => (0, 0),
        (Effort::Nothing, Some(_)) => (1, 1),
        _ => (2, -1),
    };
    match passage.hand {
        Hand::Typed => (weight >= least).then_some(weight + evidence),
        Hand::Beside => (weight >= RULE).then_some(weight + evidence),
        // A program says "weights must be positive", where a person says "never preheat" or "I'd rather".
        _ if weight >= BINDING && is_personal(&passage.text) => Some(RULE + 1),
        Hand::Buried => (weight > RULE + 1 && passage.text.len() < 160).then_some(0),
        Hand::Doubtful | Hand::Pasted => None,
    }
}

/// Whether `prompt` follows a question, and asks none.
fn is_answer(prompt: &Prompt) -> bool {
    let asks = |text: &str| text.contains(['?', '？']);
    prompt.question.as_deref().and_then(|answer| answer.lines().next_back()).is_some_and(asks) && !asks(&prompt.text)
}

/// Whether `sentence` binds in the first or second person, and not only by a "must".
fn is_personal(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphabetic());
    !lower.contains("must") && !lower.contains("allowed") || words.any(|word| among("i we you our my please", word))
}

/// Where the latest request starts in `prompts`. All that follows it adds to it or answers questions about it.
pub fn latest_request(prompts: &[Prompt]) -> usize {
    let starts_turn = |at: &usize| prompts[*at].kind == PromptKind::Request && !is_filler(&prompts[*at].text);
    let turns: Vec<_> = (0..prompts.len()).rev().filter(starts_turn).take(LATEST_TURNS).collect();
    let stands_alone = |at: &&usize| {
        let Prompt { text, question: answer, .. } = &prompts[**at];
        let replies = answer.as_deref().is_some_and(|answer| question(answer, text).is_some());
        !(length(text) < 3 || replies || only_points(text) || asks_to_save(text))
    };
    let Some(&at) = turns.iter().find(stands_alone).or(turns.last()) else { return 0 };
    // A few words after an interruption only add to what was interrupted.
    let was_cut_off = |before: &Prompt| before.answer.is_none() && before.work == Effort::Nothing;
    at - usize::from(at > 0 && length(&prompts[at].text) < 5 && was_cut_off(&prompts[at - 1]))
}

/// About how many words `message` has, up to a few dozen.
pub fn length(message: &str) -> usize {
    let start = text::prefix(message, 200);
    start.split_whitespace().count() + start.chars().filter(|c| is_cjk(*c)).count() / 2
}

/// Whether `message` only asks for the handover that would carry it.
pub fn asks_to_save(message: &str) -> bool {
    let names_it =
        |lower: String| ["handover", "hand over", "handoff", "hand off", "交接"].iter().any(|it| lower.contains(it));
    message.len() < 50 && names_it(message.to_lowercase())
}
