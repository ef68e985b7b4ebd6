//! Claude Code: our plugin goes in and out through `claude plugin`, and its settings say what is installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::config_file::{self, Change};
use super::entry::json;
use super::host::Host;
use super::plugin::{self, MARKETPLACE};
use super::report::Item;
use super::{Client, PROGRAM, Request};
use crate::{process, text};

pub const PLUGIN_ID: &str = "clear-resume@clear-resume-local";
const CLIENT: Client = Client::ClaudeCode;
/// The keys that `claude plugin` adds to the settings, and leaves behind empty.
const KEYS: [&str; 3] = ["enabledPlugins", "extraKnownMarketplaces", "pluginConfigs"];
/// Claude Code may first wait for its organisation's policy to be fetched.
const PATIENCE: Duration = Duration::from_secs(120);

/// Claude Code's user settings.
pub struct Settings {
    pub path: PathBuf,
    pub value: Value,
}

impl Settings {
    pub fn read(host: &Host) -> Result<Settings> {
        let path = folder(host).join("settings.json");
        let value = parse(config_file::read(&path)?.as_deref()).with_context(|| host.show(&path))?;
        Ok(Settings { path, value })
    }

    /// Whether our plugin is switched on; `None` if it is not installed.
    pub fn is_enabled(&self) -> Option<bool> {
        self.value["enabledPlugins"][PLUGIN_ID].as_bool()
    }

    /// The folder that our marketplace is read from.
    pub fn marketplace(&self) -> Option<&Path> {
        self.value["extraKnownMarketplaces"][MARKETPLACE]["source"]["path"].as_str().map(Path::new)
    }

    /// The ids of the plugins called `name` that are switched on.
    pub fn enabled(&self, name: &str) -> impl Iterator<Item = &str> {
        let plugins = self.value["enabledPlugins"].as_object().into_iter().flatten();
        plugins.filter(move |(id, on)| id.split('@').next() == Some(name) && **on == true).map(|(id, _)| id.as_str())
    }
}

pub fn folder(host: &Host) -> PathBuf {
    host.folder("CLAUDE_CONFIG_DIR", ".claude")
}

/// The `claude` program: on `PATH`, or where its installers put it.
pub fn find(host: &Host) -> Option<PathBuf> {
    let usual = [".local/bin/claude", ".claude/local/claude"].map(|path| host.home.join(path));
    std::iter::once(PathBuf::from("claude")).chain(usual).find_map(|name| which::which(name).ok())
}

pub fn install(host: &Host, request: &Request) -> Result<Vec<Item>> {
    let claude = require(host)?;
    let settings = Settings::read(host)?;
    let (marketplace, changes) = (plugin::folder(host), plugin::plan(host)?);
    if request.dry_run {
        let (files, place) = (text::count(changes.len(), "file"), host.show(&marketplace));
        return Ok(vec![Item::ok(
            CLIENT,
            format!("would write {files} in {place}, and install {PLUGIN_ID} from there"),
        )]);
    }
    host.store.create_dir(&marketplace).with_context(|| format!("cannot make {}", marketplace.display()))?;
    changes.iter().try_for_each(Change::apply)?;
    if settings.marketplace().is_none() {
        config_file::plan_backup(&settings.path, false)?.apply()?;
    }

    run(&claude, &["marketplace", "add", marketplace.to_str().context("the store's path is not UTF-8")?])?;
    let options = request.options.iter().flat_map(|option| ["--config", option]);
    let said = run(&claude, &["install", PLUGIN_ID].into_iter().chain(options).collect::<Vec<_>>())?;
    let was_installed = settings.is_enabled().is_some();
    if was_installed && !changes.is_empty() {
        run(&claude, &["update", PLUGIN_ID])?;
    }

    let done = match (was_installed, changes.is_empty() && settings.is_enabled() == Some(true)) {
        (false, _) => "installed; restart Claude Code, then save with /clear-resume:handover or /next",
        (true, false) => "updated; restart Claude Code",
        (true, true) => "already installed",
    };
    let mut items = vec![Item::ok(CLIENT, format!("plugin {PLUGIN_ID} {done}"))];
    // A refused option does not fail the command.
    if let Some((_, refusal)) = said.split_once("--config not applied: ") {
        items.push(Item::problem(CLIENT, text::line(refusal, 300), "run install again with a valid --config"));
    } else if !request.options.is_empty() {
        items.push(Item::ok(CLIENT, format!("set {}", request.options.join(", "))));
    }
    Ok(items)
}

/// Nothing is reported if nothing of ours is installed.
pub fn uninstall(host: &Host, request: &Request) -> Result<Vec<Item>> {
    let marketplace = plugin::folder(host);
    let mut items = Vec::new();
    let path = folder(host).join("settings.json");
    if config_file::read(&path)?.is_some_and(|text| text.contains(MARKETPLACE)) {
        if request.dry_run {
            return Ok(vec![Item::ok(CLIENT, format!("would remove plugin {PLUGIN_ID}"))]);
        }
        // This uninstalls the marketplace's plugin too.
        run(&require(host)?, &["marketplace", "remove", MARKETPLACE])?;
        restore(path)?;
        items.push(Item::ok(CLIENT, format!("plugin {PLUGIN_ID} removed; restart Claude Code")));
    }
    if marketplace.exists() && !request.dry_run {
        fs::remove_dir_all(&marketplace).with_context(|| format!("cannot delete {}", marketplace.display()))?;
    }
    let others = Settings::read(host).ok().into_iter().flat_map(|settings| {
        let others = settings.enabled(PROGRAM).filter(|id| *id != PLUGIN_ID);
        let left = |id| Item::note(CLIENT, format!("{id} was not added by install, and stays")).fix(removal(id));
        others.map(left).collect::<Vec<_>>()
    });
    Ok(items.into_iter().chain(others).collect())
}

/// The command that removes a plugin. An id that is not a plain word is left for the user to pick.
pub fn removal(id: &str) -> String {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "@._-".contains(c));
    if is_plain { format!("claude plugin uninstall {id}") } else { "remove it in /plugin".into() }
}

/// Claude Code rewrites its settings whole. Puts back the user's own text if it says the same, else only tidies up.
fn restore(path: PathBuf) -> Result<()> {
    let backup = Change::to(config_file::backup_of(&path), None)?;
    let original = parse(backup.before.as_deref())?;
    let tidied = json::edit(&config_file::read(&path)?.unwrap_or_default(), |top| {
        KEYS.iter().for_each(|key| json::prune(top, key, &original));
        Ok(())
    })?;
    let after = if parse(Some(&tidied))? == original { backup.before.clone() } else { Some(tidied) };
    Change::to(path, after)?.apply()?;
    backup.apply()
}

/// No file, or an empty one, says the same as `{}`.
fn parse(text: Option<&str>) -> Result<Value> {
    let value = json::read(text.unwrap_or_default().trim_start_matches('\u{feff}'))?;
    Ok(if value.is_null() { serde_json::json!({}) } else { value })
}

fn require(host: &Host) -> Result<PathBuf> {
    find(host).context("the claude program is not on PATH")
}

/// Runs `claude plugin`, and returns what it printed.
fn run(claude: &Path, args: &[&str]) -> Result<String> {
    let name = format!("claude plugin {}", args.join(" "));
    let output = process::run(Command::new(claude).arg("plugin").args(args), Instant::now() + PATIENCE);
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{name} failed: {}", text::line(&said, 500));
    Ok(said)
}
