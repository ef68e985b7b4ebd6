//! Pinning: a pinned handover never goes stale, on any machine.

use crate::support::{Sandbox, assert_has, assert_lacks};

const MONTH: i64 = 30 * 24;

fn loads_by_itself(sandbox: &Sandbox) -> bool {
    sandbox.window().start("startup").model().contains("Sound the channel")
}

#[test]
fn an_old_handover_loads_by_itself_only_while_it_is_pinned() {
    let sandbox = Sandbox::new();
    sandbox.age(&sandbox.save("# Tides\nSound the channel.", &[]), MONTH);
    assert!(!loads_by_itself(&sandbox));
    assert_has(&sandbox.cli(&["pin", "a"]).ok(), "will not go stale");
    assert!(loads_by_itself(&sandbox));
    assert_has(&sandbox.cli(&["unpin", "Tides"]).ok(), "Unpinned");
    assert!(!loads_by_itself(&sandbox));
}

#[test]
fn a_pin_brings_nothing_back_from_the_archive() {
    let sandbox = Sandbox::new();
    sandbox.save("# Tides", &[]);
    sandbox.cli(&["drop", "A"]).ok();
    let said = sandbox.cli(&["pin", "A"]).ok();
    assert_has(&said, "clear-resume restore");
    assert_lacks(&said, "will not go stale");
    assert_eq!(sandbox.statuses(), ["A Tides dropped"]);
    assert_eq!(sandbox.cli(&["pin", "Z", "--json"]).json()["error"], "unknown_name");
}

#[cfg(unix)]
#[test]
fn a_pin_and_an_unpin_travel_and_do_not_undo_what_the_other_machine_did() {
    use crate::support::remote::{Remote, sync};

    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined_by_hand());
    let saved = desk.save("# Tides", &[]);
    let exchange = || [&desk, &laptop, &desk].map(sync);
    let is_pinned =
        |machine: &Sandbox| std::fs::read_to_string(machine.record(&saved)).unwrap().contains(r#""pinned":true"#);
    exchange();

    desk.cli(&["pin", "A"]).ok();
    laptop.cli(&["drop", "A"]).ok();
    exchange();
    assert_eq!(desk.statuses(), ["A Tides dropped"]);
    laptop.cli(&["restore", "A"]).ok();
    assert!(is_pinned(&laptop));

    laptop.cli(&["unpin", "A"]).ok();
    exchange();
    assert!(!is_pinned(&desk) && !is_pinned(&laptop));
}
