//! Reading one record's file.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::files;
use crate::handover::{Card, FORMAT, Handover, Id, format_of};

/// Enough for nearly any card.
const HEAD_BYTES: usize = 2048;

/// Those of a folder's files that claim to be records.
pub fn paths(mut all: Vec<PathBuf>) -> Vec<PathBuf> {
    all.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    all
}

pub fn id_of(path: &Path) -> Option<Id> {
    let name = path.file_stem()?.to_str()?;
    name.parse().ok().filter(|_| !name.contains(char::is_uppercase))
}

pub fn whole(path: &Path) -> Result<Option<Handover>> {
    decode(path, |handover: &Handover| (handover.format, &handover.card))
}

/// The card, if the rest of the file is sound too.
pub fn card(path: &Path) -> Result<Option<Card>> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
        card: Card,
    }
    Ok(decode(path, |head: &Head| (head.format, &head.card))?.map(|head| head.card))
}

/// The card of a record that is known to be sound, from its first bytes. `None` if it is not all there.
pub fn leading_card(mut file: impl Read) -> Option<Card> {
    let mut head = [0; HEAD_BYTES];
    let length = file.read(&mut head).ok()?;
    let rest = head[..length].strip_prefix(b"{\"format\":")?;
    let rest = rest[rest.iter().position(|byte| !byte.is_ascii_digit())?..].strip_prefix(b",\"card\":")?;
    let text = str::from_utf8(rest).or_else(|cut| str::from_utf8(&rest[..cut.valid_up_to()])).ok()?;
    Card::deserialize(&mut serde_json::Deserializer::from_str(text)).ok()
}

/// Reads a record, or as much of it as `T` holds.
fn decode<T: DeserializeOwned>(path: &Path, head: fn(&T) -> (u32, &Card)) -> Result<Option<T>> {
    let Some(bytes) = files::read(path)? else { return Ok(None) };
    let record = serde_json::from_slice(&bytes);
    let format = match &record {
        Ok(record) => head(record).0,
        Err(_) => format_of(&bytes).unwrap_or(FORMAT),
    };
    if format > FORMAT {
        bail!("{} has format {format}, from a newer release; upgrade clear-resume to read it", path.display());
    }
    let record = record.with_context(|| format!("{} is damaged", path.display()))?;
    let id = head(&record).1.id.to_string();
    ensure!(path.file_stem().is_some_and(|stem| *stem == *id), "{} is a stray copy of {id}.json", path.display());
    Ok(Some(record))
}
