//! Repositories, notes, transcripts and stores of a given size.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use clear_resume::internals::Slot;
use clear_resume::internals::{Handover, Id, Status};
use serde_json::json;

use crate::support::{Sandbox, run, write};

fn path(n: usize) -> String {
    format!("src/area{}/part{n}.rs", n / 50)
}

/// A project of `files` source files and 30 packed commits, with one file changed.
pub fn project(files: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = |n: usize, version: usize| {
        let body = format!("    let reading = gauge.read({version})?;\n").repeat(30);
        format!("pub fn convert_part{n}(gauge: &Gauge) -> Result<()> {{\n{body}}}\n")
    };
    let mut stream = String::new();
    for commit in 0..30 {
        let parent = if commit == 0 { "from refs/heads/main^0\n" } else { "" };
        let header = "commit refs/heads/main\ncommitter Test <test@example.invalid> 1767225600 +0000";
        write!(stream, "{header}\ndata 7\nStep {commit:02}\n{parent}").unwrap();
        for n in if commit == 0 { 0..files } else { commit..commit + 1 } {
            let text = source(n, commit);
            write!(stream, "M 100644 inline {}\ndata {}\n{text}\n", path(n), text.len()).unwrap();
        }
    }
    run(sandbox.command("git").args(["fast-import", "--quiet"]), stream).ok();
    sandbox.git(&["reset", "-q", "--hard"]);
    settle_index(&sandbox);
    fs::write(sandbox.project.join(path(40)), source(40, 99)).unwrap();
    sandbox
}

/// Git reads every file that is as new as its index.
pub fn settle_index(sandbox: &Sandbox) {
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.git(&["update-index", "-q", "--really-refresh", "--force-write-index"]);
}

/// A note of `claims` claims. A `varied` one also speaks of symbols, uncommitted work, the branch and tests.
pub fn note(sandbox: &Sandbox, claims: usize, varied: bool) -> String {
    let commits = sandbox.git(&["log", "--format=%h"]);
    let commits: Vec<_> = commits.lines().collect();
    let mut note = "# Gauge units\n## Goal\nStore every height in metres.\n## Next action\nConvert the remaining gauges.\n\
        ## Decisions already made\n- Convert on import, not on display.\n## Do not\n- Edit the raw gauge files.\n## State\n"
        .to_owned();
    let fixed = [
        "- On branch `main`.".to_owned(),
        "- All tests pass.".to_owned(),
        format!("- `{}` is modified but not committed.", path(40)),
    ];
    let fixed = if varied { &fixed[..] } else { &[] };
    let line = |n: usize| match n % 6 {
        0 => format!("- The rounding fix is in commit {}.", commits[n / 6 % commits.len()]),
        1 => format!("- The unit check is at `{}:12`.", path(n * 3)),
        2 => format!("- The parser is in `part{}.rs`.", n * 3),
        3 if varied => format!("- `convert_part{}` does the conversion.", n * 3),
        _ => format!("- `{}` reads the gauge.", path(n * 3)),
    };
    for line in fixed.iter().cloned().chain((fixed.len()..claims).map(line)) {
        writeln!(note, "{line}").unwrap();
    }
    note
}

