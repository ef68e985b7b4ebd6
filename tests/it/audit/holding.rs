//! What `verified` covers: a file, a type, a package or a line is not verified for what it is only said to hold.

use std::path::PathBuf;

use serde_json::json;

use super::ferry::Ferry;
use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run, write};

#[test]
fn what_is_said_to_be_in_something_does_not_verify_it() {
    let ferry = Ferry::new();
    for (subject, named, holding) in [
        ("src/cli.py", "Added `src/cli.py`.", "Added a guard in `src/cli.py`."),
        (
            "src/cli.py",
            "Renamed `src/old.py` to `src/cli.py`.",
            "Moved `free_berth` from `src/old.py` to `src/cli.py`.",
        ),
        ("src/berths.py", "`src/berths.py`: rename `free_berth`.", "`src/berths.py`: rename `load_chart`."),
        ("src/tides.py", "`src/tides.py`: `Pool`", "`src/tides.py`: `Quay`"),
        (
            "free_berth",
            "`src/berths.py` has new helpers (`free_berth`).",
            "`src/cli.py` has new helpers (`free_berth`).",
        ),
        ("src/cli.py", "- `src/cli.py`: the parser", "- `src/cli.py`: `run/2`"),
        ("src/cli.py", "- `src/cli.py` - the parser", "- `src/cli.py` - Tide class"),
        ("TideTable", "See `TideTable`.", "Endpoint `/api/boats` w `TideTable`."),
        ("src/berths.py:300", "`free_berth` is at `src/berths.py:300`.", "`free_berth` is at `src/berths.py:294`."),
    ] {
        let is_verified = |note: &str| ferry.findings(note, &["verified"]).contains(&format!("verified {subject}:"));
        assert!(is_verified(named), "{named}");
        assert!(!is_verified(holding), "{holding}");
    }
}

#[test]
fn a_qualified_name_is_verified_only_with_its_owner() {
    let ferry = Ferry::new();
    ferry.0.commit("src/log.py", "quay.ring_bell()\n", "Ring the bell");
    for (name, holds) in
        [("tides.load_chart", true), ("routes.load_chart", false), ("quay.ring_bell", true), ("pier.ring_bell", false)]
    {
        assert_eq!(ferry.findings(&format!("It calls `{name}`."), &["verified"]).contains(name), holds, "{name}");
    }
}

#[test]
fn a_docstring_is_no_code_and_a_call_is_no_declaration() {
    let ferry = Ferry::new();
    let python = "def hail():\n    \"\"\"Hails.\n\n    Like sound_horn.\n    \"\"\"\n    ring_bell()\n";
    ferry.0.commit("src/hail.py", python, "Hail");
    let calls = format!("function castOff() {{\n}}\n{}{}", "\n".repeat(97), "  castOff({\n  })\n".repeat(4));
    ferry.0.commit("web/deck.js", &calls, "Cast off");
    for (note, holds) in [
        ("See `ring_bell`.", true),
        ("See `sound_horn`.", false),
        ("`castOff` is at `web/deck.js:1`.", true),
        ("`castOff` is at `web/deck.js:100`.", false),
    ] {
        let verified = ferry.findings(note, &["verified"]);
        assert_eq!(verified.lines().any(|it| !it.starts_with("verified castOff")), holds, "{note}: {verified}");
    }
}

#[test]
fn the_end_of_an_imported_path_is_no_route() {
    let ferry = Ferry::new();
    ferry.0.commit("src/main.go", "import \"ferry/internal/moor\"\n", "Import the mooring");
    assert_eq!(ferry.findings("It serves `/moor`.", &["verified"]), "");
    ferry.0.commit("src/main.go", "handle(\"/moor\")\n", "Serve the mooring");
    assert_has(&ferry.findings("It serves `/moor`.", &["verified"]), "verified /moor");
}

/// Saves a note from a session that edited these files.
fn save_after_edits(sandbox: &Sandbox, files: &[PathBuf], note: &str) {
    let edit = |file: &PathBuf| {
        let input = json!({ "file_path": file, "old_string": "a", "new_string": "b" });
        let call = json!({ "type": "tool_use", "id": file, "name": "Edit", "input": input });
        let result = json!({ "type": "tool_result", "tool_use_id": file, "content": "Updated." });
        let row = |(role, block)| {
            format!(
                "{}\n",
                json!({ "type": role, "cwd": sandbox.project, "message": { "role": role, "content": [block] } })
            )
        };
        [("assistant", call), ("user", result)].map(row).concat()
    };
    let transcript = sandbox.root.join("transcript.jsonl");
    write(&transcript, files.iter().map(edit).collect::<String>());
    run(sandbox.command(BIN).args(["save", "--transcript"]).arg(&transcript), note).ok();
}

