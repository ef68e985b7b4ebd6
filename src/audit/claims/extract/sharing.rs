//! Reads what a sentence says of work being committed, pushed or merged.

use super::cues::*;
use super::history::commit_force;
use super::sentence::Sentence;
use crate::audit::claims::{Assertion, Claim, Force, Revision, Tree};

/// Words that show a sentence to be about git.
const GIT: Cues = REMOTE | REF | HASH | BRANCH | COMMIT | COMMITTED | TREE;

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for at in s.all().filter(|at| s.is_predicate(*at) && s.tokens[*at].force < Force::Named) {
        let is_on_remote = (s.is(at, REMOTE) || s.text(at).starts_with("origin/"))
            && s.reach_back(at, ON | IN, ARTICLE)
                .is_some_and(|on| s.is(s.before(on, FILLER | NOT | RUNNING), BE) || s.is_cjk(on))
            && !s.has(s.clause(at), PUSH | MERGE | AHEAD | PATH | DEPLOY | REVIEW);
        // "`fix/a` is in main", and "main has `fix/a`"
        let holder = s.reach_back(at, IN | ON | HOLD, ARTICLE | BRANCH).filter(|_| s.is(at, REF));
        let other = holder.and_then(|link| s.reach_back(link, REF, LIGHT | NOT | BRANCH).map(|other| (link, other)));
        let found = match () {
            _ if let Some((link, other)) = other => {
                let (what, into) = if s.is(link, HOLD) { (at, other) } else { (other, at) };
                if !s.is(into, TRUNK) || !s.is(link, HOLD | IN) || s.text(link) == "at" {
                    continue;
                }
                let (what, into) = (Revision::Branch(s.text(what).into()), Some(s.text(into).into()));
                vec![(Assertion::Merged { what, into, merged: s.affirms(link) }, Force::Implied)]
            }
            _ if s.is(at, PUSH) || is_on_remote => pushed(s, at),
            _ if s.is(at, MERGE) => merged(s, at),
            _ if s.is(at, AHEAD | SYNCED) => ahead(s, at).into_iter().collect(),
            _ if s.is(at, CLEAN | STATUS | WORK | FILE) => tree(s, at).into_iter().collect(),
            _ => continue,
        };
        // "Tests were run and everything was clean" is no claim about now, but "it was pushed" is.
        let was = s.is(at, CLEAN | AHEAD | SYNCED | UN) && s.has(s.phrase(at), WAS);
        // "The fix is pushed, the rest is not"
        let is_contrasted = s.find(s.clause(at).end..s.tokens.len(), NOT).any(|not| {
            s.is(s.after(not, FILLER), STOP) && !s.is(not, NONE) && !s.is(not - 1, LINK) && s.clause(not).start < not
        });
        let is_partial = s.has(s.all(), EXCEPT) || is_contrasted && s.is(at, PUSH | REMOTE | CLEAN | STATUS);
        // "It gets merged on Friday", "the merged PRs"
        let is_described = matches!(s.text(s.before(at, 0)), "gets" | "get")
            || s.is(at, MERGE) && s.reach(at, REVIEW, BASE).is_some() && s.has(s.clause(at).start..at, ARTICLE);
        let floor = match () {
            _ if was || is_partial || is_described => Force::Possible,
            _ if !s.is(at, MERGE) && s.moves_on(at) => Force::Implied,
            // Words that were not understood may change what a statement is about.
            _ if s.find(s.clause(at), WORD).count() > 2 => Force::Implied,
            _ => Force::Stated,
        };
        let mut range = s.clause(at);
        if range.len() == 1 && s.answer(at).is_some() {
            range.end = (at + 3).min(s.tokens.len());
        }
        for (assertion, force) in found {
            let subject = match &assertion {
                Assertion::Pushed { what: Revision::Branch(name) | Revision::Commit(name), .. }
                | Assertion::Merged { what: Revision::Branch(name) | Revision::Commit(name), .. }
                    if !s.wording(range.clone()).contains(name) =>
                {
                    format!("{name}: {}", s.wording(range.clone()))
                }
                _ => s.wording(range.clone()),
            };
            claims.push(s.claim(at, subject, s.force(at).max(force).max(floor), assertion));
        }
    }
}

