//! What every client's reader is built on: a file's rows from last to first, in bounded memory.

mod abridge;
pub mod calls;
mod items;
pub mod json;
mod resume;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use abridge::abridge;
use memchr::memmem::{self, Finder};

use crate::activity::{Collector, Event, Launch};

/// How much is read at a time, and how much the first time, since a hook wants only the last reply.
const WINDOW: u64 = 64 * 1024;
const FIRST_WINDOW: u64 = 12 * 1024;

/// A longer row is given without the middles of its long strings.
pub const LONG: u64 = 128 * 1024;

/// One client's transcripts.
pub struct TranscriptReader {
    /// As people call it.
    pub client: &'static str,
    /// Whether a file that opens with these bytes is in its format.
    pub recognises: fn(&[u8]) -> bool,
    /// Gives the collector a session's events, newest first, and then those of its subagents.
    /// It fails with `InvalidData` if the file is not in its format after all.
    pub read: fn(&Path, &mut Collector) -> io::Result<()>,
    /// The main conversation's usages and compactions, newest first, from about so many of the last bytes.
    pub usages: fn(&Path, u64) -> io::Result<Events>,
}

pub type Events = Box<dyn Iterator<Item = Event>>;

pub fn launch(folder: impl AsRef<Path>) -> Launch {
    Launch { written: folder.as_ref().to_owned(), real: dunce::canonicalize(folder).ok() }
}

pub fn open(path: &Path) -> io::Result<File> {
    // Opening a pipe would block.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    File::open(path)
}

/// Whether `bytes` hold every one of `marks`.
pub fn holds(bytes: &[u8], marks: &[&str]) -> bool {
    marks.iter().all(|mark| memmem::find(bytes, mark.as_bytes()).is_some())
}

/// What is in `folder`, by name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The items of a JSON list that have been found and not yet given.
struct Items {
    starts: Vec<u64>,
    /// What stands before each, and how much of the file is still to be searched for it.
    separator: Finder<'static>,
    unsearched: u64,
}

/// A row is a line, or an item of a list. It is named by its place in the file.
pub struct Rows {
    file: File,
    length: u64,
    window: Vec<u8>,
    /// Where `window` starts in the file.
    start: u64,
    /// Where the last row given starts.
    cursor: u64,
    /// Holds what is asked for outside the window.
    spare: Vec<u8>,
    /// No row that starts before this is given.
    floor: u64,
    items: Option<Items>,
    resume: resume::Resume,
}

impl Rows {
    /// Gives the lines in the last `reach` bytes of the file.
    pub fn open(path: &Path, reach: u64) -> io::Result<Self> {
        let file = open(path)?;
        let length = file.metadata()?.len();
        let floor = length.saturating_sub(reach);
        Ok(Rows {
            file,
            length,
            window: Vec::new(),
            start: length,
            cursor: length + 1,
            spare: Vec::new(),
            floor,
            items: None,
            resume: Default::default(),
        })
    }

    /// Gives the items of the lists in a file that is one JSON object. Each runs on to the start of the next.
    pub fn open_items(path: &Path, reach: u64) -> io::Result<Self> {
        let mut rows = Rows::open(path, reach)?;
        let separator = items::separator(rows.opening()?).unwrap_or_default();
        let (starts, unsearched) = match separator.is_empty() {
            true => (rows.file.rewind().and_then(|()| items::starts(BufReader::new(&rows.file)))?, 0),
            false => (Vec::new(), rows.length),
        };
        Ok(Rows { items: Some(Items { starts, separator: Finder::new(&separator).into_owned(), unsearched }), ..rows })
    }

    /// The file's first bytes.
    pub fn opening(&mut self) -> io::Result<&[u8]> {
        self.bytes(0..self.length.min(FIRST_WINDOW))
    }

