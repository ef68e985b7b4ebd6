//! Runs that come through other tools than the shell's own call: MCP servers, the background, files of output.

use super::*;
use crate::support::write;

fn session(sandbox: &Sandbox) -> Transcript {
    Transcript::new(&sandbox.project).user("Finish the tide tables")
}

#[test]
fn an_mcp_server_may_be_the_shell_or_the_editor() {
    let sandbox = Sandbox::new();
    let ran = |language, name| {
        let input = json!({ "language": language, "code": "bun test" });
        session(&sandbox).call("mcp__box__execute", input, &recorded(name).output, false)
    };
    let status = |session| judged(&sandbox, &session, "All 3 tests pass.").0;
    assert_eq!([ran("shell", "bun-ok"), ran("shell", "bun-bad")].map(status), ["verified", "refuted"]);
    assert_eq!(status(ran("markdown", "bun-ok")), "warning");
    let then = |tool| ran("shell", "bun-ok").call(tool, json!({ "path": sandbox.project.join("a.ts") }), "Done", false);
    assert_eq!([then("mcp__files__edit_file"), then("mcp__files__read_file")].map(status), ["warning", "verified"]);
}

#[test]
fn a_background_run_is_known_by_what_was_read_of_it() {
    let sandbox = Sandbox::new();
    let file = sandbox.root.join("tasks/b7k2.output");
    let notice = format!("Command running in background with ID: b7k2. Output is being written to: {}", file.display());
    let input = json!({ "command": "npm test", "run_in_background": true });
    let started = session(&sandbox).call("Bash", input, &notice, false);
    let status = |session: &Transcript| judged(&sandbox, session, "All 4 tests pass.").0;
    assert_eq!(status(&started), "unchecked");
    for (name, expected) in [("jest-ok", "verified"), ("jest-bad", "refuted")] {
        let Recording { exit, output, .. } = recorded(name);
        let polled = format!("<status>completed</status>\n<exit_code>{exit}</exit_code>\n<output>\n{output}</output>");
        assert_eq!(status(&started.clone().call("TaskOutput", json!({ "task_id": "b7k2" }), &polled, false)), expected);
        assert_eq!(status(&started.clone().call("Read", json!({ "file_path": file }), output, false)), expected);
    }
}

#[test]
fn an_output_that_was_too_large_is_read_from_its_file() {
    let sandbox = Sandbox::new();
    let file = sandbox.root.join("session/tool-results/b9.txt");
    let noise = "tests/test_tide.py::test_ebb running\n".repeat(30_000);
    let preview = format!("<persisted-output>\nOutput too large (1MB). Full output saved to: {}\n", file.display());
    let status = |script, name, note| {
        write(&file, noise.clone() + &recorded(name).output);
        judged(&sandbox, &session(&sandbox).run(script, 0, &preview), note).0
    };
    assert_eq!(status("pytest -v", "pytest-ok", "All 3 tests pass."), "verified");
    assert_eq!(status("pytest -v", "pytest-ok", "All 9 tests pass."), "refuted");
    assert_eq!(status("pytest -v || true", "pytest-bad", "Tests pass."), "refuted");
}

#[test]
fn a_summary_is_found_in_the_middle_of_a_long_output() {
    let sandbox = Sandbox::new();
    let advice = "a line of advice about style\n".repeat(900);
    for (name, expected) in [("bun-ok", "verified"), ("bun-bad", "refuted")] {
        let output = format!("{advice}{}{advice}error: script \"lint\" exited with code 1", recorded(name).output);
        let session = session(&sandbox).run("bun run test && bun run lint", 1, &output);
        assert_eq!(judged(&sandbox, &session, "All 3 tests pass.").0, expected);
    }
}

