//! Which name was meant by one that is not there.

/// The words of a name in lower case, whether humps, hyphens or underscores part them.
pub fn parts(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        last = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether a name has so many words that one which shares all but one of them is no coincidence.
pub fn is_long(name: &str) -> bool {
    parts(name).len() > 2
}

/// How alike two names are, if they are alike enough for one to have been meant: a slip, or one word for another.
pub fn of(name: &str, other: &str) -> Option<usize> {
    if name == other
        || name.len().abs_diff(other.len()) > 12
        || name.bytes().next() != other.bytes().next() && name.bytes().last() != other.bytes().last()
    {
        return None;
    }
    let (ours, theirs) = (parts(name), parts(other));
    let shared = ours.iter().filter(|part| theirs.contains(part)).count();
    let is_near = shared > 0
        && shared + 1 + usize::from(shared > 2) >= ours.len().max(theirs.len())
        && theirs.len() > 1
        && ours.len() > 1;
    (is_near || is_slip(name, other)).then(|| (1000.0 * strsim::normalized_levenshtein(name, other)) as usize)
}

/// Whether two names are equal but for a letter or two.
pub fn is_slip(one: &str, other: &str) -> bool {
    let allowed = (one.len() / 6).min(2);
    one.len().abs_diff(other.len()) <= allowed
        && one.as_bytes().first().map(u8::to_ascii_lowercase) == other.as_bytes().first().map(u8::to_ascii_lowercase)
        && strsim::osa_distance(one, other) <= allowed
}
