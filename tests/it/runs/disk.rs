//! Whether a run still stands, by the disk and git of a real repository.

use std::time::Duration;

use chrono::Utc;

use super::*;
use crate::support::write;

/// A repository with a branch that changes its source, and a session that is dated by the real clock.
struct Project {
    sandbox: Sandbox,
    session: String,
}

impl Project {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.commit("web/app.ts", "go(1);\n", "Add the page");
        sandbox.commit("tide.py", "height = 1\n", "Add the tide");
        sandbox.git(&["checkout", "-qb", "other"]);
        sandbox.commit("tide.py", "height = 2\n", "Raise the tide");
        sandbox.git(&["checkout", "-q", "main"]);
        // The reflog counts in seconds.
        std::thread::sleep(Duration::from_millis(1010 - u64::from(Utc::now().timestamp_subsec_millis())));
        Project { session: Transcript::new(&sandbox.project).user("Go").text, sandbox }
    }

    /// Really runs `script`, unless it stands for a run of the tests.
    fn run(&mut self, script: &str) -> &mut Self {
        let output = match script {
            "pytest" => recorded("pytest-ok").output.clone(),
            _ => run(self.sandbox.command("bash").args(["-ec", script]), "").ok(),
        };
        for line in Transcript::new(&self.sandbox.project).run(script, 0, &output).text.lines() {
            let mut line: serde_json::Value = serde_json::from_str(line).unwrap();
            line["timestamp"] = json!(Utc::now());
            // Calls are told apart by their ids.
            self.session += &format!("{line}\n").replace("id\":\"0\"", &format!("id\":\"{}\"", stable(script)));
        }
        // A file's time is coarser than the clock.
        std::thread::sleep(Duration::from_millis(30));
        self
    }

    /// Runs the tests under the hook's eyes.
    fn watched(&mut self) -> &mut Self {
        std::thread::sleep(Duration::from_millis(1000));
        self.run("pytest");
        let event = json!({
            "hook_event_name": "PostToolUse", "session_id": "s", "cwd": self.sandbox.project,
            "tool_name": "Bash", "tool_input": { "command": "pytest" },
        });
        assert_eq!(run(self.sandbox.command(BIN).arg("hook"), event.to_string()).ok(), "");
        std::thread::sleep(Duration::from_millis(1000));
        self
    }

    fn judged(&self) -> (&'static str, String) {
        let path = self.sandbox.root.join("session.jsonl");
        write(&path, &self.session);
        audited(&self.sandbox, path.to_str().unwrap(), "Tests pass.")
    }
}

fn stable(script: &str) -> String {
    script.bytes().map(|byte| format!("{byte:x}")).collect()
}

#[test]
fn a_change_to_the_source_outdates_a_pass_whatever_made_it() {
    for (before, after) in [
        ("true", "git merge -q other"),
        ("true", "git pull -q . other"),
        ("true", "git checkout -q other"),
        ("echo 'height = 3' > tide.py", "git stash -q"),
        ("true", "find . -name '*.py' | xargs sed -i.bak s/1/5/"),
        ("echo 'echo height = 7 > tide.py' > ../bump", "sh ../bump"),
        ("true", "find . -name tide.py -delete"),
    ] {
        let mut project = Project::new();
        assert_eq!(project.run(before).run("pytest").judged().0, "verified", "{after}");
        let (status, evidence) = project.run(after).judged();
        assert!(status == "warning" && evidence.ends_with("tide.py has changed since"), "{after}: {evidence}");
    }
}

#[test]
fn what_leaves_the_code_as_it_was_does_not() {
    let mut project = Project::new();
    project.run("echo 'low = 0' > ebb.py").run("pytest");
    for script in [
        "git stash -qu && git stash pop -q",
        "git add -A && git commit -qm 'Add the ebb'",
        "git checkout -qb same",
        "git checkout -q other~1 -- tide.py",
        "echo '# In metres' >> tide.py",
        "echo words > README.md; echo 3 > out.json",
        "echo 'go(2);' > web/app.ts",
    ] {
        let (status, evidence) = project.run(script).judged();
        assert_eq!(status, "verified", "{script}: {evidence}");
    }
}

#[test]
fn where_the_hook_saw_the_run_only_the_content_counts() {
    let (change, undo) = ("echo 'height = 4' > tide.py", "echo 'height  = 3' > tide.py");
    let mut unseen = Project::new();
    assert_eq!(unseen.run("echo 'height = 3' > tide.py").run("pytest").run(change).run(undo).judged().0, "warning");
    let mut seen = Project::new();
    assert_eq!(seen.run("echo 'height = 3' > tide.py").watched().run(change).judged().0, "warning");
    assert_eq!(seen.run(undo).judged().0, "verified");
}
