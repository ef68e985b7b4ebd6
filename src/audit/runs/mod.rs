//! Holds claims such as "tests pass" against the commands that a session really ran.

mod about;
mod judge;
mod output;
mod runners;
mod script;
mod shell;
mod tools;
mod wording;

use std::path::Path;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::{Action, Activity, Command};
use crate::redact;
pub use runners::may_be_evidence;
use runners::{ANY, CHECKS, FORMAT, IMAGE, SCRIPT, TYPES};
use script::{Deed, Ran};
pub use wording::{Firmness, Setting, Statement, statements};

/// How many runs of one task are kept.
const MOST_RUNS: usize = 10;

/// What a command is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
}

/// How much of the tests a claim speaks for. Of two words for it, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extent {
    #[default]
    Unsaid,
    /// "All tests", which may be all that were at hand.
    All,
    /// "The whole suite".
    Whole,
    /// "The new tests", which does not tell which.
    Few,
}

/// A note's statement about how a run ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
        let noun = match self.task {
            Some(Task::Test) => "tests",
            Some(Task::Build) => "build",
            Some(Task::Lint) => "lint",
            Some(Task::Types) => "type check",
            Some(Task::Format) => "formatting",
            Some(Task::Deploy) => "deploy",
            Some(Task::Publish) => "release",
            None => "checks",
        };
        self.command.clone().unwrap_or_else(|| format!("{} {noun}", self.scope.join(" ")).trim().to_owned())
    }
}

/// A claim's status and evidence. `runs` is `None` without a transcript.
pub fn judge(claim: &RunClaim, runs: Option<&Runs>) -> (crate::audit::ClaimStatus, String) {
    let mut scope = claim.scope.clone();
    scope.extend(matches!(claim.extent, Extent::All | Extent::Whole).then(|| "all".into()));
    scope.extend((claim.extent == Extent::Few).then(|| "some".into()));
    scope.extend(
        (claim.task == Some(Task::Types) && claim.command.as_ref().is_none_or(|it| it == "tsc"))
            .then(|| "types".into()),
    );
    let is_total = claim.extent != Extent::Few && claim.scope.iter().all(|word| word == "unit");
    let claim = Claim {
        task: match claim.task {
            Some(Task::Types | Task::Format) => Task::Lint,
            task => task.unwrap_or(Task::Test),
        },
        succeeded: claim.succeeded,
        command: claim.command.clone().filter(|it| it != "tsc"),
        scope,
        counts_warnings: claim.denies_warnings,
        passed: claim.passed.filter(|_| is_total),
        failed: claim.failed.filter(|_| is_total),
    };
    judge::judge(&claim, runs)
}

pub use judge::judge as judge_parts;

/// A claim in the terms of the runs that are recorded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    pub task: Task,
    /// True for "tests pass" and "deployed", false for "the build fails".
    pub succeeded: bool,
    /// The command or tool that the note names, such as `cargo test -p api` or `clippy`.
    pub command: Option<String>,
    /// Words that tell its extent: "parser" in "the parser tests pass", "all", a place or a version.
    pub scope: Vec<String>,
    /// Whether warnings count, as in "clippy is clean" and "two warnings remain".
    pub counts_warnings: bool,
    /// Exact counts that the note gives.
    pub passed: Option<u64>,
    pub failed: Option<u64>,
}

/// The command evidence of a session and its chain: small, redacted, and stored with the handover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Runs {
    /// Oldest first.
    #[serde(default)]
    runs: Vec<Run>,
}

/// The last run of one runner on one part of the project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Run {
    task: Task,
    command: String,
    /// The ecosystem, such as `rust`, with the suite if it is a separate one, as in `js:e2e`.
    family: String,
    /// The folder, ending in `/`, and the arguments that narrow it; none for the whole project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    part: Vec<String>,
    at: DateTime<Utc>,
    outcome: Outcome,
    /// The line of output that shows a failure; or, of a run that passed, its warnings or what it published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    /// The first lines that name a test which failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts>,
    /// How many passed in each test binary or package, if there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    groups: Vec<u64>,
    /// Whether the counts come from only a part of the output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial_counts: bool,
    /// A source file that was edited after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    edited: Option<String>,
    /// Whether git has since put other code in the work tree, as after a try on another branch.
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
    /// Its result is not written yet, or is hidden.
    Unknown,
}

/// How many tests passed and failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TestCounts")]
struct Counts {
    passed: u64,
    failed: u64,
}

/// Whether `script` runs anything that a claim could be about.
pub fn is_evidence(script: &str) -> bool {
    script::commands(script).iter().any(|command| !runners::recognize(&command.words).is_empty())
}

/// Whether a runner in `command` failed, even if a pipe or `|| true` hid that from the exit code.
pub fn shows_failure(command: &Command) -> bool {
    let deeds = script::deeds(&command.script, command, Path::new(""));
    deeds
        .iter()
        .any(|deed| matches!(deed, Deed::Run(ran) if matches!(ran.outcome, Outcome::Failed | Outcome::OneFailed)))
}

impl Runs {
    /// The evidence of `activity` in the checkout at `root`, on top of that of `earlier` handovers.
    pub fn gather(activity: &Activity, root: &Path, earlier: Option<&Runs>) -> Runs {
        let mut runs = earlier.cloned().unwrap_or_default();
        for step in &activity.steps {
            let deeds = match &step.action {
                Action::Edit(file) => vec![Deed::Edit(step.folder.join(file))],
                Action::Run(command) => script::deeds(&redact::redact(&command.script).text, command, &step.folder),
            };
            for deed in deeds {
                match deed {
                    Deed::Edit(file) => runs.edit(activity.locate(&file, root), step.at),
                    Deed::Swap { folder, is_edit } if activity.locate(&folder, root).is_some() => {
                        runs.edit(is_edit.then(|| "the work tree".into()), step.at);
                        runs.runs.iter_mut().filter(|run| run.at <= step.at).for_each(|run| run.swapped = true);
                    }
                    Deed::Swap { .. } => {}
                    Deed::Run(ran) => runs.run(activity.locate(&ran.folder, root), *ran, step.at),
                }
            }
        }
        runs
    }

