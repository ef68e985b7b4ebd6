//! Reads what a sentence says of the commits and branches that it names.

use super::cues::*;
use super::files::Words;
use super::mood::Mood;
use super::passages::Form;
use super::sentence::Sentence;
use super::shapes;
use crate::audit::claims::{Assertion, BranchState, Claim, Force, Place, Revision};
use crate::text::among;

/// Words for a branch of the code, not of the history.
const CODE_BRANCHES: &str = "if else elif match case default catch except error Err Ok None Some true false null try";

/// Marks the tokens that their neighbours show to be branches.
pub fn mark_branches(s: &mut Sentence) {
    for at in s.all() {
        let text = s.text(at);
        let is_shaped = s.is(at, CODE) || text.contains(['/', '-', '_']);
        let is_candidate = s.is(at, WORD | IDENT | PATH | TRUNK | CODE)
            && !s.is(at, REMOTE | HEAD | HASH | KEY | SYMBOL)
            && !s.is_cjk(at);
        let is_file =
            s.is(at, PATH) && text.rsplit('/').next().is_some_and(|base| base.contains('.')) && !s.is(at, VAGUE);
        // The name is only a part of a code span such as `isinstance(v, str)`.
        let is_part = s.tokens[at].end - s.tokens[at].start > text.len() + 2;
        if !is_candidate
            || is_part
            || is_file
            || shapes::has_host(text)
            || !shapes::is_ref(text)
            || among(CODE_BRANCHES, text)
        {
            continue;
        }
        let label = s.reach_back(at, BRANCH, LINK | BE | NOW | QUOTE | OPEN | RUNNING | MERGE | DELETE | PUSH);
        let is_alone = s.is(at + 1, BREAK | QUOTE | IN);
        let is_labelled = label.is_some_and(|label| {
            is_shaped && !s.has(label..at, BE)
                || s.is(at, CODE | TRUNK)
                || text.contains('/')
                || is_alone && (s.is(at - 1, COLON) || label + 1 == at && s.is(s.before(label, 0), ON))
        });
        let is_titled = (is_shaped || s.is(at, TRUNK))
            && s.is(at + 1, BRANCH)
            && !(s.is(at + 2, COLON) && s.is(at + 3, TRUNK | CODE | REF))
            && (s.is(at, CODE | TRUNK) || text.contains('/') || s.is_cjk(at + 1));
        let opener = s.before(at, ARTICLE & !FILLER);
        let is_listed =
            s.is(opener, COMMA | AND) && s.is(s.before(at, COMMA | AND), REF) && is_shaped && !s.is(at, PATH);
        let is_trunk = s.is(at, TRUNK)
            && (s.is(at, CODE)
                && !s.is(at + 1, SYMBOL)
                && s.has(s.all(), PUSH | MERGE | HASH | AHEAD | SYNCED | COMMIT | BRANCH | ON | CURRENT)
                || !s.is(at + 1, WORD | SYMBOL | FILE | PATH | CHECK | WORK)
                    && (s.is(opener, PREPOSITION | MERGE | PUSH | AHEAD | REMOTE | OR)
                        || s.is(at + 1, BE | IN | FILLER | NOW | HOLD)));
        let is_argument = s
            .is(opener, BREAK | COLON | TO | ON | FROM | PUSH | MERGE | AHEAD | REMOTE | BRANCH | REF | FILLER)
            || s.is(opener, OF) && s.has(s.clause(at), AHEAD | SYNCED);
        let is_moved = s.has(s.clause(at), PUSH | AHEAD)
            || s.has(s.clause(at), MERGE) && (text.contains('-') || s.has(s.clause(at), TRUNK | REF));
        let is_shared = s.is(at, CODE)
            && (s.is(at, VAGUE) || text.contains('-') && !s.is(at, PATH | COMMAND))
            && is_argument
            && is_moved;
        if is_labelled
            || is_titled
            || is_listed
            || is_trunk
            || is_shared && !s.has(s.all(), IMAGE) && s.text(opener) != "at"
        {
            // "The `retry` branch" may be one of the code.
            let is_sure = is_labelled
                && (is_shaped || !s.is(at + 1, AND))
                && (s.is(at, CODE) || !s.is(at - 1, DASH) || at <= 3)
                || s.is(at, TRUNK) && !is_labelled
                || s.is(at, REF)
                || s.is(at, CODE) && text.contains(['/', '-']) && !(is_titled && s.is(at + 2, OF | IN))
                || s.has(s.clause(at), ON | PUSH | MERGE | COMMIT | CURRENT) && !(is_labelled && s.is(at - 1, DASH))
                || is_titled && s.has(s.clause(at), CREATE | DELETE | IN);
            s.tokens[at].cues = s.tokens[at].cues & (CODE | TRUNK) | if is_sure { REF } else { REF | VAGUE };
        }
    }
}

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for list in s.lists(HASH) {
        claims.extend(list.iter().filter_map(|&at| commit(s, at, &list)));
    }
    for list in s.lists(REF) {
        let words = Words::around(s, &list);
        claims.extend(list.iter().filter_map(|&at| branch(s, at, list.len() == 1, &words)));
    }
}

