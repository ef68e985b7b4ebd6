//! Chooses and words the carried items for a load and for a save's reply.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::item::{GIST, UPHELD, flatten};
use super::{CarriedItem, CarriedKind, Chain};
use crate::memory::words::RULE;
use crate::note::{Note, Role};
use crate::text::{self, count, units};

const ORDER: &str =
    "Oldest first; a later line overrides an earlier one. Earlier requests may be done: do not repeat them.";

/// How much of a save's reply the list of items may take, in UTF-16 units.
const LISTED_UNITS: usize = 12_000;

impl CarriedItem {
    fn label(&self) -> String {
        let label = match self.kind {
            CarriedKind::Task => "user, opening task",
            CarriedKind::Said if self.said.as_ref().is_some_and(|said| said.is_latest && said.is_passing) => {
                "user, latest"
            }
            CarriedKind::Said => "user",
            CarriedKind::Plan => "approved plan",
            CarriedKind::Prohibition => "prohibited",
            CarriedKind::Decision => "decided",
        };
        self.asked().map_or(label.into(), |asked| format!("{label}, asked \"{asked}\""))
    }

    fn words(&self, in_full: bool) -> &str {
        self.gist.as_ref().filter(|_| !in_full).unwrap_or(&self.text)
    }

    /// Its id, its kind and its words.
    pub(super) fn mention(&self) -> String {
        let heading = self.heading().map(|heading| format!("{heading} ")).unwrap_or_default();
        format!("c{} {}: \"{heading}{}\"", self.id, self.label(), self.words(false))
    }

    /// What it adds to a load after `before`: a line of its own, or more of the same message.
    fn after(&self, before: Option<&CarriedItem>, in_full: bool) -> String {
        let part = |item: &CarriedItem| item.said.as_ref().map(|said| (said.message, said.part));
        let above = before.filter(|before| part(before).zip(part(self)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1));
        let start = match above {
            Some(above) if part(above).map(|it| it.1 + 1) == part(self).map(|it| it.1) => " ".into(),
            Some(_) => " … ".into(),
            None => {
                let day = self.at.date_naive();
                let is_new_day = before.is_none_or(|before| before.at.date_naive() != day);
                let date = if is_new_day { format!("{day} ") } else { String::new() };
                format!("\n- {date}{}: {}", self.label(), if part(self).is_some_and(|it| it.1 > 0) { "… " } else { "" })
            }
        };
        match self.heading().filter(|heading| above.is_none_or(|above| above.heading() != Some(heading))) {
            Some(heading) => format!("{start}{heading} {}", self.words(in_full)),
            None => start + self.words(in_full),
        }
    }
}

impl Chain {
    /// The indexes of the items, those that matter most first. Each hop's best come before any hop's lesser ones, so
    /// that one talkative session does not crowd out the rest.
    pub(super) fn ranked(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.items.len()).collect();
        order.sort_by_key(|at| Reverse(self.items[*at].weight));
        let mut ranks = vec![0; order.len()];
        let mut taken: HashMap<_, i16> = HashMap::new();
        for &at in &order {
            let item = &self.items[at];
            let place = taken.entry((item.hop, item.kind)).or_default();
            ranks[at] = i16::from(item.weight)
                - if item.weight < UPHELD { (*place).min(3) + i16::from(item.text.len() > 200) } else { 0 };
            *place += i16::from(item.weight < UPHELD);
        }
        // The start of the latest request always arrives; what the user added to it gives way to the rules.
        let mut used = 0;
        for (at, item) in self.items.iter().enumerate().filter(|(_, item)| item.is_latest()) {
            ranks[at] = ranks[at].max(i16::from(if used < GIST { UPHELD + 1 } else { UPHELD - 1 }));
            used += units(item.words(false));
        }
        order.sort_by_key(|&at| Reverse((ranks[at], at)));
        order
    }

    /// The same, without what `note` itself says.
    fn ranked_beside(&self, note: &Note) -> Vec<usize> {
        let said = |role| note.items(role).map(flatten).collect::<HashSet<_>>();
        let (prohibitions, decisions) = (said(Role::Prohibitions), said(Role::Decisions));
        let quoted = |role| {
            let sections = note.sections.iter().filter(|section| section.role == role);
            let lines = sections.flat_map(|section| section.text.lines()).filter_map(|line| line.strip_prefix('>'));
            text::line(&lines.collect::<Vec<_>>().join(" "), usize::MAX)
        };
        let (goal, next) = (quoted(Role::Goal), quoted(Role::Next));
        let mut order = self.ranked();
        order.retain(|at| {
            let item = &self.items[*at];
            !match item.kind {
                CarriedKind::Task => goal.contains(&item.text),
                CarriedKind::Said if item.is_latest() && item.asked().is_none() => next.contains(&item.text),
                CarriedKind::Said => item.weight >= RULE && prohibitions.contains(&item.text),
                CarriedKind::Plan => false,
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
        let mut before = None;
        for item in chosen.into_iter().map(|at| &self.items[at]) {
            text += &item.after(before.replace(item), in_full);
        }
        (text, order.len() - whole)
    }

    /// As many of `order` as fit in `limit` units, oldest first.
    fn fitting(&self, order: &[usize], limit: usize, in_full: bool) -> BTreeSet<usize> {
        let mut used = units(ORDER);
        let mut chosen = BTreeSet::new();
        for at in order {
            let item = &self.items[*at];
            let before = chosen.range(..at).next_back().map(|at: &usize| &self.items[*at]);
            let next = chosen.range(at..).next().map(|at| &self.items[*at]);
            let cost = |before| next.map_or(0, |next| units(&next.after(before, in_full)));
            let total = used + units(&item.after(before, in_full)) + cost(Some(item)) - cost(before);
            if total <= limit {
                used = total;
                chosen.insert(*at);
            }
        }
        chosen
    }

    /// What is carried beside `note`, for the reply to a save.
    pub(super) fn summary(&self, note: &Note) -> Option<String> {
        let order = Some(self.ranked_beside(note)).filter(|order| !order.is_empty())?;
        let mut used = 0;
        let lines = order.iter().map(|at| (at, format!("\n- {}", self.items[*at].mention())));
        let fits = |(_, line): &(_, String)| {
            used += units(line);
            used <= LISTED_UNITS
        };
        let mut lines: Vec<_> = lines.take_while(fits).collect();
        lines.sort();
        let rest = match order.len() - lines.len() {
            0 => String::new(),
            rest => format!("\n- and {rest} that rank too low for an automatic load; `load` with `peek` shows them"),
        };
        let lines: String = lines.into_iter().map(|(_, line)| line).collect();
        let all = count(order.len(), "item");
        Some(format!("Carried forward: {all}. If one no longer holds, pass its id or words in `retire`.{lines}{rest}"))
    }
}
