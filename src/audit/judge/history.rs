//! Claims that a commit, a branch or a tag exists, and where.

use super::{Ruling, pins};
use crate::audit::Kind;
use crate::audit::claim::{BranchState, Claim, Stance, Title, Whereabouts};
use crate::audit::evidence::{Answer, Commit, Evidence, Files, History, Ref, RefKind, short};
use crate::audit::likeness;
use crate::audit::paths;
use crate::audit::snapshot::fingerprint;
use crate::audit::source::Occurrence;
use crate::text;

/// How evidence starts where an id names no commit.
pub const NO_COMMIT: &str = "no such commit";
/// How evidence starts where a commit was rebased or squashed.
pub const REWRITTEN: &str = "rewritten as";

pub fn commit(id: &str, place: &Whereabouts, title: &Title, evidence: &Evidence) -> Answer<Ruling> {
    let git = evidence.history.clone()?;
    if let Whereabouts::Repository(path) = place
        && let Some(commit) = evidence.files.commit_beside(path, id)
    {
        return Ok(Ruling::Holds(format!("{commit} is in {path}")));
    }
    let Some(commit) = git.commit(id)? else {
        let subject = evidence.subjects.iter().find(|(known, _)| known.starts_with(id)).map(|(_, subject)| subject);
        let modules = evidence.files.text(".gitmodules").unwrap_or_default();
        let mut modules = modules.lines().filter_map(|line| line.trim().strip_prefix("path = "));
        return Ok(
            match (
                absent(id, subject, &title.text, git, evidence.files),
                modules.find(|it| !evidence.files.has(&format!("{it}/.git"))),
            ) {
                (Ruling::Fails(found), Some(module)) => {
                    Ruling::Doubtful(format!("{found}; the submodule {module} is not checked out"))
                }
                (ruling, _) => ruling,
            },
        );
    };
    if let Some(ruling) = super::titles::misquoted(&commit, title, git) {
        return Ok(ruling);
    }
    let head = git.head().unwrap_or_default();
    if let Whereabouts::On(branch) = place {
        let tips: Vec<_> = git.refs().iter().filter(|tip| tip.answers_to(branch)).collect();
        if let Some(tip) = first_containing(tips.iter().copied(), &commit.id, git)? {
            return Ok(Ruling::Holds(format!("{commit} is on {}", tip.name)));
        }
        if let Some(tip) = tips.first() {
            return Ok(match twin(&fingerprint(commit.subject().as_bytes()), &tip.tip, git) {
                Some(twin) => Ruling::Doubtful(format!("{REWRITTEN} {twin}")),
                None => Ruling::Fails(format!("{commit} is not on {}", tip.name)),
            });
        }
    }
    if head == commit.id {
        return Ok(Ruling::Holds(format!("HEAD is {commit}")));
    }
    if !head.is_empty() && git.contains(&head, &commit.id)? {
        return Ok(match place {
            Whereabouts::Head if adds_only_the_note(&head, &commit.id, evidence)? => {
                Ruling::Holds(format!("{commit} is the last before the note's own"))
            }
            Whereabouts::Head => {
                Ruling::Doubtful(format!("HEAD is {}, {} later", short(&head), commits(git.ahead(&head, &commit.id)?)))
            }
            _ => Ruling::Holds(format!("{commit} is on this branch")),
        });
    }
    Ok(match first_containing(git.refs(), &commit.id, git)? {
        Some(other) if *place == Whereabouts::Head => {
            Ruling::Fails(format!("HEAD is {}; {commit} is on {}", short(&head), other.name))
        }
        Some(other) => Ruling::Holds(format!("{commit} is on {}, not on this branch", other.name)),
        None => Ruling::Doubtful(match twin(&fingerprint(commit.subject().as_bytes()), &head, git) {
            Some(twin) => format!("{REWRITTEN} {twin}"),
            None => format!("{commit} is on no branch: it was rewritten or dropped"),
        }),
    })
}

