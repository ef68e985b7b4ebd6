//! Sifts the words that only might be packages or scripts, by what the manifests declare.

use std::collections::{HashMap, HashSet};

use super::{packages, rivalry};
use crate::audit::claim::{Assertion, Claim, Stance};
use crate::audit::evidence::Files;

/// Keeps `dev:watch` where a script starts alike.
pub fn sift_scripts(claims: &mut Vec<Claim>, files: &dyn Files) {
    let has_kin = |name: &str| {
        let start = name.split_inclusive(':').next().unwrap_or(name);
        files.manifests().iter().flat_map(|it| &it.scripts).any(|it| it.starts_with(start))
    };
    claims.retain(|claim| claim.rule != "script-like" || has_kin(&claim.subject));
}

/// Whether a hyphenated name opens as several declared packages do, as `expo-crypto` does beside `expo-camera`.
fn has_kin(name: &str, files: &dyn Files) -> bool {
    let Some((start, _)) = name.split_once('/').filter(|it| it.0.contains('.')).or(name.split_once('-')) else {
        return false;
    };
    let packages = files.manifests().iter().flat_map(|it| &it.packages);
    packages.filter(|(other, _)| other.trim_start_matches('@').split(['-', '/']).next() == Some(start)).count() > 1
}

/// Keeps a word that is declared, has a rival or kin that is, or is listed among declared packages.
pub fn sift_packages(claims: &mut Vec<Claim>, files: &dyn Files) {
    let is_declared = |claim: &Claim| Some(!packages::declared(claim.assertion.package()?, files).is_empty());
    // For each list, its declared packages, and how many of its other entries could be one.
    let (mut lists, mut lines) = (HashMap::<_, (HashSet<_>, usize)>::new(), HashMap::<_, usize>::new());
    let mut heads = HashMap::<_, usize>::new();
    let (mut judged, mut versioned, mut first) = (HashSet::new(), HashSet::new(), HashMap::new());
    for (claim, is_declared) in claims.iter().filter_map(|claim| Some((claim, is_declared(claim)?))) {
        let (declared, others) = lists.entry(claim.group).or_default();
        let is_first = *first.entry(claim.line).or_insert_with(|| claim.subject.clone()) == claim.subject;
        if is_declared {
            *heads.entry(claim.group).or_default() += usize::from(is_first && claim.rule == "package-named");
            *lines.entry(claim.line).or_default() += 1;
            declared.insert(claim.subject.to_lowercase());
            judged.extend((claim.stance > Stance::Presumed).then(|| (claim.line, claim.subject.clone())));
        }
        if let Assertion::Dependency { name, version: Some(_), .. } = &claim.assertion {
            versioned.insert((claim.line, name.clone()));
        }
        *others += usize::from(!is_declared && claim.rule == "package-named");
    }
    let mut rivals = HashMap::new();
    let mut has_rival =
        |name: &str| *rivals.entry(name.to_owned()).or_insert_with(|| rivalry::rival(name, files).is_some());
    claims.retain_mut(|claim| {
        let is_open = is_declared(claim) == Some(false);
        let (declared, others) = lists.get(&claim.group).map_or((0, 0), |(declared, others)| (declared.len(), *others));
        let is_listed = declared >= 2 && declared * 3 >= others * 2;
        let is_meant = is_open && !claim.is_excused && claim.stance >= Stance::Presumed;
        match &mut claim.assertion {
            Assertion::Dependency { name, .. } if is_meant && has_rival(name) => true,
            Assertion::Dependency { is_vague: is_vague @ true, version: Some(_), name, .. } if is_open => {
                *is_vague =
                    !(is_listed && declared > 2 || lines.get(&claim.line) > Some(&1)) || name.contains([' ', '/']);
                true
            }
            Assertion::Dependency { is_vague: true, name, .. } if is_open => {
                // A capital may only start a phrase, so it takes two packages beside it.
                let least = 1 + usize::from(name.starts_with(char::is_uppercase));
                let is_among = lines.get(&claim.line) >= Some(&least) && name.chars().all(char::is_alphabetic);
                match &*claim.rule {
                    "product-known" => false,
                    "package-like" => has_kin(name, files),
                    _ => {
                        // A word is a label before a package, or where no package opens an entry.
                        let is_label = least > 1
                            && first[&claim.line] == claim.subject
                            && (lines.contains_key(&claim.line) || heads.get(&claim.group) < Some(&1));
                        is_among || is_listed && !is_label && !name.ends_with(char::is_numeric) || has_kin(name, files)
                    }
                }
            }
            // One finding is enough for a package's name.
            Assertion::Dependency { version: None, name, .. } => !versioned.contains(&(claim.line, name.clone())),
            Assertion::Name(_) => !judged.contains(&(claim.line, claim.subject.clone())),
            _ => true,
        }
    });
}
