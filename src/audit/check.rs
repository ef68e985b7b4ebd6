//! The audit from end to end: read a note's claims, look up its names, judge. It sees the world only as `Evidence`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::claim::{Assertion, Claim, FileState, Stance};
use super::evidence::{Evidence, Files};
use super::judge::{self, Ruling, company, some_of, survey};
use super::snapshot::{Snapshot, fingerprint};
use super::{ClaimStatus, Drift, Finding, Kind, drift, paths, read};
use crate::text;

/// What the audit of a new note gives.
pub struct Checked {
    pub findings: Vec<Finding>,
    /// What was read and is in no report, such as a plan's names, each with the rule that made it so.
    pub passed_over: Vec<Finding>,
    pub snapshot: Snapshot,
}

/// What a note claims, before anything is looked up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claims {
    claims: Vec<Claim>,
    fault: Option<Finding>,
}

impl Claims {
    /// A fault in reading a note's wording costs its audit, which is then incomplete, and never the handover.
    pub fn of(note: &str) -> Claims {
        match std::panic::catch_unwind(|| read::claims(note)) {
            Ok(claims) => Claims { claims, fault: None },
            Err(_) => Claims { claims: Vec::new(), fault: Some(Finding::unread()) },
        }
    }
}

pub fn at_save(Claims { mut claims, fault }: Claims, evidence: &Evidence) -> Checked {
    survey::recognize(&mut claims, evidence.files);
    let mut rulings = rule_all(&claims, evidence);
    company::weigh(&mut rulings, evidence.files);
    let (mut findings, mut passed_over) = (Vec::from_iter(fault), Vec::new());
    for (claim, ruling) in rulings {
        match judge::first_finding(claim, ruling) {
            Ok(finding) => findings.push(finding),
            Err(finding) => passed_over.push(finding),
        }
    }
    Checked { findings, passed_over, snapshot: snapshot(&claims, evidence) }
}

/// Whether a save has looked at this note. An imported one comes with no audit.
pub fn was_audited(saved: &[Finding], snapshot: &Snapshot) -> bool {
    (snapshot.is_audited || !saved.is_empty() || !snapshot.files.is_empty()) && !saved.contains(&Finding::unread())
}

/// Holds each finding of the save against the checkout as it is now, and reports drift.
pub fn at_load(
    Claims { mut claims, fault }: Claims,
    evidence: &Evidence,
    saved: &[Finding],
    snapshot: &Snapshot,
) -> (Vec<Finding>, Vec<Drift>) {
    if !was_audited(saved, snapshot) {
        survey::recognize(&mut claims, evidence.files);
        // What ordinary work soon changes cannot be held against a note of unknown age.
        claims
            .iter_mut()
            .filter(|it| it.assertion.is_fleeting())
            .for_each(|it| it.stance = it.stance.min(Stance::Implied));
        let mut rulings = rule_all(&claims, evidence);
        company::weigh(&mut rulings, evidence.files);
        let findings = rulings.into_iter().filter_map(|(claim, ruling)| judge::first_finding(claim, ruling).ok());
        return (findings.chain(fault).collect(), Moved::since(snapshot, &claims, evidence).drift(snapshot, evidence));
    }
    let moved = Moved::since(snapshot, &claims, evidence);
    let mut by_place: HashMap<_, Vec<_>> = HashMap::new();
    claims.iter().for_each(|claim| by_place.entry((claim.line, claim.subject.as_str())).or_default().push(claim));
    let (mut findings, mut open, mut again) = (Vec::from_iter(fault), Vec::new(), Vec::new());
    for found in saved {
        // An earlier version may have filed the same name under another kind.
        let same = by_place.get(&(found.line, found.subject.as_str())).into_iter().flatten();
        let claim = same.filter(|claim| found.kind != Kind::Value || claim.assertion.kind() == Kind::Value);
        match claim.min_by_key(|claim| claim.assertion.kind() != found.kind).copied() {
            claim if found.kind == Kind::Command => findings.push(moved.outdate(claim, found)),
            Some(claim) if !moved.settles(claim, found, snapshot, evidence) => {
                again.push(survey::as_saved(claim, found));
                open.push(found);
            }
            None if found.status == ClaimStatus::Verified => {
                let evidence = "true when saved, and not checked again".into();
                findings.push(Finding { status: ClaimStatus::Unchecked, evidence, ..found.clone() });
            }
            _ => findings.push(found.clone()),
        }
    }
    let rulings = rule_all(&again, evidence).into_iter().zip(open);
    findings.extend(rulings.map(|((claim, ruling), saved)| {
        match moved.has_lost(claim) && saved.status == ClaimStatus::Unchecked {
            // That it was there is known, whatever it held.
            true => judge::second_finding(claim, ruling, &Finding { status: ClaimStatus::Verified, ..saved.clone() }),
            false => judge::second_finding(claim, ruling, saved),
        }
    }));
    (findings, moved.drift(snapshot, evidence))
}

