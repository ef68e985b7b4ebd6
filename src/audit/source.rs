//! Finding a name in source text, without parsing any language.

use super::paths;
use crate::text::among;

/// How a word occurs in a file. Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occurrence {
    Code,
    /// In another case, or inside a longer name.
    Alike,
    Comment,
    Prose,
    /// In a lock file, which lists what other people wrote.
    Locked,
    /// In the middle of a word, or inside a longer one of prose, which tells nothing.
    Stray,
}

/// The words that come before a name where it is declared.
pub const DECLARATIONS: &str =
    "pub async export fn def func function class struct enum trait type interface const static fun";

/// The words that come before a call.
const CALLERS: &str =
    "return new await yield throw else if elif while in not and or assert defer go do then raise with from";

pub fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// How `word`, which a search that ignores case found at `at`, occurs there.
pub fn occurrence(word: &str, path: &str, text: &str, at: usize) -> Occurrence {
    let is_part = |c: char| is_word_char(c) || c == '-' && word.contains('-');
    let runs_on = word.starts_with(is_part) && text[..at].ends_with(is_part)
        || word.ends_with(is_part) && text[at + word.len()..].starts_with(is_part);
    let is_midword = text[..at].ends_with(char::is_lowercase) && text[at..].starts_with(char::is_lowercase) && runs_on;
    match () {
        _ if runs_on && (paths::is_prose(path) || paths::is_lock(path)) => Occurrence::Stray,
        _ if is_midword => Occurrence::Stray,
        _ if paths::is_prose(path) => Occurrence::Prose,
        _ if paths::is_lock(path) => Occurrence::Locked,
        _ if runs_on || !word.starts_with('#') && !text[at..].starts_with(word) => Occurrence::Alike,
        _ if is_commented(path, text, at) => Occurrence::Comment,
        _ => Occurrence::Code,
    }
}

/// Where `word` stands whole in a file, and how.
pub fn find<'a>(word: &'a str, path: &'a str, text: &'a str) -> impl Iterator<Item = (usize, Occurrence)> + 'a {
    let places = memchr::memmem::find_iter(text.as_bytes(), word).filter(|_| !word.is_empty());
    places
        .map(|at| (at, occurrence(word, path, text, at)))
        .filter(|(_, how)| !matches!(how, Occurrence::Alike | Occurrence::Stray))
}

/// The offsets at which the code, and no comment, has `word`.
pub fn uses<'a>(word: &'a str, path: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    find(word, path, text).filter(|(_, how)| *how == Occurrence::Code).map(|(at, _)| at)
}

/// The identifiers and flags of a text that are long enough to be mistaken for another.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c| !is_word_char(c) && c != '-');
    runs.flat_map(|run| run.splitn(if run.starts_with("--") { 1 } else { usize::MAX }, '-'))
        .filter(|name| name.len() > 4)
}

pub fn line_at(text: &str, at: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() + 1
}

/// The text of its line before `at`. A longer line is generated, and looking further back would take quadratic time.
pub fn line_before(text: &str, at: usize) -> &str {
    text[text.floor_char_boundary(at.saturating_sub(300))..at].rsplit('\n').next().unwrap_or_default()
}

/// Whether the code declares `word`, and does not just use it.
pub fn is_declared(word: &str, path: &str, text: &str) -> bool {
    uses(word, path, text).any(|at| is_declaration(word, text, at))
}

pub fn is_declaration(word: &str, text: &str, at: usize) -> bool {
    let before = line_before(text, at);
    let words: Vec<_> = before.split_whitespace().collect();
    // Go's receiver, or a type or a modifier, stands before a method. Where nothing does, a block follows.
    let is_typed = |last: &&str| {
        last.ends_with(|c| is_word_char(c) || ">]*".contains(c)) && !among(CALLERS, last) && !last.ends_with("=>")
    };
    let line = text[at..].lines().next().unwrap_or_default().trim_end();
    let is_method = !words.contains(&"=")
        && (words.first() == Some(&"func")
            || before.ends_with([' ', '\t'])
                && words.last().map_or(line.ends_with('{') && !line.contains("=>"), is_typed)
                && !words.iter().any(|it| it.contains(['(', '"', '\''])));
    words.last().is_some_and(|it| among(DECLARATIONS, it)) || is_method && text[at + word.len()..].starts_with('(')
}

/// Whether the code takes `word` from another file.
pub fn is_imported(word: &str, path: &str, text: &str) -> bool {
    let starts = |at| line_before(text, at).split_whitespace().next().is_some_and(|it| among("import from use", it));
    uses(word, path, text).next().is_some_and(starts)
}

pub fn is_commented(path: &str, text: &str, at: usize) -> bool {
    let marks: &[&str] = match paths::extension(path) {
        Some(
            "txt" | "py" | "sh" | "bash" | "rb" | "yml" | "yaml" | "toml" | "r" | "R" | "ex" | "ps1" | "env"
            | "example" | "gitignore" | "dockerignore",
        )
        | None => &["#"],
        Some("sql" | "lua" | "hs") => &["-- "],
        Some("ini" | "cfg" | "conf" | "properties") => &["#", ";"],
        _ => &["//", "/*", "<!--"],
    };
    let line = line_before(text, at);
    let opens = |(start, _): (usize, &str)| {
        let (before, after) = line.split_at(start);
        let is_quoted = ['"', '\'', '`'].iter().any(|quote| before.matches(*quote).count() % 2 == 1);
        (start == 0 || before.ends_with([' ', '\t', ';', '{']))
            && !is_quoted
            && !after.contains("*/")
            && !after.contains("-->")
    };
    marks.iter().any(|mark| line.match_indices(mark).any(opens))
        || marks[0] == "//" && line.trim_start().starts_with("* ")
        || path.ends_with(".py") && is_in_docstring(text, at)
}

/// Whether the last triple quotes before `at` open a line, at the start of a module or a block.
fn is_in_docstring(text: &str, at: usize) -> bool {
    let start = text.floor_char_boundary(at.saturating_sub(2000));
    memchr::memmem::rfind(&text.as_bytes()[start..at], b"\"\"\"").map(|quotes| start + quotes).is_some_and(|quotes| {
        quotes == 0 || line_before(text, quotes).trim().is_empty() && text[..quotes].trim_end().ends_with(':')
    })
}

/// The part of a qualified name that the code spells out: `settle` of `Ledger.settle`.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':', '#', '>']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_no_code_wherever_it_starts() {
        for (path, text, is_code) in [
            ("a.ts", "const a = 1; // later: tide()", false),
            ("a.ts", "get(\"http://x\", ' // ', tide)", true),
            ("a.ts", "/* old */ tide()", true),
            ("a.py", "a = 1  # tide", false),
            ("a.py", "a = b // tide", true),
            ("a.css", "a #tide {}", true),
            ("a.rs", "let ebb_tide = 1;", false),
        ] {
            assert_eq!(uses("tide", path, text).count() == 1, is_code, "{text}");
        }
    }
}
