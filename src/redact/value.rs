//! Tells a value that could be a secret from a placeholder, a reference, a path or a plain word.

use super::MASK;
use crate::text::among;

/// Words that follow "password" or "token" in prose and code without being one.
const ORDINARY: &str = "a an and any are argument as bool boolean broken but bytes can continue done empty env expired failed false \
    field fixed flag for from hashed hidden if in include input instead int invalid is masked missing must needed new \
    nil no none not now null number of off ok omit on option optional or parameter passed pending prompt redacted removed \
    required reset revoked rotated same see set so str string tbd text that the to todo true unchanged undefined \
    unknown unset updated valid value varchar via was when will with works yes";

/// Technical terms that mix letters and digits, or lead to a number.
const TERMS: &str = "sha sha1 sha2 sha3 sha256 sha384 sha512 md5 base32 base64 base64url argon2 argon2i argon2id pbkdf2 \
    aes aes128 aes256 hs256 hs512 rs256 es256 ed25519 utf utf8 oauth oauth1 oauth2 x509 rsa rsa2048 rsa4096 bcrypt i18n \
    1password";

/// Whether `value` is a row of `x`s, stars or dots, or says what to put in its place.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let mut parts = lower.split(['-', '_', ' ']);
    lower.rsplit(['-', '_']).next().is_some_and(|end| end.len() >= 3 && end.chars().all(|c| "x*.".contains(c)))
        || !lower.chars().any(char::is_alphanumeric)
        || lower.ends_with("...")
        || lower.strip_prefix("your").is_some_and(|rest| among("password token secret key apikey", rest))
        || parts.any(|part| ["your", "placeholder", "redacted"].contains(&part))
}

/// Whether `text` starts with words in brackets that close, and end the value: `<your key>`, `{{ vault.pw }}`.
pub(super) fn opens_with_placeholder(text: &str) -> bool {
    let pair = [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')')].into_iter().find(|(open, _)| text.starts_with(*open));
    let line = super::run(text, |c| c != '\n');
    pair.and_then(|(_, close)| line.split_once(close)).is_some_and(|(inner, after)| {
        let is_password = |word: &str| is_jumbled(word) || is_mixed(word) && word.contains(['!', '@', '#', '^']);
        !inner.split(' ').any(is_password)
            && !after.starts_with(|c: char| c.is_ascii_alphanumeric() || "!#%^".contains(c))
    })
}

/// Whether `value` only stands for a secret: a placeholder, a variable, a template, a pattern, a call or a form's label.
pub(super) fn is_stand_in(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let is_capitals = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_variable = |name: &str| name.starts_with(['{', '(']) || is_name(name) || is_capitals(name);
    is_placeholder(value)
        || value.starts_with(MASK.trim_end_matches(']'))
        || opens_with_placeholder(value)
        || value.ends_with("()") && !is_jumbled(value)
        || [".*", ".+", "\\S", "\\w", "[^"].iter().any(|pattern| value.starts_with(pattern))
        || value.starts_with(['[', '(']) && !is_mixed(value)
        || value.contains(' ') && value.to_ascii_lowercase().contains("password")
        || value.strip_prefix('$').is_some_and(|name| is_variable(name) || name.starts_with("env:"))
        || value.strip_prefix('%').is_some_and(|name| name.ends_with('%') || name == "s")
        || value.contains('_') && is_name(value) && is_capitals(value)
        || ["password", "pass", "token"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether `value` is a file's path, or an address.
pub(super) fn is_path(value: &str) -> bool {
    let file = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '-');
    let has_extension = file.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=4).contains(&extension.len()) && extension.bytes().all(|b| b.is_ascii_lowercase())
    });
    let is_rooted = ["/", "./", "../", "~/", "."].iter().any(|root| value.starts_with(root));
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "/\\._-:~".contains(c));
    value.contains("://") || is_plain && (has_extension || is_rooted && !is_random(value))
}

/// Whether unquoted `value` is code: a call, an index, a type, a member, or the name of a variable that holds a secret.
pub(super) fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*']);
    // A name with digits is more likely a password, unless it is part of a member's.
    let member = super::run(value, |c| c.is_ascii_alphanumeric() || "_.".contains(c));
    let is_member = member.contains('.')
        && member.split('.').all(|part| part.starts_with(|c: char| c.is_ascii_lowercase()) && !is_random(part))
        && (member.contains('_') || value[member.len()..].starts_with('('));
    let name = if is_member { member } else { super::run(value, |c| c.is_ascii_alphabetic() || "_.:".contains(c)) };
    let lower = name.to_ascii_lowercase();
    match &value[name.len()..] {
        "" | "!" => {
            name.contains(['.', ':'])
                || name.starts_with("Secret") && name.len() > 8
                || ["password", "token", "_key", "apikey"].iter().any(|end| lower.ends_with(end))
        }
        rest => {
            name.len() > 2
                && rest.starts_with(['(', '[', '<'])
                && rest.split_once(')').is_none_or(|(_, end)| !end.starts_with(char::is_alphanumeric))
        }
    }
}

