//! Sync when the network, the remote or the process fails.

use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use clear_resume::internals::Store;

use crate::support::remote::{Remote, clone, configure, eventually, sync};
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, write};

fn has_failed(machine: &Sandbox) -> bool {
    Store::at(machine.store()).sync_state().failure.is_some()
}

/// A failed background sync is told at a start and by `doctor`, and after `mend` the next one gets through.
fn is_reported_and_recovers(remote: &Remote, machine: &Sandbox, cause: &str, mend: impl FnOnce()) {
    machine.save("# Tides", &[]);
    eventually("the failure", || has_failed(machine));
    let said = machine.window().start("startup");
    assert_has(said.user(), "Loaded A");
    assert_has(said.user(), "Sync is stuck");
    assert_has(said.user(), cause);
    assert_lacks(said.model(), "stuck");
    let diagnosis = machine.setup(&["doctor"]).out;
    assert_has(&diagnosis, "1 change to send; stuck");
    assert_has(&diagnosis, cause);
    let by_hand = machine.cli(&["sync"]);
    assert_eq!(by_hand.code, Some(2));
    assert_has(&by_hand.err, cause);

    mend();
    machine.window().start("resume");
    eventually("the recovery", || !has_failed(machine));
    assert_eq!(remote.joined_by_hand().statuses(), ["A Tides waiting"]);
    assert_lacks(machine.window().start("resume").user(), "stuck");
}

#[test]
fn offline() {
    let remote = Remote::new();
    let machine = remote.joined();
    remote.begin("offline");
    is_reported_and_recovers(&remote, &machine, "Network is unreachable", || remote.end("offline"));
}

#[test]
fn a_rejected_push() {
    let remote = Remote::new();
    let machine = remote.joined();
    let hook = remote.reject_pushes();
    is_reported_and_recovers(&remote, &machine, "quota exceeded", || fs::remove_file(hook).unwrap());
}

#[test]
fn a_push_that_meets_another_is_tried_again() {
    let remote = Remote::new();
    let machine = remote.joined_by_hand();
    machine.save("# Tides", &[]);
    let lock = remote.path.join("refs/heads/clear-resume-store.lock");
    write(&lock, "");
    remote.begin("after-push");
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(sync(&machine)["sent"], 1));
        remote.wait_until_reached("after-push");
        fs::remove_file(lock).unwrap();
        remote.end("after-push");
    });
}

#[test]
fn a_hanging_remote_holds_up_nothing_and_what_comes_late_is_offered_at_the_first_prompt() {
    let (remote, origin) = (Remote::new(), Remote::with_project());
    let (mut desk, mut laptop) = (remote.joined_by_hand(), remote.joined());
    for machine in [&mut desk, &mut laptop] {
        clone(machine, origin.path.to_str().unwrap(), &[]);
    }
    desk.save("# Tides", &[]);
    sync(&desk);
    remote.begin("hang");

    let mut window = laptop.window();
    assert!(window.start("startup").is_nothing());
    laptop.save("# Charts", &["--mode", "passphrase"]);
    remote.wait_until_reached("hang");
    assert!(!has_failed(&laptop), "the start or the save waited until the fetch gave up");

    remote.end("hang");
    eventually("the sync", || remote.history().contains("Charts"));
    let said = window.prompt("hello");
    assert_has(said.model(), "continue A: \"Tides\"");
    assert_has(said.user(), "\"Charts\" is now: continue B");
    assert!(window.prompt("and again").is_nothing());
}

#[test]
fn a_remote_that_never_answers_is_given_up_on() {
    let remote = Remote::new();
    let machine = remote.joined_by_hand();
    machine.save("# Tides", &[]);
    remote.begin("hang");
    assert_has(&machine.cli(&["sync"]).err, "no answer in 20 s");
    remote.end("hang");
    assert_eq!(sync(&machine)["sent"], 1);
}

#[test]
fn a_kill_at_any_point_is_made_good_by_the_next_sync() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.joined_by_hand(), remote.joined_by_hand());
    let mut random = fastrand::Rng::with_seed(3);
    let gates = ["hang", "before-push", "after-push"].map(Some);
    for (round, gate) in gates.into_iter().chain([None; 9]).enumerate() {
        desk.save(&format!("# Desk {round}"), &[]);
        let start = Instant::now();
        sync(&desk);
        let typical = start.elapsed();
        laptop.save(&format!("# Laptop {round}"), &[]);

        gate.inspect(|gate| remote.begin(gate));
        let mut child = laptop.command(BIN).arg("sync").stdout(Stdio::null()).spawn().unwrap();
        match gate {
            Some(gate) => remote.wait_until_reached(gate),
            None => thread::sleep(typical.mul_f64(random.f64())),
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_has(laptop.window().start("resume").user(), &format!("Laptop {round}"));
        gate.inspect(|gate| remote.end(gate));

        sync(&laptop);
        sync(&desk);
        assert_eq!(laptop.statuses().len(), 2 * (round + 1));
        assert_eq!(desk.statuses(), laptop.statuses());
    }
}

#[test]
fn a_spoiled_mirror_and_an_emptied_remote_are_rebuilt() {
    let remote = Remote::new();
    let machine = remote.joined_by_hand();
    machine.save("# Tides", &[]);
    sync(&machine);
    for object in files(&Store::at(machine.store()).mirror().join("objects")) {
        fs::remove_file(&object).unwrap();
        write(object, "");
    }
    machine.save("# Charts", &[]);
    assert_eq!(sync(&machine)["sent"], 1);

    remote.git(&["update-ref", "-d", "refs/heads/clear-resume-store"]);
    assert_eq!(sync(&machine)["sent"], 2);
}

#[test]
fn nothing_asks_for_a_password() {
    let machine = Sandbox::new();
    let asked = machine.root.join("asked");
    let askpass = machine.root.join("askpass");
    write(&askpass, format!("#!/bin/sh\n: > {}\necho word\n", asked.display()));
    fs::set_permissions(&askpass, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    // It asks as ssh does, and then as git's own http transport does.
    let ssh = machine.root.join("ssh");
    write(&ssh, "\"$SSH_ASKPASS\"\necho url=https://stand-in.invalid | git credential fill >&2\n");
    machine.git(&["config", "--global", "core.sshCommand", &format!("sh {}", ssh.display())]);
    machine.git(&["config", "--global", "core.askPass", askpass.to_str().unwrap()]);
    configure(&machine, "sync = 'manual'");

    let run = |program: &str, args: &[&str]| {
        machine.command(program).args(args).env("SSH_ASKPASS", &askpass).env("GIT_ASKPASS", &askpass).output().unwrap()
    };
    assert_eq!(run(BIN, &["sync", "init", "stand-in.invalid:a.git"]).status.code(), Some(2));
    assert!(!asked.exists());
    run("git", &["ls-remote", "stand-in.invalid:a.git"]);
    assert!(asked.exists(), "left to itself, git does ask");
}
