//! `auto` with no client, or a broken one. `tests/clients/auto.rs` runs it with the real one.

use crate::support::{Sandbox, assert_has, assert_lacks, files};

#[test]
fn a_missing_client_has_its_own_ending_and_uses_up_no_handover() {
    let sandbox = Sandbox::new();
    sandbox.save("# Tide units", &[]);
    let ran = sandbox.setup(&["auto", "--resume", "A"]);
    assert_eq!((ran.code, ran.out.as_str()), (Some(127), ""));
    assert_has(&ran.err, "client-missing: cannot run claude");
    assert_has(&ran.err, "to resume: clear-resume auto --resume A");
    assert_eq!(sandbox.statuses(), ["A Tide units waiting"]);
    assert_eq!(sandbox.setup(&["auto", "--status", "--json"]).json()[0]["state"], "client-missing");
}

#[test]
fn a_dry_run_shows_what_would_start_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.save("# Tide units\nConvert 潮.", &[]);
    let before = files(&sandbox.store());
    let shown = sandbox.setup(&["auto", "Finish", "--resume", "a", "--dry-run", "--", "--model", "opus"]).ok();
    let defaults = "At most 20 windows and $20.00, rotating at 30 turns, $2.00 or 180000 tokens.";
    for expected in ["--permission-mode acceptEdits", "--model opus", defaults, "<task>\nFinish\n", "Convert 潮."] {
        assert_has(&shown, expected);
    }
    assert_lacks(&shown, "bypass");
    assert_eq!(files(&sandbox.store()), before);
}

#[test]
fn bad_arguments_are_refused_before_anything_starts() {
    let sandbox = Sandbox::new();
    for (args, cause) in [
        (&[][..], "<TASK>"),
        (&[" "], "the task is empty"),
        (&["--resume", "Q"], "no handover is named \"Q\""),
        (&["Finish", "--total-budget-usd", "0"], "above zero"),
        (&["Finish", "--window-budget-usd", "NaN"], "above zero"),
        (&["Finish", "--cwd", "no-such-folder"], "no-such-folder"),
    ] {
        let ran = sandbox.setup(&[&["auto"], args].concat());
        assert_eq!(ran.code, Some(2), "{ran:?}");
        assert_has(&ran.err, cause);
    }
    assert_has(&sandbox.setup(&["auto", "--status"]).ok(), "no run");
    assert_has(&sandbox.setup(&["auto", "--stop"]).ok(), "No run is in progress");
}

#[cfg(unix)]
#[test]
fn a_client_that_prints_junk_and_fails_leaves_the_task_and_no_secret() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let client = sandbox.root.join("claude");
    crate::support::write(
        &client,
        "#!/bin/sh\ntouch half-done.rs\nprintf '\\377{\\n[]\\n'\necho 'not logged in' >&2\nexit 1\n",
    );
    std::fs::set_permissions(&client, PermissionsExt::from_mode(0o755)).unwrap();
    let task = "Migrate postgres://app:hunter2secret@db/tides";
    let ran = sandbox.cli(&["auto", task, "--claude-bin", client.to_str().unwrap()]);
    assert_eq!(ran.code, Some(9), "{ran:?}");
    assert_has(&ran.err, "client-crashed: the client ended early (exit status: 1). not logged in");
    sandbox.cli(&["auto", "Another task", "--claude-bin", client.to_str().unwrap()]);
    assert!(sandbox.statuses().iter().map(|row| row.ends_with("waiting")).eq([true, true]));
    let handover = sandbox.cli(&["load", "A"]).ok();
    for expected in ["rescued", "Migrate postgres://app:", "half-done.rs"] {
        assert_has(&handover, expected);
    }
    for file in files(&sandbox.store()) {
        assert_lacks(&std::fs::read_to_string(file).unwrap(), "hunter2secret");
    }
}
