//! Which runs a claim is about.

use super::tools::{self, NamedTask};
use super::{Run, RunClaim, Task, language_of, same_language};
use crate::text::among;

/// Kinds of test. A failure's name need not tell which kind it is.
const KINDS: &str = "unit integration e2e smoke acceptance frontend backend";
/// Kinds that a plain run may leave out.
const SEPARATE: &str = "e2e smoke acceptance browser manual";
/// Other words for a part, as commands and folders have it.
#[rustfmt::skip]
const ALIASES: [(&str, &str); 8] = [
    ("frontend front-end", "frontend web ui client"), ("backend back-end", "backend api server"), ("integration", "--test"),
    ("end-to-end playwright cypress browser", "e2e"), ("unit", "--lib"),
    ("docker container", "image"), ("maven", "mvn mvnw"), ("django", "manage"),
];
/// Words that name only a language.
const LANGUAGES: [&str; 7] =
    ["rust", "go golang", "js javascript node", "python", "java junit", "dotnet net", "ruby rails"];
/// Places to deploy to and registries, each with the starts of the words that stand for it.
const PLACES: [&str; 5] = ["prod", "staging", "preview", "canary", "dev"];
const REGISTRIES: [&str; 4] = ["image docker", "npm js", "crate rust", "pypi python"];

/// How a run bears on a claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bearing {
    /// It is what the claim is about.
    Same,
    /// It includes that, and may have failed elsewhere.
    Wider,
    /// It may or may not include that.
    Doubtful,
}

/// A claim about one task.
pub(super) struct About<'a> {
    pub claim: &'a RunClaim,
    pub task: Task,
    /// What the command that it names is for.
    named: Option<NamedTask>,
    /// The words that narrow it.
    words: Vec<String>,
    /// The language that it names, if any.
    language: &'static str,
    runs: &'a [Run],
}

impl<'a> About<'a> {
    pub fn new(claim: &'a RunClaim, task: Task, named: Option<NamedTask>, runs: &'a [Run]) -> Self {
        let is_tool = |word: &&String| claim.command.is_some() && among("cargo go npm npx", word);
        let language =
            |word: &String| LANGUAGES.iter().find(|names| among(names, word)).and_then(|it| it.split(' ').next());
        let narrows = |word: &&String| !is_tool(word) && word.parse::<u8>().is_err() && language(word).is_none();
        let words = claim.scope.iter().filter(narrows).cloned().collect();
        let language = claim.scope.iter().find_map(language).unwrap_or_default();
        About { claim, task, named, words, language, runs }
    }

    /// Whether it speaks for all that a plain run does.
    pub fn is_whole(&self) -> bool {
        self.words.is_empty() && !self.claim.is_few && self.named.as_ref().is_none_or(|it| it.part.is_empty())
    }

    pub fn has_scope(&self) -> bool {
        !self.words.is_empty()
    }

    /// Whether it is about a kind of test, so that any failure may lie within it.
    pub fn is_broad(&self) -> bool {
        let is_kind = |word: &String| {
            among(KINDS, word) || self.task != Task::Test && !word.contains('/') && !super::is_code(word)
        };
        !self.claim.is_few && self.words.iter().all(is_kind)
    }

    /// Whether `run` is of a suite that plain runs leave out, and a plain one ran too.
    pub fn is_aside(&self, run: &Run) -> bool {
        !run.suite().is_empty() && self.runs.iter().any(|it| it.task == run.task && it.suite().is_empty())
    }

    pub fn version(&self) -> Option<&str> {
        let versions = self.words.iter().map(|word| word.rsplit('@').next().unwrap_or(word).trim_start_matches('v'));
        versions.into_iter().find(|word| word.starts_with(char::is_numeric) && word.contains('.'))
    }

    /// Whether `line` names the part that the claim is about.
    pub fn is_in(&self, line: &str) -> bool {
        // After the names of its suites, a test's description may use any word.
        let line = line.rsplit_once(" › ").or(line.rsplit_once(" > ")).map_or(line, |(suites, _)| suites);
        let parts = self.named.iter().flat_map(|named| &named.part);
        let mut words =
            self.words.iter().chain(parts).filter(|word| !among(KINDS, word) || self.words.len() == 1).peekable();
        words.peek().is_some() && words.all(|word| mentions(line, word))
    }

    /// Whether all that narrows `run` is named by the claim, so that its failure is the claim's.
    pub fn names_all_of(&self, run: &Run) -> bool {
        let is_named = |part: &String| self.words.iter().any(|word| mentions(part, word));
        !self.has_scope()
            || self.task.is_release()
            || run.part.iter().all(is_named)
            || run.part.iter().filter(|it| !it.ends_with('/')).count() == 1
    }

    /// A run that covers one which the claim names is known to include it.
    pub fn bearing(&self, run: &Run) -> Option<Bearing> {
        let is_named =
            |other: &Run| other.task == run.task && run.covers(other) && self.own_bearing(other) == Some(Bearing::Same);
        self.own_bearing(run).map(|own| match own {
            Bearing::Doubtful if self.has_scope() && self.runs.iter().any(is_named) => Bearing::Wider,
            own => own,
        })
    }

