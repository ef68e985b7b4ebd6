//! The errors that a caller can act on. Any other is a plain message.

use std::fmt;
use std::path::PathBuf;

/// Why a request was not carried out. It travels inside an `anyhow::Error`.
#[derive(Debug)]
pub enum Refusal {
    NoProject(PathBuf),
    ProjectUntold,
    EmptyNote,
    NoteTooLarge,
    /// Each holds the name, and a table of the handovers to choose from.
    UnknownName(String, String),
    AmbiguousName(String, String),
    AmbiguousSlot(String, String),
    NothingToRescue(PathBuf),
    NoRemote,
    UnknownWindow(u32),
    /// A window that an editor cannot reach.
    NotListening,
    /// The lock that another process holds.
    Busy(PathBuf),
}

/// How a request came, which decides how a hint spells an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    CommandLine,
    Tool,
}

impl Refusal {
    /// Its name in `--json`.
    pub fn kind(&self) -> &'static str {
        match self {
            Refusal::NoProject(_) | Refusal::ProjectUntold => "no_project",
            Refusal::EmptyNote => "empty_note",
            Refusal::NoteTooLarge => "note_too_large",
            Refusal::UnknownName(..) => "unknown_name",
            Refusal::AmbiguousName(..) | Refusal::AmbiguousSlot(..) => "ambiguous_name",
            Refusal::NothingToRescue(_) => "nothing_to_rescue",
            Refusal::NoRemote => "no_remote",
            Refusal::UnknownWindow(_) => "unknown_window",
            Refusal::NotListening => "not_listening",
            Refusal::Busy(_) => "busy",
        }
    }

    /// What to try.
    pub fn hint(&self, interface: Interface) -> Option<String> {
        Some(match self {
            Refusal::NoProject(_) | Refusal::ProjectUntold if interface == Interface::Tool => {
                "Give `project`: the project's folder, as an absolute path".into()
            }
            Refusal::NoProject(_) | Refusal::ProjectUntold => "Name the project's folder with --project".into(),
            Refusal::EmptyNote => "Give its text, in Markdown".into(),
            Refusal::NoteTooLarge => "About 40 lines are enough".into(),
            Refusal::UnknownName(_, table) => format!("Give a slot, an id or an exact title.\n{table}"),
            Refusal::AmbiguousName(_, table) | Refusal::AmbiguousSlot(_, table) => format!("Give an id.\n{table}"),
            Refusal::NothingToRescue(_) => "For any other session, run `clear-resume rescue --transcript FILE`".into(),
            Refusal::UnknownWindow(_) => "`clear-resume status` lists them".into(),
            Refusal::NotListening => "Type /clear-resume:handover there".into(),
            Refusal::NoRemote => "Run `clear-resume sync init URL`".into(),
            Refusal::Busy(_) => return None,
        })
    }
}

/// The cause alone.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::NoProject(folder) => write!(f, "{} is not a project", folder.display()),
            Refusal::ProjectUntold => f.write_str("this client does not say which project a call is about"),
            Refusal::EmptyNote => f.write_str("the note is empty"),
            Refusal::NoteTooLarge => f.write_str("the note is too large: the limit is 256 KiB"),
            Refusal::UnknownName(name, _) => write!(f, "no handover is named \"{name}\""),
            Refusal::AmbiguousName(name, _) => write!(f, "several are titled \"{name}\""),
            Refusal::AmbiguousSlot(slot, _) => write!(f, "{slot} is ambiguous: it was given to more than one handover"),
            Refusal::NothingToRescue(root) => {
                write!(f, "there is nothing to rescue: no session in {} has ended or met an API error", root.display())
            }
            Refusal::UnknownWindow(pid) => write!(f, "no open window has the process id {pid}"),
            Refusal::NotListening => f.write_str("that window was started outside VS Code, or does not run the mod"),
            Refusal::NoRemote => f.write_str("sync is not set up"),
            Refusal::Busy(lock) => write!(f, "the store is busy: another process holds {}", lock.display()),
        }
    }
}

impl std::error::Error for Refusal {}

/// The causes of `error`, then its hint if it has one.
pub fn explain(error: &anyhow::Error, interface: Interface) -> String {
    let hint = error.downcast_ref::<Refusal>().and_then(|refusal| refusal.hint(interface));
    format!("{error:#}{}", hint.map(|hint| format!(". {hint}")).unwrap_or_default())
}
