//! Runs the current test again inside a new network namespace, with an empty environment.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use super::fixture;
use crate::support::run;

const INSIDE: &str = "CLEAR_RESUME_TEST_ISOLATED";
const FINISHED: &str = "isolated test finished";

/// Outside the namespace, starts the copy and takes on its result. Inside, calls `test`.
pub fn enter(test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        assert!(!has_a_route(), "{INSIDE} is set, but this process has a network");
        test();
        println!("{FINISHED}");
        return;
    }
    let thread = std::thread::current();
    let mut copy = Command::new(which::which("unshare").expect("unshare is missing"));
    copy.arg(if rustix::process::geteuid().is_root() { "-n" } else { "-rn" })
        .args(["sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread.name().expect("a test's thread has its name"), "--nocapture", "--include-ignored"])
        .env_clear()
        .env(INSIDE, "1")
        .env("PATH", search_path());
    let ran = run(&mut copy, "");
    print!("{}", ran.out);
    assert!(ran.code == Some(0) && ran.out.contains(FINISHED), "{}", ran.err);
}

fn has_a_route() -> bool {
    std::fs::read_to_string("/proc/net/route").unwrap().lines().count() > 1
}

/// The pinned clients, then the folders of the tools that they need.
fn search_path() -> OsString {
    let tools = ["node", "git"].map(|tool| which::which(tool).unwrap_or_else(|_| panic!("{tool} is missing")));
    let folders = std::iter::once(fixture("node_modules/.bin"))
        .chain(tools.iter().map(|tool| tool.parent().unwrap().to_owned()))
        .chain(["/usr/bin", "/bin", "/usr/sbin", "/sbin"].map(Into::into));
    env::join_paths(folders).unwrap()
}
