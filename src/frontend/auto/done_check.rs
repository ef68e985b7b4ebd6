//! Runs the user's `--done-check` command.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Context;

use super::child::Tethered;
use super::ending::Conclusion;
use super::signals;

/// How much of a failing check's output the model is shown.
const TAIL_BYTES: u64 = 2000;

/// `None` if the check passes; else how it ended, and the end of its output.
pub fn objection(check: &str, folder: &Path) -> Result<Option<String>, Conclusion> {
    let (mut process, mut output) = start(check, folder).context("cannot run the done check")?;
    let status = loop {
        signals::check()?;
        if let Some(status) = process.wait(signals::POLL) {
            break status;
        }
    };
    if status.success() {
        return Ok(None);
    }
    let tail = tail(&mut output).context("cannot read the done check's output")?;
    Ok(Some(format!("{status}\n{}", String::from_utf8_lossy(&tail).trim_end())))
}

fn start(check: &str, folder: &Path) -> std::io::Result<(Tethered, std::fs::File)> {
    let output = tempfile::tempfile()?;
    let mut command = shell(check);
    command.current_dir(folder).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    Ok((Tethered::spawn(&mut command)?, output))
}

fn shell(script: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command.arg("/C"), script);
    #[cfg(not(windows))]
    command.args(["-c", script]);
    command
}

fn tail(file: &mut std::fs::File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
