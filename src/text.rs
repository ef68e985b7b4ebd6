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

/// Whether `c` could steer a terminal, or reorder or break the text around it.
fn is_steering(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every steering character but newline and tab replaced by U+FFFD.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_steering(c) && c != '\n' && c != '\t' { '\u{fffd}' } else { c }).collect()
}

/// `text` as one printable line of at most `limit` UTF-16 units; an ellipsis marks a cut.
pub fn line(text: &str, limit: usize) -> String {
    let words: Vec<_> = text.split_whitespace().take(limit).collect();
    let flat = words.join(" ");
    if prefix(&flat, limit).len() == flat.len() {
        return printable(&flat);
    }
    printable(prefix(&flat, limit.saturating_sub(1)).trim_end()) + "…"
}

/// Whether `c` belongs to a script that is written without spaces around Latin words, or is its punctuation.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}')
        || matches!(c, '\u{20000}'..='\u{3ffff}')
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
    fn terminal_escapes_are_defused() {
        assert_eq!(line("\x1b[2Jhi\u{202e}", 20), "\u{fffd}[2Jhi\u{fffd}");
        assert_eq!(printable("a\n\tb\r"), "a\n\tb\u{fffd}");
    }
}
