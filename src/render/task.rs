//! A task for people: its history, and its export for a pull request or a colleague.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use super::{inline, label, title};
use crate::audit::ClaimStatus;
use crate::handover::task::{self, Milestone};
use crate::handover::{Card, Handover, Source};
use crate::note::{Note, Role};
use crate::text;

/// A task's steps, oldest first.
pub fn log(steps: &[Milestone], now: DateTime<Utc>) -> String {
    let Some(Milestone { card: last, .. }) = steps.last() else { return String::new() };
    let standing = match last.done_at {
        Some(at) => format!("done on {}", at.format("%F")),
        None if last.is_waiting() => format!("waiting: continue {}", last.slot),
        None => format!("the latest of them {}", last.status),
    };
    let (project, count) = (inline(last.place.name(), 60), text::count(steps.len(), "step"));
    let mut lines = vec![format!("{} in {project}: {count}, {standing}", title(&last.title))];
    for Milestone { card, decided } in steps {
        let branch = card.branch.as_ref().map(|branch| inline(branch, 60) + ", ").unwrap_or_default();
        let rescued = if card.source == Source::Rescued { "rescued, " } else { "" };
        let (date, verdict) = (card.saved_at.format("%F %R UTC"), card.verdict_at(now));
        lines.push(format!("\n{date}  {}", title(&card.title)));
        lines.push(format!("  {branch}{rescued}audit {verdict} (id {})", card.id));
        lines.extend(decided.iter().map(|decision| format!("  decided: {}", inline(decision, 2000))));
    }
    lines.join("\n")
}

pub fn finished(card: &Card) -> String {
    format!(
        "Finished {}. Nothing of its task is carried further. To undo: clear-resume restore {}",
        label(card),
        card.id
    )
}

/// A task as Markdown.
#[derive(Serialize, JsonSchema)]
pub struct Export {
    pub markdown: String,
    /// How many lines were left out because the audit refuted them.
    pub refuted: usize,
}

/// `None` if nobody wrote a note in the task.
pub fn export(task: &[Handover]) -> Option<Export> {
    let latest = task::written(task).next()?;
    let is_refuted = |line: usize| latest.claims.iter().any(|it| it.line == line && it.status == ClaimStatus::Refuted);
    let kept: Vec<_> = latest.body.lines().zip(1..).filter(|(_, at)| !is_refuted(*at)).map(|(line, _)| line).collect();
    let (refuted, body) = (latest.body.lines().count() - kept.len(), kept.join("\n"));
    let note = Note::parse(&body);

    let goals = task::written(task).map(|handover| under(&Note::parse(&handover.body), &[Role::Goal]));
    let decisions: Vec<_> = task.last()?.decisions().iter().map(|decision| format!("- {decision}")).collect();
    // A note with headings of its own says where things stand as a whole.
    let state = match note.sections.iter().all(|section| section.role != Role::State) {
        true => under(&note, &[Role::Other]),
        false => under(&note, &[Role::State]),
    };
    let sections = [
        ("Goal", goals.into_iter().find(|goal| !goal.is_empty()).unwrap_or_default()),
        ("Decisions", decisions.join("\n")),
        ("State", state),
        ("Open questions", under(&note, &[Role::Questions, Role::Uncertainties])),
    ];
    let sections =
        sections.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("\n## {name}\n\n{text}\n"));
    Some(Export {
        markdown: text::printable(&format!("# {}\n{}", latest.card.title, sections.collect::<String>())),
        refuted,
    })
}

/// What the sections with these roles hold, without their headings.
fn under(note: &Note, roles: &[Role]) -> String {
    let contents = note.sections.iter().filter(|section| roles.contains(&section.role)).map(|section| section.content);
    contents.filter(|content| !content.is_empty()).collect::<Vec<_>>().join("\n\n")
}
