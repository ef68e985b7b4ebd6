//! How firmly a name's surroundings let something be claimed of it.

use super::Context;
use super::cues::*;
use super::tokens::Token;
use crate::audit::claim::{Assertion, Stance};
use crate::audit::{Kind, likeness};

/// A stance, and the rule that allows no firmer one.
pub type Ceiling = (Stance, &'static str);

/// The rules whose reach takes in names that are there already: the file that a plan edits, the flag beside a denial.
const BROAD: &str = "plan instruction open-task condition condition-after-deed doubt removal denial under-next under-plan \
    under-goal under-hearsay under-doubts";

/// Whether only a heading sets this limit. That is weak, as a section of plans also tells how things stand.
pub fn is_heading(limit: Ceiling) -> bool {
    limit.1.starts_with("under-")
}

/// The limit of what is `said` of the token `at`, by a rule that says it with `stance`.
pub fn of(tokens: &[Token], at: usize, stance: Stance, said: &Assertion, context: &Context) -> Ceiling {
    let token = &tokens[at];
    let is_unsure_id =
        token.is(HASH) && stance < Stance::Stated && (token.is(VAGUE) || !matches!(token.text.len(), 7 | 8 | 40));
    let limit = match (said, token.stance) {
        // Digits alone are an id where they open a line, as in a log.
        (_, limit) if is_unsure_id && at == 0 && token.text.len() == 7 => {
            return limit.min((Stance::Presumed, "any-id"));
        }
        (_, limit) if is_unsure_id => return limit.min((Stance::Passing, "any-id")),
        (Assertion::File { .. }, limit) if token.is(VAGUE) && !token.is(CODE) => {
            let is_folder = token
                .text
                .strip_suffix('/')
                .is_some_and(|it| it.contains(['/', '.', '_']) && it.is_ascii() && !it.starts_with(char::is_uppercase));
            return limit.min((if is_folder { Stance::Presumed } else { Stance::Passing }, "any-slash"));
        }
        (_, limit) if context.is_log && said.is_fleeting() => return limit.min((Stance::Unsure, "under-log")),
        (_, limit) if context.is_log => limit.min((Stance::Implied, "under-log")),
        (_, limit) => limit,
    };
    // Whatever the sentence does to a file, a line of it is there.
    let excuse = token.excuse.map(|(stance, rule)| (if said.is_place() { Stance::Presumed } else { stance }, rule));
    let limit = excuse.filter(|_| said.is_presence()).map_or(limit, |excuse| limit.min(excuse));
    presume(limit, said, is_governed(tokens, at), context)
}

/// What a plan, a condition or a denial names is presumed to be there, unless it is the very thing made or denied.
pub fn presume(limit: Ceiling, said: &Assertion, is_governed: bool, context: &Context) -> Ceiling {
    let is_heading = is_heading(limit);
    let can_be_presumed = match said {
        Assertion::Dependency { version, is_vague, .. } => version.is_some() || !is_vague || is_heading,
        Assertion::Value { is_default, name, .. } => *is_default || is_heading && likeness::parts(name).len() > 1,
        Assertion::Amount { .. } => is_heading,
        _ => !matches!(said.kind(), Kind::Value | Kind::Commit) || matches!(said, Assertion::Name(_)) && is_heading,
    };
    match limit {
        // Nobody knows the id of a commit that is yet to be made.
        (stance, rule)
            if said.kind() == Kind::Commit
                && (stance == Stance::Planned
                    || rule.starts_with("condition")
                    || crate::text::among("under-hearsay earlier undone", rule)) =>
        {
            (Stance::Implied, rule)
        }
        // Nor does a plan make the script that it runs, or the line that it points to.
        (Stance::Planned, rule) if (said.kind() == Kind::Script || said.is_place()) && !is_governed => {
            (Stance::Implied, rule)
        }
        (Stance::Planned | Stance::Aside, rule)
            if can_be_presumed && said.is_presence() && !is_governed && crate::text::among(BROAD, rule) =>
        {
            (Stance::Presumed, if context.is_to_make { "under-to-make" } else { rule })
        }
        _ => limit,
    }
}

/// Whether a word of making, unmaking or denial is close enough to the name, or to its list, to be about it.
fn is_governed(tokens: &[Token], at: usize) -> bool {
    const GOVERNS: Cues = CREATE | DELETE | MOVE | REPLACE | NOT | NO | UN | PAST | ARROW;
    let counts = |token: &&Token| token.is(GOVERNS) || !token.is(NAME | CODE | COMMA | AND | OR | NOUN | METHOD | AUX);
    let before: Vec<_> = tokens[..at].iter().rev().filter(counts).take(4).collect();
    // In "add a retry to `a.rs`", the file is there.
    let is_place = before.first().is_some_and(|it| it.is(IN | TO | FROM | OF) && !it.is(ARROW));
    let governs = |(distance, token): (usize, &&Token)| match () {
        _ if token.is(NOT | NO | UN) => distance < 2 && (token.is(UN | NONE) || !before[0].is(COLON)),
        _ if is_place => token.is(MOVE | REPLACE),
        // What was made is there.
        _ => token.is(GOVERNS) && !(token.is(CREATE) && token.is(TOLD) && tokens[at].stance.0 == Stance::Stated),
    };
    let mut after = tokens[at + 1..]
        .iter()
        .filter(counts)
        .skip_while(|it| it.is(OPEN | CLOSE | LINK | PLAN | TO) && !it.is(GOVERNS));
    // In "`a.rs`: remove the cache" and "`a.rs` (no cache)", the word has an object of its own.
    let is_followed = match (after.next(), after.next()) {
        // "Is built" tells that it is there.
        (Some(word), _)
            if word.is(CREATE) && word.is(TOLD) && tokens[at + 1..].iter().take(2).any(|it| it.text == "is") =>
        {
            false
        }
        (Some(word), _) if word.is(EXIST) && tokens.get(at + 2).is_none_or(|it| it.is(BREAK)) => true,
        (Some(word), Some(next)) if word.is(GOVERNS) => {
            let has_object = next.is(WORD | USES) || word.is(NOT) && next.is(HOLD) && !next.is(CREATE);
            !has_object || word.is(ARROW) || !word.text.is_ascii()
        }
        (word, _) => word.is_some_and(|word| word.is(GOVERNS)),
    };
    // In "`npm run test` → 3/3", nothing takes its place.
    let is_result = matches!(&tokens[at + 1..], [arrow, next, ..] if arrow.is(ARROW) && !next.is(NAME | CODE));
    tokens[at].is(INDEFINITE)
        || before.iter().take_while(|it| !it.is(BUT | CLOSE)).enumerate().any(governs)
        || is_followed && !is_result
}
