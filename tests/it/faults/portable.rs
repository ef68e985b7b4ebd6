//! What differs between systems: separators, drive letters, letter case, spaces and line ends. `.ci/cross-run` runs these
//! under Wine and qemu.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path};

use serde_json::{Value, json};

use crate::support::agent::{Server, hook};
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run, write};

const NOTE: &str =
    "# Gauge\n\n## State\nEdited `src/lib.rs`.\nEdited `src/absent.rs`.\n\n## Next action\nRead the gauge.\n";

/// Each claim of an audit, as "subject status", in the order of their lines.
fn claims(audit: &Value) -> Vec<String> {
    let claim = |it: &Value| ["subject", "status"].map(|key| it[key].as_str().unwrap()).join(" ");
    let mut claims = audit["claims"].as_array().unwrap().clone();
    claims.sort_by_key(|it| it["line"].as_u64());
    claims.iter().map(claim).collect()
}

fn statuses(sandbox: &Sandbox, note: &str) -> Vec<String> {
    let audit = run(sandbox.command(BIN).args(["audit", "--json"]), note).json();
    claims(&audit).iter().map(|claim| claim.rsplit(' ').next().unwrap().to_owned()).collect()
}

/// The ways that a client may spell `folder`.
fn spellings(folder: &Path) -> Vec<String> {
    let plain = folder.to_str().unwrap();
    let mut all = vec![plain.to_owned(), format!("{plain}{MAIN_SEPARATOR}"), format!("{plain}/src/..")];
    if cfg!(windows) {
        let small_drive = plain[..1].to_lowercase() + &plain[1..];
        all.extend([plain.replace('\\', "/"), small_drive, plain.to_uppercase(), format!(r"\\?\{plain}")]);
    }
    all
}

#[test]
fn a_note_with_crlf_is_saved_audited_and_loaded_where_paths_have_spaces() {
    let sandbox = Sandbox::new();
    let project = sandbox.repository("My 潮 Project");
    let file = project.join("hand over.md");
    write(&file, format!("\u{feff}{}", NOTE.replace('\n', "\r\n")));
    let cli = |args: &[&str]| {
        let mut command = sandbox.command(BIN);
        command.env("CLEAR_RESUME_HOME", sandbox.root.join("My Store")).arg("--project").arg(&project);
        run(command.arg("--json").args(args), "").json()
    };
    let saved = cli(&["save", file.to_str().unwrap()]);
    assert_eq!(claims(&saved["audit"]), ["src/lib.rs verified", "src/absent.rs refuted"]);
    assert_eq!(cli(&["load", "a"])["body"].as_str().unwrap().trim(), NOTE.trim());
    assert_eq!(cli(&["list", "--all"])[0]["status"], "loaded");
}

#[test]
fn a_handover_loads_however_its_folder_is_spelled() {
    let sandbox = Sandbox::new();
    let project = sandbox.repository("My Project");
    let start = |folder: &str| {
        let event = json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": folder.len().to_string(),
            "cwd": folder});
        let mut window = sandbox.window();
        window.skip_start();
        let said = hook(window.command().arg("hook"), format!("{event}\r\n"));
        said.model().to_owned()
    };
    for (n, spelling) in spellings(&project).iter().enumerate() {
        let action = format!("Read gauge {n}.");
        sandbox.save(&format!("# Gauge\n\n## Next action\n{action}"), &["--project", spelling]);
        assert_has(&start(project.to_str().unwrap()), &action);
        assert_has(&start(spelling), &action);
        assert_lacks(&start(sandbox.project.to_str().unwrap()), &action);
    }
    assert_eq!(sandbox.log(), "");
}

