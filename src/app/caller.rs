//! Who is asking: their project, and their window and session if they have one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{App, variable};
use crate::agents::transcript;
use crate::handover::{Id, SavedFrom, Window};
use crate::refusal::Refusal;
use crate::session::Session;
use crate::system::git::Checkout;
use crate::system::{store, window};

/// The origin of a request.
#[derive(Clone, Debug)]
pub struct Caller {
    pub project: Project,
    pub window: Option<Window>,
    pub session_id: Option<String>,
    /// What is known of the session; the default if nothing is.
    pub session: Session,
    pub kind: SavedFrom,
    /// Whether the hook saw a subagent make the call.
    pub is_subagent: bool,
}

/// The folder that a request is about.
#[derive(Clone, Debug)]
pub enum Project {
    /// Named by the caller.
    Named(PathBuf),
    /// Wherever the process was started, which some clients leave at `/` or the home folder.
    Assumed(PathBuf),
}

impl Project {
    /// The first of `named` that is set, else `CLAUDE_PROJECT_DIR`, else the working directory.
    pub fn resolve<'a>(named: impl IntoIterator<Item = Option<&'a Path>>) -> Project {
        let is_usable = |path: &&Path| !path.as_os_str().is_empty() && !path.to_string_lossy().contains("${");
        let from_host = variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|path| is_usable(&path.as_path()));
        let assumed = from_host.unwrap_or_else(|| ".".into());
        match named.into_iter().flatten().find(is_usable) {
            Some(path) => Project::Named(store::expand_home(path)),
            None => Project::Assumed(assumed),
        }
    }

    pub fn checkout(&self) -> Result<Checkout> {
        let (Project::Named(folder) | Project::Assumed(folder)) = self;
        let checkout = Checkout::find(folder)?;
        let is_home =
            || dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok()).as_ref() == Some(&checkout.folder);
        let is_nowhere = || checkout.folder.parent().is_none() || (is_home() && !checkout.root.join(".git").exists());
        if matches!(self, Project::Assumed(_)) && is_nowhere() {
            bail!(Refusal::NoProject(checkout.folder));
        }
        Ok(checkout)
    }

    /// The checkout, for a request that can do without one. A folder that was named must still exist.
    pub fn checkout_if_any(&self) -> Result<Option<Checkout>> {
        match self {
            Project::Named(_) => self.checkout().map(Some),
            Project::Assumed(_) => Ok(self.checkout().ok()),
        }
    }
}

impl App {
    /// A command line's caller: a terminal, or the window whose shell tool runs it.
    pub fn terminal_caller(&self, project: Project) -> Caller {
        match claude_pid().and_then(window::find) {
            Some(window) => self.window_caller(project, window),
            None => Caller::windowless(project, SavedFrom::Terminal),
        }
    }

    /// A server's caller: its parent, if the hook has seen that process as a window.
    ///
    /// Other clients do not tell their sessions apart, so `last_loaded`, the server's last load, stands in.
    pub fn server_caller(&self, project: Project, last_loaded: Option<Id>) -> Caller {
        match window::parent_pid().and_then(window::find).filter(|window| self.store.window(window).is_some()) {
            Some(window) => self.window_caller(project, window).moved(),
            None => {
                let mut caller = Caller::windowless(project, SavedFrom::Attended);
                caller.session.loaded = last_loaded;
                caller
            }
        }
    }

    fn window_caller(&self, project: Project, window: Window) -> Caller {
        let state = self.store.window(&window);
        let headless = state.as_ref().map_or_else(is_headless, |state| state.headless);
        let session_id = state.map(|state| state.session);
        Caller {
            session: session_id.as_deref().and_then(|id| self.store.session(id)).unwrap_or_default(),
            session_id,
            window: Some(window),
            ..Caller::windowless(project, if headless { SavedFrom::Headless } else { SavedFrom::Attended })
        }
    }
}

impl Caller {
    /// A server stays where it was started, so one that was not told of a project follows its session.
    fn moved(self) -> Caller {
        let transcript = self.session.transcript.as_deref().filter(|_| matches!(self.project, Project::Assumed(_)));
        match transcript.and_then(|path| transcript::moved_to(path, &self.session.folder)) {
            Some(folder) => Caller { project: Project::Assumed(folder), ..self },
            None => self,
        }
    }

    pub fn windowless(project: Project, kind: SavedFrom) -> Caller {
        Caller { project, window: None, session_id: None, session: Session::default(), kind, is_subagent: false }
    }
}

/// The Claude Code process that this one descends from, as it tells hooks and its shell tool.
pub fn claude_pid() -> Option<u32> {
    variable("CLAUDE_PID")?.parse().ok()
}

/// Whether nobody is watching the session. VS Code's sessions say so wrongly.
pub fn is_headless() -> bool {
    variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("0")
        && variable("CLAUDE_CODE_ENTRYPOINT").as_deref() != Some("claude-vscode")
}
