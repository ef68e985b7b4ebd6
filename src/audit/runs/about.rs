//! Which runs a claim is about.

use super::runners::{self, ANY, CHECKS, FORMAT, IMAGE, Runner, SCRIPT, TYPES};
use super::{Claim, Run, Task, script};

/// Words of a scope that do not narrow it.
const WHOLE: [&str; 10] =
    ["all", "compiles", "the", "full", "whole", "entire", "suite", "existing", "local", "locally"];

/// Parts that a plain test run does not include.
const SEPARATE_SUITES: [&str; 7] = ["e2e", "end-to-end", "端到端", "smoke", "browser", "playwright", "cypress"];
/// Kinds of test that unit tests are not, as commands and failures name them.
const OTHER_SUITES: [&str; 5] = ["integration", "e2e", "smoke", "acceptance", "pass `--test "];
/// Words for a large part of a project, and what commands call that part.
const PARTS: [(&[&str], &[&str]); 4] = [
    (&["frontend", "front-end", "前端"], &["frontend", "web/", "ui/", "client/"]),
    (&["backend", "back-end", "后端"], &["backend", "api/", "server/"]),
    (&["integration", "集成"], &["integration"]),
    (&["e2e", "end-to-end", "端到端", "browser", "playwright", "cypress"], &["e2e"]),
];
/// Runs that leave no trace in a transcript.
const UNSEEN: [&str; 3] = ["manual", "manually", "ci"];

/// Places to deploy to, and registries, each with the starts of the words that stand for it.
const ENVIRONMENTS: &[&[&str]] = &[&["prod", "生产", "线上"], &["stag", "预发"], &["preview"], &["canary"]];
const REGISTRIES: &[&[&str]] = &[&["image", "docker"], &["npm", "js"], &["crate", "rust"], &["pypi", "python"]];

/// Other names for a family.
const ALIASES: [(&str, &[&str]); 3] =
    [("js", &["javascript", "typescript", "node", "ts"]), ("go", &["golang"]), (IMAGE, &["docker", "container"])];

/// How a run bears on a claim.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    /// It is what the claim is about.
    Same,
    /// It can bear the claim out, but its failure may lie elsewhere.
    Wider,
}

pub(super) struct About {
    pub task: Task,
    /// Whether it says "all" or the like outright.
    pub says_all: bool,
    /// Whether it speaks of compiling, not of all that a build does.
    pub says_compiles: bool,
    /// The version that it says was released.
    pub version: Option<String>,
    /// The family of a run that it names in words, as "deployed to Vercel" does.
    tool: Option<String>,
    /// Whether it is about unit tests, and no run is named so.
    is_unit: bool,
    /// The command that it names, if we know it.
    runner: Option<Runner>,
    /// Lower-case words that a run must have.
    words: Vec<String>,
    /// Whether the project's own build or suite was run, beside any image or loose script.
    has_main_run: bool,
}

impl About {
    pub fn new(claim: &Claim, runs: &[Run]) -> Self {
        let command = claim.command.as_deref().unwrap_or_default();
        let recognize =
            |text: &str| script::commands(text).iter().flat_map(|it| runners::recognize(&it.words)).next_back();
        let runner =
            recognize(command).or_else(|| recognize(&format!("cargo {command}")).filter(|_| command == "clippy"));
        let named = claim.command.iter().filter(|_| runner.is_none());
        let words = claim.scope.iter().chain(named).map(|word| word.to_lowercase());
        let mut words: Vec<_> = words.filter(|word| !WHOLE.contains(&word.as_str())).collect();
        let is_version = |word: &mut String| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        let version = words.extract_if(.., |word| claim.task.is_release() && is_version(word)).last();
        let is_named = runs.iter().any(|run| run.part.iter().any(|part| part.contains("unit")));
        let is_unit = words.extract_if(.., |word| word == "unit" && !is_named).count() > 0;
        let says_all = !is_unit && words.is_empty() && claim.scope.iter().any(|word| word == "all");
        let task = runner.as_ref().map_or(claim.task, |runner| runner.task);
        let has_main_run = runs.iter().any(|run| run.task == task && !is_loose(run));
        let says_compiles = claim.scope.iter().any(|word| word == "compiles");
        let tool = runs.iter().map(|run| &run.family).find(|family| words.contains(family) && *family != ANY).cloned();
        About { task, tool, says_all, says_compiles, version, is_unit, runner, words, has_main_run }
    }

    pub fn names_runner(&self) -> bool {
        self.runner.is_some()
    }

    pub fn is_whole(&self) -> bool {
        self.words.is_empty() && self.runner.as_ref().is_none_or(|runner| runner.part.is_empty())
    }

    /// Whether it is about so much of a project that a failure's name would not tell if it lies there.
    pub fn is_broad(&self) -> bool {
        self.is_whole() || self.words == ["unit"] || PARTS.iter().any(|(names, _)| self.has_word_of(names))
    }

    pub fn is_separate(&self) -> bool {
        self.has_word_of(&SEPARATE_SUITES) || self.task != Task::Test && self.has_word_of(&["types"])
    }

