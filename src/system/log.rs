//! Where warnings go: to the terminal, or to the store's log when nobody is watching.
//!
//! Every hook sets this up and almost none logs, so it is a bare subscriber that costs nothing to start.

use std::fmt::Debug;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::system::store::Store;
use crate::text;

pub fn to_file(store: &Store) {
    let store = store.clone();
    // A log that cannot be written has nobody to tell.
    install(move |message| drop(store.log(message)));
}

pub fn to_terminal() {
    install(|message| eprintln!("warning: {}", text::printable(message)));
}

fn install(write: impl Fn(&str) + Send + Sync + 'static) {
    tracing::subscriber::set_global_default(Messages(write)).expect("a process has one log");
}

/// Passes on each event's message, and keeps no spans.
struct Messages<F>(F);

impl<F: Fn(&str) + 'static> Subscriber for Messages<F> {
    /// Only our own events: a library's may quote a request, secrets included.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn event(&self, event: &Event) {
        event.record(&mut |_: &Field, message: &dyn Debug| self.0(&format!("{message:?}")));
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
