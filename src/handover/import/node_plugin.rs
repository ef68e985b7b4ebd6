//! The JSON records of the Node plugin, named clear-resume and later cornerman.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::{Foreign, id_of, time};
use crate::handover::{Mode, Status};
use crate::note;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRecord {
    schema: Option<u32>,
    id: Option<String>,
    title: String,
    body: Option<String>,
    repo_path: String,
    branch: Option<String>,
    status: Option<String>,
    created_at: Option<String>,
    updated_at: Option<String>,
    archived_at: Option<String>,
    deleted_at: Option<String>,
    taken_at: Option<String>,
    archived_by: Option<WireArchiver>,
    /// A snapshot of a question that nobody answered.
    open_question: Option<bool>,
    /// A segment of an unattended run.
    auto: Option<bool>,
}

#[derive(Deserialize)]
struct WireArchiver {
    via: Option<String>,
}

/// Reads `handovers/<name>.json`. `modified` stands in for a missing date.
pub fn parse(name: &str, text: &str, modified: DateTime<Utc>) -> Result<Foreign> {
    let record: WireRecord = serde_json::from_str(text).context("not a handover")?;
    ensure!(record.schema.is_none_or(|schema| schema <= 1), "its format is newer than this release knows");
    let via = record.archived_by.and_then(|archiver| archiver.via);
    let status = match (record.status.as_deref(), via.as_deref()) {
        (Some("deleted"), _) => None,
        (Some("archived"), None | Some("hook" | "load" | "extension")) => Some(Status::Loaded),
        (Some("archived"), Some("supersede")) => Some(Status::Replaced),
        (Some("archived"), _) => Some(Status::Dropped),
        _ => Some(Status::Waiting),
    };
    let saved_at = record.created_at.as_deref().and_then(time).unwrap_or(modified);
    let changes = [record.updated_at, record.deleted_at, record.archived_at];
    Ok(Foreign {
        id: id_of(&["node", record.id.as_deref().unwrap_or(name)]),
        title: record.title,
        body: note::normalize(&record.body.unwrap_or_default()),
        mode: Mode::Clear,
        status,
        slot: None,
        saved_at,
        restored_at: record.taken_at.as_deref().and_then(time),
        changed_at: changes.iter().find_map(|changed| time(changed.as_deref()?)).unwrap_or(saved_at),
        folder: record.repo_path,
        branch: record.branch.filter(|branch| !branch.is_empty() && !branch.starts_with("detached@")),
        head: None,
        remarks: Vec::new(),
        by_name_only: record.open_question == Some(true) || record.auto == Some(true),
    })
}
