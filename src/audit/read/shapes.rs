//! What a run of characters is by its shape alone, in any language: a path, a commit id, an identifier, a flag.

use super::cues::*;
use crate::audit::evidence::TRUNKS;
use crate::audit::source::DECLARATIONS;
use crate::audit::{likeness, paths};
use crate::text::among;

/// Extensions that make a file of a bare name in any project. The project's own listing adds the rest.
const EXTENSIONS: &str = "rs py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte astro go java kt kts scala swift c h cc cpp \
    hpp cs csproj rb erb php ex exs erl hs lua dart zig sh bash zsh ps1 bat sql prisma proto graphql tf html css scss less \
    md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf env xml csv tsv lock gradle properties plist svg png jpg \
    pdf log db sqlite zip exe docx xlsx gd sol nix cmake mod";
const FILE_NAMES: &str = "Makefile Dockerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile Caddyfile LICENSE \
    CODEOWNERS .gitignore .gitattributes .dockerignore .editorconfig .npmrc .nvmrc .prettierrc .eslintrc .env .envrc";
/// What comes before the dot in `process.env` and `Node.js`.
const NOT_STEMS: &str = "process console res req resp response request self this window document import.meta math os \
    node next nuxt vue react three chart d3 express nest angular alpine p5 pdf video socket ember";
const PLACEHOLDERS: [&str; 14] = [
    "filename.",
    "-N-",
    "...",
    "…",
    "path/to",
    "xxx",
    "XXX",
    "YYYY",
    "MM-DD",
    "NNN",
    "/foo.",
    "/foo/",
    "your-",
    "your_",
];
const BRANCH_FOLDERS: &str = "feature feat fix bugfix hotfix chore refactor topic wip release spike experiment exp perf \
    origin upstream claude codex dependabot";
const SYSTEM_FOLDERS: &str =
    "tmp var home usr etc opt Users root mnt run media dev proc sys srv bin Volumes Library Applications";

/// The cues of `text`, and the part of it that is the name. `is_code` tells that it was in backticks.
pub fn classify(text: &str, is_code: bool) -> (Cues, &str) {
    let digits = text.trim_start_matches(['v', '^', '~']);
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_branch = text.split_once('/').is_some_and(|(top, _)| among(BRANCH_FOLDERS, top)) && is_ref(text);
    let tip = text.split_once('@').filter(|(branch, _)| TRUNKS.contains(branch));
    match () {
        _ if text.len() > 300 => (WORD, text),
        _ if let Some((key, _)) = assignment(text).filter(|_| spec(text).is_none()) => identifier(key, true, KEY),
        _ if text.contains("://") && !text.contains(' ') => (WORD, text),
        _ if text.contains(' ') => spaced(text),
        _ if let Some((HASH, id)) = text.split_once("..").map(|(from, _)| classify(from, is_code)) => (HASH, id),
        _ if let Some((HASH, id)) = tip.map(|(_, id)| classify(id, is_code)) => (HASH, id),
        _ if is_hex(text) && !text.contains(char::is_uppercase) && matches!(text.len(), 7..=40 | 64) => {
            let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
            (if is_mixed { HASH } else { HASH | VAGUE }, text)
        }
        _ if text.len() == 7 && text.strip_prefix('#').is_some_and(is_hex) => (COLOUR | LITERAL, text),
        // `L2` is a layer or a level.
        _ if (text.starts_with('L') && text.len() > 2 || text.starts_with(':')) && lines(text).is_some() => {
            (LINES, text)
        }
        _ if digits.starts_with(char::is_numeric) && digits.chars().all(|c| "0123456789,._/+-–x".contains(c)) => {
            (if text.contains(['.', 'v']) { VERSION | LITERAL } else { NUMBER | LITERAL }, text)
        }
        _ if is_release(text) => (VERSION | LITERAL, text),
        _ if is_literal(text) => (LITERAL, text),
        // Libraries add it unasked.
        _ if text == "--help" => (WORD, text),
        _ if text.strip_prefix("--").is_some_and(|name| is_identifier(&name.replace('-', "_"))) => (FLAG, text),
        _ if spec(text).is_some()
            || text.strip_prefix('@').is_some_and(|it| it.matches('/').count() == 1 && is_ref(it)) =>
        {
            (SPEC, text)
        }
        _ if is_image(text) => (TAGGED | WORD, text),
        // Elixir and Erlang give a function with the number of its arguments.
        _ if let Some((name, [b'0'..=b'9'])) = text.split_once('/').map(|(name, count)| (name, count.as_bytes()))
            && name.contains(['_', '?', '!']) =>
        {
            identifier(name.trim_end_matches(['?', '!']), is_code, IDENT)
        }
        _ if is_branch && !has_extension(text) => (REF, text),
        _ if let Some(route) = route(text) => {
            (if route.matches('/').count() > 1 { ROUTE } else { ROUTE | VAGUE }, route)
        }
        _ if let Some(cues) = path(place(text).0, is_code) => (cues, text),
        _ => identifier(text, is_code, IDENT),
    }
}

