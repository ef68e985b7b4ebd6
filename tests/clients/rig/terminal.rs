//! Drives a terminal program in a private tmux server.

use std::ffi::OsStr;
use std::process::Command;

use super::wait_for;
use crate::support::run;

/// Dropping it closes the terminal.
pub struct Terminal {
    socket_folder: tempfile::TempDir,
}

impl Terminal {
    /// Starts `program` with its own arguments, folder and variables, and no others.
    pub fn start(program: &Command) -> Self {
        let terminal = Terminal { socket_folder: tempfile::tempdir().unwrap() };
        let variables = program.get_envs().filter_map(|(name, value)| Some([name, value?].join(OsStr::new("="))));
        // In a wider one, Claude Code opens a side panel whose lines run into the conversation's.
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "100", "-c"]);
        tmux.arg(program.get_current_dir().unwrap()).args(["env", "-i"]).args(variables);
        run(tmux.arg(program.get_program()).args(program.get_args()), "").ok();
        terminal
    }

    /// The screen and what has scrolled off it, without blank lines.
    pub fn screen(&self) -> String {
        let text = run(&mut self.tmux(&["capture-pane", "-p", "-S", "-500"]), "").ok();
        text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// Waits until `text` is on the screen, wrapped or not, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let unwrapped = |screen: &str| screen.split_whitespace().collect::<Vec<_>>().join(" ");
        wait_for(
            || Some(self.screen()).filter(|screen| unwrapped(screen).contains(text)),
            || format!("{text:?} on this screen:\n{}", self.screen()),
        )
    }

    /// Presses a key, by its tmux name.
    pub fn press(&self, key: &str) {
        run(&mut self.tmux(&["send-keys", key]), "").ok();
    }

    /// Types one short line and submits it.
    #[track_caller]
    pub fn send(&self, line: &str) {
        self.write(line);
        self.press("Enter");
    }

    /// The same until `answer` is on the screen, for a program that takes an early Enter as part of a paste.
    #[track_caller]
    pub fn send_until(&self, line: &str, answer: &str) {
        self.write(line);
        let is_answered = || {
            self.press("Enter");
            std::thread::sleep(std::time::Duration::from_millis(500));
            self.screen().contains(answer).then_some(())
        };
        wait_for(is_answered, || format!("{answer:?} on this screen:\n{}", self.screen()));
    }

    /// Types one short line and waits for its echo, since an Enter that arrives with it is taken as part of a paste.
    #[track_caller]
    pub fn write(&self, line: &str) {
        let before = self.screen().matches(line).count();
        run(&mut self.tmux(&["send-keys", "-l", "--", line]), "").ok();
        wait_for(
            || (self.screen().matches(line).count() > before).then_some(()),
            || format!("the echo of {line:?} on this screen:\n{}", self.screen()),
        );
    }

    fn tmux(&self, args: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.socket_folder.path().join("socket")).args(args);
        tmux
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        run(&mut self.tmux(&["kill-server"]), "");
    }
}
