//! Collects what prose and code write alike: an address, a library, a version or an amount.

use super::code::{self, Found};
use super::cues::*;
use super::{shapes, tokens};
use crate::audit::claim::{Assertion, Sort, Stance};
use crate::audit::paths;
use crate::audit::rivals::Product;
use crate::text::among;

/// Ports that servers take unless told otherwise, so that no project need name them.
const USUAL_PORTS: &str = "3306 4200 4321 5173 5432 6379 8000 8501 11434 27017";
/// Units of time and size, by their first three letters.
const UNITS: &str =
    "ms s sec seg sek m min h hr hrs hou hor d day kb mb gb px dp % hz fps 秒 分钟 小时 天 초 분 сек мин";

pub fn spoken(token: &tokens::Token, passage: &str) -> impl Iterator<Item = Found> + use<> {
    address(token.whole)
        .into_iter()
        .chain(port(token, passage))
        .chain(token.whole.split_once("/releases/tag/").and_then(|(_, tag)| release(tag.rsplit("%40").next()?)))
        .chain(image(token.text))
        .chain(folder(token.whole))
        .chain(variable(token.whole))
        .chain(product(token, passage))
        .chain(products(token.whole))
        .chain(module(token))
        .chain(subject(token, passage))
        .chain(amount(token, passage))
}

/// The port of an address on the writer's own machine, and the route of one that is the project's own server.
fn address(text: &str) -> Vec<Found> {
    let url =
        text.split_once("://").map_or(text, |(_, rest)| rest).split([' ', '"', '\'', ')']).next().unwrap_or_default();
    let (host, after) = url.split_at(url.find([':', '/']).unwrap_or(url.len()));
    let is_local = among("localhost 127.0.0.1 0.0.0.0", host) || url.starts_with(':');
    let is_own = is_local
        || text.contains("://") && after.starts_with(':') && !url.contains('@')
        || host.ends_with("URL")
        || text.contains("://") && after.starts_with("/api/");
    let after = Some(after).filter(|_| is_own);
    let (port, route) = after.map(|it| it.split_at(it.find('/').unwrap_or(it.len()))).unwrap_or_default();
    let port = port
        .strip_prefix(':')
        .filter(|it| is_local && it.parse::<u16>().is_ok_and(|port| port > 3000) && !among(USUAL_PORTS, it));
    let route = Some(shapes::classify(route, true))
        .filter(|_| !after.is_some_and(|it| it.contains("->")))
        .filter(|(cues, route)| *cues & ROUTE != 0 && *route != "/docs");
    let names = [port.map(|it| (it, Sort::Port)), route.map(|it| (it.1, Sort::Route))];
    names
        .into_iter()
        .flatten()
        .map(|(text, sort)| ("address", Stance::Presumed, code::name(text, sort, false)))
        .collect()
}

/// The number of "port 4500".
fn port(token: &tokens::Token, passage: &str) -> Option<Found> {
    token.text.parse::<u16>().ok().filter(|port| *port > 1024)?;
    let before = passage[..token.start].trim_end_matches([' ', '`', ':']).trim_end_matches(" is");
    let word = before.rsplit(|c: char| !c.is_alphabetic()).next()?;
    among("port porta puerto порт 端口 ポート 포트", &word.to_lowercase())
        .then(|| ("port", Stance::Presumed, code::name(token.text, Sort::Port, false)))
}

/// A version that may be one of the project's releases.
pub fn release(name: &str) -> Option<Found> {
    shapes::is_release(name).then(|| ("version-named", Stance::Presumed, Assertion::Tag { name: name.into() }))
}

/// An image with its version, such as `nginx:1.25-alpine`.
fn image(text: &str) -> Option<Found> {
    let (name, tag) =
        text.split_once(':').filter(|(name, _)| shapes::is_ref(name) && !name.contains('.') && *name != "localhost")?;
    let version = tag
        .split('-')
        .next()
        .filter(|it| shapes::classify(it, false).0 & (VERSION | NUMBER) != 0 && (it.contains('.') || it.len() < 3))?;
    Some(("required", Stance::Implied, code::package(paths::basename(name), Some(version))))
}

/// The folder that `plans/<name>/brief.md` or `locales/{de,en}.json` starts with.
fn folder(text: &str) -> Option<Found> {
    let fixed = &text[..=text[..text.find(['{', '<', '*'])?].rfind('/')?];
    shapes::is_ref(fixed.trim_end_matches('/')).then(|| ("folder-of-pattern", Stance::Presumed, code::file(fixed)))
}

/// The variable that `SHOP_HOME/logs` starts with.
fn variable(text: &str) -> Option<Found> {
    let (top, rest) = text.split_once('/')?;
    let (cues, name) = shapes::classify(top, false);
    (cues == KEY && rest.starts_with(char::is_lowercase))
        .then(|| ("mentioned", Stance::Presumed, code::name(name, Sort::Variable, false)))
}

