//! The arguments of `auto`, and the command lines that follow from them.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::value_parser;

use super::policy::Limits;

pub const EXAMPLES: &str = "\
Examples:
  clear-resume auto \"Port the parser to Rust\" --done-check \"cargo test\" -- --allowedTools \"Bash(cargo *)\"
  clear-resume auto --resume B

Exit status: 0 done, 2 error, 3 no-progress, 4 budget-exhausted, 5 max-windows, 6 permission-denied, 7 stopped,
8 api-error, 9 client-crashed, 10 client-silent, 127 client-missing, 130 interrupted.";

#[derive(clap::Args, Debug)]
pub struct Options {
    /// What to do [default with --resume: the task of the run that left the handover]
    #[arg(required_unless_present_any = ["resume", "status", "stop"])]
    pub task: Option<String>,
    /// Start from this handover
    #[arg(long, value_name = "SLOT")]
    pub resume: Option<String>,
    /// A shell command that must succeed before the task counts as done
    #[arg(long, value_name = "CMD")]
    pub done_check: Option<String>,
    /// Rotate after this many replies of the model
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    max_turns_per_window: u32,
    /// Rotate once a window has cost this much
    #[arg(long, value_name = "USD", default_value_t = 2.0, value_parser = dollars)]
    window_budget_usd: f64,
    /// Rotate at this context size [default: the nudge_at setting]
    #[arg(long, value_name = "TOKENS", value_parser = value_parser!(u64).range(1..))]
    rotate_at: Option<u64>,
    /// End before all windows together have cost this much
    #[arg(long, value_name = "USD", default_value_t = 20.0, value_parser = dollars)]
    total_budget_usd: f64,
    /// End after this many windows
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    max_windows: u32,
    /// End when the client has printed nothing for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, value_parser = value_parser!(u64).range(1..))]
    pub silence_timeout: u64,
    /// Claude Code's permission mode. Your own allow and deny rules still apply
    #[arg(long, value_name = "MODE", default_value = "acceptEdits")]
    permission_mode: String,
    /// The folder to work in [default: the project's]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// The Claude Code program
    #[arg(long, value_name = "PATH", env = "CLAUDE_BIN", default_value = "claude")]
    pub claude_bin: PathBuf,
    /// Show the client's command line and the first prompt, and start nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Also log every line that the client prints
    #[arg(long)]
    pub debug: bool,
    /// Show the runs in progress, or else the latest
    #[arg(long, conflicts_with_all = ["task", "resume", "stop"])]
    pub status: bool,
    /// Ask every run in progress to save a handover and end
    #[arg(long, conflicts_with_all = ["task", "resume"])]
    pub stop: bool,
    /// Further arguments for Claude Code
    #[arg(last = true, value_name = "CLIENT ARGS")]
    client_args: Vec<String>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|usd: &f64| usd.is_finite() && *usd > 0.0).ok_or("expected an amount above zero")
}

impl Options {
    pub(super) fn limits(&self, nudge_at: u64) -> Limits {
        Limits {
            turns_per_window: self.max_turns_per_window,
            window_usd: self.window_budget_usd,
            total_usd: self.total_budget_usd,
            windows: self.max_windows,
            context_tokens: self.rotate_at.unwrap_or(nudge_at),
        }
    }

    /// One window's client.
    ///
    /// Its own cap is only a backstop, set well past `remaining_usd`: reaching it skips our pause between replies, so a
    /// subagent may send one more request.
    pub(super) fn client(&self, program: &Path, plugin: &Path, session: &str, remaining_usd: f64) -> Command {
        let mut client = Command::new(program);
        client.args(["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
        client.args(["--session-id", session, "--permission-mode", &self.permission_mode]);
        client.args(["--max-budget-usd", &format!("{:.4}", remaining_usd + self.total_budget_usd)]);
        client.arg("--plugin-dir").arg(plugin).args(&self.client_args);
        client
    }

    /// The command line in `words` again, starting from the handover `name` in place of its task.
    pub(super) fn resuming(&self, words: impl Iterator<Item = String>, name: &str) -> String {
        let mut words: Vec<_> = words.collect();
        let client_args = words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        let mut remove = |count, is_it: &dyn Fn(&str) -> bool| {
            if let Some(at) = words.iter().position(|word| is_it(word)) {
                words.drain(at..at + count);
            }
        };
        remove(1, &|word| word == "auto");
        remove(2, &|word| word == "--resume");
        remove(1, &|word| word.starts_with("--resume="));
        remove(1, &|word| Some(word) == self.task.as_deref());
        let rest = words.iter().chain(&client_args).map(String::as_str);
        shlex::try_join(["clear-resume", "auto", "--resume", name].into_iter().chain(rest)).unwrap_or_default()
    }
}
