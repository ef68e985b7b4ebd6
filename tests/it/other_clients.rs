//! How the server learns its session and project outside Claude Code, and what the hooks there do with them.

use std::io::Write;

use serde_json::{Value, json};

use crate::delivery::event;
use crate::support::agent::{Server, hook};
use crate::support::transcript::Transcript;
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, run, write};

const PASSED: &str = "test result: ok. 3 passed; 0 failed; 0 ignored";
const FAILED: &str = "test result: FAILED. 2 passed; 1 failed; 0 ignored";

fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn a_codex_thread_replaces_its_own_save_and_no_other() {
    let sandbox = Sandbox::new();
    let mut server = Server::start_for("codex-mcp-client", sandbox.command(BIN).arg("serve"));
    for (thread, session, title) in [("a", "a", "One"), ("b", "b", "Other"), ("a", "a", "Two"), ("c", "a", "Helper")] {
        let (meta, arguments) =
            (json!({ "threadId": thread, "sessionId": session }), json!({ "body": format!("# {title}\nx") }));
        server.request("tools/call", json!({ "name": "save_handover", "arguments": arguments, "_meta": meta }));
    }
    assert_eq!(sandbox.statuses(), ["A One replaced", "A Two waiting", "B Other waiting", "C Helper waiting"]);

    let start = |thread, source| event(&sandbox, "--client codex", thread, "SessionStart", json!({ "source": source }));
    assert_has(start("b", "compact").user(), "Loaded B");
    assert_has(start("d", "clear").user(), "Loaded A");
}

#[test]
fn a_copilot_subagent_neither_takes_nor_replaces_its_windows_handover() {
    let sandbox = Sandbox::new();
    let copilot = |session, name, fields| event(&sandbox, "--client copilot", session, name, fields);
    copilot("main", "SessionStart", json!({ "source": "new" }));
    let mut command = sandbox.command(BIN);
    let mut server = Server::start_for("copilot-cli", command.arg("serve").env("COPILOT_AGENT_SESSION_ID", "main"));
    server.call("save_handover", json!({ "body": "# Main\nx" })).unwrap();

    assert!(copilot("sub", "UserPromptSubmit", json!({ "agent_id": "sub", "prompt": "look around" })).is_nothing());
    let call =
        json!({ "agent_id": "sub", "tool_name": "handover-save_handover", "tool_input": { "body": "# Helper\ny" } });
    server.call("save_handover", copilot("sub", "PreToolUse", call).0["modifiedArgs"].take()).unwrap();
    assert_eq!(sandbox.statuses(), ["A Main waiting", "B Helper waiting"]);
    let said = copilot("next", "SessionStart", json!({ "source": "new" }));
    assert_has(said.0["additionalContext"].as_str().unwrap(), "# Main");
}

#[test]
fn a_codex_thread_finds_its_transcript_without_hooks() {
    let sandbox = Sandbox::new();
    for (thread, said) in [("1-a", "Never touch the vendor folder."), ("2-b", "Never rename the gauge.")] {
        let path = sandbox.home.join(format!(".codex/sessions/2027/01/04/rollout-2027-01-04T11-16-27-{thread}.jsonl"));
        write(path, Transcript::new(&sandbox.project).user(said).text);
    }
    let mut server = Server::start_for("codex-mcp-client", sandbox.command(BIN).arg("serve"));
    let call = json!({ "name": "save_handover", "arguments": { "body": "x" }, "_meta": { "threadId": "1-a" } });
    server.request("tools/call", call);
    let loaded = sandbox.cli(&["load", "A"]).ok();
    assert_has(&loaded, "Never touch the vendor folder.");
    assert_lacks(&loaded, "rename");
}

#[cfg(unix)]
#[test]
fn a_server_behind_a_wrapper_finds_its_window() {
    let sandbox = Sandbox::new();
    sandbox.own_window().start("startup");
    for (wrapper, is_prefix, is_owned) in [("sh", false, true), ("timeout", true, true), ("timeout", false, false)] {
        let mut command = sandbox.command(wrapper);
        command.args(if wrapper == "sh" { &["-c", "\"$0\" serve; true", BIN] } else { &["600", BIN, "serve"] });
        command.envs(is_prefix.then_some(("CLAUDE_CODE_SHELL_PREFIX", wrapper)));
        let saved = Server::start_for("claude-code", &mut command).call("save_handover", json!({ "body": "x" }));
        assert_eq!(saved.unwrap().contains("after /clear in this window"), is_owned, "{wrapper}");
    }
}

