//! Checked handovers between coding-agent sessions.
//!
//! The supported interfaces are the command line, the MCP tools and the hook. This library is their shared core;
//! `docs/architecture.md` describes its layers.

// Values
mod activity;
mod config;
mod note;
mod refusal;
mod text;

// Rules on values
mod audit;
mod memory;
mod redact;

// Records
mod handover;
mod session;

// Words
mod render;

// Outside world
mod agents;
mod system;

// Use cases
mod app;

// Front ends
mod frontend;

pub use frontend::cli::main;

/// What the tests and the benchmark use besides the binary. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::activity::{Action, Activity};
    pub use crate::agents::transcript;
    pub use crate::audit::ClaimStatus;
    pub use crate::audit::runs::{RunClaim, Runs, Setting, Task, judge, statements};
    pub use crate::handover::slot::Slot;
    pub use crate::handover::{Handover, Id, Status, rescue};
    pub use crate::memory::chain::{Chain, Hop};
    pub use crate::memory::trail::Trail;
    pub use crate::note::Note;
    pub use crate::system::process;
    pub use crate::system::store::Store;
    pub use crate::text::units;
}

/// Makes a property test try the same cases in every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
