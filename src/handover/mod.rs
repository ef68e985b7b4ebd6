//! The stored record. Changing these types changes the store's format: see `docs/store.md`.

pub mod entry;
mod forget;
mod id;
pub mod import;
pub mod merge;
pub mod passphrase;
pub mod rescue;
pub mod search;
pub mod select;
pub mod slot;
pub mod task;
pub mod web;

use std::fmt;
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audit::runs::Runs;
use crate::audit::snapshot::Snapshot;
use crate::audit::work::Work;
use crate::audit::{Finding, Gate, Review, Verdict};
use crate::handover::slot::Slot;
use crate::memory::chain::CarriedKind;
use crate::memory::chain::Chain;
use crate::memory::trail::Trail;
use crate::note::{Note, Role};
pub use id::Id;

/// The format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 2;

/// The longest title, in UTF-16 units.
pub const TITLE_UNITS: usize = 120;

/// How long a `passphrase` handover waits for its review before it counts as aborted.
const REVIEW_TIME: TimeDelta = TimeDelta::minutes(10);

/// A note, and what the program adds to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handover {
    pub format: u32,
    pub card: Card,
    /// The note: Markdown with LF line ends, redacted.
    pub body: String,
    /// The program's findings at the save.
    pub claims: Vec<Finding>,
    /// Present in `passphrase` mode.
    pub gate: Option<Gate>,
    pub reviews: Vec<Review>,
    pub snapshot: Snapshot,
    #[serde(default, skip_serializing_if = "Work::is_empty")]
    pub work: Work,
    /// Absent when no transcript could be read.
    pub runs: Option<Runs>,
    pub trail: Trail,
    pub chain: Chain,
}

/// All that is needed to list or select a handover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    pub id: Id,
    pub slot: Slot,
    pub title: String,
    pub mode: Mode,
    pub status: Status,
    /// As of the save or the last review.
    pub verdict: Verdict,
    pub saved_at: DateTime<Utc>,
    /// The first line under the note's next action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_action: Option<String>,
    /// When it last left the waiting ones for a session on this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loaded_at: Option<DateTime<Utc>>,
    /// When its task was finished.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done_at: Option<DateTime<Utc>>,
    /// The other branches on which a session has seen it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lent_to: Vec<Option<String>>,
    /// Freshness counts from here, if set.
    pub restored_at: Option<DateTime<Utc>>,
    /// Goes up by one with each change of status, each restore, and the end of its task.
    pub revision: u64,
    /// Goes up by one with each change of slot.
    #[serde(default)]
    pub slot_revision: u64,
    /// The slot that it was given, and left because another handover had been given the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_slot: Option<Slot>,
    /// A pinned handover never goes stale.
    #[serde(default)]
    pub pinned: bool,
    /// Goes up by one with each pin and unpin.
    #[serde(default)]
    pub pin_revision: u64,
    pub place: Place,
    pub branch: Option<String>,
    pub source: Source,
    /// For one from a branch in web mode.
    pub signature: Option<Signature>,
    pub saved_from: SavedFrom,
    /// The window that saved it, or that loaded it at a start.
    pub owner: Option<Owner>,
    /// Set once a newer handover of the same branch has loaded in its stead, and on all that `auto` saves.
    pub by_name_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_subagent: bool,
    /// The transcript of the session that it describes.
    pub transcript: Option<PathBuf>,
    /// The client whose session it was rescued from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rescued_from: Option<String>,
    /// The handover whose chain it continues.
    pub parent: Option<Id>,
    pub replaces: Option<Replaced>,
}

/// Where a handover was saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// A random name for the store that saved it. The paths below hold on that machine only.
    pub machine: String,
    /// The checkout's root; outside git, the folder.
    pub root: PathBuf,
    /// The launch folder, relative to `root`.
    pub folder: PathBuf,
    /// The git folder that all worktrees of the repository share.
    pub repository: Option<PathBuf>,
    /// When that folder was made, and its inode. They outlast a move and a rewritten history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub birth: Option<String>,
    /// The host and path of `origin`, by which a clone is recognised.
    pub origin: Option<String>,
    /// A commit some way behind HEAD, by which a clone or a moved folder is recognised.
    pub landmark: Option<String>,
}

/// The waiting handover that a save took the place of, as it was then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replaced {
    pub id: Id,
    pub revision: u64,
}

/// A window, and the machine that it is on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Owner {
    pub machine: String,
    pub window: Window,
}

/// One Claude Code process. The start time tells it from a later process with the same pid.
#[derive(Clone, Debug, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub pid: u32,
    pub started: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub realm: Option<Realm>,
}

/// Where a pid holds. Containers and hosts that share a store each have their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Realm {
    pub system: String,
    /// On Linux, the host name and the pid namespace.
    pub host: String,
    pub pids: String,
}

/// How a handover reaches the next session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Mode {
    #[default]
    Clear,
    Passphrase,
}

/// Every status but `waiting` is in the archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Waiting,
    Loaded,
    Dropped,
    Replaced,
}

