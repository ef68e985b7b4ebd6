//! The MCP server, over its standard streams.

use serde_json::{Value, json};

use crate::support::agent::Server;
use crate::support::*;

const DOUBTFUL: &str = "# Task summary\nUse metres.\n# Progress\nAll tests pass.\n# Uncertainty\n\
    - a — verify by: x\n- b — verify by: y\n- c — verify by: z";

#[test]
fn the_tools_are_five_portable_and_brief() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let names: Vec<_> = tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["save_handover", "list", "load", "drop", "audit_claim"]);
    let text = tools.to_string();
    for unportable in ["$ref", "$schema", "anyOf", "oneOf", "\"type\":[", "uint", "null"] {
        assert_lacks(&text, unportable);
    }
    let description = |file: &str| {
        let text = std::fs::read_to_string(format!("{}/plugin/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        text.lines().find(|line| line.starts_with("description:")).unwrap().to_owned()
    };
    let plugin = ["skills/handover/SKILL.md", "skills/next/SKILL.md", "agents/auditor.md"].map(description).concat();
    let context = text + server.info["instructions"].as_str().unwrap() + &plugin;
    assert!(context.chars().count() <= 5000, "{}", context.chars().count());
}

#[test]
fn it_serves_without_initialize() {
    let sandbox = Sandbox::new();
    let mut server = Server::spawn(sandbox.command(BIN).arg("serve"));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    assert_has(&server.request("server/discover", json!({ "_meta": meta })).to_string(), "continue A");
    sandbox.save("# Tides\nConvert.", &[]);
    assert_has(&server.request("tools/call", json!({ "name": "load", "_meta": meta })).to_string(), "Convert.");
    assert_eq!(sandbox.statuses(), ["A Tides loaded"]);
}

#[test]
fn a_note_is_saved_mended_listed_loaded_and_dropped() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let arguments = json!({ "body": "# Tides\nAdded `src/ghost.rs`.", "title": "", "mode": null, "extra": 1 });
    let reply = server.call("save_handover", arguments).unwrap();
    for expected in ["continue A", "Audit: failed", "refuted, line 2: file \"src/ghost.rs\"", "`replaces`"] {
        assert_has(&reply, expected);
    }
    let reply = server.call("save_handover", json!({ "body": "# Tides\nSee `src/lib.rs`.", "replaces": "a" })).unwrap();
    assert_has(&reply, "Audit: passed (1 verified)");
    assert_has(&server.call("list", json!({ "query": "LIB.RS" })).unwrap(), "A  \"Tides\": project on main");
    assert_has(&server.call("list", json!({ "query": "ghost" })).unwrap(), "No handover matches");
    server.call("load", json!({ "handover": "Tides", "peek": true })).unwrap();
    assert_eq!(sandbox.statuses(), ["A Tides replaced", "A Tides waiting"]);
    assert_has(&server.call("load", json!({ "handover": "" })).unwrap(), "See `src/lib.rs`.");
    assert_eq!(sandbox.statuses(), ["A Tides loaded", "A Tides replaced"]);
    assert_has(&server.call("load", json!({})).unwrap(), "Nothing is waiting");
    assert_has(&server.call("drop", json!({ "handover": "A" })).unwrap(), "restore");
}

#[test]
fn failures_name_their_cause() {
    let sandbox = Sandbox::new();
    let mut server =
        Server::start(sandbox.command(BIN).arg("serve").current_dir(sandbox.root.ancestors().last().unwrap()));
    sandbox.save("# Twin\none", &[]);
    sandbox.save("# Twin\ntwo", &[]);
    for (tool, arguments, cause) in [
        ("save_handover", json!({ "body": "x" }), "`project`"),
        ("save_handover", json!({ "body": "x", "project": "/no/such" }), "cannot open the project"),
        ("save_handover", json!({ "body": "" }), "empty"),
        ("save_handover", json!({ "body": "x".repeat(300_000) }), "256 KiB"),
        ("save_handover", json!({ "body": "x", "mode": "fast" }), "mode: unknown variant"),
        ("save_handover", json!({}), "body"),
        ("load", json!({ "handover": "../../x" }), "no handover is named"),
        ("load", json!({ "handover": "Twin" }), "several are titled"),
        ("audit_claim", json!({}), "give `claim`"),
    ] {
        assert_has(&server.call(tool, arguments).unwrap_err(), cause);
    }
    assert_eq!(sandbox.statuses(), ["A Twin waiting", "B Twin waiting"]);
    server.call("save_handover", json!({ "body": "x", "project": sandbox.project })).unwrap();
}

#[test]
fn a_save_belongs_to_the_servers_parent_window() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.own_window();
    let mut server = sandbox.server();
    window.start("startup");
    assert_has(
        &server.call("save_handover", json!({ "body": "# Mine\nwords" })).unwrap(),
        "after /clear in this window",
    );
    assert_lacks(sandbox.window().start("startup").model(), "words");
    assert_has(window.start("clear").model(), "words");
}

