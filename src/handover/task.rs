//! A task: a chain of handovers, each the parent of the next.

use std::collections::{HashMap, HashSet};

use super::entry::{IdNumber, IndexEntry};
use super::{Card, Handover, Source, Status};

/// The handovers that `entry` comes from and those that come from it, oldest first. `all` has every one.
pub fn line(entry: &IndexEntry, all: &[IndexEntry]) -> Vec<IdNumber> {
    let parents: HashMap<_, _> = all.iter().map(|entry| (entry.id, entry.parent)).collect();
    let mut seen = HashSet::new();
    let earlier = std::iter::successors(Some(entry.id), |id| parents.get(id)?.filter(|it| parents.contains_key(it)));
    let mut line: Vec<_> = earlier.take_while(|id| seen.insert(*id)).collect();
    line.reverse();
    let (mut next, children) = (line.len() - 1, Children::of(all));
    while let Some(&parent) = line.get(next) {
        line.extend(children.get(parent).filter(|child| seen.insert(*child)));
        next += 1;
    }
    line
}

/// The handovers that continue each, oldest first.
pub struct Children(Vec<(IdNumber, i64, IdNumber)>);

impl Children {
    pub fn of(all: &[IndexEntry]) -> Children {
        let mut links: Vec<_> = all.iter().filter_map(|it| Some((it.parent?, it.saved_at, it.id))).collect();
        links.sort_unstable();
        Children(links)
    }

    pub fn get(&self, parent: IdNumber) -> impl Iterator<Item = IdNumber> {
        let links = self.0[self.0.partition_point(|link| link.0 < parent)..].iter();
        links.take_while(move |link| link.0 == parent).map(|link| link.2)
    }
}

/// Picks one handover of each task from those that come newest first.
#[derive(Default)]
pub struct OneEach(HashSet<IdNumber>);

impl OneEach {
    /// Whether `entry` stands for its task: it is wanted, and no later one was. A waiting one always does.
    pub fn takes(&mut self, entry: &IndexEntry, is_wanted: impl FnOnce() -> bool) -> bool {
        let is_covered = self.0.remove(&entry.id);
        let takes = (entry.is_waiting() || !is_covered) && is_wanted();
        if is_covered || takes {
            self.0.extend(entry.parent.into_iter().chain(entry.replaces));
        }
        takes
    }
}

/// One step of a task, with what was first decided in it.
pub struct Milestone<'a> {
    pub card: &'a Card,
    pub decided: Vec<&'a str>,
}

/// The steps of a task. A draft that its own session replaced is no step, and its decisions count for that save.
pub fn milestones(task: &[Handover]) -> Vec<Milestone<'_>> {
    let (mut known, mut decided, mut steps) = (HashSet::new(), Vec::new(), Vec::new());
    for (at, handover @ Handover { card, .. }) in task.iter().enumerate() {
        decided.extend(handover.decisions().into_iter().filter(|item| known.insert(*item)));
        let is_redrafted = |next: &Handover| {
            let transcripts = card.transcript.as_ref().zip(next.card.transcript.as_ref());
            card.status == Status::Replaced && transcripts.is_none_or(|(ours, theirs)| ours == theirs)
        };
        if !task.get(at + 1).is_some_and(is_redrafted) {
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
    use crate::handover::Id;

    /// Newest first, each with its parent.
    fn cards(parents: &[(u64, u64)]) -> Vec<IndexEntry> {
        let card = |&(id, parent): &(u64, u64)| Card {
            id: Id::from_bits(id),
            parent: (parent > 0).then(|| Id::from_bits(parent)),
            status: Status::Loaded,
            ..Card::sample()
        };
        parents.iter().map(|link| IndexEntry::of(&card(link))).collect()
    }

    fn ids(ids: impl IntoIterator<Item = IdNumber>) -> String {
        ids.into_iter().filter_map(|id| id.id().to_string().chars().next()).collect()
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
            ids(all.iter().filter(|card| tasks.takes(card, || card.id.id() != Id::from_bits(unwanted))).map(|it| it.id))
        };
        assert_eq!([picked(0), picked(5)], ["54", "43"]);
    }
}
