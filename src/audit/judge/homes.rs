//! Whether the symbols that a note gives with a file or a type are at home there.

use super::{Ruling, UNREAD, members};
use crate::audit::claim::{Beside, SHORTEST_QUOTE};
use crate::audit::evidence::Files;
use crate::audit::{paths, source};

/// How many of the files that one name can mean are looked into.
pub const MOST_HOMES: usize = 20;

/// How evidence starts where a file's symbol is in another.
pub const LACKS: &str = "it does not have";

/// The file that declares `word`, among those that have it.
pub fn declaring<'a>(word: &str, found: &'a [String], files: &dyn Files) -> Option<&'a String> {
    found.iter().find(|path| files.text(path).is_ok_and(|text| source::is_declared(word, path, &text)))
}

/// Whether these are files of code that have none of `symbols`, and of some not even the like.
fn lack(symbols: &[String], homes: &[String], files: &dyn Files) -> bool {
    let lacks = |text: &str| {
        let lower = std::cell::LazyCell::new(|| text.to_ascii_lowercase());
        let is_whole = |word: &String| source::find(word, "", text).next().is_some();
        !symbols.iter().any(is_whole) && !symbols.iter().all(|it| lower.contains(&it.to_ascii_lowercase()))
    };
    !symbols.is_empty()
        && (1..=MOST_HOMES).contains(&homes.len())
        && homes.iter().all(|path| !paths::is_prose(path) && files.text(path).is_ok_and(|text| lacks(&text)))
}

/// What the note ties to a file that has none of it, so that its home is worth a search: symbols, or else quoted code.
pub fn strays<'a>(beside: &'a Beside, homes: &[String], files: &dyn Files) -> &'a [String] {
    let given = if beside.symbols.is_empty() { &beside.quotes } else { &beside.symbols };
    if lack(given, homes, files) { given } else { &[] }
}

/// Weighs a file that does not have all that the note gives with it.
pub fn of_file(beside: &Beside, homes: &[String], files: &dyn Files) -> Option<Ruling> {
    beside.all().next()?;
    let home = homes.first().filter(|it| !paths::is_prose(it) && files.text(it).is_ok())?;
    let is_in = |word: &&String| {
        let has = |path: &String, text: &str| {
            source::uses(word, path, text).next().is_some() && !source::is_imported(word, path, text)
        };
        homes.iter().take(MOST_HOMES).any(|path| files.text(path).is_ok_and(|text| has(path, &text)))
    };
    let stray = beside.all().find(|word| !is_in(word))?;
    let mut others =
        strays(beside, homes, files).iter().filter_map(|word| Some((word, meant(word, beside, home, files)?)));
    Some(match others.next() {
        Some((word, other)) => Ruling::Doubtful(format!("{LACKS} {word}, which is in {other}")),
        None => Ruling::Alike(format!("it exists, but was not seen to hold {stray}")),
    })
}

/// The file of the same language that was probably meant by `home`, as it has `word`.
fn meant(word: &str, beside: &Beside, home: &str, files: &dyn Files) -> Option<String> {
    let sort =
        |path: &'_ str| (paths::extension(path).map(|it| it.trim_end_matches('x').to_owned()), paths::is_test(path));
    let is_sibling = |other: &&String| paths::folder(other) == paths::folder(home);
    let mut found = files.search(word).ok()?.files;
    found.retain(|other| sort(other) == sort(home));
    let has_two = |other: &&String| {
        files.text(other).is_ok_and(|text| beside.symbols.iter().filter(|it| text.contains(*it)).count() > 1)
    };
    if beside.symbols.is_empty() {
        // Only a line of code that stands in one file tells where it is from.
        return found.first().filter(|_| found.len() == 1 && word.len() >= SHORTEST_QUOTE).cloned();
    }
    if beside.is_topic {
        let using = found.iter().find(|other| found.len() == 1 || is_sibling(other) || has_two(other));
        return declaring(word, &found, files).or(using).cloned();
    }
    // A file that is no label may only stand near the symbol, so it takes a sibling. A type may only be its user.
    found.retain(|other| is_sibling(&other));
    match beside.symbols.len() {
        1 => declaring(word, &found, files).cloned(),
        _ if word.starts_with(char::is_uppercase) => declaring(word, &found, files).filter(has_two).cloned(),
        _ => found.iter().find(has_two).cloned(),
    }
}

/// Weighs a type whose file has none of its symbols, or only calls them on others. It is doubted if it does that, or if
/// no file has them together.
pub fn of_type(
    name: &str,
    Beside { is_topic, is_container, symbols, .. }: &Beside,
    files: &dyn Files,
) -> Option<Ruling> {
    symbols.first()?;
    let users = files.search(name).ok()?.files;
    let Some(home) = declaring(name, &users, files) else {
        let is_together = |path: &String| {
            files.text(path).is_ok_and(|text| symbols.iter().all(|word| members::is_inside(word, name, path, &text)))
        };
        let user = users.first().filter(|_| *is_container && !users.iter().any(is_together))?;
        return Some(Ruling::Alike(format!("found in {user}; {UNREAD}")));
    };
    let is_lacking = lack(symbols, std::slice::from_ref(home), files);
    let is_caller = || *is_topic && symbols.iter().all(|word| is_only_called(word, name, home, files));
    if !is_lacking && !is_caller() {
        let text = files.text(home).ok()?;
        let stray = symbols.iter().find(|word| *is_container && !members::is_inside(word, name, home, &text))?;
        return Some(Ruling::Alike(format!("it is in {home}, but was not seen to hold {stray}")));
    }
    let mut sightings = symbols.iter().filter_map(|word| Some((word, files.search(word).ok()?.files)));
    let (word, found) = sightings.find(|(_, found)| !found.is_empty())?;
    Some(match declaring(word, &found, files) {
        Some(other) if *is_topic && (!is_lacking || lack(symbols, &users, files)) => {
            Ruling::Doubtful(format!("it is in {home}, but {word} is in {other}"))
        }
        _ => Ruling::Alike(format!("it is in {home}, which does not define {word}")),
    })
}

/// Whether a file has `word` only as a member of something else than `owner`.
pub fn is_only_called(word: &str, owner: &str, path: &str, files: &dyn Files) -> bool {
    let is_anothers = |before: &str| {
        let whose = [".", "::", "->"].iter().find_map(|mark| before.strip_suffix(mark));
        whose.is_some_and(|it| !["self", "Self", "this", "static", owner].iter().any(|own| it.ends_with(own)))
    };
    files.text(path).is_ok_and(|text| source::uses(word, path, &text).all(|at| is_anothers(&text[..at])))
}
