//! Finding a name in source text, without parsing any language.

use crate::text::among;

/// How a word occurs in a file. Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occurrence {
    Code { line: usize },
    Comment,
    Nowhere,
}

pub fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The best occurrence of `word` as a whole word.
pub fn find(word: &str, text: &str) -> Occurrence {
    let mut best = Occurrence::Nowhere;
    for at in memchr::memmem::find_iter(text.as_bytes(), word).filter(|&at| is_whole(text, at, word.len())) {
        if !is_commented(text, at) {
            return Occurrence::Code { line: memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() + 1 };
        }
        best = Occurrence::Comment;
    }
    best
}

/// The words that come before a name where it is declared.
pub const DECLARATIONS: &str = "pub async export fn def func function class struct enum trait type interface const";

/// Whether the code declares `word`, and does not just use it.
pub fn is_declared(word: &str, text: &str) -> bool {
    let follows_keyword = |at: usize| {
        let before = text[..at].strip_suffix(' ').and_then(|before| before.rsplit(|c| !is_word_char(c)).next());
        before.is_some_and(|keyword| among(DECLARATIONS, keyword))
    };
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| is_whole(text, at, word.len()) && follows_keyword(at) && !is_commented(text, at))
}

fn is_whole(text: &str, at: usize, length: usize) -> bool {
    length > 0 && !text[..at].ends_with(is_word_char) && !text[at + length..].starts_with(is_word_char)
}

/// Whether the line that holds `at` opens with a comment mark.
fn is_commented(text: &str, at: usize) -> bool {
    // A longer line is generated, and looking further back would take quadratic time.
    let near = &text[text.floor_char_boundary(at.saturating_sub(300))..at];
    let line = near.rsplit('\n').next().unwrap_or_default().trim_start();
    line == "#" || ["//", "/*", "* ", "# ", "-- ", "<!--", "; "].iter().any(|mark| line.starts_with(mark))
}

/// The part of a qualified name that the code spells out: `settle` of `Ledger.settle`.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':', '#', '>']).next().unwrap_or(name)
}
