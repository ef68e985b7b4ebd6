//! Holds claims such as "tests pass" against what a session was seen to run.
//!
//! `wording` reads the claims. `observe` finds the runs in a command, from its output first and its script second, and
//! `gather` keeps them with what changed after each. `judge` holds the one against the other.

mod about;
mod call;
mod counts;
mod gather;
mod judge;
mod observe;
mod output;
mod recipes;
mod remote;
mod shell;
mod source;
mod summary;
mod tools;
mod wording;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::{Command, UNDATED};
use crate::text::among;
pub use judge::judge;
pub use source::{essence, is_code, is_source};
pub use tools::names_check;
pub use wording::{Firmness, Setting, statements};

/// What a command is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Test,
    Build,
    Lint,
    Types,
    Format,
    Deploy,
    Publish,
}

impl Task {
    fn is_release(self) -> bool {
        matches!(self, Task::Deploy | Task::Publish)
    }

    fn noun(self) -> &'static str {
        match self {
            Task::Test => "tests",
            Task::Build => "build",
            Task::Lint => "lint",
            Task::Types => "type check",
            Task::Format => "formatter",
            Task::Deploy => "deploy",
            Task::Publish => "release",
        }
    }
}

/// How much of the tests a claim speaks for. Of two words for it, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Extent {
    #[default]
    Unsaid,
    /// "All tests", which may be all that were at hand.
    All,
    /// "The whole suite".
    Whole,
}

/// A note's statement about how a run ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunClaim {
    /// `None` for "all checks", and for a command whose name does not tell.
    pub task: Option<Task>,
    /// True for "tests pass" and "deployed", false for "the build fails" and "7 of 9 pass".
    pub succeeded: bool,
    /// The command or tool that the note names, such as `cargo test -p api` or `clippy`.
    pub command: Option<String>,
    /// Words in lower case that narrow it: "parser" in "the parser tests pass", a place or a version.
    pub scope: Vec<String>,
    pub extent: Extent,
    /// Whether it picks some tests out without naming them, as "the new tests" does.
    pub is_few: bool,
    /// Whether it says that there are no warnings either.
    pub denies_warnings: bool,
    /// Exact counts that the note gives.
    pub passed: Option<u64>,
    pub failed: Option<u64>,
    pub total: Option<u64>,
}

impl RunClaim {
    /// Whether a change to the source can make it untrue.
    pub fn rests_on_source(&self) -> bool {
        !self.task.is_some_and(Task::is_release)
    }

    /// What it is about, in a word or two.
    fn name(&self) -> String {
        let noun = self.task.map_or("checks", Task::noun);
        self.command.clone().unwrap_or_else(|| format!("{} {noun}", self.scope.join(" ")).trim().to_owned())
    }
}

/// What the project on the disk can add to a transcript. By default there is none, and it adds nothing.
pub trait Workspace {
    /// The text of a small file, such as a Makefile, in a folder as the transcript spells it.
    fn read(&self, _file: &Path) -> Option<String> {
        None
    }

    /// The source files that differ from what they were at `at`; `None` if that cannot be told. `edits` are the files
    /// that the session is known to have changed, and when.
    fn changed_since(&self, _at: DateTime<Utc>, _edits: &[(DateTime<Utc>, String)]) -> Option<ChangedSince<'_>> {
        None
    }
}

/// No checkout at all.
impl Workspace for () {}

/// The source files that changed after some time.
pub struct ChangedSince<'a> {
    /// Each path from the root, and when it was last written. A file is read when its turn comes.
    pub files: Box<dyn Iterator<Item = (String, DateTime<Utc>)> + 'a>,
    /// Whether their content at that time is known, so that no other file has changed.
    pub is_exact: bool,
}

/// The command evidence of a session and its chain: small, redacted, and stored with the handover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Runs {
    /// Oldest first.
    #[serde(default)]
    runs: Vec<Run>,
    /// The last command since the last edit that could have been any run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unread: Option<Unread>,
}

/// A command whose words and output do not tell what it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Unread {
    /// In backticks, if it is a command's own words.
    what: String,
    at: DateTime<Utc>,
    /// Whether it is one of the project's own tasks or scripts, and succeeded.
    is_task: bool,
}

/// The last run of one task on one part of the project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Run {
    task: Task,
    command: String,
    /// The language if it is known, and after a colon a suite or tool that plain runs leave out, as in `js:e2e`.
    family: String,
    /// The folder, ending in `/`, and the arguments that narrow it; none for the whole project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    part: Vec<String>,
    at: DateTime<Utc>,
    outcome: Outcome,
    /// The line of output that shows how it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    /// The line that counts its warnings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    warnings: Option<String>,
    /// The first lines that name what failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failing: Vec<String>,
    /// The lines that name what passed, not redacted. There may be thousands, so they are not stored.
    #[serde(skip)]
    passing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    /// How many passed in each test binary or package, if there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    groups: Vec<u64>,
    /// Whether the counts come from only a part of the output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial_counts: bool,
    /// Whether it ran in another folder than this checkout, or in one that is not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_elsewhere: bool,
    /// That folder.
    #[serde(skip)]
    place: Option<PathBuf>,
    /// A source file that the session edited after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edited: Option<String>,
    /// What else has changed since, in words: by the disk, or failing that by the session's commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    changed: Option<String>,
    /// Format 1's way to say that git has since put other code in the work tree.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    swapped: bool,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RunOutcome")]
