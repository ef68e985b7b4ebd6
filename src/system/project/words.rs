//! Where a note's words are looked for, and in what order: likely files, the project, its recent past.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Worktree;
use super::note_file::is_the_note;
use super::search::Search;
use crate::audit::constants::{self, Constant};
use crate::audit::evidence::{Answer, Files, Need, Sighting};
use crate::audit::{Kind, likeness, paths, source};
use crate::system::git::Repo;

/// How many files a missing name's neighbour is looked for in.
const MOST_NEARBY: usize = 60;
const MOST_NEARBY_BYTES: usize = 200 << 10;
/// How many files are read for a long name's neighbour, or for the constant that an amount speaks of.
const MOST_FURTHER: usize = 400;
/// For how many missing names of a kind a neighbour is looked for.
const MOST_COMPARED: usize = 300;

#[derive(Default)]
pub struct Searches {
    /// The words, and the files that most likely have them.
    wanted: OnceCell<(BTreeMap<String, Need>, Vec<String>)>,
    /// What was found, and whether the search saw every file.
    found: OnceCell<(BTreeMap<String, Sighting>, Answer<()>)>,
    /// For each word, the old versions of files that had it, as "commit:path".
    past: OnceCell<BTreeMap<String, Sighting>>,
    nearby: OnceCell<BTreeSet<String>>,
    long_names: OnceCell<BTreeSet<String>>,
    constants: OnceCell<Vec<Constant>>,
    compared: RefCell<BTreeMap<Kind, usize>>,
}

impl Searches {
    pub fn expect(&self, words: BTreeMap<String, Need>, likely: BTreeSet<String>) {
        self.wanted.get_or_init(|| (words, likely.into_iter().collect()));
    }

    pub fn search(&self, word: &str, project: &Worktree) -> Answer<Sighting> {
        let (found, complete) = self.found.get_or_init(|| {
            let mut found = BTreeMap::new();
            let complete = self.find_all(project, &mut found);
            (found, complete)
        });
        match found.get(word) {
            Some(sighting) if !sighting.files.is_empty() => Ok(sighting.clone()),
            _ if project.repo.as_ref().is_ok_and(Repo::is_sparse) => Err("not in this sparse checkout".into()),
            sighting => complete.clone().map(|()| sighting.cloned().unwrap_or_default()),
        }
    }

    fn find_all(&self, project: &Worktree, found: &mut BTreeMap<String, Sighting>) -> Answer<()> {
        let Some((wanted, likely)) = self.wanted.get() else { return Ok(()) };
        let mut open: Vec<_> = wanted.iter().map(|(word, need)| (word.as_str(), *need)).collect();
        if let Some(earlier) = project.earlier {
            // At a load, only a word that has left its file is worth a new search.
            for (word, need) in open.iter().filter(|(_, need)| *need != Need::Spare) {
                let home = earlier.symbols.get(*word);
                let more = earlier.sources.iter().chain(likely).filter(|_| *need == Need::Every || home.is_none());
                let has_it = |path: &&String| {
                    project.text(path).is_ok_and(|text| source::uses(word, path, &text).next().is_some())
                };
                let files =
                    home.into_iter().chain(more.filter(|path| Some(*path) != home)).filter(has_it).cloned().collect();
                found.insert((*word).to_owned(), Sighting { files, trace: None });
            }
            open.retain(|(word, _)| {
                earlier.symbols.contains_key(*word) && found.get(*word).is_some_and(|it| it.files.is_empty())
            });
        }
        if open.is_empty() {
            return Ok(());
        }
        let note = project.note;
        let is_the_note = |text: &str| is_the_note(note, text);
        let search = Search::new(open.into_iter(), &is_the_note)?;
        let stages = || {
            search.run(&project.disk, likely, true)?;
            if !search.is_done() {
                search.run(&project.disk, project.tracked()?, true)?;
            }
            if !search.is_done() {
                let others = project.others()?;
                let is_settings = |path: &String| paths::basename(path).starts_with(".env");
                let (settings, generated): (Vec<_>, Vec<_>) = others.ignored.iter().cloned().partition(is_settings);
                search.run(&project.disk, &[&others.untracked[..], &settings].concat(), true)?;
                search.run(&project.disk, &generated, false)?;
            }
            Ok(())
        };
        let complete = stages();
        found.extend(search.finish());
        complete
    }

