//! When a run goes on, rotates or ends. Pure: the loop reports what happened and is told what to do.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ending::{Conclusion, Ending};
use crate::session::nudge;
use crate::session::stall::{Fingerprint, StallGuard};
use crate::text::count;

/// Turns in a row that may end without any tool call before the model counts as stuck.
const IDLE_TURNS: u32 = 5;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Limits {
    pub turns_per_window: u32,
    pub window_usd: f64,
    pub total_usd: f64,
    pub windows: u32,
    pub context_tokens: u64,
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (windows, turns) = (count(self.windows as usize, "window"), count(self.turns_per_window as usize, "turn"));
        write!(f, "At most {windows} and ${:.2}, ", self.total_usd)?;
        write!(f, "rotating at {turns}, ${:.2} or {} tokens.", self.window_usd, self.context_tokens)
    }
}

/// What a run has used. A turn is one reply of the model in the main conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Meter {
    pub windows: u32,
    pub total_turns: u32,
    pub total_cost_usd: f64,
    pub window_turns: u32,
    pub window_cost_usd: f64,
    pub context_tokens: u64,
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "window {}, turn {}, context {}k, ", self.windows, self.window_turns, self.context_tokens / 1000)?;
        write!(f, "${:.2} in this window, ${:.2} in all", self.window_cost_usd, self.total_cost_usd)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Done,
    Rotate,
}

impl Marker {
    /// The last marker that stands alone on a line, outside code fences. Emphasis around it is allowed.
    pub fn find(answer: &str) -> Option<Marker> {
        let mut fenced = false;
        let mut found = None;
        for line in answer.lines().map(str::trim) {
            fenced ^= line.starts_with("```") || line.starts_with("~~~");
            match line.trim_matches(['*', '`']) {
                "[DONE]" if !fenced => found = Some(Marker::Done),
                "[ROTATE]" if !fenced => found = Some(Marker::Rotate),
                _ => {}
            }
        }
        found
    }
}

/// Why a window gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rotation {
    Marker,
    Turns,
    Cost,
    Context,
}

/// Why work in a window must cease.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pause {
    Rotate(Rotation),
    End(Conclusion),
}

/// What the model did between one prompt and the next.
pub struct Stretch {
    pub used_tools: bool,
    /// Calls that were denied permission, each as a rule that would allow it.
    pub denied: Vec<String>,
    pub tree: Fingerprint,
}

pub struct Policy {
    limits: Limits,
    pub meter: Meter,
    last_reply_usd: f64,
    idle_stretches: u32,
    /// Denials since the tree last changed.
    denied: BTreeSet<String>,
    tree: Fingerprint,
    progress: StallGuard,
}

impl Policy {
    pub fn new(limits: Limits, tree: Fingerprint) -> Self {
        Policy {
            limits,
            meter: Meter::default(),
            last_reply_usd: 0.0,
            idle_stretches: 0,
            denied: BTreeSet::new(),
            tree,
            progress: StallGuard::default(),
        }
    }

    pub fn open_window(&mut self) {
        let Meter { windows, total_turns, total_cost_usd, .. } = self.meter;
        self.meter = Meter { windows: windows + 1, total_turns, total_cost_usd, ..Meter::default() };
    }

    pub fn count_reply(&mut self, context_tokens: u64) {
        self.meter.window_turns += 1;
        self.meter.total_turns += 1;
        self.meter.context_tokens = context_tokens;
    }

    /// Rotates early enough that a model with this context window is never compacted.
    pub fn fit_model(&mut self, model_window: Option<u64>, compaction_window: Option<u64>) {
        self.limits.context_tokens = nudge::threshold(self.limits.context_tokens, model_window, compaction_window);
    }

    /// Takes the client's running total for the current window.
    pub fn count_cost(&mut self, window_usd: f64) {
        if window_usd > self.meter.window_cost_usd {
            self.last_reply_usd = window_usd - self.meter.window_cost_usd;
            self.meter.total_cost_usd += self.last_reply_usd;
            self.meter.window_cost_usd = window_usd;
        }
    }

    pub fn remaining_usd(&self) -> f64 {
        self.limits.total_usd - self.meter.total_cost_usd
    }

    /// Whether a limit forbids another reply of work in this window.
    pub fn limit_reached(&self) -> Option<Pause> {
        let (meter, limits) = (&self.meter, &self.limits);
        let rotations = [
            (meter.context_tokens >= limits.context_tokens, Rotation::Context),
            (meter.window_cost_usd >= limits.window_usd, Rotation::Cost),
            (meter.window_turns >= limits.turns_per_window, Rotation::Turns),
        ];
        let rotation = rotations.into_iter().find_map(|(reached, why)| reached.then_some(Pause::Rotate(why)));
        self.out_of_budget().map(Pause::End).or(rotation)
    }

    /// Whether the model is stuck, after a stretch that did not finish the task.
    pub fn stuck_after(&mut self, stretch: Stretch) -> Option<Conclusion> {
        if std::mem::replace(&mut self.tree, stretch.tree) != stretch.tree {
            self.denied.clear();
        }
        // One denial is no block: the model gets a stretch in which to find another way.
        let blocked = !self.denied.is_empty() && (!stretch.used_tools || !stretch.denied.is_empty());
        self.denied.extend(stretch.denied);
        self.idle_stretches = if stretch.used_tools { 0 } else { self.idle_stretches + 1 };
        (blocked || self.idle_stretches >= IDLE_TURNS)
            .then(|| self.stalled(format!("{IDLE_TURNS} turns in a row used no tool")))
    }