    fn own_bearing(&self, run: &Run) -> Option<Bearing> {
        let is_compiled = among("rust go java dotnet", language_of(&run.family));
        match (self.task, run.task) {
            _ if !same_language(self.language, &run.family) => return None,
            (claimed, ran) if claimed == ran => {}
            // A type check stands in for a build only where there is none.
            (Task::Build, Task::Types)
                if self.runs.iter().any(|it| it.task == Task::Build && it.is_fresh() && !it.is_watched()) =>
            {
                return None;
            }
            (Task::Build, Task::Types) if self.named.is_none() && language_of(&run.family) != "python" => {}
            (Task::Types, Task::Build) if self.named.is_none() => {
                return Some(if is_compiled { Bearing::Same } else { Bearing::Doubtful });
            }
            (Task::Types | Task::Format, Task::Lint) | (Task::Types, Task::Build) => {
                return (run.suite().is_empty() && !is_compiled || self.task == Task::Format)
                    .then_some(Bearing::Doubtful);
            }
            _ => return None,
        }
        let text = format!("{} {} {}", run.command, run.family, run.part.join(" "));
        if self.words.iter().any(|word| word == "ci") || run.is_watched() && !self.task.is_release() {
            return Some(if run.is_watched() { Bearing::Same } else { Bearing::Doubtful });
        }
        if self.task.is_release() {
            let place = |text: &str, places: &[&str]| {
                let has = |start: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with(start));
                places.iter().position(|starts| starts.split(' ').any(has))
            };
            let places: &[_] = if self.task == Task::Deploy { &PLACES } else { &REGISTRIES };
            let is_other =
                place(&self.words.join(" "), places).zip(place(&text, places)).is_some_and(|(said, did)| said != did);
            let tool = self.claim.command.as_deref().and_then(|command| command.split(' ').next());
            return (!is_other && tool.is_none_or(|tool| mentions(&text, tools::program(tool))))
                .then_some(Bearing::Same);
        }
        if let Some(named) = &self.named {
            return self.bearing_of_command(named, run);
        }
        let kinds: Vec<_> = self.words.iter().filter(|word| among(KINDS, word)).collect();
        let is_other_kind = |kind: &str| mentions(&text, kind) && !kind.ends_with("end");
        let is_plain = run.suite().is_empty() && run.narrowing().is_empty();
        match () {
            _ if self.task == Task::Build && run.suite() == "image" && !self.has_scope() => Some(Bearing::Doubtful),
            _ if !self.has_scope() => Some(Bearing::Same),
            _ if self
                .words
                .iter()
                .any(|word| mentions(&text, word) && (kinds.len() == self.words.len() || !kinds.contains(&word))) =>
            {
                Some(Bearing::Same)
            }
            _ if run.passing.iter().chain(&run.failing).any(|line| self.is_in(line)) => Some(Bearing::Wider),
            _ if kinds.iter().any(|kind| mentions(&text, kind)) => Some(Bearing::Wider),
            _ if !kinds.is_empty() && KINDS.split(' ').any(is_other_kind) => None,
            _ if self.words.iter().any(|word| among(SEPARATE, word) || mentions("e2e image", word)) => {
                Some(Bearing::Doubtful)
            }
            // Only these runners take in integration tests unasked.
            _ if self.words == ["integration"] && !among("rust python dotnet", language_of(&run.family)) => {
                Some(Bearing::Doubtful)
            }
            _ if self.words == ["unit"] && run.outcome.is_failure() && run.suite().is_empty() => Some(Bearing::Wider),
            _ if is_plain && (run.part.is_empty() || self.is_broad()) => Some(Bearing::Wider),
            _ => Some(Bearing::Doubtful),
        }
    }

    fn bearing_of_command(&self, named: &NamedTask, run: &Run) -> Option<Bearing> {
        let command = self.claim.command.as_deref().unwrap_or_default();
        let suite = named.family.split_once(':').map_or("", |(_, suite)| suite);
        let first = tools::program(command.split(' ').next().unwrap_or_default());
        let is_same_tool = mentions(&run.command, first)
            || !language_of(&named.family).is_empty() && !language_of(&run.family).is_empty();
        let has_part = |part: &String| run.part.iter().any(|its| its.ends_with(part.as_str()));
        match () {
            _ if !same_language(&named.family, &run.family) => None,
            _ if self.task == Task::Lint
                && run.command.split(' ').any(|it| !command.contains(it) && tools::named(it).is_some())
                && !mentions(&run.command, first) =>
            {
                None
            }
            _ if suite != run.suite() && !run.suite().is_empty() => None,
            _ if suite != run.suite() && self.task == Task::Test || !is_same_tool => Some(Bearing::Doubtful),
            _ if named.part.iter().all(has_part)
                && (run.narrowing().len() <= named.part.len() || run.outcome.is_failure()) =>
            {
                Some(Bearing::Same)
            }
            _ if run.narrowing().iter().all(|outer| named.part.iter().any(|it| it.starts_with(outer))) => {
                Some(Bearing::Wider)
            }
            // "Vet passes" names a tool, not how much it looked at.
            _ if self.task != Task::Test && tools::named(command.trim_start_matches("go ")).is_some() => {
                Some(Bearing::Same)
            }
            _ => (named.part.is_empty()).then_some(Bearing::Doubtful),
        }
    }
}

/// Whether `text` has `word`, in any case and however its pieces are joined. A short one must stand alone.
fn mentions(text: &str, word: &str) -> bool {
    let squeezed = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let word = word.trim_end_matches("'s");
    let aliases = ALIASES.iter().filter(|(names, _)| among(names, word)).flat_map(|(_, others)| others.split(' '));
    aliases.chain([word]).any(|word| match word.len() {
        _ if word.starts_with("--") => text.split(' ').any(|flag| flag == word),
        ..=4 => text.split(|c: char| !c.is_alphanumeric()).any(|piece| piece.eq_ignore_ascii_case(word)),
        _ => squeezed(text).contains(squeezed(word).trim_end_matches(['s', 'y'])),
    })
}
