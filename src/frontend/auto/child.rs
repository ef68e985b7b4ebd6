//! A child process that never outlives us.

use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::system::process::{self, GRACE};

/// Dropping it ends the child and its process group.
pub struct Tethered {
    pub child: Child,
    /// Terminates the child's group when its input closes, which happens even if we are killed outright.
    watchdog: Option<Child>,
}

impl Tethered {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut tethered = Tethered { child: process::own_group(command).spawn()?, watchdog: None };
        if cfg!(unix) {
            let mut watchdog = Command::new("/bin/sh");
            watchdog.args(["-c", r#"read -r _; kill -s TERM -- "-$0" 2>/dev/null"#, &tethered.child.id().to_string()]);
            tethered.watchdog = Some(process::own_group(&mut watchdog).stdin(std::process::Stdio::piped()).spawn()?);
        }
        Ok(tethered)
    }

    /// The exit status, if the child ends within `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + limit;
        loop {
            #[cfg(target_os = "linux")]
            super::orphans::reap(Some(rustix::process::Pid::from_child(&self.child)));
            let status = self.child.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Errors here mean that the process is already gone.
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.wait(); // This closes its input.
            self.wait(GRACE);
        } else if cfg!(windows) && self.wait(Duration::ZERO).is_none() {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
        }
        process::kill(&mut self.child);
    }
}
