//! The user's words and the trail, from window to window through the binary.

use clear_resume::internals::units;

use crate::support::agent::Window;
use crate::support::transcript::Transcript;
use crate::support::*;

const RULES: [&str; 5] = [
    "Heights are stored as whole centimetres.",
    "所有提交信息都用中文写",
    "We deploy on Tuesdays, after Marta's review of the schema.",
    "Leave the vendor folder alone.",
    "Never log the raw feed.",
];

const CHATTER: [&str; 12] = [
    "ok",
    "can you look at the failing import for #?",
    "hmm, the output for # is not what I expected to see",
    "the chart of # is still misaligned on small screens",
    "I don't understand why # takes so long to load",
    "帮我看一下 # 的数据为什么这么慢",
    "now rename the helper for # to something clearer",
    "the importer crashed with a KeyError on the # file",
    "there is a typo in the heading of the # table",
    "what does the retry loop do when # is down",
    "show me all the rows for # again",
    "Looks good, thanks!",
];

const PORTS: [&str; 10] = ["Dover", "Brest", "Cadiz", "Leith", "Oban", "Cork", "Vigo", "Kiel", "Bergen", "Hull"];

/// One session: `rule` among chatter, a save, and a clear. Returns what the next session gets.
fn hop(window: &mut Window, number: usize, rule: &str, note: &str) -> String {
    let chatter = |session: Transcript, port: &str| {
        CHATTER.iter().fold(session, |session, line| session.user(&line.replace('#', port)).answer("Done."))
    };
    let session = Transcript::new(&window.folder).user(&format!("Convert the tables of region {number} to metres"));
    let session = chatter(chatter(session, PORTS[2 * number % 10]).user(rule), PORTS[(2 * number + 1) % 10]);
    session.write(window.transcript());
    window.save(note, &[]);
    cleared(window)
}

fn cleared(window: &mut Window) -> String {
    let loaded = window.start("clear").model().to_owned();
    window.prompt("go on");
    window.stop();
    assert!(units(&loaded) <= 10_000, "{}", units(&loaded));
    loaded
}

#[test]
fn five_rules_and_the_first_prohibition_reach_the_sixth_session() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.own_window();
    window.start("startup");
    let long =
        format!("# Tides\n## Next action\nGo on.\n## State\n{}", "The survey went on for a while.\n".repeat(500));
    let mut loaded = hop(&mut window, 0, RULES[0], "# Tides\n## Do not\n- delete the orders table\n");
    for (number, rule) in RULES.iter().enumerate().skip(1) {
        loaded = hop(&mut window, number, rule, &long);
    }
    for kept in RULES.iter().chain(&["prohibited: delete the orders table", "task: Convert the tables of region 0"]) {
        assert_has(&loaded, kept);
    }
    assert_lacks(&loaded, "Looks good");

    Transcript::new(&sandbox.project).user("The vendored code is ours now").write(window.transcript());
    let reply = sandbox.server().call("save_handover", serde_json::json!({"body": long, "retire": ["vendor folder"]}));
    assert_has(&reply.unwrap(), "\"Leave the vendor folder alone.\"\nCarried forward: ");
    let loaded = cleared(&mut window);
    assert_lacks(&loaded, RULES[3]);
    assert_has(&loaded, RULES[0]);
}

#[test]
fn fifty_hops_fit_and_load_returns_what_was_cut() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let rule = |number| format!("From now on, releases of branch {number} are signed with the harbour key.");
    let loads = (0..50).map(|number| hop(&mut window, number, &rule(number), "# Tides\n## Next action\nGo on."));
    let loaded = loads.reduce(|_, later| later).unwrap();
    assert_has(&loaded, &rule(49));
    let (_, id) = loaded.split_once(" carried items. The `load` tool with handover \"").expect(&loaded);
    let whole = sandbox.server().call("load", serde_json::json!({"handover": id.split('"').next()})).unwrap();
    (0..50).for_each(|number| assert_has(&whole, &rule(number)));
    assert_lacks(&whole, "Cut to fit");
}

