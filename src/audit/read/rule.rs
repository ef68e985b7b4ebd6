//! What a rule of wording is: a name, patterns, an effect, and the sentences that it must and must not change.

use std::ops::Range;
use std::sync::OnceLock;

use super::cues::*;
use super::pattern::{Match, Pattern};
use super::tokens::Token;
use super::{beside, shapes};
use crate::audit::claim::{Assertion, Home, Name, Sort, Stance};
use crate::audit::paths;

pub struct Rule {
    pub name: &'static str,
    pub effect: Effect,
    pub when: &'static [&'static str],
    pub patterns: OnceLock<Vec<Pattern>>,
    #[cfg(test)]
    pub must: &'static [&'static str],
    #[cfg(test)]
    pub must_not: &'static [&'static str],
}

/// Declares rules in the order in which they apply.
macro_rules! rules {
    ($($name:literal => $effect:expr, when $when:tt must $must:tt not $not:tt)*) => {
        pub static RULES: [Rule; [$($name),*].len()] = [$(Rule {
            name: $name,
            effect: $effect,
            when: &$when,
            patterns: std::sync::OnceLock::new(),
            #[cfg(test)]
            must: &$must,
            #[cfg(test)]
            must_not: &$not,
        }),*];
    };
}
pub(super) use rules;

pub enum Effect {
    /// What is within reach is said no more firmly than this.
    Softens(Stance, Span),
    /// What is within reach is there already, though it stands among plans.
    Presumes(Span),
    /// The names within reach are said to exist no more firmly than this. Other claims about them stand.
    Excuses(Stance, Span),
    /// Each subject is claimed so, unless an earlier rule has made a claim of that kind about it.
    Claims(Stance, fn(&Spot) -> Option<Assertion>),
}

#[derive(Clone, Copy)]
pub enum Span {
    /// The subjects, or else the whole match.
    Matched,
    /// From the clause's start, or from the match if a deed comes first, up to a "but" or the next deed.
    Onward,
    /// From the subject or the match, likewise.
    Rest,
    /// From the last "but" to the end of the match.
    Back,
    Sentence,
}

impl Rule {
    pub fn matches(&self, tokens: &[Token]) -> Vec<Match> {
        let all = tokens.iter().fold(0, |all, token| all | token.cues);
        let patterns = self.patterns.get_or_init(|| self.when.iter().map(|source| Pattern::parse(source)).collect());
        patterns.iter().flat_map(|pattern| pattern.matches(tokens, all)).collect()
    }
}

impl Span {
    pub fn of(self, found: &Match, tokens: &[Token]) -> Range<usize> {
        let Range { start, end } = if found.subjects.is_empty() { found.range.clone() } else { found.subjects.clone() };
        let back = |cues| tokens[..=start.min(tokens.len() - 1)].iter().rposition(|token| token.is(cues)).unwrap_or(0);
        let ahead = |cues| (end..tokens.len()).find(|at| tokens[*at].is(cues)).unwrap_or(tokens.len());
        let is_deed = |at: usize| tokens[at].is(TOLD) && !tokens[at].is(BASE) && (at == 0 || !tokens[at - 1].is(BE));
        let next_deed = (end + 1..tokens.len()).find(|at| is_deed(*at) && tokens[at - 1].is(COMMA | DASH));
        let limit = ahead(BUT).min(next_deed.unwrap_or(tokens.len()));
        // What starts in brackets ends with them.
        let limit = if tokens[back(OPEN | CLOSE)].is(OPEN) { limit.min(ahead(CLOSE)) } else { limit };
        match self {
            Span::Matched => start..end,
            Span::Onward if !(back(BREAK)..start).any(is_deed) => back(BREAK)..limit,
            Span::Onward | Span::Rest => start..limit,
            Span::Back => back(BUT)..end,
            Span::Sentence => 0..tokens.len(),
        }
    }
}

/// One subject of a match.
pub struct Spot<'a> {
    pub tokens: &'a [Token<'a>],
    pub found: &'a Match,
    pub at: usize,
    /// The text of the passage.
    pub text: &'a str,
    /// The file that the sentence, or the item above it, is about.
    pub file: Option<&'a str>,
}

impl Spot<'_> {
    pub fn token(&self) -> &Token<'_> {
        &self.tokens[self.at]
    }

    pub fn subject(&self) -> String {
        path_of(self.token())
    }

    pub fn object(&self) -> Option<&Token<'_>> {
        self.found.object.map(|at| &self.tokens[at])
    }

    /// The first token of the match with one of these cues.
    pub fn first(&self, cues: Cues) -> Option<&Token<'_>> {
        self.tokens[self.found.range.clone()].iter().find(|token| token.is(cues))
    }

    /// Whether the negations in the match cancel out.
    pub fn affirms(&self) -> bool {
        let words = self.tokens[self.found.range.clone()].iter().skip_while(|token| token.is(TICK));
        words.filter(|token| token.is(NOT | NO | UN)).count() % 2 == 0
    }

    /// The subject as a name to look for in the code.
    pub fn name(&self, home: Home) -> Name {
        let (token, text) = (self.token(), self.token().text.to_owned());
        let is_setting = matches!(&home, Home::In(file) | Home::Beside(file) if paths::is_settings(file));
        let sort = match () {
            _ if text.starts_with("--") => Sort::Flag,
            _ if token.is(ROUTE) => Sort::Route,
            _ if token.is(COLOUR) => Sort::Colour,
            _ if is_setting => Sort::Key,
            _ if token.is(KEY) && !text.contains(char::is_lowercase) && !matches!(home, Home::In(_)) => Sort::Variable,
            _ => Sort::Symbol,
        };
        let lines =
            beside::lines(self.tokens, self.at).or(self.first(LINES)).and_then(|lines| shapes::lines(lines.text));
        let lines = lines.or_else(|| shapes::lines(shapes::place(self.object()?.text).1));
        let owner = text.rsplit_once(['.', ':', '#']).map(|(owner, _)| owner.trim_end_matches(':'));
        let home = match (home, owner) {
            (Home::Anywhere | Home::Beside(_), Some(owner)) if token.is(CAPITAL) && sort == Sort::Symbol => {
                Home::Of(owner.into())
            }
            (home, _) => home,
        };
        let name = Name { text, sort, home, lines, is_vague: false, is_made: false, is_there: true };
        Name { is_vague: token.is(VAGUE | WORD) || name.is_error(), ..name }
    }

    /// The object as a name's home, or else the file at hand.
    pub fn home(&self) -> Home {
        match self.object() {
            Some(object) if object.is(PATH) => Home::In(path_of(object)),
            _ => self.file.map_or(Home::Anywhere, |file| Home::Beside(file.to_owned())),
        }
    }
}

/// A token's text; for a path, without its line numbers and with forward slashes.
pub fn path_of(token: &Token) -> String {
    if token.is(PATH) { shapes::place(token.text).0.replace('\\', "/") } else { token.text.to_owned() }
}
