//! Names that only their kin in the project show to be false, and the less usual spellings of each kind.

use super::ferry::{Ferry, SOUND};
use crate::support::write;

fn dockyard() -> Ferry {
    let ferry = Ferry::new();
    for (path, text) in [
        (
            "src/cargo.py",
            "def weigh_deck_load(): pass\ntons_per_100m = 2\nmaxCrates = 29\nslack_share: float = 0.3\nstore('ferry_saves')\n",
        ),
        ("src/Winch.php", "class WinchControl {\n    public function haulAnchor() {}\n}\n"),
        ("src/Boot.php", "class BootLoader {\n    function start() { WinchControl::haulAnchor(); }\n}\n"),
        ("src/seal.rs", "pub struct Seal;\npub struct HullReport;\n"),
        ("src/gauge.rs", "pub fn gauge() {}\n"),
        (
            "src/load.sh",
            "grep '--draft' && LOG_QUIET=false\nif [ \"${HORN_ON:-true}\" ]; then sleep \"${HORN_GAP:-20}\"; fi\n",
        ),
        ("tools/patch.ps1", "param([string]$Mode)\n"),
        ("docs/plan.md", "We might serve /api/piers, with HullReports.\n"),
        ("docs/charts.md", ""),
        ("lib/moorings/knots.py", ""),
        ("Cargo.toml", "[dependencies]\nbuoyant = \"0.14\"\nopenai = \"1.0\"\n"),
        ("docs/session-log.md", ""),
        ("Ferry.Deck/Ramp.cs", ""),
        ("src/App.csproj", "<TargetFramework>net10.0</TargetFramework>\n"),
        ("go.mod", "require (\n\tgithub.com/gin-gonic/gin v1.9.1\n\tgithub.com/a/hail v1.0.0\n)\n"),
        (
            "web/package.json",
            r#"{"name":"@ferry/map","version":"0.7.2","engines":{"node":">=20"},"dependencies":{"tide.js":"10.6.1"}}"#,
        ),
        ("package-lock.json", r#"{"main":"styles/index.js"}"#),
        ("gradle/gradle-wrapper.properties", "distributionUrl=https\\://example.com/gradle-8.11.1-bin.zip\n"),
        ("Makefile", "pack:\n\techo done\n"),
    ] {
        write(ferry.0.project.join(path), text);
    }
    ferry.0.git(&["add", "-A"]);
    ferry.0.git(&["commit", "-qm", "Build the dockyard"]);
    ferry.0.git(&["tag", "before-refit-v1"]);
    ferry
}

#[test]
fn a_lone_miss_with_close_kin_is_warned_of_whatever_its_wording() {
    let ferry = dockyard();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Notes\nPerhaps `{}` is slow.", "weigh_deck_load", "weigh_hold_load", "warning weigh_hold_load: not in the project's code; the nearest is weigh_deck_load"),
        ("## Notes\nIt should follow `docs/{}`.", "charts.md", "buoys.md", "warning docs/buoys.md"),
        ("## API\n`/api/boats` and `/api/{}` page.", "crews", "piers", "warning /api/piers: not in the project's code, unlike the route beside it"),
    ]);
    let several = "Perhaps `weigh_hold_load`, `weigh_bow_load` and `weigh_aft_load` are slow.";
    assert_eq!(ferry.flags(several), "");
    for plan in [
        "The remaining step is to add `src/piers.py`.",
        "We may want a separate `src/piers.py`.",
        "`src/piers.py`: TBD",
        "If `src/piers.py` exists, remove it.",
    ] {
        assert_eq!(ferry.flags(&format!("{SOUND}{plan}")), "", "{plan}");
    }
}

