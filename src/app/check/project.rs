//! The working tree as evidence: each fact is gathered when a claim first needs it, and once.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use super::Scene;
use super::disk::{Disk, outside};
use crate::audit::claims::{Assertion, Claim, Force};
use crate::audit::evidence::{Answer, Change, ChangeState, Commit, Files, Located, Unknown};
use crate::audit::paths;
use crate::audit::snapshot::Snapshot;
use crate::audit::source::{self, Occurrence};
use crate::system::git::{self, Repo};

/// How many files are listed of a folder that git does not list, and of one that it ignores.
const MAX_WALKED: usize = 100_000;
const MAX_WALKED_IGNORED: usize = 500;

pub struct Worktree<'a> {
    pub disk: Disk<'a>,
    pub repo: &'a Answer<Repo>,
    /// The launch folder, from the root.
    folder: String,
    note: &'a str,
    claims: &'a [Claim],
    /// At a load, what the save found. Its wide searches are not made again.
    earlier: Option<&'a Snapshot>,
    located: RefCell<HashMap<String, Answer<Located>>>,
    texts: RefCell<HashMap<String, Answer<Rc<str>>>>,
    tracked: OnceCell<Answer<Vec<String>>>,
    others: OnceCell<Answer<Others>>,
    started_status: RefCell<Option<JoinHandle<Answer<Vec<Change>>>>>,
    /// Of the files that claims ask about, or of the whole checkout if one asks about that.
    status: OnceCell<Answer<Vec<Change>>>,
    whole_status: OnceCell<Answer<Vec<Change>>>,
    homes: OnceCell<Homes>,
}

/// The files on disk that HEAD lacks.
#[derive(Default)]
struct Others {
    untracked: Vec<String>,
    ignored: Vec<String>,
}

/// Where the note's symbols are.
struct Homes {
    found: BTreeMap<String, String>,
    /// Whether the search saw every file.
    complete: Answer<()>,
}

impl<'a> Worktree<'a> {
    pub fn new(
        scene: Scene<'a>,
        repo: &'a Answer<Repo>,
        note: &'a str,
        claims: &'a [Claim],
        earlier: Option<&'a Snapshot>,
    ) -> Self {
        let folder = scene.folder.strip_prefix(scene.root).unwrap_or(Path::new(""));
        let project = Worktree {
            disk: Disk { root: scene.root, deadline: scene.deadline },
            repo,
            folder: folder.to_string_lossy().replace('\\', "/"),
            note,
            claims,
            earlier,
            located: RefCell::default(),
            texts: RefCell::default(),
            tracked: OnceCell::new(),
            others: OnceCell::new(),
            started_status: RefCell::default(),
            status: OnceCell::new(),
            whole_status: OnceCell::new(),
            homes: OnceCell::new(),
        };
        if project.is_checkout() && project.asking().next().is_some() {
            project.started_status.replace(Some(project.start_status()));
        }
        project
    }

    fn is_checkout(&self) -> bool {
        self.disk.root.join(".git").exists()
    }

    /// For each claim that needs `git status`, its file, or `None` if it is about the whole checkout.
    fn asking(&self) -> impl Iterator<Item = Option<&str>> {
        let asking = self.claims.iter().filter(|claim| claim.force != Force::Named && claim.assertion.needs_status());
        asking.map(|claim| claim.assertion.path())
    }

    fn whole_status(&self) -> Answer<&[Change]> {
        if !self.is_checkout() || self.asking().any(|name| name.is_none()) {
            return self.status();
        }
        let status = || git::status(self.disk.root, &[], self.disk.deadline);
        self.whole_status.get_or_init(status).as_deref().map_err(Clone::clone)
    }