/// A code span of several words.
fn spaced(text: &str) -> (Cues, &str) {
    let (first, rest) = text.split_once(' ').unwrap_or_default();
    let declared = text.split(' ').find(|word| !among(DECLARATIONS, word)).filter(|_| among(DECLARATIONS, first));
    let called = Some(first).filter(|first| first.contains('(') && text.contains(')'));
    match declared.or(called).and_then(|name| name.split(['(', '<', ':']).next()) {
        _ if text.starts_with("git status") => (TREE, text),
        _ if spec(text).is_some() => (SPEC, text),
        _ if among("GET POST PUT PATCH DELETE", first)
            && let Some(route) = route(rest.strip_prefix("api").unwrap_or(rest)) =>
        {
            (ROUTE, route)
        }
        Some(name) if is_identifier(name) => identifier(name, true, IDENT | SYMBOL),
        _ if matches!(classify(first, true).0, HASH | FLAG) => classify(first, true),
        _ if first.contains('/') && !first.contains('.') && !text.contains(" -") && !first.starts_with('/') => {
            (if text.split(' ').count() <= 3 && has_extension(text) { PATH } else { COMMAND }, text)
        }
        _ => (COMMAND, text),
    }
}

/// The two sides of `KEY=value` or `key: value`.
pub fn assignment(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once('=').or_else(|| text.split_once(": "))?;
    let is_declaration =
        |(words, _): &(&str, &str)| words.split(' ').any(|it| among("const let var val static export", it));
    let key = key.split_once(": ").filter(|(_, sort)| is_identifier(sort.trim())).map_or(key, |it| it.0);
    let key = key.trim().rsplit_once(' ').filter(is_declaration).map_or(key, |it| it.1);
    let (key, value) = (key.trim().trim_matches('"'), value.trim().trim_end_matches([';', ',']));
    let value =
        value.strip_prefix('{').and_then(|it| it.strip_suffix('}')).filter(|it| is_literal(it)).unwrap_or(value);
    // In `DEBUG=1 make`, the command is what matters.
    let is_prefix = !text.contains(" =") && !text.contains(": ") && value.contains(' ') && !is_literal(value);
    (is_identifier(&key.replace('-', "_")) && !value.starts_with('=') && !is_prefix).then_some((key, value))
}

/// Whether it is a number, with or without a unit, a truth value or a quoted string.
pub fn is_literal(text: &str) -> bool {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let is_number = text.len() - number.len() <= 3 && number.replace(['_', ','], "").parse::<f64>().is_ok();
    let is_quoted = |mark| text.len() > 2 && text.starts_with(mark) && text[1..].find(mark) == Some(text.len() - 2);
    is_number || among("true false True False", text) || is_quoted('"') || is_quoted('\'')
}

/// Whether it is a version of three numbers, which may be an early one: `v1.4.0`, `1.0.0a5`, `2.0.0-rc.1`.
pub fn is_release(text: &str) -> bool {
    let parts: Vec<_> = text.trim_start_matches('v').splitn(3, '.').collect();
    let [major, minor, rest] = parts[..] else { return false };
    let early = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_early = early.trim_start_matches('-').starts_with(['a', 'b', 'r', 'd'])
        && early[1..].chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    [major, minor].iter().all(|part| part.parse::<u16>().is_ok())
        && early.len() < rest.len()
        && (early.is_empty() || is_early && !has_extension(text))
}

