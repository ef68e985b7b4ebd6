//! What is remembered about each session, each window and sync on this machine. Losing it loses no handover.

pub mod controls;
pub mod idle;
pub mod nudge;
pub mod outcome;
pub mod relay;
pub mod stall;
pub mod stats;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::handover::slot::Slot;
use crate::handover::{Id, Window};
use crate::session::controls::Controls;
use crate::session::idle::{IdleNote, Spell};
use crate::session::relay::RelayState;

/// One conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub window: Option<Window>,
    /// The client's process, for a client that does not tell of API errors.
    pub process: Option<Window>,
    /// The session before this one in the same window.
    pub previous: Option<String>,
    /// The launch folder.
    pub folder: PathBuf,
    pub transcript: Option<PathBuf>,
    /// Whether the user has sent a first message.
    pub has_begun: bool,
    /// Whether it ended, or its last turn met an API error.
    pub has_stopped: bool,
    /// The handover that it last loaded.
    pub loaded: Option<Id>,
    /// The handover that it got at its start, until it saves one or the user withdraws that one.
    pub given: Option<Id>,
    pub held: Option<Held>,
    /// The handover of another branch that it was shown, which is no parent of its saves.
    pub loan: Option<Loan>,
    /// The last handover of a task that it has finished and gone on from.
    pub finished: Option<Id>,
    /// The session whose rescue its user was offered.
    pub cut_off: Option<String>,
    pub has_failed_save: bool,
    /// Whether the user has yet to hear that its last save failed the audit, or mended one that had.
    pub has_unshown_save: bool,
    /// Whether its start brought nothing or never came, and no prompt has made up for that yet.
    pub missed_start: bool,
    /// Whether it has been compacted, and has not yet been sent what that calls for.
    pub is_compacted: bool,
    /// About the largest that its context has been since then, for a client that does not tell of compactions.
    pub peak_tokens: u64,
    /// The handover that it last saved.
    pub saved: Option<Id>,
    /// Whether its main thread has saved since the last prompt.
    pub saved_this_turn: bool,
    pub nudged: Nudged,
    pub idle_note: Option<IdleNote>,
    /// With sync or web mode on, the handovers that it has been told of.
    pub offered: Option<BTreeSet<Id>>,
}

/// A handover that a session got at its start, and that waits until a prompt has been answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub id: Id,
    pub window: Window,
}

/// A handover that is shown on another branch than its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loan {
    pub id: Id,
    pub branch: Option<String>,
    /// Whether it has reached the model, so that this branch does not get it again.
    pub has_arrived: bool,
}

/// How far a session has been asked to save.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nudged {
    #[default]
    No,
    /// Asked in mid-turn, where a request may be ignored.
    MidTurn,
    Done,
}

/// What a window is doing now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WindowState {
    pub session: String,
    pub headless: bool,
    pub relay: RelayState,
    pub controls: Controls,
    pub spell: Spell,
}

/// How sync has been going.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncState {
    /// When the last sync that got through began.
    pub synced_at: Option<DateTime<Utc>>,
    /// When the first one since then began.
    pub trying_since: Option<DateTime<Utc>>,
    pub failure: Option<String>,
    /// Why each handover that could not be read was left alone.
    pub skipped: BTreeMap<Id, String>,
    /// Those that lost their slot, each with that slot, until the user has been told.
    pub moved: BTreeMap<Id, Slot>,
}

/// Since when no sync has got through, and why.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub since: DateTime<Utc>,
    pub reason: String,
}

impl SyncState {
    /// A sync that is killed leaves no failure, so a long silence counts as one.
    pub fn stuck(&self, now: DateTime<Utc>) -> Option<Stuck> {
        let since = self.trying_since?;
        let silence = || (now - since > TimeDelta::minutes(15)).then(|| "it was cut short".into());
        Some(Stuck { since, reason: self.failure.clone().or_else(silence)? })
    }
}
