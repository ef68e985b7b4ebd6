//! What a note copies from the project: a line of code, a commit's subject, a requirement, a whole path.

use super::ferry::{Ferry, SOUND};
use crate::support::write;

fn slipway() -> Ferry {
    let ferry = Ferry::new();
    let far = "\n".repeat(120);
    for (path, text) in [
        ("src/fares.py", &*format!("total = sum(leg.fare for leg in legs)\nget('/api/fares')\n{far}")),
        ("src/deck/ramp/lower.py", "def lower_the_ramp(): pass\nenv('FERRY_DATA_HOME')\n"),
        ("firmware/radar.bin", ""),
        ("tests/unit/test_fares.py", ""),
        (".github/workflows/ci.yml", "steps:\n  - uses: tide/pack-action@v5\n  - uses: actions/setup-node@v4\n"),
        ("gradle/libs.versions.toml", "[versions]\nk = '4.14.1'\n[libraries]\nkeelson = { version.ref = 'k' }\n"),
        (".python-version", "3.10\n"),
    ] {
        write(ferry.0.project.join(path), text);
    }
    ferry.0.commit("src/ebb.py", "\n", "fix(fares): round each leg before the sum");
    ferry
}

#[test]
fn quoted_code_shows_which_file_and_line_were_meant() {
    #[rustfmt::skip]
    slipway().check(&[
        ("## Done\nSummed the legs in `src/{}`:\n```python\ntotal = sum(leg.fare for leg in legs)\n```", "fares.py", "cli.py", "warning src/cli.py: it does not have total = sum(leg.fare for leg in legs), which is in src/fares.py"),
        ("## Files\n- Main logic: `src/{}` — mostly `free_berth`", "berths.py", "cli.py", "warning src/cli.py: it does not have free_berth"),
        ("## Files\n- `src/fares.py` — serves `GET /api/fares` (line {})", "2", "90", "warning src/fares.py:90: /api/fares is at src/fares.py:2"),
        ("## Files\n- `src/berths.py` — has `free_berth` and its guard near line {}.", "300", "100", "warning src/berths.py:100"),
    ]);
}

#[test]
fn a_subject_needs_no_id() {
    let ferry = slipway();
    let note = "## Git\nLast commit: `fix(fares): round each {} before the sum`";
    ferry.check(&[(note, "leg", "ticket", "warning fix(fares): round each ticket before the sum: no recent commit")]);
    assert!(ferry.findings(&note.replace("{}", "leg"), &["verified"]).contains("it is the subject of"));
    assert_eq!(ferry.flags("Commit it as `fix(fares): refund a crossing that was cancelled`."), "");
}

#[test]
fn a_version_is_found_in_a_workflow_a_catalog_or_a_floor() {
    #[rustfmt::skip]
    slipway().check(&[
        ("## CI\n```yaml\nuses: tide/pack-action@v{}\n```", "5", "3", "warning tide/pack-action 3: .github/workflows/ci.yml has"),
        ("## Build\nThe tests run on Keelson {} here.", "4.14.1", "4.12.2", "warning Keelson 4.12.2"),
        ("## Build\n- Required: Python {}+", "3.10", "3.12", "warning Python 3.12+"),
    ]);
}

#[test]
fn a_path_is_read_in_a_command_a_pipeline_or_on_another_machine() {
    #[rustfmt::skip]
    slipway().check(&[
        ("## Run\n```sh\npython -m pytest tests/{} -q\n```", "unit", "smoke", "warning tests/smoke"),
        ("## Data\n- `src/{}.py` → `package.json`", "fares", "tolls", "warning src/tolls.py"),
        ("## Data\nThe image is `firmware/{}.bin`.", "radar", "sonar", "warning firmware/sonar.bin"),
        ("## Files\n- `/Users/a/ferry/src/deck/ramp/{}.py`", "lower", "hoist", "warning /Users/a/ferry/src/deck/ramp/hoist.py"),
        ("## Data\n- `{}/sessions`", "FERRY_DATA_HOME", "FERRY_DATA_DIR", "warning FERRY_DATA_DIR"),
    ]);
}

