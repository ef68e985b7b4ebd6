//! What `doctor` says about sync. It goes by the record of past syncs, and does not touch the network.

use super::report::Row;
use crate::app::App;
use crate::config::{Shown, SyncMode};
use crate::render::ago;
use crate::text;

const SUBJECT: &str = "sync";

/// Sync is on by default only once there is a remote.
pub fn in_effect(app: &App, setting: Shown) -> Shown {
    let is_idle = setting.name == SUBJECT && setting.source == "default" && matches!(app.remote(), Ok(None));
    if is_idle {
        Shown { value: false.to_string(), source: "default until `sync init`".into(), ..setting }
    } else {
        setting
    }
}

pub fn checks(app: &App, mode: SyncMode) -> Vec<Row> {
    let remote = match app.remote() {
        Ok(Some(remote)) => remote,
        Ok(None) => return vec![Row::ok(SUBJECT, "not set up, so nothing is synced")],
        Err(error) => return vec![Row::problem(SUBJECT, format!("{error:#}"), "clear-resume sync init URL")],
    };
    let state = app.store.sync_state();
    let last = state.synced_at.map_or("never synced".into(), |at| format!("last synced {}", ago(at, app.now)));
    let unsent = text::count(app.store.marks().map_or(0, |marks| marks.len()), "change");
    let standing = format!("{remote}: {last}, {unsent} to send");
    let mut items = vec![match state.stuck(app.now) {
        Some(stuck) => {
            let detail = format!("{standing}; stuck, first failed {}", ago(stuck.since, app.now));
            let fix = "make sure that git can fetch and push there with no prompt, then run clear-resume sync";
            Row::problem(SUBJECT, detail, fix).listing(stuck.reason)
        }
        None if mode == SyncMode::Manual => Row::note(SUBJECT, format!("{standing}; by hand")).fix("clear-resume sync"),
        None if mode == SyncMode::Off => Row::note(SUBJECT, format!("{standing}; off, so new saves are never sent"))
            .fix("to send them by hand, set sync to \"manual\""),
        None => Row::ok(SUBJECT, standing),
    }];
    match app.store.excluded_projects() {
        Ok(places) => {
            items.extend(places.iter().map(|it| Row::ok(SUBJECT, format!("{} is excluded", it.root.display()))))
        }
        Err(error) => items.push(Row::problem(SUBJECT, format!("{error:#}"), "until then, no new save is sent")),
    }
    items.extend(state.skipped.iter().map(|(id, why)| {
        let fix = format!("upgrade if it is from a newer release; else clear-resume drop --forever {id}");
        Row::warning(SUBJECT, format!("{id} is skipped: {why}"), fix)
    }));
    items
}
