//! What a save read in each note, so that a load on this machine only has to check it again.

use std::path::PathBuf;

use anyhow::Result;

use super::Store;
use super::files::{self, Durability};
use crate::audit::check::Claims;
use crate::audit::snapshot::fingerprint;
use crate::handover::{Handover, Id};

pub(super) const READINGS: &str = "readings";

impl Store {
    /// `None` unless this release has read this very note.
    pub fn reading(&self, handover: &Handover) -> Option<Claims> {
        let (of, claims): (String, Claims) = files::read_state(&self.reading_path(&handover.card.id))?;
        (of == name(handover)).then_some(claims)
    }

    pub fn write_reading(&self, handover: &Handover, claims: &Claims) -> Result<()> {
        let bytes = serde_json::to_vec(&(name(handover), claims))?;
        self.write(&self.reading_path(&handover.card.id), &bytes, Durability::Expendable)
    }

    pub(super) fn reading_path(&self, id: &Id) -> PathBuf {
        self.local(READINGS).join(format!("{id}.json"))
    }
}

/// With the id, an erasure knows what a killed writer left of it.
fn name(Handover { card, body, .. }: &Handover) -> String {
    format!("{} {} {}", card.id, env!("CARGO_PKG_VERSION"), fingerprint(body.as_bytes()))
}
