//! Which runs a claim is about.

use super::runners::{self, FORMAT, IMAGE, Runner, SCRIPT, TYPES};
use super::{Claim, Run, Task, script};

/// Words of a scope that do not narrow it.
const WHOLE: [&str; 9] = ["all", "the", "full", "whole", "entire", "suite", "existing", "local", "locally"];

/// Parts that a plain test run does not include.
const SEPARATE_SUITES: [&str; 4] = ["e2e", "end-to-end", "smoke", "browser"];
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
    task: Task,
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
        let words = words.filter(|word| !WHOLE.contains(&word.as_str())).collect();
        let task = runner.as_ref().map_or(claim.task, |runner| runner.task);
        let has_main_run = runs.iter().any(|run| run.task == task && !is_loose(run));
        About { task, runner, words, has_main_run }
    }

    pub fn names_runner(&self) -> bool {
        self.runner.is_some()
    }

    pub fn is_whole(&self) -> bool {
        self.words.is_empty() && self.runner.as_ref().is_none_or(|runner| runner.part.is_empty())
    }

    /// Whether it is about all or most of what a run does.
    pub fn is_broad(&self) -> bool {
        self.is_whole() || self.runner.is_none() && self.words == ["unit"]
    }

    pub fn is_separate(&self) -> bool {
        self.has_word_of(&SEPARATE_SUITES)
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

    pub fn is_same(&self, run: &Run) -> bool {
        self.relation(run) == Some(Relation::Same)
    }

    pub fn relation(&self, run: &Run) -> Option<Relation> {
        let aliases = ALIASES.iter().find(|(family, _)| *family == run.family).map_or(&[][..], |(_, aliases)| aliases);
        let text =
            format!("{} {} {} {}", run.command, run.family, aliases.join(" "), run.part.join(" ")).to_lowercase();
        let is_typing = |word: &String| word.starts_with("type") && word != "typescript" || word.contains("类型");
        if self.task != Task::Test && self.words.iter().any(is_typing) {
            let checks_types = run.family == TYPES || text.starts_with("tsc") || text.starts_with("cargo check");
            return checks_types.then_some(Relation::Same).or((run.task == Task::Build).then_some(Relation::Wider));
        }
        if run.task != self.task {
            return None;
        }
        if let Some(runner) = &self.runner {
            let has_part = runner.part.iter().all(|part| run.part.contains(part));
            return match runner.family == run.family {
                true if has_part => Some(Relation::Same),
                _ => super::covers((&run.family, &run.part), (&runner.family, &runner.part)).then_some(Relation::Wider),
            };
        }
        if self.task.is_release() {
            let differs = |places: &[&[&str]]| {
                let place = |text: &str| places.iter().position(|names| names.iter().any(|name| text.contains(name)));
                place(&self.words.join(" ")).zip(place(&text)).is_some_and(|(said, done)| said != done)
            };
            return (!differs(if self.task == Task::Deploy { ENVIRONMENTS } else { REGISTRIES }))
                .then_some(Relation::Same);
        }
        let is_aside = run.family == TYPES || run.family == FORMAT || self.has_main_run && is_loose(run);
        let has = |word: &String| has_word(&text, word);
        if self.words.iter().all(has) {
            return Some(if is_aside && self.words.is_empty() { Relation::Wider } else { Relation::Same });
        }
        let is_plain = run.part.is_empty() && !run.family.contains(':') && !is_aside;
        let is_wider = is_plain && !self.is_separate() && !self.has_word_of(&UNSEEN);
        (is_wider || self.words.iter().any(has)).then_some(Relation::Wider)
    }
}

fn is_loose(run: &Run) -> bool {
    run.family == IMAGE || run.family == SCRIPT
}

/// Whether `text` has `word`. A short one must start a word, so that "go" is not found in "cargo".
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| word.len() > 3 || !text[..at].ends_with(|c: char| c.is_ascii_alphabetic()))
}
