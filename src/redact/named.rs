//! Secrets that are known by the name they are given: in assignments, headers, flags and sentences.

use super::candidate::Suspect;
use super::tie::{Tie, tie};
use super::{Secret, ahead, behind, run, value, words};

/// What a name says that its value is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NameSort {
    /// Chosen by a person, so it may be short or a word.
    Password,
    /// "Pass" or "pw", which mean other things too.
    Short,
    /// Generated.
    Token,
}

/// Ends of names, in lower case and without `_` or `-`.
#[rustfmt::skip]
const NAMES: &[(NameSort, &[&str])] = &[
    (NameSort::Password, &["password", "passwd", "passphrase", "passcode", "storepass", "keypass", "requirepass",
        "mnemonic", "seedphrase", "recoveryphrase"]),
    (NameSort::Token, &["token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey",
        "masterkey", "accountkey", "authkey", "appkey", "licensekey", "subscriptionkey", "secretkeybase", "credential",
        "credentials", "authorization", "bearer", "cookie", "clientkeydata", "sharedkey", "sessionkey", "adminkey"]),
];

/// May follow a name, as in `DB_PASSWORD_STAGING`.
const STAGES: [&str; 9] = ["prod", "production", "staging", "dev", "test", "live", "local", "old", "new"];

/// Keys that open nothing.
const OPEN_KEYS: [&str; 7] = ["PUBLIC", "PUBLISHABLE", "CACHE", "SORT", "PARTITION", "IDEMPOTENCY", "STORAGE"];

const CHINESE_NAMES: [(NameSort, &str); 7] = [
    (NameSort::Password, "密码"),
    (NameSort::Password, "密碼"),
    (NameSort::Password, "口令"),
    (NameSort::Token, "密钥"),
    (NameSort::Token, "秘钥"),
    (NameSort::Token, "金鑰"),
    (NameSort::Token, "令牌"),
];

/// Programs, and their flag that takes a password. In `user:password` only the password is masked.
#[rustfmt::skip]
const FLAGS: &[(&[&str], &[&str])] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump"], &[ATTACHED]),
    (&["sshpass", "login", "twine", "mongo", "mongosh", "mongodump", "mongorestore"], &["-p"]),
    (&["vercel", "fly", "flyctl"], &["-t"]),
    (&["redis-cli"], &["-a", "--pass"]),
    (&["sqlcmd", "zip", "unzip"], &["-P"]),
    (&["ldapsearch", "ldapadd", "ldapmodify"], &["-w"]),
    (&["ssh-keygen"], &["-N", "-P"]),
    (&["curl"], &["-u", "--user", "--proxy-user"]),
    (&["http", "xh"], &["--auth"]),
    (&["smbclient", "rpcclient"], &["-U", "--user"]),
    (&["mosquitto_pub", "mosquitto_sub", "ipmitool", "bcp"], &["-P"]),
];

/// MySQL's `-p` takes a password only with no space between.
const ATTACHED: &str = "-p ";

pub(super) fn find(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = Vec::new();
    let (mut previous, mut previous_end) = ("", 0);
    let mut flags: &[&str] = &[];
    for (at, word) in words(text) {
        let gap = &text[previous_end..at];
        if gap.contains(['|', ';', '`']) || gap.contains('\n') && !gap.contains('\\') {
            flags = &[];
        }
        if secrets.last().is_none_or(|last| last.at.end <= at) {
            if let Some(secret) = flags.iter().find_map(|flag| after_flag(text, at, flag)) {
                secrets.push(secret);
            } else if let Some(sort) = sort_of(word, if gap == " " || gap == "." { previous } else { "" }) {
                secrets.extend(after_name(text, at, word, sort));
            }
        }
        if word.starts_with("-p") && flags == ["-p"] {
            flags = &[]; // The next one belongs to the program that this one runs.
        }
        flags = FLAGS.iter().find(|(programs, _)| programs.contains(&word)).map_or(flags, |(_, flags)| flags);
        (previous, previous_end) = (word, at + word.len());
    }
    if !text.is_ascii() {
        for (sort, name) in CHINESE_NAMES {
            secrets.extend(text.match_indices(name).filter_map(|(at, _)| after_name(text, at, name, sort)));
        }
    }
    secrets
}

/// What a table's column holds, by its heading.
pub(super) fn sort_of_heading(heading: &str) -> Option<NameSort> {
    let heading = heading.trim().trim_matches(['*', '`']);
    let (previous, word) = heading.rsplit_once(' ').unwrap_or(("", heading));
    CHINESE_NAMES.iter().find(|(_, name)| heading.ends_with(name)).map(|it| it.0).or_else(|| sort_of(word, previous))
}

