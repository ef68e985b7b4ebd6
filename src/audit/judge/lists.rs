//! Weighs a missing name by the names around it: a miss means more among names that hold, and less among other misses.

use std::collections::{HashMap, HashSet};

use super::NEAREST;
use super::Ruling;
use super::files::NO_FILE;
use crate::audit::claim::{Assertion, Claim, Home, Sort, Stance};
use crate::audit::evidence::Files;
use crate::audit::{Kind, likeness, paths, source};

pub const SEVERAL: usize = 3;

/// Whether it names a test, which no library or sketch would provide.
fn is_test(claim: &Claim) -> bool {
    claim.subject.starts_with("test_") || claim.subject.starts_with("Test") && likeness::is_long(&claim.subject)
}

fn is_version(claim: &Claim) -> bool {
    matches!(claim.assertion, Assertion::Tag { .. } | Assertion::Dependency { version: Some(_), .. })
}

/// How many different names were found, and how many left no trace.
#[derive(Clone, Copy, Default)]
struct Tally {
    held: usize,
    missed: usize,
}

impl Tally {
    /// Whether a miss stands out.
    fn is_sound(self) -> bool {
        self.missed <= 1 || self.missed <= SEVERAL && self.held >= self.missed * SEVERAL
    }
}

/// The names of a note, or of one of its groups; of any kind, or of one.
type Circle = (Option<Option<usize>>, Option<Kind>);

fn circles(claim: &Claim) -> [Circle; 4] {
    let (group, kind) = (Some(claim.group), Some(claim.assertion.kind()));
    [(group, None), (group, kind), (None, None), (None, kind)]
}

