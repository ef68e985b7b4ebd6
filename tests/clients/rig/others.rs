//! The agents other than Claude Code in the rig: a profile aimed at the scripted model, and one prompt at a time.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::model::{Reply, call};
use super::{Rig, installed};
use crate::support::{BIN, Ran, run, write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agent {
    Codex,
    Gemini,
    Copilot,
    Opencode,
    Cline,
}

impl Agent {
    /// Its name for `install --client`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Its model's call to one of our tools.
    pub fn call(self, tool: &str, input: Value) -> Reply {
        let prefix = match self {
            Agent::Codex => "mcp__handover__",
            Agent::Gemini => "mcp_handover_",
            Agent::Copilot => "handover-",
            Agent::Opencode => "handover_",
            Agent::Cline => "handover__",
        };
        call(&format!("{prefix}{tool}"), input)
    }

    /// Its model's call to its shell.
    pub fn shell(self, script: &str) -> Reply {
        match self {
            Agent::Codex => call("exec_command", json!({"cmd": script, "yield_time_ms": 30_000})),
            Agent::Gemini => call("run_shell_command", json!({"command": script})),
            Agent::Copilot | Agent::Opencode => call("bash", json!({"command": script, "description": "Run it"})),
            Agent::Cline => call("run_commands", json!({"commands": [script]})),
        }
    }

    /// Where it keeps its transcripts.
    pub fn sessions(self, rig: &Rig) -> PathBuf {
        rig.home.join(match self {
            Agent::Codex => ".codex/sessions",
            Agent::Gemini => ".gemini/tmp",
            Agent::Copilot => ".copilot/session-state",
            Agent::Opencode => ".local/share/opencode",
            Agent::Cline => ".cline/data/sessions",
        })
    }

    /// Signs in, and installs from a path that each client has to quote or escape correctly.
    pub fn set_up(self, rig: &Rig) {
        self.sign_in(rig);
        let binary = rig.root.join("潮 汐 \\ it's/clear-resume");
        fs::create_dir(binary.parent().unwrap()).unwrap();
        fs::copy(BIN, &binary).unwrap();
        run(rig.command(binary).args(["install", "--client", "claude-code", "--client", &self.name()]), "").ok();
    }

    /// Writes the profile of a user who has signed in, and has turned off reporting and updates.
    pub fn sign_in(self, rig: &Rig) {
        let api = format!("{}/v1", rig.model.url);
        match self {
            Agent::Codex => write(
                rig.home.join(".codex/config.toml"),
                format!(
                    "model = 'gpt-6-sol'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
                     sandbox_mode = 'danger-full-access'\nanalytics.enabled = false\nfeatures.plugins = false\n\n\
                     [model_providers.scripted]\nname = 'scripted'\nbase_url = '{api}'\nwire_api = 'responses'\n"
                ),
            ),
            Agent::Gemini => {
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                });
                write(rig.home.join(".gemini/settings.json"), settings.to_string());
                let trusted = json!({rig.project.to_str().unwrap(): "TRUST_FOLDER"});
                write(rig.home.join(".gemini/trustedFolders.json"), trusted.to_string());
            }
            Agent::Copilot => {}
            Agent::Opencode => {
                let provider = json!({
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": api, "apiKey": "dummy"},
                    "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
                });
                let config = json!({"model": "local/scripted", "autoupdate": false, "provider": {"local": provider}});
                write(rig.home.join(".config/opencode/opencode.json"), config.to_string());
            }
            Agent::Cline => {
                run(self.program(rig).args(["auth", "-p", "openai", "-k", "dummy", "-m", "scripted", "-b", &api]), "")
                    .ok();
            }
        }
    }

    /// Runs a new session for one prompt.
    #[track_caller]
    pub fn ask(self, rig: &Rig, prompt: &str) -> Ran {
        let ran = run(&mut self.one_prompt(rig, prompt), "");
        assert_eq!(ran.code, Some(0), "{ran:#?}");
        ran
    }

    /// A new session for one prompt, of a user who has approved our tools and trusted our hooks.
    pub fn one_prompt(self, rig: &Rig, prompt: &str) -> Command {
        let mut command = self.program(rig);
        command.args(match self {
            Agent::Codex => &["exec", "--dangerously-bypass-hook-trust"][..],
            Agent::Gemini => &["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p"],
            Agent::Copilot => &["--allow-all-tools", "-p"],
            Agent::Opencode => &["run"],
            Agent::Cline => &["--act", "--auto-approve", "true"],
        });
        command.arg(prompt);
        command
    }

    pub fn program(self, rig: &Rig) -> Command {
        let mut command = rig.command(installed(&match self {
            Agent::Copilot => "node_modules/@github/copilot-linux-x64/copilot".into(),
            Agent::Opencode => "node_modules/opencode-linux-x64/bin/opencode".into(),
            _ => format!("node_modules/.bin/{}", self.name()),
        }));
        let (url, api) = (&*rig.model.url, &*format!("{}/v1", rig.model.url));
        command.envs(match self {
            Agent::Codex => vec![],
            Agent::Gemini => vec![("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", "dummy")],
            Agent::Copilot => {
                vec![("COPILOT_OFFLINE", "true"), ("COPILOT_PROVIDER_BASE_URL", api), ("COPILOT_MODEL", "scripted")]
            }
            Agent::Opencode => vec![("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("npm_config_offline", "true")],
            // Without the last, it starts a daemon that outlives the test.
            Agent::Cline => vec![
                ("CLINE_NO_AUTO_UPDATE", "1"),
                ("CLINE_TELEMETRY_DISABLED", "1"),
                ("CLINE_SESSION_BACKEND_MODE", "local"),
            ],
        });
        command
    }
}
