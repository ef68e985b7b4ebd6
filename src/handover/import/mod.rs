//! The records of the tools that came before, read into one form. Nothing here touches the disk.

pub mod claude_next;
pub mod node_plugin;

use chrono::{DateTime, Utc};

use crate::audit::Remark;
use crate::handover::slot::Slot;
use crate::handover::{Id, Mode, Status};
use crate::text;

/// A handover as another tool kept it.
#[derive(Clone, Debug, PartialEq)]
pub struct Foreign {
    /// The same at every import, and on every machine.
    pub id: Id,
    pub title: String,
    /// Normalized, and not yet redacted.
    pub body: String,
    pub mode: Mode,
    /// `None` if it was deleted there.
    pub status: Option<Status>,
    pub slot: Option<Slot>,
    pub saved_at: DateTime<Utc>,
    pub restored_at: Option<DateTime<Utc>>,
    /// Of two copies of a record, the one changed later counts.
    pub changed_at: DateTime<Utc>,
    /// As it was written, perhaps on another system.
    pub folder: String,
    pub branch: Option<String>,
    pub head: Option<String>,
    /// What its reviewer found. Empty if no review survives.
    pub remarks: Vec<Remark>,
    /// Whether the other tool, too, would not have loaded it into a new session unasked.
    pub by_name_only: bool,
}

/// The id for the record that `key` identifies. It must not change between releases.
fn id_of(key: &[&str]) -> Id {
    let hash = text::stable_hash(key.join("\n").bytes());
    Id::from_bits(hash ^ (hash >> 50))
}

fn time(text: &str) -> Option<DateTime<Utc>> {
    text.parse().ok()
}