fn sort_of(word: &str, previous: &str) -> Option<NameSort> {
    let unqualified = word.rsplit_once('_').filter(|(_, end)| STAGES.iter().any(|it| it.eq_ignore_ascii_case(end)));
    let word = unqualified.map_or(word, |(name, _)| name);
    let letters = |word| str::bytes(word).rev().filter(u8::is_ascii_alphabetic).map(|b| b.to_ascii_lowercase());
    let last = letters(word).next()?;
    let ends_with = |end: &&str| {
        end.as_bytes().last() == Some(&last)
            && letters(word).chain(letters(previous)).take(end.len()).eq(end.bytes().rev())
    };
    let is_variable = |ends: &[&str]| ends.iter().any(|end| word.ends_with(end));
    match NAMES.iter().find(|(_, ends)| ends.iter().any(ends_with)) {
        Some((sort, _)) => Some(*sort),
        None if is_variable(&["_PASS", "_PWD", "_PW", "_PSK", "db_pass", "_pwd"]) || ["pwd", "Pwd"].contains(&word) => {
            Some(NameSort::Password)
        }
        None if is_variable(&["_pass", "-pass", "Pass"]) || ["pass", "pw", "psk"].contains(&word) => {
            Some(NameSort::Short)
        }
        None if word.strip_suffix("_KEY").is_some_and(|name| OPEN_KEYS.iter().any(|it| name.ends_with(it))) => None,
        None => is_variable(&["_KEY", "_PAT", "_AUTH", "_auth"]).then_some(NameSort::Token),
    }
}

/// The password that `flag` takes, if the flag is at `at`.
fn after_flag(text: &str, at: usize, flag: &str) -> Option<Secret> {
    let rest = text[at..].strip_prefix(flag.trim_end())?;
    let spaced = rest.strip_prefix([' ', '=']).filter(|_| flag != ATTACHED);
    let mut rest = spaced.or((!flag.starts_with("--")).then_some(rest))?;
    let mut found = Suspect::at(text, rest, false)?;
    if ["-u", "-U", "--auth"].contains(&flag) || flag.ends_with("user") {
        rest = found.text.split_once([':', '%'])?.1;
        found = Suspect { start: found.start + found.text.len() - rest.len(), text: rest, ..found };
    }
    let is_secret = !value::is_stand_in(found.text) && !value::is_ordinary(found.text);
    is_secret.then(|| found.secret(text, "password"))
}

/// The secret that follows `name`, which is at `at`.
fn after_name(text: &str, at: usize, name: &str, sort: NameSort) -> Option<Secret> {
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    let (mut tie, mut rest) = tie(name, after)?;
    if tie == Tie::Labelled && before.ends_with("${") {
        (tie, rest) = (Tie::Assigned, rest.strip_prefix('-')?); // A shell variable's default.
    }
    let lower = name.to_ascii_lowercase();
    if lower.ends_with("authorization") {
        let credential = rest.trim_start_matches(['"', '\'']).split_at_checked(6);
        let schemes = ["bearer", "basic ", "token ", "apikey"];
        if let Some((_, credential)) = credential.filter(|(s, _)| schemes.iter().any(|k| s.eq_ignore_ascii_case(k))) {
            (tie, rest) = (Tie::Assigned, credential.trim_start_matches(' '));
        }
    }
    if lower.ends_with("cookie") {
        return cookies(text, rest.trim_start_matches(['"', '\'']));
    }
    let is_seed = lower.ends_with("phrase") || lower.ends_with("mnemonic");
    is_seed.then(|| seed_words(text, rest)).flatten().or_else(|| judge(text, at, name, sort, tie, rest))
}

/// The twelve or more plain words of a wallet's phrase, if they start `rest`.
fn seed_words(text: &str, rest: &str) -> Option<Secret> {
    let phrase = run(ahead(rest, 256), |c| c == ' ' || c.is_ascii_lowercase()).trim_end();
    let is_seed_word = |word: &str| (3..=8).contains(&word.len()) && !["the", "and"].contains(&word);
    let start = text.len() - rest.len();
    (phrase.split(' ').count() >= 12 && phrase.split(' ').all(is_seed_word))
        .then_some(Secret { at: start..start + phrase.len(), kind: "password" })
}

/// The pairs that start `rest`, up to the last that is long enough to be a session's.
fn cookies(text: &str, rest: &str) -> Option<Secret> {
    let header = run(ahead(rest, 4096), |c| c == ' ' || Suspect::is_bare(c));
    let pairs = header.split("; ").map_while(|pair| pair.split(' ').next().filter(|it| it.contains('=')));
    let last = pairs.filter(|pair| pair.len() >= 16 && !pair.contains(['$', '<', '('])).last()?;
    let start = text.len() - rest.len();
    Some(Secret {
        at: start..start + header.find(last)? + last.trim_end_matches([';', ',', '.']).len(),
        kind: "cookie",
    })
}

