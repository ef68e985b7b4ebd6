//! Makes an [`Activity`] of any client's events, in bounded memory.
//!
//! Events come newest first. The latest of each thing matters most, so a reader can ask what is still wanted, and pass
//! over most rows without parsing them.

use std::collections::VecDeque;
use std::path::Path;

use chrono::{DateTime, Utc};

use super::bookmark::{Bookmarks, Uptake};
use super::event::Event;
use super::steps::KeptSteps;
use super::{Action, Activity, Effort, Launch, Plan, Prompt, PromptKind, Step, UNDATED};
use crate::text::ends;

/// How much is kept of each end of a prompt, an answer and a plan, in bytes.
const PROMPT_END: usize = 32 * 1024;
const ANSWER_END: usize = 4 * 1024;
const PLAN_END: usize = 32 * 1024;
/// How many of the latest prompts are kept, and how many of the earliest beyond those.
const LATEST_PROMPTS: usize = 2000;
const EARLIEST_PROMPTS: usize = 100;
/// Once the latest prompts come to this many bytes, those longer than `SHORT_PROMPT` are passed over.
const LATEST_BYTES: usize = 512 * 1024;
const SHORT_PROMPT: usize = 4 * 1024;
/// How many of the latest prompts come with the model's words around them.
const PROMPTS_IN_CONTEXT: usize = 300;
/// How many of the model's last texts are kept.
const LAST_ANSWERS: usize = 8;

#[derive(Default)]
pub struct Collector {
    /// Its lists are newest first until the end.
    found: Activity,
    steps: KeptSteps,
    /// The earliest prompts so far that are not among the latest.
    earliest: VecDeque<Prompt>,
    prompt_bytes: usize,
    /// How many of the prompts know what the model wrote before them.
    with_question: usize,
    /// The last text and the work of the turn that is being read.
    answer: Option<String>,
    work: Effort,
    has_reply: bool,
    in_subagent: bool,
    since: Option<DateTime<Utc>>,
    /// The time of the last event that had one.
    later: Option<DateTime<Utc>>,
    /// How many events were taken that are neither steps nor calls.
    taken: usize,
    /// Where earlier reads ended, if this one goes on from them. Readers move them on.
    pub bookmarks: Option<Bookmarks>,
}

impl Collector {
    /// Collects only what happened after `since`, if that is given.
    pub fn new(since: Option<DateTime<Utc>>) -> Self {
        Collector { since, ..Collector::default() }
    }

    pub fn uptake(&self) -> Uptake {
        let steps = self.steps.uptake();
        Uptake { work: self.work, events: self.taken + steps.events, ..steps }
    }

    pub fn since(&self) -> Option<DateTime<Utc>> {
        self.since
    }

    /// Whether the rest of this transcript is too early to matter.
    pub fn is_done(&self) -> bool {
        self.since.zip(self.later).is_some_and(|(since, later)| later <= since)
    }

    /// A subagent's events follow, of which only the steps count. The main conversation comes before any.
    pub fn start_subagent(&mut self) {
        (self.in_subagent, self.later) = (true, None);
        self.steps.start_transcript();
    }

    /// The events of the session `id` follow, which this one carries on from.
    pub fn start_earlier_session(&mut self, id: String) {
        self.found.continues.push(id);
        (self.answer, self.work) = (None, Effort::Nothing);
    }

    pub fn date_steps_by_results(&mut self) {
        self.found.dates_results = true;
    }

    pub fn launched_in(&mut self, launch: Launch) {
        self.found.launch.get_or_insert(launch);
    }

    pub fn wants_answer(&self) -> bool {
        let in_context = self.found.prompts.len() <= PROMPTS_IN_CONTEXT;
        let is_missing = self.answer.is_none() || self.with_question < self.found.prompts.len();
        !self.in_subagent && (self.found.earlier_answers.len() < LAST_ANSWERS || in_context && is_missing)
    }

    /// Whether the model has been seen to reply, so that an earlier API error is past.
    pub fn has_reply(&self) -> bool {
        self.has_reply
    }

