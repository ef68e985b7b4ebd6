//! A scratch home folder and git project, and the built binary run in them with an empty environment.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod agent;
pub mod crowd;
pub mod formats;
#[cfg(unix)]
pub mod remote;
pub mod transcript;
pub mod usage;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BIN: &str = env!("CARGO_BIN_EXE_clear-resume");

/// How many rounds a seeded test runs.
pub fn rounds() -> usize {
    std::env::var("CLEAR_RESUME_TEST_ROUNDS").map_or(80, |rounds| rounds.parse().unwrap())
}

pub struct Sandbox {
    _dir: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// A repository on `main` with one commit, which holds `README.md` and `src/lib.rs`.
    pub project: PathBuf,
}

/// How a process ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// The output of a process that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.out
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// Runs `command` to its end with `input` on its standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_ref()); // It may exit without reading.
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

#[track_caller]
pub fn assert_has(text: &str, needle: &str) {
    assert!(text.contains(needle), "no {needle:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, needle: &str) {
    assert!(!text.contains(needle), "{needle:?} is in:\n{text}");
}

/// A note with `items` lines of 44 characters, most of them three bytes long.
pub fn chinese(items: usize) -> String {
    let lines = (0..items).map(|item| format!("- 第{item:03}项：{}\n", "潮汐".repeat(18)));
    format!("# Tides\n{}", lines.collect::<String>())
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Every file below `dir`, sorted.
pub fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> = entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect();
    all.sort();
    all
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(dir.path()).unwrap();
        let sandbox = Sandbox { _dir: dir, home: root.join("home"), project: root.join("project"), root };
        write(sandbox.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
        sandbox.repository("project");
        sandbox
    }

    /// Makes another repository like `project` beside it.
    pub fn repository(&self, name: &str) -> PathBuf {
        let dir = self.root.join(name);
        write(dir.join("README.md"), format!("# {name}\n"));
        write(dir.join("src/lib.rs"), "pub fn tide() {}\n");
        self.git_in(&dir, &["init", "-q", "-b", "main"]);
        self.git_in(&dir, &["add", "-A"]);
        self.git_in(&dir, &["commit", "-qm", "Start"]);
        dir
    }

    /// The value of `CLEAR_RESUME_HOME`, which is also its default.
    pub fn store(&self) -> PathBuf {
        self.home.join(".clear-resume")
    }

    /// `program` in the project, with an environment that holds only what it needs to start.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["PATH", "SystemRoot"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        // Windows does not take the home folder from the environment.
        command.env("CLEAR_RESUME_HOME", self.store());
        command
    }

    pub fn cli(&self, args: &[&str]) -> Ran {
        run(self.command(BIN).args(args), "")
    }

    /// `program` with no `PATH` on which to find an agent client, and with the scratch home on Windows too.
    pub fn setup_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.command(program);
        command.env("PATH", self.root.join("nothing")).env("USERPROFILE", &self.home).env("TMP", &self.root);
        command
    }

    /// Runs `install`, `uninstall`, `import` or `doctor`, which look at the whole home folder.
    pub fn setup(&self, args: &[&str]) -> Ran {
        run(self.setup_command(BIN).args(args), "")
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.project, args)
    }

    #[track_caller]
    pub fn git_in(&self, dir: &Path, args: &[&str]) -> String {
        run(self.command("git").current_dir(dir).args(args), "").ok().trim().to_owned()
    }

    /// Writes a file of the project and commits everything. Returns the commit's id.
    pub fn commit(&self, path: &str, content: &str, subject: &str) -> String {
        write(self.project.join(path), content);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", subject]);
        // A short id of digits alone reads as a number, and one of letters as a word.
        let mut id = self.git(&["rev-parse", "HEAD"]);
        while !id[..7].contains(char::is_alphabetic) || !id[..7].contains(char::is_numeric) {
            let date = format!("--date=@{}", 1_700_000_000 + u32::from_str_radix(&id[..6], 16).unwrap());
            self.git(&["commit", "-q", "--amend", "--no-edit", &date]);
            id = self.git(&["rev-parse", "HEAD"]);
        }
        id
    }
}
