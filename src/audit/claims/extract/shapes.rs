//! What a run of characters is by its shape alone: a path, a commit id, an identifier, a command or a number.

use super::cues::*;
use crate::audit::paths;
use crate::audit::runs;
use crate::audit::source::DECLARATIONS;
use crate::text::among;

const EXTENSIONS: &str = "rs py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte astro go java kt kts scala swift c h cc cpp \
    hpp cs csproj rb erb php ex exs erl hs lua dart zig sh bash zsh ps1 bat sql prisma proto graphql tf html css scss less \
    md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf env xml csv tsv lock gradle properties plist svg png jpg \
    pdf log db sqlite zip exe docx xlsx gd sol nix cmake mod";
const FILE_NAMES: &str = "Makefile Dockerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile Caddyfile LICENSE \
    CODEOWNERS .gitignore .gitattributes .dockerignore .editorconfig .npmrc .nvmrc .prettierrc .eslintrc .env .envrc";
/// What comes before the dot in `process.env` and `Node.js`.
const NOT_STEMS: &str = "process console res req resp response request self this window document import.meta math os \
    node next nuxt vue react three chart d3 express nest angular alpine p5 pdf video socket ember";
const HOST_ENDINGS: &str = "com org net io dev app ai co cn me gov edu";
const PLACEHOLDERS: [&str; 14] =
    ["filename.", "-N-", "...", "…", "path/to", "xxx", "XXX", "YYYY", "NNN", "/foo.", "/foo/", "your-", "your_", "://"];
const BRANCH_FOLDERS: &str = "feature feat fix bugfix hotfix chore refactor topic wip release spike experiment exp perf \
    origin upstream claude codex dependabot";

/// The cues of `text`, and the part of it that is the name. `is_code` tells that it was in backticks.
pub fn classify(text: &str, is_code: bool) -> (Cues, &str) {
    if text.len() > 300 {
        return (WORD, text);
    }
    // Asking is slow, and most code spans are paths and identifiers.
    let could_run =
        is_code && (text.contains(' ') || !text.contains('/') && !text.contains('_') || text.ends_with(".sh"));
    let command = if could_run && runs::may_be_evidence(text) && runs::is_evidence(text) { COMMAND } else { 0 };
    if let Some(key) = assigned(text).filter(|_| command == 0) {
        return (if key.contains(['_', '.', '-']) || key.len() > 3 { KEY } else { KEY | VAGUE }, key);
    }
    if text.contains(' ') {
        return spaced(text, command);
    }
    if let Some((HASH, id)) = text.split_once("..").map(|(from, _)| classify(from, is_code)) {
        return (HASH, id);
    }
    let is_hex = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    if is_hex && matches!(text.len(), 7..=40 | 64) {
        let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
        return (if is_mixed { HASH } else { HASH | VAGUE }, text);
    }
    let digits = text.trim_start_matches('v');
    if digits.starts_with(|c: char| c.is_ascii_digit()) && digits.bytes().all(|byte| b"0123456789,./+-".contains(&byte))
    {
        return (if text.contains(['.', 'v']) { VERSION } else { NUMBER }, text);
    }
    let is_branch = text.split_once('/').is_some_and(|(top, rest)| among(BRANCH_FOLDERS, top) && !rest.is_empty());
    match path(place(text).0, is_code) {
        _ if is_branch && is_ref(text) && !has_extension(place(text).0) => (REF, text),
        Some(cues) => (cues | command, text),
        None if command != 0 => (command, text),
        None => identifier(text, is_code),
    }
}

/// A code span of several words.
fn spaced(text: &str, command: Cues) -> (Cues, &str) {
    let first = text.split(' ').next().unwrap_or_default();
    let declared = text.split(' ').find(|word| !among(DECLARATIONS, word)).filter(|_| among(DECLARATIONS, first));
    let called = Some(first).filter(|first| first.contains('(') && text.contains(')'));
    match declared.or(called).and_then(|name| name.split(['(', '<', ':']).next()) {
        _ if command != 0 => (command, text),
        _ if text.starts_with("git status") => (TREE, text),
        _ if text.starts_with("git push") => (PUSH | BASE, text),
        Some(name) if is_identifier(name) => (IDENT, name),
        _ if classify(first, true).0 == HASH => (HASH, first),
        _ if first.contains('/') && !has_extension(first) && text.split(' ').count() <= 3 && has_extension(text) => {
            (if text.contains(" -") || first.starts_with(['.', '/']) { WORD } else { PATH }, text)
        }
        _ => (WORD, text),
    }
}

