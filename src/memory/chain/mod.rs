//! What travels from handover to handover: the user's words, an approved plan, decisions and prohibitions.
//!
//! Two items are the same only if their words are. Nothing here guesses that one rewords or reverses another.

mod hear;
mod item;
mod message;
mod retire;
mod show;
#[cfg(test)]
mod tests;
mod uphold;

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::{Plan, Prompt};
use crate::note::{Note, Role};
use crate::text::{count, units};
pub use hear::plan_title;
pub use item::{CarriedItem, CarriedKind, Retired};
use item::{fingerprint, flatten};
pub use message::unretired;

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
    /// Fingerprints of what this session retired, so that its note does not bring it back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    retired: Vec<u32>,
    /// Fingerprints of the `retire` entries that were applied since the user last spoke.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    applied: Vec<u32>,
    /// A fingerprint of the last prompt that was taken in, with its time.
    last_prompt: Option<u32>,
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
    pub plan: Option<&'a Plan>,
    /// Quotations of what the user said that still holds.
    pub rules: &'a [String],
    /// Names of items to end, or "all".
    pub retire: &'a [String],
    /// What any earlier save has retired.
    pub retired: &'a Retired,
    pub now: DateTime<Utc>,
}

/// What a save made of a chain.
pub struct Extended {
    pub chain: Chain,
    /// For the save's reply: what was retired, what matched nothing, and what is carried.
    pub reply: String,
    /// What this save retired.
    pub retired: Retired,
}

impl Chain {
    pub fn extend(hop: Hop) -> Extended {
        let mut chain = hop.parent.cloned().unwrap_or_default();
        chain.omit(hop.retired);
        // The session's prompts up to this one were taken in by an earlier save.
        let heard = chain.last_prompt.and_then(|last| hop.prompts.iter().rposition(|it| message::occasion(it) == last));
        let new = heard.map_or(0, |at| at + 1);
        let has_spoken = new < hop.prompts.len();
        if !hop.redraft && heard.is_none() {
            chain.hop += 1;
            chain.retired.clear();
        } else if has_spoken && heard.is_none() {
            chain.omit_rewound(&hop);
        }
        if has_spoken || !hop.redraft {
            chain.applied.clear();
        }
        chain.last_prompt = hop.prompts.last().map(message::occasion).or(chain.last_prompt);

        let mut reply = Vec::new();
        let mut names = retire::names(hop.retire);
        names.retain(|name| !chain.applied.contains(&fingerprint(name)));
        let (all, names): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.eq_ignore_ascii_case("all"));
        if let Some(name) = all.first() {
            reply.push(chain.restart(name, hop.redraft && !has_spoken));
        }
        let inherited = chain.last_id;
        let messages = message::messages(hop.prompts, hop.now);
        chain.hear(&messages, new, &hop);
        reply.extend(hop.rules.iter().filter_map(|quote| chain.uphold(quote, &messages, hop.retired)));
        chain.read(hop.note, hop.now);
        let mut retired = Retired::default();
        for name in &names {
            reply.push(chain.retire(name, inherited, &messages, hop.parent, &mut retired));
        }
        let new = chain.items.iter_mut().filter(|item| item.id > inherited);
        new.for_each(|item| item.from = Some(hop.id.to_owned()));
        let dropped = chain.bound();
        if dropped > 0 {
            reply.push(format!("The chain is full: {} that mattered least left it.", count(dropped, "item")));
        }
        reply.extend(chain.summary(hop.note));
        Extended { chain, reply: reply.join("\n"), retired }
    }

    /// All that is carried, oldest first.
    pub fn items(&self) -> impl Iterator<Item = &CarriedItem> {
        self.items.iter()
    }

    /// The text of the plan that the user last approved.
    pub fn plan(&self) -> Option<&str> {
        self.items.iter().find_map(|item| item.plan.as_deref())
    }

    /// Removes all that came from the handover `id`, and tells whether there was any. Call it for each draft too.
    ///
    /// Items of format 1 name no handover, so they are known by `its_chain`: they are those that its session added.
    pub fn forget(&mut self, id: &str, its_chain: &Chain) -> bool {
        let is_its = |item: &CarriedItem| match &item.from {
            Some(from) => from == id,
            None => item.hop == its_chain.hop && its_chain.items.iter().any(|it| it.saying() == item.saying()),
        };
        self.items.extract_if(.., |item| is_its(item)).count() > 0
    }

    /// Removes what another save has retired since this chain was stored.
    pub fn omit(&mut self, retired: &Retired) {
        self.items.retain(|item| !retired.has(item.saying()));
    }

    /// Without what is carried only for being recent, which a session that goes on does not need again.
    pub fn standing(mut self) -> Chain {
        self.items.retain(|item| item.said.as_ref().is_none_or(|said| !said.is_passing));
        self
    }

    pub fn without_plan(mut self) -> Chain {
        self.items.retain(|item| item.kind != CarriedKind::Plan);
        self
    }

    /// Takes in a note's prohibitions and decisions. Those of an earlier draft stay until they are retired.
    fn read(&mut self, note: &Note, now: DateTime<Utc>) {
        let mut known: HashSet<_> = self.items.iter().map(|item| (item.kind, item.text.clone())).collect();
        for (role, kind, weight) in
            [(Role::Prohibitions, CarriedKind::Prohibition, 8), (Role::Decisions, CarriedKind::Decision, 3)]
        {
            for words in note.items(role) {
                let bare = words.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
                let is_blank = ["", "none", "none yet", "nothing", "n/a", "无", "暂无"].contains(&bare.as_str());
                let text = flatten(words);
                if !is_blank && !self.retired.contains(&fingerprint(&text)) && known.insert((kind, text)) {
                    self.add(self.items.len(), CarriedItem::new(kind, words, now, weight));
                }
            }
        }
    }

    /// Numbers `item` and puts it in place `at`.
    fn add(&mut self, at: usize, item: CarriedItem) {
        self.last_id += 1;
        self.items.insert(at, CarriedItem { id: self.last_id, hop: self.hop, ..item });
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
        self.items.extract_if(.., |item| !kept.contains(&item.id)).count()
    }
}
