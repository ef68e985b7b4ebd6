//! One of the user's messages, as the items that are carried of it.

use std::cell::OnceCell;

use chrono::{DateTime, Utc};

use super::item::{GIST, OPENING, Utterance, fingerprint, flatten, saying};
use super::{CarriedItem, CarriedKind, Retired};
use crate::activity::{Prompt, PromptKind, UNDATED};
use crate::memory::words::{self, Excerpt, Hand, RULE};
use crate::text::units;
use crate::{note, redact};

/// How much of the opening task is kept. Its first [`GIST`] units are never cut.
const TASK_UNITS: usize = 4000;

/// A prompt, redacted and cut into passages once they are needed.
pub(super) struct Message<'a> {
    pub prompt: &'a Prompt,
    /// Whether it is the latest request, or follows it.
    pub is_latest: bool,
    now: DateTime<Utc>,
    parsed: OnceCell<(u32, Vec<Excerpt>)>,
}

/// A fingerprint of `prompt`, with its time.
pub(super) fn occasion(prompt: &Prompt) -> u32 {
    fingerprint(&format!("{} {}", prompt.at, redact::line(&prompt.text, 200)))
}

pub(super) fn messages(prompts: &[Prompt], now: DateTime<Utc>) -> Vec<Message<'_>> {
    let latest = words::latest_request(prompts);
    let message = |(at, prompt)| Message { prompt, is_latest: at >= latest, now, parsed: OnceCell::new() };
    prompts.iter().enumerate().map(message).collect()
}

/// `prompt`, redacted and without what has been retired.
pub fn unretired(prompt: &Prompt, retired: &Retired) -> String {
    let (text, message) = (redact::redact(&note::normalize(&prompt.text)).text, occasion(prompt));
    let is_retired = |passage: &Excerpt| retired.has(saying(message.into(), &flatten(&passage.text)));
    let passages = words::passages(&text);
    if !passages.iter().any(is_retired) {
        return text;
    }
    let mut lines: Vec<&str> = Vec::new();
    for passage in passages.iter().filter(|passage| !is_retired(passage)) {
        lines.extend(passage.heading.as_deref().filter(|heading| !lines.contains(heading)));
        lines.push(&passage.text);
    }
    lines.join("\n")
}

impl Message<'_> {
    fn parsed(&self) -> &(u32, Vec<Excerpt>) {
        self.parsed.get_or_init(|| {
            let text = redact::redact(&self.prompt.text).text;
            let passages = match self.prompt.kind {
                // The model's question and the user's answer stand or fall together.
                PromptKind::Choice => vec![Excerpt { text: flatten(&text), heading: None, hand: Hand::Typed }],
                _ => words::passages(&text),
            };
            (occasion(self.prompt), passages)
        })
    }

    pub fn occasion(&self) -> u32 {
        self.parsed().0
    }

    pub fn passages(&self) -> &[Excerpt] {
        &self.parsed().1
    }

    /// The words of each passage, and which saying of them this is.
    pub fn sayings(&self) -> impl Iterator<Item = (String, u64)> {
        self.passages().iter().map(|passage| flatten(&passage.text)).map(|text| {
            let saying = saying(self.occasion().into(), &text);
            (text, saying)
        })
    }

    /// The model's question, if this message leans on it.
    pub fn asked(&self) -> Option<String> {
        let answer = self.prompt.question.as_deref()?;
        words::question(answer, &self.prompt.text)?;
        words::question(&redact::redact(answer).text, &self.prompt.text)
    }

    pub fn item(&self, part: usize, kind: CarriedKind, weight: i8, said: Utterance) -> CarriedItem {
        let Excerpt { text, heading, .. } = &self.passages()[part];
        let at = if self.prompt.at == UNDATED { self.now } else { self.prompt.at };
        let asked = if part == 0 { self.asked() } else { None };
        let said = Utterance { message: self.occasion(), part: part as u32, heading: heading.clone(), asked, ..said };
        CarriedItem { said: Some(said), ..CarriedItem::new(kind, text, at, weight) }
    }

    /// What is carried of it.
    pub fn items(&self, is_task: bool) -> Vec<CarriedItem> {
        let Prompt { text, kind, .. } = self.prompt;
        let is_latest = self.is_latest && !is_task && !words::asks_to_save(text);
        if words::only_points(text) {
            let is_choice = !words::is_filler(text);
            let said = Utterance { is_latest, is_passing: !is_choice, ..Utterance::default() };
            let is_carried = (is_choice || is_latest) && self.asked().is_some();
            let parts = (0..self.passages().len()).filter(|_| is_carried);
            return parts.map(|part| self.item(part, CarriedKind::Said, 2, said.clone())).collect();
        }
        let mut used = 0;
        let last = self.passages().len().saturating_sub(1);
        let item = |(part, passage): (usize, &Excerpt)| {
            // The words around a paste are at its two ends.
            let is_head = used < GIST && used + units(&passage.text) < GIST * 3 / 2 || part == 0;
            let is_gist = is_head || part == last && passage.hand <= Hand::Beside;
            used += units(&passage.text);
            let standing = words::standing(passage, self.prompt);
            if is_task && (is_gist || used <= TASK_UNITS && passage.hand != Hand::Pasted) {
                let weight = if is_gist { OPENING } else { standing.unwrap_or(0) };
                return Some(self.item(part, CarriedKind::Task, weight, Utterance::default()));
            }
            // The work that follows a queued message is the turn's own, so it does not show that the message was met.
            let is_open = is_gist && (is_latest || *kind == PromptKind::Queued && passage.hand != Hand::Pasted);
            let weight = standing.max(is_open.then_some(RULE + 1))?;
            let said = Utterance { is_latest: is_latest && is_gist, is_passing: standing.is_none(), ..<_>::default() };
            Some(self.item(part, CarriedKind::Said, weight, said))
        };
        self.passages().iter().enumerate().filter_map(item).collect()
    }
}
