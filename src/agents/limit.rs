//! How much text a client passes to its model whole, counted as that client counts.

use crate::text::{self, units};

const CUT_MARK: &str = "\n[cut to fit]\n";
/// The most of a text's end that a cut keeps. A reply ends with what to do next.
const TAIL_UNITS: usize = 600;

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    most: usize,
    /// Never less than the text's UTF-16 units.
    size: fn(&str) -> usize,
}

impl Limit {
    /// What Claude Code takes of a hook. No client is sent more.
    pub const HOOK: Limit = Limit::units(10_000);
    /// What Claude Code takes of a tool, with a margin. No client is sent more.
    pub const TOOL: Limit = Limit::units(45_000);

    pub const fn units(most: usize) -> Limit {
        Limit { most, size: units }
    }

    pub const fn bytes(most: usize) -> Limit {
        Limit { most, size: str::len }
    }

    /// UTF-16 units of the text as a JSON string.
    pub const fn json_units(most: usize) -> Limit {
        Limit { most, size: |text| units(&serde_json::Value::from(text).to_string()) }
    }

    /// Bytes of the text as a JSON string.
    pub const fn json_bytes(most: usize) -> Limit {
        Limit { most, size: |text| serde_json::Value::from(text).to_string().len() }
    }

    /// The longest text within the limit that `write` gives. It takes a number of UTF-16 units to aim for.
    pub fn fit(self, write: impl Fn(usize) -> String) -> String {
        let whole = write(self.most);
        if self.holds(&whole) {
            return whole;
        }
        self.search(write).unwrap_or_else(|least| self.cut(least))
    }

    /// `text`, without as much of its middle as is over the limit.
    pub fn cut(self, text: String) -> String {
        if self.holds(&text) {
            return text;
        }
        let last_lines = text.rmatch_indices('\n').map(|(at, _)| &text[at + 1..]);
        let tail = last_lines.take_while(|tail| units(tail) <= TAIL_UNITS).last().unwrap_or_default();
        let head = &text[..text.len() - tail.len()];
        let shorten = |room| {
            let start = text::prefix(head, room);
            format!("{}{CUT_MARK}{tail}", start.rsplit_once('\n').map_or(start, |(lines, _)| lines))
        };
        self.search(shorten).unwrap_or_else(|least| least)
    }

    fn holds(self, text: &str) -> bool {
        (self.size)(text) <= self.most
    }

    /// Halves its way to the most room whose text holds. The error is the shortest text, if none does.
    fn search(self, write: impl Fn(usize) -> String) -> Result<String, String> {
        let (mut low, mut high, mut best) = (0, self.most, Err(String::new()));
        while high - low > 50 {
            let room = low.midpoint(high);
            let text = write(room);
            if self.holds(&text) {
                (low, best) = (room, Ok(text));
            } else {
                (high, best) = (room, best.or(Err(text)));
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_fitted_as_its_client_counts() {
        let tides = |room| "潮\n".repeat(room / 2);
        for (limit, lines) in [(Limit::units(4000), 2000), (Limit::bytes(4000), 1000), (Limit::json_bytes(4000), 799)] {
            let fitted = limit.fit(tides).lines().count();
            assert!((lines - 30..=lines).contains(&fitted), "{fitted} lines for {limit:?}");
        }
    }

    #[test]
    fn a_cut_keeps_both_ends_and_says_so() {
        let text: String = (0..900).map(|row| format!("row {row}\n")).collect();
        let cut = Limit::units(2000).cut(text.clone());
        assert!(cut.starts_with("row 0\n") && cut.contains(CUT_MARK) && cut.ends_with("row 899\n"));
        assert!((1900..=2000).contains(&cut.len()));
        assert_eq!(Limit::TOOL.cut(text.clone()), text);
    }
}
