//! Takes a session's words and its plan into a chain.

use std::collections::HashSet;

use super::item::OPENING;
use super::message::{Message, occasion};
use super::{CarriedItem, CarriedKind, Chain, Hop, Retired};
use crate::activity::Plan;
use crate::memory::words;
use crate::{note, redact, text};

/// How much of a plan is kept, in UTF-16 units.
const PLAN_UNITS: usize = 30_000;

/// The first line of a plan.
pub fn plan_title(plan: &str) -> &str {
    let first = plan.lines().map(|line| line.trim_start_matches(['#', ' '])).find(|line| !line.is_empty());
    first.unwrap_or_default().trim_start_matches("Plan: ")
}

impl Chain {
    /// Takes in the messages from `new` on, and the session's plan.
    pub(super) fn hear(&mut self, messages: &[Message], new: usize, hop: &Hop) {
        let is_substance = |message: &Message| !words::only_points(&message.prompt.text);
        let first = messages[new..].iter().position(is_substance).map(|at| new + at);
        if messages[new..].iter().any(|it| is_substance(it) && !words::asks_to_save(&it.prompt.text)) {
            self.move_on(messages);
        }
        let has_task = self.items.iter().any(|item| item.kind.is_users() || item.kind == CarriedKind::Plan);
        let task = first.filter(|at| !has_task && hop.plan.is_none_or(|plan| plan.at >= messages[*at].prompt.at));
        let mut plan = hop.plan;
        for (at, message) in messages.iter().enumerate().skip(new) {
            plan.take_if(|plan| plan.at < message.prompt.at).into_iter().for_each(|plan| self.approve(plan, hop));
            for item in message.items(task == Some(at)) {
                self.say(item, self.items.len(), hop.retired);
            }
        }
        plan.into_iter().for_each(|plan| self.approve(plan, hop));
    }

    /// The user has spoken since the last save: lets go of what was carried only for being recent.
    fn move_on(&mut self, messages: &[Message]) {
        let latest: Vec<_> = messages.iter().filter(|it| it.is_latest).map(|it| it.occasion()).collect();
        let hop = self.hop;
        self.items.retain_mut(|item| {
            let Some(said) = item.said.as_mut().filter(|said| !latest.contains(&said.message)) else { return true };
            let was_latest = std::mem::take(&mut said.is_latest);
            !(said.is_passing && (was_latest || item.hop != hop))
        });
    }

    /// Removes what an earlier draft took from turns that have since been rewound.
    pub(super) fn omit_rewound(&mut self, hop: &Hop) {
        let live: HashSet<_> = hop.prompts.iter().map(occasion).collect();
        let is_rewound = |item: &CarriedItem| match &item.said {
            Some(said) => !live.contains(&said.message),
            None => item.kind == CarriedKind::Plan && hop.plan.is_none(),
        };
        self.items.retain(|item| item.hop != self.hop || !is_rewound(item));
    }

    /// Puts `item` at `place`, instead of any earlier saying of its words: the last tells what they override.
    pub(super) fn say(&mut self, mut item: CarriedItem, mut place: usize, retired: &Retired) {
        if let Some(at) = self.items.iter().position(|old| old.repeats(&item)) {
            if self.items[at].kind == CarriedKind::Task || self.items[at].at > item.at {
                return;
            }
            let old = self.items.remove(at);
            place -= usize::from(at < place);
            item.weight = item.weight.max(old.weight);
            item.said.iter_mut().for_each(|said| said.is_passing &= old.said.as_ref().is_some_and(|it| it.is_passing));
        }
        if !retired.has(item.saying()) {
            self.add(place, item);
        }
    }

    /// Carries `plan` in place of any earlier one.
    fn approve(&mut self, plan: &Plan, hop: &Hop) {
        let whole = redact::redact(&note::normalize(&plan.text)).text;
        let file = plan.file.as_ref().map(|file| format!(" (in {})", redact::line(&file.to_string_lossy(), 200)));
        let words = text::line(plan_title(&whole), 120) + &file.unwrap_or_default();
        let item = CarriedItem::new(CarriedKind::Plan, &words, plan.at, OPENING);
        let kept = text::prefix(&whole, PLAN_UNITS);
        let whole = kept.to_owned() + if kept.len() < whole.len() { "\n[cut]" } else { "" };
        if !hop.retired.has(item.saying()) && !self.items.iter().any(|old| old.saying() == item.saying()) {
            self.items.retain(|old| old.kind != CarriedKind::Plan);
            self.add(self.items.len(), CarriedItem { plan: Some(whole), ..item });
        }
    }
}
