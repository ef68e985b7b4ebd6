//! Whether a member stands in its type, where one file has both.

use super::Ruling;
use crate::audit::source;

/// How many uses of a member are traced to their blocks.
const MOST_USES: usize = 50;
/// How many lines above a use its block may open.
const MOST_LINES: usize = 3000;

/// The line at `at`, and each less indented one above it.
fn openers(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let end = text[at..].find('\n').map_or(text.len(), |rest| at + rest);
    let mut depth = usize::MAX;
    // A bracket alone belongs to the line above it.
    let lines = text[..end].rsplit('\n').take(MOST_LINES).filter(|line| line.contains(char::is_alphabetic));
    lines.filter(move |line| {
        let own = line.len() - line.trim_start().len();
        let is_outer = own < depth;
        depth = depth.min(own);
        is_outer
    })
}

/// The type that a line declares.
fn declared(line: &str) -> Option<&str> {
    let mut words = line.split(|c| !source::is_word_char(c));
    words.find(|word| matches!(*word, "class" | "struct" | "interface" | "enum"))?;
    words.next().filter(|name| name.starts_with(char::is_uppercase))
}

fn names(line: &str, name: &str) -> bool {
    source::find(name, "", line).next().is_some()
}

/// Whether `word` is used in a block that `owner` opens, or on a line with it.
pub fn is_inside(word: &str, owner: &str, path: &str, text: &str) -> bool {
    source::uses(word, path, text).take(MOST_USES).any(|at| openers(text, at).any(|line| names(line, owner)))
}

/// Weighs a member that the file has only inside other types than its owner. It may be inherited from one of them.
pub fn of_another(word: &str, owner: &str, path: &str, text: &str) -> Option<Ruling> {
    (!is_inside(word, owner, path, text)).then_some(())?;
    let uses = source::uses(word, path, text).take(MOST_USES);
    let others: Vec<_> = uses.filter_map(|at| openers(text, at).find_map(declared)).collect();
    let heading = text.lines().find(|line| declared(line) == Some(owner))?;
    let found = format!("{path} has it outside {owner}");
    Some(match others.first() {
        Some(other) if !others.iter().any(|other| names(heading, other)) => {
            Ruling::Doubtful(format!("{found}, in {other}"))
        }
        _ => Ruling::Alike(found),
    })
}
