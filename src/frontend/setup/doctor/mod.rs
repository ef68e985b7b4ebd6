//! `doctor`: why a handover did or did not load, and what is wrong with the set-up. It changes nothing.

mod handovers;
mod idle;

use std::fs;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::claude::{self, PLUGIN_ID};
use super::config_file::{self, ConfigFile};
use super::host::Host;
use super::report::Row;
use super::{Client, PROGRAM, STORE_VARIABLE, install, plugin, predecessors};
use crate::app::{App, Caller, variable};
use crate::config::{Settings, Shown};
use crate::refusal::{Interface, explain};
use crate::system::git::Checkout;
use crate::text;
use handovers::Fate;

/// How many of the log's last lines are shown.
const LOG_LINES: usize = 5;
/// A log that has been quiet for this many days is history.
const LOG_DAYS: u64 = 7;

/// Everything that `doctor` found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub version: &'static str,
    pub binary: String,
    /// The launch folder that the handovers were weighed for; absent if there is none.
    pub project: Option<String>,
    pub branch: Option<String>,
    /// Every waiting handover and the project's latest archived ones, as a new session there would find them.
    pub handovers: Vec<Fate>,
    pub settings: Vec<Shown>,
    /// The clients, the store and the log.
    pub checks: Vec<Row>,
}

pub fn doctor(host: &Host, app: &App, caller: &Caller) -> Diagnosis {
    let mut checks = Vec::new();
    let checkout = caller.project.checkout().inspect_err(|error| {
        checks.push(Row::note("project", explain(error, Interface::CommandLine)));
    });
    let checkout = checkout.ok();
    let layers = claude_layers(host, checkout.as_ref(), &mut checks);
    checks.extend(layers.iter().filter(|settings| settings.is_users(host)).map(|settings| plugin(host, settings)));
    checks.extend(layers.iter().flat_map(|settings| overrides(host, settings)));
    checks.extend(predecessors::rivals(host));
    checks.extend(Client::all().filter(|client| client.is_present(host)).flat_map(|client| other_client(client, host)));

    let app = &App { settings: settings(app, &layers), ..app.clone() };
    checks.extend(app.settings.problems.iter().map(|it| Row::problem("settings", it, "correct or remove it")));
    checks.extend(store(host, app));
    checks.extend(super::sync::checks(app, app.settings.sync));
    checks.extend(idle::checks(app));
    checks.extend(not_imported(app));

    // A store that cannot be read has been reported just above.
    let fates = checkout.as_ref().and_then(|checkout| handovers::fates(host, app, caller, checkout).ok());
    let handovers = fates.unwrap_or_default();
    checks.extend(checkout.as_ref().filter(|_| handovers.iter().any(|it| it.loads)).and_then(|it| unvisited(app, it)));
    checks.push(log(host));
    Diagnosis {
        version: env!("CARGO_PKG_VERSION"),
        binary: host.show(host.binary.as_ref()),
        project: checkout.as_ref().map(|checkout| host.show(&checkout.folder)),
        branch: checkout.and_then(|checkout| checkout.branch()),
        handovers,
        settings: app.settings.shown.iter().cloned().map(|setting| super::sync::in_effect(app, setting)).collect(),
        checks,
    }
}

/// Claude Code's settings for a session in `checkout`, strongest first. A file that does not parse goes to `checks`.
fn claude_layers(host: &Host, checkout: Option<&Checkout>, checks: &mut Vec<Row>) -> Vec<claude::ClaudeSettings> {
    let names = [".claude/settings.local.json", ".claude/settings.json"];
    let projects = checkout.into_iter().flat_map(|checkout| names.map(|name| checkout.folder.join(name)));
    let mut paths: Vec<_> = projects.chain([claude::ClaudeSettings::users_path(host)]).collect();
    paths.dedup();
    let mut report = |error| checks.push(Row::problem(Client::ClaudeCode, format!("{error:#}"), "mend that file"));
    paths.into_iter().filter_map(|path| claude::ClaudeSettings::at(path, host).map_err(&mut report).ok()).collect()
}

/// The settings as a hook in Claude Code sees them, with the variables and plugin options that it is given there.
fn settings(app: &App, layers: &[claude::ClaudeSettings]) -> Settings {
    let given = |name: &str| match name.strip_prefix("CLAUDE_PLUGIN_OPTION_") {
        Some(key) => layers.iter().find_map(|settings| settings.option(PROGRAM, &key.to_lowercase())),
        None => layers.iter().find_map(|settings| settings.variable(name)),
    };
    match app.store.config() {
        Ok(file) => Settings::resolve(&|name| given(name).or_else(|| variable(name)), &file),
        Err(_) => app.settings.clone(),
    }
}

/// A handover that should load, and no trace of a hook: the client has not picked up the install.
fn unvisited(app: &App, checkout: &Checkout) -> Option<Row> {
    let is_here = |folder: &Path| dunce::canonicalize(folder).is_ok_and(|folder| folder.starts_with(&checkout.root));
    let is_visited = app.store.sessions().ok()?.iter().any(|session| is_here(&session.folder));
    let fix = "restart your client there; in one that has no hooks, ask for the handover";
    (!is_visited).then(|| Row::note("hooks", "none has run in this checkout lately").fix(fix))
}

