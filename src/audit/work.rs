//! The work that a note is about, and where it stands now: landed, overtaken upstream, half merged or missing.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{Absorbed, Answer, Commit, History, Ref, RefKind, TRUNKS, short};
use super::judge::some_of;
use super::{ClaimStatus, Drift, DriftKind, Finding, Kind};
use crate::text::{self, count};

/// How many fetched commits are looked into.
const MOST_COMMITS: usize = 100;

/// What only the saving checkout had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Work {
    /// Each uncommitted file, with the id that git would give its content; null if it was deleted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub uncommitted: BTreeMap<String, Option<String>>,
    /// The tips of the trunk, here and on each remote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trunks: Vec<String>,
    /// How many commits were on no remote branch. They are counted only with sync or web mode on.
    pub unpushed: usize,
}

/// A merge, rebase or the like that is under way.
pub struct Operation {
    pub name: &'static str,
    pub conflicts: Vec<String>,
}

/// What is asked of a checkout beyond its history. Content is known by its git id; `None` is no file.
pub trait Contents: History {
    fn on_disk(&self, path: &str) -> Option<String>;
    fn in_commit(&self, commit: &str, path: &str) -> Option<String>;
    /// The name of a stash entry that has this content at this path.
    fn stashed(&self, path: &str, content: Option<&str>) -> Option<String>;
    fn operation(&self) -> Option<Operation>;
    fn merge_base(&self, one: &str, other: &str) -> Answer<String>;
}

/// A save's [`Work`] with its commit and branch, to be held against a checkout.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub work: &'a Work,
    pub head: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub git: &'a dyn Contents,
}

impl Work {
    pub fn is_empty(&self) -> bool {
        *self == Work::default()
    }
}

/// The branches that others are merged into: those with the first usual name that the repository has.
pub fn trunks(git: &dyn History) -> Vec<&Ref> {
    let named = |name| git.refs().iter().filter(|it| it.kind != RefKind::Tag && it.answers_to(name)).collect();
    TRUNKS.into_iter().map(named).find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default()
}

impl<'a> Standing<'a> {
    /// `files` are those that the note names. `elsewhere` says where it was saved, if that is not this checkout.
    pub fn drift(self, files: impl Iterator<Item = &'a String>, elsewhere: Option<&str>) -> Vec<Drift> {
        let merged = self.merged().ok().flatten();
        let mut found = vec![(DriftKind::Operation, self.operation())];
        found.push((DriftKind::Missing, self.missing_files(elsewhere)));
        if merged.is_none() {
            found.push((DriftKind::Missing, self.missing_commits(elsewhere).ok().flatten()));
            found.extend(self.upstream(files).into_iter().map(|detail| (DriftKind::Upstream, Some(detail))));
        }
        found.push((DriftKind::Merged, merged));
        found.into_iter().filter_map(|(kind, detail)| Some(Drift { kind, detail: text::line(&detail?, 400) })).collect()
    }

    /// A file that has lost its uncommitted changes looks as if they had been committed. This mends such findings.
    pub fn correct(self, findings: &mut [Finding]) {
        let is_outdated = |it: &&mut Finding| it.kind == Kind::File && it.status == ClaimStatus::Warning;
        let mut outdated = findings.iter_mut().filter(is_outdated).peekable();
        let missing = outdated.peek().map(|_| self.missing()).unwrap_or_default();
        for finding in outdated.filter(|it| missing.iter().any(|(path, _)| path.ends_with(&it.subject))) {
            finding.evidence = "its uncommitted changes are not here".into();
        }
    }

    /// Whether its own branch still exists, and the one that is checked out does not hold its work.
    pub fn belongs_to_another_branch(self) -> bool {
        let is_own = |it: &&Ref| it.kind != RefKind::Tag && self.branch.is_some_and(|branch| it.answers_to(branch));
        let (Some(own), Some(now)) = (self.git.refs().iter().find(is_own), self.git.head()) else { return false };
        !self.holds(&now, &own.tip).is_ok_and(|how| how.is_some()) || !self.missing().is_empty()
    }

