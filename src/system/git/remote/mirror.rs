//! The private bare repository through which the store syncs: one file for each handover, on a branch of our own.
//!
//! It is a cache, with no index and no working tree. Syncs may overlap or be killed: each fetches into a ref of its
//! own, and the remote takes a commit only on top of its tip.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, RepositoryInitOptions, Signature, Tree};

use super::{FETCH, PUSH, run};
use crate::handover::Id;
use crate::handover::merge::{self, Replica};

/// Not `main`, which the Node plugin uses, and not below `clear-resume/`, which web mode does.
const BRANCH: &str = "refs/heads/clear-resume-store";
/// The last commit that the store was in step with.
const BASE: &str = "refs/heads/base";

pub struct Mirror {
    git: Repository,
    dir: PathBuf,
    url: String,
    /// How long one fetch or push may take.
    patience: Duration,
}

/// A state of the remote's branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MirrorCommit(Oid);

/// A file that is ready to be committed.
pub struct Staged(Id, Oid);

impl Mirror {
    /// Opens the repository in `dir`, or starts it afresh if it is missing or spoiled.
    pub fn open(dir: &Path, url: &str, patience: Duration) -> Result<Mirror> {
        let is_sound = |git: &Repository| !dir.join(BASE).exists() || git.revparse_single("base^{tree}").is_ok();
        let git = match Repository::open_bare(dir).ok().filter(is_sound) {
            Some(git) => git,
            None => {
                Mirror::discard(dir);
                Repository::init_opts(dir, RepositoryInitOptions::new().bare(true).external_template(false))?
            }
        };
        Ok(Mirror { git, dir: dir.to_owned(), url: url.to_owned(), patience })
    }

    /// Deletes the repository in `dir`. The next sync compares everything.
    pub fn discard(dir: &Path) {
        let _ = fs::remove_dir_all(dir); // What is left fails to open, and is deleted then.
    }

    /// Whether `error` came from reading or writing the repository itself.
    pub fn is_at_fault(error: &anyhow::Error) -> bool {
        error.is::<git2::Error>() || error.root_cause().to_string().contains("object file")
    }

    pub fn base(&self) -> Option<MirrorCommit> {
        self.git.refname_to_id(BASE).ok().map(MirrorCommit)
    }

    pub fn set_base(&self, commit: Option<MirrorCommit>) -> Result<()> {
        // Any commit that was in step will do, so a lock that a killed sync left can be broken.
        let _ = fs::remove_file(self.dir.join(format!("{BASE}.lock")));
        match commit {
            Some(commit) => drop(self.git.reference(BASE, commit.0, true, "")?),
            None => self.git.find_reference(BASE).map_or(Ok(()), |mut base| base.delete())?,
        }
        Ok(())
    }

    /// The remote's tip; `None` if nothing has been pushed yet.
    pub fn fetch(&self) -> Result<Option<MirrorCommit>> {
        let landing = format!("refs/fetched/{}", Id::random());
        match run(self.command().args(FETCH).args(["--", &self.url, &format!("{BRANCH}:{landing}")]), self.patience) {
            Err(error) if error.to_string().contains("couldn't find remote ref") => return Ok(None),
            other => other.context("cannot fetch")?,
        };
        let mut landed = self.git.find_reference(&landing)?;
        let tip = landed.peel_to_commit()?.id();
        landed.delete()?;
        Ok(Some(MirrorCommit(tip)))
    }

    pub fn push(&self, commit: MirrorCommit) -> Result<()> {
        let refspec = format!("{}:{BRANCH}", commit.0);
        run(self.command().args(PUSH).args(["--", &self.url, &refspec]), self.patience).context("cannot push")?;
        Ok(())
    }

    /// Packs loose objects once there are many.
    pub fn tidy(&self) -> Result<()> {
        let gc = ["-c", "gc.autoDetach=false", "-c", "gc.packRefs=false", "gc", "--auto", "--quiet"];
        run(self.command().args(gc), self.patience).map(drop)
    }

