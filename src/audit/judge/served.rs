//! Claims about where a server answers, once some file is known to have the route's last step or the port's number.

use super::NOT_IN_CODE;
use super::Ruling;
use super::spelling::{spellings, word};
use crate::audit::claim::{Claim, Name, Stance};
use crate::audit::evidence::{Files, MOST_FILES};
use crate::audit::{Kind, source};

/// Each use of `word` in these files: the file, and its line up to there.
fn uses<'a>(word: &'a str, found: &'a [String], files: &'a dyn Files) -> impl Iterator<Item = (&'a String, String)> {
    found.iter().flat_map(move |path| {
        let text = files.text(path).unwrap_or_default();
        Vec::from_iter(
            source::uses(word, path, &text).take(200).map(|at| (path, source::line_before(&text, at).to_owned())),
        )
    })
}

/// A route is often split between a prefix and a handler. Only its whole path verifies it, and its last step counts only
/// where it starts a string, or follows the step that it follows in the note.
pub fn route(name: &Name, found: &[String], files: &dyn Files) -> Ruling {
    // One step may as well be the end of a file's path.
    let is_whole =
        |(_, before): &(_, String)| !name.is_vague || !before.ends_with(source::is_word_char) || before.contains("://");
    if let Some((path, _)) = uses(&name.text, found, files).find(is_whole) {
        return Ruling::Holds(format!("found in {path}"));
    }
    if name.is_vague {
        return Ruling::NoClaim;
    }
    let last = word(name);
    let earlier = name.text.rsplit_once(&last).map_or("", |(earlier, _)| earlier);
    let fits = |(_, before): &(&String, String)| {
        let step = before.rsplit(|c: char| !source::is_word_char(c) && c != '-').next().unwrap_or_default();
        let is_parameter = before[..before.len() - step.len()].ends_with([':', '$']);
        step.is_empty() || is_parameter || earlier.ends_with(step) || earlier.contains([':', '{', '[', '<'])
    };
    let is_folder = || files.listing().iter().any(|path| path.contains(&name.text));
    // Some frameworks leave the slash out.
    let is_quoted = || spellings(name).iter().any(|other| files.search(other).is_ok_and(|it| !it.files.is_empty()));
    let fitting = uses(&last, found, files).find(fits).map(|(path, _)| path);
    match fitting.or(found
        .first()
        .filter(|_| found.len() >= MOST_FILES || name.text.ends_with('/') || is_quoted() || is_folder()))
    {
        Some(path) => Ruling::Alike(format!("{last} is in {path}; the whole route is not spelled out")),
        None => Ruling::Doubtful(format!("{NOT_IN_CODE}; {} has {last} only in another path", found[0])),
    }
}

/// A number is a port where it follows a colon, or on a line that speaks of one.
pub fn port(number: &str, found: &[String], files: &dyn Files) -> Ruling {
    let is_port = |(_, before): &(&String, String)| {
        before.ends_with(':') || ["port", "listen", "expose"].iter().any(|word| before.to_lowercase().contains(word))
    };
    match uses(number, found, files).find(is_port) {
        Some((path, _)) => Ruling::Holds(format!("found in {path}")),
        None if found.len() >= MOST_FILES => Ruling::NoClaim,
        None => Ruling::Doubtful(format!("{NOT_IN_CODE} as a port")),
    }
}

/// Weighs a note's routes against each other.
pub fn weigh(rulings: &mut [(&Claim, Ruling)]) {
    let mut routes: Vec<_> = rulings.iter_mut().filter(|(claim, _)| claim.assertion.kind() == Kind::Route).collect();
    // Beside a route that the code has, the docs are no excuse for one that it lacks.
    for line in routes.chunk_by_mut(|one, other| one.0.line == other.0.line) {
        if line.iter().any(|(_, ruling)| matches!(ruling, Ruling::Holds(_))) {
            for (claim, ruling) in line {
                if matches!(ruling, Ruling::Unseen(_)) && claim.stance >= Stance::Implied && !claim.is_excused {
                    *ruling = Ruling::Doubtful(format!("{NOT_IN_CODE}, unlike the route beside it"));
                }
            }
        }
    }
    // Where the code spells the other routes' steps with their slashes, a step that is only a word somewhere is none.
    let (mut words, spelled): (Vec<_>, Vec<_>) = routes
        .into_iter()
        .filter(|(_, ruling)| matches!(ruling, Ruling::Holds(_) | Ruling::Alike(_)))
        .partition(|(_, ruling)| matches!(ruling, Ruling::Alike(found) if found.contains(NOT_IN_CODE)));
    if let [(_, ruling)] = &mut words[..]
        && !spelled.is_empty()
    {
        *ruling = Ruling::Doubtful(format!("{NOT_IN_CODE}, unlike the note's other routes"));
    }
}
