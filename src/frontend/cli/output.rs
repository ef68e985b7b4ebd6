//! Printing a command's result: JSON for scripts, or text with colour on a terminal.

use std::io::{Write, stdout};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

use crate::app::variable;
use crate::render::columns::Terminal;
use crate::render::load::RULE;

/// The starts of lines that stand out in a report.
const EMPHASIS: &[(&str, AnsiColor)] = &[
    ("Audit: incomplete", AnsiColor::Yellow),
    ("Changed since the save:", AnsiColor::Yellow),
    ("Audit: failed", AnsiColor::Red),
    ("Audit: warnings", AnsiColor::Yellow),
    ("Audit: passed", AnsiColor::Green),
    ("- refuted", AnsiColor::Red),
    ("- too few uncertainties", AnsiColor::Red),
    ("- warning", AnsiColor::Yellow),
    ("- verified", AnsiColor::Green),
    ("WARNING", AnsiColor::Red),
    ("problem ", AnsiColor::Red),
    ("warning ", AnsiColor::Yellow),
];

/// How results are printed.
#[derive(Clone, Copy, Debug)]
pub struct Printer {
    pub json: bool,
}

impl Printer {
    /// Prints `value` with `--json`, and otherwise what `text` gives.
    pub fn show(self, value: impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.show_verbatim(value, || if self.terminal().has_colour { paint(&text()) } else { text() })
    }

    /// The same, for text that is all someone else's.
    pub fn show_verbatim(self, value: impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let shown =
            if self.json { crate::text::printable_json(&serde_json::to_string_pretty(&value)?) } else { text() };
        let mut stdout = anstream::AutoStream::always(stdout().lock());
        stdout.write_all(format!("{}\n", shown.trim_end()).as_bytes())?;
        Ok(stdout.flush()?)
    }

    /// A pipe has no width, unless `COLUMNS` gives one.
    pub fn terminal(self) -> Terminal {
        let measured = || terminal_size::terminal_size_of(stdout()).map(|(width, _)| width.0.into());
        Terminal {
            width: variable("COLUMNS").and_then(|width| width.parse().ok()).or_else(measured).unwrap_or(usize::MAX),
            has_colour: anstream::AutoStream::choice(&stdout()) != anstream::ColorChoice::Never,
        }
    }
}

/// Colours our own lines, and none from where a note begins.
fn paint(text: &str) -> String {
    let start = ["<record-", RULE].into_iter().filter_map(|mark| text.find(&format!("\n{mark}"))).min();
    let (ours, note) = text.split_at(start.unwrap_or(text.len()));
    let line = |line: &str| {
        let painted = EMPHASIS.iter().find_map(|(start, colour)| {
            let style = Style::new().bold().fg_color(Some((*colour).into()));
            Some(format!("{style}{start}{style:#}{}", line.strip_prefix(start)?))
        });
        painted.unwrap_or_else(|| line.to_owned())
    };
    ours.split_inclusive('\n').map(line).collect::<String>() + note
}
