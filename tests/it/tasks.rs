//! Tasks as people see them: `show`, `log`, `export`, `done`, search and the list.

use serde_json::{Value, json};

use crate::snapshots::Page;
use crate::support::transcript::Transcript;
use crate::support::*;

const FIRST: &str = "# Tide units\n## Goal\nShow tides in metres.\n## Next action\nConvert the axis.\n\
    ## Decisions already made\n- Use SQLite, because the boats are offline.\n";
const SECOND: &str = "# Tide chart\n## Next action\n- [x] Convert the axis\n- [ ] Label the axis\n## State\n\
    - The axis is in metres.\n- Created `src/lob.rs`.\n## Decisions already made\n- Round to one decimal.\n\
    ## Open questions\n- Do the pilots want feet too?\n";

/// A task of two steps, of which the second, B, is waiting.
fn task(sandbox: &Sandbox) {
    let mut window = sandbox.window();
    window.start("startup");
    Transcript::new(&sandbox.project).user("My uncle says: never touch the importer.").write(window.transcript());
    window.save("# A draft\n## Goal\nTides.", &[]);
    window.save(FIRST, &[]);
    window.start("clear");
    window.stop();
    Transcript::new(&sandbox.project).user("go on").write(window.transcript());
    window.save(SECOND, &[]);
}

fn titles(ran: Ran) -> Vec<String> {
    ran.json().as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn snapshots_of_a_task() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    let mut page = Page::new(&sandbox);
    for command in ["show B", "log B", "export B", "list sqlite", "done B", "log A", "list --all", "list offline boats"]
    {
        let words = command.split_once(' ').unwrap();
        page.cli(&[words.0, words.1]);
    }
    page.add("the list tool", &sandbox.server().call("list", json!({ "query": "SQLite" })).unwrap());
    page.check("task");
}

#[test]
fn show_changes_nothing() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    let stored = || files(&sandbox.store()).iter().map(|file| std::fs::read(file).unwrap()).collect::<Vec<_>>();
    let before = stored();
    let shown = sandbox.cli(&["show", "B", "--json"]).json();
    assert_eq!((&shown["status"], &shown["next_action"]), (&json!("waiting"), &json!("Label the axis")));
    assert!(stored() == before);
}

#[test]
fn the_log_is_the_same_from_any_step_and_folds_drafts() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    for name in ["A", "B"] {
        assert_eq!(titles(sandbox.cli(&["log", name, "--json"])), ["Tide units", "Tide chart"]);
    }
    assert_eq!(sandbox.cli(&["log", "A", "--json"]).json()[1]["decided"], json!(["Round to one decimal."]));
}

#[test]
fn an_export_has_no_prompt_and_no_refuted_line() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    let export = sandbox.cli(&["export", "B", "--json"]).json();
    let markdown = export["markdown"].as_str().unwrap();
    ["Show tides in metres.", "Use SQLite", "pilots"].iter().for_each(|kept| assert_has(markdown, kept));
    ["uncle", "lob.rs", "clear-resume"].iter().for_each(|left_out| assert_lacks(markdown, left_out));

    Transcript::new(&sandbox.project).user("A private request").write(sandbox.root.join("cut.jsonl"));
    let rescued = sandbox.cli(&["rescue", "--json", "--transcript", "../cut.jsonl"]).json();
    let refused = sandbox.cli(&["export", rescued["id"].as_str().unwrap()]);
    assert_eq!((refused.code, refused.out.as_str()), (Some(2), ""));
}

#[test]
fn done_ends_a_task_and_restore_opens_it() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    // An earlier step names the task too.
    assert_eq!(sandbox.cli(&["done", "A", "--json"]).json()["title"], "Tide chart");
    assert!(sandbox.window().start("startup").is_nothing());
    sandbox.cli(&["restore", "B"]).ok();
    let all = sandbox.cli(&["list", "--all", "--json"]).json();
    assert!(all.as_array().unwrap().iter().all(|it| it["done"] == false));
    assert_has(sandbox.window().start("startup").model(), "never touch the importer");
}

