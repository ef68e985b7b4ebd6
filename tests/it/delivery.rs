//! A handover is archived only once it can have reached the model whole, in each client's own way.

use serde_json::{Value, json};

use crate::support::agent::{Said, Server, hook};
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, chinese};

const NOTE: &str = "# Tides\nRun `tide 2>&1` on a `Vec<Reading>`.";
const GEMINI: &str = "--client gemini --setup 2";
/// What 0.1.0 installed.
const OLD_GEMINI: &str = "--client gemini";

/// Sends an event of `session` to the hook with these arguments.
#[track_caller]
pub fn event(sandbox: &Sandbox, arguments: &str, session: &str, name: &str, mut fields: Value) -> Said {
    (fields["hook_event_name"], fields["session_id"]) = (name.into(), session.into());
    fields["cwd"] = json!(sandbox.project);
    hook(sandbox.command(BIN).arg("hook").args(arguments.split(' ')), fields.to_string())
}

#[test]
fn gemini_gets_it_with_the_first_prompt_whatever_began_the_session() {
    for (arguments, source) in [(GEMINI, "startup"), (GEMINI, "clear"), (OLD_GEMINI, "startup"), (OLD_GEMINI, "clear")]
    {
        let sandbox = Sandbox::new();
        sandbox.save(NOTE, &[]);
        for session in ["unused", "used"] {
            let said = event(&sandbox, arguments, session, "SessionStart", json!({ "source": source }));
            assert_eq!((said.user(), said.model()), ("Handover A \"Tides\" loads with your first prompt.", ""));
        }
        assert_eq!(sandbox.statuses(), ["A Tides waiting"]);

        let prompt = || event(&sandbox, arguments, "used", "BeforeAgent", json!({ "prompt": "go on" }));
        assert_has(prompt().model(), NOTE);
        if arguments == GEMINI {
            assert_eq!(sandbox.statuses(), ["A Tides waiting"]);
            event(&sandbox, arguments, "used", "AfterAgent", json!({}));
        }
        assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
        assert!(prompt().is_nothing());
    }
}

#[test]
fn gemini_is_sent_no_tags_and_a_key_to_its_escapes() {
    for (note, is_escaped) in [(NOTE, true), ("# Tides\nConvert.", false)] {
        let sandbox = Sandbox::new();
        sandbox.save(note, &[]);
        let said = event(&sandbox, GEMINI, "s", "BeforeAgent", json!({ "prompt": "continue A" }));
        assert_has(said.model(), "\n[/record-");
        assert_lacks(said.model(), "<record");
        assert_eq!(said.model().contains("&lt; and &gt; stand for"), is_escaped);
    }
}

#[test]
fn codex_is_sent_no_more_than_its_config_lets_through() {
    for (arguments, is_whole) in [("--client codex", false), ("--client codex --setup 2", true)] {
        let sandbox = Sandbox::new();
        sandbox.save(&chinese(120), &[]);
        let said = event(&sandbox, arguments, "s", "SessionStart", json!({ "source": "startup" }));
        assert_eq!(said.model().matches("项：").count() == 120, is_whole);
        assert_eq!((9000..10_000).contains(&said.model().len()), !is_whole);
        assert_eq!(said.model().contains("The `load` tool with handover"), !is_whole);
    }
}

#[test]
fn a_first_message_that_calls_no_model_leaves_what_came_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    sandbox.save("# Unwanted\nx", &["--mode", "passphrase"]);
    let codex = |name, fields| event(&sandbox, "--client codex", "s", name, fields);
    assert_has(codex("SessionStart", json!({ "source": "startup" })).model(), NOTE);
    assert_eq!(codex("UserPromptSubmit", json!({ "prompt": "drop B" })).0["continue"], false);
    assert_eq!(sandbox.statuses(), ["A Tides waiting", "B Unwanted dropped"]);
    assert_has(codex("UserPromptSubmit", json!({ "prompt": "go on" })).model(), NOTE);
    assert_eq!(sandbox.statuses(), ["A Tides loaded", "B Unwanted dropped"]);
}

