//! Cuts a message into the passages that can stand alone, and tells typed ones from pasted ones by their shape.

use crate::text::{self, among};

/// A message longer than this, in bytes, is taken to hold a paste between its first and last paragraphs.
const TYPED_BYTES: usize = 1000;
/// A line this long that ends in mid-sentence was wrapped.
const WRAPPED_BYTES: usize = 60;
/// Words that open a sentence which leans on the one before it.
const LEANING: &str = "it it's its they they're that's otherwise because except unless";

/// A sentence, with those that lean on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    /// Word for word, on one line.
    pub text: String,
    /// The line above the list that it is in, such as "Never:".
    pub heading: Option<String>,
    pub hand: Hand,
}

/// Who wrote a passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hand {
    Typed,
    /// Typed before or after a paste, and so most likely about it.
    Beside,
    /// Prose in the midst of a long message.
    Buried,
    /// Prose among the lines of a paste.
    Doubtful,
    /// Code, a quotation or a program's output.
    Pasted,
}

/// The passages of `message`, in order. Together they hold all of its words.
pub fn passages(message: &str) -> Vec<Excerpt> {
    let mut found: Vec<Excerpt> = Vec::new();
    let paragraphs = paragraphs(message);
    let has_paste = |lines: &Vec<(String, bool)>| lines.iter().any(|(_, is_pasted)| *is_pasted);
    let is_beside_paste = paragraphs.iter().any(has_paste);
    let mut heading = None;
    for (index, lines) in paragraphs.iter().enumerate() {
        let is_inner = message.len() > TYPED_BYTES && index > 0 && index + 1 < paragraphs.len();
        let is_long = lines.iter().map(|(line, _)| line.len()).sum::<usize>() > TYPED_BYTES;
        let start = found.len();
        for (at, (line, is_pasted)) in lines.iter().enumerate() {
            let hand = match () {
                () if has_paste(lines) && at > 0 => Hand::Doubtful,
                () if is_inner || is_long && (at > 0 || line.len() > TYPED_BYTES) => Hand::Buried,
                () if is_beside_paste => Hand::Beside,
                () => Hand::Typed,
            };
            heading = match is_list_item(line) {
                true => heading.or_else(|| found.pop_if(|above| is_heading(above)).map(|above| above.text)),
                false => None,
            };
            let sentences = if *is_pasted { vec![line.as_str()] } else { sentences(line) };
            for sentence in sentences {
                let hand = if *is_pasted || is_output(sentence) { Hand::Pasted } else { hand };
                let text = text::line(sentence, usize::MAX);
                let opening = text.split([' ', ',']).next().unwrap_or_default().to_lowercase();
                let is_near = found.len() > start;
                match found.last_mut() {
                    Some(last) if is_near && last.hand.max(hand) <= Hand::Beside && among(LEANING, &opening) => {
                        last.text += &format!(" {text}");
                    }
                    _ => found.push(Excerpt { text, heading: heading.clone(), hand }),
                }
            }
        }
    }
    found
}

/// The lines of each paragraph, unwrapped, and whether each is pasted.
fn paragraphs(message: &str) -> Vec<Vec<(String, bool)>> {
    let mut paragraphs = vec![Vec::<(String, bool)>::new()];
    let mut is_fenced = false;
    for line in message.lines().map(str::trim) {
        let lines = paragraphs.last_mut().expect("there is always one");
        let is_pasted = is_fenced || line.starts_with("```") || line.starts_with(['>', '|', '❯', '⏺', '⎿', '│']);
        is_fenced ^= line.matches("```").count() % 2 == 1;
        let is_pasted = is_pasted || line.len() < 200 && sentences(line).into_iter().all(is_output);
        let goes_on = |above: &str| {
            above.len() >= WRAPPED_BYTES
                && above.len() < TYPED_BYTES
                && above.ends_with(|c: char| c.is_alphabetic() || c == ',')
                && line.starts_with(char::is_lowercase)
        };
        match lines.last_mut() {
            _ if line.is_empty() => paragraphs.push(Vec::new()),
            Some((above, false)) if !is_pasted && goes_on(above) => *above += &format!(" {line}"),
            _ => lines.push((line.to_owned(), is_pasted)),
        }
    }
    paragraphs.retain(|lines| !lines.is_empty());
    paragraphs
}

fn sentences(line: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    for (at, mark) in line.match_indices(['.', '?', '!', '。', '？', '！']) {
        let end = at + mark.len();
        // "1." opens a list item, and "e.g." ends nothing.
        let is_short_form = || {
            let before = line[start..at].trim_start();
            before.len() < 3 || is_abbreviation(before.rsplit(' ').next().unwrap_or_default())
        };
        if !mark.is_ascii() || line[end..].starts_with(' ') && (mark != "." || !is_short_form()) {
            found.push(line[start..end].trim());
            start = end;
        }
    }
    found.push(line[start..].trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

fn is_abbreviation(word: &str) -> bool {
    among("e.g i.e vs cf eg ie", word.trim_start_matches('('))
}

fn is_list_item(line: &str) -> bool {
    let marker = line.split(' ').next().unwrap_or_default();
    among("- * • +", marker) || marker.strip_suffix(['.', ')']).is_some_and(|label| (1..3).contains(&label.len()))
}

/// Whether a list below `above` completes it.
fn is_heading(above: &Excerpt) -> bool {
    let is_open =
        above.text.ends_with([':', '：']) || above.text.ends_with(char::is_alphabetic) && above.text.len() < 40;
    is_open && above.text.len() < 200 && above.hand != Hand::Pasted && !is_list_item(&above.text)
}

/// Whether a program wrote `sentence`: it opens as a diagnostic or a log line does, or has more symbols than words.
fn is_output(sentence: &str) -> bool {
    let is_label = |word: &str| {
        let lower = word.to_lowercase();
        (word.ends_with([':', '!']) || word.len() > 3 && !word.contains(char::is_lowercase))
            && ["err", "exception", "warn", "fatal", "fail"].iter().any(|it| lower.contains(it))
    };
    let is_time = |word: &str| word.contains(':') && word.bytes().filter(u8::is_ascii_digit).count() > 1;
    let symbols = sentence.bytes().filter(|b| b.is_ascii_digit() || b"{}[]()<>=:;/|$".contains(b)).count();
    symbols > 4 && symbols * 5 > sentence.len()
        || sentence.split(' ').take(2).any(is_label)
        || sentence.split(' ').take(1).any(is_time)
        || sentence.starts_with(['[', '{', '}', '$'])
}
