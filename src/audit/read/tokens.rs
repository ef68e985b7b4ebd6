//! Cuts text into tokens: names, phrases of the vocabulary and unknown words.

use super::cues::*;
use super::{shapes, vocabulary};
use crate::audit::claim::Stance;
use crate::text::is_cjk;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// For a name, the name alone.
    pub text: &'a str,
    /// All of its word or code span.
    pub whole: &'a str,
    pub cues: Cues,
    /// Where it starts in its passage.
    pub start: usize,
    /// How firmly the note says whatever this token is part of, and the rule that made it so.
    pub stance: (Stance, &'static str),
    /// Likewise, how firmly it says that this name exists, if less so.
    pub excuse: Option<(Stance, &'static str)>,
}

impl Token<'_> {
    pub fn is(&self, cues: Cues) -> bool {
        self.cues & cues != 0
    }
}

/// The cues of a short text, all together.
pub fn cues_of(text: &str) -> Cues {
    tokens(text).iter().fold(0, |all, token| all | token.cues)
}

/// The tokens that rules read. Words that carry nothing, such as "the" and "already", are left out.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let fold = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    let lower: String = if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold).collect() };
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let (length, cues, name) = match first {
            ' ' => (1, 0, ""),
            '\n' | '|' => (1, if first == '|' { DASH } else { STOP }, ""),
            '`' => code(&text[at..]),
            _ => plain(&text[at..], &lower[at..], first, text[..at].ends_with([' ', '(', '（', '：', '、'])),
        };
        let whole = text[at..at + length].trim_matches('`');
        match tokens.last_mut() {
            _ if cues == 0 => {}
            // Without spaces, a stretch of unknown characters counts as one word.
            Some(last) if cues == WORD && last.cues == WORD && is_cjk(first) && last.text.starts_with(is_cjk) => {}
            Some(last) if last.is(LINE) && cues & NUMBER != 0 => (last.text, last.cues) = (name, LINES),
            _ => tokens.push(Token { text: name, whole, cues, start: at, stance: (Stance::Stated, ""), excuse: None }),
        }
        at += length;
    }
    for at in 2..tokens.len() {
        if tokens[at - 1].is(ARROW) && shapes::is_output(tokens[at - 2].text, tokens[at].text) {
            tokens[at - 1].cues = COMMA;
        }
    }
    tokens.split_mut(|token| token.is(STOP | COMMA | BUT)).for_each(mark_tense);
    let is_empty = |token: &Token| {
        let idle = FILLER | NOW | CURRENT | if token.text.starts_with(is_cjk) { DONE | YES | TOLD } else { 0 };
        token.is(FILLER | NOW) && token.cues & !idle == 0 && !token.text.ends_with("完成")
    };
    tokens.retain(|token| !is_empty(token));
    tokens
}

/// Marks the verbs that tell of a deed, and the words that follow "now" or "a".
fn mark_tense(clause: &mut [Token]) {
    // Chinese marks the tense once for a clause.
    let is_marked = clause.iter().any(|token| token.is(DONE | NOT) && token.text.starts_with(is_cjk));
    let (mut is_denied, mut is_now, mut is_noun, mut is_indefinite) = (false, false, false, false);
    for token in clause {
        let is_verb = token.is(WRITE | DELETE | MOVE | REPLACE | STATUS | PUSH | MERGE | RELEASE | RUNNING);
        let is_past = token.text.ends_with("ed") && !token.text.ends_with("eed") && (is_verb || token.is(WORD));
        if is_past || is_verb && (is_marked || is_denied || token.is(DONE)) {
            token.cues = token.cues & !BASE | TOLD;
        }
        token.cues &= if is_noun { !BASE } else { !0 };
        is_noun = ["the", "a", "an"].iter().any(|article| token.text.eq_ignore_ascii_case(article));
        token.cues |= INDEFINITE * Cues::from(is_indefinite && token.is(NAME));
        is_indefinite = is_noun && token.text.len() < 3 || is_indefinite && token.is(WORD);
        let was_now = std::mem::replace(&mut is_now, token.is(NOW));
        token.cues |= NOW * Cues::from(was_now);
        is_denied = token.is(NOT) && !token.is(BASE | NONE) || is_denied && token.is(FILLER);
    }
}

