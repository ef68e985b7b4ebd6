//! The index of a large store says what the files say, whatever happens to either, and spares reading them.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::crowd::{CROWD, id};
use crate::support::{Sandbox, assert_has, files, write};

fn crowded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.crowd();
    sandbox.cli(&["list", "--all", "buoy"]).ok();
    assert_eq!(index(&sandbox).len(), 3);
    sandbox
}

fn index(sandbox: &Sandbox) -> Vec<PathBuf> {
    files(&sandbox.store().join("store/local/index"))
}

fn path(sandbox: &Sandbox, folder: &str, n: usize) -> PathBuf {
    sandbox.store().join(format!("store/{folder}/{}.json", id(n)))
}

fn found(sandbox: &Sandbox, query: &str) -> Vec<String> {
    let rows = sandbox.cli(&["list", "--all", "--json", query]).json();
    rows.as_array().unwrap().iter().map(|row| row["title"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_lists_the_files(sandbox: &Sandbox) {
    let row = |path: PathBuf| {
        let record: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        ["slot", "title", "status"].map(|key| record["card"][key].as_str().unwrap()).join(" ")
    };
    let paths = ["store/waiting", "store/archive"].into_iter().flat_map(|folder| files(&sandbox.store().join(folder)));
    let mut rows: Vec<_> = paths.map(row).collect();
    rows.sort();
    assert_eq!(sandbox.statuses(), rows);
}

#[test]
fn it_follows_every_change_and_every_sync() {
    let sandbox = crowded();
    sandbox.save("# Tides\nA lighthouse.", &[]);
    assert_has(sandbox.window().start("startup").model(), "A lighthouse.");
    for args in [&["load", "A"][..], &["restore", "Crowd 7"], &["drop", &id(130)], &["done", &id(9)], &["pin", &id(1)]]
    {
        sandbox.cli(args).ok();
        assert_lists_the_files(&sandbox);
    }
    let saved = sandbox.save("# Charts", &["--replaces", &id(131)]);
    assert_eq!(saved["slot"], sandbox.cli(&["load", "--peek", "--json", &id(131)]).json()["slot"]);
    assert_eq!([found(&sandbox, "LIGHTHOUSE"), found(&sandbox, "buoy130x")], [["Tides"], ["Crowd 130"]]);

    let other = Sandbox::new();
    sandbox.git_in(&sandbox.root, &["init", "-q", "--bare", "remote.git"]);
    for machine in [&sandbox, &other] {
        write(machine.store().join("config.toml"), "sync = 'manual'");
        machine.cli(&["sync", "init", sandbox.root.join("remote.git").to_str().unwrap()]).ok();
    }
    for args in [&["drop", "--forever", &id(20)][..], &["restore", &id(30)], &["load", &id(140)], &["sync"]] {
        other.cli(args).ok();
    }
    sandbox.cli(&["sync"]).ok();
    assert_lists_the_files(&sandbox);
    assert_eq!(sandbox.statuses(), other.statuses());
}

/// As a release that keeps no index does, and as soon after our own write as can be.
#[test]
fn it_notices_another_program_that_writes_beside_it() {
    let sandbox = crowded();
    let saved = sandbox.save("# Tides\nA lighthouse.", &[]);
    let (mine, aside) = (sandbox.record(&saved), sandbox.root.join("aside"));
    fs::rename(&mine, &aside).unwrap();
    sandbox.cli(&["load", &id(121)]).ok();
    assert!(sandbox.window().start("startup").is_nothing());
    fs::rename(&aside, &mine).unwrap();
    sandbox.cli(&["load", &id(122)]).ok();
    assert_has(sandbox.window().start("startup").model(), "A lighthouse.");

    let text = fs::read_to_string(path(&sandbox, "archive", 5)).unwrap();
    write(&aside, text.replace("buoy5x", "wreck5").replace("Crowd 5", "Sunken5"));
    fs::rename(&aside, path(&sandbox, "archive", 5)).unwrap();
    fs::remove_file(path(&sandbox, "archive", 6)).unwrap();
    assert_eq!(found(&sandbox, "wreck5"), ["Sunken5"]);
    assert_has(&sandbox.cli(&["show", "Sunken5"]).ok(), "wreck5");
    assert_lists_the_files(&sandbox);
}

#[test]
fn a_record_that_is_damaged_in_place_or_copied_is_reported_until_it_is_mended() {
    for (folder, n) in [("archive", 3), ("waiting", 130)] {
        let sandbox = crowded();
        let (path, copy) = (path(&sandbox, folder, n), path(&sandbox, folder, n).with_file_name("copy.json"));
        let whole = fs::read(&path).unwrap();
        write(&path, &whole[..whole.len() - 9]);
        assert_has(&sandbox.setup(&["doctor"]).out, "is damaged");
        write(&copy, &whole);
        let listed = sandbox.cli(&["list", "--all", "--json"]);
        ["is damaged", "is a stray copy"].into_iter().for_each(|words| assert_has(&listed.err, words));
        assert_eq!(listed.json().as_array().unwrap().len(), 2 * CROWD - 1);
        fs::remove_file(copy).unwrap();
        write(&path, whole);
        assert_lists_the_files(&sandbox);
    }
}

#[test]
fn it_is_rebuilt_after_any_damage() {
    let sandbox = crowded();
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..15 {
        sandbox.cli(&[if round % 2 == 0 { "restore" } else { "drop" }, &id(round / 2)]).ok();
        for file in index(&sandbox) {
            let mut bytes = fs::read(&file).unwrap();
            let at = random.usize(..bytes.len());
            match round % 5 {
                0 => bytes[at] ^= 1 << random.u8(..8),
                1 => bytes.truncate(at),
                2 => bytes.truncate(bytes.len() - 120),
                3 => bytes[at..].fill(0),
                _ => drop(bytes.drain(..at)),
            }
            write(&file, bytes);
        }
        assert_lists_the_files(&sandbox);
        assert_eq!(found(&sandbox, "buoy").len(), 2 * CROWD, "round {round}");
    }
    fs::remove_dir_all(sandbox.store().join("store/local/index")).unwrap();
    assert_eq!(found(&sandbox, "buoy77x"), ["Crowd 77"]);
    assert_eq!(index(&sandbox).len(), 3);
}

#[test]
fn it_holds_no_text_and_nothing_of_an_erased_handover() {
    let sandbox = crowded();
    let holds = |bytes: &[u8]| {
        index(&sandbox).iter().any(|file| memchr::memmem::find(&fs::read(file).unwrap(), bytes).is_some())
    };
    assert!(!holds(b"Crowd") && !holds(b"buoy"));
    // The last of a task, which no other names as its parent, and one that has been in both folders.
    sandbox.cli(&["load", &id(125)]).ok();
    for erased in [id(3), id(125)] {
        let number = (u64::from_str_radix(&erased, 36).unwrap() + 1).to_le_bytes();
        sandbox.cli(&["list", "--all", "buoy"]).ok();
        assert!(holds(&number));
        sandbox.cli(&["drop", "--forever", &erased]).ok();
        assert!(!holds(&number));
    }
    assert_lists_the_files(&sandbox);
}

/// Needs `strace`.
#[cfg(target_os = "linux")]
#[test]
fn no_command_reads_every_record() {
    use crate::support::{BIN, run};
    let sandbox = crowded();
    let (log, window) = (sandbox.root.join("trace"), sandbox.window());
    let start = window.payload("SessionStart", serde_json::json!({ "source": "startup" }));
    let opened = |args: &[&str], input: &str, folder: &str| {
        let mut strace = sandbox.command("strace");
        strace.args(["-f", "-qq", "-e", "trace=openat", "-o"]).arg(&log).arg(BIN).args(args);
        assert_eq!(run(strace.env("CLAUDE_PID", window.pid().to_string()), input).err, "");
        let trace = fs::read_to_string(&log).unwrap();
        trace.lines().filter(|line| line.contains(&format!("{folder}/crowd"))).count()
    };
    assert_eq!([opened(&["hook"], &start, ""), opened(&["save"], "# Tides", ""), opened(&["stats"], "", "")], [0; 3]);
    assert_eq!([opened(&["hook"], &start, ""), opened(&["load", "A"], "", "")], [0; 2]);
    for args in [
        &["list", "--all", "--limit", "125"][..],
        &["list", "--all", "buoy77x"],
        &["log", "Crowd 77"],
        &["drop", "--forever", "Crowd 76"],
    ] {
        assert!((1..20).contains(&opened(args, "", "archive")), "{args:?}");
    }
    assert_eq!(opened(&["list", "--all", "--json"], "", "archive"), CROWD - 1);
}

#[test]
fn a_page_is_a_part_of_the_whole_list() {
    let sandbox = crowded();
    sandbox.age(&sandbox.save("# Old, and of this project\nx", &[]), 100);
    let whole = sandbox.cli(&["list", "--all", "--json"]).json();
    for offset in [0, 1, 60, 118] {
        let page = sandbox.cli(&["list", "--all", "--json", "--limit", "5", "--offset", &offset.to_string()]).json();
        let ids = |rows: &[Value]| rows.iter().map(|row| row["id"].clone()).collect::<Vec<_>>();
        assert_eq!(ids(page.as_array().unwrap()), ids(&whole.as_array().unwrap()[offset..offset + 5]));
    }
    assert_eq!(whole[0]["title"], "Old, and of this project");
}
