//! Codex, Gemini CLI and Cline CLI in the rig: a profile aimed at the scripted model, and one prompt at a time.

use serde_json::json;

use super::{Rig, installed};
use crate::support::{Ran, run, write};

/// An agent other than Claude Code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Agent {
    Codex,
    Gemini,
    Cline,
}

impl Agent {
    /// Its program, and its name for `install --client`.
    pub fn name(self) -> &'static str {
        match self {
            Agent::Codex => "codex",
            Agent::Gemini => "gemini",
            Agent::Cline => "cline",
        }
    }

    /// What its model calls one of our tools.
    pub fn tool(self, name: &str) -> String {
        match self {
            Agent::Codex => format!("mcp__handover.{name}"),
            Agent::Gemini => format!("mcp_handover_{name}"),
            Agent::Cline => format!("handover__{name}"),
        }
    }

    /// Writes the profile of a user who has signed in, and has turned off reporting and updates.
    pub fn sign_in(self, rig: &Rig) {
        let api = format!("{}/v1", rig.model.url);
        match self {
            Agent::Codex => write(
                rig.home.join(".codex/config.toml"),
                format!(
                    "model = 'scripted'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
                     analytics.enabled = false\nfeatures.plugins = false\n\n\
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
            Agent::Cline => drop(self.run(rig, &["auth", "-p", "openai", "-k", "dummy", "-m", "scripted", "-b", &api])),
        }
    }

    /// Runs a new session for one prompt, as a user would who has approved our tools and trusted our hooks.
    #[track_caller]
    pub fn ask(self, rig: &Rig, prompt: &str) -> Ran {
        match self {
            Agent::Codex => self.run(rig, &["exec", "--dangerously-bypass-hook-trust", prompt]),
            Agent::Gemini => self.run(rig, &["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt]),
            Agent::Cline => self.run(rig, &["--act", "--auto-approve", "true", prompt]),
        }
    }

    #[track_caller]
    fn run(self, rig: &Rig, args: &[&str]) -> Ran {
        let mut command = rig.command(installed(&format!("node_modules/.bin/{}", self.name())));
        command.envs([("GOOGLE_GEMINI_BASE_URL", &*rig.model.url), ("GEMINI_API_KEY", "dummy")]);
        command.envs([("CLINE_NO_AUTO_UPDATE", "1"), ("CLINE_TELEMETRY_DISABLED", "1")]);
        // Otherwise Cline starts a daemon that outlives the test.
        command.env("CLINE_SESSION_BACKEND_MODE", "local");
        let ran = run(command.args(args), "");
        assert_eq!(ran.code, Some(0), "{ran:#?}");
        ran
    }
}