#[test]
fn long_pastes_crowd_out_neither_the_task_nor_a_rule() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let paste = |number| format!("Look at log {number}:\n{}", "12:00 the gauge sent a reading\n".repeat(3000));
    let session = Transcript::new(&sandbox.project).user("Convert the gauge").user(RULES[0]);
    let session = (0..200).fold(session, |session, number| session.user(&paste(number)));
    session.user(&(paste(200) + RULES[4])).write(window.transcript());
    window.save("Tides", &[]);
    let loaded = cleared(&mut window);
    ["task: Convert the gauge", RULES[0], RULES[4]].iter().for_each(|kept| assert_has(&loaded, kept));
    assert_has(&sandbox.cli(&["load", "A"]).ok(), RULES[4]);
}

#[test]
fn the_trail_tells_the_last_edits_and_how_commands_ended() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window();
    window.start("startup");
    let session =
        Transcript::new(&sandbox.project).edit("src/a.rs").edit("src/b.rs").edit("/etc/hosts").edit("src/a.rs");
    let session = session.run("make", 2, "").run("pytest | tail -1", 0, "1 failed in 1s").run("ls", 0, "");
    session.write(window.transcript());
    window.save("Tides", &[]);
    assert_has(
        &cleared(&mut window),
        "## Trail\nEdited, newest first: src/a.rs, src/b.rs\nRan, newest first:\n- `ls` ok\n\
         - `pytest | tail -1` failed (by its output)\n- `make` failed (exit 2)\n",
    );
}

#[test]
fn secrets_in_prompts_commands_and_output_never_reach_the_store() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "s3cr3tXy".repeat(5));
    let path = sandbox.root.join("session.jsonl");
    Transcript::new(&sandbox.project)
        .user(&format!("Publish it with {token}"))
        .user(&format!("{} {token}", "x".repeat(45)))
        .user("The database is at postgres://tide:s3cr3tPw@db/tides, and the admin password is s3cr3tAdmin1")
        .user("数据库密码是 s3cr3tZh99")
        .user("| user | password |\r\n|---|---|\r\n| sam | s3cr3tCell |\r\n\r\nPassword:\r\ns3cr3tBelow")
        .run("echo s3cr3tPipe | docker login -u me --password-stdin", 0, "")
        .run("mysql -u root -ps3cr3tMy tides", 1, "denied")
        .run("curl -u me:s3cr3tCurl -H 'Authorization: Bearer s3cr3tBearer123456' localhost", 0, "")
        .run("API_KEY=s3cr3tEnv123 npm test -- --token s3cr3tFlag123", 1, "FAIL login with password=s3cr3tOut")
        .run("twine upload -u me -p s3cr3tTwine1 dist/*", 1, &format!("ERROR bad token {token}"))
        .run("cargo build", 1, "- name: DB_PASSWORD\n  value: s3cr3tQuote")
        .run("vercel deploy -t s3cr3tVercel1", 0, "")
        .call("TodoWrite", serde_json::json!({"todos": [{"content": token, "status": "pending"}]}), "", false)
        .answer(&format!("I used {token}"))
        .write(&path);
    let path = path.to_str().unwrap();
    let note = "Tides. All tests pass.\n## Do not\n- commit `password: str = \"s3cr3tNote\"`";
    sandbox.save(note, &["--transcript", path, "--title", "Log in with DB_PASSWORD_PROD=s3cr3tTitle"]);
    let findings = serde_json::json!([{ "claim": token, "status": "refuted", "evidence": "the pw is s3cr3tReview" }]);
    sandbox.server().call("audit_claim", serde_json::json!({ "handover": "A", "findings": findings })).unwrap();
    sandbox.cli(&["rescue", "--transcript", path]).ok();
    for slot in ["A", "B"] {
        assert_has(&sandbox.cli(&["load", slot]).ok(), "Publish it with [REDACTED]");
    }
    for file in files(&sandbox.store()) {
        assert_lacks(&String::from_utf8_lossy(&std::fs::read(file).unwrap()), "s3cr3t");
    }
}

#[test]
fn a_transcript_that_cannot_be_read_costs_only_its_sections() {
    let sandbox = Sandbox::new();
    let save = |path: &str| run(sandbox.command(BIN).args(["save", "--transcript", path]), "All tests pass.").ok();
    write(sandbox.project.join("noise"), b"\xff\xfe\0{\"type\":\n[1]\n");
    for path in ["missing.jsonl", "src", "noise"] {
        let reply = save(path);
        assert_has(&reply, &format!("Saved without the user's words and the trail: cannot read the transcript {path}"));
        assert_has(&reply, "Audit: unchecked");
    }
    assert_eq!(sandbox.statuses().len(), 3);
}
