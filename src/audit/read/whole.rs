//! Weighs each claim against the rest of its note, and drops repeats.

use std::collections::{HashMap, HashSet};

use crate::audit::claim::{Assertion, BranchState, Claim, Stance, Tree};
use crate::audit::paths;
use crate::audit::rivals::Product;

/// How many products of one line are compared, which keeps the work linear.
const MOST_COMPARED: usize = 40;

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
        let all: Vec<_> = line.iter().filter_map(product).take(MOST_COMPARED).collect();
        compared.extend(all.iter().filter(|it| all.iter().any(|other| other.is_rival_of(**it))).map(|it| it.id()));
    }
    claims.iter_mut().for_each(|claim| claim.is_excused |= product(claim).is_some_and(|it| compared.contains(it.id())));
}

fn is_current(claim: &&Claim) -> bool {
    matches!(claim.assertion, Assertion::Branch { state: BranchState::Current, .. })
}

pub fn reconcile(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.sort_by_key(|claim| claim.line);
    super::beside::furnish(&mut claims);
    compare_products(&mut claims);
    list_branches(&mut claims);
    let key = |claim: &Claim| paths::basename(&claim.subject).to_owned();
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
            && (said.insert((claim.assertion.clone(), claim.beside.symbols.clone())) || claim.stance == Stance::Stated)
            && keys.insert((claim.assertion.kind(), claim.line, claim.subject.clone()))
    });
    claims.sort_by_key(|claim| claim.line);
    claims
}
