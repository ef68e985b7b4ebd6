//! Reading files below a project's root, and nothing outside it.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::fs::{self, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Instant, UNIX_EPOCH};

use crate::audit::evidence::{Answer, Unknown};
use crate::audit::paths;
use crate::audit::snapshot::fingerprint;

/// Larger files are data, and are not read.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// How much is read to tell text from other data.
const OPENING_BYTES: u64 = 8 << 10;

/// Folders of other people's code and of build output, which no walk enters.
const SKIPPED_FOLDERS: [&str; 7] = [".git", "node_modules", "target", ".venv", "venv", "__pycache__", ".next"];

pub fn outside() -> Unknown {
    "it is outside the project".into()
}

/// Where a path leads, and what is there.
type Destination = Answer<Option<(PathBuf, Metadata)>>;

pub struct Disk<'a> {
    pub root: &'a Path,
    pub deadline: Instant,
    /// What was at each path that was asked for. An audit looks at a path once.
    entries: Mutex<HashMap<String, Destination>>,
}

/// Reads many files in turn, with one buffer and few system calls.
pub struct TextReader<'a> {
    disk: &'a Disk<'a>,
    /// The last folder, and whether it lies in the project.
    folder: Option<(String, bool)>,
    buffer: Vec<u8>,
}

impl TextReader<'_> {
    /// The text of a file. A link and a binary have none, and of a very large file only the start is read.
    pub fn text(&mut self, path: &str) -> Option<Cow<'_, str>> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if self.folder.as_ref().is_none_or(|(last, _)| last != folder) {
            self.folder = Some((folder.to_owned(), matches!(self.disk.entry(folder), Ok(Some(_)))));
        }
        self.folder.as_ref().filter(|(_, is_inside)| *is_inside)?;
        let (mut options, path) = (fs::OpenOptions::new(), self.disk.root.join(path));
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits() as i32,
        );
        if cfg!(not(unix)) && path.is_symlink() {
            return None;
        }
        let mut file = options.read(true).open(path).ok()?;
        self.buffer.clear();
        let opening = (&mut file).take(OPENING_BYTES).read_to_end(&mut self.buffer).ok()?;
        if memchr::memchr(0, &self.buffer).is_some() {
            return None;
        }
        if opening as u64 == OPENING_BYTES {
            file.take(MAX_FILE_BYTES).read_to_end(&mut self.buffer).ok()?;
        }
        Some(str::from_utf8(&self.buffer).map_or_else(|_| String::from_utf8_lossy(&self.buffer), Cow::Borrowed))
    }
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Path, deadline: Instant) -> Self {
        Disk { root, deadline, entries: Mutex::default() }
    }

    pub fn reader(&self) -> TextReader<'_> {
        TextReader { disk: self, folder: None, buffer: Vec::with_capacity(OPENING_BYTES as usize) }
    }

    /// What is at a path. A symbolic link is followed only as far as it stays in the project.
    pub fn entry(&self, path: &str) -> Answer<Option<Metadata>> {
        Ok(self.follow(path)?.map(|(_, metadata)| metadata))
    }

    fn follow(&self, path: &str) -> Destination {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut found, mut start) = (None::<(PathBuf, Metadata)>, 0);
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            if !entries.contains_key(&path[..end]) {
                let folder = found.as_ref().map_or(self.root, |(folder, _)| folder);
                entries.insert(path[..end].to_owned(), self.step(folder, &path[start..end]));
            }
            (found, start) = (entries[&path[..end]].clone()?, end + 1);
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    fn step(&self, folder: &Path, name: &str) -> Destination {
        // On Windows, either character could start a path anew.
        if name == ".." || (cfg!(windows) && name.contains([':', '\\'])) {
            return Err(outside());
        }
        let path = folder.join(name);
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Err("it cannot be read".into()),
            Err(_) => Ok(None),
            Ok(link) if link.is_symlink() => {
                let target = dunce::canonicalize(&path).ok().filter(|target| target.starts_with(self.root));
                let target = target.ok_or("it is a link that leads out of the project")?;
                Ok(fs::metadata(&target).ok().map(|metadata| (target, metadata)))
            }
            Ok(metadata) => Ok(Some((path, metadata))),
        }
    }

    pub fn read(&self, path: &str) -> Answer<Vec<u8>> {
        match self.entry(path)? {
            Some(entry) if entry.is_file() && entry.len() <= MAX_FILE_BYTES => {
                fs::read(self.root.join(path)).map_err(|_| Unknown::Unknowable(format!("{path} cannot be read")))
            }
            Some(entry) if entry.is_file() => Err(Unknown::Unknowable(format!("{path} is too large to read"))),
            _ => Err(Unknown::Unknowable(format!("{path} is not a file on disk"))),
        }
    }

    /// A fingerprint of a file's content, or of a large one's size and time.
    pub fn fingerprint(&self, path: &str) -> Option<String> {
        let entry = self.entry(path).ok()?.filter(Metadata::is_file)?;
        if entry.len() <= MAX_FILE_BYTES / 8 {
            return Some(fingerprint(&fs::read(self.root.join(path)).ok()?));
        }
        Some(format!("{}@{}", entry.len(), entry.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs()))
    }

    /// Adds the files below `folder`, shallowest first. Returns whether it saw all before `limit` or the deadline.
    pub fn walk(&self, folder: &str, limit: usize, files: &mut Vec<String>) -> bool {
        let limit = files.len() + limit;
        let mut pending = VecDeque::from([folder.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            if files.len() > limit || Instant::now() >= self.deadline {
                return false;
            }
            if SKIPPED_FOLDERS.contains(&paths::basename(&folder)) {
                continue;
            }
            for entry in fs::read_dir(self.root.join(&folder)).into_iter().flatten().flatten() {
                let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                match entry.file_type() {
                    Ok(kind) if kind.is_dir() => pending.push_back(path + "/"),
                    _ => files.push(path),
                }
            }
        }
        true
    }
}
