//! Plan mode: an approved plan, and the session that "clear context" on approval opens.

use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};

use super::keys::{FollowedTool, Keys, is_bookkeeping};
use super::result::CallResult;
use super::wire::{Input, Line};
use crate::activity::Event;
use crate::agents::rows::{LONG, Rows};

const OPENING: &str = "Implement the following plan:";
const CLOSING: &str = "If you need specific details from before exiting plan mode";
const TRANSCRIPT_AT: &str = "read the full transcript at: ";
/// The client clears within this time of an approval. A person who refuses a plan and types `/clear` takes longer.
const AT_ONCE: TimeDelta = TimeDelta::seconds(2);

/// The plan of a call to leave plan mode, if the user approved it. The result has it as they edited it.
pub(super) fn approved(input: &Input, result: CallResult) -> Option<Event> {
    let quoted = result.output.split_once("## Approved Plan").and_then(|(_, rest)| Some(rest.split_once('\n')?.1));
    let text = [&*result.plan, quoted.unwrap_or_default(), &input.plan].into_iter().find(|it| !it.trim().is_empty())?;
    let file = [&*result.file, &input.plan_file_path].into_iter().find(|file| !file.is_empty());
    result.output.starts_with("User has approved").then(|| Event::Plan(text.to_owned(), file.map(PathBuf::from)))
}

/// The plan that the host put in a first prompt, and the file name of the transcript in which it was made.
pub(super) fn opening<'a>(line: &'a Line, text: &'a str) -> Option<(&'a str, Option<&'a str>)> {
    let framed = text.strip_prefix(OPENING).and_then(|rest| rest.rsplit_once(CLOSING));
    let plan = Some(&*line.plan_content).filter(|plan| !plan.is_empty()).or(framed.map(|it| it.0))?;
    let path = framed.and_then(|(_, closing)| closing.split_once(TRANSCRIPT_AT)?.1.lines().next());
    let name = path.and_then(|path| path.trim().rsplit(['/', '\\']).next()).filter(|name| name.ends_with(".jsonl"));
    Some((plan.trim(), name))
}

/// Whether the session at `path`, which has just been cleared, was cleared by approving its plan.
///
/// The client records that as a refusal, and as a rule only after the next session has started.
pub fn was_cleared_for_plan(path: &Path, now: DateTime<Utc>) -> bool {
    let keys = Keys::new();
    let ends_on_plan = || {
        let mut rows = Rows::open(path, 8 * LONG).ok()?;
        loop {
            let row = rows.previous().ok()??;
            let bytes = rows.bytes(row).ok()?;
            if is_bookkeeping(bytes) || !keys.user.is_in(bytes) && !keys.assistant.is_in(bytes) {
                continue;
            }
            let Some(line) = Line::parse(bytes) else { continue };
            let blocks = &line.message.content.blocks;
            let is_approval = blocks.iter().any(|block| !block.tool_use_id.is_empty() && block.is_error != Some(true));
            match &*line.kind {
                "assistant" => {
                    return Some(
                        blocks.iter().any(|block| FollowedTool::named(&block.name) == Some(FollowedTool::Plan)),
                    );
                }
                "user" if is_approval || now - line.time()? > AT_ONCE => return None,
                _ => {}
            }
        }
    };
    ends_on_plan().unwrap_or(false)
}
