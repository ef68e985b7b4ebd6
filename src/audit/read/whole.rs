//! Weighs each claim against the rest of its note, and drops repeats.

use std::collections::{HashMap, HashSet};

use crate::audit::claim::{Assertion, BranchState, Claim, FileState, Home, Name, Sort, Stance, Tree};
use crate::audit::rivals::Product;
use crate::audit::{Kind, likeness, paths, source};

/// How many lines below a place in a file the note may still be telling what is there.
const LINES_BELOW: usize = 8;
/// How many claims beside and below a file are looked at, which keeps the work linear.
const MOST_NEAR: usize = 40;

fn base(claim: &Claim) -> &str {
    paths::basename(&claim.subject)
}

/// The symbol that a claim names, if it has words enough to be found in one place.
fn symbol(claim: &Claim) -> Option<String> {
    named(claim, false)
}

fn named(claim: &Claim, is_any: bool) -> Option<String> {
    let Assertion::Name(name) = &claim.assertion else { return None };
    let word = source::last_part(&name.text);
    let is_telling = (likeness::parts(word).len() > 1 || word.contains('_'))
        && matches!(name.sort, Sort::Symbol | Sort::Variable | Sort::Flag);
    (is_telling && name.is_there && (claim.stance >= Stance::Presumed || is_any)).then(|| word.to_owned())
}

/// Gives each place in a file, and each file that has a line to itself, the symbols of its line, or else those that follow.
fn furnish_files(claims: &mut [Claim]) {
    let is_file = |claim: &Claim| claim.assertion.kind() == Kind::File;
    let has_lines = |claim: &Claim| matches!(claim.assertion, Assertion::File { state: FileState::HasLines(_), .. });
    for at in (0..claims.len()).filter(|at| is_file(&claims[*at])).collect::<Vec<_>>() {
        let (place, start) = (&claims[at], claims.partition_point(|it| it.line < claims[at].line));
        let near = &claims[start..claims.len().min(start + MOST_NEAR)];
        let (beside, below) = near.split_at(near.partition_point(|it| it.line == place.line));
        let is_alone = beside.iter().all(|it| it.assertion.kind() != Kind::Symbol);
        let is_under = |claim: &Claim| match &claim.assertion {
            Assertion::Name(Name { home: Home::Beside(file), .. }) if claim.group != place.group => {
                *file == place.subject
            }
            _ => claim.group == place.group && (has_lines(place) || place.rule == "file-label"),
        };
        let below = below.iter().take_while(|it| {
            is_alone && (place.is_topic || has_lines(place)) && it.line <= place.line + LINES_BELOW && !is_file(it)
        });
        let is_rival = |it: &Claim| (has_lines(it) || is_file(it) && !has_lines(place)) && base(it) != base(place);
        let is_nearest = |claim: &&Claim| matches!(&claim.assertion, Assertion::Name(Name { home: Home::Beside(file) | Home::In(file), .. }) if *file == place.subject);
        if beside.iter().any(is_rival) {
            (claims[at].symbols, claims[at].is_topic) =
                (beside.iter().filter(is_nearest).filter_map(symbol).collect(), false);
        } else {
            let symbols =
                beside.iter().chain(below.filter(|it| is_under(it))).filter_map(|it| named(it, has_lines(place)));
            let symbols = place.symbols.iter().cloned().chain(symbols).collect();
            let end = start + if has_lines(place) { beside.len() } else { 0 };
            claims[at].symbols = symbols;
            // The place answers for its lines.
            for claim in claims[start..end].iter_mut().filter(|it| symbol(it).is_some()) {
                if let Assertion::Name(name) = &mut claim.assertion {
                    name.lines = None;
                }
            }
        }
    }
}

/// Gives a type that is the only one on a line with no file the other symbols of that line.
fn furnish_types(claims: &mut [Claim]) {
    for line in claims.chunk_by_mut(|one, other| one.line == other.line) {
        let is_type = |word: &String| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let (types, others): (Vec<_>, Vec<_>) = line.iter().take(MOST_NEAR).filter_map(symbol).partition(is_type);
        if let [only] = &types[..]
            && line.iter().all(|it| it.assertion.kind() != Kind::File)
            && let Some(claim) = line.iter_mut().find(|it| it.subject == *only)
        {
            claim.symbols = others;
        }
    }
}

