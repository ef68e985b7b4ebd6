//! Holds one claim against the evidence.

mod containers;
mod files;
mod history;
mod sharing;
mod symbols;

use std::collections::HashSet;

use crate::audit::claims::{Assertion, Claim, Force, Revision};
use crate::audit::evidence::{Answer, Evidence, Unknown};
use crate::audit::{ClaimStatus, Finding, Kind, runs};
use crate::text;

pub use history::twin;

/// What the evidence says, before the claim's wording is weighed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Holds(String),
    /// The evidence contradicts it.
    Fails(String),
    /// The evidence is against it, but an honest note could have said so.
    Doubtful(String),
    /// Nothing was found, and nothing need have been.
    Unseen(String),
    /// The question has no answer here.
    Unknown(Unknown),
}

impl Ruling {
    /// `Holds` or `Fails`, on the same evidence.
    fn of(holds: bool, evidence: String) -> Ruling {
        if holds { Ruling::Holds(evidence) } else { Ruling::Fails(evidence) }
    }

    /// `Holds` or `Doubtful`, on the same evidence.
    fn mild(holds: bool, evidence: String) -> Ruling {
        if holds { Ruling::Holds(evidence) } else { Ruling::Doubtful(evidence) }
    }
}

/// What the evidence says of a claim.
pub fn rule(claim: &Claim, evidence: &Evidence) -> Ruling {
    match try_rule(claim, evidence) {
        Ok(Ruling::Fails(found)) if claim.assertion.is_pending() && evidence.files.is_note_committed() => {
            Ruling::Doubtful(format!("{found}; the note was committed, perhaps with that work"))
        }
        ruling => ruling.unwrap_or_else(Ruling::Unknown),
    }
}

/// Weighs the rulings of one note together. Where it names several commits and none is here, they are more likely
/// another repository's, or those of a rewritten history, than invented.
pub fn temper(rulings: &mut [(&Claim, Ruling)]) {
    const SEVERAL: usize = 3;
    let mut missing = HashSet::new();
    for (claim, ruling) in rulings.iter() {
        match (&claim.assertion, ruling) {
            (Assertion::Commit { .. }, Ruling::Holds(_)) => return,
            (Assertion::Commit { id, .. }, Ruling::Fails(_)) => drop(missing.insert(id.clone())),
            _ => {}
        }
    }
    for (claim, ruling) in rulings.iter_mut().filter(|_| missing.len() >= SEVERAL) {
        if let (Kind::Commit, Ruling::Fails(found)) = (claim.assertion.kind(), &ruling) {
            *ruling = Ruling::Doubtful(format!("{found}; none of the note's commits is here"));
        }
    }
}

fn try_rule(claim: &Claim, evidence: &Evidence) -> Answer<Ruling> {
    let git = || evidence.history.clone();
    match &claim.assertion {
        Assertion::File { path, state } => files::file(path, state, claim.force, evidence),
        Assertion::Clean(tree) => files::tree(*tree, evidence.files),
        Assertion::Symbol { name, file, present } => symbols::symbol(name, file.as_deref(), *present, evidence.files),
        Assertion::Config { key, file, present } => symbols::config(key, file.as_deref(), *present, evidence.files),
        Assertion::Commit { id, place, wording } => history::commit(id, place, wording, evidence),
        Assertion::Branch { name, state } => history::branch(name, *state, git()?),
        Assertion::Pushed { what: what @ Revision::Head, to, pushed: false } => {
            Ok(match sharing::pushed(what, to.as_deref(), false, git()?)? {
                Ruling::Fails(found) if evidence.files.changes().is_ok_and(|changes| !changes.is_empty()) => {
                    Ruling::Doubtful(format!("{found}; only uncommitted work is not"))
                }
                ruling => ruling,
            })
        }
        Assertion::Pushed { what, to, pushed } => sharing::pushed(what, to.as_deref(), *pushed, git()?),
        Assertion::Ahead { what, of, count } => sharing::ahead(what, of.as_deref(), *count, git()?),
        Assertion::Merged { what, into, merged } => sharing::merged(what, into.as_deref(), *merged, git()?),
        Assertion::Image { name, present } => containers::image(name, *present, evidence.engine),
        Assertion::Container { name, state } => containers::container(name, *state, evidence.engine),
        Assertion::Command(command) => Ok(match runs::judge(command, evidence.runs) {
            (ClaimStatus::Verified, evidence) => Ruling::Holds(evidence),
            (ClaimStatus::Refuted, evidence) => Ruling::Fails(evidence),
            (ClaimStatus::Warning, evidence) => Ruling::Doubtful(evidence),
            (ClaimStatus::Unchecked, evidence) => Ruling::Unknown(Unknown::Unknowable(evidence)),
        }),
    }
}

