//! claude-next's Markdown handoffs. A model wrote them, so the front matter is not dependable YAML.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};

use super::{Foreign, id_of, time};
use crate::audit::{self, Remark};
use crate::handover::slot::Slot;
use crate::handover::{Mode, Status};
use crate::note::{self, Note};

/// One file of `pending/` or `archive/`.
pub struct Handoff<'a> {
    /// Without `.md`.
    pub name: &'a str,
    pub text: &'a str,
    /// The text of `<name>.audit-passA.md`: a review that a crash kept from being merged.
    pub stray_review: &'a str,
    pub is_pending: bool,
    /// Stands in for a missing date.
    pub modified: DateTime<Utc>,
}

/// The slot of the handoff in `<name>.md`; `None` for side files and temporary ones.
pub fn slot_of(name: &str) -> Option<Slot> {
    let letters = name.split('-').next()?;
    letters.parse().ok().filter(|_| letters.len() <= 2 && letters == letters.to_uppercase() && !name.contains('.'))
}

pub fn parse(handoff: &Handoff) -> Result<Foreign> {
    let text = note::normalize(handoff.text);
    let (front, rest) = front_matter(&text).context("not a handoff: it has no front matter")?;
    let field = |key: &str| {
        let (_, value) = front.lines().filter_map(|line| line.split_once(':')).find(|(name, _)| name.trim() == key)?;
        Some(value.trim().trim_matches(['"', '\''])).filter(|value| !value.is_empty() && !value.starts_with(['{', '(']))
    };
    let (body, audits) = split_at_heading(rest, "Audit").unwrap_or((rest, ""));
    let body = body.trim().trim_end_matches("\n---").trim_end();
    let (review, load_report) = split_at_heading(audits, "Pass B").unwrap_or((audits, ""));

    let title = title(body);
    let (created, folder) = (field("created_at").filter(|text| time(text).is_some()), field("project_root"));
    let status = match handoff.is_pending {
        true => Status::Waiting,
        false if load_report.lines().any(|line| line.starts_with(['-', '_'])) => Status::Loaded,
        false => Status::Dropped,
    };
    let merged = remarks(review);
    Ok(Foreign {
        // Not the slot, which is reused, nor the file's name, which changes when it is archived.
        id: id_of(&["next", created.unwrap_or(body), folder.unwrap_or_default(), &title]),
        title,
        body: body.to_owned(),
        mode: Mode::Passphrase,
        status: Some(status),
        slot: slot_of(handoff.name).filter(|slot| Slot::all().any(|given| given == *slot)),
        saved_at: created.and_then(time).unwrap_or(handoff.modified),
        restored_at: None,
        changed_at: handoff.modified,
        folder: folder.unwrap_or_default().to_owned(),
        branch: field("git_branch").filter(|branch| *branch != "HEAD").map(str::to_owned),
        head: field("git_head").filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).map(str::to_owned),
        remarks: if merged.is_empty() { remarks(&note::normalize(handoff.stray_review)) } else { merged },
        by_name_only: false,
    })
}

fn front_matter(text: &str) -> Option<(&str, &str)> {
    let (front, rest) = text.trim_start().strip_prefix("---")?.split_once("\n---")?;
    Some((front, rest.split_once('\n').map_or("", |(_, rest)| rest)))
}

/// Splits before the first audit heading (`## Audit — Pass A`, or B) that holds `words`.
fn split_at_heading<'a>(text: &'a str, words: &str) -> Option<(&'a str, &'a str)> {
    let is_wanted = |line: &str| line.contains("Pass ") && line.contains(words);
    let mut starts = text.match_indices("## Audit").map(|(at, _)| at);
    let at =
        starts.find(|&at| (at == 0 || text[..at].ends_with('\n')) && text[at..].lines().next().is_some_and(is_wanted));
    Some(text.split_at(at?))
}

/// The first line of the task summary that is not a hint left over from the template.
fn title(body: &str) -> String {
    let summary = body.lines().skip_while(|line| !line.starts_with("# Task summary")).skip(1);
    let mut lines = summary.take_while(|line| !line.starts_with("# ")).map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('<'));
    first.or(Note::parse(body).title()).unwrap_or_default().to_owned()
}

/// A review's findings. Its verdict is left out: one without findings proves nothing, and ours follows from them.
fn remarks(review: &str) -> Vec<Remark> {
    const MARKS: [(char, audit::ClaimStatus); 3] =
        [('✅', audit::ClaimStatus::Verified), ('⚠', audit::ClaimStatus::Warning), ('❌', audit::ClaimStatus::Refuted)];
    let mut remarks = Vec::new();
    for section in Note::parse(review).sections.iter().filter(|section| !section.heading.starts_with("Verdict")) {
        let is_doubt = |item: &str| section.heading.starts_with("Additional") && !item.starts_with(['(', '<']);
        for item in &section.items {
            let marked = MARKS.iter().find_map(|&(mark, status)| Some((item.strip_prefix(mark)?, status)));
            let Some((finding, status)) = marked.or(is_doubt(item).then_some((item, audit::ClaimStatus::Unchecked)))
            else {
                continue;
            };
            let finding = finding.trim_start_matches(['\u{fe0f}', ' ']);
            let (claim, evidence) = finding.split_once(" — ").unwrap_or((finding, "no evidence was given"));
            remarks.push(Remark { claim: claim.into(), status, evidence: evidence.into() });
        }
    }
    remarks
}