    fn has_word_of(&self, list: &[&str]) -> bool {
        self.words.iter().any(|word| list.contains(&word.as_str()))
    }

    /// The line in which `run` names the claim's part as failed.
    pub fn is_among_failures<'a>(&self, run: &'a Run) -> Option<&'a String> {
        let parts = || self.words.iter().chain(self.runner.iter().flat_map(|runner| &runner.part));
        let names = |line: &&String| parts().all(|part| line.to_lowercase().contains(&part.to_lowercase()));
        run.failing.iter().find(names).filter(|_| !self.is_whole())
    }

    /// Whether the test, file or module in `line`, which names a failure, is called just what the claim's part is.
    pub fn is_named_like(&self, line: &str) -> bool {
        let place = line.split_whitespace().skip(1).find(|word| word.contains(['/', '.']) || word.contains("::"));
        let file = place.and_then(|place| place.split("::").next()?.rsplit('/').next()).unwrap_or_default();
        let stem = file.split('.').next().unwrap_or(file).trim_start_matches("test_").trim_end_matches("_test");
        let is_it = |name: &str| line.split([' ', ':', '\t']).any(|word| word.eq_ignore_ascii_case(name));
        self.runner.is_none()
            && matches!(&self.words[..], [name] if name == stem || name.contains("test") && is_it(name))
    }

    pub fn is_same(&self, run: &Run) -> bool {
        self.relation(run) == Some(Relation::Same)
    }

    pub fn relation(&self, run: &Run) -> Option<Relation> {
        let aliases = ALIASES.iter().find(|(family, _)| *family == run.family).map_or(&[][..], |(_, aliases)| aliases);
        let suite = if run.family == "rust" && run.command.contains("--test ") { "integration" } else { "" };
        let text = [&run.command, &run.family, &aliases.join(" "), &run.part.join(" "), suite].join(" ").to_lowercase();
        let is_typing = |word: &String| word.starts_with("type") && word != "typescript" || word.contains("类型");
        let names_checker =
            self.runner.as_ref().is_some_and(|runner| runner.family == TYPES && runner.task == Task::Build);
        if names_checker || self.task != Task::Test && self.words.iter().any(is_typing) {
            let checks_types = run.family == TYPES || text.starts_with("tsc") || text.starts_with("cargo check");
            return checks_types.then_some(Relation::Same).or((run.task == Task::Build).then_some(Relation::Wider));
        }
        if run.task != self.task {
            return None;
        }
        let is_other_suite = |text: &str| OTHER_SUITES.iter().any(|suite| text.contains(suite));
        if self.is_unit && is_other_suite(&text) {
            return None;
        }
        if self.is_unit && run.failing.iter().any(|line| is_other_suite(&line.to_lowercase())) {
            return Some(Relation::Wider);
        }
        if let Some(runner) = &self.runner {
            let has_part = runner.part.iter().all(|part| run.part.contains(part));
            return match runner.family == run.family {
                true if has_part => Some(Relation::Same),
                _ if runner.family == CHECKS => (run.family == ANY).then_some(Relation::Wider),
                _ => super::covers((&run.family, &run.part), (&runner.family, &runner.part)).then_some(Relation::Wider),
            };
        }
        if self.task.is_release() {
            let differs = |places: &[&[&str]]| {
                let place = |text: &str| places.iter().position(|names| names.iter().any(|name| text.contains(name)));
                place(&self.words.join(" ")).zip(place(&text)).is_some_and(|(said, done)| said != done)
            };
            let is_other_tool = self.tool.as_ref().is_some_and(|tool| *tool != run.family);
            let is_other = is_other_tool || differs(if self.task == Task::Deploy { ENVIRONMENTS } else { REGISTRIES });
            return (!is_other).then_some(Relation::Same);
        }
        if run.family == CHECKS || run.family == FORMAT && self.words.is_empty() {
            return None;
        }
        let is_aside = run.family == TYPES && run.task == Task::Lint || self.has_main_run && is_loose(run);
        let has = |word: &String| {
            let part = PARTS.iter().find(|(names, _)| names.contains(&word.as_str()));
            has_word(&text, word) || part.is_some_and(|(_, names)| names.iter().any(|name| has_word(&text, name)))
        };
        if self.words.iter().all(has) {
            return Some(if is_aside && self.words.is_empty() { Relation::Wider } else { Relation::Same });
        }
        let is_plain = run.part.is_empty() && !run.family.contains(':') && !is_aside;
        let is_wider = is_plain && !self.is_separate() && !self.has_word_of(&UNSEEN);
        (is_wider || self.words.iter().any(has) || self.is_among_failures(run).is_some()).then_some(Relation::Wider)
    }
}

fn is_loose(run: &Run) -> bool {
    [IMAGE, SCRIPT, TYPES, CHECKS].contains(&run.family.as_str()) || run.part.iter().any(|part| part == "--ignored")
}

/// Whether `text` has `word`. A short one must start a word, so that "go" is not found in "cargo".
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| word.len() > 3 || !text[..at].ends_with(|c: char| c.is_ascii_alphabetic()))
}
