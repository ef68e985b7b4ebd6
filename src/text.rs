//! Measuring, cutting and defusing text that users and models wrote.

/// The length in UTF-16 units, which is how hosts count their limits.
pub fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// The longest prefix of at most `limit` UTF-16 units.
pub fn prefix(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > limit
    });
    over.map_or(text, |(at, _)| &text[..at])
}

/// The first and last `kept` bytes of a long text, cut at white space so that no secret is split.
pub fn ends(text: &str, kept: usize) -> String {
    if text.len() <= 2 * kept {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(kept), text.floor_char_boundary(text.len() - kept));
    let is_word = |c: char| c.is_ascii_graphic();
    format!("{} … {}", text[..head].trim_end_matches(is_word), text[tail..].trim_start_matches(is_word))
}

/// Whether `c` could steer a terminal, or reorder or break the text around it.
fn is_steering(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every steering character but newline and tab replaced by U+FFFD.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    text.chars().map(|c| if is_steering(c) && c != '\n' && c != '\t' { '\u{fffd}' } else { c }).collect()
}

/// `json` with the same meaning, and every steering character inside its strings as an escape.
pub fn printable_json(json: &str) -> String {
    let mut printable = String::with_capacity(json.len());
    for c in json.chars() {
        match is_steering(c) && c != '\n' {
            true => printable += &format!("\\u{:04x}", u32::from(c)),
            false => printable.push(c),
        }
    }
    printable
}

/// `text` as one printable line of at most `limit` UTF-16 units; an ellipsis marks a cut.
pub fn line(text: &str, limit: usize) -> String {
    if text.len() <= limit && text.as_bytes().split(|byte| *byte == b' ').all(is_plain_word) {
        return text.to_owned();
    }
    let words: Vec<_> = text.split_whitespace().take(limit).collect();
    let flat = words.join(" ");
    if prefix(&flat, limit).len() == flat.len() {
        return printable(&flat);
    }
    printable(prefix(&flat, limit.saturating_sub(1)).trim_end()) + "…"
}

fn is_plain_word(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_graphic)
}

/// `json` with each escape that is half a surrogate pair changed to U+FFFD.
///
/// JavaScript writes one when it has cut an emoji in two, and serde refuses the whole message.
pub fn mend_json(json: &str) -> String {
    let half = |text: &str| {
        let unit = u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()?;
        (0xd800..0xe000).contains(&unit).then_some(unit)
    };
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match half(escape) {
            Some(..0xdc00) if half(&escape[6..]).is_some_and(|low| low >= 0xdc00) => (12, None),
            Some(_) => (6, Some("\\ufffd")),
            None => (escape.ceil_char_boundary(escape.len().min(2)), None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}

/// The path that a `file:` URL names. Any other text stays as it is.
pub fn from_file_url(url: &str) -> String {
    let Some(path) = url.strip_prefix("file://") else { return url.to_owned() };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let has_drive = path.as_bytes().get(2) == Some(&b':');
    path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path).to_owned()
}

/// Whether `c` belongs to a script that is written without spaces around Latin words, or is its punctuation.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}')
        || matches!(c, '\u{20000}'..='\u{3ffff}')
}

/// Whether `word` is one of the space-separated `words`.
pub fn among(words: &str, word: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

/// FNV-1a, which unlike the standard hasher is the same in every release. Stored ids and fingerprints rest on it.
pub fn stable_hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// "1 file" or "3 files".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_between_characters_by_utf16_units() {
        assert_eq!(units("a潮🌊"), 4);
        assert_eq!(prefix("a潮🌊", 3), "a潮");
        assert_eq!(line("one\n two\tthree", 9), "one two…");
        assert_eq!(line("a b c d", 2), "a…");
    }

    #[test]
    fn only_half_pairs_are_mended() {
        assert_eq!(mend_json(r"\ud83d\ud83c\udf0a \udf0a\\ud83d\潮\"), r"\ufffd\ud83c\udf0a \ufffd\\ud83d\潮\");
    }

    #[test]
    fn terminal_escapes_are_defused() {
        assert_eq!(line("\x1b[2Jhi\u{202e}", 20), "\u{fffd}[2Jhi\u{fffd}");
        assert_eq!(printable("a\n\tb\r"), "a\n\tb\u{fffd}");
    }
}
