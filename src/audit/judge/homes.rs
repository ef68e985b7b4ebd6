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

/// Weighs a file that lacks one of its symbols. If it has none, and another in its language declares them, that one may have been meant.
pub fn of_file(claim: &Claim, homes: &[String], files: &dyn Files) -> Option<Ruling> {
    let symbols: &Vec<_> = &claim.symbols.iter().filter(|it| !it.contains(' ')).cloned().collect();
    let home = homes.first().filter(|it| !symbols.is_empty() && !paths::is_prose(it) && files.text(it).is_ok())?;
    let is_in = |word: &&String| {
        let defines = |path: &String, text: &str| {
            source::uses(word, path, text).next().is_some() && !source::is_imported(word, path, text)
        };
        homes.iter().take(MOST_HOMES).any(|path| files.text(path).is_ok_and(|text| defines(path, &text)))
    };
    let stray = symbols.iter().find(|word| !is_in(word))?;
    let elsewhere = |word: &String| {
        let mut found = files.search(word).ok()?.files;
        found.retain(|other| language(other) == language(home) && paths::is_test(other) == paths::is_test(home));
        // Away from a label, a file may only stand near a symbol, and is taken for its home only if it has a neighbour that is.
        found.retain(|other| {
            claim.is_topic || other.strip_suffix(paths::basename(other)) == home.strip_suffix(paths::basename(home))
        });
        let has_two = |other: &&String| {
            files.text(other).is_ok_and(|text| symbols.iter().filter(|it| text.contains(*it)).count() > 1)
        };
        let other = declaring(word, &found, files).or(found
            .iter()
            .find(has_two)
            .or(found.first().filter(|_| found.len() == 1))
            .filter(|_| claim.is_topic))?;
        Some(Ruling::Doubtful(format!("it does not have {word}, which is in {other}")))
    };
    let warning = ((claim.is_topic || symbols.len() == 1) && lack(symbols, homes, files))
        .then(|| symbols.iter().find_map(elsewhere))
        .flatten();
    Some(warning.unwrap_or(Ruling::Alike(format!("it exists, but does not define {stray}"))))
}

/// Weighs a type that no file has together with any of its symbols.
pub fn of_type(name: &str, symbols: &[String], files: &dyn Files) -> Option<Ruling> {
    let users = files.search(name).ok().filter(|_| !symbols.is_empty())?.files;
    let home = declaring(name, &users, files).filter(|home| lack(symbols, std::slice::from_ref(home), files))?;
    let (word, found) = symbols
        .iter()
        .find_map(|word| Some((word, files.search(word).ok().filter(|it| !it.files.is_empty())?.files)))?;
    Some(match declaring(word, &found, files) {
        Some(other) if lack(symbols, &users, files) => {
            Ruling::Doubtful(format!("it is in {home}, but {word} is in {other}"))
        }
        _ => Ruling::Alike(format!("it is in {home}, which does not have {word}")),
    })
}
