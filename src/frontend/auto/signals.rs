//! Turns Ctrl-C and termination signals into an ending, so that the run can leave a handover first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

use super::ending::{Conclusion, Ending};

/// How often a wait must call [`check`].
pub const POLL: Duration = Duration::from_millis(100);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn catch() -> Result<()> {
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)).context("cannot catch Ctrl-C")
}

pub fn check() -> Result<(), Conclusion> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Ending::Interrupted.because("Ctrl-C, or a signal to end"));
    }
    Ok(())
}
