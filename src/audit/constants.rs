//! The numbers that code gives names to, such as `RETRY_WAIT_MS = 30 * 1000`.

use super::{likeness, paths, source};

/// A line of more bytes is generated, or is data.
const LONGEST_LINE: usize = 200;

pub struct Constant {
    pub name: String,
    /// The [`stems`] of its name.
    pub stems: Vec<String>,
    /// As written, and as computed.
    pub text: String,
    pub number: f64,
    pub path: String,
    pub line: usize,
}

/// The words of a text, cut short so that "restarts" is "restart" and "minutos" is "minutes".
pub fn stems(text: &str) -> Vec<String> {
    let stem =
        |word: &String| crate::text::prefix(word.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(word), 5).into();
    likeness::parts(text)
        .iter()
        .filter(|word| word.starts_with(char::is_alphabetic) && (word.len() > 1 || *word == "s"))
        .map(stem)
        .collect()
}

/// The constants, keys and defaults of a file.
pub fn of<'a>(path: &'a str, text: &'a str) -> impl Iterator<Item = Constant> + 'a {
    text.lines().enumerate().filter(|(_, line)| line.len() < LONGEST_LINE).filter_map(move |(index, line)| {
        let (at, name, text) = assignment(line)?;
        let factors = text.split('*').map(|it| it.trim().replace('_', "").parse::<f64>().ok());
        let number = factors.product::<Option<f64>>().filter(|_| !source::is_commented(path, line, at))?;
        Some(Constant {
            name: name.into(),
            stems: stems(name),
            text: text.into(),
            number,
            path: path.into(),
            line: index + 1,
        })
    })
}

/// The name and the number of `wait: u64 = 5`, `"wait": 5` or `WAIT = seconds(5 * 60)`, and where the name ends.
fn assignment(line: &str) -> Option<(usize, &str, &str)> {
    let at = memchr::memchr2(b'=', b':', line.as_bytes())?;
    let value = line[at + 1..].split_once('=').map_or(&line[at + 1..], |(_, value)| value);
    let start = value.find(|c: char| c.is_ascii_digit())?;
    let opening = value[..start].trim_end_matches(['"', '\'', ' ']);
    (opening.is_empty() || opening.ends_with(['(', '=', ',', '|', '?'])).then_some(())?;
    let digits = value[start..].split(|c: char| !c.is_ascii_digit() && !"_.* ".contains(c)).next()?;
    let name = line[..at].trim_end_matches([' ', '"', '\'']).rsplit(|c| !source::is_word_char(c) && c != '-').next()?;
    (!name.is_empty() && !line[at + 1..].starts_with(['=', '>', ':', '/'])).then_some((
        at,
        name,
        digits.trim_end_matches([' ', '.', '*']),
    ))
}

/// Whether its value must never be shown.
pub fn is_secret(name: &str, path: &str) -> bool {
    let is_telling = |word: &String| crate::text::among("key token secret password pass pin salt seed code", word);
    likeness::parts(name).iter().any(is_telling) || paths::basename(path).starts_with(".env")
}

/// The number that `text` is, less its unit or type.
pub fn number(text: &str) -> Option<f64> {
    text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%').replace(['_', ','], "").parse().ok()
}

/// Whether it is the same amount, as with 5 minutes and 300 seconds.
pub fn is_in_other_units(one: f64, other: f64) -> bool {
    let ratio = one.max(other) / one.min(other);
    [60.0, 100.0, 1e3, 1024.0, 3600.0, 6e4, 86400.0, 1e6, 1_048_576.0, 3.6e6, 8.64e7]
        .iter()
        .any(|unit| (ratio / unit - 1.0).abs() < 1e-6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_through_a_type_a_call_or_a_product() {
        let read = |line| of("a.ts", line).next().map(|it| (it.name, it.number));
        for (line, number) in [
            ("const wait: usize = 10;", 10.0),
            ("  \"wait\": 0.35,", 0.35),
            ("wait = 30 * 60 * 1_000 // half an hour", 1.8e6),
            ("wait = timedelta(seconds=5)", 5.0),
            ("public float wait = 900f;", 900.0),
        ] {
            assert_eq!(read(line), Some(("wait".into(), number)), "{line}");
        }
        for line in ["if wait == 3 {", "// wait = 3", "wait = other + 3", "wait = utf8", "http://a:80"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
