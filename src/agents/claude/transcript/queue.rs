//! Finds messages that were typed during a turn, where the queue's own rows are their only trace, as in older clients.

use std::collections::VecDeque;

use super::wire::Line;
use crate::agents::prompt;
use crate::text::prefix;

/// How many later messages are looked through for a copy, and how much of each, in UTF-16 units.
const MOST_LATER: usize = 32;
const COMPARED: usize = 2000;

/// What a scan from the end has seen of the queue.
#[derive(Default)]
pub(super) struct Queue {
    /// Whether the queue was next emptied into a prompt of its own (`dequeue`), or back into the input box (`popAll`).
    was_emptied: bool,
    /// The latest first.
    later: VecDeque<String>,
}

impl Queue {
    /// Notes a message that has a row of its own.
    pub fn saw(&mut self, message: &str) {
        self.later.truncate(MOST_LATER);
        self.later.push_front(prefix(message.trim(), COMPARED).to_owned());
    }

    /// The user's words in a `queue-operation` row, unless they were taken back or have a row of their own.
    pub fn words(&mut self, line: &Line) -> Option<String> {
        if &*line.operation != "enqueue" {
            self.was_emptied = &*line.operation != "remove";
            return None;
        }
        let text = line.content.text();
        let start = prefix(text.trim(), COMPARED);
        let is_elsewhere = self.was_emptied || self.later.iter().any(|later| later == start);
        prompt::words(&text).filter(|words| !is_elsewhere && !words.starts_with("{\"") && !words.starts_with('!'))
    }
}
