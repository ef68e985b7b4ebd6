//! `import`, on stores laid out as claude-next and the Node plugin lay them out.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::Utc;
use serde_json::{Value, json};

use crate::support::{BIN, Sandbox, assert_has, assert_lacks, files, run, write};

const SAVED: &str = "2026-03-04T05:06:07Z";
const EMPTY_AUDITS: &str = "\n---\n\n## Audit — Pass A (write-time)\n\n## Audit — Pass B (read-time)\n";

fn handoff(title: &str, folder: &Path, audits: &str) -> String {
    let doubts: String = (1..=3).map(|n| format!("- **UNK-{n}**: buoy {n} may drift — verify by: look\n")).collect();
    format!(
        "---\nslot: {{{{SLOT}}}}\ncreated_at: {SAVED}\nproject_root: {}\ngit_branch: main\ngit_head: (not-a-repo)\n\
         audit_status: passed\n---\n\n# Task summary\n<one line>\n{title}\n\n# Next step\nMoor the boat.\n\n\
         # Uncertainty (MANDATORY, ≥3)\n{doubts}{audits}",
        folder.display()
    )
}

/// Writes a record of the Node plugin, named after its title, with `fields` on top of the usual ones.
fn record(sandbox: &Sandbox, store: &str, title: &str, fields: Value) -> PathBuf {
    let mut record = json!({"id": title, "title": title, "body": format!("## Next action\nFinish {title}."),
        "repoPath": sandbox.project, "branch": "main", "createdAt": SAVED, "owner": "1@2"});
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let path = sandbox.home.join(store).join(format!("handovers/{title}.json"));
    write(&path, record.to_string());
    path
}

fn all(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.cli(&["list", "--all", "--json"]).json().as_array().unwrap().clone()
}

