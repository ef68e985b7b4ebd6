//! What stands beside a name or stands for one: a home, a line, an amount, an address, a library and a version.

use super::ferry::{Ferry, SOUND};
use crate::support::write;

fn harbour() -> Ferry {
    let ferry = Ferry::new();
    let body = "    depth = sound(depth)\n".repeat(60);
    for (path, text) in [
        (
            "src/limits.py",
            "MOORING_TIMEOUT_MS = 45 * 1000\nDEFAULT_FARE_RATE = 0.35\nAPI_KEY_MAX_DAYS = 90\nPAGE_ROWS = 4700\n",
        ),
        (
            "src/dredge.py",
            &format!("def dredge_channel():\n{body}{}spoil = tip_ashore(spoil, barge)\n", "done = 1\n".repeat(200)),
        ),
        ("src/crew.py", "get('/api/crews/:id/shifts')\nget('/fleet/pilots')\nkind = 'swap-watch'\n"),
        ("src/Roster.java", "interface CrewRoster {\n    int countOnWatch(int hour);\n}\n"),
        ("src/Fleet.java", "interface FleetLedger {\n}\n"),
        ("engine/build.gradle", ""),
        ("go.mod", "require (\n\tgithub.com/gin-gonic/gin v1.9.1\n\tgopkg.in/hail.v4 v4.0.0\n)\n"),
        (".gitignore", "# Sequelize\n"),
        ("Makefile", "pack.web:\n\techo done\n"),
    ] {
        write(ferry.0.project.join(path), text);
    }
    ferry.0.git(&["add", "-A"]);
    ferry.0.git(&["commit", "-qm", "Build the harbour"]);
    ferry
}

#[test]
fn a_symbol_is_at_home_in_its_file_or_type() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Files\n- `src/{}` - speeds up the free_berth scan", "berths.py", "cli.py", "warning src/cli.py: it does not have free_berth, which is in src/berths.py"),
        ("## Map\n```\n├── src/{}  # holds TideTable\n```", "tides.py", "cli.py", "warning src/cli.py: it does not have TideTable"),
        ("### src/{}\n- Made `free_berth` quicker", "berths.py", "cli.py", "warning src/cli.py: it does not have free_berth"),
        ("## Done\nAdded `countOnWatch` to {}", "CrewRoster", "FleetLedger", "warning countOnWatch: FleetLedger is in"),
        ("## Done\n`countOnWatch()` metod i {}", "CrewRoster", "FleetLedger", "warning FleetLedger: it is in src/Fleet.java, but countOnWatch is in"),
        ("## Done\n`{}.countOnWatch` is cached.", "CrewRoster", "FleetLedger", "warning FleetLedger.countOnWatch: FleetLedger is in src/Fleet.java"),
    ]);
    let verified = |note: &str| ferry.findings(note, &["verified"]);
    assert!(verified("`src/berths.py` gives `free_berth` and `BERTH_NAMES`.").contains("verified src/berths.py"));
    assert!(!verified("`src/berths.py` gives `free_berth` and `load_chart`.").contains("verified src/berths.py"));
}

#[test]
fn a_line_is_held_against_its_block_and_its_quotation() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Bug\n`dredge_channel` spins at `src/dredge.py:{}`.", "55", "120", "warning src/dredge.py:120: dredge_channel is at src/dredge.py:1"),
        ("## Bug\n`src/dredge.py:{}`\n```py\nspoil = tip_ashore(spoil, barge)\n```", "260", "160", "warning src/dredge.py:160"),
        ("### `src/berths.py`\n- **Line {}**: `free_berth` now locks", "300", "100", "warning src/berths.py:100"),
        ("## Bug\nThe guard is in `src/tides.py` (around line {}).", "8", "80", "warning src/tides.py:80"),
        ("## Bug\n`free_berth()` exists at line {}.", "300", "100", "warning free_berth"),
    ]);
}

#[test]
fn an_amount_is_held_against_the_constant_that_its_words_describe() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Limits\nThe mooring timeout is {} seconds.", "45", "20", "warning 20 seconds: MOORING_TIMEOUT_MS is 45 * 1000 at src/limits.py:1"),
        ("## Limits\nA {}-second wait for mooring.", "45", "20", "warning 20-second"),
        ("## Map\n```\nsrc/ebb.py  # works out the fare ({}% by default)\n```", "35", "28", "warning 28%: DEFAULT_FARE_RATE is 0.35"),
        ("## Limits\nAn API key lasts {} days.", "90", "14", "warning 14 days: API_KEY_MAX_DAYS is another value"),
    ]);
    for note in [
        "The crossing takes 20 seconds.",
        "The mooring timeout went from 20 s to 45 s.",
        "Raise the mooring timeout to 90 s.",
    ] {
        assert_eq!(ferry.findings(note, &["warning", "refuted", "verified"]), "", "{note}");
    }
}

