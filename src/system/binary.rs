//! The path by which configs name this binary. It has to outlast an upgrade, and the sweeping of a cache.

use std::env;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::system::store::Store;

/// The name of the binary, and of the Claude Code plugin.
pub const PROGRAM: &str = "clear-resume";

/// The link that a package manager keeps pointed at this file; else the file; else, from a cache, our copy of it.
pub fn lasting_path(store: &Store) -> Result<PathBuf> {
    let file = running()?;
    let on_path = which::which_all(PROGRAM).into_iter().flatten();
    let is_link = |path: &PathBuf| {
        let is_direct = path.is_absolute() && path.components().all(|part| part != Component::ParentDir);
        is_direct && *path != file && dunce::canonicalize(path).is_ok_and(|target| target == file)
    };
    let link = on_path.chain(as_started()).filter(is_link).find(|link| !is_swept(link));
    Ok(if is_swept(&file) { copy_path(store) } else { link.unwrap_or(file) })
}

/// Makes or renews the copy that [`lasting_path`] names, if it names one. Returns whether it did.
pub fn keep(store: &Store) -> Result<bool> {
    let (file, copy) = (running()?, copy_path(store));
    if !is_swept(&file) || dunce::canonicalize(&copy).is_ok_and(|copy| copy == file) {
        return Ok(false);
    }
    let replace = || -> Result<()> {
        let folder = store.local("bin");
        store.create_dir(&folder)?;
        let new = NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(&file, &new)?;
        if cfg!(windows) {
            // A running program can be renamed there, and not replaced. There may be none yet.
            let _ = fs::rename(&copy, copy.with_extension("old"));
        }
        Ok(new.persist(&copy)?)
    };
    replace().with_context(|| format!("cannot copy this binary to {}", copy.display()))?;
    Ok(true)
}

/// This binary, or the one that an upgrade has put in its place meanwhile.
pub fn to_start() -> Result<PathBuf> {
    running().or_else(|error| as_started().ok_or(error))
}

fn as_started() -> Option<PathBuf> {
    which::which(env::args_os().next()?).ok()
}

fn running() -> Result<PathBuf> {
    env::current_exe().and_then(dunce::canonicalize).context("cannot find this binary's path")
}

fn copy_path(store: &Store) -> PathBuf {
    store.local("bin").join(PROGRAM).with_extension(env::consts::EXE_EXTENSION)
}

/// Whether `path` is in a folder that goes without notice: a cache, or where `uvx`, `npx` and their like unpack.
fn is_swept(path: &Path) -> bool {
    let is_cache = |name: &str| {
        [".cache", "Caches", "Cache", "_npx", ".pnpm"].contains(&name)
            || ["archive-v", "bunx-", "dlx-"].iter().any(|start| name.starts_with(start))
    };
    path.iter().filter_map(|name| name.to_str()).any(is_cache)
        || env::var_os("XDG_CACHE_HOME").is_some_and(|cache| !cache.is_empty() && path.starts_with(cache))
}