    /// The row before the last one given.
    pub fn previous(&mut self) -> io::Result<Option<Range<u64>>> {
        let row = if self.items.is_some() { self.previous_item()? } else { self.before(self.cursor)? };
        self.cursor = row.as_ref().map_or(0, |row| row.start);
        Ok(row)
    }

    fn previous_item(&mut self) -> io::Result<Option<Range<u64>>> {
        let Some(Items { starts, separator, unsearched }) = &mut self.items else { return Ok(None) };
        let (end, width) = (self.cursor.min(self.length), separator.needle().len() as u64);
        while starts.is_empty() && *unsearched > self.floor {
            // The window takes in the item's end again, or at least a separator that lies across its edge.
            let to = if end - *unsearched < WINDOW / 2 { end } else { *unsearched + width.min(WINDOW / 2) };
            self.start = to.saturating_sub(WINDOW);
            fill(&mut self.file, &mut self.window, self.start..to)?;
            let found = separator.find_iter(&self.window).map(|at| self.start + at as u64);
            starts.extend(found.filter(|at| at < unsearched).map(|at| at + width - 1));
            *unsearched = self.start;
        }
        Ok(starts.pop().map(|start| start..end))
    }

    /// Gives `take` each row in turn, for as long as `collector` wants more.
    pub fn each(
        &mut self,
        collector: &mut Collector,
        mut take: impl FnMut(&mut Rows, Range<u64>, &mut Collector) -> io::Result<()>,
    ) -> io::Result<()> {
        while let Some(row) = self.next(collector)? {
            take(self, row, collector)?;
        }
        Ok(())
    }

    /// Passes over all that lies from `offset` on.
    pub fn skip_to(&mut self, offset: u64) {
        self.cursor = self.cursor.min(offset);
        self.note_skip();
    }

    /// The line before the one that starts at `next`.
    pub fn before(&mut self, next: u64) -> io::Result<Option<Range<u64>>> {
        let Some(end) = next.checked_sub(1) else { return Ok(None) };
        let mut searched = end;
        while searched > self.floor {
            if searched <= self.start || searched > self.start + self.window.len() as u64 {
                // The first refill takes in the row's end again, so that a short row is whole in the window.
                let to = if end - searched < WINDOW / 2 { end } else { searched };
                self.start = to.saturating_sub(if self.window.is_empty() { FIRST_WINDOW } else { WINDOW });
                fill(&mut self.file, &mut self.window, self.start..to)?;
            }
            if let Some(at) = memchr::memrchr(b'\n', &self.window[..(searched - self.start) as usize]) {
                return Ok(Some(self.start + at as u64 + 1..end));
            }
            searched = self.start;
        }
        Ok((searched == 0 && end > 0).then_some(0..end))
    }

    /// What `find` first makes of one of the file's opening lines.
    pub fn first<T>(&mut self, mut find: impl FnMut(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
        const MOST_ROWS: usize = 200;
        let (mut start, mut searched, mut tried) = (0, 0, 0);
        while start < self.length && tried < MOST_ROWS {
            let to = self.length.min(searched + FIRST_WINDOW);
            let newline = memchr::memchr(b'\n', self.bytes(searched..to)?).map(|at| searched + at as u64);
            searched = to;
            if let Some(end) = newline.or((to == self.length).then_some(to)) {
                if let Some(found) = find(self.bytes(start..end)?) {
                    return Ok(Some(found));
                }
                (start, searched, tried) = (end + 1, end + 1, tried + 1);
            }
        }
        Ok(None)
    }

    pub fn bytes(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        if range.start >= self.start && range.end <= self.start + self.window.len() as u64 {
            return Ok(&self.window[(range.start - self.start) as usize..(range.end - self.start) as usize]);
        }
        if range.end - range.start > LONG {
            self.file.seek(SeekFrom::Start(range.start))?;
            let row = BufReader::with_capacity(WINDOW as usize, (&self.file).take(range.end - range.start));
            abridge(row, &mut self.spare)?;
        } else {
            fill(&mut self.file, &mut self.spare, range)?;
        }
        Ok(&self.spare)
    }

    /// The first bytes of a row: enough to tell what sort it is.
    pub fn head(&mut self, row: &Range<u64>) -> io::Result<&[u8]> {
        self.bytes(row.start..row.end.min(row.start + 2048))
    }

    /// What `event` makes of each row whose head `may_hold` one.
    pub fn events(
        mut self,
        may_hold: impl Fn(&[u8]) -> bool + 'static,
        mut event: impl FnMut(&[u8]) -> Option<Event> + 'static,
    ) -> Events {
        Box::new(std::iter::from_fn(move || {
            loop {
                let row = self.previous().ok()??;
                if may_hold(self.head(&row).ok()?)
                    && let Some(event) = event(self.bytes(row).ok()?)
                {
                    return Some(event);
                }
            }
        }))
    }
}

/// Where the latest results are. Read backwards, a result comes before its call, which tells whether it is wanted.
#[derive(Default)]
pub struct Results {
    hasher: RandomState,
    /// By the hash of the call's id.
    rows: VecDeque<(u64, Range<u64>)>,
}

impl Results {
    /// How many other results may lie between a call and its own.
    const IN_FLIGHT: usize = 256;