/// A list that is mostly absent is a design or another project's. Where all else is found, a miss is suspect, though its
/// wording or its shape alone would have let it pass.
pub fn weigh(rulings: &mut [(&Claim, Ruling)], files: &dyn Files) {
    let is_name = |claim: &Claim| claim.assertion.is_presence();
    let (mut tallies, mut seen) = (HashMap::<Circle, Tally>::new(), HashSet::new());
    for (claim, ruling) in rulings.iter().filter(|(claim, _)| is_name(claim)) {
        let is_foreign = claim.rule == "flag-given" && matches!(ruling, Ruling::Untraced(_));
        let is_missed = ruling.is_miss() && claim.stance >= Stance::Presumed && !is_foreign;
        if is_missed || matches!(ruling, Ruling::Holds(_) | Ruling::Alike(_)) {
            for circle in circles(claim).into_iter().filter(|circle| seen.insert((*circle, &claim.subject))) {
                let tally = tallies.entry(circle).or_default();
                *if is_missed { &mut tally.missed } else { &mut tally.held } += 1;
            }
        }
    }
    let program = |(claim, ruling): &(&Claim, Ruling)| match (&claim.assertion, ruling) {
        (Assertion::Name(name), Ruling::Holds(_) | Ruling::Alike(_)) if name.text.starts_with("--") => {
            Some(name.home.clone())
        }
        _ => None,
    };
    let programs: HashSet<_> = rulings.iter().filter_map(program).collect();
    // A neighbour that the same line names is another thing.
    let mut on_line = HashMap::<_, HashSet<_>>::new();
    for &(claim, _) in rulings.iter() {
        on_line
            .entry(claim.line)
            .or_default()
            .extend([source::last_part(&claim.subject), paths::basename(&claim.subject)]);
    }
    for (claim, ruling) in rulings.iter_mut().filter(|(claim, _)| is_name(claim)) {
        let tallies = circles(claim).map(|circle| tallies.get(&circle).copied().unwrap_or_default());
        let [group, peers, note, kin] = tallies;
        if let Ruling::Fails(found) | Ruling::Doubtful(found) | Ruling::Untraced(found) = &*ruling
            && let Some((_, near)) = found.split_once(&format!("{NEAREST} "))
            && !(claim.stance == Stance::Stated && matches!(ruling, Ruling::Fails(_)))
            && !on_line[&claim.line].contains(paths::basename(near))
            && is_slip(claim, near, tallies)
        {
            *ruling = Ruling::Slip(found.clone());
        }
        if claim.stance < Stance::Presumed {
            continue;
        }
        let is_sole = kin.missed == 1 && kin.held >= SEVERAL && note.missed <= SEVERAL;
        let is_told = claim.stance == Stance::Stated
            || match &claim.assertion {
                Assertion::Name(name) => name.is_made || name.lines.is_some(),
                Assertion::Script { .. } => kin.missed == 1,
                said => matches!(said.kind(), Kind::Commit | Kind::Value) || is_version(claim),
            };
        *ruling = match &*ruling {
            // Another version is evidence of its own.
            Ruling::Fails(_) | Ruling::Doubtful(_) if is_version(claim) && peers.missed < SEVERAL => continue,
            // So is another value, unless the note gives many as examples.
            Ruling::Fails(_) | Ruling::Doubtful(_) if matches!(claim.assertion, Assertion::Value { .. }) => {
                if claim.stance > Stance::Presumed || kin.missed < SEVERAL { continue } else { Ruling::NoClaim }
            }
            // So is another place.
            Ruling::Fails(_) | Ruling::Doubtful(_)
                if peers.missed < SEVERAL && super::is_present(&claim.assertion, files) =>
            {
                continue;
            }
            // The project's own program tells which flags it has.
            Ruling::Doubtful(_) if claim.rule == "flag-given" && peers.missed < SEVERAL => continue,
            // Several bare names of files that are all absent may be another repository's.
            Ruling::Fails(found)
                if found == NO_FILE
                    && claim.stance == Stance::Stated
                    && !claim.subject.contains('/')
                    && peers.missed > 1
                    && peers.held == 0 =>
            {
                Ruling::Doubtful(found.clone())
            }
            Ruling::Fails(found) | Ruling::Doubtful(found) if claim.stance == Stance::Presumed => {
                let has_company = match claim.assertion.kind() {
                    Kind::Variable if found.contains(NEAREST) => note.held > SEVERAL,
                    _ if claim.softened_by == "under-to-make" => {
                        peers.held > 1 || found.contains(NEAREST) && group.held > 0
                    }
                    Kind::Symbol if is_test(claim) => note.held > SEVERAL,
                    Kind::Symbol if claim.rule == "mentioned" => group.held > 1,
                    Kind::Symbol if !found.contains(NEAREST) => group.held > 0,
                    Kind::Branch => group.held > 0 || claim.rule == "branch-label",
                    _ => group.held > 0 || note.held > SEVERAL,
                };
                match group.is_sound() && has_company
                    || is_sole && (claim.rule != "mentioned" && claim.rule != "file-given" || is_telling(claim, found))
                {
                    true => continue,
                    false if group.missed < SEVERAL && claim.rule != "mentioned" => Ruling::Untraced(found.clone()),
                    false => Ruling::NoClaim,
                }
            }
            Ruling::Doubtful(found)
                if claim.assertion.kind() == Kind::Variable && peers.missed == 1 && found.contains(NEAREST) =>
            {
                continue;
            }
            Ruling::Fails(found) | Ruling::Doubtful(found)
                if group.missed >= SEVERAL && group.missed * 2 > group.held && !is_told =>
            {
                Ruling::Untraced(found.clone())
            }
            Ruling::Fails(found) | Ruling::Doubtful(found)
                if claim.rule == "branch-named" && peers.missed >= SEVERAL && peers.held < peers.missed =>
            {
                Ruling::Untraced(found.clone())
            }
            Ruling::Untraced(found)
                if group.is_sound() && stands_out(claim, tallies, &programs) || is_sole && is_telling(claim, found) =>
            {
                Ruling::Doubtful(found.clone())
            }
            Ruling::Untraced(_) if claim.stance == Stance::Presumed => Ruling::NoClaim,
            _ => continue,
        };
    }
}

