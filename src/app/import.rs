//! Importing the stores of claude-next and the Node plugin. Their files are only ever read.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};

use super::save::CleanNote;
use super::{App, variable};
use crate::app::check::Snapshot;
use crate::audit::{Gate, Remark, Review, verdict};
use crate::handover::import::claude_next::{self, Handoff};
use crate::handover::import::{Foreign, node_plugin};
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id, Mode, Place, Source, Status};
use crate::note::{self, Note};
use crate::system::git::Checkout;
use crate::{redact, text};

/// The Node plugin stores a note twice, escaped.
const MAX_FILE_BYTES: u64 = 8 * note::MAX_BYTES as u64;
/// How many records go in under one hold of the lock, which a starting session waits for.
const BATCH: usize = 20;

/// What an import found and did.
#[derive(Debug, Default)]
pub struct Imported {
    /// The folders that hold another tool's records.
    pub folders: Vec<PathBuf>,
    pub added: Vec<Card>,
    /// How many had been imported before.
    pub known: usize,
    /// Each file that was passed over, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

/// What a folder holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Predecessor {
    NextPending,
    NextArchive,
    Node,
}

impl App {
    /// Copies in what is new. A dry run reports the same cards, without their final slots.
    pub fn import(&self, dry_run: bool) -> Result<Imported> {
        let mut outcome = Imported::default();
        let found = self.gather_foreign(&mut outcome);
        let mut places = HashMap::new();
        let mut new = Vec::new();
        for (record, status, path) in in_slot_order(found) {
            if self.has(&record.id) {
                outcome.known += 1;
                continue;
            }
            let place = places.entry(record.folder.clone()).or_insert_with(|| place(&record.folder)).clone();
            let wanted = record.slot.clone();
            match self.adopt(record, status, place) {
                Ok(handover) => new.push((handover, wanted)),
                Err(error) => outcome.skipped.push((path, format!("{error:#}"))),
            }
        }
        for batch in new.chunks_mut(BATCH) {
            match dry_run {
                true => outcome.added.extend(batch.iter().map(|(handover, _)| handover.card.clone())),
                false => outcome.added.extend(self.store_imported(batch)?),
            }
        }
        Ok(outcome)
    }

    /// Every record that can be read, with its file. Notes the folders, and the files that cannot.
    fn gather_foreign(&self, outcome: &mut Imported) -> Vec<(Foreign, PathBuf)> {
        let mut found = Vec::new();
        for (kind, folder) in self.foreign_folders() {
            let paths = entries(&folder).unwrap_or_else(|error| {
                outcome.skipped.push((folder.clone(), error.to_string()));
                Vec::new()
            });
            let records: Vec<_> = paths.into_iter().filter_map(|path| Some((read(kind, &path)?, path))).collect();
            outcome.folders.extend((!records.is_empty()).then_some(folder));
            for (record, path) in records {
                match record {
                    Ok(record) => found.push((record, path)),
                    Err(error) => outcome.skipped.push((path, format!("{error:#}"))),
                }
            }
        }
        found
    }

    /// Every existing folder where either tool may have kept records, once each however it is linked.
    fn foreign_folders(&self) -> BTreeSet<(Predecessor, PathBuf)> {
        let home = std::env::home_dir().unwrap_or_default();
        let named = |name| variable(name).map(PathBuf::from);
        let mut folders = Vec::new();

        // Parts of claude-next ignore its variables, so the default is searched as well.
        for root in [Some(home.join(".claude/next")), named("NEXT_HOME")].into_iter().flatten() {
            folders.extend([
                (Predecessor::NextPending, root.join("pending")),
                (Predecessor::NextArchive, root.join("archive")),
            ]);
        }
        folders.extend(named("NEXT_PENDING_DIR").map(|folder| (Predecessor::NextPending, folder)));
        folders.extend(named("NEXT_ARCHIVE_DIR").map(|folder| (Predecessor::NextArchive, folder)));

        let usual = [".clear-resume", ".clear-resume-headless", ".cornerman", ".cornerman-headless"];
        let is_set_aside = |path: &PathBuf| name_of(path).starts_with(".clear-resume.aside-");
        let stores = (usual.map(|name| home.join(name)).into_iter())
            .chain(entries(&home).unwrap_or_default().into_iter().filter(is_set_aside))
            .chain(["CORNERMAN_HOME", "CORNERMAN_RUN_STORE", "CLEAR_RESUME_RUN_STORE"].into_iter().filter_map(named))
            .chain([self.store.home().to_owned()]);
        folders.extend(stores.map(|store| (Predecessor::Node, store.join("handovers"))));

        folders.into_iter().filter_map(|(kind, folder)| Some((kind, dunce::canonicalize(folder).ok()?))).collect()
    }

    /// Whether the store has, or once had, this handover. A damaged record is not ours to overwrite.
    pub(super) fn has(&self, id: &Id) -> bool {
        self.store.is_erased(id) || self.store.holds(id)
    }

