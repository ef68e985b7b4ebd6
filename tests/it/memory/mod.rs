//! What the program takes from transcripts: the trail and the chain.

mod chain;
mod fuzz;
mod words;

use std::path::Path;

use clear_resume::internals::transcript;

use crate::support::transcript::Transcript;

/// A project that has since moved, so that no test needs a folder.
const ROOT: &str = "/projects/tide";

fn session() -> Transcript {
    Transcript::new(Path::new(ROOT))
}
