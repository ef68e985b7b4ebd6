//! Chooses and words the carried items for a load and for a save's reply.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Chain, Item, Kind, flatten, weigh};
use crate::note::{Note, Role};
use crate::text::{self, count, units};

const ORDER: &str = "Oldest first; a later line overrides an earlier one.";

/// How many items a save's reply names.
const NAMED: usize = 8;

impl Item {
    fn line(&self, in_full: bool) -> String {
        let label = match self.kind {
            Kind::Task => "user, opening task",
            Kind::Said => "user",
            Kind::Prohibition => "prohibited",
            Kind::Decision => "decided",
        };
        let text = self.gist.as_ref().filter(|_| !in_full).unwrap_or(&self.text);
        format!("- {} {label}: {text}", self.at.date_naive())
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
                Kind::Task => goal.contains(&item.text),
                Kind::Said => item.weight >= weigh::RULE && prohibitions.contains(&item.text),
                Kind::Prohibition => prohibitions.contains(&item.text),
                Kind::Decision => decisions.contains(&item.text),
            }
        });
        order
    }

    /// What `note` does not already say, as Markdown lines with no heading, in at most `limit` UTF-16 units; and how
    /// many items did not fit whole.
    pub fn render(&self, note: &Note, limit: usize) -> (String, usize) {
        let order = self.ranked_beside(note);
        let mut room = limit.saturating_sub(units(ORDER));
        let in_full = order.iter().map(|at| units(&self.items[*at].line(true)) + 1).sum::<usize>() <= room;
        let mut lines = Vec::new();
        let mut left_out = 0;
        for at in order {
            let line = self.items[at].line(in_full);
            let rest = room.checked_sub(units(&line) + 1);
            left_out += usize::from(rest.is_none() || !in_full && self.items[at].gist.is_some());
            if let Some(rest) = rest {
                room = rest;
                lines.push((at, line));
            }
        }
        lines.sort();
        let heading = lines.first().map(|_| ORDER.to_owned());
        (heading.into_iter().chain(lines.into_iter().map(|(_, line)| line)).collect::<Vec<_>>().join("\n"), left_out)
    }

    /// What is carried beside `note`, for the reply to a save.
    pub(super) fn summary(&self, note: &Note) -> Option<String> {
        let order = self.ranked_beside(note);
        let kinds: [(&str, &[Kind]); 3] = [
            ("user message", &[Kind::Task, Kind::Said]),
            ("prohibition", &[Kind::Prohibition]),
            ("decision", &[Kind::Decision]),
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
