//! Loading: pick or find a handover, audit it afresh, and archive it once it has been delivered.

use std::cell::LazyCell;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{App, Caller, Pace, later, optional};
use crate::app::check::{self, Scene};
use crate::audit::check::Claims;
use crate::audit::verdict;
use crate::handover::entry::IndexEntry;
use crate::handover::passphrase::LAST;
use crate::handover::select::{Nearness, Reach, Reason};
use crate::handover::{Card, Handover, Id, Owner, Source};
use crate::memory::later::Later;
use crate::render;
use crate::session::Loan;
use crate::session::outcome::{Loaded, News, Reminder};
use crate::system::git::{Checkout, Repo, WholeStatus};
use crate::system::store::{DeliveryNotice, LoadTurn, Transaction};
use crate::system::window;

/// What a session gets without naming a handover.
#[derive(Debug, Default)]
pub struct Pick {
    pub loaded: Option<Loaded>,
    /// What else is waiting for this repository.
    pub offered: Vec<(Card, Reason)>,
    /// Present at a start with sync or web mode on.
    pub news: Option<News>,
    /// The session that was cut off with unsaved work, if the user is to be offered its rescue.
    pub cut_off: Option<String>,
    /// Only if nothing loads.
    pub reminder: Option<Reminder>,
}

/// The duty to archive a handover, once its text has been written to the reader and not before.
#[derive(Debug)]
#[must_use]
pub struct Receipt {
    pub id: Id,
    pub session: Option<String>,
    /// Present if it was only lent, and so stays waiting.
    loan: Option<Loan>,
    begins: bool,
    _notice: Option<DeliveryNotice>,
}

impl Receipt {
    pub fn new(loaded: &Loaded, caller: &Caller) -> Receipt {
        Receipt::of(&loaded.handover.card.id, caller.session_id.as_deref(), loaded.loan.clone())
    }

    pub(super) fn of(id: &Id, session: Option<&str>, loan: Option<Loan>) -> Receipt {
        Receipt { id: id.clone(), session: session.map(Into::into), loan, begins: false, _notice: None }
    }

    /// For a load that answers the session's first message, and so uses that up.
    pub(super) fn beginning(self) -> Receipt {
        Receipt { begins: true, ..self }
    }

    /// Ends `turn`. Others now wait a moment for the load to be confirmed or given up.
    pub fn holding(self, turn: Option<LoadTurn>) -> Receipt {
        Receipt { _notice: turn.map(LoadTurn::deliver), ..self }
    }
}

impl App {
    /// Held from before a load until its text is ready, so that of two readers at once the second is told of the first.
    pub fn turn_to_load(&self) -> Option<LoadTurn> {
        self.store.turn_to_load(Duration::from_secs(if self.pace == Pace::Hook { 1 } else { 5 }))
    }

    /// The handover with this name, or without one the handover that the rules pick. With `peek`, nothing is written.
    pub fn load(&self, caller: &Caller, name: Option<&str>, peek: bool) -> Result<Option<Loaded>> {
        let handover = match name {
            Some(name) if name.trim().eq_ignore_ascii_case(LAST) => self.rescue(caller, None, peek)?.handover,
            Some(name) => self.find_anywhere(caller, name)?,
            None => {
                self.store.settle();
                // A caller that asks in the wrong folder is told so, even when nothing is waiting.
                caller.project.checkout()?;
                return Ok(self.pick(caller, Reach::Any, peek)?.loaded);
            }
        };
        Ok(Some(self.open(handover, caller.project.checkout_if_any()?.as_ref(), peek)))
    }

    /// Applies the selection rules, and unless peeking makes the winner the caller's.
    pub(super) fn pick(&self, caller: &Caller, reach: Reach, peek: bool) -> Result<Pick> {
        // The window's own loads even if its folder is gone, as a worktree is once its branch has been merged.
        let checkout = LazyCell::new(|| optional(caller.project.checkout()));
        let is_own = IndexEntry::of_session(caller.window.as_ref(), None);
        let may_matter =
            |entry: &IndexEntry| is_own(entry) || checkout.as_ref().is_some_and(|it| it.may_be_near(entry));
        let waiting = self.store.waiting_where(may_matter)?;
        waiting.problems.iter().for_each(|problem| tracing::warn!("{problem}"));
        if waiting.cards.is_empty() {
            return Ok(Pick::default());
        }
        let mut weighed = self.weigh(waiting.cards, caller, checkout.as_ref(), reach);
        if !peek && weighed.iter().any(|(_, reason)| matches!(reason, Reason::NewestOnBranch | Reason::OnlyOne)) {
            // Another window may be starting too, so decide again under the lock.
            let transaction = self.begin()?;
            weighed = self.weigh(self.store.waiting_where(may_matter)?.cards, caller, checkout.as_ref(), reach);
            self.claim(&transaction, caller, &weighed)?;
        }
        let winner = weighed.iter().find(|(_, reason)| reason.loads());
        let handover = winner.map(|(card, _)| self.read(&card.id)).transpose()?;
        let loan = winner.filter(|(_, reason)| *reason == Reason::Lent).map(|(card, _)| Loan {
            id: card.id.clone(),
            branch: checkout.as_ref().and_then(Checkout::branch),
            has_arrived: false,
        });
        weighed.retain(|(_, reason)| reason.is_offered());
        let loaded = handover.map(|handover| Loaded { loan, ..self.open(handover, checkout.as_ref(), peek) });
        Ok(Pick { loaded, offered: weighed, ..Pick::default() })
    }

