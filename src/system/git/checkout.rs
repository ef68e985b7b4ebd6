//! Which checkout a folder belongs to, and whether a handover was saved in it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Instant, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use git2::{OdbLookupFlags, Oid, Repository};

use super::Repo;
use crate::audit::evidence::Answer;
use crate::handover::Place;
use crate::handover::entry::{IndexEntry, PlaceSketch};
use crate::handover::select::Nearness;

/// How far behind HEAD a landmark lies: far enough to have been pushed, as a rule.
const LANDMARK_DEPTH: usize = 8;

/// A worktree, or a folder outside git.
pub struct Checkout {
    /// Canonical.
    pub root: PathBuf,
    /// The canonical folder that it was found from: `root`, or one below it.
    pub folder: PathBuf,
    /// `None` outside git, and for a repository that cannot be opened.
    repository: Option<Rc<Repository>>,
    /// These are looked up once, however many handovers are compared.
    birth: OnceCell<Option<String>>,
    common_dir: OnceCell<Option<PathBuf>>,
    origin: OnceCell<Option<String>>,
    sketch: OnceCell<PlaceSketch>,
    has_commit: RefCell<BTreeMap<[u8; 20], bool>>,
}

impl Checkout {
    pub fn find(folder: &Path) -> Result<Checkout> {
        let folder = dunce::canonicalize(folder).with_context(|| format!("cannot open the project {folder:?}"))?;
        ensure!(folder.is_dir(), "the project {folder:?} is not a folder");
        let root = Checkout::root_of(&folder).to_owned();
        let repository = Repository::open(&root).ok().map(Rc::new);
        let (birth, common_dir, origin, sketch, has_commit) = Default::default();
        Ok(Checkout { repository, root, folder, birth, common_dir, origin, sketch, has_commit })
    }

    /// The root of the checkout around a canonical folder.
    pub fn root_of(folder: &Path) -> &Path {
        folder.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(folder)
    }

    /// Its repository, for questions that end at `deadline`.
    pub fn repo(&self, deadline: Instant) -> Answer<Repo> {
        self.repository.clone().map_or_else(|| Repo::open(&self.root, deadline), |git| Ok(Repo::of(git, deadline)))
    }

    /// `folder`, relative to `root`.
    pub fn subfolder(&self) -> &Path {
        self.folder.strip_prefix(&self.root).unwrap_or(Path::new(""))
    }

    /// `None` when detached or outside git.
    pub fn branch(&self) -> Option<String> {
        let head = self.repository.as_ref()?.find_reference("HEAD").ok()?;
        Some(String::from_utf8_lossy(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?).into_owned())
    }

