//! Auditing without saving or loading, and recording a review.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::{Result, ensure};

use super::save::CleanNote;
use super::{App, Caller, optional};
use crate::agents::transcript;
use crate::app::check::{self, Scene};
use crate::audit::{Audit, Remark, Review, verdict};
use crate::session::outcome::Loaded;
use crate::system::git::WholeStatus;
use crate::{redact, text};

const MAX_REMARKS: usize = 100;

impl App {
    /// Checks the claims in any text. `transcript` stands in for that of the caller's session, and must be readable.
    pub fn audit_text(&self, caller: &Caller, text: &str, transcript: Option<&Path>) -> Result<Audit> {
        let CleanNote { body, .. } = CleanNote::new(text, Some("-"))?;
        let reading = check::start_reading(&body);
        let checkout = caller.project.checkout()?;
        let activity = match transcript {
            Some(path) => Some(transcript::read(path)?),
            None => caller.session.transcript.as_deref().and_then(|path| optional(self.activity(path))),
        };
        let status = &WholeStatus::new(&checkout.root, self.deadline());
        let repo = &checkout.repo(status.deadline);
        let parent = self.loaded_by(caller, &checkout);
        let runs = LazyCell::new(|| self.runs(activity.as_ref(), status, &checkout, parent.as_ref()));
        let scene = Scene { status, repo, folder: &checkout.folder, runs: &runs };
        let checked = check::examine(&body, reading(), scene, activity.as_ref());
        Ok(Audit { passed_over: checked.passed_over, ..verdict::conclude(&body, checked.findings, None, &[]) })
    }

    /// A stored handover, audited afresh and left as it is.
    pub fn audit_handover(&self, caller: &Caller, name: &str) -> Result<Loaded> {
        Ok(self.open(self.find(name)?, caller.project.checkout_if_any()?.as_ref(), true))
    }

    /// Adds a review to a handover, and audits it afresh.
    pub fn review(&self, caller: &Caller, name: &str, remarks: &[Remark]) -> Result<Loaded> {
        ensure!(remarks.len() <= MAX_REMARKS, "a review takes at most {MAX_REMARKS} findings");
        ensure!(remarks.iter().all(|remark| !remark.claim.trim().is_empty()), "each finding needs its `claim`");
        let clean = |words: &str| text::line(&redact::redact(words).text, 400);
        let remark = |it: &Remark| Remark { claim: clean(&it.claim), status: it.status, evidence: clean(&it.evidence) };
        let review =
            Review { at: self.now, independent: caller.is_subagent, remarks: remarks.iter().map(remark).collect() };
        let id = self.find(name)?.card.id;
        self.begin()?.update(&id, |it| {
            it.reviews.push(review);
            it.card.verdict = verdict::conclude(&it.body, it.claims.clone(), it.gate, &it.reviews).verdict;
        })?;
        self.audit_handover(caller, &id.to_string())
    }
}
