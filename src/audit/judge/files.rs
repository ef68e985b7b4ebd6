//! Claims about files and the working tree.

use std::path::{Path, PathBuf};

use super::{Ruling, UNREAD, some_of};
use crate::activity::Action;
use crate::audit::Kind;
use crate::audit::claim::{Claim, FileState, Stance, Tree};
use crate::audit::evidence::{Answer, ChangeState, Evidence, Files, Located, Ref, RefKind, Unknown};
use crate::audit::paths::{self, USUAL_FOLDERS};
use crate::audit::source::Occurrence;
use crate::text::{among, count};

/// Folders and extensions of what programs make, which may be gone or not yet there.
const MADE_FOLDERS: &str = "target dist build out output outputs node_modules tmp temp logs log coverage cache .cache \
    .next .venv venv vendor artifacts results";
const MADE_EXTENSIONS: &str =
    "log db sqlite sqlite3 zip gz tgz tar exe dll so dylib bin apk jar whl pid bak tmp out pt";

/// Extensions of data, which a bare name may mean anywhere.
const DATA_EXTENSIONS: &str = "json jsonl csv tsv txt xml pdf png jpg jpeg gif xlsx docx html env ini conf plist";

/// All the evidence there is against a file that left no trace and has no near neighbour.
pub const NO_FILE: &str = "no such file";

/// How many other branches are searched for a missing file.
const MAX_BRANCHES: usize = 20;

pub fn file(name: &str, state: &FileState, claim: &Claim, evidence: &Evidence) -> Answer<Ruling> {
    let (files, stance) = (evidence.files, claim.stance);
    if let FileState::ChangedIn(id) = state {
        return changed_in(name, id, evidence);
    }
    let located = files.locate(name)?;
    let Some(path) = located.paths.first() else {
        return match state {
            FileState::Absent => Ok(Ruling::Holds("no such file".into())),
            FileState::Uncommitted | FileState::Staged if matches!(files.change(name), Ok(Some(_))) => {
                Ok(Ruling::Holds("deleted, and not committed".into()))
            }
            FileState::Uncommitted | FileState::Untracked if files.is_note_committed() => {
                Ok(Ruling::Unseen("not here; a checkout lacks what was never committed".into()))
            }
            _ if name.contains('/') && is_branch(name, evidence) => Ok(Ruling::NoClaim),
            _ if stance < Stance::Presumed && paths::extension(name).is_none() => Ok(Ruling::Unseen(NO_FILE.into())),
            _ => Ok(match missing(name, !matches!(state, FileState::Exists | FileState::HasLines(_)), evidence) {
                Ruling::Fails(_) if let Some(branch) = other_branch_with(name, evidence) => {
                    Ruling::Doubtful(format!("not on this branch; it is on {branch}"))
                }
                // Only the checkout that the note was written in has what was never committed.
                Ruling::Fails(found) if files.is_note_committed() => Ruling::Doubtful(found),
                ruling => ruling,
            }),
        };
    };
    match state {
        FileState::Exists | FileState::Written
            if let Some(ruling) = super::homes::of_file(&claim.beside, &located.paths, files) =>
        {
            Ok(ruling)
        }
        FileState::Exists | FileState::Written if claim.beside.is_unlooked() && files.text(path).is_ok() => {
            Ok(match was_edited(path, evidence) {
                true => Ruling::Holds(format!("the session edited {path}; {UNREAD}")),
                false => Ruling::Alike(exists(&located)),
            })
        }
        FileState::Exists | FileState::Written | FileState::ChangedIn(_) => Ok(Ruling::Holds(exists(&located))),
        FileState::Absent => Ok(still_there(name, &located, files)),
        FileState::HasLines(lines) => {
            let (path, length) = best_by(&located, files, |length| lines.1.saturating_sub(length))?;
            let evidence = format!("{path} has {}", count(length, "line"));
            // Editors show an empty line after the last, and the end of a range is often rounded.
            Ok(match () {
                _ if lines.0 > length + 1 => Ruling::Fails(evidence),
                _ if lines.1 > length + length / 10 + 1 => Ruling::Doubtful(evidence),
                _ => super::lines::at(claim.beside.all(), *lines, path, &files.text(path)?)
                    .filter(|ruling| located.paths.len() == 1 || !ruling.is_miss())
                    .or_else(|| super::homes::of_file(&claim.beside, &located.paths, files))
                    .unwrap_or(Ruling::Alike(format!("{evidence}; what stands there was not checked"))),
            })
        }
        FileState::Length(lines) => {
            let (path, length) = best_by(&located, files, |length| length.abs_diff(*lines))?;
            Ok(Ruling::mild(length.abs_diff(*lines) <= length / 4 + 2, format!("{path} has {}", count(length, "line"))))
        }
        FileState::Committed | FileState::Uncommitted | FileState::Untracked | FileState::Staged => {
            let first = status(path, state, files)?;
            let mut others = located.paths.iter().skip(1).take(50).filter_map(|path| status(path, state, files).ok());
            Ok(match first {
                Ruling::Holds(_) => first,
                _ => others.find(|ruling| matches!(ruling, Ruling::Holds(_))).unwrap_or(first),
            })
        }
    }
}

