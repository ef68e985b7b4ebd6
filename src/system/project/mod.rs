//! The working tree as evidence: each fact is gathered when a claim first needs it, and once.

mod disk;
mod note_file;
mod search;
mod words;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use crate::audit::constants::Constant;
use crate::audit::evidence::{Answer, Change, ChangeState, Commit, Files, History, Located, Need, Sighting, Unknown};
use crate::audit::manifest::{self, Manifest};
use crate::audit::snapshot::Snapshot;
use crate::audit::{Kind, paths};
use crate::system::git::{self, Repo, StartedStatus, WholeStatus};
use disk::{Disk, outside};
use note_file::is_the_note;
use words::Searches;

/// How many manifests and other build files are read, nearest to the root first.
const MOST_MANIFESTS: usize = 100;
const MOST_BUILD_FILES: usize = 24;

/// How many files are listed of a folder that git does not list, and of one that it ignores.
const MAX_WALKED: usize = 100_000;
const MAX_WALKED_IGNORED: usize = 500;

pub struct Worktree<'a> {
    disk: Disk<'a>,
    repo: &'a Answer<Repo>,
    /// The launch folder, from the root.
    folder: String,
    note: &'a str,
    /// At a load, what the save found. Its wide searches are not made again.
    earlier: Option<&'a Snapshot>,
    located: RefCell<HashMap<String, Answer<Located>>>,
    texts: RefCell<HashMap<String, Answer<Rc<str>>>>,
    tracked: OnceCell<Answer<Vec<String>>>,
    others: OnceCell<Answer<Others>>,
    started_status: RefCell<Option<Answer<StartedStatus>>>,
    /// Of the files that claims ask about, or of the whole checkout if one asks about that.
    status: OnceCell<Answer<Vec<Change>>>,
    whole_status: &'a WholeStatus<'a>,
    /// The names whose status will be asked for, or `None` for the whole checkout.
    asked: OnceCell<Option<Vec<String>>>,
    manifests: OnceCell<Vec<Manifest>>,
    build_files: OnceCell<Vec<String>>,
    is_note_committed: OnceCell<bool>,
    words: Searches,
}

/// The files on disk that HEAD lacks.
#[derive(Default)]
struct Others {
    untracked: Vec<String>,
    ignored: Vec<String>,
}

impl<'a> Worktree<'a> {
    /// `folder` is where the session was launched: `root`, or one below it.
    pub fn new(
        whole_status: &'a WholeStatus,
        folder: &Path,
        repo: &'a Answer<Repo>,
        note: &'a str,
        earlier: Option<&'a Snapshot>,
    ) -> Self {
        let (root, deadline) = (whole_status.root, whole_status.deadline);
        Worktree {
            disk: Disk::new(root, deadline),
            repo,
            folder: folder.strip_prefix(root).unwrap_or(Path::new("")).to_string_lossy().replace('\\', "/"),
            note,
            earlier,
            located: RefCell::default(),
            texts: RefCell::default(),
            tracked: OnceCell::new(),
            others: OnceCell::new(),
            started_status: RefCell::default(),
            status: OnceCell::new(),
            whole_status,
            asked: OnceCell::new(),
            manifests: OnceCell::new(),
            build_files: OnceCell::new(),
            is_note_committed: OnceCell::new(),
            words: Searches::default(),
        }
    }

    fn is_checkout(&self) -> bool {
        self.disk.root.join(".git").exists()
    }

    fn whole_status(&self) -> Answer<&[Change]> {
        let is_asked = self.asked.get() == Some(&None) && !self.whole_status.is_needed;
        if is_asked || !self.is_checkout() { self.status() } else { self.whole_status.get() }
    }

    /// Starts `git status`, to run beside the other checks. It asks only about the files that it must.
    fn start_status(&self) -> Answer<StartedStatus> {
        let mut scope = Vec::new();
        for name in self.asked.get().into_iter().flatten().flatten() {
            scope.extend(self.locate(name).unwrap_or_default().paths);
            scope.extend(paths::join("", name).filter(|path| !path.is_empty()));
        }
        StartedStatus::new(
            self.repo.as_ref().map_err(Clone::clone)?,
            self.disk.root,
            if scope.len() > 200 { &[] } else { &scope },
        )
    }

