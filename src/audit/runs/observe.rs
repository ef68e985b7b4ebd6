//! The runs in one command: what its output shows, what its script names, and how each ended.

use std::path::{Path, PathBuf};

use super::call::{ShellCall, View};
use super::output::{self, Printout, Sign};
use super::shell;
use super::tools::{self, NamedTask};
use super::{Counts, Outcome, Run, Task, Workspace, language_of, recipes, remote, same_language};
use crate::activity::{Command, End};
use crate::text::among;

/// A run, before it is placed in the checkout. Nothing in it is redacted.
pub(super) struct Observed {
    pub run: Run,
    /// `None` if it is not known, or on another machine.
    pub folder: Option<PathBuf>,
    /// The position of the call that made it.
    pub call: usize,
}

/// A command, read.
pub(super) struct Observation<'a> {
    pub calls: Vec<ShellCall>,
    pub reading: Printout,
    command: &'a Command,
}

/// A task that a call is thought to have done.
struct Attempt {
    call: usize,
    intent: NamedTask,
    /// Whether only the output tells of it, by a runner's lines or a task runner's echo.
    is_unnamed: bool,
}

impl<'a> Observation<'a> {
    pub fn new(command: &'a Command, folder: &Path) -> Self {
        // A secret is known by the text around it, which parsing takes away.
        let calls = shell::calls(&crate::redact::redact(&command.script).text, folder);
        let is_read = calls.iter().any(|call| may_run(call) || remote::watches_ci(call));
        Observation {
            reading: if is_read { Printout::of(&command.output) } else { Printout::default() },
            calls,
            command,
        }
    }

    pub fn runs(&self, workspace: &dyn Workspace) -> Vec<Observed> {
        let attempts = self.attempts(workspace);
        let own: Vec<_> = attempts.iter().map(|attempt| self.own_outcome(attempt, &attempts)).collect();
        let outcomes = (0..attempts.len()).map(|at| own[at].clone().or_else(|| self.inferred(at, &attempts, &own)));
        let mut found: Vec<Observed> = Vec::new();
        for (attempt, (outcome, quote)) in attempts.iter().zip(outcomes).filter_map(|(it, ended)| Some((it, ended?))) {
            let observed = self.observed(attempt, outcome, quote);
            // One output cannot be shared out among several runs of tests, so they are one.
            match found.iter_mut().find(|it| it.run.task == Task::Test && observed.run.task == Task::Test) {
                Some(first) if self.reading.tests.is_seen() => first.join(observed),
                _ => found.push(observed),
            }
        }
        let watched = remote::runs(&self.calls, &self.reading, self.command.end);
        found.extend(watched.into_iter().map(|(call, run)| Observed { run, folder: None, call }));
        found
    }

    fn attempts(&self, workspace: &dyn Workspace) -> Vec<Attempt> {
        let mut attempts = Vec::new();
        for (call, it) in self.calls.iter().enumerate() {
            attempts.extend(intents(it, workspace, 0).into_iter().map(|intent| Attempt {
                call,
                intent,
                is_unnamed: false,
            }));
        }
        // What the output shows and no call names is the work of the last call that could have done it.
        let shown = (0..self.calls.len()).filter(|at| may_run(&self.calls[*at]) && self.is_shown(&self.calls[*at]));
        let is_plain = |at: &usize| attempts.iter().all(|it| it.call != *at);
        let Some(call) = shown.max_by_key(|at| (is_plain(at), !tools::is_bystander(&self.calls[*at].words))) else {
            return attempts;
        };
        let echoed = self.reading.echoed.iter().take(20).flat_map(|script| shell::calls(script, Path::new("")));
        for intent in echoed.flat_map(|it| tools::intents(&it.words)) {
            match attempts.iter_mut().find(|it| it.intent.task == intent.task) {
                Some(named) if language_of(&named.intent.family).is_empty() => {
                    named.intent.family.insert_str(0, language_of(&intent.family));
                }
                Some(_) => {}
                None => attempts.push(Attempt { call, intent, is_unnamed: true }),
            }
        }
        // What a script also displays could be an old log.
        if self.calls.iter().any(|it| self.displays_other_files(it)) {
            return attempts;
        }
        let tests = self.reading.tests.is_seen().then_some((&[Task::Test][..], self.reading.tests.language));
        let mut signs: Vec<_> =
            self.reading.signs.iter().map(|sign| (sign.tasks, sign.language)).chain(tests).collect();
        signs.sort_by_key(|(tasks, _)| tasks.len());
        for (tasks, language) in signs.into_iter().filter(|(tasks, _)| !tasks.is_empty()) {
            if !attempts.iter().any(|it| tasks.contains(&it.intent.task) && same_language(&it.intent.family, language))
            {
                let call = attempts.iter().rfind(|it| it.intent.task == Task::Test).map_or(call, |tests| tests.call);
                let mut intent = NamedTask { task: tasks[0], family: language.into(), part: Vec::new(), folder: None };
                intent.part.extend(
                    self.calls[call].operands().filter(|it| tasks[0] == Task::Test && is_script(it)).map(Into::into),
                );
                attempts.push(Attempt { call, intent, is_unnamed: true });
            }
        }
        attempts
    }