fn code(text: &str) -> (usize, Cues, &str) {
    let inner = text[1..].split('`').next().unwrap_or_default();
    let (cues, name) = shapes::classify(inner.trim(), true);
    let known = vocabulary::phrases(name).find(|(length, _)| *length == name.len()).map_or(0, |(_, cues)| cues);
    let known = if name == "HEAD" { HEAD | COMMIT } else { known & (TRUNK | REMOTE) };
    ((inner.len() + 2).min(text.len()), CODE | if known == 0 { cues } else { known }, name)
}

/// The token that `text` starts with. One with no cues is to be skipped.
fn plain<'a>(text: &'a str, lower: &str, first: char, follows_space: bool) -> (usize, Cues, &'a str) {
    let run = run(text, follows_space);
    // `width/height` may be two names.
    let is_pair = run.contains('/') && run.split('/').all(|it| shapes::classify(it, false).0 & (IDENT | KEY) != 0);
    let run = if is_pair { run.split('/').next().unwrap_or(run) } else { run };
    let shape = (!run.is_empty()).then(|| shapes::classify(run, false));
    let is_letter = |c: char| c.is_alphanumeric() && !is_cjk(c);
    let goes_on = |rest: &str| rest.strip_prefix('-').unwrap_or(rest).starts_with(|c| is_letter(c) || c == '_');
    // A phrase must not be the start of a longer word or name, but a label may touch its value, as in "branch=main".
    let fits = |&(length, cues): &(usize, Cues)| {
        let rest = &text[length..];
        let is_label =
            cues & (BRANCH | COMMIT | FILE | PUSH) != 0 && rest.starts_with([':', '=']) && !rest.starts_with("::");
        is_label
            || (length >= run.len() || first == '/' && run.len() > 1 && !follows_space)
                && !(text[..length].ends_with(is_letter) && goes_on(rest))
    };
    match (vocabulary::phrases(lower).find(fits), shape) {
        (Some((length, cues)), _) => (length, cues, &text[..length]),
        (None, Some((WORD, word))) if word.len() > 6 && word.ends_with("ly") => (run.len(), FILLER, word),
        (None, Some((cues, name))) => (run.len(), cues, name),
        (None, None) => (first.len_utf8(), if first.is_alphabetic() { WORD } else { 0 }, &text[..first.len_utf8()]),
    }
}

fn is_particle(text: &str) -> bool {
    (1..=3).contains(&text.chars().count()) && text.chars().all(|c| ('\u{590}'..='\u{6ff}').contains(&c))
}

/// The unspaced stretch that `text` starts with, if it could be a word or a name.
fn run(text: &str, follows_space: bool) -> &str {
    let text = &text[..text.floor_char_boundary(320)];
    let marks = ["./", "../", "~/.", "~/", "--", ".", "/", "#", "@"];
    let opening = marks.iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    let stretch = |with_cjk: bool| {
        let mut depth = 0;
        let ends = |&(at, c): &(usize, char)| {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            match c {
                '(' | '[' if before.ends_with('/') || after.starts_with(')') => depth += 1,
                ')' | ']' if depth > 0 => depth -= 1,
                '?' | '&' => {
                    return !(before.contains('/') && after.split(' ').next().is_some_and(|it| it.contains('=')));
                }
                ',' | '–' => return !(before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric)),
                // Hebrew and Arabic join a particle to a Latin name with a hyphen.
                '-' => {
                    return after.starts_with('>') || is_particle(before) && after.starts_with(|c: char| c.is_ascii());
                }
                _ => return !("/\\._:#@*~+=<>{}$%".contains(c) || c.is_alphanumeric() && (with_cjk || !is_cjk(c))),
            }
            false
        };
        let end = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
        text[..end].trim_end_matches(['.', ':', '-', '='])
    };
    let is_latin = opening.starts_with(|c: char| (c.is_alphanumeric() && !is_cjk(c)) || c == '_');
    let latin = if is_latin { stretch(false) } else { "" };
    // A path may be partly Chinese. Then a space shows where it starts, and its extension where it ends.
    let may_go_on = match is_latin {
        true => latin.contains('/') && !latin.rsplit('/').next().is_some_and(|base| base.contains('.')),
        false => follows_space && text.starts_with(is_cjk) && text.chars().take(5).any(|c| c == '/'),
    };
    let wide = if may_go_on { stretch(true) } else { latin };
    let extension = wide[latin.len()..].find('.').map(|dot| latin.len() + dot + 1);
    extension.map_or(latin, |at| &wide[..at + wide[at..].bytes().take_while(u8::is_ascii_alphanumeric).count()])
}