/// Rules on every claim, the slow kinds last, so that a deadline costs as few as it can.
fn rule_all<'c>(claims: &'c [Claim], evidence: &Evidence) -> Vec<(&'c Claim, Ruling)> {
    let made = || claims.iter().filter(|claim| claim.is_looked_up());
    let asking = made().filter(|claim| claim.assertion.needs_status());
    evidence.files.expect_status(asking.map(|claim| claim.assertion.path()).collect());
    evidence.files.expect_search(survey::wanted(made(), evidence.files), named(claims, evidence.files));
    let rule = |claim: &Claim| match evidence.files.is_at_hand() {
        _ if !claim.is_looked_up() => Ruling::NoClaim,
        Err(reason) if claim.assertion.run().is_none() => Ruling::Unknown(reason),
        _ => judge::rule(claim, evidence),
    };
    let mut order: Vec<_> = claims.iter().enumerate().collect();
    order.sort_by_key(|(_, claim)| match claim.assertion {
        Assertion::Image { .. } | Assertion::Container { .. } => 3,
        Assertion::Command(_) => 2,
        _ if claim.assertion.needs_status() => 2,
        Assertion::Name(_) | Assertion::Value { .. } | Assertion::Amount { .. } | Assertion::Dependency { .. } => 1,
        _ => 0,
    });
    let rulings: BTreeMap<_, _> = order.into_iter().map(|(index, claim)| (index, (claim, rule(claim)))).collect();
    rulings.into_values().collect()
}

/// The existing files and folders that the note names, where a name means one alone.
fn named(claims: &[Claim], files: &dyn Files) -> BTreeSet<String> {
    let names: HashSet<_> = claims.iter().filter_map(|claim| claim.assertion.path()).collect();
    let located = names.into_iter().filter(|name| !paths::is_glob(name)).filter_map(|name| files.locate(name).ok());
    located.filter(|located| located.paths.len() == 1).flat_map(|located| located.paths).collect()
}

fn snapshot(claims: &[Claim], evidence: &Evidence) -> Snapshot {
    let fingerprinted = |path: String| evidence.files.fingerprint(&path).map(|fingerprint| (path, fingerprint));
    let files = named(claims, evidence.files).into_iter().filter_map(fingerprinted).collect();
    let (symbols, sources) = evidence.files.homes();
    let mut snapshot = Snapshot { files, symbols, sources, is_audited: true, ..Snapshot::default() };
    if let Ok(git) = evidence.history {
        (snapshot.head, snapshot.branch) = (git.head(), git.branch());
        let named = claims.iter().filter_map(|claim| match &claim.assertion {
            Assertion::Commit { id, .. } if evidence.files.is_at_hand().is_ok() => Some(id),
            _ => None,
        });
        let commits = named.chain(&snapshot.head).filter_map(|id| git.commit(id).ok().flatten());
        snapshot.commits =
            commits.map(|commit| (commit.id.clone(), fingerprint(commit.subject().as_bytes()))).collect();
    }
    snapshot
}

/// The files that moved since a save.
#[derive(Default)]
struct Moved {
    /// Named in the note, and different now.
    changed: BTreeSet<String>,
    gone: BTreeSet<String>,
    /// Not named in the note, and changed by the commits since.
    others: Vec<String>,
}