enum Outcome {
    Passed,
    Failed,
    /// It was one of several in a script that failed.
    OneFailed,
    /// The runner found no test, or skipped them all.
    Empty,
    /// CI had not finished when it was last looked at.
    Queued,
    /// Its result is not written yet.
    Running,
    /// Its result is hidden.
    Unknown,
}

impl Outcome {
    fn is_failure(self) -> bool {
        matches!(self, Outcome::Failed | Outcome::OneFailed)
    }

    fn is_settled(self) -> bool {
        self == Outcome::Passed || self.is_failure()
    }
}

/// How many tests passed and failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TestCounts")]
struct Counts {
    passed: u64,
    failed: u64,
}

/// Whether a runner in `command` failed, even if a pipe or `|| true` hid that from the exit code.
pub fn shows_failure(command: &Command) -> bool {
    !crate::activity::only_looks(&command.script)
        && observe::Observation::new(command, Path::new("")).runs(&()).iter().any(|it| it.run.outcome.is_failure())
}

/// The language of a family; empty if it names none, as format 1's `any` and `types` do not.
fn language_of(family: &str) -> &str {
    let language = family.split(':').next().unwrap_or_default();
    if among("rust go js python java dotnet ruby php shell c", language) { language } else { "" }
}

/// Whether two families can be of one language.
fn same_language(one: &str, other: &str) -> bool {
    let (one, other) = (language_of(one), language_of(other));
    one == other || one.is_empty() || other.is_empty()
}

/// Whether a registry says in `line` that it has this version already.
fn is_duplicate(line: &str) -> bool {
    ["cannot publish over", "already exists", "already uploaded", "Repushing of gem"].iter().any(|it| line.contains(it))
        && !line.contains("Layer")
}

impl Run {
    fn new(task: Task, words: &[String], outcome: Outcome) -> Run {
        let (family, part, quote, warnings, failing, passing, counts, groups, place, edited, changed) =
            Default::default();
        let (partial_counts, is_elsewhere, swapped) = Default::default();
        let (command, at) = (words.join(" "), UNDATED);
        Run {
            task,
            command,
            family,
            part,
            at,
            outcome,
            quote,
            warnings,
            failing,
            passing,
            counts,
            groups,
            partial_counts,
            is_elsewhere,
            place,
            edited,
            changed,
            swapped,
        }
    }

    /// Format 1 filed type checks and formatters under other tasks, by their family.
    fn upgrade(&mut self) {
        match self.family.as_str() {
            "types" => self.task = Task::Types,
            "format" => self.task = Task::Format,
            "image" | "script" => self.family.insert(0, ':'),
            _ => {}
        }
    }

    fn suite(&self) -> &str {
        self.family.split_once(':').map_or("", |(_, suite)| suite)
    }

    /// Whether the session only heard of it, from CI, another machine or a subagent.
    fn is_watched(&self) -> bool {
        among("ci ssh subagent", self.suite())
    }

    /// The arguments that narrow it.
    fn narrowing(&self) -> &[String] {
        &self.part[usize::from(self.part.first().is_some_and(|part| part.ends_with('/')))..]
    }

    /// Whether nothing that it read has changed since.
    fn is_fresh(&self) -> bool {
        self.edited.is_none() && self.changed.is_none() && !self.swapped
    }

    /// Whether `other` is the same run again.
    fn is_repeated_by(&self, other: &Run) -> bool {
        (self.task, self.suite(), &self.part, self.is_elsewhere)
            == (other.task, other.suite(), &other.part, other.is_elsewhere)
            && same_language(&self.family, &other.family)
    }

    /// Whether this run includes all that `other` ran.
    fn covers(&self, other: &Run) -> bool {
        let has_suite = self.suite() == other.suite() || self.suite().is_empty() && self.task == Task::Lint;
        // Each path adds to what runs; a folder or a filter takes from it.
        let is_path = |part: &&String| part.contains(['/', '.']) && !part.ends_with('/');
        let (paths, filters): (Vec<_>, Vec<_>) = self.part.iter().partition(is_path);
        let mut inner = other.part.iter().filter(is_path).peekable();
        let has_paths = paths.is_empty()
            || inner.peek().is_some() && inner.all(|it| paths.iter().any(|outer| it.starts_with(*outer)));
        let has_filters = filters.iter().all(|outer| other.part.iter().any(|it| it.starts_with(*outer)));
        same_language(&self.family, &other.family) && has_suite && has_paths && has_filters
    }
}