    pub fn had(&self, word: &str, project: &Worktree) -> Option<(String, String)> {
        let past = self.past.get_or_init(|| self.find_in_past(project).unwrap_or_default());
        let (commit, path) = past.get(word)?.files.first()?.split_once(':')?;
        Some((path.to_owned(), commit.to_owned()))
    }

    fn find_in_past(&self, project: &Worktree) -> Option<BTreeMap<String, Sighting>> {
        let repo = project.repo.as_ref().ok().filter(|_| project.earlier.is_none())?;
        let (found, _) = self.found.get()?;
        let is_missing = |word: &String| found.get(word).is_none_or(|it| it.files.is_empty());
        let open = self.wanted.get()?.0.iter().filter(|(word, need)| **need != Need::Spare && is_missing(word));
        let search = Search::new(open.map(|(word, _)| (word.as_str(), Need::First)), &|_| false).ok()?;
        let changed = project.others().map(|others| others.untracked.as_slice()).unwrap_or_default();
        for (commit, path, text) in repo.old_versions(changed).take_while(|_| !search.is_done()) {
            search.scan(&format!("{commit}:{path}"), &text, true);
        }
        Some(search.finish())
    }

    pub fn may_compare(&self, kind: Kind) -> bool {
        *self.compared.borrow_mut().entry(kind).and_modify(|count| *count += 1).or_default() < MOST_COMPARED
    }

    /// The first few files of code: those that the note names, those that have its names, then any.
    fn nearest_texts(&self, project: &Worktree, most: usize) -> impl Iterator<Item = (String, String)> {
        let likely = self.wanted.get().into_iter().flat_map(|(_, likely)| likely.iter().cloned());
        let homes: BTreeSet<_> = self.homes().0.into_values().collect();
        let mut seen = HashSet::new();
        let paths = likely.chain(homes).chain(project.listing().iter().cloned());
        let paths = paths.filter(move |it| !paths::is_prose(it) && !paths::is_lock(it) && seen.insert(it.clone()));
        let mut reader = project.disk.reader();
        paths.take(most).filter_map(move |path| {
            let text = reader.text(&path).filter(|text| text.len() < MOST_NEARBY_BYTES)?.into_owned();
            Some((path, text))
        })
    }

    fn names(&self, project: &Worktree, most: usize, is_kept: fn(&str) -> bool) -> BTreeSet<String> {
        let texts: Vec<_> = self.nearest_texts(project, most).collect();
        let names: HashSet<_> = texts.iter().flat_map(|(_, text)| source::names(text)).collect();
        names.into_iter().filter(|name| is_kept(name)).map(str::to_owned).collect()
    }

    pub fn nearby(&self, project: &Worktree) -> &BTreeSet<String> {
        self.nearby.get_or_init(|| self.names(project, MOST_NEARBY, |_| true))
    }

    pub fn long_names(&self, project: &Worktree) -> &BTreeSet<String> {
        self.long_names.get_or_init(|| self.names(project, MOST_FURTHER, likeness::is_long))
    }

    pub fn constants(&self, project: &Worktree) -> &[Constant] {
        self.constants.get_or_init(|| {
            let texts = self.nearest_texts(project, MOST_FURTHER).filter(|(path, _)| !paths::is_test(path));
            texts.flat_map(|(path, text)| Vec::from_iter(constants::of(&path, &text))).collect()
        })
    }

    pub fn homes(&self) -> (BTreeMap<String, String>, BTreeSet<String>) {
        let need = |word: &String| self.wanted.get().and_then(|(wanted, _)| wanted.get(word).copied());
        let found = || {
            self.found.get().into_iter().flat_map(|(found, _)| found).filter(|(word, _)| need(word) > Some(Need::Spare))
        };
        let first = found().filter_map(|(word, sighting)| Some((word.clone(), sighting.files.first()?.clone())));
        let others = found()
            .filter(|(word, _)| need(word) == Some(Need::Every))
            .flat_map(|(_, it)| it.files.iter().skip(1).cloned());
        (first.collect(), others.collect())
    }
}
