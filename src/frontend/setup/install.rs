//! `install` and `uninstall`. A client that fails is reported, and stops no other.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::config_file::{self, ConfigFile, Rewrite};
use super::host::Host;
use super::report::{Report, Row};
use super::{Client, PROGRAM, binary, claude, predecessors, self_test};
use crate::agents::config::Entry;
use crate::app::App;
use crate::config::Settings;

/// What the user asked for.
#[derive(Debug, Default)]
pub struct Request {
    /// Empty means Claude Code for an install, and every client for an uninstall.
    pub clients: Vec<Client>,
    /// `KEY=VALUE` options of the Claude Code plugin.
    pub options: Vec<String>,
    /// Report the changes without making them.
    pub dry_run: bool,
}

pub fn install(host: &Host, app: &App, request: &Request) -> Result<Report> {
    let is_plain = request.clients.is_empty();
    let wants_claude = is_plain || request.clients.contains(&Client::ClaudeCode);
    ensure!(wants_claude || request.options.is_empty(), "--config is for claude-code; other clients read config.toml");
    request.options.iter().try_for_each(|option| check_option(option))?;

    let mut items = Vec::new();
    if !request.dry_run && binary::keep(&host.store)? {
        let copy = host.show(host.binary.as_ref());
        items.push(Row::note("binary", format!("is in a cache, so clients will run a copy of it: {copy}")));
    }
    if is_plain && request.options.is_empty() && claude::find(host).is_none() {
        let detail = "not found on PATH, so no plugin was installed. Any other MCP client takes this config:";
        items.push(Row::note(Client::ClaudeCode, detail).listing(Entry::STANDARD.add("", host)?));
    } else if wants_claude {
        items.extend(or_problem(Client::ClaudeCode, claude::install(host, request)));
    }
    for client in Client::all().filter(|client| *client != Client::ClaudeCode && request.clients.contains(client)) {
        items.extend(or_problem(client, register(client, host, request)));
    }
    if wants_claude {
        let imported = app.import(request.dry_run).map(|it| predecessors::describe_import(&it, request.dry_run, host));
        items.extend(or_problem("import", imported));
        items.extend(predecessors::rivals(host));
    }
    if is_plain {
        items.extend(Client::all().filter(|client| client.is_present(host)).filter_map(|client| offer(client, host)));
    }
    if !request.dry_run {
        items.push(match self_test::run(host) {
            Ok(shown) => Row::ok("self-test", shown),
            Err(error) => Row::problem("self-test", format!("{error:#}"), "report this, with `clear-resume doctor`"),
        });
    }
    Ok(Report { items })
}

pub fn uninstall(host: &Host, request: &Request) -> Report {
    let mut items = Vec::new();
    for client in Client::all().filter(|client| request.clients.is_empty() || request.clients.contains(client)) {
        let done = match client {
            Client::ClaudeCode => claude::uninstall(host, request),
            _ => unregister(client, host, request),
        };
        let done = or_problem(client, done);
        if done.is_empty() && !request.clients.is_empty() {
            items.push(Row::ok(client, "was not installed"));
        }
        items.extend(done);
    }
    if items.is_empty() {
        items.push(Row::ok("clients", "none had it installed"));
    }
    items.push(Row::ok("store", format!("your handovers stay in {}", host.show(host.store.home()))));
    Report { items }
}

/// The command that installs into `client`.
pub(super) fn command(client: Client) -> String {
    format!("clear-resume install --client {client}")
}

/// Whether `file` names us at all. One that does not is none of our business, even if it does not parse.
pub(super) fn mentions_us(file: &ConfigFile, host: &Host) -> bool {
    let names_us = |text: String| text.contains(PROGRAM) || text.contains(&host.binary);
    config_file::read(&file.path).ok().flatten().is_some_and(names_us)
}

