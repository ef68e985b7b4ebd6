//! A project's `origin` as web mode uses it: one branch for each handover, with one commit that holds one file.
//!
//! It adds objects and remote-tracking refs to the user's repository. Their branches, index and files are not touched.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use git2::build::TreeUpdateBuilder;
use git2::{FileMode, ObjectType, Oid, Repository};

use super::{FETCH, PUSH, command, run};
use crate::handover::{Id, Signature, web};
use crate::text;

/// Each names both a prefix of branches and the file's folder: ours, then the Node plugin's later name.
const NAMES: [&str; 2] = ["clear-resume", "cornerman"];
const TRACKING: &str = "refs/remotes/origin/";
/// A handover that is set aside gets a `+` and this much of its commit's id after its branch.
const ASIDE_DIGITS: usize = 8;
const SIGNING_TIME: Duration = Duration::from_secs(5);

pub struct Origin {
    git: Repository,
    root: PathBuf,
}

/// A handover file in the repository.
pub struct Posted {
    /// The same for as long as this branch of this clone holds this text.
    pub id: Id,
    /// Its branch on `origin`; `None` for a file that is committed in HEAD.
    pub branch: Option<String>,
    pub committed_at: DateTime<Utc>,
    commit: Oid,
    blob: Oid,
    mode: i32,
}

impl Posted {
    /// The branch whose work it describes.
    pub fn work_branch(&self) -> Option<&str> {
        Some(home_of(self.branch.as_ref()?).split_once('/')?.1)
    }

    /// Whether a later handover of its branch has taken its place.
    pub fn is_set_aside(&self) -> bool {
        self.branch.as_ref().is_some_and(|branch| home_of(branch) != branch)
    }
}

/// The branch that a handover was first pushed to.
fn home_of(branch: &str) -> &str {
    let is_commit = |name: &str| name.len() == ASIDE_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    branch.rsplit_once('+').filter(|(_, suffix)| is_commit(suffix)).map_or(branch, |(home, _)| home)
}

impl Origin {
    pub fn open(root: &Path) -> Result<Origin> {
        let git = Repository::open(root).ok().context("the project is not a git repository that can be opened")?;
        Ok(Origin { git, root: root.to_owned() })
    }

    pub fn exists(&self) -> bool {
        self.git.config().is_ok_and(|config| config.get_string("remote.origin.url").is_ok())
    }

    /// Makes `text` the handover of `branch`. The one that was there gets a branch of its own, unless it `is_read`.
    ///
    /// Returns the branch on `origin`, and why the commit could not be signed.
    pub fn push(
        &self,
        branch: Option<&str>,
        text: &str,
        is_read: impl Fn(&Posted) -> bool,
        patience: Duration,
    ) -> Result<(String, Option<String>)> {
        ensure!(self.exists(), "the repository has no remote named origin");
        let branch = format!("{}/{}", NAMES[0], branch.unwrap_or("detached"));
        let tracked = self.git.find_reference(&format!("{TRACKING}{branch}")).ok();
        let bare = tracked.as_ref().filter(|it| it.peel_to_commit().is_ok_and(|commit| commit.parent_count() == 0));
        let old = bare.and_then(|reference| self.find(reference, Some(branch.clone()), NAMES[0]));
        ensure!(tracked.is_none() || old.is_some(), "{branch} holds other work, which a push would overwrite");
        let empty = self.git.find_tree(self.git.treebuilder(None)?.write()?)?;
        let mut update = TreeUpdateBuilder::new();
        update.upsert(file_of(NAMES[0]), self.git.blob(text.as_bytes())?, FileMode::Blob)?;
        let tree = update.create_updated(&self.git, &empty)?;
        let signs = self.ask(&["config", "--type=bool", "commit.gpgSign"]).as_deref() == Some("true");
        let (commit, unsigned) = match signs.then(|| self.unlock_key().and_then(|()| self.commit(tree, "-S"))) {
            Some(Ok(commit)) => (commit, None),
            other => (self.commit(tree, "--no-gpg-sign")?, other.and_then(Result::err).map(|why| format!("{why:#}"))),
        };
        if let Some(unread) = old.as_ref().filter(|old| !is_read(old)) {
            let aside = format!("{0}:refs/heads/{branch}+{1:.ASIDE_DIGITS$}", unread.commit, unread.commit.to_string());
            run(command(&self.root).args(PUSH).args(["origin", &aside]), patience)?;
        }
        self.swap(&branch, old.as_ref(), &commit, patience)?;
        Ok((branch, unsigned))
    }

    /// Whether a push failed because `origin` has changed since the last fetch.
    pub fn is_overtaken(error: &anyhow::Error) -> bool {
        ["stale info", "cannot lock ref", "failed to update ref"].iter().any(|it| error.to_string().contains(it))
    }

    /// Deletes the branch of `posted`, unless that holds anything else.
    pub fn delete(&self, posted: &Posted, patience: Duration) -> Result<()> {
        let branch = posted.branch.as_ref().context("it is committed in HEAD")?;
        ensure!(self.git.find_commit(posted.commit)?.parent_count() == 0, "{branch} holds other work");
        self.swap(branch, Some(posted), "", patience)?;
        // A clone of one branch does not track it by itself.
        Ok(self.git.find_reference(&format!("{TRACKING}{branch}")).map_or(Ok(()), |mut it| it.delete())?)
    }

    /// Points `branch` at `commit`, but only if it still holds `old`.
    fn swap(&self, branch: &str, old: Option<&Posted>, commit: &str, patience: Duration) -> Result<()> {
        let old = old.map(|old| old.commit.to_string()).unwrap_or_default();
        let lease = format!("--force-with-lease=refs/heads/{branch}:{old}");
        let refspec = format!("{commit}:refs/heads/{branch}");
        run(command(&self.root).args(PUSH).args([&lease, "origin", &refspec]), patience).map(drop)
    }

