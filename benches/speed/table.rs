//! Timing work beside its yardstick, and printing the result as a Markdown row.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::run;

/// What a row is held to.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// At least this many times faster than the yardstick.
    Faster(f64),
    /// At most this many times the yardstick's time.
    Within(f64),
}

pub struct Table {
    /// Only rows whose name holds this are run.
    pub filter: String,
    pub misses: usize,
}

/// How long `command` takes from its start to its end. It must succeed.
pub fn time(command: &mut Command, input: &str) -> Duration {
    // For a command with a folder of its own this static program would fork, which `node -e 0` is spared.
    let mut spawned = Command::new(command.get_program());
    spawned.args(command.get_args()).env_clear().envs(command.get_envs().filter_map(|(name, it)| Some((name, it?))));
    std::env::set_current_dir(command.get_current_dir().unwrap_or(&std::env::temp_dir())).unwrap();
    let start = Instant::now();
    let ran = run(&mut spawned, input);
    let elapsed = start.elapsed();
    std::env::set_current_dir(std::env::temp_dir()).unwrap();
    ran.ok();
    elapsed
}

impl Table {
    pub fn heading(&self, title: &str, yardstick: &str) {
        println!("\n### {title}\n\n| Work | ms | `{yardstick}`, ms | Ratio | Target |\n|---|--:|--:|---|---|");
    }

    /// Takes turns between `work` and `yardstick`, so that both meet the same noise, and compares their medians.
    pub fn row(&mut self, name: &str, target: Target, yardstick: &mut Command, mut work: impl FnMut() -> Duration) {
        if !name.contains(&self.filter) {
            return;
        }
        // Otherwise a save would wait for the disk to take the inputs that were just made.
        #[cfg(unix)]
        rustix::fs::sync();
        let (mut ours, mut theirs, start) = (Vec::new(), Vec::new(), Instant::now());
        while theirs.len() < 5 || (theirs.len() < 30 && start.elapsed() < Duration::from_secs(3)) {
            theirs.push(time(yardstick, ""));
            ours.extend([work(), work(), work()]);
        }
        let [ours, theirs] = [ours, theirs].map(|mut times| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        });
        let ratio = match target {
            Target::Faster(_) | Target::None if ours < theirs => format!("{:.1}× faster", theirs / ours),
            _ => format!("{:.2}× its time", ours / theirs),
        };
        let verdict = match target {
            Target::None => String::new(),
            Target::Faster(times) => format!("{times}× faster: {}", self.judge(ours * times <= theirs)),
            Target::Within(times) => format!("{times}× its time: {}", self.judge(ours <= theirs * times)),
        };
        println!("| {name} | {ours:.2} | {theirs:.1} | {ratio} | {verdict} |");
    }

    /// The most memory that a live process has held. Linux only.
    pub fn memory(&mut self, name: &str, pid: u32, most_megabytes: f64) {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
        if let Some(megabytes) = peak.map(|kilobytes: f64| kilobytes / 1000.0).filter(|_| name.contains(&self.filter)) {
            println!(
                "| {name} | | | {megabytes:.1} MB | {most_megabytes} MB: {} |",
                self.judge(megabytes <= most_megabytes)
            );
        }
    }

    fn judge(&mut self, is_met: bool) -> &'static str {
        self.misses += usize::from(!is_met);
        if is_met { "met" } else { "**missed**" }
    }
}
