//! Which waiting handover a session gets without naming one, and why each other stays.

use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use crate::handover::{Card, Mode, SavedFrom, Source};

/// How far ahead of this machine's clock a save may be dated.
pub const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(5);

/// Whose a handover is, as seen from the starting session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    ThisWindow,
    OpenWindow,
    Nobody,
}

/// How near to the starting session a handover was saved, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Nearness {
    Checkout,
    Repository,
    Elsewhere,
}

/// A waiting handover, with what the rules need to know of the world.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub card: Card,
    pub holder: Holder,
    pub nearness: Nearness,
}

/// What may load at this moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A start or a `/clear`.
    Any,
    /// A compaction, or a first prompt whose start event never came.
    Own,
    /// A resumed session, or a client that may not deliver the text.
    Nothing,
}

/// The session that is starting.
#[derive(Clone, Copy, Debug)]
pub struct Start<'a> {
    pub reach: Reach,
    pub branch: Option<&'a str>,
    /// The launch folder, relative to the checkout's root.
    pub folder: &'a Path,
    pub headless: bool,
    pub max_age_days: f64,
    pub now: DateTime<Utc>,
}

/// The rule that loads a handover, or holds it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Own,
    NewestOnBranch,
    OnlyOne,
    /// The only one, whose own branch has work that this one lacks.
    Lent,
    LentBefore,
    Passphrase,
    OtherProject,
    Untrusted,
    Stale,
    Future,
    OpenWindow,
    OtherCheckout,
    Sibling,
    Attended,
    ByNameOnly,
    Beaten,
    OtherBranch,
    NotNow,
}

impl Reason {
    pub fn loads(self) -> bool {
        matches!(self, Reason::Own | Reason::NewestOnBranch | Reason::OnlyOne | Reason::Lent)
    }

    /// Whether a session that did not ask is told of the handover.
    pub fn is_offered(self) -> bool {
        !self.loads() && !matches!(self, Reason::Passphrase | Reason::OtherProject)
    }

    pub fn explain(self) -> &'static str {
        match self {
            Reason::Own => "this window's own",
            Reason::NewestOnBranch => "the newest on this branch",
            Reason::OnlyOne => "the only one in this checkout",
            Reason::Lent => "the only one in this checkout, lent from its branch",
            Reason::LentBefore => "waiting for its branch",
            Reason::Passphrase => "loads only by its pass-phrase",
            Reason::OtherProject => "from another project",
            Reason::Untrusted => "from the repository, so untrusted",
            Reason::Stale => "too old to load by itself",
            Reason::Future => "dated in the future",
            Reason::OpenWindow => "belongs to another open window",
            Reason::OtherCheckout => "from another checkout",
            Reason::Sibling => "from another sub-project",
            Reason::Attended => "not for a headless session",
            Reason::ByNameOnly => "loads only by name",
            Reason::Beaten => "a newer one came first",
            Reason::OtherBranch => "from another branch",
            Reason::NotNow => "waiting",
        }
    }
}

/// The reason for each candidate, in order. At most one loads.
pub fn decide(candidates: &[Candidate], start: &Start) -> Vec<Reason> {
    let mut reasons: Vec<_> = candidates.iter().map(|candidate| screen(candidate, start)).collect();
    let newest = |reasons: &[Reason], wanted| {
        let matching = (0..reasons.len()).filter(|&at| reasons[at] == wanted);
        matching.max_by_key(|&at| (fresh_from(&candidates[at].card), &candidates[at].card.id))
    };
    // Those that are held for someone else still mean that another is not the only one.
    let in_checkout = candidates.iter().zip(&reasons).filter(|(candidate, reason)| {
        let counts = reason.loads() || matches!(reason, Reason::OpenWindow | Reason::ByNameOnly | Reason::LentBefore);
        counts && candidate.nearness == Nearness::Checkout
    });
    let is_alone = in_checkout.count() == 1;
    let winner = match start.reach {
        Reach::Nothing => None,
        Reach::Own => newest(&reasons, Reason::Own),
        Reach::Any => newest(&reasons, Reason::Own)
            .or_else(|| newest(&reasons, Reason::NewestOnBranch))
            .or_else(|| newest(&reasons, Reason::OnlyOne).filter(|_| is_alone)),
    };
    let winning = winner.map(|at| reasons[at]);
    for (at, reason) in reasons.iter_mut().enumerate() {
        *reason = match *reason {
            kept if Some(at) == winner || !kept.loads() => kept,
            Reason::NewestOnBranch if winning == Some(Reason::NewestOnBranch) => Reason::Beaten,
            Reason::OnlyOne => Reason::OtherBranch,
            _ => Reason::NotNow,
        };
    }
    reasons
}

/// Whether it is too old to load by itself.
pub fn is_stale(card: &Card, max_age_days: f64, now: DateTime<Utc>) -> bool {
    !card.pinned && (now - fresh_from(card)).as_seconds_f64() > max_age_days * 86_400.0
}

fn fresh_from(card: &Card) -> DateTime<Utc> {
    card.restored_at.unwrap_or(card.saved_at)
}

