//! Ties a file, a place in it or a type to the symbols and the code that stand beside it, by their positions alone.

use super::cues::*;
use super::passages::Passage;
use super::tokens::Token;
use crate::audit::claim::{Assertion, Beside, Claim, Home, SHORTEST_QUOTE, Stance};
use crate::audit::{Kind, likeness, paths, source};

/// How many lines below a file the note may still be telling what is there.
const LINES_BELOW: usize = 8;
/// How many claims around a file are looked at, which keeps the work linear.
const MOST_NEAR: usize = 40;

/// What its own sentence gives with the file or the type at the token `at`.
pub fn of(tokens: &[Token], at: usize, said: &Assertion) -> Beside {
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let opens = before.iter().all(|it| it.is(TICK | NUMBER | WRITE | FILE | COLON))
        || matches!((before, after), ([word], [colon, ..]) if word.is(IN) && colon.is(COLON))
        || before.last().is_some_and(|it| {
            it.text == "|" || it.is(COLON) && before.len() <= 3 && !before.iter().any(|it| it.is(NAME))
        });
    let is_glossed = after.iter().skip(1).take(3).any(|it| it.is(TERM | LINK));
    let after = &after[after.iter().take_while(|it| it.is(TICK)).count()..];
    let closes = after.first().is_none_or(|it| it.is(LINK | HOLD | STOP | INNER) || it.is(OPEN) && is_glossed);
    if said.kind() != Kind::File {
        let follows_member =
            before.iter().rev().take(3).take_while(|it| !it.is(BREAK | PLAN | BASE)).any(|it| it.is(IDENT));
        // A short word of any language between a name and a type is most likely "in".
        let is_in = match before {
            [.., member, word] if member.is(TERM) && word.is(WORD) => word.text.len() < 3,
            [earlier @ .., word] => word.is(IN) && earlier.iter().any(|it| it.is(TERM)),
            [] => false,
        };
        let can_hold =
            matches!(said.kind(), Kind::Symbol | Kind::Dependency) && !tokens[at].text.starts_with(char::is_lowercase);
        return Beside {
            is_topic: opens && after.iter().take(2).any(|it| it.is(LINK | INNER)) || follows_member,
            is_container: is_in && can_hold,
            ..Beside::default()
        };
    }
    let quotes = tokens
        .iter()
        .filter(|it| it.is(CODE) && !it.is(PATH | TERM) && it.whole.len() > 8 || it.is(ROUTE) && said.is_place());
    // In "moved `a.rs` to `b.rs`", the file itself is meant.
    let is_moved_to = before.iter().any(|it| it.is(PATH)) && !before.iter().any(|it| it.is(TERM));
    // A file in a lead-in is the topic of what follows.
    let leads = tokens.last().is_some_and(|it| it.is(COLON)) && !tokens.iter().any(|it| it.is(TERM));
    let is_remark = matches!((before, after), ([words @ .., open], [close, link, ..])
        if open.is(OPEN) && close.is(CLOSE) && link.is(LINK) && !words.iter().any(|it| it.is(NAME | BREAK)));
    let is_topic = opens && closes || leads || is_remark;
    // In "`fleet.py`: Boat, Crew", plain words are types.
    let is_list = is_topic && after.len() > 3 && after[1..].iter().all(|it| it.is(CAPITAL | COMMA | STOP));
    let types = after.iter().filter(|it| is_list && it.is(CAPITAL) && it.is(WORD));
    Beside {
        is_topic,
        is_container: before.last().is_some_and(|it| it.is(IN) || it.is(TO) && !is_moved_to)
            || is_topic && after.iter().any(|it| it.is(SYMBOL) || it.is(CODE) && it.is(PATH) && it.is(VAGUE)),
        symbols: types.map(|it| it.text.into()).collect(),
        quotes: quotes.take(4).map(|it| if it.is(ROUTE) { it.text } else { it.whole }.into()).collect(),
    }
}

/// The lines that follow the name at `at`. Where a sentence names no file, those in its brackets go with its first name.
pub fn lines<'a>(tokens: &'a [Token<'a>], at: usize) -> Option<&'a Token<'a>> {
    let next = tokens[at + 1..].iter().find(|it| !it.is(NOUN | OPEN | IN | ABOUT | LINK)).filter(|it| it.is(LINES));
    let is_first = || {
        tokens[at].is(CODE)
            && likeness::parts(tokens[at].text).len() > 1
            && !tokens[..at].iter().any(|it| it.is(TERM))
            && !tokens.iter().any(|it| it.is(PATH))
    };
    let bracketed = tokens[at..].windows(3).find(|it| it[0].is(OPEN | ABOUT) && it[1].is(LINES) && it[2].is(CLOSE));
    next.or(bracketed.filter(|_| is_first()).map(|it| &it[1]))
}

