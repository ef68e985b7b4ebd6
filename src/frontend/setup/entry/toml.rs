//! Edits to Codex's `config.toml` that leave the rest of the text as it is.

use anyhow::{Context, Result, anyhow};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, TomlError, value};

use crate::frontend::setup::{Host, SERVER, STORE_VARIABLE};

const TABLE: &str = "mcp_servers";

pub fn server_command(text: &str) -> Result<Option<String>> {
    let document = parse(text)?;
    let server = document.get(TABLE).and_then(|servers| servers.get(SERVER));
    Ok(server.map(|server| server.get("command").and_then(Item::as_str).unwrap_or_default().to_owned()))
}

pub fn add_server(text: &str, host: &Host) -> Result<String> {
    edit(text, |document| {
        let server = table(table(document.as_table_mut(), TABLE)?, SERVER)?;
        set(server, "command", &host.binary);
        server.entry("args").or_insert(value(Array::from_iter(["serve"])));
        if let Some(store) = host.moved_store() {
            set(table(server, "env")?, STORE_VARIABLE, store);
        }
        Ok(())
    })
}

pub fn remove_server(text: &str) -> Result<String> {
    edit(text, |document| {
        table(document.as_table_mut(), TABLE)?.remove(SERVER);
        Ok(())
    })
}

fn edit(text: &str, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<String> {
    let mut document = parse(text)?;
    let unedited = document.to_string();
    change(&mut document)?;
    let edited = document.to_string();
    // The library writes LF only.
    Ok(match edited {
        _ if edited == unedited => text.to_owned(),
        _ if text.contains("\r\n") => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => edited,
    })
}

/// The error names the line without quoting it, as it may hold a secret.
fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: TomlError| {
        let line = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
        anyhow!("it is not valid TOML: {} on line {}", error.message(), line + 1)
    })
}

/// The table under `key`, made if need be. A new one shows a header only while it holds values.
fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("{key} is not a table"))
}

fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    if table.get(key).and_then(Item::as_str) != Some(text) {
        table.insert(key, value(text));
    }
}
