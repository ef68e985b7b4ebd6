//! The open windows as seen from outside, and what an editor may set or ask of one.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{App, Caller};
use crate::agents::transcript;
use crate::config::{Idle, Relay};
use crate::handover::{Id, Window};
use crate::refusal::Refusal;
use crate::session::controls::{Controls, Dials, NudgeChoice};
use crate::session::relay::RelayState;
use crate::session::{Nudged, WindowState};
use crate::system::{ancestry, window};

/// A window and the session in it.
#[derive(Clone, Debug)]
pub struct OpenWindow {
    pub pid: u32,
    /// The processes that it descends from, nearest first.
    pub ancestors: Vec<u32>,
    pub folder: PathBuf,
    pub context_tokens: Option<u64>,
    /// The settings in force there.
    pub dials: Dials,
    pub clears: u32,
    pub loaded: Option<Id>,
    pub controls: Controls,
}

/// What to change in a window.
#[derive(Clone, Copy, Debug)]
pub struct WindowRequest {
    pub nudge: Option<NudgeChoice>,
    pub relay: Option<Relay>,
    pub idle: Option<Idle>,
    pub hand_over: bool,
}

impl App {
    /// Records the settings that the hooks of the caller's window are given.
    pub fn note_settings(&self, caller: &Caller) -> Result<()> {
        let Some(window) = &caller.window else { return Ok(()) };
        self.store.update_window(window, |state| state.controls.configured = Some(Dials::of(&self.settings)))
    }

    /// The attended windows of Claude Code, the most recently active first.
    pub fn open_windows(&self) -> Result<Vec<OpenWindow>> {
        let mut windows = self.store.open_windows()?;
        windows.retain(|(_, state)| !state.headless && state.controls.configured.is_some());
        windows.sort_by_cached_key(|(_, state)| {
            let transcript = self.store.session(&state.session).and_then(|session| session.transcript);
            Reverse(transcript.and_then(|path| path.metadata().ok()?.modified().ok()))
        });
        Ok(windows.iter().map(|(window, state)| self.describe_window(window, state)).collect())
    }

    pub fn steer(&self, pid: u32, request: WindowRequest) -> Result<OpenWindow> {
        let known = window::find(pid).and_then(|window| Some((self.store.window(&window)?, window)));
        let Some((before, window)) = known else { bail!(Refusal::UnknownWindow(pid)) };
        ensure!(!request.hand_over || before.controls.mod_listens == Some(true), Refusal::NotListening);
        let state = self.store.update_window(&window, |state| {
            let controls = &mut state.controls;
            (controls.nudge, controls.idle) = (request.nudge.or(controls.nudge), request.idle.or(controls.idle));
            controls.wants_handover |= request.hand_over;
            state.relay = request.relay.map_or(state.relay, RelayState::chosen);
            state.clone()
        })?;
        if request.nudge.is_some() {
            self.store.update_session(&state.session, |session| session.nudged = Nudged::No)?;
        }
        Ok(self.describe_window(&window, &state))
    }

    /// Notes that the window runs the mod. Returns the file whose changes the mod is to report, if it `listens`.
    pub fn greet_mod(&self, window: &Window, listens: bool) -> Result<Option<PathBuf>> {
        self.store.update_window(window, |state| state.controls.mod_listens = Some(listens))?;
        Ok(listens.then(|| self.store.windows_watched(Some(window))))
    }

    /// Whether a handover has been asked for from outside. It says so once.
    pub fn take_handover_request(&self, window: &Window) -> Result<bool> {
        self.store.update_window(window, |state| std::mem::take(&mut state.controls.wants_handover))
    }

    fn describe_window(&self, window: &Window, state: &WindowState) -> OpenWindow {
        let (session, controls) = (self.store.session(&state.session).unwrap_or_default(), state.controls);
        let dials = controls.over(controls.configured.unwrap_or(Dials::of(&self.settings)));
        OpenWindow {
            pid: window.pid,
            ancestors: ancestry::of(window.pid),
            context_tokens: session.transcript.as_deref().and_then(transcript::usage).map(|usage| usage.tokens),
            dials: Dials {
                nudge_at: dials.nudge_at.min(controls.nudge_cap.unwrap_or(u64::MAX)),
                relay: state.relay.limit(dials.relay),
                ..dials
            },
            clears: state.relay.clears(),
            folder: session.folder,
            loaded: session.loaded,
            controls,
        }
    }
}