/// Gives a line of code to the place in a file, or the file as a topic, that stands just above its block.
pub fn quote(claims: &mut [Claim], code: &Passage) {
    let (line, text) = (code.line_at(0), code.text.split(" //").next().unwrap_or_default().trim());
    let mut above = claims.iter_mut().rev().take(MOST_NEAR).take_while(|claim| claim.line + LINES_BELOW > line + 1);
    if let Some(claim) = above.find(|claim| is_file(claim))
        && (claim.assertion.is_place() || claim.beside.is_topic && claim.rule != "listed")
        && text.len() >= SHORTEST_QUOTE
        && !text.starts_with(['#', '/'])
    {
        claim.beside.quotes.push(text.to_owned());
    }
}

/// Gives files and types their symbols. The claims are in the order of their lines.
pub fn furnish(claims: &mut [Claim]) {
    for at in (0..claims.len()).filter(|at| is_file(&claims[*at])).collect::<Vec<_>>() {
        furnish_file(claims, at);
    }
    claims.chunk_by_mut(|one, other| one.line == other.line).for_each(furnish_type);
}

fn is_file(claim: &Claim) -> bool {
    claim.assertion.kind() == Kind::File
}

fn home(claim: &Claim) -> Option<&Home> {
    if let Assertion::Name(name) = &claim.assertion { Some(&name.home) } else { None }
}

/// A file has the symbols of its line, or else those below it. Where a line has several files, each has its nearest.
fn furnish_file(claims: &mut [Claim], at: usize) {
    let (file, start) = (&claims[at], claims.partition_point(|it| it.line < claims[at].line));
    let near = &claims[start..claims.len().min(start + MOST_NEAR)];
    let (beside, below) = near.split_at(near.partition_point(|it| it.line == file.line));
    let is_place = file.assertion.is_place();
    let is_shared = beside.iter().any(|it| {
        is_file(it)
            && (it.assertion.is_place() || !is_place)
            && paths::basename(&it.subject) != paths::basename(&file.subject)
    });
    let is_nearest = |it: &Claim| matches!(home(it), Some(Home::Beside(its) | Home::In(its)) if *its == file.subject);
    let looks_below =
        (file.beside.is_topic || is_place) && !is_shared && beside.iter().all(|it| it.assertion.kind() != Kind::Symbol);
    let below = below.iter().take_while(|it| looks_below && it.line <= file.line + LINES_BELOW && !is_file(it));
    let below =
        below.filter(|it| if it.group == file.group { is_place || file.rule == "file-label" } else { is_nearest(it) });
    // A sentence may wrap between a symbol and its file.
    let above = claims[..start].iter().rev().take(MOST_NEAR).take_while(|it| it.line + 1 == file.line);
    let above = above.filter(|it| matches!(home(it), Some(Home::In(_))) && is_nearest(it) && it.group == file.group);
    let all = above.chain(beside.iter().filter(|it| !is_shared || is_nearest(it))).chain(below);
    let mut all: Vec<_> =
        all.filter(|it| (it.stance >= Stance::Presumed || is_place) && it.symbol().is_some()).collect();
    // A function says more of its file than its arguments do.
    if !is_place && all.iter().any(|it| it.rule != "mentioned") {
        all.retain(|it| it.rule != "mentioned");
    }
    let symbols: Vec<_> = all.into_iter().filter_map(Claim::symbol).collect();
    // Whatever else the line names may be what the file is named for.
    let is_placed = |it: &&Claim| matches!(home(it), Some(Home::In(_))) && it.assertion.is_presence();
    let placed = beside.iter().filter(is_placed).map(|it| source::last_part(&it.subject).to_owned());
    let others: Vec<_> = beside.iter().filter_map(Claim::symbol).chain(placed).filter(|_| !is_shared).collect();
    let end = start + if is_place && !is_shared { beside.len() } else { 0 };
    claims[at].beside.quotes.extend(others.into_iter().filter(|it| !symbols.contains(it)));
    claims[at].beside.symbols.splice(..0, symbols);
    claims[at].beside.is_topic &= !is_shared;
    // The place answers for its lines.
    for claim in claims[start..end].iter_mut().filter(|it| it.symbol().is_some()) {
        if let Assertion::Name(name) = &mut claim.assertion {
            name.lines = None;
        }
    }
}

/// A type has the member that is said to be in it. The only one on a line with no file has the other symbols of that line.
fn furnish_type(line: &mut [Claim]) {
    let owned = |it: &Claim| {
        if let Some(Home::Of(owner)) = home(it) { Some((owner.clone(), it.subject.clone())) } else { None }
    };
    for (owner, member) in line.iter().take(MOST_NEAR).filter_map(owned).collect::<Vec<_>>() {
        if let Some(claim) = line.iter_mut().find(|it| it.subject == owner && it.beside.is_container) {
            claim.beside = Beside { symbols: vec![member], ..Beside::default() };
        }
    }
    let is_type = |word: &String| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_free = |it: &&Claim| {
        it.stance >= Stance::Presumed && !matches!(home(it), Some(Home::Of(_))) && !it.subject.starts_with('_')
    };
    let symbols = line.iter().take(MOST_NEAR).filter(is_free).filter_map(Claim::symbol);
    let (types, others): (Vec<_>, Vec<_>) = symbols.partition(is_type);
    if let [only] = &types[..]
        && !line.iter().any(is_file)
        && let Some(claim) = line.iter_mut().find(|it| it.subject == *only)
    {
        claim.beside.symbols = others;
    }
}
