//! The command line's results, errors and exit codes.

use crate::support::*;

#[test]
fn json_has_the_fields_that_scripts_rely_on() {
    let sandbox = Sandbox::new();
    let saved = sandbox.save("# Tides\n\nSee `src/lib.rs`.", &[]);
    for field in ["id", "slot", "title", "mode", "status", "project", "branch", "saved_at", "verdict"] {
        assert_eq!(sandbox.cli(&["list", "--json"]).json()[0][field].as_str().unwrap(), saved[field]);
    }
    sandbox.commit("src/lib.rs", "changed", "Change");
    let loaded = sandbox.cli(&["--json", "load"]).json();
    assert_eq!([&loaded["status"], &loaded["body"]], ["loaded", "# Tides\n\nSee `src/lib.rs`."]);
    let claim = &loaded["audit"]["claims"][0];
    assert_eq!([&claim["kind"], &claim["subject"]], ["file", "src/lib.rs"]);
    assert_eq!(claim["line"], 3);
    let kinds: Vec<_> = loaded["drift"].as_array().unwrap().iter().map(|drift| &drift["kind"]).collect();
    assert_eq!(kinds, ["head", "file"]);
}

#[test]
fn exit_codes_tell_a_failed_audit_from_an_error() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.cli(&["audit", "--claim", "Changed `src/lib.rs`"]).code, Some(0));
    let failed = sandbox.cli(&["audit", "--claim", "- Added `src/ghost.rs`"]);
    assert_eq!(failed.code, Some(1));
    assert_lacks(&failed.out, "\x1b");
    write(sandbox.root.join("big.md"), "x".repeat(262_145));
    write(sandbox.root.join("latin.md"), b"caf\xe9");
    for (args, cause) in [
        (&["save"][..], "the note is empty"),
        (&["save", "../big.md"], "256 KiB"),
        (&["save", "../latin.md"], "not UTF-8"),
        (&["save", "missing.md"], "cannot read missing.md"),
        (&["save", "README.md", "--replaces", "Q"], "no handover is named \"Q\""),
        (&["load", "--peak"], "--peak"),
        (&["rescue"], "nothing to rescue"),
    ] {
        let ran = sandbox.cli(args);
        assert_eq!((ran.code, ran.out.as_str()), (Some(2), ""), "{args:?}");
        assert_has(&ran.err, cause);
    }
    assert!(sandbox.statuses().is_empty());
}

#[test]
fn a_note_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let note = "# 潮汐\n\n## 下一步\n修改了`src/lib.rs`，新增了`src/ghost.rs`。\n";
    let windows = format!("\u{feff}{}", note.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let outcome = |bytes: &[u8]| {
        run(sandbox.command(BIN).arg("save"), bytes).ok();
        let loaded = sandbox.cli(&["load", "--json"]).json();
        sandbox.cli(&["drop", "--forever", loaded["id"].as_str().unwrap()]).ok();
        ["title", "body", "audit"].map(|field| loaded[field].clone())
    };
    let clean = outcome(note.as_bytes());
    assert_eq!(outcome(windows.as_bytes()), clean);
    assert_eq!(outcome(&utf16), clean);
}

#[test]
fn a_slot_is_not_reused_soon_and_restore_finds_a_free_one() {
    let sandbox = Sandbox::new();
    let first = sandbox.save("# First\nx", &[]);
    sandbox.cli(&["drop", "a"]).ok();
    let slots: Vec<_> = (0..25).map(|n| sandbox.save(&format!("# Note {n}\nx"), &[])["slot"].take()).collect();
    assert_eq!([&slots[0], &slots[7], &slots[24]], ["B", "J", "A"]);
    assert_has(&sandbox.cli(&["restore", first["id"].as_str().unwrap()]).ok(), "continue AA");
}

#[test]
fn secrets_and_erased_notes_leave_no_trace() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let store =
        || files(&sandbox.store()).iter().map(|path| std::fs::read_to_string(path).unwrap()).collect::<String>();
    let reply = run(sandbox.command(BIN).args(["save", "--title", &token]), format!("narwhal {token}")).ok();
    assert_has(&reply, "Masked: 2 × GitHub token");
    sandbox.cli(&["load", "A"]).ok();
    assert_has(&store(), "narwhal");
    assert_lacks(&store(), &token);
    sandbox.cli(&["drop", "A", "--forever"]).ok();
    assert_lacks(&store(), "narwhal");
    assert_eq!(sandbox.cli(&["restore", "A"]).code, Some(2));
}

#[test]
fn the_words_of_a_session_work_as_commands() {
    let sandbox = Sandbox::new();
    run(sandbox.command(BIN).arg("save"), "# Tides").ok();
    assert_has(&sandbox.cli(&["continue", "A", "--peek"]).ok(), "# Tides");
    assert_has(&sandbox.cli(&["remove", "A"]).ok(), "Dropped A");
}

#[test]
fn completions_name_the_commands() {
    assert_has(&Sandbox::new().cli(&["completions", "bash"]).ok(), "--forever");
}

#[test]
fn erasing_names_the_handovers_that_may_repeat_its_words() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let ids = ["draft", "final", "follower", "last"].map(|title| {
        let saved = window.save("## Do not\n- Feed the narwhal.", &["--title", title]);
        if title != "draft" {
            window.start("clear");
            window.stop();
        }
        saved["id"].as_str().unwrap().to_owned()
    });
    sandbox.save("unrelated", &[]);
    assert_has(&sandbox.cli(&["drop", "final", "--forever"]).ok(), &format!("notes stay: {} {}.", ids[2], ids[3]));
}

#[test]
fn a_title_names_its_handover_as_given_and_as_listed() {
    let sandbox = Sandbox::new();
    let title = format!("The  \"tide\" {}", "gauge ".repeat(30));
    sandbox.save("x", &["--title", &title]);
    sandbox.cli(&["load", "--peek", &title]).ok();
    let listed = sandbox.cli(&["list"]).ok();
    sandbox.cli(&["load", "--peek", listed.split("  ").find(|cell| cell.contains("tide")).unwrap().trim()]).ok();
}

#[test]
fn json_keeps_a_notes_control_characters_as_escapes() {
    let (sandbox, note) = (Sandbox::new(), "a\u{9b}2J\u{202e}b");
    sandbox.save(note, &[]);
    let ran = sandbox.cli(&["load", "A", "--json"]);
    assert_eq!(ran.json()["body"], note);
    assert!(!ran.out.contains(['\u{9b}', '\u{202e}']));
}
