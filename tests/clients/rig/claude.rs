//! Claude Code in the rig: its scratch profile, and ways to start it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::headless::Headless;
use super::terminal::Terminal;
use super::{Rig, installed};
use crate::support::{BIN, files, run, write};

const DUMMY_KEY: &str = "a-dummy-that-only-the-scripted-model-sees";

pub fn environment(rig: &Rig) -> [(&'static str, String); 4] {
    [
        ("CLAUDE_CONFIG_DIR", rig.claude_config().display().to_string()),
        ("ANTHROPIC_BASE_URL", rig.model.url.clone()),
        ("ANTHROPIC_API_KEY", DUMMY_KEY.into()),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
    ]
}

/// Answers the questions of a first run.
pub fn write_profile(rig: &Rig) {
    let profile = json!({
        "hasCompletedOnboarding": true,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [&DUMMY_KEY[DUMMY_KEY.len() - 20..]], "rejected": []},
        "projects": {rig.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
    });
    write(rig.claude_config().join(".claude.json"), profile.to_string());
}

impl Rig {
    pub fn claude_config(&self) -> PathBuf {
        self.home.join(".claude")
    }

    pub fn claude(&self, args: &[&str]) -> Command {
        let mut command = self.command(installed("node_modules/.bin/claude"));
        command.args(args);
        command
    }

    /// Installs the plugin as a user would. Each option is `name=value`.
    pub fn install(&self, options: &[&str]) {
        let options = options.iter().flat_map(|option| ["--config", option]);
        run(self.command(BIN).args(["install", "--client", "claude-code"]).args(options), "").ok();
    }

    /// The summary of every handover in the store.
    pub fn handovers(&self) -> Vec<Value> {
        self.cli(&["list", "--all", "--json"]).json().as_array().unwrap().clone()
    }

    /// A window that speaks stream-json.
    pub fn headless(&self, args: &[&str]) -> Headless {
        Headless::start(self.claude(args))
    }

    /// A window with the terminal UI, ready for input. It asks before any tool that is not approved.
    pub fn terminal(&self, args: &[&str]) -> Terminal {
        let terminal = Terminal::start(self.claude(&["--permission-mode", "manual"]).args(args));
        terminal.wait_for("❯");
        terminal
    }

    /// Every transcript that Claude Code has written, subagents' included.
    pub fn transcripts(&self) -> Vec<PathBuf> {
        let mut all = files(&self.claude_config().join("projects"));
        all.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        all
    }
}
