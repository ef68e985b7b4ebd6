//! The tools that this one replaces: whether their hooks still run, and their handovers.

use std::path::Path;

use super::claude::{self, ClaudeSettings};
use super::host::Host;
use super::report::Row;
use super::{Client, PROGRAM, config_file};
use crate::app::import::Imported;
use crate::text;

/// Part of the command of claude-next's hook.
const NEXT_HOOK: &str = "next/scripts/ingest.sh";
/// How many imported handovers are shown with their pass-phrases.
const PHRASES: usize = 20;

/// Each other hook or plugin in Claude Code that would answer the same events as ours, with how to remove it.
pub fn rivals(host: &Host) -> Vec<Row> {
    let Ok(settings) = ClaudeSettings::read(host) else { return Vec::new() };
    let mut items = Vec::new();
    if settings.value["hooks"].to_string().replace("\\\\", "/").contains(NEXT_HOOK) {
        let fix = format!("in {}, delete the hook that runs {NEXT_HOOK}", host.show(&settings.path));
        items.push(Row::warning("claude-next", "its hook also answers pass-phrases", fix));
    }
    let skill = claude::folder(host).join("skills/next");
    if skill.join("scripts/ingest.sh").exists() {
        items.push(Row::warning("claude-next", "its skill takes /next", format!("delete {}", host.show(&skill))));
    }
    for id in settings.enabled(claude::CORNERMAN) {
        items.push(Row::warning("node plugin", format!("{id} also answers each event"), claude::removal(id)));
    }
    for id in settings.namesakes().filter(|id| settings.is_enabled() == Some(true) || !is_from_our_repository(host, id))
    {
        let detail = format!("{id} has this plugin's name, and only one of them loads");
        items.push(Row::warning(Client::ClaudeCode, detail, claude::removal(id)));
    }
    items
}

/// Whether an installed plugin is ours, added from the repository. The Node plugin may have the very same id.
pub fn is_from_our_repository(host: &Host, id: &str) -> bool {
    let installed = config_file::read(&claude::folder(host).join("plugins/installed_plugins.json"));
    let installed: serde_json::Value =
        installed.ok().flatten().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let folder = installed["plugins"][id][0]["installPath"].as_str();
    folder.is_some_and(|folder| Path::new(folder).join("scripts").join(PROGRAM).is_file())
}

/// What an import did, or in a dry run would do. Empty if neither tool left anything.
pub fn describe_import(imported: &Imported, dry_run: bool, host: &Host) -> Vec<Row> {
    let skipped = imported.skipped.iter().map(|(path, why)| format!("skipped {}: {why}", host.show(path)));
    let mut items: Vec<_> = skipped.map(|detail| Row::note("import", detail)).collect();
    let folders: Vec<_> = imported.folders.iter().map(|folder| host.show(folder)).collect();
    let (folders, count) = (folders.join(", "), text::count(imported.added.len(), "handover"));
    let mut waiting: Vec<_> = imported.added.iter().filter(|card| card.is_waiting()).collect();
    waiting.sort_by_key(|card| (!card.slot.is_single(), &card.slot));
    let amount = format!("{count} ({} waiting) from {folders}", waiting.len());
    if imported.added.is_empty() {
        let detail = format!("nothing new; {} imported before", imported.known);
        items.extend((imported.known > 0).then(|| Row::ok("import", detail)));
    } else if dry_run {
        items.push(Row::note("import", format!("would import {amount}")));
    } else {
        let phrases = waiting.iter().take(PHRASES).map(|card| format!("continue {:<2} {}\n", card.slot, card.title));
        let rest =
            (waiting.len() > PHRASES).then(|| format!("and {} more: clear-resume list", waiting.len() - PHRASES));
        items.push(Row::ok("import", format!("imported {amount}")).listing(phrases.chain(rest).collect::<String>()));
    }
    items
}
