//! `doctor`: why a handover did or did not load, and what is wrong with the set-up. It changes nothing.

use std::fs;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::claude::{self, PLUGIN_ID};
use super::config_file::ConfigFile;
use super::host::Host;
use super::report::Item;
use super::{Client, PROGRAM, install, plugin, predecessors};
use crate::app::{App, Caller, variable};
use crate::config::{Settings, Shown};
use crate::handover::{Card, Id};
use crate::select::{Reach, Reason};
use crate::slot::Slot;
use crate::text;

/// How many of the log's last lines are shown.
const LOG_LINES: usize = 5;
/// A log that has been quiet for this many days is history.
const LOG_DAYS: u64 = 7;

/// Everything that `doctor` found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub version: &'static str,
    pub binary: String,
    /// Every waiting handover, as a new session in this project would find it.
    pub handovers: Vec<Waiting>,
    pub settings: Vec<Shown>,
    /// The clients, the store and the log.
    pub checks: Vec<Item>,
}

/// A waiting handover, and the rule that loads or holds it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Waiting {
    pub id: Id,
    pub slot: Slot,
    pub title: String,
    pub loads: bool,
    pub reason: &'static str,
    /// How to load one that is held.
    pub fix: Option<String>,
}

pub fn doctor(host: &Host, app: &App, caller: &Caller) -> Diagnosis {
    let mut checks = Vec::new();
    let claude = claude::Settings::read(host).inspect_err(|error| {
        checks.push(Item::problem(Client::ClaudeCode, format!("{error:#}"), "mend that file"));
    });
    if let Ok(settings) = &claude {
        checks.extend(claude_code(host, settings));
        checks.extend(predecessors::rivals(host));
    }
    checks.extend(Client::all().filter(|client| client.is_present(host)).flat_map(|client| other_client(client, host)));

    let settings = settings(app, claude.as_ref().ok());
    checks.extend(settings.problems.iter().map(|problem| Item::problem("settings", problem, "correct or remove it")));
    checks.extend(store(host, app));
    checks.extend(super::sync::checks(app, settings.sync));
    checks.extend(not_imported(app));
    checks.push(log(host));

    let handovers = waiting(app, caller).unwrap_or_else(|error| {
        checks.push(Item::note("handovers", format!("none was weighed: {error:#}")));
        Vec::new()
    });
    let binary = host.show(host.binary.as_ref());
    Diagnosis { version: env!("CARGO_PKG_VERSION"), binary, handovers, settings: settings.shown, checks }
}

fn waiting(app: &App, caller: &Caller) -> Result<Vec<Waiting>> {
    let cards = app.store.waiting()?.cards;
    if cards.is_empty() {
        return Ok(Vec::new());
    }
    let mut weighed = app.weigh(cards, caller, &caller.project.checkout()?, Reach::Any);
    weighed.sort_by_key(|(_, reason)| (!reason.loads(), *reason == Reason::OtherProject));
    let explain = |(Card { id, slot, title, .. }, reason): (Card, Reason)| {
        let fix = (!reason.loads()).then(|| format!("continue {slot}"));
        Waiting { id, slot, title, loads: reason.loads(), reason: reason.explain(), fix }
    };
    Ok(weighed.into_iter().map(explain).collect())
}

/// The settings as a hook in Claude Code sees them: only there do the plugin's options arrive as variables.
fn settings(app: &App, claude: Option<&claude::Settings>) -> Settings {
    let option = |name: &str| claude?.option(&name.strip_prefix("CLAUDE_PLUGIN_OPTION_")?.to_lowercase());
    match app.store.config() {
        Ok(file) => Settings::resolve(&|name| variable(name).or_else(|| option(name)), &file),
        Err(_) => app.settings.clone(),
    }
}

