//! Finds the question that a reply answers, so that "the second one" still means something.

use super::is_filler;
use crate::text::{self, among};

/// Opens a reply.
const ASSENT: &str = "yes yeah yep yup no nope nah sure";
/// Picks among options.
const PICKS: &str = "first second third last former latter both neither either option options";
/// Goes with a pick, and names nothing.
const PADDING: &str = "one ones two three of or with let's lets take use pick choose best better seems think prefer \
    i'd this those them way then don't not just";
const CHINESE_PICKS: &str = "第一二三四个種种方案选用就前后者那这两都要";
/// How many of an answer's last lines may hold its question.
const LAST_LINES: usize = 6;
const MOST_OPTIONS: usize = 4;

fn words(message: &str) -> impl Iterator<Item = String> {
    message.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn is_pick(word: &str) -> bool {
    let is_label = word.len() == 1 && word.starts_with(|c: char| matches!(c, '1'..='9' | 'b'..='d'));
    is_label
        || among(PICKS, word)
        || !word.is_ascii() && word.chars().all(|c| CHINESE_PICKS.contains(c) || c.is_ascii())
}

/// Whether `message` picks among options that it does not name.
fn picks(message: &str) -> bool {
    let opens_with_label = message.split([' ', ',']).next().is_some_and(|word| among("A A. A) B B. B) C C. C)", word));
    only_points(message) && (opens_with_label || words(message).any(|word| is_pick(&word)))
}

/// Whether `message` means nothing without the question that it answers.
pub fn only_points(message: &str) -> bool {
    message.len() < 80 && words(message).all(|word| is_filler(&word) || is_pick(&word) || among(PADDING, &word))
}

/// The question at the end of the model's `answer`, if `reply` leans on it. For a pick, the options come too.
pub fn question(answer: &str, reply: &str) -> Option<String> {
    let assents = reply.len() < 80 && words(reply).next().is_some_and(|word| among(ASSENT, &word));
    if !assents && !only_points(reply) {
        return None;
    }
    let lines = answer.lines().map(|line| line.replace("**", "").trim_start_matches(['#', ' ']).to_owned());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    let line = lines.iter().rev().take(LAST_LINES).find(|line| line.contains(['?', '？']))?;
    let end = line.rfind(['?', '？']).map(|at| line.ceil_char_boundary(at + 1))?;
    if !picks(reply) {
        let start = line[..end].rfind(". ").map_or(0, |at| at + 2);
        return Some(text::line(&line[start..end], 120));
    }
    // Options that are called so may have numbered steps below them.
    let are_named = lines.iter().any(|line| line.starts_with("Option ") && label(line).is_some());
    let is_option = |it: &&String| label(it).is_some() && *it != line && (!are_named || it.starts_with("Option "));
    let first = lines.iter().rposition(|it| is_option(&it) && matches!(label(it), Some('1' | 'A')));
    let options = lines[first.unwrap_or(lines.len())..].iter().filter(is_option);
    let options = options.take(MOST_OPTIONS).map(|option| text::line(option, 70));
    Some(options.chain([text::line(&line[..end], 200)]).collect::<Vec<_>>().join(" "))
}

/// The "2" of "2. Use SQLite" or of "Option 2: SQLite".
fn label(line: &str) -> Option<char> {
    let line = line.trim_start_matches(['-', ' ']);
    let mut rest = line.strip_prefix("Option ").or(line.strip_prefix("方案")).unwrap_or(line).trim_start().chars();
    let label = rest.next().filter(|c| matches!(c, '1'..='9' | 'A'..='E'))?;
    rest.next().is_some_and(|c| ".):：、".contains(c)).then_some(label)
}
