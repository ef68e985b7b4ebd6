//! Gathers the evidence for claims about commands: the session's runs, held against the project on the disk.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};

use super::App;
use crate::activity::Activity;
use crate::audit::runs::{self, ChangedSince, Runs, Workspace};
use crate::handover::Handover;
use crate::system::git::{Checkout, SourceTree, TreePrint, WholeStatus};

/// How far a hook's clock may lie from the transcript's time for the same call.
const HOOK_DELAY: TimeDelta = TimeDelta::seconds(10);
/// A larger file is no Makefile.
const LARGEST_RECIPES: u64 = 512 * 1024;

struct SessionCheckout<'a, F> {
    activity: &'a Activity,
    root: &'a Path,
    /// Looked at only for a session that ran something.
    tree: LazyCell<Option<(SourceTree<'a>, Vec<TreePrint>)>, F>,
}

impl App {
    /// The command evidence of a session and of the chain before it.
    pub(super) fn runs(
        &self,
        activity: Option<&Activity>,
        status: &WholeStatus,
        checkout: &Checkout,
        parent: Option<&Handover>,
    ) -> Option<Runs> {
        let (activity, root) = (activity?, status.root);
        // With time of its own: a run that was not held against the disk would pass as fresh.
        let repo = checkout.repo(self.deadline());
        let tree = LazyCell::new(|| Some((SourceTree::new(repo.as_ref().ok()?, status), self.store.prints(root))));
        let earlier = parent.and_then(|parent| parent.runs.as_ref());
        Some(Runs::gather(activity, root, earlier, &SessionCheckout { activity, root, tree }))
    }

    /// Records what the checkout at `folder` holds, if `script`, which has just ended, names a test, a build or a lint.
    pub fn ran(&self, script: &str, folder: impl FnOnce() -> PathBuf) -> Result<()> {
        if !runs::names_check(script) {
            return Ok(());
        }
        let checkout = Checkout::find(&folder())?;
        let status = WholeStatus::new(&checkout.root, self.deadline());
        let print =
            checkout.repo(status.deadline).ok().and_then(|repo| SourceTree::new(&repo, &status).print(self.now));
        print.map_or(Ok(()), |print| self.store.add_print(&checkout.root, print))
    }
}

impl<'a, F: FnOnce() -> Option<(SourceTree<'a>, Vec<TreePrint>)>> Workspace for SessionCheckout<'a, F> {
    fn read(&self, file: &Path) -> Option<String> {
        let file = self.root.join(self.activity.locate(file, self.root)?);
        file.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_RECIPES)?;
        std::fs::read_to_string(file).ok()
    }

    fn changed_since(&self, at: DateTime<Utc>, edits: &[(DateTime<Utc>, String)]) -> Option<ChangedSince<'_>> {
        let (tree, prints) = self.tree.as_ref()?;
        // A print is that of the step which ended nearest to it.
        let is_its = |print: &&TreePrint| {
            let delay = (print.at - at).abs();
            delay < HOOK_DELAY && self.activity.steps.iter().all(|step| (print.at - step.at).abs() >= delay)
        };
        let print = prints.iter().filter(is_its).min_by_key(|print| (print.at - at).abs());
        print.and_then(|print| tree.changed_from(print)).or_else(|| tree.changed_since(at, edits))
    }
}
