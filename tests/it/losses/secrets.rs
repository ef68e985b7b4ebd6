//! A save keeps secrets off the disk, and keeps what only stands where one would.

use crate::support::{Sandbox, assert_has, assert_lacks, files};

#[test]
fn a_commit_after_the_word_token_stays_and_a_token_of_the_same_shape_does_not() {
    let sandbox = Sandbox::new();
    let commit = sandbox.git(&["rev-parse", "HEAD"]);
    let token: String = commit.chars().rev().collect();
    sandbox.save(&format!("# Login\n\nFix for the refresh token: {commit}\nStaging token: {token}\n"), &[]);

    let loaded = sandbox.cli(&["load", "A"]).ok();
    assert_has(&loaded, &format!("refresh token: {commit}"));
    assert_has(&loaded, "Staging token: [REDACTED]");
    for file in files(&sandbox.store()) {
        assert_lacks(&String::from_utf8_lossy(&std::fs::read(file).unwrap()), &token);
    }
}