/// Under a heading such as "Current branches", each of several is only said to exist.
fn list_branches(claims: &mut [Claim]) {
    let mut lists = HashMap::<_, HashSet<_>>::new();
    for claim in claims.iter().filter(is_current) {
        lists.entry(claim.group).or_default().insert(claim.subject.clone());
    }
    for claim in claims.iter_mut().filter(|it| it.rule == "current-branch" && lists[&it.group].len() > 1) {
        claim.assertion = Assertion::Branch { name: claim.subject.clone(), state: BranchState::Exists };
        (claim.stance, claim.softened_by) = (claim.stance.min(Stance::Implied), "several-branches".into());
    }
}

/// A line that names two rivals compares them, and the rest of the note may go on about either.
fn compare_products(claims: &mut [Claim]) {
    let product = |claim: &Claim| Product::called(claim.assertion.package()?);
    let mut compared = HashSet::new();
    for line in claims.chunk_by(|one, other| one.line == other.line) {
        let all: Vec<_> = line.iter().filter_map(product).take(MOST_NEAR).collect();
        compared.extend(all.iter().filter(|it| all.iter().any(|other| other.is_rival_of(**it))).map(|it| it.id()));
    }
    claims.iter_mut().for_each(|claim| claim.is_excused |= product(claim).is_some_and(|it| compared.contains(it.id())));
}

fn is_current(claim: &&Claim) -> bool {
    matches!(claim.assertion, Assertion::Branch { state: BranchState::Current, .. })
}

pub fn reconcile(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.sort_by_key(|claim| claim.line);
    furnish_files(&mut claims);
    furnish_types(&mut claims);
    compare_products(&mut claims);
    list_branches(&mut claims);
    let key = |claim: &Claim| base(claim).to_owned();
    let firm = || claims.iter().filter(|claim| claim.stance >= Stance::Implied);
    let is_excused = |claim: &&Claim| {
        claim.assertion.is_absence()
            || claim.stance == Stance::Planned && claim.assertion.is_presence() && claim.rule != "package-like"
            || claim.stance != Stance::Presumed
                && matches!(&*claim.softened_by, "succession" | "removal" | "denial" | "undone" | "remark")
    };
    let excused: HashSet<_> = claims.iter().filter(is_excused).map(key).collect();

    let branches = firm().filter(is_current).map(key).collect::<HashSet<_>>().len();
    let pending: HashSet<_> = firm().filter(|it| it.assertion.is_pending()).map(|it| it.assertion.kind()).collect();
    let passing: HashSet<_> =
        firm().filter_map(|claim| claim.assertion.run().filter(|run| run.succeeded).map(|run| run.task)).collect();
    for claim in &mut claims {
        let (limit, rule) = match &claim.assertion {
            Assertion::Commit { .. } => continue,
            said if said.is_presence() && claim.stance < Stance::Stated && excused.contains(&key(claim)) => {
                claim.is_excused = true;
                continue;
            }
            said if said.is_presence() && excused.contains(&key(claim)) && claim.rule != "written" => {
                (Stance::Implied, "excused-elsewhere")
            }
            Assertion::Branch { state: BranchState::Current, .. } if branches > 1 => {
                (Stance::Implied, "several-branches")
            }
            said @ (Assertion::Pushed { pushed: true, .. } | Assertion::Clean(Tree::Committed))
                if pending.contains(&said.kind()) =>
            {
                (Stance::Passing, "in-part")
            }
            // A failure that the note goes on to call mended is history.
            Assertion::Command(run)
                if !run.succeeded && claim.stance < Stance::Stated && passing.contains(&run.task) =>
            {
                (Stance::Passing, "mended")
            }
            _ => continue,
        };
        if limit < claim.stance {
            (claim.stance, claim.softened_by) = (limit, rule.into());
        }
    }
    // A repeat stays only if it is said outright. A load finds a claim's earlier finding by its kind, line and subject.
    claims.sort_by_key(|claim| (claim.rule == "mentioned", std::cmp::Reverse(claim.stance), claim.line));
    let (mut said, mut keys, mut names) = (HashSet::new(), HashSet::new(), HashSet::new());
    claims.retain(|claim| {
        (names.insert((claim.assertion.facet(), key(claim))) || claim.rule != "mentioned")
            && (said.insert((claim.assertion.clone(), claim.symbols.clone())) || claim.stance == Stance::Stated)
            && keys.insert((claim.assertion.kind(), claim.line, claim.subject.clone()))
    });
    claims.sort_by_key(|claim| claim.line);
    claims
}
