//! Whether the symbols that a note gives with a file or a type are at home there.

use super::Ruling;
use crate::audit::claim::Claim;
use crate::audit::evidence::Files;
use crate::audit::{paths, source};

/// How many of the files that one name can mean are looked into.
pub const MOST_HOMES: usize = 20;

/// The file that declares `word`, among those that have it.
pub fn declaring<'a>(word: &str, found: &'a [String], files: &dyn Files) -> Option<&'a String> {
    found.iter().find(|path| files.text(path).is_ok_and(|text| source::is_declared(word, path, &text)))
}

/// Whether these are files of code that have none of `symbols`, in any case.
pub fn lack(symbols: &[String], homes: &[String], files: &dyn Files) -> bool {
    let lacks = |path: &String| {
        let text = files.text(path).map(|text| text.to_lowercase());
        !paths::is_prose(path) && text.is_ok_and(|text| !symbols.iter().any(|it| text.contains(&it.to_lowercase())))
    };
    !symbols.is_empty() && (1..=MOST_HOMES).contains(&homes.len()) && homes.iter().all(lacks)
}

fn language(path: &str) -> Option<&str> {
    paths::extension(path).map(|it| it.trim_end_matches('x'))
}

/// Weighs a file that has none of its symbols. If another in its language declares them, that one may have been meant.
pub fn of_file(claim: &Claim, homes: &[String], files: &dyn Files) -> Option<Ruling> {
    let symbols = &claim.symbols;
    let home = homes.first().filter(|_| lack(symbols, homes, files))?;
    let elsewhere = |word: &String| {
        let mut found = files.search(word).ok()?.files;
        found.retain(|other| language(other) == language(home) && paths::is_test(other) == paths::is_test(home));
        let other = declaring(word, &found, files).or(found.first().filter(|_| found.len() == 1))?;
        Some(Ruling::Doubtful(format!("it does not have {word}, which is in {other}")))
    };
    Some(symbols.iter().filter(|_| claim.is_topic).find_map(elsewhere).unwrap_or(Ruling::Alike("it exists, but has none of the names beside it".into())))
}

/// Weighs a type that no file has together with any of its symbols.
pub fn of_type(name: &str, symbols: &[String], files: &dyn Files) -> Option<Ruling> {
    let users = files.search(name).ok().filter(|_| !symbols.is_empty())?.files;
    let home = declaring(name, &users, files).filter(|home| lack(symbols, std::slice::from_ref(home), files))?;
    let (word, found) = symbols.iter().find_map(|word| Some((word, files.search(word).ok().filter(|it| !it.files.is_empty())?.files)))?;
    Some(match declaring(word, &found, files) {
        Some(other) if lack(symbols, &users, files) => Ruling::Doubtful(format!("it is in {home}, but {word} is in {other}")),
        _ => Ruling::Alike(format!("it is in {home}, which does not have {word}")),
    })
}
