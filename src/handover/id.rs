//! The name that a handover keeps for good.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Ten lower-case letters and digits; safe as a file name and in a shell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Id(pub(super) String);

impl Id {
    pub fn random() -> Id {
        Id::from_bits(fastrand::u64(..))
    }

    /// The id that the low 50 bits spell.
    pub fn from_bits(bits: u64) -> Id {
        const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        Id((0..10).map(|place| char::from(DIGITS[(bits >> (5 * place)) as usize % 32])).collect())
    }
}

impl FromStr for Id {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let valid = name.len() == 10 && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        valid.then(|| Id(name.to_ascii_lowercase())).ok_or("an id is ten letters and digits")
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}
