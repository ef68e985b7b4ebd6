//! Nothing is lost, taken or leaked when a second machine, clone, repository, subagent or container is involved.

mod erasure;
mod identity;
mod model;
mod names;
mod readers;
mod replacing;
mod secrets;
mod unsynced;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::remote::{Remote, clone, configure};
use crate::support::transcript::Transcript;
use crate::support::{Sandbox, files};

/// A fresh clone in web mode.
fn cloud(origin: &Remote) -> Sandbox {
    let mut machine = origin.machine();
    clone(&mut machine, &origin.url, &[]);
    configure(&machine, "web = true");
    machine
}

/// The handover that `name` loads.
#[track_caller]
fn peek(machine: &Sandbox, name: &str) -> Value {
    machine.cli(&["load", name, "--peek", "--json"]).json()
}

fn slot(summary: &Value) -> &str {
    summary["slot"].as_str().unwrap()
}

/// The files of the store that hold `words`, and its mirror if any object in that does.
fn holders(machine: &Sandbox, words: &str) -> Vec<PathBuf> {
    let has_words = |path: &PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap()).contains(words);
    let mirror = machine.store().join("store/local/sync/mirror.git");
    let objects = |mirror: &Path| machine.git_in(mirror, &["cat-file", "--batch-all-objects", "--batch"]);
    let mirror = Some(mirror).filter(|mirror| mirror.exists() && objects(mirror).contains(words));
    files(&machine.store()).into_iter().filter(has_words).chain(mirror).collect()
}

/// The path of a new transcript in which the user says `words` and `command` is run.
fn session(machine: &Sandbox, name: &str, words: &str, command: &str) -> String {
    let path = machine.root.join(format!("{name}.jsonl"));
    Transcript::new(&machine.project).user(words).run(command, 0, "test result: ok. 3 passed; 0 failed").write(&path);
    path.to_str().unwrap().to_owned()
}