    /// Whether the output holds what `call` printed.
    fn is_shown(&self, call: &ShellCall) -> bool {
        let shows = |file: &String| self.calls.iter().any(|it| displays(it) && it.words.contains(file));
        !call.view.is_hidden || call.writes.iter().any(shows)
    }

    fn displays_other_files(&self, call: &ShellCall) -> bool {
        let is_written = |file: &str| self.calls.iter().any(|it| it.writes.iter().any(|written| written == file));
        displays(call) && !call.view.is_hidden && !call.operands().any(is_written)
    }

    fn view(&self, call: &ShellCall) -> View {
        let mut view = call.view;
        if view.is_hidden && self.is_shown(call) {
            view = View { is_filtered: true, tail: Some(0), ..View::default() };
        }
        // A limit that was not reached cut nothing.
        let lines = self.reading.lines.len();
        let is_reached = |limit: &usize| lines + 2 >= *limit;
        // `head` counts blank lines too, and the client trims those at either end.
        let fills =
            |limit: &usize| self.command.output.trim().lines().count() + if lines > 0 { 4 } else { 1 } >= *limit;
        View { head: view.head.filter(fills), tail: view.tail.filter(is_reached), ..view }
    }

    fn signs(&self, intent: &NamedTask) -> impl Iterator<Item = &Sign> {
        let is_its = |sign: &&Sign| sign.tasks.contains(&intent.task) && same_language(sign.language, &intent.family);
        self.reading.signs.iter().filter(is_its)
    }

