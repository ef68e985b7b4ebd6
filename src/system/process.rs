//! Running another program with a deadline, cut off from our own standard streams.

use std::io::{self, Read};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// How long a child may take to end its own children before it is killed.
pub const GRACE: Duration = Duration::from_secs(5);

/// Runs `command` with no input and captures what it prints.
///
/// At `deadline` it is killed, with its children, and the error is [`io::ErrorKind::TimedOut`].
pub fn run(command: &mut Command, deadline: Instant) -> io::Result<Output> {
    Running::start(command.stderr(Stdio::piped()), deadline)?.finish()
}

/// A program that runs beside the caller's own work. It is killed if it is dropped unfinished.
pub struct Running {
    child: Child,
    /// What it prints, and its errors if those were piped.
    outputs: [Option<Receiver<Vec<u8>>>; 2],
    deadline: Instant,
    has_ended: bool,
}

impl Running {
    pub fn start(command: &mut Command, deadline: Instant) -> io::Result<Running> {
        if Instant::now() >= deadline {
            return Err(timed_out());
        }
        let mut child = own_group(command).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let outputs = [child.stdout.take().map(drain), child.stderr.take().map(drain)];
        Ok(Running { child, outputs, deadline, has_ended: false })
    }

    pub fn finish(mut self) -> io::Result<Output> {
        let left = || self.deadline.saturating_duration_since(Instant::now());
        let [stdout, stderr] = self.outputs.each_ref().map(|pipe| match pipe {
            Some(pipe) => pipe.recv_timeout(left()).map_err(|_| timed_out()),
            None => Ok(Vec::new()),
        });
        let (stdout, stderr, mut pause) = (stdout?, stderr?, Duration::from_micros(20));
        loop {
            match self.child.try_wait()? {
                Some(status) => {
                    self.has_ended = true;
                    return Ok(Output { status, stdout, stderr });
                }
                None if left().is_zero() => return Err(timed_out()),
                None => thread::sleep(pause),
            }
            pause = (pause * 2).min(Duration::from_millis(20));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended {
            kill(&mut self.child);
        }
    }
}

fn timed_out() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "no answer in time")
}

/// Makes `command` lead a process group, so that [`kill`] reaches its children and our Ctrl-C does not reach it.
pub fn own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x200); // CREATE_NEW_PROCESS_GROUP
    command
}

/// Kills and reaps a child that was started through [`own_group`].
pub fn kill(child: &mut Child) {
    // Each step fails only when the process is already gone.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

/// Starts `command` to outlive us, holding none of our streams. The receiver hears when it has ended.
pub fn detach(command: &mut Command) -> io::Result<Receiver<()>> {
    #[cfg(windows)]
    {
        keep_streams_to_ourselves();
        // CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
        std::os::windows::process::CommandExt::creation_flags(command, 0x0800_0200);
    }
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let _ = child.wait();
        let _ = sender.send(());
    });
    Ok(receiver)
}

/// A Windows child inherits every handle that allows it, whatever its own streams are.
#[cfg(windows)]
#[allow(unsafe_code)]
fn keep_streams_to_ourselves() {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: this clears HANDLE_FLAG_INHERIT, and only returns an error if the handle is not valid.
        unsafe { SetHandleInformation(handle, 1, 0) };
    }
}

/// Takes a detached child out of its parent's session, so that it has no terminal to prompt on or be hung up by.
pub fn leave_terminal() {
    #[cfg(unix)]
    let _ = rustix::process::setsid(); // It fails only for the leader of a group, which a detached child is not.
}

/// Makes what this process and its children create from now on private to the user.
pub fn keep_files_private() {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
}

fn drain(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if pipe.read_to_end(&mut bytes).is_ok() {
            let _ = sender.send(bytes);
        }
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn sh(script: &str, millis: u64) -> io::Result<Output> {
        run(Command::new("sh").args(["-c", script]), Instant::now() + Duration::from_millis(millis))
    }

    #[test]
    fn captures_output_and_status() {
        let output = sh("echo out; echo err >&2; exit 3", 30_000).unwrap();
        assert_eq!((&*output.stdout, &*output.stderr, output.status.code()), (&b"out\n"[..], &b"err\n"[..], Some(3)));
    }

    #[test]
    fn gives_up_at_the_deadline() {
        assert_eq!(sh("sleep 600", 50).unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
