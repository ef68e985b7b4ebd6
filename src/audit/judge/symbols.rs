//! Claims that a name is in the code, or a key in a configuration file. Values are never shown.

use super::Ruling;
use crate::audit::evidence::{Answer, Files};
use crate::audit::paths;
use crate::audit::source::{self, Occurrence};

pub fn symbol(name: &str, file: Option<&str>, present: bool, files: &dyn Files) -> Answer<Ruling> {
    let word = source::last_part(name);
    let Some(file) = file else { return anywhere(word, present, files) };
    let (path, occurrence, text) = best_in(file, files, |text| source::find(word, text))?;
    Ok(match occurrence {
        // One use of a name can be removed while others stay.
        Occurrence::Code { line } if !present && !source::is_declared(word, &text) => {
            Ruling::Doubtful(format!("found at {path}:{line}"))
        }
        Occurrence::Code { line } => Ruling::of(present, format!("found at {path}:{line}")),
        _ if !present => Ruling::Holds(format!("not in {path}")),
        Occurrence::Comment => Ruling::mild(paths::is_prose(&path), format!("{path} has it only in a comment")),
        Occurrence::Nowhere => {
            let slip = text.split(|c| !source::is_word_char(c)).find(|other| paths::is_slip(word, other));
            Ruling::Fails(match (slip, files.search(word)) {
                (_, Ok(Some(other))) => format!("not in {path}; it is in {other}"),
                (Some(slip), _) => format!("not in {path}; the nearest is {slip}"),
                (None, _) => format!("not in {path}"),
            })
        }
    })
}

pub fn config(key: &str, file: Option<&str>, present: bool, files: &dyn Files) -> Answer<Ruling> {
    let Some(file) = file else { return anywhere(source::last_part(key), present, files) };
    // A dotted key is spelled out in some formats and nested in others.
    let nested = |text: &str| {
        let parts: Vec<_> = key.split('.').map(|part| source::find(part, text)).collect();
        parts.iter().copied().max().unwrap_or(Occurrence::Nowhere)
    };
    let (path, occurrence, _) = best_in(file, files, nested)?;
    let is_template = [".example", ".sample", ".template"].iter().any(|mark| path.contains(mark));
    Ok(match occurrence {
        Occurrence::Code { line } => Ruling::of(present, format!("the key is at {path}:{line}")),
        Occurrence::Comment => Ruling::mild(!present || is_template, format!("the key is commented out in {path}")),
        Occurrence::Nowhere => Ruling::of(!present, format!("no such key in {path}")),
    })
}

fn anywhere(word: &str, present: bool, files: &dyn Files) -> Answer<Ruling> {
    Ok(match files.search(word)? {
        Some(path) => Ruling::mild(present, format!("found in {path}")),
        None => Ruling::mild(!present, "not in the project's code".into()),
    })
}

/// Of the files that `name` can mean, the one with the best occurrence, and its text.
fn best_in(
    name: &str,
    files: &dyn Files,
    find: impl Fn(&str) -> Occurrence,
) -> Answer<(String, Occurrence, std::rc::Rc<str>)> {
    let mut found = Vec::new();
    for path in files.locate(name)?.paths {
        let text = files.text(&path)?;
        found.push((path, find(&text), text));
    }
    found.into_iter().min_by_key(|(_, occurrence, _)| *occurrence).ok_or("its file was not found".into())
}
