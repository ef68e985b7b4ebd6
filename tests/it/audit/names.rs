//! Each kind of name that a note can get wrong, beside its true form, in one small project.

use std::fs;

use serde_json::{Value, json};

use crate::support::{BIN, Sandbox, assert_has, assert_lacks, run, write};

struct Shop {
    sandbox: Sandbox,
    commit: String,
}

impl Shop {
    fn new() -> Shop {
        let sandbox = Sandbox::new();
        let cart = "MAX_TRIES = 3\nclass Basket:\n    def add_line(self): return env('SHOP_DB_URL')\ndef round_tax(): raise httpx.ReadError\n";
        let ship = "class Shipment: pass\ndef ship(): option('--dry-run')\nroute('/api/orders')\n";
        let package =
            json!({ "dependencies": { "vite": "^7.2", "zustand": "5" }, "scripts": { "dev": "", "test:watch": "" } });
        for (path, text) in [
            ("src/ship.py", ship),
            ("src/long.py", &format!("{}def late_fee(): pass\n", "\n".repeat(299))),
            ("src/theme.css", ":root {\n  --accent: #D2886F;\n}\n"),
            ("src/later.ts", "const ebbLevel = 1; // later: parseTide()\n"),
            ("src/vault.py", "DOOR_PIN = 4711\n"),
            ("tests/test_cart.py", "def test_rounds_half_up(): pass\n"),
            ("jobs/nightly_sweep/run.sh", ""),
            ("jobs/tidy.gs", ""),
            ("todo.md", ""),
            (".claude/rules/a.md", ""),
            ("package.json", &package.to_string()),
            (".gitignore", "src/gen.ts\n"),
        ] {
            write(sandbox.project.join(path), text);
        }
        sandbox.git(&["add", "-A"]);
        let commit = sandbox.commit("src/cart.py", cart, "add basket")[..7].to_owned();
        sandbox.git(&["tag", "v1.4.0"]);
        sandbox.git(&["branch", "docs-pass"]);
        Shop { sandbox, commit }
    }

    fn audit(&self, note: &str, arguments: &[&str]) -> Value {
        let note = note.replace("3fa91c2", &self.commit);
        run(self.sandbox.command(BIN).args(["audit", "--json"]).args(arguments), note).json()
    }

    /// The worst finding as "status kind: evidence", or "nothing".
    fn worst(&self, note: &str) -> String {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let audit = self.audit(note, &[]);
        let first = audit["claims"].get(0);
        first.map_or("nothing".into(), |it| {
            format!("{} {}: {}", text(&it["status"]), text(&it["kind"]), text(&it["evidence"]))
        })
    }

