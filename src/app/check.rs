//! Sets the audit before a real checkout, its history and the container engine. It only ever reads.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::activity::Activity;
use crate::audit::check::{self, Checked, Claims};
use crate::audit::evidence::{Answer, Evidence};
use crate::audit::runs::Runs;
use crate::audit::{Drift, Finding};
use crate::handover::Handover;
use crate::system::docker::Docker;
use crate::system::git::{Repo, WholeStatus};
use crate::system::project::Worktree;

pub use crate::audit::snapshot::Snapshot;

/// Where a note is checked, and for how long.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// It names the checkout, and the deadline: what is not settled by then is `unchecked`.
    pub status: &'a WholeStatus<'a>,
    pub repo: &'a Answer<Repo>,
    /// The folder that the session was launched in: the root, or one below it.
    pub folder: &'a Path,
    /// What the session and its chain ran; `None` without a transcript.
    pub runs: &'a dyn Deref<Target = Option<Runs>>,
}

/// Starts to read a note's claims on another core. If no core has been free by the time they are wanted, the caller reads them.
pub fn start_reading(note: &str) -> impl FnOnce() -> Claims + use<> {
    let note = note.to_owned();
    let claims = Arc::new(LazyLock::new(move || Claims::of(&note)));
    let ahead = Arc::clone(&claims);
    std::thread::spawn(move || _ = LazyLock::force(&ahead));
    move || Claims::clone(&claims)
}

/// Audits normalized Markdown, and takes the snapshot for [`at_load`]. `activity` is what the session saw.
pub fn examine(note: &str, claims: Claims, scene: Scene, activity: Option<&Activity>) -> Checked {
    scene.with_evidence(note, None, |evidence| check::at_save(claims, &Evidence { activity, ..evidence }))
}

/// Audits a saved note again, and reports what has moved in its checkout.
pub fn at_load(handover: &Handover, claims: Claims, scene: Scene) -> (Vec<Finding>, Vec<Drift>) {
    let Handover { body, claims: saved, snapshot, .. } = handover;
    let earlier = check::was_audited(saved, snapshot).then_some(snapshot);
    scene.with_evidence(body, earlier, |evidence| {
        check::at_load(claims, &Evidence { subjects: &snapshot.commits, ..evidence }, saved, snapshot)
    })
}

impl Scene<'_> {
    fn with_evidence<T>(self, note: &str, earlier: Option<&Snapshot>, audit: impl FnOnce(Evidence) -> T) -> T {
        audit(Evidence {
            files: &Worktree::new(self.status, self.folder, self.repo, note, earlier),
            history: self.repo.as_ref().map(|repo| repo as _).map_err(Clone::clone),
            engine: &Docker::new(self.status.deadline),
            runs: self.runs,
            activity: None,
            subjects: &Default::default(),
        })
    }
}