#[test]
fn an_address_gives_a_port_and_a_route() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Run\n```sh\ncurl http://localhost:{}/api/boats\n```", "4100", "4300", "warning 4300"),
        ("## Run\nIt listens on port {}.", "4100", "4700", "warning 4700: not in the project's code as a port"),
        ("## Run\n```sh\ncurl http://10.0.0.5:4100/api/{}\n```", "boats", "docks", "warning /api/docks"),
        ("## Done\n船の一覧（/api/{}）", "boats", "docks", "warning /api/docks"),
        ("## Done\nGET /api/{}?days=7 works.", "boats", "docks", "warning /api/docks"),
        ("## Done\n`GET /api/{}` pages.", "crews", "pilots", "warning /api/pilots: not in the project's code; src/crew.py has /pilots only in another path"),
    ]);
    let usual = "## Run\nOpen http://localhost:5173 and read https://example.com/guides/tides.";
    assert_eq!(ferry.flags(&format!("{SOUND}{usual}")), "");
}

#[test]
fn a_library_is_doubted_where_the_project_has_its_rival() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Stack\nThe Go {} server is up.", "Gin", "Echo", "warning Echo: not in the project; go.mod has gin"),
        ("## Stack\n查询层是 {}。", "Kysely", "Sequelize", "warning Sequelize: not in the project; package.json has kysely"),
        ("## Map\n```\nsrc/ebb.py  # bookings in {}\n```", "Postgres", "MySQL", "warning MySQL: not in the project; compose.yml has postgres"),
    ]);
    for note in [
        "We chose Kysely over Prisma.\n\nPrisma was slow to start.",
        "## Next\n- Try Drizzle for the reports",
        "Echo the fare back to the till.",
        "The till speaks Kafka.",
    ] {
        assert_eq!(ferry.flags(note), "", "{note}");
    }
}

#[test]
fn a_version_is_read_in_code_and_in_an_image() {
    #[rustfmt::skip]
    harbour().check(&[
        ("## Stack\n```\nhttpx>={}\n```", "0.27", "0.29", "warning httpx 0.29: pyproject.toml has httpx >=0.27"),
        ("## Stack\n```json\n\"react\": \"{}\",\n```", "19.1.0", "18.2.0", "warning react 18.2.0"),
        ("## Map\n```\nsrc/ebb.py  # calls with hail v{}\n```", "4", "3", "warning hail 3"),
        ("## Stack\nIt runs `postgres:{}-alpine`.", "16", "14", "warning postgres 14"),
        ("## State\n- Version: {}", "0.3.1", "0.2.9", "warning 0.2.9: package.json has 0.3.1"),
    ]);
}

#[test]
fn a_command_names_scripts_folders_and_subcommands() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Run\n`npm --prefix web run db:{}`", "seed", "fill", "warning db:fill"),
        ("## Run\nThen db:{} loads them.", "seed", "fill", "warning db:fill"),
        ("## Run\n```sh\nmake -j4 pack.{}\n```", "web", "app", "warning pack.app"),
        ("## Run\n```sh\ncd tools/{} && ls\n```", "bin", "kit", "warning tools/kit/"),
        ("## Run\n```sh\nferry crew {}-watch\n```", "swap", "turn", "warning turn-watch"),
        ("## Run\n`./gradlew :{}:test` covers `free_berth`.", "engine", "boiler", "warning boiler/"),
    ]);
    assert_eq!(ferry.flags(&format!("{SOUND}## Run\n```sh\ngit rm src/old.py\ntouch src/new.py\n```")), "");
}

#[test]
fn a_path_is_read_from_another_root() {
    let ferry = harbour();
    #[rustfmt::skip]
    ferry.check(&[
        ("## Files\n- `/srv/ferry/src/cli.py`\n- `/srv/ferry/src/ebb.py`\n- `/srv/ferry/src/{}`", "crew.py", "piers.py", "warning /srv/ferry/src/piers.py"),
        ("## Files\n- `/web/{}`", "map.js", "chart-view.js", "warning /web/chart-view.js"),
        ("## Map\n```\n{}/\n├── dredge.py\n└── crew.py\n```", "src", "core", "warning core/"),
    ]);
    assert_eq!(ferry.findings("- `/srv/ferry/src/cli.py`\n- `/srv/ferry/src/ebb.py`", &["verified"]), "");
}

#[test]
fn a_near_neighbour_outweighs_the_wording_unless_the_line_names_it() {
    let ferry = harbour();
    ferry.check(&[(
        "## Setup\nPerhaps it is like `{}`, for instance.",
        "FERRY_DB_URL",
        "FERRY_DB_HOST",
        "warning FERRY_DB_HOST",
    )]);
    assert_eq!(ferry.flags(&format!("{SOUND}## Done\nChanged `FERRY_DB_HOST` to `FERRY_DB_URL`.")), "");
}

#[test]
fn a_file_that_moved_or_was_once_there_is_not_refuted() {
    let ferry = harbour();
    assert_eq!(ferry.flags("Moved `crew.py` to `src/`."), "");
    assert!(ferry.flags("Moved `src/crew.py` to `tools/`.").starts_with("refuted src/crew.py"));
    ferry.0.git(&["rm", "-q", "src/crew.py"]);
    ferry.0.git(&["commit", "-qm", "Pay off the crew"]);
    assert!(ferry.flags("Created `src/crew.py`.").starts_with("warning src/crew.py: no such file: removed in"));
    assert!(ferry.flags("Created `src/piers.py`.").starts_with("refuted"));
}

#[test]
fn one_fault_on_several_lines_is_warned_of_once() {
    let note =
        format!("{SOUND}## Code\n- See `src/piers.py`, with `TideTable`\n- See `src/piers.py`, with `free_berth`");
    assert_eq!(harbour().flags(&note), "warning src/piers.py: no such file");
}
