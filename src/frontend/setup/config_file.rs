//! A client's config file: changed in one step, backed up, and put back as it was.
//!
//! The backup lies beside the file and holds it as it was before our entries went in. No backup means that there was
//! no file.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use similar::TextDiff;
use tempfile::NamedTempFile;

use crate::agents::config::Entry;
use crate::system::host::Host;

/// A file, and the entries that belong in it.
pub struct ConfigFile {
    pub path: PathBuf,
    pub entries: &'static [Entry],
}

/// A file's text now and as it should be. `None` is no file.
pub struct Rewrite {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl ConfigFile {
    /// The command of the first entry of ours that the file holds.
    pub fn command(&self, host: &Host) -> Result<Option<String>> {
        self.command_in(&read(&self.path)?.unwrap_or_default(), host).with_context(|| host.show(&self.path))
    }

    /// The changes that add our entries, in the order to apply them. Empty if they are there and current.
    pub fn plan_install(&self, host: &Host) -> Result<Vec<Rewrite>> {
        let before = read(&self.path)?;
        let after = self.with_entries(before.as_deref().unwrap_or_default(), host);
        let after = Some(after.with_context(|| host.show(&self.path))?);
        if after == before {
            return Ok(vec![]);
        }
        let backup = plan_backup(&self.path, self.command(host)?.is_some())?;
        Ok(vec![backup, Rewrite { path: self.path.clone(), before, after }])
    }

    /// The changes that remove our entries, in the order to apply them. Empty if there are none.
    pub fn plan_uninstall(&self, host: &Host) -> Result<Vec<Rewrite>> {
        if self.command(host)?.is_none() {
            return Ok(vec![]);
        }
        let backup = Rewrite::to(backup_of(&self.path), None)?;
        // A backup made at an update holds our entries too. One that no longer parses is no guide.
        let original = backup.before.clone().and_then(|text| self.undo(text, None, host).ok()?);
        let mut change = Rewrite::to(self.path.clone(), None)?;
        change.after = self.undo(change.before.clone().unwrap_or_default(), original, host)?;
        Ok(vec![change, backup])
    }

    /// `text` without our entries. That is `original` itself, byte for byte, unless the user has edited the rest.
    fn undo(&self, text: String, original: Option<String>, host: &Host) -> Result<Option<String>> {
        if self.command_in(&text, host)?.is_none() {
            return Ok(Some(text));
        }
        let base = original.as_deref().unwrap_or_default();
        let strip = |text| self.entries.iter().try_fold(text, |text: String, entry| entry.remove(&text, base, host));
        let stripped = strip(text)?;
        let is_unedited = self.with_entries(base, host).and_then(strip).is_ok_and(|unedited| unedited == stripped);
        Ok(if is_unedited { original } else { Some(stripped) })
    }

    fn with_entries(&self, text: &str, host: &Host) -> Result<String> {
        self.entries.iter().try_fold(text.to_owned(), |text, entry| entry.add(&text, host))
    }

    fn command_in(&self, text: &str, host: &Host) -> Result<Option<String>> {
        self.entries.iter().find_map(|entry| entry.command(text, host).transpose()).transpose()
    }
}

/// The change that backs up `path`. While we are installed, an earlier backup is the one to keep.
pub fn plan_backup(path: &Path, is_installed: bool) -> Result<Rewrite> {
    let mut backup = Rewrite::to(backup_of(path), read(path)?)?;
    if is_installed && backup.before.is_some() {
        backup.after = backup.before.clone();
    }
    Ok(backup)
}

pub fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("clear-resume.bak")
}

pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

impl Rewrite {
    /// The change from what `path` holds now.
    pub fn to(path: PathBuf, after: Option<String>) -> Result<Rewrite> {
        Ok(Rewrite { before: read(&path)?, path, after })
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// The changed lines only, since their neighbours may hold secrets.
    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        let diff = TextDiff::from_lines(before, after);
        crate::redact::redact(&diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string()).text
    }

    /// Refuses a read-only file, such as one that a dotfile manager generates.
    pub fn check(&self) -> Result<()> {
        let is_read_only = self.path.metadata().is_ok_and(|file| file.permissions().readonly());
        ensure!(
            !(is_read_only && self.is_needed()),
            "{} is read-only; --dry-run shows the change",
            self.path.display()
        );
        Ok(())
    }

    /// Replaces or deletes the file in one step, through any symlink. A file keeps its mode; a new one is private.
    pub fn apply(&self) -> Result<()> {
        self.check()?;
        let write = || -> Result<()> {
            let folder = self.path.parent().context("it has no folder")?;
            let dangling = |_| fs::read_link(&self.path).map(|target| folder.join(target));
            let target = fs::canonicalize(&self.path).or_else(dangling).unwrap_or_else(|_| self.path.clone());
            let Some(text) = &self.after else { return Ok(fs::remove_file(target)?) };
            let folder = target.parent().unwrap_or(folder);
            fs::create_dir_all(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(text.as_bytes())?;
            if let Ok(old) = target.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_data()?;
            file.persist(target)?;
            Ok(())
        };
        if self.is_needed() { write().with_context(|| format!("cannot write {}", self.path.display())) } else { Ok(()) }
    }
}
