//! What we know of Windsurf, now Devin Desktop, from its documentation.

use super::config::{Edition, Entry};
use super::profile::Profile;

pub const PROFILE: Profile = Profile {
    name: "Windsurf",
    editions: |host| {
        let folders = [host.home.join(".codeium/windsurf"), host.unix_config().join("devin")];
        folders.map(|folder| Edition::new(folder, &[("mcp_config.json", &[Entry::STANDARD])])).into()
    },
    ..Profile::UNKNOWN
};