#[test]
fn a_symbol_that_moved_is_still_there_and_one_that_was_renamed_is_not() {
    let ferry = slipway();
    ferry.check(&[("## Done\nMoved `{}()` below the checks.", "lower_the_ramp", "dropGangway", "warning dropGangway")]);
    assert_eq!(ferry.flags(&format!("{SOUND}Renamed `dropGangway()` for clarity.")), "");
    assert_eq!(ferry.flags(&format!("{SOUND}- `src/fares.js` → `src/fares.py`")), "");
}

#[test]
fn errors_commands_and_plain_words_are_not_the_projects() {
    let ferry = slipway();
    ferry.0.commit("package.json", r#"{ "dependencies": { "vite": "7" } }"#, "Bundle the pages");
    ferry.0.commit("src/faults.py", "class RampException: pass\n", "Name a fault");
    for note in [
        "A full disk gives `AccessException`, and a bad address `ERR_BAD_URL`.",
        "## State (for /tide:resume)",
        "Each header has a roll-up of the fares.",
        "| L2 | `lower_the_ramp` in `src/deck/ramp/lower.py` |\n|-|-|\n| L9 | `src/deck/ramp/lower.py` |",
    ] {
        assert_eq!(ferry.flags(&format!("{SOUND}{note}")), "", "{note}");
    }
    ferry.check(&[(
        "## Done\nAdded `{}` to `src/faults.py`.",
        "RampException",
        "DeckException",
        "refuted DeckException",
    )]);
}

#[test]
fn of_files_with_one_name_any_may_have_the_line() {
    let ferry = slipway();
    ferry.0.commit("a/stack.yaml", "PierBucket: 1\n", "Add a stack");
    ferry.0.commit("b/stack.yaml", &format!("{}PierBucket: 1\n{}", "\n".repeat(79), "\n".repeat(99)), "Add another");
    ferry.check(&[("## Done\n- `stack.yaml:{}` - added `PierBucket`", "80", "150", "warning")]);
}

#[test]
fn a_setting_a_branch_or_a_framework_is_read_in_its_shorter_forms() {
    let ferry = slipway();
    ferry.0.commit("composer.json", r#"{ "require": { "keel/framework": "^7.1" } }"#, "Lay the keel");
    ferry.0.commit("src/sea.ex", "def calm?(sea, wind), do: true\n", "Ask the sea");
    ferry.0.git(&["branch", "quay"]);
    #[rustfmt::skip]
    ferry.check(&[
        ("## Run\n```sh\nexport FERRY_{}=x\n```", "DB_URL", "CONNECTION", "warning FERRY_CONNECTION: not in the project's code, unlike others"),
        ("## Git\nIt went to the `{}` branch.", "quay", "pier", "warning pier"),
        ("## Stack\n- Keel {}", "7", "6", "refuted Keel 6"),
        ("## Done\nAdded `{}?/2`.", "calm", "rough", "warning rough"),
    ]);
    let labels = "## Stack\n| Language | viem |\n|-|-|\n| Pages | react |\n| Queries | kysely |\n| Hosting | none |";
    assert_eq!(ferry.flags(&format!("{SOUND}{labels}")), "");
}

#[test]
fn a_rust_field_excuses_its_flag_whichever_file_has_the_word_first() {
    let ferry = slipway();
    ferry.0.commit("a/chart.yaml", "plot:\n  scale: 2\n", "Plot the chart");
    let note = format!("{SOUND}Added the `--scale` flag.");
    assert!(ferry.flags(&note).starts_with("warning --scale"));
    ferry.0.commit("src/args.rs", "struct Args {\n    scale: u8,\n}\n", "Take a scale");
    assert_eq!(ferry.flags(&note), "");
}
