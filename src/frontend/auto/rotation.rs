//! A whole run: opens window after window, and sees that each leaves a handover for whoever comes next.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;
use serde_json::json;

use super::client::{self, ClientProcess};
use super::ending::{Conclusion, Ending};
use super::journal::RunSummary;
use super::policy::Pause;
use super::run::AutoRun;
use super::signals;
use super::window::Dialogue;
use crate::app::auto::TASK_VARIABLE;
use crate::app::optional;
use crate::frontend::setup;
use crate::handover::{Card, Source, Status};
use crate::{redact, render, text};

impl AutoRun {
    /// Runs to the end, and says how it ended.
    pub fn finish(mut self) -> (Ending, RunSummary) {
        let Err(Conclusion { ending, detail }) = self.rotate_until_the_end();
        let AutoRun { job, policy, mut journal } = self;
        let meter = policy.meter;
        let (windows, turns) =
            (text::count(meter.windows as usize, "window"), text::count(meter.total_turns as usize, "turn"));
        journal.say(format_args!("{ending}: {detail}"));
        journal.say(format_args!("{windows}, {turns}, ${:.2}", meter.total_cost_usd));
        if let Some(card) = &job.handover {
            let name = if card.is_waiting() { card.slot.to_string() } else { card.id.to_string() };
            let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
            journal.say(format_args!("to resume: {}", job.options.resuming(words, &name)));
        }
        journal.event("end", json!({"reason": ending}));
        journal.update(|summary| {
            summary.meter = meter;
            summary.ended_at = Some(Utc::now());
            summary.reason = Some(ending);
            summary.detail = Some(redact::redact(&detail).text);
        });
        let summary = journal.summary.clone();
        drop(journal);
        optional(job.app.store.clear_stop());
        (ending, summary)
    }

    fn rotate_until_the_end(&mut self) -> Result<std::convert::Infallible, Conclusion> {
        let wanted = &self.job.options.claude_bin;
        let program = which::which(wanted).map_err(|error| client::missing(wanted.as_os_str(), error))?;
        let plugin = setup::unpack_plugin(&self.job.plugin_folder())?;
        #[cfg(target_os = "linux")]
        let _orphans = super::orphans::Orphans::adopt();
        loop {
            if let Pause::End(end) = self.window(&program, &plugin)? {
                return Err(end);
            }
            signals::check()?;
            self.stop_requested().or_else(|| self.policy.ends_at_rotation()).map_or(Ok(()), Err)?;
        }
    }

    fn window(&mut self, program: &Path, plugin: &Path) -> Result<Pause, Conclusion> {
        let (job, session) = (&self.job, session_id());
        let opening = job.opening(false)?;
        let parent = job.handover.as_ref().map(|card| card.id.clone());
        job.app.store.update_session(&session, |session| session.loaded = parent)?;
        let mut command = job.options.client(program, plugin, &session, self.policy.remaining_usd());
        command.current_dir(&job.folder).envs([("CLEAR_RESUME_AUTO", "off"), ("CLEAR_RESUME_RELAY", "off")]);
        // A task in the background would die with its window, and waiting for one would look like a stall.
        command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        command
            .env("CLEAR_RESUME_HOME", job.app.store.home())
            .envs(job.app.auto_task.iter().map(|it| (TASK_VARIABLE, it)));
        let client = ClientProcess::start(command, Duration::from_secs(job.options.silence_timeout))?;

        self.policy.open_window();
        let window = self.policy.meter.windows;
        self.journal.say(format_args!("window {window} opens"));
        self.journal.event("window_begin", json!({"window": window, "session_id": session}));
        let (pause, written) = Dialogue::new(self, client, &session).hold(opening);
        let reason = match &pause {
            Pause::Rotate(rotation) => json!(rotation),
            Pause::End(end) => json!(end.ending),
        };
        self.journal.event("window_end", json!({"window": window, "reason": reason}));

        let is_done = matches!(&pause, Pause::End(end) if end.ending == Ending::Done);
        self.hand_over(&session, written, is_done).context("cannot store the window's handover")?;
        Ok(pause)
    }

    /// Leaves one handover waiting, or none once the task is done: the window's own, or else a rescue.
    fn hand_over(&mut self, session: &str, written: Option<Card>, is_done: bool) -> Result<()> {
        let (app, given) = (self.job.app(), self.job.handover.clone());
        let session = app.store.session(session).unwrap_or_default();
        let next = match (written, given) {
            _ if is_done => None,
            (Some(written), _) => Some(written),
            (None, Some(given)) if self.policy.meter.window_turns == 0 => Some(given),
            (None, _) => Some(app.rescue_for_auto(&self.job.caller(), session.clone())?),
        };
        if let Some(draft) = session.saved.filter(|draft| next.as_ref().is_none_or(|next| next.id != *draft)) {
            app.retire(&draft, Status::Replaced)?;
        }
        if let Some(card) = &next {
            let (label, verdict) = (render::label(card), card.verdict);
            let origin = if card.source == Source::Rescued { ", rescued from the transcript" } else { "" };
            self.journal.say(format_args!("handover {label}{origin}, audit {verdict}"));
            self.journal.event(
                "handover",
                json!({"id": card.id, "slot": card.slot, "source": card.source, "verdict": verdict}),
            );
        }
        self.journal.update(|summary| summary.handover = next.as_ref().map(|card| card.id.clone()));
        self.job.handover = next;
        Ok(())
    }
}

/// A random (version 4) UUID.
fn session_id() -> String {
    let hex = |digits: usize| (0..digits).map(|_| fastrand::digit(16)).collect::<String>();
    format!("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12))
}
