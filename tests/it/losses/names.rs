//! A slot means the handover that the user was told of.

use serde_json::json;

use super::{cloud, peek, slot};
use crate::support::remote::{Remote, clone, eventually, id, sync};
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run};

/// The desktop was told A for its own. Sync has since given A to the laptop's, and nobody has said so.
fn contested(remote: &Remote) -> (Sandbox, Sandbox) {
    let (laptop, desktop) = (remote.joined_by_hand(), remote.joined_by_hand());
    assert_eq!(slot(&laptop.save("# Laptop", &["--mode", "passphrase"])), "A");
    sync(&laptop);
    assert_eq!(slot(&desktop.save("# Desktop", &["--mode", "passphrase"])), "A");
    sync(&desktop);
    assert_eq!(desktop.statuses(), ["A Laptop waiting", "B Desktop waiting"]);
    (laptop, desktop)
}

#[track_caller]
fn assert_names_both(said: &str, titles: [&str; 2]) {
    ["A is ambiguous", titles[0], titles[1]].into_iter().for_each(|words| assert_has(said, words));
}

#[test]
fn a_slot_that_sync_has_moved_is_refused_until_the_user_has_heard() {
    let remote = Remote::new();
    let (laptop, desktop) = contested(&remote);
    for args in ["drop A", "drop A --forever", "load a", "restore A", "done A", "pin A", "save --replaces A"] {
        let ran = run(desktop.command(BIN).args(args.split(' ')), "# Third");
        assert_eq!(ran.code, Some(2), "{args}");
        assert_names_both(&ran.err, ["Laptop", "Desktop"]);
    }
    let mut server = desktop.server();
    for tool in ["load", "drop", "audit_claim"] {
        assert_names_both(&server.call(tool, json!({ "handover": "A" })).unwrap_err(), ["Laptop", "Desktop"]);
    }
    assert_eq!(desktop.statuses(), ["A Laptop waiting", "B Desktop waiting"]);

    sync(&laptop);
    assert_eq!(peek(&laptop, "A")["title"], "Laptop", "there it is what the user was told");
    assert_has(&desktop.cli(&["sync"]).ok(), "\"Desktop\" is now: continue B");
    assert_has(&desktop.cli(&["drop", "A"]).ok(), "Dropped A \"Laptop\"");
}

#[test]
fn a_first_message_means_the_one_that_was_saved_here() {
    let remote = Remote::new();
    let (_laptop, desktop) = contested(&remote);
    let mut window = desktop.window();
    window.start("startup");
    assert_has(&window.prompt("drop A").0.to_string(), "Desktop");
    assert_eq!(desktop.statuses(), ["A Laptop waiting", "B Desktop dropped"]);
}

#[test]
fn a_third_machine_names_both() {
    let remote = Remote::new();
    let third = remote.joined_by_hand();
    let _others = contested(&remote);
    sync(&third);
    let mut window = third.window();
    window.start("startup");
    assert_names_both(window.prompt("continue A").user(), ["Laptop", "Desktop"]);
    assert_has(window.prompt("continue B").user(), "Loaded B \"Desktop\"");
}

#[test]
fn the_slot_of_a_loaded_handover_does_not_erase_one_that_arrives_in_it() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.joined_by_hand(), remote.joined_by_hand());
    laptop.save("# Laptop", &[]);
    sync(&laptop);
    desktop.save("# Desktop", &[]);
    desktop.cli(&["load", "A"]).ok();
    sync(&desktop);
    assert_names_both(&desktop.cli(&["drop", "A", "--forever"]).err, ["Laptop", "Desktop"]);
    assert_eq!(peek(&desktop, "A")["title"], "Laptop");
}

#[test]
fn a_move_in_the_background_erases_nothing_either() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.joined(), remote.joined());
    laptop.save("# Laptop", &[]);
    eventually("the push", || remote.history().contains("Laptop"));
    desktop.save("# Desktop", &[]);
    eventually("the second push", || remote.history().contains("Desktop"));
    assert_names_both(&desktop.cli(&["drop", "A", "--forever"]).err, ["Laptop", "Desktop"]);
}

#[test]
fn clones_that_save_one_after_the_other_get_different_phrases() {
    let origin = Remote::with_project();
    let saved = ["tides", "charts", "buoys", "lights", "wrecks"].map(|branch| {
        let machine = cloud(&origin);
        machine.git(&["switch", "-qc", branch]);
        machine.save(&format!("# On {branch}"), &[])
    });
    let third = cloud(&origin);
    for saved in &saved {
        assert_eq!(peek(&third, slot(saved))["title"], saved["title"]);
    }
}

#[test]
fn a_phrase_that_two_clones_were_both_given_is_ambiguous() {
    let (origin, apart) = (Remote::with_project(), Remote::with_project());
    cloud(&origin).save("# Tides", &[]);
    let early = cloud(&origin);
    assert_eq!(peek(&early, "A")["title"], "Tides");

    // As if it had fetched just before the first one pushed.
    let mut second = cloud(&apart);
    second.git(&["switch", "-qc", "charts"]);
    assert_eq!(slot(&second.save("# Charts", &[])), "A");
    apart.git(&["push", "-q", origin.path.to_str().unwrap(), "clear-resume/charts"]);
    std::fs::remove_dir_all(&second.project).unwrap();
    clone(&mut second, origin.path.to_str().unwrap(), &[]);

    for machine in [&early, &cloud(&origin)] {
        assert_names_both(&machine.cli(&["load", "A"]).err, ["Tides", "Charts"]);
        let mut window = machine.window();
        assert_lacks(window.start("startup").user(), "continue A");
        assert_names_both(window.prompt("continue A").user(), ["Tides", "Charts"]);
        let charts = peek(machine, "Charts");
        assert_eq!(id(&peek(machine, slot(&charts))), id(&charts));
    }
    assert_eq!(peek(&second, "A")["title"], "Charts", "where it was saved, it is what the user was told");
}