#[test]
fn an_exit_code_that_the_client_excused_is_no_success() {
    let sandbox = Sandbox::new();
    let mut session = session(&sandbox).run("npm test > out.txt && grep ok out.txt", 0, "");
    assert_eq!(judged(&sandbox, &session, "Tests pass.").0, "verified");
    let excused = r#""toolUseResult":{"returnCodeInterpretation":"No matches found"},"cwd":"#;
    session.text = session.text.replace(r#""cwd":"#, excused);
    assert_eq!(judged(&sandbox, &session, "Tests pass.").0, "unchecked");
}

#[test]
fn an_output_that_an_older_client_gave_twice_counts_once() {
    let sandbox = Sandbox::new();
    let output = recorded("bun-bad").output.trim();
    let session = session(&sandbox).run("bun test", 1, &format!("{output}\n\n{output}"));
    assert_eq!(
        ["2 pass, 1 fail.", "4 pass, 2 fail."].map(|note| judged(&sandbox, &session, note).0),
        ["verified", "refuted"]
    );
}

#[test]
fn a_command_that_is_run_again_by_its_mark_is_known_by_its_output() {
    let sandbox = Sandbox::new();
    let failed = session(&sandbox).run("npx vitest run", 1, &recorded("vitest-bad").output);
    for (name, expected) in [("vitest-ok", "verified"), ("vitest-bad", "refuted")] {
        let session = failed.clone().edit("a.ts").call("Bash", json!({ "rerun": "b1" }), &recorded(name).output, false);
        assert_eq!(judged(&sandbox, &session, "All 4 tests pass.").0, expected);
    }
}

#[test]
fn a_rewound_run_never_happened() {
    let sandbox = Sandbox::new();
    let failed = session(&sandbox).run("pytest", 1, &recorded("pytest-bad").output);
    let kept = failed.text.lines().count();
    let whole = failed.user("Mend it").edit("a.py").run("pytest", 0, &recorded("pytest-ok").output).user("Save");
    let last = whole.text.lines().count() - 1;
    for (parent, expected) in [(last - 1, "verified"), (kept - 1, "refuted")] {
        let linked = whole.text.lines().enumerate().map(|(at, line)| {
            let mut line: serde_json::Value = serde_json::from_str(line).unwrap();
            let parent = if at == last { Some(parent) } else { at.checked_sub(1) };
            (line["uuid"], line["parentUuid"]) = (format!("u{at}").into(), parent.map(|it| format!("u{it}")).into());
            format!("{line}\n")
        });
        let mut session = whole.clone();
        session.text = linked.collect();
        assert_eq!(judged(&sandbox, &session, "Tests pass.").0, expected);
    }
}

#[test]
fn the_projects_own_files_say_what_a_silent_task_does() {
    for (file, text, script) in [
        ("package.json", r#"{"scripts": {"vet": "npm run inner", "inner": "tsc --noEmit"}}"#, "npm run -s vet"),
        ("Makefile", "all: x\ngate: inner\ninner:\n\t@tsc --noEmit\n", "make gate"),
        ("justfile", "gate:\n    @tsc --noEmit\n", "just gate"),
        ("mise.toml", "[tasks.gate]\nrun = [\"tsc --noEmit\"]\n", "mise run gate"),
    ] {
        let sandbox = Sandbox::new();
        let status = |exit| judged(&sandbox, &session(&sandbox).run(script, exit, ""), "The type check passes.").0;
        assert_ne!(status(0), "verified", "{script}");
        write(sandbox.project.join(file), text);
        assert_eq!([status(0), status(1)], ["verified", "refuted"], "{script}");
        write(sandbox.project.join(file), text.replace("tsc --noEmit", "tsc --noEmit || true"));
        assert_ne!(status(0), "verified", "{script}");
    }
}

#[test]
fn the_runs_of_a_format_1_record_are_still_evidence() {
    let sandbox = Sandbox::new();
    let old = include_str!("../../stores/format-1/store/waiting/286v5f7hcm.json");
    let mut runs = serde_json::from_str::<serde_json::Value>(old).unwrap()["runs"].clone();
    let types = json!({ "task": "lint", "command": "mypy .", "family": "types", "at": runs["runs"][0]["at"], "outcome": "failed" });
    runs["runs"].as_array_mut().unwrap().push(types);
    let save = |note: &str, more: &[&str]| {
        let mut save = sandbox.command(BIN);
        run(save.args(["save", "--json", "--transcript", &record(&sandbox, 1, "ls")]).args(more), note).json()
    };
    let id = save("# Tides\n\nNothing yet.", &[])["id"].as_str().unwrap().to_owned();
    let stored = crate::support::files(&sandbox.root).into_iter().find(|it| it.ends_with(format!("waiting/{id}.json")));
    let stored = stored.unwrap();
    let mut record: serde_json::Value = serde_json::from_slice(&std::fs::read(&stored).unwrap()).unwrap();
    record["runs"] = runs;
    write(&stored, record.to_string());
    let audit =
        &save("# Tides\n\nAll tests pass.\n\nIt compiles.\n\nThe type check passes.", &["--replaces", &id])["audit"];
    let status =
        |line: u64| audit["claims"].as_array().unwrap().iter().find(|it| it["line"] == line).unwrap()["status"].clone();
    assert_eq!([3, 5, 7].map(status), ["refuted", "verified", "refuted"]);
}