/// The value that starts `rest`, if it is a secret. It is tied to `name`, which is at `at`.
pub(super) fn judge(text: &str, at: usize, name: &str, sort: NameSort, tie: Tie, rest: &str) -> Option<Secret> {
    let (before, lower) = (&text[..at], name.to_ascii_lowercase());
    let found = Suspect::at(text, rest, before.ends_with(['?', '&', ';']))?;
    let value = found.text;
    // In `DB_PASSWORD=…` nothing is code, and a dot makes no file.
    let is_variable = sort == NameSort::Password && tie == Tie::Assigned && !name.contains(char::is_lowercase);
    let is_argument = tie == Tie::Assigned
        && before.trim_end().ends_with(['(', ','])
        && text[found.start + value.len()..].starts_with([')', ','])
        && !value::is_mixed(value);
    let is_reference = match is_variable {
        true if value::is_jumbled(value) && value.matches('/').count() < 2 => false,
        true => value.contains('/') && value::is_path(value) || value.contains('(') && value::is_code(value),
        false => value::is_path(value) || !found.quoted && (value::is_code(value) || is_argument),
    };
    if is_reference || value::is_stand_in(value) || value::is_ordinary(value) {
        return None;
    }
    let is_mixed = value::is_mixed(value);
    let is_commit = value.len() <= 12 && value.bytes().all(|b| b.is_ascii_hexdigit()) || value.len() == 40;
    let is_setting = || {
        let alone = before.trim_end_matches([' ', '\t', '-']);
        let rest_of_line = text[found.start + value.len()..].trim_start_matches([' ', '\r']);
        let is_key = alone.is_empty() || alone.ends_with(['\n', '.']) || name.contains('_');
        is_key && (rest_of_line.is_empty() || rest_of_line.starts_with(['\n', '#']))
    };
    let is_pin = value.len() >= 4 && value.bytes().all(|b| b.is_ascii_digit());
    let is_phrase = value.contains(' ') && !value::is_remark(value);
    let is_secret = match (sort, tie) {
        // A quoted password may be several words.
        (NameSort::Password | NameSort::Short, Tie::Said) if is_phrase && lower != "pass" => true,
        (NameSort::Password, Tie::Beside) if is_phrase => {
            value.split(' ').count() >= 3 && !value.contains(char::is_uppercase)
        }
        (NameSort::Short, Tie::Assigned | Tie::Labelled) if is_phrase => lower != "pass",
        (NameSort::Token, Tie::Assigned | Tie::Labelled) if is_phrase => {
            lower.ends_with("secret") || lower.ends_with("secret_key")
        }
        // No token is as short as an abbreviated commit id.
        (NameSort::Token, Tie::Labelled) if lower == "token" && value.len() <= 10 && value::could_be_commit(value) => {
            false
        }
        (NameSort::Short, Tie::Beside) if !name.starts_with('-') && name != "pw" => false,
        // "Tests pass: node22" has no user beside it.
        (NameSort::Short, Tie::Labelled | Tie::Said)
            if lower == "pass"
                && text[..found.start].ends_with(' ')
                && !is_setting()
                && !behind(before, 48).to_lowercase().contains("user") =>
        {
            false
        }
        (NameSort::Short, _) => is_mixed && value.len() >= 6 && !is_commit && !value.contains([' ', '/']),
        (NameSort::Password, Tie::Assigned) => true,
        (NameSort::Password, Tie::Labelled) => found.quoted || is_mixed || is_pin || is_setting(),
        (NameSort::Password, Tie::Said) => {
            !value.contains(' ') && (is_mixed || is_pin || found.quoted && !value.contains('_'))
        }
        (NameSort::Password, Tie::Beside) => is_mixed && value.len() >= 6 && !is_commit && !value.contains([' ', '/']),
        (NameSort::Token, _) if value.contains(' ') => false,
        // Kubernetes calls the name of a secret "secret".
        (NameSort::Token, Tie::Labelled)
            if !found.quoted && !is_mixed && value.contains('-') && name.ends_with("ecret") =>
        {
            false
        }
        (NameSort::Token, Tie::Assigned | Tie::Labelled) => {
            let is_firm = tie == Tie::Assigned || found.quoted || name.contains(['-', '_']) || is_setting();
            let is_chosen = lower.ends_with("secret") || !name.contains(char::is_lowercase) && !name.ends_with("_KEY");
            value::is_random(value)
                || is_mixed && value.len() >= if is_firm { 6 } else { 13 }
                || is_firm && is_chosen && value.len() >= 8 && !is_pin
        }
        (NameSort::Token, Tie::Said) => is_mixed && value.len() >= 13,
        (NameSort::Token, Tie::Beside) => {
            is_mixed
                && ((lower == "bearer" || found.quoted && name.contains('_')) && value.len() >= 8
                    || value::is_random(value) && !is_commit)
        }
    };
    is_secret.then(|| found.secret(text, if sort == NameSort::Token { "key or token" } else { "password" }))
}