#[test]
fn a_file_that_the_session_edited_outside_the_project_is_no_invention() {
    let sandbox = Ferry::new().0;
    let note = "# Memory\n\nUpdated `MEMORY.md`.\n\nUpdated `LESSONS.md`.\n";
    save_after_edits(&sandbox, &[sandbox.root.join("memory/MEMORY.md")], note);
    let report = sandbox.cli(&["audit", "--handover", "A"]).out;
    assert_has(&report, "unchecked, line 3: file \"MEMORY.md\": not in the project; the session edited");
    assert_has(&report, "refuted, line 5: file \"LESSONS.md\": no such file");
}

#[test]
fn a_file_that_the_session_edited_is_verified_as_such_and_stays_so_at_a_load() {
    let sandbox = Ferry::new().0;
    let note = "# Guards\n\nAdded a guard in `src/cli.py`.\n\nAdded a guard in `src/routes.py`.\n";
    save_after_edits(&sandbox, &[sandbox.project.join("src/cli.py"), sandbox.root.join("other/src/routes.py")], note);

    let report = sandbox.cli(&["audit", "--handover", "A"]).ok();
    assert_has(&report, "verified, line 3: file \"src/cli.py\"");
    assert_has(&report, "unchecked, line 5: file \"src/routes.py\": exists; what it holds was not checked");
    assert_lacks(&report, "warning");

    sandbox.git(&["rm", "-q", "src/routes.py"]);
    let report = sandbox.cli(&["audit", "--handover", "A"]).ok();
    assert_has(&report, "warning, line 5: file \"src/routes.py\": true when saved; now: no such file");
}

#[test]
fn a_member_is_verified_only_inside_its_type() {
    let ferry = Ferry::new();
    let types = "class Hull(Model):\n    draught_mm = 0\n\nclass Cabin(Model):\n    bunk_count = 0\n\nclass Barge(Hull):\n    pass\n";
    ferry.0.commit("src/fleet.py", types, "Model the fleet");
    ferry.check(&[
        (
            "## Done\n`{}.bunk_count` is optional.",
            "Cabin",
            "Hull",
            "warning Hull.bunk_count: src/fleet.py has it outside Hull, in Cabin",
        ),
        ("## Map\n- `src/{}`: Hull, Cabin, Barge", "fleet.py", "cli.py", "warning src/cli.py: it does not have Hull"),
        (
            "## Done\n- **Quicker** (`src/{}`): sped up the `free_berth` scan",
            "berths.py",
            "cli.py",
            "warning src/cli.py: it does not have",
        ),
    ]);
    let unchecked = ferry.findings("`Barge.draught_mm` is optional.", &["unchecked"]);
    assert_has(&unchecked, "Barge.draught_mm: src/fleet.py has it outside Barge");
}

#[test]
fn a_type_is_not_verified_by_only_some_of_what_is_said_to_be_in_it() {
    let ferry = Ferry::new();
    ferry.0.commit("web/Pins.tsx", "function MapPins() { useQuery({ queryFn }) }\n", "Pin the boats");
    ferry.0.commit("web/Flags.tsx", "function MapFlags() {\n  useQuery({})\n}\nconst queryFn = 1\n", "Flag the piers");
    ferry.0.commit("web/Map.tsx", "import { key } from './MapKey'\n", "Draw the map");
    for (name, holds) in [("MapPins", true), ("MapFlags", false), ("MapKey", false)] {
        let verified = ferry.findings(&format!("Gave `queryFn` to the lazy `useQuery` in `{name}`."), &["verified"]);
        assert_eq!(verified.contains(&format!("verified {name}")), holds, "{verified}");
    }
}

#[test]
fn a_file_of_an_unfamiliar_type_is_held_to_its_symbols() {
    let ferry = Ferry::new();
    ferry.0.commit("hail.gs", "function onHail() {}\n", "Hail");
    ferry.0.commit("toll.gs", "function payToll() {}\n", "Pay");
    #[rustfmt::skip]
    ferry.check(&[
        ("## Files\n- `{}`: starts at `onHail`", "hail.gs", "toll.gs", "warning toll.gs: it does not have onHail"),
    ]);
}
