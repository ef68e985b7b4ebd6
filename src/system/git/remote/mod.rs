//! Talking to remotes through the user's git command, so that their credentials and ssh config work. Nothing prompts.

mod mirror;
mod origin;

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use git2::{Blob, Oid, Repository};

pub use mirror::{Mirror, MirrorCommit};
pub use origin::{Origin, Posted};

use crate::system::process;
use crate::{redact, text};

/// How the error for a command that ran out of time begins.
pub const SILENCE: &str = "no answer in";

/// Whatever the user's config says, a fetch brings only the refs that it names, and tidies nothing.
const FETCH: [&str; 8] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-prune-tags",
    "--refmap=",
    "--recurse-submodules=no",
    "--no-write-fetch-head",
    "--no-auto-gc",
];

/// Likewise a push sends one ref. The user's pre-push hook is for their code, and may take minutes.
const PUSH: [&str; 6] =
    ["push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"];

/// How the lines begin that git adds to every complaint.
const BOILERPLATE: [&str; 5] =
    ["hint:", "To ", "failed to push some refs", "Please make sure you have", "and the repository exists"];

/// Git in `dir`, with every way of asking for a password, a pass-phrase or a host key closed.
fn command(dir: &Path) -> Command {
    let mut git = super::command(dir);
    git.args(["-c", "credential.interactive=false"]).env("GCM_INTERACTIVE", "never").env("GIT_ASKPASS", "");
    // This makes ssh put its questions to a program that declines, and leaves the user's ssh command as it is.
    git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    git
}

/// What a command prints. If it fails, the error is its complaint.
fn run(command: &mut Command, patience: Duration) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = match process::run(command, Instant::now() + patience) {
        Err(error) if error.kind() == ErrorKind::TimedOut => bail!("{SILENCE} {} s", patience.as_secs()),
        other => other.with_context(|| format!("cannot run {program}"))?,
    };
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines = complaint.lines().map(|line| line.trim().trim_start_matches("fatal: ").trim_start_matches("error: "));
    let lines = lines.filter(|line| !line.is_empty() && !BOILERPLATE.iter().any(|start| line.starts_with(start)));
    let mut lines: Vec<_> = lines.map(shown).collect();
    lines.dedup();
    ensure!(!lines.is_empty(), "{program} failed with {}", output.status);
    bail!("{}", text::line(&lines.join("; "), 400))
}

/// Checks that `url` names a remote that answers, and returns it in a form that holds from any folder.
pub fn probe(url: &str, patience: Duration) -> Result<String> {
    let is_valid = !url.is_empty() && !url.starts_with('-') && !url.contains(char::is_control);
    ensure!(is_valid, "that is not a git URL. Give one such as git@example.com:you/handovers.git");
    let url = dunce::canonicalize(url).map_or(url.to_owned(), |path| path.to_string_lossy().into_owned());
    // Outside any repository, so that the name of one of its remotes does not pass for a URL.
    let nowhere = tempfile::tempdir()?;
    let mut git = command(nowhere.path());
    git.arg("--git-dir=.").args(["ls-remote", "--", &url, "HEAD"]);
    run(&mut git, patience).with_context(|| format!("cannot reach {}", shown(&url)))?;
    Ok(url)
}

/// A URL, or a line that may quote one, without its credentials.
pub fn shown(line: &str) -> String {
    let mask = |word: &str| {
        let (scheme, rest) = word.split_at(word.find("://").map_or(0, |at| at + 3));
        let rest = match rest.rsplit_once('@') {
            Some((user, host)) if !(scheme.is_empty() || scheme.ends_with("ssh://")) || user.contains(':') => {
                format!("***@{host}")
            }
            _ => rest.to_owned(),
        };
        match rest.split_once('?') {
            Some((path, _)) if !scheme.is_empty() => format!("{scheme}{path}?***"),
            _ => format!("{scheme}{rest}"),
        }
    };
    redact::line(&line.split(' ').map(mask).collect::<Vec<_>>().join(" "), 400)
}

/// The file that a tree's entry names, unless it is a link, a submodule, or over `limit` bytes.
fn file<'r>(repository: &'r Repository, id: Oid, mode: i32, limit: usize) -> Result<Blob<'r>> {
    ensure!(matches!(mode, 0o100644 | 0o100755), "it is not a regular file");
    ensure!(repository.odb()?.read_header(id)?.0 <= limit, "it is over {} KiB", limit / 1024);
    Ok(repository.find_blob(id)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_not_shown() {
        for url in
            ["https://me:p@ss/w@example.com/a.git", "https://p@ss@example.com/a.git", "https://example.com/?p@ss"]
        {
            assert!(!shown(&format!("fatal: '{url}' not found")).contains("p@ss"), "{url}");
        }
        assert_eq!(shown("me:word@example.com: Permission denied"), "***@example.com: Permission denied");
        for url in ["git@example.com:me/a.git", "ssh://git@example.com/a.git"] {
            assert_eq!(shown(url), url);
        }
    }
}
