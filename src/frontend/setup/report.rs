//! What `install`, `uninstall` and `doctor` tell the user.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// What was done or found, in order.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    pub items: Vec<Row>,
}

/// One thing that was done or found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Row {
    pub level: Level,
    /// A client's name, or the part of the program concerned.
    pub subject: String,
    pub detail: String,
    /// What the user can do about it.
    pub fix: Option<String>,
    /// Lines to show as they are: a diff, a config to copy, or log entries.
    pub listing: Option<String>,
}

/// How much an item matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Note,
    /// Everything asked for was done, but the user has to act before it works well.
    Warning,
    Problem,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Row {
    pub fn ok(subject: impl ToString, detail: impl Into<String>) -> Row {
        Row { level: Level::Ok, subject: subject.to_string(), detail: detail.into(), fix: None, listing: None }
    }

    pub fn note(subject: impl ToString, detail: impl Into<String>) -> Row {
        Row { level: Level::Note, ..Row::ok(subject, detail) }
    }

    pub fn problem(subject: impl ToString, detail: impl Into<String>, fix: impl Into<String>) -> Row {
        Row { level: Level::Problem, ..Row::ok(subject, detail).fix(fix) }
    }

    pub fn warning(subject: impl ToString, detail: impl Into<String>, fix: impl Into<String>) -> Row {
        Row { level: Level::Warning, ..Row::ok(subject, detail).fix(fix) }
    }

    pub fn fix(self, fix: impl Into<String>) -> Row {
        Row { fix: Some(fix.into()), ..self }
    }

    pub fn listing(self, listing: impl Into<String>) -> Row {
        Row { listing: Some(listing.into()), ..self }
    }
}
