//! The audit on real repositories: unusual layouts, hostile names, drift, and a stand-in for docker.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Sandbox, write};

/// Gives the project a remote that has its branches.
pub fn with_origin(sandbox: &Sandbox) {
    sandbox.git(&["init", "-q", "--bare", "-b", "main", "../origin.git"]);
    sandbox.git(&["remote", "add", "origin", "../origin.git"]);
    sandbox.git(&["push", "-qu", "origin", "--all"]);
}

/// A `PATH` whose `docker` lists as Docker's documentation says, in the format that it is asked for.
pub fn docker_stand_in(sandbox: &Sandbox) -> OsString {
    const SCRIPT: &str = r#"#!/bin/sh
case "$*" in
'images --no-trunc --format {{.Repository}}	{{.Tag}}	{{.ID}}') printf 'parcel-api\t1.4\tsha256:77af4d6b9913\n' ;;
'ps --all --no-trunc --format {{.Names}}	{{.State}}	{{.ID}}')
    printf 'parcel-db\trunning\tca5534a51dd0\nparcel-worker\texited\t9ca9747b2331\n' ;;
*) exit 125 ;;
esac
"#;
    let docker = sandbox.root.join("bin/docker");
    if !docker.exists() {
        write(&docker, SCRIPT);
        fs::set_permissions(&docker, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([sandbox.root.join("bin")].into_iter().chain(std::env::split_paths(&path))).unwrap()
}