    pub fn note(&mut self, call: &str, row: &Range<u64>) {
        if self.rows.len() == Self::IN_FLIGHT {
            self.rows.pop_front();
        }
        self.rows.push_back((self.hasher.hash_one(call), row.clone()));
    }

    pub fn row<'a>(&self, call: &str, rows: &'a mut Rows) -> io::Result<Option<&'a [u8]>> {
        let call = self.hasher.hash_one(call);
        let row = self.rows.iter().rfind(|(id, _)| *id == call).map(|(_, row)| row);
        rows.note_result(row);
        row.map(|row| rows.bytes(row.clone())).transpose()
    }
}

fn fill(file: &mut File, buffer: &mut Vec<u8>, range: Range<u64>) -> io::Result<()> {
    buffer.resize((range.end - range.start) as usize, 0);
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(buffer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_any_length_come_back_whole() {
        let window = WINDOW as usize;
        let lengths = [3, 0, window - 1, window, 1, window + 1, window / 2, 3 * window, 7, window / 2 - 1, 5];
        let written: Vec<_> = lengths.iter().zip(b'a'..).map(|(length, byte)| vec![byte; *length]).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, written.join(&b'\n')).unwrap();

        let mut rows = Rows::open(file.path(), u64::MAX).unwrap();
        for expected in written.iter().rev() {
            assert!(rows.first(|row| (row == expected).then_some(())).unwrap().is_some());
            let row = rows.previous().unwrap().unwrap();
            rows.before(row.start / 2).unwrap();
            assert!(rows.bytes(row).unwrap() == expected);
        }
        assert_eq!(rows.previous().unwrap(), None);
    }

    #[test]
    fn items_come_back_whole_however_the_file_is_laid_out() {
        let lengths = (0..40).flat_map(|n| [n, WINDOW as usize / 2 - 3 * n, WINDOW as usize - 3 * n]);
        let items: Vec<_> =
            lengths.map(|n| serde_json::json!({ "in": [{}], "text": "\\\"[{".to_owned() + &"x".repeat(n) })).collect();
        let whole = serde_json::json!({ "a": { "b": {} }, "list": items, "z": "}" });
        for text in [format!("{whole}"), format!("{whole:#}"), format!("\u{feff}{whole:#}").replace('\n', "\r\n")] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let mut rows = Rows::open_items(file.path(), u64::MAX).unwrap();
            for expected in items.iter().rev() {
                let row = rows.previous().unwrap().unwrap();
                assert!(json::parse::<serde_json::Value>(rows.bytes(row).unwrap()).as_ref() == Some(expected));
            }
            assert_eq!(rows.previous().unwrap(), None);
        }
    }
}