fn was_edited(path: &str, evidence: &Evidence) -> bool {
    let is_it = |file: PathBuf| {
        file.ends_with(path) && evidence.files.locate(&file.to_string_lossy()).is_ok_and(|it| it.paths == [path])
    };
    edits(evidence).any(is_it)
}

/// The files that the session edited.
fn edits(evidence: &Evidence) -> impl Iterator<Item = PathBuf> {
    let steps = evidence.activity.into_iter().flat_map(|activity| &activity.steps);
    steps.filter_map(|step| if let Action::Edit(file) = &step.action { Some(step.folder.join(file)) } else { None })
}

fn is_outside(file: &Path, files: &dyn Files) -> bool {
    matches!(files.locate(&file.to_string_lossy()), Err(Unknown::Unknowable(_)))
}

fn exists(located: &Located) -> String {
    match located.paths.as_slice() {
        _ if located.exact => format!("exists; {UNREAD}"),
        [path] => format!("exists as {path}; {UNREAD}"),
        paths => format!("matches {}", some_of(paths)),
    }
}

/// The candidate whose length in lines is least `off`, with that length.
fn best_by<'a>(located: &'a Located, files: &dyn Files, off: impl Fn(usize) -> usize) -> Answer<(&'a str, usize)> {
    let lengths = located.paths.iter().map(|path| Ok((path.as_str(), files.text(path)?.lines().count())));
    let lengths: Vec<_> = lengths.collect::<Answer<_>>()?;
    lengths.into_iter().min_by_key(|(_, length)| off(*length)).ok_or("no such file".into())
}

/// What other files would call it. A folder's own name is too common a word.
pub fn word(name: &str) -> &str {
    match name.trim_start_matches("./") {
        name if paths::is_glob(name) => name,
        name if paths::extension(name).is_some() => paths::basename(name),
        name if name.trim_end_matches('/').contains('/') => name.trim_end_matches('/'),
        name => name,
    }
}

