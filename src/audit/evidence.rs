//! The questions that judging asks of the outside world. Each is asked only when a claim needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::rc::Rc;

use crate::activity::Activity;
use crate::audit::Kind;
use crate::audit::constants::Constant;
use crate::audit::manifest::Manifest;
use crate::audit::runs::Runs;
use crate::audit::source::Occurrence;
use crate::text;

/// Why a question cannot be answered from here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// The answer is not to be had: a shallow clone, another project.
    Unknowable(String),
    /// The asking broke off, which leaves the audit incomplete.
    CutShort(String),
}

pub type Answer<T> = Result<T, Unknown>;

impl Unknown {
    pub fn out_of_time() -> Self {
        Unknown::CutShort("the audit ran out of time".into())
    }
}

impl std::fmt::Display for Unknown {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Unknown::Unknowable(reason) | Unknown::CutShort(reason)) = self;
        out.write_str(reason)
    }
}

impl From<&str> for Unknown {
    fn from(reason: &str) -> Self {
        Unknown::Unknowable(reason.to_owned())
    }
}

/// Everything that claims are held against.
pub struct Evidence<'a> {
    pub files: &'a dyn Files,
    pub history: Answer<&'a dyn History>,
    pub engine: &'a dyn Engine,
    /// What ran. It may have to wait for a `git status`.
    pub runs: &'a dyn Deref<Target = Option<Runs>>,
    /// What the saving session saw.
    pub activity: Option<&'a Activity>,
    /// Fingerprints of the subjects that commits had at the save, by id.
    pub subjects: &'a BTreeMap<String, String>,
}

/// The working tree. A *name* is a path as the note wrote it; a *path* is from the root, with forward slashes.
pub trait Files {
    /// Fails once the time is up, or if the project's folder is gone.
    fn is_at_hand(&self) -> Answer<()>;
    /// Announces the names whose status will be asked for; `None` stands for the whole checkout.
    fn expect_status(&self, names: Vec<Option<&str>>);
    /// Announces every word that will be searched for, and the files that most likely have them.
    fn expect_search(&self, words: BTreeMap<String, Need>, likely: BTreeSet<String>);
    fn has(&self, path: &str) -> bool;
    fn fingerprint(&self, path: &str) -> Option<String>;
    /// The existing files and folders that a name can mean.
    fn locate(&self, name: &str) -> Answer<Located>;
    /// The paths of the project's files.
    fn listing(&self) -> &[String];
    fn is_ignored(&self, name: &str) -> bool;
    fn text(&self, path: &str) -> Answer<Rc<str>>;
    /// Where the project has an announced word. The first call looks for them all.
    fn search(&self, word: &str) -> Answer<Sighting>;
    /// A file that had an announced word until lately, and the last commit in which it did.
    fn had(&self, word: &str) -> Option<(String, String)>;
    /// Whether a missing name may still be compared with all that is there. Only the first few hundred of a kind are.
    fn may_compare(&self, kind: Kind) -> bool;
    /// The names in a few files that the note is about: those that it names, and those in which its names were found.
    fn names_nearby(&self) -> &BTreeSet<String>;
    /// The long names of those files, and of a few hundred more.
    fn long_names(&self) -> &BTreeSet<String>;
    /// The named numbers of the same files.
    fn constants(&self) -> &[Constant];
    fn manifests(&self) -> &[Manifest];
    /// The first few files that say how the project is built and run, nearest to the root first.
    fn build_files(&self) -> &[String];
    /// The first file of each word that was found, and the other files that evidence came from.
    fn homes(&self) -> (BTreeMap<String, String>, BTreeSet<String>);
    fn is_the_note(&self, path: &str) -> bool;
    /// The commit of this id in the repository that `name` leads to, beside the project.
    fn commit_beside(&self, name: &str, id: &str) -> Option<Commit>;
    /// All uncommitted changes but that of the note's own file.
    fn changes(&self) -> Answer<Vec<Change>>;
    /// The uncommitted change at or below a path.
    fn change(&self, path: &str) -> Answer<Option<Change>>;
    /// Whether the note itself has been committed.
    fn is_note_committed(&self) -> bool;
    /// The recent commit that removed what the name means.
    fn removed_in(&self, name: &str) -> Option<Commit>;
}

