//! Looks for all of a note's words in one pass over many files, on every core.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::disk::Disk;
use crate::audit::evidence::{Answer, MOST_FILES, Need, Sighting, Unknown};
use crate::audit::source::{self, Occurrence};

/// How many files a thread takes at a time.
const BATCH: usize = 64;
/// Up to this many words get the fastest automaton, whose size would be the trouble with more.
const MOST_FOR_TABLE: usize = 2000;

pub struct Search<'a> {
    words: Vec<Sought<'a>>,
    finder: AhoCorasick,
    /// How many words still keep the search going.
    open: AtomicUsize,
    is_the_note: &'a (dyn Fn(&str) -> bool + Sync),
}

struct Sought<'a> {
    text: &'a str,
    need: Need,
    is_settled: AtomicBool,
    found: Mutex<Sighting>,
}

impl<'a> Search<'a> {
    pub fn new(
        words: impl Iterator<Item = (&'a str, Need)>,
        is_the_note: &'a (dyn Fn(&str) -> bool + Sync),
    ) -> Answer<Self> {
        let words: Vec<_> = words
            .map(|(text, need)| Sought { text, need, is_settled: false.into(), found: Mutex::default() })
            .collect();
        let kind = if words.len() <= MOST_FOR_TABLE { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(kind))
            .build(words.iter().map(|word| word.text));
        let finder = finder.map_err(|_| Unknown::CutShort("the note has too many names".into()))?;
        let open = words.iter().filter(|word| word.need != Need::Spare).count().into();
        Ok(Search { words, finder, open, is_the_note })
    }

    pub fn is_done(&self) -> bool {
        self.open.load(Relaxed) == 0
    }

    /// Reads `paths` until every word is settled. In files that are not the project's own, a word is only a trace.
    pub fn run(&self, disk: &Disk, paths: &[String], is_own: bool) -> Answer<()> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut reader = disk.reader();
            while let Some(batch) = paths.chunks(BATCH).nth(next.fetch_add(1, Relaxed)) {
                for path in batch.iter().take_while(|_| !self.is_done()) {
                    if Instant::now() >= disk.deadline {
                        return Err(Unknown::out_of_time());
                    }
                    reader.text(path).inspect(|text| self.scan(path, text, is_own));
                }
            }
            Ok(())
        };
        let threads = if paths.len() > 4 * BATCH {
            std::thread::available_parallelism().map_or(1, usize::from).min(8)
        } else {
            1
        };
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let failed = |_| Err(Unknown::CutShort("the search failed".into()));
            others.into_iter().fold(work(), |result, other| result.and(other.join().unwrap_or_else(failed)))
        })
    }

    pub fn scan(&self, path: &str, text: &str, is_own: bool) {
        let is_the_note = std::cell::LazyCell::new(|| (self.is_the_note)(text));
        for hit in self.finder.find_overlapping_iter(text) {
            let word = &self.words[hit.pattern()];
            if word.is_settled.load(Relaxed) || *is_the_note {
                continue;
            }
            let how = source::occurrence(word.text, path, text, hit.start());
            let how = if is_own { how } else { how.max(Occurrence::Prose) };
            let mut found = word.found.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            if how != Occurrence::Code {
                if how < found.trace.as_ref().map_or(Occurrence::Stray, |(best, _)| *best) {
                    found.trace = Some((how, path.to_owned()));
                }
            } else if !found.files.iter().any(|known| known == path) {
                found.files.push(path.to_owned());
                let is_enough = word.need == Need::First || found.files.len() >= MOST_FILES;
                if is_enough && !word.is_settled.swap(true, Relaxed) && word.need != Need::Spare {
                    self.open.fetch_sub(1, Relaxed);
                }
            }
        }
    }

    pub fn finish(self) -> BTreeMap<String, Sighting> {
        let sighting = |word: Sought| (word.text.to_owned(), word.found.into_inner().unwrap_or_default());
        self.words.into_iter().map(sighting).collect()
    }
}
