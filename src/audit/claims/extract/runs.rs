//! Hands a sentence to the reader of claims about tests, builds, lints and releases.

use super::mood::Mood;
use super::passages::Form;
use super::sentence::Sentence;
use crate::audit::claims::{Assertion, Claim, Force};
use crate::audit::runs::{self, Firmness, Setting};

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    let (label, own) = s.tokens.split_at(s.tokens.iter().take_while(|token| token.start == token.end).count());
    let (Some(first), Some(last)) = (own.first(), own.last()) else { return };
    let label: Vec<_> = label.iter().map(|token| token.text).collect();
    let text = format!("{} {}", label.join(" "), &s.passage.text[first.start..last.end]);
    let setting = match (s.mood, s.passage.form) {
        (Mood::Void, _) => Setting::Plan,
        (Mood::Plan | Mood::Remote, _) | (_, Form::Code | Form::Quote) => Setting::History,
        _ => Setting::Plain,
    };
    for said in runs::statements(text.trim(), setting) {
        let force = match said.firmness {
            Firmness::Stated if said.claim.succeeded || s.mood == Mood::Fact => Force::Stated,
            Firmness::Stated | Firmness::Implied => Force::Implied,
            Firmness::Possible => Force::Possible,
        };
        claims.push(s.claim(label.len(), said.subject, force, Assertion::Command(said.claim)));
    }
}
