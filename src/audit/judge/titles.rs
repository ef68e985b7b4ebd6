//! Whether the words after a commit's id are that commit's.

use super::{NEAREST, Ruling};
use crate::audit::claim::Title;
use crate::audit::evidence::{Commit, History, short};
use crate::audit::likeness;
use crate::text;

/// The label of a conventional commit, such as `fix(cart)`, and the rest.
fn labelled(subject: &str) -> (Option<&str>, &str) {
    let parts = subject.split_once(": ").filter(|(label, _)| !label.contains(' '));
    parts.map_or((None, subject), |(label, rest)| (Some(label), rest))
}

/// Where no spaces part the words, each character counts as one.
fn words(title: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in title.chars() {
        if text::is_cjk(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    likeness::parts(&spaced)
}

/// Weighs a subject that stands without an id. One that is like no recent commit's may be a plan, or no subject at all.
pub fn subject(text: &str, git: &dyn History) -> Ruling {
    let (label, said) = (labelled(text).0, words(text));
    let mut log = git.log(&git.head().unwrap_or_default(), None);
    if let Some(commit) = log.iter().find(|commit| commit.subject() == text) {
        return Ruling::Holds(format!("it is the subject of {}", short(&commit.id)));
    }
    log.retain(|commit| labelled(commit.subject()).0 == label);
    let shared = |commit: &Commit| words(commit.subject()).iter().filter(|word| said.contains(word)).count();
    let title = Title { text: text.into(), is_quoted: true };
    let near = log.iter().rev().max_by_key(|commit| shared(commit)).filter(|it| shared(it) * 3 >= said.len() * 2);
    match near.filter(|commit| misquoted(commit, &title, git).is_some()) {
        Some(commit) => Ruling::Doubtful(format!("no recent commit has that subject; {NEAREST} {commit}")),
        None => Ruling::NoClaim,
    }
}

/// Weighs a title that speaks of something that the commit never does. Words that only describe the commit, or shorten
/// its subject, are no misquotation.
pub fn misquoted(commit: &Commit, title: &Title, git: &dyn History) -> Option<Ruling> {
    // A remark may follow the subject.
    let cut = [" (", "（", " — "].iter().fold(title.text.as_str(), |text, mark| {
        if commit.subject().contains(mark) { text } else { text.split(mark).next().unwrap_or(text) }
    });
    let ((label, said), (own_label, subject)) = (labelled(cut), labelled(commit.subject()));
    let (said, subject) = (words(said), words(subject));
    let opening = said.iter().zip(&subject).take_while(|(one, other)| one == other).count();
    let ending = said.iter().rev().zip(subject.iter().rev()).take_while(|(one, other)| one == other).count();
    let shared = opening + ending;
    let is_translated = cut.contains(text::is_cjk) != commit.subject().contains(text::is_cjk)
        || cut.is_ascii() != commit.subject().is_ascii() && shared < 2;
    if shared >= said.len().min(subject.len()) || is_translated || said.len() > subject.len() * 2 + 3 {
        return None;
    }
    // A quotation is held against the subject alone, and a description against all that the commit shows.
    let is_quotation = title.is_quoted
        || label.is_some() && label == own_label
        || shared > 2 && opening > 0 && ending > 0
        || shared > 4;
    let known = match is_quotation {
        true => text::prefix(commit.subject(), 100).to_lowercase(),
        false => {
            format!("{} {}", commit.message, git.touched(&commit.id, None).unwrap_or_default().join(" ")).to_lowercase()
        }
    };
    let own: Vec<_> = said[opening..said.len() - ending].iter().filter(|word| word.len() > 2).collect();
    let strange = own.iter().filter(|word| !known.contains(text::prefix(word, 4))).count();
    let evidence = format!("its subject is \"{}\"", text::line(commit.subject(), 100));
    match () {
        _ if strange == 0 || strange * 2 + usize::from(is_quotation) <= own.len() => None,
        _ if shared == 1 && opening == 1 && strange == own.len() && strange > 1 => Some(Ruling::Fails(evidence)),
        _ if is_quotation || shared > 1 || label.is_some() && strange > 1 => Some(Ruling::Doubtful(evidence)),
        _ => (strange > 2 && strange * 4 >= own.len() * 3).then(|| Ruling::Alike(format!("it exists, but {evidence}"))),
    }
}
