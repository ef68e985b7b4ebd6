//! Goes through a session's steps in order, keeping its runs and noting what changed after each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};

use super::call::ShellCall;
use super::observe::{self, Observation, Observed};
use super::wording::{self, Setting};
use super::{ChangedSince, Outcome, Run, Runs, Task, Unread, Workspace, is_duplicate, language_of, source, tools};
use crate::activity::{Action, Activity, Command, End, Step, UNDATED, only_looks};
use crate::redact;
use crate::text::among;

/// How many runs of one task are kept.
const MOST_RUNS: usize = 12;
/// How many of the latest commands are read whatever they are, and how many with the earlier ones that may matter.
const LATEST_COMMANDS: usize = 100;
const MOST_COMMANDS: usize = 400;
/// How many of the latest runs are held against the disk although the session has edited their source.
const LATEST_RUNS: usize = 4;

struct Gathering<'a> {
    runs: Runs,
    activity: &'a Activity,
    root: &'a Path,
    workspace: &'a dyn Workspace,
    /// The step whose output went to each file.
    logs: HashMap<String, &'a Step>,
    /// When the work was put aside by `git stash`, while it is.
    stashed: Option<DateTime<Utc>>,
    /// The times in which files were written again with no change to their code.
    idle: Vec<Range<DateTime<Utc>>>,
    /// The files that the session changed, and when.
    edits: Vec<(DateTime<Utc>, String)>,
}

impl Runs {
    /// The evidence of `activity` in the checkout at `root`, on top of that of `earlier` handovers.
    pub fn gather(activity: &Activity, root: &Path, earlier: Option<&Runs>, workspace: &dyn Workspace) -> Runs {
        let (logs, idle, edits) = Default::default();
        let mut runs = earlier.cloned().unwrap_or_default();
        runs.runs.iter_mut().for_each(Run::upgrade);
        let mut it = Gathering { runs, activity, root, workspace, logs, stashed: None, idle, edits };
        let worth_reading = worth_reading(&activity.steps);
        if activity.lacks_steps || worth_reading.len() == MOST_COMMANDS {
            it.runs.unread =
                Some(Unread { what: "an early command of this long session".into(), at: UNDATED, is_task: false });
        }
        let mut reports = activity.reports.iter().peekable();
        for (at, step) in activity.steps.iter().enumerate() {
            let time = |at: Option<usize>| Some(activity.steps.get(at?)?.at);
            let during = match activity.dates_results {
                true => time(at.checked_sub(1)).unwrap_or(step.at)..step.at,
                false => step.at..time(Some(at + 1)).unwrap_or(step.at + TimeDelta::minutes(1)),
            };
            while let Some((at, report)) = reports.next_if(|(at, _)| *at < step.at) {
                it.report(report, *at);
            }
            match &step.action {
                Action::Edit(_) if step.is_cosmetic => it.idle.push(during),
                Action::Edit(file) => it.edit(&step.folder.join(file), step.at, true),
                Action::Run(command) if worth_reading.contains(&at) => it.command(command, step, during),
                Action::Run(_) => {}
            }
        }
        reports.for_each(|(at, report)| it.report(report, *at));
        it.look();
        it.runs
    }
}

/// The positions of the commands to parse, so that a long session costs no more than a short one.
fn worth_reading(steps: &[Step]) -> HashSet<usize> {
    const TELLING: [&str; 16] = [
        "test", "build", "lint", "check", "tsc", "clippy", "vet", "make", "deploy", "publish", "git ", "sed ", "rm ",
        "mv ", "cp ", "> ",
    ];
    let commands = steps.iter().enumerate().rev().filter_map(|(at, step)| match &step.action {
        Action::Run(command) => Some((at, command)),
        Action::Edit(_) => None,
    });
    let may_matter = |Command { script, output, .. }: &Command| {
        TELLING.iter().any(|word| script.contains(word))
            || ["pass", "fail", "FAIL", "ok  \t"].iter().any(|word| output.contains(word))
    };
    let worth = commands.enumerate().filter(|(age, (_, command))| *age < LATEST_COMMANDS || may_matter(command));
    worth.map(|(_, (at, _))| at).take(MOST_COMMANDS).collect()
}

