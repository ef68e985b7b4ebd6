//! The table of clients, and which of them is calling.

use std::fmt;

use clap::ValueEnum;

use super::hook::{HookEvent, Hooks};
use super::profile::Profile;
use super::{claude, claude_desktop, cline, codex, copilot, cursor, gemini, opencode, vscode, windsurf, zed};

/// A program that runs our server, and perhaps our hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    Cursor,
    Cline,
    Codex,
    Gemini,
    Copilot,
    Vscode,
    Opencode,
    Zed,
    Windsurf,
    ClaudeDesktop,
}

impl Client {
    pub fn profile(self) -> &'static Profile {
        match self {
            Client::ClaudeCode => &claude::profile::PROFILE,
            Client::Cursor => &cursor::profile::PROFILE,
            Client::Cline => &cline::profile::PROFILE,
            Client::Codex => &codex::profile::PROFILE,
            Client::Gemini => &gemini::profile::PROFILE,
            Client::Copilot => &copilot::profile::PROFILE,
            Client::Vscode => &vscode::PROFILE,
            Client::Opencode => &opencode::profile::PROFILE,
            Client::Zed => &zed::PROFILE,
            Client::Windsurf => &windsurf::PROFILE,
            Client::ClaudeDesktop => &claude_desktop::PROFILE,
        }
    }

    pub fn all() -> impl Iterator<Item = Client> {
        Client::value_variants().iter().copied()
    }

    /// The client that runs a hook. Some run hooks that were written for another, so the event beats `--client`.
    pub fn of_hook(flag: Option<&str>, event: &HookEvent) -> Option<Client> {
        let sent_it = |client: &Client| client.profile().hooks.is_some_and(|hooks| (hooks.recognises)(event, flag));
        Client::all().find(sent_it).or_else(|| match flag {
            Some(name) => Client::from_str(name, false).ok(),
            None => Some(Client::ClaudeCode),
        })
    }

    /// The client that gave the server this name.
    pub fn of_server(name: &str) -> Option<Client> {
        let name = name.to_lowercase();
        Client::all().find(|client| client.profile().mark.is_some_and(|mark| name.contains(mark)))
    }
}

impl Profile {
    pub fn of(client: Option<Client>) -> &'static Profile {
        client.map_or(&Profile::UNKNOWN, Client::profile)
    }

    /// How its hooks behave. `is_current` is false for a config that 0.1.0 wrote.
    pub fn hooks(&self, is_current: bool) -> &'static Hooks {
        let hooks = self.hooks.unwrap_or(&Hooks::UNKNOWN);
        hooks.outdated.filter(|_| !is_current).unwrap_or(hooks)
    }
}

/// Its name for `--client`.
impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no client is hidden").get_name())
    }
}
