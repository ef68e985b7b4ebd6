//! The ways in which a run ends. Their names and exit codes are public.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Done,
    /// A failure of our own, such as a store that cannot be written.
    Error,
    NoProgress,
    BudgetExhausted,
    MaxWindows,
    PermissionDenied,
    Stopped,
    ApiError,
    ClientCrashed,
    ClientSilent,
    ClientMissing,
    Interrupted,
}

impl Ending {
    pub fn exit_code(self) -> u8 {
        match self {
            Ending::Done => 0,
            Ending::Error => 2,
            Ending::NoProgress => 3,
            Ending::BudgetExhausted => 4,
            Ending::MaxWindows => 5,
            Ending::PermissionDenied => 6,
            Ending::Stopped => 7,
            Ending::ApiError => 8,
            Ending::ClientCrashed => 9,
            Ending::ClientSilent => 10,
            Ending::ClientMissing => 127,
            Ending::Interrupted => 130,
        }
    }

    pub fn because(self, detail: impl Into<String>) -> Conclusion {
        Conclusion { ending: self, detail: detail.into() }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// An ending with its cause, and what the user can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conclusion {
    pub ending: Ending,
    pub detail: String,
}

impl From<anyhow::Error> for Conclusion {
    fn from(error: anyhow::Error) -> Self {
        Ending::Error.because(format!("{error:#}"))
    }
}
