//! Collects what code mentions anywhere on a line: in a remark, an argument, a diagram or a pasted prompt.

use super::code::{self, Found};
use super::cues::*;
use super::spoken::{release, spoken, version};
use super::{shapes, tokens};
use crate::audit::claim::{Assertion, BranchState, Home, Name, Sort, Stance, Title, Whereabouts};
use crate::audit::{Kind, likeness, source};

/// What a token of prose holds besides its own name: the parts of a command, or of a longer code span.
pub fn within<'a>(token: &tokens::Token, passage: &str, file: impl Fn() -> Option<&'a str>) -> Vec<Found> {
    let mut found = Vec::new();
    if token.is(CODE) && token.whole.contains([' ', '=', '(', '<', '{']) {
        found.extend(if token.is(COMMAND | FLAG) { code::command(token.whole) } else { Vec::new() });
        if token.whole.contains(" = ") {
            found.extend(code::requirement(token.whole).map(|it| ("required", Stance::Implied, it)));
        }
        found.extend(mentions(token.whole));
    } else if token.whole == "npm" {
        let line = passage[token.start..].split(|c: char| !c.is_ascii() || ",.()".contains(c)).next();
        found.extend(line.into_iter().flat_map(code::command));
    }
    found.extend(embedded(token).map(|said| ("mentioned", Stance::Presumed, said)));
    found.extend(spoken(token, passage));
    for (.., said) in &mut found {
        if let Assertion::Name(Name { home: home @ Home::Anywhere, sort: Sort::Symbol | Sort::Variable, .. }) = said {
            *home = file().map_or(Home::Anywhere, |file| Home::Beside(file.into()));
        }
    }
    found
}

/// The names within a word of no known shape, such as `user_id?` or `open/readAll/close`.
fn embedded<'a>(token: &tokens::Token<'a>) -> impl Iterator<Item = Assertion> + use<'a> {
    // What starts with a dot is mostly a library's method, and what has angle brackets is markup.
    let is_shapeless = (token.is(WORD) || token.is(CODE) && token.whole.starts_with(['"', '\'']))
        && !token.whole.contains("YYYY")
        && !token.whole.starts_with(['.', '~'])
        && !token.whole.contains([' ', '*', '…', '<', '>'])
        && !token.whole.contains("://");
    let words = token.whole.split(|c| !source::is_word_char(c) && c != '-').filter(move |_| is_shapeless);
    let may_be_path = token.whole.contains('/');
    words.filter_map(move |word| match shapes::classify(word, false) {
        (KEY, name) => Some(code::name(name, Sort::Variable, false)),
        (cues, name) if cues & IDENT != 0 && (cues & VAGUE == 0 || name.contains('_') && !may_be_path) => {
            Some(code::name(name, Sort::Symbol, cues & VAGUE != 0))
        }
        _ => None,
    })
}

/// The names and settings of a line of code, or of a code span of several words. Code may be a sketch, so each is only
/// presumed to be there.
pub fn mentions(line: &str) -> impl Iterator<Item = Found> {
    let line = &line[..line.floor_char_boundary(600)];
    let (spaced, has_own_flags) = (
        format!(" {line}")
            .replace("**/*", "*")
            .replace("**", "")
            .replace("~=", " ")
            .replace(['=', '`', '$'], " ")
            .replace(" -D", " ")
            .replace(" env:", " "),
        !code::is_for_tool(line) && !line.contains(" -m "),
    );
    let name = |token: &tokens::Token| {
        let is_compound = || {
            likeness::parts(source::last_part(token.text)).len() > 1
                || token.text.contains("::")
                || token.is(CAPITAL) && likeness::parts(token.text).len() > 2
        };
        Some(match token.cues & !(CAPITAL | INDEFINITE) {
            PATH if !code::changes_files(line) => code::file(token.text),
            HASH if token.text.len() == 7 => {
                let text = line.split_once(token.text)?.1.trim().into();
                let title = Title { text, is_quoted: false };
                Assertion::Commit { id: token.text.into(), place: Whereabouts::Anywhere, title }
            }
            REF if !line.contains(" -b ") && !line.contains(" -c ") && !line.contains(" -d ") => {
                Assertion::Branch { name: token.text.into(), state: BranchState::Exists }
            }
            KEY => code::name(token.text, Sort::Variable, false),
            ROUTE => code::name(token.text, Sort::Route, false),
            FLAG if has_own_flags => code::name(token.text, Sort::Flag, true),
            cues if cues & IDENT != 0 && is_compound() => code::name(token.text, Sort::Symbol, cues & SYMBOL == 0),
            _ => return None,
        })
    };
    // Brackets stay in a route, where they mark a parameter.
    let unwrap =
        |word: &str| if word.contains('/') { word.to_owned() } else { word.replace(['<', '>', '{', '}'], " ") };
    let spaced = spaced.split(' ').map(unwrap).collect::<Vec<_>>().join(" ");
    let tokens = tokens::tokens(&spaced);
    let names: Vec<_> = tokens.iter().filter_map(name).chain(tokens.iter().flat_map(embedded)).collect();
    let versions = tokens.iter().enumerate().filter_map(|(at, token)| version(token, tokens.get(at + 1)));
    let releases = tokens.iter().filter(|it| it.text.starts_with('v')).filter_map(|it| release(it.text));
    let others: Vec<_> = versions.chain(tokens.iter().flat_map(|it| spoken(it, &spaced))).chain(releases).collect();
    let settings = line.split([',', '(', ')', '{', '}', '#']).filter_map(|part| {
        let (name, value) = shapes::assignment(part.split(" //").next()?.trim())?;
        (shapes::is_literal(value)
            && !value.starts_with(['"', '\''])
            && (likeness::parts(name).len() > 1 || part.contains(&format!("{name}="))))
        .then(|| Assertion::Value { name: name.into(), value: value.into(), home: None, is_default: false })
    });
    let others = line
        .split([' ', ',', '`'])
        .filter_map(code::requirement)
        .map(|it| ("required", Stance::Implied, it))
        .chain(others);
    let quoted = line.split('`').skip(1).step_by(2).chain(line.find("npm run ").map(|at| &line[at..]));
    let scripts = quoted.flat_map(code::command).map(|found| found.2).filter(|it| it.kind() == Kind::Script);
    names.into_iter().chain(settings).chain(scripts).map(|said| ("mentioned", Stance::Presumed, said)).chain(others)
}
