//! A table of phrases that the compiler indexes, so that no process spends time on that.

/// Rows of phrases, each row with one meaning. `SLOTS` must be at least twice the number of phrases.
pub struct Lexicon<T: 'static, const SLOTS: usize> {
    rows: &'static [(T, &'static str)],
    /// A hash table by opening: each phrase's row, length and start. A length of 0 marks a free slot.
    slots: [(u8, u8, u16); SLOTS],
}

impl<T: Copy, const SLOTS: usize> Lexicon<T, SLOTS> {
    pub const fn new(rows: &'static [(T, &'static str)], separator: u8) -> Self {
        let (mut slots, mut row, mut count) = ([(0, 0, 0); SLOTS], 0, 0);
        while row < rows.len() {
            let (text, mut start) = (rows[row].1.as_bytes(), 0);
            while start < text.len() {
                let (rest, mut length) = (text.split_at(start).1, 0);
                while length < rest.len() && rest[length] != separator {
                    length += 1;
                }
                count += 1;
                assert!(row < 256 && length < 256 && start < 65_536 && count * 2 <= SLOTS, "the table is too small");
                let mut slot = hash_of_opening(rest.split_at(length).0) % SLOTS;
                while slots[slot].1 != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = (row as u8, length as u8, start as u16);
                start += length + 1;
            }
            row += 1;
        }
        Lexicon { rows, slots }
    }

    /// The phrases that open with the same word or character as `text`, and a few others, in the order of the rows.
    pub fn like(&self, text: &str) -> impl Iterator<Item = (&'static str, T)> + use<'_, T, SLOTS> {
        let slots = (hash_of_opening(text.as_bytes()) % SLOTS..).map(|slot| self.slots[slot % SLOTS]);
        slots.take_while(|(_, length, _)| *length != 0).map(|(row, length, start)| {
            let (meaning, phrases) = self.rows[usize::from(row)];
            (&phrases[usize::from(start)..][..usize::from(length)], meaning)
        })
    }

    /// The length and meaning of each phrase that `text` starts with, unless that ends inside its first word.
    pub fn starting(&self, text: &str) -> impl Iterator<Item = (usize, T)> {
        let letters = letters(text.as_bytes());
        let found = self.like(text).filter(move |(phrase, _)| phrase.len() >= letters && text.starts_with(phrase));
        found.map(|(phrase, meaning)| (phrase.len(), meaning))
    }

    /// The meaning of the first row that has `phrase`.
    pub fn get(&self, phrase: &str) -> Option<T> {
        self.starting(phrase).find(|(length, _)| *length == phrase.len()).map(|(_, meaning)| meaning)
    }
}

/// How many Latin letters `text` starts with, as far as a word can have them.
const fn letters(text: &[u8]) -> usize {
    let mut count = 0;
    while count < text.len() && count < 24 && text[count].is_ascii_alphabetic() {
        count += 1;
    }
    count
}

/// Of the first word, or of the first character if that is no Latin letter.
const fn hash_of_opening(text: &[u8]) -> usize {
    let (letters, mut at, mut hash) = (letters(text), 0, 0_u32);
    while at < text.len() && (at == 0 || at < letters || letters == 0 && text[at] & 0xc0 == 0x80) {
        hash = (hash ^ text[at] as u32).wrapping_mul(0x9e37_79b1).rotate_left(13);
        at += 1;
    }
    hash as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_at_the_start_of_a_text_and_not_inside_a_word() {
        static WORDS: Lexicon<u8, 16> = Lexicon::new(&[(1, "in|in use|潮|->"), (2, "inside|潮汐|in")], b'|');
        let found = |text| WORDS.starting(text).collect::<Vec<_>>();
        assert_eq!(found("in use now"), [(2, 1), (6, 1), (2, 2)]);
        assert_eq!(found("inside"), [(6, 2)]);
        assert_eq!(found("潮汐表"), [(3, 1), (6, 2)]);
        assert_eq!([found("ins"), found("-"), found("")], [[]; 3]);
        assert_eq!(["in", "->", "in us"].map(|it| WORDS.get(it)), [Some(1), Some(1), None]);
    }
}
