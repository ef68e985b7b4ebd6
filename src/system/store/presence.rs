//! Whether a window is open, also when it runs in another container or on another host that shares the store.
//!
//! Its process cannot be seen then. But its server holds a lock for as long as it lives, and its end leaves a mark.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::Store;
use super::files;
use crate::handover::Window;
use crate::session::WindowState;
use crate::system::window::{self, Sight};

/// Freed when this process ends, however it ends.
static ATTENDED: Mutex<Vec<(Window, File)>> = Mutex::new(Vec::new());

impl Store {
    /// Shows that `window` is open for as long as this process lives.
    pub fn attend(&self, window: &Window) {
        let mut attended = ATTENDED.lock().unwrap_or_else(PoisonError::into_inner);
        // A store that no window has used is not made for this.
        if attended.iter().all(|(other, _)| other != window) && self.local("windows").exists() {
            let file = self.open(&self.presence(window)).ok().filter(|file| file.lock_shared().is_ok());
            attended.extend(file.map(|file| (window.clone(), file)));
        }
    }

    /// Notes whether `window` has ended its session for good, or has begun another.
    pub fn note_exit(&self, window: &Window, has_exited: bool) {
        let path = self.presence(window).with_extension("exited");
        // Without the mark, the window's handovers load by name only in other containers.
        let _ = if has_exited { self.open(&path).is_ok() } else { files::remove(&path).is_ok() };
    }

    /// False only for a window that is known to be closed.
    pub fn may_be_open(&self, window: &Window) -> bool {
        let path = self.presence(window);
        let is_free = || File::open(&path).is_ok_and(|file| file.try_lock().is_ok());
        match window::look_for(window) {
            Sight::Open => true,
            Sight::Closed => false,
            Sight::Hidden { shares_locks } => !(path.with_extension("exited").exists() || shares_locks && is_free()),
        }
    }

    /// The open windows whose process can be seen from here.
    pub fn open_windows(&self) -> Result<Vec<(Window, WindowState)>> {
        let open = |path: &PathBuf| {
            let window = window::find(path.file_name()?.to_str()?.split('-').next()?.parse().ok()?)?;
            let state = (self.window_path(&window) == *path).then(|| self.window(&window))??;
            Some((window, state))
        };
        Ok(files::list(&self.windows_watched(None))?.iter().filter_map(open).collect())
    }

    /// A path whose time moves with each change to the state of this window, or with `None` of any.
    pub fn windows_watched(&self, window: Option<&Window>) -> PathBuf {
        window.map_or_else(|| self.local("windows"), |window| self.window_path(window))
    }

    fn presence(&self, window: &Window) -> PathBuf {
        self.window_path(window).with_extension("lock")
    }
}
