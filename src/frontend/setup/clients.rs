//! A client as `install` sees it: whether it is here, and which of its files to edit.

use super::config_file::ConfigFile;
use crate::agents::Client;
use crate::agents::hook::Loads;
use crate::system::host::Host;

impl Client {
    /// How a handover reaches a session there.
    pub(super) fn usage(self) -> &'static str {
        match self.profile().hooks(true).loads {
            Loads::AtStart => "a handover loads as a session starts",
            Loads::WithFirstPrompt => "a handover loads with a session's first prompt",
            Loads::Never => "to load a handover, ask for it or say \"continue A\"",
        }
    }

    /// Whether one of its settings folders exists.
    pub(super) fn is_present(self, host: &Host) -> bool {
        (self.profile().editions)(host).iter().any(|edition| edition.folder.exists())
    }

    /// The files of each edition that has been used, else those of the usual one.
    pub(super) fn files(self, host: &Host) -> Vec<ConfigFile> {
        let mut editions = (self.profile().editions)(host);
        if self.is_present(host) {
            editions.retain(|edition| edition.folder.exists());
        } else {
            editions.truncate(1);
        }
        let files = editions.into_iter().flat_map(|edition| edition.files);
        files.map(|(path, entries)| ConfigFile { path, entries }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::host::System;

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
