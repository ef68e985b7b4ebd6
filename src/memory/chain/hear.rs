//! Takes a session's words and its plan into a chain.

use std::cell::OnceCell;
use std::collections::HashSet;

use chrono::{DateTime, Utc};

use super::item::{GIST, OPENING, UPHELD, Utterance, comparable, fingerprint, flatten, saying};
use super::{CarriedItem, CarriedKind, Chain, Hop, Retired};
use crate::activity::{Plan, Prompt, PromptKind, UNDATED};
use crate::memory::words::{self, Hand, Passage, RULE};
use crate::text::{self, units};
use crate::{note, redact};

/// How much of a plan is kept, in UTF-16 units.
const PLAN_UNITS: usize = 30_000;
/// How much of the opening task is kept. Its first [`GIST`] units are never cut.
const TASK_UNITS: usize = 4000;

/// A prompt, redacted and cut into passages once they are needed.
pub(super) struct Message<'a> {
    prompt: &'a Prompt,
    /// Whether it is the latest request, or follows it.
    is_latest: bool,
    now: DateTime<Utc>,
    parsed: OnceCell<(u32, Vec<Passage>)>,
}

/// A fingerprint of `prompt`, with its time.
pub(super) fn message(prompt: &Prompt) -> u32 {
    fingerprint(&format!("{} {}", prompt.at, redact::line(&prompt.text, 200)))
}

pub(super) fn messages(prompts: &[Prompt], now: DateTime<Utc>) -> Vec<Message<'_>> {
    let latest = words::latest_request(prompts);
    let message = |(at, prompt)| Message { prompt, is_latest: at >= latest, now, parsed: OnceCell::new() };
    prompts.iter().enumerate().map(message).collect()
}

