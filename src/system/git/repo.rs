//! A repository opened for reading: its trees and index. `history` adds commits and refs.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use git2::{ObjectType, Oid, Repository, Tree, TreeWalkMode, TreeWalkResult};

use crate::audit::evidence::{Answer, Commit, History, Ref, Unknown, short};
use crate::audit::paths;

pub struct Repo {
    pub(super) git: Rc<Repository>,
    pub(super) deadline: Instant,
    pub(super) head: OnceCell<Option<String>>,
    pub(super) refs: OnceCell<Vec<Ref>>,
    /// The answers of [`History::log`] that had no stop, by tip.
    pub(super) logs: RefCell<HashMap<String, Vec<Commit>>>,
    removals: OnceCell<Vec<(Commit, Vec<String>)>>,
}

impl From<git2::Error> for Unknown {
    fn from(error: git2::Error) -> Self {
        match error.code() {
            git2::ErrorCode::NotFound => "this clone lacks that part of the history".into(),
            git2::ErrorCode::Ambiguous => "several objects have an id that starts so".into(),
            _ => Unknown::CutShort(format!("git cannot tell: {}", error.message())),
        }
    }
}

/// How many commits back a missing file's removal is looked for.
const REMOVAL_DEPTH: usize = 50;
/// How much of what those commits replaced is searched for a missing name.
const MOST_OLD_FILES: usize = 400;
const MOST_OLD_BYTES: usize = 8 << 20;

impl Repo {
    pub fn open(root: &Path, deadline: Instant) -> Answer<Repo> {
        if !root.join(".git").exists() {
            return Err("the project is not a git repository".into());
        }
        Ok(Repo::of(Repository::open(root)?.into(), deadline))
    }

    pub(super) fn of(git: Rc<Repository>, deadline: Instant) -> Repo {
        let (head, refs, logs, removals) = Default::default();
        Repo { git, deadline, head, refs, logs, removals }
    }

