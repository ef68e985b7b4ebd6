//! The Claude Code plugin that the binary embeds, laid out as a marketplace that runs this binary directly.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::binary;
use super::config_file::Rewrite;
use super::host::Host;

/// Not the repository's marketplace name, which the older Node plugin also has.
pub const MARKETPLACE: &str = "clear-resume-local";

/// What the plugin in the repository runs, having no way to know the binary's path.
const SHIM: &str = "\"${CLAUDE_PLUGIN_ROOT}/scripts/clear-resume\"";

const CATALOGUE: &str = include_str!("../../../.claude-plugin/marketplace.json");
const MANIFEST: &str = include_str!("../../../plugin/.claude-plugin/plugin.json");
const MCP_CONFIG: &str = include_str!("../../../plugin/.mcp.json");
static FOLDERS: [(&str, Dir); 3] = [
    ("agents", include_dir!("$CARGO_MANIFEST_DIR/plugin/agents")),
    ("hooks", include_dir!("$CARGO_MANIFEST_DIR/plugin/hooks")),
    ("skills", include_dir!("$CARGO_MANIFEST_DIR/plugin/skills")),
];

/// Where the marketplace lives. Claude Code runs the plugin from there, in place.
pub fn folder(host: &Host) -> PathBuf {
    host.store.local("marketplace")
}

/// The changes that bring the marketplace up to date with this binary.
pub fn plan(host: &Host) -> Result<Vec<Rewrite>> {
    plan_in(host, &folder(host))
}

/// Writes a copy below `root`, and returns the folder to give to Claude Code's `--plugin-dir`.
pub fn unpack(root: &Path) -> Result<PathBuf> {
    let host = Host::current()?;
    binary::keep(&host.store)?;
    host.store.create_dir(root)?;
    plan_in(&host, root)?.iter().try_for_each(Rewrite::apply)?;
    Ok(root.join("plugin"))
}

fn plan_in(host: &Host, root: &Path) -> Result<Vec<Rewrite>> {
    let mut catalogue: Value = serde_json::from_str(CATALOGUE)?;
    catalogue["name"] = json!(MARKETPLACE);
    let mut wanted = BTreeMap::from([(root.join(".claude-plugin/marketplace.json"), Some(format!("{catalogue:#}\n")))]);

    let plugin = root.join("plugin");
    let mut files = vec![(plugin.join(".claude-plugin/plugin.json"), MANIFEST), (plugin.join(".mcp.json"), MCP_CONFIG)];
    for (name, embedded) in &FOLDERS {
        // What an earlier release left goes, unless this one has it too.
        wanted.extend(files_below(&plugin.join(name)).into_iter().map(|path| (path, None)));
        collect(embedded, &plugin.join(name), &mut files);
    }
    let binary = json!(host.binary).to_string();
    wanted.extend(files.into_iter().map(|(path, text)| (path, Some(text.replace(SHIM, &binary)))));

    let mut changes = wanted.into_iter().map(|(path, text)| Rewrite::to(path, text)).collect::<Result<Vec<_>>>()?;
    changes.retain(Rewrite::is_needed);
    Ok(changes)
}

fn collect(embedded: &'static Dir, folder: &Path, files: &mut Vec<(PathBuf, &'static str)>) {
    let shipped = embedded.files().filter(|file| !file.path().to_string_lossy().ends_with(".test.ts"));
    files.extend(
        shipped.filter_map(|file| Some((folder.join(file.path()), std::str::from_utf8(file.contents()).ok()?))),
    );
    embedded.dirs().for_each(|inner| collect(inner, folder, files));
}

/// Hidden files are the system's, such as `.DS_Store`, and are passed over.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}
