//! The test rig: a sandbox and a scripted model, in a process with no network and an empty environment.
#![allow(dead_code, reason = "a tool box: not every driver call has a test that needs it")]

pub mod claude;
pub mod headless;
mod isolation;
pub mod model;
pub mod others;
pub mod terminal;

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::support::Sandbox;
use model::Model;

/// How long any wait lasts before its test fails. Only a failing test ever waits this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Derefs to its [`Sandbox`]. The only way to get one is [`isolated`].
pub struct Rig {
    sandbox: Sandbox,
    pub model: Model,
}

/// Runs `test` in a copy of this process that has only a loopback interface and an empty environment.
///
/// It must be the whole body of a `#[test]` function, because the copy runs that function again.
pub fn isolated(test: impl FnOnce(&Rig)) {
    isolation::enter(|| {
        let rig = Rig { sandbox: Sandbox::new(), model: Model::start() };
        std::fs::create_dir(rig.root.join("tmp")).unwrap();
        claude::write_profile(&rig);
        test(&rig);
    });
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Rig {
    /// `program` in the project, with the pinned clients first on its `PATH` and Claude Code aimed at the model.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.envs([("LANG", "C.UTF-8"), ("TERM", "xterm-256color"), ("SHELL", "/bin/bash")]);
        command.env("TMPDIR", self.root.join("tmp")).envs(claude::environment(self));
        command
    }
}

/// A path below `tests/clients`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(path)
}

/// A program that `.ci/setup` installs, by its path below `tests/clients`.
pub fn installed(path: &str) -> PathBuf {
    let program = fixture(path);
    assert!(program.exists(), "{} is missing: run .ci/setup", program.display());
    program
}

/// Polls until `probe` gives a value. Fails the test with the text from `describe` when patience runs out.
#[track_caller]
pub fn wait_for<T>(mut probe: impl FnMut() -> Option<T>, describe: impl FnOnce() -> String) -> T {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(value) = probe() {
            return value;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting for {}", describe());
}
