//! Claims that a constant, key or default has a value. A value that may be a secret is never shown.

use std::collections::HashSet;

use super::Ruling;
use crate::audit::constants::{is_in_other_units, is_secret, number};
use crate::audit::evidence::{Answer, Files, MOST_FILES};
use crate::audit::likeness;
use crate::audit::{paths, source};
use crate::text::among;

/// What one place in the code gives a name.
struct Assignment {
    value: String,
    path: String,
    line: usize,
    /// Whether it stands alone on its line as a declaration does, and is no argument or later assignment.
    is_declared: bool,
    /// Whether it is a variable's first value, or a nought.
    is_initial: bool,
}

pub fn value(name: &str, said: &str, home: Option<&str>, is_default: bool, files: &dyn Files) -> Answer<Ruling> {
    let (word, said) = (source::last_part(name), said.trim_matches(['"', '\'']));
    if said.contains(['<', '$', '{']) {
        return Ok(Ruling::NoClaim);
    }
    let at_home = home.and_then(|home| files.locate(home).ok()).unwrap_or_default().paths;
    let mut all = settings(word, &at_home[..at_home.len().min(20)], files);
    let is_at_home = !all.is_empty();
    // A name that many files have was not followed into them all.
    let mut is_partial = false;
    if !all.iter().any(|setting| is_same(said, &setting.value)) {
        let mut found = files.search(word)?.files;
        is_partial = !is_at_home && found.len() >= MOST_FILES;
        found.retain(|path| !paths::is_test(path));
        all.extend(settings(word, &found, files));
    }
    if let Some(Assignment { path, line, .. }) = all.iter().find(|setting| is_same(said, &setting.value)) {
        return Ok(Ruling::Holds(format!("it has that value at {path}:{line}")));
    }
    all.retain(|it| !it.is_initial || is_default || !word.contains(char::is_lowercase));
    // Only a value of the same type can contradict it.
    all.retain(|it| {
        number(said).is_some() == number(&it.value).is_some() && said.starts_with('#') == it.value.starts_with('#')
    });
    let Some(first) = all.iter().find(|it| it.is_declared).or(all.first()) else {
        // It may get its value through a call, or under a longer name.
        return Ok(if likeness::parts(word).len() > 1 {
            super::amounts::amount(said, word, files)
        } else {
            Ruling::NoClaim
        });
    };
    let is_plain =
        number(&first.value).is_some() || first.value.starts_with('#') || first.value.parse::<bool>().is_ok();
    let shown = if is_plain && !is_secret(name, &first.path) { &first.value } else { "another value" };
    let evidence = format!("it is {shown} at {}:{}", first.path, first.line);
    let is_constant = first.is_declared && !word.contains(char::is_lowercase) && !paths::is_settings(&first.path);
    let is_agreed = all.iter().all(|it| is_same(&it.value, &first.value));
    let is_specific = likeness::parts(word).len() > 1 || word.starts_with("--");
    // `maxlen=200` as an argument, where the code gives it only a few values.
    let values: HashSet<_> = all.iter().map(|it| &it.value).collect();
    let is_argument = number(said).is_some_and(|it| it > 1.0)
        && word.len() > 5
        && word.contains(char::is_lowercase)
        && values.len() < 4;
    // `SHOP_DEBUG=1` is how a switch of the environment is thrown, whatever the code falls back on.
    let is_thrown =
        !first.is_declared && !is_default && !word.contains(char::is_lowercase) && among("0 1 true false", said);
    Ok(match () {
        _ if is_thrown || is_partial && !is_constant => Ruling::Unseen(evidence),
        _ if all
            .iter()
            .any(|it| number(said).zip(number(&it.value)).is_some_and(|(said, it)| is_in_other_units(said, it))) =>
        {
            Ruling::Unseen(evidence)
        }
        _ if is_agreed
            && is_plain
            && (is_constant || first.is_declared && is_specific && (is_default || is_at_home)) =>
        {
            Ruling::Fails(evidence)
        }
        _ if is_constant
            || is_argument
            || is_at_home && is_agreed && number(said).is_some()
            || is_specific
                && (is_default
                    || is_agreed
                        && (first.is_declared && word.contains(char::is_lowercase) || number(said).is_some())
                        && first.value.parse::<bool>().is_err()) =>
        {
            Ruling::Doubtful(evidence)
        }
        _ => Ruling::Unseen(evidence),
    })
}

