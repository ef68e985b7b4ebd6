//! One carried item as it is stored, and the record of those that were retired.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{self, units};

/// How much of one item is kept, in UTF-16 units.
const LONGEST: usize = 4000;
/// How much of it is shown when room is short.
pub(super) const GIST: usize = 600;
/// How many retired sayings are remembered.
const MOST_RETIRED: usize = 4000;

/// The weight of the opening task and of a plan.
pub(super) const OPENING: i8 = i8::MAX;
/// The weight of what a saving model has named as a rule.
pub(super) const UPHELD: i8 = 100;

/// One thing that is carried: for the user's words, a sentence or so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CarriedItem {
    /// Shown as `c12`.
    pub(super) id: u32,
    pub kind: CarriedKind,
    /// Word for word, redacted, on one line. For a plan, its title and file.
    pub text: String,
    /// For a long text, what is shown when room is short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) gist: Option<String>,
    pub at: DateTime<Utc>,
    /// The id of the handover that first held it. Format 1 did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    pub(super) hop: u32,
    /// The higher, the later it is cut.
    pub(super) weight: i8,
    /// Where in the conversation the user said it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) said: Option<Utterance>,
    /// For a plan, all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) plan: Option<String>,
}

/// What sort of thing is carried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CarriedKind {
    /// The user's first words in the chain.
    Task,
    /// The user's other words.
    Said,
    /// A plan that the user approved.
    Plan,
    Prohibition,
    Decision,
}

/// The place of an item in one of the user's messages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Utterance {
    /// A fingerprint of the message, with its time.
    pub message: u32,
    /// Which passage of the message it is, from 0.
    pub part: u32,
    /// The line above the list that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// The model's question, which the message answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// Whether it belongs to the latest request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_latest: bool,
    /// Whether it is carried only because it may not have been dealt with yet.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_passing: bool,
}

/// The sayings that have been retired, oldest first, as hashes. To say the same words again is another saying.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Retired(Vec<u64>);

impl Retired {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes in those of a later save.
    pub fn append(&mut self, later: &Retired) {
        later.0.iter().for_each(|saying| self.add(*saying));
        self.0.drain(..self.0.len().saturating_sub(MOST_RETIRED));
    }

    pub(super) fn add(&mut self, saying: u64) {
        if !self.has(saying) {
            self.0.push(saying);
        }
    }

    pub(super) fn has(&self, saying: u64) -> bool {
        self.0.contains(&saying)
    }
}

impl CarriedKind {
    /// Whether the user typed it, and not a model.
    pub fn is_users(self) -> bool {
        matches!(self, CarriedKind::Task | CarriedKind::Said)
    }
}

impl CarriedItem {
    /// An item with no number yet. `words` are redacted.
    pub(super) fn new(kind: CarriedKind, words: &str, at: DateTime<Utc>, weight: i8) -> CarriedItem {
        let text = flatten(words);
        let gist = (units(&text) > GIST).then(|| text::line(&text, GIST));
        CarriedItem { id: 0, kind, text, gist, at, from: None, hop: 0, weight, said: None, plan: None }
    }

    /// Tells this saying of its words from any other, whichever chain holds it.
    pub(super) fn saying(&self) -> u64 {
        saying(self.said.as_ref().map_or(self.at.timestamp_millis(), |said| said.message.into()), &self.text)
    }

    pub(super) fn is_latest(&self) -> bool {
        self.said.as_ref().is_some_and(|said| said.is_latest)
    }

    pub(super) fn heading(&self) -> Option<&String> {
        self.said.as_ref()?.heading.as_ref()
    }

    pub(super) fn asked(&self) -> Option<&String> {
        self.said.as_ref()?.asked.as_ref()
    }

    /// Whether the user said the same in both.
    pub(super) fn repeats(&self, other: &CarriedItem) -> bool {
        let is_same = self.kind.is_users() && other.kind.is_users() && same_words(&self.text, &other.text);
        is_same && (self.heading(), self.asked()) == (other.heading(), other.asked())
    }
}

/// Whether two texts differ only in case, or in a full stop.
pub(super) fn same_words(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| text.trim_end_matches(['.', '!', '。', '！']));
    one.eq_ignore_ascii_case(other)
}

/// `occasion` is a message's fingerprint, or else a time.
pub(super) fn saying(occasion: i64, text: &str) -> u64 {
    text::stable_hash(occasion.to_le_bytes().into_iter().chain(text.bytes()))
}

/// `text` as it is stored and compared. A long one loses its middle.
pub(super) fn flatten(text: &str) -> String {
    let flat = text::line(text, usize::MAX);
    if units(&flat) <= LONGEST {
        return flat;
    }
    let end = &flat[flat.floor_char_boundary(flat.len() - LONGEST / 4)..];
    format!("{} {end}", text::line(&flat, LONGEST * 3 / 4 - 4))
}

/// FNV-1a in 32 bits, as stored chains have it.
pub(super) fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// `text` as quotations are compared: in lower case, with plain quotation marks and none at its ends.
pub(super) fn comparable(text: &str) -> String {
    let plain = text.replace(['’', '‘'], "'").replace(['“', '”'], "\"").replace('`', "").to_lowercase();
    plain.trim_matches(|c: char| "\"'….,;!。！「」 ".contains(c)).to_owned()
}
