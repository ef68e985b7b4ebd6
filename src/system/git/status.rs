//! Uncommitted work, from the git command: libgit2 misreads sparse checkouts, split indexes and filters.

use std::cell::{Cell, OnceCell};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Instant;

use git2::{AttrCheckFlags, Repository};

use super::{Checkout, Repo};
use crate::audit::evidence::{Answer, Change, ChangeState, Unknown};
use crate::system::process::Running;

/// The status of a whole checkout, which git is asked for once however many need it.
pub struct WholeStatus<'a> {
    pub root: &'a Path,
    pub deadline: Instant,
    /// Whether it will be needed in any case, so that asking about single files would save nothing.
    pub is_needed: bool,
    started: Cell<Option<Answer<StartedStatus>>>,
    changes: OnceCell<Answer<Vec<Change>>>,
}

impl<'a> WholeStatus<'a> {
    pub fn new(root: &'a Path, deadline: Instant) -> Self {
        WholeStatus { root, deadline, is_needed: false, started: Cell::new(None), changes: OnceCell::new() }
    }

    /// One that will be needed, and so is asked for now, beside other work.
    pub fn start(checkout: &'a Checkout, deadline: Instant) -> Self {
        let started = checkout.repo(deadline).and_then(|repo| StartedStatus::new(&repo, &checkout.root, &[]));
        WholeStatus { is_needed: true, started: Some(started).into(), ..WholeStatus::new(&checkout.root, deadline) }
    }

    pub fn get(&self) -> Answer<&[Change]> {
        let ask =
            || self.started.take().map_or_else(|| status(self.root, &[], self.deadline), |started| started?.finish());
        self.changes.get_or_init(ask).as_deref().map_err(Clone::clone)
    }
}

/// The changed, untracked and ignored paths at or below `paths`; with none, in the whole checkout.
///
/// An ignored folder or a nested repository is one entry, ending in a slash.
pub fn status(root: &Path, paths: &[String], deadline: Instant) -> Answer<Vec<Change>> {
    StartedStatus::new(&Repo::open(root, deadline)?, root, paths)?.finish()
}

/// A [`status`] that git is working out.
pub struct StartedStatus {
    git: Running,
    repository: Rc<Repository>,
    root: PathBuf,
    deadline: Instant,
    has_filters: bool,
    is_whole: bool,
}

impl StartedStatus {
    pub fn new(repo: &Repo, root: &Path, paths: &[String]) -> Answer<Self> {
        let (repository, deadline) = (repo.git.clone(), repo.deadline);
        let filters = filters(&repository)?;
        let mut git = super::command(root);
        // Filters and file-system monitors are programs that the repository names, and they may write to it.
        for key in &filters {
            git.args(["-c", &format!("{key}=")]);
        }
        git.args(["-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames"]);
        git.args(["--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty", "--"]).args(paths);
        let git = Running::start(git.stderr(Stdio::null()), deadline).map_err(failure)?;
        Ok(StartedStatus {
            git,
            repository,
            root: root.into(),
            deadline,
            has_filters: !filters.is_empty(),
            is_whole: paths.is_empty(),
        })
    }

    pub fn finish(self) -> Answer<Vec<Change>> {
        let StartedStatus { git, repository, root, deadline, has_filters, is_whole } = self;
        let output = git.finish().map_err(failure)?;
        if !output.status.success() {
            return Err(Unknown::CutShort("git cannot read this checkout's status".into()));
        }
        let mut changes: Vec<_> = String::from_utf8_lossy(&output.stdout).split('\0').filter_map(entry).collect();
        for change in changes.iter_mut().filter(|change| has_filters && change.state == ChangeState::Modified) {
            let filter = repository.get_attr(Path::new(&change.path), "filter", AttrCheckFlags::FILE_THEN_INDEX);
            if filter.is_ok_and(|filter| filter.is_some()) && root.join(&change.path).exists() {
                change.state = ChangeState::Filtered;
            }
        }
        // Git would look into a submodule with that one's own filters on.
        let has_submodules = is_whole && root.join(".gitmodules").exists();
        for submodule in if has_submodules { repository.submodules()? } else { Vec::new() } {
            let folder = root.join(submodule.path());
            if folder.join(".git").exists()
                && dunce::canonicalize(&folder)
                    .is_ok_and(|real| real != root && real.starts_with(&root) && real == folder)
            {
                let inner =
                    status(&folder, &[], deadline)?.into_iter().filter(|change| change.state != ChangeState::Ignored);
                let from = submodule.path().to_string_lossy().replace('\\', "/");
                changes.extend(inner.map(|change| Change { path: format!("{from}/{}", change.path), ..change }));
            }
        }
        Ok(changes)
    }
}

fn failure(error: io::Error) -> Unknown {
    match error.kind() {
        ErrorKind::TimedOut => Unknown::out_of_time(),
        _ => Unknown::CutShort("the git command cannot be run".into()),
    }
}

/// The settings of the filters that a status could run.
fn filters(repository: &Repository) -> Answer<Vec<String>> {
    let mut keys = Vec::new();
    repository.config()?.entries(None)?.for_each(|entry| {
        let key = String::from_utf8_lossy(entry.name_bytes());
        keys.extend(key.starts_with("filter.").then(|| key.into_owned()));
    })?;
    if keys.iter().any(|key| key.contains(['=', '\u{fffd}'])) {
        return Err("one of git's filters cannot be turned off".into());
    }
    Ok(keys)
}

fn entry(line: &str) -> Option<Change> {
    let (code, path) = line.split_at_checked(3)?;
    let state = match code {
        "?? " => ChangeState::Untracked,
        "!! " => ChangeState::Ignored,
        _ if code.starts_with([' ', 'U']) => ChangeState::Modified,
        _ => ChangeState::Staged,
    };
    Some(Change { path: path.to_owned(), state })
}
