//! Sets the audit before a real checkout, its history and the container engine. It only ever reads.

use std::path::Path;

use crate::activity::Activity;
use crate::audit::check::{self, Checked, Claims};
use crate::audit::evidence::{Answer, Evidence};
use crate::audit::runs::Runs;
use crate::audit::{Drift, Finding};
use crate::system::docker::Docker;
use crate::system::git::{Repo, WholeStatus};
use crate::system::project::Worktree;
use crate::system::started::Started;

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
    pub runs: Option<&'a Runs>,
}

/// Normalized Markdown, whose claims are being read beside other work.
pub struct NoteToCheck<'a> {
    note: &'a str,
    claims: Started<Claims>,
}

impl<'a> NoteToCheck<'a> {
    pub fn new(note: &'a str) -> Self {
        let text = note.to_owned();
        NoteToCheck { note, claims: Started::new(move || Claims::of(&text)) }
    }

    /// Audits it, and takes the snapshot for [`NoteToCheck::at_load`]. `activity` is what the session saw.
    pub fn examine(self, scene: Scene, activity: Option<&Activity>) -> Checked {
        let claims = self.claims.finish();
        scene.with_evidence(self.note, None, |evidence| check::at_save(claims, &Evidence { activity, ..evidence }))
    }

    /// Audits a saved note again, and reports what has moved in its checkout.
    pub fn at_load(self, scene: Scene, saved: &[Finding], snapshot: &Snapshot) -> (Vec<Finding>, Vec<Drift>) {
        let earlier = check::was_audited(saved, snapshot).then_some(snapshot);
        scene.with_evidence(self.note, earlier, |evidence| {
            let evidence = Evidence { subjects: &snapshot.commits, ..evidence };
            check::at_load(|| self.claims.finish(), &evidence, saved, snapshot)
        })
    }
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
