//! Claims of an amount in prose, such as "clears after 30 seconds", held against the constant that its words describe.

use std::cmp::Reverse;

use super::Ruling;
use crate::audit::Kind;
use crate::audit::constants::{Constant, is_in_other_units, is_secret, number, stems};
use crate::audit::evidence::Files;
use crate::text::among;

/// Stems that are in the names of many constants, and tell nothing about which is meant.
const COMMON: &str = "defau max min maxim minim num count size limit value total ms sec secon minut milli hour day byte per \
    the and for of to in on is at with";

const SECONDS: &str = "ms s sec secon milli";

/// The words of a sentence, as they bear on the names of constants.
struct Gist {
    stems: Vec<String>,
    is_in_seconds: bool,
}

impl Gist {
    fn shared(&self, constant: &Constant) -> usize {
        constant
            .stems
            .iter()
            .filter(|stem| self.stems.contains(stem) || self.is_in_seconds && among(SECONDS, stem))
            .count()
    }

    /// How many of the telling words of its name the sentence has, or lacks.
    fn telling(&self, constant: &Constant, has: bool) -> usize {
        constant.stems.iter().filter(|stem| self.stems.contains(stem) == has && !among(COMMON, stem)).count()
    }

    /// A name in small letters may be any variable, and is taken only for a default.
    fn describe(&self, constant: &Constant) -> bool {
        let is_setting = !constant.name.contains(char::is_lowercase) || self.stems.iter().any(|stem| stem == "defau");
        // A word of the name may be left unsaid only if another shows it to be an amount.
        let unsaid = usize::from(constant.stems.iter().any(|stem| among(COMMON, stem)));
        is_setting && self.shared(constant) > 1 && self.telling(constant, false) <= unsaid
    }
}

/// A match of words is no proof, so an amount is never verified or refuted.
pub fn amount(text: &str, sentence: &str, files: &dyn Files) -> Ruling {
    let Some(said) = text.split([' ', '-']).next().and_then(number).filter(|_| files.may_compare(Kind::Value)) else {
        return Ruling::NoClaim;
    };
    let is_in_seconds = stems(text).iter().any(|unit| among(SECONDS, unit));
    let words = Gist { stems: stems(&format!("{sentence} {text}")), is_in_seconds };
    let akin: Vec<_> = files.constants().iter().filter(|it| words.telling(it, true) > 0).collect();
    let fits = |it: &&&Constant| it.number > 0.0 && (!text.ends_with('%') || it.number <= 1.0) && words.describe(it);
    let Some(best) = akin.iter().filter(fits).max_by_key(|it| (words.shared(it), Reverse(it.stems.len()))) else {
        return Ruling::NoClaim;
    };
    let has = |it: &Constant, number: f64| it.number == number || is_in_other_units(it.number, number);
    let is_anothers =
        akin.iter().any(|it| has(it, said) && (words.shared(best) < 3 || words.shared(it) >= words.shared(best)));
    // In "raised from 5 to 30", either may be the one.
    let mut numbers = sentence.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|it| it.parse().ok());
    if is_anothers || numbers.any(|number| has(best, number)) {
        return Ruling::NoClaim;
    }
    let shown = if is_secret(&best.name, &best.path) { "another value" } else { &best.text };
    Ruling::Doubtful(format!("{} is {shown} at {}:{}", best.name, best.path, best.line))
}
