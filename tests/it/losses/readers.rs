//! A reader that stops reading holds up nobody, and uses nothing up.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{BIN, Sandbox, files};

#[test]
fn no_lock_is_held_while_a_load_is_written() {
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "claude-code", "version": "0" } });
    let requests = [("initialize", hello), ("tools/call", json!({ "name": "load", "arguments": { "handover": "A" } }))];
    let requests =
        requests.map(|(method, params)| json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
    for args in [&["serve"][..], &["load", "A"]] {
        let sandbox = Sandbox::new();
        sandbox.save(&format!("# Tides\n{}", "潮汐图表的单位是米。\n".repeat(3600)), &[]);
        let mut child = sandbox.command(BIN).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(child.stdin.as_ref().unwrap(), "{}\n{}", requests[0], requests[1]).unwrap();
        // The reply has begun, and the rest of it is more than a pipe holds.
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 2000]).unwrap();

        let is_locked = |path: &std::path::PathBuf| File::open(path).is_ok_and(|file| file.try_lock().is_err());
        assert_eq!(files(&sandbox.store()).into_iter().find(is_locked), None, "{args:?}");
        sandbox.save("# Charts", &[]);
        assert_eq!(sandbox.statuses(), ["A Tides waiting", "B Charts waiting"]);

        let mut rest = Vec::new();
        let mut output = std::io::BufReader::new(child.stdout.take().unwrap());
        let end = if args == ["serve"] { b'\n' } else { 0 };
        std::io::BufRead::read_until(&mut output, end, &mut rest).unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(sandbox.statuses(), ["A Tides loaded", "B Charts waiting"]);
    }
}