    /// Whether `id`, whole or abbreviated, names a commit here.
    pub fn has_commit(&self, id: &str) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.find_commit_by_prefix(id).is_ok())
    }

    /// What a handover records so that this checkout is recognised later.
    pub fn place(&self, machine: String) -> Place {
        let head = self.repository.as_ref().and_then(|repository| repository.head().ok()?.peel_to_commit().ok());
        let landmark = std::iter::successors(head, |commit| commit.parent(0).ok()).take(LANDMARK_DEPTH).last();
        Place { machine, landmark: landmark.map(|commit| commit.id().to_string()), ..self.names() }
    }

    /// False only for a handover that is surely another project's.
    pub fn may_be_near(&self, entry: &IndexEntry) -> bool {
        let look_up = |id: [u8; 20]| {
            let objects = self.repository.as_ref()?.odb().ok()?;
            Some(objects.exists_ext(Oid::from_bytes(&id).ok()?, OdbLookupFlags::NO_REFRESH))
        };
        let has_commit = |id| *self.has_commit.borrow_mut().entry(id).or_insert_with(|| look_up(id) == Some(true));
        self.sketch.get_or_init(|| PlaceSketch::of(&self.names())).may_be_near(&entry.place, has_commit)
    }

    /// Its place, as far as that takes no reading of commits.
    fn names(&self) -> Place {
        Place {
            root: self.root.clone(),
            folder: self.subfolder().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into(),
            repository: self.common_dir().clone(),
            birth: self.birth().clone(),
            origin: self.origin().clone(),
            ..Place::default()
        }
    }

    /// How near to this checkout `place` is. `machine` is this store's name.
    pub fn nearness(&self, place: &Place, machine: &str) -> Nearness {
        let is_local = place.machine == machine;
        let if_same = |nearness| if !is_local || self.may_be(place) { nearness } else { Nearness::Elsewhere };
        if place.root == self.root && (is_local || place.landmark.is_none()) {
            if_same(Nearness::Checkout)
        } else if place.repository.is_none() {
            Nearness::Elsewhere
        } else if is_local && place.repository == *self.common_dir() {
            if_same(Nearness::Repository)
        } else if is_local && self.was_born_as(place) {
            // It has moved, and another may have taken its path.
            let was_main = place.repository.as_deref().and_then(Path::parent) == Some(&place.root);
            if was_main || !place.root.join(".git").exists() { Nearness::Checkout } else { Nearness::Repository }
        } else if (is_local && place.repository.as_deref().is_some_and(Path::exists)) || !self.is_clone_of(place) {
            Nearness::Elsewhere
        } else if is_local && place.root.join(".git").exists() {
            // A worktree that stayed where it was when its repository moved.
            Nearness::Repository
        } else {
            // It is from another machine, or its folder has moved.
            Nearness::Checkout
        }
    }

    /// Whether the repository that is now at the path of `place` can be the one that was there.
    fn may_be(&self, place: &Place) -> bool {
        match (&self.repository, &place.repository) {
            // It was a plain folder.
            (_, None) => true,
            // One that belongs to another user cannot be opened.
            (None, Some(_)) => self.root.join(".git").exists(),
            _ => {
                self.was_born_as(place)
                    || self.is_clone_of(place)
                    || (place.landmark.is_none() && place.birth.is_none())
            }
        }
    }

    fn was_born_as(&self, place: &Place) -> bool {
        place.birth.is_some() && place.birth == *self.birth()
    }

    /// Origins decide where both have one, since a fork or a template shares commits.
    fn is_clone_of(&self, place: &Place) -> bool {
        if let (Some(theirs), Some(ours)) = (&place.origin, self.origin()) {
            return theirs == ours;
        }
        let landmark = self.repository.as_ref().zip(place.landmark.as_deref());
        landmark.is_some_and(|(repository, id)| repository.find_commit_by_prefix(id).is_ok())
    }

    /// An inode alone would not do: a new folder often gets that of one just deleted.
    fn birth(&self) -> &Option<String> {
        self.birth.get_or_init(|| {
            let folder = self.repository.as_ref()?.commondir().metadata().ok()?;
            let made = folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
            #[cfg(unix)]
            let made = format!("{made}-{}", std::os::unix::fs::MetadataExt::ino(&folder));
            Some(made.to_string())
        })
    }

    fn common_dir(&self) -> &Option<PathBuf> {
        self.common_dir.get_or_init(|| dunce::canonicalize(self.repository.as_ref()?.commondir()).ok())
    }

    fn origin(&self) -> &Option<String> {
        let url = || self.repository.as_ref()?.config().ok()?.get_string("remote.origin.url").ok();
        self.origin.get_or_init(|| url().map(|url| address(&url)))
    }
}

/// A remote's host and path, without the scheme, credentials and port that differ between machines.
fn address(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").map_or((None, url), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = match (scheme, host.split_once(':')) {
        (Some(_), Some((name, _port))) => name.to_owned(),
        _ => host.replace(':', "/"),
    };
    format!("{host}/{path}").trim_end_matches('/').trim_end_matches(".git").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_one_address() {
        for url in [
            "git@example.com:Acme/tide.git",
            "https://user:secret@example.com/acme/tide/",
            "ssh://git@example.com:2222/acme/tide.git",
        ] {
            assert_eq!(address(url), "example.com/acme/tide");
        }
        assert_eq!(address("file:///srv/tide.git"), address("/srv/tide.git"));
    }
}
