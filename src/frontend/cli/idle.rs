//! The hidden `idle` command: what the mod sees comes in, and one JSON object of orders goes out.

use std::io;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Shell;
use crate::app::idle::IdleOutcome;
use crate::audit::{ClaimStatus, Verdict};
use crate::handover::{Card, Source};
use crate::render::{self, label};
use crate::session::idle::{ModReport, Obstacle};

const WRITE: &str = "\
[clear-resume] The user is away. Write a handover note from which a fresh session can carry on this work. You have no \
tools: reply with the note alone, in Markdown. Write about 40 lines in the user's language, with exact paths, commits \
and commands, under these English headings: `# <short title>`, `## Goal`, `## Next action`, `## State`, \
`## Decisions already made`, `## Do not`, `## Key files`. Leave out empty sections, but never the next action: if you \
are waiting for the user's answer or permission, it is to ask again, and if the work is finished, say so there. State \
only what you saw happen: claims are checked.";

#[derive(Default, Serialize)]
struct IdleOrders {
    /// Put this to the model in a fork, and report what it writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    clear: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    say: Option<String>,
    /// Report again after this many milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<i64>,
}

impl Shell {
    pub(super) fn idle(&self) -> Result<()> {
        let orders = self.idle_orders().unwrap_or_else(|error| IdleOrders {
            say: Some(format!("No handover was saved while you were away: {error:#}.")),
            ..IdleOrders::default()
        });
        println!("{}", serde_json::to_string(&orders)?);
        Ok(())
    }

    fn idle_orders(&self) -> Result<IdleOrders> {
        let report: ModReport =
            serde_json::from_reader(io::stdin().lock()).context("the mod's report is unreadable")?;
        let none = IdleOrders::default();
        let say = |words| IdleOrders { say: Some(words), wait: Some(0), ..IdleOrders::default() };
        Ok(match self.app.idle_step(&self.app.mod_caller(self.mods_window()?), &report)? {
            IdleOutcome::Wait(wait) => IdleOrders { wait, ..none },
            IdleOutcome::Notify => say(notice(&report)),
            IdleOutcome::Write => IdleOrders { fork: Some(WRITE.into()), ..none },
            IdleOutcome::Mend(saved) => {
                let (note, audit) =
                    (&saved.handover.body, render::report::audit(&saved.audit, ClaimStatus::Refuted, 4000));
                let again = "Your first try failed its audit. Correct it, and reply with the whole note.";
                IdleOrders { fork: Some(format!("{WRITE}\n\n{again}\n{audit}\n{note}")), ..none }
            }
            IdleOutcome::Stored(card) => say(stored(&card)),
            IdleOutcome::HoldBack(obstacle) => say(format!("The session was not cleared: {}.", why(obstacle))),
            IdleOutcome::Clear(card) => {
                let words = format!("Cleared while you were away, with {} loaded. /resume goes back.", label(&card));
                IdleOrders { clear: true, say: Some(words), ..none }
            }
        })
    }
}

fn notice(report: &ModReport) -> String {
    let minutes = report.cache.map_or(0, |cache| (cache.expires_at - report.now + 30_000) / 60_000);
    format!(
        "The prompt cache lapses in {} min. After that, the next message pays for all {}k tokens again; \
         /clear-resume:handover before then avoids it.",
        minutes.max(1),
        report.tokens.unwrap_or_default() / 1000
    )
}

fn stored(card: &Card) -> String {
    let what = match (card.source, card.verdict) {
        (Source::Rescued, _) => format!("the model wrote no note, so {} was built from the transcript", label(card)),
        (_, Verdict::Failed) => format!("{} was saved, but failed its audit", label(card)),
        (_, verdict) => format!("{} was saved (audit: {verdict})", label(card)),
    };
    format!("While you were away, {what}. /clear loads it; carrying on here drops it.")
}

fn why(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Question => "it is waiting for your answer",
        Obstacle::Draft => "you had begun to type",
        Obstacle::UnseenDraft => "this client does not tell whether you had begun to type",
        Obstacle::Sleep => "the machine slept",
    }
}
