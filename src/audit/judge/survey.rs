//! A first look at the project, which tells what doubtful shapes are and which words one search must find.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{candidates, homes, names, packages, spelling};
use crate::audit::claim::{Assertion, Beside, Claim, FileState, Home, Sort, Stance};
use crate::audit::evidence::{Files, Need};
use crate::audit::rivals::Product;
use crate::audit::{ClaimStatus, Finding, Kind, paths, source};

/// How many paths that lead nowhere are tried from another root.
const MOST_STRAYS: usize = 50;

/// Takes `purge.gs` for a file where the project has others of its type, and a plain word for a package only where it
/// is one, or is listed among them.
pub fn recognize(claims: &mut Vec<Claim>, files: &dyn Files) {
    let types = std::cell::LazyCell::new(|| {
        files.listing().iter().filter_map(|it| paths::extension(it)).collect::<HashSet<_>>()
    });
    // `cart.py.template` has a file's name before its own extension.
    let is_copy = |name: &str, last: &str| {
        crate::text::among("template example sample dist bak orig", last)
            && paths::extension(&name[..name.len() - last.len() - 1]).is_some_and(|it| types.contains(it))
    };
    for line in claims.chunk_by_mut(|one, other| one.line == other.line) {
        let mut found = Vec::new();
        for (at, claim) in line.iter_mut().enumerate() {
            if let Assertion::Name(name) = &claim.assertion
                && name.is_there
                && paths::extension(&name.text)
                    .is_some_and(|it| types.contains(it) && !among_members(it) || is_copy(&name.text, it))
            {
                claim.assertion = Assertion::File { path: name.text.clone(), state: FileState::Exists };
                found.push(at);
            }
        }
        // The only such file of a line has its symbols.
        if let [at] = found[..] {
            line[at].beside.symbols = line.iter().filter_map(Claim::symbol).collect();
        }
    }
    candidates::sift_packages(claims, files);
    candidates::sift_scripts(claims, files);
    recognize_root(claims, files);
    recognize_drawn_roots(claims, files);
}

/// The root of a drawn tree may be the project under any name, unless its first entry lies in a folder.
fn recognize_drawn_roots(claims: &mut [Claim], files: &dyn Files) {
    let mut drawn: Vec<_> =
        claims.iter_mut().filter(|it| it.rule == "listed" && it.assertion.kind() == Kind::File).collect();
    for at in 1..drawn.len() {
        let (root, entry) = (&drawn[at - 1], &drawn[at]);
        let is_root = root.stance == Stance::Passing && root.subject.ends_with('/') && root.line + 1 == entry.line;
        if is_root && files.locate(&entry.subject).is_ok_and(|it| !it.exact && !it.paths.is_empty()) {
            drawn[at - 1].stance = drawn[at].stance;
        }
        // Nor is it the root where it follows another folder of the project's top.
        let (above, own) = (&drawn[at - 1], &drawn[at]);
        let is_top = |it: &Claim| it.stance < Stance::Implied && it.subject.find('/') == Some(it.subject.len() - 1);
        if is_top(above) && is_top(own) && above.line + 1 == own.line && files.has(&above.subject) {
            drawn[at].stance = Stance::Presumed;
        }
    }
}

/// Takes `/home/a/shop/` or `shop/` for the project's root where that makes sense of several of the note's paths. As that
/// is a guess, those paths are not verified.
fn recognize_root(claims: &mut [Claim], files: &dyn Files) {
    let strays = claims.iter().filter_map(|claim| claim.assertion.path()).filter(|path| path.contains('/'));
    let strays: BTreeSet<_> = strays.filter(|path| !files.locate(path).is_ok_and(|it| !it.paths.is_empty())).collect();
    let mut roots = BTreeMap::<_, usize>::new();
    let is_deep = |rest: &str| rest.trim_end_matches('/').matches('/').count() > 1 && files.has(paths::folder(rest));
    for path in strays.into_iter().take(MOST_STRAYS).filter(|path| !path.starts_with("..")) {
        let mut splits = path.match_indices('/').map(|(at, _)| path.split_at(at + 1));
        let is_ours = |rest: &str| !rest.is_empty() && files.has(rest) || is_deep(rest);
        if let Some((root, rest)) =
            splits.find(|(root, rest)| is_ours(rest) && !files.has(root.trim_start_matches('/')))
        {
            // Two of the project's folders in a row, below another machine's, are enough.
            *roots.entry(root.to_owned()).or_default() += 1 + usize::from(root.starts_with('/') && is_deep(rest));
        }
    }
    let Some((root, _)) = roots.into_iter().filter(|(_, count)| *count > 1).max_by_key(|(_, count)| *count) else {
        return;
    };
    for claim in claims {
        if let Assertion::File { path, state } = &mut claim.assertion
            && let Some(rest) = path.strip_prefix(&root).filter(|rest| !rest.is_empty() && *state != FileState::Absent)
        {
            (*path, claim.stance) = (rest.to_owned(), claim.stance.min(Stance::Presumed));
        }
    }
}

