//! What the user said, and what was edited, after a note was saved.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::words::is_filler;
use crate::activity::{Action, Activity};
use crate::redact;
use crate::text::{count, units};

/// The most of one message, and of all of them, in UTF-16 units.
const LONGEST: usize = 1200;
const ROOM: usize = 2400;
const FILES: usize = 12;

/// Redacted, and oldest first.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Later {
    said: Vec<String>,
    edited: Vec<String>,
}

impl Later {
    /// `activity` is what the session did since the save, in the checkout at `root`.
    pub fn of(activity: &Activity, root: &Path) -> Later {
        let prompts = activity.prompts.iter().filter(|prompt| !is_filler(&prompt.text));
        let edited = activity.steps.iter().filter_map(|step| match &step.action {
            Action::Edit(file) => activity.locate(&step.folder.join(file), root).map(|file| redact::line(&file, 80)),
            _ => None,
        });
        Later { said: prompts.map(|prompt| redact::line(&prompt.text, LONGEST)).collect(), edited: edited.collect() }
    }

    /// Markdown lines with no heading, and how many of the oldest messages they leave out to be `short`.
    pub fn render(&self, short: bool) -> (String, usize) {
        let mut used = 0;
        let is_past_room = |said: &String| {
            used += units(said);
            short && used > ROOM
        };
        let left_out = self.said.iter().rposition(is_past_room).map_or(0, |at| at + 1);
        let mut lines: Vec<_> = self.said[left_out..].iter().map(|said| format!("- user: {said}")).collect();
        if !self.edited.is_empty() {
            let (earlier, latest) = self.edited.split_at(self.edited.len().saturating_sub(FILES));
            let more =
                if earlier.is_empty() { String::new() } else { format!(" and {}", count(earlier.len(), "other")) };
            lines.push(format!("- edited: {}{more}", latest.join(", ")));
        }
        (lines.join("\n"), left_out)
    }
}