impl<'a> Gathering<'a> {
    fn command(&mut self, command: &'a Command, step: &'a Step, during: Range<DateTime<Utc>>) {
        if only_looks(&command.script) && !self.logs.keys().any(|file| command.script.contains(file)) {
            return;
        }
        let seen = Observation::new(command, &step.folder);
        if self.shows_log(&seen.calls, command) {
            return;
        }
        let runs = seen.runs(self.workspace);
        let only_tidies = runs.iter().any(|it| it.run.task == Task::Format);
        let is_unread = runs.is_empty() && command.end != End::Stopped && !seen.reading.is_false_start();
        let mut runs: Vec<_> = runs.into_iter().map(Some).collect();
        for (at, call) in seen.calls.iter().enumerate() {
            for observed in runs.iter_mut().filter_map(|run| run.take_if(|run| run.call == at)) {
                self.logs.extend(call.writes.iter().map(|file| (file.clone(), step)));
                self.run(observed, step.at);
            }
            if is_unread && !tools::is_bystander(&call.words) {
                let is_task =
                    call.words[0].starts_with("./") || among("make just task mise npm pnpm yarn", call.program());
                let what = format!("`{}`", redact::line(&call.words.join(" "), 80));
                let is_task = is_task && command_succeeded(call, step);
                self.runs.unread = Some(Unread { what, at: step.at, is_task });
            }
            self.changes(call, &command.output, step.at);
        }
        let rewrites =
            |call: &ShellCall| call.program() == "git" && call.operands().take(2).any(|it| among("commit pop", it));
        if only_tidies || seen.calls.iter().any(rewrites) {
            self.idle.push(during);
        }
    }

    /// Reads an earlier command again, if this one only shows the file that its output went to.
    fn shows_log(&mut self, calls: &[ShellCall], command: &Command) -> bool {
        let files = calls.iter().filter(|call| observe::displays(call)).flat_map(ShellCall::operands);
        let earlier = files.filter_map(|file| Some((file, *self.logs.get(file)?))).next();
        let Some((file, step @ Step { action: Action::Run(writer), .. })) = earlier else { return false };
        if calls.iter().any(observe::may_run) {
            return false;
        }
        // The exit status that the writer reported still holds.
        let script = format!("{} && tail {file}", writer.script.trim_end());
        let again = Command { script, output: command.output.clone(), is_cut: true, end: writer.end };
        for mut observed in Observation::new(&again, &step.folder).runs(self.workspace) {
            let is_it = |run: &&Run| run.at == step.at && run.task == observed.run.task;
            if let Some(old) = self.runs.runs.iter().find(is_it).filter(|_| observed.run.quote.is_some()) {
                (observed.run.edited, observed.run.changed) = (old.edited.clone(), old.changed.clone());
                self.run(observed, step.at);
            }
        }
        true
    }

