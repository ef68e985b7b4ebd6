//! The audit on real repositories: unusual layouts, hostile names, drift, and a stand-in for docker.

mod beside;
mod company;
mod ferry;
mod holding;
mod kin;
mod names;
mod quoted;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, run, write};

/// Gives the project a remote that has its branches.
pub fn with_origin(sandbox: &Sandbox) {
    sandbox.git(&["init", "-q", "--bare", "-b", "main", "../origin.git"]);
    sandbox.git(&["remote", "add", "origin", "../origin.git"]);
    sandbox.git(&["push", "-qu", "origin", "--all"]);
}

/// A `PATH` whose `docker` lists as Docker's documentation says, in the format that it is asked for.
pub fn docker_stand_in(sandbox: &Sandbox) -> OsString {
    const SCRIPT: &str = r#"#!/bin/sh
case "$*" in
'images --no-trunc --format {{.Repository}}	{{.Tag}}	{{.ID}}') printf 'parcel-api\t1.4\tsha256:77af4d6b9913\n' ;;
'ps --all --no-trunc --format {{.Names}}	{{.State}}	{{.ID}}')
    printf 'parcel-db\trunning\tca5534a51dd0\nparcel-worker\texited\t9ca9747b2331\n' ;;
*) exit 125 ;;
esac
"#;
    let docker = sandbox.root.join("bin/docker");
    if !docker.exists() {
        write(&docker, SCRIPT);
        fs::set_permissions(&docker, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([sandbox.root.join("bin")].into_iter().chain(std::env::split_paths(&path))).unwrap()
}

fn sh(sandbox: &Sandbox, dir: &Path, script: &str) {
    run(sandbox.command("sh").current_dir(dir).args(["-ec", script]), "").ok();
}

/// The findings on a note of one claim a line, as "status: evidence".
fn audit_in(sandbox: &Sandbox, dir: &Path, note: &str) -> Vec<String> {
    let mut audit = sandbox.command(BIN);
    audit.current_dir(dir).env("PATH", docker_stand_in(sandbox)).args(["audit", "--json"]);
    let mut claims = run(&mut audit, note).json()["claims"].as_array().unwrap().clone();
    claims.sort_by_key(|claim| claim["line"].as_u64());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    claims.iter().map(|claim| format!("{}: {}", text(&claim["status"]), text(&claim["evidence"]))).collect()
}

fn audit(sandbox: &Sandbox, note: &str) -> String {
    audit_in(sandbox, &sandbox.project, note).join("\n")
}

fn contents(dir: &Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files(dir).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn unusual_repositories_get_a_right_answer_or_none_and_stay_unchanged() {
    const FRESH: &str = "cp -r ../project/src ../project/README.md .; git add -A; git commit -qm All";
    const FILTER: &str = "git config filter.up.clean 'touch ../ran; tr a-z A-Z'; git config filter.up.required true
        echo 'README.md filter=up' >.git/info/attributes; git add --renormalize .; git commit -qm Up; rm ../ran
        touch -t 202001010000 README.md";
    let sandbox = Sandbox::new();
    sandbox.commit("README.md", "two\n", "Second");
    sandbox.commit("out/y.rs", "", "Third");
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = |options: &str, then: &str| format!("git clone -q {options} \"file://$PWD/../project\" .; {then}");
    let layouts = [
        ("plain", clone("", "")),
        ("worktree", "git -C ../plain worktree add -q -b side ../worktree".into()),
        ("detached", clone("", "git checkout -q --detach")),
        ("shallow", clone("--depth 1", "")),
        ("no_blobs", clone("--filter=blob:none", "")),
        ("no_trees", clone("--filter=tree:0", "")),
        ("old_partial", clone("--filter=blob:none", "git config extensions.partialClone origin")),
        ("sparse", clone("", "git sparse-checkout set --no-sparse-index src")),
        ("sparse_index", clone("", "git sparse-checkout set --sparse-index src")),
        ("split_index", clone("", "git update-index --split-index")),
        ("many_files", clone("-c feature.manyFiles=true", "")),
        ("autocrlf", clone("-c core.autocrlf=true", "touch -t 202001010000 README.md")),
        ("filter", clone("", FILTER)),
        ("monitor", clone("", "git config core.fsmonitor 'touch ../ran'")),
        (
            "submodule",
            clone("", "git -c protocol.file.allow=always submodule -q add ../project sub; git commit -qm Sub"),
        ),
        ("sha256", format!("git init -q --object-format=sha256; cp -r ../project/out .; {FRESH}")),
        // Git has had reftables since 2.45.
        ("reftable", format!("git init -q --ref-format=reftable || git init -q; cp -r ../project/out .; {FRESH}")),
    ];
    for (name, script) in layouts {
        let dir = sandbox.root.join(name);
        fs::create_dir(&dir).unwrap();
        sh(&sandbox, &dir, &format!("{script}\necho changed >>src/lib.rs"));
        let head = sandbox.git_in(&dir, &["rev-parse", "--short", "HEAD"]);
        let before = contents(&dir);
        let truths = format!(
            "- `src/lib.rs` is uncommitted\n- `README.md` is committed\n- Added `out/y.rs`\n- HEAD is commit {head}\n- The tree is dirty"
        );
        let lies = "- `src/lib.rs` is committed\n- `README.md` is uncommitted\n- Added `src/ghost.rs`\n- Commit 9c4e1b7\n- The tree is clean";
        for (note, right) in [(truths.as_str(), "verified"), (lies, "refuted")] {
            let found = audit_in(&sandbox, &dir, note);
            let count = |status| found.iter().filter(|finding| finding.starts_with(status)).count();
            assert_eq!(count(right) + count("unchecked"), 5, "{name}: {found:#?}");
            assert!(count(right) >= if name == "old_partial" { 1 } else { 4 }, "{name}: {found:#?}");
        }
        assert!(before == contents(&dir), "{name} was changed");
        assert!(!sandbox.root.join("ran").exists(), "{name} ran a program");
    }
}

#[test]
fn hidden_edits_and_submodules_are_not_taken_for_committed() {
    let sandbox = Sandbox::new();
    sandbox.repository("other");
    let script =
        "git -c protocol.file.allow=always submodule -q add ../other sub; git commit -qm Sub; echo x >>sub/src/lib.rs
        git update-index --assume-unchanged README.md; echo x >>README.md";
    sh(&sandbox, &sandbox.project, script);
    assert_has(&audit(&sandbox, "`README.md` is committed."), "unchecked");
    assert_has(&audit(&sandbox, "`sub/src/lib.rs` is committed."), "refuted");
    assert_has(&audit(&sandbox, "The working tree is clean."), "refuted: uncommitted: sub/src/lib.rs");
}

#[test]
fn nothing_in_a_note_is_run_or_leads_out_of_the_project() {
    let sandbox = Sandbox::new();
    write(sandbox.root.join("outside/key.rs"), "fn hidden_name() {}");
    std::os::unix::fs::symlink("../outside", sandbox.project.join("link")).unwrap();
    for path in [
        "../outside/key.rs",
        "link/key.rs",
        "src/../../outside/key.rs",
        &format!("{}/outside/key.rs", sandbox.root.display()),
    ] {
        let found = audit(&sandbox, &format!("`{path}` defines `hidden_name`."));
        assert_eq!(found.matches("unchecked").count(), 2, "{path}: {found}");
    }
    assert_has(&audit(&sandbox, "Added `hidden_name()`."), "warning");
    let note = "- `touch ../ran && cargo test` passes\n- Branch `--output=../ran` is pushed\n- `./--output=ran.rs` is uncommitted";
    assert_lacks(&audit(&sandbox, note), "refuted");
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn a_false_claim_comes_first_with_the_nearest_truth() {
    let sandbox = Sandbox::new();
    sandbox.commit("src/refund.rs", "", "Add refunds");
    let ran = run(sandbox.command(BIN).arg("audit"), "- `src/lib.rs` is the root\n- Added `src/refunds.rs`");
    assert_eq!(ran.code, Some(1));
    let first = "- refuted, line 2: file \"src/refunds.rs\": no such file; the nearest is src/refund.rs";
    assert_has(&ran.out, &format!("Audit: failed (1 refuted, 1 verified)\n{first}\n"));
}

#[test]
fn rewritten_and_squashed_work_is_not_called_invented() {
    let sandbox = Sandbox::new();
    sandbox.git(&["checkout", "-qb", "fix/tide"]);
    let old = sandbox.commit("src/tide.rs", "one", "Convert the tide tables");
    write(sandbox.project.join("src/tide.rs"), "one and a half");
    sandbox.git(&["commit", "-qa", "--amend", "--no-edit"]);
    let second = sandbox.git(&["rev-parse", "HEAD"]);
    write(sandbox.project.join("src/tide.rs"), "two");
    sh(&sandbox, &sandbox.project, "git commit -qa --amend --no-edit; git checkout -q main");
    assert_has(&audit(&sandbox, "`fix/tide` is merged into main."), "refuted");
    sh(
        &sandbox,
        &sandbox.project,
        "git commit -q --allow-empty -m Other; git merge -q --squash fix/tide; git commit -qm 'Convert the tide tables'",
    );
    assert_has(&audit(&sandbox, &format!("Fixed in commit {}.", &old[..7])), "warning: rewritten as");
    let both = audit(&sandbox, &format!("Fixed in commit {}.\n\nTidied in commit {}.", &old[..7], &second[..7]));
    assert_eq!((both.matches("rewritten as").count(), both.matches("warning").count()), (2, 1), "{both}");
    assert_has(&audit(&sandbox, "`fix/tide` is merged into main."), "verified: squashed");
}

#[test]
fn what_another_time_or_place_explains_is_only_doubted() {
    let sandbox = Sandbox::new();
    sandbox.git(&["checkout", "-qb", "spike"]);
    sandbox.commit("src/cache.rs", "", "Try a cache");
    sandbox.git(&["checkout", "-q", "main"]);
    assert_eq!(audit(&sandbox, "Added `src/cache.rs`."), "warning: not on this branch; it is on spike");

    let commits = "Commits 9c4e1b7, 2f7c9d0 and b81d4e6.";
    assert_lacks(&audit(&sandbox, commits), "refuted");
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    assert_has(&audit(&sandbox, &format!("{commits} Commit {head}.")), "refuted");

    let note = "`src/lib.rs` is uncommitted.\n";
    assert_has(&audit(&sandbox, note), "refuted");
    sandbox.commit("HANDOFF.md", note, "Hand over");
    assert_has(
        &audit(&sandbox, note),
        "unchecked: src/lib.rs is committed, with no changes since; the note was committed",
    );
}

#[test]
fn an_audit_that_git_cuts_short_is_incomplete() {
    let sandbox = Sandbox::new();
    let note = "# T\nWrote `README.md`. Everything is committed.";
    let with_git = |script: Option<&str>, arguments: &[&str]| {
        let (path, git) = (docker_stand_in(&sandbox), sandbox.root.join("bin/git"));
        if let Some(script) = script {
            write(&git, format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
        }
        run(sandbox.command(BIN).env("PATH", path).args(arguments), note)
    };
    assert_has(&with_git(None, &["audit"]).ok(), "Audit: passed (2 verified)");
    with_git(None, &["save"]).ok();
    assert_lacks(&with_git(None, &["load", "A", "--peek"]).ok(), "WARNING");

    for (script, cause) in [("exec sleep 60", "ran out of time"), ("exit 128", "git cannot read")] {
        let ran = with_git(Some(script), &["audit"]);
        assert_eq!(ran.code, Some(3));
        assert_has(&ran.out, "Audit: incomplete (1 verified, 1 unchecked)");
        assert_has(&ran.out, cause);
    }
    assert_has(&with_git(None, &["load", "A"]).ok(), "WARNING: the audit of this note did not finish");
}

#[test]
fn containers_are_unchecked_without_an_engine() {
    let sandbox = Sandbox::new();
    let note = "- container: parcel-worker — status: running\n- image: parcel-api:2.0";
    assert_eq!(
        audit(&sandbox, note),
        "refuted: parcel-worker is exited\nrefuted: no such tag; the local engine has 1.4"
    );
    write(sandbox.root.join("bin/docker"), "#!/bin/sh\nexit 1\n");
    assert_eq!(audit(&sandbox, note).matches("unchecked: docker cannot reach an engine").count(), 2);
}

#[test]
fn podman_lists_images_under_longer_names() {
    let sandbox = Sandbox::new();
    docker_stand_in(&sandbox);
    let listing = r"localhost/parcel-api\t1.4\tsha256:77af\ndocker.io/library/redis\t7\tsha256:18cd\n";
    write(sandbox.root.join("bin/docker"), format!("#!/bin/sh\nprintf '{listing}'\n"));
    let note = "- image: parcel-api:1.4\n- image: redis:7\n- image: redis:6";
    let found = "verified: the local engine has it\n";
    assert_eq!(audit(&sandbox, note), found.repeat(2) + "refuted: no such tag; the local engine has 7");
}

#[test]
fn a_load_reports_each_kind_of_drift_and_only_warns() {
    let sandbox = Sandbox::new();
    let saved =
        sandbox.save("# T\n- `src/lib.rs` defines `tide()`\n- `README.md` explains it\n- On branch `main`", &[]);
    sandbox.age(&saved, 30);
    sh(&sandbox, &sandbox.project, "git checkout -qb later; git rm -q README.md");
    sandbox.commit("src/lib.rs", "pub fn ebb() {}\n", "Rename the tide");
    let id = saved["id"].as_str().unwrap();
    let report = sandbox.cli(&["audit", "--handover", id]).ok();
    for said in [
        "warnings (3 warnings, 1 verified)",
        "true when saved; now: not in src/lib.rs",
        "head: HEAD advanced by 1 commit",
        "Rename the tide",
        "branch: saved on main, now on later",
        "file: README.md is gone",
        "file: src/lib.rs has changed",
        "age: ",
    ] {
        assert_has(&report, said);
    }
    let other = sandbox.repository("other");
    assert_has(&run(sandbox.command(BIN).current_dir(other).args(["audit", "--handover", id]), "").ok(), "project: ");
}

#[test]
fn an_uncommitted_file_is_looked_at_again_once_it_or_head_moves() {
    for (then, verdict) in [
        ("true", "passed (1 verified)"),
        ("git commit -qam Done", "warnings (1 warning)"),
        ("git stash -q", "warnings (1 warning)"),
    ] {
        let sandbox = Sandbox::new();
        write(sandbox.project.join("src/lib.rs"), "changed");
        sandbox.save("# T\n`src/lib.rs` is uncommitted.", &[]);
        sh(&sandbox, &sandbox.project, then);
        assert_has(&sandbox.cli(&["audit", "--handover", "A"]).ok(), verdict);
    }
}
