//! Holds one claim against the evidence.

mod amounts;
mod candidates;
pub mod company;
mod containers;
mod files;
mod flags;
mod history;
mod homes;
mod lines;
mod lists;
mod lone;
mod members;
mod names;
mod packages;
mod pins;
mod rivalry;
mod served;
mod sharing;
mod spelling;
pub mod survey;
mod titles;
mod values;
mod versions;

use crate::audit::claim::{Assertion, Claim, Revision, Stance};
use crate::audit::evidence::{Answer, Evidence, Files, Unknown};
use crate::audit::{ClaimStatus, Finding, Kind, runs};
use crate::text;

pub use history::twin;

/// All the evidence there is against a name with no file, no trace and no near neighbour.
const NOT_IN_CODE: &str = "not in the project's code";
/// How evidence offers the name that may have been meant.
const NEAREST: &str = "the nearest is";
/// How evidence says that only the existence of a file, a type or a package was checked.
const UNREAD: &str = "what it holds was not checked";

/// What the evidence says, before the claim's wording is weighed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Holds(String),
    /// The evidence contradicts it.
    Fails(String),
    /// The evidence is against it, but an honest note could have said so.
    Doubtful(String),
    /// Nothing was found but a name so like it, among others that hold, that no wording excuses it.
    Slip(String),
    /// Nothing was found, and only the note's writer can tell whether something should have been.
    Untraced(String),
    /// Nothing was found, and nothing need have been.
    Unseen(String),
    /// The code has it in another spelling.
    Alike(String),
    /// It only looked like a claim.
    NoClaim,
    /// The question has no answer here.
    Unknown(Unknown),
}

impl Ruling {
    /// Whether what it names was looked for and left no trace.
    fn is_miss(&self) -> bool {
        matches!(self, Ruling::Fails(_) | Ruling::Doubtful(_) | Ruling::Slip(_) | Ruling::Untraced(_))
    }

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
        Ok(Ruling::Fails(found) | Ruling::Doubtful(found) | Ruling::Untraced(found))
            if claim.is_excused && !is_present(&claim.assertion, evidence.files) =>
        {
            Ruling::Unseen(format!("{found}; another line plans or denies it"))
        }
        Ok(Ruling::Fails(found)) if claim.assertion.is_pending() && evidence.files.is_note_committed() => {
            Ruling::Unseen(format!("{found}; the note was committed, perhaps with that work"))
        }
        Ok(Ruling::Fails(found))
            if matches!(claim.assertion.kind(), Kind::Branch | Kind::Commit) && evidence.files.is_note_committed() =>
        {
            Ruling::Doubtful(format!("{found}; the note was committed, perhaps before a merge or a rebase"))
        }
        Ok(Ruling::Holds(found)) if claim.beside.is_unlooked() && claim.assertion.kind() != Kind::File => {
            Ruling::Alike(format!("{found}; {UNREAD}"))
        }
        ruling => ruling.unwrap_or_else(Ruling::Unknown),
    }
}

/// Whether the project has the file or the name, wherever that is.
pub fn is_present(said: &Assertion, files: &dyn Files) -> bool {
    match said {
        Assertion::File { path, .. } => files.locate(path).is_ok_and(|it| !it.paths.is_empty()),
        Assertion::Name(name) => files.search(&spelling::word(name)).is_ok_and(|it| !it.files.is_empty()),
        Assertion::Dependency { name, version, .. } => {
            !packages::declared(name, files).is_empty() || version.is_some() && !pins::pinned(name, files).is_empty()
        }
        _ => false,
    }
}