    /// Notes the changes that a call's own words show. They stand in for the disk where that cannot be looked at.
    fn changes(&mut self, call: &ShellCall, output: &str, at: DateTime<Utc>) {
        let Some(folder) = &call.folder else { return };
        let in_place =
            among("sed perl", call.program()) && call.words.iter().any(|it| it.starts_with("-i") || it == "-pi");
        let operands = call.operands().skip(usize::from(call.program() == "cp"));
        let named = operands.filter(|_| in_place || among("rm mv cp", call.program()));
        for file in
            named.chain(call.writes.iter().map(String::as_str)).filter(|it| source::is_code(it) && !it.contains(' '))
        {
            self.edit(&folder.join(file), at, false);
        }
        if call.program() != "git" || self.activity.locate(folder, self.root).is_none() {
            return;
        }
        let has = |words: &str| call.words.iter().any(|word| among(words, word));
        let is_idle = ["up to date.", "Already on", "No local changes"].iter().any(|it| output.contains(it));
        let why = format!("`{}` ran since", redact::line(&call.words.join(" "), 40));
        match call.operands().take(2).collect::<Vec<_>>()[..] {
            // What ran in between was other code.
            ["stash", "pop" | "apply"] if self.stashed.is_some() => {
                self.stashed = None;
                self.runs
                    .runs
                    .iter_mut()
                    .for_each(|run| drop(run.changed.take_if(|why| why.starts_with("`git stash"))));
                return;
            }
            ["stash", "list" | "show" | "drop"] => return,
            ["stash", ..] if !is_idle => self.stashed = Some(at),
            ["pull" | "merge" | "rebase", ..] if !is_idle && !has("--abort") => {}
            ["checkout" | "switch", ..] if !has("-b -B -c") && !output.contains("Already on") => {}
            ["apply" | "cherry-pick" | "revert", ..] => {}
            ["restore", ..] if !has("--staged") => {}
            ["reset", ..] if has("--hard") => {}
            _ => return,
        }
        let files: Vec<_> = call.operands().filter(|it| it.contains('.') && has("-- restore")).collect();
        for run in self.runs.runs.iter_mut().filter(|run| files.is_empty() || files.iter().any(|file| run.reads(file)))
        {
            run.changed.get_or_insert_with(|| why.clone());
        }
    }

    fn edit(&mut self, path: &Path, at: DateTime<Utc>, is_sure: bool) {
        let here = self.activity.locate(path, self.root);
        let is_news = |run: &&mut Run| run.at <= at && if is_sure { &run.edited } else { &run.changed }.is_none();
        for run in self.runs.runs.iter_mut().filter(is_news) {
            let there = run
                .place
                .as_ref()
                .and_then(|place| Some(path.strip_prefix(place).ok()?.to_string_lossy().into_owned()));
            let Some(file) = there.or(here.clone()).filter(|file| run.reads(file)) else { continue };
            let file = redact::line(&file, 80);
            match is_sure {
                true => run.edited = Some(file),
                false => run.changed = Some(format!("{file} was changed since")),
            }
        }
        if let Some(file) = here.filter(|file| source::is_source(file)) {
            // Had it been the run, it would be out of date.
            self.runs.unread.take_if(|unread| unread.at != UNDATED && is_sure && source::is_code(&file));
            self.edits.push((at, file));
        }
    }

    /// A subagent's word is no proof, but the run that it tells of may have taken place.
    fn report(&mut self, report: &str, at: DateTime<Utc>) {
        let sentences = report.lines().flat_map(|line| line.split(". "));
        for said in sentences.flat_map(|sentence| wording::statements(sentence, Setting::Plain)) {
            let mut run = Run::new(said.claim.task.unwrap_or(Task::Test), &[], Outcome::Unknown);
            (run.family, run.quote) = (":subagent".into(), Some(said.subject));
            self.run(Observed { run, folder: None, call: 0 }, at);
        }
        self.runs.unread = Some(Unread { what: "a subagent".into(), at, is_task: false });
    }