    /// Starts `git status`, to run beside the other checks. It asks only about the files that it must.
    fn start_status(&self) -> JoinHandle<Answer<Vec<Change>>> {
        let names: Option<Vec<_>> = self.asking().collect();
        let mut scope = Vec::new();
        for name in names.unwrap_or_default() {
            scope.extend(self.locate(name).unwrap_or_default().paths);
            scope.extend(paths::join("", name).filter(|path| !path.is_empty()));
        }
        let (root, deadline) = (self.disk.root.to_owned(), self.disk.deadline);
        thread::spawn(move || git::status(&root, if scope.len() > 200 { &[] } else { &scope }, deadline))
    }

    fn status(&self) -> Answer<&[Change]> {
        let finish = || {
            if !self.is_checkout() {
                return Err("the project is not a git repository".into());
            }
            let started = self.started_status.take().unwrap_or_else(|| self.start_status());
            started.join().unwrap_or_else(|_| Err(Unknown::CutShort("git status failed".into())))
        };
        self.status.get_or_init(finish).as_deref().map_err(Clone::clone)
    }

    /// The files of HEAD and of its submodules; without a repository, those on disk.
    fn tracked(&self) -> Answer<&[String]> {
        let list = || {
            let (folders, mut files): (Vec<_>, Vec<_>) = match self.repo {
                Ok(repo) => repo.tracked()?.into_iter().partition(|path| path.ends_with('/')),
                Err(_) => (vec![String::new()], Vec::new()),
            };
            let mut folders = folders.iter().filter(|folder| self.disk.entry(folder).is_ok());
            let complete = folders.all(|folder| self.disk.walk(folder, MAX_WALKED, &mut files));
            if Instant::now() >= self.disk.deadline {
                return Err(Unknown::out_of_time());
            }
            if complete { Ok(files) } else { Err("the project has too many files to search in time".into()) }
        };
        self.tracked.get_or_init(list).as_deref().map_err(Clone::clone)
    }

    fn others(&self) -> Answer<&Others> {
        let list = || {
            let mut others = Others::default();
            if let Some(earlier) = self.earlier {
                others.untracked.extend(earlier.files.keys().cloned());
            } else if self.repo.is_ok() {
                for Change { path, state } in self.whole_status()? {
                    let (files, limit) = match state {
                        ChangeState::Ignored => (&mut others.ignored, MAX_WALKED_IGNORED),
                        _ => (&mut others.untracked, MAX_WALKED),
                    };
                    files.push(path.trim_end_matches('/').to_owned());
                    if path.ends_with('/') {
                        self.disk.walk(path, limit, files);
                    }
                }
            }
            Ok(others)
        };
        self.others.get_or_init(list).as_ref().map_err(Clone::clone)
    }

    /// The paths that a name spells out in full: from the launch folder, from the root, or with the root's name first.
    fn spellings(&self, name: &str) -> Answer<Vec<String>> {
        if name.starts_with(['/', '~', '$', '%']) || name.get(1..3) == Some(":/") {
            let below = Path::new(name).strip_prefix(self.disk.root).map_err(|_| outside())?;
            return Ok(vec![paths::join("", &below.to_string_lossy()).ok_or_else(outside)?]);
        }
        let unprefixed = name.split_once('/').filter(|(top, _)| self.disk.root.ends_with(top)).map(|(_, rest)| rest);
        let from_root = [Some(name), unprefixed].into_iter().flatten().filter_map(|name| paths::join("", name));
        let mut spellings = vec![paths::join(&self.folder, name).ok_or_else(outside)?];
        spellings.extend(from_root);
        spellings.dedup();
        Ok(spellings)
    }