#[test]
fn a_name_is_read_in_any_spelling() {
    #[rustfmt::skip]
    dockyard().check(&[
        ("## Code\nIt has `{}`.", "tons_per_100m", "crates_per_100m", "warning crates_per_100m"),
        ("## Code\n`TideTable`, `load_chart`, `free_berth` and `BERTH_NAMES` keep them under `\"{}\"`.", "ferry_saves", "ferry_marks", "warning ferry_marks"),
        ("## Code\nEvery variable starts with `{}`.", "FERRY_", "BARGE_", "warning BARGE_"),
        ("## Docs\n- [The charts](docs/{}:1)", "charts.md", "buoys.md", "refuted docs/buoys.md:1"),
        ("## Remaining\n- ✅ `web/{}`", "map.js", "legend.js", "warning web/legend.js"),
        ("## Code\nThe helper is `{}/2`.", "weigh_deck_load", "weigh_hold_load", "warning weigh_hold_load"),
        ("## API\nIt answers `POST api/admin/fares/{}`.", "list", "quotes", "warning /admin/fares/quotes"),
        ("## Tests\nRemoved the stub, added {}", "test_low_water", "test_slack_hour", "warning test_slack_hour"),
        ("## Tests\n```\ntests/test_tides.py::{} ...  [ 50%]\n```", "test_low_water", "test_slack_hour", "warning test_slack_hour"),
        ("## State\n```\nBranch: {}\n```", "main", "develop", "warning develop: no such branch"),
        ("## Log\nIt went to {} branch today.", "main", "develop", "warning develop: no such branch"),
        ("## Code\nFixed the naming mismatch in `src/{}`.", "cli.py", "piers.py", "refuted src/piers.py"),
        ("## Code\nSee `/lib/moorings/{}`.", "knots.py", "ropes.py", "warning /lib/moorings/ropes.py"),
        ("## Log\nIt stands at `main@{}`.", "3fa91c2", "b8e2c07", "warning b8e2c07"),
        ("## Log\n- **Tags:** `before-refit-{}`", "v1", "v2", "warning before-refit-v2: no such tag"),
        ("## Log\n```\nbuilt from v{}\n```", "0.3.1", "0.2.7", "warning v0.2.7"),
        ("## Log\n```\ngit checkout spike/{}  # has TideTable, load_chart and free_berth\n```", "buoys", "beacons", "warning spike/beacons"),
        ("## Run\n```sh\npytest tests/test_tides.py::{} -v\n```", "test_low_water", "test_slack_hour", "warning test_slack_hour"),
        ("## Run\n```\n  ↓ make {}\n```", "pack", "bundle", "warning bundle"),
        ("## Run\n```sh\ncurl https://ferry.example.com/api/{}\n```", "boats", "docks", "warning /api/docks"),
        ("## Map\n```\nferry/\n├── src/\n└── {}/\n```", "docs", "styles", "warning styles/"),
    ]);
}

#[test]
fn a_flag_is_held_against_its_script() {
    #[rustfmt::skip]
    dockyard().check(&[
        ("## Run\n```sh\npython src/cli.py --{}\n```", "quiet", "draft", "warning --draft: not among the flags of src/cli.py"),
        ("## Run\n```\npowershell -File tools/patch.ps1 -{} Restore\n```", "Mode", "Action", "warning -Action: not among the flags of tools/patch.ps1"),
    ]);
}

#[test]
fn a_member_is_held_against_its_declaration() {
    #[rustfmt::skip]
    dockyard().check(&[
        ("## Done\n- `{}`: `haulAnchor()` toegevoegd", "WinchControl", "BootLoader", "warning"),
        ("## Code\n- `src/{}` : `Seal`", "seal.rs", "gauge.rs", "warning Seal: not in src/gauge.rs; it is in src/seal.rs"),
        ("## Code\nThe `BERTH_NAMES` list in `src/{}` is short.", "berths.py", "cli.py", "warning BERTH_NAMES: not in src/cli.py"),
        ("## Code\nThe backend's `src/{}` grew:\n- `free_berth` locks", "berths.py", "cli.py", "warning src/cli.py: it does not have free_berth"),
        ("## Code\n```py\nfrom src.{} import free_berth\n```", "berths", "cli", "warning free_berth: not in src/cli.py"),
        ("## Harbour\n- `free_berth` — config DTO in `src/{}`", "berths.py", "cli.py", "warning free_berth: not in src/cli.py"),
        ("## Code\n- `src/{}` — `free_berth(pool_size, kind)`", "berths.py", "tides.py", "warning"),
        ("## Harbour\n- In `src/{}`: logs for `free_berth` and `BERTH_NAMES`.", "berths.py", "cli.py", "warning src/cli.py"),
        ("## Bug\n`free_berth` spins for ever (line {}).", "300", "100", "warning free_berth"),
        ("## Bug\n`TideTable.load_chart` (lines {}) is slow.", "3-4", "103-104", "warning TideTable.load_chart"),
        ("## Bug\n```py\n# src/tides.py:{}\npass\n```", "3", "300", "warning src/tides.py:300"),
    ]);
}

#[test]
fn a_value_is_read_in_a_table_behind_a_type_or_after_an_arrow() {
    #[rustfmt::skip]
    dockyard().check(&[
        ("## Limits\n| Name | Value |\n|-|-|\n| maxCrates | {} |", "29", "26", "refuted maxCrates = 26: it is 29"),
        ("## Limits\n```py\nslack_share: float = {}\n```", "0.3", "0.6", "warning slack_share = 0.6: it is 0.3"),
        ("## Limits\n`HORN_GAP` defaults to {}.", "20", "25", "warning HORN_GAP = 25: it is 20"),
        ("## Limits\n`WAIT_LIMIT` 10 → {}", "30", "45", "warning WAIT_LIMIT = 45: it is 30"),
    ]);
}

#[test]
fn a_name_that_many_files_have_is_not_held_against_some_of_them() {
    let ferry = dockyard();
    write(ferry.0.project.join("jobs/0.py"), "Pool(pool_size=3)\n");
    assert!(ferry.flags("Fix: `pool_size=8`").contains("it is 3"));
    (1..40).for_each(|n| write(ferry.0.project.join(format!("jobs/{n}.py")), "Pool(pool_size=3)\n"));
    assert_eq!(ferry.flags("Fix: `pool_size=8`"), "");
}

