//! The conversation with one window: work until something calls a halt, then get a handover written.

use std::collections::VecDeque;

use super::client::ClientProcess;
use super::ending::{Conclusion, Ending};
use super::policy::{Marker, Pause, Rotation, Stretch};
use super::run::AutoRun;
use super::wire::{self, StreamEvent};
use super::{done_check, prompts};
use crate::agents::claude::profile::compaction_window;
use crate::audit::Verdict;
use crate::handover::Card;
use crate::system::git;

/// Replies that a window may spend on its handover, a correction included.
const SAVE_REPLIES: u32 = 6;

pub struct Dialogue<'a> {
    run: &'a mut AutoRun,
    client: ClientProcess,
    session: &'a str,
    /// The window's newest handover.
    saved: Option<Card>,
    /// Saves in a row, with no other work after them.
    drafts: u32,
}

/// What came of one prompt.
#[derive(Default)]
struct Exchange {
    /// The text of the last reply, if the model stopped by itself.
    answer: String,
    used_tools: bool,
    denied: Vec<String>,
}

impl<'a> Dialogue<'a> {
    pub fn new(run: &'a mut AutoRun, client: ClientProcess, session: &'a str) -> Self {
        Dialogue { run, client, session, saved: None, drafts: 0 }
    }

    /// Holds the whole conversation. Returns why work ceased, and a handover if one covers all that was done.
    pub fn hold(mut self, opening: String) -> (Pause, Option<Card>) {
        let outcome = self.work(opening).and_then(|pause| match pause {
            Pause::End(Conclusion { ending: Ending::Done, .. }) => Ok(pause),
            // A failure during the last save does not change why the run ends.
            Pause::End(end) => self.save().map(|()| Pause::End(end.clone())).or(Err(end)),
            Pause::Rotate(_) => self.save().map(|()| pause),
        });
        if outcome.is_ok() {
            self.client.close();
        }
        (outcome.unwrap_or_else(Pause::End), self.saved.filter(|_| self.drafts > 0))
    }

    fn work(&mut self, mut prompt: String) -> Result<Pause, Conclusion> {
        loop {
            let Exchange { answer, used_tools, denied } = self.ask_to_work(&prompt)?;
            let marker = Marker::find(&answer);
            prompt = prompts::GO_ON.into();
            if marker == Some(Marker::Done) {
                match self.objection()? {
                    Some(objection) => prompt = objection,
                    None => return Ok(Pause::End(Ending::Done.because("the task is finished"))),
                }
            }
            let stretch = Stretch { used_tools, denied, tree: git::fingerprint(&self.run.job.root) };
            let stuck = self.run.policy.stuck_after(stretch).map(Pause::End);
            let asked = (marker == Some(Marker::Rotate)).then_some(Pause::Rotate(Rotation::Marker));
            if let Some(pause) = stuck.or_else(|| self.run.pause()).or(asked) {
                return Ok(pause);
            }
        }
    }

    /// The prompt that answers a `[DONE]` which the done check does not bear out.
    fn objection(&self) -> Result<Option<String>, Conclusion> {
        let Some(check) = &self.run.job.options.done_check else { return Ok(None) };
        let objection = done_check::objection(check, &self.run.job.folder)?;
        self.run.journal.say(if objection.is_some() { "the done check failed" } else { "the done check passed" });
        Ok(objection.map(|objection| prompts::not_done(check, &objection)))
    }

    /// Asks for a handover unless the model has just written one. A failed one gets one chance to be mended.
    fn save(&mut self) -> Result<(), Conclusion> {
        let last_turn = self.run.policy.meter.window_turns + SAVE_REPLIES;
        let is_over = move |this: &Self| {
            let policy = &this.run.policy;
            this.is_saved() || policy.remaining_usd() <= 0.0 || policy.meter.window_turns >= last_turn
        };
        if self.drafts == 0 && !is_over(self) {
            self.run.journal.say("asking for a handover");
            self.ask_to_save(prompts::SAVE, is_over)?;
        }
        if self.drafts > 0 && !is_over(self) {
            self.run.journal.say("the handover failed its audit; asking for a correction");
            self.ask_to_save(prompts::MEND, is_over)?;
        }
        Ok(())
    }

    fn is_saved(&self) -> bool {
        self.drafts > 1 || self.drafts == 1 && self.saved.as_ref().is_some_and(|card| card.verdict != Verdict::Failed)
    }

    fn ask_to_work(&mut self, prompt: &str) -> Result<Exchange, Conclusion> {
        self.converse(prompt, |this| {
            if !this.look_for_draft()? {
                this.drafts = 0; // Other work has put any draft out of date.
            }
            Ok(this.run.pause().is_some())
        })
    }

    fn ask_to_save(&mut self, prompt: &str, should_halt: impl Fn(&Self) -> bool) -> Result<Exchange, Conclusion> {
        self.converse(prompt, |this| this.look_for_draft().map(|_| should_halt(this)))
    }

    /// Whether the store holds a new handover from this window.
    fn look_for_draft(&mut self) -> Result<bool, Conclusion> {
        let store = &self.run.job.app.store;
        let newest = store.session(self.session).and_then(|session| session.saved);
        let Some(id) = newest.filter(|id| self.saved.as_ref().is_none_or(|old| old.id != *id)) else {
            return Ok(false);
        };
        self.saved = store.read(&id)?.map(|handover| handover.card);
        self.drafts += 1;
        Ok(true)
    }

    /// Sends `prompt` and follows the client until it is idle. `should_halt` is asked between replies.
    fn converse(
        &mut self,
        prompt: &str,
        should_halt: impl Fn(&mut Self) -> Result<bool, Conclusion>,
    ) -> Result<Exchange, Conclusion> {
        self.client.send(wire::prompt(prompt));
        let mut exchange = Exchange::default();
        let mut reply_id = String::new();
        let mut checkpoints = VecDeque::new();
        loop {
            match self.client.next(&self.run.journal)? {
                StreamEvent::Reply { id, context_tokens, text } => {
                    if self.run.policy.meter.window_turns == 0 {
                        self.run.delivered(self.session)?;
                    }
                    if id != reply_id {
                        reply_id = id;
                        exchange.answer.clear();
                        self.run.policy.count_reply(context_tokens);
                    }
                    self.run.journal.model_text(&text);
                    exchange.answer += &(text + "\n");
                }
                StreamEvent::Checkpoint { request, in_subagent, model_window } => {
                    self.run
                        .policy
                        .fit_model(model_window.filter(|_| !in_subagent), compaction_window(&self.run.job.folder));
                    checkpoints.push_back((request, in_subagent));
                    self.client.send(wire::ask_cost());
                }
                StreamEvent::Cost(cost) => {
                    self.run.count_cost(cost.unwrap_or_default());
                    let Some((request, in_subagent)) = checkpoints.pop_front() else { continue };
                    let halts = if in_subagent {
                        matches!(self.run.pause(), Some(Pause::End(_)))
                    } else {
                        exchange = Exchange { used_tools: true, ..Exchange::default() };
                        should_halt(self)?
                    };
                    self.client.send(if halts { wire::halt(&request) } else { wire::proceed(&request) });
                }
                StreamEvent::Idle(outcome) => {
                    self.run.count_cost(outcome.cost_usd);
                    return match outcome.error {
                        Some(message) => Err(Ending::ApiError.because(message)),
                        None => Ok(Exchange { denied: outcome.denied, ..exchange }),
                    };
                }
            }
        }
    }
}
