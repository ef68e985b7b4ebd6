//! Rules for what is said of a file.

use crate::audit::claim::Stance::*;
use crate::audit::claim::{Assertion, FileState};
use crate::audit::read::cues::*;
use crate::audit::read::rule::{Effect::*, Rule, Spot, rules};
use crate::audit::read::shapes;

fn file(spot: &Spot, state: FileState) -> Option<Assertion> {
    Some(Assertion::File { path: spot.subject(), state })
}

fn status(spot: &Spot) -> Option<Assertion> {
    let word = spot.tokens[spot.found.range.clone()].iter().rfind(|token| token.is(STATUS))?;
    match (spot.affirms(), word.cues & (TRACKED | STAGED)) {
        (false, TRACKED) => file(spot, FileState::Untracked),
        (false, _) => file(spot, FileState::Uncommitted),
        (true, STAGED) => file(spot, FileState::Staged),
        (true, TRACKED) => None,
        (true, _) => file(spot, FileState::Committed),
    }
}

/// A file that moves into a folder keeps its bare name.
fn gone(spot: &Spot) -> Option<Assertion> {
    let is_kept = |to: &str| {
        !spot.subject().contains('/') && (!to.contains('.') || to.ends_with(['/']) || to.ends_with(&spot.subject()))
    };
    file(spot, if spot.object().is_some_and(|to| is_kept(to.text)) { FileState::Exists } else { FileState::Absent })
}

fn last_line(spot: &Spot) -> Option<Assertion> {
    let place = spot.object().map_or(shapes::place(spot.token().text).1, |lines| lines.text);
    file(spot, FileState::HasLines(shapes::lines(place)?))
}

