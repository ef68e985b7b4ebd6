//! What the use cases return, and the front ends show.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::audit::check::Claims;
use crate::audit::{Audit, Drift};
use crate::handover::select::Nearness;
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id};
use crate::memory::chain::{Chain, Retired};
use crate::memory::later::Later;
use crate::session::Loan;
use crate::session::Stuck;

/// A handover that has just been saved.
#[derive(Clone, Debug)]
pub struct Saved {
    pub handover: Handover,
    /// What was read in its note.
    pub reading: Claims,
    pub audit: Audit,
    /// The kind of each secret that was masked.
    pub masked: Vec<&'static str>,
    /// What the chain carries and what was retired, in words.
    pub carried: String,
    pub retired: Retired,
    /// Why the transcript could not be read.
    pub unread: Option<String>,
    pub replaced: Option<Card>,
    /// Whether it goes to other machines.
    pub is_shared: bool,
    /// Whether the store syncs, and this one never will.
    pub is_withheld: bool,
    /// Present in web mode.
    pub published: Option<Published>,
}

/// A handover audited afresh for its reader. Its card has the status from before the load.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub handover: Handover,
    pub audit: Audit,
    pub drift: Vec<Drift>,
    pub later: Later,
    /// Present if it is only lent.
    pub loan: Option<Loan>,
    /// The readable copy, if one was written.
    pub copy: Option<PathBuf>,
}

/// The handovers that a list or a search found, and what is wrong with each file that could not be read.
#[derive(Clone, Debug, Default)]
pub struct Listed {
    pub rows: Vec<ListedCard>,
    /// Whether the limit left some out.
    pub has_more: bool,
    pub problems: Vec<String>,
}

/// A handover in a list, as seen from the caller's project.
#[derive(Clone, Debug)]
pub struct ListedCard {
    pub card: Card,
    pub nearness: Nearness,
    pub is_stale: bool,
    /// In a search, the line that matched.
    pub snippet: Option<String>,
}

/// A handover that is gone for good.
#[derive(Clone, Debug)]
pub struct Erased {
    pub id: Id,
    /// `None` if it could not be read.
    pub card: Option<Card>,
    /// Erased with it.
    pub drafts: Vec<Id>,
    /// The later handovers that have lost what they got from it.
    pub related: Vec<Id>,
    /// The folders of `auto` runs that name it and are still going.
    pub live_runs: Vec<PathBuf>,
    /// In web mode, the branches that were deleted on `origin`, or why that failed.
    pub unpublished: Option<Result<Vec<String>, String>>,
}

/// How the push of a note in web mode went.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Published {
    Pushed {
        branch: String,
        /// Why the commit is not signed, although git is set to sign.
        unsigned: Option<String>,
    },
    Failed {
        reason: String,
    },
}

/// What a sync did.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Synced {
    /// How many handovers changed on the remote.
    pub sent: usize,
    /// How many changed here.
    pub received: usize,
    /// Why each handover that could not be read was left alone, by id.
    pub skipped: BTreeMap<Id, String>,
}

/// What a session's user should know about sync.
#[derive(Clone, Debug, Default)]
pub struct News {
    /// Handovers that lost a slot to another machine's, each with that slot.
    pub moved: Vec<(Card, Slot)>,
    pub stuck: Option<Stuck>,
    /// How many handovers cannot be read.
    pub skipped: usize,
}

/// A task's rules, for a session that has lost them with its context.
#[derive(Debug)]
pub struct Reminder {
    /// The handover that the work comes from.
    pub card: Option<Card>,
    pub chain: Chain,
    /// Whether the context was cleared for a plan, and not compacted.
    pub is_for_plan: bool,
}
