//! The reply to a save.

use std::collections::BTreeMap;

use super::{inline, label, report};
use crate::audit::{ClaimStatus, Verdict, verdict};
use crate::handover::{Card, Handover, Mode, Source};
use crate::refusal::Interface;
use crate::session::outcome::Saved;

pub fn reply(saved: &Saved, interface: Interface) -> String {
    let (replaces, retire) = match interface {
        Interface::CommandLine => ("--replaces", "--retire"),
        Interface::Tool => ("`replaces`", "`retire`"),
    };
    let Saved { handover, audit, .. } = saved;
    let card = &handover.card;
    let verb = if card.source == Source::Rescued { "Rescued" } else { "Saved" };
    let from = super::rescued_from(card);
    let replaced = saved.replaced.as_ref().map(|old| format!(", in place of {}", old.id)).unwrap_or_default();
    let mut lines = vec![
        format!("{verb} {}{from} (id {}{replaced}). Pass-phrase: continue {}", label(card), card.id, card.slot),
        report::audit(audit, ClaimStatus::Warning, 20_000).trim_end().to_owned(),
    ];
    if audit.verdict == Verdict::Failed && card.source == Source::Written {
        lines.push(format!(
            "Correct the note and save again with {replaces} {}. As it is, it loads under a warning.",
            card.id
        ));
    }
    if card.source == Source::Written {
        lines.push(report::question(audit));
    }
    if !saved.masked.is_empty() {
        lines.push(format!("Masked: {}.", tally(&saved.masked)));
    }
    if let Some(why) = &saved.unread {
        lines.push(format!("Saved without the user's words and the trail: {}", inline(why, 300)));
    }
    lines.push(super::defuse(saved.carried.trim_end().replacen("words in `retire`", &format!("words in {retire}"), 1)));
    lines.push(destination(card));
    lines.extend(saved.is_shared.then(|| super::sharing::left_behind(&handover.work)));
    lines.extend(saved.is_withheld.then(|| "It is kept out of sync, for good.".into()));
    lines.extend(saved.published.as_ref().map(super::sharing::published));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

/// What the user is shown of a save that failed its audit, or that mended one.
pub fn notice(handover: &Handover) -> String {
    let audit = verdict::conclude(&handover.body, handover.claims.clone(), handover.gate, &handover.reviews);
    let again = if audit.verdict == Verdict::Failed { "" } else { " again" };
    format!("Saved {}{again}. {}", label(&handover.card), report::audit(&audit, ClaimStatus::Refuted, 1000))
}

fn destination(card: &Card) -> String {
    let root = inline(&card.place.root.to_string_lossy(), 200);
    match (card.mode, &card.owner) {
        (Mode::Passphrase, _) => format!("Project: {root}. It loads only by its pass-phrase, in any new session."),
        _ if card.by_name_only && card.by_subagent => {
            format!("Project: {root}. It loads only by its pass-phrase; the main agent's handover loads after /clear.")
        }
        _ if card.by_name_only => format!("Project: {root}. The run gives it to its next window."),
        (Mode::Clear, Some(_)) => format!("Project: {root}. It loads by itself after /clear in this window."),
        (Mode::Clear, None) => {
            format!("Project: {root}. It loads by its pass-phrase, or by itself in the next session there.")
        }
    }
}

/// "2 × password, GitHub token".
fn tally(kinds: &[&str]) -> String {
    let mut counts = BTreeMap::new();
    kinds.iter().for_each(|kind| *counts.entry(kind).or_insert(0) += 1);
    let counted = counts.iter().map(|(kind, &n)| if n == 1 { kind.to_string() } else { format!("{n} × {kind}") });
    counted.collect::<Vec<_>>().join(", ")
}
