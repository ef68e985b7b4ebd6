//! Finds the turns that a rewind abandoned.
//!
//! Nothing marks a rewind: the next prompt names an earlier line as its parent. Parallel calls and hook attachments
//! fork too, and so does a second process that resumes the session to run `/context`. So a fork counts only if it
//! leads to a new turn, and what it passes over opens with something that the user typed.

use std::collections::HashSet;
use std::io;
use std::ops::Range;

use chrono::{DateTime, Utc};

use super::keys::{Keys, is_bookkeeping};
use super::wire::Line;
use crate::agents::prompt;
use crate::agents::rows::Rows;
use crate::text::stable_hash;

#[derive(Default)]
pub(super) struct LiveBranch {
    /// Hashes of the ids of all earlier lines, once a parent has been looked for in vain.
    ids: Option<HashSet<u64>>,
    /// When the abandoned turns took place.
    pub rewound: Vec<Range<DateTime<Utc>>>,
}

impl LiveBranch {
    /// Moves `rows` past the turns that were abandoned for `message`, which starts at the offset `start`.
    pub fn follow(&mut self, message: &Line, start: u64, rows: &mut Rows, keys: &Keys) -> io::Result<()> {
        if rows.is_known_to_follow() || message.uuid.is_empty() || message.is_sidechain || is_aside(message) {
            return Ok(());
        }
        let (mut parent, mut next) = (message.parent().to_owned(), start);
        let (mut passed, mut abandoned, mut ids) = (None, None, HashSet::new());
        while parent.is_empty() || self.ids.as_ref().is_none_or(|ids| ids.contains(&stable_hash(parent.bytes()))) {
            let Some(row) = rows.before(next)? else {
                match parent.is_empty() {
                    true => abandoned = passed,
                    false => self.ids = self.ids.take().or(Some(ids)),
                }
                break;
            };
            next = row.start;
            let bytes = rows.bytes(row)?;
            let mut is_parent = false;
            for id in keys.uuid.values(bytes) {
                is_parent |= *id == parent;
                ids.insert(stable_hash(id.bytes()));
            }
            let is_result = keys.result.is_in(bytes);
            let may_be_typed = !is_bookkeeping(bytes) && keys.user.is_in(bytes);
            let line = Some(bytes).filter(|_| !is_result && (is_parent || may_be_typed)).and_then(Line::parse);
            if is_parent {
                abandoned = passed;
                // A notice or an attachment may have been the first line after the rewind.
                let Some(aside) = line.filter(is_aside) else { break };
                parent = aside.parent().to_owned();
                if parent.is_empty() && &*aside.subtype == "compact_boundary" {
                    break;
                }
            } else if let Some(line) = line.filter(is_typed) {
                passed = Some((next, line.time()));
            } else if is_result || keys.assistant.is_in(bytes) {
                passed = None;
            }
        }
        if let Some((offset, from)) = abandoned {
            rows.skip_to(offset);
            self.rewound.extend(from.zip(message.time()).map(|(from, to)| from..to));
        }
        Ok(())
    }
}

/// Whether a line is neither a reply nor what a reply is asked for.
fn is_aside(line: &Line) -> bool {
    let is_local = |text: &str| text.starts_with("<command-name>") || text.starts_with("<local-command-");
    match &*line.kind {
        "user" => line.is_meta || line.message.content.texts().any(is_local),
        kind => kind != "assistant",
    }
}

fn is_typed(line: &Line) -> bool {
    let is_users = &*line.kind == "user" && !line.is_sidechain && !line.is_meta && !line.is_compact_summary;
    is_users
        && !line.uuid.is_empty()
        && line.is_human()
        && line.message.content.texts().any(|text| prompt::words(text).is_some())
}
