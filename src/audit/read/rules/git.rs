//! Rules for what is said of commits, branches, tags and the state of the checkout.

use crate::audit::claim::Stance::*;
use crate::audit::claim::{Assertion, BranchState, Revision, Title, Tree, Whereabouts};
use crate::audit::read::cues::*;
use crate::audit::read::rule::{Effect::*, Rule, Span::*, Spot, rules};
use crate::audit::read::shapes;
use crate::audit::read::tokens::Token;

/// The commit at `spot`, with the words after it that may be its subject.
fn commit(spot: &Spot, place: Whereabouts) -> Option<Assertion> {
    let token = spot.token();
    let after = spot.text.get(token.start..)?.split_once(token.text)?.1;
    // A subject may stand in backticks on the next line.
    let after = after.strip_prefix("`\n`").unwrap_or(after).split('\n').next()?;
    let title = after.trim_start_matches([' ', '`', '-', '–', '—', ':', '|', '(', '"', '“']);
    let has_label = title.split(' ').next().is_some_and(|it| it.ends_with(':') && it.starts_with(char::is_lowercase));
    let is_set_off = has_label || after.trim_start_matches([' ', '`']).len() > title.len();
    let is_quoted = token.whole.contains(' ')
        || after[..after.len() - title.len()].trim_start_matches('`').ends_with(['"', '“', '`']);
    let title = title
        .split(['|', '"', '”', '`'])
        .next()
        .filter(|_| is_set_off || spot.at == 0 || token.whole.contains(' '))
        .unwrap_or_default();
    let place =
        spot.tokens.iter().find(|it| it.is(OUTSIDE)).map_or(place, |it| Whereabouts::Repository(it.text.into()));
    Some(Assertion::Commit { id: token.text.into(), place, title: Title { text: title.trim().into(), is_quoted } })
}

fn branch(spot: &Spot, state: BranchState) -> Option<Assertion> {
    // "Main branch" is no name.
    (shapes::is_ref(spot.token().text)
        && !(spot.token().is(TRUNK) && spot.token().text.starts_with(char::is_uppercase)))
    .then(|| Assertion::Branch { name: spot.token().text.into(), state })
}

fn tag(spot: &Spot) -> Option<Assertion> {
    Some(Assertion::Tag { name: spot.token().text.into() })
}

fn revision(token: Option<&Token>) -> Revision {
    match token {
        Some(token) if token.is(HASH) => Revision::Commit(token.text.into()),
        Some(token) if token.is(REF | TRUNK | CODE) && !token.is(HEAD) => Revision::Branch(token.text.into()),
        _ => Revision::Head,
    }
}

/// The revision that a match is about, and the branch that it is compared with.
fn sides(spot: &Spot) -> (Revision, Option<String>) {
    let is_named =
        |token: &&Token| token.is(REF | TRUNK | HASH) && Some(token.start) != spot.object().map(|it| it.start);
    let what = spot.tokens[spot.found.range.clone()].iter().find(is_named);
    (revision(what), spot.object().filter(|it| it.is(REF | TRUNK)).map(|it| it.text.into()))
}

fn pushed(spot: &Spot) -> Option<Assertion> {
    let (what, to) = sides(spot);
    Some(Assertion::Pushed { what, to, pushed: spot.affirms() != spot.token().is(AHEAD) })
}

fn ahead(spot: &Spot) -> Option<Assertion> {
    let (what, of) = sides(spot);
    Some(Assertion::Ahead { what, of, count: spot.token().text.parse().ok()? })
}

fn merged(spot: &Spot) -> Option<Assertion> {
    let (what, into) =
        (revision(Some(spot.token())), spot.object().filter(|it| it.text.is_ascii()).map(|it| it.text.into()));
    Some(Assertion::Merged { what, into, merged: spot.affirms() })
}

