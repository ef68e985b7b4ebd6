//! The index of a folder of records, in `local/index/`. It is derived, never flushed, and may be deleted at any time.
//!
//! It is a file of rows: a head, every entry from oldest to newest, then a row for each later change. Each row has the
//! folder's *seal* as of its writing: a date in the past that we give the folder, and that any change to it undoes.
//! So one look at the folder tells whether the last row is still the last word, whoever wrote there and however soon.

use std::collections::HashMap;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::files::{self, Durability};
use super::{ARCHIVE, ERASED, Store, WAITING, record};
use crate::handover::entry::{IdNumber, IndexEntry};
use crate::handover::{Card, FORMAT, Id};

/// A folder of fewer records is simply read.
const FEW: usize = 100;
/// How many changes are appended before a reader sorts them in.
const MOST_CHANGES: usize = 256;
/// An entry, a seal and a checksum.
const ROW_BYTES: usize = 8 * (IndexEntry::WORDS + 2);
/// Changes with the layout. The format counts too, since a later release may read what this one could not.
const VERSION: u64 = 2 << 32 | FORMAT as u64;
/// Stands for all the files that are not named for an id, and for the head.
pub(super) const STRAYS: IdNumber = IdNumber(NonZeroU64::MAX);
/// The stamp of a row that says that its file has gone.
const GONE: u64 = 0;

/// What is in a folder.
pub(super) enum Survey {
    Few(Vec<PathBuf>),
    /// Oldest first.
    Indexed(Vec<IndexEntry>),
}

/// An index as it was read.
struct IndexRows {
    entries: Vec<IndexEntry>,
    changes: usize,
    seal: u64,
}

impl Store {
    /// A `thorough` survey looks at each file's date too, and so finds one that was edited in place.
    pub(super) fn survey(&self, folder: &str, thorough: bool) -> Result<Survey> {
        let dir = self.dir.join(folder);
        let known = match read_rows(&self.index_path(folder)) {
            Some(rows) if !thorough && Some(rows.seal) == stamp_at(&dir) => {
                if rows.changes > MOST_CHANGES {
                    self.write_index(folder, &rows.entries, rows.seal);
                }
                return Ok(Survey::Indexed(rows.entries));
            }
            Some(rows) => rows.entries,
            None => match files::list(&dir)? {
                paths if paths.len() < FEW => return Ok(Survey::Few(paths)),
                _ => Vec::new(),
            },
        };
        let known: HashMap<_, _> = known.iter().map(|entry| (entry.id, entry)).collect();
        let seal = seal(&dir);
        let look = |path: &PathBuf| {
            let Some(id) = record::id_of(path) else { return Some(IndexEntry::unreadable(STRAYS)) };
            let (id, stamp) = (IdNumber::of(&id), stamp_at(path)?);
            let read = || match record::card(path) {
                Ok(card) => card.map(|card| IndexEntry::of(&card).stamped(stamp)),
                Err(_) => Some(IndexEntry::unreadable(id).stamped(stamp)),
            };
            known.get(&id).filter(|it| it.stamp == stamp && it.status.is_some()).map(|it| **it).or_else(read)
        };
        let mut entries: Vec<_> = files::each(&record::paths(files::list(&dir)?), look).into_iter().flatten().collect();
        entries.sort_unstable_by_key(order);
        seal.into_iter().for_each(|seal| self.write_index(folder, &entries, seal));
        Ok(Survey::Indexed(entries))
    }

    /// Runs `change`, which leaves `id` with `card` or with no file, and adds it to each index that was up to date.
    /// Only under the store's lock. Whatever fails here leaves a broken seal, for the next reader to mend.
    pub(super) fn indexing(&self, id: &Id, card: Option<&Card>, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let current = [WAITING, ARCHIVE].map(|folder| Some((folder, self.open_if_current(folder)?)));
        change()?;
        for (folder, (mut file, rows, old_seal)) in current.into_iter().flatten() {
            let dir = self.dir.join(folder);
            let entry = match card.zip(stamp_at(&self.record(folder, id))) {
                Some((card, stamp)) => IndexEntry::of(card).stamped(stamp),
                None if stamp_at(&dir) == Some(old_seal) => continue,
                None => IndexEntry::unreadable(IdNumber::of(id)).stamped(GONE),
            };
            let _ = seal(&dir).map(|seal| file.write_all(&row(&entry, seal, rows)));
        }
        Ok(())
    }

    /// Leaves in the indexes no row of a record that has gone or changed.
    pub(super) fn purge_index(&self) -> Result<()> {
        for folder in [WAITING, ARCHIVE] {
            let rows =
                read_rows(&self.index_path(folder)).filter(|it| Some(it.seal) == stamp_at(&self.dir.join(folder)));
            files::remove(&self.index_path(folder))?;
            rows.into_iter().for_each(|rows| self.write_index(folder, &rows.entries, rows.seal));
        }
        Ok(())
    }

    /// Makes the next reader look at every file of `folder`.
    pub(super) fn distrust_index(&self, folder: &str) {
        seal(&self.dir.join(folder));
    }

    pub(super) fn sieve_path(&self) -> PathBuf {
        self.index_path("words")
    }

    /// Changes with each erasure.
    pub(super) fn erasures(&self) -> Option<u64> {
        stamp_at(&self.dir.join(ERASED))
    }