#[test]
fn a_server_in_the_home_folder_asks_for_the_clients_root() {
    let sandbox = Sandbox::new();
    let project = sandbox.repository("潮 汐");
    let mut server = Server::spawn(sandbox.command(BIN).arg("serve").current_dir(&sandbox.home));
    let client = json!({ "name": "cursor-vscode", "version": "0" });
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": { "roots": {} }, "clientInfo": client });
    server.request("initialize", hello);
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        writeln!(server.process.stdin.as_mut().unwrap(), "{message}").unwrap();
        server.receive()
    };
    let save = json!({ "name": "save_handover", "arguments": { "body": "x" } });
    let asked = send(json!({ "id": 2, "method": "tools/call", "params": save }));
    assert_eq!(asked["method"], "roots/list");
    let uri = format!("file://{}", project.display()).replace(' ', "%20");
    let saved = send(json!({ "id": asked["id"], "result": { "roots": [{ "uri": uri }] } }));
    assert_has(text(&saved), &format!("Project: {}.", project.display()));
}

#[test]
fn cursors_hooks_record_what_its_transcript_lacks() {
    let sandbox = Sandbox::new();
    let cursor = |name: &str, mut fields: Value| {
        (fields["hook_event_name"], fields["conversation_id"]) = (name.into(), "c-1".into());
        (fields["cursor_version"], fields["workspace_roots"]) = ("3.9".into(), json!([sandbox.project]));
        hook(sandbox.command(BIN).args(["hook", "--client", "cursor"]), fields.to_string())
    };
    let mut server = Server::start_for("cursor-vscode", sandbox.command(BIN).arg("serve"));
    sandbox.save("# Earlier\n## Do not\n- Rename the buoy.", &[]);
    server.call("load", json!({})).unwrap();
    let mut save = || {
        let call = json!({ "tool_name": "MCP:save_handover", "tool_input": { "body": "All tests pass." } });
        server.call("save_handover", cursor("preToolUse", call).0["updated_input"].take()).unwrap()
    };
    let tests = json!({ "command": "DB_PASSWORD=k3Jq9xTz1vLm cargo test" });
    cursor("beforeSubmitPrompt", json!({ "prompt": "Fix the gauge. Never touch the vendor folder." }));
    cursor("postToolUseFailure", json!({ "tool_name": "Shell", "tool_input": tests, "error_message": FAILED }));
    assert_has(&save(), "Audit: failed (1 refuted)");

    cursor("afterFileEdit", json!({ "file_path": sandbox.project.join("src/lib.rs") }));
    let output = json!({ "output": PASSED, "exitCode": 0 }).to_string();
    cursor("postToolUse", json!({ "tool_name": "Shell", "tool_input": tests, "tool_output": output }));
    assert_has(&save(), "Audit: passed (1 verified)");
    assert!(cursor("preToolUse", json!({ "tool_name": "MCP:list", "tool_input": {} })).is_nothing());

    cursor("afterAgentResponse", json!({ "text": "The gauge reads metres now." }));
    cursor("stop", json!({ "status": "error" }));
    assert_has(&sandbox.cli(&["rescue"]).ok(), "from a transcript of Cursor");
    let rescued = sandbox.cli(&["load", "C"]).ok();
    for expected in ["Never touch the vendor folder.", "src/lib.rs", "The gauge reads metres now.", "Rename the buoy."]
    {
        assert_has(&rescued, expected);
    }
    files(&sandbox.store())
        .iter()
        .for_each(|file| assert_lacks(&std::fs::read_to_string(file).unwrap(), "k3Jq9xTz1vLm"));
}

