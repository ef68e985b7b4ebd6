//! What a new session in a checkout would do with each handover, and why.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::{App, Caller};
use crate::frontend::setup::Host;
use crate::handover::select::{Nearness, Reach, Reason};
use crate::handover::slot::Slot;
use crate::handover::{Card, Id, Status};
use crate::render;
use crate::system::git::Checkout;

/// How many of the repository's archived handovers are shown.
const ARCHIVED: usize = 3;

/// A handover, and the rule that loads or holds it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Fate {
    pub id: Id,
    pub slot: Slot,
    pub title: String,
    pub status: Status,
    pub loads: bool,
    pub reason: String,
    /// How to load one that does not load by itself.
    pub fix: Option<String>,
}

impl Fate {
    fn new(Card { id, slot, title, status, .. }: Card, reason: String, fix: Option<String>) -> Fate {
        Fate { id, slot, title, status, loads: fix.is_none(), reason, fix }
    }
}

/// This repository's waiting handovers, then the latest that have left, since the one that the user misses has often
/// gone to another session, then those of other projects.
pub fn fates(host: &Host, app: &App, caller: &Caller, checkout: &Checkout) -> Result<Vec<Fate>> {
    let machine = app.store.machine();
    let is_near = |card: &Card| checkout.nearness(&card.place, &machine) != Nearness::Elsewhere;
    let mut weighed = app.weigh(app.store.waiting()?.cards, caller, Some(checkout), Reach::Any);
    weighed.sort_by_key(|(_, reason)| !reason.loads());
    let (near, far): (Vec<_>, Vec<_>) = weighed.into_iter().partition(|(card, _)| is_near(card));

    let catalog = app.store.catalog()?;
    let archive =
        catalog.archived().filter(|entry| entry.status != Some(Status::Replaced) && checkout.may_be_near(entry));
    let left = archive.filter_map(|entry| app.store.card(entry).ok()?).filter(is_near).take(ARCHIVED).map(|card| {
        let reason = format!(
            "already {} (saved {})",
            if card.done_at.is_some() { "done".into() } else { card.status.to_string() },
            render::ago(card.saved_at, app.now)
        );
        let fix = format!("clear-resume restore {}", card.id);
        Fate::new(card, reason, Some(fix))
    });
    let explain = |(card, reason)| waiting(card, reason, host, app);
    Ok(near.into_iter().map(explain).chain(left).chain(far.into_iter().map(explain)).collect())
}

fn waiting(card: Card, reason: Reason, host: &Host, app: &App) -> Fate {
    let fact = match reason {
        Reason::Stale => {
            let age = render::ago(card.restored_at.unwrap_or(card.saved_at), app.now);
            Some(format!("{age}; max_age_days is {}", app.settings.max_age_days))
        }
        Reason::Future => Some(card.saved_at.to_string()),
        Reason::OtherBranch => Some(card.branch.clone().unwrap_or("saved on none".into())),
        Reason::OtherProject | Reason::OtherCheckout => Some(host.show(&card.place.root)),
        Reason::Sibling => Some(card.place.folder.display().to_string()),
        Reason::OpenWindow => card.owner.as_ref().map(|owner| format!("process {}", owner.window.pid)),
        _ => None,
    };
    let fix = match reason {
        _ if reason.loads() => None,
        Reason::OpenWindow => Some(format!("/clear in that window, or say \"continue {}\"", card.slot)),
        _ => Some(format!("say \"continue {}\"", card.slot)),
    };
    let fact = fact.map(|fact| format!(" ({fact})")).unwrap_or_default();
    Fate::new(card, format!("{}{fact}", reason.explain()), fix)
}
