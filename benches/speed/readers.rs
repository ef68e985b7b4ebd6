//! Reading each client's transcript for the first time.

use std::path::Path;

use crate::inputs;
use crate::support::formats::{Format, Happened};
use crate::support::{BIN, Sandbox};
use crate::table::{Table, Target, time};

/// The session of `inputs::transcript`, in `steps` tool calls.
fn session(steps: usize) -> Vec<Happened> {
    let listing = "    12\t    let reading = gauge.read(\"north\")?; // 读数\n".repeat(90);
    let test_output = "test gauge::converts ... ok\n".repeat(40) + "\ntest result: ok. 40 passed; 0 failed; 0 ignored";
    let step = |n: usize| {
        let prompt = Happened::Prompt(format!("Now convert gauge {n} and check that the chart still reads correctly"));
        let call = match n % 4 {
            0 => Happened::Read(listing.clone()),
            1 => Happened::Run(format!("grep -rn gauge{n} src | head"), 0, listing[..600].into()),
            2 => Happened::Edit(format!("src/part{}.rs", n % 500)),
            _ => Happened::Run("cargo test 2>&1 | tail -50".into(), 0, test_output.clone()),
        };
        [prompt, Happened::Answer("I will look at the next gauge. ".repeat(8)), call]
            .into_iter()
            .skip(usize::from(!n.is_multiple_of(20)))
    };
    (0..steps).flat_map(step).collect()
}

fn size(transcript: &Path) -> usize {
    std::fs::metadata(transcript.to_str().unwrap().split('#').next().unwrap()).unwrap().len() as usize
}

/// Times an audit that reads a whole transcript of each format, beside one of Claude Code's of the same size.
pub fn formats(table: &mut Table) {
    table.heading("Reading each client's transcript", "Claude Code's");
    let sandbox = Sandbox::new();
    let audit = |transcript: &Path| {
        let mut command = sandbox.command(BIN);
        command.args(["audit", "--claim", "The tests pass.", "--transcript"]).arg(transcript);
        command
    };
    for megabytes in [2, 200] {
        let claudes = sandbox.root.join("claude.jsonl");
        inputs::transcript(&claudes, &sandbox.project, megabytes);
        for format in Format::ALL {
            let name = format!("Command: `audit`, {megabytes} MB transcript, {format:?}");
            if !name.contains(&table.filter) {
                continue;
            }
            let folder = tempfile::tempdir().unwrap();
            let sample = size(&format.write(&folder.path().join("sample"), &sandbox.project, &session(400)));
            let transcript =
                format.write(folder.path(), &sandbox.project, &session(400 * megabytes * 1_000_000 / sample));
            table.row(&name, Target::Within(2.0), &mut audit(&claudes), || time(&mut audit(&transcript), ""));
        }
    }
}
