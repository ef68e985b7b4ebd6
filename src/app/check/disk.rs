//! Reading files below a project's root, and nothing outside it.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Instant, UNIX_EPOCH};

use crate::audit::evidence::{Answer, Unknown};
use crate::audit::paths;
use crate::audit::snapshot::fingerprint;

/// Larger files are data, and are not read.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Folders of other people's code and of build output, which no walk enters.
const SKIPPED_FOLDERS: [&str; 7] = [".git", "node_modules", "target", ".venv", "venv", "__pycache__", ".next"];

pub fn outside() -> Unknown {
    "it is outside the project".into()
}

#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub root: &'a Path,
    pub deadline: Instant,
}

impl Disk<'_> {
    /// What is at a path. A symbolic link is followed only as far as it stays in the project.
    pub fn entry(&self, path: &str) -> Answer<Option<Metadata>> {
        let mut at = self.root.to_owned();
        let mut found = None;
        for part in path.split('/') {
            // On Windows, either character could start a path anew.
            if part == ".." || (cfg!(windows) && part.contains([':', '\\'])) {
                return Err(outside());
            }
            at.push(part);
            let metadata = match fs::symlink_metadata(&at) {
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                    return Err("it cannot be read".into());
                }
                Err(_) => return Ok(None),
                Ok(metadata) => metadata,
            };
            found = if metadata.is_symlink() {
                let target = dunce::canonicalize(&at).ok().filter(|target| target.starts_with(self.root));
                at = target.ok_or("it is a link that leads out of the project")?;
                fs::metadata(&at).ok()
            } else {
                Some(metadata)
            };
        }
        Ok(found)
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
