//! Use cases: gather facts, decide, commit, and return a typed outcome. Shared by every front end.

pub mod archive;
pub mod audit;
pub mod auto;
mod background;
pub mod caller;
pub mod check;
mod compaction;
mod cut_off;
mod erase;
pub mod find;
pub mod idle;
pub mod import;
mod later;
pub mod list;
pub mod load;
mod loan;
pub mod nudge;
mod own;
mod pin;
pub mod relay;
mod reminder;
pub mod rescue;
mod runs;
pub mod save;
pub mod session;
mod slots;
mod standing;
pub mod stats;
mod sync;
mod task;
mod unsynced;
mod web;
pub mod windows;

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::{DateTime, Utc};

pub use caller::Caller;

use crate::config::{Settings, SyncMode};
pub use crate::system::host::variable;
use crate::system::store::{Store, Transaction};

/// How long a front end may keep its user waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// A session is blocked meanwhile.
    Hook,
    /// Someone asked, and waits for the answer.
    Request,
}

/// The store, the settings and the time, for one request.
#[derive(Clone, Debug)]
pub struct App {
    pub store: Store,
    pub settings: Settings,
    pub now: DateTime<Utc>,
    pub pace: Pace,
    /// The user's task, inside a run of `auto`.
    pub auto_task: Option<String>,
}

impl App {
    pub fn new(store: Store, pace: Pace) -> App {
        let file = store.config();
        let mut settings = Settings::resolve(&variable, file.as_deref().unwrap_or_default());
        settings.problems.extend(file.err().map(|error| format!("{error:#}")));
        let store = store.on_change((settings.sync == SyncMode::On).then_some(background::send));
        App { store, settings, now: Utc::now(), pace, auto_task: variable(auto::TASK_VARIABLE) }
    }

    /// Takes the store's lock.
    pub fn begin(&self) -> Result<Transaction> {
        self.store.begin(Duration::from_secs(if self.pace == Pace::Hook { 1 } else { 10 }))
    }

    /// When an audit that starts now must stop.
    fn deadline(&self) -> Instant {
        Instant::now() + Duration::from_secs(if self.pace == Pace::Hook { 2 } else { 10 })
    }
}

/// The value of a step that the request can do without. Its failure is logged.
pub fn optional<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| tracing::warn!("{error:#}")).ok()
}
