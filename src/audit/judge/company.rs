//! Weighs the rulings of one note together, so that one cause draws one warning.

use std::collections::{HashMap, HashSet};

use super::Ruling;
use super::history::NO_COMMIT;
use super::homes;
use super::lists::{self, SEVERAL};
use super::{NEAREST, NOT_IN_CODE};
use crate::audit::Kind;
use crate::audit::claim::{Assertion, Claim, Stance};
use crate::audit::evidence::Files;

pub fn weigh(rulings: &mut [(&Claim, Ruling)], files: &dyn Files) {
    commits(rulings);
    branches(rulings);
    uncommitted(rulings, files);
    folders(rulings);
    examples(rulings);
    super::served::weigh(rulings);
    versions(rulings);
    super::lone::weigh(rulings, files);
    lists::weigh(rulings, files);
    strangers(rulings);
    homes(rulings);
    repeats(rulings, files);
}

/// Where several of a note's commits are not here, they are more likely another repository's, or those of a rewritten
/// history, than invented. That is said once. What is refuted beside commits that hold stays so.
fn commits(rulings: &mut [(&Claim, Ruling)]) {
    let of_commits = || rulings.iter().filter(|(claim, _)| claim.assertion.kind() == Kind::Commit);
    let is_absent = |ruling: &Ruling| matches!(ruling, Ruling::Fails(found) | Ruling::Doubtful(found) if found.starts_with(NO_COMMIT));
    let missing: HashSet<_> = of_commits().filter(|it| is_absent(&it.1)).map(|it| &it.0.subject).collect();
    let missing = missing.len();
    if missing < SEVERAL {
        return;
    }
    let has_any = of_commits().any(|it| matches!(it.1, Ruling::Holds(_)));
    let failed = rulings.iter_mut().filter(|it| {
        it.0.assertion.kind() == Kind::Commit
            && is_absent(&it.1)
            && it.0.stance >= Stance::Implied
            && !(has_any && matches!(it.1, Ruling::Fails(_)))
            && !matches!(&it.1, Ruling::Doubtful(found) if found.contains(NEAREST))
    });
    for (index, (_, ruling)) in failed.enumerate() {
        let found = format!("{NO_COMMIT}; {missing} of the note's commits are not here");
        *ruling = if index == 0 { Ruling::Doubtful(found) } else { Ruling::Unseen(found) };
    }
}

/// Branches are deleted as they are merged, so a list of absent ones draws one warning.
fn branches(rulings: &mut [(&Claim, Ruling)]) {
    let is_doubted = |(claim, ruling): &&mut (&Claim, Ruling)| {
        claim.assertion.kind() == Kind::Branch
            && (claim.stance == Stance::Implied && ruling.is_miss()
                || claim.stance == Stance::Stated && matches!(ruling, Ruling::Doubtful(_)))
    };
    let doubted: Vec<_> = rulings.iter_mut().filter(is_doubted).collect();
    let others = if doubted.len() > SEVERAL { 1 } else { doubted.len() };
    for (_, ruling) in doubted.into_iter().skip(others) {
        if let Ruling::Fails(found) | Ruling::Doubtful(found) = ruling {
            *ruling = Ruling::Unseen(found.clone());
        }
    }
}

/// A note may be committed without the work that it tells of. That is likelier than that it invents several names.
fn uncommitted(rulings: &mut [(&Claim, Ruling)], files: &dyn Files) {
    let is_missing = |claim: &Claim| {
        matches!(claim.assertion, Assertion::Name(_) | Assertion::File { .. })
            && claim.stance == Stance::Stated
            && claim.assertion.is_presence()
            && !super::is_present(&claim.assertion, files)
    };
    let missing: Vec<_> = rulings.iter_mut().filter(|(claim, ruling)| ruling.is_miss() && is_missing(claim)).collect();
    if missing.len() > 1 && files.is_note_committed() {
        for (_, ruling) in missing {
            if let Ruling::Fails(found) = ruling {
                *ruling = Ruling::Doubtful(found.clone());
            }
        }
    }
}

/// What is drawn below a missing folder is missing with it, which is said once.
fn folders(rulings: &mut [(&Claim, Ruling)]) {
    let mut missing = None;
    for (claim, ruling) in rulings.iter_mut().filter(|(claim, ruling)| claim.rule == "listed" && ruling.is_miss()) {
        match missing.filter(|folder| claim.subject.starts_with(folder)) {
            Some(folder) => *ruling = Ruling::Unseen(format!("there is no {folder}")),
            None => {
                missing = Some(claim.subject.as_str()).filter(|it| it.ends_with('/') && claim.stance >= Stance::Implied)
            }
        }
    }
}

