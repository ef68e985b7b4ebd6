//! The hidden `relay` command, which answers `plugin/hooks/relay.ts` with one JSON object.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Subcommand;
use serde::Serialize;

use super::Shell;
use crate::agents::claude;
use crate::config::Idle;
use crate::handover::Window;
use crate::session::relay::RelayStep;
use crate::system::{ancestry, window};

const CONTINUE: &str =
    "[clear-resume] Continue from the handover's next action. When the task is finished, say so and save nothing.";
const HAND_OVER: &str = "[clear-resume] The user asks for a handover now. Call `save_handover` and end your turn.";

/// What the mod reports.
#[derive(Subcommand)]
pub enum RelayCommand {
    /// The mod has been loaded
    Started,
    /// The file that it watches has changed
    Changed,
    /// Show the window's count, after setting it if one is given
    Count { relay: Option<String> },
    /// A turn ended normally
    Answered,
    /// A turn was interrupted, or failed
    CutShort,
}

#[derive(Default, Serialize)]
struct Orders {
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    say: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<PathBuf>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    idle: bool,
}

impl Shell {
    pub fn relay(&self, report: RelayCommand) -> Result<()> {
        let orders = self.relay_orders(report).unwrap_or_else(|error| Orders {
            say: Some(format!("The relay did nothing: {error:#}.")),
            ..Orders::default()
        });
        println!("{}", serde_json::to_string(&orders)?);
        Ok(())
    }

    /// A mod's child gets no CLAUDE_PID of its own, though it may inherit an outer client's.
    pub(super) fn mods_window(&self) -> Result<Window> {
        let known = self.app.known_window(claude::profile::ancestors());
        known.or_else(|| window::find(ancestry::parent()?)).context("its window is unknown")
    }

    fn relay_orders(&self, report: RelayCommand) -> Result<Orders> {
        let (app, configured, window) = (&self.app, self.app.settings.relay, self.mods_window()?);
        let (mut watch, mut request) = (None, None);
        let step = match &report {
            RelayCommand::Started => {
                watch = app.greet_mod(&window, claude::profile::is_in_editor())?;
                None
            }
            RelayCommand::Changed => {
                request = app.take_handover_request(&window)?.then_some(HAND_OVER);
                None
            }
            RelayCommand::Count { relay } => {
                if let Some(relay) = relay.as_deref().map(str::trim).filter(|relay| !relay.is_empty()) {
                    app.set_relay(&window, relay.to_lowercase().parse().map_err(|expected: &str| anyhow!(expected))?)?;
                }
                None
            }
            RelayCommand::Answered => app.relay_step(&window, true)?,
            RelayCommand::CutShort => app.relay_step(&window, false)?,
        };
        let state = app.relay_state(&window);
        let count = state.describe(configured);
        Ok(Orders {
            status: state.is_on(configured).then(|| format!("relay: {count}")),
            say: match report {
                RelayCommand::Count { .. } => Some(format!("Relay: {count}.")),
                _ => step
                    .and_then(why_it_stops)
                    .map(|why| format!("The relay stops here: {why}. /clear loads the handover.")),
            },
            prompt: (step == Some(RelayStep::Clear)).then_some(CONTINUE),
            request,
            watch,
            idle: app.idle_mode(&window) != Idle::Off,
        })
    }
}

fn why_it_stops(step: RelayStep) -> Option<&'static str> {
    match step {
        RelayStep::Clear | RelayStep::Off => None,
        RelayStep::AuditFailed => Some("the handover failed its audit"),
        RelayStep::OutOfClears => Some("this window has used its clears (/relay N gives it more)"),
        RelayStep::Stalled => Some("two sessions in a row made no commit and changed no file"),
    }
}
