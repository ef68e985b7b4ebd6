//! One headless Claude Code process: writes to it, and waits for its events without ever blocking for good.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::child::Tethered;
use super::ending::{Conclusion, Ending};
use super::journal::Journal;
use super::signals;
use super::wire::{self, StreamEvent};
use crate::text;

/// A longer line is read in pieces, which are no JSON and so are skipped.
const LONGEST_LINE: u64 = 32 << 20;
/// How long a client gets to finish writing its transcript and exit.
const EXIT_TIME: Duration = Duration::from_secs(5);

enum Printed {
    Out(String),
    Err(String),
}

pub struct ClientProcess {
    process: Tethered,
    input: Sender<Value>,
    output: Receiver<Printed>,
    silence_limit: Duration,
    last_complaint: String,
}

impl ClientProcess {
    pub fn start(mut command: Command, silence_limit: Duration) -> Result<Self, Conclusion> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Tethered::spawn(&mut command).map_err(|error| missing(command.get_program(), error))?;
        let (input, messages) = mpsc::channel();
        let (lines, output) = mpsc::sync_channel(2);
        let child = &mut process.child;
        if let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        {
            let errors = lines.clone();
            thread::spawn(move || messages.iter().try_for_each(|json| stdin.write_all(format!("{json}\n").as_bytes())));
            thread::spawn(move || read_lines(stdout).try_for_each(|line| lines.send(Printed::Out(line))));
            thread::spawn(move || read_lines(stderr).try_for_each(|line| errors.send(Printed::Err(line))));
        }
        let client = ClientProcess { process, input, output, silence_limit, last_complaint: String::new() };
        client.send(wire::subscribe());
        Ok(client)
    }

    pub fn send(&self, message: Value) {
        let _ = self.input.send(message); // If the client is gone, `next` says so.
    }

    /// The next event, unless the client dies or falls silent, or the user interrupts.
    pub fn next(&mut self, journal: &Journal) -> Result<StreamEvent, Conclusion> {
        let mut heard = Instant::now();
        loop {
            signals::check()?;
            match self.output.recv_timeout(signals::POLL) {
                Ok(Printed::Out(line)) => {
                    journal.debug(&line);
                    heard = Instant::now();
                    if let Some(event) = wire::decode(&line) {
                        return Ok(event);
                    }
                }
                Ok(Printed::Err(line)) if !line.trim().is_empty() => {
                    self.last_complaint = text::line(&line, 300);
                    journal.say(format_args!("client: {}", self.last_complaint));
                }
                Ok(Printed::Err(_)) => {}
                // A child of a dead client may keep the pipes open.
                Err(RecvTimeoutError::Timeout) if self.process.wait(Duration::ZERO).is_none() => {}
                Err(_) => return Err(self.crashed()),
            }
            if heard.elapsed() >= self.silence_limit {
                let seconds = self.silence_limit.as_secs();
                let detail = format!("the client printed nothing for {seconds} s (--silence-timeout)");
                return Err(Ending::ClientSilent.because(detail));
            }
        }
    }

    /// Lets an idle client exit by itself.
    pub fn close(self) {
        let ClientProcess { mut process, input, .. } = self;
        drop(input);
        process.wait(EXIT_TIME);
    }

    fn crashed(&mut self) -> Conclusion {
        let status = self.process.wait(EXIT_TIME).map_or("its output closed".into(), |status| status.to_string());
        Ending::ClientCrashed.because(format!("the client ended early ({status}). {}", self.last_complaint).trim_end())
    }
}

pub fn missing(program: &std::ffi::OsStr, error: impl std::fmt::Display) -> Conclusion {
    let program = program.display();
    Ending::ClientMissing.because(format!("cannot run {program}: {error}. Install Claude Code, or give --claude-bin"))
}

fn read_lines(pipe: impl io::Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    })
}
