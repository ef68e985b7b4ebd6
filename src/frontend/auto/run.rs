//! A whole run: opens window after window, and sees that each leaves a handover for whoever comes next.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde_json::json;

use super::client::{self, Client};
use super::ending::{End, Ending};
use super::journal::{Journal, Summary};
use super::options::Options;
use super::policy::{Pause, Policy};
use super::window::Conversation;
use super::{prompts, signals};
use crate::app::auto::TASK_VARIABLE;
use crate::app::caller::Project;
use crate::app::{App, Caller, optional};
use crate::frontend::setup;
use crate::handover::{Card, Id, SavedFrom, Source, Status};
use crate::render::load::{Reader, context};
use crate::system::git;
use crate::{redact, render, text};

/// What a run is asked to do.
pub struct Job {
    pub app: App,
    pub options: Options,
    pub task: String,
    pub folder: PathBuf,
    /// The root of the checkout around `folder`.
    pub root: PathBuf,
    /// What the next window starts from.
    pub handover: Option<Card>,
}

impl Job {
    /// What a run would begin with.
    pub fn describe(&self) -> Result<String> {
        let limits = self.options.limits(self.app.settings.nudge_at);
        let client = self.options.client(&self.options.claude_bin, &self.plugin_folder(), "UUID", limits.total_usd);
        let words: Vec<_> = [client.get_program()].into_iter().chain(client.get_args()).collect();
        let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let command = shlex::try_join(words.iter().map(AsRef::as_ref))?;
        Ok(format!("In {}: {command}\n{limits}\n\n{}", self.folder.display(), self.opening(true)?))
    }

    /// The store and settings as of now.
    pub fn app(&self) -> App {
        App { now: Utc::now(), ..self.app.clone() }
    }

    fn caller(&self) -> Caller {
        Caller::windowless(Project::Named(self.folder.clone()), SavedFrom::Headless)
    }

    /// Each run loads the plugin from here, so it needs no install and always matches this binary.
    fn plugin_folder(&self) -> PathBuf {
        self.app.store.local("auto")
    }

    fn opening(&self, peek: bool) -> Result<String> {
        let app = self.app();
        let loads = self.handover.as_ref().map(|card| app.load_for_auto(&self.caller(), &card.id, peek)).transpose()?;
        let render =
            |loaded| context(loaded, Reader::Onlooker { limit: render::load::TOOL_UNITS }, &Id::random(), app.now);
        let handovers: Vec<_> = loads.iter().flatten().map(render).collect();
        Ok(prompts::opening(&self.task, self.options.done_check.as_deref(), &handovers))
    }
}

pub struct Run {
    pub job: Job,
    pub policy: Policy,
    pub journal: Journal,
}

impl Run {
    pub fn begin(job: Job, json: bool) -> Result<Run> {
        signals::catch()?;
        let limits = job.options.limits(job.app.settings.nudge_at);
        let mut journal = Journal::begin(&job.app.store, &job.task, &job.folder)?;
        journal.shows_model_text = !json;
        journal.shows_client_lines = job.options.debug;
        journal.update(|summary| summary.handover = job.handover.as_ref().map(|card| card.id.clone()));
        journal.event("start", json!({"limits": limits}));
        journal.say(format_args!("{limits} Logs: {}", journal.path().display()));
        Ok(Run { policy: Policy::new(limits, git::fingerprint(&job.root)), job, journal })
    }

    /// Runs to the end, and says how it ended.
    pub fn finish(mut self) -> (Ending, Summary) {
        let Err(End { ending, detail }) = self.rotate_until_the_end();
        let Run { job, policy, mut journal } = self;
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

    /// Why work may not go on in this window, if there is a reason.
    pub fn pause(&self) -> Option<Pause> {
        self.stop_requested().map(Pause::End).or_else(|| self.policy.limit_reached())
    }

    /// Takes the client's running total, and shows the meter if it has moved.
    pub fn count_cost(&mut self, window_usd: f64) {
        self.policy.count_cost(window_usd);
        let meter = self.policy.meter;
        if meter != self.journal.summary.meter {
            self.journal.say(meter);
            self.journal.event("progress", json!(meter));
            self.journal.update(|summary| summary.meter = meter);
        }
    }

    /// The model has answered, so the handover that the window was given has arrived.
    pub fn delivered(&mut self, session: &str) -> Result<()> {
        let is_hooked = self.job.app.store.session(session).is_some_and(|session| session.transcript.is_some());
        ensure!(is_hooked, "Claude Code ran none of our hooks, so no handover could be saved. Are hooks turned off?");
        if let Some(card) = &mut self.job.handover {
            *card = self.job.app.retire(&card.id, Status::Loaded)?;
        }
        Ok(())
    }

    fn stop_requested(&self) -> Option<End> {
        self.job.app.store.is_stop_requested().then(|| Ending::Stopped.because("auto.stop is in the store"))
    }

    fn rotate_until_the_end(&mut self) -> Result<std::convert::Infallible, End> {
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

    fn window(&mut self, program: &Path, plugin: &Path) -> Result<Pause, End> {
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
        let client = Client::start(command, Duration::from_secs(job.options.silence_timeout))?;

        self.policy.open_window();
        let window = self.policy.meter.windows;
        self.journal.say(format_args!("window {window} opens"));
        self.journal.event("window_begin", json!({"window": window, "session_id": session}));
        let (pause, written) = Conversation::new(self, client, &session).hold(opening);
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
