//! The files that a session last edited and the commands that it last ran.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::{Action, Activity, Command, End};
use crate::audit::runs;
use crate::redact;

const FILES: usize = 6;
const COMMANDS: usize = 5;
/// How many failures from before those commands are added.
const EARLIER_FAILURES: usize = 2;

/// About 200 tokens, redacted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trail {
    /// Newest first.
    edited: Vec<String>,
    /// Newest first.
    commands: Vec<TrailCommand>,
}

/// A command and how it ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct TrailCommand {
    command: String,
    /// Such as "ok" or "failed (exit 2)".
    ended: String,
}

impl Trail {
    pub fn of(activity: &Activity, root: &Path) -> Trail {
        let mut trail = Trail::default();
        let mut scripts = Vec::new();
        for step in activity.steps.iter().rev() {
            match &step.action {
                Action::Edit(file) if trail.edited.len() < FILES => {
                    let inside = activity.locate(&step.folder.join(file), root).map(|file| redact::line(&file, 80));
                    trail.edited.extend(inside.filter(|file| !trail.edited.contains(file)));
                }
                Action::Run(command) if !scripts.contains(&&command.script) => {
                    scripts.push(&command.script);
                    let has_failed = matches!(command.end, End::Exit(code) if code != 0);
                    if trail.commands.len() < COMMANDS + if has_failed { EARLIER_FAILURES } else { 0 } {
                        let line = redact::line(without_cd(&command.script, root), 80);
                        trail.commands.push(TrailCommand { command: line, ended: ended(command) });
                    }
                }
                _ => {}
            }
        }
        trail
    }

    /// Markdown lines with no heading; empty when there is no trail.
    pub fn render(&self) -> String {
        let mut lines = Vec::new();
        if !self.edited.is_empty() {
            lines.push(format!("Edited, newest first: {}", self.edited.join(", ")));
        }
        if !self.commands.is_empty() {
            lines.push("Ran, newest first:".into());
            lines.extend(self.commands.iter().map(|ran| format!("- `{}` {}", ran.command, ran.ended)));
        }
        lines.join("\n")
    }
}

/// `script` without a leading change to the project's root, which would take up its line.
fn without_cd<'a>(script: &'a str, root: &Path) -> &'a str {
    let cd = script.strip_prefix("cd ").and_then(|rest| rest.split_once(" && "));
    cd.filter(|(folder, _)| Path::new(folder.trim_matches(['"', '\''])) == root).map_or(script, |(_, rest)| rest)
}

fn ended(command: &Command) -> String {
    match command.end {
        End::Exit(0) | End::Unrecorded if runs::shows_failure(command) => "failed (by its output)".into(),
        End::Exit(0) => "ok".into(),
        End::Exit(code) => format!("failed (exit {code})"),
        End::Unrecorded => "ended".into(),
        End::Stopped => "interrupted".into(),
        End::Pending => "no result yet".into(),
    }
}