    /// How an attempt ended, where its own lines or its own exit status tell.
    fn own_outcome(&self, attempt: &Attempt, all: &[Attempt]) -> Option<(Outcome, Option<String>)> {
        let (call, intent) = (&self.calls[attempt.call], &attempt.intent);
        let (view, status) = (self.view(call), self.status(attempt.call));
        let tests = Some(&self.reading.tests).filter(|_| intent.task == Task::Test && !view.is_hidden);
        let signs = || self.signs(intent).filter(|_| !view.is_hidden);
        if let Some(line) = tests.and_then(|tests| tests.failure.clone()) {
            return Some((Outcome::Failed, Some(line)));
        }
        let success = tests
            .and_then(|tests| tests.success.as_ref())
            .or(signs().filter(|it| it.is_good).map(|it| &it.line).last());
        // A filter may have kept each test's line, and dropped the summary.
        let listed =
            tests.filter(|tests| view.is_filtered && tests.failing.is_empty()).and_then(|tests| tests.passing.last());
        let success = success.or(listed.filter(|line| line.starts_with("(pass)")));
        let nothing = tests.and_then(|tests| tests.nothing.clone()).filter(|_| success.is_none());
        let is_whole = view.head.is_none() && view.tail.is_none() && !self.command.is_cut;
        if nothing.is_some() && is_whole && !self.reading.is_false_start() {
            return Some((Outcome::Empty, nothing));
        }
        if status == Some(true) {
            return Some((Outcome::Passed, success.cloned()));
        }
        let shares = |sign: &Sign| {
            all.iter().filter(|it| self.signs(&it.intent).any(|other| std::ptr::eq(other, sign))).count() > 1
        };
        if let Some(sign) = signs().filter(|sign| !sign.is_good).take(20).min_by_key(|sign| shares(sign)) {
            // A type error fails the build that it is part of.
            let is_sure = !shares(sign) || sign.tasks[0] == Task::Types && intent.task != Task::Lint;
            return Some((if is_sure { Outcome::Failed } else { Outcome::OneFailed }, Some(sign.line.clone())));
        }
        let broke = self.reading.signs.iter().find(|sign| !sign.is_good && sign.tasks.contains(&Task::Build));
        let is_blamed = |it: &Attempt| {
            !it.is_unnamed && it.intent.task != Task::Test && self.signs(&it.intent).any(|it| !it.is_good)
        };
        if let Some(tests) = tests.filter(|tests| tests.success.is_none()) {
            let failure = tests.failing.first().or(broke.filter(|_| !all.iter().any(is_blamed)).map(|sign| &sign.line));
            if failure.is_some() {
                return Some((Outcome::Failed, failure.cloned()));
            }
        }
        if let Some(line) = tests.and_then(|tests| tests.failing.first()).filter(|_| !is_whole || view.is_filtered) {
            return Some((Outcome::Failed, Some(line.clone())));
        }
        // Jest and Vitest count a file that did not load only on the line above that of the tests.
        let starts_below =
            view.tail.is_some() && self.reading.lines.first().is_some_and(|line| line.starts_with("Tests"));
        // A run in the background is over once its one summary is out.
        let is_summed_up = tests.is_some_and(|tests| tests.groups.len() == 1 && !among("rust go", tests.language));
        let has_ended =
            view.head.is_none() && !view.drops_failures && !starts_below && (self.has_ended() || is_summed_up);
        // A commit fails for many reasons besides its hooks.
        let is_contradicted = call.program() != "git" && self.has_failed_unexplained(attempt.call, all);
        (success.is_some() && has_ended && !is_contradicted).then(|| (Outcome::Passed, success.cloned()))
    }

    fn has_ended(&self) -> bool {
        matches!(self.command.end, End::Exit(_) | End::Unrecorded)
    }

    fn has_failed(&self) -> bool {
        matches!(self.command.end, End::Exit(code) if code != 0)
    }

    /// Whether this call failed, and no line of the output tells of a run that was the cause.
    fn has_failed_unexplained(&self, call: usize, all: &[Attempt]) -> bool {
        let is_other = |at: usize| at != call && self.calls[at].decides && !is_harmless(&self.calls[at]);
        let is_cause = self.has_failed() && self.calls[call].decides && !(0..self.calls.len()).any(is_other);
        let has_complaint = all.iter().any(|it| self.signs(&it.intent).any(|sign| !sign.is_good));
        (is_cause || self.status(call) == Some(false)) && !has_complaint && self.reading.tests.failure.is_none()
    }

    /// Whether a call succeeded, if the script's exit status or an `echo` tells.
    fn status(&self, call: usize) -> Option<bool> {
        if self.command.end == End::Exit(0) && self.calls[call].decides {
            return Some(true);
        }
        self.calls.iter().filter(|it| it.program() == "echo" && !it.view.is_hidden).find_map(|echo| {
            let text = echo.operands().collect::<Vec<_>>().join(" ");
            let variable = match () {
                _ if echo.follows.last() == Some(&call) && text.contains("$?") => "$?",
                _ if echo.follows_pipe == Some(call) && text.contains("${PIPESTATUS[0]}") => "${PIPESTATUS[0]}",
                _ if text.trim().is_empty() || !self.reading.lines.contains(&text) => return None,
                _ if echo.needs.contains(&call) => return Some(true),
                _ => {
                    return (echo.rescues.iter().find(|at| !is_harmless(&self.calls[**at])) == Some(&call))
                        .then_some(false);
                }
            };
            let (before, after) = text.split_once(variable)?;
            let code = |line: &String| line.strip_prefix(before.trim_start())?.strip_suffix(after)?.parse::<u8>().ok();
            self.reading.lines.iter().rev().find_map(code).map(|code| code == 0)
        })
    }