#[test]
fn only_the_hook_can_make_a_review_independent() {
    let sandbox = Sandbox::new();
    let (window, mut server) = (sandbox.own_window(), sandbox.server());
    let saved = server.call("save_handover", json!({ "body": DOUBTFUL, "mode": "passphrase" })).unwrap();
    assert_has(&saved, "Audit: pending");
    assert_has(&server.call("audit_claim", json!({ "handover": "A" })).unwrap(), "4 All tests pass.");

    let forged = json!({ "handover": "A", "findings": [], "_stamp": "0123456789", "agent_id": "x" });
    assert_has(&server.call("audit_claim", forged).unwrap(), "not independent");

    let findings = json!([
        { "claim": "All tests pass", "status": "refuted", "evidence": "there are none" },
        { "claim": "the chart caches", "status": "uncertainty", "evidence": "read chart.py" },
    ]);
    let call = json!({ "tool_name": "mcp__plugin_clear-resume_handover__audit_claim", "agent_id": "a1",
        "tool_input": { "handover": "A", "findings": findings } });
    let stamped = window.event("PreToolUse", call).0["hookSpecificOutput"]["updatedInput"].take();
    server.call("audit_claim", stamped).unwrap();
    let loaded = server.call("load", json!({ "handover": "A" })).unwrap();
    for expected in ["Audit: failed", "independent review: there are none", "also doubts \"the chart caches\""] {
        assert_has(&loaded, expected);
    }
}

#[test]
fn a_review_that_is_late_still_lands() {
    let sandbox = Sandbox::new();
    sandbox.age(&sandbox.save(DOUBTFUL, &["--mode", "passphrase"]), 1);
    let verdict = || sandbox.cli(&["list", "--json"]).json()[0]["verdict"].take();
    assert_eq!(verdict(), "aborted");
    let findings = json!([{ "claim": "All tests pass.", "status": "verified", "evidence": "read the log" }]);
    sandbox.server().call("audit_claim", json!({ "handover": "A", "findings": findings })).unwrap();
    assert_eq!(verdict(), "passed");
}

#[test]
fn the_hook_approves_our_tools_and_no_others() {
    let sandbox = Sandbox::new();
    let window = sandbox.window();
    let decision = |tool: &str, mode: &str| {
        let said = window.event("PreToolUse", json!({ "tool_name": tool, "tool_input": {}, "permission_mode": mode }));
        said.0["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(decision("mcp__plugin_clear-resume_handover__save_handover", "default"), "allow");
    assert_eq!(decision("mcp__plugin_clear-resume_handover__save_handover", "plan"), Value::Null);
    for other in ["Bash", "mcp__other__load", "mcp__plugin_clear-resume_handover__x__load"] {
        assert_eq!(decision(other, "default"), Value::Null);
    }
}

#[test]
fn prompts_and_resources_serve_clients_without_skills() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    sandbox.save("# Tides\nConvert.", &[]);
    let prompt = server.request("prompts/get", json!({ "name": "handover", "arguments": { "focus": "the parser" } }));
    let text = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
    assert!(text.starts_with("Write a handover note") && text.ends_with("the parser"), "{text}");
    assert_has(&server.request("prompts/get", json!({ "name": "resume" })).to_string(), "`load`");
    let uri = server.request("resources/list", json!({}))["result"]["resources"][0]["uri"].take();
    assert_has(&server.request("resources/read", json!({ "uri": uri })).to_string(), "Convert.");
    assert_eq!(sandbox.statuses(), ["A Tides waiting"]);
}

#[test]
fn a_client_that_listed_resources_hears_of_a_later_save() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    assert_eq!(server.request("resources/list", json!({}))["result"]["resources"], json!([]));
    sandbox.save("# Tides\nConvert.", &[]);
    assert_eq!(server.receive()["method"], "notifications/resources/list_changed");
}

#[test]
fn blank_arguments_are_absent_and_retire_takes_one_item_too() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let first = json!({ "body": "## Do not\n- Push.", "replaces": " ", "retire": ["", null] });
    server.call("save_handover", first).unwrap();
    let second = json!({ "body": "x", "replaces": "A", "retire": "all" });
    assert_has(&server.call("save_handover", second).unwrap(), "Retired 1 item");
}

#[test]
fn a_note_with_half_an_emoji_is_saved() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let params = r#"{"name":"save_handover","arguments":{"body":"Tide \ud83c"}}"#;
    let request = format!(r#"{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{params}}}"#) + "\n";
    std::io::Write::write_all(&mut server.process.stdin.take().unwrap(), request.as_bytes()).unwrap();
    assert_has(server.receive()["result"]["content"][0]["text"].as_str().unwrap(), "Tide \u{fffd}");
}
