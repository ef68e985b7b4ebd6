//! Which of a session's edits and commands are kept, and how much of each, so that memory stays bounded.
//!
//! No command is kept for its name: any could be a test run. Age only shortens it.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::bookmark::Uptake;
use super::{Action, End, Step};
use crate::text::{among, ends};

/// How many of a transcript's latest commands are kept even if they only look at files.
const RECENT_COMMANDS: usize = 100;
/// How much is kept of each end of a script and of its output, in bytes, until the steps come to `ROOMY_BYTES`.
const ROOMY_ENDS: (usize, usize) = (4 * 1024, 16 * 1024);
const ROOMY_BYTES: usize = 8 * 1024 * 1024;
/// The same for older ones, until they come to `MOST_BYTES`.
const TIGHT_ENDS: (usize, usize) = (512, 512);
const MOST_BYTES: usize = 24 * 1024 * 1024;

/// Programs that run nothing else and change nothing, and git's subcommands of that kind.
const VIEWERS: &str = "cat cd cut diff echo file grep head ls nl pwd rg stat tail tr tree wc which";
const GIT_VIEWERS: &str = "blame diff grep log ls-files rev-parse show status";

#[derive(Default)]
pub(super) struct KeptSteps {
    /// Newest first within each transcript.
    steps: Vec<Step>,
    bytes: usize,
    hasher: RandomState,
    /// Hashes of the edits and commands that a later one of this transcript has settled.
    settled: HashSet<u64>,
    /// How many commands of this transcript are kept.
    commands: usize,
    unfinished: usize,
}

impl KeptSteps {
    /// Another transcript's steps follow, which may be later than those so far.
    pub fn start_transcript(&mut self) {
        self.settled.clear();
        self.commands = 0;
    }

    pub fn uptake(&self) -> Uptake {
        Uptake {
            events: self.steps.len(),
            settled: self.settled.len(),
            unfinished: self.unfinished,
            ..Uptake::default()
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES
    }

    pub fn may_want_run(&self, script: &str) -> bool {
        !script.is_empty() && !self.is_full() && (self.commands < RECENT_COMMANDS || !only_looks(script))
    }

    pub fn wants_run<F: AsRef<Path>>(&self, script: &str, folder: impl FnOnce() -> F) -> bool {
        self.may_want_run(script) && !self.settled.contains(&self.run_key(script, folder().as_ref()))
    }

    pub fn wants_edit(&self, file: &Path) -> bool {
        !file.as_os_str().is_empty() && !self.is_full() && !self.settled.contains(&self.edit_key(file))
    }

    /// Keeps `step` if it is wanted.
    pub fn add(&mut self, mut step: Step) {
        let text = match &mut step.action {
            Action::Edit(file) if self.wants_edit(file) => {
                self.settled.extend((!step.is_cosmetic).then(|| self.edit_key(file)));
                file.as_os_str().len()
            }
            Action::Run(command) if self.wants_run(&command.script, || &step.folder) => {
                self.commands += 1;
                self.unfinished += usize::from(command.end == End::Pending);
                if command.end != End::Stopped {
                    self.settled.insert(self.run_key(&command.script, &step.folder));
                }
                let (script, output) = if self.bytes < ROOMY_BYTES { ROOMY_ENDS } else { TIGHT_ENDS };
                command.is_cut |= command.output.len() > 2 * output;
                (command.script, command.output) = (ends(&command.script, script), digest(&command.output, output));
                command.script.len() + command.output.len()
            }
            _ => return,
        };
        self.bytes += size_of::<Step>() + step.folder.as_os_str().len() + text;
        self.steps.push(step);
    }

    /// Oldest first. One transcript's own order is trusted over its clock.
    pub fn finish(mut self, is_merged: bool) -> Vec<Step> {
        self.steps.reverse();
        if is_merged {
            self.steps.sort_by_key(|step| step.at);
        }
        self.steps
    }

    fn run_key(&self, script: &str, folder: &Path) -> u64 {
        self.hasher.hash_one((script, folder.as_os_str()))
    }

    fn edit_key(&self, file: &Path) -> u64 {
        self.hasher.hash_one(file.as_os_str())
    }
}

/// The ends of a long output, and from between them the short lines that could count what passed and failed.
fn digest(output: &str, kept: usize) -> String {
    let whole = ends(output, kept);
    if whole.len() == output.len() {
        return whole;
    }
    let middle = &output[output.floor_char_boundary(kept)..output.floor_char_boundary(output.len() - kept)];
    let counts = |line: &&str| {
        let is_named = |word: &&str| line.contains(word);
        line.len() < 160
            && ["passed", " pass", "fail", "FAIL"].iter().any(is_named)
            && line.split(' ').any(|it| it.ends_with(char::is_numeric))
    };
    let lines: Vec<_> = middle.lines().skip(1).filter(counts).take(kept / 256).collect();
    let cut = whole.floor_char_boundary(kept).min(whole.len());
    let cut = whole[..cut].rfind('\n').map_or(0, |at| at + 1);
    format!("{}{}\n{}", &whole[..cut], lines.join("\n"), &whole[cut..])
}

/// Whether `script` surely does no more than show files. In doubt, it does more.
pub fn only_looks(script: &str) -> bool {
    let looks = |part: &str| {
        let mut words = part.split_ascii_whitespace();
        match words.next() {
            None => true,
            Some("git") => words.next().is_some_and(|verb| among(GIT_VIEWERS, verb)),
            Some("sed") => words.next() == Some("-n") && !words.any(|word| word.starts_with('-')),
            Some(program) => among(VIEWERS, program),
        }
    };
    script.split(['|', ';', '&', '\n']).all(looks) && !script.contains(['>', '(', '`'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_surely_changes_and_runs_nothing_is_a_look() {
        for script in ["cd api && grep -rn tide src | head -5", "git log -3; ls", "sed -n 1,9p a.rs"] {
            assert!(only_looks(script), "{script}");
        }
        for script in ["mise run ci | tail", "cat a > b", "echo $(make)", "git pull", "sed -n -i p a", "ls\n./check"] {
            assert!(!only_looks(script), "{script}");
        }
    }
}