fn try_rule(claim: &Claim, evidence: &Evidence) -> Answer<Ruling> {
    let git = || evidence.history.clone();
    match &claim.assertion {
        Assertion::File { path, state } => files::file(path, state, claim, evidence),
        Assertion::Clean(tree) => files::tree(*tree, evidence.files),
        Assertion::Name(name) if let Some(ruling) = homes::of_type(&name.text, &claim.beside, evidence.files) => {
            Ok(ruling)
        }
        Assertion::Name(name) => names::name(name, evidence),
        Assertion::Value { name, value, home, is_default } => {
            values::value(name, value, home.as_deref(), *is_default, evidence.files)
        }
        Assertion::Amount { text, sentence } => Ok(amounts::amount(text, sentence, evidence.files)),
        Assertion::Dependency { name, version: Some(version), is_vague, is_there: true } => {
            versions::version(name, version, *is_vague, claim.stance, evidence)
        }
        Assertion::Dependency { name, is_there, is_vague, .. } => {
            packages::dependency(name, *is_there, *is_vague, evidence)
        }
        Assertion::Script { runner, name } => packages::script(runner, name, evidence.files),
        Assertion::Tag { name } => history::tag(name, claim, evidence),
        Assertion::Commit { id, place, title } => history::commit(id, place, title, evidence),
        Assertion::Subject { .. } if !evidence.files.may_compare(Kind::Commit) => Ok(Ruling::NoClaim),
        Assertion::Subject { text } => Ok(titles::subject(text, git()?)),
        Assertion::Branch { name, state } => history::branch(name, *state, evidence),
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
        Assertion::Command(command) => Ok(match runs::judge(command, evidence.runs.as_ref()) {
            (ClaimStatus::Verified, evidence) => Ruling::Holds(evidence),
            (ClaimStatus::Refuted, evidence) => Ruling::Fails(evidence),
            (ClaimStatus::Warning, evidence) => Ruling::Doubtful(evidence),
            (ClaimStatus::Unchecked, evidence) => Ruling::Unknown(Unknown::Unknowable(evidence)),
        }),
    }
}

/// The finding at a save: the ruling, as far as the claim's wording answers for it. An `Err` is for no report.
pub fn first_finding(claim: &Claim, ruling: Ruling) -> Result<Finding, Finding> {
    let (status, evidence) = match (ruling, claim.stance) {
        (Ruling::Slip(evidence), _) => (ClaimStatus::Warning, evidence),
        (Ruling::NoClaim, _) | (_, Stance::Aside | Stance::Planned) => {
            return Err(finding(claim, ClaimStatus::Unchecked, "it is no claim about this project as it is"));
        }
        (Ruling::Fails(evidence) | Ruling::Doubtful(evidence), Stance::Presumed) => (ClaimStatus::Warning, evidence),
        (ruling, Stance::Presumed) if !matches!(ruling, Ruling::Untraced(_)) => {
            return Err(finding(claim, ClaimStatus::Unchecked, "it is no claim about this project as it is"));
        }
        (Ruling::Holds(evidence), _) => (ClaimStatus::Verified, evidence),
        (Ruling::Unknown(Unknown::CutShort(reason)), _) => return Ok(unfinished(claim, &reason)),
        (_, Stance::Passing) => {
            return Err(finding(claim, ClaimStatus::Unchecked, "not found, and only said in passing"));
        }
        (Ruling::Fails(evidence), Stance::Stated) => (ClaimStatus::Refuted, evidence),
        (Ruling::Fails(evidence) | Ruling::Doubtful(evidence), Stance::Stated | Stance::Implied) => {
            (ClaimStatus::Warning, evidence)
        }
        (Ruling::Fails(evidence) | Ruling::Doubtful(evidence) | Ruling::Untraced(evidence), Stance::Unsure) => {
            (ClaimStatus::Unchecked, format!("{evidence}; the note may mean another place or time"))
        }
        (Ruling::Untraced(evidence), _) => {
            return Ok(Finding { untraced: true, ..finding(claim, ClaimStatus::Unchecked, &evidence) });
        }
        (Ruling::Alike(evidence) | Ruling::Unseen(evidence) | Ruling::Unknown(Unknown::Unknowable(evidence)), _) => {
            (ClaimStatus::Unchecked, evidence)
        }
    };
    Ok(finding(claim, status, &evidence))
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
        (
            ClaimStatus::Verified,
            Ruling::Fails(now)
            | Ruling::Doubtful(now)
            | Ruling::Untraced(now)
            | Ruling::Alike(now)
            | Ruling::Unseen(now),
        ) => finding(claim, ClaimStatus::Warning, &format!("true when saved; now: {now}")),
        (ClaimStatus::Verified, Ruling::NoClaim) => {
            finding(claim, ClaimStatus::Unchecked, "true when saved; what showed it is gone")
        }
        // What could not be known at the save may have been true then.
        (ClaimStatus::Unchecked, Ruling::Fails(now)) if claim.stance >= Stance::Implied => {
            finding(claim, ClaimStatus::Warning, &now)
        }
        _ => Finding { unfinished: false, ..saved.clone() },
    }
}

fn finding(claim: &Claim, status: ClaimStatus, evidence: &str) -> Finding {
    let rule = if claim.softened_by.is_empty() {
        claim.rule.to_string()
    } else {
        format!("{}, {}", claim.rule, claim.softened_by)
    };
    Finding {
        rule,
        ..Finding::new(claim.assertion.kind(), claim.subject.clone(), claim.line, status, text::line(evidence, 240))
    }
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
