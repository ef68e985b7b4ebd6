//! Each package installs with no Rust at hand, and what it installed does a handover in Claude Code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::rig::model::say;
use crate::rig::{Rig, isolated};
use crate::script::{NEXT_ACTION, save};
use crate::support::{assert_has, files, run};

fn built(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(path)
}

fn packages(extension: &str) -> Vec<PathBuf> {
    files(&built("dist")).into_iter().filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// `program`, with a `PATH` that holds what a user of packages has, and no Rust.
fn without_rust(rig: &Rig, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let tools = rig.root.join("tools");
    if fs::create_dir(&tools).is_ok() {
        for tool in ["sh", "git", "node", "npm", "npx", "claude"] {
            std::os::unix::fs::symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
        }
    }
    let mut command = rig.command(program);
    command.env("PATH", std::env::join_paths([rig.home.join(".local/bin"), tools]).unwrap());
    command
}

fn uv(rig: &Rig, args: &[&str]) -> Command {
    let mut uv = without_rust(rig, built("packages/tools/bin/uv"));
    uv.args(args).arg("--offline").arg("--python").arg(built("packages/tools/bin/python"));
    uv
}

fn timed(name: &str, install: &mut Command) {
    let start = Instant::now();
    run(install, "").ok();
    println!("{name} installed in {:.1?}", start.elapsed());
}

/// Saves through the skill, clears, and sees the note arrive. Returns the native file that the plugin names.
fn hands_over(rig: &Rig) -> PathBuf {
    let mut window = rig.headless(&[]);
    rig.model.script([save("Tide units", ""), say("Saved.")]);
    window.send("/clear-resume:handover");
    assert_has(&rig.model.last().new_text, "verified");
    window.send("/clear");
    window.send("go on");
    assert_has(&rig.model.last().text, NEXT_ACTION);

    let plugin = rig.store().join("store/local/marketplace/plugin");
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(plugin.join(name)).unwrap()).unwrap();
    let server = read(".mcp.json")["mcpServers"]["handover"]["command"].take();
    assert_eq!(read("hooks/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"], server);
    assert!(fs::read(server.as_str().unwrap()).unwrap().starts_with(b"\x7fELF"), "{server} is a launcher");
    server.as_str().unwrap().into()
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn the_wheel() {
    isolated(|rig| {
        timed("the wheel", uv(rig, &["tool", "install"]).args(packages("whl")));
        run(without_rust(rig, "clear-resume").arg("install"), "").ok();
        assert_eq!(hands_over(rig), rig.home.join(".local/bin/clear-resume"));
    });
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn the_npm_package() {
    isolated(|rig| {
        let mut npm = without_rust(rig, "npm");
        npm.args(["install", "--global", "--offline", "--ignore-scripts", "--prefix"]).arg(rig.home.join(".local"));
        timed("the npm package", npm.args(packages("tgz")));
        run(without_rust(rig, "clear-resume").arg("install"), "").ok();
        assert!(hands_over(rig).starts_with(rig.home.join(".local/lib/node_modules")));

        let refuted = run(without_rust(rig, "clear-resume").arg("audit"), "Edited `src/absent.rs`.");
        assert_eq!(refuted.code, Some(1), "the launcher passes on the input and the status: {refuted:?}");
    });
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn an_install_through_uvx_outlives_its_cache() {
    isolated(|rig| {
        run(uv(rig, &["tool", "run"]).arg("--from").args(packages("whl")).args(["clear-resume", "install"]), "").ok();
        fs::remove_dir_all(rig.home.join(".cache/uv")).unwrap();
        hands_over(rig);
    });
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn an_install_through_npx_outlives_its_cache() {
    isolated(|rig| {
        let mut npx = without_rust(rig, "npx");
        npx.args(["--yes", "--offline"]).args(packages("tgz").iter().map(|it| format!("--package={}", it.display())));
        run(npx.args(["clear-resume", "install"]), "").ok();
        fs::remove_dir_all(rig.home.join(".npm/_npx")).unwrap();
        hands_over(rig);
    });
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn the_packaged_crate() {
    isolated(|rig| installed_by_cargo(rig, "packages/from-crate"));
}

#[test]
#[ignore = ".ci/test-packages builds what it installs"]
fn a_git_url() {
    isolated(|rig| installed_by_cargo(rig, "packages/from-git"));
}

fn installed_by_cargo(rig: &Rig, root: &str) {
    run(without_rust(rig, built(root).join("bin/clear-resume")).arg("install"), "").ok();
    hands_over(rig);
}
