//! Our entries in a client's config, added to and removed from its text. Nothing here touches the disk.

pub mod json;
mod toml;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::host::Host;
use super::{PROGRAM, SERVER, STORE_VARIABLE};

const BOM: &str = "\u{feff}";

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
        Ok(self.occupant(split_bom(text).1, host)?.filter(|command| is_ours(command, host)))
    }

    /// `text` with this entry present and current. Keys that the user added to it stay.
    pub fn add(self, text: &str, host: &Host) -> Result<String> {
        let (bom, text) = split_bom(text);
        let is_free = self.occupant(text, host)?.is_none_or(|command| is_ours(&command, host));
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
            Entry::Hooks(template) => json::remove_hooks(text, template, &host.shell_word(), &json::read(original)?),
        };
        Ok(bom.to_owned() + &removed?)
    }

    /// The command of whatever stands in this entry's place; empty for a server that has none.
    fn occupant(self, text: &str, host: &Host) -> Result<Option<String>> {
        match self {
            Entry::Server(shape) => Ok(json::read(text)?[shape.table()].get(SERVER).map(|server| {
                let command = &server["command"];
                command.get(0).unwrap_or(command).as_str().unwrap_or_default().to_owned()
            })),
            Entry::TomlServer => toml::server_command(text),
            Entry::Hooks(_) => json::hook_command(text, &host.shell_word()),
        }
    }
}

fn is_ours(command: &str, host: &Host) -> bool {
    command.contains(PROGRAM) || command == host.binary || command.starts_with(&(host.shell_word() + " "))
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::frontend::setup::host::System;

    /// A JSON object from a few keys that we use too, with comments, trailing commas and either line end.
    fn document() -> impl Strategy<Value = String> {
        let gap = || prop::sample::select(&["", " ", "\n", "\r\n\t", " /* 潮 */\n", " // why\n"][..]);
        let object = move |value: BoxedStrategy<String>| {
            let key = prop::sample::select(&["mcpServers", "hooks", "sessionStart", "version", "command", "潮"][..]);
            let fields = prop::collection::btree_map(key, (gap(), value, gap()), 0..4);
            (fields, any::<bool>(), gap()).prop_map(|(fields, has_comma, end)| {
                let fields: Vec<_> =
                    fields.iter().map(|(key, (a, value, b))| format!("{a}\"{key}\":{value}{b}")).collect();
                format!("{{{}{}{end}}}", fields.join(","), if has_comma && !fields.is_empty() { "," } else { "" })
            })
        };
        let leaf = prop::sample::select(&["{}", "{}", "[]", "1", "null", r#""\u6f6e \\""#][..]).prop_map(str::to_owned);
        let value = leaf.prop_recursive(
            3,
            12,
            3,
            move |inner| prop_oneof![3 => object(inner.clone()), 1 => inner.prop_map(|item| format!("[{item}]"))],
        );
        object(value.boxed())
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_entry_goes_in_once_and_out_again_and_the_rest_stays(text in document(), is_server: bool) {
            let host = Host::imagined(System::Windows, r"C:\潮 汐\renamed.exe");
            let hooks = Entry::Hooks(include_str!("../../../../hooks/cursor.json"));
            let entry = if is_server { Entry::Server(Shape::Standard) } else { hooks };
            let added = match entry.add(&text, &host) {
                Ok(added) => added,
                Err(error) => {
                    prop_assert!(error.to_string().contains(" is not a"), "{error:#}");
                    return Ok(());
                }
            };
            prop_assert!(entry.command(&added, &host).unwrap().is_some_and(|command| command.contains("renamed")));
            prop_assert_eq!(&entry.add(&added, &host).unwrap(), &added);
            let removed = entry.remove(&added, &text, &host).unwrap();
            prop_assert_eq!(json::read(&removed).unwrap(), json::read(&text).unwrap());
            for comment in ["/* 潮 */", "// why"] {
                prop_assert_eq!(added.matches(comment).count(), text.matches(comment).count());
                prop_assert_eq!(removed.matches(comment).count(), text.matches(comment).count(), "{}", removed);
            }
        }
    }
}
