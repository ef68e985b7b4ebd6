//! Claims that work is pushed or merged. A remote is known only by its remote-tracking refs.

use super::Ruling;
use super::history::{commits, first_containing};
use crate::audit::claim::Revision;
use crate::audit::evidence::{Absorbed, Answer, Commit, History, Ref, RefKind, TRUNKS, short};

/// A revision that was found.
struct Tip {
    name: String,
    id: String,
    /// The branch that a push of it would update.
    branch: Option<String>,
}

fn resolve(what: &Revision, git: &dyn History) -> Answer<Tip> {
    match what {
        Revision::Head => {
            let id = git.head().ok_or("the branch has no commit yet")?;
            Ok(Tip { name: git.branch().unwrap_or("HEAD".into()), id, branch: git.branch() })
        }
        Revision::Commit(id) => {
            let id = git.commit(id)?.ok_or("its commit was not found")?.id;
            Ok(Tip { name: short(&id).to_owned(), id, branch: None })
        }
        Revision::Branch(name) => {
            let found = git.refs().iter().find(|found| found.answers_to(name)).ok_or("its branch was not found")?;
            if found.kind == RefKind::Tag {
                return Err("a tag leaves no trace here of being pushed".into());
            }
            Ok(Tip { name: name.clone(), id: found.tip.clone(), branch: Some(name.clone()) })
        }
    }
}

/// The remote's copy of a branch: the one of its name, else its upstream.
fn counterpart<'a>(branch: &str, git: &'a dyn History) -> Option<&'a Ref> {
    let upstream = git.upstream(branch);
    let copies = git.refs().iter().filter(|found| found.kind == RefKind::Remote);
    let copies = copies.filter(|found| found.answers_to(branch) || Some(&found.name) == upstream.as_ref());
    copies.min_by_key(|found| (!found.answers_to(branch), Some(&found.name) != upstream.as_ref()))
}

pub fn pushed(what: &Revision, to: Option<&str>, said: bool, git: &dyn History) -> Answer<Ruling> {
    if git.remotes().is_empty() && git.refs().iter().all(|found| found.kind != RefKind::Remote) {
        return Ok(Ruling::of(!said, "the repository has no remote".into()));
    }
    let tip = resolve(what, git)?;
    let name = &tip.name;
    let branch = tip.branch.clone().or_else(|| git.branch());
    let own = branch.as_deref().and_then(|branch| counterpart(branch, git));
    let remote = || git.refs().iter().filter(|found| found.kind == RefKind::Remote);
    let named: Vec<_> = remote().filter(|found| to.is_some_and(|to| found.answers_to(to))).collect();
    let holder = match named.is_empty() {
        true => first_containing(own.into_iter().chain(remote()), &tip.id, git)?,
        false => first_containing(named.iter().copied(), &tip.id, git)?,
    };
    if let Some(holder) = holder {
        let is_its_own = !named.is_empty() || tip.branch.as_ref().is_none_or(|branch| holder.answers_to(branch));
        return Ok(match what {
            _ if is_its_own => Ruling::of(said, format!("{name} is on {}", holder.name)),
            Revision::Branch(_) if said && own.is_none() => {
                Ruling::Doubtful(format!("no remote has a branch {name}, though its commits are on {}", holder.name))
            }
            _ => Ruling::Holds(format!("the commits of {name} are on {}, under that name only", holder.name)),
        });
    }
    let target = to.filter(|to| !git.remotes().iter().any(|remote| remote == to)).map(str::to_owned).or(branch.clone());
    match named.first().copied().or(own) {
        _ if named.is_empty() && target.is_some_and(|target| !git.tracks(&target)) => {
            Err("this clone does not track that branch of its remote".into())
        }
        Some(copy) if tip.branch.is_some() => {
            let ahead = commits(git.ahead(&tip.id, &copy.tip)?);
            Ok(Ruling::of(!said, format!("{name} is {ahead} ahead of {}, as last fetched", copy.name)))
        }
        None if branch.is_some_and(|branch| git.upstream(&branch).is_some()) => {
            Err("its upstream branch is gone, as after a merge".into())
        }
        _ => Ok(Ruling::of(!said, format!("{name} is on no remote branch, as last fetched"))),
    }
}

