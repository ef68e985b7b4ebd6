//! The rules of wording, by subject. `pattern` explains their notation.

pub mod headings;

mod containers;
mod files;
mod git;
mod mood;
mod names;

use super::rule::Rule;

/// The rules for a sentence, in order: its mood first, then what it claims.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [&mood::RULES[..], &containers::RULES, &git::RULES, &files::RULES, &names::RULES].into_iter().flatten()
}
