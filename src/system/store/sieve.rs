//! Which archived handovers a search need not read. Each has its [`Grams`] in `local/index/words`.
//!
//! Only searches add to that file, and an erasure deletes it. A row that is missing or damaged is made again.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Read, Write};

use super::index::checksum;
use super::{Catalog, Store, files};
use crate::handover::entry::{IdNumber, IndexEntry};
use crate::handover::search::{Grams, Query};

/// An id, its file's stamp and a checksum come first.
const ROW_BYTES: usize = 24 + Grams::BYTES;
/// How many rows are made at a time.
const BATCH: usize = 2000;

impl Store {
    /// The handovers that surely do not match `query`.
    pub fn sift(&self, catalog: &Catalog, query: &Query) -> HashSet<IdNumber> {
        let indexed = catalog.archived().filter(|entry| entry.stamp != 0);
        let mut unknown: HashMap<_, _> = indexed.map(|entry| (entry.id.0.get(), entry)).collect();
        let (probe, path, erasures) = (query.probe(), self.sieve_path(), self.erasures());
        let (mut misses, mut useless) = (HashSet::with_capacity(unknown.len()), 0);
        if unknown.is_empty() || probe.is_empty() {
            return misses;
        }
        if let Ok(file) = File::open(&path) {
            let length = file.metadata().map_or(1, |metadata| metadata.len() as usize);
            let (mut reader, mut row) = (BufReader::with_capacity(128 * 1024, file), [0; ROW_BYTES]);
            while reader.read_exact(&mut row).is_ok() {
                let [id, stamp, sum] = std::array::from_fn(|at| u64::from_le_bytes(row.as_chunks().0[at]));
                let grams = &row[24..];
                match unknown.get(&id).filter(|entry| entry.stamp == stamp && sum == sum_of(entry, grams)) {
                    Some(entry) => {
                        misses.extend((!probe.may_be_in(grams)).then_some(entry.id));
                        unknown.remove(&id);
                    }
                    None => useless += 1,
                }
            }
            if length % ROW_BYTES != 0 || useless > length / ROW_BYTES / 2 {
                let _ = files::remove(&path); // If it stays, it is only slow.
            }
        }
        for batch in unknown.into_values().collect::<Vec<_>>().chunks(BATCH) {
            let made = files::each(batch, |entry| Some(Grams::of(&self.read(&entry.id.id()).ok()??)));
            let mut rows = Vec::with_capacity(batch.len() * ROW_BYTES);
            for (entry, Grams(grams)) in batch.iter().zip(made).filter_map(|(entry, grams)| Some((entry, grams?))) {
                misses.extend((!probe.may_be_in(&grams)).then_some(entry.id));
                rows.extend(
                    [entry.id.0.get(), entry.stamp, sum_of(entry, &grams)].map(u64::to_le_bytes).as_flattened(),
                );
                rows.extend(grams);
            }
            if self.open(&path).and_then(|mut file| file.write_all(&rows)).is_err() || erasures != self.erasures() {
                let _ = files::remove(&path);
            }
        }
        misses
    }
}

fn sum_of(entry: &IndexEntry, grams: &[u8]) -> u64 {
    let total = grams.as_chunks().0.iter().fold(0, |total: u64, word| total.wrapping_add(u64::from_le_bytes(*word)));
    checksum([entry.id.0.get(), entry.stamp, total])
}
