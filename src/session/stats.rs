//! How large contexts grew and how much was reread: measured over chains of sessions, or modelled for a task.
//!
//! Every reply reads its whole context, so the tokens reread are the sum of the context sizes.

use std::collections::HashMap;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use crate::session::nudge;

/// What a compaction leaves of the conversation, in the model.
const SUMMARY_TOKENS: u64 = 8000;

/// A session that saved or loaded a handover.
#[derive(Clone, Debug)]
pub struct Link {
    pub transcript: PathBuf,
    /// The transcript of the session whose handover it loaded.
    pub follows: Option<PathBuf>,
    /// The title and time of its last handover, or else of the one that it loaded.
    pub title: String,
    pub saved_at: DateTime<Utc>,
}

/// A project's chains, oldest first.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Stats {
    pub chains: Vec<ChainStats>,
    pub total: Totals,
    /// Sessions left out because their transcripts are gone, or hold no reply.
    pub unread_sessions: usize,
}

/// Sessions of which each loaded a handover from the one before.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ChainStats {
    /// Of its last handover.
    pub title: String,
    pub saved_at: DateTime<Utc>,
    /// For each session, the size of the context at each reply.
    pub sessions: Vec<Vec<u64>>,
    #[serde(flatten)]
    pub usage: Totals,
}

/// Of the main conversation; subagents are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Totals {
    pub replies: usize,
    pub clears: usize,
    pub peak_tokens: u64,
    /// Measured, cached or not.
    pub reread_tokens: u64,
    /// An upper bound: it keeps all that each clear freed, where the client would have compacted.
    pub reread_tokens_without_clears: u64,
}

impl Stats {
    /// `links` are oldest first, each with the context sizes of its session.
    ///
    /// Where two sessions follow the same one, the second starts a chain of its own, so that none counts twice.
    pub fn of(links: impl IntoIterator<Item = (Link, Vec<u64>)>) -> Stats {
        let (mut chains, mut unread_sessions) = (Vec::<(Link, Vec<Vec<u64>>)>::new(), 0);
        let mut ends = HashMap::new();
        for (link, sizes) in links {
            if sizes.is_empty() {
                unread_sessions += 1;
                continue;
            }
            let at = link.follows.as_ref().and_then(|earlier| ends.remove(earlier)).unwrap_or(chains.len());
            ends.insert(link.transcript.clone(), at);
            match chains.get_mut(at) {
                Some((last, sessions)) => {
                    *last = link;
                    sessions.push(sizes);
                }
                None => chains.push((link, vec![sizes])),
            }
        }
        chains.sort_by_key(|(last, _)| last.saved_at);
        let chain = |(Link { title, saved_at, .. }, sessions): (Link, Vec<Vec<u64>>)| ChainStats {
            usage: Totals::of(&sessions),
            title,
            saved_at,
            sessions,
        };
        let chains: Vec<_> = chains.into_iter().map(chain).collect();
        let total = chains.iter().map(|chain| chain.usage).fold(Totals::default(), Totals::plus);
        Stats { chains, total, unread_sessions }
    }
}

impl Totals {
    fn of(sessions: &[Vec<u64>]) -> Totals {
        let mut usage = Totals { clears: sessions.len().saturating_sub(1), ..Totals::default() };
        let (mut freed, mut last) = (0u64, 0u64);
        for sizes in sessions {
            freed = freed.saturating_add(last.saturating_sub(sizes.first().copied().unwrap_or(last)));
            for &size in sizes {
                usage = usage.plus(Totals {
                    replies: 1,
                    clears: 0,
                    peak_tokens: size,
                    reread_tokens: size,
                    reread_tokens_without_clears: size.saturating_add(freed),
                });
                last = size;
            }
        }
        usage
    }

    fn plus(self, other: Totals) -> Totals {
        Totals {
            replies: self.replies + other.replies,
            clears: self.clears + other.clears,
            peak_tokens: self.peak_tokens.max(other.peak_tokens),
            reread_tokens: self.reread_tokens.saturating_add(other.reread_tokens),
            reread_tokens_without_clears: (self.reread_tokens_without_clears)
                .saturating_add(other.reread_tokens_without_clears),
        }
    }
}

