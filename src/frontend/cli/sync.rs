//! The `sync` command, and the two jobs that other commands run through it in the background.

use std::path::Path;

use anyhow::Result;
use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Serialize;

use super::Shell;
use crate::app::caller::Project;
use crate::app::{App, Caller, Pace, optional};
use crate::handover::SavedFrom;
use crate::render::sharing;
use crate::session::outcome::Synced;
use crate::system::git::remote;
use crate::system::store::Store;
use crate::system::{log, process};

#[derive(Args)]
pub struct SyncArgs {
    #[command(subcommand)]
    action: Option<SyncCommand>,
}

#[derive(Subcommand)]
enum SyncCommand {
    /// Join the store to a private git repository, and merge what each side has
    Init {
        /// Any URL or path that git can push to without asking for a password
        url: String,
    },
    /// Forget the remote. Handovers stay, here and there
    Leave,
    /// Never sync what this machine saves for this project
    Exclude,
    /// Sync this project's new saves again
    Include,
    #[command(hide = true)]
    Background,
    #[command(hide = true)]
    Web,
}

/// What `sync` prints.
#[derive(Serialize, JsonSchema)]
pub struct SyncOutput<'a> {
    /// Without its credentials.
    remote: &'a str,
    #[serde(flatten)]
    synced: &'a Synced,
}

pub(super) fn run(arguments: SyncArgs, project: Option<&Path>, shell: impl Fn() -> Result<Shell>) -> Result<()> {
    let detached = || -> Result<App> {
        process::leave_terminal();
        let store = Store::locate()?;
        log::to_file(&store);
        Ok(App::new(store, Pace::Request))
    };
    // A fetch in web mode writes to the user's repository, which keeps the user's own file modes.
    if !matches!(arguments.action, Some(SyncCommand::Web)) {
        process::keep_files_private();
    }
    match arguments.action {
        None => shell()?.sync(None)?,
        Some(SyncCommand::Init { url }) => shell()?.sync(Some(&url))?,
        Some(SyncCommand::Leave) => shell()?.leave()?,
        Some(SyncCommand::Exclude) => shell()?.exclude()?,
        Some(SyncCommand::Include) => shell()?.include()?,
        Some(SyncCommand::Background) => detached()?.sync_in_background(),
        Some(SyncCommand::Web) => {
            let caller = Caller::windowless(Project::resolve([project]), SavedFrom::Terminal);
            optional(detached()?.fetch_web_in_background(&caller));
        }
    }
    Ok(())
}

impl Shell {
    fn sync(&self, new_url: Option<&str>) -> Result<()> {
        let synced = match new_url {
            Some(url) => {
                let disclosure = sharing::disclosure(&remote::shown(url));
                if self.output.json {
                    eprintln!("{disclosure}")
                } else {
                    self.output.show((), || disclosure)?
                }
                self.app.join(url)?
            }
            None => self.app.sync()?,
        };
        let remote = self.app.remote()?.unwrap_or_default();
        let report = SyncOutput { remote: &remote, synced: &synced };
        self.output.show(report, || sharing::synced(&remote, &synced, &self.app.take_moved(&self.caller)))
    }

    fn exclude(&self) -> Result<()> {
        let place = self.app.exclude(&self.caller)?;
        self.output.show(serde_json::json!({ "excluded": place.root }), || sharing::excluded(&place))
    }

    fn include(&self) -> Result<()> {
        let ended = self.app.include(&self.caller)?;
        let roots: Vec<_> = ended.iter().map(|place| &place.root).collect();
        self.output.show(serde_json::json!({ "included": roots }), || sharing::included(&ended))
    }

    fn leave(&self) -> Result<()> {
        let remote = self.app.remote()?;
        let moved = self.app.take_moved(&self.caller);
        self.app.store.set_remote(None)?;
        self.output.show(serde_json::json!({ "left": remote }), || match &remote {
            Some(remote) => sharing::left(remote, &moved),
            None => "Sync was not set up.".into(),
        })
    }
}