/// `prompt`, redacted and without what has been retired.
pub fn unretired(prompt: &Prompt, retired: &Retired) -> String {
    let (text, message) = (redact::redact(&note::normalize(&prompt.text)).text, message(prompt));
    let is_retired = |passage: &Passage| retired.has(saying(message.into(), &flatten(&passage.text)));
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

/// The first line of a plan.
pub fn plan_title(plan: &str) -> &str {
    let first = plan.lines().map(|line| line.trim_start_matches(['#', ' '])).find(|line| !line.is_empty());
    first.unwrap_or_default().trim_start_matches("Plan: ")
}

impl Message<'_> {
    fn parsed(&self) -> &(u32, Vec<Passage>) {
        self.parsed.get_or_init(|| (message(self.prompt), words::passages(&redact::redact(&self.prompt.text).text)))
    }

    fn passages(&self) -> &[Passage] {
        &self.parsed().1
    }

    /// The words of each passage, and which saying of them this is.
    pub fn sayings(&self) -> impl Iterator<Item = (String, u64)> {
        self.passages().iter().map(|passage| flatten(&passage.text)).map(|text| {
            let saying = saying(self.parsed().0.into(), &text);
            (text, saying)
        })
    }

    /// The model's question, if this message leans on it.
    fn asked(&self) -> Option<String> {
        let answer = self.prompt.question.as_deref()?;
        words::question(answer, &self.prompt.text)?;
        words::question(&redact::redact(answer).text, &self.prompt.text)
    }

    fn item(&self, part: usize, kind: CarriedKind, weight: i8, said: Utterance) -> CarriedItem {
        let Passage { text, heading, .. } = &self.passages()[part];
        let at = if self.prompt.at == UNDATED { self.now } else { self.prompt.at };
        let asked = if part == 0 { self.asked() } else { None };
        let said = Utterance { message: self.parsed().0, part: part as u32, heading: heading.clone(), asked, ..said };
        CarriedItem { said: Some(said), ..CarriedItem::new(kind, text, at, weight) }
    }

    /// What is carried of it.
    fn items(&self, is_task: bool) -> Vec<CarriedItem> {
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
        let item = |(part, passage): (usize, &Passage)| {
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

    /// The passages that hold `pieces`, which are comparable, if it has them all in that order.
    fn quoted(&self, pieces: &[String]) -> Option<Vec<usize>> {
        let (mut whole, mut spans, mut heading) = (String::new(), Vec::new(), None);
        for passage in self.passages() {
            let start = whole.len();
            let new_heading = passage.heading.as_ref().filter(|_| heading != passage.heading.as_ref());
            heading = passage.heading.as_ref();
            new_heading.into_iter().chain([&passage.text]).for_each(|text| whole += &bare(text));
            spans.push(start..whole.len());
        }
        let (mut parts, mut from) = (Vec::new(), 0);
        for piece in pieces {
            let start = from + whole[from..].find(piece)?;
            from = start + piece.len() - 1;
            parts.extend((0..spans.len()).filter(|at| spans[*at].start < from && start + 1 < spans[*at].end));
        }
        parts.dedup();
        Some(parts)
    }
}

/// The words of `text`, each between spaces of its own, so that a search finds whole words whatever lies between them.
fn bare(text: &str) -> String {
    let plain = comparable(text).replace('\'', "");
    let words = plain.split(|c: char| !c.is_alphanumeric()).flat_map(|word| word.split_inclusive(text::is_cjk));
    words.map(|word| format!(" {word} ")).collect()
}

impl Chain {
    /// Takes in the messages from `new` on, and the session's plan.
    pub(super) fn hear(&mut self, messages: &[Message], new: usize, hop: &Hop) {
        let is_substance = |message: &Message| !words::only_points(&message.prompt.text);
        let first = messages[new..].iter().position(is_substance).map(|at| new + at);
        if messages[new..].iter().any(|it| is_substance(it) && !words::asks_to_save(&it.prompt.text)) {
            self.move_on(messages);
        }
        let has_task = self.items.iter().any(|item| item.kind.is_users() || item.kind == CarriedKind::Plan);
        let task = first.filter(|at| !has_task && hop.plan.is_none_or(|plan| plan.at >= messages[*at].prompt.at));
        let mut plan = hop.plan;
        for (at, message) in messages.iter().enumerate().skip(new) {
            plan.take_if(|plan| plan.at < message.prompt.at).into_iter().for_each(|plan| self.approve(plan, hop));
            for item in message.items(task == Some(at)) {
                self.say(item, self.items.len(), hop.retired);
            }
        }
        plan.into_iter().for_each(|plan| self.approve(plan, hop));
    }

    /// The user has spoken since the last save: lets go of what was carried only for being recent.
    fn move_on(&mut self, messages: &[Message]) {
        let latest: Vec<_> = messages.iter().filter(|it| it.is_latest).map(|it| it.parsed().0).collect();
        let hop = self.hop;
        self.items.retain_mut(|item| {
            let Some(said) = item.said.as_mut().filter(|said| !latest.contains(&said.message)) else { return true };
            let was_latest = std::mem::take(&mut said.is_latest);
            !(said.is_passing && (was_latest || item.hop != hop))
        });
    }

    /// Removes what an earlier draft took from turns that have since been rewound.
    pub(super) fn omit_rewound(&mut self, hop: &Hop) {
        let live: HashSet<_> = hop.prompts.iter().map(message).collect();
        let is_rewound = |item: &CarriedItem| match &item.said {
            Some(said) => !live.contains(&said.message),
            None => item.kind == CarriedKind::Plan && hop.plan.is_none(),
        };
        self.items.retain(|item| item.hop != self.hop || !is_rewound(item));
    }

    /// Puts `item` at `place`, instead of any earlier saying of its words: the last tells what they override.
    fn say(&mut self, mut item: CarriedItem, mut place: usize, retired: &Retired) {
        if let Some(at) = self.items.iter().position(|old| old.repeats(&item)) {
            if self.items[at].kind == CarriedKind::Task || self.items[at].at > item.at {
                return;
            }
            let old = self.items.remove(at);
            place -= usize::from(at < place);
            item.weight = item.weight.max(old.weight);
            item.said.iter_mut().for_each(|said| said.is_passing &= old.said.as_ref().is_some_and(|it| it.is_passing));
        }
        if !retired.has(item.saying()) {
            self.add(place, item);
        }
    }

    /// Carries `plan` in place of any earlier one.
    fn approve(&mut self, plan: &Plan, hop: &Hop) {
        let whole = redact::redact(&note::normalize(&plan.text)).text;
        let file = plan.file.as_ref().map(|file| format!(" (in {})", redact::line(&file.to_string_lossy(), 200)));
        let words = text::line(plan_title(&whole), 120) + &file.unwrap_or_default();
        let item = CarriedItem::new(CarriedKind::Plan, &words, plan.at, OPENING);
        let kept = text::prefix(&whole, PLAN_UNITS);
        let whole = kept.to_owned() + if kept.len() < whole.len() { "\n[cut]" } else { "" };
        if !hop.retired.has(item.saying()) && !self.items.iter().any(|old| old.saying() == item.saying()) {
            self.items.retain(|old| old.kind != CarriedKind::Plan);
            self.add(self.items.len(), CarriedItem { plan: Some(whole), ..item });
        }
    }

    /// Ranks first the user's words that `quote` is from, or else says why not.
    ///
    /// Whole sentences are carried, so that no quotation can leave out a "never".
    pub(super) fn uphold(&mut self, quote: &str, messages: &[Message], retired: &Retired) -> Option<String> {
        let quote = redact::redact(quote).text.replace("...", "…");
        let pieces: Vec<_> = quote.split('…').map(bare).filter(|piece| !piece.is_empty()).collect();
        if quote.trim().is_empty() {
            return None;
        }
        let refuse = |why| Some(format!("Not carried as the user's: \"{}\" {why}.", text::line(&quote, 200)));
        let found = |message| Some((message, Message::quoted(message, &pieces).filter(|parts| !parts.is_empty())?));
        let mut sayings = Vec::new();
        if let Some((message, parts)) = messages.iter().rev().find_map(found) {
            if words::only_points(&message.prompt.text) && message.asked().is_none() {
                return refuse("means nothing without its question");
            }
            for item in parts.into_iter().map(|part| message.item(part, CarriedKind::Said, 0, Utterance::default())) {
                let order = |item: &CarriedItem| (item.at, item.said.as_ref().map(|said| said.part));
                let place = self.items.iter().rposition(|old| order(old) <= order(&item)).map_or(0, |at| at + 1);
                if !self.items.iter().any(|old| old.saying() == item.saying()) {
                    self.say(item.clone(), place, retired);
                }
                sayings.extend(self.items.iter().find(|old| old.repeats(&item)).map(CarriedItem::saying));
            }
            if sayings.is_empty() {
                return refuse("was retired, and the user has not said it again");
            }
        } else {
            // An earlier session's words: the quotation is a part of one item, or spans several.
            let whole = pieces.concat();
            let matches = |item: &&CarriedItem| {
                let text = bare(&item.text);
                let is_within = !pieces.is_empty() && pieces.iter().all(|piece| text.contains(piece));
                item.kind.is_users() && (is_within || text.len() > 12 && whole.contains(&text))
            };
            let found: Vec<_> = self.items.iter().filter(matches).collect();
            let covered: String = found.iter().map(|item| bare(&item.text)).collect();
            if found.is_empty() || !pieces.iter().all(|piece| covered.contains(piece)) {
                return refuse("is not in their messages. Quote them exactly, or put it in the note");
            }
            sayings.extend(found.into_iter().map(CarriedItem::saying));
        }
        for item in self.items.iter_mut().filter(|item| sayings.contains(&item.saying())) {
            item.weight = item.weight.max(UPHELD);
            item.said.iter_mut().for_each(|said| said.is_passing = false);
        }
        None
    }
}