    /// Whether a run of `script` is wanted in some folder.
    pub fn may_want_run(&self, script: &str) -> bool {
        self.steps.may_want_run(script)
    }

    /// `folder` is asked for only if the script does not settle it.
    pub fn wants_run<F: AsRef<Path>>(&self, script: &str, folder: impl FnOnce() -> F) -> bool {
        self.steps.wants_run(script, folder)
    }

    pub fn wants_report(&self) -> bool {
        !self.in_subagent && self.found.reports.len() < LAST_ANSWERS
    }

    pub fn wants_edit(&self, file: impl AsRef<Path>) -> bool {
        self.steps.wants_edit(file.as_ref())
    }

    /// Takes in the event before the last one given. Without a time, it has that of the last one.
    pub fn take(&mut self, at: Option<DateTime<Utc>>, event: Event) {
        self.later = at.or(self.later);
        self.taken += usize::from(!matches!(event, Event::Call(_) | Event::Run(..) | Event::Edit(..)));
        let at = self.later.unwrap_or(UNDATED);
        let step = |folder, action| Step { at, folder, action, is_cosmetic: false };
        match event {
            _ if self.is_done() => {}
            Event::Run(command, folder) => self.steps.add(step(folder, Action::Run(command))),
            Event::Edit(file, folder) => self.steps.add(step(folder, Action::Edit(file))),
            Event::Retouch(file, folder) => {
                self.steps.add(Step { is_cosmetic: true, ..step(folder, Action::Edit(file)) })
            }
            Event::Report(text) => {
                self.found.reports.extend(self.wants_report().then(|| (at, ends(&text, ANSWER_END))))
            }
            _ if self.in_subagent => {}
            Event::Prompt(text) => {
                self.prompt(at, &text, PromptKind::Request);
                (self.answer, self.work) = (None, Effort::Nothing);
            }
            Event::Queued(text) => self.prompt(at, &text, PromptKind::Queued),
            Event::Feedback(text) => self.prompt(at, &text, PromptKind::Feedback),
            Event::Choice(text) => self.prompt(at, &text, PromptKind::Choice),
            Event::Answer(text) => self.answer(text.trim()),
            Event::ApiError(text) if !self.has_reply && !text.trim().is_empty() => {
                self.found.api_error.get_or_insert_with(|| ends(text.trim(), ANSWER_END));
            }
            Event::Call(work) => (self.has_reply, self.work) = (true, self.work.max(work)),
            Event::Plan(text, file) => {
                self.found.plan.get_or_insert_with(|| Plan { at, text: ends(&text, PLAN_END), file });
            }
            Event::Todos(open) if self.found.continues.is_empty() => self.found.todos.extend(open.into_iter().rev()),
            Event::Compaction => self.found.compacted_at = self.found.compacted_at.or(Some(at)),
            Event::ApiError(_) | Event::Todos(_) | Event::Usage(_) => {}
        }
    }

