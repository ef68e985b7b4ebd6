//! Where warnings go: to the terminal, or to the store's log when nobody is watching.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::store::Store;

/// Only our own events: a library's may quote a request, secrets included.
fn ours() -> Targets {
    Targets::new().with_target("clear_resume", Level::WARN)
}

pub fn to_file(store: &Store) {
    let store = store.clone();
    let layer = fmt::layer().with_writer(move || store.log()).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(ours()).with(layer).init();
}

pub fn to_terminal() {
    let layer = fmt::layer().with_writer(io::stderr).with_target(false).without_time();
    tracing_subscriber::registry().with(ours()).with(layer).init();
}
