//! The ways that code, settings and sentences lead from a name to its value.

use super::{ahead, run};

/// How firmly the text ties a value to its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tie {
    /// `NAME=value`, or a flag.
    Assigned,
    /// `name: value` or `name = value`, which prose and code use too.
    Labelled,
    /// "The name is value".
    Said,
    /// Side by side.
    Beside,
}

#[rustfmt::skip]
const VERBS: [&str; 17] = ["- ", "is now ", "is:", "is ", "was ", "set to ", "to ", "-> ", "就是", "是", "为", "為", "改成", "改为",
    "设为", "设置为", "用"];

fn skip(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

pub(super) fn after_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

/// How `after` ties a value to `name`, and the text from that value on.
pub(super) fn tie<'a>(name: &str, after: &'a str) -> Option<(Tie, &'a str)> {
    let closed = after.trim_start_matches(['"', '\'', '`', '*', '\\', ']']);
    let spaced = skip(closed);
    if spaced.starts_with("==") || spaced.starts_with("::") {
        return None;
    }
    if let Some(element) = after.strip_prefix('>') {
        return run(ahead(element, 256), |c| c != '\n').contains("</").then_some((Tie::Assigned, element));
    }
    if let Some(rest) = paired(closed).or_else(|| typed(spaced)) {
        return Some((Tie::Labelled, literal(rest)));
    }
    if let Some(rest) = after_any(spaced, &["=>", ":=", ":", "：", "＝", "="]) {
        return Some(match closed.starts_with('=') && rest.len() + 1 == closed.len() {
            true => (Tie::Assigned, literal(rest)),
            false => below(rest).unwrap_or((Tie::Labelled, literal(skip(rest.strip_prefix("** ").unwrap_or(rest))))),
        });
    }
    if let Some(rest) = after_any(spaced, &VERBS).or_else(|| qualified(after)).or(after.strip_prefix("'s ")) {
        return Some((Tie::Said, skip(rest.trim_start_matches([':', '：', '了']))));
    }
    // `setPassword("…")`, `getenv("NAME", "…")`, `env.NAME || "…"`, and SQL's `PASSWORD '…'`.
    let is_capitals = !name.contains(char::is_lowercase) && name.is_ascii();
    let marks: &[&str] = if is_capitals { &[",", "||", "??", "--body", ""] } else { &["("] };
    if let Some(rest) = after_any(spaced, marks).map(skip).filter(|rest| rest.starts_with(['"', '\''])) {
        let is_sql = name == "PASSWORD" && after.starts_with(" '");
        return Some((if is_sql { Tie::Assigned } else { Tie::Beside }, rest));
    }
    let is_flag = name.starts_with("--") && after.starts_with(' ');
    let is_apart = spaced.len() < closed.len() || !name.is_ascii();
    is_apart.then(|| (if is_flag { Tie::Assigned } else { Tie::Beside }, skip(spaced.trim_start_matches('|'))))
}

/// The value in `name: DB_PASSWORD, value: …`, in YAML, JSON or XML.
fn paired(after: &str) -> Option<&str> {
    let rest = after.trim_start_matches([',', ' ', '\r', '\n', '"']).strip_prefix("value")?;
    after_any(rest, &[":", "\":", "="]).map(skip)
}

/// The value in `name: Type = …` and `name Type = …`.
fn typed(after: &str) -> Option<&str> {
    let rest = skip(after.trim_start_matches(':'));
    let kind = run(ahead(rest, 32), |c| c.is_ascii_alphabetic() || "&[]<>?".contains(c));
    rest[kind.len()..].strip_prefix(" = ").filter(|_| !kind.is_empty())
}

/// The value in "password for the staging box is …" and "password (staging): …".
fn qualified(after: &str) -> Option<&str> {
    after_any(after, &[" for ", " on ", " of ", " has been ", "'s been ", " changed ", " (", "（", "我", "已"])
        .filter(|rest| !rest.starts_with(['"', '\'']))?;
    let clause = run(ahead(after, 64), |c| !",;，。\n".contains(c)).split(". ").next()?;
    let ends =
        [" is ", " to ", ": ", "：", "成", "为"].into_iter().filter_map(|mark| Some(clause.find(mark)? + mark.len()));
    ends.min().map(|end| &after[end..])
}

/// A value that has a line to itself, under its name.
fn below(after: &str) -> Option<(Tie, &str)> {
    let rest = after.trim_start_matches([' ', '|', '>', '-', '\r']).strip_prefix('\n')?;
    let rest = rest.trim_start().trim_start_matches("```").trim_start();
    let line = run(ahead(rest, 256), |c| c != '\n').trim_end();
    (!line.contains([' ', '=']) && !line.ends_with(':')).then_some((Tie::Beside, rest))
}

/// The string in `b"…"`, `"""…"""`, `["…"]` or `String::from("…")`; else `value` as it is.
fn literal(value: &str) -> &str {
    let inner = after_any(value, &["b", "r", "\"\"", "''", "[", "String::from(", "Some(", "SecretStr(", "[]byte("]);
    inner.filter(|inner| inner.starts_with(['"', '\''])).unwrap_or(value)
}
