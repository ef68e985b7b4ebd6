//! Finds the one or two missing names of a note that have close kin in the project. Plans and other projects' names come
//! in numbers, and are seldom so like what is there, so a lone one is a slip whatever its wording.

use std::collections::HashSet;

use super::lists::SEVERAL;
use super::{NEAREST, Ruling};
use crate::audit::claim::{Assertion, Claim, Sort, Stance};
use crate::audit::evidence::Files;
use crate::audit::{Kind, likeness, paths, source};

/// How many misses of a family are still lone.
const MOST: usize = 2;

pub fn weigh(rulings: &mut [(&Claim, Ruling)], files: &dyn Files) {
    let named: HashSet<_> = rulings.iter().map(|&(claim, _)| source::last_part(&claim.subject)).collect();
    let is_long = |claim: &Claim| match &claim.assertion {
        Assertion::Name(name) => {
            name.sort != Sort::Route
                && !name.is_error()
                // A pasted trace names what was there when it was printed.
                && !(claim.rule == "mentioned" && name.text.contains('.'))
                && likeness::is_long(source::last_part(&name.text))
        }
        _ => false,
    };
    // A neighbour that the note names too is another thing.
    let has_neighbour = |found: &str| found.split_once(&format!("{NEAREST} ")).is_some_and(|it| !named.contains(it.1));
    mark(rulings, files, &is_long, &has_neighbour);
    // A plan's one new file has siblings too, so it takes names that hold, and no word of making it.
    let is_sound = rulings.iter().filter(|(_, ruling)| matches!(ruling, Ruling::Holds(_))).count() >= SEVERAL;
    let has_siblings = |claim: &Claim| match &claim.assertion {
        Assertion::File { path, .. } => files.may_compare(Kind::File) && paths::has_siblings(path, files.listing()),
        _ => false,
    };
    if is_sound {
        mark(rulings, files, &has_siblings, &|_| true);
    }
}

fn mark(
    rulings: &mut [(&Claim, Ruling)],
    files: &dyn Files,
    is_of_family: &dyn Fn(&Claim) -> bool,
    is_telling: &dyn Fn(&str) -> bool,
) {
    let is_missing = |claim: &Claim| claim.assertion.is_presence() && !super::is_present(&claim.assertion, files);
    let missing = rulings.iter_mut().filter(|(it, ruling)| ruling.is_miss() && is_missing(it) && is_of_family(it));
    let missing: Vec<_> = missing.collect();
    if missing.iter().map(|(claim, _)| &claim.subject).collect::<HashSet<_>>().len() > MOST {
        return;
    }
    for (claim, ruling) in missing {
        let is_absent =
            matches!(&*claim.softened_by, "succession" | "removal" | "earlier" | "undone" | "under-to-make");
        if let Ruling::Fails(found) | Ruling::Doubtful(found) | Ruling::Untraced(found) = &*ruling
            && !(claim.stance == Stance::Stated && matches!(ruling, Ruling::Fails(_)))
            && !is_absent
            && claim.stance != Stance::Unsure
            && (claim.stance >= Stance::Presumed || claim.assertion.kind() != Kind::File)
            && is_telling(found)
            // A plan's file is named by the docs that plan it.
            && (claim.stance >= Stance::Implied || !found.ends_with("names it"))
        {
            *ruling = Ruling::Slip(found.clone());
        }
    }
}
