//! Who a window is, and whether it is still open.

use crate::handover::Window;

/// What can be seen of a window from this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Open,
    Closed,
    /// It runs, or ran, in another container or on another host.
    Hidden {
        /// Whether a lock that it held would show here. Locks do not cross from a virtual machine to its host.
        shares_locks: bool,
    },
}

/// The window with this pid, if that process is running.
pub fn find(pid: u32) -> Option<Window> {
    system::started(pid).map(|started| Window { pid, started, realm: Some(system::realm()) })
}

/// Whether its process can be seen running.
pub fn is_open(window: &Window) -> bool {
    system::started(window.pid).as_ref() == Some(&window.started)
}

pub fn look_for(window: &Window) -> Sight {
    if is_open(window) {
        return Sight::Open;
    }
    let here = system::realm();
    match &window.realm {
        Some(realm) if realm.system != here.system => Sight::Hidden { shares_locks: false },
        Some(realm) if *realm != here => system::look_beyond(window, realm, &here),
        // Closed, or from before a restart.
        _ => Sight::Closed,
    }
}

/// Reading `/proc` takes microseconds where a process list takes milliseconds, and clock steps do not change it.
#[cfg(target_os = "linux")]
mod system {
    use std::fs::{read_dir, read_link, read_to_string};

    use super::Sight;
    use crate::handover::{Realm, Window};

    /// The namespace from which every process of the machine can be seen.
    const ALL_PIDS: &str = "pid:[4026531836]";

    pub fn started(pid: u32) -> Option<String> {
        Some(format!("{}-{}", boot(), ticks(pid)?))
    }

    pub fn realm() -> Realm {
        Realm {
            system: "linux".into(),
            host: read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().to_owned(),
            pids: read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// Looks for a window that has another host name or other pids.
    pub fn look_beyond(window: &Window, realm: &Realm, here: &Realm) -> Sight {
        let hidden = Sight::Hidden { shares_locks: true };
        let Some(start) = window.started.strip_prefix(&format!("{}-", boot())) else {
            return if realm.host == here.host { Sight::Closed } else { hidden };
        };
        if realm.pids == here.pids {
            return Sight::Closed;
        }
        // A container's processes show on its host, under other pids.
        let is_it = |pid: u32| {
            let status = || read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
            let has_pid = |line: &str| line.starts_with("NSpid:") && line.ends_with(&format!("\t{}", window.pid));
            ticks(pid).as_deref() == Some(start) && status().lines().any(has_pid)
        };
        let entries = read_dir("/proc").into_iter().flatten().flatten();
        match entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).any(is_it) {
            true => Sight::Open,
            // Where other users' processes are hidden, so is the first.
            false if here.pids == ALL_PIDS && ticks(1).is_some() => Sight::Closed,
            false => hidden,
        }
    }

    fn boot() -> String {
        let id = read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        id.split('-').next().unwrap_or_default().to_owned()
    }

    fn ticks(pid: u32) -> Option<String> {
        let stat = read_to_string(format!("/proc/{pid}/stat")).ok()?;
        // The name in brackets may hold anything. The state is the first field after it, the start the twentieth.
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
        fields.nth(18).map(str::to_owned)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::Sight;
    use crate::handover::{Realm, Window};
    use crate::system::ancestry::system::inspect;

    /// With no host name, since a laptop's changes with the network.
    pub fn realm() -> Realm {
        Realm { system: std::env::consts::OS.into(), host: String::new(), pids: String::new() }
    }

    pub fn look_beyond(_: &Window, _: &Realm, _: &Realm) -> Sight {
        Sight::Hidden { shares_locks: false }
    }

    pub fn started(pid: u32) -> Option<String> {
        inspect(pid, |process| Some(process.start_time().to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_pid_is_another_window() {
        let this = find(std::process::id()).unwrap();
        assert_eq!(look_for(&this), Sight::Open);
        assert_eq!(look_for(&Window { started: "1".into(), ..this }), Sight::Closed);
    }
}