    fn check(&self, cases: impl IntoIterator<Item = (String, &'static str)>) {
        let found = cases.into_iter().map(|(note, right)| (self.worst(&note), note, right));
        let wrong = found.filter(|(found, _, right)| !right.split('|').any(|right| found.starts_with(right)));
        let wrong: Vec<_> =
            wrong.map(|(found, note, right)| format!("{note:?}\n  is {found}\n  not {right}")).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

#[test]
fn a_false_name_is_flagged_and_the_true_one_verified() {
    #[rustfmt::skip]
    let cases = [
        ("Capped at `MAX_TRIES = {}`.", "3", "5", "refuted value: it is 3 at src/cart.py:1"),
        ("| Name | Default |\n|-|-|\n| `MAX_TRIES` | `{}` |", "3", "5", "refuted value"),
        ("The default for `MAX_TRIES` is now {}.", "3", "5", "refuted value"),
        ("```css\n--accent: {}; /* main */\n```", "#d2886f", "#C9775E", "warning value: it is #D2886F"),
        ("The accent is now {}.", "#D2886F", "#C9775E", "warning value"),
        ("**Build**: Vite {}", "7", "5", "refuted dependency: package.json has vite ^7.2"),
        ("Pinned `vite@{}`.", "7.2", "5.1.0", "refuted dependency"),
        ("State is kept in {}.", "Zustand", "Jotai", "warning dependency: not in the project; package.json has zustand"),
        ("Removed `{}` from package.json.", "jotai", "zustand", "refuted dependency"),
        ("Added the `{}` flag to `src/ship.py`.", "--dry-run", "--preview", "refuted flag: not in src/ship.py; the nearest is --dry-run"),
        ("The database comes from `{}`.", "SHOP_DB_URL", "SHOP_DB_PATH", "warning variable: not in the project's code; the nearest is SHOP_DB_URL"),
        ("Added `POST /api/{}`.", "orders", "checkout", "warning route"),
        ("```sh\nnpm run test:{}\n```", "watch", "ui", "warning script: no such script in package.json; the nearest is test:watch"),
        ("- `3fa91c2` - add {}", "basket", "coupon codes", "refuted commit: its subject is \"add basket\""),
        ("Shipped as v1.4.{}.", "0", "2", "warning tag: no such tag; the last is v1.4.0"),
        ("A wrapper object (`{}`) with one entry point.", "Basket", "BasketView", "warning symbol"),
        ("`Basket`: методы `{}`", "add_line", "add_row", "warning symbol"),
        ("`{}()` を使う。", "round_tax", "round_fee", "warning symbol"),
        ("{} function: rounds the total", "round_tax", "BasketView", "warning symbol"),
        ("Added `httpx.{}` to the retry list.", "ReadError", "ProxyError", "warning symbol"),
        ("`tests/test_cart.py`: added {}", "test_rounds_half_up", "TestRoundsHalfEven", "refuted symbol"),
        ("`tests/test_cart.py::{}` covers it.", "test_rounds_half_up", "test_rounds_even", "refuted symbol"),
        ("Метод `add_line` в `{}`", "Basket", "Shipment", "refuted symbol: Shipment is in src/ship.py, but add_line is in src/cart.py"),
        ("- Totals: one loop, with `round_tax` in `{}`; no cache", "cart.py", "ship.py", "refuted symbol: not in src/ship.py; it is in src/cart.py"),
        ("```\nsrc/\n├── ship.py\n└── {}\n```", "cart.py", "basket.py", "warning file"),
        ("```\nround_tax(): number\n{}(item): void\n```", "add_line", "add_row", "warning symbol"),
        ("## Refunds (PR pending)\n- Added `src/{}`", "cart.py", "taxes.py", "refuted file|warning file"),
        ("- Phase 7 planned:\n  - Research completed ({})", "todo.md", "study.md", "warning file"),
        ("It has `add_line`: `src/cart.py` (L{})", "1-4", "140-150", "refuted file: src/cart.py has 4 lines"),
        ("`round_tax` (line {})", "4", "93", "refuted symbol: src/cart.py has 4 lines"),
        ("`src/long.py:{}` holds `late_fee`.", "300", "2", "warning file: late_fee is at src/long.py:300"),
        ("`{}`: deletes old rows", "tidy.gs", "purge.gs", "warning file"),
        ("These pass: `tests/{}*.py`", "", "jobs/", "warning file: nothing matches"),
        ("### Feature 3: Session storage (`{}`)", "3fa91c2", "b8e2c07", "refuted commit"),
        ("Copy `{}` from the repository root.", "package.json", "cart.py.template", "warning file"),
        ("`src/{}`: does not exist yet", "tax.py", "ship.py", "refuted file"),
        ("```\nsrc/\n└── long.py  # fees ({} lines)\n```", "300", "900", "warning file: src/long.py has 300 lines"),
        ("`Basket` and `Shipment`:\n```py\ncase = suite.{}(round_tax, add_line)\n```", "test_rounds_half_up", "test_rounds_half_even", "warning symbol"),
        ("זה נעשה ב-{}", "cart.py", "taxes.py", "warning file"),
        ("Added `{}()` to `src/later.ts`.", "ebbLevel", "parseTide", "warning symbol: src/later.ts has it only in a comment"),
    ];
    let both = |(note, truth, lie, right): (&str, _, _, _)| {
        [(note.replace("{}", truth), "verified"), (note.replace("{}", lie), right)]
    };
    let silenced = ("## Don't touch\n- Tax logic in `taxes.py` works".to_owned(), "warning file");
    Shop::new().check(cases.into_iter().flat_map(both).chain([silenced]));
}

#[test]
fn what_only_looks_false_draws_no_flag() {
    let cases = [
        ("## Hosting\n**Branch**: docs-pass (auto deploy)", "unchecked branch"),
        ("## State\n**Branch**: docs-pass", "refuted branch"),
        ("The other checkout has `docs-pass` checked out.", "nothing|unchecked"),
        ("## Historical log\n### Session 8\nIn flight on `feat/old-cart`.", "unchecked branch"),
        ("In flight on `feat/old-cart`.", "warning branch"),
        ("The sync step drops todo.md Open entries.", "nothing|verified"),
        ("We almost removed `README.md`.", "nothing|verified"),
        ("`npm run dev` deletes `src/ship.py`.", "verified"),
        ("Removed `README.md`.", "refuted file"),
        ("Rename step (.claude/rules paths) is done.", "nothing|verified file"),
        ("Routing (auto-generiert `gen.ts`)", "unchecked file"),
        ("`nightly_sweep` carries a companion file.", "verified symbol: it is part of the path jobs/nightly_sweep"),
        ("## ../tide-app (other repository)\nCreated `src/chart.ts`.\nOn branch `ui/chart`.", "unchecked"),
        ("## Charts\nCreated `src/chart.ts`.", "refuted file"),
        ("## Don't touch\n- Tax logic in `cart.py` works", "unchecked file: exists as src/cart.py"),
        ("The changelog entry is in `todo.md`.", "unchecked file: exists; what it holds was not checked"),
        ("```\nsrc/\n└── long.py  # fees (cut 900 lines)\n```", "verified file"),
        ("```js\nbox = page.getBoundingClientRect();\n```", "nothing|unchecked"),
        ("```\nat suite.test_rounds_half_even (main)\n```", "nothing"),
        ("## Next\n- Tests at `src/cart.py`\n- Rates at `src/rates.py` (no wheel)", "warning file"),
        ("## Next\n- Tests at `src/cart.py`\n- Rates at `src/rates.py` (not there)", "nothing"),
        ("Capped at `DOOR_PIN = 1`.", "refuted value: it is another value"),
    ];
    Shop::new().check(cases.map(|(note, right)| (note.into(), right)));
}

#[test]
fn many_strange_symbols_draw_one_warning_and_hide_no_near_miss() {
    let shop = Shop::new();
    let warned = |names: &[&str]| {
        let note: String = names.iter().map(|name| format!("## Osa\nKatso `{name}`.\n\n")).collect();
        let claims = shop.audit(&note, &[])["claims"].as_array().unwrap().clone();
        claims.iter().filter(|it| it["status"] == "warning").map(|it| it["subject"].clone()).collect::<Vec<_>>()
    };
    let names = ["open_valve", "shut_gate", "wind_clock", "feed_goat", "round_fee"];
    assert_eq!(warned(&names[..3]), names[..3]);
    assert_eq!(warned(&names), ["open_valve", "round_fee"]);
}

#[test]
fn git_is_asked_about_the_whole_claim() {
    let shop = Shop::new();
    let (sandbox, says) = (&shop.sandbox, |note: &str, right: &str| assert_has(&shop.worst(note), right));
    sandbox.commit("HANDOFF.md", &format!("Last commit: `{}`\n", shop.commit), "Hand over");
    says("Last commit: `3fa91c2`", "verified commit");
    sandbox.git(&["checkout", "-qb", "fix/tide-chart"]);
    sandbox.commit("src/tide.py", "", "Chart the tide");
    says("Last commit: `3fa91c2`", "warning commit: HEAD is");

    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["merge", "-q", "--no-ff", "--no-edit", "fix/tide-chart"]);
    sandbox.git(&["branch", "-qd", "fix/tide-chart"]);
    says("`fix/tide` is merged into `main`.", "warning");
    assert_eq!(shop.audit("`fix/tide-chart` is merged into `main`.", &[])["verdict"], "passed");

    let ovens = sandbox.repository("ovens");
    sandbox.git_in(&ovens, &["commit", "-q", "--allow-empty", "-m", "Heat"]);
    let heat = sandbox.git_in(&ovens, &["rev-parse", "HEAD"]);
    assert_has(&shop.audit(&format!("Committed as {heat} in ../ovens."), &[]).to_string(), "Heat\\\" is in ../ovens");
    says(&format!("Committed as {heat}."), "refuted commit");

    write(sandbox.project.join("src/cart.py"), "changed");
    says("Everything is committed on `main`.", "refuted clean");
    says("All changes are committed to tax-fix.", "refuted clean");

    sandbox.git(&["checkout", "-q", "--detach"]);
    says("On branch `main`.", "warning branch: HEAD is detached");
    fs::create_dir(sandbox.project.join(".jj")).unwrap();
    says("On branch `main`.", "verified branch");

    write(sandbox.project.join(".gitmodules"), "[submodule \"lib\"]\n\tpath = lib\n\turl = ../lib\n");
    says("Done in commit `b8e2c07`.", "warning commit");
}

#[test]
fn a_name_that_left_a_trace_is_no_invention() {
    let shop = Shop::new();
    let note = "The total comes from `gross_amount()`.";
    assert_has(&shop.worst(note), "warning");

    let transcript = shop.sandbox.root.join("session.jsonl");
    let call = json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": "pydoc ledger" } });
    for (output, answer, status) in [("gross_amount()", "Read.", "unchecked"), ("net()", "gross_amount()", "warning")] {
        let result = json!({ "type": "tool_result", "tool_use_id": "1", "content": output });
        let rows =
            [("assistant", call.clone()), ("user", result), ("assistant", json!({ "type": "text", "text": answer }))];
        let row =
            |(role, block)| format!("{}\n", json!({ "type": role, "message": { "role": role, "content": [block] } }));
        write(&transcript, rows.map(row).concat());
        assert_eq!(shop.audit(note, &["--transcript", transcript.to_str().unwrap()])["claims"][0]["status"], status);
    }

    shop.sandbox.commit("src/sum.py", "def gross_amount(): pass\n", "Sum");
    shop.sandbox.commit("src/sum.py", "", "Empty");
    assert_has(&shop.worst(note), "unchecked symbol: not in the project's code now; src/sum.py had it in");
}

#[test]
fn a_save_asks_about_doubtful_names_and_a_load_does_not() {
    let shop = Shop::new();
    let note = "# Cart\nThe `hopper` feeds `Basket`.";
    let reply = run(shop.sandbox.command(BIN).arg("save"), note).ok();
    assert_has(&reply, "Not found in this project: \"hopper\" (line 2). Is any misremembered?");
    assert_has(&reply, "Audit: passed");
    assert_lacks(&shop.sandbox.cli(&["load", "A"]).ok(), "Not found");
    assert_lacks(&run(shop.sandbox.command(BIN).arg("save"), "# Cart\nIt feeds `Basket`.").ok(), "Not found");
}

#[test]
fn a_load_follows_a_name_that_moved_and_searches_for_no_other() {
    let shop = Shop::new();
    shop.sandbox.save("# Cart\n- It rounds with `round_tax()`.\n- Capped at `MAX_TRIES = 3`.\n- It sums with `gross_amount()`.\n- **Build**: Vite 7", &[]);
    let load = || shop.sandbox.cli(&["audit", "--handover", "A"]).ok();
    assert_has(&load(), "warnings (1 warning, 4 verified)");
    write(shop.sandbox.project.join("src/cart.py"), "MAX_TRIES = 4\n");
    write(shop.sandbox.project.join("src/ship.py"), "def round_tax(): gross_amount()\n");
    write(shop.sandbox.project.join("package.json"), r#"{"dependencies": {"vite": "8"}}"#);
    let report = load();
    for said in [
        "verified, line 2: symbol \"round_tax\": found in src/ship.py",
        "true when saved; now: it is 4",
        "warning, line 4: symbol \"gross_amount\"",
        "true when saved; now: package.json has vite 8",
    ] {
        assert_has(&report, said);
    }
}

#[test]
fn findings_that_another_reader_stored_are_kept() {
    let shop = Shop::new();
    let saved = shop
        .sandbox
        .save("# Cart\n- `SHOP_DB_URL` is read\n- All of it went up\n- It is tidy\n- Added `src/new.py`", &[]);
    let finding = |kind, subject, line, status| json!({ "kind": kind, "subject": subject, "line": line, "status": status, "evidence": "then" });
    let path = shop.sandbox.record(&saved);
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["snapshot"] = json!({ "symbols": { "SHOP_DB_URL": "src/cart.py" } });
    record["claims"] = json!([
        finding("config", "SHOP_DB_URL", 2, "verified"),
        finding("pushed", "All of it went up", 3, "refuted"),
        finding("clean", "It is tidy", 4, "verified"),
    ]);
    write(&path, record.to_string());
    let report = shop.sandbox.cli(&["audit", "--handover", "A"]).out;
    assert_has(&report, "failed (1 refuted, 1 verified, 1 unchecked)");
    assert_has(&report, "\"SHOP_DB_URL\": found in src/cart.py");
}

#[test]
fn what_an_earlier_version_verified_is_doubted_only_once_its_file_changes() {
    let shop = Shop::new();
    let saved = shop.sandbox.save("# Cart\n- `src/ship.py` - sends what `round_tax` priced", &[]);
    let path = shop.sandbox.record(&saved);
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["claims"] =
        json!([{ "kind": "file", "subject": "src/ship.py", "line": 2, "status": "verified", "evidence": "exists" }]);
    write(&path, record.to_string());
    let load = || shop.sandbox.cli(&["audit", "--handover", "A"]).out;
    assert_has(&load(), "passed (1 verified)");
    write(shop.sandbox.project.join("src/ship.py"), "");
    assert_has(&load(), "warning, line 2: file \"src/ship.py\": true when saved");
}

#[test]
fn explain_names_the_rule_behind_each_line() {
    let shop = Shop::new();
    let note = "Added `src/tax.py`.\nWe will add `src/fee.py`.";
    let explained = run(shop.sandbox.command(BIN).args(["audit", "--explain"]), note).out;
    assert_has(&explained, "- refuted, line 1: file \"src/tax.py\": no such file [written]");
    assert_has(
        &explained,
        "- passed over, line 2: file \"src/fee.py\": it is no claim about this project as it is [file-named, plan]",
    );
    assert_lacks(&shop.audit(note, &[]).to_string(), "fee.py");
}

#[test]
fn a_note_of_nothing_but_names_comes_to_an_end() {
    let letters = |n: u32| String::from_iter([1, 26, 676, 17_576].map(|unit| char::from(b'a' + (n / unit % 26) as u8)));
    let note: String = (0..21_000).map(|n: u32| format!("`name_{}` ", letters(n))).collect();
    let audit = Shop::new().audit(&note, &[]);
    assert_ne!(audit["verdict"], "passed");
    assert!(audit["claims"].as_array().unwrap().len() > 100);
}
