//! A clone of the repository that `CLEAR_RESUME_BENCH_CLONE` names, with a note made of its own names.

use std::fmt::Write;

use serde_json::json;

use crate::support::{Sandbox, write};
use crate::table::{Table, Target, time};
use crate::{call, hook, inputs};

pub fn rows(table: &mut Table) {
    let Ok(source) = std::env::var("CLEAR_RESUME_BENCH_CLONE") else { return };
    let mut sandbox = Sandbox::new();
    sandbox.git_in(&sandbox.root, &["clone", "-q", "--shared", &source, "public"]);
    sandbox.project = sandbox.root.join("public");
    inputs::settle_index(&sandbox);
    let [files, commits] = [&["ls-files"][..], &["log", "--format=%h"]].map(|args| sandbox.git(args));
    let [files, commits] = [&files, &commits].map(|lines| lines.lines().collect::<Vec<_>>());
    table.heading(&format!("In a clone of {} files and {} commits", files.len(), commits.len()), "git status");

    let mut note = "# Review\n## State\n- All tests pass.\n".to_owned();
    for n in 1..=10 {
        let path = files[files.len() * n / 11];
        let text = std::fs::read_to_string(sandbox.project.join(path)).unwrap_or_default();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = words.filter(|word| word.len() < 30).max_by_key(|word| word.len()).unwrap_or("main");
        writeln!(
            note,
            "- See `{path}`.\n- It needs `{name}()`.\n- Mended in commit {}.",
            commits[n * n % commits.len()]
        )
        .unwrap();
    }
    write(sandbox.project.join("scratch.md"), "Not committed.");
    let mut status = sandbox.command("git");
    status.args(["status", "--porcelain"]);
    let (mut window, mut server) = (sandbox.own_window(), sandbox.server());
    window.start("startup");
    inputs::transcript(&window.transcript(), &sandbox.project, 2);
    let mut row = |name: &str, work: &mut dyn FnMut() -> _| {
        table.row(&format!("{name}, in a clone"), Target::None, &mut status, work)
    };
    let ran = json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" } });
    row("Hook: after a run of the tests", &mut || hook(&window, "PostToolUse", ran.clone()));
    let invented = format!("{note}- `convertGaugeReadings()` is in `src/gauge/readings.ts`.");
    row("Command: `save`, 30 claims and 2 invented names", &mut || time(window.command().arg("save"), &invented));
    row("Command: `save`, 30 claims", &mut || time(window.command().arg("save"), &note));
    row("MCP: save, 30 claims", &mut || call(&mut server, "save_handover", json!({ "body": note })));
    row("Hook: load, 30 claims", &mut || hook(&window, "SessionStart", json!({ "source": "clear" })));
    row("MCP: load, 30 claims", &mut || call(&mut server, "load", json!({ "handover": "A", "peek": true })));
    for command in ["show", "log", "export"] {
        row(&format!("Command: `{command}`"), &mut || time(window.command().args([command, "A"]), ""));
    }
}
