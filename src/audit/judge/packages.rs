//! Claims that the manifests have a package, a version of it, or a script.

use super::{Ruling, some_of};
use crate::audit::evidence::{Answer, Evidence, Files};
use crate::audit::likeness;
use crate::audit::manifest::{self, Manifest};
use crate::audit::paths;
use crate::text::among;

/// Servers and platforms whose client library has the same name and a version of its own.
const SERVERS: &str = "redis mysql postgres postgresql mongodb sqlite elasticsearch docker kubernetes openai anthropic stripe \
    neo4j python node go php ruby sdk";
/// What package managers do by themselves, with no script.
const BUILT_IN: &str = "add install i ci remove rm up update upgrade exec dlx x create init link unlink list ls outdated audit why \
    publish pack prune rebuild store config env setup run workspace workspaces global info cache deploy patch fetch import \
    approve-builds dedupe version set sure it";

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The declarations of the package that a note calls `name`, such as `Next.js`, `Tailwind` or `Expo SDK`.
pub fn declared<'a>(name: &str, files: &'a dyn Files) -> Vec<(&'a Manifest, &'a str, &'a str)> {
    let said = plain(name.trim_end_matches(" SDK"));
    let is_meant = |package: &str| {
        let (scope, last) = package.rsplit_once('/').unwrap_or(("", package));
        // `@types/node` is not Node, but `@angular/core` is Angular.
        let short = if last == "core" {
            scope
        } else if scope.starts_with('@') && !scope.contains(last) {
            package
        } else {
            last
        };
        [package, short].iter().map(|it| plain(it)).any(|it| {
            it == said
                || ["js", "css"]
                    .iter()
                    .any(|end| it.strip_suffix(end) == Some(&said) || said.strip_suffix(end) == Some(&it))
        })
    };
    let all = files
        .manifests()
        .iter()
        .flat_map(|it| it.packages.iter().map(move |(name, version)| (it, name.as_str(), version.as_str())));
    all.filter(|(_, package, _)| !said.is_empty() && is_meant(package)).collect()
}

/// Whether a hyphenated name opens as several declared packages do, as `expo-crypto` does beside `expo-camera`.
pub fn has_kin(name: &str, files: &dyn Files) -> bool {
    let packages = files.manifests().iter().flat_map(|it| &it.packages);
    name.find('-').is_some_and(|at| packages.filter(|(other, _)| other.starts_with(&name[..=at])).count() > 1)
}

pub fn dependency(name: &str, version: Option<&str>, is_there: bool, evidence: &Evidence) -> Answer<Ruling> {
    let files = evidence.files;
    let declared = declared(name, files);
    let shown = |(manifest, package, version): &(&Manifest, &str, &str)| {
        format!("{} has {package} {version}", manifest.path).trim_end().to_owned()
    };
    let Some(first) = declared.first() else {
        let listing = files.manifests().iter().filter(|it| !it.packages.is_empty());
        let absent = format!("not in {}", some_of(listing.clone().map(|it| &it.path)));
        let found = files.search(name)?;
        return Ok(match found.files.first().or(found.trace.as_ref().map(|(_, path)| path)) {
            _ if listing.count() == 0 => Ruling::NoClaim,
            _ if !is_there => Ruling::Holds(absent),
            Some(_) => Ruling::NoClaim,
            None if super::names::was_seen(name, evidence) => {
                Ruling::Unseen(format!("{absent}, though the session saw it"))
            }
            None => Ruling::Doubtful(format!("{absent}, nor anywhere else in the project")),
        });
    };
    let Some(version) = version.filter(|_| is_there) else {
        return Ok(if declared.len() == 1 {
            Ruling::of(is_there, shown(first))
        } else {
            Ruling::mild(is_there, shown(first))
        });
    };
    let said = numbers(version);
    if let Some(exact) = declared.iter().find(|(.., required)| numbers(required).starts_with(&said)) {
        return Ok(Ruling::Holds(shown(exact)));
    }
    let allows = |(.., required): &(_, _, &str)| {
        let least = numbers(required);
        least.is_empty()
            || said.starts_with(&least)
            || said > least && (required.starts_with('>') || least[0] == said[0] && required.starts_with(['^', '~']))
    };
    Ok(match () {
        _ if said.is_empty() || among(SERVERS, &plain(name)) => Ruling::NoClaim,
        _ if let Some(lock) = locked(first, version, files) => match declared.iter().any(allows) {
            true => Ruling::Holds(format!("{lock} has {} {version}", first.1)),
            false => Ruling::Doubtful(shown(first)),
        },
        _ if declared.iter().any(allows) => Ruling::Unseen(shown(first)),
        _ if declared.iter().any(|(.., required)| numbers(required).first() == said.first()) => {
            Ruling::Doubtful(shown(first))
        }
        _ => Ruling::Fails(shown(first)),
    })
}

