//! Private files, replaced whole, and locks on them.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
#[cfg(target_os = "linux")]
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::Store;
use crate::handover::Id;
use crate::refusal::Refusal;

/// What a power cut may do to a file that has just been replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// It leaves the old file or the new one, whole.
    Flushed,
    /// The same on the usual file systems, which see to it unasked.
    Cached,
    /// It may empty the file, which can be made again or is of no use after a restart.
    Expendable,
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Windows may refuse a file that a reader or a virus scanner has open, or that is being replaced. That soon passes.
fn once_free<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    // ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
    let is_in_use = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32));
    for millis in [1, 2, 5, 10, 20, 50, 100, 100, 200, 200] {
        match attempt() {
            Err(error) if is_in_use(&error) => thread::sleep(Duration::from_millis(millis)),
            other => return other,
        }
    }
    attempt()
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    unless_missing(once_free(|| fs::read(path))).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads state that can be done without: a damaged file counts as a missing one.
pub fn read_state<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&once_free(|| fs::read(path)).ok()?).ok()
}

pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    Ok(unless_missing(paths).with_context(|| format!("cannot read {}", dir.display()))?.unwrap_or_default())
}

/// The ids that the files in `dir` are named for.
pub fn ids(dir: &Path) -> Result<impl Iterator<Item = Id> + use<>> {
    Ok(list(dir)?.into_iter().filter_map(|path| path.file_stem()?.to_str()?.parse().ok()))
}

/// What `read` gives for each of `files`, in order. Many are shared out among a few threads.
pub fn each<T: Sync, R: Send>(files: &[T], read: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut shares = files.chunks(files.len().div_ceil(4).max(250));
    let (first, read) = (shares.next().unwrap_or_default(), &read);
    thread::scope(|scope| {
        let spawn = |share| {
            thread::Builder::new().spawn_scoped(scope, move || <[T]>::iter(share).map(read).collect::<Vec<_>>())
        };
        let others: Vec<_> = shares.map(|share| (share, spawn(share))).collect();
        let mut all = Vec::with_capacity(files.len());
        all.extend(first.iter().map(read));
        for (share, thread) in others {
            all.extend(thread.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| share.iter().map(read).collect()));
        }
        all
    })
}

pub fn mentions(path: &Path, word: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}

/// How far a file's time is from now, in either direction, so that a clock set back keeps nothing young.
pub fn age(path: &Path) -> Option<Duration> {
    let modified = path.metadata().ok()?.modified().ok()?;
    Some(SystemTime::now().duration_since(modified).unwrap_or_else(|ahead| ahead.duration()))
}

pub fn remove(path: &Path) -> Result<()> {
    unless_missing(once_free(|| fs::remove_file(path)))
        .map(drop)
        .with_context(|| format!("cannot delete {}", path.display()))
}

impl Store {
    /// Makes a private folder inside the store.
    pub fn create_dir(&self, dir: &Path) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(dir)?;
        // The Node plugin's sync commits whatever its folder holds and git does not ignore.
        let ignore = self.dir.join(".gitignore");
        if !ignore.exists() {
            private().write(true).open(ignore)?.write_all(b"*\n")?;
        }
        Ok(())
    }

    /// Runs `create`, making `dir` first if it turns out to be missing.
    fn within<T>(&self, dir: &Path, mut create: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        unless_missing(create())?.map_or_else(|| self.create_dir(dir).and_then(|()| create()), Ok)
    }

    /// Opens a private file for appending, making it if need be.
    pub(super) fn open(&self, path: &Path) -> io::Result<File> {
        self.within(parent(path), || private().read(true).append(true).open(path))
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.within(parent(to), || once_free(|| fs::rename(from, to)))
    }

    /// Replaces `path` in one step.
    pub(super) fn write(&self, path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
        let write = || {
            let scratch = self.local("tmp");
            let mut file = self.within(&scratch, || NamedTempFile::new_in(&scratch))?;
            // It tells an erasure that this is no scrap. On Windows it would keep readers out.
            #[cfg(unix)]
            let _ = file.as_file().try_lock();
            file.as_file_mut().write_all(bytes)?;
            if durability == Durability::Flushed {
                file.as_file().sync_data()?;
            }
            // A rename over a file makes ext4 start writing to the disk, which takes a fifth of a hook's time.
            #[cfg(target_os = "linux")]
            if durability == Durability::Expendable
                && renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok()
            {
                return Ok(());
            }
            self.rename(file.path(), path).map(|()| file.disable_cleanup(true))
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Holds the lock `name` until the file is dropped or the process dies.
    pub fn acquire(&self, name: &str, patience: Duration) -> Result<File> {
        let path = self.local(name);
        let file = self.open(&path).with_context(|| format!("cannot write to the store {}", self.home.display()))?;
        let locked = match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) if patience.is_zero() => bail!(Refusal::Busy(path)),
            // The system queues those who wait, where polling would starve some. A lock that comes too late is let go.
            Err(TryLockError::WouldBlock) => {
                let (sender, receiver) = mpsc::channel();
                thread::Builder::new().spawn(move || sender.send(file.lock().map(|()| file)).is_ok())?;
                receiver.recv_timeout(patience).map_err(|_| Refusal::Busy(path.clone()))?
            }
        };
        locked.with_context(|| format!("cannot lock {}", path.display()))
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(super) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}
