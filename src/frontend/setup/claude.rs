//! Claude Code: our plugin goes in and out through `claude plugin`, and its settings say what is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::config_file::{self, Rewrite};
use super::entry::json;
use super::host::Host;
use super::plugin::{self, MARKETPLACE};
use super::report::Row;
use super::{Client, PROGRAM, Request};
use crate::system::process;
use crate::text;

pub const PLUGIN_ID: &str = "clear-resume@clear-resume-local";
/// The Node plugin's later name.
pub const CORNERMAN: &str = "cornerman";
const CLIENT: Client = Client::ClaudeCode;
/// The keys that `claude plugin` adds to the settings, and leaves behind empty.
const KEYS: [&str; 3] = ["enabledPlugins", "extraKnownMarketplaces", "pluginConfigs"];
const OPTIONS: [&str; 3] = ["auto_nudge", "nudge_at", "relay"];
/// Claude Code may first wait for its organisation's policy to be fetched.
const PATIENCE: Duration = Duration::from_secs(120);

/// One of Claude Code's settings files.
pub struct ClaudeSettings {
    pub path: PathBuf,
    pub value: Value,
}

impl ClaudeSettings {
    pub fn users_path(host: &Host) -> PathBuf {
        folder(host).join("settings.json")
    }

    /// The user's own, which hold in every project.
    pub fn read(host: &Host) -> Result<ClaudeSettings> {
        ClaudeSettings::at(ClaudeSettings::users_path(host), host)
    }

    pub fn at(path: PathBuf, host: &Host) -> Result<ClaudeSettings> {
        let value = parse(config_file::read(&path)?.as_deref()).with_context(|| host.show(&path))?;
        Ok(ClaudeSettings { path, value })
    }

    pub fn is_users(&self, host: &Host) -> bool {
        self.path == ClaudeSettings::users_path(host)
    }