/// A commit's subject, known by its label: `fix(cart): round the tax`. After an id, it is checked with that.
fn subject(token: &tokens::Token, passage: &str) -> Option<Found> {
    let (label, rest) = token.whole.split_once(": ").filter(|_| token.is(CODE))?;
    let is_label = label.split(['(', '!']).next()?.bytes().all(|byte| byte.is_ascii_lowercase());
    let before = &passage[passage.ceil_char_boundary(token.start.saturating_sub(60))..token.start];
    (is_label && rest.split(' ').count() > 3 && tokens::cues_of(before) & HASH == 0)
        .then(|| ("subject", Stance::Implied, Assertion::Subject { text: token.whole.into() }))
}

/// The well-known library that a token names, alone or with the next word.
fn product(token: &tokens::Token, passage: &str) -> Option<Found> {
    let name = token.text.strip_suffix("-based").unwrap_or(token.text);
    let name = name.split_once('/').filter(|(host, _)| host.contains('.')).map_or(name, |_| paths::basename(name));
    let next = passage.get(token.start..)?.strip_prefix(name).and_then(|rest| rest.strip_prefix(' '));
    let next = next.and_then(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next()).filter(|it| !it.is_empty());
    let names = next.map(|next| format!("{name} {next}")).into_iter().chain([name.to_owned()]);
    let (product, name) =
        names.filter(|_| token.is(WORD | NAME)).find_map(|name| Some((Product::called(&name)?, name)))?;
    // "Click the button" names none.
    let before = passage[..token.start].trim_end();
    let has_object = next.is_some_and(|next| next.starts_with(char::is_lowercase) && tokens::cues_of(next) & WORD == 0);
    let is_verb = product.is_word && has_object && (before.is_empty() || before.ends_with(['.', ':']));
    (!is_verb).then(|| ("product-known", Stance::Implied, code::package(&name, None)))
}

/// The well-known libraries of `Express/SQLite`.
fn products(text: &str) -> Vec<Found> {
    let is_list = text.contains('/') && text.contains(char::is_uppercase) && !text.contains([':', ' ']);
    let is_path = paths::extension(text).is_some_and(|it| it != "js") || text.ends_with('/');
    let names = text.split('/').filter(|name| is_list && !is_path && Product::called(name).is_some());
    names.map(|name| ("product-known", Stance::Implied, code::package(name, None))).collect()
}

/// A package that is named by its address, as Go's are.
fn module(token: &tokens::Token) -> Option<Found> {
    let host = token.text.split_once('/').filter(|(_, rest)| rest.contains('/') && token.is(CODE))?.0;
    (host.contains('.') && token.is(WORD) && shapes::is_ref(token.text))
        .then(|| ("package-like", Stance::Implied, code::package(token.text, None)))
}

/// A package with its version, as a remark in code gives one: `vite@5.1` or "Next.js 14".
pub fn version(token: &tokens::Token, next: Option<&tokens::Token>) -> Option<Found> {
    let is_next = |it: &&tokens::Token| it.start == token.start + token.whole.len() + 1;
    let is_version = |it: &&tokens::Token| {
        it.is(VERSION) || it.text.parse::<u8>().is_ok_and(|it| it > 0) && token.is(CAPITAL | PATH)
    };
    let spaced =
        next.filter(is_next).filter(is_version).filter(|_| token.is(WORD | VAGUE)).map(|it| (token.text, it.text));
    let (name, version) = shapes::spec(token.text).or(spaced)?;
    Some(("required", Stance::Implied, code::package(name, Some(version.trim_start_matches('v')))))
}

/// A number with a unit, or one that is called a default.
fn amount(token: &tokens::Token, passage: &str) -> Option<Found> {
    (token.is(LITERAL | SLUG) && token.text.starts_with(|c: char| c.is_ascii_digit())).then_some(())?;
    let end = token.start + token.whole.len() + 2 * usize::from(token.is(CODE));
    let (before, after) = (&passage[..token.start], passage.get(end..)?);
    let before = before[before.ceil_char_boundary(before.len().saturating_sub(70))..].rsplit(['\n', ';']).next()?;
    let after = after[..after.floor_char_boundary(30)].split(['\n', ';']).next()?;
    let attached = token.text.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '%');
    let next = after.trim_start_matches([' ', '-']).split(|c: char| !c.is_alphabetic()).next()?;
    let is_unit = |word: &str| among(UNITS, crate::text::prefix(&word.to_lowercase(), 3));
    let text =
        if attached.is_empty() && is_unit(next) { format!("{} {next}", token.text) } else { token.text.to_owned() };
    let sentence = format!("{before} {after}");
    let cues = tokens::cues_of(&sentence);
    // What is to be raised "to 90 s" has not been.
    let (is_set, is_aim) = (cues & DEFAULT != 0, before.ends_with(" to ") && cues & (TOLD | DEFAULT) == 0);
    let is_estimate = before.trim_end().ends_with(['~', '≈']) || attached == "M";
    (!is_estimate && !is_aim && (text.contains(' ') || is_unit(attached) || is_set && attached.is_empty())).then_some((
        "amount",
        Stance::Implied,
        Assertion::Amount { text, sentence },
    ))
}
