//! Where a handover's work stands in the checkout that loads it.

use std::path::Path;

use chrono::TimeDelta;

use super::{App, optional};
use crate::audit::work::Standing;
use crate::audit::{Drift, DriftKind, Finding};
use crate::config::SyncMode;
use crate::handover::select::Nearness;
use crate::handover::{Card, Handover, Source};
use crate::system::git::{Checkout, Repo};
use crate::{render, text};

/// The age from which a load reports drift.
const OLD: TimeDelta = TimeDelta::hours(24);

impl App {
    /// Whether a save goes to other machines.
    pub(super) fn shares(&self) -> bool {
        self.settings.web || self.settings.sync != SyncMode::Off && self.store.remote().is_ok_and(|it| it.is_some())
    }

    /// Whether a handover is for a branch that `here` is not on and does not hold.
    pub(super) fn is_for_another_branch(&self, card: &Card, here: &Checkout) -> bool {
        let found = optional(self.store.read(&card.id)).flatten().zip(here.repo(self.deadline()).ok());
        found.is_some_and(|(handover, repo)| standing(&handover, &repo).belongs_to_another_branch())
    }

    /// The drift of the work itself. `root` and `repo` are where it is checked, and `here` is the reader's checkout.
    pub(super) fn work_drift(
        &self,
        handover: &Handover,
        root: &Path,
        repo: Option<&Repo>,
        here: Option<&Checkout>,
        findings: &mut [Finding],
    ) -> Vec<Drift> {
        let Card { place, saved_at, source, .. } = &handover.card;
        let (saved_in, is_gone) = (text::line(&place.root.to_string_lossy(), 200), !place.root.is_dir());
        let elsewhere = match () {
            _ if place.machine != self.store.machine() => Some(format!("on another machine, in {saved_in}")),
            _ if is_gone => Some(format!("in {saved_in}, which is gone")),
            _ => None,
        };
        let mut drift = Vec::new();
        if let Some(standing) = repo.filter(|_| *source != Source::Web).map(|repo| standing(handover, repo)) {
            standing.correct(findings);
            drift = standing.drift(handover.snapshot.files.keys(), elsewhere.as_deref());
        }

        let moved = match here {
            Some(here) if here.root == place.root && here.nearness(place, &place.machine) == Nearness::Elsewhere => {
                Some(format!("saved in another repository, which was at {saved_in} then"))
            }
            Some(here) if here.root == place.root => None,
            Some(here) if here.root == root => Some(format!("saved in {saved_in}; checked against this checkout")),
            _ if is_gone => Some(format!("saved in {saved_in}, which is not on this machine now")),
            Some(_) => Some(format!("the work is in {saved_in}, not in this session's folder")),
            None => None,
        };
        drift.extend(moved.map(|detail| Drift { kind: DriftKind::Project, detail }));
        if self.now - saved_at > OLD {
            drift.push(Drift { kind: DriftKind::Age, detail: format!("saved {}", render::ago(*saved_at, self.now)) });
        }
        drift
    }
}

fn standing<'a>(Handover { work, snapshot, card, .. }: &'a Handover, git: &'a Repo) -> Standing<'a> {
    Standing { work, head: snapshot.head.as_deref(), branch: card.branch.as_deref(), git }
}
