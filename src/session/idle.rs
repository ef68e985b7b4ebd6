//! What a window does while its user is away and its prompt cache runs down. Times are the host's, in milliseconds.

use serde::{Deserialize, Serialize};

use crate::config::{Idle, Settings};
use crate::handover::Id;
use crate::note::{Note, Role};

const MINUTE: i64 = 60_000;
/// How often a turn in progress is looked at, since it may stop to ask at any time.
const RECHECK: i64 = 2 * MINUTE;
/// A look that comes this much later than it was due means that the machine slept.
const LATE: i64 = MINUTE;
/// How long the model may take over a note before that, too, counts as sleep.
const WRITING: i64 = 4 * MINUTE;

/// What the mod sees of its window.
#[derive(Clone, Debug, Deserialize)]
pub struct ModReport {
    pub now: i64,
    /// When the last turn began or ended.
    pub turn_at: i64,
    /// `None` in a host that does not say.
    pub state: Option<HostState>,
    /// Whether the prompt box holds text; `None` in a host that does not show its box.
    pub has_draft: Option<bool>,
    /// The end of the last answer.
    pub answer: String,
    pub tokens: Option<u64>,
    pub cache: Option<PromptCache>,
    /// What the model wrote, if it has just been asked to; empty if it failed.
    pub written: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostState {
    Busy,
    /// On the user, as for a permission.
    Waiting,
    Idle,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct PromptCache {
    pub expires_at: i64,
    pub lifetime: i64,
}

/// A stretch in which the conversation has not moved. Each is acted on once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spell {
    /// The last turn's time and the context's size. One of them changes whenever the conversation moves.
    mark: (i64, Option<u64>),
    since: i64,
    next_look: Option<i64>,
    has_slept: bool,
    stage: SpellStage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SpellStage {
    #[default]
    Watching,
    Writing,
    Mending,
    Saved,
    Over,
}

/// A note that was saved for a user who was away. It holds only until the session carries on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdleNote {
    pub id: Id,
    /// The waiting handover that it took the place of.
    pub displaced: Option<Id>,
    /// What the session had last saved before it.
    pub saved_before: Option<Id>,
}

/// What to do now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleStep {
    /// Nothing until the next turn, or until this much time has passed.
    Wait(Option<i64>),
    Notify,
    /// Have the model write a note.
    Write,
    /// Store what the model wrote, then tell the spell with [`Spell::stored`].
    Store,
    Clear,
    HoldBack(Obstacle),
}

/// Why a session is not cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Question,
    Draft,
    UnseenDraft,
    Sleep,
}

impl ModReport {
    /// Whether the host tells all that is needed; `None` until that can be known.
    pub fn is_enough(&self) -> Option<bool> {
        match (self.state, self.cache) {
            (None, _) => Some(false),
            (_, Some(_)) => Some(true),
            (Some(state), None) => (state == HostState::Idle && self.tokens.is_some()).then_some(false),
        }
    }

    /// The note in what the model wrote, without a preamble or a fence around it. One with no next action is none.
    pub fn note(&self) -> Option<&str> {
        let text = self.written.as_deref()?.trim();
        let start = if text.starts_with('#') { 0 } else { text.find("\n#")? + 1 };
        let (preamble, note) = text.split_at(start);
        let note = if preamble.contains("```") { note.trim_end_matches('`') } else { note };
        Note::parse(note).items(Role::Next).next().map(|_| note)
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let asks =
            self.answer.trim_end_matches(|c: char| c.is_whitespace() || "*_)".contains(c)).ends_with(['?', '？']);
        match self.has_draft {
            _ if asks || self.state != Some(HostState::Idle) => Some(Obstacle::Question),
            Some(true) => Some(Obstacle::Draft),
            None => Some(Obstacle::UnseenDraft),
            Some(false) => None,
        }
    }
}

