//! What a note claims.

mod extract;

use crate::audit::{Kind, runs};

pub use extract::extract;

/// One checkable statement of a note.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// Counted from 1.
    pub line: usize,
    /// What a report calls it.
    pub subject: String,
    pub force: Force,
    pub assertion: Assertion,
}

/// How firmly the wording commits the note, which limits what contrary evidence can do. Firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Force {
    /// Said outright of this project: it can be refuted.
    Stated,
    /// Implied, or open to another reading: a warning at most.
    Implied,
    /// May be about another place or time: unchecked unless it holds.
    Loose,
    /// May be no claim at all: left out unless it holds.
    Possible,
    /// No claim, as in a plan. The file is only watched for drift.
    Named,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assertion {
    File {
        path: String,
        state: FileState,
    },
    Symbol {
        name: String,
        file: Option<String>,
        present: bool,
    },
    Config {
        key: String,
        file: Option<String>,
        present: bool,
    },
    /// `wording` is the text around the id, which may quote the commit's subject.
    Commit {
        id: String,
        place: Place,
        wording: String,
    },
    Branch {
        name: String,
        state: BranchState,
    },
    Pushed {
        what: Revision,
        to: Option<String>,
        pushed: bool,
    },
    /// `what` has `count` commits that `of`, or else its upstream, lacks.
    Ahead {
        what: Revision,
        of: Option<String>,
        count: usize,
    },
    Merged {
        what: Revision,
        into: Option<String>,
        merged: bool,
    },
    Clean(Tree),
    Command(runs::RunClaim),
    Image {
        name: String,
        present: bool,
    },
    Container {
        name: String,
        state: ContainerState,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileState {
    Exists,
    /// The session made or changed it.
    Written,
    Absent,
    HasLine(usize),
    /// It is about this many lines long.
    Length(usize),
    Committed,
    Uncommitted,
    Untracked,
    Staged,
    ChangedIn(String),
}

/// Where a commit is said to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Anywhere,
    Head,
    On(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchState {
    Current,
    /// The work is on it, which most often makes it the current one.
    Home,
    Exists,
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Revision {
    Head,
    Branch(String),
    Commit(String),
}

/// What is said of the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tree {
    Clean,
    /// The work is committed, which leaves room for stray untracked files.
    Committed,
    Dirty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainerState {
    Exists,
    Running,
    Stopped,
    Absent,
}

impl Assertion {
    pub fn kind(&self) -> Kind {
        match self {
            Assertion::File { .. } => Kind::File,
            Assertion::Symbol { .. } => Kind::Symbol,
            Assertion::Config { .. } => Kind::Config,
            Assertion::Commit { .. } => Kind::Commit,
            Assertion::Branch { .. } => Kind::Branch,
            Assertion::Pushed { .. } | Assertion::Ahead { .. } => Kind::Pushed,
            Assertion::Merged { .. } => Kind::Merged,
            Assertion::Clean(_) => Kind::Clean,
            Assertion::Command(_) => Kind::Command,
            Assertion::Image { .. } => Kind::Image,
            Assertion::Container { .. } => Kind::Container,
        }
    }

    /// The file that it names, as written.
    pub fn path(&self) -> Option<&str> {
        match self {
            Assertion::File { path, .. } => Some(path),
            Assertion::Symbol { file, .. } | Assertion::Config { file, .. } => file.as_deref(),
            _ => None,
        }
    }

    /// Whether `git status` is its evidence.
    pub fn needs_status(&self) -> bool {
        use FileState::{Committed, Staged, Uncommitted, Untracked};
        matches!(
            self,
            Assertion::Clean(_) | Assertion::File { state: Committed | Uncommitted | Untracked | Staged, .. }
        )
    }

    /// Whether it says that work has yet to be committed or pushed.
    pub fn is_pending(&self) -> bool {
        use FileState::{Staged, Uncommitted, Untracked};
        matches!(
            self,
            Assertion::Clean(Tree::Dirty)
                | Assertion::File { state: Uncommitted | Untracked | Staged, .. }
                | Assertion::Pushed { pushed: false, .. }
                | Assertion::Ahead { count: 1.., .. }
        )
    }

    /// Whether ordinary work soon makes it untrue, so that an old note cannot be blamed for it.
    pub fn is_fleeting(&self) -> bool {
        self.needs_status()
            || matches!(self.kind(), Kind::Branch | Kind::Pushed | Kind::Merged | Kind::Container | Kind::Image)
    }
}
