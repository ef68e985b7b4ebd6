//! Reads what a sentence says of deploys and releases.

use std::ops::Range;

use super::cues::*;
use super::run_force::is_earlier_attempt;
use super::sentence::Sentence;
use crate::audit::claims::{Assertion, Claim, Force};
use crate::audit::runs::{self, Task};
use crate::text::among;

/// Words for a release that is older than the session's, or that no command of the session made.
const OTHER_RELEASES: &str = "old older previous still user hand manually dashboard ci 旧 仍 仍然 手动 用户";

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for at in s.find(s.all(), DEPLOY | PUBLISH | PUSH) {
        let clause = s.clause(at);
        claims.extend(release(s, at, clause.clone()));
        // "To staging and production" names a second place.
        let place = s.after(clause.end, TO);
        if s.is(at, DEPLOY) && s.has(at..clause.end, TO) && s.is(clause.end, AND) && s.is(place + 1, STOP) {
            let is_place = s.is(place, WORD) && !s.text(place).ends_with("ed");
            claims.extend(release(s, at, place..place + 1).filter(|_| is_place));
        }
    }
}

/// The claim of the word at `at`, about the place or version among `named`.
fn release(s: &Sentence, at: usize, named: Range<usize>) -> Option<Claim> {
    let clause = s.clause(at);
    let outcome = s.reach(at, PASS | TICK, LIGHT | LINK | TO | WORD | NOT | PACKAGE).filter(|word| *word <= at + 4);
    let outcome = outcome.or(s.answer(at).filter(|word| s.is(*word, YES)));
    let is_image = s.has(s.all(), IMAGE);
    let is_release = match () {
        _ if s.is(at, PUSH) => is_image && s.affirms(at),
        _ if s.is(at, PUBLISH) => {
            let is_versioned = clause
                .clone()
                .any(|word| s.text(word).split_once('@').is_some_and(|it| it.1.starts_with(char::is_numeric)));
            is_versioned || s.has(s.all(), PACKAGE | VERSION | IMAGE) || !s.has(clause.clone(), WORD | NAME)
        }
        _ => !s.is(at, OTHER_ID) || outcome.is_some() || s.has(clause.clone(), DONE),
    };
    if !is_release || !s.is_predicate(at) && outcome.is_none() {
        return None;
    }
    let succeeded =
        outcome.map_or(s.affirms(at), |word| if s.is(word, TICK | YES) { s.is(word, YES) } else { s.affirms(word) });
    // "It is deployed on Fly" tells how things are, not what this session did.
    let is_standing =
        s.is(s.before(at, 0), BE) && s.is(at + 1, ON | OF | FROM) && s.is(at, DEPLOY) || s.has(clause.clone(), RUNTIME);
    let is_of_others = clause.clone().any(|word| among(OTHER_RELEASES, &s.text(word).to_lowercase()))
        || s.find(s.all(), VERSION).count() > 1 && s.has(s.all(), NOT);
    let floor = if is_standing || is_of_others && succeeded {
        Force::Loose
    } else if succeeded || outcome.is_some_and(|word| s.is(word, PASS)) && !is_earlier_attempt(s, at) {
        Force::Stated
    } else {
        Force::Possible
    };
    let telling = if s.is(at, DEPLOY) { WORD | ELSEWHERE | BUILD | VERSION } else { PACKAGE | VERSION };
    let claim = runs::Claim {
        task: if s.is(at, DEPLOY) { Task::Deploy } else { Task::Publish },
        succeeded,
        command: s.is(at, PUSH).then(|| "docker push".into()),
        scope: s.find(named.clone(), telling).map(|word| s.text(word).to_lowercase()).collect(),
        counts_warnings: false,
        passed: None,
        failed: None,
    };
    Some(s.claim(at, s.wording(clause.start..named.end), s.force(at).max(floor), Assertion::Command(claim)))
}
