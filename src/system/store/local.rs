//! What stays on this machine: its name, sessions, windows, stamps, readable copies and the log.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use chrono::Utc;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files::{self, Durability, age};
use super::{COPIES, Store, Transaction};
use crate::activity::Bookmarks;
use crate::handover::{Card, Id, Window};
use crate::memory::chain::Retired;
use crate::session::{Session, WindowState};
use crate::system::window;
use crate::{redact, text};

const DAY: Duration = Duration::from_secs(86_400);
/// How long copies and sessions are kept.
const KEEP: Duration = DAY.saturating_mul(30);
const LOG_BYTES: u64 = 256 * 1024;

impl Store {
    /// This store's random name; empty until something has been saved.
    pub fn machine(&self) -> String {
        fs::read_to_string(self.local("machine")).unwrap_or_default()
    }

    /// This store's random name, made now if it has none. The transaction keeps two from being made.
    pub fn name_machine(&self, _: &Transaction) -> Result<String> {
        let mut name = self.machine();
        if name.is_empty() {
            name = Id::random().to_string();
            self.write(&self.local("machine"), name.as_bytes(), Durability::Flushed)?;
        }
        Ok(name)
    }

    pub fn session(&self, id: &str) -> Option<Session> {
        files::read_state(&self.session_path(id))
    }

