//! All that a person or a model reads, word for word. `INSTA_UPDATE=always cargo test snapshots` accepts a change.

use serde_json::{Value, json};

use crate::support::transcript::Transcript;
use crate::support::{BIN, Ran, Sandbox, files, run, write};

const NOTE: &str = "# Tide units\n\n## Goal\nShow tides in metres.\n\n## Next action\nConvert the chart's axis.\n\n\
    ## State\n- Added `tide()` to `src/lib.rs`.\n- Created `src/lob.rs`.\n- All tests pass.\n\n\
    ## Decisions already made\n- Round to one decimal.\n\n## Do not\n- Touch the importer.\n";

/// What was asked and what came back, in order.
pub struct Page<'a> {
    sandbox: &'a Sandbox,
    text: String,
    ids: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Page { sandbox, text: String::new(), ids: Vec::new() }
    }

    pub fn add(&mut self, label: &str, said: &str) {
        self.text += &format!("=== {label}\n{}\n\n", said.trim_end());
        // Before an erase takes one away.
        for path in ["waiting", "archive"].iter().flat_map(|it| files(&self.sandbox.store().join("store").join(it))) {
            let id = path.file_stem().unwrap().to_str().unwrap().to_owned();
            if !self.ids.contains(&id) {
                self.ids.push(id);
            }
        }
    }

    pub fn ran(&mut self, label: &str, ran: Ran) {
        let exit = ran.code.filter(|code| *code != 0).map(|code| format!("[exit {code}]")).unwrap_or_default();
        self.add(label, &format!("{}{}{exit}", ran.out, ran.err));
    }

    pub fn cli(&mut self, args: &[&str]) {
        self.ran(&format!("clear-resume {}", args.join(" ")), self.sandbox.cli(args));
    }

    /// A hook's output, with its texts as they are read.
    pub fn hook(&mut self, label: &str, said: crate::support::agent::Said) {
        let stop = said.0["stopReason"].as_str().unwrap_or_default();
        let parts = [("user", said.user()), ("model", said.model()), ("stop", stop)];
        let parts = parts.iter().filter(|(_, text)| !text.is_empty()).map(|(who, text)| format!("[{who}]\n{text}\n"));
        self.add(label, &parts.collect::<String>());
    }

    /// Compares with the snapshot `name`, less what differs from run to run.
    #[track_caller]
    pub fn check(mut self, name: &str) {
        let mut text = self.text.replace(self.sandbox.root.to_str().unwrap(), "[root]").replace(BIN, "[binary]");
        self.ids.sort_by_key(|id| text.find(id).unwrap_or(usize::MAX));
        for (index, id) in self.ids.iter().enumerate() {
            text = text.replace(id, &format!("[id{}]", index + 1));
        }
        let filters = vec![
            (r"record-[0-9a-z]{10}", "record-[frame]"),
            (r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+Z)?)?", "[date]"),
            (r"\b[0-9a-f]{7}\b", "[commit]"),
            (r"clear-resume \d+\.\d+\.\d+", "clear-resume [version]"),
        ];
        insta::with_settings!({ filters => filters, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

fn session(sandbox: &Sandbox) -> Transcript {
    Transcript::new(&sandbox.project)
        .user("Show the tides in metres. Never touch the importer.")
        .edit("src/lib.rs")
        .run("cargo test", 101, "test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out")
        .answer("The axis is still in feet.")
}

#[test]
fn help() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    let overview = sandbox.cli(&["--help"]).ok();
    page.add("clear-resume --help", &overview);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        if !["", "help"].contains(&command) {
            page.cli(&[command, "--help"]);
        }
    }
    page.check("help");
}

