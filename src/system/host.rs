//! The facts about this machine that decide where clients keep their files, and how they must start us.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::binary;
use crate::system::store::Store;

/// An operating system's family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

/// This machine, or in a test any other.
pub struct Host {
    pub system: System,
    pub home: PathBuf,
    pub variables: HashMap<OsString, OsString>,
    /// The absolute path by which clients start this binary.
    pub binary: String,
    pub store: Store,
}

impl Host {
    pub fn current() -> Result<Host> {
        let store = Store::locate()?;
        let binary = binary::lasting_path(&store)?;
        Ok(Host {
            system: match env::consts::OS {
                "macos" => System::MacOs,
                "windows" => System::Windows,
                _ => System::Linux,
            },
            home: env::home_dir().context("no home folder was found")?,
            variables: env::vars_os().collect(),
            binary: binary.into_os_string().into_string().map_err(|path| anyhow!("the path {path:?} is not UTF-8"))?,
            store,
        })
    }

    /// The folder that `variable` names, else `default` in the home folder.
    pub fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.variable(variable).unwrap_or_else(|| self.home.join(default))
    }

    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// `~/.config`, on every system.
    pub fn xdg_config(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    /// The same as [`Host::app_config`] for a program that treats macOS as Linux.
    pub fn unix_config(&self) -> PathBuf {
        if self.system == System::MacOs { self.home.join(".config") } else { self.app_config() }
    }

    /// Where the system wants a desktop program's settings.
    pub fn app_config(&self) -> PathBuf {
        match self.system {
            System::Linux => self.xdg_config(),
            System::MacOs => self.home.join("Library/Application Support"),
            System::Windows => self.folder("APPDATA", "AppData/Roaming"),
        }
    }

    /// The store's folder, unless it is the default. Some clients start a server without the user's variables.
    pub fn moved_store(&self) -> Option<&str> {
        self.store.home().to_str().filter(|_| self.store.home() != self.home.join(".clear-resume"))
    }

    /// The binary, as the first word of a shell command.
    pub fn shell_word(&self) -> String {
        if self.system != System::Windows {
            return shlex::try_quote(&self.binary).expect("a path holds no NUL").into_owned();
        }
        // A plain word runs in any shell. PowerShell, which the clients use, only prints a quoted one without `&`.
        let path = self.binary.replace('\\', "/");
        let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
        if is_plain { path } else { format!("& '{}'", path.replace('\'', "''")) }
    }

    /// `path` for display, without the user's name.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.home).map_or(path.into(), |rest| Path::new("~").join(rest)).display().to_string()
    }

    #[cfg(test)]
    pub fn imagined(system: System, binary: &str) -> Host {
        let (home, store) = ("/h".into(), Store::at("/h/.clear-resume".into()));
        Host { system, home, variables: HashMap::new(), binary: binary.into(), store }
    }
}

/// A variable of this process that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// [`Host::folder`], for a hook or a server, which has no time to gather the rest.
pub fn folder(name: &str, default: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(default)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binary_is_quoted_for_the_systems_shell() {
        for (system, binary, word) in [
            (System::Linux, "/bin/clear-resume", "/bin/clear-resume"),
            (System::MacOs, "/潮 汐/$x/clear-resume", "'/潮 汐/$x/clear-resume'"),
            (System::Windows, r"C:\潮\clear-resume.exe", "C:/潮/clear-resume.exe"),
            (System::Windows, r"C:\O'Neil J\clear-resume.exe", "& 'C:/O''Neil J/clear-resume.exe'"),
        ] {
            assert_eq!(Host::imagined(system, binary).shell_word(), word);
        }
    }
}
