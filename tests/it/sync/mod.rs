//! Sync between stores, through real bare repositories.

mod convergence;
mod faults;
#[cfg(target_os = "linux")]
mod off;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::agent::Server;
use crate::support::remote::{Remote, clone, eventually, id, sync};
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, run, write};

#[test]
fn init_says_what_is_sent_and_merges_what_each_side_has() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.machine(), remote.machine());
    desk.save("# Tides", &[]);
    laptop.save("# Charts", &[]);

    let said = desk.cli(&["sync", "init", &remote.url]).ok();
    let (before, _) = said.split_once("Synced with").unwrap();
    ["note", "trail", "your own words"].into_iter().for_each(|part| assert_has(before, part));
    let said = laptop.cli(&["sync", "init", &remote.url]).ok();
    assert_has(&said, "1 sent, 1 received");
    assert_has(&said, "\"Charts\" is now: continue B");
    sync(&desk);
    for machine in [&desk, &laptop] {
        assert_eq!(machine.statuses(), ["A Tides waiting", "B Charts waiting"]);
        let is_open = |path: &std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 0o077 != 0;
        assert_eq!(files(&machine.store()).into_iter().find(is_open), None);
    }
}

#[test]
fn a_remote_that_is_missing_or_wrong_is_a_clear_error_and_changes_nothing() {
    let remote = Remote::new();
    let error = |machine: &Sandbox, args: &[&str]| {
        let ran = machine.cli(args);
        assert_eq!(ran.code, Some(2));
        ran.err
    };
    assert_has(&error(&remote.machine(), &["sync"]), "clear-resume sync init URL");

    let machine = remote.joined_by_hand();
    machine.git(&["remote", "add", "origin", &remote.url]);
    for url in ["nowhere.git", "origin"] {
        assert_has(&error(&machine, &["sync", "init", url]), "does not appear to be a git repository");
    }
    assert_has(&error(&machine, &["sync", "init", "--", "--upload-pack=x"]), "not a git URL");
    assert_eq!(sync(&machine)["remote"], *remote.url);

    machine.cli(&["sync", "leave"]).ok();
    assert_has(&error(&machine, &["sync"]), "not set up");
}

#[test]
fn a_handover_travels_by_itself_and_loads_in_a_clone_at_another_path() {
    let (remote, origin) = (Remote::new(), Remote::with_project());
    let (mut desk, mut laptop) = (remote.joined(), remote.joined());
    clone(&mut desk, origin.path.to_str().unwrap(), &[]);
    clone(&mut laptop, &format!("file://{}", origin.path.display()), &[]);

    // Its window stays open, which holds it back on that machine only.
    let mut window = desk.window();
    window.start("startup");
    window.save("# Tides\nThe units are in `src/lib.rs`.", &[]);
    eventually("the push", || remote.history().contains("Tides"));
    assert_has(&remote.history(), r#""owner":null"#);
    assert_lacks(&remote.history(), &window.session());

    let elsewhere = laptop.repository("elsewhere");
    assert!(laptop.window().in_folder(&elsewhere).start("startup").is_nothing());
    eventually("the fetch", || laptop.statuses() == ["A Tides waiting"]);
    fs::remove_file(laptop.project.join("src/lib.rs")).unwrap();
    let mut other = laptop.window();
    let said = other.start("startup");
    assert_has(said.model(), "The units are in");
    assert_has(said.model(), "checked against this checkout");
    assert_has(said.model(), "Audit: warnings");

    other.prompt("go on");
    other.stop();
    eventually("the second push", || remote.history().contains(r#""status":"loaded""#));
    sync(&desk);
    assert_eq!(desk.statuses(), ["A Tides loaded"]);
    assert_eq!((desk.log(), laptop.log()), Default::default());
}

#[test]
fn a_save_through_the_server_is_pushed() {
    let remote = Remote::new();
    let machine = remote.joined();
    machine.server().call("save_handover", json!({ "body": "# Tides" })).unwrap();
    eventually("the push", || remote.history().contains("Tides"));
}

#[test]
fn so_is_one_through_a_server_whose_binary_has_been_upgraded() {
    let remote = Remote::new();
    let machine = remote.joined();
    let program = machine.root.join("clear-resume");
    // Written by another process, since a file that any thread here has open for writing cannot be started.
    let install = || run(machine.command("cp").arg(BIN).arg(&program), "").ok();
    install();
    let mut server = Server::start(machine.command(&program).arg("serve"));
    fs::remove_file(&program).unwrap();
    install();
    server.call("save_handover", json!({ "body": "# Tides" })).unwrap();
    eventually("the push", || remote.history().contains("Tides"));
}

#[test]
fn a_handover_is_found_after_its_folder_has_moved() {
    let mut machine = Sandbox::new();
    machine.save("# Tides\nSee `src/lib.rs`.", &[]);
    let (moved, stranger) = (machine.root.join("moved"), machine.repository("stranger"));
    fs::rename(&machine.project, &moved).unwrap();
    machine.project = moved;

    assert!(machine.window().in_folder(&stranger).start("startup").is_nothing());
    let said = machine.window().start("startup");
    assert_has(said.model(), "Audit: passed");
    assert_has(said.model(), "checked against this checkout");
}

#[test]
fn a_drop_outlasts_a_start_on_another_machine() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined_by_hand());
    desk.save("# Tides", &[]);
    sync(&desk);
    sync(&laptop);
    laptop.cli(&["drop", "A"]).ok();
    for _ in 0..3 {
        assert_has(desk.window().start("startup").user(), "Loaded A");
    }
    assert_eq!(sync(&desk)["sent"], 0, "which window holds it is no news");
    sync(&laptop);
    sync(&desk);
    assert_eq!(desk.statuses(), ["A Tides dropped"]);
}

#[test]
fn an_erase_reaches_every_copy_and_says_what_it_cannot_reach() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined_by_hand());
    desk.save("# Tides", &[]);
    sync(&desk);
    sync(&laptop);
    laptop.cli(&["load", "A"]).ok();
    assert_has(&desk.cli(&["drop", "A", "--forever"]).ok(), "stays in the git history of the remote");
    for machine in [&laptop, &desk, &laptop] {
        sync(machine);
    }
    assert_eq!((desk.statuses(), laptop.statuses()), Default::default());
    assert_eq!(files(&laptop.store().join("store/loaded")).len(), 0);
    assert_eq!(remote.joined_by_hand().statuses().len(), 0);
}