#[test]
fn copilot_is_answered_at_the_top_level_and_vs_code_only_lists() {
    let sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    let from_vs_code = json!({ "hookEventName": "SessionStart", "sessionId": "v", "source": "new" });
    let said = hook(sandbox.command(BIN).args(["hook", "--client", "copilot"]), from_vs_code.to_string());
    assert_has(said.model(), "continue A");
    assert_lacks(said.model(), NOTE);

    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "v", "prompt": "continue A" });
    let mut in_vs_code = sandbox.command(BIN);
    in_vs_code.args(["hook", "--client", "copilot"]).env("VSCODE_PID", "1");
    assert_has(hook(&mut in_vs_code, prompt.to_string()).model(), "use the `load` or `drop` tool");

    let copilot = |name, fields| event(&sandbox, "--client copilot", "s", name, fields);
    assert_has(copilot("SessionStart", json!({ "source": "new" })).0["additionalContext"].as_str().unwrap(), NOTE);
    assert_eq!(sandbox.statuses(), ["A Tides waiting"]);
    copilot("Stop", json!({}));
    assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
}

#[test]
fn every_reply_fits_its_client() {
    let sandbox = Sandbox::new();
    let missing: String = (0..120).map(|file| format!("- Wrote `src/潮汐_{file}.rs`.\n")).collect();
    let id = sandbox.save(&chinese(1200), &[])["id"].take();
    let units: fn(&str) -> usize = |text| text.encode_utf16().count();
    let json_units: fn(&str) -> usize = |text| json!(text).to_string().encode_utf16().count();
    for (client, model, size, most) in [
        ("claude-code", "", units, 50_000),
        ("gemini-cli-mcp-client", "", units, 40_000),
        ("codex-mcp-client", "gpt-6-sol", str::len, 40_000),
        ("codex-mcp-client", "local", str::len, 12_000),
        ("copilot-cli", "", str::len, 20_480),
        ("opencode", "", str::len, 51_200),
        ("@cline/core", "", json_units, 7900),
    ] {
        let mut server = Server::start_for(client, sandbox.command(BIN).arg("serve"));
        let mut call = |tool, mut arguments: Value| {
            arguments["project"] = json!(sandbox.project);
            let meta = json!({ "x-codex-turn-metadata": { "model": model } });
            let reply = server.request("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": meta }));
            let text = reply["result"]["content"][0]["text"].as_str().unwrap().to_owned();
            assert!(size(&text) <= most, "{tool} sent {client} {}", size(&text));
            text
        };
        let loaded = call("load", json!({ "handover": id }));
        assert!(size(&loaded) > most * 3 / 4, "{client} got only {}", size(&loaded));
        let copy = loaded.split("All of it is in ").nth(1).unwrap().lines().next().unwrap();
        assert_has(&std::fs::read_to_string(copy).unwrap(), "第1199项");
        if client == "@cline/core" {
            assert_has(&call("audit_claim", json!({ "handover": id })), "</record-");
            assert_has(&call("save_handover", json!({ "body": missing })), "save again with `replaces`");
        }
    }
}

#[test]
fn cline_names_the_project_through_its_hook_or_is_asked_for_it() {
    let sandbox = Sandbox::new();
    let other = sandbox.repository("other");
    let mut server = Server::start_for("@cline/core", sandbox.command(BIN).arg("serve"));
    assert_has(&server.call("save_handover", json!({ "body": NOTE })).unwrap_err(), "Give `project`");
    assert_has(&server.call("list", json!({})).unwrap(), "Nothing is waiting");

    let stamp = |tool: &str| {
        let call = json!({ "hookName": "tool_call", "sessionContext": { "rootSessionId": "1_a" }, "agent_id": "main",
            "workspaceRoots": [other], "tool_call": { "name": tool, "input": { "body": NOTE } } });
        hook(sandbox.command(BIN).args(["hook", "--client", "cline"]), call.to_string())
    };
    assert!(stamp("other__save_handover").is_nothing());
    let saved = server.call("save_handover", stamp("handover__save_handover").0["overrideInput"].take()).unwrap();
    assert_has(&saved, &format!("Project: {}.", other.display()));
}
