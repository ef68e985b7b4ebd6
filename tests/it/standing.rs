//! Where the work stands at a load: upstream commits, an operation under way, a landed branch and missing work.

use std::path::Path;

use crate::support::*;

const NOTE: &str = "# Tides\n## Next action\nFinish `src/lib.rs`.";

/// The details of one kind of drift, for handover A as seen from `folder`.
fn drift_in(sandbox: &Sandbox, folder: &Path, kind: &str) -> String {
    let shown = run(sandbox.command(BIN).current_dir(folder).args(["show", "A", "--json"]), "").json();
    let drift = shown["drift"].as_array().unwrap().iter().filter(|it| it["kind"] == kind);
    drift.map(|it| it["detail"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

fn drift(sandbox: &Sandbox, kind: &str) -> String {
    drift_in(sandbox, &sandbox.project, kind)
}

/// On the branch `tides`, which has one commit of its own.
fn on_a_branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["switch", "-qc", "tides"]);
    sandbox.commit("src/chart.rs", "pub fn chart() {}\n", "Draw the chart");
    sandbox
}

#[test]
fn fetched_commits_are_reported_if_they_touch_the_tasks_files() {
    let sandbox = Sandbox::new();
    sandbox.git(&["clone", "-q", ".", "../theirs"]);
    sandbox.git(&["remote", "add", "origin", "../theirs"]);
    sandbox.git(&["switch", "-qc", "tides"]);
    sandbox.commit("src/chart.rs", "pub fn chart() {}\n", "Draw the chart");
    sandbox.save(NOTE, &[]);
    let theirs = sandbox.root.join("theirs");
    let push = |path: &str, subject: &str| {
        write(theirs.join(path), subject);
        sandbox.git_in(&theirs, &["add", "-A"]);
        sandbox.git_in(&theirs, &["commit", "-qm", subject]);
        sandbox.git(&["fetch", "-q"]);
        drift(&sandbox, "upstream")
    };
    assert_eq!(push("docs/buoys.md", "Describe the buoys"), "");
    assert_has(&push("src/lib.rs", "Rename the tide"), "origin/main has 1 new commit in src/lib.rs");
    let both = push("src/chart.rs", "Start a chart");
    ["src/chart.rs", "Rename the tide", "Start a chart"].iter().for_each(|it| assert_has(&both, it));
    assert_lacks(&both, "buoys");

    assert_eq!(drift(&sandbox, "operation"), "");
    for (operation, name) in [("rebase", "a rebase"), ("merge", "a merge"), ("cherry-pick", "a cherry-pick")] {
        run(sandbox.command("git").args([operation, "origin/main"]), "");
        assert_eq!(drift(&sandbox, "operation"), format!("{name} is under way, with conflicts in src/chart.rs"));
        sandbox.git(&[operation, "--abort"]);
    }
    sandbox.git(&["merge", "-q", "-Xours", "--no-edit", "origin/main"]);
    assert_eq!(drift(&sandbox, "upstream"), "");
    sandbox.git(&["bisect", "start"]);
    assert_eq!(drift(&sandbox, "operation"), "a bisect is under way");
}

#[test]
fn a_branch_has_landed_however_it_was_merged() {
    for how in ["--ff-only", "--no-ff", "--squash"] {
        let sandbox = on_a_branch();
        sandbox.save(NOTE, &[]);
        sandbox.git(&["switch", "-q", "main"]);
        if how != "--ff-only" {
            sandbox.commit("README.md", "More\n", "Say more");
        }
        assert_eq!(drift(&sandbox, "merged"), "");
        sandbox.git(&["merge", "-q", "--no-edit", how, "tides"]);
        sandbox.git(&["commit", "-qm", "Tides (#4)", "--allow-empty"]);
        assert_has(&drift(&sandbox, "merged"), "tides has landed in main");
        sandbox.git(&["branch", "-qD", "tides"]);
        assert_has(&drift(&sandbox, "merged"), "tides has landed in main");
        assert_eq!(drift(&sandbox, "missing"), "");
    }
}

#[test]
fn a_branch_with_no_work_of_its_own_has_not_landed() {
    let sandbox = Sandbox::new();
    sandbox.git(&["switch", "-qc", "tides"]);
    sandbox.save(NOTE, &[]);
    sandbox.git(&["switch", "-q", "main"]);
    sandbox.commit("README.md", "More\n", "Say more");
    assert_eq!(drift(&sandbox, "merged"), "");
}

#[test]
fn uncommitted_work_is_missing_only_when_it_is_not_here() {
    let sandbox = on_a_branch();
    let edit = |text: &str| write(sandbox.project.join("src/chart.rs"), text);
    edit("half done\n");
    sandbox.save(NOTE, &[]);
    assert_eq!(drift(&sandbox, "missing"), "");
    sandbox.git(&["stash", "-q"]);
    assert_eq!(
        drift(&sandbox, "missing"),
        "the uncommitted changes to src/chart.rs are not here. They are in stash@{0}"
    );
    sandbox.git(&["stash", "drop", "-q"]);
    assert_has(&drift(&sandbox, "missing"), "discarded");
    edit("all done\n");
    assert_eq!(drift(&sandbox, "missing"), "");
    sandbox.git(&["commit", "-qam", "Finish the chart"]);
    assert_eq!(drift(&sandbox, "missing"), "");
    sandbox.git(&["switch", "-q", "main"]);
    assert_has(&drift(&sandbox, "missing"), "They have been committed on tides");
}

#[test]
fn work_that_went_with_a_worktree_is_missing_and_not_called_committed() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-qb", "tides", "../side"]);
    let side = sandbox.root.join("side");
    sandbox.git_in(&side, &["commit", "-qm", "Begin", "--allow-empty"]);
    write(side.join("src/lib.rs"), "half done\n");
    sandbox.save("# Tides\n`src/lib.rs` is uncommitted.", &["--project", side.to_str().unwrap()]);
    assert_eq!(drift(&sandbox, "missing"), "");
    sandbox.git(&["worktree", "remove", "--force", "../side"]);
    assert_has(&drift(&sandbox, "missing"), &format!("They were last seen in {}, which is gone", side.display()));
    assert_lacks(&sandbox.cli(&["show", "A"]).ok(), "is committed");
    sandbox.git(&["branch", "-qD", "tides"]);
    assert_has(&drift(&sandbox, "missing"), "its commits are on no branch any more");
}