/// The package and the version of `vite@5.1`, `httpx==0.27` or `io.ktor:ktor-core:2.3`.
pub fn spec(text: &str) -> Option<(&str, &str)> {
    let (name, version) = ["==", ">=", "~=", "<=", "<", " "]
        .iter()
        .find_map(|mark| text.split_once(mark))
        .or(text.rsplit_once('@'))
        .or(text.rsplit_once(':').filter(|(name, _)| name.contains(':') && name.contains('.')))?;
    let name = name.split('[').next()?.rsplit(':').next()?;
    let version = version.trim_start_matches(['^', '~', 'v']);
    let is_version = version.starts_with(char::is_numeric)
        && (version.contains('.') || text.contains('@'))
        && version.bytes().all(|byte| b"0123456789.x".contains(&byte));
    (is_version && is_ref(name.trim_start_matches('@')) && !name.starts_with(char::is_numeric))
        .then_some((name, version))
}

fn is_image(text: &str) -> bool {
    let is_name =
        |name: &str| is_ref(name) && !has_extension(name) && !name.contains(char::is_uppercase) && name != "localhost";
    text.split_once(':').is_some_and(|(name, tag)| is_name(name) && is_ref(&format!("v{tag}")) && !tag.is_empty())
}

/// An address on a server, without its query.
fn route(text: &str) -> Option<&str> {
    let route = text.split('?').next()?;
    let top = route.strip_prefix('/')?.split('/').next()?;
    let is_plain = route.chars().all(|c| c.is_ascii_alphanumeric() || "/-_:{}[]<>*".contains(c));
    // `/tide:plan` is an agent's command.
    let is_step = top.len() > 1 && top.starts_with(char::is_lowercase) && !top.contains(':');
    (is_plain && is_step && !among(SYSTEM_FOLDERS, top)).then_some(route)
}

/// Whether `to` is too unlike the file `from` to be its new name, as in `chart.py → tides.json`.
pub fn is_output(from: &str, to: &str) -> bool {
    let stem = |path| paths::basename(path).split('.').next();
    has_extension(from) && has_extension(to) && paths::extension(from) != paths::extension(to) && stem(from) != stem(to)
}

fn has_extension(name: &str) -> bool {
    paths::extension(name).is_some_and(|extension| among(EXTENSIONS, extension))
}

fn path(name: &str, is_code: bool) -> Option<Cues> {
    if !name.contains(['.', '/', '\\']) {
        return (name.len() > 6 && among(FILE_NAMES, name)).then_some(PATH);
    }
    let rest = name.get(1..3).filter(|drive| matches!(*drive, ":/" | ":\\")).map_or(name, |_| &name[2..]);
    let is_odd = rest.contains(|c: char| "<>{}$=|\"'?;:,%#（）：，、".contains(c) || c.is_control());
    let is_open = name.contains('(') != name.contains(')');
    if is_odd || is_open || name.starts_with(['@', '-']) || PLACEHOLDERS.iter().any(|mark| name.contains(mark)) {
        return None;
    }
    let base = name.trim_end_matches('/').rsplit(['/', '\\']).next()?;
    let (stem, extension) = base.rsplit_once('.').unwrap_or((base, ""));
    let is_named = among(FILE_NAMES, base) || base.starts_with(".env.") || stem == "Dockerfile";
    let is_file = is_named || (!stem.is_empty() && among(EXTENSIONS, extension));
    let Some((top, _)) = name.split_once(['/', '\\']) else {
        let is_member = matches!(extension, "js" | "env" | "json" | "log") && among(NOT_STEMS, &stem.to_lowercase());
        let is_product =
            !is_code && extension == "js" && stem.starts_with(char::is_uppercase) && likeness::parts(stem).len() < 2;
        let is_vague = is_member
            || is_product
            || name.starts_with('*')
            || name.starts_with('_') && !name.starts_with("__")
            || (name.starts_with('.') && !is_named);
        return is_file.then_some(if is_vague { PATH | VAGUE } else { PATH });
    };
    let is_host =
        top.rsplit_once('.').is_some_and(|(host, end)| !host.is_empty() && among("com org net io dev app ai co", end));
    match () {
        _ if is_host || !name.contains(char::is_alphabetic) => None,
        _ if top == ".." && !is_file => Some(PATH | OUTSIDE),
        // `a.rs/b.rs` is a pair, and `/v2/report.csv` may be a route.
        _ if name.split('/').rev().skip(1).any(has_extension) || (top.is_empty() && name.matches('/').count() < 3) => {
            is_file.then_some(PATH | VAGUE)
        }
        _ if is_file || (name.ends_with('/') && is_code) => Some(PATH),
        _ if top.is_empty() => None,
        _ => (is_code || name.contains('.') || name.ends_with('/')).then_some(PATH | VAGUE),
    }
}