fn settings(word: &str, paths: &[String], files: &dyn Files) -> Vec<Assignment> {
    let mut all = Vec::new();
    for (path, text) in paths.iter().filter_map(|path| Some((path, files.text(path).ok()?))) {
        for at in source::uses(word, path, &text).take(100) {
            let rest = &text[at + word.len()..];
            let (rest, before) = (&rest[..rest.floor_char_boundary(200)], source::line_before(&text, at));
            let line = rest.lines().next().unwrap_or_default();
            let value = match () {
                _ if before.ends_with("#define ") => literal(line),
                // A flag's declaration may run over several lines.
                _ if word.starts_with("--") && rest.starts_with(['"', '\'']) => {
                    rest.split("--").next().and_then(|it| literal(it.split_once("default=")?.1))
                }
                _ => assigned(line),
            };
            let Some(value) = value else { continue };
            // An argument may have a line to itself.
            let is_argument = rest.starts_with('=') && line.trim_end().ends_with([',', ')']);
            let is_declared = !before.contains(['(', ',', '.', '=']) && !before.ends_with("${") && !is_argument;
            all.push(Assignment {
                value: value.to_owned(),
                path: path.clone(),
                line: source::line_at(&text, at),
                is_declared,
                is_initial: number(value) == Some(0.0) || before.ends_with(" mut "),
            });
        }
    }
    all
}

/// The literal that the rest of a line gives the name before it: `= 3`, `: int = 3`, `": 3`, `", "3")` or `|| 3`.
fn assigned(rest: &str) -> Option<&str> {
    let after = rest.trim_start_matches(['"', '\'', ']', ')']);
    let is_type = |between: &str| {
        !between.contains(['(', ')', '!', ',', '"', '\'', '+', '-', '.']) && !between.ends_with(['<', '>'])
    };
    let value = match after.split_once('=') {
        _ if let Some((_, default)) = after.split_once("default=") => default,
        Some((between, value)) if is_type(between) && !value.starts_with(['=', '>']) => value,
        _ if after.len() < rest.len() && after.starts_with(',') => &after[1..],
        _ => [":-", ":", "||", "??"].iter().find_map(|mark| after.trim_start().strip_prefix(mark))?,
    };
    literal(value)
}

/// The literal that a text starts with, unless it goes on to compute something from it.
fn literal(value: &str) -> Option<&str> {
    let value = value.trim_start();
    // JSX puts a number in braces.
    let value = value.strip_prefix('{').filter(|it| it.starts_with(char::is_numeric)).unwrap_or(value);
    let (literal, tail) = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote)?,
        _ => value
            .split_at(value.find(|c: char| !c.is_ascii_alphanumeric() && !"#._-".contains(c)).unwrap_or(value.len())),
    };
    let is_literal = value.starts_with(['"', '\'', '#'])
        || number(literal).is_some() && !literal.starts_with('.')
        || literal.to_lowercase().parse::<bool>().is_ok();
    let is_computed = tail.trim_start().starts_with(['*', '+', '-', '<', '?']) || tail.starts_with(" / ");
    (is_literal && !is_computed && !literal.is_empty()).then_some(literal)
}

fn is_same(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other) || number(one).is_some() && number(one) == number(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_literal_is_a_value() {
        for rest in
            [" = 3;", ": int = 3", "\": 3,", "\", \"3\"))", ": int = Field(default=3)", " { get; set; } = 3;", ") || 3"]
        {
            assert_eq!(assigned(rest), Some("3"), "{rest}");
        }
        for rest in [" == 3", " >= 3", " = 3 * 60", " = limit", "(3)", ", 3)", " += 3"] {
            assert_eq!(assigned(rest), None, "{rest}");
        }
    }
}
