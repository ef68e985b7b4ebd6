//! Web mode: a save is pushed to the project's `origin`, and what others pushed or committed waits here as untrusted.
//!
//! Such a handover gets a record with the source `web`, so that it has a pass-phrase and is loaded or dropped like any
//! other. While it waits, the record only reflects the repository, and goes when the file does.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::background::{self, ANSWER_TIME, Detached};
use super::save::CleanNote;
use super::slots::slot_in;
use super::{App, Caller, optional};
use crate::handover::select::Nearness;
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id, Place, Source, Status, web};
use crate::session::outcome::Published;
use crate::system::git::Checkout;
use crate::system::git::remote::{Origin, Posted};
use crate::system::store::Transaction;
use crate::text;

/// How many branches' handovers wait at a time.
const BRANCHES: usize = 3;
/// How long a save waits for its push, and a list or a load for its fetch.
const REQUEST_TIME: Duration = Duration::from_secs(8);
/// How long a save waits to learn which slots are taken.
const GLANCE_TIME: Duration = Duration::from_secs(3);
/// How often a push is tried while other clones keep getting in first.
const TRIES: usize = 5;

/// A file that has been read.
struct Fetched {
    posted: Posted,
    file: web::File,
    note: CleanNote,
}

impl App {
    /// Pushes a note that has just been saved. `None` with web mode off.
    pub(super) fn publish(&self, checkout: &Checkout, handover: &Handover) -> Option<Published> {
        let push = || {
            let text = web::render(handover, dirs::home_dir().as_deref());
            let (origin, mut tries) = (Origin::open(&checkout.root)?, 1..TRIES);
            let is_read = |posted: &Posted| self.is_read(&origin, posted);
            let pushed = loop {
                match origin.push(handover.card.branch.as_deref(), &text, is_read, REQUEST_TIME) {
                    Err(error) if Origin::is_overtaken(&error) && tries.next().is_some() => {
                        self.fetch(&origin, REQUEST_TIME)?
                    }
                    pushed => break pushed?,
                }
            };
            let mut done = origin.posted(self.now).into_iter().filter(|it| it.is_set_aside() && is_read(it));
            optional(done.try_for_each(|posted| origin.delete(&posted, REQUEST_TIME)));
            anyhow::Ok(pushed)
        };
        self.settings.web.then(|| match push() {
            Ok((branch, unsigned)) => Published::Pushed { branch, unsigned },
            Err(error) => Published::Failed { reason: format!("{error:#}") },
        })
    }

    /// Whether this store has loaded a note on `origin`, or saved it and is done with it.
    fn is_read(&self, origin: &Origin, posted: &Posted) -> bool {
        let status = |id: &Id| Some(self.store.read(id).ok()??.card.status);
        let is_done = |id: Id| self.store.is_erased(&id) || status(&id).is_some_and(|it| it != Status::Waiting);
        matches!(status(&posted.id), Some(Status::Loaded | Status::Replaced))
            || file(origin, posted).id.is_some_and(is_done)
    }

    /// The slots that the notes on `origin` were given, which a save here must not give out again.
    pub(super) fn posted_slots(&self, caller: &Caller) -> Vec<Slot> {
        let Some((_, origin)) = self.origin(caller).filter(|(_, origin)| origin.exists()) else { return Vec::new() };
        let _ = self.fetch(&origin, GLANCE_TIME); // The push that follows reports what is wrong.
        self.given_slots(&origin)
    }

    fn given_slots(&self, origin: &Origin) -> Vec<Slot> {
        origin.posted(self.now).iter().filter_map(|posted| file(origin, posted).slot).collect()
    }

    /// Deletes the branches on `origin` that hold one of the erased `ids`. `None` with web mode off.
    pub(super) fn unpublish(&self, caller: &Caller, ids: &[Id]) -> Option<Result<Vec<String>, String>> {
        let (_, origin) = self.origin(caller).filter(|(_, origin)| origin.exists())?;
        let delete = || {
            self.fetch(&origin, REQUEST_TIME)?;
            let is_erased =
                |it: &Posted| it.branch.is_some() && file(&origin, it).id.is_some_and(|id| ids.contains(&id));
            let erased = origin.posted(self.now).into_iter().filter(is_erased);
            erased
                .map(|it| origin.delete(&it, REQUEST_TIME).map(|()| it.branch.unwrap_or_default()))
                .collect::<Result<_>>()
        };
        Some(delete().map_err(|error| format!("{error:#}")))
    }

