//! Printing a command's result: JSON for scripts, or text with colour on a terminal.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

/// The starts of lines that stand out in a report.
const EMPHASIS: [(&str, AnsiColor); 10] = [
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
        let shown = match self.json {
            true => crate::text::printable_json(&serde_json::to_string_pretty(&value)?),
            false if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never => text(),
            false => paint(&text()),
        };
        let mut stdout = anstream::AutoStream::always(std::io::stdout().lock());
        stdout.write_all(format!("{}\n", shown.trim_end()).as_bytes())?;
        Ok(stdout.flush()?)
    }
}

/// Colours our own lines, and none from where a note begins.
fn paint(text: &str) -> String {
    let (ours, note) = text.split_at(text.find("\n<record-").unwrap_or(text.len()));
    let line = |line: &str| {
        let painted = EMPHASIS.iter().find_map(|(start, colour)| {
            let style = Style::new().bold().fg_color(Some((*colour).into()));
            Some(format!("{style}{start}{style:#}{}", line.strip_prefix(start)?))
        });
        painted.unwrap_or_else(|| line.to_owned())
    };
    ours.split_inclusive('\n').map(line).collect::<String>() + note
}
