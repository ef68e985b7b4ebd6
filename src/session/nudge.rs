//! When to ask a session to save a handover.

use crate::session::Nudged;

/// Claude Code compacts within this window even when the model's is larger.
pub const COMPACTION_WINDOW: u64 = 400_000;
/// How far short of its window Claude Code compacts.
const COMPACTION_BUFFER: u64 = 33_000;
/// Room for the turn in progress and the save itself.
const HEADROOM: u64 = 20_000;

/// The context size at which to ask: `nudge_at`, or sooner if the client would compact first.
///
/// `model_window` is the model's context window; `compaction_window` is the user's override of the client's.
pub fn threshold(nudge_at: u64, model_window: Option<u64>, compaction_window: Option<u64>) -> u64 {
    let window = match model_window.filter(|size| *size > 0) {
        Some(size) => Some(size.min(compaction_window.unwrap_or(COMPACTION_WINDOW))),
        None => compaction_window,
    };
    let Some(window) = window else { return nudge_at };
    nudge_at.min(window.saturating_sub(COMPACTION_BUFFER + HEADROOM).max(window / 3))
}

/// The state after asking now, or `None` if this is no time to ask: once in mid-turn, and once at a turn's end.
pub fn next(nudged: Nudged, is_turn_end: bool) -> Option<Nudged> {
    match (nudged, is_turn_end) {
        (Nudged::No, false) => Some(Nudged::MidTurn),
        (Nudged::No | Nudged::MidTurn, true) => Some(Nudged::Done),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_asks_before_the_client_compacts() {
        assert_eq!(threshold(180_000, Some(1_000_000), None), 180_000);
        assert_eq!(threshold(180_000, None, None), 180_000);
        assert_eq!(threshold(180_000, Some(200_000), None), 147_000);
        assert_eq!(threshold(900_000, Some(1_000_000), None), 347_000);
        assert_eq!(threshold(900_000, Some(1_000_000), Some(1_000_000)), 900_000);
    }
}