    /// Starts [`App::fetch_web_in_background`].
    pub(super) fn fetch_web(&self, caller: &Caller) -> Option<Detached> {
        let (checkout, _) = self.origin(caller).filter(|(_, origin)| origin.exists())?;
        background::launch(&self.store, &["web".as_ref(), "--project".as_ref(), checkout.root.as_ref()])
    }

    /// The work of the child that a start leaves behind.
    pub fn fetch_web_in_background(&self, caller: &Caller) -> Result<()> {
        self.fetch(&Origin::open(&caller.project.checkout()?.root)?, ANSWER_TIME)
    }

    fn fetch(&self, origin: &Origin, patience: Duration) -> Result<()> {
        let _turn = background::take_turn(&self.store, background::WEB);
        origin.fetch(patience).context("web mode cannot fetch from origin")
    }

    /// Fetches and gathers, for someone who asked. If the fetch fails, what came before is still gathered.
    pub(super) fn refresh_web(&self, caller: &Caller, wanted: Option<&str>) -> Result<Option<Id>> {
        let origin = self.origin(caller).filter(|(_, origin)| origin.exists());
        let fetched = origin.map_or(Ok(()), |(_, origin)| self.fetch(&origin, REQUEST_TIME));
        let named = self.gather_web(caller, wanted)?;
        if named.is_some() { Ok(named) } else { fetched.map(|()| None) }
    }

    /// As [`App::find`], but in web mode it looks in the repository too, where a branch's name also names a handover.
    pub(super) fn find_anywhere(&self, caller: &Caller, name: &str) -> Result<Handover> {
        // Unless it was given out here, a slot may have been given to a note that has not been fetched yet.
        let is_sure =
            |it: &Handover| slot_in(name).is_none() || (it.card.is_waiting() && self.was_saved_here(&it.card));
        match self.find(name) {
            found if !self.settings.web || found.as_ref().is_ok_and(is_sure) => found,
            _ => match self.refresh_web(caller, Some(name.trim())) {
                Ok(Some(id)) => self.read(&id),
                Ok(None) => self.find(name),
                Err(problem) => self.find(name).map_err(|missing| anyhow!("{problem:#}\n{missing:#}")),
            },
        }
    }

    /// Brings the store in line with the repository's handovers. Returns the id of the one on the branch `wanted`.
    /// If `wanted` is a slot, all that were given it are among them.
    pub(super) fn gather_web(&self, caller: &Caller, wanted: Option<&str>) -> Result<Option<Id>> {
        let Some((checkout, origin)) = self.origin(caller) else { return Ok(None) };
        let is_wanted = |posted: &Posted| wanted.is_some() && posted.branch.as_deref() == wanted;
        let (mut posted, branch) = (origin.posted(self.now), checkout.branch());
        let slot = wanted.and_then(slot_in);
        let has_slot = |posted: &Posted| slot.is_some() && file(&origin, posted).slot == slot;
        posted.sort_by_key(|it| (!is_wanted(it), it.work_branch() != branch.as_deref()));

        let machine = self.store.machine();
        let mut waiting = self.store.waiting()?.cards;
        waiting.retain(|card| {
            card.source == Source::Web && checkout.nearness(&card.place, &machine) != Nearness::Elsewhere
        });
        let is_done = |id: &Id| self.has(id) && waiting.iter().all(|card| card.id != *id);
        let (mut found, mut named, mut branches) = (Vec::new(), None, 0);
        for posted in posted {
            named = named.or(is_wanted(&posted).then(|| posted.id.clone()));
            if is_done(&posted.id) || (posted.branch.is_some() && branches >= BRANCHES && !has_slot(&posted)) {
                continue;
            }
            let (file, note) = match read(&origin, &posted) {
                Ok(read) => read,
                Err(error) if is_wanted(&posted) => return Err(error.context("that branch's handover is refused")),
                Err(_) => continue,
            };
            // The store has the original of a handover that it saved, or got by sync.
            if is_wanted(&posted) || !file.id.as_ref().is_some_and(|id| self.has(id)) {
                branches += usize::from(posted.branch.is_some());
                found.push(Fetched { posted, file, note });
            }
        }
        waiting.retain(|card| card.restored_at.is_none() && found.iter().all(|it| it.posted.id != card.id));
        if !found.is_empty() || !waiting.is_empty() {
            self.reflect(&checkout, &origin, found, &waiting)?;
        }
        Ok(named)
    }

