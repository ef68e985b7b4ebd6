//! The file that web mode puts in a repository: a note under front matter whose values are JSON strings.

use std::path::Path;

use chrono::{DateTime, SecondsFormat, Utc};

use crate::handover::slot::Slot;
use crate::handover::{Handover, Id, Mode};
use crate::note;

/// The largest file that is read: a note and its front matter.
pub const MAX_BYTES: usize = note::MAX_BYTES + 4096;

/// What a file says of itself. Anyone may have written it, and a verdict in it is not even read.
#[derive(Debug, Default, PartialEq)]
pub struct File {
    pub title: Option<String>,
    pub created: Option<DateTime<Utc>>,
    /// Its id and slot in the store that saved it.
    pub id: Option<Id>,
    pub slot: Option<Slot>,
    pub mode: Mode,
    pub body: String,
}

/// The note alone, with the paths of its checkout and of the `home` folder taken out.
pub fn render(Handover { card, body, .. }: &Handover, home: Option<&Path>) -> String {
    let public = |text: &str| {
        let text = shorten(text, &card.place.root, ".");
        home.map_or(text.clone(), |home| shorten(&text, home, "~"))
    };
    let fields = [
        ("title", public(&card.title)),
        ("created", card.saved_at.to_rfc3339_opts(SecondsFormat::Millis, true)),
        ("branch", card.branch.clone().unwrap_or_default()),
        ("id", card.id.to_string()),
        ("slot", card.slot.to_string()),
        ("mode", if card.mode == Mode::Passphrase { "passphrase" } else { "clear" }.into()),
    ];
    let lines = fields.map(|(name, value)| format!("{name}: {}\n", serde_json::Value::from(value)));
    format!("---\n{}---\n\n{}\n", lines.concat(), public(body))
}

/// `text` with `short` wherever a path starts with `folder`.
fn shorten(text: &str, folder: &Path, short: &str) -> String {
    if folder.parent().is_none() {
        return text.to_owned();
    }
    let native = folder.to_string_lossy();
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    [native.to_string(), native.replace('\\', "/")].iter().fold(text.to_owned(), |text, folder| {
        let (mut out, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(folder.as_str()) {
            let end = at + folder.len();
            let starts_a_path = !text[..at].ends_with(|c| is_name(c) || c == '.');
            if starts_a_path && !text[end..].trim_start_matches('.').starts_with(is_name) {
                out.extend([&text[done..at], short]);
                done = end;
            }
        }
        out + &text[done..]
    })
}

/// Reads our file or the Node plugin's. With no front matter, all of it is the note.
pub fn parse(text: &str) -> File {
    let text = note::normalize(text);
    let Some((head, body)) = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) else {
        return File { body: text, ..File::default() };
    };
    let field = |name: &str| {
        let value = head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?.trim();
        Some(serde_json::from_str::<String>(value).unwrap_or_else(|_| value.to_owned()))
    };
    File {
        title: field("title"),
        created: field("created").and_then(|date| DateTime::parse_from_rfc3339(&date).ok()).map(|date| date.to_utc()),
        id: field("id").and_then(|id| id.parse().ok()),
        slot: field("slot").and_then(|slot| slot.parse().ok()),
        mode: if field("mode").as_deref() == Some("passphrase") { Mode::Passphrase } else { Mode::Clear },
        body: body.trim_start_matches('\n').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folder_names_are_shortened() {
        let short = |text| shorten(text, Path::new("/app"), ".");
        assert_eq!(short("`/app/src/a.rs` in /app, 见/app/b"), "`./src/a.rs` in ., 见./b");
        for text in ["src/app/a.rs", "./app/a.rs", "/apple", "/app.js", "https://example.com/app"] {
            assert_eq!(short(text), text);
        }
    }

    #[test]
    fn reads_the_node_plugins_file_and_a_bare_note() {
        let file = parse("\u{feff}---\r\ntitle: \"Axis: \\\"m\\\"\"\r\ncreated: \"soon\"\r\n---\r\n\r\n# Axis\r\n");
        assert_eq!(file, File { title: Some("Axis: \"m\"".into()), body: "# Axis".into(), ..File::default() });
        assert_eq!(parse("# Axis\n---\nmore\n").body, "# Axis\n---\nmore");
    }
}
