//! A digest of a checkout that changes with any commit or edit. It is never stored beyond one window's life.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::audit::evidence::ChangeState;
use crate::session::stall::Fingerprint;

/// A larger file is known by its size and time, not its content.
const LARGEST_READ: u64 = 1 << 20;
/// Files beyond this many are not looked at.
const MOST_FILES: usize = 20_000;
const PATIENCE: Duration = Duration::from_secs(10);

/// Covers HEAD and what is uncommitted; where git cannot tell, every file.
pub fn fingerprint(root: &Path) -> Fingerprint {
    let mut digest = DefaultHasher::new();
    git2::Repository::open(root).ok().and_then(|repository| repository.refname_to_id("HEAD").ok()).hash(&mut digest);
    let mut pending: Vec<PathBuf> = match super::status(root, &[], Instant::now() + PATIENCE) {
        Ok(changes) => {
            let changes = changes.into_iter().filter(|change| change.state != ChangeState::Ignored);
            changes.map(|change| root.join(change.path)).collect()
        }
        Err(_) => vec![root.to_owned()],
    };
    for _ in 0..MOST_FILES {
        let Some(path) = pending.pop() else { break };
        path.hash(&mut digest);
        match path.symlink_metadata() {
            Ok(folder) if folder.is_dir() => pending.extend(entries(&path)),
            Ok(file) if file.is_file() && file.len() <= LARGEST_READ => fs::read(&path).ok().hash(&mut digest),
            other => other.ok().map(|file| (file.len(), file.modified().ok())).hash(&mut digest),
        }
    }
    Fingerprint(digest.finish())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !path.ends_with(".git") && !path.ends_with("node_modules"));
    paths.sort();
    paths
}
