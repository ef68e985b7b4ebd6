//! The `stats` command.

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, value_parser};

use super::Shell;
use crate::render;
use crate::session::stats::Workload;

#[derive(Args)]
pub struct StatsArgs {
    /// Model a task, with handovers and with compaction, in place of measuring
    #[arg(long)]
    what_if: bool,
    /// How many replies the task takes
    #[arg(long, requires = "what_if", value_name = "N", default_value_t = 200)]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    replies: u32,
    /// The context of a new session
    #[arg(long, requires = "what_if", value_name = "TOKENS", default_value_t = 21_200, value_parser = tokens())]
    start: u64,
    /// What each reply adds to the context
    #[arg(long, requires = "what_if", value_name = "TOKENS", default_value_t = 5000, value_parser = tokens())]
    per_reply: u64,
    /// The size of a handover
    #[arg(long, requires = "what_if", value_name = "TOKENS", default_value_t = 780, value_parser = tokens())]
    handover: u64,
    /// The context at which to hand over [default: the nudge_at setting]
    #[arg(long, requires = "what_if", value_name = "TOKENS", value_parser = tokens())]
    nudge_at: Option<u64>,
    /// The window, at nine tenths of which the client compacts
    #[arg(long, requires = "what_if", value_name = "TOKENS", value_parser = tokens())]
    #[arg(default_value_t = crate::session::nudge::COMPACTION_WINDOW)]
    window: u64,
}

fn tokens() -> RangedU64ValueParser {
    value_parser!(u64).range(1..=100_000_000)
}

impl Shell {
    pub(super) fn stats(&self, arguments: StatsArgs) -> Result<()> {
        let StatsArgs { what_if, replies, start, per_reply, handover, nudge_at, window } = arguments;
        if !what_if {
            let stats = self.app.stats(&self.caller)?;
            return self.output.show(&stats, || render::stats::measured(&stats));
        }
        let nudge_at = nudge_at.unwrap_or(self.app.settings.nudge_at);
        let model = Workload { replies, start, per_reply, handover, nudge_at, window }.model();
        for course in [&model.handovers, &model.compaction] {
            ensure!(
                course.reset_to < course.reset_at,
                "a reset at {} tokens would leave {}, and so free nothing. Lower --start, or raise --nudge-at or --window",
                course.reset_at,
                course.reset_to
            );
        }
        self.output.show(&model, || render::stats::modelled(&model))
    }
}