    fn edit(&mut self, file: Option<String>, at: DateTime<Utc>) {
        let Some(file) = file.filter(|file| is_source(file)) else { return };
        for run in self.runs.iter_mut().filter(|run| run.edited.is_none() && run.at <= at) {
            run.edited = Some(redact::line(&file, 80));
        }
    }

    fn run(&mut self, folder: Option<String>, ran: Ran, at: DateTime<Utc>) {
        let Some(folder) = folder else { return };
        let part = (!folder.is_empty()).then(|| folder + "/").into_iter().chain(ran.runner.part);
        let run = Run {
            task: ran.runner.task,
            command: redact::line(&ran.command, 80),
            family: crate::text::line(&ran.runner.family, 40),
            part: part.take(6).map(|part| redact::line(&part, 80)).collect(),
            at,
            outcome: ran.outcome,
            quote: ran.quote.map(|quote| redact::line(quote.trim_matches(['=', ' ']), 120)),
            failing: ran.failing.iter().map(|line| redact::line(line, 100)).collect(),
            counts: ran.counts,
            groups: if ran.groups.len() > 1 { ran.groups.into_iter().take(20).collect() } else { Vec::new() },
            partial_counts: ran.is_partial,
            edited: None,
            swapped: false,
        };
        // A registry that refuses the same version twice has still taken it once.
        let has_published = |old: &Run| old.task == run.task && old.outcome == Outcome::Passed && old.edited.is_none();
        if run.was_published_before() && self.runs.iter().any(|old| has_published(old) && old.covers(&run)) {
            return;
        }
        // Tests of a compiled language that ran at all show that it builds.
        let has_compiled = run.task == Task::Test && (run.outcome == Outcome::Passed || run.counts.is_some());
        // A build's own run tells more, such as its warnings.
        let is_known = self.runs.iter().any(|old| {
            (old.task, old.outcome, &old.family) == (Task::Build, Outcome::Passed, &run.family)
                && old.part.is_empty()
                && old.edited.is_none()
        }) && self.runs.iter().all(|old| old.task != Task::Build || old.outcome == Outcome::Passed);
        if has_compiled && !is_known && ["rust", "go", "java", "dotnet"].contains(&run.family.as_str()) {
            self.add(Run {
                task: Task::Build,
                command: run.command.clone() + " (compiling)",
                family: run.family.clone(),
                part: Vec::new(),
                at,
                outcome: Outcome::Passed,
                quote: None,
                failing: Vec::new(),
                counts: None,
                groups: Vec::new(),
                partial_counts: false,
                edited: None,
                swapped: false,
            });
        }
        self.add(run);
    }

    fn add(&mut self, run: Run) {
        let task = run.task;
        self.runs.retain(|old| (old.task, &old.family, &old.part) != (task, &run.family, &run.part));
        self.runs.push(run);
        // Of too many, the oldest narrow one goes.
        let of_task: Vec<_> = (0..self.runs.len()).filter(|at| self.runs[*at].task == task).collect();
        if of_task.len() > MOST_RUNS {
            let narrow = of_task[..MOST_RUNS].iter().find(|at| !self.runs[**at].part.is_empty());
            self.runs.remove(*narrow.unwrap_or(&of_task[0]));
        }
    }
}

impl Run {
    fn was_published_before(&self) -> bool {
        self.task == Task::Publish && self.quote.as_deref().is_some_and(output::is_duplicate)
    }

    /// Whether this run includes all that `other` ran.
    fn covers(&self, other: &Run) -> bool {
        covers((&self.family, &self.part), (&other.family, &other.part))
    }
}

/// Whether a run of one family and part includes all of another.
fn covers((family, part): (&str, &[String]), (other_family, other_part): (&str, &[String])) -> bool {
    let is_plain = |family: &str| !family.contains(':') && ![TYPES, FORMAT, IMAGE, CHECKS].contains(&family);
    let is_wild =
        (family == ANY || [ANY, SCRIPT].contains(&other_family)) && is_plain(family) && is_plain(other_family);
    // Each path adds to what runs; a folder or a filter takes from it.
    let is_path = |part: &&String| part.contains(['/', '.']) && !part.ends_with('/');
    let (paths, filters): (Vec<_>, Vec<_>) = part.iter().partition(is_path);
    let mut other_paths = other_part.iter().filter(is_path).peekable();
    let has_paths = paths.is_empty()
        || other_paths.peek().is_some() && other_paths.all(|inner| paths.iter().any(|outer| inner.starts_with(*outer)));
    let has_filters = filters.iter().all(|outer| other_part.iter().any(|inner| inner.starts_with(*outer)));
    (family == other_family || is_wild) && has_paths && has_filters
}

/// Whether a change to `file` could change how a command ends.
fn is_source(file: &str) -> bool {
    const PROSE: [&str; 9] = [".md", ".mdx", ".markdown", ".rst", ".adoc", ".log", ".svg", ".gitignore", "license"];
    let file = file.to_lowercase();
    let is_text = file.ends_with(".txt") && !file.contains("requirements") && !file.ends_with("cmakelists.txt");
    let is_aside = ["docs/", "doc/", ".claude/", ".clear-resume/", ".git/", ".github/"]
        .iter()
        .any(|folder| file.starts_with(folder));
    !is_text && !is_aside && !PROSE.iter().any(|end| file.ends_with(end))
}