/// The leading numbers of `^7.2.x`.
fn numbers(version: &str) -> Vec<u64> {
    let version = version.trim_start_matches(|c: char| "^~>=v ".contains(c));
    version.split(['.', ',', ' ', '-']).map_while(|part| part.parse().ok()).collect()
}

/// The lock file in which the version follows the package's name, as it does in every format.
fn locked((_, package, _): &(&Manifest, &str, &str), version: &str, files: &dyn Files) -> Option<String> {
    let has_it = |path: &&String| {
        files.text(path).is_ok_and(|text| {
            memchr::memmem::find_iter(text.as_bytes(), package).any(|at| {
                let after = &text[at + package.len()..text.floor_char_boundary(at + package.len() + 60)];
                let digits = after.trim_start_matches(|c: char| !c.is_ascii_digit());
                after.starts_with(['"', '@'])
                    && digits.strip_prefix(version).is_some_and(|rest| !rest.starts_with(char::is_numeric))
            })
        })
    };
    files.listing().iter().filter(|path| manifest::is_lock(path)).take(8).find(has_it).cloned()
}

pub fn script(runner: &str, name: &str, files: &dyn Files) -> Answer<Ruling> {
    let is_its = |manifest: &&Manifest| match runner {
        "make" | "just" => paths::basename(&manifest.path).to_lowercase().contains(runner),
        _ => manifest.path.ends_with("package.json"),
    };
    let manifests: Vec<_> = files.manifests().iter().filter(is_its).collect();
    if let Some(manifest) = manifests.iter().find(|it| it.scripts.iter().any(|script| script == name)) {
        return Ok(Ruling::Holds(format!("{} has that script", manifest.path)));
    }
    // Some runners also start a package's program, and a makefile can include or generate its targets.
    let is_program = runner != "npm" && (among(BUILT_IN, name) || name == "tsc" || !declared(name, files).is_empty());
    let is_open = |it: &&Manifest| {
        files
            .text(&it.path)
            .is_ok_and(|text| ["\ninclude ", "\n-include ", "\nimport ", "\n%:"].iter().any(|mark| text.contains(mark)))
    };
    if manifests.is_empty() || is_program || manifests.iter().any(is_open) {
        return Ok(Ruling::NoClaim);
    }
    if let Some(path) = files.search(&format!("\"{name}\":"))?.files.iter().find(|path| manifest::is_manifest(path)) {
        return Ok(Ruling::Unseen(format!("{path} may have it")));
    }
    let scripts = manifests.iter().flat_map(|it| &it.scripts);
    let absent = format!("no such script in {}", some_of(manifests.iter().map(|it| &it.path)));
    let nearest = scripts.filter_map(|other| Some((likeness::of(name, other)?, other))).max();
    Ok(Ruling::Doubtful(nearest.map_or(absent.clone(), |(_, near)| format!("{absent}; the nearest is {near}"))))
}
