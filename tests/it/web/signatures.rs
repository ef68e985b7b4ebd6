//! Signed handovers, with real ssh keys and git's own verification.

use std::fs;

use serde_json::json;

use super::{cloud, list, post, start};
use crate::support::remote::Remote;
use crate::support::{BIN, Sandbox, assert_has, run, write};

/// Sets the machine's git to sign with a new key, and returns its public half.
fn sign_with_new_key(machine: &Sandbox, pass_phrase: &str) -> String {
    let key = machine.root.join("key");
    run(machine.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", pass_phrase, "-f"]).arg(&key), "").ok();
    for (name, value) in [("gpg.format", "ssh"), ("user.signingKey", key.to_str().unwrap()), ("commit.gpgSign", "on")] {
        machine.git(&["config", name, value]);
    }
    fs::read_to_string(key.with_extension("pub")).unwrap()
}

fn trust(machine: &Sandbox, key: &str) {
    let signers = machine.root.join("signers");
    write(&signers, format!("mate@example.invalid {key}"));
    machine.git(&["config", "gpg.ssh.allowedSignersFile", signers.to_str().unwrap()]);
}

#[test]
fn a_good_a_bad_and_a_missing_signature_are_told_apart() {
    let origin = Remote::with_project();
    let author = cloud(&origin, &[]);
    let key = sign_with_new_key(&author, "");
    author.save("# Good", &[]);
    post(&author, "missing", "# Missing", &[]);
    // The good commit's signature, over another note.
    let other = post(&author, "bad", "# Bad", &[]);
    let tree = |commit: &str| origin.git(&["rev-parse", &format!("{commit}^{{tree}}")]);
    let altered =
        origin.git(&["cat-file", "commit", "clear-resume/main"]).replace(&tree("clear-resume/main"), &tree(&other));
    let altered =
        run(author.command("git").args(["hash-object", "-w", "-t", "commit", "--stdin"]), altered + "\n").ok();
    author.git(&["push", "-q", "origin", &format!("+{}:refs/heads/clear-resume/bad", altered.trim())]);

    let reader = cloud(&origin, &[]);
    let signature =
        |title: &str| list(&reader).into_iter().find(|it| it["title"] == title).unwrap()["signature"].take();
    assert_eq!(signature("Good"), json!({ "state": "unchecked" }));
    trust(&reader, &sign_with_new_key(&reader, ""));
    assert_eq!(signature("Good"), json!({ "state": "unknown_key" }));
    trust(&reader, &key);
    assert_eq!(signature("Good"), json!({ "state": "good", "signer": "mate@example.invalid" }));
    assert_eq!(signature("Bad"), json!({ "state": "bad" }));
    assert_eq!(signature("Missing"), json!({ "state": "missing" }));

    let (window, said) = start(&reader);
    let row = |title: &str| said.user().lines().find(|line| line.contains(title)).unwrap();
    assert_has(row("\"Good\""), "untrusted, good signature by \"mate@example.invalid\"");
    assert_has(row("\"Bad\""), "untrusted, BAD signature");
    assert_has(row("\"Missing\""), "untrusted, unsigned");
    let slot = list(&reader).into_iter().find(|it| it["title"] == "Bad").unwrap()["slot"].take();
    let said = window.prompt(&format!("continue {}", slot.as_str().unwrap()));
    assert_has(said.model(), "BAD signature");
    assert_has(said.user(), "BAD signature");
}

#[test]
fn a_locked_key_is_not_asked_for_and_the_note_goes_unsigned() {
    let origin = Remote::with_project();
    let author = cloud(&origin, &[]);
    sign_with_new_key(&author, "open sesame");
    assert_has(&run(author.command(BIN).arg("save"), "# Tides").ok(), "It could not be signed");
    assert_eq!(list(&cloud(&origin, &[]))[0]["signature"]["state"], "missing");
}