impl Moved {
    fn since(snapshot: &Snapshot, claims: &[Claim], evidence: &Evidence) -> Moved {
        let mut moved = Moved::default();
        if !evidence.files.has("") {
            return moved;
        }
        for (path, then) in &snapshot.files {
            match evidence.files.fingerprint(path) {
                Some(now) if now == *then => {}
                Some(_) => drop(moved.changed.insert(path.clone())),
                None => drop(moved.gone.insert(path.clone())),
            }
        }
        // Committing a file as it was at the save changes nothing, so fingerprints have the last word.
        let committed = || {
            let (git, then) = (evidence.history.as_ref().ok()?, snapshot.head.as_deref()?);
            git.touched(&git.head().filter(|now| now != then)?, Some(then)).ok()
        };
        moved.others = committed().unwrap_or_default();
        moved.others.retain(|path| !snapshot.files.contains_key(path));
        if !moved.others.is_empty() {
            let named = named(claims, evidence.files);
            moved.changed.extend(moved.others.extract_if(.., |path| named.contains(path)));
        }
        moved
    }

    fn drift(&self, snapshot: &Snapshot, evidence: &Evidence) -> Vec<Drift> {
        let of_git =
            evidence.history.iter().flat_map(|git| [drift::head(snapshot, *git), drift::branch(snapshot, *git)]);
        of_git.flatten().chain(drift::files(&self.changed, &self.gone)).collect()
    }

    /// Whether the claim is of a file that was there at the save, and is gone.
    fn has_lost(&self, claim: &Claim) -> bool {
        matches!(&claim.assertion, Assertion::File { path, .. } if !paths::matching(path, &self.gone).is_empty())
    }

    /// Whether the finding of the save stands without another look, which spares most loads a search or a `git status`.
    fn settles(&self, claim: &Claim, saved: &Finding, snapshot: &Snapshot, evidence: &Evidence) -> bool {
        match &claim.assertion {
            _ if saved.unfinished => false,
            Assertion::Amount { .. } => true,
            Assertion::Name(_) | Assertion::Value { .. } | Assertion::Dependency { .. } => {
                saved.status == ClaimStatus::Unchecked
            }
            Assertion::File { path, state: FileState::Uncommitted } if saved.status == ClaimStatus::Verified => {
                let is_meant = || evidence.files.locate(path).is_ok_and(|it| it.paths == [path.clone()]);
                snapshot.files.contains_key(path)
                    && !self.changed.contains(path)
                    && evidence.history.as_ref().is_ok_and(|git| git.head() == snapshot.head)
                    && is_meant()
            }
            // The save knew what excuses a missing file, such as an edit elsewhere.
            Assertion::File { path, .. } if saved.status == ClaimStatus::Unchecked && claim.assertion.is_presence() => {
                !self.has_lost(claim) && evidence.files.locate(path).is_ok_and(|it| it.paths.is_empty())
            }
            // A file that has not changed holds what it held, whichever version looked.
            Assertion::File { path, .. } if saved.status == ClaimStatus::Verified && claim.assertion.is_presence() => {
                let is_same = |path: &String| snapshot.files.contains_key(path) && !self.changed.contains(path);
                claim.beside.all().next().is_some()
                    && evidence.files.locate(path).is_ok_and(|it| matches!(&it.paths[..], [path] if is_same(path)))
            }
            _ => false,
        }
    }

    /// A command's finding stands until the source that it ran on changes.
    fn outdate(&self, claim: Option<&Claim>, saved: &Finding) -> Finding {
        let all = self.changed.iter().chain(&self.gone).chain(&self.others);
        let source = some_of(all.filter(|path| !paths::is_prose(path)));
        let ran_on_source = claim.and_then(|claim| claim.assertion.run()).is_none_or(|run| run.rests_on_source());
        if saved.status != ClaimStatus::Verified || source.is_empty() || !ran_on_source {
            return saved.clone();
        }
        let evidence = text::line(&format!("true when saved; changed since: {source}"), 240);
        Finding { status: ClaimStatus::Warning, evidence, ..saved.clone() }
    }
}