/// A name that the note gives several values has former ones, or examples. One that differs from a true one is warned of.
fn examples(rulings: &mut [(&Claim, Ruling)]) {
    let mut values = HashMap::<_, [HashSet<_>; 2]>::new();
    for (claim, ruling) in rulings.iter() {
        if let Assertion::Value { name, value, .. } = &claim.assertion {
            values.entry(name.clone()).or_default()[usize::from(ruling.is_miss())].insert(value.clone());
        }
    }
    for (claim, ruling) in rulings.iter_mut() {
        if let (Assertion::Value { name, .. }, Ruling::Fails(found) | Ruling::Doubtful(found)) =
            (&claim.assertion, &ruling)
        {
            match &values[name] {
                [_, missed] if missed.len() > 1 || claim.softened_by == "former-value" => {
                    *ruling = Ruling::Unseen(found.clone())
                }
                [held, _] if !held.is_empty() => *ruling = Ruling::Doubtful(found.clone()),
                _ => {}
            }
        }
    }
}

/// A version that was held against its package is not the project's own as well.
fn versions(rulings: &mut [(&Claim, Ruling)]) {
    let of_package = |(claim, ruling): &(&Claim, Ruling)| match &claim.assertion {
        Assertion::Dependency { version: Some(version), .. } if *ruling != Ruling::NoClaim => {
            Some((claim.line, version.clone()))
        }
        _ => None,
    };
    let judged: HashSet<_> = rulings.iter().filter_map(of_package).collect();
    for (claim, ruling) in rulings.iter_mut().filter(|(claim, _)| claim.rule == "version-named") {
        if judged.contains(&(claim.line, claim.subject.trim_start_matches('v').to_owned())) {
            *ruling = Ruling::NoClaim;
        }
    }
}

/// Where several symbols that are only named are like nothing in the code, the note speaks of plans or
/// libraries in words that no rule knows: the first is warned of, and the writer is asked about the rest.
fn strangers(rulings: &mut [(&Claim, Ruling)]) {
    let is_only_named = |(claim, ruling): &(&Claim, Ruling)| {
        matches!(&*claim.rule, "named" | "mentioned")
            && matches!(claim.assertion.kind(), Kind::Symbol | Kind::Variable | Kind::Config)
            && matches!(ruling, Ruling::Doubtful(_))
    };
    let is_strange = |ruling: &Ruling| matches!(ruling, Ruling::Doubtful(found) if found == NOT_IN_CODE);
    let strange = rulings.iter().filter(|it| is_only_named(it) && is_strange(&it.1)).map(|it| &it.0.subject);
    if strange.collect::<HashSet<_>>().len() > SEVERAL {
        for (_, ruling) in rulings.iter_mut().filter(|it| is_only_named(it) && is_strange(&it.1)).skip(1) {
            *ruling = Ruling::Untraced(NOT_IN_CODE.into());
        }
    }
}

/// Where a symbol is flagged as not in its file, the file need not be as well.
fn homes(rulings: &mut [(&Claim, Ruling)]) {
    let flagged = rulings.iter().filter(|(claim, ruling)| ruling.is_miss() && claim.stance >= Stance::Presumed);
    let flagged = flagged.filter(|(claim, _)| claim.assertion.kind() != Kind::File);
    let flagged: HashSet<_> = flagged.filter_map(|&(claim, _)| Some((claim.line, claim.assertion.path()?))).collect();
    for (_, ruling) in rulings.iter_mut().filter(|(claim, _)| flagged.contains(&(claim.line, &claim.subject))) {
        if let Ruling::Doubtful(found) = ruling
            && found.starts_with(homes::LACKS)
        {
            *ruling = Ruling::Alike(found.clone());
        }
    }
}

/// What is wrong in the same way on several lines is warned of once.
fn repeats(rulings: &mut [(&Claim, Ruling)], files: &dyn Files) {
    let mut said = HashSet::new();
    for (claim, ruling) in
        rulings.iter_mut().filter(|(claim, _)| claim.stance >= Stance::Presumed && claim.stance != Stance::Unsure)
    {
        // A name that is there can be wrong in several ways.
        let way = |found: &String| super::is_present(&claim.assertion, files).then(|| found.clone());
        if let Ruling::Fails(found) | Ruling::Doubtful(found) | Ruling::Slip(found) = &*ruling
            && !said.insert(match found.starts_with(super::history::REWRITTEN) {
                // A squash is one fact, however many commits it took in.
                true => (found.clone(), None),
                false => (claim.subject.to_lowercase(), way(found)),
            })
            && !(claim.stance == Stance::Stated && matches!(ruling, Ruling::Fails(_)))
        {
            *ruling = Ruling::Unseen(found.clone());
        }
    }
}