rules! {
    "in-part" => Softens(Passing, Matched),
        when ["@PUSH|CLEAN|COMMITTED+TOLD ~STOP* BUT|COMMA ~PUSH|STATUS|MERGE* BE NOT $", "EXCEPT ~BREAK* @PUSH|CLEAN|COMMITTED"]
        must ["The commits are pushed; the last two are not."]
        not ["The commits are pushed."]
    "head-is" => Claims(Stated, |spot| commit(spot, Whereabouts::Head)),
        when ["^ CURRENT? HEAD LINK|BE|IN|TO|COMMIT* @HASH"]
        must ["Last commit: `3fa91c2`"]
        not ["Base commit: `3fa91c2`"]
    "commit-on" => Claims(Stated, |spot| commit(spot, Whereabouts::On(spot.object()?.text.into()))),
        when ["@HASH BE? ON BRANCH? %REF|TRUNK"]
        must ["Committed in 3fa91c2 on `feat/a`."]
        not ["Committed in 3fa91c2 on Monday."]
    "commit" => Claims(Stated, |spot| commit(spot, Whereabouts::Anywhere).filter(|_| spot.first(COMMIT | COMMITTED).is_some() || spot.token().text.len() == 7)),
        when ["COMMIT|COMMITTED LINK|BE|IN|OPEN* @HASH", "OPEN !VAGUE @HASH+CODE CLOSE", "^^ !VAGUE @HASH", "WRITE+TOLD IN !VAGUE @HASH"]
        must ["See commit 4821390.", "### Session storage (`b8e2c07`)"]
        not ["It cost 4821390."]
    "id-named" => Claims(Implied, |spot| commit(spot, Whereabouts::Anywhere)),
        when ["@HASH"]
        must ["Since 3fa91c2, refunds work."]
        not ["Since Monday, refunds work."]
    "own-version" => Claims(Implied, tag),
        when ["^ CURRENT? 'version|'版本 LINK? @VERSION"]
        must ["Version: 1.4"]
        not ["The old version 1.4 leaked."]
    "tagged" => Claims(Implied, |spot| tag(spot).filter(|_| spot.token().text.contains(char::is_numeric))),
        when ["RELEASE LINK|BE|IN* @VERSION", "RELEASE+TOLD COLON ~BREAK|NAME? WORD|IDENT? @VERSION", "@VERSION AUX* RELEASE+TOLD|'tag",
            "^ 'tag|'tags|'tagged LINK? @CODE", "@CODE+SLUG 'tag"]
        must ["Shipped as v1.4.2."]
        not ["It took 1.4 seconds."]
    "version-named" => Claims(Presumed, |spot| tag(spot).filter(|_| shapes::is_release(spot.token().text))),
        when ["@VERSION"]
        must ["It went out end to end as v1.4.2."]
        not ["It needs 1.4 seconds."]
    "merged" => Claims(Stated, merged),
        when ["<OF @REF BRANCH|CLOSE|AUX|NOT|LINK|TICK|OPEN* MERGE+TOLD|MERGE+UN .", "^ TICK|AUX|NOT* MERGE+TOLD COLON? BRANCH? @REF BRANCH? .",
            "<OF @REF BRANCH|CLOSE|AUX|NOT* MERGE+TOLD TO|ON|IN %TRUNK|REF", "@REF BRANCH|NOT* '合入|'并入 <BASE %TRUNK",
            "@CODE+SLUG BRANCH|AUX|NOT* MERGE+TOLD TO %TRUNK .",
            "^ TICK|AUX|NOT* MERGE+TOLD COLON? BRANCH? @REF|IDENT+CODE BRANCH? TO %TRUNK|REF"]
        must ["`fix/a` is merged into main.", "Merged `fix/a`.", "`fix/a` 已合并到 main。"]
        not ["`fix/a` merges cleanly into main.", "The two lists are merged."]
    "current-branch" => Claims(Stated, |spot| branch(spot, BranchState::Current)),
        when ["^^ BE|CURRENT|'you* ON|IN BRANCH @REF|TRUNK|CODE|SLUG|PATH .", "^^ BE|CURRENT|'you* ON|IN @REF|TRUNK BRANCH? . !COMMA",
            "^ CURRENT TO? BRANCH? @REF|TRUNK BRANCH? .", "^ CURRENT? CURRENT|NOW+BRANCH BRANCH? LINK|BE <CURRENT @REF|TRUNK",
            "^ CURRENT? CURRENT|NOW+BRANCH BRANCH LINK|BE <CURRENT @CODE|SLUG|PATH"]
        must ["On branch `feat/a`.", "Current branch: docs-pass", "Switched to `feat/a`.", "Current branch is `a`."]
        not ["Staging is on `main`.", "On main, the export is broken.", "Checked out `main` to compare.", "## Current state\n- `sweep` runs at night"]
    "branch-label" => Claims(Stated, |spot| branch(spot, BranchState::Labelled)),
        when ["^ TICK|TREE? BRANCH LINK|BE @REF|TRUNK|CODE|SLUG|PATH"]
        must ["**Branch:** docs-pass", "## Branch\n`feat/a`"]
        not ["Branch coverage: 82%"]
    "branch-gone" => Claims(Stated, |spot| branch(spot, BranchState::Absent)),
        when ["^ AUX* DELETE+TOLD BRANCH @REF|CODE|SLUG .", "^ BRANCH? @REF BRANCH? AUX* DELETE+TOLD ."]
        must ["Deleted branch `docs-pass`."]
        not ["Deleted the cache on `fix/a`."]
    "branch-named" => Claims(Implied, |spot| branch(spot, BranchState::Exists)),
        when ["@REF+CODE|TRUNK+CODE", "^^ @REF LINK|OPEN", "BRANCH COMMA|LINK? @REF|TRUNK|CODE+SLUG|CODE+PATH", "ON|IN|TO|CURRENT @REF",
            "@REF BRANCH", "TO|ON @TRUNK|CODE BRANCH", "^^ BRANCH COLON @WORD OPEN"]
        must ["In flight on `feat/old-cart`."]
        not ["A fix/feature split."]
    "clean" => Claims(Stated, |spot| Some(Assertion::Clean(if spot.affirms() { Tree::Clean } else { Tree::Dirty }))),
        when ["^ <AND|WHICH TICK|AUX* TREE LINK|AUX|NOT|IN* @CLEAN INNER|TICK? .", "^ <AND|WHICH @CLEAN TREE ."]
        must ["The working tree is clean.", "`git status`: clean", "工作区不干净。"]
        not ["The API is clean.", "The tree is clean apart from my edit.", "Tree clean: no"]
    "committed" => Claims(Stated, |spot| Some(Assertion::Clean(if spot.affirms() { Tree::Committed } else { Tree::Dirty }))),
        when ["^ <AND|WHICH GIT* @COMMITTED+UN WORK|FILE|AUX* COLON NONE .", "^ <AND|WHICH|COMMA GIT* @COMMITTED+UN WORK|FILE|AUX* IN? TREE? .",
            "^ <AND|WHICH GIT|EXIST* NOT @COMMITTED INNER? WORK .",
            "^ <AND|WHICH AUX? ALL|NONE|WORK GIT|FILE* @COMMITTED+TOLD .", "^ <AND|WHICH @COMMITTED+TOLD ALL .",
            "^ <AND|WHICH ALL WORK|AUX* @COMMITTED+TOLD ON|TO BRANCH? REF|TRUNK|CODE|SLUG BRANCH? ."]
        must ["Everything is committed on `tax-fix`.", "All changes are committed to tax-fix.", "No uncommitted changes.", "有未提交的改动。"]
        not ["All offsets are committed.", "The team is committed to shipping."]
    "ahead" => Claims(Stated, ahead),
        when ["REF|TRUNK? AUX? @NUMBER COMMIT? AHEAD OF %REMOTE|REF|TRUNK", "^ AUX|BRANCH* AHEAD OF? %REMOTE|REF OF? @NUMBER"]
        must ["The branch is 2 commits ahead of origin."]
        not ["We are 2 days ahead of schedule."]
    "pushed" => Claims(Stated, pushed),
        when ["^ <AND|WHICH|COLON GIT|REF|TRUNK|HASH|'fix* @PUSH+TOLD|PUSH+UN GIT|REF|'up* TO? %REMOTE|REF|TRUNK BRANCH? .",
            "^ <AND|WHICH GIT|REF|TRUNK|HASH|'fix* @PUSH+TOLD|PUSH+UN GIT|REF* .", "^^ @PUSH LINK YES|NO .",
            "^ <AND|WHICH GIT* @SYNCED OF %REMOTE|REF .", "^^ AND? REMOTE AUX* @SYNCED .", "^^ ALL|WORK GIT* ON @REMOTE .",
            "^ <AND|WHICH AUX|BRANCH|NUMBER|COMMIT* @AHEAD OF REMOTE ."]
        must ["Everything is committed and pushed.", "Not pushed yet.", "Pushed: no", "Up to date with origin.", "已推送到远程。"]
        not ["Events are pushed to the queue.", "The export is committed and pushed.", "Pushed: the rounding fix"]
}
