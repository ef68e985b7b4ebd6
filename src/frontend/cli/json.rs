//! What `--json` prints. Scripts rely on these fields, so they are kept apart from the stored record.

use std::path::Path;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::import::Imported;
use crate::audit::{Audit, Drift, Verdict};
use crate::handover::slot::Slot;
use crate::handover::{Card, Id, Mode, Signature, Source, Status};
use crate::refusal::{Interface, Refusal};
use crate::session::outcome::{Loaded, Published, Saved};

/// A handover in brief.
#[derive(Serialize, JsonSchema)]
pub struct Summary<'a> {
    id: &'a Id,
    slot: &'a Slot,
    title: &'a str,
    mode: Mode,
    status: Status,
    /// The root of the checkout that it was saved in.
    project: &'a Path,
    branch: Option<&'a str>,
    saved_at: DateTime<Utc>,
    verdict: Verdict,
    /// `web` means untrusted.
    source: Source,
    /// For one from a branch in web mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<&'a Signature>,
    /// The handover whose chain it continues.
    parent: Option<&'a Id>,
}

/// What `save` and `rescue` print.
#[derive(Serialize, JsonSchema)]
pub struct SaveOutput<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    audit: &'a Audit,
    /// The kind of each secret that was masked.
    masked: &'a [&'a str],
    /// Present in web mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    web: Option<&'a Published>,
}

/// What `load` prints.
#[derive(Serialize, JsonSchema)]
pub struct LoadOutput<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    body: &'a str,
    audit: &'a Audit,
    drift: &'a [Drift],
    /// The user's words, and earlier decisions and prohibitions, as Markdown.
    carried: String,
    /// The files last edited and the commands last run, as Markdown.
    trail: String,
    /// The readable copy; null with `--peek`.
    copy: Option<&'a Path>,
}

/// What `import` prints.
#[derive(Serialize, JsonSchema)]
pub struct ImportOutput<'a> {
    imported: Vec<Summary<'a>>,
    /// How many had been imported before.
    known: usize,
    skipped: Vec<Skipped<'a>>,
}

/// What any command prints when it meets an error that a script can act on.
#[derive(Serialize, JsonSchema)]
pub struct ErrorOutput {
    /// Such as `unknown_name`, `ambiguous_name`, `no_project` or `busy`.
    error: &'static str,
    cause: String,
    hint: Option<String>,
}

impl ErrorOutput {
    pub fn of(refusal: &Refusal) -> Self {
        ErrorOutput { error: refusal.kind(), cause: refusal.to_string(), hint: refusal.hint(Interface::CommandLine) }
    }
}

/// A file that could not be imported.
#[derive(Serialize, JsonSchema)]
struct Skipped<'a> {
    file: &'a Path,
    reason: &'a str,
}

impl<'a> ImportOutput<'a> {
    pub fn of(outcome: &'a Imported, now: DateTime<Utc>) -> Self {
        ImportOutput {
            imported: outcome.added.iter().map(|card| Summary::of(card, now)).collect(),
            known: outcome.known,
            skipped: outcome.skipped.iter().map(|(file, reason)| Skipped { file, reason }).collect(),
        }
    }
}

impl<'a> Summary<'a> {
    pub fn of(card: &'a Card, now: DateTime<Utc>) -> Self {
        Summary {
            id: &card.id,
            slot: &card.slot,
            title: &card.title,
            mode: card.mode,
            status: card.status,
            project: &card.place.root,
            branch: card.branch.as_deref(),
            saved_at: card.saved_at,
            verdict: card.verdict_at(now),
            source: card.source,
            signature: card.signature.as_ref(),
            parent: card.parent.as_ref(),
        }
    }
}

impl<'a> SaveOutput<'a> {
    pub fn of(saved: &'a Saved, now: DateTime<Utc>) -> Self {
        SaveOutput {
            summary: Summary::of(&saved.handover.card, now),
            audit: &saved.audit,
            masked: &saved.masked,
            web: saved.published.as_ref(),
        }
    }
}

impl<'a> LoadOutput<'a> {
    pub fn of(loaded: &'a Loaded, peek: bool, now: DateTime<Utc>) -> Self {
        let handover = &loaded.handover;
        let status = if peek { handover.card.status } else { handover.card.status.after_load() };
        LoadOutput {
            summary: Summary { status, verdict: loaded.audit.verdict, ..Summary::of(&handover.card, now) },
            body: &handover.body,
            audit: &loaded.audit,
            drift: &loaded.drift,
            carried: handover.chain.render(&crate::note::Note::parse(&handover.body), usize::MAX / 2).0,
            trail: handover.trail.render(),
            copy: loaded.copy.as_deref(),
        }
    }
}
