//! Who is asking: their project, and their window and session if they have one.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};

use super::{App, variable};
use crate::agents::claude::profile::{is_headless, told_pid};
use crate::agents::hook::{HookEvent, Hooks, Loads};
use crate::agents::profile::{Conversation, Identity, Profile};
use crate::agents::transcript;
use crate::handover::{Card, Id, SavedFrom, Window};
use crate::refusal::Refusal;
use crate::session::Session;
use crate::system::git::Checkout;
use crate::system::{ancestry, store, window};

/// The origin of a request.
#[derive(Clone, Debug)]
pub struct Caller {
    pub project: Project,
    pub window: Option<Window>,
    pub session_id: Option<String>,
    /// What is known of the session; the default if nothing is.
    pub session: Session,
    pub kind: SavedFrom,
    /// Whether the hook or the client says that a subagent made the call.
    pub is_subagent: bool,
    pub delivery: Delivery,
}

/// What becomes of a handover that is sent to a caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It may not reach the model, so none is sent.
    Never,
    /// It is archived once it has been written.
    AtOnce,
    /// One that comes unasked is the window's, and waits until the model has answered.
    Held,
}

/// The folder that a request is about.
#[derive(Clone, Debug)]
pub enum Project {
    /// Named by the caller.
    Named(PathBuf),
    /// Wherever the process was started, which some clients leave at `/` or the home folder.
    Assumed(PathBuf),
    /// The client starts the server in a folder that says nothing of the session.
    Untold,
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
        let (Project::Named(folder) | Project::Assumed(folder)) = self else { bail!(Refusal::ProjectUntold) };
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
            Project::Assumed(_) | Project::Untold => Ok(self.checkout().ok()),
        }
    }
}

impl App {
    /// A command line's caller: a terminal, or the window whose shell tool runs it.
    pub fn terminal_caller(&self, project: Project) -> Caller {
        match told_pid().and_then(window::find) {
            Some(window) => self.window_caller(project, window),
            None => Caller::windowless(project, SavedFrom::Terminal),
        }
    }

    /// A hook's caller: the session that `event` is about.
    pub fn hook_caller(&self, client: &Profile, hooks: &Hooks, event: &HookEvent) -> Caller {
        let (id, folder) = (event.session(), event.folder());
        let window = (hooks.window)().and_then(window::find);
        let known = self.store.session(id).unwrap_or_default();
        let previous = match window.as_ref().and_then(|window| self.store.window(window)) {
            Some(state) if state.session == id => known.previous.clone(),
            state => state.map(|state| state.session),
        };
        let transcript = event.transcript_path.clone().or_else(|| (client.transcript)(id));
        let process = (!hooks.tells_of_errors).then(ancestry::launcher).flatten().and_then(window::find);
        let kind = if (hooks.is_headless)() { SavedFrom::Headless } else { SavedFrom::Attended };
        Caller {
            delivery: match hooks.loads {
                Loads::Never => Delivery::Never,
                _ if window.is_some() && hooks.tells_of_answers => Delivery::Held,
                _ => Delivery::AtOnce,
            },
            session: Session { window: window.clone(), process, previous, folder: folder.clone(), transcript, ..known },
            session_id: Some(id.to_owned()),
            window,
            ..Caller::windowless(Project::Named(folder), kind)
        }
    }

    /// A server's caller: the session that the call names, else that of the window which started the server.
    ///
    /// `last_loaded` is the server's last load for which it knew neither. It stands in for the session's.
    pub fn server_caller(
        &self,
        project: Project,
        client: &Profile,
        named: Option<Conversation>,
        last_loaded: Option<Id>,
    ) -> Caller {
        let mut caller = match (named, client.identity) {
            (Some(conversation), _) => self.named_caller(project, client, conversation),
            (None, Identity::Window(pids)) if let Some(window) = self.known_window(pids()) => {
                self.window_caller(project, window).moved()
            }
            (None, _) => Caller::windowless(project, SavedFrom::Attended),
        };
        caller.window.iter().for_each(|window| self.store.attend(window));
        caller.session.loaded = caller.session.loaded.or(last_loaded);
        if matches!(caller.project, Project::Assumed(_)) {
            let folder = Some(&caller.session.folder).filter(|folder| !folder.as_os_str().is_empty());
            match folder.filter(|_| matches!(client.identity, Identity::Stamped)) {
                Some(folder) => caller.project = Project::Assumed(folder.clone()),
                None if !client.starts_in_project => caller.project = Project::Untold,
                None => {}
            }
        }
        caller
    }

    /// The mod's caller: its window's session, in the folder where that works.
    pub fn mod_caller(&self, window: Window) -> Caller {
        let caller = self.window_caller(Project::Untold, window);
        Caller { project: Project::Assumed(caller.session.folder.clone()), ..caller }.moved()
    }

    /// The first of these processes that the hook has seen as a window.
    pub fn known_window(&self, pids: Vec<u32>) -> Option<Window> {
        pids.into_iter().filter_map(window::find).find(|window| self.store.window(window).is_some())
    }

    fn named_caller(
        &self,
        project: Project,
        client: &Profile,
        Conversation { id, is_subagent }: Conversation,
    ) -> Caller {
        let mut session = self.store.session(&id).unwrap_or_default();
        session.transcript = session.transcript.or_else(|| (client.transcript)(&id));
        Caller {
            window: session.window.clone().filter(window::is_open),
            session,
            session_id: Some(id),
            is_subagent,
            ..Caller::windowless(project, SavedFrom::Attended)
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

    /// Whether `card` is its window's, or with no window its session's last save, which nobody else has taken.
    pub fn owns(&self, card: &Card) -> bool {
        match &self.window {
            Some(window) => card.is_owned_by(window),
            None => card.owner.is_none() && self.session.saved.as_ref() == Some(&card.id),
        }
    }

    /// Waits up to `lag` for the transcript to be written, so that a command which has just ended is in it.
    pub fn await_transcript(&self, lag: Duration) {
        let Some(path) = &self.session.transcript else { return };
        let (asked, start) = (SystemTime::now(), Instant::now());
        while start.elapsed() < lag && transcript::modified(path).is_none_or(|written| written < asked) {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn windowless(project: Project, kind: SavedFrom) -> Caller {
        Caller {
            project,
            window: None,
            session_id: None,
            session: Session::default(),
            kind,
            is_subagent: false,
            delivery: Delivery::AtOnce,
        }
    }
}
