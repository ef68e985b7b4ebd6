//! A file's lines from last to first, in bounded memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::abridge::abridge;

/// How much is read at a time, and how much the first time, since a hook wants only the last reply.
const WINDOW: u64 = 64 * 1024;
const FIRST_WINDOW: u64 = 12 * 1024;

/// A longer line is given without the middles of its long strings.
pub(super) const LONG: u64 = 128 * 1024;

pub(super) struct Lines {
    file: File,
    window: Vec<u8>,
    /// Where `window` starts in the file.
    start: u64,
    /// Where the next line to give ends.
    end: u64,
    /// Holds what is asked for outside the window.
    spare: Vec<u8>,
    /// No line that starts before this is given.
    floor: u64,
}

impl Lines {
    /// Gives the lines in the last `reach` bytes of the file.
    pub fn open(path: &Path, reach: u64) -> io::Result<Self> {
        // Opening a pipe would block.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let file = File::open(path)?;
        let end = file.metadata()?.len();
        Ok(Lines { file, window: Vec::new(), start: end, end, spare: Vec::new(), floor: end.saturating_sub(reach) })
    }

    /// Where the line before the last one given is.
    pub fn previous(&mut self) -> io::Result<Option<Range<u64>>> {
        let end = self.end;
        let mut searched = end;
        while searched > self.floor {
            if searched == self.start {
                // The first refill takes in the line's end again, so that a short line is whole in the window.
                let to = if end - searched < WINDOW / 2 { end } else { searched };
                self.start = to.saturating_sub(if self.window.is_empty() { FIRST_WINDOW } else { WINDOW });
                fill(&mut self.file, &mut self.window, self.start..to)?;
            }
            if let Some(at) = memchr::memrchr(b'\n', &self.window[..(searched - self.start) as usize]) {
                self.end = self.start + at as u64;
                return Ok(Some(self.end + 1..end));
            }
            searched = self.start;
        }
        self.end = 0;
        Ok((searched == 0 && end > 0).then_some(0..end))
    }

    pub fn bytes(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        if range.start >= self.start && range.end <= self.start + self.window.len() as u64 {
            return Ok(&self.window[(range.start - self.start) as usize..(range.end - self.start) as usize]);
        }
        if range.end - range.start > LONG {
            self.file.seek(SeekFrom::Start(range.start))?;
            let line = BufReader::with_capacity(WINDOW as usize, (&self.file).take(range.end - range.start));
            abridge(line, &mut self.spare)?;
        } else {
            fill(&mut self.file, &mut self.spare, range)?;
        }
        Ok(&self.spare)
    }

    /// The first bytes of a line: enough to tell what sort it is.
    pub fn head(&mut self, line: &Range<u64>) -> io::Result<&[u8]> {
        self.bytes(line.start..line.end.min(line.start + 2048))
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

        let mut lines = Lines::open(file.path(), u64::MAX).unwrap();
        for expected in written.iter().rev() {
            let line = lines.previous().unwrap().unwrap();
            assert!(lines.bytes(line).unwrap() == expected);
        }
        assert_eq!(lines.previous().unwrap(), None);
    }
}
