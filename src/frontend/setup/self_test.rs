//! Proof that this binary works as clients will run it: a save, an audit and a load over MCP, in a scratch store.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::STORE_VARIABLE;
use super::host::Host;
use crate::system::process;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(30);
const NEXT_ACTION: &str = "Say that the self-test came through.";

/// Returns what was shown to work.
pub fn run(host: &Host) -> Result<&'static str> {
    let scratch = tempfile::tempdir().context("cannot make a scratch folder")?;
    let project = scratch.path().join("project");
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("src/present.rs"), "")?;

    let mut command = Command::new(&host.binary);
    // The user's settings could send the note to a remote, or give it to an open window.
    for name in host.variables.keys().filter(|name| name.to_str().is_some_and(is_setting)) {
        command.env_remove(name);
    }
    command.arg("serve").current_dir(&project).env(STORE_VARIABLE, scratch.path().join("store"));
    let mut server = Probe::start(&mut command)?;

    let body = format!("# Self-test\n\n## State\nEdited `src/present.rs`.\n\n## Next action\n{NEXT_ACTION}\n");
    server.expect("save_handover", json!({"body": body}), "1 verified")?;
    server.expect("audit_claim", json!({"claim": "Edited `src/absent.rs`."}), "1 refuted")?;
    server.expect("load", json!({"handover": "Self-test"}), NEXT_ACTION)?;
    Ok("saved, audited and loaded a note over MCP, in a scratch store")
}

fn is_setting(variable: &str) -> bool {
    variable.starts_with("CLEAR_RESUME_") || variable.starts_with("CLAUDE_")
}

/// A running `serve`, which is killed when this is dropped.
struct Probe {
    child: Child,
    replies: Receiver<String>,
    last_id: u32,
}

impl Probe {
    fn start(command: &mut Command) -> Result<Probe> {
        let command = process::own_group(command).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot start the server")?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut server = Probe { child, replies, last_id: 0 };
        let client = json!({"name": "self-test", "version": env!("CARGO_PKG_VERSION")});
        server.ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))?;
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    /// Calls a tool whose reply must hold `wanted`.
    fn expect(&mut self, tool: &str, arguments: Value, wanted: &str) -> Result<()> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let said = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(result["isError"] != true && said.contains(wanted), "{tool} answered: {}", text::line(said, 500));
        Ok(())
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        loop {
            let line = self.replies.recv_timeout(PATIENCE).with_context(|| format!("no reply to {method}"))?;
            let mut reply: Value = serde_json::from_str(&line)?;
            if reply["id"] == self.last_id {
                ensure!(reply["error"].is_null(), "{method} failed: {}", reply["error"]);
                return Ok(reply["result"].take());
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{message}").context("the server has stopped")
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        process::kill(&mut self.child);
    }
}
