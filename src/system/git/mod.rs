//! The only code that touches git repositories.

mod checkout;
mod fingerprint;
mod history;
pub mod remote;
mod repo;
mod since;
mod status;
mod work;

use std::path::Path;
use std::process::Command;

pub use checkout::Checkout;
pub use fingerprint::fingerprint;
pub use repo::Repo;
pub use since::{SourceTree, TreePrint};
pub use status::{StartedStatus, WholeStatus, status};

/// Variables that would point git at another repository than the one in its folder.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
];

/// The user's git command in `dir`, set never to prompt, fetch missing objects or refresh the index.
pub fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    // With `current_dir`, a static binary would fork, which costs more than a spawn.
    git.arg("-C").arg(dir).args(["--no-optional-locks", "--literal-pathspecs"]);
    git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    git
}
