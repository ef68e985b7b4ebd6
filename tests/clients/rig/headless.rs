//! Drives one headless Claude Code process over stream-json.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use clear_resume::internals::process;
use serde_json::{Value, json};

use super::{PATIENCE, wait_for};

/// Dropping it kills the client, as closing its terminal would.
pub struct Headless {
    child: Child,
    lines: Receiver<String>,
    /// Everything the client printed up to the latest result.
    pub events: Vec<Value>,
}

impl Headless {
    pub fn start(mut claude: Command) -> Self {
        claude.args(["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
        let mut child = process::own_group(&mut claude).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Headless { child, lines, events: Vec::new() }
    }

    /// Sends a prompt or a slash command, and returns the `result` event of its turn.
    #[track_caller]
    pub fn send(&mut self, prompt: &str) -> Value {
        let message = json!({"type": "user", "message": {"role": "user", "content": prompt}});
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
        self.result()
    }

    /// The next `result` event.
    #[track_caller]
    pub fn result(&mut self) -> Value {
        loop {
            let line = self.lines.recv_timeout(PATIENCE);
            let line = line.unwrap_or_else(|error| panic!("no result ({error}) after {:#?}", self.events.last()));
            let event: Value = serde_json::from_str(&line).unwrap();
            self.events.push(event.clone());
            if event["type"] == "result" {
                return event;
            }
        }
    }

    /// Ends the input and waits for the client to exit by itself, so that its last hooks run.
    pub fn close(mut self) {
        drop(self.child.stdin.take());
        wait_for(|| self.child.try_wait().unwrap(), || "the client to exit".into());
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        process::kill(&mut self.child);
    }
}
