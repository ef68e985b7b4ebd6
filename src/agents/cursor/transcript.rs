//! Reads the transcript that Cursor writes. It has no results and no times, so no command in it is evidence.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::activity::{Collector, End, Event};
use crate::agents::prompt;
use crate::agents::rows::calls::{self, CallKeys, Purpose, Sieve};
use crate::agents::rows::json::{self, Content, ContentBlock, Key, Text, decode};
use crate::agents::rows::{Rows, TranscriptReader, holds};

pub const READER: TranscriptReader = TranscriptReader {
    client: "Cursor",
    recognises: |opening| opening.starts_with(b"{\"role\":") && holds(opening, &["\"message\""]),
    read,
    usages: |_, _| Ok(Box::new(std::iter::empty())),
};

const CALLS: CallKeys =
    CallKeys { name: "\"name\"", script: "\"command\"", folder: "\"working_directory\"", file: "\"path\"", purpose };

fn purpose(tool: &str) -> Option<Purpose> {
    match tool {
        "Shell" => Some(Purpose::Shell),
        "Write" | "StrReplace" | "Delete" | "ApplyPatch" => Some(Purpose::Editor),
        _ => None,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CursorRow<'a> {
    #[serde(borrow)]
    message: Option<Box<CursorRow<'a>>>,
    content: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CursorInput<'a> {
    #[serde(borrow)]
    command: Text<'a>,
    working_directory: Text<'a>,
    #[serde(alias = "file_path")]
    path: Text<'a>,
}

fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    if collector.since().is_some() {
        return Ok(());
    }
    let (role, sieve) = (Key::new("\"role\""), Sieve::new(&CALLS, PathBuf::new()));
    Rows::open(path, u64::MAX)?.each(collector, |rows, row, collector| {
        let bytes = rows.bytes(row)?;
        let is_users = &*role.value(bytes) == "user";
        let is_wanted = is_users || sieve.sift(bytes, collector) || collector.wants_answer();
        let Some(message) =
            Some(bytes).filter(|_| is_wanted).and_then(json::parse::<CursorRow>).and_then(|row| row.message)
        else {
            return Ok(());
        };
        let text = message.content.text();
        if is_users {
            let typed = prompt::element(&text, "user_query");
            collector.take_all(None, typed.map(|typed| Event::Prompt(prompt::words(typed).unwrap_or_default())));
        } else {
            collector.take_all(None, message.content.blocks.iter().rev().flat_map(|call| steps(call, &sieve)));
            collector.take(None, Event::Answer(text.into_owned()));
        }
        Ok(())
    })
}

fn steps(call: &ContentBlock, sieve: &Sieve) -> Vec<Event> {
    let input: CursorInput = decode(call.input);
    match purpose(&call.name) {
        Some(Purpose::Shell) => {
            vec![calls::run(&input.command, End::Pending, "", sieve.folder(&input.working_directory))]
        }
        Some(_) if input.path.is_empty() => sieve.patch(&decode::<Text>(call.input)),
        Some(_) => Vec::from_iter(sieve.edit(&input.path)),
        None => Vec::new(),
    }
}
