//! Rules that tell statements from plans, instructions, doubts, hearsay, history and other projects.

use crate::audit::claim::Stance::*;
use crate::audit::read::rule::{Effect::*, Rule, Span::*, rules};

rules! {
    "instruction" => Softens(Planned, Rest),
        when ["^ @BASE !LINK|COMMA|AUX|NOUN|HASH|TOLD|TICK|VERSION|ROUTE|STOP|OPEN|CLOSE", "^ BASE+NOT"]
        must ["Create `src/a.rs` and commit it.", "Then wire up `src/a.rs`."]
        not ["Created `src/a.rs`.", "Commit 3fa91c2 has it.", "- [x] Create `src/a.rs`"]
    "already-there" => Presumes(Matched),
        when ["^ VISIT ~BREAK|CREATE|NAME|TO* @PATH|TERM", "@PATH OPEN? LINES", "@NAME AUX IN|HOLD", "'existing @NAME", "CURRENT|NOW+BRANCH ~BREAK*"]
        must ["Copy `a.py.template` from the root.", "## Next\nThe parser is ready; `a.rs` is in place, `tide()` is in `b.rs`."]
        not ["Add `src/a.rs`."]
    "deed-among-plans" => Presumes(Rest),
        when ["^^ WRITE+TOLD !BASE", "^^ WORD? DONE OPEN", "^^ '✅ PATH"]
        must ["## Next\n- ✅ `a.rs`", "## Planned\n- Research completed (x.md)", "## PR pending\n- Added `src/a.rs`"]
        not ["## Next\n- `src/a.rs` is added"]
    "plan" => Softens(Planned, Onward),
        when ["PLAN", "NEED !NOW", "^ AGENDA !FILE|CODE|VERSION|NUMBER", "AGENDA COLON|BASE|CREATE|BE", "TO BASE+WRITE|BASE+DELETE|BASE+MOVE"]
        must ["We will add `src/a.rs`.", "Need to merge `fix/a`, then `src/a.rs`.", "Next: `src/a.rs`", "The job is to add `a.rs`."]
        not ["Created `src/a.rs`, should be enough.", "Wrote `src/a.rs` so that we can go on."]
    "purpose-of-deed" => Presumes(Rest),
        when ["WRITE+TOLD NAME @PLAN NAME|CODE"]
        must ["Updated `a.rs` to use `round_tax`."]
        not ["Update `a.rs` to use `round_tax`."]
    "remark" => Softens(Planned, Back),
        when ["OPEN|COMMA|DASH AUX|NOT|NOUN|CREATE* PLAN|DOUBT|AGENDA|BASE+CREATE ~NAME|WORD|BREAK|VISIT* $"]
        must ["`src/a.rs` (planned)", "Everything is pushed, I think."]
        not ["`src/a.rs`, to be split by topic"]
    "condition" => Softens(Aside, Rest),
        when ["^^ ~TOLD* @IF", "^ AFTER", "DONE AFTER"]
        must ["If it breaks, `src/a.rs` is the cause.", "完成后删除 `a.rs`。"]
        not ["Added `src/a.rs`."]
    "condition-after-deed" => Softens(Aside, Matched),
        when ["IF ~BREAK|IN*"]
        must ["Added a check for when `src/a.rs` exists."]
        not ["Fixed a crash when the cart is empty in `src/a.rs`."]
    "doubt" => Softens(Aside, Onward),
        when ["DOUBT|HEARSAY"]
        must ["Maybe `src/a.rs` does this.", "The last note claimed that `src/a.rs` was added."]
        not ["`src/a.rs` does this; it may need tuning."]
    "question" => Softens(Aside, Sentence),
        when ["DOUBT+STOP"]
        must ["Added `src/a.rs`, right?"]
        not ["Added `src/a.rs`."]
    "quotation" => Softens(Aside, Matched),
        when ["<QUOTE QUOTE !BREAK ~QUOTE ~QUOTE ~QUOTE* QUOTE"]
        must ["It printed \"bad file src/a.rs\"."]
        not ["Added \"src/a.rs\"."]
    "earlier" => Softens(Passing, Onward),
        when ["<TOLD PAST ~BREAK|NOW* $"]
        must ["Originally the code was in `src/a.rs`."]
        not ["What used to be in the handler is now in `src/a.rs`."]
    "former-value" => Softens(Implied, Matched),
        when ["@KEY !WRITE|AUX|DONE TOLD"]
        must ["The default `MAX_TRIES=9` caused a pile-up."]
        not ["`MAX_TRIES=9` is set."]
    "undone" => Softens(Passing, Back),
        when ["AND|BUT DELETE+TOLD AFTER? $", "COMMA|OPEN|AND PAST $", "BUT ~BUT* PAST $"]
        must ["I created `src/a.rs` and then deleted it again."]
        not ["Created `src/a.rs` and deleted the cache."]
    "example" => Softens(Passing, Rest),
        when ["EXAMPLE"]
        must ["Something like `src/a.rs` works."]
        not ["It is in `src/a.rs` rather than the controller."]
    "elsewhere" => Softens(Unsure, Sentence),
        when ["ELSEWHERE", "WORD|IDENT 'repo|'repository|'仓库", "OUTSIDE"]
        must ["The same bug is in `lib/a.dart` of the mobile repo.", "Created `src/a.ts` in ../shop."]
        not ["Removed `src/a.rs` from the repo."]
    "succession" => Excuses(Aside, Matched),
        when ["DELETE|MOVE|REPLACE|CREATE ~BREAK* FROM @NAME ~BREAK* TO", "MOVE|REPLACE ~BREAK* FROM @NAME", "^^ @PATH DASH PATH $",
            "@NAME BE NOW+NAME", "CHANGE @IDENT TO IDENT", "CHANGE @KEY TO KEY", "@NAME CHANGE TO NAME", "'was @NAME CLOSE", "FROM @PATH NOW+HOLD",
            "@NAME WAS ~BUT|NAME* AND WAS? DELETE+TOLD $"]
        must ["`src/a.rs` is now `src/b.rs`.", "Changed `old_rate` to `new_rate`."]
        not ["`src/a.rs` is now faster."]
    "removal" => Excuses(Aside, Matched),
        when ["DELETE|REPLACE ~BREAK|TO|IN|FROM|OF|NAME* @NAME", "MOVE ~BREAK|TO|IN|FROM|OF|NAME* @PATH|ROUTE|KEY", "@PATH ARROW PATH",
            "@IDENT|KEY|FLAG|REF|HASH|COLOUR|SPEC ARROW NAME", "@ROUTE ARROW ROUTE", "@NAME AUX* WAS !TOLD|IN", "DELETE ~BUT|CREATE* @TERM", "DELETE+TOLD ~BREAK|IN|TO|FROM* AND @PATH $",
            "@NAME|SLUG ~NAME|BREAK|NOT* OPEN|DASH|CLOSE? AUX|TICK* !BASE DELETE|MOVE|REPLACE|PAST|'deletion|'removal !WORD|NAME|NUMBER|AND"]
        must ["Replaced `old_rate` with a table.", "`src/a.rs` is superseded.", "`src/a.rs` → `src/b.rs`", "`src/a.rs` had a bug."]
        not ["Removed the cache from `src/a.rs`.", "`src/a.rs`: removed the banner"]
    "denial" => Excuses(Aside, Matched),
        when ["NOT|EXIST+UN|'lacks ~BREAK|IN* @NAME", "@NAME ~NAME|BUT* EXIST+UN|NO !WORD|DEFAULT",
            "@NAME ~NAME|COMMA|AND* NOT AUX* IN? !BASE EXIST|CREATE|DONE|NEED|BREAK|TREE|'used !NAME", "@NAME OPEN ~CLOSE|NAME* NOT CREATE|EXIST"]
        must ["I couldn't find `docs/a.md`.", "`round_half` is not used."]
        not ["`round_half` doesn't round down."]
    "at-run-time" => Excuses(Passing, Matched),
        when ["RUNTIME !OF ~BREAK* @PATH", "@PATH ~BREAK|NAME* OPEN? RUNTIME !WORD|NAME"]
        must ["On startup the server creates `data/state.json`."]
        not ["`src/a.rs` reads the table and writes JSON."]
    "other-id" => Excuses(Passing, Matched),
        when ["OTHER_ID|IMAGE|CONTAINER ~BREAK? LINK|BE|IN|TO? @HASH", "OTHER_ID ~BREAK* COMMIT|COMMITTED @HASH"]
        must ["The request id was 8c1d4e7f.", "Pinned the action to 8f4b7f8."]
        not ["### Session storage (`b8e2c07`)"]
}