    /// The latest commit of the work: its branch's tip, or else what HEAD was.
    fn tip(self) -> Option<&'a str> {
        let own = self.branch.and_then(|branch| self.git.refs().iter().find(|it| it.answers_to(branch)));
        own.map(|it| it.tip.as_str()).or(self.head)
    }

    /// What HEAD was, if this clone has that commit.
    fn known_head(self) -> Option<&'a str> {
        self.head.filter(|head| self.git.commit(head).is_ok_and(|found| found.is_some()))
    }

    /// How `target` got the changes of `tip`, if it has them.
    fn holds(self, target: &str, tip: &str) -> Answer<Option<String>> {
        if self.git.contains(target, tip)? {
            return Ok(Some(String::new()));
        }
        Ok(match self.git.absorbed(tip, target)? {
            Absorbed::As(commit) => Some(format!(" as {commit}")),
            Absorbed::Perhaps | Absorbed::No => None,
        })
    }

    fn operation(self) -> Option<String> {
        let Operation { name, conflicts } = self.git.operation()?;
        let conflicts = some_of(conflicts);
        Some(format!(
            "a {name} is under way{}{conflicts}",
            if conflicts.is_empty() { "" } else { ", with conflicts in " }
        ))
    }

    fn merged(self) -> Answer<Option<String>> {
        let (Some(branch), Some(head), Some(tip)) = (self.branch, self.head, self.tip()) else { return Ok(None) };
        let trunks = trunks(self.git);
        if trunks.iter().any(|trunk| trunk.answers_to(branch)) {
            return Ok(None);
        }
        for trunk in trunks.into_iter().filter(|trunk| !self.work.trunks.contains(&trunk.tip)) {
            let Some(how) = self.holds(&trunk.tip, tip)? else { continue };
            // A branch with no work of its own is in the trunk without ever having been merged.
            let lacked = |then: &String| self.git.contains(then, head) == Ok(false);
            let had_commits = !self.work.trunks.is_empty() && self.work.trunks.iter().all(lacked);
            let has_files =
                || self.work.uncommitted.iter().any(|(path, id)| self.git.in_commit(&trunk.tip, path) == *id);
            if !how.is_empty() || had_commits || has_files() {
                return Ok(Some(format!("{branch} has landed in {}{how}, so the task may be over", trunk.name)));
            }
        }
        Ok(None)
    }

    /// The files that were uncommitted, and are now as if they had never been edited.
    fn missing(self) -> Vec<(&'a String, &'a Option<String>)> {
        let (git, now) = (self.git, self.git.head());
        let base = self.known_head().or(now.as_deref());
        let is_elsewhere = self.branch.is_some() && git.branch().is_some_and(|now| Some(&*now) != self.branch);
        let is_missing = |(path, then): &(&String, &Option<String>)| {
            let here = git.on_disk(path);
            let is_as_in = |commit: Option<&str>| here == commit.and_then(|commit| git.in_commit(commit, path));
            let has_its_commits =
                || now.as_deref().zip(base).is_some_and(|(now, base)| git.contains(now, base) == Ok(true));
            here != **then && (is_as_in(base) || is_elsewhere && is_as_in(now.as_deref()) && !has_its_commits())
        };
        self.work.uncommitted.iter().filter(is_missing).collect()
    }

    fn missing_files(self, elsewhere: Option<&str>) -> Option<String> {
        let missing = self.missing();
        let (path, then) = missing.first()?;
        let committed = || {
            let (branch, tip) = self.branch.zip(self.tip())?;
            let has_moved = self.git.in_commit(tip, path) != self.git.in_commit(self.known_head()?, path);
            has_moved.then(|| format!("They have been committed on {branch}"))
        };
        let last_seen = (self.git.stashed(path, then.as_deref()).map(|stash| format!("They are in {stash}")))
            .or_else(committed)
            .or(elsewhere.map(|place| format!("They were last seen {place}")))
            .unwrap_or("They are in no stash, and seem to have been discarded".into());
        let paths = some_of(missing.iter().map(|(path, _)| path));
        Some(format!("the uncommitted changes to {paths} are not here. {last_seen}"))
    }

    fn missing_commits(self, elsewhere: Option<&str>) -> Answer<Option<String>> {
        let Some(head) = self.head.filter(|head| self.git.head().as_deref() != Some(head)) else { return Ok(None) };
        if self.git.commit(head)?.is_none() {
            let commits = count(self.work.unpushed, "unpushed commit");
            let place = elsewhere.filter(|_| self.work.unpushed > 0);
            return Ok(
                place.map(|place| format!("this clone lacks {commits}, up to {}, last seen {place}", short(head)))
            );
        }
        let has_branch = self.git.refs().iter().any(|it| self.branch.is_some_and(|branch| it.answers_to(branch)));
        if has_branch
            || self.git.operation().is_some()
            || self.holds(&self.git.head().unwrap_or_default(), head)?.is_some()
        {
            return Ok(None);
        }
        for other in self.git.refs() {
            if self.git.contains(&other.tip, head)? {
                return Ok(None);
            }
        }
        Ok(Some(format!("its commits are on no branch any more; `git branch NAME {}` brings them back", short(head))))
    }

    /// The fetched commits that touch the task's files, for its own remote branch and for the remote trunk.
    fn upstream(self, named: impl Iterator<Item = &'a String>) -> Vec<String> {
        let git = self.git;
        let Some(tip) = self.tip().filter(|tip| git.commit(tip).is_ok_and(|it| it.is_some())) else {
            return Vec::new();
        };
        let followed = self.branch.and_then(|branch| git.upstream(branch));
        let is_own =
            |it: &&Ref| Some(&it.name) == followed.as_ref() || self.branch.is_some_and(|own| it.answers_to(own));
        let mut remotes: Vec<_> = git.refs().iter().filter(is_own).chain(trunks(git)).collect();
        remotes.retain(|it| it.kind == RefKind::Remote && it.tip != tip);
        let mut files: BTreeSet<_> = named.chain(self.work.uncommitted.keys()).cloned().collect();
        let mut seen = BTreeSet::new();
        let mut news = |remote: &Ref| -> Answer<Option<String>> {
            let fetched = git.log(&remote.tip, Some(tip));
            if fetched.is_empty() {
                return Ok(None);
            }
            for other in trunks(git).into_iter().chain([remote]) {
                files.extend(git.touched(tip, Some(&git.merge_base(tip, &other.tip)?))?);
            }
            let (mut commits, mut touched): (Vec<Commit>, _) = (Vec::new(), BTreeSet::new());
            for commit in fetched.into_iter().take(MOST_COMMITS).filter(|commit| seen.insert(commit.id.clone())) {
                let mut paths = git.touched(&commit.id, None)?;
                paths.retain(|path| files.contains(path));
                // Its own commits, as they were before a rebase, are no news.
                let is_ours = || git.log(tip, Some(&remote.tip)).iter().any(|ours| ours.message == commit.message);
                if !paths.is_empty() && !is_ours() {
                    touched.extend(paths);
                    commits.push(commit);
                }
            }
            let (many, paths) = (count(commits.len(), "new commit"), some_of(touched));
            Ok((!commits.is_empty()).then(|| format!("{} has {many} in {paths}: {}", remote.name, some_of(commits))))
        };
        remotes.into_iter().filter_map(|remote| news(remote).ok()?).collect()
    }
}
