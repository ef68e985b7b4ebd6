//! What a session did, as far as its transcript tells. It knows no client's format.

use chrono::{DateTime, Utc};

/// Something that the user typed.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub at: DateTime<Utc>,
    pub text: String,
}

/// A session's doings, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub prompts: Vec<Prompt>,
}

impl Activity {
    /// Whether there is nothing to rescue.
    pub fn is_empty(&self) -> bool {
        self.prompts.is_empty()
    }
}