/// One field of every handover, as "title: value", sorted.
fn column(sandbox: &Sandbox, field: &str) -> Vec<String> {
    let row = |it: &Value| format!("{}: {}", it["title"].as_str().unwrap(), it[field].as_str().unwrap());
    let mut rows: Vec<_> = all(sandbox).iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn claude_next_keeps_dates_statuses_and_free_slots() {
    let sandbox = Sandbox::new();
    run(sandbox.command(BIN).arg("save"), "# Ours").ok();
    let (next, folder) = (sandbox.home.join(".claude/next"), sandbox.project.join("src"));
    let loaded = format!("{EMPTY_AUDITS}\n_Checked at: {SAVED}_\n");
    write(next.join("pending/A.md"), handoff("Clash", &folder, EMPTY_AUDITS));
    write(next.join("pending/B.md"), format!("\u{feff}{}", handoff("潮汐 🌊", &folder, "").replace('\n', "\r\n")));
    write(next.join("pending/.next-final.123"), "half");
    write(next.join("archive/B-20260305T000000Z.md"), handoff("Dropped", &folder, EMPTY_AUDITS));
    write(next.join("archive/K-20260305T000000Z-2.md"), handoff("Loaded", r"C:\Users\x\port".as_ref(), &loaded));

    assert_lacks(&sandbox.setup(&["import"]).ok(), "skipped");
    assert_eq!(column(&sandbox, "slot"), ["Clash: C", "Dropped: B", "Loaded: K", "Ours: A", "潮汐 🌊: B"]);
    assert_eq!(column(&sandbox, "status")[..3], ["Clash: waiting", "Dropped: dropped", "Loaded: loaded"]);
    let got = sandbox.cli(&["load", "B", "--json"]).json();
    assert_eq!((&got["saved_at"], &got["mode"]), (&json!(SAVED), &json!("passphrase")));
    assert_eq!(got["project"], json!(sandbox.project));
    assert!(sandbox.cli(&["load", "C", "--json"]).json()["body"].as_str().unwrap().ends_with("verify by: look"));
}

#[test]
fn a_verdict_follows_from_findings_merged_or_stray_and_never_from_the_label() {
    let sandbox = Sandbox::new();
    let pending = sandbox.home.join(".claude/next/pending");
    let review = |finding| format!("\n## Audit — Pass A\n\n### Claim-by-claim\n- {finding}\n\n### Verdict\n- passed\n");
    write(pending.join("A.md"), handoff("Bare", &sandbox.project, EMPTY_AUDITS));
    write(pending.join("B.md"), handoff("Merged", &sandbox.project, &review("❌ the boat — it sank")));
    write(pending.join("C.md"), handoff("Stray", &sandbox.project, EMPTY_AUDITS));
    write(pending.join("C.audit-passA.md"), review("⚠️ the rope — it is frayed"));
    sandbox.setup(&["import"]).ok();
    assert_eq!(column(&sandbox, "verdict"), ["Bare: aborted", "Merged: failed", "Stray: warnings"]);
    assert_has(&sandbox.cli(&["load", "C"]).ok(), "it is frayed");
}

#[test]
fn node_records_keep_their_status_and_the_later_copy_wins() {
    let sandbox = Sandbox::new();
    let later = "2026-04-01T00:00:00.000Z";
    for title in ["a-waiting", "b-loaded", "gone"] {
        record(&sandbox, ".clear-resume", title, json!({}));
    }
    record(&sandbox, ".cornerman", "b-loaded", json!({"status": "archived", "archivedAt": later}));
    record(&sandbox, ".cornerman", "gone", json!({"status": "deleted", "body": "", "deletedAt": later}));
    record(
        &sandbox,
        ".cornerman-headless",
        "c-replaced",
        json!({"status": "archived", "archivedBy": {"via": "supersede"}}),
    );
    record(&sandbox, ".clear-resume.aside-1", "d-odd", json!({"status": "novel", "repoPath": "unknown:/x"}));
    sandbox.setup(&["import"]).ok();
    let expected = ["a-waiting: waiting", "b-loaded: loaded", "c-replaced: replaced", "d-odd: waiting"];
    assert_eq!(column(&sandbox, "status"), expected);
}

#[test]
fn only_fresh_work_that_was_meant_to_load_does() {
    let sandbox = Sandbox::new();
    record(&sandbox, ".cornerman", "old", json!({}));
    record(&sandbox, ".cornerman", "question", json!({"createdAt": Utc::now(), "openQuestion": true}));
    record(&sandbox, ".cornerman", "segment", json!({"createdAt": Utc::now(), "auto": true}));
    sandbox.setup(&["import"]).ok();
    assert_lacks(&sandbox.cli(&["load"]).out, "Finish");
    record(&sandbox, ".cornerman", "taken", json!({"takenAt": Utc::now()}));
    sandbox.setup(&["import"]).ok();
    assert_has(&sandbox.cli(&["load"]).ok(), "Finish taken.");
}

#[test]
fn a_second_import_undoes_nothing_and_the_sources_are_untouched() {
    let sandbox = Sandbox::new();
    let (next, text) = (sandbox.home.join(".claude/next"), handoff("Next", &sandbox.project, ""));
    write(next.join("pending/A.md"), &text);
    let sources = ["dropped", "erased"].map(|title| record(&sandbox, ".clear-resume", title, json!({})));
    let before = sources.each_ref().map(|path| fs::read(path).unwrap());
    assert_eq!(sandbox.setup(&["import", "--dry-run", "--json"]).json()["imported"].as_array().unwrap().len(), 3);
    assert!(all(&sandbox).is_empty());

    sandbox.setup(&["import"]).ok();
    sandbox.cli(&["drop", "dropped"]).ok();
    sandbox.cli(&["drop", "erased", "--forever"]).ok();
    fs::remove_file(next.join("pending/A.md")).unwrap();
    write(next.join("archive/A-20260305T000000Z.md"), text + EMPTY_AUDITS);
    assert_eq!(sandbox.setup(&["import", "--json"]).json(), json!({"imported": [], "known": 3, "skipped": []}));
    assert_eq!(column(&sandbox, "status"), ["Next: waiting", "dropped: dropped"]);
    assert_eq!(sources.map(|path| fs::read(path).unwrap()), before);
}

#[test]
fn bad_files_are_named_secrets_are_masked_and_folder_variables_count() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    record(&sandbox, "潮 store", "good", json!({"body": format!("The token is {secret}")}));
    record(&sandbox, "潮 store", "huge", json!({"body": "x".repeat(300_000)}));
    record(&sandbox, "潮 store", "newer", json!({"schema": 2}));
    write(sandbox.home.join("潮 store/handovers/cut.json"), "{\"title\":");
    write(sandbox.root.join("p/A.md"), b"\xff\xfe");
    write(sandbox.root.join("p/B.md"), handoff("Elsewhere", &sandbox.project, ""));

    let mut import = sandbox.setup_command(BIN);
    import.env("CORNERMAN_HOME", sandbox.home.join("潮 store")).env("NEXT_PENDING_DIR", sandbox.root.join("p"));
    let out = run(import.arg("import"), "").ok();
    ["huge.json", "newer.json", "cut.json", "A.md", "imported 2 handovers"].iter().for_each(|it| assert_has(&out, it));
    files(&sandbox.store()).iter().for_each(|path| assert_lacks(&fs::read_to_string(path).unwrap(), &secret));
}

