//! Rules for what a heading, a label or a lead-in makes of all that comes under it. The first that matches decides.

use crate::audit::claim::Stance::*;
use crate::audit::read::rule::{Effect::*, Rule, Span::*, rules};

rules! {
    "under-hearsay" => Softens(Aside, Sentence),
        when ["HEARSAY|IF|DOUBT"]
        must ["## If it breaks\n- `src/a.rs` is the cause"]
        not ["## Cause\n- `src/a.rs` is the cause"]
    "under-elsewhere" => Softens(Unsure, Sentence),
        when ["!LOG PAST|ELSEWHERE|OUTSIDE|EXAMPLE", "DELETE WORD|NAME|SYMBOL|WORK|AND|OR", "WORD|SYMBOL|WORK DELETE"]
        must ["## Dead ends\n- `src/a.rs`", "## ../tide-app (other repository)\nCreated `src/chart.ts`."]
        not ["## Removed\n- `src/a.rs`"]
    "under-plan" => Softens(Planned, Sentence),
        when ["PLAN|NEED|EXIST+UN", "^^ NUMBER|VERSION|WORD? AGENDA", "NOT DONE|CREATE", "TO BASE", "^^ 'verify|'confirm $"]
        must ["## Files to create\n- `src/a.rs`", "## Planned\n- `src/a.rs`"]
        not ["## Files\n- `src/a.rs`"]
    "under-done" => Softens(Stated, Sentence),
        when ["DONE"]
        must ["## Next\n### Done\n- `src/a.rs`"]
        not ["## Next\n### Parser\n- `src/a.rs`"]
}