/// An imagined task. All but `replies` are in tokens.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Workload {
    pub replies: u32,
    /// The context of a new session.
    pub start: u64,
    pub per_reply: u64,
    pub handover: u64,
    pub nudge_at: u64,
    /// The window within which the client compacts.
    pub window: u64,
}

/// A task modelled both ways. Nothing in it is measured.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WhatIf {
    pub task: Workload,
    pub handovers: Course,
    pub compaction: Course,
}

/// How a task goes if its context is reset each time that it reaches `reset_at`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Course {
    pub reset_at: u64,
    pub reset_to: u64,
    pub resets: usize,
    pub peak_tokens: u64,
    pub reread_tokens: u64,
    /// The context at each reply, from each reset to the next.
    #[serde(skip)]
    pub stretches: Vec<Vec<u64>>,
}

impl Workload {
    pub fn model(self) -> WhatIf {
        let nudge_at = nudge::threshold(self.nudge_at, Some(self.window), Some(self.window));
        WhatIf {
            task: self,
            handovers: self.course(nudge_at, self.start + self.handover),
            compaction: self.course(self.window * 9 / 10, self.start + SUMMARY_TOKENS),
        }
    }

    fn course(self, reset_at: u64, reset_to: u64) -> Course {
        let (mut stretches, mut stretch, mut size) = (Vec::new(), Vec::new(), self.start);
        for _ in 0..self.replies {
            if stretch.last().is_some_and(|&last| last >= reset_at) {
                stretches.push(std::mem::take(&mut stretch));
                size = reset_to;
            }
            stretch.push(size);
            size += self.per_reply;
        }
        stretches.push(stretch);
        let Totals { clears, peak_tokens, reread_tokens, .. } = Totals::of(&stretches);
        Course { reset_at, reset_to, resets: clears, peak_tokens, reread_tokens, stretches }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(name: &str, follows: Option<&str>, sizes: &[u64]) -> (Link, Vec<u64>) {
        let (transcript, follows) = (name.into(), follows.map(PathBuf::from));
        (Link { transcript, follows, title: name.into(), saved_at: DateTime::UNIX_EPOCH }, sizes.to_vec())
    }

    #[test]
    fn the_estimate_keeps_what_each_clear_freed() {
        // The clears free 70, 20 and nothing.
        let usage = Totals::of(&[vec![20, 100], vec![30, 50], vec![30], vec![40]]);
        let expected = Totals {
            replies: 6,
            clears: 3,
            peak_tokens: 100,
            reread_tokens: 270,
            reread_tokens_without_clears: 20 + 100 + 100 + 120 + 120 + 130,
        };
        assert_eq!(usage, expected);
    }

    #[test]
    fn a_fork_or_a_gap_starts_a_chain_and_no_session_counts_twice() {
        let stats = Stats::of([
            link("a", None, &[1]),
            link("b", Some("a"), &[2]),
            link("fork", Some("a"), &[4]),
            link("gone", Some("b"), &[]),
            link("late", Some("gone"), &[8]),
        ]);
        let chains: Vec<_> = stats.chains.iter().map(|chain| (&*chain.title, chain.usage.reread_tokens)).collect();
        assert_eq!(chains, [("b", 3), ("fork", 4), ("late", 8)]);
        assert_eq!((stats.total.reread_tokens, stats.total.clears, stats.unread_sessions), (15, 1, 1));
    }

    #[test]
    fn the_model_resets_after_the_reply_that_reaches_the_limit() {
        let task = Workload {
            replies: 6,
            start: 20_000,
            per_reply: 40_000,
            handover: 1000,
            nudge_at: 100_000,
            window: 200_000,
        };
        let WhatIf { handovers, compaction, .. } = task.model();
        assert_eq!(handovers.stretches, [[20_000, 60_000, 100_000], [21_000, 61_000, 101_000]]);
        assert_eq!((handovers.resets, handovers.peak_tokens, handovers.reread_tokens), (1, 101_000, 363_000));
        assert_eq!(compaction.stretches, [vec![20_000, 60_000, 100_000, 140_000, 180_000], vec![28_000]]);
    }
}
