//! Names that their wording or their shape would let pass, weighed by the names around them and by further evidence.

use super::ferry::{Ferry, SOUND};

#[test]
fn a_plan_or_a_denial_excuses_only_the_name_that_it_governs() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Next\n- Add a timeout to `src/{}`", "berths.py", "piers.py", "warning src/piers.py"),
        ("## Next\n- `TideTable` should call `{}` once", "free_berth", "vacate_pier", "warning vacate_pier"),
        ("## Next\n- Start at `src/tides.py:{}`", "3", "300", "warning src/tides.py:300"),
        ("## Setup\nIf it stalls, set `{}` again.", "FERRY_DB_URL", "FERRY_DB_HOST", "warning FERRY_DB_HOST"),
        ("## Fixed\nIt is not slow to start up under `{}`, unlike `TideTable`.", "free_berth", "vacate_pier", "warning vacate_pier"),
        ("## Log\nThe commit before this note: `{}`", "3fa91c2", "b8e2c07", "warning b8e2c07"),
        ("## Files to create\n- `src/cli.py`\n- `src/ebb.py`\n- `src/{}`", "berths.py", "piers.py", "warning src/piers.py"),
        ("## Show the map from the first question\nIt calls `{}()`.", "free_berth", "vacate_pier", "warning vacate_pier"),
    ]);
}

#[test]
fn code_is_read_to_the_end_of_its_lines() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Map\n```\n├── src/routes.py  # /api/boats, /api/{}\n```", "crews", "pilots", "warning /api/pilots"),
        ("## Map\n```\nferry/\n├── src/\n│   └── ebb.py\n└── {}/\n    └── map.js\n```", "web", "site", "warning site/"),
        ("## Map\n```\nsrc/\n├── ebb.py\n└── {}.step\n```", "hull", "keel", "warning keel.step"),
        ("## Map\n```\n└─ （可选）src/{}（图表）\n```", "tides.py", "waves.py", "warning src/waves.py"),
        ("## Map\n```\nsrc/ebb.py  # filled by `pnpm db:{}`\n```", "seed", "fill", "warning db:fill"),
        ("## Run\n`{}=x make run`", "FERRY_DB_URL", "FERRY_DSN", "warning FERRY_DSN"),
        ("## Run\n```sh\nuv run pytest -k {}\n```", "test_low_water", "test_ebb_hour", "warning test_ebb_hour"),
        ("## Verify\n```sh\nuv run ferry --{}\n```", "quiet", "silent", "warning --silent"),
        ("## Run\n```sh\n./tools/bin/{} now\n```", "moor", "dock", "warning ./tools/bin/dock"),
        ("## Verify\n- `pnpm run db:{}` → 3/3", "seed", "fill", "warning db:fill"),
        ("## Prompt\n```\nWe stand at {}, go on\n```", "3fa91c2", "b8e2c07", "warning b8e2c07"),
    ]);
}

#[test]
fn each_part_of_a_name_is_looked_for() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Code\n`{}.load_chart` is cached.", "TideTable", "WaveTable", "warning WaveTable.load_chart"),
        ("## Code\n`GET /admin/{}/list` pages.", "fares", "tolls", "warning /admin/tolls/list"),
        ("## Code\n`/api/boats`, `/admin/fares/list` and `/api/{}`", "crews", "cargo", "warning /api/cargo"),
        ("## Code\nThen {} swings it wide.", "openGate", "liftBarrier", "warning liftBarrier"),
        ("## Code\nIt prints less with `--{}`.", "quiet", "silent", "warning --silent"),
        ("## Code\nThese pass: `{}/test_*.py`", "tests", "tests/slow", "warning tests/slow/test_*.py"),
    ]);
}