fn is_number(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_digit() || ".-".contains(c))
}

pub(super) fn is_ordinary(value: &str) -> bool {
    let lower = value.trim_start_matches('&').to_ascii_lowercase();
    let is_version = lower.strip_prefix('v').is_some_and(|it| it.contains('.') && is_number(it))
        || lower.rsplit_once("_v").is_some_and(|(_, it)| it.len() == 1 && is_number(it));
    let is_range = lower.len() < 7 && lower.contains('-') && is_number(&lower);
    is_version && !is_jumbled(value) || is_range || among(ORDINARY, &lower) || is_term(&lower) || is_pass_phrase(&lower)
}

/// A whole term, such as `aes-256-gcm`, `base64-encoded` or `rfc6749`, in lower case.
fn is_term(value: &str) -> bool {
    let is_digits = |part: &str, most| (1..=most).contains(&part.len()) && is_number(part);
    let is_detail = |part: &str| {
        let is_word = part.bytes().all(|b| b.is_ascii_lowercase()) && (part.len() <= 4 || part.ends_with("ed"));
        is_word || is_digits(part, 3) || among(TERMS, part)
    };
    let mut parts = value.split(['-', '_', '/', '+']);
    parts.next().is_some_and(|first| among(TERMS, first)) && parts.all(is_detail)
        || ["rfc", "rfc-", "pr#"].iter().filter_map(|series| value.strip_prefix(series)).any(|it| is_digits(it, 5))
}

/// One of ours, such as `continue a`, in lower case.
fn is_pass_phrase(value: &str) -> bool {
    let slot = value.strip_prefix("continue ").or(value.strip_prefix("next "));
    slot.is_some_and(|slot| slot == "last" || slot.len() <= 2 && slot.bytes().all(|b| b.is_ascii_lowercase()))
}

/// Whether `value` is several words that say something about a password, as "not set" and "too short" do.
pub(super) fn is_remark(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let words: Vec<_> = lower.split(' ').map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation())).collect();
    let is_plain = |word: &&&str| among(ORDINARY, word) || among("too must be at least wrong incorrect", word);
    words.iter().filter(is_plain).count() * 2 >= words.len() && !is_mixed(words[words.len() - 1])
}

pub(super) fn could_be_commit(value: &str) -> bool {
    (7..=64).contains(&value.len()) && value.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

/// Whether some part of `value` goes to and fro between letters and digits, as no word or name does.
pub(super) fn is_jumbled(value: &str) -> bool {
    let turns =
        |part: &str| part.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| turns(part) >= 3)
}

/// Whether half of `value` or more is syllables.
pub(super) fn is_wordy(value: &str) -> bool {
    syllables(value) * 2 >= value.len()
}

/// Whether `value` is surely a long name in code, such as `useRefreshHandlerV2`.
pub(super) fn is_name(value: &str) -> bool {
    let vowels = value.matches(['a', 'e', 'i', 'o', 'u']).count();
    syllables(value) * 3 >= value.len() * 2 && vowels * 4 >= value.len() && !is_jumbled(value)
}

/// How many letters of `value` stand in lower-case runs that could be said.
fn syllables(value: &str) -> usize {
    let is_syllable = |run: &&str| run.len() >= 3 && run.contains(['a', 'e', 'i', 'o', 'u']);
    value.split(|c: char| !c.is_ascii_lowercase()).filter(is_syllable).map(str::len).sum()
}

/// Whether `value` has letters with digits or symbols among them, as words and names seldom do.
pub(super) fn is_mixed(value: &str) -> bool {
    let is_measure = value.split_once('-').is_some_and(|(number, _)| number.len() < 4 && number.parse::<u16>().is_ok());
    value.contains(|c: char| c.is_ascii_alphabetic())
        && value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+=".contains(c))
        && !is_measure
}

/// Whether `value` looks generated, not like words joined together.
pub(super) fn is_random(value: &str) -> bool {
    let longest = value.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0);
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let has_all = has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    longest >= 20 || longest >= 10 && has_all
}

/// Whether `word` is surely generated: long, and changing between capitals, small letters and digits as no name does.
pub(super) fn is_generated(word: &str) -> bool {
    let class = |b: &u8| (b.is_ascii_uppercase(), b.is_ascii_digit());
    let changes = || word.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    word.len() >= 24
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && changes() * 3 >= word.len()
        && !is_wordy(word)
}
