//! `clear-resume auto`: drives headless Claude Code through a long task, in a fresh window at each rotation.
//!
//! The `policy` decides, `window` talks to one `client`, and `rotation` carries a handover from each window to the next.

mod child;
mod client;
mod done_check;
mod ending;
mod journal;
mod options;
#[cfg(target_os = "linux")]
mod orphans;
mod policy;
mod prompts;
mod rotation;
mod run;
mod signals;
mod status;
mod window;
mod wire;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

pub use journal::RunSummary;
pub use options::{EXAMPLES, Options};

use crate::app::App;
use crate::app::caller::Project;
use crate::handover::Id;
use crate::system::store::Store;
use crate::text;
use run::{AutoRun, Job};

/// The task of a resumed handover that no run left.
const RESUMED_TASK: &str = "Finish the work that the handover describes.";

/// With `json`, standard output gets the summary in place of the model's text.
pub fn main(app: App, options: Options, project: Option<&Path>, json: bool) -> Result<ExitCode> {
    let report = if options.status {
        status::show(&app.store, json)?
    } else if options.stop {
        status::stop(&app.store)?
    } else if options.dry_run {
        job(app, options, project)?.describe()?
    } else {
        let (ending, summary) = AutoRun::begin(job(app, options, project)?, json)?.finish();
        if json {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&summary)?).ok();
        }
        return Ok(ExitCode::from(ending.exit_code()));
    };
    writeln!(io::stdout(), "{}", text::printable(&report))?;
    Ok(ExitCode::SUCCESS)
}

/// Checks the arguments, before anything is started or written.
fn job(app: App, options: Options, project: Option<&Path>) -> Result<Job> {
    let handover = options.resume.as_deref().map(|name| app.find(name)).transpose()?.map(|handover| handover.card);
    let earlier = handover.as_ref().map(|card| run_that_left(&app.store, &card.id)).transpose()?.flatten();
    let earlier_folder = earlier.as_ref().map(|run| run.cwd.as_path());
    let checkout = Project::resolve([options.cwd.as_deref(), project, earlier_folder]).checkout()?;
    let task = options.task.clone().or(earlier.map(|run| run.task)).unwrap_or_else(|| RESUMED_TASK.into());
    ensure!(!task.trim().is_empty(), "the task is empty");
    Ok(Job { app: app.for_auto(&task), options, task, folder: checkout.folder, root: checkout.root, handover })
}

fn run_that_left(store: &Store, handover: &Id) -> Result<Option<RunSummary>> {
    let mut summaries = store.runs::<RunSummary>()?.into_iter().map(|run| run.summary);
    Ok(summaries.find(|summary| summary.handover.as_ref() == Some(handover)))
}
