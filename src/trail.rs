//! The files that a session last edited and the commands that it last ran.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::Activity;

/// About 200 tokens, redacted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trail {}

impl Trail {
    pub fn of(_activity: &Activity, _root: &Path) -> Trail {
        Trail {}
    }

    /// Markdown lines with no heading; empty when there is no trail.
    pub fn render(&self) -> String {
        String::new()
    }
}
