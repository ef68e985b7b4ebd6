//! What sync and web mode have to say.

use chrono::{DateTime, Utc};

use super::{ago, inline, quoted};
use crate::audit::work::Work;
use crate::handover::{Card, Signature, Source};
use crate::session::outcome::{News, Published, Synced};
use crate::text;

/// Said before a store joins `remote`.
pub fn disclosure(remote: &str) -> String {
    format!(
        "Every handover, past and future, will be sent to {remote}:\n\
         its note, its trail of files and commands, your own words from its session, and its project's path.\n\
         Secrets are masked first. Anyone who can read that repository can read the rest, so keep it private."
    )
}

pub fn synced(remote: &str, synced: &Synced, moved: &[Card]) -> String {
    let head = format!("Synced with {remote}: {} sent, {} received.", synced.sent, synced.received);
    let skipped = synced.skipped.iter().map(|(id, why)| format!("Skipped {id}: {}", inline(why, 300)));
    [head].into_iter().chain(moved.iter().map(new_phrase)).chain(skipped).collect::<Vec<_>>().join("\n")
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

fn new_phrase(card: &Card) -> String {
    format!("Another machine had the same pass-phrase, so {} is now: continue {}", quoted(&card.title, 60), card.slot)
}

/// What an erase cannot reach; empty with sync and web mode both off.
pub fn beyond_erase(syncs: bool, is_web: bool) -> String {
    let sync = "\nOther machines erase it at their next sync. If it was synced, its text stays in the git history of the \
                remote and of each machine's mirror.";
    let web = "\nIf web mode pushed it, it stays on origin until its clear-resume/ branch is overwritten or deleted.";
    [(syncs, sync), (is_web, web)].into_iter().filter(|(on, _)| *on).map(|(_, words)| words).collect()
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