fn register(client: Client, host: &Host, request: &Request) -> Result<Vec<Row>> {
    let files = client.files(host);
    let plans = files.iter().map(|file| file.plan_install(host)).collect::<Result<Vec<_>>>()?;
    let mut items = carry_out(client, &files, &plans, host, request)?;
    if items.is_empty() {
        items.push(Row::ok(client, "already installed"));
    } else if !request.dry_run {
        items.push(Row::note(client, format!("restart it; {}", client.usage())));
        items.extend(client.profile().condition.map(|condition| Row::note(client, condition)));
    }
    Ok(items)
}

fn unregister(client: Client, host: &Host, request: &Request) -> Result<Vec<Row>> {
    let files: Vec<_> = client.files(host).into_iter().filter(|file| mentions_us(file, host)).collect();
    let plans = files.iter().map(|file| file.plan_uninstall(host)).collect::<Result<Vec<_>>>()?;
    carry_out(client, &files, &plans, host, request)
}

/// Applies each file's plan, or in a dry run shows it.
fn carry_out(
    client: Client,
    files: &[ConfigFile],
    plans: &[Vec<Rewrite>],
    host: &Host,
    request: &Request,
) -> Result<Vec<Row>> {
    if !request.dry_run {
        plans.iter().flatten().try_for_each(Rewrite::check)?;
    }
    let mut items = Vec::new();
    for (file, plan) in files.iter().zip(plans) {
        let Some(change) = plan.iter().find(|change| change.path == file.path) else { continue };
        let (verb, done) = match (&change.before, &change.after) {
            (None, _) => ("create", "created"),
            (_, None) => ("delete", "deleted"),
            _ => ("edit", "edited"),
        };
        let path = host.show(&file.path);
        if request.dry_run {
            items.push(Row::ok(client, format!("would {verb} {path}")).listing(change.diff()));
        } else {
            plan.iter().try_for_each(Rewrite::apply)?;
            remove_emptied_folders(&file.path, host);
            let backup = Some(config_file::backup_of(&file.path)).filter(|backup| backup.exists());
            let backup = backup.map(|backup| format!(" (backup: {})", host.show(&backup))).unwrap_or_default();
            items.push(Row::ok(client, format!("{done} {path}{backup}")));
        }
    }
    Ok(items)
}

/// A folder left behind would pass for the client itself. One that a variable names, such as the home folder, stays.
fn remove_emptied_folders(file: &Path, host: &Host) {
    let is_named =
        |folder: &Path| folder == host.home || host.variables.values().any(|value| folder == Path::new(value));
    let _ = file.ancestors().skip(1).take_while(|folder| !is_named(folder)).try_for_each(fs::remove_dir);
}

/// Names a client that is on this machine, unless it is set up for this binary.
fn offer(client: Client, host: &Host) -> Option<Row> {
    let files = client.files(host);
    let is_current = files.iter().all(|file| file.plan_install(host).is_ok_and(|plan| plan.is_empty()));
    let is_stale = files.iter().any(|file| mentions_us(file, host));
    let detail = if is_stale { "found, and not set up for this binary" } else { "found, and not set up" };
    (!is_current).then(|| Row::note(client, detail).fix(command(client)))
}

/// Claude Code checks an option's name and type, but takes any text for one such as `relay`.
fn check_option(option: &str) -> Result<()> {
    let (key, value) = option.split_once('=').with_context(|| format!("--config takes KEY=VALUE, not {option:?}"))?;
    let name = format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase());
    let settings = Settings::resolve(&|asked| (asked == name).then(|| value.to_owned()), "");
    ensure!(
        settings.problems.is_empty(),
        "{key} cannot be {value:?}. auto_nudge takes true or false; nudge_at, a number of tokens; relay, off, on, \
         unlimited or a number"
    );
    Ok(())
}

fn or_problem(subject: impl ToString, done: Result<Vec<Row>>) -> Vec<Row> {
    done.unwrap_or_else(|error| {
        vec![Row::problem(subject, format!("{error:#}"), "put that right, then run this again")]
    })
}