impl Spell {
    /// `has_note` is whether a handover of the session as it stands is waiting.
    pub fn look(&mut self, report: &ModReport, settings: &Settings, has_note: bool) -> IdleStep {
        let mark = (report.turn_at, report.tokens);
        let is_busy = report.state == Some(HostState::Busy);
        if self.mark != mark || is_busy {
            let last_request = report.cache.map_or(0, |cache| cache.expires_at - cache.lifetime);
            *self = Spell { mark, since: report.turn_at.max(last_request), ..Spell::default() };
        }
        self.has_slept |= self.next_look.take().is_some_and(|due| report.now - due > LATE);
        if settings.idle == Idle::Off || report.state.is_none() {
            return IdleStep::Wait(None);
        }
        let step = if is_busy { IdleStep::Wait(None) } else { self.advance(report, settings, has_note) };
        let IdleStep::Wait(wait) = step else { return step };
        let recheck = (report.state != Some(HostState::Idle)).then(|| RECHECK.min(absence(settings)));
        let wait = wait.into_iter().chain(recheck).min();
        self.next_look = wait.map(|wait| report.now + wait);
        IdleStep::Wait(wait)
    }

    /// Notes how the model's note fared. Returns whether it gets its one chance to mend a false claim.
    pub fn stored(&mut self, now: i64, has_failed: bool) -> bool {
        self.stage = match (has_failed, self.stage) {
            (false, _) => SpellStage::Saved,
            (true, SpellStage::Writing) => SpellStage::Mending,
            (true, _) => SpellStage::Over,
        };
        self.next_look = Some(now + WRITING);
        self.stage == SpellStage::Mending
    }

    fn advance(&mut self, report: &ModReport, settings: &Settings, has_note: bool) -> IdleStep {
        let wait_until = |due: i64| (report.now < due).then(|| IdleStep::Wait(Some(due - report.now)));
        let long_away = self.since.saturating_add(absence(settings));
        match self.stage {
            SpellStage::Watching => {
                let is_large = report.tokens.is_some_and(|tokens| tokens >= settings.idle_min_tokens);
                // Once the cache has lapsed, a note would cost all that it is meant to save.
                let cache = report.cache.filter(|cache| is_large && report.now < cache.expires_at);
                let Some(cache) = cache else { return IdleStep::Wait(None) };
                let last_call = cache.expires_at - (cache.lifetime / 5).min(5 * MINUTE);
                if let Some(wait) = wait_until(long_away.min(last_call)) {
                    return wait;
                }
                let step;
                (self.stage, step) = match (settings.idle, has_note) {
                    (Idle::Notify, _) => (SpellStage::Over, IdleStep::Notify),
                    (_, true) => (SpellStage::Saved, IdleStep::Wait(Some(0))),
                    (_, false) => (SpellStage::Writing, IdleStep::Write),
                };
                self.next_look = Some(report.now + WRITING);
                step
            }
            SpellStage::Writing | SpellStage::Mending if report.written.is_some() => IdleStep::Store,
            // The note is written while the cache is warm, but a short break never costs the session.
            SpellStage::Saved if settings.idle == Idle::Clear && has_note => {
                wait_until(long_away).unwrap_or_else(|| {
                    self.stage = SpellStage::Over;
                    let obstacle = self.has_slept.then_some(Obstacle::Sleep).or(report.obstacle());
                    obstacle.map_or(IdleStep::Clear, IdleStep::HoldBack)
                })
            }
            _ => IdleStep::Wait(None),
        }
    }
}

fn absence(settings: &Settings) -> i64 {
    ((settings.idle_minutes * MINUTE as f64) as i64).max(1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note_in(written: &str) -> Option<String> {
        let report = serde_json::json!({ "now": 0, "turn_at": 0, "answer": "", "written": written });
        serde_json::from_value::<ModReport>(report).unwrap().note().map(|note| note.trim().to_owned())
    }

    #[test]
    fn the_note_is_taken_out_of_what_surrounds_it() {
        let plain = "# Tides\n## Next action\nRun it:\n```\nmake\n```";
        for written in [plain.into(), format!("Here it is.\n\n{plain}"), format!("````markdown\n{plain}\n````\n")] {
            assert_eq!(note_in(&written).as_deref(), Some(plain));
        }
    }

    #[test]
    fn an_answer_with_no_next_action_is_no_note() {
        for written in ["", "I cannot use tools here.", "# Tides\n## State\nHalf done."] {
            assert_eq!(note_in(written), None);
        }
    }
}
