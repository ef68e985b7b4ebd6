//! With sync and web mode off, a trace of system calls shows no network and no work for either. Needs `strace`.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::agent::{Server, hook};
use crate::support::remote::configure;
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, write};

/// A project whose origin, if anything went to it, would open a socket. That socket is never connected.
fn machine() -> Sandbox {
    let machine = Sandbox::new();
    write(machine.root.join("ssh"), "socket(S, 2, 1, 0);");
    machine.git(&["config", "core.sshCommand", &format!("perl {}/ssh", machine.root.display())]);
    machine.git(&["remote", "add", "origin", "stand-in.invalid:project.git"]);
    machine
}

/// What the binary and all its descendants do, detached ones included, while `run` uses it.
fn trace(machine: &Sandbox, argument: &str, run: impl FnOnce(&mut Command)) -> String {
    let log = machine.root.join("trace");
    let mut strace = machine.command("strace");
    strace.args(["-f", "-qq", "-e", "trace=%network,%file", "-o"]).arg(&log).args([BIN, argument]);
    run(strace.env("CLAUDE_PID", std::process::id().to_string()));
    let trace = fs::read_to_string(log).unwrap();
    assert_has(&trace, "execve(");
    trace
}

fn trace_event(machine: &Sandbox, name: &str, fields: serde_json::Value) -> String {
    trace(machine, "hook", |command| drop(hook(command, machine.own_window().payload(name, fields))))
}

#[test]
fn no_hook_or_tool_opens_a_socket() {
    let machine = machine();
    let tools = trace(&machine, "serve", |command| {
        let mut server = Server::start(command);
        for (tool, arguments) in [
            ("save_handover", json!({ "body": "# Tides\nAll is committed and pushed. See `src/lib.rs`." })),
            ("save_handover", json!({ "body": "# Charts\nThe tree is clean." })),
            ("list", json!({})),
            ("audit_claim", json!({ "claim": "main is pushed to origin" })),
            ("load", json!({ "handover": "A" })),
            ("drop", json!({ "handover": "A" })),
        ] {
            server.call(tool, arguments).unwrap();
        }
        server.call("load", json!({ "handover": "clear-resume/main" })).unwrap_err();
    });
    assert_lacks(&tools, " socket(");
    for (name, fields) in [
        ("SessionStart", json!({ "source": "startup" })),
        ("UserPromptSubmit", json!({ "prompt": "continue B" })),
        ("PreToolUse", json!({ "tool_name": "mcp__plugin_clear-resume_handover__list" })),
        ("PostToolUse", json!({ "tool_name": "Bash" })),
        ("Stop", json!({})),
        ("StopFailure", json!({})),
        ("SessionEnd", json!({})),
    ] {
        assert_lacks(&trace_event(&machine, name, fields), " socket(");
    }
    assert_eq!(machine.statuses(), ["A Tides dropped", "B Charts loaded"]);

    configure(&machine, "web = true");
    assert_has(&trace_event(&machine, "SessionStart", json!({})), " socket(AF_INET");
}

#[test]
fn idle_hooks_spend_one_failed_call_on_it() {
    let machine = machine();
    for (name, expected) in [("SessionStart", 1), ("UserPromptSubmit", 0), ("PostToolUse", 0), ("Stop", 0)] {
        let trace = trace_event(&machine, name, json!({ "prompt": "hello" }));
        let is_ours = |line: &&str| ["/local/sync", "/local/web", "/.git/"].iter().any(|path| line.contains(path));
        let calls: Vec<_> = trace.lines().filter(is_ours).collect();
        assert!(calls.len() == expected && calls.iter().all(|call| call.contains("ENOENT")), "{name}: {calls:#?}");
        assert_eq!(trace.matches("execve(").count(), 1);
    }
}