    /// How an attempt ended, from the others and from silence. `None` if it never started.
    fn inferred(
        &self,
        at: usize,
        all: &[Attempt],
        own: &[Option<(Outcome, Option<String>)>],
    ) -> Option<(Outcome, Option<String>)> {
        let (attempt, call) = (&all[at], &self.calls[all[at].call]);
        let ended = || all.iter().zip(own).filter_map(|(it, own)| Some((it, own.as_ref()?.0)));
        let failed = || ended().filter(|(_, outcome)| outcome.is_failure()).map(|(it, _)| it);
        let unknown = Some((Outcome::Unknown, None));
        match self.command.end {
            End::Stopped => return None,
            End::Pending => return Some((Outcome::Running, None)),
            _ if ended().any(|(it, _)| self.calls[it.call].needs.contains(&attempt.call)) => {
                return Some((Outcome::Passed, None));
            }
            _ if self.reading.is_false_start() || failed().any(|it| call.needs.contains(&it.call)) => return None,
            _ if failed().next().is_some() && (call.decides || failed().any(|it| it.call == attempt.call)) => {
                return unknown;
            }
            _ => {}
        }
        let view = self.view(call);
        let ending = |is_good| self.reading.signs.iter().find(|sign| sign.tasks.is_empty() && sign.is_good == is_good);
        let complaint = self.reading.lines.iter().find(|line| attempt.intent.task.is_release() && is_complaint(line));
        let failure =
            ending(false).map(|sign| &sign.line).or(complaint).filter(|_| !view.is_hidden && failed().next().is_none());
        if failure.is_some() || self.status(attempt.call) == Some(false) || self.has_failed() && call.decides {
            let suspects = (0..all.len()).filter(|it| own[*it].is_none() && !all[*it].is_unnamed).count();
            let is_stranger =
                |(at, it): (usize, &ShellCall)| it.decides && !is_harmless(it) && all.iter().all(|it| it.call != at);
            let has_passed = attempt.intent.task == Task::Test && self.reading.tests.success.is_some();
            return match () {
                _ if attempt.is_unnamed => unknown,
                _ if has_passed
                    || failure.is_none() && call.decides && self.calls.iter().enumerate().any(is_stranger) =>
                {
                    unknown
                }
                _ => Some((
                    if suspects == 1 { Outcome::Failed } else { Outcome::OneFailed },
                    self.reading.trouble().or(failure).cloned(),
                )),
            };
        }
        if let Some(sign) = ending(true).filter(|_| !view.is_hidden) {
            return Some((Outcome::Passed, Some(sign.line.clone())));
        }
        // A checker that finds nothing says nothing.
        let is_quiet = matches!(attempt.intent.task, Task::Build | Task::Lint | Task::Types | Task::Format);
        let is_seen = !view.is_hidden
            && view.head.is_none()
            && !view.is_filtered
            && !self.has_failed()
            && call.program() != "timeout";
        let has_company = self.calls.iter().filter(|it| !it.is_filter && it.program() != "cd").count() > 1;
        // The last lines of a complaint may be blank, and the client trims those.
        let is_silent = self.reading.is_silent()
            && call.view.tail.is_none_or(|limit| self.command.output.lines().count() + 2 < limit);
        let is_clear = is_silent || has_company && self.reading.trouble().is_none() && !self.command.is_cut;
        if is_quiet && is_seen && is_clear { Some((Outcome::Passed, None)) } else { unknown }
    }