#[test]
fn the_user_hears_once_that_a_pass_phrase_has_changed() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined());
    desk.save("# Tides", &["--mode", "passphrase"]);
    sync(&desk);
    assert_eq!(laptop.save("# Charts", &["--mode", "passphrase"])["slot"], "A");
    eventually("the push", || remote.history().contains("Charts"));

    let said = laptop.window().start("startup");
    assert_has(said.user(), "\"Charts\" is now: continue B");
    assert_eq!(said.model(), "");
    assert!(laptop.window().start("startup").is_nothing());
}

#[test]
fn until_the_user_has_heard_the_old_pass_phrase_means_what_it_did() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined());
    desk.save("# Tides", &["--mode", "passphrase"]);
    sync(&desk);
    remote.begin("hang");
    laptop.save("# Charts", &["--mode", "passphrase"]);
    let mut window = laptop.window();
    window.start("startup");
    remote.end("hang");
    eventually("the push", || remote.history().contains("Charts"));
    assert_has(window.prompt("continue A").user(), "Loaded B \"Charts\"");
}

#[test]
fn a_slot_names_its_latest_holder_on_every_machine() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined_by_hand());
    for (machine, note) in [(&laptop, "# Earlier"), (&desk, "# Later")] {
        machine.save(note, &[]);
        machine.cli(&["load", "A"]).ok();
        sync(machine);
    }
    sync(&laptop);
    for machine in [&desk, &laptop] {
        assert_eq!(machine.cli(&["load", "A", "--peek", "--json"]).json()["title"], "Later");
    }
}

#[test]
fn a_newer_or_damaged_record_on_the_remote_is_reported_and_hides_no_other() {
    let remote = Remote::new();
    let desk = remote.joined_by_hand();
    let [newer, damaged, _] = ["# Newer", "# Damaged", "# Sound"].map(|note| desk.save(note, &[]));
    sync(&desk);
    let path = |summary| format!("{0:.1}/{0}.json", id(summary));
    remote.edit("clear-resume-store", |dir| {
        write(dir.join(path(&newer)), r#"{"format":99}"#);
        write(dir.join(path(&damaged)), r#"{"format":1,"ca"#);
        write(dir.join("z/zzzzzzzzzz.json"), "junk");
        write(dir.join("README.md"), "Mine");
    });

    let laptop = remote.joined();
    assert_eq!(laptop.statuses(), ["C Sound waiting"]);
    let skipped = &sync(&laptop)["skipped"];
    assert_has(skipped[id(&newer)].as_str().unwrap(), "upgrade clear-resume");
    assert_has(skipped[id(&damaged)].as_str().unwrap(), "damaged");
    assert_has(laptop.window().start("resume").user(), "Sync cannot read 3 handovers");
    assert_has(&laptop.setup(&["doctor"]).out, "clear-resume drop --forever zzzzzzzzzz");

    // A machine with a sound copy mends the damaged one. Nothing overwrites the newer.
    desk.cli(&["drop", id(&newer)]).ok();
    desk.cli(&["sync"]).ok();
    desk.cli(&["drop", "--forever", "zzzzzzzzzz"]).ok();
    sync(&desk);
    assert_eq!(sync(&laptop)["skipped"].as_object().unwrap().len(), 1);
    assert_eq!(laptop.statuses(), ["B Damaged waiting", "C Sound waiting"]);
    assert_eq!(remote.git(&["show", &format!("clear-resume-store:{}", path(&newer))]), r#"{"format":99}"#);
    assert_eq!(remote.git(&["show", "clear-resume-store:README.md"]), "Mine");
}
