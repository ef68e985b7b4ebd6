//! Where the value that follows a name starts and ends.

use super::{Secret, ahead, run, value};

/// The text in the place of a value.
pub(super) struct Suspect<'a> {
    pub start: usize,
    /// At most [`Suspect::JUDGED`] bytes of it.
    pub text: &'a str,
    pub quoted: bool,
}

impl<'a> Suspect<'a> {
    const JUDGED: usize = 256;

    /// The value that starts `rest`, which is an end of `text`. In a query or a connection string, `&` and `;` end it.
    pub fn at(text: &'a str, rest: &'a str, in_list: bool) -> Option<Self> {
        let start = text.len() - rest.len();
        let rest = ahead(rest, Self::JUDGED);
        if let Some((bold, _)) = rest.strip_prefix("**").and_then(|rest| run(rest, |c| c != '\n').split_once("**"))
            && bold.starts_with(|c: char| c.is_alphanumeric() || c == '[')
        {
            return Self::at(&text[..start + 2 + bold.len()], bold, in_list);
        }
        let quotes = [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("「", "」")];
        let Some((open, close)) = quotes.into_iter().find(|(open, _)| rest.starts_with(open)) else {
            let bare = run(rest, |c| Self::is_bare(c) && !(in_list && "&;".contains(c)));
            let bare = bare.split("</").next()?.trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '?', '\\']);
            let is_flag = bare.starts_with('-') && !text[..start].ends_with('=');
            let is_value = !bare.is_empty() && !is_flag && !value::opens_with_placeholder(rest);
            return is_value.then_some(Suspect { start, text: bare, quoted: false });
        };
        let line = run(&rest[open.len()..], |c| c != '\n');
        let end = line.match_indices(close).find(|(at, _)| !line[..*at].ends_with('\\'));
        let inner = end.map_or_else(|| run(line, Self::is_bare), |(at, _)| &line[..at]);
        // In `"Bearer "+key` the quote closes a string.
        let is_joined = inner.starts_with('+') && (end.is_none() || inner.ends_with('+'));
        let is_value = !is_joined
            && !inner.is_empty()
            && !inner.starts_with([' ', ',', '.', ')'])
            && !inner.contains(crate::text::is_cjk);
        is_value.then_some(Suspect { start: start + open.len(), text: inner, quoted: true })
    }

    pub fn is_bare(c: char) -> bool {
        c.is_ascii_graphic() && !"\"'`".contains(c) || c.is_alphabetic() && c < '\u{530}' // Latin, Greek, Cyrillic
    }

    pub fn secret(&self, text: &str, kind: &'static str) -> Secret {
        let mut end = self.start + self.text.len();
        if self.text.len() > Self::JUDGED / 2 {
            end += run(&text[end..], Self::is_bare).len();
        }
        // A quote in the middle of a word closes nothing.
        if let Some(rest) = text[end..].strip_prefix(['\'', '"']).filter(|_| !self.quoted)
            && run(ahead(rest, 2), |c| c.is_ascii_alphanumeric()).len() == 2
        {
            end += 1 + run(rest, Self::is_bare).len();
        }
        Secret { at: self.start..end, kind }
    }
}
