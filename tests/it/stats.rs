//! `stats`, measured and modelled.

use serde_json::json;

use crate::support::agent::Window;
use crate::support::usage::{compaction, reply, subagent_reply, synthetic_reply};
use crate::support::{Sandbox, assert_has, assert_lacks};

fn session(window: &mut Window, sizes: &[u64]) {
    window.start("clear");
    window.prompt("Go on");
    window.record(sizes.iter().map(|&size| reply(size)));
    window.stop();
}

#[test]
fn it_measures_this_projects_chains_to_their_last_session() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.cli(&["stats"]).ok(), "Nothing to measure yet");
    let mut elsewhere = sandbox.window().in_folder(&sandbox.repository("elsewhere"));
    session(&mut elsewhere, &[999_000]);
    elsewhere.save("# Another project", &[]);

    let mut window = sandbox.window();
    // The two lines of 100,000 are blocks of one reply.
    session(&mut window, &[20_000, 100_000, 100_000]);
    window.record([subagent_reply(500_000), synthetic_reply(100)]);
    let first_transcript = window.transcript();
    window.save("# Draft", &[]);
    window.save("# Stage one", &[]);
    session(&mut window, &[30_000, 90_000]);
    window.record([compaction(), reply(50_000)]);
    window.save("# Stage two", &[]);
    session(&mut window, &[30_000]);

    let stats = sandbox.cli(&["stats", "--json"]).json();
    let [chain] = stats["chains"].as_array().unwrap().as_slice() else { panic!("not one chain: {stats}") };
    assert_eq!(chain["sessions"], json!([[20_000, 100_000], [30_000, 90_000, 50_000], [30_000]]));
    let shown = sandbox.cli(&["stats"]).ok();
    for expected in ["\"Stage two\"", "└──↑──↑", "6 replies, 2 clears", "320k tokens reread", "620k (an upper bound"]
    {
        assert_has(&shown, expected);
    }

    std::fs::remove_file(first_transcript).unwrap();
    let shown = sandbox.cli(&["stats"]).ok();
    assert_has(&shown, "4 replies, 1 clear");
    assert_has(&shown, "Left out: 1 session");
}

#[test]
fn what_if_models_handovers_against_compaction() {
    let sandbox = Sandbox::new();
    let model = sandbox.cli(&["stats", "--what-if", "--replies", "40", "--json"]).json();
    // The 33rd reply reads 181,200 tokens; seven more start from 21,980.
    let reread = (21_200 + 181_200) * 33 / 2 + (21_980 + 51_980) * 7 / 2;
    let expected =
        json!({"reset_at": 180_000, "reset_to": 21_980, "resets": 1, "peak_tokens": 181_200, "reread_tokens": reread});
    assert_eq!(model["handovers"], expected);
    assert_eq!((&model["compaction"]["resets"], &model["compaction"]["peak_tokens"]), (&json!(0), &json!(216_200)));

    let shown = sandbox.cli(&["stats", "--what-if", "--nudge-at", "100000", "--window", "200000"]).ok();
    for expected in ["not a measurement", "Handovers at 100k", "Compaction at 180k, down to 29.2k"] {
        assert_has(&shown, expected);
    }
    assert_lacks(&shown, "$");
}

#[test]
fn a_task_that_makes_no_sense_is_refused() {
    let sandbox = Sandbox::new();
    for (args, cause) in [
        (&["--what-if", "--start", "200000"][..], "free nothing"),
        (&["--what-if", "--replies", "0"], "--replies"),
        (&["--replies", "10"], "--what-if"),
    ] {
        let ran = sandbox.cli(&[&["stats"], args].concat());
        assert_eq!(ran.code, Some(2));
        assert_has(&ran.err, cause);
    }
}