    /// Takes in events of one time, newest first.
    pub fn take_all(&mut self, at: Option<DateTime<Utc>>, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.take(at, event));
    }

    fn prompt(&mut self, at: DateTime<Utc>, text: &str, kind: PromptKind) {
        if text.is_empty() {
            return;
        }
        let (text, answer) = (ends(text, PROMPT_END), self.answer.clone());
        let fits = self.prompt_bytes < LATEST_BYTES || text.len() < SHORT_PROMPT;
        let prompt = Prompt { at, text, kind, question: None, answer, work: self.work };
        if fits && self.found.prompts.len() < LATEST_PROMPTS {
            self.earliest.clear();
            self.prompt_bytes += prompt.text.len();
            self.found.prompts.push(prompt);
        } else {
            if self.earliest.len() == EARLIEST_PROMPTS {
                self.earliest.pop_front();
            }
            self.earliest.push_back(Prompt { text: ends(&prompt.text, SHORT_PROMPT), ..prompt });
        }
    }

    fn answer(&mut self, text: &str) {
        self.has_reply = true;
        if text.is_empty() || !self.wants_answer() {
            return;
        }
        let text = ends(text, ANSWER_END);
        for prompt in &mut self.found.prompts[self.with_question..] {
            prompt.question = Some(text.clone());
        }
        self.with_question = self.found.prompts.len();
        self.answer.get_or_insert_with(|| text.clone());
        match self.found.last_answer {
            None => self.found.last_answer = Some(text),
            Some(_) if self.found.earlier_answers.len() < LAST_ANSWERS => self.found.earlier_answers.push(text),
            Some(_) => {}
        }
    }

    pub fn finish(self, client: &'static str) -> Activity {
        let mut found = self.found;
        found.prompts.extend(self.earliest);
        found.prompts.reverse();
        found.todos.reverse();
        found.reports.reverse();
        found.reports.retain(|_| !self.in_subagent);
        found.earlier_answers.reverse();
        Activity { client, lacks_steps: self.steps.is_full(), steps: self.steps.finish(self.in_subagent), ..found }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Command, End};
    use super::*;

    /// Collects `events`, which are oldest first and a second apart.
    fn collect(since: Option<i64>, events: Vec<Event>) -> Activity {
        let mut collector = Collector::new(since.and_then(DateTime::from_timestamp_secs));
        for (second, event) in events.into_iter().enumerate().rev() {
            collector.take(DateTime::from_timestamp_secs(second as i64), event);
        }
        collector.finish("")
    }

    fn run(script: &str, output: &str) -> Event {
        Event::Run(
            Command { script: script.into(), end: End::Exit(0), output: output.into(), is_cut: false },
            "".into(),
        )
    }

    fn talk() -> Vec<Event> {
        vec![
            Event::Prompt("Add a gauge".into()),
            Event::Answer("Feet or metres?".into()),
            Event::Prompt("Metres".into()),
            Event::Answer("Starting.".into()),
            Event::Call(Effort::Edited),
            Event::Edit("gauge.rs".into(), "".into()),
            Event::Queued("And round them".into()),
            Event::Call(Effort::Ran),
            Event::Answer("Added.".into()),
            Event::Prompt("Ship it".into()),
            Event::ApiError("Limit reached".into()),
        ]
    }

    #[test]
    fn a_prompt_knows_what_came_before_and_after_it() {
        let found = collect(None, talk());
        let turns: Vec<_> =
            found.prompts.iter().map(|it| (it.question.as_deref(), it.work, it.answer.as_deref())).collect();
        let expected = [
            (None, Effort::Nothing, Some("Feet or metres?")),
            (Some("Feet or metres?"), Effort::Edited, Some("Added.")),
            (Some("Starting."), Effort::Ran, Some("Added.")),
            (Some("Added."), Effort::Nothing, None),
        ];
        assert_eq!(turns, expected);
        assert_eq!(found.earlier_answers, ["Feet or metres?", "Starting."]);
        assert_eq!(found.api_error.as_deref(), Some("Limit reached"));
    }

    #[test]
    fn what_is_not_later_than_a_time_is_left_out() {
        let found = collect(Some(4), talk());
        assert_eq!(found.prompts.iter().map(|it| &it.text).collect::<Vec<_>>(), ["And round them", "Ship it"]);
        assert_eq!((found.steps.len(), collect(Some(5), talk()).steps.len()), (1, 0));
    }

    #[test]
    fn an_edit_and_a_run_of_any_name_outlast_a_long_session() {
        let output = "a line of output\n".repeat(200) + "31 pass";
        let mut events = vec![run("./whatever", &output), Event::Edit("gauge.rs".into(), "".into())];
        events.extend((0..4000).flat_map(|n| [run(&format!("./step {n}"), &output), run(&format!("cat {n}"), "")]));
        let found = collect(None, events);
        let Action::Run(first) = &found.steps[0].action else { panic!() };
        assert!(first.script == "./whatever" && first.is_cut && first.output.ends_with("31 pass"));
        assert_eq!(found.steps[1].action, Action::Edit("gauge.rs".into()));
        assert!(!found.lacks_steps && found.steps.len() < 4100);
    }
}
