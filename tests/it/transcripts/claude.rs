//! Claude Code's rewinds, forks and moves.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::*;
use crate::support::transcript::Transcript;
use crate::support::{assert_has, assert_lacks, write};

/// Writes `session` with each line numbered from 0 and following the one before, except as `changes` say.
fn linked(sandbox: &Sandbox, session: &Transcript, changes: &[(usize, Value)]) -> PathBuf {
    let link = |(n, line): (usize, &str)| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        (line["uuid"], line["parentUuid"]) = (n.to_string().into(), n.checked_sub(1).map(|n| n.to_string()).into());
        for (_, change) in changes.iter().filter(|(at, _)| *at == n) {
            line.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        }
        format!("{line}\n")
    };
    let path = sandbox.root.join("session.jsonl");
    write(&path, session.text.lines().enumerate().map(link).collect::<String>());
    path
}

/// Lines 0 to 3 fail, 4 to 7 mend that, and 8 is the first of what follows.
fn mended(sandbox: &Sandbox) -> Transcript {
    let failed = Transcript::new(&sandbox.project).user("Always sift the flour").run("cargo test", 101, FAILED);
    failed.answer("One fails.").user("Always bake at 200").run("cargo test", 0, PASSED).answer("Mended.")
}

#[test]
fn a_rewound_turn_is_neither_words_nor_evidence() {
    let parent = |id: &str| json!({ "parentUuid": id });
    let notice = json!({ "parentUuid": "3", "type": "attachment", "message": {} });
    let boundary =
        json!({ "parentUuid": null, "logicalParentUuid": "3", "type": "system", "subtype": "compact_boundary" });
    for (line, change) in [(9, parent("3")), (8, notice), (8, boundary)] {
        let sandbox = Sandbox::new();
        let session = mended(&sandbox).answer("").user("Always bake at 180").answer("Noted.");
        let path = linked(&sandbox, &session, &[(line, change)]);
        assert_eq!(tests_pass(&sandbox, &path), "refuted");
        let record = rescued(&sandbox, &path);
        assert_has(&record, "sift the flour");
        assert_has(&record, "bake at 180");
        assert_lacks(&record, "bake at 200");
    }
}

#[test]
fn a_rewind_to_the_start_leaves_nothing_before_it() {
    let sandbox = Sandbox::new();
    let path = linked(&sandbox, &mended(&sandbox).user("Always bake at 180"), &[(8, json!({ "parentUuid": null }))]);
    assert_ne!(tests_pass(&sandbox, &path), "verified");
    assert_lacks(&rescued(&sandbox, &path), "sift the flour");
}

#[test]
fn forks_that_pass_over_no_prompt_and_lost_parents_are_harmless() {
    let late_hook = json!({ "parentUuid": "1", "type": "attachment", "message": {} });
    let other_process =
        json!({ "parentUuid": "3", "type": "user", "message": { "content": "<command-name>/context</command-name>" } });
    let bare_boundary = json!({ "parentUuid": null, "type": "system", "subtype": "compact_boundary" });
    for changes in [
        vec![],
        vec![(8, other_process), (9, json!({ "parentUuid": "7" }))],
        vec![(9, json!({ "parentUuid": "2" }))],
        vec![(9, json!({ "parentUuid": "5" }))],
        vec![(8, late_hook), (9, json!({ "parentUuid": "7" }))],
        vec![(9, json!({ "parentUuid": "gone" })), (4, json!({ "parentUuid": "lost" }))],
        vec![(8, bare_boundary)],
    ] {
        let sandbox = Sandbox::new();
        let path = linked(&sandbox, &mended(&sandbox).answer("").user("Always bake at 180"), &changes);
        assert_eq!(tests_pass(&sandbox, &path), "verified", "{changes:?}");
        assert_has(&rescued(&sandbox, &path), "bake at 200");
    }
}

#[test]
fn a_subagent_of_a_rewound_turn_is_no_evidence() {
    let sandbox = Sandbox::new();
    let session = Transcript::new(&sandbox.project).user("Test it").run("cargo test", 101, FAILED).user("Delegate it");
    Transcript::of_subagent(&sandbox.project)
        .run("cargo test", 0, PASSED)
        .write(sandbox.root.join("session/subagents/a.jsonl"));
    let session = session.answer("Done.").user("Go on");
    assert_eq!(tests_pass(&sandbox, &linked(&sandbox, &session, &[])), "verified");
    assert_eq!(tests_pass(&sandbox, &linked(&sandbox, &session, &[(5, json!({ "parentUuid": "2" }))])), "refuted");
}

#[test]
fn a_session_that_moved_is_read_and_audited_where_it_is_now() {
    let sandbox = Sandbox::new();
    let filed_under = |folder: &Path| {
        let directory = folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        sandbox.home.join(".claude/projects").join(directory).join("s.jsonl")
    };
    let mut window = sandbox.own_window();
    window.skip_start();
    let mut start: Value =
        serde_json::from_str(&window.payload("SessionStart", json!({ "source": "startup" }))).unwrap();
    start["transcript_path"] = json!(filed_under(&sandbox.project));
    run(window.command().arg("hook"), start.to_string()).ok();
    let tree = sandbox.project.join(".claude/worktrees/oven");
    sandbox.git(&["worktree", "add", "-q", "-b", "oven", tree.to_str().unwrap()]);
    write(tree.join("src/oven.rs"), "fn heat() {}\n");
    let before = Transcript::new(&sandbox.project).user("Never touch the oven driver");
    let after = Transcript::new(&tree).edit("src/oven.rs").run("cargo test", 0, PASSED);
    write(filed_under(&tree), before.text + &after.text);

    let body = "# Oven\n## State\n- `src/oven.rs` heats it.\n- All tests pass.\n";
    sandbox.server().call("save_handover", json!({ "body": body })).unwrap();
    let summary = &sandbox.cli(&["list", "--json"]).json()[0];
    assert_eq!((&summary["branch"], &summary["verdict"]), (&json!("oven"), &json!("passed")));
    assert_has(&std::fs::read_to_string(sandbox.record(summary)).unwrap(), "Never touch the oven driver");
}
