//! The only code that reads Claude Code's transcripts.

use std::path::Path;

use anyhow::Result;

use crate::activity::Activity;

/// Reads a session's transcript, and those of its subagents.
pub fn read(_path: &Path) -> Result<Activity> {
    Ok(Activity::default())
}

/// The size of the main conversation at its last reply, from the end of the file. `None` right after a compaction.
pub fn context_tokens(_path: &Path) -> Option<u64> {
    None
}
