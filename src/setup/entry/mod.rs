//! Our entries in a client's config, added to and removed from its text. Nothing here touches the disk.

pub mod json;
mod toml;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::host::Host;
use super::{PROGRAM, SERVER};

const BOM: &str = "\u{feff}";
const STORE_VARIABLE: &str = "CLEAR_RESUME_HOME";

/// Something of ours in a config file.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// The MCP server, in a JSON file that may have comments.
    Server(Shape),
    /// The MCP server, in Codex's TOML.
    TomlServer,
    /// The hooks that a file from `hooks/` defines.
    Hooks(&'static str),
}

/// How a client spells an MCP server.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Standard,
    Cursor,
    Vscode,
    Opencode,
    Zed,
}

impl Shape {
    /// The key of the object that holds the servers.
    fn table(self) -> &'static str {
        match self {
            Shape::Standard | Shape::Cursor => "mcpServers",
            Shape::Vscode => "servers",
            Shape::Opencode => "mcp",
            Shape::Zed => "context_servers",
        }
    }

    fn server(self, host: &Host) -> Value {
        let binary = &host.binary;
        let mut server = match self {
            Shape::Standard | Shape::Zed => json!({"command": binary, "args": ["serve"]}),
            // Cursor may start the server in the home folder.
            Shape::Cursor => json!({"command": binary, "args": ["serve", "--project", "${workspaceFolder}"]}),
            Shape::Vscode => json!({"type": "stdio", "command": binary, "args": ["serve"]}),
            Shape::Opencode => json!({"type": "local", "command": [binary, "serve"]}),
        };
        if let Some(store) = host.moved_store() {
            server[if matches!(self, Shape::Opencode) { "environment" } else { "env" }] =
                json!({STORE_VARIABLE: store});
        }
        server
    }
}

impl Entry {
    /// The command that this entry runs, if `text` holds it.
    pub fn command(self, text: &str, host: &Host) -> Result<Option<String>> {
        Ok(self.occupant(split_bom(text).1)?.filter(|command| is_ours(command, host)))
    }

    /// `text` with this entry present and current. Keys that the user added to it stay.
    pub fn add(self, text: &str, host: &Host) -> Result<String> {
        let (bom, text) = split_bom(text);
        let is_free = self.occupant(text)?.is_none_or(|command| is_ours(&command, host));
        ensure!(is_free, "another server there is already named {SERVER}");
        let added = match self {
            Entry::Server(shape) => json::merge(text, &json!({shape.table(): {SERVER: shape.server(host)}})),
            Entry::TomlServer => toml::add_server(text, host),
            Entry::Hooks(template) => json::add_hooks(text, template, &host.shell_word()),
        };
        Ok(bom.to_owned() + &added?)
    }

    /// `text` without this entry, and without what was made to hold it: emptied keys that `original` lacks.
    pub fn remove(self, text: &str, original: &str, host: &Host) -> Result<String> {
        if self.command(text, host)?.is_none() {
            return Ok(text.into());
        }
        let ((bom, text), (_, original)) = (split_bom(text), split_bom(original));
        let removed = match self {
            Entry::Server(shape) => json::remove_server(text, shape.table(), &json::read(original)?),
            Entry::TomlServer => toml::remove_server(text),
            Entry::Hooks(template) => json::remove_hooks(text, template, &json::read(original)?),
        };
        Ok(bom.to_owned() + &removed?)
    }

    /// The command of whatever stands in this entry's place; empty for a server that has none.
    fn occupant(self, text: &str) -> Result<Option<String>> {
        match self {
            Entry::Server(shape) => Ok(json::read(text)?[shape.table()].get(SERVER).map(|server| {
                let command = &server["command"];
                command.get(0).unwrap_or(command).as_str().unwrap_or_default().to_owned()
            })),
            Entry::TomlServer => toml::server_command(text),
            Entry::Hooks(_) => json::hook_command(text),
        }
    }
}

fn is_ours(command: &str, host: &Host) -> bool {
    command.contains(PROGRAM) || command == host.binary || command.starts_with(&host.shell_word())
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}
