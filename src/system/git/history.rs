//! Commits, refs and ancestry, from libgit2. No word of a note is ever parsed as a revision.

use std::collections::{BinaryHeap, HashSet};

use git2::{ErrorCode, Oid, Repository};

use super::Repo;
use crate::audit::evidence::{Absorbed, Answer, Commit, History, Ref, RefKind};

/// How many commits a log goes back.
const LOG_DEPTH: usize = 200;

const REF_KINDS: [(&str, RefKind); 3] =
    [("refs/heads/", RefKind::Local), ("refs/remotes/", RefKind::Remote), ("refs/tags/", RefKind::Tag)];

fn described(commit: &git2::Commit) -> Commit {
    Commit { id: commit.id().to_string(), message: String::from_utf8_lossy(commit.message_bytes()).into_owned() }
}

fn branch_of(git: &Repository) -> Option<String> {
    let head = git.find_reference("HEAD").ok()?;
    Some(String::from_utf8_lossy(head.symbolic_target_bytes()?).strip_prefix("refs/heads/")?.to_owned())
}

impl Repo {
    /// The commits of `tip`, newest first. Unlike a sorted libgit2 walk, it reads no more than it yields.
    fn ancestry(&self, tip: Oid) -> impl Iterator<Item = git2::Commit<'_>> {
        let mut pending = BinaryHeap::from([(0, tip)]);
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let commit = self.git.find_commit(pending.pop()?.1).ok().filter(|_| self.in_time().is_ok())?;
            let parents = commit.parents().filter(|parent| seen.insert(parent.id()));
            pending.extend(parents.map(|parent| (parent.time().seconds(), parent.id())));
            Some(commit)
        })
    }

    fn patch_id(&self, old: &git2::Commit, new: &git2::Commit) -> Answer<Oid> {
        Ok(self.git.diff_tree_to_tree(Some(&old.tree()?), Some(&new.tree()?), None)?.patchid(None)?)
    }

    fn in_submodule(&self, id: &str) -> bool {
        // Listing them reads the whole index.
        if self.git.workdir().is_some_and(|root| !root.join(".gitmodules").exists()) {
            return false;
        }
        let submodules = self.git.submodules().unwrap_or_default();
        submodules.iter().any(|submodule| submodule.open().is_ok_and(|git| git.find_commit_by_prefix(id).is_ok()))
    }
}

impl History for Repo {
    fn head(&self) -> Option<String> {
        self.head.get_or_init(|| self.git.refname_to_id("HEAD").ok().map(|id| id.to_string())).clone()
    }

    fn branch(&self) -> Option<String> {
        branch_of(&self.git)
    }

    fn commit(&self, id: &str) -> Answer<Option<Commit>> {
        if self.head().is_some_and(|head| id.len() > head.len()) {
            return Ok(None);
        }
        match self.git.find_object_by_prefix(id, None) {
            Ok(object) => {
                Ok(Some(described(&object.peel_to_commit().map_err(|_| "it is a git object, but no commit")?)))
            }
            Err(error) if error.code() != ErrorCode::NotFound => Err(error.into()),
            Err(_) if self.git.is_shallow() => Err("not in this shallow clone".into()),
            Err(_) if self.in_submodule(id) => Err("it may be a submodule's commit".into()),
            Err(_) => Ok(None),
        }
    }

    fn refs(&self) -> &[Ref] {
        self.refs.get_or_init(|| {
            let read = |reference: git2::Reference| {
                let full = String::from_utf8_lossy(reference.name_bytes());
                let (name, kind) =
                    REF_KINDS.iter().find_map(|(start, kind)| Some((full.strip_prefix(start)?, *kind)))?;
                let tip = reference.target_peel().or(reference.target())?;
                Some(Ref { name: name.to_owned(), kind, tip: tip.to_string() })
            };
            let mut refs: Vec<_> = self.git.references().into_iter().flatten().flatten().filter_map(read).collect();
            refs.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
            refs
        })
    }

    fn contains(&self, tip: &str, id: &str) -> Answer<bool> {
        self.in_time()?;
        // A tag may name something else than a commit.
        let Ok(tip) = self.git.find_object_by_prefix(tip, None)?.peel_to_commit() else { return Ok(false) };
        let id = self.find(id)?.id();
        // Notes name recent commits, and this walk reuses the commits that earlier questions read.
        let is_recent = self.ancestry(tip.id()).take(20).any(|commit| commit.id() == id);
        Ok(is_recent || self.git.graph_descendant_of(tip.id(), id)?)
    }

    fn ahead(&self, tip: &str, other: &str) -> Answer<usize> {
        Ok(self.git.graph_ahead_behind(self.find(tip)?.id(), self.find(other)?.id())?.0)
    }