#[test]
fn with_sync_on_a_save_says_what_stays_behind_and_the_other_machine_misses_it() {
    let (laptop, desktop) = (Sandbox::new(), Sandbox::new());
    let (origin, store) = (laptop.root.join("origin.git"), laptop.root.join("store.git"));
    let (origin, store) = (origin.to_str().unwrap(), store.to_str().unwrap());
    laptop.git(&["clone", "-q", "--bare", ".", origin]);
    laptop.git(&["remote", "add", "origin", origin]);
    laptop.git(&["fetch", "-q"]);
    laptop.git(&["init", "-q", "--bare", store]);
    desktop.git(&["clone", "-q", origin, "../clone"]);
    laptop.commit("src/chart.rs", "pub fn chart() {}\n", "Draw the chart");
    write(laptop.project.join("src/lib.rs"), "half done\n");
    laptop.cli(&["sync", "init", store]).ok();
    let save = || run(laptop.command(BIN).arg("save"), NOTE).ok();
    assert_has(&save(), "not the 1 uncommitted file and 1 unpushed commit here");
    laptop.cli(&["sync"]).ok();
    desktop.cli(&["sync", "init", store]).ok();
    let missing = drift_in(&desktop, &desktop.root.join("clone"), "missing");
    assert_has(&missing, "src/lib.rs are not here. They were last seen on another machine");
    assert_has(&missing, "this clone lacks 1 unpushed commit");

    laptop.git(&["commit", "-qam", "Finish"]);
    laptop.git(&["push", "-q", "origin", "main"]);
    assert_lacks(&save(), "Only the note");
    laptop.cli(&["sync"]).ok();
}
