//! Goes on from a bookmark: gives the rows that were added since, then only those that were of use, and marks them anew.

use std::io;
use std::ops::Range;

use super::{FIRST_WINDOW, LONG, Rows, fill};
use crate::activity::{Bookmark, Collector, RowUse, Uptake, UsedRow};
use crate::text::stable_hash;

/// A smaller file is read whole, and so is a smaller addition without moving the bookmark.
const SMALL: u64 = 256 * 1024;
/// How many bytes at a file's start name it, and how many before a bookmark must be as they were.
const CHECKED: u64 = 2048;

#[derive(Default)]
pub(super) struct Resume {
    /// The checksum of the file's start; `None` if it gets no bookmark.
    name: Option<u64>,
    /// What is left of the last read's bookmark, for as long as that holds.
    old: Bookmark,
    old_end: u64,
    /// Where the last line starts. It may be half written.
    end: Option<u64>,
    used: Vec<UsedRow>,
    /// The row that is being read, with its use last time and now, and the collector's counts before it.
    row: Option<Range<u64>>,
    old_use: Option<RowUse>,
    new_use: Option<RowUse>,
    lacks_result: bool,
    uptake: Uptake,
}

impl Rows {
    /// The row before the last one given, among those that `collector` may have a use for.
    pub fn next(&mut self, collector: &mut Collector) -> io::Result<Option<Range<u64>>> {
        match self.resume.row.take() {
            Some(row) => self.note_use(row, collector.uptake()),
            None => self.find_bookmark(collector)?,
        }
        if collector.is_done() {
            return Ok(None);
        }
        let row = if self.cursor <= self.resume.old.end { self.previous_used()? } else { self.previous()? };
        self.resume.end = self.resume.end.or(row.as_ref().map(|row| row.start));
        (self.resume.row, self.resume.uptake) = (row.clone(), collector.uptake());
        if row.is_none() {
            self.leave_bookmark(collector)?;
        }
        Ok(row)
    }

    /// Says that the row being read is of use to the reader itself, whatever the collector makes of it.
    pub fn keep(&mut self) {
        self.resume.new_use = self.resume.new_use.max(Some(RowUse::Read));
    }

    /// Says that the row being read takes earlier ones back, so that any row before it may be of use again.
    pub fn reread(&mut self) {
        self.keep();
        self.resume.old = Bookmark::default();
    }

    /// Whether the last read met the row being read, and passed over nothing for it.
    pub fn is_known_to_follow(&self) -> bool {
        self.resume.old_use.is_some_and(|was| was != RowUse::Skip)
    }

    pub(super) fn note_skip(&mut self) {
        if self.resume.old_use != Some(RowUse::Skip) {
            self.reread();
        }
        self.resume.new_use = Some(RowUse::Skip);
    }

    /// Notes where the result of the call being read is, if it has one.
    pub(super) fn note_result(&mut self, result: Option<&Range<u64>>) {
        self.keep();
        self.resume.lacks_result |= result.is_none();
        self.resume.used.extend(result.map(|row| UsedRow(row.start, row.end, RowUse::Read)));
    }

    fn note_use(&mut self, row: Range<u64>, now: Uptake) {
        let (before, used) = (self.resume.uptake, &mut self.resume.used);
        let has_settled = now.settled != before.settled;
        let seen = match () {
            _ if has_settled && (self.resume.lacks_result || now.unfinished != before.unfinished) => {
                Some(RowUse::Unfinished)
            }
            _ if now.events != before.events => Some(RowUse::Read),
            _ => (now.work != before.work).then_some(RowUse::Work),
        };
        if let Some(row_use) = seen.max(self.resume.new_use.take()) {
            // Of a turn's work only the most counts.
            used.pop_if(|later| later.2 == RowUse::Work && row_use == RowUse::Work);
            used.push(UsedRow(row.start, row.end, row_use));
        }
        self.resume.lacks_result = false;
        if self.resume.old_use.take() == Some(RowUse::Unfinished) && !has_settled {
            self.resume.old = Bookmark::default();
        }
    }

    fn previous_used(&mut self) -> io::Result<Option<Range<u64>>> {
        let rows = &mut self.resume.old.rows;
        let Some(UsedRow(start, end, old_use)) =
            std::iter::from_fn(|| rows.pop()).find(|row| row.0 < row.1 && row.1 < self.cursor)
        else {
            return Ok(None);
        };
        if end - start <= LONG && (start < self.start || end > self.start + self.window.len() as u64) {
            let near = rows.iter().rev().take_while(|row| (end.saturating_sub(FIRST_WINDOW)..start).contains(&row.0));
            self.start = near.last().map_or(start, |row| row.0);
            fill(&mut self.file, &mut self.window, self.start..end)?;
        }
        (self.cursor, self.resume.old_use) = (start, Some(old_use));
        Ok(Some(start..end))
    }

    fn checksum(&mut self, end: u64) -> io::Result<u64> {
        Ok(stable_hash(self.bytes(end.saturating_sub(CHECKED)..end)?.iter().copied()))
    }

    fn find_bookmark(&mut self, collector: &mut Collector) -> io::Result<()> {
        let is_whole_log = self.items.is_none() && self.cursor > self.length && self.length >= SMALL;
        let Some(bookmarks) = collector.bookmarks.as_ref().filter(|_| is_whole_log) else { return Ok(()) };
        let name = self.checksum(CHECKED)?;
        self.resume.name = Some(name);
        if let Some(old) = bookmarks.files.get(&name).filter(|old| old.end <= self.length)
            && self.checksum(old.end)? == old.checksum
        {
            (self.resume.old, self.resume.old_end) = (old.clone(), old.end);
        }
        Ok(())
    }

    fn leave_bookmark(&mut self, collector: &mut Collector) -> io::Result<()> {
        let Resume { name, old, old_end, end, used: mut rows, .. } = std::mem::take(&mut self.resume);
        let (Some(name), Some(end), Some(bookmarks)) = (name, end, &mut collector.bookmarks) else { return Ok(()) };
        if old_end == 0 || old.end == 0 || end.saturating_sub(old_end) >= SMALL {
            rows.retain(|row| row.0 < end);
            rows.sort_unstable_by_key(|row| (row.0, std::cmp::Reverse(row.2)));
            rows.dedup_by_key(|row| row.0);
            bookmarks.files.insert(name, Bookmark { end, checksum: self.checksum(end)?, rows });
        }
        Ok(())
    }
}
