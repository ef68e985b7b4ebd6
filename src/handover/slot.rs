//! Slots: the letters in a pass-phrase, and which one a save takes.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// No I: it is a word, and looks like l and 1.
const LETTERS: &[u8] = b"ABCDEFGHJKLMNOPQRSTUVWXYZ";

/// Slots that are never given out, because "continue on" and "next up" are ordinary messages.
const WORDS: [&str; 10] = ["DB", "GO", "ME", "NO", "OK", "ON", "PR", "QA", "UP", "US"];

/// One to three capital letters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Slot(String);

impl Slot {
    pub fn first() -> Slot {
        Slot("A".into())
    }

    pub fn is_single(&self) -> bool {
        self.0.len() == 1
    }

    /// Every slot that is given out, in order: A to Z, then AA onward.
    pub fn all() -> impl Iterator<Item = Slot> + Clone {
        let nth = |mut n: usize| {
            let mut name = String::new();
            while n > 0 {
                name.insert(0, LETTERS[(n - 1) % LETTERS.len()].into());
                n = (n - 1) / LETTERS.len();
            }
            name
        };
        (1..).map(nth).take_while(|name| name.len() <= 3).filter(|name| !WORDS.contains(&name.as_str())).map(Slot)
    }

    /// The single letter that has been free longest, else the first free longer slot.
    ///
    /// `freed` lists the slots that have been used, longest free first.
    pub fn pick<'a>(is_held: impl Fn(&Slot) -> bool, freed: impl Iterator<Item = &'a Slot> + Clone) -> Option<Slot> {
        let free = || Slot::all().filter(|slot| !is_held(slot));
        let single = free().take_while(Slot::is_single).min_by_key(|slot| freed.clone().position(|used| used == slot));
        single.or_else(|| free().next())
    }
}

impl FromStr for Slot {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let valid = (1..=3).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        valid.then(|| Slot(name.to_ascii_uppercase())).ok_or("a slot is one to three letters")
    }
}

impl TryFrom<String> for Slot {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(held: &str, freed: &str) -> String {
        let slots = |letters: &str| letters.chars().map(|letter| Slot(letter.into())).collect::<Vec<_>>();
        Slot::pick(|slot| slots(held).contains(slot), slots(freed).iter()).unwrap().0
    }

    #[test]
    fn a_save_takes_the_letter_that_has_been_free_longest() {
        assert_eq!(pick("", ""), "A");
        assert_eq!(pick("B", "A"), "C");
        assert_eq!(pick("ABCDEFGH", ""), "J");
        assert_eq!(pick("DEFGHJKLMNOPQRSTUVWXYZ", "DCAB"), "C");
        assert_eq!(pick("ABCDEFGHJKLMNOPQRSTUVWXYZ", ""), "AA");
    }

    #[test]
    fn words_are_not_slots() {
        assert!(Slot::all().all(|slot| slot.0 != "ON" && !slot.0.contains('I')));
    }
}