/// The branch or remote that follows "to" or "into".
fn target(s: &Sentence, at: usize) -> Option<usize> {
    let clause = s.clause(at);
    let links = s
        .find(at..clause.end, TO | ON | IN | OF)
        .chain(Some(at).filter(|at| s.is_cjk(*at) && !s.has(*at..clause.end, TO)));
    let name = links.filter_map(|link| s.reach(link, REF | REMOTE, ARTICLE | BRANCH | FILLER)).next();
    name.map(|name| if s.is(name, REMOTE) { s.reach(name, REF, OR | INNER).unwrap_or(name) } else { name })
}

/// The commits and branches that the word at `at` is said of, each with how firmly it is named.
fn subjects(s: &Sentence, at: usize, target: Option<usize>) -> Vec<(Revision, Force)> {
    let is_subject = |name: &usize| {
        Some(*name) != target
            && *name != at
            && {
                let link = s.before(*name, ARTICLE | BRANCH);
                !s.is(link, FROM | OF) || s.is(s.before(link, 0), WORK | COMMIT | ALL)
            }
            && (s.is(*name, REF) || commit_force(s, *name) <= Force::Loose)
    };
    let clause = s.clause(at);
    let mut names: Vec<_> = s.find(clause.clone(), HASH | REF).filter(is_subject).collect();
    if names.is_empty() && s.is_tag(at) {
        let earlier = s.find(0..clause.start, HASH | REF).rfind(is_subject);
        names.extend(earlier.filter(|name| !s.is(s.before(*name, ARTICLE | BRANCH), TO) || !s.has(0..*name, MERGE)));
    }
    // "Merged as 3fa91c2" names the result.
    if names.iter().any(|name| s.is(*name, REF)) && s.is(at, MERGE) {
        names.retain(|name| s.is(*name, REF));
    }
    let lists = s.lists(HASH | REF).into_iter().filter(|list| list.iter().any(|name| names.contains(name)));
    let revision = |name: usize| match s.is(name, REF) {
        true => (Revision::Branch(s.text(name).into()), s.tokens[name].force),
        false => (Revision::Commit(s.text(name).into()), commit_force(s, name).max(s.tokens[name].force)),
    };
    lists.flatten().filter(is_subject).map(revision).collect()
}

/// How firmly a word with no named subject speaks of the whole branch. `None` if it is not about git at all.
fn breadth(s: &Sentence, at: usize) -> Option<Force> {
    let phrase = s.phrase(at);
    let files = if s.has(phrase.clone(), ALL) { 0 } else { FILE };
    let is_unknown = |at: usize| {
        s.is(at, WORD | PATH | IDENT | CHECK | SYMBOL | SETTING | files | VERSION | PACKAGE) && count(s, at).is_none()
            || s.tokens[at].cues == BASE
    };
    let (has_subject, has_object) = ((phrase.start..at).any(is_unknown), (at + 1..phrase.end).any(is_unknown));
    let is_git = s.find(s.all(), GIT).any(|word| word != at);
    match () {
        _ if s.has(phrase.clone(), REVIEW | DEPLOY) || s.has(s.all(), IMAGE | CONTAINER) => None,
        _ if has_object && !is_git => None,
        _ if has_object && !s.has(phrase, GIT) => Some(Force::Possible),
        _ if has_subject && !is_git && !s.has(s.phrase(at), CHANGE | WORK | NOT | NOW) => Some(Force::Possible),
        _ if has_subject || has_object => Some(Force::Implied),
        _ if s.has(0..s.phrase(at).start, WORD | PATH | REVIEW) && !s.has(s.phrase(at), ALL | NONE | BRANCH | WORK) => {
            Some(Force::Implied)
        }
        _ => Some(Force::Stated),
    }
}

fn pushed(s: &Sentence, at: usize) -> Vec<(Assertion, Force)> {
    let target = if s.is(at, PUSH) { target(s, at) } else { Some(at) };
    let to = target.filter(|name| s.is(*name, REF)).map(|name| s.text(name).to_owned());
    let pushed = s.affirms(at);
    let mut subjects = subjects(s, at, target);
    if s.has(s.all(), IMAGE)
        || s.has(s.clause(at), VERSION)
        || s.text(at).starts_with("to ") && !s.has(s.phrase(at), NONE | NUMBER)
    {
        return Vec::new();
    }
    if subjects.is_empty() {
        // Work that is not committed is not pushed either, whatever the branch has.
        let is_uncommitted = !pushed && s.find(s.all(), COMMITTED).any(|word| s.is_predicate(word) && !s.affirms(word));
        // "Three commits are pushed" leaves room for a fourth.
        let is_counted = pushed && s.has(s.phrase(at).start..at, NUMBER) && !s.has(s.phrase(at), ALL | UN);
        // "Local only: no server" describes a product.
        let is_design = s.is(at, UN)
            && !s.text(at).contains("push")
            && s.has(s.all(), WORD)
            && !s.has(s.all(), GIT | WORK | ALL)
            && !s.has(0..at, BE | FILLER);
        let floor = match () {
            _ if is_uncommitted || is_design => Force::Possible,
            _ if is_counted => Force::Implied,
            _ => Force::Stated,
        };
        subjects.extend(breadth(s, at).map(|force| (Revision::Head, force.max(floor))));
    }
    let unpushed = s
        .find(s.phrase(at), COMMIT)
        .find_map(|word| count(s, s.before(word, FILLER | PUSH | CREATE)))
        .filter(|_| !pushed);
    let assertion = |what| match unpushed {
        Some(count) => Assertion::Ahead { what, of: None, count },
        None => Assertion::Pushed { what, to: to.clone(), pushed },
    };
    subjects.into_iter().map(|(what, force)| (assertion(what), force)).collect()
}

