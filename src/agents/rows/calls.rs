//! What the tool calls of most clients have in common.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::json::Key;
use crate::activity::{Collector, Command, Effort, End, Event};
use crate::text::ends;

/// What a tool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Shell,
    Editor,
    /// It writes the whole to-do list.
    Todos,
    /// Any other whose every call is read.
    Followed,
}

/// How a client spells a call: the quoted keys of its tool's name, its script, the script's folder, and an edited file.
pub struct CallKeys {
    pub name: &'static str,
    pub script: &'static str,
    pub folder: &'static str,
    pub file: &'static str,
    pub purpose: fn(&str) -> Option<Purpose>,
}

/// Tells by a few searches whether a row's calls are worth parsing.
pub struct Sieve {
    name: Key,
    script: Key,
    folder: Key,
    file: Key,
    purpose: fn(&str) -> Option<Purpose>,
    /// The session's folder; empty when unknown.
    pub home: PathBuf,
    has_todos: bool,
}

impl Sieve {
    pub fn new(keys: &CallKeys, home: PathBuf) -> Self {
        let [name, script, folder, file] = [keys.name, keys.script, keys.folder, keys.file].map(Key::new);
        Sieve { name, script, folder, file, purpose: keys.purpose, home, has_todos: false }
    }

    /// Tells `collector` of the calls in `row`, and returns whether it wants any in full.
    pub fn sift(&self, row: &[u8], collector: &mut Collector) -> bool {
        let (mut work, mut seen, mut is_wanted) = (Effort::Nothing, None, false);
        for purpose in self.name.values(row).map(|name| (self.purpose)(&name)) {
            work = work.max(match purpose {
                Some(Purpose::Shell) => Effort::Ran,
                Some(Purpose::Editor) => Effort::Edited,
                _ => Effort::Called,
            });
            is_wanted = is_wanted
                || purpose != seen
                    && match purpose {
                        Some(Purpose::Shell) => self.wants_run(row, collector),
                        Some(Purpose::Editor) => {
                            let mut files = self.file.values(row).peekable();
                            files.peek().is_none() || files.any(|file| collector.wants_edit(self.home.join(file)))
                        }
                        Some(Purpose::Todos) => !self.has_todos,
                        other => other.is_some(),
                    };
            seen = purpose;
        }
        if work != Effort::Nothing {
            collector.take(None, Event::Call(work));
        }
        is_wanted
    }

    /// Which of a row's folders goes with which script is not known, so with several it is wanted in any of them.
    pub fn wants_run(&self, row: &[u8], collector: &Collector) -> bool {
        let scripts: Vec<_> = self.script.values(row).filter(|script| collector.may_want_run(script)).collect();
        if scripts.is_empty() {
            return false;
        }
        let mut folders: Vec<_> = self.folder.values(row).map(|folder| self.folder(&folder)).collect();
        if folders.len() < scripts.len() {
            folders.push(self.home.clone());
        }
        scripts.iter().any(|script| folders.iter().any(|folder| collector.wants_run(script, || folder)))
    }

    /// The folder that a call names, which may be empty or relative.
    pub fn folder(&self, named: &str) -> PathBuf {
        if named.is_empty() { self.home.clone() } else { self.home.join(named) }
    }

    pub fn edit(&self, file: impl AsRef<Path>) -> Option<Event> {
        (!file.as_ref().as_os_str().is_empty()).then(|| Event::Edit(self.home.join(file), self.home.clone()))
    }

    /// The edits of a patch in the `*** Update File: PATH` form, last first.
    pub fn patch(&self, patch: &str) -> Vec<Event> {
        let marks = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
        let files = patch.lines().rev().filter_map(|line| marks.iter().find_map(|mark| line.strip_prefix(mark)));
        files.filter_map(|file| self.edit(file.trim())).collect()
    }

    /// The open ones of a list of statuses and items, unless a later list has taken its place.
    pub fn todos<'a>(&mut self, items: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Event> {
        let is_open = |status: &str| !["completed", "cancelled"].iter().any(|end| status.to_lowercase().ends_with(end));
        let open = items.filter(|(status, _)| is_open(status)).map(|(_, item)| item.to_owned()).collect();
        (!std::mem::replace(&mut self.has_todos, true)).then_some(Event::Todos(open))
    }
}

/// A command's run. Clients all mark a cut in its output with the same word.
pub fn run(script: &str, end: End, output: &str, folder: PathBuf) -> Event {
    let is_cut = end == End::Pending || output.contains("truncated") || output.contains("Output too large");
    Event::Run(Command { script: script.to_owned(), end, output: output.to_owned(), is_cut }, folder)
}

/// What later calls read from commands that outlived their own call, by the shell's id.
#[derive(Default)]
pub struct Polls(HashMap<String, (End, String)>);

impl Polls {
    const MOST: usize = 256;
    const OUTPUT_END: usize = 20 * 1024;

    /// Takes in the reading before those noted so far.
    pub fn note(&mut self, shell: &str, end: End, output: &str) {
        if self.0.len() < Self::MOST || self.0.contains_key(shell) {
            let later = self.0.entry(shell.to_owned()).or_insert((End::Pending, String::new()));
            let end = if end == End::Pending { later.0 } else { end };
            *later = (end, ends(&[output, &later.1].concat(), Self::OUTPUT_END));
        }
    }

    /// The end and the whole output of a command that had written `output` when its call returned.
    pub fn finish(&mut self, shell: &str, output: &str) -> (End, String) {
        let (end, later) = self.0.remove(shell).unwrap_or((End::Pending, String::new()));
        (end, [output, &later].concat())
    }
}
