//! Cuts a passage into tokens: phrases of the vocabulary, names and unknown words.

use super::cues::*;
use super::passages::Passage;
use super::{shapes, vocabulary};
use crate::audit::claims::Force;
use crate::text::is_cjk;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// For a name, the name alone.
    pub text: &'a str,
    pub cues: Cues,
    /// Where it lies in its passage. A token lent by a heading or a lead-in has no length.
    pub start: usize,
    pub end: usize,
    /// How firmly the note says whatever this token is part of.
    pub force: Force,
}

impl Token<'_> {
    pub fn is(&self, cues: Cues) -> bool {
        self.cues & cues != 0
    }
}

/// The cues of a short text, all together.
pub fn cues_of(text: &str) -> Cues {
    let passage = Passage { text: text.to_owned(), ..Passage::default() };
    tokens(&passage).iter().fold(0, |all, token| all | token.cues)
}

pub fn tokens(passage: &Passage) -> Vec<Token<'_>> {
    let (text, lower) = (passage.text.as_str(), passage.text.to_ascii_lowercase());
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (length, cues, name) = match first {
            ' ' => (1, 0, ""),
            '\n' | '|' => (1, if first == '|' { DASH } else { STOP }, ""),
            '`' => code(&text[at..]),
            _ if let Some(path) = cjk_path(text, at) => (path.len(), PATH, path),
            _ => plain(&text[at..], &lower[at..], first),
        };
        match tokens.last_mut() {
            _ if cues == 0 => {}
            // Without spaces, a stretch of unknown characters counts as one word.
            Some(last) if cues == WORD && last.cues == WORD && last.end == at && is_cjk(first) => {
                (last.text, last.end) = (&text[last.start..at + length], at + length);
            }
            _ => tokens.push(Token { text: name, cues, start: at, end: at + length, force: Force::Stated }),
        }
        at += length;
    }
    tokens
}

fn code(text: &str) -> (usize, Cues, &str) {
    let inner = text[1..].split('`').next().unwrap_or_default();
    let (cues, name) = shapes::classify(inner.trim(), true);
    let known = vocabulary::phrases(&name.to_ascii_lowercase()).find(|(length, _)| *length == name.len());
    let cues = match known.map_or(0, |(_, cues)| cues) {
        known if known & HEAD != 0 => HEAD | COMMIT,
        known if known & (TRUNK | REMOTE) != 0 => known & (TRUNK | REMOTE),
        known if known & CHECK != 0 && known & BASE == 0 => known & CHECK | COMMAND,
        _ => cues,
    };
    ((inner.len() + 2).min(text.len()), cues | CODE, name)
}

/// The token that `text` starts with. One with no cues is to be skipped.
fn plain<'a>(text: &'a str, lower: &str, first: char) -> (usize, Cues, &'a str) {
    let run = run(text);
    let shape = (!run.is_empty()).then(|| shapes::classify(run, false));
    let is_name = shape.is_some_and(|(cues, _)| cues & (NAME | NUMBER | VERSION) != 0 && cues != IDENT | VAGUE);
    let is_whole = |&(length, _): &(usize, Cues)| {
        let rest = &text[length..];
        let runs_on =
            rest.strip_prefix(['-', '.', '_']).unwrap_or(rest).starts_with(|c: char| c.is_ascii_alphanumeric());
        let ends_in_letter = text[..length].ends_with(|c: char| c.is_ascii_alphabetic());
        let is_pair = !rest.starts_with('/') || length > run.len() || run.split('/').all(is_known);
        !ends_in_letter || (!runs_on && is_pair && (!is_name || length >= run.len()))
    };
    // A label may touch its value, as in "branch=main".
    let is_label = |&(length, cues): &(usize, Cues)| {
        cues & (BRANCH | COMMIT | FILE | PUSH) != 0
            && text[length..].starts_with([':', '='])
            && !text[length..].starts_with("::")
    };
    let phrase = vocabulary::phrases(lower)
        .find(|found| is_label(found) || is_whole(found) && (!is_name || found.0 >= run.len()));
    match (phrase, shape) {
        (Some((length, cues)), _) => (length, cues, vocabulary::digits(&lower[..length]).unwrap_or(&text[..length])),
        (None, Some((WORD, word))) if word.len() > 6 && word.ends_with("ly") => (run.len(), FILLER, word),
        (None, Some((cues, name))) => (run.len(), cues, name),
        (None, None) => (first.len_utf8(), if first.is_alphabetic() { WORD } else { 0 }, &text[..first.len_utf8()]),
    }
}

/// The path at `at`, if its top folder has a Chinese name. Only a space before it shows where it starts.
fn cjk_path(text: &str, at: usize) -> Option<&str> {
    let rest = Some(&text[at..]).filter(|rest| rest.starts_with(is_cjk) && text[..at].ends_with(' '))?;
    let (slash, _) = rest.char_indices().take(5).find(|(_, c)| !(is_cjk(*c) && c.is_alphabetic()))?;
    let path = &rest[..slash + run_of_path(rest[slash..].strip_prefix('/')?)? + 1];
    (shapes::classify(path, false).0 == PATH).then_some(path)
}

/// The length of the name that `text` starts with, up to the end of its first extension.
fn run_of_path(text: &str) -> Option<usize> {
    let (dot, mark) = text.char_indices().take(80).find(|(_, c)| !c.is_alphanumeric() && !"/_-".contains(*c))?;
    (mark == '.').then(|| dot + 1 + text[dot + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count())
}

fn is_known(word: &str) -> bool {
    vocabulary::phrases(&word.to_ascii_lowercase()).any(|(length, _)| length == word.len())
}

/// The unspaced stretch that `text` starts with, if it could be a word or a name.
fn run(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(320)];
    let opening =
        ["./", "../", "~/", ".", "/", "#", "@"].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    if !opening.starts_with(|c: char| (c.is_alphanumeric() && !is_cjk(c)) || c == '_') {
        return "";
    }
    let stretch = |with_cjk: bool| {
        let mut depth = 0;
        let ends = |&(at, c): &(usize, char)| {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            match c {
                '(' | '[' if before.ends_with('/') || after.starts_with(')') => depth += 1,
                ')' | ']' if depth > 0 => depth -= 1,
                ',' => return !(before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric)),
                '-' => return after.starts_with('>'),
                _ => return !("/\\._:#@*~+=<>{}$%".contains(c) || c.is_alphanumeric() && (with_cjk || !is_cjk(c))),
            }
            false
        };
        let end = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
        text[..end].trim_end_matches(['.', ':', '-', '='])
    };
    let latin = stretch(false);
    if !latin.contains('/') || latin.rsplit('/').next().is_some_and(|base| base.contains('.')) {
        return latin;
    }
    // The name of a file may be Chinese too, and then its extension shows where it ends.
    let wide = stretch(true);
    let extension = wide[latin.len()..].find('.').map(|dot| latin.len() + dot + 1);
    extension.map_or(latin, |at| &wide[..at + wide[at..].bytes().take_while(u8::is_ascii_alphanumeric).count()])
}
