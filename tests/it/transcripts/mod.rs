//! What is read from each client's transcripts.

mod bookmarks;
mod claude;
mod every_format;
mod other_clients;

use std::path::Path;

use crate::support::formats::Happened;
use crate::support::{BIN, Sandbox, run};

/// The status of "All tests pass." by `transcript`.
#[track_caller]
fn tests_pass(sandbox: &Sandbox, transcript: &Path) -> String {
    let audit = ["audit", "--json", "--claim", "All tests pass.", "--transcript"];
    run(sandbox.command(BIN).args(audit).arg(transcript), "").json()["claims"][0]["status"].as_str().unwrap().into()
}

/// The whole record that a rescue of `transcript` stores.
#[track_caller]
fn rescued(sandbox: &Sandbox, transcript: &Path) -> String {
    let summary = run(sandbox.command(BIN).args(["rescue", "--json", "--transcript"]).arg(transcript), "").json();
    assert!(summary["id"].is_string(), "{summary}");
    std::fs::read_to_string(sandbox.record(&summary)).unwrap()
}

const PASSED: &str = "test result: ok. 4 passed; 0 failed; 0 ignored";
const FAILED: &str = "test result: FAILED. 3 passed; 1 failed; 0 ignored";

fn prompt(text: &str) -> Happened {
    Happened::Prompt(text.into())
}

fn answer(text: &str) -> Happened {
    Happened::Answer(text.into())
}

fn edit(file: &str) -> Happened {
    Happened::Edit(file.into())
}

fn ran(exit: i32, output: &str) -> Happened {
    Happened::Run("cargo test".into(), exit, output.into())
}
