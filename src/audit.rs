//! What an audit finds, and the verdict that follows from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a claim stands against the evidence. Ordered as a report shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A statement about this project that the evidence contradicts.
    Refuted,
    /// True once but changed since, or the kind of thing that leaves a trace and left none.
    Warning,
    /// It cannot be known from here.
    Unchecked,
    /// The evidence agrees.
    Verified,
}

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Symbol,
    Commit,
    Branch,
    Pushed,
    Merged,
    Clean,
    Command,
    Config,
    Image,
    Container,
    /// Raised by a reviewer, not by the program.
    Review,
}

/// One claim of a note, with its judgement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub kind: Kind,
    /// The path, commit, name or wording that the claim is about.
    pub subject: String,
    /// The claim's line in the note, counted from 1.
    pub line: usize,
    pub status: Status,
    /// What was found, in one short line.
    pub evidence: String,
}

/// What moved between a save and a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DriftKind {
    Head,
    Branch,
    File,
    Project,
    Age,
}

/// One thing that moved between a save and a load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Drift {
    pub kind: DriftKind,
    pub detail: String,
}
