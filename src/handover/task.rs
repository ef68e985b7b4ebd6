//! A task: a chain of handovers, each the parent of the next.

use std::collections::{HashMap, HashSet};

use super::{Card, Handover, Id, Source, Status};

/// The handovers that `card` comes from and those that come from it, oldest first. `all` has every card.
pub fn line<'a>(card: &'a Card, all: &'a [Card]) -> Vec<&'a Card> {
    let by_id: HashMap<_, _> = all.iter().map(|card| (&card.id, card)).collect();
    let mut seen = HashSet::new();
    let earlier = std::iter::successors(Some(card), |card| by_id.get(card.parent.as_ref()?).copied());
    let mut line: Vec<_> = earlier.take_while(|card| seen.insert(&card.id)).collect();
    line.reverse();
    let mut next = line.len() - 1;
    while let Some(parent) = line.get(next).map(|parent| &parent.id) {
        let children = all.iter().rev().filter(|it| it.parent.as_ref() == Some(parent) && seen.insert(&it.id));
        line.extend(children.collect::<Vec<_>>());
        next += 1;
    }
    line
}

/// Picks one handover of each task from cards that come newest first.
#[derive(Default)]
pub struct OneEach(HashSet<Id>);

impl OneEach {
    /// Whether `card` stands for its task: it is wanted, and no later one was. A waiting one always does.
    pub fn takes(&mut self, card: &Card, is_wanted: impl FnOnce() -> bool) -> bool {
        let is_covered = self.0.remove(&card.id);
        let takes = (card.is_waiting() || !is_covered) && is_wanted();
        if is_covered || takes {
            self.0.extend(card.parent.iter().chain(card.replaces.as_ref().map(|old| &old.id)).cloned());
        }
        takes
    }
}

/// One step of a task, with what was first decided in it.
pub struct Milestone<'a> {
    pub card: &'a Card,
    pub decided: Vec<&'a str>,
}

/// The steps of a task. A draft that a later save replaced is no step, and its decisions count for that save.
pub fn milestones(task: &[Handover]) -> Vec<Milestone<'_>> {
    let (mut known, mut decided, mut steps) = (HashSet::new(), Vec::new(), Vec::new());
    for (at, handover @ Handover { card, .. }) in task.iter().enumerate() {
        decided.extend(handover.decisions().into_iter().filter(|item| known.insert(*item)));
        if card.status != Status::Replaced || at + 1 == task.len() {
            steps.push(Milestone { card, decided: std::mem::take(&mut decided) });
        }
    }
    steps
}

/// The handovers that somebody wrote, newest first. A rescue quotes the user's prompts.
pub fn written(task: &[Handover]) -> impl Iterator<Item = &Handover> + Clone {
    task.iter().rev().filter(|handover| handover.card.source != Source::Rescued)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Newest first, each with its parent.
    fn cards(parents: &[(u64, u64)]) -> Vec<Card> {
        let card = |&(id, parent): &(u64, u64)| Card {
            id: Id::from_bits(id),
            parent: (parent > 0).then(|| Id::from_bits(parent)),
            status: Status::Loaded,
            ..Card::sample()
        };
        parents.iter().map(card).collect()
    }

    fn ids<'a>(cards: impl IntoIterator<Item = &'a Card>) -> String {
        cards.into_iter().filter_map(|card| card.id.to_string().chars().next()).collect()
    }

    #[test]
    fn a_line_leaves_out_the_other_side_of_a_fork() {
        let all = cards(&[(5, 3), (4, 1), (3, 2), (2, 1), (1, 0)]);
        assert_eq!(ids(line(&all[3], &all)), "1235");
        assert_eq!(ids(line(&all[1], &all)), "14");
    }

    #[test]
    fn parents_that_form_a_ring_end() {
        let all = cards(&[(2, 1), (1, 2)]);
        assert_eq!(ids(line(&all[0], &all)), "12");
    }

    #[test]
    fn the_newest_wanted_handover_stands_for_its_task() {
        let all = cards(&[(5, 3), (4, 0), (3, 2), (2, 1), (1, 0)]);
        let picked = |unwanted| {
            let mut tasks = OneEach::default();
            ids(all.iter().filter(|card| tasks.takes(card, || card.id != Id::from_bits(unwanted))))
        };
        assert_eq!([picked(0), picked(5)], ["54", "43"]);
    }
}