    /// Makes the winner the caller's. With no window this process holds it, so that a kill frees it again.
    fn claim(&self, transaction: &Transaction, caller: &Caller, weighed: &[(Card, Reason)]) -> Result<()> {
        let window = caller.window.clone().or_else(|| window::find(std::process::id()));
        let machine = self.store.name_machine(transaction)?;
        for (card, _) in weighed.iter().filter(|(_, reason)| *reason == Reason::Beaten) {
            optional(transaction.update(&card.id, |handover| handover.card.by_name_only = true));
        }
        if let Some((card, _)) = weighed.iter().find(|(_, reason)| reason.loads() && *reason != Reason::Lent) {
            transaction
                .update(&card.id, |handover| handover.card.owner = window.map(|window| Owner { machine, window }))?;
        }
        Ok(())
    }

    /// Audits a handover afresh for a reader in `here`, and unless peeking writes its readable copy.
    pub(super) fn open(&self, mut handover: Handover, here: Option<&Checkout>, peek: bool) -> Loaded {
        handover.chain.omit(&self.store.retired());
        let Handover { card, body, .. } = &handover;
        let machine = self.store.machine();
        let nearness = here.map(|here| here.nearness(&card.place, &machine));
        let is_gone = !card.place.root.is_dir();
        let root = match here.zip(nearness) {
            Some((here, Nearness::Checkout)) => &here.root,
            Some((here, Nearness::Repository)) if is_gone || card.source == Source::Web => &here.root,
            _ => &card.place.root,
        };
        let folder = root.join(&card.place.folder);
        let status = &WholeStatus::new(root, self.deadline());
        let repo = &match here.filter(|here| here.root == *root) {
            Some(here) => here.repo(status.deadline),
            None => Repo::open(root, status.deadline),
        };
        let scene = Scene { status, repo, folder: &folder, runs: &&handover.runs };
        let later = later::after_save(card).map(|activity| Later::of(&activity, root)).unwrap_or_default();
        let read = self.store.reading(&handover).unwrap_or_else(|| Claims::of(body));
        let (mut claims, mut drift) = check::at_load(&handover, read, scene);
        drift.extend(self.work_drift(&handover, root, repo.as_ref().ok(), here, &mut claims));
        let mut audit = verdict::conclude(body, claims, handover.gate, &handover.reviews);
        audit.verdict = card.overdue(audit.verdict, self.now);
        let mut loaded = Loaded { handover, audit, drift, later, loan: None, copy: None };
        if !peek {
            let markdown = render::load::copy(&loaded, self.now);
            loaded.copy = optional(self.store.write_copy(&loaded.handover.card, &markdown));
        }
        loaded
    }

    /// Archives a delivered handover, and makes it the parent of its reader's next save. A lent one keeps waiting.
    pub fn confirm(&self, transaction: Result<Transaction>, receipt: Receipt) -> Result<()> {
        let archive = |Handover { card, .. }: &mut Handover| match &receipt.loan {
            Some(Loan { branch, .. }) if !card.lent_to.contains(branch) => card.lent_to.push(branch.clone()),
            Some(_) => {}
            None => card.status = card.status.after_load(),
        };
        let archived = transaction.and_then(|transaction| transaction.update(&receipt.id, archive));
        if let Some(session) = &receipt.session {
            optional(self.store.update_session(session, |session| {
                session.has_begun |= receipt.begins;
                session.loan = receipt.loan.clone().map(|loan| Loan { has_arrived: true, ..loan });
                if session.loan.is_some() {
                    return;
                }
                // One that the session got at its start is still archived when the prompt has been answered.
                session.held.take_if(|held| held.id == receipt.id);
                session.loaded = Some(receipt.id.clone());
            }));
        }
        archived.with_context(|| format!("handover {} was delivered, but is still waiting", receipt.id))?;
        optional(self.store.prune());
        Ok(())
    }
}