/// How firmly the words around an id present it as a commit of this repository.
pub fn commit_force(s: &Sentence, at: usize) -> Force {
    let first = s.find(0..at + 1, HASH).rfind(|id| !s.is(s.before(*id, COMMA | AND), HASH)).unwrap_or(at);
    let near =
        s.reach_back(first, COMMIT | COMMITTED | PUSH | MERGE | REF, LINK | LIGHT | IN | OPEN | TO | OTHER_ID | ON);
    let is_called = near.is_some() || s.is(at + 1, COMMIT);
    let around = first.saturating_sub(3).max(s.clause(first.saturating_sub(1)).start)..(at + 2).min(s.clause(at).end);
    let is_other = s.has(around, OTHER_ID | IMAGE | CONTAINER | SETTING | BUILD);
    let is_usual = matches!(s.text(at).len(), 7 | 40);
    let is_in_git = s.has(s.all(), COMMIT | COMMITTED | PUSH | MERGE | BRANCH)
        || s.is(s.before(first, 0), IN) && s.has(s.clause(at), WRITE | DELETE);
    // "The model revision", or "correlation 3fa91c2": a word that is not known says what kind of id it is.
    let previous = s.before(if s.text(first.saturating_sub(1)) == "is" { first - 1 } else { first }, 0);
    let is_unknown = match near {
        Some(label) => {
            ["head", "rev", "revision"].contains(&s.text(label)) && s.is(s.before(label, 0), WORD | OTHER_ID)
        }
        None => {
            !is_in_git
                && s.text(at).len() == 7
                && s.is(previous, WORD)
                && s.text(previous).chars().all(|c| c.is_ascii_alphabetic())
        }
    };
    let floor = match () {
        _ if !is_called && (is_other || s.is(at, VAGUE) || s.text(at).len() > 12 && !is_usual) => Force::Possible,
        _ if (s.find(s.all(), REWRITE).any(|word| !s.is(word, BORROWED))
            || s.find(s.clause(at), DELETE).any(|word| word < at || !s.is(word + 1, ARTICLE | WORD)))
            && !s.has(s.all(), PATH | IDENT)
            && !s.is(s.before(first, COMMIT), TO | IN) =>
        {
            Force::Loose
        }
        _ if s.has(s.all(), ELSEWHERE) && s.has(s.all(), TREE)
            || s.find(s.clause(at), BORROWED).any(|word| !s.is(word, REWRITE)) =>
        {
            Force::Loose
        }
        _ if s.has(s.clause(at), EXIST) && s.has(s.clause(at), NOT | UN) => Force::Named,
        _ if is_unknown || s.has(s.clause(at), BORROWED) => Force::Implied,
        _ if is_called || is_in_git || s.text(at).len() == 7 => Force::Stated,
        _ if s.is(s.before(first, 0), STOP | OPEN) && s.is(at, CODE) => Force::Implied,
        _ => Force::Possible,
    };
    // "Revert 3fa91c2" is no claim, but takes the commit to be there.
    let said = s.tokens[at].force;
    let is_presupposed = s.mood != Mood::Void
        && s.passage.form != Form::Code
        && !s.has(s.all(), DOUBT | HEARSAY | EXAMPLE | ELSEWHERE | EXIST);
    floor.max(if said >= Force::Possible && is_presupposed { Force::Implied } else { said })
}

fn commit(s: &Sentence, at: usize, list: &[usize]) -> Option<Claim> {
    let id = s.text(at);
    let force = commit_force(s, at);
    let link =
        s.reach(list[list.len() - 1], ON | IN | TO, LIGHT | NOT | COMMITTED).filter(|link| s.text(*link) != "as");
    let after = link.and_then(|link| s.reach(link, REF, ARTICLE | BRANCH));
    let before = s
        .reach_back(list[0], REF, IN | LIGHT | COMMIT | COLON | BRANCH | INNER)
        .filter(|name| !s.has(s.clause(*name).start..*name, FROM | MERGE));
    let is_head =
        s.reach_back(at, HEAD, LINK | LIGHT | IN | COMMIT | OPEN | WORD | TO).is_some_and(|head| at - head <= 4)
            || s.reach(at, HEAD, BE | OPEN | ARTICLE | CURRENT).is_some();
    let place = match after.or(before) {
        _ if s.tokens[at].force > force => Place::Anywhere,
        Some(name) if s.has(s.clause(at), NOT) => {
            let assertion =
                Assertion::Merged { what: Revision::Commit(id.into()), into: Some(s.text(name).into()), merged: false };
            return Some(s.claim(at, s.wording(s.clause(at)), force, assertion));
        }
        Some(name) => Place::On(s.text(name).into()),
        None if is_head && !s.has(s.clause(at), WAS | REMOTE) && s.find(s.all(), REF).count() <= 1 => Place::Head,
        None => Place::Anywhere,
    };
    let rest = &s.passage.text[s.tokens[0].start..s.tokens[s.tokens.len() - 1].end];
    let wording = crate::text::prefix(rest, 240).to_owned();
    Some(s.claim(at, id, force, Assertion::Commit { id: id.into(), place, wording }))
}