    fn observed(&self, attempt: &Attempt, outcome: Outcome, quote: Option<String>) -> Observed {
        let (call, intent, reading) = (&self.calls[attempt.call], attempt.intent.clone(), &self.reading);
        let view = self.view(call);
        // A failure may quote any line, and only the lines above it may show that it holds a secret.
        let quote = quote
            .map(|line| if outcome.is_failure() { crate::redact::quote(&self.command.output, &line) } else { line });
        let mut run =
            Run { family: intent.family, part: intent.part, quote, ..Run::new(intent.task, &call.words, outcome) };
        match run.task {
            Task::Test if !view.is_hidden => {
                let tests = &reading.tests;
                (run.counts, run.groups) = (tests.counts, tests.groups.clone());
                let listed = tests.passing.iter().filter(|line| line.starts_with("(pass)")).count() as u64;
                run.counts = run
                    .counts
                    .or((listed > 0 && outcome == Outcome::Passed).then_some(Counts { passed: listed, failed: 0 }));
                (run.failing, run.passing) = (tests.failing.clone(), tests.passing.clone());
                if language_of(&run.family).is_empty() {
                    run.family.insert_str(0, tests.language);
                }
                // One summary is the whole count, wherever the cut fell. Of several, some may be gone.
                let is_cut = view.head.is_some() || view.tail.is_some() || self.command.is_cut;
                let has_many = among("rust go", language_of(&run.family)) || tests.groups.len() > 1;
                run.partial_counts = is_cut && has_many
                    || view.drops_failures
                    || (is_cut || view.is_filtered) && tests.groups.is_empty();
                run.part.extend((tests.is_narrowed && run.part.is_empty()).then(|| "(filtered)".into()));
            }
            Task::Publish => {
                let names_version = |line: &&String| output::opens("+ *.#.", line) || line.starts_with("Published ");
                run.quote = reading
                    .lines
                    .iter()
                    .find(|line| super::is_duplicate(line) || names_version(line))
                    .cloned()
                    .or(run.quote);
            }
            _ => {
                run.warnings = reading.warnings().cloned();
                let failures = self.signs(&attempt.intent).filter(|sign| !sign.is_good);
                run.failing = failures.take(4).map(|sign| sign.line.clone()).collect();
            }
        }
        let folder = call.folder.as_ref().map(|folder| folder.join(intent.folder.unwrap_or_default()));
        Observed { run, folder, call: attempt.call }
    }
}

impl Observed {
    fn join(&mut self, other: Observed) {
        let (run, more) = (&mut self.run, other.run);
        if more.command != run.command {
            run.command = format!("{}; {}", run.command, more.command);
        }
        run.part =
            if run.part.is_empty() || more.part.is_empty() { Vec::new() } else { [&run.part[..], &more.part].concat() };
        if more.family != run.family {
            run.family = if same_language(&run.family, &more.family) { language_of(&run.family) } else { "" }.into();
        }
        if more.outcome != Outcome::Passed && !run.outcome.is_failure() {
            (run.outcome, run.quote) = (more.outcome, more.quote);
        }
    }
}

/// What a call is for: by the project's own recipe for it if there is one, else by its words.
fn intents(call: &ShellCall, workspace: &dyn Workspace, depth: usize) -> Vec<NamedTask> {
    let named = tools::intents(&call.words);
    let folder = call.folder.as_ref().filter(|_| depth < 3 && !tools::is_bystander(&call.words));
    let Some((folder, script)) = folder
        .and_then(|folder| Some((folder, recipes::recipe(&call.words, |file| workspace.read(&folder.join(file)))?)))
    else {
        return named;
    };
    let inner: Vec<_> = shell::calls(&script, folder).into_iter().filter(|it| it.decides).collect();
    let mut found: Vec<_> = inner.iter().flat_map(|it| intents(it, workspace, depth + 1)).collect();
    found.retain(|it| named.iter().all(|named| named.task != it.task));
    // `"test": "echo none"` tests nothing, and `"test": "jest || true"` proves nothing.
    if inner.iter().any(|it| !tools::is_bystander(&it.words)) { [named, found].concat() } else { found }
}

/// Whether a call can print a runner's output: any program that is not known, and git, whose hooks can.
pub(super) fn may_run(call: &ShellCall) -> bool {
    let has_hooks = call.program() == "git" && call.operands().take(2).any(|verb| among("commit push merge", verb));
    has_hooks || !tools::is_bystander(&call.words)
}

/// Whether a call shows the content of files.
pub(super) fn displays(call: &ShellCall) -> bool {
    let is_git = call.program() == "git" && call.operands().take(1).any(|verb| among("diff show", verb));
    let is_viewer = among("cat tail head grep rg sed less", call.program()) && call.operands().next().is_some();
    !call.is_filter && (is_viewer || is_git && !call.words.iter().any(|word| word == "--stat"))
}

fn is_harmless(call: &ShellCall) -> bool {
    call.is_filter || among("cd pushd popd echo export set source . sleep true", call.program())
}

fn is_script(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| among("ts js mjs py rb sh", extension))
}

fn is_complaint(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    ["error", "denied:", "unauthorized:"].iter().any(|word| line.starts_with(word))
}