#[test]
fn a_package_is_known_by_its_version_its_address_or_its_rival() {
    #[rustfmt::skip]
    dockyard().check(&[
        ("## Stack\nSums go through `{}@10.6.1`.", "tide.js", "wave.js", "warning wave.js 10.6.1: not declared; web/package.json has tide.js 10.6.1"),
        ("## Stack\nCalls go through `github.com/{}`.", "a/hail", "b/shout", "warning github.com/b/shout"),
        ("## Stack\nThe server is {}/Postgres.", "Gin", "Fiber", "warning Fiber: not in the project; go.mod has gin"),
        ("## Stack\n- `@ferry/map@{}`", "0.7.2", "0.7.5", "warning @ferry/map 0.7.5: web/package.json has 0.7.2"),
        ("## Stack\nUpgraded Gradle 6.9.2 → {}", "8.11.1", "8.10.2", "warning Gradle 8.10.2"),
        ("## Stack\nThe store needs viem and react (pinned {}) for now.", "19.1.0", "18.2.0", "warning react 18.2.0"),
        ("## Stack\n- `kysely`\n- `viem`\n- `httpx`\n- `{} = \"0.14\"` keeps it afloat", "buoyant", "sinker", "warning sinker 0.14"),
        ("## Stack\n```\nopenai>={}\n```", "1.0", "1.40", "warning openai 1.40"),
        ("## Stack\nIt runs on Node {}+ here.", "20", "18", "warning Node 18+"),
        ("## Stack\nIt runs on .NET {} here.", "10", "8", "warning .NET 8"),
    ]);
}

#[test]
fn a_version_is_refuted_as_an_entry_and_only_doubted_in_passing() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Stack\nView: Kysely + React {}", "19", "17", "refuted React 17"),
        ("## Stack\nThe guide covers hooks + React {} + routing.", "19", "17", "warning React 17"),
        ("## Stack\nIt wants `httpx~={}`.", "0.27", "0.19", "warning httpx 0.19"),
    ]);
}

#[test]
fn a_subject_is_compared_wherever_it_stands() {
    let ferry = Ferry::new();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Log\n```\n# 3fa91c2 feat(tides): cache the {} for each harbour\n```", "charts", "fares", "warning"),
        ("## Log\nThe tip is 3fa91c2 feat(tides): cache the {} for each harbour", "charts", "fares", "warning"),
    ]);
    let id = ferry.0.commit("src/ebb.py", "ebb", "修复: 更新生成器的版本配置");
    let flags = |subject: &str| ferry.flags(&format!("Commit {}: \"{subject}\"", &id[..7]));
    assert_eq!(flags("修复: 更新生成器的版本配置"), "");
    assert!(flags("修复: 更新生成器的命名空间配置").contains("its subject is"));
    assert_eq!(ferry.flags("- `3fa91c2` — feat(tides): cache 每个港口的海图"), "");
}

#[test]
fn what_only_looks_like_a_false_name_draws_no_flag() {
    let ferry = dockyard();
    for note in [
        "It is in `Src/Tides.py`.",
        "It is in `ferry/src/tides.py`.",
        "It is in `Deck/Ramp.cs`.",
        "Commit with `mcp__yard__git`, and set `MY_TOKEN`.",
        "Sign with the ed25519 key.",
        "It needs `LOG_QUIET=true`.",
        "Silence: `HORN_ON=false`",
        "Read this session-log.md first.",
        "Builds go to TestFlight.",
        "Run `python src/cli.py --help`, and `mise exec -- cargo fmt --check`, and `ferry --quiet`.",
        "The tunnel (v0.96.5) is up.",
        "- `3fa91c2` (22-01) added React\n- `3fa91c2` (22-02) added Kysely and `viem`",
    ] {
        assert_eq!(ferry.flags(&format!("{SOUND}{note}")), "", "{note}");
    }
    assert_eq!(ferry.flags(&format!("---\nstatus: in_progress\n---\n{SOUND}")), "");
}

#[test]
fn several_misses_with_one_likely_cause_are_weighed_as_one() {
    let ferry = dockyard();
    let branches = "In flight on `feat/keel`.\n\nIn flight on `feat/mast`.\n\nIn flight on `feat/sail`.\n\n";
    assert_eq!(ferry.flags(&format!("{SOUND}{branches}In flight on `feat/helm`.")).lines().count(), 1);

    let note = "Added `lift_ramp()` to `src/cli.py`.\n\nAdded `drop_ramp()` to `src/ebb.py`.\n";
    assert_eq!(ferry.flags(note).matches("refuted").count(), 2);
    ferry.0.commit("HANDOFF.md", note, "Hand over");
    assert_eq!(ferry.flags(note).matches("warning").count(), 2);
}
