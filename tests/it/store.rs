//! The store on disk: its privacy, its neighbour, and what it prunes.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use clear_resume::internals::Store;
use serde_json::{Value, json};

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

/// A sandbox with a copy of the store `name`, each of whose records reads back whole. These stores are never edited:
/// users have ones like them.
fn opened_whole(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores").join(name);
    for file in files(&fixture) {
        let bytes = fs::read(&file).unwrap();
        write(sandbox.store().join(file.strip_prefix(&fixture).unwrap()), &bytes);
        if let Ok(stored @ Value::Object(_)) = serde_json::from_slice(&bytes) {
            let id = stored["card"]["id"].as_str().unwrap().parse().unwrap();
            assert_holds(&json!(Store::at(sandbox.store()).read(&id).unwrap()), &stored);
        }
    }
    sandbox
}

#[test]
fn a_store_of_format_2_opens_whole() {
    let sandbox = opened_whole("format-2");
    assert_eq!(
        sandbox.statuses(),
        ["A Draft replaced", "A Tide units waiting", "B Buoys dropped", "C Rescued: Metres everywhere loaded"]
    );
    let listed = sandbox.cli(&["list", "--all"]).ok();
    ["pinned", "done"].iter().for_each(|standing| assert_has(&listed, standing));
    let loaded = sandbox.cli(&["load", "A"]).ok();
    for kept in ["Audit: failed", "以后不要改 vendor 目录", "2. Label the axis.", "`pytest` failed (exit 1)"] {
        assert_has(&loaded, kept);
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let sandbox = opened_whole("format-1");
    let rescued = "C Rescued: Convert the gauge readings to metres loaded";
    assert_eq!(
        sandbox.statuses(),
        [
            "A Draft replaced",
            "A Tide units waiting",
            "B 潮汐图表 waiting",
            rescued,
            "D Buoys dropped",
            "F Owned waiting"
        ]
    );
    let loaded = sandbox.cli(&["load", "A"]).ok();
    for kept in ["Round before storing.", "Audit: failed", "以后不要改 vendor 目录", "`cargo test` failed (exit 101)"]
    {
        assert_has(&loaded, kept);
    }
    assert_has(&sandbox.cli(&["load", "B"]).ok(), "it is logarithmic");
    assert_has(&sandbox.cli(&["restore", "D"]).ok(), "continue D");
    assert!(Store::at(sandbox.store()).is_erased(&"ncenwbm0m2".parse().unwrap()));
    assert_eq!(sandbox.save("# New\nx", &[])["slot"], "G");
}

/// Whether `read` has all that `stored` has. A later format may add fields.
#[track_caller]
fn assert_holds(read: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| assert_holds(&read[name], field)),
        Value::Array(items) => {
            assert_eq!(read.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&read[at], item));
        }
        _ => assert_eq!(read, stored),
    }
}

#[test]
fn a_load_finds_the_same_with_the_saves_reading_as_without_it() {
    let sandbox = Sandbox::new();
    let saved = sandbox.save("# Tides\n`tide` is in `src/lib.rs`. Changed `README.md`. On branch `main`.", &[]);
    let reading = sandbox.store().join(format!("store/local/readings/{}.json", saved["id"].as_str().unwrap()));
    let findings = || sandbox.cli(&["audit", "--json", "--handover", "A"]).json()["claims"].take();
    write(sandbox.project.join("src/lib.rs"), "pub fn ebb() {}\n");
    let expected = findings();
    assert_has(&expected.to_string(), "true when saved");

    let other = sandbox.save("# Charts\nSee `docs/charts.md`.", &[]);
    let foreign = fs::read(reading.with_file_name(format!("{}.json", other["id"].as_str().unwrap()))).unwrap();
    for content in [&foreign[..], b"[", b""] {
        write(&reading, content);
        assert_eq!(findings(), expected);
    }
    sandbox.cli(&["drop", "--forever", "A"]).ok();
    assert!(!reading.exists());
}
