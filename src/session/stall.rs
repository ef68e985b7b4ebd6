//! The stall guard of the relay and `auto`: whether successive sessions still change the project.

use serde::{Deserialize, Serialize};

/// A digest of a checkout's commit and uncommitted content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(pub u64);

/// How the latest sessions of a chain left the project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StallGuard {
    tree: Option<Fingerprint>,
    /// Sessions in a row that left it as they found it. The chain's first is never one of them.
    idle_sessions: u32,
}

impl StallGuard {
    /// The state once a session has ended with the project at `tree`.
    pub fn after(self, tree: Fingerprint) -> Self {
        StallGuard { tree: Some(tree), idle_sessions: if self.tree == Some(tree) { self.idle_sessions + 1 } else { 0 } }
    }

    pub fn is_stalled(self) -> bool {
        self.idle_sessions >= 2
    }
}
