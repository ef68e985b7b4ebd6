//! Claims that a commit or a branch exists, and where.

use super::Ruling;
use crate::audit::claims::{BranchState, Place};
use crate::audit::evidence::{Answer, Commit, Evidence, History, Ref, RefKind, short};
use crate::audit::paths;
use crate::audit::snapshot::fingerprint;

pub fn commit(id: &str, place: &Place, wording: &str, evidence: &Evidence) -> Answer<Ruling> {
    let git = evidence.history.clone()?;
    let Some(commit) = git.commit(id)? else {
        let subject = evidence.subjects.iter().find(|(known, _)| known.starts_with(id)).map(|(_, subject)| subject);
        return Ok(absent(id, subject, wording, git));
    };
    let head = git.head().unwrap_or_default();
    if let Place::On(branch) = place {
        let tips: Vec<_> = git.refs().iter().filter(|tip| tip.answers_to(branch)).collect();
        if let Some(tip) = first_containing(tips.iter().copied(), &commit.id, git)? {
            return Ok(Ruling::Holds(format!("{commit} is on {}", tip.name)));
        }
        if let Some(tip) = tips.first() {
            return Ok(match twin(&fingerprint(commit.subject().as_bytes()), &tip.tip, git) {
                Some(twin) => Ruling::Doubtful(format!("rewritten as {twin}")),
                None => Ruling::Fails(format!("{commit} is not on {}", tip.name)),
            });
        }
    }
    if head == commit.id {
        return Ok(Ruling::Holds(format!("HEAD is {commit}")));
    }
    if !head.is_empty() && git.contains(&head, &commit.id)? {
        return Ok(match place {
            Place::Head => {
                Ruling::Doubtful(format!("HEAD is {}, {} later", short(&head), commits(git.ahead(&head, &commit.id)?)))
            }
            _ => Ruling::Holds(format!("{commit} is on this branch")),
        });
    }
    Ok(match first_containing(git.refs(), &commit.id, git)? {
        Some(other) if *place == Place::Head => {
            Ruling::Fails(format!("HEAD is {}; {commit} is on {}", short(&head), other.name))
        }
        Some(other) => Ruling::Holds(format!("{commit} is on {}, not on this branch", other.name)),
        None => Ruling::Doubtful(match twin(&fingerprint(commit.subject().as_bytes()), &head, git) {
            Some(twin) => format!("rewritten as {twin}"),
            None => format!("{commit} is on no branch: it was rewritten or dropped"),
        }),
    })
}

pub fn commits(count: usize) -> String {
    crate::text::count(count, "commit")
}

/// Weighs an id that names no commit. `subject` is the fingerprint of the subject that it had at the save.
fn absent(id: &str, subject: Option<&String>, wording: &str, git: &dyn History) -> Ruling {
    let head = git.head().unwrap_or_default();
    if let Some(twin) = subject.and_then(|subject| twin(subject, &head, git)) {
        return Ruling::Doubtful(format!("rewritten as {twin}"));
    }
    let log = git.log(&head, None);
    let wording = wording.to_lowercase();
    let is_quoted = |subject: &str| subject.len() >= 12 && wording.contains(&subject.to_lowercase());
    if let Some(twin) = log.iter().find(|commit| commit.message.contains(id) || lines(commit).any(is_quoted)) {
        return Ruling::Doubtful(format!("no such commit; probably rewritten as {twin}"));
    }
    let slip = log.iter().find(|commit| paths::is_slip(short(id), short(&commit.id)));
    Ruling::Fails(match (slip, log.first()) {
        (Some(near), _) => format!("no such commit; the nearest is {near}"),
        (None, Some(head)) => format!("no such commit; HEAD is {head}"),
        (None, None) => "no such commit; the branch has none yet".into(),
    })
}

/// The lines of a message. A squash lists the subjects of the commits that it replaces.
fn lines(commit: &Commit) -> impl Iterator<Item = &str> {
    commit.message.lines().map(|line| line.trim_start_matches([' ', '*', '-'])).filter(|line| !line.is_empty())
}

/// The recent commit of `tip` that carries on the one whose subject has this fingerprint.
pub fn twin(subject: &str, tip: &str, git: &dyn History) -> Option<Commit> {
    git.log(tip, None).into_iter().find(|commit| lines(commit).any(|line| fingerprint(line.as_bytes()) == subject))
}

pub fn first_containing<'a>(
    refs: impl IntoIterator<Item = &'a Ref>,
    id: &str,
    git: &dyn History,
) -> Answer<Option<&'a Ref>> {
    for candidate in refs {
        if git.contains(&candidate.tip, id)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

pub fn branch(name: &str, state: BranchState, git: &dyn History) -> Answer<Ruling> {
    let current = git.branch();
    if current.as_deref() == Some(name) {
        return Ok(Ruling::of(state != BranchState::Absent, "it is the current branch".into()));
    }
    let now = current.as_ref().map_or("HEAD is detached".into(), |branch| format!("the current branch is {branch}"));
    let Some(found) = git.refs().iter().find(|candidate| candidate.answers_to(name)) else {
        let is_near =
            |other: &&Ref| paths::is_slip(name, &other.name) || paths::basename(&other.name) == paths::basename(name);
        return Ok(match git.refs().iter().find(is_near) {
            _ if state == BranchState::Absent => Ruling::Holds("no such branch".into()),
            _ if state == BranchState::Current => Ruling::Fails(format!("no such branch; {now}")),
            _ if git.remembers(name) => Ruling::Doubtful("it existed, but is gone".into()),
            _ if !git.tracks(name) => Ruling::Unseen("not in this clone, which fetches only some branches".into()),
            Some(near) => Ruling::Fails(format!("no such branch; the nearest is {}", near.name)),
            None => Ruling::Fails(format!("no such branch; {now}")),
        });
    };
    let exists = format!("{} is at {}", found.name, short(&found.tip));
    Ok(match state {
        BranchState::Exists => Ruling::Holds(exists),
        BranchState::Absent if found.kind == RefKind::Local => Ruling::Fails(exists),
        BranchState::Absent => Ruling::Unseen(format!("no local branch, but {exists}")),
        BranchState::Current if git.is_checked_out_elsewhere(name) => {
            Ruling::Doubtful(format!("another worktree has it; here {now}"))
        }
        BranchState::Current if current.is_none() || found.kind != RefKind::Local && found.name == name => {
            Ruling::Doubtful(now)
        }
        BranchState::Current => Ruling::Fails(now),
        BranchState::Home => Ruling::Doubtful(now),
    })
}
