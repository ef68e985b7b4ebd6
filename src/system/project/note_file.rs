//! Finds the note among the project's files, where it is no evidence for itself.

use super::Worktree;
use crate::audit::evidence::Files;
use crate::audit::paths;

fn is_as_long(note: &str, bytes: usize) -> bool {
    bytes.abs_diff(note.len()) <= note.len() / 4 + 8
}

/// Whether a file holds the note itself, but for a few lines in which secrets were masked.
pub fn is_the_note(note: &str, text: &str) -> bool {
    let lines = || note.lines().zip(text.trim_start_matches('\u{feff}').lines());
    is_as_long(note, text.len())
        && note.lines().count() == text.trim_end().lines().count()
        && lines().all(|(ours, theirs)| ours.trim_end() == theirs.trim_end() || ours.contains(crate::redact::MASK))
}

pub fn is_committed(project: &Worktree) -> bool {
    let (Ok(repo), note) = (project.repo, project.note) else { return false };
    // Masked secrets and other line ends make the note differ from its file.
    let is_its_file = |path: &String| {
        paths::is_prose(path)
            && project.disk.entry(path).is_ok_and(|entry| entry.is_some_and(|it| is_as_long(note, it.len() as usize)))
            && project.text(path).is_ok_and(|text| is_the_note(note, &text) && repo.has_blob(&text))
    };
    repo.has_blob(&format!("{note}\n")) || project.listing().iter().any(is_its_file)
}