fn merged(s: &Sentence, at: usize) -> Vec<(Assertion, Force)> {
    let target = target(s, at).filter(|name| s.is(*name, REF));
    let into = target.filter(|name| !s.is_cjk(*name)).map(|name| s.text(name).to_owned());
    let mut subjects = subjects(s, at, target);
    let has_target =
        s.reach(at, TO, LIGHT | REF | BRANCH).is_some_and(|to| !s.is(s.after(to, ARTICLE), REF | BRANCH | TRUNK));
    let is_landed = s.text(at).eq_ignore_ascii_case("landed");
    if target.is_none() && (has_target || is_landed) {
        return Vec::new();
    }
    if subjects.is_empty()
        && !s.has(s.all(), REVIEW)
        && (target.is_some() || !s.has(s.phrase(at), NUMBER | ARTICLE) || s.has(s.phrase(at), WORK | BRANCH | COMMIT))
        && s.find(s.all(), REF).all(|name| s.is(name, TRUNK) || Some(name) == target)
    {
        // Other work than this branch's may be meant.
        let breadth = breadth(s, at).filter(|force| *force == Force::Stated || target.is_some());
        subjects.extend(breadth.map(|force| (Revision::Head, force)));
    }
    let has_trunk = s.is(s.before(at, FILLER), TRUNK);
    let assertion = |what: Revision| {
        // "Merged main" brings it into this branch, and main moves on.
        let is_catching_up = matches!(&what, Revision::Branch(name) if ["main", "master", "develop"].iter().any(|trunk| name.ends_with(trunk)));
        let is_result = matches!(what, Revision::Commit(_)) && target.is_none();
        let floor = if (is_catching_up || has_trunk) && target.is_none() || is_result {
            Force::Possible
        } else {
            Force::Stated
        };
        (Assertion::Merged { what, into: into.clone(), merged: s.affirms(at) }, floor)
    };
    subjects
        .into_iter()
        .map(|(what, force)| (assertion(what), force))
        .map(|((said, floor), force)| (said, force.max(floor)))
        .collect()
}

fn count(s: &Sentence, at: usize) -> Option<usize> {
    s.text(at).parse().ok().or(Some(1).filter(|_| s.text(at) == "一个"))
}

fn ahead(s: &Sentence, at: usize) -> Option<(Assertion, Force)> {
    let clause = s.clause(at);
    let other = s.reach(at, REF | REMOTE, OF | ARTICLE | TO | BRANCH);
    let other = other.or_else(|| {
        s.reach_back(at, REF | REMOTE, FILLER | BE | NOT | BRANCH)
            .filter(|name| s.is_cjk(at) && s.is(s.before(*name, 0), AND))
    });
    let other = other.or(s.find(clause.clone(), REMOTE).next());
    if other.is_none() && (s.is(at, SYNCED) || !s.has(clause.clone(), COMMIT) && !s.has(s.all(), GIT))
        || s.has(clause.clone(), PATH | IDENT)
    {
        return None;
    }
    // "The cache is in sync with the remote"
    let is_other =
        s.is(at, SYNCED) && s.has(s.phrase(at).start..at, WORD) && !s.has(s.phrase(at).start..at, GIT | WORK | ALL);
    let (what, force) = subjects(s, at, other)
        .into_iter()
        .next()
        .unwrap_or((Revision::Head, if is_other { Force::Possible } else { Force::Stated }));
    let of = other.filter(|name| s.is(*name, REF)).map(|name| s.text(name).to_owned());
    let is_remote = of.as_ref().is_none_or(|of| of.contains('/'));
    let number = clause.clone().find_map(|word| count(s, word).filter(|_| !s.is(s.before(word, 0), ABOUT)));
    let assertion = match number {
        Some(count) if s.is(at, AHEAD) => Assertion::Ahead { what, of, count },
        // Being up to date with main means having its commits, which is not asked here.
        _ if !is_remote || s.is(at, SYNCED) && !s.affirms(at) => return None,
        _ if s.is(at, SYNCED) && of.as_ref().is_some_and(|of| of.ends_with("/main") || of.ends_with("/master")) => {
            return Some((Assertion::Pushed { what, to: of, pushed: true }, force.max(Force::Implied)));
        }
        _ => Assertion::Pushed { what, to: of, pushed: s.is(at, SYNCED) == s.affirms(at) },
    };
    Some((assertion, force))
}