    fn status(&self) -> Answer<&[Change]> {
        if self.whole_status.is_needed && self.is_checkout() {
            return self.whole_status.get();
        }
        let finish = || {
            if !self.is_checkout() {
                return Err("the project is not a git repository".into());
            }
            self.started_status.take().unwrap_or_else(|| self.start_status())?.finish()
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

    /// The files of a kind that are nearest to the root.
    fn topmost(&self, is_of_kind: fn(&str) -> bool, most: usize) -> Vec<String> {
        // Only those at the root are seen before they are committed, which spares a `git status`.
        let mut at_root = Vec::new();
        self.disk.walk("", 0, &mut at_root);
        let mut paths: Vec<_> = match self.earlier {
            Some(earlier) => earlier.sources.iter().collect(),
            None => self.listing().iter().chain(&at_root).collect(),
        };
        paths.retain(|path| is_of_kind(path) && !path.contains("node_modules/"));
        paths.sort_by_key(|path| (path.matches('/').count(), *path));
        paths.dedup();
        paths.into_iter().take(most).cloned().collect()
    }

    /// The paths that a name spells out in full: from the launch folder, from the root, or with the root's name first.
    fn spellings(&self, name: &str) -> Answer<Vec<String>> {
        if name.starts_with(['/', '~', '$', '%']) || name.get(1..3) == Some(":/") {
            // `/src/a.ts` is from the project's root where that has a `src`, and this machine has no `/src`.
            // Every machine has a `/lib`, so the folder below decides.
            let from_root = name.strip_prefix('/').filter(|rest| {
                let mut ends = rest.match_indices('/').map(|(end, _)| end).take(2);
                ends.any(|end| end > 0 && self.has(&rest[..end]) && !Path::new(&name[..=end]).exists())
            });
            let below = Path::new(name).strip_prefix(self.disk.root).ok().or(from_root.map(Path::new));
            let below = below.ok_or_else(outside)?;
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
}

impl Files for Worktree<'_> {
    fn is_at_hand(&self) -> Answer<()> {
        match () {
            _ if Instant::now() >= self.disk.deadline => Err(Unknown::out_of_time()),
            _ if !self.has("") => Err("the project's folder is gone".into()),
            _ => Ok(()),
        }
    }

    fn expect_status(&self, names: Vec<Option<&str>>) {
        let is_wanted = self.is_checkout() && !names.is_empty() && !self.whole_status.is_needed;
        self.asked.get_or_init(|| names.into_iter().map(|name| name.map(str::to_owned)).collect());
        self.started_status.replace(is_wanted.then(|| self.start_status()));
    }

    fn expect_search(&self, words: BTreeMap<String, Need>, likely: BTreeSet<String>) {
        self.words.expect(words, likely);
    }

    fn has(&self, path: &str) -> bool {
        matches!(self.disk.entry(path), Ok(Some(_)))
    }

    fn fingerprint(&self, path: &str) -> Option<String> {
        self.disk.fingerprint(path)
    }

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

    fn search(&self, word: &str) -> Answer<Sighting> {
        self.words.search(word, self)
    }

    fn had(&self, word: &str) -> Option<(String, String)> {
        self.words.had(word, self)
    }

    fn may_compare(&self, kind: Kind) -> bool {
        self.words.may_compare(kind)
    }

    fn names_nearby(&self) -> &BTreeSet<String> {
        self.words.nearby(self)
    }

    fn long_names(&self) -> &BTreeSet<String> {
        self.words.long_names(self)
    }

    fn constants(&self) -> &[Constant] {
        self.words.constants(self)
    }

    fn manifests(&self) -> &[Manifest] {
        let read = |path: String| Some(Manifest::parse(&path, &self.text(&path).ok()?));
        self.manifests
            .get_or_init(|| self.topmost(manifest::is_manifest, MOST_MANIFESTS).into_iter().filter_map(read).collect())
    }

    fn build_files(&self) -> &[String] {
        self.build_files.get_or_init(|| {
            self.topmost(
                |it| manifest::is_build_file(it) && (!paths::is_test(it) || it.starts_with(".github/")),
                MOST_BUILD_FILES,
            )
        })
    }

    fn homes(&self) -> (BTreeMap<String, String>, BTreeSet<String>) {
        let (homes, mut sources) = self.words.homes();
        sources.extend(self.manifests.get().into_iter().flatten().map(|manifest| manifest.path.clone()));
        (homes, sources)
    }

    fn is_the_note(&self, path: &str) -> bool {
        paths::is_prose(path) && self.text(path).is_ok_and(|text| is_the_note(self.note, &text))
    }

    fn commit_beside(&self, name: &str, id: &str) -> Option<Commit> {
        let folder = name
            .strip_prefix("../")?
            .split('/')
            .next()
            .filter(|name| !name.starts_with('.') && !name.contains([':', '\\']))?;
        Repo::open(&self.disk.root.parent()?.join(folder), self.disk.deadline).ok()?.commit(id).ok()?
    }

    fn changes(&self) -> Answer<Vec<Change>> {
        let changes = self.whole_status()?.iter().filter(|change| change.state != ChangeState::Ignored);
        Ok(changes.filter(|change| !self.is_the_note(&change.path)).cloned().collect())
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
        *self.is_note_committed.get_or_init(|| note_file::is_committed(self))
    }

    fn removed_in(&self, name: &str) -> Option<Commit> {
        self.repo.as_ref().ok()?.removed_in(name)
    }
}