    /// Every session of the last 30 days.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        Ok(files::list(&self.local("sessions"))?.iter().filter_map(|path| files::read_state(path)).collect())
    }

    pub fn update_session<R>(&self, id: &str, change: impl FnOnce(&mut Session) -> R) -> Result<R> {
        self.update_state(&self.session_path(id), Durability::Cached, change)
    }

    pub fn window(&self, window: &Window) -> Option<WindowState> {
        files::read_state(&self.window_path(window))
    }

    pub fn update_window<R>(&self, window: &Window, change: impl FnOnce(&mut WindowState) -> R) -> Result<R> {
        self.update_state(&self.window_path(window), Durability::Expendable, change)
    }

    /// What has been retired on this machine. It outlives the handover that retired it, and holds only hashes.
    pub fn retired(&self) -> Retired {
        files::read_state(&self.local("retired.json")).unwrap_or_default()
    }

    pub fn retire(&self, sayings: &Retired) -> Result<()> {
        if sayings.is_empty() {
            return Ok(());
        }
        self.update_state(&self.local("retired.json"), Durability::Cached, |all: &mut Retired| all.append(sayings))
    }

    /// Where the last read of a transcript ended.
    pub fn bookmarks(&self, transcript: &Path) -> Bookmarks {
        files::read_state(&self.bookmarks_path(transcript)).unwrap_or_default()
    }

    pub fn write_bookmarks(&self, transcript: &Path, bookmarks: &Bookmarks) -> Result<()> {
        self.write(&self.bookmarks_path(transcript), &serde_json::to_vec(bookmarks)?, Durability::Expendable)
    }

    fn bookmarks_path(&self, transcript: &Path) -> PathBuf {
        let name = text::stable_hash(transcript.as_os_str().as_encoded_bytes().iter().copied());
        self.local("bookmarks").join(format!("{name:016x}.json"))
    }

    /// Makes a token that proves, once, that the hook saw a subagent make a call.
    pub fn stamp(&self) -> Result<Id> {
        let token = Id::random();
        self.write(&self.local("stamps").join(token.to_string()), b"", Durability::Cached)?;
        Ok(token)
    }

    /// Whether `token` is an unused stamp.
    pub fn redeem(&self, token: &str) -> bool {
        token.parse().is_ok_and(|token: Id| fs::remove_file(self.local("stamps").join(token.to_string())).is_ok())
    }

    /// Writes the readable copy of a handover.
    pub fn write_copy(&self, card: &Card, markdown: &str) -> Result<PathBuf> {
        let name = format!("{}-{}-{}.md", slug(card.place.name()), slug(&card.title), card.id);
        let path = self.dir.join(COPIES).join(name);
        self.write(&path, markdown.as_bytes(), Durability::Expendable)?;
        if self.is_erased(&card.id) {
            files::remove(&path)?;
            bail!("handover {} has been erased", card.id);
        }
        Ok(path)
    }

    /// Deletes the readable copies of a handover, its reading, and what killed writers left of it.
    pub(super) fn remove_copies(&self, id: &Id) -> Result<()> {
        let name = id.to_string();
        let mut copies = files::list(&self.dir.join(COPIES))?;
        copies.retain(|path| path.to_string_lossy().ends_with(&format!("-{name}.md")));
        let mut scraps = files::list(&self.local("tmp"))?;
        // One that is locked is on its way into place.
        scraps
            .retain(|path| files::mentions(path, &name) && fs::File::open(path).is_ok_and(|it| it.try_lock().is_ok()));
        copies.iter().chain(&scraps).chain([&self.reading_path(id)]).try_for_each(|path| files::remove(path))
    }

    /// Deletes old copies and state, at most once a day. Handovers are never deleted for age.
    pub fn prune(&self) -> Result<()> {
        let marker = self.local("pruned");
        if age(&marker).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        self.write(&marker, b"", Durability::Cached)?;
        let limits = [
            (self.dir.join(COPIES), KEEP),
            (self.local("sessions"), KEEP),
            (self.local("bookmarks"), KEEP),
            (self.local("prints"), KEEP),
            (self.local(super::readings::READINGS), KEEP),
            (self.local(super::journal::JOURNALS), KEEP),
            (self.local("stamps"), DAY),
            (self.local("tmp"), DAY),
        ];
        for (dir, limit) in limits {
            let mut old = files::list(&dir)?.into_iter().filter(|path| age(path).is_some_and(|age| age > limit));
            old.try_for_each(|path| files::remove(&path))?;
        }
        // A window that cannot be seen from here may be open, so its files stay as long as a session's.
        let is_open = |path: &Path| {
            let pid = path.file_name().and_then(|name| name.to_str()?.split('-').next()?.parse().ok());
            pid.and_then(window::find).is_some_and(|window| self.window_path(&window).file_stem() == path.file_stem())
        };
        let mut windows = files::list(&self.local("windows"))?;
        windows.retain(|path| age(path).is_some_and(|age| age > KEEP) && !is_open(path));
        windows.iter().try_for_each(|path| files::remove(path))
    }

    /// The log of failures that had nobody to tell.
    pub fn log_path(&self) -> PathBuf {
        self.local("errors.log")
    }

    /// Adds one dated, redacted line to the log.
    pub fn log(&self, message: &str) -> io::Result<()> {
        let path = self.log_path();
        if path.metadata().is_ok_and(|metadata| metadata.len() > LOG_BYTES) {
            fs::rename(&path, path.with_extension("old"))?;
        }
        let line = format!("{} {}\n", Utc::now().format("%FT%TZ"), redact::line(message, 1000));
        self.open(&path)?.write_all(line.as_bytes())
    }

    fn session_path(&self, id: &str) -> PathBuf {
        self.local("sessions").join(file_name(id) + ".json")
    }

    pub(super) fn window_path(&self, window: &Window) -> PathBuf {
        self.local("windows").join(format!("{}-{}.json", window.pid, window.started))
    }

    pub(super) fn update_state<T, R>(
        &self,
        path: &Path,
        durability: Durability,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R>
    where
        T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let _lock = self.acquire("state.lock", Duration::from_millis(500))?;
        let before: Option<T> = files::read_state(path);
        let mut state = before.clone().unwrap_or_default();
        let outcome = change(&mut state);
        if before.as_ref() != Some(&state) {
            self.write(path, &serde_json::to_vec(&state)?, durability)?;
        }
        Ok(outcome)
    }
}

fn slug(words: &str) -> String {
    let words: Vec<_> = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    text::prefix(&words.join("-").to_lowercase(), 36).trim_end_matches('-').to_owned()
}

/// A session's id as the name of a file.
pub(super) fn file_name(id: &str) -> String {
    id.chars().take(120).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