    pub(super) fn in_time(&self) -> Answer<()> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(Unknown::out_of_time()) }
    }

    pub(super) fn find(&self, id: &str) -> Answer<git2::Commit<'_>> {
        Ok(self.git.find_commit_by_prefix(id)?)
    }

    fn head_tree(&self) -> Option<Tree<'_>> {
        self.git.head().ok()?.peel_to_tree().ok()
    }

    /// The files of HEAD, and its submodules with a slash at the end.
    pub fn tracked(&self) -> Answer<Vec<String>> {
        let mut files = Vec::new();
        let Some(tree) = self.head_tree() else { return Ok(files) };
        tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let name = String::from_utf8_lossy(entry.name_bytes());
            match entry.kind() {
                Some(ObjectType::Tree) if self.in_time().is_err() => return TreeWalkResult::Abort,
                Some(ObjectType::Tree) => {}
                Some(ObjectType::Commit) => files.push([folder, &name, "/"].concat()),
                _ => files.push([folder, &name].concat()),
            }
            TreeWalkResult::Ok
        })?;
        self.in_time().map(|()| files)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.git.is_path_ignored(path).unwrap_or(false)
    }

    /// Whether HEAD may have files that are not on disk and not deleted.
    pub fn is_sparse(&self) -> bool {
        self.git.config().and_then(|config| config.get_bool("core.sparseCheckout")).unwrap_or(false)
    }

    /// Whether `content` differs from HEAD's while the index tells git not to look at the file.
    pub fn hides_edit(&self, path: &str, content: &[u8]) -> bool {
        const ASSUME_UNCHANGED: u16 = 0x8000;
        const SKIP_WORKTREE: u16 = 0x4000;
        let blob = self.blob_at(self.head_tree().as_ref(), path).and_then(|id| self.git.find_blob(id).ok());
        let entry = || self.git.index().ok()?.get_path(Path::new(path), 0);
        blob.is_some_and(|blob| blob.content() != content)
            && entry()
                .is_some_and(|entry| entry.flags & ASSUME_UNCHANGED != 0 || entry.flags_extended & SKIP_WORKTREE != 0)
    }

    /// Whether git has stored a file with this content.
    pub fn has_blob(&self, content: &str) -> bool {
        Oid::hash_object(git2::ObjectType::Blob, content.as_bytes()).is_ok_and(|id| self.git.find_blob(id).is_ok())
    }

    pub(super) fn blob_at(&self, tree: Option<&Tree>, path: &str) -> Option<Oid> {
        Some(tree?.get_path(Path::new(path)).ok()?.id())
    }

    /// The recent commit that removed what `name` means.
    pub fn removed_in(&self, name: &str) -> Option<Commit> {
        let removals = self.removals.get_or_init(|| {
            let log = self.log(&self.head().unwrap_or_default(), None).into_iter().take(REMOVAL_DEPTH);
            log.map_while(|commit| self.removed_by(&commit.id).ok().map(|paths| (commit, paths))).collect()
        });
        removals
            .iter()
            .find(|(_, removed)| !paths::matching(name, removed).is_empty())
            .map(|(commit, _)| commit.clone())
    }

    /// The code that recent commits replaced, and HEAD's own of the `changed` files: each with its commit and path.
    pub fn old_versions(&self, changed: &[String]) -> impl Iterator<Item = (String, String, String)> {
        let head = self.head().unwrap_or_default();
        let replaced = self.log(&head, None).into_iter().take(REMOVAL_DEPTH).map_while(|commit| {
            Some((self.find(&commit.id).ok()?.parent_id(0).ok()?.to_string(), self.touched(&commit.id, None).ok()?))
        });
        let versions = [(head, changed.to_vec())].into_iter().chain(replaced).flat_map(move |(id, paths)| {
            let tree = self.find(&id).ok().and_then(|commit| commit.tree().ok());
            paths.into_iter().filter(|path| !paths::is_prose(path)).filter_map(move |path| {
                let blob = self.git.find_blob(self.blob_at(tree.as_ref(), &path)?).ok()?;
                Some((short(&id).to_owned(), path, str::from_utf8(blob.content()).ok()?.to_owned()))
            })
        });
        let mut bytes = 0;
        versions.take(MOST_OLD_FILES).take_while(move |(.., text)| {
            bytes += text.len();
            bytes <= MOST_OLD_BYTES && self.in_time().is_ok()
        })
    }

    fn removed_by(&self, id: &str) -> Answer<Vec<String>> {
        let commit = self.find(id)?;
        let differences = self.differences(Some(&commit.parent(0)?.tree()?), Some(&commit.tree()?))?;
        Ok(differences.into_iter().filter(|difference| difference.new.is_none()).map(|gone| gone.path).collect())
    }

    /// The files that differ between two trees. Unlike libgit2's diff, it never opens a folder that both share.
    pub(super) fn differences(&self, old: Option<&Tree>, new: Option<&Tree>) -> Answer<Vec<Difference>> {
        let mut found = Vec::new();
        let mut pending = vec![(String::new(), old.map(Tree::id), new.map(Tree::id))];
        while let Some((folder, old, new)) = pending.pop() {
            self.in_time()?;
            let [old, new] = [old, new].map(|id| id.map(|id| self.git.find_tree(id)).transpose());
            let (old, new) = (old?, new?);
            let entry = |tree: &Option<Tree>, name: &[u8]| {
                tree.as_ref()?.get_name_bytes(name).map(|entry| (entry.id(), entry.filemode()))
            };
            let added = new.iter().flatten().filter(|added| entry(&old, added.name_bytes()).is_none());
            for name in old.iter().flatten().chain(added) {
                let sides = [&old, &new].map(|tree| entry(tree, name.name_bytes()));
                if sides[0] == sides[1] {
                    continue;
                }
                let path = format!("{folder}{}", String::from_utf8_lossy(name.name_bytes()));
                let of_kind = |is_folder| {
                    sides.map(|side| side.filter(|(_, mode)| (*mode == 0o40000) == is_folder).map(|(id, _)| id))
                };
                let (folders, files) = (of_kind(true), of_kind(false));
                if folders != [None, None] {
                    pending.push((format!("{path}/"), folders[0], folders[1]));
                }
                if files != [None, None] {
                    found.push(Difference { path, new: files[1] });
                }
            }
        }
        found.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(found)
    }
}

/// A file that differs between two trees.
pub(super) struct Difference {
    pub path: String,
    /// Its blob in the newer tree.
    pub new: Option<Oid>,
}