    /// Deletes all but the state that the store is in step with, since the history holds what has been erased.
    pub fn forget_history(&self) -> Result<()> {
        let Some(MirrorCommit(base)) = self.base() else { return Ok(()) };
        let _ = fs::remove_dir_all(self.dir.join("refs/fetched")); // What killed syncs left, if anything.
        let mut shallow = tempfile::NamedTempFile::new_in(&self.dir)?;
        writeln!(shallow, "{base}")?;
        shallow.persist(self.dir.join("shallow"))?;
        run(self.command().args(["repack", "-a", "-d", "-n", "-q", "--no-write-bitmap-index"]), self.patience)?;
        run(self.command().args(["prune", "--expire=now"]), self.patience).map(drop)
    }

    /// The ids whose files differ between two states. Folders that are the same in both are not opened.
    pub fn changed(&self, old: Option<MirrorCommit>, new: Option<MirrorCommit>) -> Result<BTreeSet<Id>> {
        let (old, new) = (entries(&self.tree(old)?), entries(&self.tree(new)?));
        let files = |these: &Entries, those: &Entries| -> Result<Entries> {
            let folders = these.difference(those).filter(|(_, _, mode)| *mode == i32::from(FileMode::Tree));
            let folders: Vec<_> = folders.map(|(_, id, _)| self.git.find_tree(*id)).collect::<Result<_, _>>()?;
            Ok(folders.iter().flat_map(entries).collect())
        };
        let (old, new) = (files(&old, &new)?, files(&new, &old)?);
        Ok(old.symmetric_difference(&new).filter_map(|(name, ..)| name.strip_suffix(".json")?.parse().ok()).collect())
    }

    /// What the remote holds for `id`. The inner error is that file's own fault.
    pub fn read(&self, commit: Option<MirrorCommit>, id: &Id) -> Result<Result<Option<Replica>>> {
        let entry = match self.tree(commit)?.get_path(Path::new(&path(id))) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => return Ok(Ok(None)),
            other => other?,
        };
        match super::file(&self.git, entry.id(), entry.filemode(), merge::MAX_BYTES) {
            Err(error) if Mirror::is_at_fault(&error) => Err(error),
            file => Ok(file.and_then(|file| Replica::decode(id, file.content())).map(Some)),
        }
    }

    pub fn stage(&self, id: &Id, entry: &Replica) -> Result<Staged> {
        Ok(Staged(id.clone(), self.git.blob(&entry.encode()?)?))
    }

    pub fn commit(&self, parent: Option<MirrorCommit>, files: &[Staged]) -> Result<MirrorCommit> {
        let mut update = TreeUpdateBuilder::new();
        for Staged(id, blob) in files {
            update.upsert(path(id), *blob, FileMode::Blob)?;
        }
        let tree = self.git.find_tree(update.create_updated(&self.git, &self.tree(parent)?)?)?;
        let parent = parent.map(|parent| self.git.find_commit(parent.0)).transpose()?;
        let author = Signature::now("clear-resume", "clear-resume@localhost")?;
        let parents: Vec<_> = parent.iter().collect();
        Ok(MirrorCommit(self.git.commit(None, &author, &author, "Sync handovers\n", &tree, &parents)?))
    }

    fn tree(&self, commit: Option<MirrorCommit>) -> Result<Tree<'_>> {
        Ok(match commit {
            Some(commit) => self.git.find_commit(commit.0)?.tree()?,
            None => self.git.find_tree(self.git.treebuilder(None)?.write()?)?,
        })
    }

    /// Named outright, so that git never falls back on a repository around the store.
    fn command(&self) -> Command {
        let mut git = super::command(&self.dir);
        git.arg("--git-dir=.");
        git
    }
}

/// Names, with their objects and modes.
type Entries = BTreeSet<(String, Oid, i32)>;

fn entries(tree: &Tree) -> Entries {
    tree.iter().map(|it| (String::from_utf8_lossy(it.name_bytes()).into_owned(), it.id(), it.filemode())).collect()
}

fn path(id: &Id) -> String {
    format!("{id:.1}/{id}.json")
}