/// The key of `KEY=value`, `key: value` or `[table]`.
fn assigned(text: &str) -> Option<&str> {
    let table = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let key =
        table.or_else(|| Some(text.split_once('=').or_else(|| text.split_once(": "))?.0.trim().trim_matches('"')))?;
    is_identifier(&key.replace('-', "_")).then_some(key).filter(|key| !key.starts_with('-'))
}

fn has_extension(name: &str) -> bool {
    paths::extension(name).is_some_and(|extension| among(EXTENSIONS, extension))
}

fn path(name: &str, is_code: bool) -> Option<Cues> {
    if !name.contains(['.', '/', '\\']) {
        return (name.len() > 6 && among(FILE_NAMES, name)).then_some(PATH);
    }
    let is_odd = |c: char| "<>{}$=|\"'?;:,%#".contains(c) || c.is_control();
    let rest = name.get(1..3).filter(|drive| matches!(*drive, ":/" | ":\\")).map_or(name, |_| &name[2..]);
    if rest.contains(is_odd) || name.starts_with(['@', '-']) || PLACEHOLDERS.iter().any(|mark| name.contains(mark)) {
        return None;
    }
    let base = name.trim_end_matches('/').rsplit(['/', '\\']).next()?;
    let (stem, extension) = base.rsplit_once('.').unwrap_or((base, ""));
    let is_named = among(FILE_NAMES, base) || base.starts_with(".env.") || stem == "Dockerfile";
    let is_file = is_named || (!stem.is_empty() && among(EXTENSIONS, extension));
    let Some((top, _)) = name.split_once(['/', '\\']) else {
        let is_member = matches!(extension, "js" | "env" | "json" | "log") && among(NOT_STEMS, &stem.to_lowercase());
        let is_product = !is_code && extension == "js" && stem.starts_with(char::is_uppercase);
        let is_vague = is_member || is_product || name.starts_with(['*', '_']) || (name.starts_with('.') && !is_named);
        return is_file.then_some(if is_vague { PATH | VAGUE } else { PATH });
    };
    let is_typed = !stem.is_empty() && (1..=8).contains(&extension.len()) && extension.starts_with(char::is_alphabetic);
    let is_usual = among(paths::USUAL_FOLDERS, top);
    match () {
        _ if has_host(name) || !name.contains(char::is_alphabetic) => None,
        // `a.rs/b.rs` is a pair, and `/v2/report.csv` may be a route.
        _ if has_extension(top) || (top.is_empty() && name.matches('/').count() < 3) => is_file.then_some(PATH | VAGUE),
        _ if is_file || (is_typed && is_usual) => Some(PATH),
        _ if top.is_empty() => None,
        _ if name.ends_with('/') && (is_code || is_usual) => Some(PATH),
        _ if is_code && is_usual => Some(PATH),
        _ => (is_code || is_typed).then_some(PATH | VAGUE),
    }
}

/// Whether it is an address with no scheme, such as `example.com/a`.
pub fn has_host(name: &str) -> bool {
    let host = name.split_once('/').and_then(|(top, _)| top.rsplit_once('.'));
    host.is_some_and(|(host, end)| !host.is_empty() && among(HOST_ENDINGS, end))
}

fn is_identifier(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.split("::").flat_map(|part| part.split(['.', '#'])).all(is_part)
}

fn identifier(text: &str, is_code: bool) -> (Cues, &str) {
    let name = text.split_once('(').filter(|_| text.ends_with(')')).map_or(text, |(name, _)| name);
    let has_hump = name.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) && name.contains(char::is_lowercase);
    match () {
        _ if !is_identifier(name) => (WORD, text),
        _ if name.contains('_') && !name.contains(char::is_lowercase) => (KEY, name),
        _ if name.len() < text.len() && (is_code || text.ends_with("()")) => (IDENT | SYMBOL, name),
        _ if name.contains('_') || name.contains("::") || (has_hump && is_code) => (IDENT, name),
        _ if is_code || (has_hump && !name.contains('.')) => (IDENT | VAGUE, name),
        _ => (WORD, text),
    }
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

/// The last line of `12`, `L12-L30`, `4,18-22` or `12:5`.
pub fn last_line(place: &str) -> Option<usize> {
    let lines = place.split(':').next()?.split([',', '-', '–']).map(|line| line.trim_start_matches('L').parse().ok());
    lines.collect::<Option<Vec<_>>>()?.into_iter().max()
}