    fn log(&self, tip: &str, stop: Option<&str>) -> Vec<Commit> {
        let Ok(start) = self.find(tip).map(|commit| commit.id()) else { return Vec::new() };
        let Some(stop) = stop else {
            let log = || self.ancestry(start).take(LOG_DEPTH).map(|commit| described(&commit)).collect();
            return self.logs.borrow_mut().entry(tip.to_owned()).or_insert_with(log).clone();
        };
        let since = || -> Answer<Vec<Commit>> {
            let mut walk = self.git.revwalk()?;
            walk.push(start)?;
            walk.hide(self.find(stop)?.id())?;
            walk.take(LOG_DEPTH).map(|id| Ok(described(&self.git.find_commit(id?)?))).collect()
        };
        since().unwrap_or_default()
    }

    fn touched(&self, id: &str, base: Option<&str>) -> Answer<Vec<String>> {
        let commit = self.find(id)?;
        let old = match base {
            Some(base) => Some(self.find(base)?.tree()?),
            None if commit.parent_count() > 0 => Some(commit.parent(0)?.tree()?),
            // The oldest commit of a shallow clone seems to add every file.
            None if self.git.is_shallow() => return Err("this shallow clone lacks the commit's parent".into()),
            None => None,
        };
        Ok(self.differences(old.as_ref(), Some(&commit.tree()?))?.into_iter().map(|changed| changed.path).collect())
    }

    fn absorbed(&self, tip: &str, target: &str) -> Answer<Absorbed> {
        let (ours, theirs) = (self.find(tip)?, self.find(target)?);
        let base = self.git.find_commit(self.git.merge_base(ours.id(), theirs.id())?)?;
        let changed = self.differences(Some(&base.tree()?), Some(&ours.tree()?))?;
        let (before, after) = (base.tree()?, theirs.tree()?);
        let is_changed_too = |path: &str| self.blob_at(Some(&before), path) != self.blob_at(Some(&after), path);
        if changed.is_empty() || !changed.iter().any(|file| is_changed_too(&file.path)) {
            return Ok(Absorbed::No);
        }
        let whole = self.patch_id(&base, &ours)?;
        let last = self.patch_id(&ours.parent(0)?, &ours)?;
        for candidate in self.log(target, Some(tip)).into_iter().rev() {
            self.in_time()?;
            let commit = self.find(&candidate.id)?;
            let Ok(parent) = commit.parent(0) else { continue };
            let (old, new) = (parent.tree()?, commit.tree()?);
            if changed.iter().all(|file| self.blob_at(Some(&old), &file.path) == self.blob_at(Some(&new), &file.path)) {
                continue;
            }
            let has_our_files = changed.iter().all(|file| self.blob_at(Some(&new), &file.path) == file.new);
            if has_our_files || [whole, last].contains(&self.patch_id(&parent, &commit)?) {
                return Ok(Absorbed::As(candidate));
            }
        }
        Ok(if changed.iter().all(|file| is_changed_too(&file.path)) { Absorbed::Perhaps } else { Absorbed::No })
    }

    fn remotes(&self) -> Vec<String> {
        let Ok(remotes) = self.git.remotes() else { return Vec::new() };
        remotes.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect()
    }

    fn upstream(&self, branch: &str) -> Option<String> {
        let full = self.git.branch_upstream_name(&format!("refs/heads/{branch}")).ok()?;
        Some(String::from_utf8_lossy(&full).strip_prefix("refs/remotes/")?.to_owned())
    }

    fn tracks(&self, branch: &str) -> bool {
        self.remotes().iter().all(|name| {
            let source = format!("refs/heads/{}", branch.strip_prefix(&format!("{name}/")).unwrap_or(branch));
            let remote = self.git.find_remote(name);
            !source.contains('\0') && remote.is_ok_and(|remote| remote.refspecs().any(|spec| spec.src_matches(&source)))
        })
    }

    fn remembers(&self, branch: &str) -> bool {
        let names_it = |message: &str| {
            let mut words = message.split([' ', '\'', ':', '\n']);
            words.any(|word| word.strip_suffix(branch).is_some_and(|owner| owner.is_empty() || owner.ends_with('/')))
        };
        // Reading a reflog that is not there would create it.
        let reflog =
            self.git.reference_has_log("HEAD").unwrap_or(false).then(|| self.git.reflog("HEAD").ok()).flatten();
        let mut moves = reflog.iter().flat_map(|reflog| reflog.iter());
        let is_move = |message: &str| !message.starts_with("commit") && names_it(message);
        moves.any(|entry| is_move(&String::from_utf8_lossy(entry.message_bytes().unwrap_or_default())))
            || (self.log(&self.head().unwrap_or_default(), None).iter())
                .any(|commit| commit.message.starts_with("Merge") && names_it(commit.subject()))
    }

    fn is_checked_out_elsewhere(&self, branch: &str) -> bool {
        let common = self.git.commondir();
        let linked = std::fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
        let mut folders = linked.map(|entry| entry.path()).chain([common.to_owned()]);
        folders.any(|folder| Repository::open(folder).is_ok_and(|git| branch_of(&git).as_deref() == Some(branch)))
    }
}