/// What holds a candidate back whatever else is waiting, or else the rule that it competes under.
fn screen(Candidate { card, holder, nearness }: &Candidate, start: &Start) -> Reason {
    let age = start.now - fresh_from(card);
    let is_own = *holder == Holder::ThisWindow;
    if card.mode == Mode::Passphrase {
        Reason::Passphrase
    } else if !is_own && *nearness == Nearness::Elsewhere {
        Reason::OtherProject
    } else if card.source == Source::Web {
        Reason::Untrusted
    } else if is_stale(card, start.max_age_days, start.now) {
        Reason::Stale
    } else if -age > CLOCK_SLACK {
        Reason::Future
    } else if is_own {
        Reason::Own
    } else if *nearness == Nearness::Repository {
        Reason::OtherCheckout
    } else if !card.place.folder.starts_with(start.folder) && !start.folder.starts_with(&card.place.folder) {
        Reason::Sibling
    } else if start.headless && card.saved_from == SavedFrom::Attended {
        Reason::Attended
    } else if *holder == Holder::OpenWindow {
        Reason::OpenWindow
    } else if card.by_name_only {
        Reason::ByNameOnly
    } else if card.branch.as_deref() == start.branch {
        Reason::NewestOnBranch
    } else if card.lent_to.iter().any(|branch| branch.as_deref() == start.branch) {
        Reason::LentBefore
    } else {
        Reason::OnlyOne
    }
}

#[cfg(test)]
mod tests {
    use super::Reason::*;
    use super::*;

    /// Each candidate is a few words that set it apart from a closed window's on this branch. Later ones are newer.
    #[track_caller]
    fn check(session: &str, candidates: &[(&str, Reason)]) {
        let now = DateTime::UNIX_EPOCH + TimeDelta::hours(1);
        let build = |(minute, (words, _)): (usize, &(&str, Reason))| {
            let mut it = Candidate { card: Card::sample(), holder: Holder::Nobody, nearness: Nearness::Checkout };
            it.card.saved_at += TimeDelta::minutes(minute as i64);
            for word in words.split_whitespace() {
                match word {
                    "mine" => it.holder = Holder::ThisWindow,
                    "open" => it.holder = Holder::OpenWindow,
                    "worktree" => it.nearness = Nearness::Repository,
                    "elsewhere" => it.nearness = Nearness::Elsewhere,
                    "topic" => it.card.branch = Some("topic".into()),
                    "passphrase" => it.card.mode = Mode::Passphrase,
                    "old" => it.card.saved_at -= TimeDelta::days(7),
                    "future" => it.card.saved_at += TimeDelta::days(1),
                    "restored" => it.card.restored_at = Some(now),
                    "beaten" => it.card.by_name_only = true,
                    "terminal" => it.card.saved_from = SavedFrom::Terminal,
                    folder => it.card.place.folder = folder.into(),
                }
            }
            it
        };
        let reach = match session {
            "compact" => Reach::Own,
            "resume" => Reach::Nothing,
            _ => Reach::Any,
        };
        let headless = session == "headless";
        let start = Start { reach, branch: Some("main"), folder: Path::new("api"), headless, max_age_days: 7.0, now };
        let built: Vec<_> = candidates.iter().enumerate().map(build).collect();
        assert_eq!(decide(&built, &start), candidates.iter().map(|(_, reason)| *reason).collect::<Vec<_>>());
    }

    #[test]
    fn the_windows_own_comes_first_from_anywhere() {
        check("", &[("mine topic elsewhere", Own), ("", NotNow)]);
        check("compact", &[("mine", Own)]);
        check("compact", &[("", NotNow)]);
        check("resume", &[("mine", NotNow)]);
    }

    #[test]
    fn other_windows_and_checkouts_keep_theirs() {
        check("", &[("open", OpenWindow), ("worktree", OtherCheckout), ("elsewhere", OtherProject)]);
        check("", &[("", NewestOnBranch), ("open", OpenWindow)]);
    }

    #[test]
    fn the_newest_on_the_branch_beats_older_ones_for_good() {
        check("", &[("", Beaten), ("", NewestOnBranch), ("topic", OtherBranch)]);
        check("", &[("beaten", ByNameOnly)]);
    }

    #[test]
    fn a_lone_handover_loads_on_any_branch() {
        check("", &[("topic", OnlyOne), ("passphrase", Passphrase), ("old", Stale), ("web", Sibling)]);
        check("", &[("topic", OtherBranch), ("topic", OtherBranch)]);
        check("", &[("topic", OtherBranch), ("open", OpenWindow)]);
    }

    #[test]
    fn only_fresh_ones_load() {
        check("", &[("mine old", Stale), ("future", Future)]);
        check("", &[("old restored", NewestOnBranch)]);
    }

    #[test]
    fn sub_projects_and_headless_sessions_keep_apart() {
        check("", &[("api/v2", NewestOnBranch), ("web", Sibling)]);
        check("headless", &[("terminal", NewestOnBranch), ("", Attended)]);
    }
}
