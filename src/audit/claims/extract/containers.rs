//! Reads what a sentence says of images and containers.

use super::cues::*;
use super::files::Words;
use super::sentence::Sentence;
use crate::audit::claims::{Assertion, Claim, ContainerState, Force};

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for noun in s.find(s.all(), IMAGE | CONTAINER) {
        let Some(first) = name(s, noun) else { continue };
        let list = if s.is(first, CODE) { s.list(first, CODE) } else { vec![first] };
        let words = Words::around(s, &list);
        let gone = words.verb.iter().chain(&words.said).copied().find(|word| s.is(*word, DELETE | EXIST | NONE));
        let is_gone = gone.is_some_and(|word| s.is(word, NONE) || s.is(word, DELETE) == s.affirms(word));
        for at in list {
            let name = s.text(at).to_owned();
            let (assertion, floor) = match s.is(noun, IMAGE) {
                true => (Assertion::Image { name, present: !is_gone }, image_force(s, noun, at)),
                false => container(s, noun, at, is_gone),
            };
            claims.push(s.claim(at, s.text(at), s.tokens[at].force.max(floor), assertion));
        }
    }
}

/// The name that stands beside "image" or "container".
fn name(s: &Sentence, noun: usize) -> Option<usize> {
    let is_name = |at: &usize| {
        let text = s.text(*at);
        let is_typed = s.is(at.wrapping_sub(1), COLON)
            && s.is(at + 1, BREAK)
            && !s.is(*at, RUNNING | YES | NO | FILLER | PASS | NUMBER)
            && !s.is(s.before(noun, 0), CODE);
        let is_shaped = match s.is(noun, IMAGE) {
            true => {
                text.contains(':')
                    && text.starts_with(char::is_lowercase)
                    && !text.starts_with("localhost")
                    && !text.contains("://")
                    || is_typed && s.is(noun + 3, DASH) && !text.contains('.')
            }
            false => {
                s.is(*at, CODE | HASH)
                    || text.contains(['-', '_'])
                    || is_typed
                    || *at < noun && s.has(s.clause(noun), RUNNING)
            }
        };
        let is_word = s.is(*at, WORD | IDENT | CODE | HASH | REF)
            || s.is(*at, PATH) && s.is(noun, IMAGE)
            || is_typed && *at > noun;
        is_word
            && is_shaped
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c))
            && !text.is_empty()
    };
    let after = s.after(noun, LINK | LIGHT | IN | CREATE | OPEN | OTHER_ID & !WORD);
    let tagged = s.all().filter(|at| {
        s.is(noun, IMAGE) && s.is(*at, CODE | WORD) && s.text(*at).contains(char::is_alphabetic) && !s.is(*at, PATH)
    });
    [noun + 2]
        .into_iter()
        .filter(|_| s.is(noun + 1, COLON))
        .chain([after, s.before(noun, 0)])
        .chain(tagged)
        .find(is_name)
}

fn image_force(s: &Sentence, noun: usize, at: usize) -> Force {
    let is_made = s.find(s.all(), CREATE | BUILD | DELETE | EXIST | DONE).next().is_some()
        || s.tokens
            .iter()
            .any(|token| ["built", "rebuilt", "tagged", "pulled"].contains(&token.text.to_lowercase().as_str()));
    match () {
        _ if s.has(s.clause(at), NOT) && !s.has(s.clause(at), EXIST | PUSH | NONE) => Force::Named,
        // An image that a file only refers to need not have been pulled.
        _ if is_made || noun == 0 && s.is(1, COLON) => Force::Stated,
        _ => Force::Loose,
    }
}

fn container(s: &Sentence, noun: usize, at: usize, is_gone: bool) -> (Assertion, Force) {
    let next = s.find(noun.max(at) + 1..s.tokens.len(), CONTAINER).next().unwrap_or(s.tokens.len());
    let after =
        s.find(at..next, RUNNING).find(|word| s.clause(at).contains(word) || s.is_tag(*word) || s.is(word - 1, BE));
    let word = after.or(s.find(s.clause(noun).start..at, RUNNING).next_back());
    let state = match word {
        _ if is_gone => ContainerState::Absent,
        Some(word) if s.affirms(word) => ContainerState::Running,
        Some(_) => ContainerState::Stopped,
        None => ContainerState::Exists,
    };
    let force = match word {
        Some(word) if s.has(s.phrase(word), WAS) && state == ContainerState::Running => Force::Possible,
        Some(word) if s.is(at, CODE) || s.is(noun + 1, COLON) || s.text(at).contains(['-', '_']) => s.force(word),
        Some(word) => s.force(word).max(Force::Implied),
        None if is_gone || s.is(noun + 1, COLON) => Force::Stated,
        None => Force::Possible,
    };
    (Assertion::Container { name: s.text(at).into(), state }, force)
}
