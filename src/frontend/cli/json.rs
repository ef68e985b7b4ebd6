//! What `--json` prints. Scripts rely on these fields, so they are kept apart from the stored record.

use std::path::Path;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::import::Imported;
use crate::audit::{Audit, Drift, Verdict};
use crate::handover::select::Nearness;
use crate::handover::slot::Slot;
use crate::handover::task::Milestone;
use crate::handover::{Card, Id, Mode, Signature, Source, Status};
use crate::memory::later::Later;
use crate::refusal::{Interface, Refusal};
use crate::session::outcome::{ListedCard, Loaded, Published, Saved};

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
    /// Null if the note has none, and in a handover that 0.1.0 saved.
    next_action: Option<&'a str>,
    pinned: bool,
    /// Whether its task has been finished.
    done: bool,
    /// When a session on this machine last got it.
    loaded_at: Option<DateTime<Utc>>,
}

/// What `list` prints of each handover.
#[derive(Serialize, JsonSchema)]
pub struct ListRow<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    /// How near to the caller's project it was saved.
    nearness: Nearness,
    /// Whether it is waiting, and too old to load by itself.
    stale: bool,
    /// In a search, the line that matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<&'a str>,
}

impl<'a> ListRow<'a> {
    pub fn of(row: &'a ListedCard, now: DateTime<Utc>) -> Self {
        let summary = Summary::of(&row.card, now);
        ListRow { summary, nearness: row.nearness, stale: row.is_stale, snippet: row.snippet.as_deref() }
    }
}

/// What `log` prints of each step, oldest first.
#[derive(Serialize, JsonSchema)]
pub struct LogStep<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    /// What was first decided in this step.
    decided: &'a [&'a str],
}

impl<'a> LogStep<'a> {
    pub fn of(step: &'a Milestone, now: DateTime<Utc>) -> Self {
        LogStep { summary: Summary::of(step.card, now), decided: &step.decided }
    }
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

/// What `load` and `show` print.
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
    /// What the user said, and the files that were edited, after the save.
    later: &'a Later,
    /// Whether it is for another branch, and keeps waiting for that.
    lent: bool,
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
            next_action: card.next_action.as_deref(),
            pinned: card.pinned,
            done: card.done_at.is_some(),
            loaded_at: card.loaded_at,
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
        let status =
            if peek || loaded.loan.is_some() { handover.card.status } else { handover.card.status.after_load() };
        LoadOutput {
            summary: Summary { status, verdict: loaded.audit.verdict, ..Summary::of(&handover.card, now) },
            body: &handover.body,
            audit: &loaded.audit,
            drift: &loaded.drift,
            carried: handover.chain.render(&crate::note::Note::parse(&handover.body), usize::MAX / 2).0,
            trail: handover.trail.render(),
            later: &loaded.later,
            lent: loaded.loan.is_some(),
            copy: loaded.copy.as_deref(),
        }
    }
}