/// The finding at a save: the ruling, as far as the claim's wording answers for it.
pub fn first_finding(claim: &Claim, ruling: Ruling) -> Option<Finding> {
    let (status, evidence) = match (ruling, claim.force) {
        (_, Force::Named) => return None,
        (Ruling::Holds(evidence), _) => (ClaimStatus::Verified, evidence),
        (Ruling::Unknown(Unknown::CutShort(reason)), _) => return Some(unfinished(claim, &reason)),
        (_, Force::Possible) => return None,
        (Ruling::Fails(evidence), Force::Stated) => (ClaimStatus::Refuted, evidence),
        (Ruling::Fails(evidence) | Ruling::Doubtful(evidence), Force::Stated | Force::Implied) => {
            (ClaimStatus::Warning, evidence)
        }
        (Ruling::Fails(evidence) | Ruling::Doubtful(evidence), Force::Loose) => {
            (ClaimStatus::Unchecked, format!("{evidence}; the note may mean another place or time"))
        }
        (Ruling::Unseen(evidence) | Ruling::Unknown(Unknown::Unknowable(evidence)), _) => {
            (ClaimStatus::Unchecked, evidence)
        }
    };
    Some(finding(claim, status, &evidence))
}

/// The finding at a load, given the one at the save.
pub fn second_finding(claim: &Claim, ruling: Ruling, saved: &Finding) -> Finding {
    match (saved.status, ruling) {
        (ClaimStatus::Refuted, Ruling::Holds(now)) => {
            finding(claim, ClaimStatus::Warning, &format!("false when saved, but holds now: {now}"))
        }
        (_, Ruling::Holds(now)) => finding(claim, ClaimStatus::Verified, &now),
        (ClaimStatus::Verified | ClaimStatus::Unchecked, Ruling::Unknown(Unknown::CutShort(reason))) => {
            unfinished(claim, &reason)
        }
        (ClaimStatus::Verified, Ruling::Unknown(reason)) => finding(claim, ClaimStatus::Unchecked, &reason.to_string()),
        (ClaimStatus::Verified, Ruling::Fails(now) | Ruling::Doubtful(now) | Ruling::Unseen(now)) => {
            finding(claim, ClaimStatus::Warning, &format!("true when saved; now: {now}"))
        }
        // What could not be known at the save may have been true then.
        (ClaimStatus::Unchecked, Ruling::Fails(now)) if claim.force <= Force::Implied => {
            finding(claim, ClaimStatus::Warning, &now)
        }
        _ => Finding { unfinished: false, ..saved.clone() },
    }
}

fn finding(claim: &Claim, status: ClaimStatus, evidence: &str) -> Finding {
    let (subject, evidence) = (claim.subject.clone(), text::line(evidence, 240));
    Finding { kind: claim.assertion.kind(), subject, line: claim.line, status, evidence, unfinished: false }
}

fn unfinished(claim: &Claim, reason: &str) -> Finding {
    Finding { unfinished: true, ..finding(claim, ClaimStatus::Unchecked, reason) }
}

/// "a, b, c and 2 more".
pub fn some_of<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(3).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