/// A session of `client` that has loaded a handover with a rule, and has had an answer.
fn at_work<'a>(sandbox: &'a Sandbox, client: &'a str, events: [&str; 3]) -> impl Fn(&str) -> String + use<'a> {
    sandbox.save("# Tides\n## Do not\n- Touch the vendor folder.", &[]);
    let send = move |name: &str| {
        let fields = json!({ "prompt": "go on", "transcript_path": sandbox.root.join("session.jsonl") });
        event(sandbox, client, "s", name, fields).0.to_string()
    };
    assert_has(&events.map(send).concat(), "Touch the vendor folder.");
    send
}

#[test]
fn the_rules_come_again_once_with_the_next_event_after_a_compaction() {
    for (client, compaction) in [("--client copilot", "PreCompact"), ("--client opencode", "PostCompact")] {
        let sandbox = Sandbox::new();
        let send = at_work(&sandbox, client, ["SessionStart", "UserPromptSubmit", "PostToolUse"]);
        for next in ["PostToolUse", "UserPromptSubmit"] {
            assert_eq!([next, compaction].map(&send), ["null", "null"]);
            assert_has(&send(next), "Touch the vendor folder.");
        }
    }
}

#[test]
fn a_context_that_shrinks_is_a_compaction_in_gemini() {
    let sandbox = Sandbox::new();
    let send = at_work(&sandbox, "--client gemini --setup 2", ["SessionStart", "BeforeAgent", "AfterAgent"]);
    for (tokens, is_compacted) in
        [(90_000, false), (400_000, false), (380_000, false), (120_000, true), (120_000, false)]
    {
        let header =
            json!({ "sessionId": "s", "projectHash": "0", "startTime": "2027-01-04T11:00:00Z", "kind": "main" });
        let reply = json!({ "id": "1", "type": "gemini", "content": "ok", "tokens": { "input": tokens } });
        write(sandbox.root.join("session.jsonl"), format!("{header}\n{reply}\n"));
        assert_eq!(send("AfterTool").contains("Touch the vendor folder."), is_compacted, "at {tokens}");
    }
}

#[test]
fn a_session_at_work_in_another_client_is_not_rescued_until_it_falls_silent() {
    let sandbox = Sandbox::new();
    let path = sandbox.root.join("rollout.jsonl");
    write(&path, Transcript::new(&sandbox.project).user("Draw the tide chart in blue.").text);
    event(&sandbox, "--client codex", "s", "SessionStart", json!({ "source": "startup", "transcript_path": path }));
    assert_has(&sandbox.cli(&["rescue"]).err, "nothing to rescue");
    let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(90);
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(earlier).unwrap();
    assert_has(&sandbox.cli(&["rescue"]).ok(), "Draw the tide chart in blue.");
}

#[test]
fn install_brings_the_first_releases_hooks_up_to_date_and_follows_clines_variables() {
    let sandbox = Sandbox::new();
    let old =
        json!([{ "hooks": [{ "type": "command", "command": format!("{BIN} hook --client codex"), "timeout": 45 }] }]);
    let path = sandbox.home.join(".codex/hooks.json");
    write(&path, json!({ "hooks": { "SessionStart": old, "UserPromptSubmit": old } }).to_string());
    assert_has(&sandbox.setup(&["doctor"]).out, "hooks.json is out of date");
    sandbox.setup(&["install", "--client", "codex"]).ok();
    let hooks: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let handler = &hooks["hooks"]["SessionStart"][0]["hooks"][0];
    assert_eq!((&handler["additionalContextLimit"], &handler["timeout"]), (&json!(0), &json!(45)));
    assert!(handler["command"].as_str().unwrap().ends_with("--setup 2") && hooks["hooks"]["Stop"].is_array());

    for (variable, value, file) in [
        ("CLINE_DATA_DIR", "data", "data/settings/cline_mcp_settings.json"),
        ("CLINE_MCP_SETTINGS_PATH", "mine.json", "mine.json"),
    ] {
        let mut command = sandbox.setup_command(BIN);
        run(command.env(variable, sandbox.root.join(value)).args(["install", "--client", "cline"]), "").ok();
        assert_has(&std::fs::read_to_string(sandbox.root.join(file)).unwrap(), "\"handover\"");
    }
    assert!(!sandbox.home.join(".cline/data").exists());
}
