//! Whether a window clears and continues by itself after a save.

use serde::{Deserialize, Serialize};

use crate::audit::Verdict;
use crate::config::Relay;
use crate::session::stall::{Fingerprint, StallGuard};
use crate::text::count;

/// One window's relay. Wherever it takes `configured`, that is the setting, which `/relay` overrides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RelayState {
    chosen: Option<Relay>,
    clears: u32,
    progress: StallGuard,
}

/// What follows a turn in which the main thread saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelayStep {
    Clear,
    Off,
    AuditFailed,
    OutOfClears,
    Stalled,
}

impl RelayState {
    /// A fresh count, as set by `/relay`.
    pub fn chosen(relay: Relay) -> Self {
        RelayState { chosen: Some(relay), ..Self::default() }
    }

    pub fn limit(&self, configured: Relay) -> Relay {
        self.chosen.unwrap_or(configured)
    }

    pub fn clears(&self) -> u32 {
        self.clears
    }

    pub fn is_on(&self, configured: Relay) -> bool {
        self.limit(configured) != Relay::Off
    }

    /// Decides on a save that has this verdict and left the project at `tree`, and counts the clear if there is one.
    pub fn step(&mut self, configured: Relay, verdict: Verdict, tree: Fingerprint) -> RelayStep {
        match self.limit(configured) {
            Relay::Off => return RelayStep::Off,
            Relay::Clears(limit) if self.clears >= limit => return RelayStep::OutOfClears,
            _ if verdict == Verdict::Failed => return RelayStep::AuditFailed,
            _ => self.progress = self.progress.after(tree),
        }
        if self.progress.is_stalled() {
            self.progress = StallGuard::default(); // Whatever comes next, the user starts it.
            return RelayStep::Stalled;
        }
        self.clears += 1;
        RelayStep::Clear
    }

    /// Such as "2 of 3 clears left".
    pub fn describe(&self, configured: Relay) -> String {
        match self.limit(configured) {
            Relay::Off => "off".into(),
            Relay::Unlimited => format!("unlimited, {} so far", count(self.clears as usize, "clear")),
            Relay::Clears(limit) => {
                format!("{} of {} left", limit.saturating_sub(self.clears), count(limit as usize, "clear"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RelayStep::*;
    use super::*;

    fn steps(configured: Relay, trees: &[u64]) -> Vec<RelayStep> {
        let mut state = RelayState::default();
        trees.iter().map(|&tree| state.step(configured, Verdict::Passed, Fingerprint(tree))).collect()
    }

    #[test]
    fn it_stops_at_its_count() {
        assert_eq!(steps(Relay::Clears(2), &[1, 2, 3, 4]), [Clear, Clear, OutOfClears, OutOfClears]);
        assert_eq!(steps(Relay::Off, &[1]), [Off]);
    }

    #[test]
    fn it_stops_after_two_idle_sessions_in_a_row() {
        assert_eq!(steps(Relay::Unlimited, &[1, 1, 2, 2, 2, 2]), [Clear, Clear, Clear, Clear, Stalled, Clear]);
    }

    #[test]
    fn a_failed_audit_uses_no_clear() {
        let mut state = RelayState::chosen(Relay::Clears(1));
        assert_eq!(state.step(Relay::Off, Verdict::Failed, Fingerprint(1)), AuditFailed);
        assert_eq!(state.describe(Relay::Off), "1 of 1 clear left");
    }
}
