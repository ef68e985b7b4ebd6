//! Ends carried items.

use super::item::{comparable, fingerprint, flatten, same_words};
use super::message::Message;
use super::{CarriedItem, Chain, Retired};
use crate::redact;
use crate::text::{self, count};

/// The entries of `retire`, as items are stored.
pub(super) fn names(retire: &[String]) -> Vec<String> {
    retire.iter().map(|name| flatten(&redact::redact(name).text)).filter(|name| !name.is_empty()).collect()
}

impl Chain {
    /// Ends all items. A save that only `corrects` the last one ends what earlier sessions left, if they left anything:
    /// the user's words in this session are the start of the new chain.
    pub(super) fn restart(&mut self, name: &str, corrects: bool) -> String {
        let (hop, before) = (self.hop, self.items.len());
        let keeps_own = corrects && self.items.iter().any(|item| item.hop != hop);
        self.items.retain(|item| keeps_own && item.hop == hop);
        self.applied.push(fingerprint(name));
        format!("Retired {}; a new chain starts here.", count(before - self.items.len(), "item"))
    }

    /// Ends what `name` names, and adds to `retired` each saying of it in the session's `messages` and in `parent`.
    pub(super) fn retire(
        &mut self,
        name: &str,
        inherited: u32,
        messages: &[Message],
        parent: Option<&Chain>,
        retired: &mut Retired,
    ) -> String {
        let found = match self.named(name, inherited) {
            Ok(found) => found,
            Err(why) => return format!("Not retired: {why}."),
        };
        let reply: Vec<_> = found.iter().map(|item| format!("Retired {}", item.mention())).collect();
        let texts: Vec<_> = found.iter().map(|item| item.text.clone()).collect();
        let is_named = |text: &str| texts.iter().any(|named| same_words(named, text));
        // An item of format 1 is a whole message.
        let wholes = found.iter().filter(|item| item.kind.is_users() && item.said.is_none());
        let wholes: Vec<_> = wholes.map(|item| item.text.clone()).collect();
        for message in messages {
            let is_whole = wholes.iter().any(|whole| message.sayings().all(|(text, _)| whole.contains(&text)));
            message.sayings().filter(|(text, _)| is_whole || is_named(text)).for_each(|it| retired.add(it.1));
        }
        let held = self.items.iter().chain(parent.into_iter().flat_map(Chain::items));
        held.filter(|item| is_named(&item.text)).for_each(|item| retired.add(item.saying()));
        self.omit(retired);
        self.retired.extend(texts.iter().map(|text| fingerprint(text)));
        self.applied.push(fingerprint(name));
        reply.join("\n")
    }

    /// The item with that id or those words, or the sentences that `name` quotes whole. Items with ids up to
    /// `inherited` are tried first, since the words that reverse a rule often repeat a part of it.
    fn named(&self, name: &str, inherited: u32) -> Result<Vec<&CarriedItem>, String> {
        let part = comparable(name);
        let has_part = |item: &CarriedItem| !part.is_empty() && comparable(&item.text).contains(&part);
        let ways: [&dyn Fn(&CarriedItem) -> bool; 4] = [
            &|item| part.split([' ', ':']).next() == Some(&format!("c{}", item.id)),
            &|item| has_part(item) && comparable(&item.text) == part,
            &|item| has_part(item) && item.id <= inherited,
            &has_part,
        ];
        let matching = |way: &dyn Fn(&CarriedItem) -> bool| self.items.iter().filter(|it| way(it)).collect::<Vec<_>>();
        let shown = text::line(name, 60);
        let Some(mut found) = ways.into_iter().map(matching).find(|found| !found.is_empty()) else {
            let quoted = matching(&|item| item.said.is_some() && name.contains(&item.text));
            return if quoted.is_empty() { Err(format!("nothing carried matches \"{shown}\"")) } else { Ok(quoted) };
        };
        if found.iter().any(|item| !same_words(&item.text, &found[0].text)) {
            let some: Vec<_> = found.iter().take(4).map(|item| item.mention()).collect();
            return Err(format!("\"{shown}\" matches {}: {}", count(found.len(), "item"), some.join(", ")));
        }
        found.truncate(1);
        Ok(found)
    }
}