    fn run(&mut self, Observed { mut run, folder, .. }: Observed, at: DateTime<Utc>) {
        let here = folder.as_ref().and_then(|folder| self.activity.locate(folder, self.root));
        if self.stashed.is_some() && self.pops_later(at) {
            return;
        }
        run.is_elsewhere = here.is_none() && !run.is_watched();
        run.place = folder.filter(|_| here.is_none()).map(|folder| folder.components().collect::<PathBuf>());
        let inside = |part: String| {
            Some(&part)
                .filter(|it| it.starts_with('/'))
                .and_then(|it| self.activity.locate(Path::new(it), self.root))
                .unwrap_or(part)
        };
        let parts = std::mem::take(&mut run.part).into_iter().map(inside).filter(|part| !part.is_empty());
        let parts = here.filter(|folder| !folder.is_empty()).map(|folder| folder + "/").into_iter().chain(parts);
        run.part = parts.take(8).map(|part| redact::line(&part, 120)).collect();
        (run.at, run.command, run.family) = (at, redact::line(&run.command, 80), redact::line(&run.family, 40));
        for line in run.quote.iter_mut().chain(&mut run.warnings).chain(&mut run.failing) {
            *line = redact::line(line.trim_matches(['=', ' ']), 120);
        }
        run.groups.truncate(if run.groups.len() > 1 { 20 } else { 0 });
        // A registry that refuses the same version twice has still taken it once.
        let has_published = |old: &Run| old.task == Task::Publish && old.outcome == Outcome::Passed && old.covers(&run);
        if run.quote.as_deref().is_some_and(is_duplicate) && self.runs.runs.iter().any(has_published) {
            return;
        }
        // Tests and lints of a compiled language that ran at all show that it builds. Java's builds include their tests.
        let language = language_of(&run.family);
        let has_run = run.outcome == Outcome::Passed
            || run.task == Task::Test && run.counts.is_some_and(|it| it.failed > 0) && language != "java";
        if has_run
            && matches!(run.task, Task::Test | Task::Lint)
            && among("rust go java dotnet", language)
            && !run.is_watched()
        {
            let built = Run::new(Task::Build, &[], Outcome::Passed);
            let (command, family, place) = (run.command.clone(), language.to_owned(), run.place.clone());
            let is_known = |old: &Run| {
                (old.task, old.outcome, &old.family) == (Task::Build, Outcome::Passed, &family) && old.is_fresh()
            };
            if !self.runs.runs.iter().rfind(|old| old.task == Task::Build).is_some_and(is_known) {
                self.add(Run { command, family, at, place, is_elsewhere: run.is_elsewhere, ..built });
            }
        }
        self.add(run);
    }

    /// Whether the stash is popped again, at `at` or after.
    fn pops_later(&self, at: DateTime<Utc>) -> bool {
        let pops = |step: &Step| matches!(&step.action, Action::Run(it) if it.script.contains("stash pop") || it.script.contains("stash apply"));
        self.activity.steps.iter().rev().take_while(|step| step.at >= at).any(pops)
    }

    fn add(&mut self, run: Run) {
        let (task, runs) = (run.task, &mut self.runs.runs);
        // A second look through `grep` tells less than the first.
        if run.partial_counts
            && runs.iter().any(|old| {
                old.is_repeated_by(&run) && old.is_fresh() && old.outcome == run.outcome && !old.partial_counts
            })
        {
            return;
        }
        runs.retain(|old| !old.is_repeated_by(&run) || old.outcome.is_settled() && !run.outcome.is_settled());
        runs.insert(runs.partition_point(|old| old.at <= run.at), run);
        // Of too many, the oldest narrow one goes.
        let of_task: Vec<_> = (0..runs.len()).filter(|at| runs[*at].task == task).collect();
        if of_task.len() > MOST_RUNS {
            let narrow = of_task[..MOST_RUNS].iter().find(|at| !runs[**at].part.is_empty());
            runs.remove(*narrow.unwrap_or(&of_task[0]));
        }
    }

    /// Holds each run against the disk. Where that can tell, it has the last word on what commands changed.
    fn look(&mut self) {
        let standing =
            self.runs.runs.iter_mut().rev().enumerate().filter(|(age, run)| *age < LATEST_RUNS || run.edited.is_none());
        for run in standing
            .map(|(_, run)| run)
            .filter(|run| !run.is_elsewhere && run.outcome.is_settled() && run.at != UNDATED)
        {
            let Some(ChangedSince { mut files, is_exact }) = self.workspace.changed_since(run.at, &self.edits) else {
                continue;
            };
            let is_idle =
                |at: &DateTime<Utc>| !is_exact && self.idle.iter().any(|idle| idle.start < *at && *at <= idle.end);
            let changed = files.find(|(file, at)| run.reads(file) && !is_idle(at));
            run.changed = changed.map(|(file, _)| format!("{} has changed since", redact::line(&file, 80)));
            run.edited.take_if(|_| is_exact);
        }
    }
}

fn command_succeeded(call: &ShellCall, step: &Step) -> bool {
    call.decides && matches!(&step.action, Action::Run(command) if command.end == End::Exit(0))
}