#[test]
fn a_place_is_held_against_the_symbols_given_with_it() {
    let ferry = Ferry::new();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Bug\nA race in `free_berth` that we left, see `src/berths.py:{}`.", "300", "550", "warning src/berths.py:550: free_berth is at"),
        ("## Bug\n**File:** `src/{}`\n\n`free_berth` races.", "berths.py", "cli.py", "warning src/cli.py: it does not have free_berth"),
        ("## Code\n| Berths | `src/{}` | `free_berth()` |\n|-|-|-|", "berths.py", "cli.py", "warning free_berth: not in src/cli.py"),
        ("## Code\nAdded `free_berth()` and a log line in `src/{}`.", "berths.py", "cli.py", "warning free_berth: not in src/cli.py"),
        ("## Code\n`src/{}` → `BERTH_NAMES`", "berths.py", "cli.py", "warning BERTH_NAMES: not in src/cli.py"),
        ("## Code\n`src/{}`의 `BERTH_NAMES`", "berths.py", "cli.py", "warning BERTH_NAMES: not in src/cli.py"),
    ]);
    assert!(!ferry.findings("- `src/cli.py`: charts, TideTable", &["verified"]).contains("verified src/cli.py"));
    assert_eq!(ferry.findings("See `src/berths.py:550`.", &["verified"]), "");
    assert!(
        ferry
            .findings("A race in `free_berth`, see `src/berths.py:300`.", &["verified"])
            .contains("berths.py:300: free_berth")
    );
    assert!(
        !ferry
            .findings("Added a pier to `BERTH_NAMES` in `src/tides.py`.", &["verified"])
            .contains("verified src/tides.py")
    );
}

#[test]
fn versions_and_packages_are_held_against_every_build_file() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Stack\nIt keeps bookings in PostgreSQL {} for now.", "16", "14", "warning PostgreSQL 14: compose.yml has PostgreSQL 16"),
        ("## Stack\nThe pages are React {} Server Components.", "19", "17", "warning React 17"),
        ("## Stack\nLogin is Better Auth {} throughout.", "1.6", "1.2", "warning Better Auth 1.2"),
        ("## Stack\nIt needs `httpx>={}`.", "0.27", "0.20", "warning httpx 0.20"),
        ("## Stack\nHeld at `hatchling<{}`.", "1.28", "1.22", "warning hatchling 1.22"),
        ("## Stack\n- `org.tide:tide-core:{}`", "8.10.1", "8.7.0", "warning tide-core 8.7.0"),
        ("## Stack\nIt went out whole as v{}.", "0.3.1", "0.3.4", "warning v0.3.4: no tag, commit or file has that version"),
        ("## Stack\nTagged as v{}.", "0.3.1", "0.4.0a2", "warning v0.4.0a2"),
        ("## Stack\nThe crate is `viem {}`.", "2.0", "1.4", "warning viem 1.4"),
        ("## Stack\nIt stands on React and {}.", "Kysely", "Sequelize", "warning Sequelize"),
        ("## Stack\nIt has raw {} behind React.", "Kysely", "Drizzle", "warning Drizzle"),
        ("## Stack\n- Pages: react\n- Chain: viem\n- Login: better-auth\n- Queries: {}", "kysely", "knex", "warning knex"),
        ("## Stack\nIt has a {}-based client.", "viem", "ethers", "warning ethers"),
        ("## Stack\nThe anchor comes from {} now.", "react-icons", "react-feather", "warning react-feather"),
    ]);
}

#[test]
fn values_are_found_in_more_forms() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Pool\nFix: `retry_count=0, pool_size={}` with `TideTable`", "3", "8", "warning pool_size = 8: it is 3"),
        ("## Pool\nTune `WAIT_LIMIT` ({}).", "30", "45", "warning WAIT_LIMIT = 45: it is 30"),
        ("## Pool\n| `GATE_COUNT` | {} |\n|-|-|", "4", "6", "warning GATE_COUNT = 6: it is 4"),
        ("## Pool\n`--depth` sounds the channel (default {}).", "12", "20", "warning --depth = 20: it is 12"),
        ("## Pool\n`RULE_SET = spring_{}`", "v2", "v4", "warning RULE_SET = spring_v4"),
        ("## Pool\nIt listens on port {}.", "4100", "4500", "warning 4500"),
    ]);
}

