//! Where the items of a list start, in a file that is one JSON object such as `{"id": 1, "messages": [{…}, {…}]}`.

use std::io::{self, BufRead};

/// What stands before each item if `opening` is that of an indented file. Strings hold no line break, so it is exact.
pub(super) fn separator(opening: &[u8]) -> Option<Vec<u8>> {
    let after_brace = &opening[memchr::memchr(b'{', opening)? + 1..];
    let line = after_brace.strip_prefix(b"\r").unwrap_or(after_brace).strip_prefix(b"\n")?;
    let indent = &line[..line.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?];
    (!indent.is_empty()).then(|| [b"\n", indent, indent, b"{"].concat())
}

/// The offset of every item, by following strings and brackets through the whole file.
pub(super) fn starts(mut file: impl BufRead) -> io::Result<Vec<u64>> {
    let (mut starts, mut offset) = (Vec::new(), 0);
    let (mut depth, mut in_list, mut in_string, mut is_escaped) = (0u32, false, false, false);
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            return Ok(starts);
        }
        for (at, byte) in (offset..).zip(chunk) {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b'{' | b'[' => {
                    depth = depth.saturating_add(1);
                    in_list = if depth == 2 { *byte == b'[' } else { in_list };
                    starts.extend((depth == 3 && in_list).then_some(at));
                }
                b'}' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        let length = chunk.len();
        file.consume(length);
        offset += length as u64;
    }
}