    pub fn fetch(&self, patience: Duration) -> Result<()> {
        let refspecs = NAMES.map(|name| format!("+refs/heads/{name}/*:{TRACKING}{name}/*"));
        run(command(&self.root).args(FETCH).args(["--prune", "origin"]).args(refspecs), patience)?;
        // A partial clone fetches a file's content only when it is asked for.
        let objects = self.git.odb()?;
        for posted in self.posted(Utc::now()).iter().filter(|posted| !objects.exists(posted.blob)) {
            let mut git = command(&self.root);
            run(git.env_remove("GIT_NO_LAZY_FETCH").args(["cat-file", "-s", &posted.blob.to_string()]), patience)?;
        }
        Ok(())
    }

    /// Every handover file as of the last fetch, newest first. A date in the future wins nothing.
    pub fn posted(&self, now: DateTime<Utc>) -> Vec<Posted> {
        let mut posted = Vec::new();
        for name in NAMES {
            let branches = self.git.references_glob(&format!("{TRACKING}{name}/*")).into_iter().flatten().flatten();
            posted.extend(branches.filter_map(|branch| {
                let short = String::from_utf8_lossy(&branch.name_bytes()[TRACKING.len()..]).into_owned();
                self.find(&branch, Some(short), name)
            }));
            posted.extend(self.git.head().ok().and_then(|head| self.find(&head, None, name)));
        }
        posted
            .sort_by_key(|it| (it.committed_at > now + crate::handover::select::CLOCK_SLACK, Reverse(it.committed_at)));
        posted
    }

    pub fn read(&self, posted: &Posted) -> Result<String> {
        let file = super::file(&self.git, posted.blob, posted.mode, web::MAX_BYTES)?;
        Ok(str::from_utf8(file.content()).context("it is not UTF-8 text")?.to_owned())
    }

    /// Git's verdict on who signed the commit. HEAD's signer need not be a committed file's author, so that has none.
    pub fn signature(&self, posted: &Posted, deadline: Instant) -> Option<Signature> {
        posted.branch.as_ref()?;
        if self.git.extract_signature(&posted.commit, None).is_err() {
            return Some(Signature::Missing);
        }
        let log = ["log", "-1", "--no-show-signature", "--format=%G?%GS", &posted.commit.to_string(), "--"];
        let patience = deadline.saturating_duration_since(Instant::now());
        let answer = run(command(&self.root).arg("--no-replace-objects").args(log), patience).unwrap_or_default();
        Some(match answer.split_at_checked(1) {
            Some(("G", signer)) => Signature::Good { signer: text::line(signer, 80) },
            Some(("B", _)) => Signature::Bad,
            Some(("X" | "Y" | "R", _)) => Signature::Lapsed,
            Some(("U", _)) => Signature::UnknownKey,
            _ => Signature::Unchecked,
        })
    }

    fn find(&self, reference: &git2::Reference, branch: Option<String>, name: &str) -> Option<Posted> {
        let commit = reference.peel_to_commit().ok()?;
        let entry = commit.tree().ok()?.get_path(Path::new(&file_of(name))).ok()?;
        let clone = dunce::canonicalize(self.git.commondir()).ok()?;
        let identity =
            format!("{}\0{}\0{}", clone.display(), home_of(branch.as_deref().unwrap_or_default()), entry.id());
        let digest = Oid::hash_object(ObjectType::Blob, identity.as_bytes()).ok()?;
        Some(Posted {
            id: Id::from_bits(u64::from_le_bytes(*digest.as_bytes().first_chunk()?)),
            branch,
            committed_at: DateTime::from_timestamp(commit.time().seconds().clamp(0, u32::MAX.into()), 0)?,
            commit: commit.id(),
            blob: entry.id(),
            mode: entry.filemode(),
        })
    }

    fn commit(&self, tree: Oid, signing: &str) -> Result<String> {
        let mut git = command(&self.root);
        // Left to itself, git would publish the login and host names, or refuse.
        if self.ask(&["config", "user.email"]).is_none() {
            git.args(["-c", "user.name=clear-resume", "-c", "user.email=clear-resume@localhost"]);
        }
        run(git.args(["commit-tree", signing, "-m", "Handover [skip ci]", &tree.to_string()]), SIGNING_TIME)
    }

    /// Fails if gpg would have to ask for a pass-phrase. Git has no way to forbid that, so gpg is tried first.
    fn unlock_key(&self) -> Result<()> {
        let config = |name: &str| self.ask(&["config", name]);
        let format = config("gpg.format").unwrap_or_else(|| "openpgp".into());
        let usual = match format.as_str() {
            "openpgp" => config("gpg.program").unwrap_or_else(|| "gpg".into()),
            "x509" => "gpgsm".into(),
            _ => return Ok(()),
        };
        let program = config(&format!("gpg.{format}.program")).unwrap_or(usual);
        if !Path::new(&program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("gpg")) {
            return Ok(());
        }
        let key = config("user.signingKey").or_else(|| config("user.email")).context("no signing key is set")?;
        let sign = ["--batch", "--pinentry-mode", "error", "--detach-sign", "--local-user", &key];
        run(std::process::Command::new(program).args(sign), SIGNING_TIME)
            .map(drop)
            .context("the key is locked or missing")
    }

    /// The answer of a local git command, which unlike libgit2 sees config that comes from the environment.
    fn ask(&self, arguments: &[&str]) -> Option<String> {
        run(command(&self.root).args(arguments), SIGNING_TIME).ok()
    }
}

fn file_of(name: &str) -> String {
    format!(".{name}/HANDOVER.md")
}
