//! The `pin` and `unpin` commands.

use anyhow::Result;

use super::tasks::NameArgs;
use super::{Shell, json};
use crate::render::label;

impl Shell {
    pub(super) fn pin(&self, NameArgs { handover }: NameArgs, pinned: bool) -> Result<()> {
        let card = self.app.pin(&handover, pinned)?;
        self.output.show(json::Summary::of(&card, self.app.now), || match (pinned, card.is_waiting()) {
            (true, true) => format!("Pinned {}. It will not go stale.", label(&card)),
            (true, false) => {
                format!(
                    "Pinned {}, which is in the archive. To bring it back: clear-resume restore {}",
                    label(&card),
                    card.id
                )
            }
            (false, _) => format!("Unpinned {}.", label(&card)),
        })
    }
}