/// Weighs a name that matches nothing. Most such names are honest: built, ignored, or another project's.
fn missing(name: &str, worked_on: bool, evidence: &Evidence) -> Ruling {
    let (files, is_seen) = (evidence.files, || super::names::was_seen(name, evidence));
    let name = name.trim_start_matches("./");
    let top = name.trim_end_matches('/').split_once('/').map(|(top, _)| top);
    let extension = paths::extension(name).unwrap_or_default();
    // A project may commit what it ignores.
    let is_sibling = |it: &&String| it.starts_with(paths::folder(name)) && paths::extension(it) == Some(extension);
    let siblings = files.listing().iter().filter(is_sibling).take(50);
    if files.is_ignored(name) && siblings.filter(|it| files.is_ignored(it)).count() < 2 {
        return Ruling::Unseen("not there now, and git ignores it".into());
    }
    if let Some(commit) = files.removed_in(name) {
        let evidence = format!("no such file: removed in {commit}");
        // "Changed `a.rs`" can be true of a file that was removed later.
        return if worked_on { Ruling::Doubtful(evidence) } else { Ruling::Fails(evidence) };
    }
    if edits(evidence).any(|file| file.ends_with(name) && is_outside(&file, files)) {
        return Ruling::Unseen("not in the project; the session edited a file of that name elsewhere".into());
    }
    let is_ours = |top: &str| top.is_empty() || !paths::matching(top, files.listing()).is_empty();
    let is_made = |folder: &str| among(MADE_FOLDERS, folder) && !is_ours(folder);
    let nearest = files.may_compare(Kind::File).then(|| paths::nearest(name, files.listing())).flatten();
    let is_moved = nearest.is_some_and(|path| paths::basename(path) == paths::basename(name));
    let is_beside = is_moved && nearest.is_some_and(|path| top.is_some_and(|top| paths::is_within(path, top)));
    let is_output = among(MADE_EXTENSIONS, extension) && !paths::has_siblings(name, files.listing());
    if is_output || name.split('/').any(is_made) && !is_beside {
        return Ruling::Unseen("not there now; it looks like a program's output".into());
    }
    // Imports leave the extension out, some disks ignore case, and a path may start above the project.
    let is_meant = |path: &&str| {
        path.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(name))
            || format!("/{path}").to_lowercase().ends_with(&format!("/{}", name.to_lowercase()))
            || name.trim_end_matches('/').contains('/') && path.ends_with(name)
            || name.ends_with(&format!("/{path}")) && !top.is_some_and(is_ours)
    };
    if let Some(path) = nearest.filter(is_meant) {
        return Ruling::Unseen(format!("no such file; it may mean {path}"));
    }
    let found = nearest.map_or(NO_FILE.into(), |path| format!("{NO_FILE}; {} {path}", super::NEAREST));
    let is_its_type = |own: &str| paths::basename(name).split('.').skip(1).any(|part| part == own);
    let is_usual_type = || files.listing().iter().any(|path| paths::extension(path).is_some_and(is_its_type));
    let has_folder = || name.trim_end_matches('/').rsplit_once('/').is_some_and(|(folder, _)| is_ours(folder));
    // A file that the code or its ignore rules name is made at run time, and one that the docs name may be planned.
    let sighting = files.search(word(name)).unwrap_or_default();
    let trace = sighting.trace.as_ref().filter(|it| !matches!(it.0, Occurrence::Alike | Occurrence::Locked));
    let naming = sighting.files.first().or(trace.map(|it| &it.1));
    let naming = naming.filter(|path| !is_moved && (!worked_on || path.ends_with("ignore")));
    let is_package = |name: &str| !super::packages::declared(name, files).is_empty();
    match top {
        Some(top) if extension.is_empty() && !name.ends_with('/') && !is_ours(top) => Ruling::NoClaim,
        Some(top) if !is_ours(top) && is_package(top) => {
            Ruling::Unseen(format!("it may be a file of the package {top}"))
        }
        None if !worked_on && name.strip_suffix(".py").or(name.strip_suffix(".js")).is_some_and(is_package) => {
            Ruling::NoClaim
        }
        _ if let Some(path) = naming.filter(|it| paths::is_prose(it) && paths::has_siblings(name, files.listing())) => {
            Ruling::Untraced(format!("{NO_FILE}, though {path} names it"))
        }
        _ if let Some(path) = naming => Ruling::Unseen(format!("{found}, though {path} names it")),
        _ if !worked_on && is_seen() => Ruling::Unseen(format!("{found}, though the session saw it")),
        Some(top) if paths::is_glob(name) && !paths::is_glob(top) && is_ours(top) => {
            Ruling::Doubtful("nothing matches it".into())
        }
        _ if paths::is_glob(name) => Ruling::Unseen("nothing matches it now".into()),
        Some(_) if extension.is_empty() && (has_folder() || worked_on) => Ruling::Doubtful(found),
        _ if extension.is_empty() => Ruling::Untraced(found),
        // The same file under another root may be what was meant.
        Some(top) if is_moved && !worked_on && is_ours(top) => Ruling::Doubtful(found),
        Some(top) if is_ours(top) || (worked_on && among(USUAL_FOLDERS, top)) => Ruling::Fails(found),
        Some(top) if worked_on || among(USUAL_FOLDERS, top) || is_moved && is_usual_type() => Ruling::Doubtful(found),
        None if worked_on && !among(DATA_EXTENSIONS, extension) && is_usual_type() => Ruling::Fails(found),
        None if worked_on || is_usual_type() && (nearest.is_some() || !among(DATA_EXTENSIONS, extension)) => {
            Ruling::Doubtful(found)
        }
        _ => Ruling::Untraced(format!("{found}; it may belong elsewhere")),
    }
}

fn is_branch(name: &str, evidence: &Evidence) -> bool {
    evidence.history.as_ref().is_ok_and(|git| git.refs().iter().any(|found| found.answers_to(name)))
}

