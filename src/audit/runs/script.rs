//! What one shell command of a session proves: the tasks it ran, how each ended, and the files it changed.

use std::path::{Path, PathBuf};

use super::output::{self, Reading};
use super::runners::{self, Runner};
use super::shell::{self, Joint, Simple};
use super::{Counts, Outcome, Task};
use crate::activity::{Command, End};
use crate::text::among;

/// Commands that are not what made a script fail.
const HARMLESS: [&str; 11] =
    ["cd", "pushd", "export", "source", ".", "set", "unset", "echo", "printf", "mkdir", "sleep"];

/// How many commands of one script are looked at.
const MOST_COMMANDS: usize = 200;

/// One thing that a script did.
pub(super) enum Deed {
    Edit(PathBuf),
    /// Git put other code in the work tree at this folder: perhaps the same (a branch), or surely not (a stash).
    Swap {
        folder: PathBuf,
        is_edit: bool,
    },
    Run(Box<Ran>),
}

pub(super) struct Ran {
    pub runner: Runner,
    pub folder: PathBuf,
    /// The simple command, as one line.
    pub command: String,
    pub outcome: Outcome,
    pub quote: Option<String>,
    /// The lines that name what failed.
    pub failing: Vec<String>,
    pub counts: Option<Counts>,
    /// How many passed in each test binary or package.
    pub groups: Vec<u64>,
    /// Whether the counts may be of only some of the tests.
    pub is_partial: bool,
}

/// The simple commands of `script`, with those inside `bash -c` in its place.
pub(super) fn commands(script: &str) -> Vec<Simple> {
    let opened = |outer: Simple| match runners::unwrapped(&outer.words) {
        [shell, flag, inner] if shell.ends_with("sh") && ["-c", "-lc", "-ec"].contains(&flag.as_str()) => {
            let mut inner = shell::split(inner);
            inner.iter_mut().for_each(|command| command.depth += outer.depth + 1);
            inner.last_mut().into_iter().for_each(|last| last.joint = outer.joint);
            inner
        }
        _ => vec![outer],
    };
    shell::split(script).into_iter().flat_map(opened).take(MOST_COMMANDS).collect()
}

/// What `script`, a redacted form of `command`'s, did when it was started in `folder`.
pub(super) fn deeds(script: &str, command: &Command, folder: &Path) -> Vec<Deed> {
    let commands = commands(script);
    let mut runners: Vec<_> = commands.iter().map(|command| runners::recognize(&command.words)).collect();
    let (mut is_stashed, mut has_stashed) = (false, false);
    for (command, runners) in commands.iter().zip(&mut runners) {
        // A run with the work stashed away says nothing about the work.
        if command.words.starts_with(&["git".into(), "stash".into()]) {
            is_stashed = !command.words.iter().any(|word| ["pop", "apply", "list"].contains(&word.as_str()));
        }
        has_stashed |= is_stashed;
        runners.retain(|_| !is_stashed);
    }
    // Beside a test runner, a summary of tests is that runner's.
    if runners.iter().flatten().any(|runner| runner.task == Task::Test && runner.family != runners::CHECKS) {
        runners.iter_mut().for_each(|runners| runners.retain(|runner| runner.family != runners::CHECKS));
    }
    let tasks: Vec<_> = runners.iter().flatten().map(|runner| runner.task).collect();
    let output =
        if tasks.is_empty() { String::new() } else { anstream::adapter::strip_str(&command.output).to_string() };
    let script = Script::new(&commands, command, &output, tasks);

    let mut deeds = Vec::new();
    let mut folders = vec![folder.to_owned()];
    for (at, (simple, runners)) in commands.iter().zip(runners).enumerate() {
        folders.resize(simple.depth.min(8) + 1, folders[folders.len() - 1].clone());
        let folder = folders.last_mut().expect("there is a folder for each depth");
        if let [program, .., to] = &simple.words[..]
            && (program == "cd" || program == "pushd")
        {
            *folder = moved(folder, to);
        }
        deeds.extend(written(simple).map(|file| Deed::Edit(moved(folder, file))));
        deeds.extend(swaps(simple, has_stashed).map(|is_edit| Deed::Swap { folder: folder.clone(), is_edit }));
        for runner in runners {
            let folder = runner.folder.as_ref().map_or(folder.clone(), |to| moved(folder, to));
            if let Some(mut ran) = script.ran(at, runner, folder) {
                ran.quote = ran.quote.map(|quote| crate::redact::quote(&output, &quote));
                deeds.push(Deed::Run(Box::new(ran)));
            }
        }
    }
    deeds
}