fn claude_code(host: &Host, settings: &claude::Settings) -> Vec<Item> {
    const CLIENT: Client = Client::ClaudeCode;
    let reinstall = |detail: &str| Item::problem(CLIENT, detail, "clear-resume install");
    let from_repository = settings.enabled(PROGRAM).find(|id| predecessors::is_from_our_repository(host, id));
    let mut items = vec![match (settings.is_enabled(), from_repository) {
        (Some(true), _) if settings.marketplace() != Some(&plugin::folder(host)) => {
            reinstall("the plugin was installed for another store")
        }
        (Some(true), _) if !plugin::plan(host).is_ok_and(|changes| changes.is_empty()) => {
            reinstall("the plugin runs another binary, or is from another release")
        }
        (Some(true), _) => Item::ok(CLIENT, format!("{PLUGIN_ID} runs this binary")),
        (_, Some(id)) => Item::ok(CLIENT, format!("{id} is from the repository, and looks for the binary on PATH")),
        (Some(false), _) => reinstall("the plugin is disabled"),
        (None, _) if claude::find(host).is_some() => reinstall("the plugin is not installed"),
        (None, _) => Item::note(CLIENT, "not found on PATH"),
    }];
    if settings.value["disableAllHooks"] == true {
        let fix = format!("remove disableAllHooks from {}", host.show(&settings.path));
        items.push(Item::problem(CLIENT, "hooks are switched off, so nothing loads by itself", fix));
    }
    items
}

fn other_client(client: Client, host: &Host) -> Vec<Item> {
    let files = client.files(host);
    if !files.iter().any(|file| install::mentions_us(file, host) && !matches!(file.command(host), Ok(None))) {
        return vec![Item::note(client, "found, and not set up").fix(install::command(client))];
    }
    let check = |file: &ConfigFile| -> Result<Item> {
        let path = host.show(&file.path);
        let broken = |detail: String| Item::problem(client, detail, install::command(client));
        Ok(match file.command(host)? {
            _ if file.plan_install(host)?.is_empty() => Item::ok(client, format!("{path} runs this binary")),
            Some(command) if command.contains(&host.binary) => broken(format!("{path} is out of date")),
            Some(command) => broken(format!("{path} runs another binary: {command}")),
            None => broken(format!("{path} lacks our entry")),
        })
    };
    let unreadable = |error| Item::problem(client, format!("{error:#}"), "mend that file");
    let checked = files.iter().map(|file| check(file).unwrap_or_else(unreadable));
    checked.chain(client.condition().map(|condition| Item::note(client, condition))).collect()
}

fn store(host: &Host, app: &App) -> Vec<Item> {
    let (folder, shown) = (app.store.home(), host.show(app.store.home()));
    let elsewhere = "make it a folder that you can read and write, or set CLEAR_RESUME_HOME";
    let (waiting, archive) = match app.store.waiting().and_then(|waiting| Ok((waiting, app.store.archive()?))) {
        Ok(listings) => listings,
        Err(error) => return vec![Item::problem("store", format!("{error:#}"), elsewhere)],
    };
    let counts = format!("{shown}: {} waiting, {} archived", waiting.cards.len(), archive.cards.len());
    let mut items = vec![Item::ok("store", counts)];
    let unreadable = waiting.problems.iter().chain(&archive.problems);
    items.extend(
        unreadable.map(|problem| Item::problem("store", problem, "mend that file, or move it out of the store")),
    );

    let local = app.store.local("");
    let nearest = local.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    if let Err(error) = tempfile::tempfile_in(nearest) {
        items.push(Item::problem(
            "store",
            format!("cannot write in {}: {}", host.show(nearest), error.kind()),
            elsewhere,
        ));
    }
    #[cfg(unix)]
    if let Some(ours) = local.parent()
        && ours.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0)
    {
        items.push(Item::problem("store", "other users can enter it", format!("chmod 700 {}", host.show(ours))));
    }
    items
}

fn not_imported(app: &App) -> Option<Item> {
    let count = app.import(true).ok()?.added.len();
    let detail = format!("an earlier tool has {} that this one lacks", text::count(count, "handover"));
    (count > 0).then(|| Item::note("import", detail).fix("clear-resume import"))
}

fn log(host: &Host) -> Item {
    let path = host.store.log().path();
    let quiet_for = path.metadata().and_then(|it| it.modified()).map(|time| time.elapsed().unwrap_or_default());
    let entries = fs::read_to_string(&path).unwrap_or_default();
    if entries.is_empty() || quiet_for.is_ok_and(|time| time.as_secs() > LOG_DAYS * 86_400) {
        return Item::ok("hook errors", format!("none in {LOG_DAYS} days"));
    }
    let lines: Vec<_> = entries.lines().collect();
    let detail = format!("{} in {}, ending:", text::count(lines.len(), "line"), host.show(&path));
    let latest = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
    Item::warning("hook errors", detail, "put right what they name, then delete the log").listing(latest)
}
