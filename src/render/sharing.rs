//! What sync and web mode have to say.

use chrono::{DateTime, Utc};

use super::{ago, inline, label, quoted};
use crate::audit::work::Work;
use crate::handover::slot::Slot;
use crate::handover::{Card, Id, Place, Signature, Source};
use crate::session::outcome::{Erased, News, Published, Synced};
use crate::text;

/// Said before a store joins `remote`.
pub fn disclosure(remote: &str) -> String {
    format!(
        "Every handover, past and future, will be sent to {remote}:\n\
         its note, its trail of files and commands, your own words from its session, and its project's path.\n\
         Secrets are masked first. Anyone who can read that repository can read the rest, so keep it private.\n\
         Left out are those saved with sync off, and any project in which you run `clear-resume sync exclude`."
    )
}

pub fn synced(remote: &str, synced: &Synced, moved: &[(Card, Slot)]) -> String {
    let head = format!("Synced with {remote}: {} sent, {} received.", synced.sent, synced.received);
    let skipped = synced.skipped.iter().map(|(id, why)| format!("Skipped {id}: {}", inline(why, 300)));
    [head].into_iter().chain(moved.iter().map(new_phrase)).chain(skipped).collect::<Vec<_>>().join("\n")
}

pub fn left(remote: &str, moved: &[(Card, Slot)]) -> String {
    let head = format!("Sync with {remote} has ended. What was sent is still there.");
    [head].into_iter().chain(moved.iter().map(new_phrase)).collect::<Vec<_>>().join("\n")
}

/// Lines for the user at a session's start; empty if all is well.
pub fn news(news: &News, now: DateTime<Utc>) -> Vec<String> {
    let stuck = news.stuck.as_ref().map(|stuck| {
        let (since, reason) = (ago(stuck.since, now), inline(&stuck.reason, 160));
        format!("Sync is stuck (first failed {since}; see clear-resume doctor): {reason}")
    });
    let skipped = (news.skipped > 0)
        .then(|| format!("Sync cannot read {}; see clear-resume doctor", text::count(news.skipped, "handover")));
    stuck.into_iter().chain(skipped).chain(news.moved.iter().take(4).map(new_phrase)).collect()
}

fn new_phrase((card, lost): &(Card, Slot)) -> String {
    let title = quoted(&card.title, 60);
    match card.slot == *lost {
        true => format!("Another machine has used the pass-phrase {lost} too, so {title} goes by its id: {}", card.id),
        false => format!("Another machine had the same pass-phrase, so {title} is now: continue {}", card.slot),
    }
}

/// What an erasure did, and what it cannot reach. `syncs` is whether the store has a remote.
pub fn erased(Erased { id, card, drafts, related, live_runs, unpublished }: &Erased, syncs: bool) -> String {
    let name = card.as_ref().map_or(id.to_string(), label);
    let drafts = if drafts.is_empty() { String::new() } else { format!(", {}", text::count(drafts.len(), "draft")) };
    let mut lines = vec![format!("Erased {name}{drafts} and its copies.")];
    if !related.is_empty() {
        let ids: Vec<_> = related.iter().map(Id::to_string).collect();
        lines.push(format!("What later handovers carried from it is gone. Their own notes stay: {}.", ids.join(" ")));
    }
    let running =
        |run: &std::path::PathBuf| format!("A run of auto is still going. Afterwards, delete {}", run.display());
    lines.extend(live_runs.iter().map(running));
    if syncs {
        lines.push("Each machine erases it, in its mirror too, at its next sync.".into());
        lines.push("If it was synced, its text stays in the git history of the remote, until you delete that.".into());
    }
    lines.extend(unpublished.as_ref().map(|outcome| match outcome {
        Ok(branches) if !branches.is_empty() => format!(
            "Deleted {} on origin. The host and every clone that fetched it keep the text until git collects it.",
            inline(&branches.join(", "), 300)
        ),
        Ok(_) => "No branch on origin was deleted. One that another clone pushed stays until you delete it.".into(),
        Err(why) => {
            format!("WARNING: if it is on origin, it stays there until you delete its branch: {}", inline(why, 300))
        }
    }));
    lines.join("\n")
}

pub fn excluded(place: &Place) -> String {
    format!(
        "Nothing saved on this machine for {}, its worktrees or its clones will be synced.\n\
         What was sent before is still there. Run this on each machine that works on it.",
        inline(&place.root.to_string_lossy(), 200)
    )
}

pub fn included(ended: &[Place]) -> String {
    let roots: Vec<_> = ended.iter().map(|place| inline(&place.root.to_string_lossy(), 200)).collect();
    match roots.is_empty() {
        true => "This project was not excluded.".into(),
        false => format!("New saves for {} will be synced. The earlier ones stay here.", roots.join(" and ")),
    }
}

/// What will not reach another machine with the note; empty if all of the work is pushed.
pub fn left_behind(work: &Work) -> String {
    let parts = [(work.uncommitted.len(), "uncommitted file"), (work.unpushed, "unpushed commit")];
    let parts: Vec<_> = parts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| text::count(n, noun)).collect();
    match parts.is_empty() {
        true => String::new(),
        false => format!("Only the note goes to other machines, not the {} here.", parts.join(" and ")),
    }
}

pub fn published(published: &Published) -> String {
    match published {
        Published::Pushed { branch, unsigned } => format!(
            "Pushed the note to {} on origin, where anyone who can read the repository can read it.{}",
            inline(branch, 120),
            unsigned.as_ref().map(|why| format!(" It could not be signed: {}", inline(why, 200))).unwrap_or_default()
        ),
        Published::Failed { reason } => format!(
            "WARNING: the push to origin failed, so it is saved on this machine only. Tell the user: {}",
            inline(reason, 400)
        ),
    }
}

/// "untrusted, unsigned"; `None` for one of the user's own.
pub(super) fn provenance(card: &Card) -> Option<String> {
    let signature = match &card.signature {
        None => "a committed file".into(),
        Some(Signature::Good { signer }) => format!("good signature by {}", quoted(signer, 80)),
        Some(Signature::Bad) => "BAD signature".into(),
        Some(Signature::Lapsed) => "expired or revoked signature".into(),
        Some(Signature::UnknownKey) => "signed with an unknown key".into(),
        Some(Signature::Unchecked) => "signature not checkable here".into(),
        Some(Signature::Missing) => "unsigned".to_owned(),
    };
    (card.source == Source::Web).then(|| format!("untrusted, {signature}"))
}