/// `path` from `folder`. We cannot expand `~`, so it stays as a root of its own; a variable is taken to lead back.
fn moved(folder: &Path, path: &str) -> PathBuf {
    match path.chars().next() {
        Some('~') => Path::new("/").join(path),
        _ if path.starts_with("$HOME") => Path::new("/~").join(path["$HOME".len()..].trim_start_matches('/')),
        Some('$' | '-') => PathBuf::new(),
        _ => folder.join(path),
    }
}

/// The files of code that a command writes.
fn written(command: &Simple) -> impl Iterator<Item = &String> {
    const CODE: &str = "rs js jsx mjs cjs ts tsx py go java kt c h cc cpp cs rb php swift vue svelte sql toml";
    let in_place = |word: &String| word.starts_with("-i") || word.starts_with("-pi") || word == "--in-place";
    let arguments = match command.words[0].as_str() {
        "sed" | "perl" if command.words.iter().any(in_place) => &command.words[1..],
        "tee" | "rm" => &command.words[1..],
        _ => &[],
    };
    let is_code = |file: &&String| file.rsplit_once('.').is_some_and(|(_, end)| among(CODE, end));
    arguments.iter().chain(&command.writes).filter(is_code)
}

/// `Some` if `command` has git replace code in the work tree, and whether that surely changes it.
fn swaps(command: &Simple, has_stashed: bool) -> Option<bool> {
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    let has = |flags: &[&str]| words.iter().any(|word| flags.contains(word));
    match words[..] {
        ["git", "stash", "pop" | "apply", ..] if !has_stashed => Some(true),
        ["git", "apply" | "restore" | "revert" | "cherry-pick", ..] if !has(&["--check", "--staged", "--cached"]) => {
            // A file that is put back may be no source.
            Some(words[1] != "restore")
        }
        ["git", "reset", ..] if has(&["--hard"]) => Some(true),
        ["git", "checkout" | "switch", ..] if !has(&["-b", "-B", "-c"]) => Some(false),
        _ => None,
    }
}

/// Whether `filter` lets through more than a banner and blank lines.
fn would_show_a_complaint(filter: &Simple) -> bool {
    let lines = filter.words.iter().find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok()).unwrap_or(10u32);
    matches!((filter.words[0].as_str(), lines), ("tee", _) | ("head", 10..) | ("tail", 3..))
}

/// A script that has ended, or not.
struct Script<'a> {
    commands: &'a [Simple],
    command: &'a Command,
    /// The task of each runner in it.
    tasks: Vec<Task>,
    readings: Vec<(Task, Reading)>,
    /// From this command on, a failure of any would be the script's.
    decisive_from: usize,
    /// How many commands could have made it fail.
    suspects: usize,
    /// The last line of the output that has words in it.
    last_line: Option<&'a str>,
}