fn branch(s: &Sentence, at: usize, is_alone: bool, words: &Words) -> Option<Claim> {
    let name = s.text(at);
    let clause = s.clause(at);
    let lead = s.phrase(s.before(at, COLON).min(at)).start..at;
    let is_called = s.has(clause.clone(), BRANCH);
    let gone = words.whole(s, DELETE).or(words
        .said
        .iter()
        .copied()
        .find(|word| s.is(*word, DELETE) && s.is(word + 1, BREAK | FILLER)));
    let unmade = words.whole(s, EXIST | CREATE | NONE).filter(|word| s.is(*word, NONE) || !s.affirms(*word));
    // "Rebased on `main`" and "work on `main`" do not say where the checkout is.
    const DEEDS: Cues = WRITE | REWRITE | MERGE | PUSH | STATUS | DEPLOY | PUBLISH | RUNNING | PASS | WAS;
    const TOPICS: Cues = WORD | NAME | MANY | WORK | COMMIT | CHECK | REVIEW | ERRORS | REMOTE | ALL;
    let is_plain = !s.has(lead.clone(), DEEDS | TOPICS | FROM | OF | NOT);
    let is_opening = !s.has(0..lead.start, NAME | REVIEW | MERGE | PUSH)
        && (s.passage.form != Form::Row || s.is(at.saturating_sub(1), DASH) || s.is(0, CURRENT));
    let is_label = s.reach_back(at, BRANCH, LINK).is_some_and(|label| label + 1 < at);
    let is_on = s
        .find(lead.clone(), ON | CURRENT)
        .any(|word| s.is(word, ON) || !s.is(word, NOW | FILLER) || s.is(word + 1, BRANCH))
        || s.is_cjk(s.before(at, BRANCH)) && s.has(lead.clone(), IN) && s.is(s.after(at, BRANCH | INNER), BREAK);
    let is_current =
        is_plain && is_opening && (is_label || is_on) && (lead.start == 0 || is_label || s.has(lead, CURRENT | BRANCH))
            || s.reach(at, CURRENT, BE | ARTICLE | OPEN | BRANCH)
                .is_some_and(|word| !s.is(word, FILLER | NOW) && s.is(s.after(word, BRANCH), BREAK));
    // With no subject, "on `main`" may set the scene for what follows, or say where the last thing named is.
    let is_bare =
        !is_label && !s.has(0..at, CURRENT) && !s.is_cjk(s.before(at, 0)) && s.has(at..s.tokens.len(), WORD | PASS);
    let is_setting = is_bare && s.is(0, ON) && s.is(s.after(at, BRANCH | COMMA), ARTICLE);
    // Under a heading such as "Hosting", "Branch: main" is a setting.
    let is_configured = s.mood == Mood::Unknown && s.is(at, TRUNK) && !s.has(0..at, CURRENT | ON);
    let is_aside = is_bare && s.tokens[0].start > 0 || s.moves_on(at) || is_configured;
    let (state, force) = match (gone, unmade) {
        (Some(word), _) if s.affirms(word) && !s.has(s.all(), REMOTE) => (BranchState::Absent, s.force(word)),
        (_, Some(word)) if !s.has(s.all(), REMOTE) => (BranchState::Absent, s.force(word)),
        _ if is_current && is_alone && !name.starts_with("origin/") && !is_setting => match is_aside {
            true => (BranchState::Home, Force::Stated),
            false => (BranchState::Current, if s.is(at, VAGUE) { Force::Implied } else { Force::Stated }),
        },
        // A claim of being pushed or merged speaks for its branches, and a merged one may be gone.
        _ if s.has(s.all(), MERGE | DELETE | MOVE) || s.has(clause.clone(), NOT) && !s.has(clause.clone(), PUSH) => {
            return None;
        }
        _ if s.is(at, TRUNK) && !is_called || name.starts_with("origin/") => return None,
        _ if s.is(at, VAGUE) => (BranchState::Exists, Force::Possible),
        _ if is_called || s.has(clause, ON | PUSH | CREATE) => (BranchState::Exists, Force::Stated),
        _ => (BranchState::Exists, Force::Implied),
    };
    // In a row that opens with something else, such as a repository, the branch is that thing's.
    let floor = match s.passage.form == Form::Row && s.has(0..at.saturating_sub(3), NAME | CODE | WORD) {
        true if s.is(0, CODE) && !s.is(0, HASH | REF) => Force::Loose,
        true => Force::Implied,
        false => Force::Stated,
    };
    Some(s.claim(at, name, s.tokens[at].force.max(force).max(floor), Assertion::Branch { name: name.into(), state }))
}