#[test]
fn command_line() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    write(sandbox.root.join("note.md"), NOTE);
    session(&sandbox).write(sandbox.root.join("session.jsonl"));
    page.cli(&["list"]);
    page.cli(&["audit", "../note.md", "--transcript", "../session.jsonl"]);
    page.cli(&["save", "../note.md", "--transcript", "../session.jsonl"]);
    page.cli(&["save", "../note.md", "--mode", "passphrase", "--title", "For Monday"]);
    page.cli(&["list"]);
    page.cli(&["list", "fathoms"]);
    page.cli(&["list", "--json"]);
    sandbox.commit("src/lib.rs", "pub fn tide() {}\npub fn ebb() {}\n", "Add the ebb");
    page.cli(&["load", "A"]);
    page.cli(&["drop", "B"]);
    page.cli(&["list", "--all"]);
    page.cli(&["restore", "B"]);
    page.cli(&["drop", "B", "--forever"]);
    page.cli(&["rescue", "--transcript", "../session.jsonl"]);
    page.cli(&["load"]);
    page.check("command_line");
}

#[test]
fn errors() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    page.cli(&["save"]);
    page.ran("a note that is too long", run(sandbox.command(BIN).arg("save"), "tide ".repeat(60_000)));
    page.ran("no project", run(sandbox.command(BIN).arg("save").current_dir(&sandbox.home), "Tides"));
    let mut server = crate::support::agent::Server::start(sandbox.command(BIN).arg("serve").current_dir(&sandbox.home));
    page.add("no project, as a tool", &server.call("save_handover", json!({ "body": "Tides" })).unwrap_err());
    page.cli(&["rescue"]);
    page.cli(&["sync"]);
    for _ in 0..2 {
        page.ran("save", run(sandbox.command(BIN).args(["save", "--title", "Twin"]), "Tides"));
    }
    page.cli(&["load", "Ebb"]);
    page.cli(&["load", "Twin"]);
    page.check("errors");
}

#[test]
fn tools() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    let mut window = sandbox.own_window();
    window.start("startup");
    session(&sandbox).write(window.transcript());
    let mut server = sandbox.server();
    page.add("instructions", server.info["instructions"].as_str().unwrap());
    page.add("tools/list", &format!("{:#}", server.request("tools/list", json!({}))["result"]["tools"]));
    page.add("prompts/list", &format!("{:#}", server.request("prompts/list", json!({}))["result"]["prompts"]));
    let finding = json!([{ "claim": "Round to one decimal", "status": "warning", "evidence": "nobody agreed" }]);
    let calls: [(&str, Value); 8] = [
        ("save_handover", json!({ "body": NOTE })),
        ("list", json!({})),
        ("audit_claim", json!({ "claim": "Everything is committed. On branch `ebb`." })),
        ("audit_claim", json!({ "handover": "A" })),
        ("audit_claim", json!({ "handover": "A", "findings": finding })),
        ("load", json!({ "handover": "A" })),
        ("drop", json!({ "handover": "A" })),
        ("load", json!({})),
    ];
    for (tool, arguments) in calls {
        let names: Vec<_> = arguments.as_object().unwrap().keys().cloned().collect();
        page.add(&format!("{tool}({})", names.join(", ")), &server.call(tool, arguments).unwrap());
    }
    page.check("tools");
}

#[test]
fn hooks() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    let mut window = sandbox.window();
    window.start("startup");
    session(&sandbox).write(window.transcript());
    window.save(NOTE, &[]);
    sandbox.save("# Ebb table\nPrint the ebb times.", &["--mode", "passphrase"]);
    let mut other = sandbox.window();
    page.hook("a start in another window", other.start("startup"));
    page.hook("/clear", window.start("clear"));
    for message in ["continue Q", "continue a refactor", "continue B", "drop B"] {
        other.start("clear");
        page.hook(message, other.prompt(message));
    }
    page.check("hooks");
}

#[test]
fn doctor() {
    let sandbox = Sandbox::new();
    let mut page = Page::new(&sandbox);
    sandbox.save(NOTE, &[]);
    page.ran("doctor", sandbox.setup(&["doctor"]));
    page.cli(&["stats"]);
    page.cli(&["stats", "--what-if"]);
    page.check("doctor");
}