/// A branch with work of its own that has a file which this one never had.
fn other_branch_with<'a>(name: &str, evidence: &Evidence<'a>) -> Option<&'a str> {
    let git = evidence.history.clone().ok().filter(|_| evidence.files.removed_in(name).is_none())?;
    let head = git.head()?;
    let has_it = |branch: &&Ref| {
        let differences = git.touched(&branch.tip, Some(&head)).unwrap_or_default();
        !paths::matching(name, &differences).is_empty()
    };
    let branches = git.refs().iter().filter(|found| found.kind == RefKind::Local && found.tip != head);
    branches.take(MAX_BRANCHES).find(has_it).map(|branch| branch.name.as_str())
}

fn still_there(name: &str, located: &Located, files: &dyn Files) -> Ruling {
    let evidence = format!("{} still exists", some_of(&located.paths));
    if located.paths.iter().all(|path| files.is_ignored(path)) {
        return Ruling::Unseen(format!("{evidence}, but git ignores it"));
    }
    if located.exact {
        return Ruling::Fails(evidence);
    }
    match files.removed_in(name) {
        Some(commit) => Ruling::Holds(format!("removed in {commit}")),
        None if located.paths.len() == 1 && !paths::is_glob(name) => Ruling::Fails(evidence),
        None => Ruling::Doubtful(evidence),
    }
}

fn status(path: &str, said: &FileState, files: &dyn Files) -> Answer<Ruling> {
    let change = files.change(path)?;
    let state = change.as_ref().map(|change| change.state);
    let path = change.as_ref().map_or(path, |change| &change.path);
    let evidence = match state {
        None => format!("{path} is committed, with no changes since"),
        Some(ChangeState::Staged) => format!("{path} is staged, not committed"),
        Some(ChangeState::Modified) => format!("{path} has uncommitted changes"),
        Some(ChangeState::Untracked) => format!("{path} is untracked"),
        Some(ChangeState::Ignored) => format!("git ignores {path}"),
        Some(ChangeState::Filtered) => return Err(filtered(path)),
    };
    Ok(match (said, state) {
        (FileState::Committed, _) => Ruling::of(state.is_none(), evidence),
        (_, None) => Ruling::Fails(evidence),
        (FileState::Untracked, Some(state)) => {
            Ruling::mild(matches!(state, ChangeState::Untracked | ChangeState::Ignored), evidence)
        }
        (FileState::Staged, Some(state)) => Ruling::mild(state == ChangeState::Staged, evidence),
        _ => Ruling::Holds(evidence),
    })
}

fn filtered(path: &str) -> Unknown {
    Unknown::Unknowable(format!("only its git filter could tell whether {path} changed, and an audit runs none"))
}

fn changed_in(name: &str, id: &str, evidence: &Evidence) -> Answer<Ruling> {
    let git = evidence.history.clone()?;
    let commit = git.commit(id)?.ok_or("its commit was not found")?;
    let touched = git.touched(&commit.id, None)?;
    let located = evidence.files.locate(name)?;
    let is_meant = |path: &String| located.paths.iter().any(|meant| paths::is_within(path, meant));
    if touched.iter().any(is_meant) || !paths::matching(name, &touched).is_empty() {
        return Ok(Ruling::Holds(format!("changed in {commit}")));
    }
    if located.paths.iter().any(|path| touched.iter().any(|submodule| paths::is_within(path, submodule))) {
        return Err("it lies in a submodule".into());
    }
    let instead = if touched.is_empty() { "no file".into() } else { some_of(&touched) };
    Ok(Ruling::Fails(format!("{commit} does not touch it; it changes {instead}")))
}

pub fn tree(said: Tree, files: &dyn Files) -> Answer<Ruling> {
    let (unsure, changes): (Vec<_>, Vec<_>) =
        files.changes()?.into_iter().partition(|change| change.state == ChangeState::Filtered);
    if let Some(change) = unsure.first().filter(|_| changes.is_empty()) {
        return Err(filtered(&change.path));
    }
    if changes.is_empty() {
        return Ok(Ruling::of(said != Tree::Dirty, "the working tree is clean".into()));
    }
    let paths = some_of(changes.iter().map(|change| &change.path));
    let only_untracked = changes.iter().all(|change| change.state == ChangeState::Untracked);
    let evidence = format!("{}: {paths}", if only_untracked { "untracked" } else { "uncommitted" });
    Ok(match said {
        Tree::Committed if only_untracked => Ruling::Doubtful(evidence),
        _ => Ruling::of(said == Tree::Dirty, evidence),
    })
}
