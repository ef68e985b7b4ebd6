//! The command line: its arguments, its exit codes, and which front end each command goes to.

mod handovers;
mod idle;
pub mod json;
mod output;
mod pin;
mod relay;
mod setup;
mod stats;
pub mod sync;
mod tasks;
pub mod windows;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::app::caller::Project;
use crate::app::{App, Caller, Pace};
use crate::frontend::{auto, hook, mcp};
use crate::refusal::{Interface, explain};
use crate::system::log;
use crate::system::store::Store;
use crate::text;
use output::Printer;
use tasks::NameArgs;

const EXAMPLES: &str = "\
Examples:
  clear-resume install            Set up Claude Code
  clear-resume save HANDOFF.md    Check a note and store it
  clear-resume show A             Read handover A and leave it waiting
  clear-resume audit HANDOFF.md   Check any note; exit 1 if a claim is false
  clear-resume doctor             Find out why a handover did not load

Exit status: 0 on success, 1 when an audit fails, 3 when it is incomplete, 2 on an error.";

/// Checked handovers between coding-agent sessions
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// The project's folder [default: the working directory]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    project: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Check a note and store it as a handover
    #[command(after_help = "Example:\n  clear-resume save HANDOFF.md --title \"Tide units\"")]
    Save(handovers::SaveArgs),
    /// Show waiting handovers, this project's first
    #[command(after_help = "Example:\n  clear-resume list parser --all")]
    List(handovers::ListArgs),
    /// Print a handover, freshly checked, and archive it
    #[command(alias = "continue", after_help = "Example:\n  clear-resume load A --peek")]
    Load(handovers::LoadArgs),
    /// Print a handover, freshly checked, and change nothing
    Show(NameArgs),
    /// Tell a handover's whole task, step by step
    Log(NameArgs),
    /// Print a task as Markdown, for a pull request or a colleague
    #[command(after_help = "Example:\n  clear-resume export A | gh pr create --body-file -")]
    Export(NameArgs),
    /// Finish a task, so that nothing of it is carried further
    Done(NameArgs),
    /// Move a handover to the archive
    #[command(alias = "remove")]
    Drop(handovers::DropArgs),
    /// Make an archived handover wait again, and open its task
    Restore(NameArgs),
    /// Keep a handover from going stale
    Pin(NameArgs),
    /// Let a pinned handover age again
    Unpin(NameArgs),
    /// Check a note's claims against the project
    #[command(
        after_help = "Examples:\n  clear-resume audit HANDOFF.md\n  clear-resume audit --claim \"Everything is pushed\""
    )]
    Audit(handovers::AuditArgs),
    /// Build a handover from a session that ended without one
    Rescue(handovers::RescueArgs),
    /// Run a long task in headless Claude Code, over fresh windows
    #[command(after_help = auto::EXAMPLES)]
    Auto(Box<auto::Options>),
    #[command(subcommand, hide = true)]
    Relay(relay::RelayCommand),
    #[command(hide = true)]
    Idle,
    /// Show the open Claude Code windows, with their context and settings
    Status,
    /// Set the nudge, relay or idle mode of one open window
    #[command(after_help = "Example:\n  clear-resume window 4242 --nudge 120k --relay 3")]
    Window(windows::WindowArgs),
    /// Chart this project's context sizes and clears, or model a task
    #[command(after_help = "Example:\n  clear-resume stats --what-if --replies 300 --nudge-at 120000")]
    Stats(stats::StatsArgs),
    /// Set up Claude Code or other clients, and test that it works
    #[command(
        after_help = "Examples:\n  clear-resume install --config auto_nudge=true\n  clear-resume install --client codex --dry-run"
    )]
    Install(setup::InstallArgs),
    /// Remove clear-resume from clients; handovers stay
    Uninstall(setup::UninstallArgs),
    /// Show why each handover loads or not, and check the set-up
    Doctor,
    /// Copy in the handovers of claude-next and of the Node plugin
    Import(setup::ImportArgs),
    /// Share handovers between machines through a private git repository
    #[command(
        after_help = "Examples:\n  clear-resume sync init git@example.com:you/handovers.git\n  clear-resume sync"
    )]
    Sync(sync::SyncArgs),
    /// Run the MCP server on standard input and output
    Serve,
    /// Answer one hook event from standard input
    Hook {
        /// The client that runs the hook, as `install` names it [default: claude-code]
        #[arg(long)]
        client: Option<String>,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  clear-resume completions zsh > ~/.zfunc/_clear-resume")]
    Completions { shell: clap_complete::Shell },
}