#[test]
fn every_mangled_file_is_imported_or_named_and_what_is_imported_loads() {
    const EACH: usize = 100;
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(6);
    let scraps =
        ["\n---\n", "\n## Audit Pass B\n", "\n# ", "\r", "\0", "\x1b[2J", "潮🌊", ":", "\"", "- ❌", "../", "9"];
    let dates = [SAVED, SAVED, "+262142-12-31T23:59:59Z", "-262143-01-01T00:00:00Z", "2016-12-31T23:59:60Z", ""];
    let mut mangle = |text: String| {
        let mut text: Vec<_> = text.replace(SAVED, random.choice(dates).unwrap()).chars().collect();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.choice([0, 0, 1, 5, 40]).unwrap());
            text.splice(start..end, random.choice(scraps).unwrap().chars());
        }
        String::from_iter(text)
    };
    let review = "\n## Audit — Pass A\n### Claim-by-claim\n- ⚠️ rope — frayed\n## Audit — Pass B\n- ✅ fine\n";
    for n in 0..EACH {
        let folder = sandbox.home.join(".claude/next").join(["pending", "archive"][n % 2]);
        write(folder.join(format!("A-{n}.md")), mangle(handoff(&format!("Note {n}"), "/port".as_ref(), review)));
        let path = record(&sandbox, ".cornerman", &format!("r{n}"), json!({"repoPath": "/port", "takenAt": SAVED}));
        write(&path, mangle(fs::read_to_string(&path).unwrap()));
    }

    let report = sandbox.setup(&["import", "--json"]).json();
    let [imported, skipped] = ["imported", "skipped"].map(|key| report[key].as_array().unwrap());
    assert_eq!(imported.len() + skipped.len(), 2 * EACH);
    assert!(imported.len() > EACH / 2 && !skipped.is_empty(), "{report:#}");
    assert_eq!(all(&sandbox).len(), imported.len());
    assert_eq!(sandbox.setup(&["import", "--json"]).json()["known"], imported.len());
    assert_lacks(&sandbox.setup(&["doctor"]).ok(), "problem");
    for handover in imported {
        assert_lacks(&sandbox.cli(&["load", handover["id"].as_str().unwrap(), "--peek"]).ok(), "\x1b");
    }
}

#[test]
fn install_imports_and_says_how_to_remove_the_old_hooks() {
    let sandbox = Sandbox::new();
    record(&sandbox, ".cornerman", "gauge", json!({}));
    let hook = json!([{"hooks": [{"command": "bash ~/.claude/skills/next/scripts/ingest.sh"}]}]);
    let plugins = json!({"cornerman@cornerman": true, "clear-resume@clear-resume": true, "cornerman@off": false});
    let settings = json!({"enabledPlugins": plugins, "hooks": {"UserPromptSubmit": hook}});
    write(sandbox.home.join(".claude/settings.json"), settings.to_string());

    let out = sandbox.setup(&["install"]).ok();
    for part in
        ["continue A  gauge", "uninstall cornerman@cornerman", "uninstall clear-resume@clear-resume", "ingest.sh"]
    {
        assert_has(&out, part);
    }
    assert_lacks(&out, "cornerman@off");
}
