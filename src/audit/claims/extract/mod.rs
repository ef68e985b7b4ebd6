//! Finds the claims in a note: Markdown to passages, passages to weighed sentences, sentences to claims.

mod code;
mod containers;
mod cues;
mod files;
mod history;
mod mood;
mod passages;
mod runs;
mod sentence;
mod shapes;
mod sharing;
mod tokens;
mod vocabulary;

use std::collections::HashSet;

use super::{Assertion, BranchState, Claim, FileState, Force};
use crate::audit::paths;
use cues::*;
use mood::Mood;
use passages::Passage;
use sentence::Sentence;
use tokens::Token;

/// Longer sentences are read in pieces, which keeps the work linear.
const MAX_TOKENS: usize = 120;

/// What a passage hands to those below it.
#[derive(Clone, Default)]
struct Context<'a> {
    mood: Mood,
    /// Words such as "Deleted files", to be read before each item as its label.
    label: Vec<Token<'a>>,
}

/// The claims of normalized Markdown, in the order of its lines.
pub fn extract(note: &str) -> Vec<Claim> {
    let passages = passages::passages(note);
    let mut contexts: Vec<Context> = Vec::with_capacity(passages.len());
    let mut claims = Vec::new();
    for passage in &passages {
        let above = passage.parent.map(|parent| contexts[parent].clone()).unwrap_or_default();
        let mut mood = mood::within(passage, above.mood);
        let mut context = Context { mood, label: Vec::new() };
        let tokens = tokens::tokens(passage);
        let sentences = tokens.split_inclusive(|token| token.is(STOP)).flat_map(|tokens| tokens.chunks(MAX_TOKENS));
        for (index, own) in sentences.enumerate() {
            let label = if index == 0 { &above.label[..] } else { &[] };
            let mut sentence = labelled(passage, own, label, mood);
            history::mark_branches(&mut sentence);
            mood::weigh(&mut sentence);
            read(&sentence, &mut claims);
            sentence.tokens.retain(|token| token.end > token.start);
            if !sentence.tokens.is_empty() {
                context = Context { mood: mood::below(&sentence), label: label_of(&sentence) };
                // "Next steps:" may head the following lines of its own paragraph.
                if sentence.is(sentence.before(sentence.tokens.len(), STOP), COLON) {
                    mood = context.mood;
                }
            }
        }
        contexts.push(context);
    }
    reconcile(claims)
}

fn read(sentence: &Sentence, claims: &mut Vec<Claim>) {
    files::read(sentence, claims);
    code::read(sentence, claims);
    history::read(sentence, claims);
    containers::read(sentence, claims);
    // "Uncommitted changes:" announces a list, which may be empty.
    let is_label = sentence.passage.is_lead_in() && sentence.tokens.len() <= 6;
    if !is_label || sentence.has(sentence.all(), BE | ALL) && !sentence.text(0).eq_ignore_ascii_case("what") {
        sharing::read(sentence, claims);
        runs::read(sentence, claims);
    }
}

/// A sentence, after the label that it comes under if it needs that to be understood.
fn labelled<'a>(passage: &'a Passage, own: &[Token<'a>], label: &[Token<'a>], mood: Mood) -> Sentence<'a> {
    let opening = own.iter().find(|token| !token.is(TICK | FILE | COLON)).map_or(0, |token| token.cues);
    let topics = label.iter().fold(0, |all, token| all | token.cues);
    let is_topic = topics & (CHECK | TREE) != 0 && topics & WRITE == 0;
    let applies = match () {
        _ if is_topic => !own.iter().any(|token| token.is(CHECK | TREE | PATH | COMMAND)),
        _ => opening & (NAME | CODE | TRUNK) != 0 || (opening & NO != 0 && own.len() <= 2),
    };
    let lent = label.iter().filter(|_| applies).map(|token| Token { start: own[0].start, end: own[0].start, ..*token });
    Sentence { passage, tokens: lent.chain(own.iter().copied()).collect(), mood }
}

