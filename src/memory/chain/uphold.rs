//! Checks a rule that the saving model names against the user's own words, and ranks those first.
//!
//! Whole sentences are carried, so that no quotation can leave out a "never".

use super::item::{UPHELD, Utterance, comparable};
use super::message::Message;
use super::{CarriedItem, CarriedKind, Chain, Retired};
use crate::memory::words;
use crate::{redact, text};

/// An earlier item that is shorter than this, once bare, could lie inside a quotation by chance.
const TELLING_BYTES: usize = 12;

impl Chain {
    /// Ranks first the user's words that `quote` is from, or else says why not.
    pub(super) fn uphold(&mut self, quote: &str, messages: &[Message], retired: &Retired) -> Option<String> {
        let quote = Some(redact::redact(quote).text.replace("...", "…")).filter(|quote| !quote.trim().is_empty())?;
        let pieces: Vec<_> = quote.split('…').map(bare).filter(|piece| !piece.is_empty()).collect();
        let source = |message| Some((message, quoted(message, &pieces).filter(|parts| !parts.is_empty())?));
        let found = match messages.iter().rev().find_map(source) {
            Some((message, parts)) => self.take(message, parts, retired),
            None => self.inherited(&pieces),
        };
        let sayings = match found {
            Ok(sayings) => sayings,
            Err(why) => return Some(format!("Not carried as the user's: \"{}\" {why}.", text::line(&quote, 200))),
        };
        for item in self.items.iter_mut().filter(|item| sayings.contains(&item.saying())) {
            item.weight = item.weight.max(UPHELD);
            item.said.iter_mut().for_each(|said| said.is_passing = false);
        }
        None
    }

    /// Takes in those `parts` of a message of this session, if they were left out, and gives their sayings.
    fn take(&mut self, message: &Message, parts: Vec<usize>, retired: &Retired) -> Result<Vec<u64>, &'static str> {
        if words::only_points(&message.prompt.text) && message.asked().is_none() {
            return Err("means nothing without its question");
        }
        let order = |item: &CarriedItem| (item.at, item.said.as_ref().map(|said| said.part));
        let mut sayings = Vec::new();
        for item in parts.into_iter().map(|part| message.item(part, CarriedKind::Said, 0, Utterance::default())) {
            if !self.items.iter().any(|old| old.saying() == item.saying()) {
                let place = self.items.iter().rposition(|old| order(old) <= order(&item)).map_or(0, |at| at + 1);
                self.say(item.clone(), place, retired);
            }
            sayings.extend(self.items.iter().find(|old| old.repeats(&item)).map(CarriedItem::saying));
        }
        if sayings.is_empty() { Err("was retired, and the user has not said it again") } else { Ok(sayings) }
    }

    /// The sayings of earlier sessions that hold all of `pieces`: as a part of one item, or across several.
    fn inherited(&self, pieces: &[String]) -> Result<Vec<u64>, &'static str> {
        let whole = pieces.concat();
        let words = |item: &CarriedItem| item.heading().into_iter().chain([&item.text]).map(|it| bare(it)).collect();
        let overlaps = |(_, words): &(_, String)| {
            pieces.iter().any(|piece| words.contains(piece)) || words.len() > TELLING_BYTES && whole.contains(words)
        };
        let users = self.items.iter().filter(|item| item.kind.is_users());
        let (sayings, covered): (Vec<_>, String) = users.map(|it| (it.saying(), words(it))).filter(overlaps).unzip();
        match !sayings.is_empty() && pieces.iter().all(|piece| covered.contains(piece)) {
            true => Ok(sayings),
            false => Err("is not in their messages. Quote them exactly, or put it in the note"),
        }
    }
}

/// The passages of `message` that hold `pieces`, which are comparable, if it has them all in that order.
fn quoted(message: &Message, pieces: &[String]) -> Option<Vec<usize>> {
    let (mut whole, mut spans, mut heading) = (String::new(), Vec::new(), None);
    for passage in message.passages() {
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

/// The words of `text`, each between spaces of its own, so that a search finds whole words whatever lies between them.
fn bare(text: &str) -> String {
    let plain = comparable(text).replace('\'', "");
    let words = plain.split(|c: char| !c.is_alphanumeric()).flat_map(|word| word.split_inclusive(text::is_cjk));
    words.map(|word| format!(" {word} ")).collect()
}