impl<'a> Script<'a> {
    fn new(commands: &'a [Simple], command: &'a Command, output: &'a str, tasks: Vec<Task>) -> Self {
        let is_set = |option: fn(&String) -> bool| {
            commands.iter().any(|command| command.words[0] == "set" && command.words.iter().any(option))
        };
        let (pipefail, errexit) = (is_set(|word| word == "pipefail"), is_set(|word| word.starts_with("-e")));
        let hides_failure = |(at, command): (usize, &Simple)| match command.joint {
            Joint::And => false,
            Joint::Pipe => !pipefail,
            Joint::Then => !errexit && at + 1 < commands.len(),
            Joint::Or | Joint::Background => true,
        };
        let decisive_from = commands.iter().enumerate().rposition(hides_failure).map_or(0, |at| at + 1);
        let is_suspect = |command: &&Simple| {
            let program = runners::unwrapped(&command.words).first().map(String::as_str);
            program.is_some_and(|name| !HARMLESS.contains(&name) && !["tail", "tee"].contains(&name))
        };
        let mut readings: Vec<(Task, Reading)> = Vec::new();
        for &task in &tasks {
            if readings.iter().all(|(read, _)| *read != task) {
                readings.push((task, output::read(output, task, &tasks)));
            }
        }
        Script {
            suspects: commands[decisive_from..].iter().filter(is_suspect).count(),
            last_line: output.lines().map(str::trim).rfind(|line| line.contains(' ')),
            commands,
            command,
            tasks,
            readings,
            decisive_from,
        }
    }

    fn reading(&self, task: Task) -> Option<&Reading> {
        self.readings.iter().find(|(read, _)| *read == task).map(|(_, reading)| reading)
    }

    /// The exit code of the command at `at`, if an `echo` after it shows it. Its pipeline has `filters` more commands.
    fn echoed_exit(&self, at: usize, filters: usize) -> Option<i32> {
        let echo = |at: usize| Some(self.commands.get(at)?.words.join(" ").strip_prefix("echo ")?.to_owned());
        let lines = || self.command.output.lines().rev().map(str::trim);
        let was_echoed = |at| echo(at).is_some_and(|text| lines().any(|line| line == text.trim()));
        let code = |variable: &str| {
            let text = echo(at + filters + 1)?;
            let (before, after) = text.split_once(variable)?;
            lines().find_map(|line| line.strip_prefix(before)?.strip_suffix(after)?.parse().ok())
        };
        match self.commands.get(at + filters)?.joint {
            Joint::Then if filters > 0 => code("${PIPESTATUS[0]}"),
            _ if filters > 0 => None,
            Joint::Then => code("$?"),
            Joint::And if was_echoed(at + 1) => Some(0),
            Joint::And if self.commands.get(at + 1)?.joint == Joint::Or && was_echoed(at + 2) => {
                (echo(at + 1).is_some() && self.is_surely_reached(at)).then_some(1)
            }
            Joint::Or if was_echoed(at + 1) => self.is_surely_reached(at).then_some(1),
            _ => None,
        }
    }

    /// Whether nothing before the command at `at` could have failed in its place.
    fn is_surely_reached(&self, at: usize) -> bool {
        let mut guards = self.commands[..at].iter().rev().take_while(|command| command.joint == Joint::And);
        guards.all(|command| HARMLESS.contains(&command.words[0].as_str()))
    }

