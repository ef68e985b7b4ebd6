//! The two things that a client does with the binary: run it as a hook, and talk to it as a server.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{BIN, Sandbox, run};

/// A live process that stands for a Claude Code window, and the session in it.
pub struct Window<'a> {
    sandbox: &'a Sandbox,
    process: Option<Child>,
    pub folder: PathBuf,
    pub env: Vec<(&'static str, String)>,
    sessions: usize,
}

/// What a hook printed.
#[derive(Debug)]
pub struct Said(pub Value);

impl Said {
    pub fn model(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    pub fn user(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or_default()
    }

    pub fn is_nothing(&self) -> bool {
        self.0.is_null()
    }
}

/// Runs a hook, which must exit 0 and print one JSON object or nothing.
#[track_caller]
pub fn hook(command: &mut Command, input: impl AsRef<[u8]>) -> Said {
    let ran = run(command, input);
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    Said(if ran.out.is_empty() { Value::Null } else { ran.json() })
}

impl Sandbox {
    pub fn window(&self) -> Window<'_> {
        // It lives until its input closes.
        let mut idle = self.command("git");
        let process = idle.arg("stripspace").stdin(Stdio::piped()).spawn().unwrap();
        let mut window = self.own_window();
        window.process = Some(process);
        window
    }

    /// The test itself as a window, which makes it the parent of the servers that it starts.
    pub fn own_window(&self) -> Window<'_> {
        Window { sandbox: self, process: None, folder: self.project.clone(), env: Vec::new(), sessions: 0 }
    }

    /// Saves a note from a terminal, and returns its summary.
    #[track_caller]
    pub fn save(&self, note: &str, args: &[&str]) -> Value {
        serde_json::from_str(&run(self.command(BIN).args(["save", "--json"]).args(args), note).ok()).unwrap()
    }

    /// Each handover as "slot title status", sorted.
    #[track_caller]
    pub fn statuses(&self) -> Vec<String> {
        let ran = self.cli(&["list", "--all", "--json"]);
        assert_eq!(ran.err, "");
        let row = |it: &Value| ["slot", "title", "status"].map(|key| it[key].as_str().unwrap()).join(" ");
        let mut rows: Vec<_> = ran.json().as_array().unwrap().iter().map(row).collect();
        rows.sort();
        rows
    }

    /// The file of a waiting handover.
    pub fn record(&self, summary: &Value) -> PathBuf {
        self.store().join(format!("store/waiting/{}.json", summary["id"].as_str().unwrap()))
    }

    /// Moves a waiting handover's date into the past.
    pub fn age(&self, summary: &Value, hours: i64) {
        let mut record: Value = serde_json::from_slice(&std::fs::read(self.record(summary)).unwrap()).unwrap();
        record["card"]["saved_at"] = json!(chrono::Utc::now() - chrono::TimeDelta::hours(hours));
        super::write(self.record(summary), record.to_string());
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.store().join("store/local/errors.log")).unwrap_or_default()
    }

    pub fn server(&self) -> Server {
        Server::start(self.command(BIN).arg("serve"))
    }
}

impl Window<'_> {
    pub fn pid(&self) -> u32 {
        self.process.as_ref().map_or(std::process::id(), Child::id)
    }

    pub fn session(&self) -> String {
        format!("session-{}-{}", self.pid(), self.sessions)
    }

    pub fn transcript(&self) -> PathBuf {
        self.sandbox.root.join(self.session() + ".jsonl")
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.folder = folder.to_owned();
        self
    }

    /// The binary as this window's child.
    pub fn command(&self) -> Command {
        let mut command = self.sandbox.command(BIN);
        command.current_dir(&self.folder).env("CLAUDE_PID", self.pid().to_string()).envs(self.env.clone());
        command
    }

    pub fn payload(&self, name: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.session().into();
        fields["transcript_path"] = json!(self.transcript());
        fields["cwd"] = json!(self.folder);
        fields.to_string()
    }

    #[track_caller]
    pub fn event(&self, name: &str, fields: Value) -> Said {
        hook(self.command().arg("hook"), self.payload(name, fields))
    }

    /// Moves to a new session with no start event.
    pub fn skip_start(&mut self) {
        self.sessions += 1;
    }

    #[track_caller]
    pub fn start(&mut self, source: &str) -> Said {
        if source != "compact" && source != "resume" {
            self.skip_start();
        }
        self.event("SessionStart", json!({ "source": source }))
    }

    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> Said {
        self.event("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    #[track_caller]
    pub fn stop(&self) -> Said {
        self.event("Stop", json!({ "stop_hook_active": false }))
    }

    /// Saves a note through this window's shell tool, and returns its summary.
    #[track_caller]
    pub fn save(&self, note: &str, args: &[&str]) -> Value {
        run(self.command().args(["save", "--json"]).args(args), note).json()
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            process.wait().unwrap();
        }
    }
}

/// A running server that has been initialized.
pub struct Server {
    pub process: Child,
    replies: BufReader<ChildStdout>,
    pub info: Value,
}

impl Server {
    pub fn start(command: &mut Command) -> Server {
        Server::start_for("test", command)
    }

    /// `client` is the name that the client gives itself.
    pub fn start_for(client: &str, command: &mut Command) -> Server {
        let mut server = Server::spawn(command);
        let client = json!({ "name": client, "version": "0" });
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.info = server.request("initialize", hello)["result"].take();
        server
    }

    /// Starts it and says nothing yet.
    pub fn spawn(command: &mut Command) -> Server {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Server { replies: BufReader::new(process.stdout.take().unwrap()), process, info: Value::Null }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string() + "\n";
        self.process.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
        std::iter::repeat_with(|| self.receive()).find(|message| message["method"].is_null()).unwrap()
    }

    /// The next reply or notification.
    pub fn receive(&mut self) -> Value {
        let mut message = String::new();
        self.replies.read_line(&mut message).unwrap();
        serde_json::from_str(&message).unwrap()
    }

    /// A tool's text, as `Err` if it is an error result.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}