    /// A variable that these settings give to hooks and servers.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.value["env"].get(name).map(plain)
    }

    /// Whether our plugin is switched on; `None` if it is not installed.
    pub fn is_enabled(&self) -> Option<bool> {
        self.value["enabledPlugins"][PLUGIN_ID].as_bool()
    }

    /// The folder that our marketplace is read from.
    pub fn marketplace(&self) -> Option<&Path> {
        self.value["extraKnownMarketplaces"][MARKETPLACE]["source"]["path"].as_str().map(Path::new)
    }

    /// Other enabled plugins with our name: the Node plugin, or ours from the repository. Either would hide this one.
    pub fn namesakes(&self) -> impl Iterator<Item = &str> {
        self.enabled(PROGRAM).filter(|id| *id != PLUGIN_ID)
    }

    /// The value that the user gave an option of the enabled plugin called `name`.
    pub fn option(&self, name: &str, key: &str) -> Option<String> {
        self.enabled(name).find_map(|id| self.value["pluginConfigs"][id]["options"].get(key)).map(plain)
    }

    /// What the user set in the Node plugin, under either name, as `KEY=VALUE`. It spells these options as we do.
    fn inherited_options(&self) -> Vec<String> {
        let value = |key| self.option(CORNERMAN, key).or_else(|| self.option(PROGRAM, key));
        OPTIONS.iter().filter_map(|key| Some(format!("{key}={}", value(key)?))).collect()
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

pub fn install(host: &Host, request: &Request) -> Result<Vec<Row>> {
    let claude = require(host)?;
    let settings = ClaudeSettings::read(host)?;
    let (marketplace, changes) = (plugin::folder(host), plugin::plan(host)?);
    if request.dry_run {
        let (files, place) = (text::count(changes.len(), "file"), host.show(&marketplace));
        let plan = Row::ok(CLIENT, format!("would write {files} in {place}, and install {PLUGIN_ID} from there"));
        let disabled = settings.namesakes().map(|id| Row::note(CLIENT, format!("would disable {id}")));
        return Ok([plan].into_iter().chain(disabled).collect());
    }
    host.store.create_dir(&marketplace).with_context(|| format!("cannot make {}", marketplace.display()))?;
    changes.iter().try_for_each(Rewrite::apply)?;
    if settings.marketplace().is_none() {
        config_file::plan_backup(&settings.path, false)?.apply()?;
    }

    run(&claude, &["marketplace", "add", marketplace.to_str().context("the store's path is not UTF-8")?])?;
    let was_installed = settings.is_enabled().is_some();
    let mut options = if was_installed { Vec::new() } else { settings.inherited_options() };
    options.retain(|old| request.options.iter().all(|new| new.split('=').next() != old.split('=').next()));
    options.extend(request.options.iter().cloned());
    let flags = options.iter().flat_map(|option| ["--config", option]);
    let said = run(&claude, &["install", PLUGIN_ID].into_iter().chain(flags).collect::<Vec<_>>())?;
    if was_installed && !changes.is_empty() {
        run(&claude, &["update", PLUGIN_ID])?;
    }

    let done = match (was_installed, changes.is_empty() && settings.is_enabled() == Some(true)) {
        (false, _) => "installed; restart Claude Code, then save with /clear-resume:handover or /next",
        (true, false) => "updated; restart Claude Code",
        (true, true) => "already installed",
    };
    let mut items = vec![Row::ok(CLIENT, format!("plugin {PLUGIN_ID} {done}"))];
    for id in settings.namesakes() {
        run(&claude, &["disable", "--scope", "user", "--", id])?;
        items.push(Row::note(CLIENT, format!("disabled {id}: only one plugin of a name loads")).fix(removal(id)));
    }
    // A refused option does not fail the command.
    if let Some((_, refusal)) = said.split_once("--config not applied: ") {
        items.push(Row::problem(CLIENT, text::line(refusal, 300), "run install again with a valid --config"));
    } else if !options.is_empty() {
        items.push(Row::ok(CLIENT, format!("set {}", options.join(", "))));
    }
    Ok(items)
}

/// Nothing is reported if nothing of ours is installed.
pub fn uninstall(host: &Host, request: &Request) -> Result<Vec<Row>> {
    if !config_file::read(&ClaudeSettings::users_path(host))?.is_some_and(|text| text.contains(PROGRAM)) {
        return Ok(Vec::new());
    }
    let settings = ClaudeSettings::read(host)?;
    let done = match settings.marketplace() {
        None => None,
        Some(_) if request.dry_run => Some(format!("would remove plugin {PLUGIN_ID}")),
        Some(_) => {
            // This uninstalls the marketplace's plugin too. Its files stay in the store, for other profiles.
            run(&require(host)?, &["marketplace", "remove", MARKETPLACE])?;
            restore(settings.path.clone())?;
            Some(format!("plugin {PLUGIN_ID} removed; restart Claude Code"))
        }
    };
    // Read afresh, since a plugin that the install had disabled is on again.
    let settings = ClaudeSettings::read(host)?;
    let others = settings.namesakes();
    let left =
        others.map(|id| Row::note(CLIENT, format!("{id} was not added by install, and stays on")).fix(removal(id)));
    Ok(done.map(|done| Row::ok(CLIENT, done)).into_iter().chain(left).collect())
}

/// The command that removes a plugin. An id that is not a plain word is left for the user to pick.
pub fn removal(id: &str) -> String {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "@._-".contains(c));
    if is_plain { format!("claude plugin uninstall {id}") } else { "remove it in /plugin".into() }
}

/// Undoes what is left of the install in the settings. Claude Code rewrites them whole, so the user's own text is put
/// back if it says the same.
fn restore(path: PathBuf) -> Result<()> {
    let backup = Rewrite::to(config_file::backup_of(&path), None)?;
    let original = ClaudeSettings { path: backup.path.clone(), value: parse(backup.before.as_deref())? };
    let tidied = json::edit(&config_file::read(&path)?.unwrap_or_default(), |top| {
        KEYS.iter().for_each(|key| json::prune(top, key, &original.value));
        let plugins = top.object_value("enabledPlugins");
        original
            .namesakes()
            .filter_map(|id| plugins.as_ref()?.get(id))
            .for_each(|plugin| plugin.set_value(true.into()));
        Ok(())
    })?;
    let after = if parse(Some(&tidied))? == original.value { backup.before.clone() } else { Some(tidied) };
    Rewrite::to(path, after)?.apply()?;
    backup.apply()
}

/// No file, or an empty one, says the same as `{}`.
fn parse(text: Option<&str>) -> Result<Value> {
    let value = json::read(text.unwrap_or_default().trim_start_matches('\u{feff}'))?;
    Ok(if value.is_null() { serde_json::json!({}) } else { value })
}

/// A value as a variable holds it: a string without its quotes.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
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
