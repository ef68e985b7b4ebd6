//! What travels from handover to handover: the user's words, decisions and prohibitions.
//!
//! Two items are the same only if their words are. Nothing here guesses that one rewords or reverses another.

mod chinese;
mod english;
mod show;
#[cfg(test)]
mod tests;
mod weigh;

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::{Prompt, UNDATED};
use crate::note::{Note, Role};
use crate::redact;
use crate::text::{self, count, units};
pub use weigh::is_filler;

/// How much of one item is kept, in UTF-16 units.
const LONGEST: usize = 4000;
/// How many items are kept, and how many UTF-16 units in all. Those that matter least go first.
const MOST_ITEMS: usize = 300;
const MOST_UNITS: usize = 30_000;

/// Everything that a handover carries, its own note's decisions and prohibitions included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Chain {
    /// Oldest first.
    items: Vec<CarriedItem>,
    /// Which session of the chain saved this, from 1.
    hop: u32,
    last_id: u32,
    /// Fingerprints of what this session retired, so that saving again does not bring it back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retired: Vec<u32>,
    /// Fingerprints of the `retire` entries that were applied since the user last spoke.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    applied: Vec<u32>,
    /// A fingerprint of the last prompt that was taken in, with its time.
    last_prompt: Option<u32>,
}

/// One thing that is carried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CarriedItem {
    /// Shown as `c12`.
    id: u32,
    pub kind: CarriedKind,
    /// Word for word, redacted, on one line.
    pub text: String,
    /// For a long text, what is shown when room is short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gist: Option<String>,
    pub at: DateTime<Utc>,
    /// The id of the handover that first held it. Format 1 did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    hop: u32,
    /// The higher, the later it is cut.
    weight: i8,
}

/// What sort of thing is carried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CarriedKind {
    /// The user's first words in the chain.
    Task,
    /// The user's other words.
    Said,
    Prohibition,
    Decision,
}

impl CarriedKind {
    /// Whether the user typed it, and not a model.
    pub fn is_users(self) -> bool {
        matches!(self, CarriedKind::Task | CarriedKind::Said)
    }
}

/// What one save adds to a chain and takes from it.
pub struct Hop<'a> {
    /// The id of the handover that is being saved.
    pub id: &'a str,
    /// The chain of the handover that the session loaded or replaces.
    pub parent: Option<&'a Chain>,
    /// Whether `parent` is an earlier draft by this same session, which `note` corrects.
    pub redraft: bool,
    /// The redacted note.
    pub note: &'a Note<'a>,
    /// All of the session's prompts, not yet redacted.
    pub prompts: &'a [Prompt],
    /// Names of items to end, or "all".
    pub retire: &'a [String],
    pub now: DateTime<Utc>,
}

/// `text` as it is stored and compared. A long one loses its middle, since a paste has the user's words at its ends.
fn flatten(text: &str) -> String {
    let flat = text::line(text, usize::MAX);
    if units(&flat) <= LONGEST {
        return flat;
    }
    let end = &flat[flat.floor_char_boundary(flat.len() - LONGEST / 4)..];
    format!("{} {end}", text::line(&flat, LONGEST * 3 / 4 - 4))
}

/// FNV-1a, which unlike the standard hasher is the same in every release.
fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn prompt_fingerprint(prompt: &Prompt) -> u32 {
    fingerprint(&format!("{} {}", prompt.at, redact::line(&prompt.text, 200)))
}