/// The words of a short heading or lead-in that say something of the items below it.
fn label_of<'a>(sentence: &Sentence<'a>) -> Vec<Token<'a>> {
    const TELLING: Cues = WRITE | DELETE | STATUS | PUSH | MERGE | BRANCH | COMMIT | CHECK | TREE | IMAGE | CONTAINER;
    let has = |cues| sentence.has(sentence.all(), cues);
    let is_mixed = has(AND | OR | COMMA) && has(DELETE | STATUS | PUSH | MERGE | CHECK);
    if sentence.tokens.len() > 8 || has(PATH | IDENT | COMMAND | PASS) || is_mixed || !has(TELLING) {
        return Vec::new();
    }
    let is_kept = |token: &&Token| token.is(TELLING | NOT | DONE | FILE | CURRENT | RUNNING | SYMBOL);
    let mut label: Vec<_> = sentence.tokens.iter().filter(is_kept).copied().collect();
    // Under "Removed from the build", the files are still there.
    if has(DELETE) && has(FROM | WORD | SYMBOL | SETTING) {
        label.retain(|token| !token.is(DELETE));
    }
    // Under "Checked on this branch", the items are no branches.
    if has(REF) || has(BRANCH) && has(PREPOSITION | OR | BASE) {
        label.retain(|token| !token.is(BRANCH | CURRENT));
    }
    label.iter_mut().for_each(|token| token.cues &= !(TIMELESS | BASE));
    label.push(Token { text: ":", cues: COLON, ..sentence.tokens[0] });
    label
}

/// Weighs claims against the rest of the note, and drops repeats.
fn reconcile(mut claims: Vec<Claim>) -> Vec<Claim> {
    let (mut gone, mut planned, mut current, mut passing) =
        (HashSet::new(), HashSet::new(), HashSet::new(), HashSet::new());
    for claim in &claims {
        match &claim.assertion {
            Assertion::File { path, state: FileState::Absent } => drop(gone.insert(path.clone())),
            Assertion::File { path, state: FileState::Written } if claim.force == Force::Named => {
                planned.insert(paths::basename(path).to_owned());
            }
            Assertion::Symbol { name, present: false, .. } => drop(gone.insert(name.clone())),
            Assertion::Branch { name, state: BranchState::Absent } => drop(gone.insert(name.clone())),
            Assertion::Branch { name, state: BranchState::Current } if claim.force == Force::Stated => {
                current.insert(name.clone());
            }
            Assertion::Command(run) if run.succeeded && claim.force == Force::Stated => drop(passing.insert(run.task)),
            _ => {}
        }
    }
    gone.extend(gone.iter().map(|path| paths::basename(path).to_owned()).collect::<Vec<_>>());
    for claim in &mut claims {
        let floor = match &claim.assertion {
            Assertion::File { path, state: FileState::Exists } if planned.contains(paths::basename(path)) => {
                Force::Possible
            }
            Assertion::File { path: name, state: FileState::Exists | FileState::Written }
            | Assertion::Symbol { name, present: true, .. }
            | Assertion::Branch { name, state: BranchState::Exists }
                if gone.contains(name) =>
            {
                Force::Possible
            }
            Assertion::Branch { state: BranchState::Current, .. } if current.len() > 1 => Force::Implied,
            // A failure that the note goes on to call mended is history.
            Assertion::Command(run) if !run.succeeded && claim.force > Force::Stated && passing.contains(&run.task) => {
                Force::Possible
            }
            _ => Force::Stated,
        };
        claim.force = claim.force.max(floor);
    }
    claims.retain(|claim| claim.force < Force::Named || matches!(claim.assertion, Assertion::File { .. }));
    // A repeat stays only if it is said outright. A load finds a claim's earlier finding by its kind, line and subject.
    claims.sort_by_key(|claim| (claim.force, claim.line));
    let (mut said, mut keys) = (HashSet::new(), HashSet::new());
    claims.retain(|claim| {
        (said.insert(claim.assertion.clone()) || claim.force == Force::Stated)
            && keys.insert((claim.assertion.kind(), claim.line, claim.subject.clone()))
    });
    claims.sort_by_key(|claim| claim.line);
    claims
}