/// Whether a missing name and its neighbour are alike enough, in company that is sound enough, for a slip.
fn is_slip(claim: &Claim, near: &str, [group, _, note, kin]: [Tally; 4]) -> bool {
    let others = group.missed - usize::from(claim.stance >= Stance::Presumed).min(group.missed);
    let words = likeness::parts(source::last_part(&claim.subject)).len();
    match &claim.assertion {
        // A former name is as like its successor as a slip is.
        _ if claim.softened_by == "succession" => false,
        Assertion::Name(_) if claim.softened_by == "removal" => false,
        Assertion::File { path, .. } => {
            kin.held >= SEVERAL
                && kin.held >= kin.missed * SEVERAL
                && paths::folder(near).ends_with(paths::folder(path))
                && !path.ends_with('/')
                && paths::extension(near) == paths::extension(path)
                && claim.rule != "file-given"
        }
        Assertion::Name(name) if name.sort == Sort::Variable => note.held >= SEVERAL && others == 0,
        Assertion::Name(name) if name.sort == Sort::Symbol => {
            others == 0
                && (words > 2 && note.held >= SEVERAL
                    || group.held >= SEVERAL && !name.is_vague && claim.stance != Stance::Passing)
        }
        _ => false,
    }
}

/// Whether a name is too particular to be a plain word or a product.
fn is_telling(claim: &Claim, found: &str) -> bool {
    let is_sketch = matches!(&*claim.rule, "mentioned" | "file-given" | "flag-given");
    match &claim.assertion {
        Assertion::File { path, .. } if is_sketch || claim.rule == "named" => {
            found.contains(NEAREST) && !path.ends_with('/')
        }
        Assertion::Name(name) if is_sketch => found.contains(NEAREST) && likeness::parts(&name.text).len() > 2,
        Assertion::File { path, .. } => {
            !path.starts_with('.') && (path.ends_with('/') || paths::extension(path).is_some())
        }
        Assertion::Name(name) => {
            name.is_compound() && (found.contains(NEAREST) || name.text.contains('_') || name.sort == Sort::Route)
        }
        _ => false,
    }
}

/// Whether a name that could be anyone's is shown by its like to be meant as the project's.
fn stands_out(claim: &Claim, [group, peers, note, kin]: [Tally; 4], programs: &HashSet<Home>) -> bool {
    match &claim.assertion {
        Assertion::File { path, .. } if path.ends_with('/') => {
            group.held > 0 || claim.stance > Stance::Presumed && kin.held > SEVERAL
        }
        // Whether it is a file or a library, the project does not have it.
        Assertion::File { path, .. } if path.ends_with(".js") && !path.contains('/') => group.held > 0,
        Assertion::File { .. } => peers.held >= SEVERAL && claim.rule == "listed",
        Assertion::Name(name) => match name.sort {
            Sort::Flag if claim.rule == "named" => peers.held > 0 || note.held > SEVERAL,
            Sort::Flag => peers.held > 0 && (claim.rule != "flag-given" || programs.contains(&name.home)),
            Sort::Route => {
                (peers.held > 0 || claim.stance > Stance::Presumed && (kin.held > 1 || kin.held == kin.missed))
                    && !name.text.contains(':')
            }
            _ if name.is_error() => false,
            _ if !name.is_compound() || name.text.contains(char::is_numeric) => false,
            _ if !matches!(&*claim.rule, "named" | "mentioned") => peers.held > 0,
            Sort::Variable => peers.held > 0,
            _ if is_test(claim) => note.held > SEVERAL,
            _ if likeness::parts(&name.text).len() > 2 && !name.text.contains(['-', '.']) && claim.rule == "named" => {
                peers.held > 1
            }
            _ => {
                peers.held > SEVERAL
                    && (name.text.contains('_') || name.text.starts_with(char::is_lowercase))
                    && !name.text.contains(['-', '.'])
            }
        },
        _ => false,
    }
}
