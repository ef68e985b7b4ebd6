//! Masks secrets in text before it is stored. Plain scans, with nothing to compile at run time.

mod candidate;
mod named;
mod pem;
mod placed;
mod shaped;
#[cfg(test)]
mod tests;
mod tie;
mod value;

use std::ops::Range;

/// What stands in for a secret.
pub const MASK: &str = "[REDACTED]";

/// Text with its secrets masked.
pub struct Redacted {
    /// Has as many lines as the original.
    pub text: String,
    /// The kind of each secret that was masked, such as "GitHub token".
    pub masked: Vec<&'static str>,
}

/// Where a secret is.
struct Secret {
    at: Range<usize>,
    kind: &'static str,
}

/// Masks every secret that is known by its shape, by the name it is given or by its place.
pub fn redact(text: &str) -> Redacted {
    sparing(text, |_| false)
}

/// The same, but for the ids that `is_commit` knows. Nothing in "token: 3fa91c2d…" tells a commit from a key.
pub fn sparing(text: &str, is_commit: impl Fn(&str) -> bool) -> Redacted {
    let mut secrets = pem::find(text);
    secrets.extend(shaped::find(text));
    secrets.extend(named::find(text));
    secrets.extend(placed::find(text));
    secrets.retain(|secret| {
        let found = &text[secret.at.clone()];
        !(value::could_be_commit(found) && is_commit(found))
    });
    secrets.sort_by_key(|secret| secret.at.start);

    let mut redacted = Redacted { text: String::with_capacity(text.len()), masked: Vec::new() };
    let mut done = 0;
    for Secret { at, kind } in secrets {
        if at.start >= done {
            redacted.text.push_str(&text[done..at.start]);
            redacted.text.push_str(MASK);
            redacted.masked.push(kind);
            done = at.start;
        }
        if at.end > done {
            redacted.text.extend(text[done..at.end].matches('\n'));
            done = at.end;
        }
    }
    redacted.text.push_str(&text[done..]);
    redacted
}

/// `text` redacted, then cut to one printable line of at most `limit` UTF-16 units.
pub fn line(text: &str, limit: usize) -> String {
    crate::text::line(&redact(text).text, limit)
}

/// `part` of a line of `text`; or that line redacted, if it holds a secret. Only the lines above it may show that it
/// does, as with a table's row or a private key.
pub fn quote(text: &str, part: &str) -> String {
    let Some(start) = text.rfind(part) else { return part.to_owned() };
    let end = start + run(&text[start..], |c| c != '\n').len();
    let redacted = redact(&text[..end]).text;
    let line = redacted.rsplit('\n').next().unwrap_or_default().trim();
    match line {
        "" => MASK,
        _ if line.contains(part) => part,
        _ => line,
    }
    .to_owned()
}

/// The start of `text`, up to the first character that `keep` refuses.
fn run(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !keep(c)).unwrap_or(text.len())]
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Each run of ASCII letters, digits, `_` and `-`, with its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find(is_word_char)?;
        let word = run(&text[start..], is_word_char);
        done = start + word.len();
        Some((start, word))
    })
}

/// The first `bytes` of `text`. Looking no further ahead than this keeps a scan linear.
fn ahead(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The last `bytes` of `text`.
fn behind(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