pub fn is_identifier(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.split("::").flat_map(|part| part.split(['.', '#'])).all(is_part)
}

/// A name of one plain word, or with humps but no backticks, may be a product's or a person's.
fn identifier(text: &str, is_code: bool, cues: Cues) -> (Cues, &str) {
    let name = text.split_once(['(', '<']).filter(|_| text.ends_with([')', '>'])).map_or(text, |(name, _)| name);
    let name = name.trim_start_matches('$');
    let has_hump = name.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) && name.contains(char::is_lowercase);
    let looks = (CAPITAL * Cues::from(name.trim_start_matches('.').starts_with(char::is_uppercase)))
        | (SLUG * Cues::from(name.contains('-')));
    let digits = || name.trim_end_matches(char::is_numeric).bytes().filter(u8::is_ascii_digit).count();
    let is_word = |part: &&str| part.len() > 2 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    match () {
        _ if name.len() < 2
            || name.ends_with('_') && !name.starts_with('_') && !has_hump && (!is_code || looks != CAPITAL)
            || !is_identifier(&name.replace('-', "_")) =>
        {
            (WORD | looks, text)
        }
        _ if name.contains('-') => (if is_code { cues | VAGUE | looks } else { WORD | looks }, name),
        // Placeholders, and the agent's own tools.
        _ if name.split_once('_').is_some_and(|(first, _)| among("your my mcp", &first.to_lowercase())) => (WORD, text),
        _ if name.contains('_') && !name.contains(char::is_lowercase) => (KEY, name),
        _ if text.ends_with("()") || is_code && text.ends_with(')') => (cues | SYMBOL | looks, name),
        // Many digits make an account's or a run's id.
        _ if digits() > 2 && name.split('_').filter(is_word).count() < 2 => (WORD, text),
        _ if name.contains("::") || is_code && (has_hump || name.contains('_')) => (cues | looks, name),
        // A product has neither a small first word nor three whole ones.
        _ if has_hump && is_wordy(name) => (cues | looks, name),
        _ if is_code || has_hump || name.contains('_') => (cues | VAGUE | looks, name),
        _ => (WORD | looks, text),
    }
}

fn is_wordy(name: &str) -> bool {
    let parts = likeness::parts(name);
    parts.iter().filter(|part| part.len() < 3).count() <= parts.len() / 4
        && parts.len() > if name.starts_with(char::is_lowercase) { 1 } else { 2 }
        && !name.contains('.')
}

/// Whether git would take it for the name of a branch.
pub fn is_ref(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "/-_.".contains(c))
        && text.starts_with(char::is_alphanumeric)
        && text.contains(char::is_alphabetic)
        && !text.ends_with(['/', '.', '-'])
        && !text.contains("..")
}

/// Splits `a.rs:12-30`, `a.rs#L12` or `a.py::run` into the path and the place in it.
pub fn place(text: &str) -> (&str, &str) {
    let from = text.ceil_char_boundary(2);
    let split =
        text[from..].find([':', '#']).map(|at| text.split_at(from + at)).filter(|(_, rest)| !rest.contains('/'));
    split.map_or((text, ""), |(path, place)| (path, place.trim_start_matches([':', '#'])))
}

/// The first and last line of `12`, `L12-L30`, `4,18-22` or `12:5`.
pub fn lines(place: &str) -> Option<(usize, usize)> {
    let numbers = place.trim_start_matches(':').split(':').next()?.split([',', '-', '–']);
    let lines: Vec<usize> =
        numbers.map(|line| line.trim_matches(['L', '~', '+']).parse().ok()).collect::<Option<_>>()?;
    Some((*lines.iter().min()?, *lines.iter().max()?))
}
