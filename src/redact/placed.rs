//! Secrets that are known by where they stand: in a table's column, in a pipe, in a login, or near the word "key".

use super::named::{self, NameSort};
use super::tie::{Tie, after_any};
use super::{Secret, ahead, behind, is_word_char, run, value, words};

/// Words that lead to `user / password`.
const LOGINS: [&str; 6] = ["creds", "credentials", "login", "account", "user", "admin"];

pub(super) fn find(text: &str) -> Vec<Secret> {
    let mut secrets = in_tables(text);
    let mut done = 0;
    for (at, word) in words(text) {
        if let Some(secret) =
            (at >= done).then(|| near_name(text, at, word).or_else(|| in_login(text, at, word))).flatten()
        {
            done = secret.at.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// Cells under a heading that names a secret.
fn in_tables(text: &str) -> Vec<Secret> {
    let (mut secrets, mut start) = (Vec::new(), 0);
    let mut columns: Vec<Option<NameSort>> = Vec::new();
    let mut previous = "";
    for line in text.split_inclusive('\n') {
        if previous.contains('|') && line.contains("--") && line.chars().all(|c| "|-:+ \r\n".contains(c)) {
            columns = previous.split('|').map(named::sort_of_heading).collect();
        } else if !line.contains('|') {
            columns.clear();
        } else {
            let mut at = start;
            for (cell, sort) in line.split('|').zip(&columns) {
                let is_one_word = !cell.trim().contains(' ');
                let rest = &text[at + cell.len() - cell.trim_start().len()..];
                let sort = sort.filter(|_| is_one_word);
                secrets.extend(sort.and_then(|sort| named::judge(text, at, "", sort, Tie::Beside, rest)));
                at += cell.len() + 1;
            }
        }
        (previous, start) = (line, start + line.len());
    }
    secrets
}

/// A generated string soon after a word for a secret, however the two are joined.
fn near_name(text: &str, at: usize, word: &str) -> Option<Secret> {
    const NAMES: &str = "key token secret credential password sig= totp 2fa 密钥 秘钥 令牌 凭证 凭据";
    const OPEN: &str = "pub sha1 sha2 sha5 md5 ssh- hash cache fingerprint commit checksum digest";
    let is_hex = word.len() >= 32 && word.bytes().all(|b| b.is_ascii_hexdigit());
    let is_capitals = word.len() >= 24 && word.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit());
    if !is_hex && !is_capitals && !value::is_generated(word) {
        return None;
    }
    let before = behind(&text[..at], 48).to_lowercase();
    // "The new one" goes back to the clause before.
    let is_another = before.ends_with(" one is ") || before.ends_with(" one: ");
    let clause = if is_another { &before } else { before.rsplit("; ").next()? };
    let has_name = NAMES.split(' ').any(|name| clause.contains(name)) || words(clause).any(|(_, it)| it == "pat");
    let is_named = match is_hex || is_capitals {
        // Most are hashes and ids, so the name must lead straight to it.
        true => {
            [" key is ", " key: ", "key是", "-signature="].iter().any(|end| clause.ends_with(end))
                || has_name && is_another
                || !is_hex && ["totp", "2fa"].iter().any(|name| clause.contains(name))
        }
        false => has_name,
    };
    let is_open = OPEN.split(' ').any(|it| clause.contains(it) && (is_hex || it != "commit"))
        || ["id", "/"].iter().any(|end| clause.trim_end_matches([' ', ':', '=', '"']).ends_with(end));
    let end = || at + run(&text[at..], |c| is_word_char(c) || "+/=%".contains(c)).len();
    (is_named && !is_open).then(|| Secret { at: at..end(), kind: "key or token" })
}

/// A password that only its place in a command or a pair gives away. `word` leads to it.
fn in_login(text: &str, at: usize, word: &str) -> Option<Secret> {
    let after = &text[at + word.len()..];
    let line = || run(ahead(after, 200), |c| c != '\n');
    let (tie, rest) = match word {
        "echo" | "printf" => {
            let reader = line().split('|').nth(1)?;
            let input = after.trim_start_matches(" -n").trim_start();
            if reader.contains("chpasswd") {
                (Tie::Assigned, after_user(input.trim_start_matches(['"', '\'']))?)
            } else {
                ["-stdin", "sudo -S", "--with-token"].iter().find(|it| reader.contains(*it))?;
                (Tie::Assigned, input)
            }
        }
        "IDENTIFIED" | "identified" => {
            (Tie::Assigned, after_any(after, &[" BY ", " by "]).filter(|it| it.starts_with('\''))?)
        }
        "auth" if after.starts_with("\":") => (Tie::Beside, after[2..].trim_start()),
        "htpasswd" if after.starts_with(" -") && line().split(' ').nth(1)?.contains('b') => {
            let command = line().split(['|', '>', ';', '&']).next()?.trim_end();
            (Tie::Beside, &after[command.rfind(' ')? + 1..])
        }
        "auth" if after.starts_with("=(") => (Tie::Beside, &after[line().find(", ")? + 2..]),
        "add_user" | "change_password" => (Tie::Beside, &after[line().get(1..)?.find(' ')? + 2..]),
        "PIN" => {
            let pin = after_any(after, &[" is ", ": ", "="])?;
            (Tie::Said, Some(pin).filter(|pin| pin.starts_with(|c: char| c.is_ascii_digit()))?)
        }
        _ if LOGINS.iter().any(|it| it.eq_ignore_ascii_case(word)) => {
            let user = after_any(after, &[" is ", " are ", ": ", ":** ", " with ", " as "])?;
            (Tie::Beside, after_user(user.trim_start_matches('`'))?)
        }
        "in" if [" with ", " as "].iter().any(|it| after.starts_with(it)) => {
            let verb = behind(&text[..at], 8).to_ascii_lowercase();
            ["log ", "sign ", "logged ", "signed "].iter().find(|it| verb.ends_with(*it))?;
            (Tie::Beside, after_user(after_any(after, &[" with ", " as "])?.trim_start_matches('`'))?)
        }
        // Go's `user:password@tcp(host)`.
        "tcp" if after.starts_with('(') => {
            let login = behind(text[..at].strip_suffix('@')?, 128).rsplit([' ', '\n', '"']).next()?;
            let password = login.split_once(':').map(|it| it.1).filter(|it| !value::is_stand_in(it))?;
            return Some(Secret { at: at - 1 - password.len()..at - 1, kind: "password" });
        }
        "is" | "as" if after.starts_with(" the password") => {
            let before = behind(text[..at].strip_suffix(' ')?, 128);
            (Tie::Beside, &text[at - 1 - before.rsplit([' ', '\n']).next()?.len()..])
        }
        _ if text[..at].trim_end_matches([' ', '：']).ends_with("账号") => (Tie::Beside, after_user(&text[at..])?),
        _ => return None,
    };
    named::judge(text, at, "", NameSort::Password, tie, rest)
}

/// The password in `user / password` and `user:password`. In small letters after a bare slash, it is a path.
fn after_user(login: &str) -> Option<&str> {
    let rest = &login[run(ahead(login, 64), |c| is_word_char(c) || "@.".contains(c)).len()..];
    let is_path = |rest: &&str| !run(ahead(rest, 64), |c| c.is_ascii_graphic()).contains(char::is_uppercase);
    after_any(rest, &[" / ", "` / ", ":"]).or(rest.strip_prefix('/').filter(|rest| !is_path(rest)))
}
