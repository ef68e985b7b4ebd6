//! What the program takes from transcripts: command evidence, the trail and the chain.

mod chain;
mod commands;
mod fuzz;
mod runners;
mod sessions;
mod words;

use std::path::Path;

use clear_resume::agents::transcript;
use clear_resume::audit::ClaimStatus;
use clear_resume::audit::runs::{Claim, Runs, Task, judge_parts as judge};

use crate::support::transcript::Transcript;

/// A project that has since moved, so that no test needs a folder.
const ROOT: &str = "/projects/tide";

fn session() -> Transcript {
    Transcript::new(Path::new(ROOT))
}

fn passes(task: Task) -> Claim {
    Claim {
        task,
        succeeded: true,
        command: None,
        scope: Vec::new(),
        counts_warnings: false,
        passed: None,
        failed: None,
    }
}

fn runs(session: &Transcript, earlier: Option<&Runs>) -> Runs {
    let file = tempfile::NamedTempFile::new().unwrap();
    session.write(file.path());
    Runs::gather(&transcript::read(file.path()).unwrap(), Path::new(ROOT), earlier)
}

fn judged(session: &Transcript, claim: &Claim) -> (ClaimStatus, String) {
    judge(claim, Some(&runs(session, None)))
}
