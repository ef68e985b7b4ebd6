//! Web mode: a save is pushed to the project's `origin`, and what others pushed or committed waits here as untrusted.
//!
//! Such a handover gets a record with the source `web`, so that it has a pass-phrase and is loaded or dropped like any
//! other. While it waits, the record only reflects the repository, and goes when the file does.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::background::{self, ANSWER_TIME, Detached};
use super::save::CleanNote;
use super::{App, Caller};
use crate::handover::select::Nearness;
use crate::handover::slot::Slot;
use crate::handover::{Card, Handover, Id, Place, Source, web};
use crate::session::outcome::Published;
use crate::system::git::Checkout;
use crate::system::git::remote::{Origin, Posted};
use crate::text;

/// How many branches' handovers wait at a time.
const BRANCHES: usize = 3;
/// How long a save waits for its push, and a list or a load for its fetch.
const REQUEST_TIME: Duration = Duration::from_secs(8);

/// A file that has been read.
struct Found {
    posted: Posted,
    file: web::File,
    note: CleanNote,
}

impl App {
    /// Pushes a note that has just been saved. `None` with web mode off.
    pub(super) fn publish(&self, checkout: &Checkout, handover: &Handover) -> Option<Published> {
        let push = || {
            let text = web::render(handover, dirs::home_dir().as_deref());
            Origin::open(&checkout.root)?.push(handover.card.branch.as_deref(), &text, REQUEST_TIME)
        };
        self.settings.web.then(|| match push() {
            Ok((branch, unsigned)) => Published::Pushed { branch, unsigned },
            Err(error) => Published::Failed { reason: format!("{error:#}") },
        })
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
        match self.find(name) {
            Err(_) if self.settings.web => match self.refresh_web(caller, Some(name.trim())) {
                Ok(Some(id)) => self.read(&id),
                Ok(None) => self.find(name),
                Err(problem) => self.find(name).map_err(|missing| anyhow!("{problem:#}\n{missing:#}")),
            },
            found => found,
        }
    }

    /// Brings the store in line with the repository's handovers. Returns the id of the one on the branch `wanted`.
    pub(super) fn gather_web(&self, caller: &Caller, wanted: Option<&str>) -> Result<Option<Id>> {
        let Some((checkout, origin)) = self.origin(caller) else { return Ok(None) };
        let is_wanted = |posted: &Posted| wanted.is_some() && posted.branch.as_deref() == wanted;
        let (mut posted, branch) = (origin.posted(self.now), checkout.branch());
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
            if is_done(&posted.id) || (posted.branch.is_some() && branches == BRANCHES) {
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
                found.push(Found { posted, file, note });
            }
        }
        waiting.retain(|card| card.restored_at.is_none() && found.iter().all(|it| it.posted.id != card.id));
        if !found.is_empty() || !waiting.is_empty() {
            self.reflect(&checkout, &origin, found, &waiting)?;
        }
        Ok(named)
    }

    /// Gives each of `found` a record with its signature checked afresh, and deletes the records that are `gone`.
    fn reflect(&self, checkout: &Checkout, origin: &Origin, found: Vec<Found>, gone: &[Card]) -> Result<()> {
        let deadline = self.deadline();
        let signatures: Vec<_> = found.iter().map(|it| origin.signature(&it.posted, deadline)).collect();
        let transaction = self.begin()?;
        gone.iter().try_for_each(|card| transaction.withdraw(&card.id))?;
        for (found, signature) in found.into_iter().zip(signatures) {
            let checked = transaction.update(&found.posted.id, |it| it.card.signature.clone_from(&signature))?;
            if checked.is_none() && !self.store.is_erased(&found.posted.id) {
                // Its own pass-phrase, if that has never meant anything else here.
                let wanted = found.file.slot.as_ref().filter(|slot| self.store.last_holder(slot).is_none());
                let wanted = wanted.filter(|slot| Slot::all().any(|given| given == **slot));
                let slot = self.store.free_slot(&self.store.waiting()?.cards, wanted)?;
                let mut handover = record(found, slot, checkout, self.store.name_machine(&transaction)?);
                handover.card.signature = signature;
                transaction.put(&handover)?;
            }
        }
        Ok(())
    }

    /// The caller's repository, in web mode.
    fn origin(&self, caller: &Caller) -> Option<(Checkout, Origin)> {
        let checkout = self.settings.web.then(|| caller.project.checkout().ok())??;
        let origin = Origin::open(&checkout.root).ok()?;
        Some((checkout, origin))
    }
}

fn read(origin: &Origin, posted: &Posted) -> Result<(web::File, CleanNote)> {
    let file = web::parse(&origin.read(posted)?);
    let note = CleanNote::new(&file.body, file.title.as_deref())?;
    Ok((file, note))
}

/// A record with no findings: the note is audited when it loads.
fn record(Found { posted, file, note }: Found, slot: Slot, checkout: &Checkout, machine: String) -> Handover {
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
