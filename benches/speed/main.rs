//! `cargo bench [-- FILTER]`: whole processes, timed beside `node -e 0` and `git status`. Exits 1 if a target is missed.

mod inputs;
mod names;
mod public;
mod readers;
mod shipped;
#[path = "../../tests/support/mod.rs"]
mod support;
mod table;

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use clear_resume::internals::Status;
use serde_json::{Value, json};

use support::agent::{Server, Window};
use support::{BIN, Sandbox};
use table::Target::{self, Faster, Within};
use table::{Table, time};

/// One size of every input. Targets hold at scale 1.
struct Bench<'a> {
    table: &'a mut Table,
    scale: usize,
    node: Command,
}

fn main() -> ExitCode {
    if let Some(result) = shipped::run_instead() {
        return result;
    }
    let filter = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    let mut table = Table { filter, misses: 0 };
    for (scale, title) in [(1, "At the usual size"), (10, "At ten times the size")] {
        table.heading(title, "node -e 0");
        let mut node = Command::new(which::which("node").expect("the yardstick is node"));
        node.args(["-e", "0"]).env_clear();
        let mut bench = Bench { table: &mut table, scale, node };
        let sandbox = inputs::project(1000 * scale);
        bench.quiet_hooks(&sandbox);
        bench.archive(&sandbox);
        bench.saves_and_loads(&sandbox);
        bench.lists(&sandbox);
        bench.chores(&sandbox);
    }
    readers::formats(&mut table);
    large_repository(&mut table);
    public::rows(&mut table);
    if table.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn hook(window: &Window, event: &str, fields: Value) -> Duration {
    time(window.command().arg("hook"), &window.payload(event, fields))
}

fn cli(sandbox: &Sandbox, args: &[&str]) -> Duration {
    time(sandbox.command(BIN).args(args), "")
}

fn call(server: &mut Server, tool: &str, arguments: Value) -> Duration {
    let start = Instant::now();
    server.call(tool, arguments).unwrap();
    start.elapsed()
}

/// It is moved aside: for a minute after many files are deleted, ext4 is slow to make new ones.
fn empty_store(sandbox: &Sandbox) {
    let _ = std::fs::rename(sandbox.store(), sandbox.root.join(format!("store{}", fastrand::u64(..))));
}

impl Bench<'_> {
    fn row(&mut self, name: &str, target: Target, work: impl FnMut() -> Duration) {
        self.table.row(name, if self.scale == 1 { target } else { Target::None }, &mut self.node, work);
    }

    fn quiet_hooks(&mut self, sandbox: &Sandbox) {
        let mut window = sandbox.own_window();
        window.env.push(("CLEAR_RESUME_AUTO", "1".into()));
        window.start("startup");
        let megabytes = 200 * self.scale;
        inputs::transcript(&window.transcript(), &sandbox.project, megabytes);
        if self.scale == 1 {
            self.row("`/bin/true`", Target::None, || time(&mut sandbox.command("/bin/true"), ""));
        }
        let output = json!({ "stdout": "a line of output\n".repeat(200 * self.scale) });
        let look = json!({ "command": "cd src && grep -rn test . | head" });
        for (moment, event, fields) in [
            ("prompt", "UserPromptSubmit", json!({ "prompt": "Now fix the parser. ".repeat(self.scale) })),
            ("tool call", "PostToolUse", json!({ "tool_name": "Bash", "tool_input": look, "tool_response": output })),
            ("approving our tool", "PreToolUse", json!({ "tool_name": "mcp__plugin_clear-resume_handover__list" })),
            ("turn end", "Stop", json!({ "stop_hook_active": false })),
        ] {
            self.row(&format!("Hook: {moment}, nudge on, {megabytes} MB transcript"), Faster(20.0), || {
                hook(&window, event, fields.clone())
            });
        }

        let (note, mut server) = (inputs::note(sandbox, 30, true), sandbox.server());
        self.row(&format!("MCP: first save, {megabytes} MB transcript"), Within(4.0), || {
            let _ = std::fs::remove_dir_all(sandbox.store().join("store/local/bookmarks"));
            call(&mut server, "save_handover", json!({ "body": note }))
        });
        let turn =
            support::transcript::Transcript::new(&sandbox.project).user("Go on").run("ls", 0, &"a.rs\n".repeat(2000));
        let mut file = std::fs::File::options().append(true).open(window.transcript()).unwrap();
        self.row(&format!("MCP: later save, {megabytes} MB transcript"), Within(1.0), || {
            std::io::Write::write_all(&mut file, turn.text.as_bytes()).unwrap();
            call(&mut server, "save_handover", json!({ "body": note }))
        });
        self.table.memory(&format!("MCP: save, {megabytes} MB transcript, peak memory"), server.process.id(), 50.0);
        std::fs::remove_file(window.transcript()).unwrap();

        let transcript = sandbox.root.join("small.jsonl");
        inputs::transcript(&transcript, &sandbox.project, 1);
        if self.scale == 1 {
            self.row("MCP: spawn to `tools/list` reply", Faster(12.0), || {
                let start = Instant::now();
                let mut server = sandbox.server();
                server.request("tools/list", json!({}));
                start.elapsed()
            });
            let mut server = sandbox.server();
            server.request("tools/list", json!({}));
            self.table.memory("MCP: spawn to `tools/list` reply, peak memory", server.process.id(), 10.0);
        }
    }

    /// The usual size is that of the search's target, and ten times it is that of the start's and the list's.
    fn archive(&mut self, sandbox: &Sandbox) {
        empty_store(sandbox);
        let (archived, note) = (10_000 * self.scale, inputs::note(sandbox, 30, true));
        inputs::fill(sandbox, &note, &sandbox.root.join("small.jsonl"), Status::Loaded, archived);
        let mut window = sandbox.own_window();
        let mut row = |name: &str, target, work: &mut dyn FnMut() -> Duration| {
            self.table.row(&format!("{name}, {archived} archived"), target, &mut self.node, work)
        };
        row("Hook: session start, nothing waiting", Faster(15.0), &mut || {
            window.skip_start();
            hook(&window, "SessionStart", json!({ "source": "clear" }))
        });
        let page = || cli(sandbox, &["list", "--all", "--limit", "50"]);
        row("Command: `list --all --limit 50`", Within(1.0), &mut || page());
        row("Command: the same after a `restore` and a `drop`", Within(1.0), &mut || {
            cli(sandbox, &["restore", "Step 7"]);
            cli(sandbox, &["drop", "Step 7"]);
            page()
        });
        let search = if archived == 10_000 { Within(1.0) } else { Target::None };
        row("Command: `list --all lighthouse`", search, &mut || cli(sandbox, &["list", "--all", "lighthouse"]));
        row("Command: `log`", Target::None, &mut || cli(sandbox, &["log", "Step 15"]));
        row("Command: `export`", Target::None, &mut || cli(sandbox, &["export", "Step 15"]));
        row("Command: `done` and `restore`", Target::None, &mut || {
            let took = cli(sandbox, &["done", "Step 25"]) + cli(sandbox, &["restore", "Step 25"]);
            cli(sandbox, &["drop", "Step 25"]);
            took
        });
        row("Command: `stats`", Target::None, &mut || cli(sandbox, &["stats"]));
        row("Command: `doctor`", Target::None, &mut || time(sandbox.setup_command(BIN).arg("doctor"), ""));
        row("Command: `drop --forever`", Target::None, &mut || {
            let saved = sandbox.save(&note, &[]);
            cli(sandbox, &["drop", "--forever", saved["id"].as_str().unwrap()])
        });
        row("Command: `list --all --limit 50` that builds the index", Target::None, &mut || {
            let _ = std::fs::remove_dir_all(sandbox.store().join("store/local/index"));
            page()
        });
    }

    fn saves_and_loads(&mut self, sandbox: &Sandbox) {
        empty_store(sandbox);
        let (claims, files, megabytes) = (30 * self.scale, 1000 * self.scale, 2 * self.scale);
        let note = inputs::note(sandbox, claims, true);
        let (mut window, mut server) = (sandbox.own_window(), sandbox.server());
        window.start("startup");
        let transcript = window.transcript();
        inputs::transcript(&transcript, &sandbox.project, megabytes);
        let saved = window.save(&note, &[]);
        // A commit that is named twice is one claim.
        assert!(saved["audit"]["claims"].as_array().unwrap().len() >= claims * 9 / 10, "{saved}");

        let size = format!("{claims} claims, {files} files, {megabytes} MB transcript");
        self.row(&format!("Command: `save`, {size}"), Faster(2.0), || time(window.command().arg("save"), &note));
        self.row(&format!("MCP: save, {size}"), Faster(2.0), || {
            call(&mut server, "save_handover", json!({ "body": note }))
        });
        self.row(&format!("Command: `audit`, {size}"), Target::None, || time(window.command().arg("audit"), &note));
        self.row(&format!("MCP: audit, {size}"), Target::None, || {
            call(&mut server, "audit_claim", json!({ "claim": note }))
        });

        let size = format!("{claims} claims, {files} files");
        self.row(&format!("Hook: load after `/clear`, {size}"), Faster(5.0), || {
            window.skip_start();
            hook(&window, "SessionStart", json!({ "source": "clear" }))
        });
        let restore = || cli(sandbox, &["restore", "A"]);
        self.row(&format!("Hook: load by pass-phrase, {size}"), Faster(5.0), || {
            cli(sandbox, &["drop", "A"]);
            window.start("clear");
            restore();
            hook(&window, "UserPromptSubmit", json!({ "prompt": "continue A" }))
        });
        self.row(&format!("Command: `load`, {size}"), Faster(5.0), || {
            restore();
            cli(sandbox, &["load", "A"])
        });
        self.row(&format!("MCP: load, {size}"), Faster(5.0), || {
            restore();
            call(&mut server, "load", json!({ "handover": "A" }))
        });
        self.row(&format!("Command: `show`, {size}"), Target::None, || cli(sandbox, &["show", "A"]));
        self.row("Command: `pin` and `unpin`", Target::None, || {
            cli(sandbox, &["pin", "A"]) + cli(sandbox, &["unpin", "A"])
        });
        self.row("Command: `drop` and `restore`", Target::None, || cli(sandbox, &["drop", "A"]) + restore());
        self.row("MCP: drop", Target::None, || {
            restore();
            call(&mut server, "drop", json!({ "handover": "A" }))
        });
        let rescue = || cli(sandbox, &["rescue", "--transcript", transcript.to_str().unwrap()]);
        self.row(&format!("Command: `rescue`, {megabytes} MB transcript"), Target::None, rescue);
    }

    fn lists(&mut self, sandbox: &Sandbox) {
        empty_store(sandbox);
        let (waiting, note) = (500 * self.scale, inputs::note(sandbox, 30, true));
        inputs::fill(sandbox, &note, &sandbox.root.join("small.jsonl"), Status::Waiting, waiting);
        let (mut window, mut server) = (sandbox.own_window(), sandbox.server());
        self.row(&format!("Command: `list`, {waiting} waiting"), Faster(4.0), || cli(sandbox, &["list"]));
        self.row(&format!("MCP: list, {waiting} waiting"), Faster(4.0), || call(&mut server, "list", json!({})));
        self.row(&format!("Command: `list QUERY`, {waiting} waiting"), Target::None, || {
            cli(sandbox, &["list", "parser"])
        });
        window.start("resume");
        inputs::transcript(&window.transcript(), &sandbox.project, 2);
        self.row(&format!("Command: `save`, 30 claims, 2 MB transcript, {waiting} waiting"), Faster(2.0), || {
            time(window.command().arg("save"), &note)
        });
        let mut window = sandbox.window().in_folder(&sandbox.repository("other"));
        self.row(&format!("Hook: session start, {waiting} waiting for other projects"), Faster(8.0), || {
            window.skip_start();
            hook(&window, "SessionStart", json!({ "source": "clear" }))
        });
    }

    /// Goes on with the store that `lists` filled.
    fn chores(&mut self, sandbox: &Sandbox) {
        let waiting = 500 * self.scale;
        let setup = |args: &[&str]| time(sandbox.setup_command(BIN).args(args), "");
        self.row(&format!("Command: `doctor`, {waiting} waiting"), Target::None, || setup(&["doctor"]));

        sandbox.git_in(&sandbox.root, &["init", "-q", "--bare", "remote.git"]);
        cli(sandbox, &["sync", "init", sandbox.root.join("remote.git").to_str().unwrap()]);
        self.row(&format!("Command: `sync` with a local remote, one change, {waiting} waiting"), Target::None, || {
            time(sandbox.command(BIN).arg("save").env("CLEAR_RESUME_SYNC", "manual"), "# A note");
            cli(sandbox, &["sync"])
        });

        let records = 50 * self.scale;
        inputs::predecessor(sandbox, records);
        self.row(&format!("Command: `import`, {records} records"), Target::None, || {
            empty_store(sandbox);
            setup(&["import"])
        });
        if self.scale == 1 {
            self.row("Command: `install` and `uninstall` for Codex", Target::None, || {
                setup(&["install", "--client", "codex"]) + setup(&["uninstall", "--client", "codex"])
            });
            self.row("Command: `completions`", Target::None, || cli(sandbox, &["completions", "zsh"]));
        }
    }
}

fn large_repository(table: &mut Table) {
    table.heading("In a repository of 50,000 files", "git status");
    let sandbox = inputs::project(50_000);
    let mut status = sandbox.command("git");
    status.args(["status", "--porcelain"]);
    let window = sandbox.own_window();
    table.row("Hook: after a run of the tests", Within(1.3), &mut status, || {
        hook(&window, "PostToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" } }))
    });
    for (note, claims, load_target) in [
        (inputs::note(&sandbox, 30, false), "30 paths and commits", Within(0.5)),
        (inputs::note(&sandbox, 30, true), "30 claims of all kinds", Target::None),
        (
            inputs::note(&sandbox, 29, true) + "- The working tree is dirty.",
            "one claim on the whole tree",
            Target::None,
        ),
    ] {
        window.save(&note, &[]);
        table.row(&format!("Command: `save`, {claims}"), Within(1.3), &mut status, || {
            time(window.command().arg("save"), &note)
        });
        let load = || hook(&window, "SessionStart", json!({ "source": "clear" }));
        table.row(&format!("Hook: load, {claims}"), load_target, &mut status, load);
    }
    names::row(table, &sandbox);
}
