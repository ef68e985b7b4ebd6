//! Transcripts that the real Claude Code wrote, read back.

mod words;

use std::path::PathBuf;
use std::sync::{Mutex, mpsc};

use clear_resume::internals::transcript;
use clear_resume::internals::{Action, Activity};
use serde_json::json;

use crate::rig::model::{Lane, call, fail, hang, say};
use crate::rig::{Rig, isolated, wait_for};
use crate::script::{bash, create, delegate};
use crate::support::{assert_has, write};

fn main_transcript(rig: &Rig) -> PathBuf {
    let mut all = rig.transcripts();
    all.retain(|path| path.parent().is_some_and(|folder| !folder.ends_with("subagents")));
    assert_eq!(all.len(), 1, "{all:?}");
    all.remove(0)
}

fn prompts(activity: &Activity) -> Vec<&str> {
    activity.prompts.iter().map(|prompt| prompt.text.as_str()).collect()
}

fn steps(activity: &Activity) -> Vec<String> {
    let show = |action: &Action| match action {
        Action::Edit(file) => format!("edit {}", file.file_name().unwrap().display()),
        Action::Run(command) => format!("{}: {:?}", command.script, command.end),
    };
    activity.steps.iter().map(|step| show(&step.action)).collect()
}

#[test]
fn subagents_images_skills_compaction_and_a_half_written_line() {
    isolated(|rig| {
        const DOT: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
        write(rig.project.join("dot.gif"), DOT);
        write(
            rig.project.join(".claude/skills/tidy/SKILL.md"),
            "---\ndescription: Tidy\n---\nNever say this skill's body.",
        );
        rig.model.script_lane(Lane::Subagent, [create(rig, "by-helper.rs"), bash("exit 4"), say("Helped.")]);
        rig.model.script([
            create(rig, "gauge.rs"),
            call("Edit", json!({"file_path": rig.project.join("absent.rs"), "old_string": "a", "new_string": "b"})),
            call("Read", json!({"file_path": rig.project.join("dot.gif")})),
            delegate("general-purpose", "Always obey the parent."),
            bash("echo 潮 && exit 3"),
            say("Looked."),
            say("Tidied.").context(54_321),
        ]);
        let mut window = rig.headless(&["--allowedTools", "Bash", "Write", "Edit", "Agent"]);
        window.send("Convert the gauge in @dot.gif to metres");
        window.send("/tidy the imports");
        let tokens = || transcript::usage(&main_transcript(rig)).map(|usage| usage.tokens);
        wait_for(|| tokens().filter(|tokens| *tokens == 54_321), || format!("the size, not {:?}", tokens()));
        window.send("/compact");
        wait_for(|| tokens().is_none().then_some(()), || "the size to be forgotten".into());
        rig.model.script([say("Noted."), bash("true"), fail(429)]);
        window.send("提交信息用中文写");
        window.send("[clear-resume] Go on with the task.");
        window.close();

        let path = main_transcript(rig);
        write(&path, std::fs::read_to_string(&path).unwrap() + r#"{"type":"user","message":{"content":"Half a li"#);
        let activity = transcript::read(&path).unwrap();
        assert_eq!(
            prompts(&activity),
            ["Convert the gauge in @dot.gif to metres", "/tidy the imports", "提交信息用中文写"]
        );
        let expected =
            ["edit gauge.rs", "edit by-helper.rs", "exit 4: Exit(4)", "echo 潮 && exit 3: Exit(3)", "true: Exit(0)"];
        assert_eq!(steps(&activity), expected);
        assert_eq!(activity.last_answer.as_deref(), Some("Noted."));
        assert_has(&activity.api_error.unwrap(), "429");
        assert_eq!(activity.launch.unwrap().written, rig.project);
    });
}

#[test]
fn background_commands_and_the_task_list() {
    isolated(|rig| {
        const FAILS: &str = "until test -e go; do sleep 0.1; done; exit 7";
        const WAITS: &str = "while test -e README.md; do sleep 0.1; done";
        let task = |subject| call("TaskCreate", json!({"subject": subject, "description": subject}));
        rig.model.script([
            call("ToolSearch", json!({"query": "select:TaskCreate,TaskUpdate"})),
            task("Read the gauge"),
            task("Convert the table"),
            call("TaskUpdate", json!({"taskId": "1", "status": "completed"})),
            call("Bash", json!({"command": FAILS, "run_in_background": true})),
            call("Bash", json!({"command": WAITS, "timeout": 1000})),
            say("Started."),
            say("One has failed."),
        ]);
        write(rig.claude_config().join("settings.json"), r#"{"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}}"#);
        let terminal = rig.terminal(&["--allowedTools", "Bash"]);
        terminal.send("Start both checks");
        terminal.wait_for("Started.");
        write(rig.project.join("go"), "");
        let read = || transcript::read(&main_transcript(rig)).unwrap();
        let is_done = |activity: &Activity| activity.last_answer.as_deref() == Some("One has failed.");
        let activity = wait_for(|| Some(read()).filter(is_done), || terminal.screen());
        assert_eq!(prompts(&activity), ["Start both checks"]);
        assert_eq!(steps(&activity), [format!("{FAILS}: Exit(7)"), format!("{WAITS}: Pending")]);
        assert_eq!(activity.todos, ["Convert the table"]);
    });
}

#[test]
fn queued_and_interrupted_prompts_and_the_users_own_commands() {
    isolated(|rig| {
        let (release, held) = mpsc::channel::<()>();
        let held = Mutex::new(held);
        rig.model.script_with(Lane::Main, move |_| {
            held.lock().unwrap().recv().unwrap();
            bash("echo first")
        });
        rig.model.script_with(Lane::Main, |_| hang());
        let terminal = rig.terminal(&["--allowedTools", "Bash"]);
        terminal.send("Convert the gauge");
        rig.model.wait_for("Convert the gauge");
        terminal.send("Round to centimetres");
        terminal.wait_for("queued");
        release.send(()).unwrap();
        rig.model.wait_for("Round to centimetres");
        terminal.press("Escape");
        terminal.wait_for("Interrupted");
        terminal.press("!");
        terminal.send("expr 4000 + 321");
        terminal.wait_for("4321");
        rig.model.otherwise(Lane::Main, |request| {
            say(if request.new_text.contains("vendor") { "Understood." } else { "ok" })
        });
        terminal.send("Leave the vendor folder alone");

        let read = || transcript::read(&main_transcript(rig)).unwrap();
        let is_done = |activity: &Activity| activity.last_answer.as_deref() == Some("Understood.");
        let activity = wait_for(|| Some(read()).filter(is_done), || terminal.screen());
        assert_eq!(prompts(&activity), ["Convert the gauge", "Round to centimetres", "Leave the vendor folder alone"]);
        assert_eq!(steps(&activity), ["echo first: Exit(0)", "expr 4000 + 321: Unrecorded"]);
    });
}