rules! {
    "changed-in-commit" => Claims(Stated, |spot| file(spot, FileState::ChangedIn(spot.object()?.text.into()))),
        when ["@PATH AUX* WRITE+TOLD IN COMMIT? %HASH", "^ IN|COMMIT? %HASH WRITE @PATH .", "WRITE+TOLD @PATH IN COMMIT? %HASH",
            "^^ FILE COLON @PATH DASH ~DASH|DELETE* DASH COMMIT COLON %HASH"]
        must ["Commit 3fa91c2 changes `a.rs`.", "`a.rs` was changed in 3fa91c2.", "- file: a.rs — refunds — commit: 3fa91c2"]
        not ["Commit 3fa91c2 comes before `a.rs`."]
    "git-status" => Claims(Stated, status),
        when ["@PATH LINK|OPEN|AUX|WRITE|BUT|AND|WORK|WHICH|NOT|FILE|COMMA* STATUS+TOLD|STATUS+UN INNER? WORK|CHANGE? .",
            "^ AUX|NOT|CHANGE|OPEN* STATUS+TOLD|STATUS+UN WORK|FILE|CLOSE|INNER* IN|TO|COLON? @PATH .",
            "^^ FILE COLON @PATH DASH ~DASH* DASH COMMIT COLON STATUS+UN"]
        must ["`a.rs` is modified but not committed.", "Uncommitted: a.rs", "`a.rs` 还没提交。"]
        not ["`a.rs` holds the committed offsets."]
    "deleted" => Claims(Stated, gone),
        when ["^ <EXCEPT AUX|TICK|DONE* DELETE+TOLD FILE|COLON|'old|'unused|'obsolete|'legacy|'dead* @PATH FILE? $",
            "^ <EXCEPT AUX* DELETE+TOLD @PATH FROM TREE", "^ <EXCEPT AUX* MOVE+TOLD COLON? @PATH TO %PATH",
            "^ TICK|FILE|ALL|'old|'unused* @PATH FILE|LINK|OPEN|AUX|TICK|DELETE* DELETE+TOLD .", "^ @PATH AUX* MOVE+TOLD TO %PATH",
            "^ FILE? @PATH AUX* DELETE+TOLD IN|FROM TREE|DONE|EXCEPT|COMMIT|HASH"]
        must ["Deleted the unused `a.rs`.", "`a.rs` is gone.", "Renamed `a.rs` to `b.rs`.", "## Removed\n- `a.rs`", "已删除 `a.rs`。"]
        not ["We almost removed `README.md`.", "`npm run reset` deletes `a.ts`.", "The step drops todo.md Open entries."]
    "not-there" => Claims(Stated, |spot| file(spot, FileState::Absent)),
        when ["^ @PATH LINK|OPEN? AUX* NOT AUX* EXIST|CREATE+TOLD .", "^ @PATH BE EXIST+UN .", "^ BE NONE @PATH .",
            "^ AUX* NOT CREATE+TOLD @PATH ."]
        must ["`a.rs` does not exist yet.", "`a.rs` is missing.", "There is no longer a `a.rs`."]
        not ["`a.rs` is missing a docstring.", "`a.rs` does not exist on `fix/a`."]
    "line-number" => Claims(Stated, last_line),
        when ["@PATH OPEN|IN|COMMA|LINK* LINE? COLON? %LINES", "%LINES OF|IN @PATH", "^^ @PATH LINK ~PATH|LINES* OPEN %LINES CLOSE", "@PATH"]
        must ["`a.rs:12` has it.", "`a.rs` (L140-150)", "See line 9 of `a.rs`.", "在 `a.rs` 第 9 行。"]
        not ["Line 400 of the log mentions `a.rs`.", "`a.rs` (around line 80)"]
    "near-line" => Claims(Implied, last_line),
        when ["@PATH OPEN|IN|COMMA|LINK* ABOUT %LINES", "@PATH OPEN|IN|COMMA|LINK* LINE ABOUT %NUMBER", "^^ @PATH LINK ~PATH|LINES* IN|ON|ABOUT %LINES $"]
        must ["`a.rs` (around line 80)", "`a.rs` line ~80"]
        not ["`a.rs` (around 80 lines)"]
    "line-below-file" => Claims(Implied, |spot| Some(Assertion::File { path: spot.file?.into(), state: FileState::HasLines(shapes::lines(spot.token().text)?) })),
        when ["^^ @LINES LINK", "^^ ~PATH|TERM* OPEN @LINES CLOSE COLON"]
        must ["### `a.rs`\n- Line 40: the guard"]
        not ["### Notes\n- Line 40: the guard"]
    "length" => Claims(Implied, |spot| file(spot, FileState::Length(spot.object()?.text.replace(',', "").parse().ok()?))),
        when ["@PATH OPEN ABOUT? %NUMBER LINE CLOSE", "@PATH BE ABOUT? %NUMBER LINE"]
        must ["`a.rs` (470 lines)"]
        not ["`a.rs`: 400 lines removed"]
    "written" => Claims(Stated, |spot| file(spot, FileState::Written)),
        when ["^ AUX|TICK|DONE* WRITE+TOLD|'new NOUN|COLON* @PATH !TO|IN|WORD", "^ WRITE+TOLD ~BREAK|OF|PATH* IN|TO @PATH",
            "^ TICK? @PATH LINK|OPEN|AUX|FILE* WRITE+TOLD|'new !TO"]
        must ["Added `src/a.rs` with the rules.", "`src/a.rs` was rewritten.", "Put the client in `src/a.rs`."]
        not ["Added support for `config/a.toml`.", "Added `src/a.py` to the list."]
    "lives-in" => Claims(Stated, |spot| file(spot, FileState::Exists)),
        when ["HOLD|BE IN @PATH", "^ @PATH HOLD|EXIST", "^^ FILE COLON @PATH LINK !PATH"]
        must ["The logic lives in `src/a.rs`.", "- file: `src/a.rs` — the rules"]
        not ["`src/a.rs` is a pipe dream."]
    "file-label" => Claims(Implied, |spot| file(spot, FileState::Exists)),
        when ["^^ FILE|WORD COLON @PATH $"]
        must ["**File:** `src/a.rs`\n\nIt calls `round_tax`."]
        not ["The file `src/a.rs` is long."]
    "file-named" => Claims(Implied, |spot| file(spot, FileState::Exists)),
        when ["@PATH"]
        must ["Le correctif est dans src/a.rs."]
        not ["Read/write access, 9/10."]
}
