//! Shortens a line of JSON as it is read, so that an image or a huge output costs no memory.

use std::io::{self, BufRead};

/// About how much is kept of each end of a long string, in bytes.
const KEPT: usize = 24 * 1024;

/// How far past that a good place to cut is looked for.
const SLACK: usize = 4096;

/// A line that is still longer than this reads as empty.
const LONGEST: usize = 4 * 1024 * 1024;

/// Replaces `short` with `line`, less the middle of each long string.
pub(super) fn abridge(mut line: impl BufRead, short: &mut Vec<u8>) -> io::Result<()> {
    short.clear();
    let mut string_start = None;
    loop {
        let chunk = line.fill_buf()?;
        let chunk = &chunk[..chunk.len().min(KEPT)];
        if chunk.is_empty() {
            return Ok(());
        }
        let (offset, length) = (short.len(), chunk.len());
        short.extend_from_slice(chunk);
        for at in memchr::memchr_iter(b'"', chunk).map(|at| offset + at) {
            if short[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
                string_start = string_start.xor(Some(at));
            }
        }
        line.consume(length);
        if let Some(start) = string_start.filter(|start| short.len() - start > 2 * (KEPT + SLACK)) {
            let middle = cut(short, start + KEPT)..cut(short, short.len() - KEPT);
            short.drain(middle);
        }
        if short.len() > LONGEST {
            short.clear();
            return Ok(());
        }
    }
}

/// A place from `from` on that is inside no escape and no character, and if possible inside no word.
fn cut(json: &[u8], from: usize) -> usize {
    let near = from..from + SLACK;
    let between_words = near.clone().find(|&at| json[at] == b' ' || json[at] == b'\\' && json[at - 1] != b'\\');
    between_words.or_else(|| near.rev().find(|&at| json[at] & 0xc0 != 0x80)).unwrap_or(from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_is_json_with_both_ends_of_each_string() {
        for middle in ["QUJD", "a word ", "\n", "\"", "\\\"", "潮", "\u{1}", "C:\\x"] {
            let text = format!("first {} last", middle.repeat(300_000));
            let line = serde_json::json!([text, true, text]).to_string();
            let mut short = Vec::new();
            abridge(io::BufReader::new(line.as_bytes()), &mut short).unwrap();
            let (one, flag, two): (String, bool, String) = serde_json::from_slice(&short).expect(middle);
            assert!(flag && short.len() < 6 * KEPT, "{middle}");
            assert!([one, two].iter().all(|text| text.starts_with("first ") && text.ends_with(" last")), "{middle}");
        }
    }
}
