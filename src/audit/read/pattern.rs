//! The patterns that rules are declared with: a row of steps over a sentence's tokens.
//!
//! | Step | Matches |
//! |---|---|
//! | `A\|B+C`, `'word` | A token with the cue `A`, or with both `B` and `C`; that very word |
//! | `~A`, `A?`, `A*` | Any other token; one or none; any number |
//! | `@A`, `%A` | The subject, which may be a list; the object |
//! | `!A`, `<A` | Nothing, unless the next token, or the last one, is an `A` |
//! | `^`, `^^`, `$` | The start of a clause; of the sentence, with or without the label lent to it; the end of a clause |
//! | `.` | The end of a clause that no condition, exception or list follows |

use std::ops::Range;

use super::cues::{self, *};
use super::tokens::Token;

/// How many tokens one `*` takes at most, which keeps the work linear.
const MOST_REPEATS: usize = 16;

pub struct Pattern {
    steps: Vec<(Mark, Class)>,
    /// The sentence must have one cue of each of these.
    needs: Vec<Cues>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Times(usize, usize),
    Subject,
    Object,
    NotNext,
    NotLast,
    Start,
    SentenceStart,
    End,
    FullEnd,
}

#[derive(Default)]
struct Class {
    any: Cues,
    pairs: Vec<(Cues, Cues)>,
    words: Vec<&'static str>,
    is_inverted: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Match {
    pub range: Range<usize>,
    /// With the commas between its members.
    pub subjects: Range<usize>,
    pub object: Option<usize>,
}

impl Class {
    fn parse(source: &'static str) -> Class {
        let mut class = Class { is_inverted: source.starts_with('~'), ..Class::default() };
        let cue = |name| cues::named(name).unwrap_or_else(|| panic!("no cue is called {name}"));
        for choice in source.trim_start_matches('~').split('|').filter(|choice| !choice.is_empty()) {
            match (choice.strip_prefix('\''), choice.split_once('+')) {
                (Some(word), _) => class.words.push(word),
                (_, Some((one, other))) => class.pairs.push((cue(one), cue(other))),
                _ => class.any |= cue(choice),
            }
        }
        class
    }

    fn has(&self, token: Option<&Token>) -> bool {
        token.is_some_and(|token| {
            let is_listed = token.is(self.any)
                || self.pairs.iter().any(|(one, other)| token.is(*one) && token.is(*other))
                || self.words.iter().any(|word| token.text.eq_ignore_ascii_case(word));
            is_listed != self.is_inverted
        })
    }
}

impl Pattern {
    pub fn parse(source: &'static str) -> Pattern {
        let step = |word: &'static str| match (
            word,
            word.split_at(1),
            word.split_at(word.floor_char_boundary(word.len() - 1)),
        ) {
            ("^", ..) => (Mark::Start, ""),
            ("^^", ..) => (Mark::SentenceStart, ""),
            ("$", ..) => (Mark::End, ""),
            (".", ..) => (Mark::FullEnd, ""),
            (_, ("@", class), _) => (Mark::Subject, class),
            (_, ("%", class), _) => (Mark::Object, class),
            (_, ("!", class), _) => (Mark::NotNext, class),
            (_, ("<", class), _) => (Mark::NotLast, class),
            (_, _, (class, "*")) => (Mark::Times(0, MOST_REPEATS), class),
            (_, _, (class, "?")) => (Mark::Times(0, 1), class),
            _ => (Mark::Times(1, 1), word),
        };
        let steps: Vec<_> = source.split_whitespace().map(step).map(|(mark, it)| (mark, Class::parse(it))).collect();
        let needed = steps.iter().filter(|(mark, class)| {
            matches!(mark, Mark::Times(1, _) | Mark::Subject | Mark::Object)
                && class.words.is_empty()
                && !class.is_inverted
        });
        let needs = needed.map(|(_, class)| class.pairs.iter().fold(class.any, |all, pair| all | pair.0)).collect();
        Pattern { steps, needs }
    }

    /// The greediest match from each start. `all` is the sum of the tokens' cues.
    pub fn matches(&self, tokens: &[Token], all: Cues) -> Vec<Match> {
        let starts = 0..if self.needs.iter().all(|cues| cues & all != 0) { tokens.len() } else { 0 };
        starts.filter_map(|at| go(&self.steps, tokens, at, &Match { range: at..at, ..Match::default() })).collect()
    }
}

fn go(steps: &[(Mark, Class)], tokens: &[Token], at: usize, so_far: &Match) -> Option<Match> {
    let Some(((mark, class), rest)) = steps.split_first() else {
        return Some(Match { range: so_far.range.start..at, ..so_far.clone() });
    };
    let (last, next) = (tokens.get(at.wrapping_sub(1)), tokens.get(at));
    let holds = match *mark {
        Mark::Times(least, most) => {
            let run = (at..at + most).take_while(|at| class.has(tokens.get(*at))).count();
            return (least..=run).rev().find_map(|taken| go(rest, tokens, at + taken, so_far));
        }
        Mark::Subject if class.has(next) => {
            let joins = |at: usize| tokens[at..].iter().take(2).take_while(|token| token.is(COMMA | AND | OR)).count();
            let longer = |&end: &usize| {
                (joins(end) > 0 && class.has(tokens.get(end + joins(end)))).then(|| end + joins(end) + 1)
            };
            let ends: Vec<_> = std::iter::successors(Some(at + 1), longer).collect();
            return ends
                .into_iter()
                .rev()
                .find_map(|end| go(rest, tokens, end, &Match { subjects: at..end, ..so_far.clone() }));
        }
        Mark::Object if class.has(next) => {
            return go(rest, tokens, at + 1, &Match { object: Some(at), ..so_far.clone() });
        }
        Mark::Subject | Mark::Object => false,
        Mark::NotNext => !class.has(next),
        Mark::NotLast => !class.has(last),
        Mark::Start => last.is_none_or(|last| last.is(BREAK | COLON)),
        Mark::SentenceStart => {
            tokens[..at].iter().all(|it| it.is(TICK) || next.is_some_and(|next| next.start == it.start))
        }
        Mark::End => next.is_none_or(|next| next.is(BREAK | COLON)),
        Mark::FullEnd => next.is_none_or(|next| next.is(BREAK) && !next.is(IF | AFTER | EXCEPT | WHICH)),
    };
    holds.then(|| go(rest, tokens, at, so_far)).flatten()
}