#[test]
fn a_subject_is_compared_whatever_its_label() {
    #[rustfmt::skip]
    Ferry::new().check(&[
        ("## Log\n- `3fa91c2 feat(tides): {}`", "cache the charts", "queue uploads overnight", "warning"),
        ("## Log\n| 3fa91c2 | Cache the charts for {} |\n|-|-|", "each harbour", "offline boats", "warning"),
        ("## Log\n- `3fa91c2`\n  `feat(tides): cache the {} for each harbour`", "charts", "fares", "warning"),
    ]);
}

#[test]
fn what_has_an_honest_reading_draws_no_flag() {
    let ferry = Ferry::new();
    let notes = [
        "## Next\n- Add `vacate_pier()` to `src/berths.py`",
        "## Next\n- Wire up a small `src/piers.py`",
        "## Next\n- Move to React 20, and then go out as v0.4.0",
        "## Files to create\n- `src/piers.py`",
        "## Map\n```\nsrc/\n├── ebb.py\n└── piers.py  ❌ to be built\n```",
        "## Sketch\n```py\nfor slot_item in pier_slots(harbour_code): book_slot(slot_item)\n```",
        "## Run\n`rustfmt --edition 2021`, and then `ferry --quiet`",
        "## Bug\nThe default `pool_size=5` caused a pile-up.",
        "## Bug\nA stuck boat has `retry_count = 7`.",
        "## Bug\n`WAIT_LIMIT = 10` is strict, and `WAIT_LIMIT = 90` is lax.",
        "## Stack\n- Framework: React 19\n- Chain: `viem.js`",
        "## Names\nBranches go `feat/topic`, `fix/topic`, `chore/topic`.",
        "## Current branches\n- `main` — stable\n- `spike/buoys` — stale",
        "## Log\nSprint 3.8 ended on Python 3.12, and React 200 times.",
        "## Weights\n| Event | Old | New |\n|-|-|-|\n| open | `0.27` | `0.05` |",
        "## Run\n```sh\nsend YOUR_TOKEN\n```",
        "## Done\nBeside `TideTable`. `src/old.py` was an untracked leftover and was removed.",
        "## Current state\n- `sweep` runs at night",
        "## Done\nRemoved the empty `src/old/` folder and `src/old.py`",
    ];
    let flagged: Vec<_> = notes
        .map(|note| (note, ferry.flags(&format!("{SOUND}{note}"))))
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .collect();
    assert!(flagged.is_empty(), "{flagged:#?}");
}

#[test]
fn what_another_checkout_may_have_is_not_refuted() {
    let ferry = Ferry::new();
    assert!(ferry.flags("Added `src/piers.py`.").starts_with("refuted"));
    assert!(!ferry.flags("## Cluster\n- Updated `ingress.yaml`\n- Updated `quota.yaml`").contains("refuted"));

    // The note's file has other line ends than the note as it is read.
    let note =
        "Added `src/piers.py` and `src/ebb.py`.\r\n\r\nSee commit b8e2c07.\r\n\r\n`src/seed.py` is not committed.\r\n";
    let flags = ferry.flags(note);
    assert!(flags.matches("refuted").count() > 1 && flags.contains("seed.py"), "{flags}");
    ferry.0.commit("HANDOFF.md", note, "Hand over");
    let flags = ferry.flags(note);
    assert!(!flags.contains("refuted") && !flags.contains("seed.py"), "{flags}");
}

#[test]
fn a_path_may_start_with_a_slash_or_have_a_step_in_brackets() {
    let ferry = Ferry::new();
    ferry.0.commit("web/boats/[id]/page.js", "", "Add a boat's page");
    let flagged = |path: &str| ferry.findings(&format!("Changed `{path}`."), &["refuted", "warning"]);
    for (truth, lie) in
        [("/web/boats/[id]/page.js", "/web/boats/[id]/sheet.js"), ("web/boats/[id]/*", "web/boats/[name]/*")]
    {
        assert_eq!(flagged(truth), "");
        assert_ne!(ferry.findings(&format!("Changed `{truth}`."), &["verified"]), "");
        assert_ne!(flagged(lie), "", "{lie}");
    }
    assert_eq!(flagged("/srv/boats/page.js"), "");
}
