//! The official MCP SDKs call every tool. Python's speaks the stateless protocol, TypeScript's uses `initialize`.

use std::process::Command;

use serde_json::json;

use crate::rig::{fixture, installed, isolated};
use crate::support::{BIN, assert_has, run};

fn calls_all_five_tools(client: &mut Command) {
    let note = "# Tide units\n## Next action\nConvert 潮 to metres.\n## State\n`src/lib.rs` exists.";
    let steps = [
        ("save_handover", json!({"body": note}), "continue A"),
        ("list", json!({}), "Tide units"),
        ("audit_claim", json!({"claim": "I deleted `src/lib.rs`."}), "refuted"),
        ("load", json!({"handover": "a", "peek": true}), "Convert 潮 to metres."),
        ("drop", json!({"handover": "A"}), "Tide units"),
        ("list", json!({"all": true}), "dropped"),
        ("load", json!({"handover": "no such title"}), "no such title"),
    ];
    let calls: Vec<_> =
        steps.iter().map(|(name, arguments, _)| json!({"name": name, "arguments": arguments})).collect();
    let seen = run(client.args([BIN, "serve"]), json!(calls).to_string()).json();

    let mut tools: Vec<_> = seen["tools"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    tools.sort_unstable();
    assert_eq!(tools, ["audit_claim", "drop", "list", "load", "save_handover"]);
    for (at, (_, _, expected)) in steps.iter().enumerate() {
        let reply = &seen["replies"][at];
        assert_has(reply["text"].as_str().unwrap(), expected);
        assert_eq!(reply["isError"], at == steps.len() - 1, "{reply}");
    }
}

#[test]
fn the_typescript_sdk_calls_all_five_tools() {
    isolated(|rig| calls_all_five_tools(rig.command("node").arg(fixture("sdks/client.js"))));
}

#[test]
fn the_python_sdk_calls_all_five_tools() {
    isolated(|rig| calls_all_five_tools(rig.command(installed(".venv/bin/python")).arg(fixture("sdks/client.py"))));
}
