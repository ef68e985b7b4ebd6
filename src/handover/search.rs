//! Finding words in a handover.

use super::Handover;
use crate::text;

/// The length of a snippet, and how much of it may come before the match, in characters.
const SNIPPET: usize = 160;
const LEAD: usize = 50;

/// Words that must all be there, in any case and any order.
pub struct Query {
    whole: String,
    words: Vec<String>,
}

/// A Bloom filter of every three and four bytes in a row that a search could find in a handover.
pub struct Grams(pub [u8; Grams::BYTES]);

/// The bits that the [`Grams`] of every match have.
pub struct GramProbe(Vec<usize>);

impl Grams {
    pub const BYTES: usize = 1024;

    pub fn of(handover: &Handover) -> Grams {
        let mut bits = [0; Grams::BYTES];
        searched(handover).for_each(|text| each_gram(&text.to_lowercase(), |bit| bits[bit / 8] |= 1 << (bit % 8)));
        Grams(bits)
    }
}

impl GramProbe {
    /// Whether the words are too short to rule anything out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_be_in(&self, grams: &[u8]) -> bool {
        self.0.iter().all(|bit| grams[bit / 8] & 1 << (bit % 8) != 0)
    }
}

fn searched(handover: &Handover) -> impl Iterator<Item = &str> {
    let carried = handover.chain.items().map(|item| &*item.text);
    [&*handover.body].into_iter().chain(carried).chain([&*handover.card.title])
}

fn each_gram(text: &str, mut found: impl FnMut(usize)) {
    for word in text.split_ascii_whitespace() {
        for gram in word.as_bytes().windows(3).chain(word.as_bytes().windows(4)) {
            let number = gram.iter().fold(0_u32, |number, byte| number << 8 | u32::from(*byte));
            found((number.wrapping_mul(0x9e37_79b1) >> 16) as usize % (8 * Grams::BYTES));
        }
    }
}

impl Query {
    pub fn new(query: &str) -> Query {
        let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
        Query { whole: words.join(" "), words }
    }

    pub fn probe(&self) -> GramProbe {
        let mut bits = Vec::new();
        each_gram(&self.whole, |bit| bits.push(bit));
        GramProbe(bits)
    }

    /// The line that matches best, if the title, the note and what it carries have every word between them.
    pub fn snippet(&self, handover: &Handover) -> Option<String> {
        let texts: Vec<_> = searched(handover).collect();
        let lower: Vec<_> = texts.iter().map(|text| text.to_lowercase()).collect();
        if !self.words.iter().all(|word| lower.iter().any(|text| text.contains(word))) {
            return None;
        }
        let lines = texts.iter().zip(&lower).flat_map(|(text, lower)| text.lines().zip(lower.lines()));
        let score = |(_, lower): &(&str, &str)| {
            let words = self.words.iter().filter(|word| lower.contains(*word)).count();
            std::cmp::Reverse((words, lower.contains(&self.whole), !lower.starts_with('#')))
        };
        let (line, lower) = lines.min_by_key(score)?;
        let at = self.words.iter().filter_map(|word| lower.find(word)).min().unwrap_or_default();
        let skipped = if line.chars().count() > SNIPPET { lower[..at].chars().count().saturating_sub(LEAD) } else { 0 };
        let shown: String = line.chars().skip(skipped).collect();
        let shown = text::line(shown.trim_start_matches(['#', '-', '*', ' ']), SNIPPET);
        Some(if skipped > 0 { format!("…{shown}") } else { shown })
    }
}