fn tree(s: &Sentence, at: usize) -> Option<(Assertion, Force)> {
    let phrase = s.phrase(at);
    let affirms = s.affirms(at);
    let named = s.reach_back(at, TREE, LIGHT | LINK | IN | NOT | CURRENT | TICK | OPEN | INNER).or(s.reach(
        at,
        TREE,
        FILLER | INNER,
    ));
    if s.is(at, CLEAN) {
        let is_beside_git =
            s.has(s.all(), REF | BRANCH | PUSH | COMMITTED | HEAD) || s.text(0).eq_ignore_ascii_case("git");
        let is_bare =
            s.is_tag(at) && is_beside_git && !s.has(s.all(), CHECK | COMMAND | PATH) && !s.has(phrase, WORD | MERGE)
                || s.is(s.before(at, BE | NOW), BRANCH | REF);
        let is_verb = (s.is(at + 1, ARTICLE | WORD) || s.text(at + 1) == "of") && !s.is_cjk(at);
        // "The docs repo" may be another one.
        let is_another = named.is_some_and(|tree| s.is(s.before(tree, INNER), WORD | CODE | BORROWED));
        let force = if is_another { Force::Implied } else { Force::Stated };
        return ((named.is_some() || is_bare) && !is_verb)
            .then_some((Assertion::Clean(if affirms { Tree::Clean } else { Tree::Dirty }), force));
    }
    if !s.is(at, STATUS) {
        // "No modified or untracked files"
        if s.is(at, FILE) {
            let none = s
                .reach_back(at, NONE, CHANGE | TRACKED | STAGED | OR)
                .filter(|none| s.has(*none..at, CHANGE) && s.is(at + 1, BREAK));
            return none.map(|_| (Assertion::Clean(Tree::Committed), Force::Implied));
        }
        // "The working tree has no changes"
        let is_of_tree = s.reach_back(at, TREE, LIGHT | LINK | NOT | HOLD).is_some_and(|tree| tree + 1 < at)
            && s.is(at + 1, BREAK)
            && s.is(at, CHANGE);
        return is_of_tree
            .then_some((Assertion::Clean(if affirms { Tree::Dirty } else { Tree::Clean }), Force::Stated));
    }
    let is_noun = s.is(at, COMMIT)
        && (!s.has(phrase.start..(at + 2).min(phrase.end), DONE | NOT) && !s.is_done()
            || s.is(s.before(at, 0), NUMBER | INNER)
            || s.has(phrase.clone(), PUSH))
        || s.text(at).starts_with("to ") && !s.has(phrase.clone(), NONE);
    if is_noun
        || !s.is(at, COMMITTED)
        || s.has(s.all(), PATH) && !s.has(phrase.clone(), ALL | NONE)
        || s.has(phrase.clone(), PATH)
    {
        return None;
    }
    let is_whole = s.has(phrase.clone(), ALL | NONE) || s.is(at, UN) || s.answer(at).is_some();
    let force = match breadth(s, at)? {
        Force::Stated if is_whole => Force::Stated,
        Force::Stated if !s.has(s.all(), HASH) => Force::Implied,
        force if !affirms || is_whole && !s.has(at..phrase.end, WORD) => force.max(Force::Implied),
        _ => return None,
    };
    // "No secrets are committed" is about something else.
    let is_other = s.has(phrase.clone(), NONE) && !s.is(at, UN) && s.has(phrase, WORD | SETTING);
    let said = if !affirms {
        Tree::Dirty
    } else if s.text(at).ends_with("commit") && s.is(at, UN) {
        Tree::Clean
    } else {
        Tree::Committed
    };
    (!is_other).then_some((Assertion::Clean(said), force))
}
