//! The state of a checkout at a save, kept so that a load can tell what moved.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

/// The state of the checkout at a save. The default knows nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Snapshot {
    /// The full id of HEAD.
    pub head: Option<String>,
    /// `None` when detached or outside git.
    pub branch: Option<String>,
    /// A fingerprint of each file that the note names, by its path from the root.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// A fingerprint of the subject of HEAD and of each commit that the note names, to know it after a rewrite.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub commits: BTreeMap<String, String>,
    /// The file in which a search of the project found each symbol.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub symbols: BTreeMap<String, String>,
    /// The manifests, and the other files that evidence came from. A load looks no further.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub sources: BTreeSet<String>,
    /// Whether a save audited the note, even if it found no claim.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_audited: bool,
}

/// A short, stable digest that is the same for either kind of line end. It detects change, not tampering.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", text::stable_hash(bytes.iter().copied().filter(|&byte| byte != b'\r')))
}
