//! Chooses and words the carried items for a load and for a save's reply.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::{CarriedItem, CarriedKind, Chain, flatten, weigh};
use crate::note::{Note, Role};
use crate::text::{self, count, units};

const ORDER: &str = "Oldest first; a later line overrides an earlier one.";

/// How many items a save's reply names.
const NAMED: usize = 8;

impl CarriedItem {
    /// Without the bullet and the date.
    fn line(&self, in_full: bool) -> String {
        let label = match self.kind {
            CarriedKind::Task => "user, opening task",
            CarriedKind::Said => "user",
            CarriedKind::Prohibition => "prohibited",
            CarriedKind::Decision => "decided",
        };
        let text = self.gist.as_ref().filter(|_| !in_full).unwrap_or(&self.text);
        format!("{label}: {text}")
    }

    /// Its id and first words.
    pub(super) fn mention(&self) -> String {
        format!("c{} \"{}\"", self.id, text::line(&self.text, 60))
    }
}

impl Chain {
    /// The indexes of the items, those that matter most first. Each hop's best come before any hop's lesser ones, so
    /// that one talkative session does not crowd out the rest.
    pub(super) fn ranked(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.items.len()).collect();
        order.sort_by_key(|at| Reverse(self.items[*at].weight));
        let mut places = vec![0; order.len()];
        let mut taken: HashMap<_, i16> = HashMap::new();
        for &at in &order {
            let place = taken.entry((self.items[at].hop, self.items[at].kind)).or_default();
            places[at] = *place;
            *place += 1;
        }
        order.sort_by_key(|&at| (places[at].min(4) - i16::from(self.items[at].weight), Reverse(at)));
        order
    }

    /// The same, without what `note` itself says.
    fn ranked_beside(&self, note: &Note) -> Vec<usize> {
        let said = |role| note.items(role).map(flatten).collect::<HashSet<_>>();
        let (prohibitions, decisions) = (said(Role::Prohibitions), said(Role::Decisions));
        let goal = note.sections.iter().filter(|section| section.role == Role::Goal).map(|section| section.text);
        let goal = flatten(&goal.collect::<String>().replace("\n>", "\n"));
        let mut order = self.ranked();
        order.retain(|at| {
            let item = &self.items[*at];
            !match item.kind {
                CarriedKind::Task => goal.contains(&item.text),
                CarriedKind::Said => item.weight >= weigh::RULE && prohibitions.contains(&item.text),
                CarriedKind::Prohibition => prohibitions.contains(&item.text),
                CarriedKind::Decision => decisions.contains(&item.text),
            }
        });
        order
    }

    /// What `note` does not already say, as Markdown lines with no heading, in at most `limit` UTF-16 units; and how
    /// many items did not fit whole.
    pub fn render(&self, note: &Note, limit: usize) -> (String, usize) {
        let order = self.ranked_beside(note);
        let (chosen, in_full) = match self.fitting(&order, limit, true) {
            all if all.len() == order.len() => (all, true),
            _ => (self.fitting(&order, limit, false), false),
        };
        let whole = chosen.iter().filter(|at| in_full || self.items[**at].gist.is_none()).count();
        let mut text = chosen.first().map_or("", |_| ORDER).to_owned();
        let mut day = None;
        for item in chosen.into_iter().map(|at| &self.items[at]) {
            let today = item.at.date_naive();
            let date = if day.replace(today) == Some(today) { String::new() } else { format!("{today} ") };
            text += &format!("\n- {date}{}", item.line(in_full));
        }
        (text, order.len() - whole)
    }

    /// As many of `order` as fit in `limit` units, oldest first.
    fn fitting(&self, order: &[usize], limit: usize, in_full: bool) -> BTreeSet<usize> {
        let mut room = limit.saturating_sub(units(ORDER));
        let mut chosen = BTreeSet::new();
        let day = |at: &usize| self.items[*at].at.date_naive();
        for at in order {
            let (before, after) = (chosen.range(..at).next_back().map(day), chosen.range(at..).next().map(day));
            // Between two lines of another day, it makes the second need a date too.
            let dates = match [before, after].contains(&Some(day(at))) {
                true => 0,
                false => 1 + usize::from(before.is_some() && before == after),
            };
            let cost = "\n- ".len() + dates * "2027-01-03 ".len() + units(&self.items[*at].line(in_full));
            if let Some(rest) = room.checked_sub(cost) {
                room = rest;
                chosen.insert(*at);
            }
        }
        chosen
    }

    /// What is carried beside `note`, for the reply to a save.
    pub(super) fn summary(&self, note: &Note) -> Option<String> {
        let order = self.ranked_beside(note);
        let kinds: [(&str, &[CarriedKind]); 3] = [
            ("user message", &[CarriedKind::Task, CarriedKind::Said]),
            ("prohibition", &[CarriedKind::Prohibition]),
            ("decision", &[CarriedKind::Decision]),
        ];
        let counts = kinds.iter().filter_map(|(noun, kinds)| {
            let found = order.iter().filter(|at| kinds.contains(&self.items[**at].kind)).count();
            (found > 0).then(|| count(found, noun))
        });
        let counts = counts.reduce(|all, one| format!("{all}, {one}"))?;
        let mut named: Vec<_> = order.iter().take(NAMED).filter(|at| self.items[**at].weight >= 0).collect();
        named.sort();
        let named: String = named.into_iter().map(|at| format!("\n- {}", self.items[*at].mention())).collect();
        Some(format!("Carried forward: {counts}. If one no longer holds, pass its id or words in `retire`.{named}"))
    }
}
