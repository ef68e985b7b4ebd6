//! What moved in a checkout between a save and a load.

use std::collections::BTreeSet;

use crate::audit::evidence::{Answer, History, short};
use crate::audit::judge::{some_of, twin};
use crate::audit::snapshot::Snapshot;
use crate::audit::{Drift, DriftKind};
use crate::text::{self, count};

/// How many changed files are named one by one.
const MAX_FILES: usize = 12;

fn drift(kind: DriftKind, detail: &str) -> Drift {
    Drift { kind, detail: text::line(detail, 300) }
}

/// Whether another branch is checked out.
pub fn branch(snapshot: &Snapshot, git: &dyn History) -> Option<Drift> {
    let detail = match (&snapshot.branch, git.branch()) {
        (Some(then), Some(now)) if *then != now => format!("saved on {then}, now on {now}"),
        (Some(then), None) => format!("saved on {then}, now on a detached HEAD"),
        (None, Some(now)) if snapshot.head.is_some() => format!("saved on a detached HEAD, now on {now}"),
        _ => return None,
    };
    Some(drift(DriftKind::Branch, &detail))
}

/// Whether HEAD advanced, went back or was rewritten.
pub fn head(snapshot: &Snapshot, git: &dyn History) -> Option<Drift> {
    let (then, now) = (snapshot.head.as_deref()?, git.head()?);
    if now.starts_with(then) {
        return None;
    }
    let detail = how_head_moved(then, &now, snapshot, git)
        .unwrap_or_else(|reason| format!("HEAD moved from {} to {} ({reason})", short(then), short(&now)));
    Some(drift(DriftKind::Head, &detail))
}

fn how_head_moved(then: &str, now: &str, snapshot: &Snapshot, git: &dyn History) -> Answer<String> {
    let (old, new) = (short(then), short(now));
    let is_known = git.commit(then)?.is_some();
    if is_known && git.contains(now, then)? {
        let since = count(git.ahead(now, then)?, "commit");
        return Ok(format!("HEAD advanced by {since} since {old}: {}", some_of(git.log(now, Some(then)))));
    }
    if is_known && git.contains(then, now)? {
        return Ok(format!("HEAD is now {new}, {} behind {old}", count(git.ahead(then, now)?, "commit")));
    }
    Ok(match snapshot.commits.get(then).and_then(|subject| twin(subject, now, git)) {
        Some(twin) => format!("history was rewritten: {old} is now {twin}, and HEAD is {new}"),
        None if !is_known => format!("{old} is not in this clone (not fetched, or rewritten); HEAD is {new}"),
        None if snapshot.branch != git.branch() => format!("HEAD is now {new}, which does not contain {old}"),
        None => format!("history was rewritten: HEAD is now {new}, which does not contain {old}"),
    })
}

/// One drift for each named file that is `changed` or `gone`, and one for all that do not fit.
pub fn files(changed: &BTreeSet<String>, gone: &BTreeSet<String>) -> Vec<Drift> {
    let gone_first = gone.iter().map(|path| (path, "is gone"));
    let mut all = gone_first.chain(changed.difference(gone).map(|path| (path, "has changed")));
    let mut details: Vec<_> =
        all.by_ref().take(MAX_FILES).map(|(path, how)| format!("{path} {how} since the save")).collect();
    let rest = some_of(all.map(|(path, _)| path));
    details.extend((!rest.is_empty()).then(|| format!("also changed: {rest}")));
    details.iter().map(|detail| drift(DriftKind::File, detail)).collect()
}