/// A note cannot name the commit that adds it.
fn adds_only_the_note(head: &str, id: &str, evidence: &Evidence) -> Answer<bool> {
    let git = evidence.history.clone()?;
    Ok(git.ahead(head, id)? == 1 && git.touched(head, None)?.iter().any(|path| evidence.files.is_the_note(path)))
}

pub fn tag(name: &str, claim: &Claim, evidence: &Evidence) -> Answer<Ruling> {
    let (git, version) = (evidence.history.clone()?, name.trim_start_matches('v'));
    let tags: Vec<_> = git.refs().iter().filter(|found| found.kind == RefKind::Tag).map(|found| &found.name).collect();
    let is_it = |tag: &&&String| {
        tag.strip_suffix(version).is_some_and(|rest| !rest.ends_with(|c: char| c.is_numeric() || c == '.'))
    };
    if let Some(tag) = tags.iter().find(is_it) {
        return Ok(Ruling::Holds(format!("there is a tag {tag}")));
    }
    let order = |tag: &str| {
        likeness::parts(tag).iter().map(|part| part.trim_start_matches('v').parse().unwrap_or(0)).collect::<Vec<u64>>()
    };
    let last = tags.iter().max_by_key(|tag| order(tag));
    let is_known = || {
        evidence.files.manifests().iter().any(|it| it.version == version)
            || git.log(&git.head().unwrap_or_default(), None).iter().any(|it| it.message.contains(version))
    };
    let is_traceless = || {
        evidence.files.search(version).is_ok_and(|it| {
            it.files.is_empty() && it.trace.is_none_or(|it| matches!(it.0, Occurrence::Alike | Occurrence::Locked))
        })
    };
    let own = evidence.files.manifests().iter().find(|it| !it.version.is_empty() && !it.path.contains('/'));
    if let Some(own) =
        own.filter(|_| claim.rule == "own-version" && claim.softened_by.is_empty() && version.matches('.').count() > 1)
        && !pins::own_versions(evidence.files).any(|(_, own)| own == version)
        && !evidence.files.manifests().iter().any(|it| it.version == version)
        && evidence.files.search(version)?.files.is_empty()
    {
        return Ok(Ruling::Doubtful(format!("{} has {}", own.path, own.version)));
    }
    if claim.stance <= Stance::Presumed {
        if !is_traceless() || is_known() {
            return Ok(Ruling::NoClaim);
        }
        // A version that is only named may be another product's, unless one of the project's starts alike.
        let tagged = tags.iter().map(|tag| ("the tags have".to_owned(), (*tag).clone()));
        let own = tagged.chain(pins::own_versions(evidence.files).map(|(path, own)| (format!("{path} has"), own)));
        let kin = own.filter(|(_, own)| is_akin(&order(own), &order(version))).max_by_key(|(_, own)| order(own));
        let kin = kin.filter(|(_, own)| claim.softened_by.is_empty() || !is_next(&order(own), &order(version)));
        return Ok(kin.map_or(Ruling::NoClaim, |(has, own)| {
            Ruling::Doubtful(format!("no tag, commit or file has that version; {has} {own}"))
        }));
    }
    Ok(match last {
        Some(last) if !is_known() => Ruling::Doubtful(format!("no such tag; the last is {last}")),
        None if let Some(own) = evidence
            .files
            .manifests()
            .iter()
            .filter(|it| !it.version.is_empty() && !it.path.contains('/'))
            .max_by_key(|it| order(&it.version))
            && version.matches('.').count() > 1
            && order(&own.version) < order(version)
            && !is_known()
            && !pins::own_versions(evidence.files).any(|(_, own)| own == version) =>
        {
            Ruling::Doubtful(format!("no such tag; {} has {}", own.path, own.version))
        }
        None if !is_known() && version.matches('.').count() > 1 && is_traceless() => {
            Ruling::Doubtful("no tag, commit or file has that version".into())
        }
        _ => Ruling::Unseen("this clone has no such tag".into()),
    })
}

/// Whether two versions are close enough to be one product's.
fn is_akin(one: &[u64], other: &[u64]) -> bool {
    one.first() == other.first() && one.get(1).zip(other.get(1)).is_none_or(|(one, other)| one.abs_diff(*other) < 3)
}

