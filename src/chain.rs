//! What travels from handover to handover: the user's words, decisions and prohibitions.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::Prompt;
use crate::note::Note;

/// Everything that a handover carries, its own note's decisions and prohibitions included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chain {}

/// What one save adds to a chain and takes from it.
pub struct Hop<'a> {
    /// The chain of the handover that the session loaded or replaces.
    pub parent: Option<&'a Chain>,
    /// Whether `parent` is an earlier draft by this same session, which `note` corrects.
    pub redraft: bool,
    /// The redacted note.
    pub note: &'a Note<'a>,
    /// All of the session's prompts, not yet redacted.
    pub prompts: &'a [Prompt],
    /// Names of items to end, or "all".
    pub retire: &'a [String],
    pub now: DateTime<Utc>,
}

impl Chain {
    /// The chain after a save, and lines for the save's reply: what is carried, what was retired, what matched nothing.
    pub fn extend(_hop: Hop) -> (Chain, String) {
        Default::default()
    }

    /// What `note` does not already say, as Markdown lines with no heading, in at most `limit` UTF-16 units; and how
    /// many items did not fit.
    pub fn render(&self, _note: &Note, _limit: usize) -> (String, usize) {
        Default::default()
    }
}
