//! The relay's decisions, asked for as the mod asks. `tests/clients/relay.rs` runs them in the real client.

use serde_json::Value;

use crate::support::agent::Window;
use crate::support::{Sandbox, assert_has, run, write};

/// The test is the window, since the relay goes by its parent process.
fn relayed(sandbox: &Sandbox) -> Window<'_> {
    let mut window = sandbox.own_window();
    window.env.push(("CLEAR_RESUME_RELAY", "unlimited".into()));
    window.start("startup");
    window
}

fn report(window: &Window, words: &[&str]) -> Value {
    run(window.command().arg("relay").args(words), "").json()
}

/// Whether a clear follows a turn that saves with `args`.
fn clears_after_saving(window: &Window, args: &[&str]) -> bool {
    window.prompt("Go on");
    window.save("# Tide units", args);
    report(window, &["answered"])["prompt"].is_string()
}

#[test]
fn only_a_clear_save_of_this_turn_is_relayed_and_only_once() {
    let sandbox = Sandbox::new();
    let mut window = relayed(&sandbox);
    window.env.push(("NEXT_MIN_UNK", "0".into()));
    assert!(!clears_after_saving(&window, &["--mode", "passphrase", "--title", "For another window"]));
    assert!(clears_after_saving(&window, &[]));
    assert_eq!(report(&window, &["answered"])["prompt"], Value::Null);

    // The task is finished, so the continued session saves nothing.
    window.start("clear");
    window.prompt("Continue");
    let orders = report(&window, &["answered"]);
    assert_eq!(orders, serde_json::json!({"status": "relay: unlimited, 1 clear so far"}));
}

#[test]
fn any_change_counts_as_progress_in_a_repository_or_a_plain_folder() {
    let sandbox = Sandbox::new();
    let plain = sandbox.root.join("plain");
    write(plain.join("README.md"), "");
    write(sandbox.project.join(".gitignore"), "*.log");
    for folder in [&sandbox.project, &plain] {
        let mut window = relayed(&sandbox).in_folder(folder);
        assert_has(report(&window, &["count", "unlimited"])["say"].as_str().unwrap(), "0 clears so far");
        let mut clears_after = |work: &dyn Fn()| {
            window.start("clear");
            work();
            clears_after_saving(&window, &[])
        };
        assert!(clears_after(&|| ()));
        // Each comes after one idle session, so it would be the second if it did not count.
        for (file, text) in [("README.md", "a"), ("README.md", "b"), ("new/deep.rs", "a"), ("new/deep.rs", "b")] {
            assert!(clears_after(&|| ()));
            assert!(clears_after(&|| write(folder.join(file), text)), "{file} holds {text}");
        }
        if *folder == sandbox.project {
            sandbox.commit("a", "", "All of the above");
            assert!(clears_after(&|| ()) && clears_after(&|| ()));
            assert!(clears_after(&|| drop(sandbox.commit("b", "", "A commit that leaves the tree clean"))));
        }
        assert!(clears_after(&|| ()));
        assert!(!clears_after(&|| write(sandbox.project.join("ignored.log"), "")));
    }
}
