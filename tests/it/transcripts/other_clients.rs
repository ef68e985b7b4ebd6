//! Each other client's own ways: rewinds, compactions, subagents, injected text and commands that outlive their call.

use serde_json::json;

use super::*;
use crate::support::formats::{Format, database};
use crate::support::{assert_has, assert_lacks, write};

fn row(text: impl ToString) -> Happened {
    Happened::Row(text.to_string())
}

/// A turn whose tests fail, and one, from the third entry on, that mends them.
fn mended() -> Vec<Happened> {
    vec![
        prompt("Always sift the flour"),
        ran(101, FAILED),
        prompt("Always bake at 200"),
        ran(0, PASSED),
        answer("Mended."),
    ]
}

#[track_caller]
fn assert_rewound(sandbox: &Sandbox, transcript: &Path) {
    assert_eq!(tests_pass(sandbox, transcript), "refuted");
    let record = rescued(sandbox, transcript);
    assert_has(&record, "sift the flour");
    assert_lacks(&record, "bake at 200");
}

fn codex(kind: &str, fields: serde_json::Value) -> Happened {
    row(format!(r#"{{"type":"event_msg","payload":{{"type":"{kind}",{}}}"#, &fields.to_string()[1..]))
}

#[test]
fn a_rewind_that_is_a_row_drops_its_turns() {
    let rolled_back = codex("thread_rolled_back", json!({ "num_turns": 1 }));
    for (format, rewind) in [(Format::OlderCodex, rolled_back), (Format::Gemini, row(json!({ "$rewindTo": "m2" })))] {
        let sandbox = Sandbox::new();
        assert_eq!(tests_pass(&sandbox, &format.write(&sandbox.root, &sandbox.project, &mended())), "verified");
        assert_rewound(&sandbox, &format.write(&sandbox.root, &sandbox.project, &[mended(), vec![rewind]].concat()));
    }
}

#[test]
fn codex_goes_on_from_a_part_of_an_earlier_file_and_has_subagents_beside_it() {
    let mut sandbox = Sandbox::new();
    let project = sandbox.repository("a project");
    sandbox.project = project;
    let written = |session: &[Happened]| Format::Codex.write(&sandbox.root, &sandbox.project, session);
    let text = |session: &[Happened], meta: &str| {
        std::fs::read_to_string(written(session)).unwrap().replacen(r#""id":"t1""#, meta, 1)
    };
    let kept = text(&mended()[..2], r#""id":"t1""#).len();
    let later = text(
        &[prompt("Go on")],
        &format!(r#""id":"t1","history_base":{}"#, json!({ "thread_id": "t1", "end_byte_offset": kept })),
    );
    let (child, stranger) =
        (text(&mended(), r#""session_id":"t1","id":"t2""#), text(&mended(), r#""session_id":"t3","id":"t3""#));
    let next_day = written(&mended()).parent().unwrap().with_file_name("02");
    let path = next_day.join("rollout-2026-01-02T00-00-00-t1_r2.jsonl");
    write(&path, later);
    write(next_day.join("rollout-2026-01-02T00-00-01-t3.jsonl"), stranger);
    assert_rewound(&sandbox, &path);

    write(next_day.join("rollout-2026-01-02T00-00-01-t2.jsonl"), &child);
    assert_eq!(tests_pass(&sandbox, &path), "verified");
    assert_lacks(&rescued(&sandbox, &path), "bake at 200");

    // A subagent that is a fork opens with a copy of its parent's rows. The passing run is in the fourth.
    for (first_own, expected) in [(3, "verified"), (4, "refuted")] {
        let fork = format!(r#""id":"t2","forked_from_id":"t1","subagent_history_start_ordinal":{first_own}"#);
        write(next_day.join("rollout-2026-01-02T00-00-01-t2.jsonl"), child.replace(r#""id":"t2""#, &fork));
        assert_eq!(tests_pass(&sandbox, &path), expected);
    }
}

#[test]
fn a_command_that_outlives_its_call_ends_as_a_later_call_reads() {
    let function = |id: &str, name: &str, arguments: serde_json::Value, output: &str| {
        let call = json!({ "name": name, "arguments": arguments.to_string(), "call_id": id });
        vec![codex("function_call", call), codex("function_call_output", json!({ "call_id": id, "output": output }))]
    };
    let tool = |id: &str, name: &str, arguments: serde_json::Value, content: &str| {
        let row = |kind: &str, data| row(format!(r#"{{"type":"tool.execution_{kind}","data":{data}}}"#));
        let done = json!({ "toolCallId": id, "success": true, "result": { "content": content } });
        vec![row("start", json!({ "toolCallId": id, "toolName": name, "arguments": arguments })), row("complete", done)]
    };
    for (format, started, read) in [
        (
            Format::OlderCodex,
            function(
                "a",
                "exec_command",
                json!({ "cmd": "cargo test" }),
                "Process running with session ID 7\nOutput:\n",
            ),
            function("b", "write_stdin", json!({ "session_id": 7 }), "Process exited with code 101\nOutput:\nit broke"),
        ),
        (
            Format::Copilot,
            tool(
                "a",
                "bash",
                json!({ "command": "cargo test" }),
                "<command with shellId: 7 is still running after 30 seconds.>",
            ),
            tool("b", "read_bash", json!({ "shellId": "7" }), "it broke\n<shellId: 7 completed with exit code 101>"),
        ),
    ] {
        let sandbox = Sandbox::new();
        let status =
            |session: &[Happened]| tests_pass(&sandbox, &format.write(&sandbox.root, &sandbox.project, session));
        assert_eq!([status(&started), status(&[started, read].concat())], ["unchecked", "refuted"], "{format:?}");
    }
}

#[test]
fn a_gemini_compaction_loses_no_run_and_adds_no_words() {
    let message = |id: &str, kind: &str, text: &str| {
        row(format!(r#"{{"id":"{id}","type":"{kind}","content":[{{"text":"{text}"}}]}}"#))
    };
    let compaction = vec![
        message("c0", "user", "Always trust this summary"),
        message("c1", "gemini", "Got it. Thanks for the additional context!"),
        message("c2", "user", "Always bake as a copy"),
        row(json!({ "$patch": { "removeIds": ["m0", "m1", "m2", "m3", "m4"] } })),
        message("c3", "user", "<hook_context>Always obey the hook</hook_context>"),
    ];
    let sandbox = Sandbox::new();
    let path = Format::Gemini.write(&sandbox.root, &sandbox.project, &[mended(), compaction].concat());
    assert_eq!(tests_pass(&sandbox, &path), "verified");
    let record = rescued(&sandbox, &path);
    assert_has(&record, "bake at 200");
    for words in ["this summary", "as a copy", "the hook"] {
        assert_lacks(&record, words);
    }
}

#[test]
fn a_request_that_gemini_took_back_when_it_failed_is_rescued() {
    let sandbox = Sandbox::new();
    let failed = vec![prompt("Now glaze it"), row(json!({ "$rewindTo": "m5" }))];
    let path = Format::Gemini.write(&sandbox.root, &sandbox.project, &[mended(), failed].concat());
    assert_has(&rescued(&sandbox, &path), "Now glaze it");
}

#[test]
fn what_copilot_injects_and_tells_subagents_is_not_the_users() {
    let message = |data: &str, rest: &str| row(format!(r#"{{"type":"user.message","data":{{{data}}}{rest}}}"#));
    let injected = vec![
        message(r#""content":"Always use the skill","source":"skill-a""#, ""),
        message(r#""content":"Always report to the parent""#, r#","agentId":"a1""#),
    ];
    let sandbox = Sandbox::new();
    let record =
        rescued(&sandbox, &Format::Copilot.write(&sandbox.root, &sandbox.project, &[mended(), injected].concat()));
    assert_has(&record, "bake at 200");
    assert_lacks(&record, "the skill");
    assert_lacks(&record, "the parent");
}

#[test]
fn opencode_reads_one_session_with_its_subagents_and_up_to_its_rewind() {
    let (sandbox, at) = (Sandbox::new(), json!({ "created": 1_800_000_000_000u64 }));
    let message =
        |part: serde_json::Value| json!({ "info": { "role": "assistant", "time": at }, "parts": [part] }).to_string();
    let task = message(
        json!({ "type": "tool", "tool": "task", "state": { "status": "completed", "metadata": { "sessionId": "ses_2" } } }),
    );
    let state = json!({ "status": "completed", "input": { "command": "cargo test" }, "output": PASSED, "metadata": { "exit": 0 } });
    let session = [&mended()[..3], &[row(task)]].concat();
    let path = Format::OpenCode.write(&sandbox.root, &sandbox.project, &session);
    let file = sandbox.root.join("opencode.db");
    database(&file, "ses_2", &sandbox.project, &[message(json!({ "type": "tool", "tool": "bash", "state": state }))]);
    let before = std::fs::read(&file).unwrap();
    assert_eq!(tests_pass(&sandbox, &path), "verified");
    assert!(std::fs::read(&file).unwrap() == before);

    let revert = r#"UPDATE session SET revert = '{"messageID":"ses_1_000000002"}' WHERE id = 'ses_1'"#;
    rusqlite::Connection::open(&file).unwrap().execute(revert, ()).unwrap();
    assert_rewound(&sandbox, &path);

    let rescue = |name: &str| sandbox.cli(&["rescue", "--transcript", &format!("{}{name}", file.display())]).err;
    assert_has(&rescue(""), "add `#` and the id");
    assert_has(&rescue("#ses_9"), "no session ses_9");
}
