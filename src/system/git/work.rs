//! A checkout's uncommitted and unpushed work, its stashes, and any operation that is under way.

use std::path::Path;

use git2::{ObjectType, Oid, RepositoryState};

use super::Repo;
use crate::audit::evidence::{Answer, Change, ChangeState};
use crate::audit::work::{self, Contents, Operation, Work};

/// How many uncommitted files are recorded, and the largest, in bytes.
const MOST_FILES: usize = 100;
const LARGEST: u64 = 1 << 20;
/// Where the count of unpushed commits and the search of the stash stop.
const MOST_COMMITS: usize = 100;

impl Repo {
    /// What a save records of `changes`, the checkout's status.
    pub fn work(&self, changes: &[Change], counts_unpushed: bool) -> Work {
        let is_work = |it: &&Change| !matches!(it.state, ChangeState::Ignored | ChangeState::Filtered);
        let mut changes: Vec<_> = changes.iter().filter(is_work).collect();
        changes.sort_by_key(|change| change.state == ChangeState::Untracked);
        let recorded = |change: &Change| {
            let content = self.on_disk(&change.path);
            let is_deleted = || self.git.workdir().is_some_and(|root| !root.join(&change.path).exists());
            (content.is_some() || is_deleted()).then(|| (change.path.clone(), content))
        };
        Work {
            uncommitted: changes.into_iter().take(MOST_FILES).filter_map(recorded).collect(),
            trunks: work::trunks(self).into_iter().map(|trunk| trunk.tip.clone()).collect(),
            unpushed: if counts_unpushed { self.unpushed().unwrap_or_default() } else { 0 },
        }
    }

    fn unpushed(&self) -> Answer<usize> {
        let mut walk = self.git.revwalk()?;
        walk.push_head()?;
        walk.hide_glob("refs/remotes/*")?;
        Ok(walk.take(MOST_COMMITS).count())
    }
}

impl Contents for Repo {
    fn on_disk(&self, path: &str) -> Option<String> {
        let root = self.git.workdir()?;
        let file = dunce::canonicalize(root.join(path)).ok().filter(|file| file.starts_with(root))?;
        file.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST)?;
        Oid::hash_file(ObjectType::Blob, file).ok().map(|id| id.to_string())
    }

    fn in_commit(&self, commit: &str, path: &str) -> Option<String> {
        Some(self.find(commit).ok()?.tree().ok()?.get_path(Path::new(path)).ok()?.id().to_string())
    }

    fn stashed(&self, path: &str, content: Option<&str>) -> Option<String> {
        // Reading a reflog that is not there would create it.
        let log = self.git.reference_has_log("refs/stash").ok()?.then(|| self.git.reflog("refs/stash").ok())??;
        let has_it = |entry: git2::ReflogEntry| {
            let Ok(stash) = self.git.find_commit(entry.id_new()) else { return false };
            // Untracked files are in a third parent.
            let mut found = [Ok(stash.id()), stash.parent_id(2)].into_iter().flatten();
            found.find_map(|id| self.in_commit(&id.to_string(), path)).as_deref() == content
        };
        log.iter().take(MOST_COMMITS).position(has_it).map(|at| format!("stash@{{{at}}}"))
    }

    fn operation(&self) -> Option<Operation> {
        let name = match self.git.state() {
            RepositoryState::Clean => return None,
            RepositoryState::Merge => "merge",
            RepositoryState::Revert | RepositoryState::RevertSequence => "revert",
            RepositoryState::CherryPick | RepositoryState::CherryPickSequence => "cherry-pick",
            RepositoryState::Bisect => "bisect",
            RepositoryState::ApplyMailbox => "`git am`",
            _ => "rebase",
        };
        let index = self.git.index().ok();
        let conflicts = index.iter().filter_map(|index| index.conflicts().ok()).flatten().flatten();
        let entries = conflicts.filter_map(|conflict| conflict.our.or(conflict.their).or(conflict.ancestor));
        Some(Operation { name, conflicts: entries.map(|it| String::from_utf8_lossy(&it.path).into_owned()).collect() })
    }

    fn merge_base(&self, one: &str, other: &str) -> Answer<String> {
        Ok(self.git.merge_base(self.find(one)?.id(), self.find(other)?.id())?.to_string())
    }
}
