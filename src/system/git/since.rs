//! Which source files differ from what they were at an earlier time, by the disk and git.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chrono::{DateTime, Utc};
use git2::{Commit, Tree};
use serde::{Deserialize, Serialize};

use super::{Repo, WholeStatus};
use crate::audit::evidence::ChangeState;
use crate::audit::runs::{ChangedSince, essence, is_code, is_source};

/// Past this many changed files, the rest are not read.
const MOST_FILES: usize = 500;
/// A larger file is known by its length.
const LARGEST: u64 = 1024 * 1024;

/// The content of a checkout's source at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreePrint {
    pub at: DateTime<Utc>,
    head: String,
    /// A hash of each file that differed from `head`; `None` for one that was deleted.
    uncommitted: BTreeMap<String, Option<u64>>,
}

/// A checkout as it is now.
pub struct SourceTree<'a> {
    root: &'a Path,
    repo: &'a Repo,
    status: &'a WholeStatus<'a>,
    uncommitted: OnceCell<Option<BTreeSet<String>>>,
}

impl<'a> SourceTree<'a> {
    pub fn new(repo: &'a Repo, status: &'a WholeStatus) -> Self {
        SourceTree { root: status.root, repo, status, uncommitted: OnceCell::new() }
    }

    pub fn print(&self, at: DateTime<Utc>) -> Option<TreePrint> {
        let files = self.uncommitted().filter(|files| files.len() <= MOST_FILES)?;
        let uncommitted = files.iter().map(|path| (path.clone(), self.on_disk(path))).collect();
        Some(TreePrint { at, head: self.repo.git.head().ok()?.target()?.to_string(), uncommitted })
    }

    /// What differs from `print`.
    pub fn changed_from<'s>(&'s self, print: &'s TreePrint) -> Option<ChangedSince<'s>> {
        let base = self.repo.git.find_commit(print.head.parse().ok()?).ok()?.tree().ok()?;
        let mut paths = self.candidates(&base)?;
        paths.extend(print.uncommitted.keys().cloned());
        let then =
            move |path: &String| print.uncommitted.get(path).copied().unwrap_or_else(|| self.in_tree(&base, path));
        let changed = paths.into_iter().filter(move |path| then(path) != self.on_disk(path));
        Some(ChangedSince { files: Box::new(changed.take(MOST_FILES).map(|path| (path, print.at))), is_exact: true })
    }

    /// What was written after `at`, unless it is as it was in the commit of that time. `edits` are the files that are
    /// known to have been changed, and when. `None` if the history does not reach back so far.
    pub fn changed_since(&self, at: DateTime<Utc>, edits: &[(DateTime<Utc>, String)]) -> Option<ChangedSince<'_>> {
        let commit = self.head_at(at)?;
        let base = commit.tree().ok()?;
        // These may have differed from that commit, so to be like it now is a change.
        let earlier = edits.iter().filter(|(when, _)| *when <= at && when.timestamp() >= commit.time().seconds());
        let earlier: BTreeSet<_> = earlier.map(|(_, path)| path.clone()).collect();
        let stashed = self.stashed_since(at);
        let mut paths = self.candidates(&base)?;
        paths.extend(earlier.iter().chain(&stashed).cloned());
        let changed = paths.into_iter().filter_map(move |path| {
            // A file that is gone is dated by its folder.
            let written = self.root.join(&path).ancestors().find_map(|it| it.symlink_metadata().ok()?.modified().ok());
            let written = Some(DateTime::from(written?)).filter(|written| *written > at)?;
            let has_changed = stashed.contains(&path)
                || match earlier.contains(&path) {
                    true => self.root.join(&path).symlink_metadata().is_ok(),
                    false => self.in_tree(&base, &path) != self.on_disk(&path),
                };
            has_changed.then_some((path, written))
        });
        Some(ChangedSince { files: Box::new(changed.take(MOST_FILES)), is_exact: false })
    }

    /// The commit that was checked out at `at`: by the reflog, or in a later clone by the dates of commits.
    fn head_at(&self, at: DateTime<Utc>) -> Option<Commit<'_>> {
        let log = self.repo.git.reflog("HEAD").ok()?;
        let before = |limit| log.iter().find(|entry| entry.committer().when().seconds() < limit).map(|it| it.id_new());
        // Git's times are whole seconds, and in doubt the older commit hides no change.
        if let Some(id) = before(at.timestamp()).or_else(|| before(at.timestamp() + 1)) {
            return self.repo.git.find_commit(id).ok();
        }
        let head = self.repo.git.head().ok()?.peel_to_commit().ok();
        // In a later clone every file is newer than the run, and the run's uncommitted work may have been committed.
        head.filter(|head| head.time().seconds() <= at.timestamp())
    }

    /// The source files that may differ from `base`.
    fn candidates(&self, base: &Tree) -> Option<BTreeSet<String>> {
        let head = self.repo.git.head().ok()?.peel_to_tree().ok()?;
        let mut paths = self.uncommitted()?.clone();
        paths.extend(self.differing(base, &head)?);
        Some(paths)
    }

    fn differing(&self, one: &Tree, other: &Tree) -> Option<Vec<String>> {
        let paths = self.repo.differences(Some(one), Some(other)).ok()?.into_iter().map(|changed| changed.path);
        Some(paths.filter(|path| is_source(path)).collect())
    }

    /// Of untracked files only code counts, since runs leave logs and reports behind.
    fn uncommitted(&self) -> Option<&BTreeSet<String>> {
        let read = || {
            let changes = self.status.get().ok()?.iter();
            let changes = changes.filter(|change| match change.state {
                ChangeState::Ignored | ChangeState::Filtered => false,
                ChangeState::Untracked => is_code(&change.path),
                _ => true,
            });
            Some(changes.map(|change| change.path.clone()).filter(|path| is_source(path)).collect())
        };
        self.uncommitted.get_or_init(read).as_ref()
    }

    /// The files of the stashes that were made since `at` and are still put aside.
    fn stashed_since(&self, at: DateTime<Utc>) -> BTreeSet<String> {
        let Ok(log) = self.repo.git.reflog("refs/stash") else { return BTreeSet::new() };
        let later = log.iter().filter(|entry| entry.committer().when().seconds() >= at.timestamp());
        let files = later.filter_map(|entry| {
            let stash = self.repo.git.find_commit(entry.id_new()).ok()?;
            self.differing(&stash.parent(0).ok()?.tree().ok()?, &stash.tree().ok()?)
        });
        files.flatten().collect()
    }

    fn on_disk(&self, path: &str) -> Option<u64> {
        let file = self.root.join(path);
        match file.symlink_metadata().ok()? {
            it if it.is_file() && it.len() <= LARGEST => Some(hash(path, &std::fs::read(file).ok()?)),
            it => Some(it.len()),
        }
    }

    fn in_tree(&self, tree: &Tree, path: &str) -> Option<u64> {
        let id = tree.get_path(Path::new(path)).ok()?.id();
        match self.repo.git.odb().ok()?.read_header(id).ok()?.0 as u64 {
            length if length <= LARGEST => Some(hash(path, self.repo.git.find_blob(id).ok()?.content())),
            length => Some(length),
        }
    }
}

fn hash(path: &str, content: &[u8]) -> u64 {
    essence(path, &String::from_utf8_lossy(content))
}
