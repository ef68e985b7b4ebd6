//! Asking the client for its project, when it has started the server in `/` or the home folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::CallContext;
use crate::app::caller::Project;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(2);

/// The client's root, if it offers exactly one and nothing else names a project. `flag` is the server's `--project`.
#[expect(deprecated, reason = "the clients that need it speak a protocol version that has roots")]
pub async fn ask(context: &CallContext, flag: Option<&Path>) -> Option<PathBuf> {
    context.client_capabilities()?.roots?;
    let project = Project::resolve([flag]);
    if matches!(project, Project::Named(_)) || project.checkout().is_ok() {
        return None;
    }
    match tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok()?.ok()?.roots.as_slice() {
        [root] => Some(text::from_file_url(&root.uri).into()),
        _ => None,
    }
}