/// How many files are remembered for a word that is wanted everywhere.
pub const MOST_FILES: usize = 24;

/// How much of the project is searched for a word. Least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// As much as other words need.
    Spare,
    /// Up to the first file whose code has it.
    First,
    Every,
}

#[derive(Clone, Debug, Default)]
pub struct Sighting {
    /// Files whose code has the word.
    pub files: Vec<String>,
    /// Its best other occurrence.
    pub trace: Option<(Occurrence, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Located {
    pub paths: Vec<String>,
    /// Whether the name is the whole path, and not just its end.
    pub exact: bool,
}

/// A path that `git status` reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub state: ChangeState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeState {
    Staged,
    Modified,
    Untracked,
    Ignored,
    /// It may differ, but only the filter that the repository names for it could tell.
    Filtered,
}

/// Commits and refs. Ids are full, except the one given to [`History::commit`].
pub trait History {
    fn head(&self) -> Option<String>;
    fn branch(&self) -> Option<String>;
    /// The commit that an id or its start names. `None` only if this clone would have it.
    fn commit(&self, id: &str) -> Answer<Option<Commit>>;
    /// Local branches, then remote-tracking branches, then tags.
    fn refs(&self) -> &[Ref];
    /// Whether `id` is `tip` or an ancestor of it.
    fn contains(&self, tip: &str, id: &str) -> Answer<bool>;
    /// How many commits `tip` has that `other` lacks.
    fn ahead(&self, tip: &str, other: &str) -> Answer<usize>;
    /// The latest commits of `tip`, newest first, as far back as the commits of `stop`.
    fn log(&self, tip: &str, stop: Option<&str>) -> Vec<Commit>;
    /// The paths that differ between a commit and `base`, or else its first parent.
    fn touched(&self, id: &str, base: Option<&str>) -> Answer<Vec<String>>;
    /// Whether `target` got the changes of `tip` without its commits.
    fn absorbed(&self, tip: &str, target: &str) -> Answer<Absorbed>;
    fn remotes(&self) -> Vec<String>;
    /// The remote-tracking branch that a local one follows, which may be gone.
    fn upstream(&self, branch: &str) -> Option<String>;
    /// Whether a push of this branch would show in the remote-tracking refs.
    fn tracks(&self, branch: &str) -> bool;
    /// Whether the reflog or a recent merge names this branch.
    fn remembers(&self, branch: &str) -> bool;
    /// Whether another worktree has this branch checked out.
    fn is_checked_out_elsewhere(&self, branch: &str) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub message: String,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl std::fmt::Display for Commit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} \"{}\"", short(&self.id), text::line(self.subject(), 50))
    }
}

/// The usual names of the branch that work is merged into.
pub const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// An id as git shows it.
pub fn short(id: &str) -> &str {
    text::prefix(id, 7)
}

#[derive(Clone, Debug)]
pub struct Ref {
    /// As in `main` or `origin/main`.
    pub name: String,
    pub kind: RefKind,
    pub tip: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefKind {
    Local,
    Remote,
    Tag,
}

impl Ref {
    /// Whether this is `name`, or a remote's branch of that name.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name
            || (self.kind == RefKind::Remote && self.name.split_once('/').is_some_and(|(_, branch)| branch == name))
    }
}

pub enum Absorbed {
    /// By a squash or a rebase, ending in this commit.
    As(Commit),
    /// It changed all the same files, but differently.
    Perhaps,
    No,
}

/// The local container engine.
pub trait Engine {
    fn images(&self) -> Answer<&[Image]>;
    fn containers(&self) -> Answer<&[Container]>;
}

pub struct Image {
    pub repository: String,
    pub tag: String,
    pub id: String,
}

pub struct Container {
    pub name: String,
    pub id: String,
    /// As the engine words it: `running`, `exited`, `paused`.
    pub state: String,
}
