//! Claims of a well-known product, in a project that has a rival of it.

use super::{Ruling, names};
use crate::audit::evidence::{Answer, Evidence, Files};
use crate::audit::manifest::call_name;
use crate::audit::rivals::Product;
use crate::audit::source::{self, Occurrence};

/// The build file that names a rival of the product called `name`, and that rival, where none names the product.
pub fn rival(name: &str, files: &dyn Files) -> Option<(String, String)> {
    let product = Product::called(name)?;
    let texts = files.build_files().iter().filter_map(|path| Some((path, files.text(path).ok()?.to_ascii_lowercase())));
    let texts: Vec<_> = texts.collect();
    // A script may well say `echo`, so a plain word counts only as a declared package.
    let counts = |name: &String| {
        Product::called(name).is_some()
            || files.manifests().iter().any(|it| it.called(&call_name(name)).next().is_some())
    };
    let naming = |product: Product| {
        let file =
            |name: String| Some(((*texts.iter().find(|(path, text)| is_named(&name, path, text))?.0).clone(), name));
        product.names().filter(counts).find_map(file)
    };
    naming(product).is_none().then(|| product.rivals().find_map(naming))?
}

fn is_named(name: &str, path: &str, text: &str) -> bool {
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(char::is_alphanumeric) && !text[at + name.len()..].starts_with(char::is_alphabetic)
    };
    memchr::memmem::find_iter(text.as_bytes(), name).filter(is_whole).any(|at| !source::is_commented(path, text, at))
}

/// Doubts the product unless the code or the session has it. Docs and comments name what was only considered.
pub fn weigh(name: &str, (path, rival): (String, String), evidence: &Evidence) -> Answer<Ruling> {
    let found = evidence.files.search(name)?;
    let is_word = Product::called(name).is_some_and(|it| it.is_word);
    let is_traced = !is_word
        && found.trace.is_some_and(|(how, _)| {
            // A name as short as "Vue" may be a word of the note's language.
            how == Occurrence::Alike || how == Occurrence::Prose && name.len() < 4
        });
    Ok(match found.files.is_empty() && !is_traced && !names::was_seen(name, evidence) {
        true => Ruling::Doubtful(format!("not in the project; {path} has {rival}")),
        false => Ruling::NoClaim,
    })
}