/// Whether a version is one step after another, as a plan's is.
fn is_next(last: &[u64], version: &[u64]) -> bool {
    let mut steps = last.iter().zip(version).skip_while(|(last, number)| last == number);
    steps.next().is_some_and(|(last, number)| *number == last + 1) && steps.all(|(_, number)| *number == 0)
}

pub fn commits(count: usize) -> String {
    text::count(count, "commit")
}

/// Weighs an id that names no commit. `subject` is the fingerprint of the subject that it had at the save.
fn absent(id: &str, subject: Option<&String>, wording: &str, git: &dyn History, files: &dyn Files) -> Ruling {
    let head = git.head().unwrap_or_default();
    if let Some(twin) = subject.and_then(|subject| twin(subject, &head, git)) {
        return Ruling::Doubtful(format!("{REWRITTEN} {twin}"));
    }
    if !files.may_compare(Kind::Commit) {
        return Ruling::Fails(NO_COMMIT.into());
    }
    let log = git.log(&head, None);
    let wording = wording.to_lowercase();
    let is_quoted = |subject: &str| subject.len() >= 12 && wording.contains(&subject.to_lowercase());
    if let Some(twin) = log.iter().find(|commit| commit.message.contains(id) || lines(commit).any(is_quoted)) {
        return Ruling::Doubtful(format!("{NO_COMMIT}; probably rewritten as {twin}"));
    }
    let slip = log.iter().find(|commit| likeness::is_slip(short(id), short(&commit.id)));
    Ruling::Fails(match (slip, log.first()) {
        (Some(near), _) => format!("{NO_COMMIT}; the nearest is {near}"),
        (None, Some(head)) => format!("{NO_COMMIT}; HEAD is {head}"),
        (None, None) => format!("{NO_COMMIT}; the branch has none yet"),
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

pub fn branch(name: &str, state: BranchState, evidence: &Evidence) -> Answer<Ruling> {
    let git = evidence.history.clone()?;
    let current = git.branch();
    if current.as_deref() == Some(name) {
        return Ok(Ruling::of(state != BranchState::Absent, "it is the current branch".into()));
    }
    let now = current.as_ref().map_or("HEAD is detached".into(), |branch| format!("the current branch is {branch}"));
    let Some(found) = git.refs().iter().find(|candidate| candidate.answers_to(name)) else {
        let is_near = |other: &&Ref| {
            likeness::is_slip(name, &other.name) || paths::basename(&other.name) == paths::basename(name)
        };
        return Ok(match git.refs().iter().find(is_near) {
            _ if state == BranchState::Absent => Ruling::Holds("no such branch".into()),
            _ if state == BranchState::Current => Ruling::Fails(format!("no such branch; {now}")),
            _ if evidence.files.locate(name).is_ok_and(|it| !it.paths.is_empty()) => Ruling::NoClaim,
            _ if git.remembers(name) => Ruling::Unseen("it existed, but is gone".into()),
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
        // Jujutsu leaves HEAD detached, at or after the bookmark that the work is on.
        BranchState::Current | BranchState::Labelled if current.is_none() && evidence.files.has(".jj") => {
            match git.contains(&git.head().unwrap_or_default(), &found.tip)? {
                true => Ruling::Holds(format!("{exists}, which the working copy builds on")),
                false => Ruling::Unseen(exists),
            }
        }
        BranchState::Current
            if evidence.files.is_note_committed() && git.contains(&git.head().unwrap_or_default(), &found.tip)? =>
        {
            Ruling::Unseen(format!("{now}, which has merged it; the note was committed, perhaps there"))
        }
        BranchState::Current if git.is_checked_out_elsewhere(name) => {
            Ruling::Doubtful(format!("another worktree has it; here {now}"))
        }
        BranchState::Current if current.is_none() || found.kind != RefKind::Local && found.name == name => {
            Ruling::Doubtful(now)
        }
        BranchState::Current => Ruling::Fails(now),
        BranchState::Labelled => Ruling::Unseen(format!("{exists}; {now}")),
    })
}