#[test]
fn a_file_is_found_by_the_systems_own_path() {
    let sandbox = Sandbox::new();
    let is_usual = |it: &&String| it.contains("project") && !it.contains('?') && !it.ends_with("..");
    for folder in spellings(&sandbox.project).iter().filter(is_usual) {
        let path = |name: &str| Path::new(folder).join("src").join(name).display().to_string();
        let note = format!("Edited `{}`.\n\nEdited `{}`.", path("lib.rs"), path("absent.rs"));
        let found = statuses(&sandbox, &note);
        assert!(found.len() == 2 && found[0] == "verified" && found[1] != "verified", "{note}: {found:?}");
    }
    assert_eq!(statuses(&sandbox, "Edited `src\\lib.rs`.\n\nEdited `src\\absent.rs`."), ["verified", "refuted"]);
}

#[test]
fn letter_case_counts_only_where_the_disk_says_so() {
    let sandbox = Sandbox::new();
    let ignores_case = sandbox.project.join("SRC").exists();
    assert_eq!(statuses(&sandbox, "Edited `src/Lib.rs`.") == ["verified"], ignores_case);
}

#[test]
fn a_checkout_with_crlf_is_clean_until_it_is_edited() {
    let sandbox = Sandbox::new();
    let file = sandbox.project.join("src/lib.rs");
    sandbox.git(&["config", "core.autocrlf", "true"]);
    fs::remove_file(&file).unwrap();
    sandbox.git(&["checkout", "--", "src/lib.rs"]);
    assert_has(&fs::read_to_string(&file).unwrap(), "\r\n");
    let note = "The working tree is clean.\n\n`tide()` is defined in `src/lib.rs`.";
    let before = statuses(&sandbox, note);
    assert!(before.len() >= 2 && before.iter().all(|status| status == "verified"), "{before:?}");
    write(&file, "pub fn tide() {}\r\npub fn ebb() {}\r\n");
    assert_eq!(statuses(&sandbox, note)[0], "refuted");
}

#[test]
fn a_server_and_a_hook_agree_on_their_window() {
    let sandbox = Sandbox::new();
    let (mut window, mut other) = (sandbox.own_window(), sandbox.window());
    window.start("startup");
    let mut server = Server::start(sandbox.command(BIN).arg("serve").current_dir(&sandbox.root));
    server.call("save_handover", json!({"body": NOTE, "project": sandbox.project})).unwrap();
    assert_lacks(other.start("startup").model(), "Read the gauge.");
    assert_has(window.start("clear").model(), "Read the gauge.");
}

#[test]
fn saves_at_the_same_moment_all_land_with_a_slot_each() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for n in 0..8 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.save(&format!("# Gauge {n}"), &[]);
                sandbox.cli(&["list"]).ok();
            });
        }
    });
    let slots: String = sandbox.statuses().iter().filter(|it| it.ends_with("waiting")).map(|it| &it[..1]).collect();
    assert_eq!(slots, "ABCDEFGH");
}

#[test]
fn a_record_that_another_program_has_open_for_a_moment_is_still_archived() {
    let sandbox = Sandbox::new();
    let record = sandbox.record(&sandbox.save(NOTE, &[]));
    let mut server = sandbox.server();
    let reader = fs::File::open(record).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(150));
            drop(reader);
        });
        server.call("drop", json!({"handover": "A"})).unwrap();
    });
    assert_eq!(sandbox.statuses(), ["A Gauge dropped"]);
}

#[test]
fn a_binary_in_a_folder_with_spaces_installs_a_server_that_starts() {
    let sandbox = Sandbox::new();
    let binary = sandbox.root.join("Program Files").join(Path::new(BIN).file_name().unwrap());
    fs::create_dir(binary.parent().unwrap()).unwrap();
    // A copy could be held open by another test's child, and refuse to run.
    fs::hard_link(BIN, &binary).or_else(|_| fs::copy(BIN, &binary).map(drop)).unwrap();
    assert_has(&run(sandbox.setup_command(&binary).args(["install", "--client", "gemini"]), "").ok(), "self-test");

    let settings: Value =
        serde_json::from_slice(&fs::read(sandbox.home.join(".gemini/settings.json")).unwrap()).unwrap();
    let named = settings["mcpServers"]["handover"]["command"].as_str().unwrap();
    assert_eq!(named, binary.to_str().unwrap());
    Server::start(sandbox.command(named).arg("serve")).call("list", json!({})).unwrap();
}
