//! The only code that looks at other processes: who a window is, and whether it is still open.

use crate::handover::Window;

/// The window with this pid, if that process is running.
pub fn find(pid: u32) -> Option<Window> {
    system::started(pid).map(|started| Window { pid, started })
}

pub fn is_open(window: &Window) -> bool {
    find(window.pid).as_ref() == Some(window)
}

/// The pid of the process that started this one.
pub fn parent_pid() -> Option<u32> {
    system::parent_pid()
}

/// Reading `/proc` takes microseconds where a process list takes milliseconds, and clock steps do not change it.
#[cfg(target_os = "linux")]
mod system {
    use std::fs::read_to_string;

    pub fn started(pid: u32) -> Option<String> {
        let stat = read_to_string(format!("/proc/{pid}/stat")).ok()?;
        // The name in brackets may hold anything. The state is the first field after it, the start the twentieth.
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
        let ticks = fields.nth(18)?;
        let boot = read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        Some(format!("{}-{ticks}", boot.split('-').next()?))
    }

    pub fn parent_pid() -> Option<u32> {
        Some(std::os::unix::process::parent_id())
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

    fn inspect<T>(pid: u32, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
        let (pid, mut system) = (Pid::from_u32(pid), System::new().ok()?);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
        read(system.process(pid)?)
    }

    pub fn started(pid: u32) -> Option<String> {
        inspect(pid, |process| Some(process.start_time().to_string()))
    }

    pub fn parent_pid() -> Option<u32> {
        inspect(std::process::id(), |process| process.parent().map(Pid::as_u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_pid_is_another_window() {
        let this = find(std::process::id()).unwrap();
        assert!(is_open(&this));
        assert!(!is_open(&Window { started: "1".into(), ..this }));
    }
}
