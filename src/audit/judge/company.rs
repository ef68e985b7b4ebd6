//! Weighs the rulings of one note together: a miss means more among names that hold, and less among other misses.

use std::collections::{HashMap, HashSet};

use super::Ruling;
use crate::audit::Kind;
use crate::audit::claim::{Assertion, Claim, FileState, Home, Stance};

const SEVERAL: usize = 3;

pub fn weigh(rulings: &mut [(&Claim, Ruling)]) {
    commits(rulings);
    lists(rulings);
    strangers(rulings);
    files_beside_names(rulings);
}

/// Where a note names several commits and none is here, they are more likely another repository's, or those of a
/// rewritten history, than invented. That is said once.
fn commits(rulings: &mut [(&Claim, Ruling)]) {
    let of_commits = || rulings.iter().filter(|(claim, _)| claim.assertion.kind() == Kind::Commit);
    let missing: HashSet<_> =
        of_commits().filter(|it| matches!(it.1, Ruling::Fails(_))).map(|it| &it.0.subject).collect();
    if missing.len() < SEVERAL || of_commits().any(|it| matches!(it.1, Ruling::Holds(_))) {
        return;
    }
    let failed =
        rulings.iter_mut().filter(|it| it.0.assertion.kind() == Kind::Commit && matches!(it.1, Ruling::Fails(_)));
    for (index, (_, ruling)) in failed.enumerate() {
        let found = "no such commit; none of the note's commits is here".to_owned();
        *ruling = if index == 0 { Ruling::Doubtful(found) } else { Ruling::Unseen(found) };
    }
}

/// A list that is mostly absent is a design or another project's. A plain word is suspect where its like are all found.
fn lists(rulings: &mut [(&Claim, Ruling)]) {
    let is_name = |claim: &Claim| {
        matches!(
            claim.assertion,
            Assertion::Name(_)
                | Assertion::File { .. }
                | Assertion::Script { .. }
                | Assertion::Dependency { version: None, .. }
        )
    };
    let (mut groups, mut lines) = (HashMap::<_, [usize; 2]>::new(), HashMap::<_, [usize; 2]>::new());
    for (claim, ruling) in rulings.iter().filter(|(claim, _)| is_name(claim)) {
        let is_missed = match ruling {
            Ruling::Holds(_) | Ruling::Alike(_) => false,
            Ruling::Fails(_) | Ruling::Doubtful(_) | Ruling::Untraced(_) => true,
            _ => continue,
        };
        groups.entry(claim.group).or_default()[usize::from(is_missed)] += 1;
        lines.entry((peers(claim), claim.assertion.kind())).or_default()[usize::from(is_missed)] += 1;
    }
    for (claim, ruling) in rulings.iter_mut().filter(|(claim, _)| is_name(claim)) {
        let [held, missed] = groups.get(&claim.group).copied().unwrap_or_default();
        let [peers_held, peers_missed] =
            lines.get(&(peers(claim), claim.assertion.kind())).copied().unwrap_or_default();
        let is_told =
            claim.stance == Stance::Stated || matches!(&claim.assertion, Assertion::Name(name) if name.is_made);
        let is_plain = matches!(&claim.assertion, Assertion::Name(name) if name.is_vague && (name.is_compound() || name.text.starts_with("--")));
        match ruling {
            Ruling::Fails(found) | Ruling::Doubtful(found)
                if claim.stance == Stance::Presumed && (missed > 1 || held == 0) =>
            {
                *ruling = if missed > 2 { Ruling::NoClaim } else { Ruling::Untraced(found.clone()) };
            }
            Ruling::Untraced(_) if claim.stance == Stance::Presumed => *ruling = Ruling::NoClaim,
            Ruling::Doubtful(found) if missed >= SEVERAL && missed * 2 > held && !is_told => {
                *ruling = Ruling::Untraced(found.clone())
            }
            Ruling::Untraced(found) if is_plain && claim.rule != "named" && peers_held >= 1 && peers_missed == 1 => {
                *ruling = Ruling::Doubtful(found.clone());
            }
            Ruling::Untraced(found) if claim.assertion.kind() == Kind::Flag && peers_held >= 1 && peers_missed == 1 => {
                *ruling = Ruling::Doubtful(found.clone());
            }
            _ => {}
        }
    }
}

/// A symbol that is only named is warned of once. Where several are like nothing in the code, the note speaks of plans or
/// libraries in words that no rule knows: the first is warned of, and the writer is asked about the rest.
fn strangers(rulings: &mut [(&Claim, Ruling)]) {
    let is_only_named = |(claim, ruling): &(&Claim, Ruling)| {
        claim.rule == "named"
            && claim.assertion.kind() == Kind::Symbol
            && claim.stance == Stance::Implied
            && matches!(ruling, Ruling::Doubtful(_))
    };
    let is_strange = |ruling: &Ruling| matches!(ruling, Ruling::Doubtful(found) if found == super::names::NOT_IN_CODE);
    let strange = rulings.iter().filter(|it| is_only_named(it) && is_strange(&it.1)).map(|it| &it.0.subject);
    let are_many = strange.collect::<HashSet<_>>().len() > SEVERAL;
    let (mut named, mut is_warned) = (HashSet::new(), false);
    for (claim, ruling) in rulings.iter_mut().filter(|it| is_only_named(it)) {
        let is_one_of_many = are_many && is_strange(ruling);
        let Ruling::Doubtful(found) = ruling.clone() else { continue };
        if !named.insert(claim.subject.clone()) {
            *ruling = Ruling::Unseen(found);
        } else if is_one_of_many && std::mem::replace(&mut is_warned, true) {
            *ruling = Ruling::Untraced(found);
        }
    }
}

/// A flag's like are those of its line; any other name's are those of its list or block.
fn peers(claim: &Claim) -> (Option<usize>, usize) {
    (claim.group, if claim.assertion.kind() == Kind::Flag { claim.line } else { 0 })
}

/// That a file exists does not bear out a line whose names are all in other files.
fn files_beside_names(rulings: &mut [(&Claim, Ruling)]) {
    let mut has_any: HashMap<_, bool> = HashMap::new();
    for &(claim, ref ruling) in rulings.iter().filter(|(claim, _)| claim.stance >= Stance::Implied) {
        if let Assertion::Name(name) = &claim.assertion
            && let Home::Beside(file) | Home::In(file) = &name.home
            && (!name.is_vague || name.is_compound() && matches!(name.home, Home::In(_)))
        {
            let is_elsewhere =
                matches!(ruling, Ruling::Holds(found) | Ruling::Unseen(found) if found.contains(super::names::NOT_IN));
            *has_any.entry((claim.line, file.as_str())).or_default() |= !is_elsewhere;
        }
    }
    for (claim, ruling) in rulings.iter_mut().filter(|(_, ruling)| matches!(ruling, Ruling::Holds(_))) {
        if let Assertion::File { path, state: FileState::Exists | FileState::Written | FileState::HasLines(_) } =
            &claim.assertion
            && has_any.get(&(claim.line, path.as_str())) == Some(&false)
        {
            *ruling = Ruling::Unseen("the file exists, but has none of the names beside it".into());
        }
    }
}
