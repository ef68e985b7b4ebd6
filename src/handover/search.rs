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

impl Query {
    pub fn new(query: &str) -> Query {
        let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
        Query { whole: words.join(" "), words }
    }

    /// The line that matches best, if the title, the note and what it carries have every word between them.
    pub fn snippet(&self, handover: &Handover) -> Option<String> {
        let carried = handover.chain.items().map(|item| &*item.text);
        let texts: Vec<_> = [&*handover.body].into_iter().chain(carried).chain([&*handover.card.title]).collect();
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
