//! The audit: extract a note's claims, gather evidence, judge. It only ever reads.

mod disk;
mod project;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::Instant;

use crate::audit::claims::{self, Assertion, Claim, FileState, Force};
use crate::audit::evidence::{Answer, ChangeState, Evidence, History, Unknown};
use crate::audit::judge::{self, Ruling, some_of};
use crate::audit::paths;
use crate::audit::runs::Runs;
use crate::audit::snapshot::fingerprint;
use crate::audit::{ClaimStatus, Drift, Finding, Kind, drift};
use crate::system::docker::Docker;
use crate::system::git::{self, Repo};
use crate::text;
use disk::Disk;
use project::Worktree;

pub use crate::audit::snapshot::Snapshot;

/// Where a note is checked, and for how long.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The canonical root of the checkout; outside git, the folder.
    pub root: &'a Path,
    /// The folder that the session was launched in: `root`, or one below it.
    pub folder: &'a Path,
    /// What the session and its chain ran; `None` without a transcript.
    pub runs: Option<&'a Runs>,
    /// What is not settled by then is `unchecked`.
    pub deadline: Instant,
}

/// A fault in reading a note's wording costs its audit, which is then incomplete, and never the handover.
fn extract(note: &str) -> (Vec<Claim>, Option<Finding>) {
    match std::panic::catch_unwind(|| claims::extract(note)) {
        Ok(claims) => (claims, None),
        Err(_) => (Vec::new(), Some(Finding::unread())),
    }
}

/// Audits normalized Markdown, and takes the snapshot for [`at_load`].
pub fn at_save(note: &str, scene: Scene) -> (Vec<Finding>, Snapshot) {
    let (claims, fault) = extract(note);
    let repo = Repo::open(scene.root, scene.deadline);
    let project = Worktree::new(scene, &repo, note, &claims, None);
    let rulings = rule_all(&claims, scene, &project, &BTreeMap::new());
    let findings = rulings.into_iter().filter_map(|(claim, ruling)| judge::first_finding(claim, ruling));
    (findings.chain(fault).collect(), snapshot(&claims, &project))
}

/// Audits a saved note again, and reports `head`, `branch` and `file` drift.
pub fn at_load(note: &str, scene: Scene, saved: &[Finding], snapshot: &Snapshot) -> (Vec<Finding>, Vec<Drift>) {
    let (mut claims, fault) = extract(note);
    let repo = Repo::open(scene.root, scene.deadline);
    let settled = settle(&mut claims, scene, &repo, saved, snapshot);
    let was_audited = !saved.is_empty() || !snapshot.files.is_empty();
    let project = Worktree::new(scene, &repo, note, &claims, was_audited.then_some(snapshot));
    let moved = Moved::since(snapshot, &project);

    let saved: HashMap<_, _> = saved.iter().map(|found| ((found.kind, found.line, &found.subject), found)).collect();
    let again =
        |(claim, ruling): (&Claim, Ruling)| match saved.get(&(claim.assertion.kind(), claim.line, &claim.subject)) {
            Some(&saved) if saved.kind == Kind::Command => Some(moved.outdate(claim, saved)),
            Some(saved) => Some(judge::second_finding(claim, ruling, saved)),
            None if was_audited && claim.force == Force::Possible => None,
            None if claim.assertion.is_fleeting() => {
                judge::first_finding(&Claim { force: claim.force.max(Force::Implied), ..claim.clone() }, ruling)
            }
            None => judge::first_finding(claim, ruling),
        };
    let rulings = rule_all(&claims, scene, &project, &snapshot.commits);
    let findings = rulings.into_iter().filter_map(again).chain(settled).chain(fault).collect();

    let mut drifts = Vec::new();
    if let Ok(repo) = &repo {
        drifts.extend(drift::head(snapshot, repo));
        drifts.extend(drift::branch(snapshot, repo));
    }
    drifts.extend(drift::files(&moved.changed, &moved.gone));
    (findings, drifts)
}

/// Takes out the claims that a file is uncommitted, where neither it nor HEAD has moved since that was verified, and
/// gives their findings. That spares most loads a `git status`.
fn settle(
    claims: &mut [Claim],
    scene: Scene,
    repo: &Answer<Repo>,
    saved: &[Finding],
    snapshot: &Snapshot,
) -> Vec<Finding> {
    if !repo.as_ref().is_ok_and(|repo| repo.head() == snapshot.head) || scene.folder != scene.root {
        return Vec::new();
    }
    let disk = Disk { root: scene.root, deadline: scene.deadline };
    let verified = saved.iter().filter(|found| found.kind == Kind::File && found.status == ClaimStatus::Verified);
    let verified: HashMap<_, _> = verified.map(|found| ((found.line, &found.subject), found)).collect();
    let settle = |claim: &mut Claim| {
        let Assertion::File { path, state: FileState::Uncommitted } = &claim.assertion else { return None };
        let found = (*verified.get(&(claim.line, &claim.subject))?).clone();
        (disk.fingerprint(path)? == *snapshot.files.get(path)?).then(|| {
            claim.force = Force::Named;
            found
        })
    };
    claims.iter_mut().filter_map(settle).collect()
}