    /// Gives each of `found` a record with its signature checked afresh, and deletes the records that are `gone`.
    fn reflect(&self, checkout: &Checkout, origin: &Origin, found: Vec<Fetched>, gone: &[Card]) -> Result<()> {
        let deadline = self.deadline();
        let signatures: Vec<_> = found.iter().map(|it| origin.signature(&it.posted, deadline)).collect();
        let taken = self.given_slots(origin);
        let transaction = self.begin()?;
        gone.iter().try_for_each(|card| transaction.withdraw(&card.id))?;
        for (found, signature) in found.into_iter().zip(signatures) {
            let checked = transaction.update(&found.posted.id, |it| it.card.signature.clone_from(&signature))?;
            if checked.is_none() && !self.store.is_erased(&found.posted.id) {
                let given = found.file.slot.clone().filter(|slot| Slot::all().any(|real| real == *slot));
                let slot = self.seat(&transaction, given.as_ref(), &taken)?;
                let lost_slot = given.filter(|given| *given != slot);
                let mut handover = record(found, slot, checkout, self.store.name_machine(&transaction)?);
                (handover.card.signature, handover.card.lost_slot) = (signature, lost_slot);
                transaction.put(&handover)?;
            }
        }
        Ok(())
    }

    /// The slot for a note from `origin`: the one that it was `given`, unless that means anything else here.
    /// Where two notes were given the same, neither keeps it. `taken` has what each note was given.
    fn seat(&self, transaction: &Transaction, given: Option<&Slot>, taken: &[Slot]) -> Result<Slot> {
        let mut waiting = self.store.waiting()?.cards;
        let Some(given) = given else { return self.store.free_slot_but(&waiting, None, taken) };
        let is_contested = |card: &&mut Card| card.source == Source::Web && card.slot == *given;
        let spare = self.store.free_slot_but(&waiting, None, taken)?;
        if let Some(card) = waiting.iter_mut().find(is_contested) {
            self.displace(transaction, card, spare.clone())?;
            card.slot = spare;
            return self.store.free_slot_but(&waiting, None, taken);
        }
        let last = self.store.last_holder(given).and_then(|id| self.store.read(&id).ok()?);
        let is_free = last.is_none_or(|it| it.card.source == Source::Web)
            && taken.iter().filter(|slot| *slot == given).count() < 2;
        self.store.free_slot_but(&waiting, is_free.then_some(given), taken)
    }

    /// The caller's repository, in web mode.
    fn origin(&self, caller: &Caller) -> Option<(Checkout, Origin)> {
        let checkout = self.settings.web.then(|| caller.project.checkout().ok())??;
        let origin = Origin::open(&checkout.root).ok()?;
        Some((checkout, origin))
    }
}

/// What a file says of itself; nothing if it cannot be read.
fn file(origin: &Origin, posted: &Posted) -> web::File {
    origin.read(posted).map(|text| web::parse(&text)).unwrap_or_default()
}

fn read(origin: &Origin, posted: &Posted) -> Result<(web::File, CleanNote)> {
    let file = web::parse(&origin.read(posted)?);
    let note = CleanNote::new(&file.body, file.title.as_deref())?;
    Ok((file, note))
}

/// A record with no findings: the note is audited when it loads.
fn record(Fetched { posted, file, note }: Fetched, slot: Slot, checkout: &Checkout, machine: String) -> Handover {
    let place = Place { folder: Default::default(), ..checkout.place(machine) };
    let card = Card {
        branch: posted.work_branch().map(|branch| text::line(branch, 100)),
        id: posted.id,
        slot,
        mode: file.mode,
        by_name_only: true,
        ..Card::new(note.title, place, Source::Web, file.created.unwrap_or(posted.committed_at))
    };
    Handover::new(card, note.body)
}
