//! Secrets that are known by where they stand: in a table's column, in a pipe, in a login, or near the word "key".

use super::named::{self, Sort};
use super::tie::{Tie, after_any};
use super::{Secret, ahead, behind, is_word_char, run, value, words};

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
    let mut columns: Vec<Option<Sort>> = Vec::new();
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
    const NAMES: [&str; 10] = ["key", "token", "secret", "credential", "sig=", "密钥", "秘钥", "令牌", "凭证", "凭据"];
    const OPEN: [&str; 9] = ["pub", "sha1", "sha2", "sha5", "md5", "ssh-", "hash", "cache", "fingerprint"];
    let is_hex = word.len() >= 32 && word.bytes().all(|b| b.is_ascii_hexdigit());
    if !is_hex && !value::is_generated(word) {
        return None;
    }
    let before = behind(&text[..at], 48).to_lowercase();
    let clause = before.rsplit("; ").next()?;
    let is_named = match is_hex {
        // Most are hashes, so the name must lead straight to it.
        true => [" key is ", " key: ", "key是", "-signature="].iter().any(|end| clause.ends_with(end)),
        false => NAMES.iter().any(|name| clause.contains(name)),
    };
    let is_open = OPEN.iter().any(|it| clause.contains(it))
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
            ["--password-stdin", "sudo -S", "--with-token"].iter().find(|it| reader.contains(*it))?;
            (Tie::Assigned, after.trim_start_matches(" -n").trim_start())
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
        "creds" | "credentials" | "login" | "Credentials" | "Login" => {
            let user = after_any(after, &[" is ", " are ", ": "])?;
            (Tie::Beside, after_user(user)?)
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
    named::judge(text, at, "", Sort::Password, tie, rest)
}

/// The password in `user / password` and `user:password`. In small letters after a bare slash, it is a path.
fn after_user(login: &str) -> Option<&str> {
    let rest = &login[run(ahead(login, 64), |c| is_word_char(c) || "@.".contains(c)).len()..];
    let is_path = |rest: &&str| !run(ahead(rest, 64), |c| c.is_ascii_graphic()).contains(char::is_uppercase);
    after_any(rest, &[" / ", ":"]).or(rest.strip_prefix('/').filter(|rest| !is_path(rest)))
}
