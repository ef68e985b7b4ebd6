//! The commands that set the program up and look after it: `install`, `uninstall`, `import` and `doctor`.

use anyhow::{Result, bail};
use clap::Args;

use super::{Shell, json};
use crate::frontend::setup::{self, Client, Diagnosis, Host, Level, Report, Request, Row};
use crate::handover::Status;
use crate::{render, text};

#[derive(Args)]
pub struct InstallArgs {
    /// A client to set up; may be repeated [default: claude-code]
    #[arg(long = "client", value_name = "NAME", value_delimiter = ',')]
    clients: Vec<Client>,
    /// An option of the Claude Code plugin: auto_nudge, nudge_at or relay; may be repeated
    #[arg(long = "config", value_name = "KEY=VALUE")]
    options: Vec<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct UninstallArgs {
    /// A client to remove it from; may be repeated [default: all]
    #[arg(long = "client", value_name = "NAME", value_delimiter = ',')]
    clients: Vec<Client>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    /// Count what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Shell {
    pub fn install(&self, InstallArgs { clients, options, dry_run }: InstallArgs) -> Result<()> {
        self.conclude(&setup::install(&Host::current()?, &self.app, &Request { clients, options, dry_run })?)
    }

    pub fn uninstall(&self, UninstallArgs { clients, dry_run }: UninstallArgs) -> Result<()> {
        self.conclude(&setup::uninstall(&Host::current()?, &Request { clients, options: Vec::new(), dry_run }))
    }

    pub fn import(&self, ImportArgs { dry_run }: ImportArgs) -> Result<()> {
        let (host, imported) = (Host::current()?, self.app.import(dry_run)?);
        let mut items = setup::describe_import(&imported, dry_run, &host);
        if items.is_empty() {
            items.push(Row::ok("import", "found no handovers of claude-next or the Node plugin"));
        }
        items.extend(setup::rivals(&host));
        self.output.show(json::ImportOutput::of(&imported, self.app.now), || table(&items))
    }

    pub fn doctor(&self) -> Result<()> {
        let diagnosis = setup::doctor(&Host::current()?, &self.app, &self.caller);
        self.output.show(&diagnosis, || diagnosis_text(&diagnosis))
    }

    fn conclude(&self, report: &Report) -> Result<()> {
        self.output.show(report, || table(&report.items))?;
        match report.items.iter().find(|item| item.level == Level::Problem) {
            Some(item) => bail!("{}: {}", item.subject, item.detail),
            None => Ok(()),
        }
    }
}

fn table(items: &[Row]) -> String {
    let width = items.iter().map(|item| item.subject.len()).max().unwrap_or_default();
    let mut lines = Vec::new();
    for Row { level, subject, detail, fix, listing } in items {
        lines.push(format!("{level:<7} {subject:<width$}  {}", text::line(detail, 1000)));
        let below = listing.iter().flat_map(|listing| listing.lines().map(str::to_owned));
        let below = below.chain(fix.iter().map(|fix| format!("fix: {fix}")));
        lines.extend(below.map(|line| format!("{:7} {:width$}  {}", "", "", text::printable(&line))));
    }
    lines.join("\n")
}

fn diagnosis_text(Diagnosis { version, binary, project, branch, handovers, settings, checks }: &Diagnosis) -> String {
    let mut lines = vec![format!("clear-resume {version} at {}", text::printable(binary))];
    if let Some(project) = project {
        let branch = branch.as_ref().map(|branch| format!(", on {branch}")).unwrap_or_default();
        lines.push(format!("\nFor a new session in {}:", text::line(&format!("{project}{branch}"), 300)));
        lines.extend(handovers.is_empty().then(|| "  No handover is waiting.".into()));
    }
    for handover in handovers {
        let (outcome, aim) = match handover.status {
            Status::Waiting => (if handover.loads { "loads" } else { "held" }, "to load it"),
            _ => ("gone", "to bring it back"),
        };
        let (title, reason) = (render::quoted(&handover.title, 60), text::line(&handover.reason, 300));
        lines.push(format!("  {outcome:<5} {:<2} {title}: {reason}", handover.slot));
        lines.extend(handover.fix.iter().map(|fix| format!("{:10} {aim}: {fix}", "")));
    }
    lines.push("\nSettings:".into());
    lines.extend(settings.iter().map(|it| format!("  {:<18} {:<10} {}", it.name, it.value, it.source)));
    lines.push(format!("\n{}", table(checks)));
    lines.join("\n")
}
