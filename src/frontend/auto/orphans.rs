//! Processes that a run's commands leave behind, which no process group holds: a server, or a crashed client's command.
//!
//! Only Linux lets a process adopt them.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

use crate::system::process::GRACE;

/// Dropping it ends every process that has been adopted.
pub struct Orphans {
    /// Children that we began with, from a shell that became this process.
    inherited: Vec<Pid>,
}

impl Orphans {
    pub fn adopt() -> Self {
        let inherited = children();
        let _ = set_child_subreaper(Some(getpid())); // Without it, there is only less to end.
        Orphans { inherited }
    }

    fn living(&self) -> Vec<Pid> {
        reap(None);
        // A sync in the background ends by itself, and must not be cut short.
        let program = |pid: Pid| fs::read_link(format!("/proc/{pid}/exe")).ok();
        let mut living = children();
        living.retain(|&pid| !self.inherited.contains(&pid) && program(pid) != program(getpid()));
        living
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        let (began, mut asked) = (Instant::now(), HashSet::new());
        // The end of one orphan hands us its children.
        while let living @ [_, ..] = &*self.living()
            && began.elapsed() < 2 * GRACE
        {
            for &pid in living {
                let signal = if began.elapsed() < GRACE { Signal::TERM } else { Signal::KILL };
                if asked.insert(pid) || signal == Signal::KILL {
                    let _ = kill_process(pid, signal); // It may have just ended.
                }
            }
            thread::sleep(Duration::from_millis(10));
        }
    }
}

/// Collects the children that have ended, except `awaited`. Until then, a script that waits for one sees it as running.
pub fn reap(awaited: Option<Pid>) {
    for pid in children().into_iter().filter(|&pid| Some(pid) != awaited) {
        let _ = waitpid(Some(pid), WaitOptions::NOHANG);
    }
}

fn children() -> Vec<Pid> {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let pids: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    pids.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}
