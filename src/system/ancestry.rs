//! The processes that this one descends from, among which is the client that started it.

/// How many ancestors are looked at.
const REACH: usize = 4;
const SHELLS: &str = "sh bash dash ash zsh ksh fish nu busybox cmd powershell pwsh";

pub fn parent() -> Option<u32> {
    system::parent(std::process::id())
}

/// The nearest few, nearest first.
pub fn nearest() -> Vec<u32> {
    std::iter::successors(parent(), |pid| system::parent(*pid)).take(REACH).collect()
}

/// Those of another process, nearest first, as far as any terminal or editor that it runs in.
pub fn of(pid: u32) -> Vec<u32> {
    std::iter::successors(system::parent(pid), |pid| system::parent(*pid)).take(2 * REACH).collect()
}

/// The shells between this process and its [`launcher`], then that.
pub fn up_to_launcher() -> Vec<u32> {
    let is_shell = |pid| system::program(pid).is_some_and(|name| crate::text::among(SHELLS, &name));
    std::iter::successors(parent(), |pid| is_shell(*pid).then(|| system::parent(*pid))?).take(REACH).collect()
}

/// The nearest one that is no shell. A shell that only runs our command is gone with it.
pub fn launcher() -> Option<u32> {
    up_to_launcher().pop()
}

#[cfg(target_os = "linux")]
mod system {
    pub fn parent(pid: u32) -> Option<u32> {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok().filter(|parent| *parent > 0)
    }

    pub fn program(pid: u32) -> Option<String> {
        Some(std::fs::read_link(format!("/proc/{pid}/exe")).ok()?.file_stem()?.to_str()?.to_owned())
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) mod system {
    use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

    pub fn inspect<T>(pid: u32, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
        let (pid, mut system) = (Pid::from_u32(pid), System::new().ok()?);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
        read(system.process(pid)?)
    }

    pub fn parent(pid: u32) -> Option<u32> {
        inspect(pid, |process| process.parent().map(Pid::as_u32))
    }

    pub fn program(pid: u32) -> Option<String> {
        inspect(pid, |process| Some(std::path::Path::new(process.name()).file_stem()?.to_str()?.to_lowercase()))
    }
}
