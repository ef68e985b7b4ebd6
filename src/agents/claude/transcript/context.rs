//! The size of the main conversation's context, as each reply reports it.

use std::io;
use std::path::Path;

use super::keys::is_bookkeeping;
use super::wire::Line;
use crate::activity::{Event, Usage};
use crate::agents::rows::json::Key;
use crate::agents::rows::{Events, Rows};

pub(super) fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    let marks = ["\"usage\"", "\"compact_boundary\"", "\"isCompactSummary\""].map(Key::new);
    let result = Key::new("\"tool_use_id\"");
    // Each block of a reply is a line, and repeats the reply's id and usage.
    let mut later_id = String::new();
    let event = move |bytes: &[u8]| {
        let line = Some(bytes).filter(|bytes| marks.iter().any(|mark| mark.is_in(bytes))).and_then(Line::parse)?;
        if !line.is_sidechain && (&*line.subtype == "compact_boundary" || line.is_compact_summary) {
            return Some(Event::Compaction);
        }
        let is_new = line.message.id.is_empty() || *line.message.id != later_id;
        let usage = line.message.usage.as_ref().filter(|_| line.is_reply() && is_new)?;
        let parts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let tokens = Some(parts.into_iter().flatten().fold(0, u64::saturating_add)).filter(|tokens| *tokens > 0)?;
        later_id = line.message.id.to_owned();
        Some(Event::Usage(Usage { tokens, window: None }))
    };
    Ok(Rows::open(path, reach)?.events(move |head| !is_bookkeeping(head) && !result.is_in(head), event))
}
