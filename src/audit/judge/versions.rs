//! Claims that the project has a version of a package, a language or a server.

use super::packages::{declared, dependency, shown};
use super::{Ruling, pins, rivalry};
use crate::audit::claim::Stance;
use crate::audit::evidence::{Answer, Evidence, Files};
use crate::audit::manifest::{self, Manifest};
use crate::audit::paths;
use crate::text::among;

/// Servers and platforms whose client library has the same name and a version of its own.
const SERVERS: &str = "redis mysql postgres postgresql mongodb sqlite elasticsearch docker kubernetes openai anthropic stripe \
    neo4j python node go php ruby sdk";

pub fn version(name: &str, version: &str, is_vague: bool, stance: Stance, evidence: &Evidence) -> Answer<Ruling> {
    let (files, said) = (evidence.files, numbers(version));
    let declared = declared(name, files);
    if let Some(exact) = declared.iter().find(|(.., required)| numbers(required).starts_with(&said)) {
        let other =
            declared.iter().find(|(.., required)| numbers(required).first().is_some_and(|it| said.first() != Some(it)));
        return Ok(match other {
            _ if said.is_empty() => Ruling::NoClaim,
            Some(other) => Ruling::Alike(format!("{}, but {}", shown(exact), shown(other))),
            None => Ruling::Holds(shown(exact)),
        });
    }
    let is_it = |it: &&Manifest| it.name == name && said.len() > 2 && !numbers(&it.version).is_empty();
    if let Some(own) = files.manifests().iter().find(is_it).filter(|_| declared.is_empty()) {
        let ruling = Ruling::mild(numbers(&own.version) == said, format!("{} has {}", own.path, own.version));
        return Ok(if stance < Stance::Implied { Ruling::NoClaim } else { ruling });
    }
    // A plan may name a later version, but hardly an earlier one.
    let is_planned = |required: &str| stance <= Stance::Presumed && said > numbers(required) && !version.ends_with('+');
    let is_quoted = !version.starts_with(char::is_numeric);
    let Some(first) = declared.first().filter(|_| is_quoted || !among(SERVERS, &manifest::call_name(name))) else {
        let mut pins = pins::pinned(name, files);
        pins.retain(|(path, _)| !declared.iter().any(|(manifest, ..)| manifest.path == *path));
        // "3.9+" is held against the least version, where one is given.
        if version.ends_with('+') && pins.iter().any(|(_, pin)| pin.starts_with(">=")) {
            pins.retain(|(_, pin)| pin.starts_with(">="));
        }
        let agrees = |(_, pin): &(_, String)| {
            let is_later = version.ends_with('+') && !pin.starts_with(">=") && numbers(pin) > said;
            numbers(pin).starts_with(&said) || allows(pin, &said) || is_later || is_planned(pin)
        };
        // "NeoForge 1.21.1" gives the version of the game that it is for.
        let is_anothers = |path: &str| said.len() > 2 && files.text(path).is_ok_and(|text| text.contains(version));
        return Ok(match pins.first() {
            Some((path, pin)) if !pins.iter().any(agrees) && !is_anothers(path) => {
                Ruling::Doubtful(format!("{path} has {name} {pin}"))
            }
            None if declared.is_empty()
                && let Some(other) = of_version(name, &said, files) =>
            {
                Ruling::Doubtful(format!("not declared; {}", shown(&other)))
            }
            None if declared.is_empty() && (!is_vague || rivalry::rival(name, files).is_some()) => {
                dependency(name, true, true, evidence)?
            }
            _ => Ruling::NoClaim,
        });
    };
    let is_allowed =
        declared.iter().any(|(.., required)| allows(required, &said) && (!is_quoted || numbers(required).is_empty()));
    let is_same_major = declared.iter().any(|(.., required)| numbers(required).first() == said.first());
    let locked = locked(first.1, files);
    Ok(match (locked.iter().find(|(_, held)| held.starts_with(&said)), locked.first()) {
        (Some((lock, _)), _) if is_allowed => Ruling::Holds(format!("{lock} has {} {version}", first.1)),
        _ if is_planned(first.2) => Ruling::NoClaim,
        (None, Some((lock, held)))
            if is_allowed
                && !locked.iter().any(|it| it.1.starts_with(&said[..said.len().min(2)]))
                && said.get(1) != Some(&0) =>
        {
            let held: Vec<_> = held.iter().map(u64::to_string).collect();
            Ruling::Doubtful(format!("{lock} has {} {}", first.1, held.join(".")))
        }
        _ if is_allowed => Ruling::Unseen(shown(first)),
        (None, _) if !is_same_major => Ruling::Fails(shown(first)),
        _ => Ruling::Doubtful(shown(first)),
    })
}

/// The package that was probably meant by a name in a package's shape, as it has that very version.
fn of_version<'a>(name: &str, said: &[u64], files: &'a dyn Files) -> Option<(&'a Manifest, &'a str, &'a str)> {
    let is_telling = said.len() == 3 && said[1..] != [0, 0] && name.contains(['-', '.']) && !name.contains(' ');
    let all = files
        .manifests()
        .iter()
        .flat_map(|it| it.packages.iter().map(move |(name, version)| (it, &**name, &**version)));
    let is_named = |(it, ..): &(&Manifest, _, _)| files.text(&it.path).is_ok_and(|text| text.contains(name));
    all.filter(|_| is_telling).find(|(.., version)| numbers(version) == said).filter(|it| !is_named(it))
}

/// Whether a requirement leaves room for a version.
fn allows(required: &str, said: &[u64]) -> bool {
    let least = numbers(required);
    least.is_empty()
        || said.starts_with(&least)
        || *said > *least && (required.starts_with('>') || least[0] == said[0] && required.starts_with(['^', '~']))
}

/// The leading numbers of `^7.2.x`.
fn numbers(version: &str) -> Vec<u64> {
    let version = version.trim_start_matches(|c: char| "^~<>=v ".contains(c));
    version
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or_default()
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect()
}

/// The versions that lock files give a package: each follows the name, in every format.
fn locked<'a>(package: &str, files: &'a dyn Files) -> Vec<(&'a str, Vec<u64>)> {
    let mut found = Vec::new();
    for path in files.listing().iter().filter(|path| paths::is_lock(path)).take(8) {
        let text = files.text(path).unwrap_or_default();
        for at in memchr::memmem::find_iter(text.as_bytes(), package).take(2000) {
            let after = &text[at + package.len()..text.floor_char_boundary(at + package.len() + 60)];
            let (between, digits) = after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
            if (between == "@" || between.starts_with('"') && between.contains("version"))
                && text[..at].ends_with(['"', '\'', '/', ' '])
            {
                found.push((path.as_str(), numbers(digits)));
            }
        }
    }
    found.retain(|(_, version)| !version.is_empty());
    found
}
