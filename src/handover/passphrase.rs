//! Whether a session's first message is a pass-phrase, and what it then asks for.

use crate::handover::Status;
use crate::handover::slot::Slot;
use crate::text::is_cjk;

const VERBS: [(&str, Verb); 5] =
    [("continue", Verb::Load), ("next", Verb::Load), ("继续", Verb::Load), ("drop", Verb::Drop), ("移除", Verb::Drop)];

/// The name that asks for a rescue.
pub const LAST: &str = "last";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Load,
    Drop,
}

/// A message that starts like a pass-phrase.
#[derive(Debug, PartialEq, Eq)]
pub struct Phrase<'a> {
    pub verb: Verb,
    /// A slot, or [`LAST`], as typed.
    pub name: &'a str,
    /// What follows the name, punctuation included.
    after: &'a str,
}

/// What to do about a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Load,
    Drop,
    Rescue,
    /// Say that the slot holds nothing.
    Vacant,
    /// It could be prose: only tell the model what the slot holds.
    Hint,
}

impl<'a> Phrase<'a> {
    pub fn parse(message: &'a str) -> Option<Self> {
        let message = message.trim_start();
        let (word, verb) =
            VERBS.iter().find(|(word, _)| message.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word)))?;
        let rest = &message[word.len()..];
        if word.is_ascii() && !rest.starts_with(char::is_whitespace) {
            return None;
        }
        let rest = rest.trim_start();
        let (name, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        let ends =
            after.trim_start_matches(is_punctuation).chars().next().is_none_or(|c| c.is_whitespace() || is_cjk(c))
                || after.starts_with(is_cjk)
                || after.starts_with([',', ';']);
        let is_name = name.eq_ignore_ascii_case(LAST) || name.parse::<Slot>().is_ok();
        (ends && is_name).then_some(Phrase { verb: *verb, name, after })
    }

    /// `None` for a rescue.
    pub fn slot(&self) -> Option<Slot> {
        self.name.parse().ok()
    }

    /// What the user wrote after the phrase.
    pub fn directions(&self) -> &'a str {
        self.after.trim_start_matches(|c: char| is_punctuation(c) || c.is_whitespace()).trim_end()
    }

    /// `holder` is the status of the handover that the slot names.
    pub fn action(&self, holder: Option<Status>) -> Option<Intent> {
        let is_alone = self.directions().is_empty();
        if self.slot().is_none() {
            // "continue last week's refactor" is prose.
            let is_rescue = self.verb == Verb::Load && (is_alone || self.after.starts_with(is_punctuation));
            return is_rescue.then_some(Intent::Rescue);
        }
        let is_capital = self.name.bytes().all(|byte| byte.is_ascii_uppercase());
        match (self.verb, holder) {
            (_, None) => (is_alone && self.name.len() == 1).then_some(Intent::Vacant),
            (_, Some(Status::Dropped)) if is_alone => Some(Intent::Vacant),
            (Verb::Load, _) if is_alone => Some(Intent::Load),
            (Verb::Drop, _) if is_alone => Some(Intent::Drop),
            (Verb::Load, Some(Status::Waiting)) if is_capital => Some(Intent::Load),
            _ => Some(Intent::Hint),
        }
    }
}

fn is_punctuation(c: char) -> bool {
    ".,!?;:…。，！？；：、".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::prompt::typed;
    use proptest::prelude::*;

    /// A and B are waiting, C is loaded, D is dropped.
    fn action(message: &str) -> Option<Intent> {
        let typed = typed(message)?;
        let phrase = Phrase::parse(&typed)?;
        phrase.action(match phrase.name.to_uppercase().as_str() {
            "A" | "B" => Some(Status::Waiting),
            "C" => Some(Status::Loaded),
            "D" => Some(Status::Dropped),
            _ => None,
        })
    }

    #[track_caller]
    fn check(expected: Option<Intent>, messages: &[&str]) {
        for message in messages {
            assert_eq!(action(message), expected, "{message}");
        }
    }

    #[test]
    fn phrases_load_and_drop() {
        check(Some(Intent::Load), &["continue A", "next b.", "继续A", " CONTINUE  c\r\n", "继续\u{3000}a。"]);
        check(Some(Intent::Load), &["continue A run the smoke test first", "继续A先跑测试", "next B, then push"]);
        check(Some(Intent::Load), &["<hook_context>next B</hook_context>\n\ncontinue A"]);
        check(Some(Intent::Drop), &["drop A", "移除b", "Drop A."]);
        check(Some(Intent::Rescue), &["continue last", "继续 LAST", "continue last, and be brief"]);
        check(Some(Intent::Vacant), &["continue D", "continue q", "drop Q"]);
    }

    #[test]
    fn prose_changes_nothing() {
        check(Some(Intent::Hint), &["continue a refactor of the parser", "drop A and B", "continue C now"]);
        check(None, &["next step is…", "Continue A/B testing", "drop DB tables", "next I want…", "continue on"]);
        check(None, &["Next A11y fixes", "continue A.rs", "continueA", "continue", "继续", "continue A's work"]);
        check(None, &["continue last week's work", "drop last", "please continue A", "/next A", "next Q please"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_bare_phrase_drops(message in "(<ide_a>|</ide_a>|drop|移除|next|继续|[ .。/AaB]|\\PC){0,8}") {
            if action(&message) == Some(Intent::Drop) {
                let words: String = typed(&message).unwrap().chars().filter(|c| c.is_alphanumeric()).collect();
                prop_assert!(words.chars().count() <= "dropA".len(), "{words}");
            }
        }
    }
}
