//! Our entries in a client's config, added to and removed from its text. Nothing here touches the disk.

pub mod json;
mod toml;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{PROGRAM, SERVER, STORE_VARIABLE};
use crate::agents::config::{Entry, Spelling};
use crate::system::host::Host;

const BOM: &str = "\u{feff}";

impl Spelling {
    fn for_host(self, host: &Host) -> Value {
        let mut server = (self.server)(&host.binary);
        if let Some(store) = host.moved_store() {
            server[self.variables] = json!({STORE_VARIABLE: store});
        }
        json!({self.table: {SERVER: server}})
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
        ensure!(is_free || !matches!(self, Entry::Script(_)), "that file is not ours");
        ensure!(is_free, "another server there is already named {SERVER}");
        let added = match self {
            Entry::Server(spelling) => json::merge(text, &spelling.for_host(host)),
            Entry::Script(write) => Ok(write(host)),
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
            Entry::Server(spelling) => json::remove_server(text, spelling.table, &json::read(original)?),
            Entry::Script(_) => Ok(String::new()),
            Entry::TomlServer => toml::remove_server(text),
            Entry::Hooks(template) => json::remove_hooks(text, template, &host.shell_word(), &json::read(original)?),
        };
        Ok(bom.to_owned() + &removed?)
    }

    /// The command of whatever stands in this entry's place; empty for a server that has none.
    fn occupant(self, text: &str, host: &Host) -> Result<Option<String>> {
        match self {
            Entry::Server(spelling) => Ok(json::read(text)?[spelling.table].get(SERVER).map(|server| {
                let command = &server["command"];
                command.get(0).unwrap_or(command).as_str().unwrap_or_default().to_owned()
            })),
            Entry::Script(_) => {
                let command = text.lines().find(|line| line.contains("--client")).unwrap_or_default();
                Ok((!text.is_empty()).then(|| command.into()))
            }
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

    use super::*;
    use crate::system::host::System;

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
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_entry_goes_in_once_and_out_again_and_the_rest_stays(text in document(), is_server: bool) {
            let host = Host::imagined(System::Windows, r"C:\潮 汐\renamed.exe");
            let hooks = Entry::Hooks(include_str!("../../../../hooks/cursor.json"));
            let entry = if is_server { Entry::STANDARD } else { hooks };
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
