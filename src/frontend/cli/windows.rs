//! `status` and `window`: the open Claude Code windows, for a person or an editor.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use schemars::JsonSchema;
use serde::Serialize;

use super::Shell;
use crate::app::windows::{OpenWindow, WindowRequest};
use crate::config::{Idle, Relay};
use crate::handover::Id;
use crate::session::controls::NudgeChoice;
use crate::text;

#[derive(Args)]
pub struct WindowArgs {
    /// Its process id, as `status` shows it
    pid: u32,
    /// The context size at which to ask for a save, such as 120k, or off
    #[arg(long, value_name = "SIZE")]
    nudge: Option<NudgeChoice>,
    /// A fresh count of clears, unlimited, or off
    #[arg(long, value_name = "COUNT")]
    relay: Option<Relay>,
    /// What to do before the prompt cache lapses: off, notify, save or clear
    #[arg(long, value_name = "MODE")]
    idle: Option<Idle>,
    /// Ask for a handover as soon as the session is free. Only for a window inside VS Code
    #[arg(long)]
    hand_over: bool,
}

/// What `status` prints.
#[derive(Serialize, JsonSchema)]
pub struct StatusOutput<'a> {
    /// The most recently active first.
    windows: Vec<WindowOutput<'a>>,
    watch: Watched,
}

/// Folders whose modification time moves with each change. They may not exist yet, and what they hold is private.
#[derive(Serialize, JsonSchema)]
struct Watched {
    handovers: Vec<PathBuf>,
    windows: Vec<PathBuf>,
}

/// An open Claude Code window, as `window` prints it.
#[derive(Serialize, JsonSchema)]
struct WindowOutput<'a> {
    pid: u32,
    /// The processes that it descends from, nearest first.
    ancestors: &'a [u32],
    /// The launch folder.
    project: &'a Path,
    /// Null until the session's first answer.
    context_tokens: Option<u64>,
    /// Whether the nudge is on.
    nudge: bool,
    nudge_at: u64,
    /// `off`, `unlimited`, or the number of clears allowed.
    relay: String,
    /// How many of them have been used.
    clears: u32,
    idle: Idle,
    /// The handover that the session last loaded.
    loaded: Option<&'a Id>,
}

impl<'a> WindowOutput<'a> {
    fn of(window: &'a OpenWindow) -> Self {
        WindowOutput {
            pid: window.pid,
            ancestors: &window.ancestors,
            project: &window.folder,
            context_tokens: window.context_tokens,
            nudge: window.dials.nudge,
            nudge_at: window.dials.nudge_at,
            relay: window.dials.relay.to_string(),
            clears: window.clears,
            idle: window.dials.idle,
            loaded: window.loaded.as_ref(),
        }
    }
}

impl Shell {
    pub(super) fn status(&self) -> Result<()> {
        let (open, store) = (self.app.open_windows()?, &self.app.store);
        let watch = Watched { handovers: store.handovers_watched(), windows: vec![store.windows_watched(None)] };
        self.output.show(StatusOutput { windows: open.iter().map(WindowOutput::of).collect(), watch }, || {
            let lines: String = open.iter().map(describe).collect();
            if lines.is_empty() { "No Claude Code window with the plugin is open.".into() } else { lines }
        })
    }

    pub(super) fn window(&self, WindowArgs { pid, nudge, relay, idle, hand_over }: WindowArgs) -> Result<()> {
        let window = self.app.steer(pid, WindowRequest { nudge, relay, idle, hand_over })?;
        let asked = if hand_over { "It will save a handover once it is free." } else { "" };
        self.output.show(WindowOutput::of(&window), || describe(&window) + asked)
    }
}

fn describe(OpenWindow { pid, folder, context_tokens, dials, clears, .. }: &OpenWindow) -> String {
    let folder = text::line(&folder.to_string_lossy(), 300);
    let context = context_tokens.map_or("empty".into(), |tokens| format!("{}k", tokens / 1000));
    let nudge = if dials.nudge { format!("at {}k", dials.nudge_at / 1000) } else { "off".into() };
    let relay = if dials.relay == Relay::Off { "off".into() } else { format!("{clears} of {} used", dials.relay) };
    format!("Window {pid} in {folder}\n  context {context}, nudge {nudge}, relay {relay}, idle {}\n", dials.idle)
}
