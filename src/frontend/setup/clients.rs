//! The table of clients: which files each reads, and what goes into them.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::config_file::ConfigFile;
use super::entry::{Entry, Shape};
use super::host::{Host, System};

const STANDARD: Entry = Entry::Server(Shape::Standard);
const CODEX_HOOKS: Entry = Entry::Hooks(include_str!("../../../hooks/codex.json"));
const CURSOR_HOOKS: Entry = Entry::Hooks(include_str!("../../../hooks/cursor.json"));
const GEMINI_HOOKS: Entry = Entry::Hooks(include_str!("../../../hooks/gemini.json"));

/// A client that `install` knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    Cursor,
    Cline,
    Codex,
    Gemini,
    Vscode,
    Opencode,
    Zed,
    Windsurf,
    ClaudeDesktop,
}

/// One form of a client, such as its command line or its editor extension.
struct Edition {
    /// Exists if this edition has been used.
    folder: PathBuf,
    files: Vec<ConfigFile>,
}

fn edition(folder: PathBuf, files: &[(&str, &'static [Entry])]) -> Edition {
    let files = files.iter().map(|&(name, entries)| ConfigFile { path: folder.join(name), entries }).collect();
    Edition { folder, files }
}

impl Client {
    /// The usual edition comes first.
    fn editions(self, host: &Host) -> Vec<Edition> {
        let vscode = host.app_config().join("Code/User");
        // These follow the custom on Linux and Windows, and treat macOS as Linux.
        let unix_like = if host.system == System::MacOs { host.home.join(".config") } else { host.app_config() };
        match self {
            // Claude Code edits its own files, through `claude plugin`.
            Client::ClaudeCode => vec![],
            Client::Cursor => vec![edition(
                host.home.join(".cursor"),
                &[("mcp.json", &[Entry::Server(Shape::Cursor)]), ("hooks.json", &[CURSOR_HOOKS])],
            )],
            Client::Cline => vec![
                edition(host.folder("CLINE_DIR", ".cline"), &[("data/settings/cline_mcp_settings.json", &[STANDARD])]),
                edition(
                    vscode.join("globalStorage/saoudrizwan.claude-dev"),
                    &[("settings/cline_mcp_settings.json", &[STANDARD])],
                ),
            ],
            Client::Codex => vec![edition(
                host.folder("CODEX_HOME", ".codex"),
                &[("config.toml", &[Entry::TomlServer]), ("hooks.json", &[CODEX_HOOKS])],
            )],
            Client::Gemini => vec![edition(
                host.folder("GEMINI_CLI_HOME", "").join(".gemini"),
                &[("settings.json", &[STANDARD, GEMINI_HOOKS])],
            )],
            Client::Vscode => vec![edition(vscode, &[("mcp.json", &[Entry::Server(Shape::Vscode)])])],
            Client::Opencode => {
                let folder = host.xdg_config().join("opencode");
                let name = ["opencode.json", "opencode.jsonc"].into_iter().find(|name| folder.join(name).exists());
                vec![edition(folder, &[(name.unwrap_or("opencode.json"), &[Entry::Server(Shape::Opencode)])])]
            }
            Client::Zed => vec![edition(unix_like.join("zed"), &[("settings.json", &[Entry::Server(Shape::Zed)])])],
            Client::Windsurf => [host.home.join(".codeium/windsurf"), unix_like.join("devin")]
                .map(|folder| edition(folder, &[("mcp_config.json", &[STANDARD])]))
                .into(),
            Client::ClaudeDesktop => std::iter::once(host.app_config().join("Claude"))
                .chain(packaged_claude(&host.folder("LOCALAPPDATA", "AppData/Local")))
                .map(|folder| edition(folder, &[("claude_desktop_config.json", &[STANDARD])]))
                .collect(),
        }
    }

    /// How a handover reaches a session there.
    pub(super) fn usage(self) -> &'static str {
        match self {
            Client::ClaudeCode | Client::Codex | Client::Gemini => "a handover loads as a session starts",
            _ => "to load a handover, ask for it or say \"continue A\"",
        }
    }

    /// What only the user can see to.
    pub(super) fn condition(self) -> Option<&'static str> {
        match self {
            Client::Codex => Some("Codex skips hooks until you trust them: start it and open /hooks"),
            Client::Gemini => Some("Gemini starts the server only in folders that you have told it to trust"),
            Client::ClaudeDesktop => Some("it has no project, so name the folder when you ask"),
            _ => None,
        }
    }

    pub(super) fn all() -> impl Iterator<Item = Client> {
        Client::value_variants().iter().copied()
    }

    /// Whether one of its settings folders exists.
    pub(super) fn is_present(self, host: &Host) -> bool {
        self.editions(host).iter().any(|edition| edition.folder.exists())
    }

    /// The files of each edition that has been used, else those of the usual one.
    pub(super) fn files(self, host: &Host) -> Vec<ConfigFile> {
        let mut editions = self.editions(host);
        if self.is_present(host) {
            editions.retain(|edition| edition.folder.exists());
        } else {
            editions.truncate(1);
        }
        editions.into_iter().flat_map(|edition| edition.files).collect()
    }
}

/// The settings folders of Claude Desktop's Windows Store packages.
fn packaged_claude(local_app_data: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let packages = local_app_data.join("Packages").read_dir().into_iter().flatten().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming/Claude"))
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no client is hidden").get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_follow_the_system() {
        for (client, system, path) in [
            (Client::Vscode, System::Linux, ".config/Code/User/mcp.json"),
            (Client::Vscode, System::MacOs, "Library/Application Support/Code/User/mcp.json"),
            (Client::Vscode, System::Windows, "AppData/Roaming/Code/User/mcp.json"),
            (Client::Zed, System::MacOs, ".config/zed/settings.json"),
            (Client::Zed, System::Windows, "AppData/Roaming/zed/settings.json"),
            (Client::Opencode, System::Windows, ".config/opencode/opencode.json"),
            (Client::ClaudeDesktop, System::MacOs, "Library/Application Support/Claude/claude_desktop_config.json"),
            (Client::ClaudeDesktop, System::Windows, "AppData/Roaming/Claude/claude_desktop_config.json"),
        ] {
            let host = Host::imagined(system, "clear-resume");
            assert_eq!(client.files(&host)[0].path, host.home.join(path), "{client} on {system:?}");
        }
    }
}
