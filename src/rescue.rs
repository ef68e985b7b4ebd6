//! Writes the note for a session that never wrote one.

use crate::activity::Activity;

/// A title and a Markdown note, not yet redacted. `uncommitted` holds the paths that git reports as changed.
pub fn compose(_activity: &Activity, _uncommitted: &[String]) -> (String, String) {
    Default::default()
}