pub fn ahead(what: &Revision, of: Option<&str>, said: usize, git: &dyn History) -> Answer<Ruling> {
    let tip = resolve(what, git)?;
    let others: Vec<_> = match of.filter(|of| !git.remotes().iter().any(|remote| remote == of)) {
        Some(of) => git.refs().iter().filter(|found| found.answers_to(of)).collect(),
        None => {
            let own = tip.branch.as_deref().and_then(|branch| counterpart(branch, git));
            let trunks = git.refs().iter().filter(|found| TRUNKS.iter().any(|trunk| found.answers_to(trunk)));
            own.into_iter().chain(trunks.filter(|found| own.is_none() && found.name != tip.name)).collect()
        }
    };
    let counts = others.iter().map(|other| Ok((git.ahead(&tip.id, &other.tip)?, &other.name)));
    let counts: Vec<_> = counts.collect::<Answer<_>>()?;
    let (count, other) = counts
        .into_iter()
        .min_by_key(|(count, _)| count.abs_diff(said))
        .ok_or("there is no branch to compare it with")?;
    let evidence = format!("{} is {} ahead of {other}", tip.name, commits(count));
    // A wrong count misleads less than a wrong yes or no.
    Ok(if (count == 0) == (said == 0) { Ruling::mild(count == said, evidence) } else { Ruling::Fails(evidence) })
}

pub fn merged(what: &Revision, into: Option<&str>, said: bool, git: &dyn History) -> Answer<Ruling> {
    let exists = |name: &str| git.refs().iter().any(|found| found.answers_to(name));
    let into = into
        .or_else(|| TRUNKS.into_iter().find(|trunk| exists(trunk)))
        .ok_or("it names no branch to be merged into")?;
    let targets: Vec<_> = git.refs().iter().filter(|found| found.answers_to(into)).collect();
    let first = targets.first().ok_or("the branch that it is merged into was not found")?;
    if let Revision::Branch(name) = what
        && !exists(name)
    {
        let is_it =
            |word: &str| word.strip_suffix(name.as_str()).is_some_and(|owner| owner.is_empty() || owner.ends_with('/'));
        let names_it =
            |commit: &Commit| commit.message.split(|c: char| !c.is_alphanumeric() && !"/-_.".contains(c)).any(is_it);
        let merge = git.log(&first.tip, None).into_iter().find(names_it);
        return match merge {
            Some(merge) => Ok(Ruling::mild(said, format!("{into} has {merge}"))),
            None if !said || git.remembers(name) || !git.tracks(name) => Err("its branch is gone".into()),
            None => Ok(Ruling::Doubtful(format!("no branch {name}, and no trace of it in {into}"))),
        };
    }
    let tip = resolve(what, git)?;
    let name = &tip.name;
    if name == into {
        return Err("it does not say which branch is merged".into());
    }
    if let Some(target) = first_containing(targets.iter().copied(), &tip.id, git)? {
        // A branch with no commits of its own is contained in its base without ever being merged.
        if !said && git.branch().as_ref() == Some(name) && target.tip == tip.id {
            return Err("the branch has no commits of its own".into());
        }
        return Ok(Ruling::of(said, format!("{name} is in {}", target.name)));
    }
    let mut perhaps = TRUNKS.iter().any(|trunk| name.ends_with(trunk));
    for target in &targets {
        match git.absorbed(&tip.id, &target.tip)? {
            Absorbed::As(commit) => {
                return Ok(Ruling::of(said, format!("squashed or rebased into {} as {commit}", target.name)));
            }
            Absorbed::Perhaps => perhaps = true,
            Absorbed::No => {}
        }
    }
    let evidence = format!("{name} has {} that {} lacks", commits(git.ahead(&tip.id, &first.tip)?), first.name);
    Ok(if perhaps { Ruling::mild(!said, evidence) } else { Ruling::of(!said, evidence) })
}
