//! Uncommitted work, from the git command: libgit2 misreads sparse checkouts, split indexes and filters.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Instant;

use crate::claims::evidence::{Answer, Change, ChangeState, Unknown};
use crate::process;

/// The changed, untracked and ignored paths at or below `paths`; with none, in the whole checkout.
///
/// An ignored folder or a nested repository is one entry, ending in a slash.
pub fn status(root: &Path, paths: &[String], deadline: Instant) -> Answer<Vec<Change>> {
    let mut git = super::command(root);
    // A file-system monitor is a program that the repository names, and it would write to the repository.
    git.args(["-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames"]);
    git.args(["--untracked-files=all", "--ignored=matching", "--"]).args(paths);
    let output = process::run(&mut git, deadline).map_err(|error| match error.kind() {
        ErrorKind::TimedOut => Unknown::out_of_time(),
        _ => Unknown::from("the git command cannot be run"),
    })?;
    if !output.status.success() {
        return Err("git cannot read this checkout's status".into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).split('\0').filter_map(entry).collect())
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