#[test]
fn a_save_after_done_starts_a_new_task() {
    for done in [false, true] {
        let sandbox = Sandbox::new();
        task(&sandbox);
        let mut window = sandbox.own_window();
        window.start("startup");
        window.stop();
        sandbox.server().call("drop", json!({ "handover": "B", "done": done })).unwrap();
        let saved = window.save("# Buoys\nList the buoys.", &[]);
        let carried = sandbox.cli(&["show", "Buoys"]).ok();
        assert_eq!((saved["parent"].is_null(), carried.contains("SQLite")), (done, !done), "{carried}");
    }
}

#[test]
fn a_search_finds_carried_words_and_shows_each_task_once() {
    let sandbox = Sandbox::new();
    task(&sandbox);
    sandbox.save("# Buoys\nList the buoys.", &[]);
    let found = sandbox.cli(&["list", "IMPORTER uncle", "--json"]).json();
    assert_eq!(found[0]["snippet"], "My uncle says: never touch the importer.");
    assert_eq!(titles(sandbox.cli(&["list", "uncle aunt", "--json"])), [""; 0]);

    let every = ["Buoys", "Tide chart", "Tide units", "A draft"];
    assert_eq!(titles(sandbox.cli(&["list", "--all", "--json"])), every);
    assert_eq!(titles(sandbox.cli(&["list", "--all", "--json", "--tasks"])), every[..2]);
    assert_eq!(titles(sandbox.cli(&["list", "--all", "--json", "--offset", "1", "--limit", "2"])), every[1..3]);
    assert_has(&sandbox.cli(&["list", "--limit", "1"]).ok(), "There are more: --offset 1");
}

#[test]
fn the_list_fits_the_terminal_and_is_coloured_only_there() {
    let sandbox = Sandbox::new();
    sandbox.save(&format!("# {}\nCreated `src/lob.rs`.", "潮".repeat(60)), &[]);
    sandbox.save("# Short\nWords.", &[]);
    let list = |variables: &[(&str, &str)]| run(sandbox.command(BIN).arg("list").envs(variables.to_vec()), "").ok();
    let narrow = list(&[("COLUMNS", "80")]);
    let widths: Vec<_> = narrow.lines().skip(1).map(|line| line.chars().count() + line.matches('潮').count()).collect();
    assert_eq!(widths, [80, 80], "{narrow}");
    assert_has(&list(&[]), &"潮".repeat(60));
    assert_has(&list(&[("CLICOLOR_FORCE", "1")]), "\u{1b}[31mfailed");
    assert_lacks(&list(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), "\u{1b}");
}

#[test]
fn control_characters_stay_text_and_names_are_checked() {
    let sandbox = Sandbox::new();
    let note =
        "# Twin\u{1b}[2J\n## Next action\nRing\u{7}\n## State\nx\u{9b}1m\n## Decisions\n- Up\u{202e}side\u{1b}]0;t\n";
    let id = sandbox.save(note, &[])["id"].take();
    sandbox.save(note, &[]);
    for command in ["show", "log", "export", "done"] {
        for flags in [&[][..], &["--json"]] {
            let said = sandbox.cli(&[&[command, id.as_str().unwrap()], flags].concat()).ok();
            assert!(said.contains("Twin") && !said.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{said}");
        }
        let error = |name| sandbox.cli(&[command, name, "--json"]).json()["error"].take();
        assert_eq!(error("Ebb"), "unknown_name");
        if command != "done" {
            assert_eq!(error("Twin\u{fffd}[2J"), "ambiguous_name");
        }
    }
    assert_lacks(&sandbox.cli(&["list", "side"]).ok(), "\u{1b}");
}

#[test]
fn handovers_of_format_1_have_their_chains() {
    let sandbox = Sandbox::new();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1");
    for file in files(&fixture) {
        write(sandbox.store().join(file.strip_prefix(&fixture).unwrap()), std::fs::read(&file).unwrap());
    }
    let log: Value = sandbox.cli(&["log", "Draft", "--json"]).json();
    assert_eq!(log[0]["title"], "Tide units");
    assert_has(&log[0]["decided"].to_string(), "Convert on import.");
}
