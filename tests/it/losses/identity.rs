//! A repository is more than its path, and a window that cannot be seen is not a closed one.

use std::fs;

use crate::support::{Sandbox, assert_has, assert_lacks, write};

const NOTE: &str = "# Tides\nCarry on with the units.";

fn loads(sandbox: &Sandbox) -> bool {
    sandbox.window().start("startup").model().contains("Carry on with the units.")
}

#[test]
fn another_repository_at_the_same_path_gets_nothing_and_the_first_still_does() {
    let mut sandbox = Sandbox::new();
    sandbox.save(NOTE, &[]);
    let (path, away) = (sandbox.project.clone(), sandbox.root.join("away"));
    fs::rename(&path, &away).unwrap();
    fs::rename(sandbox.repository("stranger"), &path).unwrap();
    assert!(sandbox.window().start("startup").is_nothing());
    assert_has(&sandbox.cli(&["load", "A", "--peek"]).ok(), "saved in another repository");

    sandbox.project = away.clone();
    assert!(loads(&sandbox), "in the folder that it moved to");
    fs::remove_dir_all(&path).unwrap();
    fs::rename(&away, &path).unwrap();
    sandbox.project = path;
    assert!(loads(&sandbox), "once it is back");
}

#[test]
fn a_rewritten_history_and_a_fresh_clone_are_the_same_repository() {
    let sandbox = Sandbox::new();
    let first = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.git_in(&sandbox.root, &["clone", "-q", "project", "copy"]);
    sandbox.save(NOTE, &[]);
    for args in ["commit --amend -qm Again", "reflog expire --expire=now --all", "gc -q --prune=now"] {
        sandbox.git(&args.split(' ').collect::<Vec<_>>());
    }
    assert_lacks(&sandbox.git(&["cat-file", "--batch-all-objects", "--batch-check"]), &first);
    assert!(loads(&sandbox));

    fs::remove_dir_all(&sandbox.project).unwrap();
    fs::rename(sandbox.root.join("copy"), &sandbox.project).unwrap();
    assert!(loads(&sandbox));
}

#[test]
fn git_init_and_a_first_commit_strand_nothing() {
    for is_repository in [true, false] {
        let mut sandbox = Sandbox::new();
        sandbox.project = sandbox.root.join("new");
        write(sandbox.project.join("a.txt"), "a");
        if is_repository {
            sandbox.git(&["init", "-q", "-b", "main"]);
        }
        sandbox.save(NOTE, &[]);
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox.commit("a.txt", "b", "First");
        assert!(loads(&sandbox));
    }
}

#[cfg(target_os = "linux")]
mod containers {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Command, Stdio};

    use serde_json::{Value, json};

    use super::*;
    use crate::support::{BIN, run};

    const START: &str = "event SessionStart startup";
    const SAVE: &str = "printf '# Tides\\nCarry on with the units.' | \"$0\" save >/dev/null";

    /// A window with its own pids and host name, which shares the store and the project, and runs `script`.
    fn container(sandbox: &Sandbox, host: &str, script: &[&str]) -> Command {
        let prelude = format!(
            r#"hostname {host}; export CLAUDE_PID=$$
            event() {{
                echo '{{"hook_event_name":"'$1'","source":"'$2'","reason":"'$2'","session_id":"{host}"}}' | "$0" hook
            }}"#
        );
        let mut command = sandbox.command("unshare");
        command.args(["-Urpuf", "--kill-child", "--mount-proc", "sh", "-c"]);
        command.arg(format!("{prelude}\n{}", script.join("\n"))).arg(BIN);
        command
    }

    fn start_in_container(sandbox: &Sandbox) -> String {
        run(&mut container(sandbox, "visitor", &[START]), "").ok()
    }

    /// It stays open until its input closes. Its pid namespace lives as long, so that no other gets that number.
    fn open_container(sandbox: &Sandbox, script: &[&str]) -> Child {
        let mut command = container(sandbox, "box", &[script, &["echo ready", "read -r _"]].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap())
            .lines()
            .find(|line| line.as_ref().unwrap() == "ready")
            .unwrap()
            .unwrap();
        child
    }

    #[test]
    fn a_container_leaves_the_note_of_a_window_that_is_open_on_the_host() {
        let sandbox = Sandbox::new();
        let mut window = sandbox.window();
        window.start("startup");
        window.save(NOTE, &[]);
        window.event("StopFailure", json!({}));
        fs::remove_file(sandbox.store().join("store/local/pruned")).unwrap();
        let said = start_in_container(&sandbox);
        assert_has(&said, "continue A");
        assert_lacks(&said, "Carry on with the units.");
        assert_eq!(fs::read_dir(sandbox.store().join("store/local/windows")).unwrap().count(), 2);

        window.event("SessionEnd", json!({ "reason": "clear" }));
        assert_lacks(&start_in_container(&sandbox), "Carry on with the units.");
        assert_has(window.start("clear").model(), "Carry on with the units.");
        window.event("SessionEnd", json!({ "reason": "prompt_input_exit" }));
        assert_has(&start_in_container(&sandbox), "Carry on with the units.");
    }

    #[test]
    fn the_host_leaves_the_note_of_a_window_that_is_open_in_a_container() {
        let sandbox = Sandbox::new();
        let mut open = open_container(&sandbox, &[START, SAVE]);
        assert!(!loads(&sandbox));
        open.wait().unwrap();
    }

    #[test]
    fn a_rebuilt_container_gets_the_note_once_the_old_ones_server_is_gone() {
        for is_server_first in [true, false] {
            let sandbox = Sandbox::new();
            let mut window = sandbox.own_window();
            let early = is_server_first.then(|| sandbox.server());
            window.start("startup");
            let mut server = early.unwrap_or_else(|| sandbox.server());
            match is_server_first {
                true => drop(server.call("save_handover", json!({ "body": NOTE })).unwrap()),
                false => drop(window.save(NOTE, &[])),
            }
            assert_lacks(&start_in_container(&sandbox), "Carry on with the units.");
            server.process.kill().unwrap();
            drop(server);
            assert_has(&start_in_container(&sandbox), "Carry on with the units.");
        }
    }

    #[test]
    fn a_restart_closes_this_hosts_windows_and_not_another_hosts() {
        for (host, is_closed) in [(None, true), (Some("elsewhere"), false)] {
            let sandbox = Sandbox::new();
            let path = sandbox.record(&sandbox.window().save(NOTE, &[]));
            let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let window = &mut record["card"]["owner"]["window"];
            window["started"] = "0b007000-1234".into();
            host.into_iter().for_each(|host| window["realm"]["host"] = host.into());
            write(&path, record.to_string());
            assert_eq!(loads(&sandbox), is_closed);
        }
    }
}
