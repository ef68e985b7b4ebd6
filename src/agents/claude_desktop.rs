//! What we know of Claude Desktop, from its documentation.

use super::config::{Edition, Entry};
use super::profile::Profile;
use crate::system::host::Host;

pub const PROFILE: Profile = Profile {
    name: "Claude Desktop",
    editions,
    condition: Some("it has no project, so name the folder when you ask"),
    ..Profile::UNKNOWN
};

/// The usual folder, then those of its Windows Store packages.
fn editions(host: &Host) -> Vec<Edition> {
    let packages = host.folder("LOCALAPPDATA", "AppData/Local").join("Packages").read_dir().into_iter().flatten();
    let packaged = packages
        .flatten()
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming/Claude"));
    std::iter::once(host.app_config().join("Claude"))
        .chain(packaged)
        .map(|folder| Edition::new(folder, &[("claude_desktop_config.json", &[Entry::STANDARD])]))
        .collect()
}
