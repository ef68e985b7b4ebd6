//! A save that must look up many names in a large repository, beside one `rg` pass for them.

use crate::support::Sandbox;
use crate::table::{Table, Target, time};

/// `sandbox` is a project of 50,000 files. One name is nowhere, so that no search can stop early.
pub fn row(table: &mut Table, sandbox: &Sandbox) {
    let Ok(program) = which::which("rg") else { return println!("\nWithout `rg`, the row on 100 names is left out.") };
    table.heading("100 names in a repository of 50,000 files", "rg");
    let mut names: Vec<_> = (1..100).map(|n| format!("convert_part{}", n * 500)).collect();
    names.push("convert_nothing".into());
    let mut rg = sandbox.command(program.to_str().unwrap());
    rg.args(["--files-with-matches", "--fixed-strings", "--word-regexp"]);
    rg.args(names.iter().flat_map(|name| ["-e", name])).arg(".");
    let note: String = names.iter().map(|name| format!("- `{name}` converts a gauge.\n")).collect();
    let window = sandbox.own_window();
    assert_eq!(window.save(&note, &[])["audit"]["claims"].as_array().unwrap().len(), names.len());
    table.row("Command: `save`, 100 names", Target::Within(1.5), &mut rg, || time(window.command().arg("save"), &note));
}
