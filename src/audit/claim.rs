//! What a note claims: each claim is an assertion, and the stance with which the note makes it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::rivals::Product;
use super::runs::RunClaim;
use super::{Kind, likeness, source};

/// One checkable statement of a note.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim {
    /// Counted from 1.
    pub line: usize,
    /// The heading or list item that it comes under. Claims of one group are weighed together.
    pub group: Option<usize>,
    /// What a report calls it.
    pub subject: String,
    pub stance: Stance,
    /// The rule that read it, and the one that lowered its stance, if any.
    pub rule: Cow<'static, str>,
    pub softened_by: Cow<'static, str>,
    pub assertion: Assertion,
    /// Whether another line plans or denies what it names, which excuses its absence and nothing else.
    pub is_excused: bool,
    pub beside: Beside,
}

/// A shorter line of code could stand anywhere.
pub const SHORTEST_QUOTE: usize = 20;

/// What the note gives with a file, a place in it or a type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Beside {
    /// Whether the claim stands as a label does, or as a type does after its member.
    pub is_topic: bool,
    /// Whether the note speaks of something in it, and not of the file or the type itself.
    pub is_container: bool,
    pub symbols: Vec<String>,
    /// Longer pieces of code.
    pub quotes: Vec<String>,
}

/// How firmly the wording commits the note, which limits what contrary evidence can do. Weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Stance {
    /// A doubt, a condition or hearsay: no claim. A file is only watched for drift.
    Aside,
    /// Still to be done: no claim either.
    Planned,
    /// Said in passing: left out unless it holds.
    Passing,
    /// It may be about another place or time: unchecked unless it holds.
    Unsure,
    /// Named in a plan or a sketch, with no word of making it: a warning only where the names around it hold.
    Presumed,
    /// Open to another reading: a warning at most.
    Implied,
    /// Said outright of this project: it can be refuted.
    #[default]
    Stated,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Assertion {
    File {
        path: String,
        state: FileState,
    },
    Name(Name),
    Value {
        name: String,
        value: String,
        home: Option<String>,
        is_default: bool,
    },
    /// A number in prose, such as `30s`, with the words around it.
    Amount {
        text: String,
        sentence: String,
    },
    /// It is vague if nothing but its place in a list suggests a package.
    Dependency {
        name: String,
        version: Option<String>,
        is_there: bool,
        is_vague: bool,
    },
    Script {
        runner: String,
        name: String,
    },
    Tag {
        name: String,
    },
    Commit {
        id: String,
        place: Whereabouts,
        title: Title,
    },
    /// A commit that is given by its subject alone.
    Subject {
        text: String,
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
    Command(RunClaim),
    Image {
        name: String,
        present: bool,
    },
    Container {
        name: String,
        state: ContainerState,
    },
}

/// A name to look for in the code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub sort: Sort,
    pub home: Home,
    /// The first and last line that it is said to be at.
    pub lines: Option<(usize, usize)>,
    /// Whether it could as well be a product's name or a plain word.
    pub is_vague: bool,
    /// Whether the note says that it was written here, or calls it a function or the like.
    pub is_made: bool,
    pub is_there: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sort {
    Symbol,
    /// Of a file of settings.
    Key,
    Variable,
    Flag,
    Route,
    Colour,
    Port,
}

/// Where a name is said to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Home {
    Anywhere,
    /// This file is named near it, and is only the first place to look.
    Beside(String),
    In(String),
    /// It is a member of this type, or a flag of this program.
    Of(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FileState {
    Exists,
    /// The session made or changed it.
    Written,
    Absent,
    HasLines((usize, usize)),
    /// It is about this many lines long.
    Length(usize),
    Committed,
    Uncommitted,
    Untracked,
    Staged,
    ChangedIn(String),
}

/// The text after a commit's id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Title {
    pub text: String,
    /// Whether quotes or a log's layout give it as the commit's subject. Otherwise it may describe the commit.
    pub is_quoted: bool,
}

/// Where a commit is said to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Whereabouts {
    Anywhere,
    Head,
    On(String),
    /// In the repository at this path, beside the project.
    Repository(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BranchState {
    Current,
    /// It follows the label "Branch" where that may mean another than the current one.
    Labelled,
    Exists,
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Revision {
    Head,
    Branch(String),
    Commit(String),
}

/// What is said of the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tree {
    Clean,
    /// The work is committed, which leaves room for stray untracked files.
    Committed,
    Dirty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ContainerState {
    Running,
    Stopped,
    Absent,
}

impl Claim {
    pub fn new(line: usize, group: Option<usize>, rule: &'static str, stance: Stance, assertion: Assertion) -> Claim {
        let revision = |what: &Revision| match what {
            Revision::Head => "HEAD".to_owned(),
            Revision::Branch(name) | Revision::Commit(name) => name.clone(),
        };
        let not = |holds: bool| if holds { "" } else { "not " };
        let subject = match &assertion {
            Assertion::File { path, state: FileState::HasLines((first, last)) } if first == last => {
                format!("{path}:{first}")
            }
            Assertion::File { path, state: FileState::HasLines((first, last)) } => format!("{path}:{first}-{last}"),
            Assertion::Value { name, value, .. } => format!("{name} = {value}"),
            Assertion::Dependency { name, version: Some(version), .. } => {
                format!("{name} {}", version.trim_start_matches(['=', '>', '^', '~']))
            }
            Assertion::File { path: name, .. }
            | Assertion::Name(Name { text: name, .. })
            | Assertion::Amount { text: name, .. }
            | Assertion::Dependency { name, .. }
            | Assertion::Script { name, .. }
            | Assertion::Tag { name }
            | Assertion::Commit { id: name, .. }
            | Assertion::Subject { text: name }
            | Assertion::Branch { name, .. }
            | Assertion::Image { name, .. }
            | Assertion::Container { name, .. } => name.clone(),
            Assertion::Pushed { what, pushed, .. } => format!("{} is {}pushed", revision(what), not(*pushed)),
            Assertion::Ahead { what, count, .. } => format!("{} is {count} ahead", revision(what)),
            Assertion::Merged { what, merged, .. } => format!("{} is {}merged", revision(what), not(*merged)),
            Assertion::Clean(Tree::Clean) => "the working tree is clean".into(),
            Assertion::Clean(tree) => format!("{}everything is committed", not(*tree == Tree::Committed)),
            Assertion::Command(_) => String::new(),
        };
        Claim {
            line,
            group,
            subject,
            stance,
            rule: rule.into(),
            softened_by: "".into(),
            assertion,
            is_excused: false,
            beside: Beside::default(),
        }
    }

    /// The symbol that it names, if it has words enough to be found in one place.
    pub fn symbol(&self) -> Option<String> {
        let Assertion::Name(name @ Name { is_there: true, .. }) = &self.assertion else { return None };
        let word = source::last_part(&name.text);
        let is_telling = (likeness::parts(word).len() > 1 || word.contains('_')) && Product::called(word).is_none();
        (is_telling && matches!(name.sort, Sort::Symbol | Sort::Variable | Sort::Flag)).then(|| word.to_owned())
    }

    /// Whether it is looked up. Even a doubt or a denial may misspell the name of something that is there.
    pub fn is_looked_up(&self) -> bool {
        let is_name =
            matches!(self.assertion, Assertion::File { .. } | Assertion::Name(_)) && self.assertion.is_presence();
        self.stance >= Stance::Passing || self.stance == Stance::Aside && is_name
    }
}

impl Beside {
    /// Whether something is said to be inside, but nothing that could be looked for.
    pub fn is_unlooked(&self) -> bool {
        self.is_container && self.all().next().is_none()
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.quotes.iter().chain(&self.symbols)
    }
}

impl Name {
    /// Whether it has several words.
    pub fn is_compound(&self) -> bool {
        likeness::parts(&self.text).len() > 1
    }

    /// Whether it is an error's. A note names the errors that it met, whoever defines them.
    pub fn is_error(&self) -> bool {
        let is_type = source::last_part(&self.text).starts_with(char::is_uppercase);
        is_type && ["Error", "Exception", "Warning"].iter().any(|end| self.text.ends_with(end))
            || self.text.starts_with("ERR_")
    }
}

impl Assertion {
    pub fn kind(&self) -> Kind {
        match self {
            Assertion::File { .. } => Kind::File,
            Assertion::Name(Name { sort: Sort::Symbol, .. }) => Kind::Symbol,
            Assertion::Name(Name { sort: Sort::Key, .. }) => Kind::Config,
            Assertion::Name(Name { sort: Sort::Variable, .. }) => Kind::Variable,
            Assertion::Name(Name { sort: Sort::Flag, .. }) => Kind::Flag,
            Assertion::Name(Name { sort: Sort::Route, .. }) => Kind::Route,
            Assertion::Name(Name { sort: Sort::Colour | Sort::Port, .. }) => Kind::Value,
            Assertion::Value { .. } | Assertion::Amount { .. } => Kind::Value,
            Assertion::Dependency { .. } => Kind::Dependency,
            Assertion::Script { .. } => Kind::Script,
            Assertion::Tag { .. } => Kind::Tag,
            Assertion::Commit { .. } | Assertion::Subject { .. } => Kind::Commit,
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
            Assertion::Name(Name { home: Home::In(path), .. }) => Some(path),
            _ => None,
        }
    }

    /// Whether it points to lines of a file.
    pub fn is_place(&self) -> bool {
        matches!(self, Assertion::File { state: FileState::HasLines(_), .. })
    }

    pub fn package(&self) -> Option<&str> {
        if let Assertion::Dependency { name, .. } = self { Some(name) } else { None }
    }

    pub fn run(&self) -> Option<&RunClaim> {
        if let Assertion::Command(run) = self { Some(run) } else { None }
    }

    /// What of its subject it speaks of. A subject has at most one claim of each.
    pub fn facet(&self) -> Kind {
        match self {
            Assertion::Name(_) | Assertion::Dependency { is_there: false, .. } => Kind::Symbol,
            Assertion::Branch { .. } | Assertion::Container { .. } | Assertion::Image { .. } => Kind::Symbol,
            _ => self.kind(),
        }
    }

    /// Whether it says no more than that something is there.
    pub fn is_presence(&self) -> bool {
        match self {
            Assertion::File { state, .. } => {
                matches!(state, FileState::Exists | FileState::Written | FileState::HasLines(_) | FileState::Length(_))
            }
            Assertion::Name(Name { is_there, .. }) | Assertion::Dependency { is_there, .. } => *is_there,
            Assertion::Branch { state, .. } => *state == BranchState::Exists,
            _ => matches!(self.kind(), Kind::Value | Kind::Commit | Kind::Tag | Kind::Script),
        }
    }

    pub fn is_absence(&self) -> bool {
        matches!(
            self,
            Assertion::File { state: FileState::Absent, .. }
                | Assertion::Name(Name { is_there: false, .. })
                | Assertion::Dependency { is_there: false, .. }
                | Assertion::Branch { state: BranchState::Absent, .. }
        )
    }

    /// Whether it names nothing, so that as a heading it would only announce a list.
    pub fn is_about_checkout(&self) -> bool {
        matches!(self, Assertion::Clean(_) | Assertion::Pushed { what: Revision::Head, .. })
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