/// Whether an extension is also a common name of a member, as in `config.local`.
fn among_members(extension: &str) -> bool {
    crate::text::among("local example sample map test data config list in key keep tag", extension)
}

/// The claim as [`recognize`] left it at the save.
pub fn as_saved(claim: &Claim, saved: &Finding) -> Claim {
    let assertion = match &claim.assertion {
        Assertion::Name(name) if saved.kind == Kind::File => {
            Assertion::File { path: name.text.clone(), state: FileState::Exists }
        }
        assertion => assertion.clone(),
    };
    let beside = match saved.kind {
        _ if saved.status != ClaimStatus::Verified || assertion.is_place() => claim.beside.clone(),
        // A file is doubted only once it has lost a symbol. The members of a type answer for themselves.
        Kind::File => Beside { is_container: false, quotes: Vec::new(), ..claim.beside.clone() },
        _ => Beside::default(),
    };
    Claim { assertion, beside, stance: claim.stance.max(Stance::Passing), ..claim.clone() }
}

/// The words that judging these claims will ask for.
pub fn wanted<'a>(claims: impl Iterator<Item = &'a Claim>, files: &dyn Files) -> BTreeMap<String, Need> {
    let mut wanted = BTreeMap::new();
    let mut want = |word: &str, need: Need| {
        let known = wanted.entry(word.to_owned()).or_insert(need);
        *known = need.max(*known);
    };
    for claim in claims {
        let mut everywhere = claim.beside.symbols.iter().collect::<Vec<_>>();
        match claim.assertion.path().filter(|_| claim.assertion.kind() == Kind::File) {
            _ if claim.beside.all().next().is_none() => {}
            None => everywhere.push(&claim.subject),
            Some(path) => {
                let homes = files.locate(path).unwrap_or_default().paths;
                everywhere = homes::strays(&claim.beside, &homes, files).iter().collect();
            }
        }
        everywhere.into_iter().for_each(|word| want(word, Need::Every));
        if let Assertion::Dependency { name, version: Some(_), .. } = &claim.assertion {
            want(&format!("/{name}@"), Need::Spare);
        }
        match &claim.assertion {
            Assertion::Name(name) => {
                let parts = spelling::other_parts(name);
                for name in parts.iter().chain([name]).filter(|name| names::at_home(name, files).is_none()) {
                    let is_placed = name.sort != Sort::Flag
                        && (matches!(name.home, Home::In(_) | Home::Of(_)) || !name.is_there || name.lines.is_some());
                    let is_whole_route = matches!(name.sort, Sort::Route | Sort::Port) && !parts.contains(name);
                    want(&spelling::word(name), if is_placed || is_whole_route { Need::Every } else { Need::First });
                    spelling::spellings(name).iter().for_each(|word| want(word, Need::Spare));
                    spelling::family(name).into_iter().for_each(|start| want(start, Need::Spare));
                    if let Home::Of(owner) = &name.home
                        && is_placed
                    {
                        want(source::last_part(owner), Need::Every);
                    }
                }
            }
            Assertion::Tag { name } => want(name.trim_start_matches('v'), Need::First),
            Assertion::Value { name, .. } => want(source::last_part(name), Need::Every),
            Assertion::Dependency { is_vague: true, version: Some(_), name, .. } if Product::called(name).is_none() => {
            }
            Assertion::Dependency { name, .. } if packages::declared(name, files).is_empty() => want(name, Need::First),
            Assertion::Script { name, .. } if !files.manifests().iter().any(|it| it.scripts.contains(name)) => {
                want(&format!("\"{name}\":"), Need::First);
            }
            Assertion::File { path, state: FileState::Exists | FileState::Written | FileState::HasLines(_) }
                if (claim.stance >= Stance::Presumed || paths::extension(path).is_some())
                    && files.locate(path).is_ok_and(|it| it.paths.is_empty()) =>
            {
                want(super::files::word(path), Need::First);
            }
            _ => {}
        }
    }
    wanted.remove("");
    wanted
}
