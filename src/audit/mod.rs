//! What an audit finds, what a review adds, and the verdict that follows.

pub mod check;
pub mod claim;
pub mod constants;
pub mod drift;
pub mod evidence;
pub mod judge;
mod lexicon;
pub mod likeness;
pub mod manifest;
pub mod paths;
mod read;
mod rivals;
pub mod runs;
pub mod snapshot;
pub mod source;
pub mod verdict;
pub mod work;

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a claim stands against the evidence. Ordered as a report shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClaimStatus {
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
    /// Of a constant, key or default.
    Value,
    /// A package in a manifest, and its version.
    Dependency,
    Flag,
    /// Of the environment.
    Variable,
    Route,
    Script,
    Tag,
    /// The note as a whole, when it could not be read.
    Note,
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
    pub status: ClaimStatus,
    /// What was found, in one short line.
    pub evidence: String,
    /// It is unchecked because time ran out or git failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// It is unchecked because the name left no trace, which only the note's writer can explain.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untraced: bool,
    /// The rule of wording that read it, and the one that softened it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rule: String,
}

impl Finding {
    pub fn new(kind: Kind, subject: String, line: usize, status: ClaimStatus, evidence: String) -> Self {
        Finding { kind, subject, line, status, evidence, unfinished: false, untraced: false, rule: String::new() }
    }

    /// What stands for a note's claims when reading it broke off.
    pub fn unread() -> Self {
        let (subject, evidence) = ("the whole note".into(), "reading it failed, which is a bug in clear-resume".into());
        Finding { unfinished: true, ..Finding::new(Kind::Note, subject, 1, ClaimStatus::Unchecked, evidence) }
    }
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
    /// Fetched commits touch its files.
    Upstream,
    /// A merge, rebase or the like is under way.
    Operation,
    /// Its branch has landed.
    Merged,
    /// Its uncommitted or unpushed work is not here.
    Missing,
}

/// One thing that moved between a save and a load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Drift {
    pub kind: DriftKind,
    pub detail: String,
}

/// The outcome of an audit as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A claim is refuted, or a `passphrase` note has too few uncertainties.
    Failed,
    /// The review has not come yet.
    Pending,
    /// The review did not come within ten minutes.
    Aborted,
    /// Time ran out, or git failed, before every claim was tried.
    Incomplete,
    Warnings,
    /// Something is verified, and nothing is amiss.
    Passed,
    /// Nothing could be verified.
    Unchecked,
}

/// The count of uncertainties that a `passphrase` note gives, and the count that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    pub uncertainties: usize,
    pub required: usize,
}

impl Gate {
    pub fn is_met(self) -> bool {
        self.uncertainties >= self.required
    }
}

/// What a model found on reading a note.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    pub at: DateTime<Utc>,
    /// Whether a subagent filed it, as the hook saw.
    pub independent: bool,
    pub remarks: Vec<Remark>,
}

/// One finding of a review.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    pub claim: String,
    /// `unchecked` adds an uncertainty.
    pub status: ClaimStatus,
    pub evidence: String,
}

/// A note's findings with its reviews applied, and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Audit {
    pub verdict: Verdict,
    /// False claims first.
    pub claims: Vec<Finding>,
    /// Present in `passphrase` mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub reviews: Vec<Review>,
    /// With `--explain`: what was read and taken for no claim.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub passed_over: Vec<Finding>,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialized!(ClaimStatus, Kind, DriftKind, Verdict);
