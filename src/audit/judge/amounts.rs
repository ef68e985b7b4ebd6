//! Claims of an amount in prose, such as "clears after 30 seconds", held against the constant that its words describe.

use super::Ruling;
use super::values::{is_in_other_units, is_secret, number};
use crate::audit::constants::{Constant, stems};
use crate::audit::evidence::Files;
use crate::text::among;

/// Stems that are in the names of many constants, and tell nothing about which is meant.
const COMMON: &str = "defau max min maxim minim num count size limit value total ms sec secon minut milli hour day byte per \
    the and for of to in on is at with";

const TIMES: &str = "ms s sec secon min minut milli hour day";

/// A match of words is no proof, so an amount is never verified or refuted.
pub fn amount(text: &str, sentence: &str, files: &dyn Files) -> Ruling {
    let Some(said) = text.split([' ', '-']).next().and_then(number) else { return Ruling::NoClaim };
    let words = stems(sentence);
    let is_time = stems(text).iter().any(|unit| among(TIMES, unit));
    let is_said = |stem: &&String| words.contains(stem) || is_time && among(TIMES, stem) && *stem != "min";
    let shared = |it: &Constant| it.stems.iter().filter(is_said).count();
    let is_akin = |it: &&Constant| it.stems.iter().any(|stem| words.contains(stem) && !among(COMMON, stem));
    let akin: Vec<_> = files.constants().iter().filter(is_akin).collect();
    let has = |it: &Constant, number: f64| it.number == number || is_in_other_units(it.number, number);
    // In "raised from 5 to 30", either may be the one.
    let numbers: Vec<f64> =
        sentence.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|it| it.parse().ok()).collect();
    let is_described = |it: &&Constant| {
        let is_setting = !it.name.contains(char::is_lowercase) || words.iter().any(|word| word == "defau");
        let unsaid = it.stems.iter().filter(|stem| !words.contains(stem) && !among(COMMON, stem)).count();
        is_setting && shared(it) > 1 && unsaid < 2 && it.number > 0.0 && (!text.ends_with('%') || it.number <= 1.0)
    };
    let described: Vec<_> = akin.iter().copied().filter(is_described).collect();
    match described.iter().max_by_key(|it| (shared(it), usize::MAX - it.stems.len())) {
        Some(best) if akin.iter().any(|it| has(it, said) && (shared(best) < 3 || shared(it) >= shared(best))) => Ruling::NoClaim,
        Some(best) if !numbers.iter().any(|number| has(best, *number)) => {
            let shown = if is_secret(&best.name, &best.path) { "another value" } else { &best.text };
            Ruling::Doubtful(format!("{} is {shown} at {}:{}", best.name, best.path, best.line))
        }
        _ => Ruling::NoClaim,
    }
}
