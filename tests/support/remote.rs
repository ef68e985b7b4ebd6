//! A real bare repository behind a stand-in for ssh that can be offline, hang, or stop half-way.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use super::{Sandbox, write};

/// Git calls it with a host and a command. Each fault is a file beside it, and a gate tells when it has been reached.
const SSH: &str = r#"
cd "$(dirname "$0")"
gate() {
    while [ -e "$1" ]; do
        : > "$1.reached"
        sleep 0.05
    done
}
[ -e offline ] && echo "ssh: Network is unreachable" >&2 && exit 255
gate hang
case $2 in git-receive-pack*) gate before-push ;; esac
sh -c "git ${2#git-}"
status=$?
case $2 in git-receive-pack*) gate after-push ;; esac
exit $status
"#;

pub struct Remote {
    host: Sandbox,
    pub path: PathBuf,
    pub url: String,
}

impl Remote {
    pub fn new() -> Remote {
        let host = Sandbox::new();
        let path = host.root.join("remote.git");
        host.git_in(&host.root, &["init", "-q", "--bare", "-b", "main", "remote.git"]);
        write(host.root.join("ssh"), SSH);
        Remote { url: format!("stand-in.invalid:{}", path.display()), path, host }
    }

    /// A remote whose `main` holds a project.
    pub fn with_project() -> Remote {
        let remote = Remote::new();
        remote.host.git(&["push", "-q", remote.path.to_str().unwrap(), "main"]);
        remote
    }

    /// A machine with an empty home folder whose git can reach this remote.
    pub fn machine(&self) -> Sandbox {
        let machine = Sandbox::new();
        self.connect(&machine);
        machine
    }

    pub fn connect(&self, machine: &Sandbox) {
        let ssh = format!("sh {}", self.host.root.join("ssh").display());
        machine.git(&["config", "--global", "core.sshCommand", &ssh]);
        machine.git(&["config", "--global", "ssh.variant", "simple"]);
    }

    /// A machine that syncs with this remote in the background.
    pub fn joined(&self) -> Sandbox {
        let machine = self.machine();
        machine.cli(&["sync", "init", &self.url]).ok();
        machine
    }

    /// A machine that syncs with this remote only when told to.
    pub fn joined_by_hand(&self) -> Sandbox {
        let machine = self.joined();
        configure(&machine, "sync = 'manual'");
        machine
    }

    pub fn begin(&self, fault: &str) {
        write(self.host.root.join(fault), "");
    }

    pub fn end(&self, fault: &str) {
        fs::remove_file(self.host.root.join(fault)).unwrap();
    }

    pub fn wait_until_reached(&self, gate: &str) {
        eventually(gate, || self.host.root.join(format!("{gate}.reached")).exists());
    }

    /// Makes the repository refuse every push, and returns the hook that does so.
    pub fn reject_pushes(&self) -> PathBuf {
        let hook = self.path.join("hooks/pre-receive");
        write(&hook, "#!/bin/sh\necho 'quota exceeded' >&2\nexit 1\n");
        fs::set_permissions(&hook, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        hook
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.host.git_in(&self.path, args)
    }

    /// Everything that any commit on it holds.
    pub fn history(&self) -> String {
        self.git(&["log", "--all", "--patch"])
    }

    /// Commits to `branch` what `change` does to a checkout of it.
    pub fn edit(&self, branch: &str, change: impl FnOnce(&Path)) {
        let dir = tempfile::tempdir().unwrap();
        let git = |args: &[&str]| self.host.git_in(dir.path(), args);
        git(&["clone", "-q", "-b", branch, self.path.to_str().unwrap(), "."]);
        change(dir.path());
        git(&["add", "-A"]);
        git(&["commit", "-qm", "Edit"]);
        git(&["push", "-q"]);
    }
}

/// Puts a clone of `url` in place of the machine's project.
pub fn clone(machine: &mut Sandbox, url: &str, flags: &[&str]) {
    machine.git_in(&machine.root, &[&["clone", "-q"], flags, &[url, "clone"]].concat());
    machine.project = machine.root.join("clone");
}

pub fn configure(machine: &Sandbox, settings: &str) {
    write(machine.store().join("config.toml"), settings);
}

#[track_caller]
pub fn sync(machine: &Sandbox) -> Value {
    serde_json::from_str(&machine.cli(&["sync", "--json"]).ok()).unwrap()
}

pub fn id(summary: &Value) -> &str {
    summary["id"].as_str().unwrap()
}

/// Waits for a background job.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        thread::sleep(Duration::from_millis(30));
    }
}
