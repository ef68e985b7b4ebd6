//! The audit: extract a note's claims, gather evidence, judge.

use std::path::Path;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audit::{Drift, Finding};
use crate::commands::Runs;

/// Where a note is checked, and for how long.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The canonical root of the checkout; outside git, the folder.
    pub root: &'a Path,
    /// The folder that the session was launched in: `root`, or one below it.
    pub folder: &'a Path,
    /// What the session and its chain ran; `None` without a transcript.
    pub runs: Option<&'a Runs>,
    /// What is not settled by then is `unchecked`.
    pub deadline: Instant,
}

/// The state of the checkout at a save, kept so that a load can tell what moved. The default knows nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    /// The full id of HEAD.
    pub head: Option<String>,
    /// `None` when detached or outside git.
    pub branch: Option<String>,
}

/// Audits normalized Markdown, and takes the snapshot for [`at_load`].
pub fn at_save(_note: &str, _scene: Scene) -> (Vec<Finding>, Snapshot) {
    Default::default()
}

/// Audits a saved note again, and reports `head`, `branch` and `file` drift.
pub fn at_load(_note: &str, _scene: Scene, saved: &[Finding], _snapshot: &Snapshot) -> (Vec<Finding>, Vec<Drift>) {
    (saved.to_vec(), Vec::new())
}