/// What a command works with.
struct Shell {
    app: App,
    caller: Caller,
    output: Printer,
}

pub fn main() -> ExitCode {
    // A hook goes past the parser: it runs on every prompt, and a usage error's exit 2 would block the session.
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if let [command, rest @ ..] = arguments.as_slice()
        && command == "hook"
        && !rest.iter().any(|word| word == "--help" || word == "-h")
    {
        hook::run(rest);
        return ExitCode::SUCCESS;
    }
    let cli = Cli::parse();
    let output = Printer { json: cli.json };
    run(cli).unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {}", text::printable(&explain(&error, Interface::CommandLine)));
        if let Some(refusal) = error.downcast_ref().filter(|_| output.json) {
            let _ = output.show(json::ErrorOutput::of(refusal), String::new); // The exit status says it too.
        }
        ExitCode::from(2)
    })
}

fn run(Cli { project, json, command }: Cli) -> Result<ExitCode> {
    let shell = || -> Result<Shell> {
        log::to_terminal();
        let app = App::new(Store::locate()?, Pace::Request);
        let caller = app.terminal_caller(Project::resolve([project.as_deref()]));
        Ok(Shell { app, caller, output: Printer { json } })
    };
    match command {
        CliCommand::Save(arguments) => shell()?.save(arguments)?,
        CliCommand::List(arguments) => shell()?.list(arguments)?,
        CliCommand::Load(arguments) => shell()?.load(arguments)?,
        CliCommand::Show(arguments) => shell()?.show(arguments)?,
        CliCommand::Log(arguments) => shell()?.log(arguments)?,
        CliCommand::Export(arguments) => shell()?.export(arguments)?,
        CliCommand::Done(arguments) => shell()?.done(arguments)?,
        CliCommand::Drop(arguments) => shell()?.drop(arguments)?,
        CliCommand::Restore(arguments) => shell()?.restore(arguments)?,
        CliCommand::Pin(arguments) => shell()?.pin(arguments, true)?,
        CliCommand::Unpin(arguments) => shell()?.pin(arguments, false)?,
        CliCommand::Audit(arguments) => return shell()?.audit(arguments),
        CliCommand::Rescue(arguments) => shell()?.rescue(arguments)?,
        CliCommand::Auto(options) => return auto::main(shell()?.app, *options, project.as_deref(), json),
        CliCommand::Relay(report) => shell()?.relay(report)?,
        CliCommand::Idle => shell()?.idle()?,
        CliCommand::Status => shell()?.status()?,
        CliCommand::Window(arguments) => shell()?.window(arguments)?,
        CliCommand::Stats(arguments) => shell()?.stats(arguments)?,
        CliCommand::Install(arguments) => shell()?.install(arguments)?,
        CliCommand::Uninstall(arguments) => shell()?.uninstall(arguments)?,
        CliCommand::Doctor => shell()?.doctor()?,
        CliCommand::Import(arguments) => shell()?.import(arguments)?,
        CliCommand::Sync(arguments) => sync::run(arguments, project.as_deref(), shell)?,
        CliCommand::Serve => {
            let store = Store::locate()?;
            log::to_file(&store);
            mcp::serve(store, project)?;
        }
        CliCommand::Hook { client } => hook::run(&Vec::from_iter(client.map(|name| format!("--client={name}")))),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