    fn resolve(&self, name: &str) -> Answer<Located> {
        if Instant::now() >= self.disk.deadline {
            return Err(Unknown::out_of_time());
        }
        let spellings = self.spellings(name)?;
        for path in &spellings {
            if paths::is_within(path, ".git") {
                return Err("it is one of git's own files".into());
            }
            if self.disk.entry(path)?.is_some() {
                return Ok(Located { paths: vec![path.clone()], exact: true });
            }
        }
        let ending = spellings.last().map_or(name, String::as_str);
        let is_on_disk = |path: &String| matches!(self.disk.entry(path), Ok(Some(_)));
        // What a name meant at the save it still means, which spares a load the listing.
        let mut known = paths::matching(ending, self.earlier.iter().flat_map(|earlier| earlier.files.keys()));
        known.retain(is_on_disk);
        if !known.is_empty() && !paths::is_glob(name) && paths::extension(name).is_some() {
            return Ok(Located { paths: known, exact: false });
        }
        let in_head = paths::matching(ending, self.tracked()?);
        let mut found: Vec<_> = in_head.iter().filter(|path| is_on_disk(path)).take(100).cloned().collect();
        if found.is_empty() && !in_head.is_empty() && self.repo.as_ref().is_ok_and(Repo::is_sparse) {
            return Err("it is in HEAD, but outside this sparse checkout".into());
        }
        // A path that HEAD has in full and the disk lacks is deleted, whatever else ends like it.
        if ending.contains('/') && in_head.iter().any(|path| path == ending) {
            return Ok(Located::default());
        }
        if found.is_empty() {
            let others = self.others()?;
            found = paths::matching(ending, others.untracked.iter().chain(&others.ignored));
            found.retain(is_on_disk);
        }
        Ok(Located { paths: found, exact: false })
    }

    /// The existing files and folders that the note names, where a name means one alone.
    pub fn named(&self) -> BTreeSet<String> {
        let names = self.claims.iter().filter_map(|claim| claim.assertion.path()).filter(|name| !paths::is_glob(name));
        let located = names.filter_map(|name| self.locate(name).ok());
        located.filter(|located| located.paths.len() == 1).flat_map(|located| located.paths).collect()
    }

    /// Where searches found the note's symbols.
    pub fn symbols(&self) -> BTreeMap<String, String> {
        self.homes.get().map(|homes| homes.found.clone()).unwrap_or_default()
    }

    /// Looks for all of the note's symbols in one pass, likeliest files first, and stops when it has them.
    fn find_homes(&self) -> Homes {
        let mut wanted: BTreeSet<_> = self.claims.iter().filter_map(|claim| self.homeless(&claim.assertion)).collect();
        let mut found = BTreeMap::new();
        let mut look = |files: &mut dyn Iterator<Item = &String>| -> Answer<bool> {
            for path in files.filter(|path| !paths::is_prose(path)) {
                if wanted.is_empty() {
                    break;
                }
                if Instant::now() >= self.disk.deadline {
                    return Err(Unknown::out_of_time());
                }
                let Ok(text) = String::from_utf8(self.disk.read(path).unwrap_or_default()) else { continue };
                let is_here = |word: &&str| matches!(source::find(word, &text), Occurrence::Code { .. });
                if !self.is_the_note(&text) {
                    found.extend(wanted.extract_if(.., is_here).map(|word| (word.to_owned(), path.clone())));
                }
            }
            Ok(wanted.is_empty())
        };
        let mut search = || {
            if let Some(earlier) = self.earlier {
                // Only a symbol that has left its file is worth a new search.
                let homes: BTreeSet<_> = earlier.symbols.values().collect();
                if look(&mut homes.into_iter())? {
                    return Ok(());
                }
            }
            let _ = look(&mut self.named().iter())?
                || look(&mut self.tracked()?.iter())?
                || look(&mut self.others()?.untracked.iter())?
                || look(&mut self.others()?.ignored.iter().filter(|path| paths::basename(path).starts_with(".env")))?;
            Ok(())
        };
        let complete = search();
        Homes { found, complete }
    }