/// A transcript of about `megabytes`, shaped like Claude Code's: prompts, reads, edits and test runs.
pub fn transcript(to: &Path, project: &Path, megabytes: usize) {
    let mut file = BufWriter::new(File::create(to).unwrap());
    let listing = "    12\t    let reading = gauge.read(\"north\")?; // 读数\n".repeat(90);
    let test_output = "test gauge::converts ... ok\n".repeat(40) + "\ntest result: ok. 40 passed; 0 failed; 0 ignored";
    let mut written = 0;
    for n in 0.. {
        if written > megabytes * 1_000_000 {
            break;
        }
        let file_path = project.join(path(n % 500));
        let (tool, input, output) = match n % 4 {
            0 => ("Read", json!({ "file_path": file_path }), listing.as_str()),
            1 => ("Bash", json!({ "command": format!("grep -rn gauge{n} src | head") }), &listing[..600]),
            2 => ("Edit", json!({ "file_path": file_path, "old_string": "feet", "new_string": "metres" }), "Updated"),
            _ => ("Bash", json!({ "command": "cargo test 2>&1 | tail -50" }), test_output.as_str()),
        };
        let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 90_000, "output_tokens": 200 });
        let reply = |block| json!({ "type": "assistant", "message": { "role": "assistant", "model": "m", "content": [block], "usage": usage } });
        let id = format!("toolu_{n}");
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": false });
        let prompt = format!("Now convert gauge {n} and check that the chart still reads correctly");
        let lines = [
            json!({ "type": "user", "message": { "role": "user", "content": prompt } }),
            reply(json!({ "type": "text", "text": "I will look at the next gauge. ".repeat(8) })),
            reply(json!({ "type": "tool_use", "id": id, "name": tool, "input": input })),
            json!({ "type": "user", "message": { "role": "user", "content": [result] }, "toolUseResult": { "stdout": output } }),
        ];
        for mut line in lines.into_iter().skip(usize::from(n % 20 != 0)) {
            line["cwd"] = json!(project);
            line["isSidechain"] = false.into();
            line["timestamp"] = json!(chrono::DateTime::from_timestamp(1_767_225_600 + n as i64, 0));
            let line = line.to_string();
            written += line.len();
            writeln!(file, "{line}").unwrap();
        }
    }
}

/// Saves `note` once, and multiplies its record, a minute apart. Archived ones form tasks of ten, titled "Step N", and
/// one in 1,000 has the word "lighthouse". All but the newest 100 are of 20 other projects.
pub fn fill(sandbox: &Sandbox, note: &str, transcript: &Path, status: Status, count: usize) {
    let original = sandbox.record(&sandbox.save(note, &["--transcript", transcript.to_str().unwrap()]));
    let first: Handover = serde_json::from_slice(&fs::read(&original).unwrap()).unwrap();
    fs::remove_file(original).unwrap();
    let folder = sandbox.store().join("store").join(if status == Status::Waiting { "waiting" } else { "archive" });
    fs::create_dir_all(&folder).unwrap();
    let mut parent = None;
    for (n, slot) in Slot::all().cycle().take(count).enumerate() {
        let mut record = first.clone();
        let card = &mut record.card;
        (card.id, card.slot, card.status, card.title) = (Id::random(), slot, status, format!("Step {n}"));
        card.saved_at -= chrono::TimeDelta::minutes((count - n) as i64);
        card.parent = parent.replace(card.id.clone()).filter(|_| status != Status::Waiting && n % 10 != 0);
        let project = n / 10 % 20;
        if n + 100 < count {
            card.place.root = sandbox.root.join(format!("project{project}"));
            (card.place.repository, card.place.birth) = (Some(card.place.root.join(".git")), None);
            card.place.landmark = Some(format!("{:040x}", project + 1));
            fs::create_dir_all(card.place.root.join(".git")).unwrap();
        }
        if n % 1000 == 0 {
            record.body += "\nMind the lighthouse.";
        }
        fs::write(folder.join(format!("{}.json", record.card.id)), serde_json::to_vec(&record).unwrap()).unwrap();
    }
}

/// A store of the Node plugin with `count` records.
pub fn predecessor(sandbox: &Sandbox, count: usize) {
    let body = note(sandbox, 30, true);
    for n in 0..count {
        let record = json!({ "id": n.to_string(), "title": format!("Gauge {n}"), "body": body,
            "repoPath": sandbox.project, "branch": "main", "createdAt": "2026-01-01T00:00:00Z" });
        write(sandbox.home.join(format!(".cornerman/handovers/{n}.json")), record.to_string());
    }
}