    /// Whether the run ends, in place of opening another window.
    pub fn ends_at_rotation(&mut self) -> Option<Conclusion> {
        self.progress = self.progress.after(self.tree);
        if self.progress.is_stalled() {
            return Some(self.stalled("two windows in a row made no commit and changed no file".into()));
        }
        if self.meter.windows >= self.limits.windows {
            let used = count(self.limits.windows as usize, "window");
            return Some(Ending::MaxWindows.because(format!("the task is unfinished after {used} (--max-windows)")));
        }
        self.out_of_budget()
    }

    /// Work stops while there is still enough for a save: one more reply like the last, and the save itself.
    fn out_of_budget(&self) -> Option<Conclusion> {
        let total = self.limits.total_usd;
        (self.remaining_usd() <= 2.0 * self.last_reply_usd).then(|| {
            Ending::BudgetExhausted.because(format!("too little of ${total:.2} is left to go on (--total-budget-usd)"))
        })
    }

    fn stalled(&self, symptom: String) -> Conclusion {
        if self.denied.is_empty() {
            return Ending::NoProgress.because(symptom);
        }
        let rules = shlex::try_join(self.denied.iter().map(String::as_str)).unwrap_or_default();
        Ending::PermissionDenied.because(format!(
            "the work needs calls that were denied. Allow them by adding `-- --allowedTools {rules}`, \
             or choose another --permission-mode"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits =
        Limits { turns_per_window: 3, window_usd: 2.0, total_usd: 5.0, windows: 4, context_tokens: 100_000 };

    fn policy() -> Policy {
        let mut policy = Policy::new(LIMITS, Fingerprint(0));
        policy.open_window();
        policy
    }

    fn stretch(used_tools: bool, denied: &[&str], tree: u64) -> Stretch {
        Stretch { used_tools, denied: denied.iter().map(|rule| rule.to_string()).collect(), tree: Fingerprint(tree) }
    }

    #[test]
    fn a_marker_counts_only_alone_on_a_line() {
        for (answer, marker) in [
            ("All green.\r\n[DONE]\r\n", Some(Marker::Done)),
            ("  **[ROTATE]** ", Some(Marker::Rotate)),
            ("[DONE]\nNo, wait.\n[ROTATE]", Some(Marker::Rotate)),
            ("I will print [DONE] later", None),
            ("完成后输出[DONE]", None),
            ("- [DONE] parser", None),
            ("The stream ends with:\n```\n[DONE]\n```", None),
            ("```\nlog\n```\n[DONE]", Some(Marker::Done)),
        ] {
            assert_eq!(Marker::find(answer), marker, "{answer:?}");
        }
    }

    #[test]
    fn each_window_limit_rotates() {
        let after = |replies: &[(u64, f64)]| {
            let mut policy = policy();
            for &(context, cost) in replies {
                policy.count_reply(context);
                policy.count_cost(cost);
            }
            policy.limit_reached()
        };
        assert_eq!(after(&[(99_999, 0.1), (99_999, 0.2)]), None);
        assert_eq!(after(&[(100_000, 0.1)]), Some(Pause::Rotate(Rotation::Context)));
        assert_eq!(after(&[(1, 1.0), (1, 2.0)]), Some(Pause::Rotate(Rotation::Cost)));
        assert_eq!(after(&[(1, 0.1), (1, 0.2), (1, 0.3)]), Some(Pause::Rotate(Rotation::Turns)));
    }

    #[test]
    fn the_total_is_a_sum_with_room_left_for_a_save() {
        let mut policy = policy();
        for _ in 0..2 {
            policy.count_cost(0.75);
            policy.count_cost(1.5);
            assert_eq!(policy.limit_reached(), None);
            policy.open_window();
        }
        policy.count_cost(0.75);
        assert_eq!(policy.remaining_usd(), 1.25);
        assert!(matches!(policy.limit_reached(), Some(Pause::End(Conclusion { ending: Ending::BudgetExhausted, .. }))));
    }

    #[test]
    fn a_denial_blocks_only_if_the_model_finds_no_way_round() {
        let second = |next: Stretch| {
            let mut policy = policy();
            assert_eq!(policy.stuck_after(stretch(true, &["Bash(make *)"], 0)), None);
            policy.stuck_after(next)
        };
        assert_eq!(second(stretch(true, &["WebFetch"], 1)), None);
        assert_eq!(second(stretch(true, &[], 0)), None);
        assert_eq!(second(stretch(false, &[], 0)).unwrap().ending, Ending::PermissionDenied);
        let detail = second(stretch(true, &["WebFetch"], 0)).unwrap().detail;
        assert!(detail.contains("`-- --allowedTools 'Bash(make *)' WebFetch`"), "{detail}");
    }

    #[test]
    fn talk_without_tools_is_no_progress() {
        let mut policy = policy();
        let ends: Vec<_> = (0..IDLE_TURNS).filter_map(|_| policy.stuck_after(stretch(false, &[], 0))).collect();
        assert_eq!(ends, [Ending::NoProgress.because("5 turns in a row used no tool")]);
    }

    #[test]
    fn rotation_ends_at_a_stall_or_the_last_window() {
        let run = |trees: &[u64]| {
            let mut policy = policy();
            trees.iter().find_map(|&tree| {
                policy.stuck_after(stretch(true, &[], tree));
                let end = policy.ends_at_rotation().map(|end| (policy.meter.windows, end.ending));
                policy.open_window();
                end
            })
        };
        assert_eq!(run(&[1, 1, 1, 2]), Some((3, Ending::NoProgress)));
        assert_eq!(run(&[1, 1, 2, 2, 3]), Some((4, Ending::MaxWindows)));
    }
}
