//! What we know of Zed, from its documentation.

use super::config::{Edition, Entry, Spelling};
use super::profile::Profile;

const SERVER: Entry = Entry::Server(Spelling { table: "context_servers", ..Spelling::STANDARD });

pub const PROFILE: Profile = Profile {
    name: "Zed",
    editions: |host| vec![Edition::new(host.unix_config().join("zed"), &[("settings.json", &[SERVER])])],
    ..Profile::UNKNOWN
};
