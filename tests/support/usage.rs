//! Transcript lines that report the size of the context, shaped as Claude Code writes them.

use std::io::Write;

use serde_json::{Value, json};

use super::agent::Window;

/// A reply of the main conversation. Its id is made from its size.
pub fn reply(tokens: u64) -> Value {
    let usage = json!({"input_tokens": 10, "cache_creation_input_tokens": 90, "cache_read_input_tokens": tokens - 100});
    let content = json!([{"type": "text", "text": "Working."}]);
    let message = json!({"id": format!("msg_{tokens}"), "model": "claude", "content": content, "usage": usage});
    json!({"type": "assistant", "isSidechain": false, "message": message})
}

pub fn subagent_reply(tokens: u64) -> Value {
    let mut line = reply(tokens);
    line["isSidechain"] = json!(true);
    line
}

/// What the client writes in place of a reply, after an API error.
pub fn synthetic_reply(tokens: u64) -> Value {
    let mut line = reply(tokens);
    line["message"]["model"] = json!("<synthetic>");
    line
}

pub fn compaction() -> Value {
    json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": "auto"}})
}

impl Window<'_> {
    /// Adds lines to the session's transcript.
    pub fn record(&self, lines: impl IntoIterator<Item = Value>) {
        let mut file = std::fs::File::options().create(true).append(true).open(self.transcript()).unwrap();
        lines.into_iter().for_each(|line| writeln!(file, "{line}").unwrap());
    }
}