    /// Our record for another tool's. It is audited when it loads, as every handover is.
    fn adopt(&self, record: Foreign, status: Status, place: Place) -> Result<Handover> {
        let CleanNote { body, title, .. } = CleanNote::new(&record.body, Some(&record.title))?;
        let gate = (record.mode == Mode::Passphrase).then(|| Gate {
            uncertainties: Note::parse(&body).verifiable_uncertainties(),
            required: self.settings.min_uncertainties,
        });
        let clean = |words: &str| text::line(&redact::redact(words).text, 300);
        let remark = |it: &Remark| Remark { claim: clean(&it.claim), status: it.status, evidence: clean(&it.evidence) };
        let remarks: Vec<_> = record.remarks.iter().map(remark).collect();
        let reviews = match remarks.is_empty() {
            true => Vec::new(),
            false => vec![Review { at: record.saved_at, independent: false, remarks }],
        };
        let card = Card {
            id: record.id,
            slot: record.slot.unwrap_or_else(Slot::first),
            mode: record.mode,
            status,
            verdict: verdict::conclude(&body, Vec::new(), gate, &reviews).verdict,
            restored_at: record.restored_at,
            branch: record.branch.clone(),
            by_name_only: record.by_name_only,
            ..Card::new(title, place, Source::Imported, record.saved_at)
        };
        let snapshot = Snapshot { head: record.head, branch: record.branch, ..Snapshot::default() };
        Ok(Handover { gate, reviews, snapshot, ..Handover::new(card, body) })
    }

    /// Stores each handover, in the slot that it wants if that is free.
    fn store_imported(&self, batch: &mut [(Handover, Option<Slot>)]) -> Result<Vec<Card>> {
        let transaction = self.begin()?;
        let machine = self.store.name_machine(&transaction)?;
        let mut waiting = self.store.waiting()?.cards;
        let mut added = Vec::new();
        for (handover, wanted) in batch.iter_mut().filter(|(handover, _)| !self.has(&handover.card.id)) {
            let card = &mut handover.card;
            if card.is_waiting() || wanted.is_none() {
                card.slot = self.store.free_slot(&waiting, wanted.as_ref())?;
            }
            card.place.machine.clone_from(&machine);
            waiting.extend(card.is_waiting().then(|| card.clone()));
            self.keep_here_if_due(&transaction, &handover.card)?;
            transaction.put(handover)?;
            added.push(handover.card.clone());
        }
        Ok(added)
    }
}

/// The latest copy of each record that was not deleted. Those with a claim to a slot come first, the waiting before
/// the archived, and the newer before the older.
fn in_slot_order(mut found: Vec<(Foreign, PathBuf)>) -> Vec<(Foreign, Status, PathBuf)> {
    found.sort_by_key(|(record, _)| Reverse(record.changed_at));
    let mut seen = HashSet::new();
    found.retain(|(record, _)| seen.insert(record.id.clone()));
    let mut live: Vec<_> =
        found.into_iter().filter_map(|(it, path)| it.status.map(|status| (it, status, path))).collect();
    live.sort_by_key(|(record, status, _)| {
        (record.slot.is_none(), *status != Status::Waiting, Reverse(record.saved_at))
    });
    live
}

/// The record in `path`; `None` if the name is not a record's.
fn read(kind: Predecessor, path: &Path) -> Option<Result<Foreign>> {
    let name = name_of(path);
    if kind == Predecessor::Node {
        let name = name.strip_suffix(".json").filter(|name| !name.starts_with('.'))?;
        return Some(contents(path).and_then(|(text, modified)| node_plugin::parse(name, &text, modified)));
    }
    let name = name.strip_suffix(".md").filter(|name| claude_next::slot_of(name).is_some())?;
    let (stray_review, _) = contents(&path.with_extension("audit-passA.md")).unwrap_or_default();
    let is_pending = kind == Predecessor::NextPending;
    Some(contents(path).and_then(|(text, modified)| {
        claude_next::parse(&Handoff { name, text: &text, stray_review: &stray_review, is_pending, modified })
    }))
}

/// A file's text, and when it last changed.
fn contents(path: &Path) -> Result<(String, DateTime<Utc>)> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "not a file");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "too large to be a handover");
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "not UTF-8 text");
    Ok((text.into_owned(), metadata.modified()?.into()))
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths: std::io::Result<BTreeSet<_>> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    Ok(paths?.into_iter().collect())
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The checkout around `folder` if that exists here, else only its name.
fn place(folder: &str) -> Place {
    // Git Bash writes `C:\x` as `/c/x`.
    let path = match folder.as_bytes() {
        [b'/', drive, b'/', ..] if cfg!(windows) => format!("{}:{}", char::from(*drive), &folder[2..]).into(),
        _ => PathBuf::from(folder),
    };
    let checkout = Some(&path).filter(|path| path.is_absolute()).and_then(|path| Checkout::find(path).ok());
    checkout.map_or(Place { root: path, ..Place::default() }, |checkout| checkout.place(String::new()))
}
