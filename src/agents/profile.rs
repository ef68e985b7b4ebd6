//! What there is to know of a client. Each client's folder fills one in.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

use super::config::Edition;
use super::hook::Hooks;
use super::limit::Limit;
use crate::system::host::Host;

/// The `_meta` of a tool call.
pub type CallMeta = Map<String, Value>;

pub struct Profile {
    /// As people write it.
    pub name: &'static str,
    /// A part of the name that it gives an MCP server, in lower case.
    pub mark: Option<&'static str>,
    /// The most of a tool's reply that reaches the model whole.
    pub tool_limit: fn(&CallMeta) -> Limit,
    pub identity: Identity,
    /// Whether the folder in which it starts the server is that of the calling session.
    pub starts_in_project: bool,
    /// The transcript of the session with this id, where no hook has named it.
    pub transcript: fn(&str) -> Option<PathBuf>,
    /// How long what a session did may take to reach its transcript.
    pub transcript_lag: Duration,
    pub hooks: Option<&'static Hooks>,
    /// Where `install` writes. The usual edition comes first.
    pub editions: fn(&Host) -> Vec<Edition>,
    /// What only the user can see to, after an install.
    pub condition: Option<&'static str>,
}

/// How the server learns which session a call comes from.
#[derive(Clone, Copy)]
pub enum Identity {
    /// The hook records each window's session. The window is one of these processes, nearest first.
    Window(fn() -> Vec<u32>),
    /// The client says so.
    Told(fn(&CallMeta) -> Option<Conversation>),
    /// The hook adds it to the call's arguments.
    Stamped,
}

/// The session that makes a call.
pub struct Conversation {
    pub id: String,
    pub is_subagent: bool,
}

impl Profile {
    /// What is assumed of a client that we have not run.
    pub const UNKNOWN: Profile = Profile {
        name: "another client",
        mark: None,
        tool_limit: |_| Limit::TOOL,
        identity: Identity::Window(crate::system::ancestry::up_to_launcher),
        starts_in_project: true,
        transcript: |_| None,
        transcript_lag: Duration::ZERO,
        hooks: None,
        editions: |_| Vec::new(),
        condition: None,
    };
}

/// `id`, if it is safe as a part of a path.
pub fn file_name(id: &str) -> Option<&str> {
    Some(id).filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)))
}
