//! Kills and races in the commands that act on a whole task.

use std::process::Stdio;
use std::thread;
use std::time::Instant;

use serde_json::Value;

use super::at_once;
use crate::support::*;

/// Saves a task of three steps, and returns their ids, oldest first.
fn task(sandbox: &Sandbox, name: &str) -> [String; 3] {
    let mut window = sandbox.window();
    [1, 2, 3].map(|step| {
        window.start("clear");
        window.stop();
        let note = format!("# {name} {step}\n## Decisions\n- Take the way of {name} number {step}.");
        window.save(&note, &[])["id"].as_str().unwrap().to_owned()
    })
}

fn listed(sandbox: &Sandbox, ids: &[String]) -> Vec<Value> {
    let ran = sandbox.cli(&["list", "--all", "--json"]);
    assert_eq!(ran.err, "");
    let all = ran.json();
    ids.iter().flat_map(|id| all.as_array().unwrap().iter().filter(move |row| row["id"] == *id)).cloned().collect()
}

#[test]
fn a_command_that_was_killed_loses_no_step_and_can_be_given_again() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(5));
    let ids = task(&sandbox, "Tides");
    sandbox.crowd();
    let (mut typical, mut killed) = ([std::time::Duration::ZERO; 6], 0);
    for round in 0..rounds().max(12) {
        let command = ["pin", "done", "log", "restore", "unpin", "export"][round % 6];
        let mut child = sandbox.command(BIN).args([command, &ids[2]]).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(typical[round % 6].mul_f64(random.f64()));
        child.kill().unwrap();
        killed += usize::from(!child.wait().unwrap().success());
        assert_eq!(listed(&sandbox, &ids).len(), 3, "after {command}");

        let start = Instant::now();
        let said = sandbox.cli(&[command, &ids[2]]).ok();
        typical[round % 6] = start.elapsed();
        let rows = listed(&sandbox, &ids);
        let done = rows.iter().filter(|row| row["done"] == true).count();
        match command {
            "done" => assert_eq!((done, &rows[2]["status"]), (3, &"dropped".into())),
            "restore" => assert_eq!((done, &rows[2]["status"]), (0, &"waiting".into())),
            "pin" | "unpin" => assert_eq!(rows[2]["pinned"], command == "pin"),
            _ => (1..=3).for_each(|step| assert_has(&said, &format!("number {step}"))),
        }
    }
    assert!(killed > 0);
}

#[test]
fn finishing_pinning_and_reading_tasks_at_once_lose_no_change() {
    let sandbox = Sandbox::new();
    let tasks = ["Tides", "Charts", "Buoys"].map(|name| task(&sandbox, name));
    sandbox.crowd();
    at_once(15, |n| sandbox.cli(&[["done", "pin", "log", "export", "show"][n / 3], &tasks[n % 3][2]]).ok());
    for ids in &tasks {
        let rows = listed(&sandbox, ids);
        assert_eq!(rows.iter().filter(|row| row["done"] == true).count(), 3);
        assert_eq!(rows[2]["pinned"], true);
    }
}