/// Who wrote the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// A session or a person.
    Written,
    /// The program, from a transcript.
    Rescued,
    /// A session, through another tool.
    Imported,
    /// Anyone who can push to the project's repository.
    Web,
}

/// What git says of a commit's signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Signature {
    Good {
        signer: String,
    },
    Bad,
    /// Expired or revoked.
    Lapsed,
    /// Sound, but made with a key that the user's git does not trust.
    UnknownKey,
    /// Git is not set up to check this kind, or lacks the key.
    Unchecked,
    Missing,
}

/// The kind of caller that saved a handover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SavedFrom {
    Attended,
    Headless,
    Terminal,
}

/// The format of a record, whatever else it holds.
pub fn format_of(bytes: &[u8]) -> serde_json::Result<u32> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    serde_json::from_slice(bytes).map(|version: Version| version.format)
}

impl Handover {
    /// A record of `body` alone, with no findings.
    pub fn new(mut card: Card, body: String) -> Handover {
        card.next_action = Note::parse(&body).next_action();
        Handover {
            format: FORMAT,
            card,
            body,
            claims: Vec::new(),
            gate: None,
            reviews: Vec::new(),
            snapshot: Snapshot::default(),
            work: Work::default(),
            runs: None,
            trail: Trail::default(),
            chain: Chain::default(),
        }
    }

    /// The decisions of its task that still stand. One that came from another tool has only its note's.
    pub fn decisions(&self) -> Vec<&str> {
        if self.chain == Chain::default() {
            return Note::parse(&self.body).items(Role::Decisions).collect();
        }
        self.chain.items().filter(|item| item.kind == CarriedKind::Decision).map(|item| &*item.text).collect()
    }
}

impl Card {
    /// A waiting `clear` handover that is nobody's, and has not been audited or given its slot.
    pub fn new(title: String, place: Place, source: Source, saved_at: DateTime<Utc>) -> Card {
        Card {
            id: Id::random(),
            slot: Slot::first(),
            title,
            mode: Mode::Clear,
            status: Status::Waiting,
            verdict: Verdict::Unchecked,
            saved_at,
            next_action: None,
            loaded_at: None,
            done_at: None,
            lent_to: Vec::new(),
            restored_at: None,
            revision: 1,
            slot_revision: 0,
            lost_slot: None,
            pinned: false,
            pin_revision: 0,
            place,
            branch: None,
            source,
            signature: None,
            saved_from: SavedFrom::Attended,
            owner: None,
            by_name_only: false,
            by_subagent: false,
            transcript: None,
            rescued_from: None,
            parent: None,
            replaces: None,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.status == Status::Waiting
    }

    pub fn is_owned_by(&self, window: &Window) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.window == *window)
    }

    /// Makes it nobody's, unless another window has taken it.
    pub fn disown(&mut self, window: &Window) {
        self.owner.take_if(|owner| owner.window == *window);
    }

    /// The stored verdict, with `pending` turned to `aborted` once the review is overdue.
    pub fn verdict_at(&self, now: DateTime<Utc>) -> Verdict {
        self.overdue(self.verdict, now)
    }

    /// `verdict`, with `pending` turned to `aborted` once the review is overdue.
    pub fn overdue(&self, verdict: Verdict, now: DateTime<Utc>) -> Verdict {
        if verdict == Verdict::Pending && now - self.saved_at > REVIEW_TIME { Verdict::Aborted } else { verdict }
    }

    /// Whether this handover took the place of `other`, and `other` has not been restored since.
    pub fn supersedes(&self, other: &Card) -> bool {
        self.replaces.as_ref().is_some_and(|old| old.id == other.id && other.revision <= old.revision)
    }
}

impl Status {
    /// Reading a replaced handover does not make it the current one.
    pub fn after_load(self) -> Status {
        if self == Status::Replaced { self } else { Status::Loaded }
    }
}

/// A window stays the same when its host is renamed.
impl PartialEq for Window {
    fn eq(&self, other: &Window) -> bool {
        self.pid == other.pid && self.started == other.started
    }
}

impl Place {
    /// Whether `other`, on the same machine, lies in this folder or is a worktree or clone of this repository.
    pub fn covers(&self, other: &Place) -> bool {
        other.root.starts_with(&self.root)
            || self.repository.is_some() && self.repository == other.repository
            || self.birth.is_some() && self.birth == other.birth
            || self.origin.is_some() && self.origin == other.origin
    }

    /// The last part of `root`, whichever system it was saved on.
    pub fn name(&self) -> &str {
        self.root.to_str().and_then(|root| root.rsplit(['/', '\\']).find(|part| !part.is_empty())).unwrap_or("/")
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
impl Card {
    /// A waiting `clear` handover in slot A, saved on `main` at the epoch.
    pub fn sample() -> Card {
        let place = Place { root: "/code/harbour".into(), ..Place::default() };
        let card = Card::new("Tide units".into(), place, Source::Written, DateTime::UNIX_EPOCH);
        Card { id: Id::from_bits(0), branch: Some("main".into()), ..card }
    }
}