    fn write_index(&self, folder: &str, entries: &[IndexEntry], seal: u64) {
        let head = IndexEntry::unreadable(STRAYS).stamped(entries.len() as u64);
        let rows: Vec<_> = [&head].into_iter().chain(entries).zip(0..).map(|(it, at)| row(it, seal, at)).collect();
        let (path, erasures) = (self.index_path(folder), self.erasures());
        // One that is out of date would only be slow, were it not for what has been erased since.
        let is_current = || stamp_at(&self.dir.join(folder)) == Some(seal);
        if is_current()
            && self.write(&path, rows.as_flattened(), Durability::Cached).is_ok()
            && erasures != self.erasures()
        {
            let _ = files::remove(&path);
        }
    }

    /// The file, its number of rows, and the seal.
    fn open_if_current(&self, folder: &str) -> Option<(File, u64, u64)> {
        let mut file = OpenOptions::new().read(true).append(true).open(self.index_path(folder)).ok()?;
        let (at, mut last) = (file.seek(SeekFrom::End(-(ROW_BYTES as i64))).ok()? / ROW_BYTES as u64, [0; ROW_BYTES]);
        file.read_exact(&mut last).ok()?;
        let (_, seal) = parse_row(&last, at)?;
        (Some(seal) == stamp_at(&self.dir.join(folder))).then_some((file, at + 1, seal))
    }

    fn index_path(&self, name: &str) -> PathBuf {
        self.local("index").join(name)
    }
}

pub(super) fn order(entry: &IndexEntry) -> (i64, IdNumber) {
    (entry.saved_at, entry.id)
}

/// `None` if it is missing or damaged.
fn read_rows(path: &Path) -> Option<IndexRows> {
    let file = File::open(path).ok()?;
    let count = file.metadata().ok()?.len() / ROW_BYTES as u64;
    let (mut reader, mut bytes, mut seal) = (BufReader::with_capacity(64 * 1024, file), [0; ROW_BYTES], 0);
    let mut next = |at| {
        reader.read_exact(&mut bytes).ok()?;
        let entry;
        (entry, seal) = parse_row(&bytes, at)?;
        Some(entry)
    };
    let sorted = Some(next(0)?.stamp).filter(|sorted| *sorted < count)?;
    let mut entries = Vec::with_capacity(count as usize);
    for at in 1..count {
        entries.push(next(at)?);
    }
    let mut changes = entries.split_off(sorted as usize);
    let all_changes = changes.len();
    if all_changes > 0 {
        changes.reverse();
        changes.sort_by_key(|entry| entry.id);
        changes.dedup_by_key(|entry| entry.id);
        entries.retain(|entry| changes.binary_search_by_key(&entry.id, |changed| changed.id).is_err());
        changes.retain(|entry| entry.stamp != GONE);
        changes.sort_by_key(order);
        entries.append(&mut changes);
        entries.sort_by_key(order);
    }
    Some(IndexRows { entries, changes: all_changes, seal })
}

fn row(entry: &IndexEntry, seal: u64, at: u64) -> [u8; ROW_BYTES] {
    let (words, mut bytes) = (entry.encode(), [0; ROW_BYTES]);
    let all = words.into_iter().chain([seal, checksum(words.into_iter().chain([seal, at]))]);
    bytes.as_chunks_mut().0.iter_mut().zip(all).for_each(|(room, word)| *room = word.to_le_bytes());
    bytes
}

/// The entry and the seal.
fn parse_row(bytes: &[u8; ROW_BYTES], at: u64) -> Option<(IndexEntry, u64)> {
    let all: [u64; IndexEntry::WORDS + 2] = std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]));
    let [words @ .., seal, sum] = all;
    (checksum(words.into_iter().chain([seal, at])) == sum).then_some((IndexEntry::decode(&words)?, seal))
}

/// It finds damage, not tampering.
pub(super) fn checksum(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(VERSION, |sum, word| (sum.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Changes when a file is written, or a folder's names change.
pub(super) fn stamp(metadata: &Metadata) -> u64 {
    let date = metadata.modified().ok().and_then(|date| date.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0;
    checksum([date.as_nanos() as u64, metadata.len(), inode]).max(GONE + 1)
}

fn stamp_at(path: &Path) -> Option<u64> {
    Some(stamp(&fs::metadata(path).ok()?))
}

/// Dates `dir` at a random moment of the last hour. The date of its last change would not do: a clock's tick is long
/// enough for another.
fn seal(dir: &Path) -> Option<u64> {
    let mut options = OpenOptions::new();
    #[cfg(not(windows))]
    options.read(true);
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        // FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES, and FILE_FLAG_BACKUP_SEMANTICS, which opens a folder.
        options.access_mode(0x180).custom_flags(0x0200_0000);
    }
    let dir = options.open(dir).ok()?;
    let earlier = Duration::from_nanos(fastrand::u64(60_000_000_000..3_600_000_000_000));
    let date = SystemTime::now() - earlier;
    dir.set_modified(date).ok()?;
    // The file system may round it. If it is far off, the folder has changed again already.
    let metadata = dir.metadata().ok()?;
    (metadata.modified().ok()? < date + Duration::from_secs(5)).then(|| stamp(&metadata))
}