    /// The word of a claim that only a search of the project can place.
    fn homeless<'c>(&self, assertion: &'c Assertion) -> Option<&'c str> {
        let (Assertion::Symbol { name, file, .. } | Assertion::Config { key: name, file, .. }) = assertion else {
            return None;
        };
        let word = source::last_part(name);
        let has_it = |path: &String| self.text(path).is_ok_and(|text| source::find(word, &text) != Occurrence::Nowhere);
        match (self.earlier, file) {
            (Some(earlier), _) => earlier.symbols.contains_key(word).then_some(word),
            (None, Some(file)) => self.locate(file).is_ok_and(|file| !file.paths.iter().any(has_it)).then_some(word),
            (None, None) => Some(word),
        }
    }

    fn is_the_note(&self, text: &str) -> bool {
        let is_about_as_long = text.len().abs_diff(self.note.len()) <= self.note.len() / 8 + 8;
        is_about_as_long && crate::note::normalize(text) == self.note
    }
}

impl Files for Worktree<'_> {
    fn locate(&self, name: &str) -> Answer<Located> {
        if let Some(known) = self.located.borrow().get(name) {
            return known.clone();
        }
        let located = self.resolve(name);
        self.located.borrow_mut().insert(name.to_owned(), located.clone());
        located
    }

    fn listing(&self) -> &[String] {
        self.tracked().unwrap_or_default()
    }

    fn is_ignored(&self, name: &str) -> bool {
        let Ok(repo) = self.repo else { return false };
        let is_ignored =
            |path: &String| repo.is_ignored(path) || (name.ends_with('/') && repo.is_ignored(&format!("{path}/x")));
        self.spellings(name).is_ok_and(|paths| paths.iter().any(is_ignored))
    }

    fn text(&self, path: &str) -> Answer<Rc<str>> {
        let read = || Ok(String::from_utf8_lossy(&self.disk.read(path)?).into());
        self.texts.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn search(&self, word: &str) -> Answer<Option<String>> {
        let homes = self.homes.get_or_init(|| self.find_homes());
        match homes.found.get(word) {
            Some(path) => Ok(Some(path.clone())),
            None if self.repo.as_ref().is_ok_and(Repo::is_sparse) => Err("not in this sparse checkout".into()),
            None => homes.complete.clone().map(|()| None),
        }
    }

    fn changes(&self) -> Answer<Vec<Change>> {
        let is_the_note =
            |path: &str| paths::is_prose(path) && self.text(path).is_ok_and(|text| self.is_the_note(&text));
        let changes = self.whole_status()?.iter().filter(|change| change.state != ChangeState::Ignored);
        Ok(changes.filter(|change| !is_the_note(&change.path)).cloned().collect())
    }

    fn change(&self, path: &str) -> Answer<Option<Change>> {
        let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
        if let Some(nested) = folders.find(|folder| matches!(self.disk.entry(&format!("{folder}/.git")), Ok(Some(_)))) {
            let inner = [path[nested.len() + 1..].to_owned()];
            let change = git::status(&self.disk.root.join(nested), &inner, self.disk.deadline)?.into_iter().next();
            return Ok(change.map(|change| Change { path: path.to_owned(), ..change }));
        }
        let covers = |change: &&Change| match change.state {
            ChangeState::Ignored => paths::is_within(path, &change.path),
            _ => paths::is_within(&change.path, path),
        };
        let change = self.status()?.iter().find(covers).cloned();
        let is_hidden = |repo: &Repo| self.disk.read(path).is_ok_and(|content| repo.hides_edit(path, &content));
        if change.is_none() && self.repo.as_ref().is_ok_and(is_hidden) {
            return Err("git has been told not to look at this file".into());
        }
        Ok(change)
    }

    fn is_note_committed(&self) -> bool {
        let is_stored =
            |repo: &Repo| ["\n", "", "\n\n"].iter().any(|end| repo.has_blob(&format!("{}{end}", self.note)));
        self.repo.as_ref().is_ok_and(is_stored)
    }

    fn removed_in(&self, name: &str) -> Option<Commit> {
        self.repo.as_ref().ok()?.removed_in(name)
    }
}
