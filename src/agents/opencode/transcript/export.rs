//! Reads what `opencode export` prints: one object with a session and its messages.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::parts::{MessageInfo, PartScan};
use crate::activity::Collector;
use crate::agents::rows::json::{self, Key};
use crate::agents::rows::{self, Events, Rows};

#[derive(Deserialize)]
struct Exported<'a> {
    #[serde(borrow)]
    info: MessageInfo<'a>,
    parts: Vec<&'a RawValue>,
}

pub(super) fn read(path: &Path, collector: &mut Collector) -> io::Result<()> {
    let [directory, revert, id] = ["\"directory\"", "\"revert\"", "\"id\""].map(Key::new);
    let mut rows = Rows::open_items(path, u64::MAX)?;
    let opening = rows.opening()?;
    let home = PathBuf::from(&*directory.value(opening));
    collector.launched_in(rows::launch(&home));
    let revert = revert.rest(opening).filter(|rest| rest.trim_ascii_start().starts_with(b"{"));
    let mut scan = PartScan::new(home, revert.unwrap_or_default());
    rows.each(collector, |rows, row, collector| {
        let bytes = rows.bytes(row)?;
        let own_id = || id.values(bytes).find(|id| id.starts_with("msg")).unwrap_or_default().to_owned();
        if scan.is_live(own_id)
            && (scan.sift(bytes, collector) || scan.wants_words(bytes, collector))
            && let Some(Exported { info, parts }) = json::parse(bytes)
        {
            scan.message(&info, parts.iter().rev().map(|part| part.get().as_bytes()), collector);
        }
        Ok(())
    })
}

pub(super) fn usages(path: &Path, reach: u64) -> io::Result<Events> {
    Ok(Rows::open_items(path, reach)?.events(|_| true, |row| json::parse::<Exported>(row)?.info.usage()))
}
