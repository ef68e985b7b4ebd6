//! Holds claims such as "tests pass" against the commands that a session really ran.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::Activity;
use crate::audit::Status;

/// What a command is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Test,
    Build,
    Lint,
    Deploy,
    Publish,
}

/// A note's statement about how a command ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub task: Task,
    /// True for "tests pass" and "deployed", false for "the build fails".
    pub succeeded: bool,
    /// The command or tool that the note names, such as `cargo test -p api` or `clippy`.
    pub command: Option<String>,
    /// Words that narrow it to a part, such as "parser" in "the parser tests pass". Empty for the whole.
    pub scope: Vec<String>,
    /// Exact counts that the note gives.
    pub passed: Option<u64>,
    pub failed: Option<u64>,
}

/// The command evidence of a session and its chain: small, redacted, and stored with the handover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Runs {}

impl Runs {
    /// The evidence of `activity` in the checkout at `root`, on top of that of `earlier` handovers.
    pub fn gather(_activity: &Activity, _root: &Path, _earlier: Option<&Runs>) -> Runs {
        Runs {}
    }
}

/// A claim's status and evidence. `runs` is `None` without a transcript.
pub fn judge(_claim: &Claim, _runs: Option<&Runs>) -> (Status, String) {
    (Status::Unchecked, "no transcript to check it against".into())
}
