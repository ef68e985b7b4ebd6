//! Makes sure that what is timed is the build that the README installs.

use std::env;
use std::process::{Command, ExitCode};

const STARTED_AGAIN: &str = "CLEAR_RESUME_BENCH_STATIC";

/// If this build is dynamic where the shipped one is static, runs the benchmark on that one, and returns its result.
pub fn run_instead() -> Option<ExitCode> {
    if cfg!(target_feature = "crt-static") || !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return None;
    }
    assert!(env::var_os(STARTED_AGAIN).is_none(), "RUSTFLAGS overrides .cargo/static.toml: unset it");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["bench", "--bench", "speed", "--config", ".cargo/static.toml", "--"]).args(env::args().skip(1));
    let status = cargo.env(STARTED_AGAIN, "1").status().expect("cannot run cargo");
    Some(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
