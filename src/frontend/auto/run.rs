//! A run: what it is asked to do, and where it stands.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use chrono::Utc;
use serde_json::json;

use super::ending::{Conclusion, Ending};
use super::journal::Journal;
use super::options::Options;
use super::policy::{Pause, Policy};
use super::{prompts, signals};
use crate::agents::limit::Limit;
use crate::app::caller::Project;
use crate::app::{App, Caller};
use crate::handover::{Card, Id, SavedFrom, Status};
use crate::render::load::{Reader, context};
use crate::system::git;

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

    pub fn caller(&self) -> Caller {
        Caller::windowless(Project::Named(self.folder.clone()), SavedFrom::Headless)
    }

    /// Each run loads the plugin from here, so it needs no install and always matches this binary.
    pub fn plugin_folder(&self) -> PathBuf {
        self.app.store.local("auto")
    }

    pub fn opening(&self, peek: bool) -> Result<String> {
        let app = self.app();
        let loads = self.handover.as_ref().map(|card| app.load_for_auto(&self.caller(), &card.id, peek)).transpose()?;
        let render =
            |loaded| Limit::TOOL.fit(|limit| context(loaded, Reader::Onlooker { limit }, &Id::random(), app.now));
        let handovers: Vec<_> = loads.iter().flatten().map(render).collect();
        Ok(prompts::opening(&self.task, self.options.done_check.as_deref(), &handovers))
    }
}

pub struct AutoRun {
    pub job: Job,
    pub policy: Policy,
    pub journal: Journal,
}

impl AutoRun {
    pub fn begin(job: Job, json: bool) -> Result<AutoRun> {
        signals::catch()?;
        let limits = job.options.limits(job.app.settings.nudge_at);
        let mut journal = Journal::begin(&job.app.store, &job.task, &job.folder)?;
        journal.shows_model_text = !json;
        journal.shows_client_lines = job.options.debug;
        journal.update(|summary| summary.handover = job.handover.as_ref().map(|card| card.id.clone()));
        journal.event("start", json!({"limits": limits}));
        journal.say(format_args!("{limits} Logs: {}", journal.path().display()));
        Ok(AutoRun { policy: Policy::new(limits, git::fingerprint(&job.root)), job, journal })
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

    pub fn stop_requested(&self) -> Option<Conclusion> {
        self.job.app.store.is_stop_requested().then(|| Ending::Stopped.because("auto.stop is in the store"))
    }
}
