//! Writes transcripts in Claude Code's format. `tests/clients/memory.rs` reads ones that the client itself wrote.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::{Value, json};

/// One clock for all transcripts, so that lines are dated in the order in which a test writes them.
static SECONDS: AtomicI64 = AtomicI64::new(1_750_000_000);

#[derive(Clone)]
pub struct Transcript {
    folder: PathBuf,
    is_subagent: bool,
    /// Whether lines get the real time.
    is_live: bool,
    pub text: String,
}

impl Transcript {
    pub fn new(folder: &Path) -> Self {
        Transcript { folder: folder.to_owned(), is_subagent: false, is_live: false, text: String::new() }
    }

    pub fn of_subagent(folder: &Path) -> Self {
        Transcript { is_subagent: true, ..Transcript::new(folder) }
    }

    /// Dates the lines that follow by the real clock.
    pub fn now(self) -> Self {
        Transcript { is_live: true, ..self }
    }

    fn line(mut self, kind: &str, content: Value) -> Self {
        let at = chrono::DateTime::from_timestamp(SECONDS.fetch_add(1, Ordering::Relaxed), 0);
        let at = if self.is_live { Some(chrono::Utc::now()) } else { at };
        let message = json!({ "role": kind, "content": content });
        let line = json!({
            "type": kind, "message": message, "timestamp": at, "cwd": self.folder, "isSidechain": self.is_subagent,
        });
        self.text += &format!("{line}\n");
        self
    }

    pub fn user(self, text: &str) -> Self {
        self.line("user", text.into())
    }

    pub fn answer(self, text: &str) -> Self {
        self.line("assistant", json!([{ "type": "text", "text": text }]))
    }

    /// A call whose result is not yet written.
    pub fn start(self, tool: &str, input: Value) -> Self {
        let id = self.text.len().to_string();
        self.line("assistant", json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]))
    }

    pub fn call(self, tool: &str, input: Value, result: &str, is_error: bool) -> Self {
        let id = self.text.len().to_string();
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error }]);
        self.start(tool, input).line("user", result)
    }

    pub fn run(self, command: &str, exit: i32, output: &str) -> Self {
        let result = if exit == 0 { output.to_owned() } else { format!("Exit code {exit}\n{output}") };
        self.call("Bash", json!({ "command": command }), &result, exit != 0)
    }

    pub fn edit(self, file: &str) -> Self {
        let input = json!({ "file_path": self.folder.join(file) });
        self.call("Edit", input, "The file has been updated.", false)
    }

    pub fn write(&self, path: impl AsRef<Path>) {
        super::write(path, &self.text);
    }
}