fn plugin(host: &Host, settings: &claude::ClaudeSettings) -> Row {
    const CLIENT: Client = Client::ClaudeCode;
    let reinstall = |detail: &str| Row::problem(CLIENT, detail, "clear-resume install");
    let from_repository = settings.enabled(PROGRAM).find(|id| predecessors::is_from_our_repository(host, id));
    match (settings.is_enabled(), from_repository) {
        (Some(true), _) if settings.marketplace() != Some(&plugin::folder(host)) => {
            reinstall("the plugin was installed for another store")
        }
        (Some(true), _) if !plugin::plan(host).is_ok_and(|changes| changes.is_empty()) => {
            reinstall("the plugin runs another binary, is from another release, or has lost files")
        }
        (Some(true), _) => Row::ok(CLIENT, format!("{PLUGIN_ID} runs this binary")),
        (_, Some(id)) => Row::ok(CLIENT, format!("{id} is from the repository, and looks for the binary on PATH")),
        (Some(false), _) => reinstall("the plugin is disabled"),
        (None, _) if claude::find(host).is_some() => reinstall("the plugin is not installed"),
        (None, _) => Row::note(CLIENT, "not found on PATH"),
    }
}

/// What one of Claude Code's settings files does to keep handovers from loading.
fn overrides(host: &Host, settings: &claude::ClaudeSettings) -> Vec<Row> {
    let remove = |key: &str| format!("remove {key} from {}", host.show(&settings.path));
    let mut items = Vec::new();
    if settings.value["disableAllHooks"] == true {
        let detail = "hooks are switched off, so nothing loads by itself";
        items.push(Row::problem(Client::ClaudeCode, detail, remove("disableAllHooks")));
    }
    if settings.is_enabled() == Some(false) && !settings.is_users(host) {
        items.push(Row::problem(Client::ClaudeCode, "the plugin is disabled in this project", remove(PLUGIN_ID)));
    }
    if let Some(store) = settings.variable(STORE_VARIABLE).filter(|store| Path::new(store) != host.store.home()) {
        let detail = format!("its sessions use another store, {store}");
        items.push(Row::warning(Client::ClaudeCode, detail, remove(STORE_VARIABLE) + ", or set it in this shell too"));
    }
    items
}

fn other_client(client: Client, host: &Host) -> Vec<Row> {
    let files = client.files(host);
    if !files.iter().any(|file| install::mentions_us(file, host) && !matches!(file.command(host), Ok(None))) {
        return vec![Row::note(client, "found, and not set up").fix(install::command(client))];
    }
    let check = |file: &ConfigFile| -> Result<Row> {
        let path = host.show(&file.path);
        let broken = |detail: String| Row::problem(client, detail, install::command(client));
        let text = config_file::read(&file.path)?.unwrap_or_default();
        Ok(match file.command(host)? {
            Some(_) if host.moved_store().is_none() && text.contains(STORE_VARIABLE) => {
                let fix = format!("remove {STORE_VARIABLE} from that file, or set it in this shell too");
                Row::warning(client, format!("{path} names a store of its own"), fix)
            }
            _ if file.plan_install(host)?.is_empty() => Row::ok(client, format!("{path} runs this binary")),
            Some(command) if command.contains(&host.binary) => {
                broken(format!("{path} is out of date, or is for another store"))
            }
            Some(command) => broken(format!("{path} runs another binary: {command}")),
            None => broken(format!("{path} lacks our entry")),
        })
    };
    let unreadable = |error| Row::problem(client, format!("{error:#}"), "mend that file");
    let checked = files.iter().map(|file| check(file).unwrap_or_else(unreadable));
    checked.chain(client.profile().condition.map(|condition| Row::note(client, condition))).collect()
}

fn store(host: &Host, app: &App) -> Vec<Row> {
    let (folder, shown) = (app.store.home(), host.show(app.store.home()));
    let elsewhere = "make it a folder that you can read and write, or set CLEAR_RESUME_HOME";
    let (waiting, archive) =
        match app.store.check_index().and_then(|()| Ok((app.store.waiting()?, app.store.catalog()?))) {
            Ok(listings) => listings,
            Err(error) => return vec![Row::problem("store", format!("{error:#}"), elsewhere)],
        };
    let counts = format!("{shown}: {} waiting, {} archived", waiting.cards.len(), archive.archived().count());
    let mut items = vec![Row::ok("store", counts)];
    let unreadable = waiting.problems.iter().chain(&archive.problems);
    items.extend(
        unreadable.map(|problem| Row::problem("store", problem, "mend that file, or move it out of the store")),
    );

    let local = app.store.local("");
    let nearest = local.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    if let Err(error) = tempfile::tempfile_in(nearest) {
        items.push(Row::problem(
            "store",
            format!("cannot write in {}: {}", host.show(nearest), error.kind()),
            elsewhere,
        ));
    }
    #[cfg(unix)]
    if let Some(ours) = local.parent()
        && ours.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0)
    {
        items.push(Row::problem("store", "other users can enter it", format!("chmod 700 {}", host.show(ours))));
    }
    items
}

fn not_imported(app: &App) -> Option<Row> {
    let count = app.import(true).ok()?.added.len();
    let detail = format!("an earlier tool has {} that this one lacks", text::count(count, "handover"));
    (count > 0).then(|| Row::note("import", detail).fix("clear-resume import"))
}

fn log(host: &Host) -> Row {
    let path = host.store.log_path();
    let quiet_for = path.metadata().and_then(|it| it.modified()).map(|time| time.elapsed().unwrap_or_default());
    let entries = fs::read_to_string(&path).unwrap_or_default();
    if entries.is_empty() || quiet_for.is_ok_and(|time| time.as_secs() > LOG_DAYS * 86_400) {
        return Row::ok("hook errors", format!("none in {LOG_DAYS} days"));
    }
    let lines: Vec<_> = entries.lines().collect();
    let detail = format!("{} in {}, ending:", text::count(lines.len(), "line"), host.show(&path));
    let latest = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
    Row::warning("hook errors", detail, "put right what they name, then delete the log").listing(latest)
}