impl Chain {
    /// The chain after a save, and lines for the save's reply: what is carried, what was retired, what matched nothing.
    pub fn extend(hop: Hop) -> (Chain, String) {
        let mut chain = hop.parent.cloned().unwrap_or_default();
        // The session's prompts up to this one were taken in by an earlier save.
        let heard =
            chain.last_prompt.and_then(|last| hop.prompts.iter().rposition(|it| prompt_fingerprint(it) == last));
        let prompts = &hop.prompts[heard.map_or(0, |at| at + 1)..];
        if !hop.redraft && heard.is_none() {
            chain.hop += 1;
            chain.retired.clear();
        }
        if !prompts.is_empty() || !hop.redraft {
            chain.applied.clear();
        }
        chain.last_prompt = hop.prompts.last().map(prompt_fingerprint).or(chain.last_prompt);

        let mut reply = Vec::new();
        let names = hop.retire.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        let names = names.map(|name| flatten(&redact::redact(name).text));
        let names: Vec<_> = names.filter(|name| !chain.applied.contains(&fingerprint(name))).collect();
        let (all, names): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.eq_ignore_ascii_case("all"));
        if let Some(name) = all.first() {
            reply.push(chain.restart(name, hop.redraft && prompts.is_empty()));
        }
        let inherited = chain.last_id;
        chain.hear(prompts, hop.now);
        chain.read(hop.note, hop.now);
        reply.extend(names.iter().map(|name| chain.retire(name, inherited)));
        let new = chain.items.iter_mut().filter(|item| item.id > inherited);
        new.for_each(|item| item.from = Some(hop.id.to_owned()));
        let dropped = chain.bound();
        if dropped > 0 {
            reply.push(format!("The chain is full: {} that mattered least left it.", count(dropped, "item")));
        }
        reply.extend(chain.summary(hop.note));
        (chain, reply.join("\n"))
    }

    /// All that is carried, oldest first.
    pub fn items(&self) -> impl Iterator<Item = &CarriedItem> {
        self.items.iter()
    }

    /// Removes all that came from the handover `id`, and tells whether there was any. Call it for each draft too.
    ///
    /// Items of format 1 name no handover, so they are known by `its_chain`: they are those that its session added.
    pub fn forget(&mut self, id: &str, its_chain: &Chain) -> bool {
        let is_its = |item: &CarriedItem| match &item.from {
            Some(from) => from == id,
            None => item.hop == its_chain.hop && its_chain.items.contains(item),
        };
        self.items.extract_if(.., |item| is_its(item)).count() > 0
    }

    /// Takes in prompts that the chain has not met.
    fn hear(&mut self, prompts: &[Prompt], now: DateTime<Utc>) {
        let prompts: Vec<_> = prompts.iter().filter(|prompt| !is_filler(&prompt.text)).collect();
        // Of a message that was sent several times, the last tells what it overrides.
        let last: HashMap<_, _> = prompts.iter().enumerate().map(|(at, prompt)| (&prompt.text, at)).collect();
        let mut openings: HashMap<_, usize> = HashMap::new();
        for text in last.keys() {
            *openings.entry(weigh::opening(text)).or_default() += 1;
        }
        let opens_chain = !self.items.iter().any(|item| item.kind.is_users());
        for (index, prompt) in prompts.iter().enumerate() {
            let is_task = opens_chain && index == 0;
            if !is_task && last[&prompt.text] != index {
                continue;
            }
            let words = redact::redact(&prompt.text).text;
            let at = if prompt.at == UNDATED { now } else { prompt.at };
            let is_routine = openings[&weigh::opening(&prompt.text)] > 3;
            let item = match is_task {
                true => self.item(CarriedKind::Task, &words, at, i8::MAX),
                false => {
                    self.item(CarriedKind::Said, &words, at, weigh::weigh(&words) - if is_routine { 3 } else { 0 })
                }
            };
            self.items.retain(|old| old.kind != CarriedKind::Said || old.text != item.text);
            if !self.items.iter().any(|old| old.kind == CarriedKind::Task && old.text == item.text) {
                self.items.push(item);
            }
        }
    }

    /// Takes in a note's prohibitions and decisions. Those of an earlier draft stay until they are retired.
    fn read(&mut self, note: &Note, now: DateTime<Utc>) {
        let mut known: HashSet<_> = self.items.iter().map(|item| (item.kind, item.text.clone())).collect();
        for (role, kind, weight) in
            [(Role::Prohibitions, CarriedKind::Prohibition, 8), (Role::Decisions, CarriedKind::Decision, 1)]
        {
            for words in note.items(role) {
                let bare = words.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
                let is_blank = ["", "none", "none yet", "nothing", "n/a", "无", "暂无"].contains(&bare.as_str());
                let text = flatten(words);
                if !is_blank && !self.retired.contains(&fingerprint(&text)) && known.insert((kind, text)) {
                    let item = self.item(kind, words, now, weight);
                    self.items.push(item);
                }
            }
        }
    }

    fn item(&mut self, kind: CarriedKind, words: &str, at: DateTime<Utc>, weight: i8) -> CarriedItem {
        let text = flatten(words);
        let room = if kind == CarriedKind::Task { 600 } else { 300 };
        let gist = (units(&text) > room * 3 / 2).then(|| weigh::gist(words, room));
        self.last_id += 1;
        CarriedItem { id: self.last_id, kind, text, gist, at, from: None, hop: self.hop, weight }
    }

    /// Ends all items. A save that only `corrects` the last one ends what earlier sessions left, if they left anything:
    /// the user's words in this session are the start of the new chain.
    fn restart(&mut self, name: &str, corrects: bool) -> String {
        let (hop, before) = (self.hop, self.items.len());
        let keeps_own = corrects && self.items.iter().any(|item| item.hop != hop);
        self.items.retain(|item| keeps_own && item.hop == hop);
        self.applied.push(fingerprint(name));
        format!("Retired {}; a new chain starts here.", count(before - self.items.len(), "item"))
    }

    /// Ends the item that `name` names. Items with ids up to `inherited` are tried first, since the words that reverse a
    /// rule often repeat a part of it.
    fn retire(&mut self, name: &str, inherited: u32) -> String {
        let part = name.trim_matches(['"', '\'', '…', '.', ' ']).to_lowercase();
        let has_part = |item: &CarriedItem| !part.is_empty() && item.text.to_lowercase().contains(&part);
        let ways: [&dyn Fn(&CarriedItem) -> bool; 4] = [
            &|item| part.split(' ').next() == Some(&format!("c{}", item.id)),
            &|item| has_part(item) && item.text.trim_end_matches('.').len() <= name.len(),
            &|item| has_part(item) && item.id <= inherited,
            &has_part,
        ];
        let matches = ways.iter().map(|way| self.items.iter().filter(|item| way(item)).collect::<Vec<_>>());
        let shown = text::line(name, 60);
        let Some(found) = matches.into_iter().find(|found| !found.is_empty()) else {
            return format!("Not retired: nothing carried matches \"{shown}\".");
        };
        if found.iter().any(|item| item.text != found[0].text) {
            let some: Vec<_> = found.iter().take(4).map(|item| item.mention()).collect();
            return format!("Not retired: \"{shown}\" matches {}: {}.", count(found.len(), "item"), some.join(", "));
        }
        let (text, reply) = (found[0].text.clone(), format!("Retired {}", found[0].mention()));
        self.items.retain(|item| item.text != text);
        self.retired.push(fingerprint(&text));
        self.applied.push(fingerprint(name));
        reply
    }

    /// Drops what matters least until the chain is within its limits, and counts it.
    fn bound(&mut self) -> usize {
        let mut used = 0;
        let fits = |at: &usize| {
            used += units(&self.items[*at].text);
            used <= MOST_UNITS
        };
        let kept: HashSet<_> =
            self.ranked().into_iter().take(MOST_ITEMS).take_while(fits).map(|at| self.items[at].id).collect();
        let before = self.items.len();
        self.items.retain(|item| kept.contains(&item.id));
        before - self.items.len()
    }
}