/// The paths with uncommitted changes, untracked files among them. Empty if git cannot tell.
pub fn uncommitted(root: &Path, deadline: Instant) -> Vec<String> {
    let changes = git::status(root, &[], deadline).unwrap_or_default();
    changes.into_iter().filter(|change| change.state != ChangeState::Ignored).map(|change| change.path).collect()
}

/// Rules on every claim, the slow kinds last, so that a deadline costs as few as it can.
fn rule_all<'c>(
    claims: &'c [Claim],
    scene: Scene,
    project: &Worktree,
    subjects: &BTreeMap<String, String>,
) -> Vec<(&'c Claim, Ruling)> {
    let history: Answer<&dyn History> = project.repo.as_ref().map(|repo| repo as _).map_err(Clone::clone);
    let evidence =
        Evidence { files: project, history, engine: &Docker::new(scene.deadline), runs: scene.runs, subjects };
    let is_there = scene.root.is_dir();
    let rule = |claim: &Claim| match claim.assertion {
        Assertion::Command(_) => judge::rule(claim, &evidence),
        _ if !is_there => Ruling::Unknown("the project's folder is gone".into()),
        _ if Instant::now() >= scene.deadline => Ruling::Unknown(Unknown::out_of_time()),
        _ => judge::rule(claim, &evidence),
    };
    let mut order: Vec<_> = claims.iter().enumerate().filter(|(_, claim)| claim.force != Force::Named).collect();
    order.sort_by_key(|(_, claim)| match claim.assertion.kind() {
        Kind::Image | Kind::Container => 3,
        _ if claim.assertion.needs_status() => 2,
        Kind::Symbol | Kind::Config => 1,
        _ => 0,
    });
    let rulings: BTreeMap<_, _> = order.into_iter().map(|(index, claim)| (index, (claim, rule(claim)))).collect();
    let mut rulings: Vec<_> = rulings.into_values().collect();
    judge::temper(&mut rulings);
    rulings
}

fn snapshot(claims: &[Claim], project: &Worktree) -> Snapshot {
    let fingerprinted = |path: String| project.disk.fingerprint(&path).map(|fingerprint| (path, fingerprint));
    let files = project.named().into_iter().filter_map(fingerprinted).collect();
    let mut snapshot = Snapshot { files, symbols: project.symbols(), ..Snapshot::default() };
    if let Ok(repo) = project.repo {
        (snapshot.head, snapshot.branch) = (repo.head(), repo.branch());
        let named = claims.iter().filter_map(|claim| match &claim.assertion {
            Assertion::Commit { id, .. } if Instant::now() < project.disk.deadline => Some(id),
            _ => None,
        });
        let commits = named.chain(&snapshot.head).filter_map(|id| repo.commit(id).ok().flatten());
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
    fn since(snapshot: &Snapshot, project: &Worktree) -> Moved {
        let mut moved = Moved::default();
        if !project.disk.root.is_dir() {
            return moved;
        }
        for (path, then) in &snapshot.files {
            match project.disk.fingerprint(path) {
                Some(now) if now == *then => {}
                Some(_) => drop(moved.changed.insert(path.clone())),
                None => drop(moved.gone.insert(path.clone())),
            }
        }
        // Committing a file as it was at the save changes nothing, so fingerprints have the last word.
        let committed = || {
            let (repo, then) = (project.repo.as_ref().ok()?, snapshot.head.as_deref()?);
            repo.touched(&repo.head().filter(|now| now != then)?, Some(then)).ok()
        };
        moved.others = committed().unwrap_or_default();
        moved.others.retain(|path| !snapshot.files.contains_key(path));
        if !moved.others.is_empty() {
            let named = project.named();
            moved.changed.extend(moved.others.extract_if(.., |path| named.contains(path)));
        }
        moved
    }

    /// A command's finding stands until the source that it ran on changes.
    fn outdate(&self, claim: &Claim, saved: &Finding) -> Finding {
        let all = self.changed.iter().chain(&self.gone).chain(&self.others);
        let source = some_of(all.filter(|path| !paths::is_prose(path)));
        let ran_on_source = matches!(&claim.assertion, Assertion::Command(run) if run.rests_on_source());
        if saved.status != ClaimStatus::Verified || source.is_empty() || !ran_on_source {
            return saved.clone();
        }
        let evidence = text::line(&format!("true when saved; changed since: {source}"), 240);
        Finding { status: ClaimStatus::Warning, evidence, ..saved.clone() }
    }
}