    /// How `runner`, the command at `at`, ended. `None` if it never did its task.
    fn ran(&self, at: usize, mut runner: Runner, folder: PathBuf) -> Option<Ran> {
        let reading = self.reading(runner.task)?;
        let simple = &self.commands[at];
        let is_alone = self.tasks.len() == 1;
        let is_only_of_task = self.tasks.iter().filter(|task| **task == runner.task).take(2).count() == 1;
        let is_decisive = at >= self.decisive_from && (at == 0 || self.commands[at - 1].joint != Joint::Or);
        let pipeline = self.commands[at..].iter().take_while(|command| command.joint == Joint::Pipe).count();
        let own_exit = match self.command.end {
            End::Exit(0) if is_decisive => Some(0),
            End::Exit(code) if is_decisive && is_alone && self.suspects == 1 => Some(code),
            _ => self.echoed_exit(at, pipeline),
        };
        let filters = || self.commands.iter().skip(at + 1).take(pipeline).map(|command| command.words[0].as_str());
        let is_end_missing = self.command.is_cut || filters().any(|filter| filter == "head");
        // In `build && test`, tests that ran show that the build passed.
        let tests_ran = self.reading(Task::Test).is_some_and(|tests| tests.counts.is_some());
        let was_passed = runner.task != Task::Test && tests_ran && self.leads_to_tests(at);
        let has_failed = self.command.end != End::Exit(0) && self.command.end != End::Unrecorded && is_decisive;
        // Compilers and linters that have nothing to say have passed.
        let is_quiet = matches!(runner.task, Task::Build | Task::Lint)
            && self.command.end == End::Exit(0)
            && !self.command.is_cut
            && pipeline > 0
            && simple.writes.is_empty()
            && self.commands.iter().skip(at + 1).take(pipeline).all(would_show_a_complaint)
            && self.is_surely_reached(at)
            && output::is_silent(&self.command.output);
        // Cargo prints a summary for each test binary, so a filter may have dropped some.
        let is_filtered = runner.family == "rust" && filters().any(|filter| filter != "tee");
        let found_no_test = reading.counts == Some(Counts::default()) && !runner.part.is_empty() && pipeline == 0;

        let outcome = match (self.command.end, own_exit) {
            (End::Pending, _) => Outcome::Unknown,
            (End::Stopped, _) => return None,
            (_, Some(0)) if found_no_test => return None,
            (_, Some(0)) if !reading.ends_failed || !is_only_of_task => Outcome::Passed,
            _ if reading.counts.is_none() && !reading.has_success && output::is_false_start(&self.command.output) => {
                return None;
            }
            // Killed by `timeout` or a signal.
            (_, Some(124 | 130 | 137 | 143)) if reading.failure.is_none() => return None,
            (_, Some(_)) => Outcome::Failed,
            _ if was_passed || is_quiet => Outcome::Passed,
            _ if reading.failure.is_some() && is_only_of_task => Outcome::Failed,
            _ if reading.failure.is_some() => Outcome::OneFailed,
            _ if reading.has_success && !is_end_missing && (is_only_of_task || !has_failed) => Outcome::Passed,
            _ if has_failed && self.suspects <= self.tasks.len() => Outcome::OneFailed,
            _ => Outcome::Unknown,
        };
        let runs_tests = runner.family == runners::CHECKS && reading.counts.is_some();
        if runs_tests {
            runner.family = runners::ANY.into();
        }
        let outcome = if runs_tests && outcome == Outcome::Failed && reading.counts.is_some_and(|it| it.failed == 0) {
            Outcome::OneFailed
        } else {
            outcome
        };
        let has_counts = is_only_of_task && (outcome != Outcome::Passed || reading.failure.is_none());
        let quote = match outcome {
            Outcome::Failed | Outcome::OneFailed => reading.failure.as_deref().or(self.last_line),
            // Of several packages, no one line tells what was published.
            Outcome::Passed if runner.task == Task::Publish && reading.remarks.len() > 1 => None,
            Outcome::Passed => reading.remarks.first().map(String::as_str),
            Outcome::Unknown => None,
        };
        Some(Ran {
            failing: if outcome == Outcome::Failed { reading.failing.clone() } else { Vec::new() },
            groups: reading.groups.clone(),
            command: runners::unwrapped(&simple.words).join(" "),
            quote: quote.map(str::to_owned),
            counts: reading.counts.filter(|counts| has_counts && counts.passed + counts.failed > 0),
            is_partial: is_end_missing || is_filtered,
            runner,
            folder,
            outcome,
        })
    }

    /// Whether tests run only if the command at `at` passes.
    fn leads_to_tests(&self, at: usize) -> bool {
        let rest = self.commands[at..].iter().take(8);
        let reached = rest.clone().take_while(|command| command.joint == Joint::And).count() + 1;
        rest.take(reached).any(|command| runners::recognize(&command.words).iter().any(|it| it.task == Task::Test))
    }
}
