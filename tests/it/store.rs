//! The store on disk: its privacy, its neighbour, and what it prunes.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::*;

#[cfg(unix)]
#[test]
fn everything_is_private_to_the_user() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.save("# T\nx", &[]);
    sandbox.window().start("startup");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for file in files(&sandbox.store()) {
        assert_eq!(mode(&file), 0o600, "{file:?}");
        assert!(file.ancestors().skip(1).take_while(|dir| *dir != sandbox.home).all(|dir| mode(dir) == 0o700));
    }
}

#[test]
fn the_node_plugins_sync_does_not_see_our_files() {
    let sandbox = Sandbox::new();
    write(sandbox.store().join("loaded/theirs.md"), "theirs");
    sandbox.git_in(&sandbox.store(), &["init", "-q"]);
    sandbox.save("# T\nx", &[]);
    sandbox.window().start("startup");
    assert_eq!(sandbox.git_in(&sandbox.store(), &["status", "--porcelain", "-uall"]), "?? loaded/theirs.md");
}

#[test]
fn age_prunes_copies_and_sessions_but_no_handover() {
    let sandbox = Sandbox::new();
    write(sandbox.store().join("loaded/theirs.md"), "theirs");
    sandbox.save("# T\nx", &[]);
    let mut old = sandbox.window();
    old.start("startup");
    old.stop();
    drop(old);
    for file in files(&sandbox.store()) {
        let long_ago = SystemTime::now() - Duration::from_secs(40 * 86_400);
        File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
    }
    sandbox.window().start("startup");
    let count = |folder: &str| fs::read_dir(sandbox.store().join(folder)).unwrap().count();
    assert_eq!(["store/loaded", "store/local/sessions", "store/local/windows", "loaded"].map(count), [0, 1, 1, 1]);
    assert_eq!(sandbox.statuses(), ["A T loaded"]);
}

#[cfg(unix)]
#[test]
fn a_tilde_in_the_stores_path_is_the_home_folder() {
    let sandbox = Sandbox::new();
    run(sandbox.command(BIN).arg("save").env("CLEAR_RESUME_HOME", "~/notes"), "x").ok();
    assert!(sandbox.home.join("notes/store/waiting").exists() && !sandbox.project.join("~").exists());
}
