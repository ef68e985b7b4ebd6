//! Claims that the manifests have a package or a script.

use super::{Ruling, rivalry, some_of};
use crate::audit::evidence::{Answer, Evidence, Files};
use crate::audit::likeness;
use crate::audit::manifest::{self, Manifest};
use crate::audit::paths;
use crate::text::among;

/// What package managers do by themselves, with no script.
const BUILT_IN: &str = "add install i ci remove rm up update upgrade exec dlx x create init link unlink list ls outdated audit why \
    publish pack prune rebuild store config env setup run workspace workspaces global info cache deploy patch fetch import \
    approve-builds dedupe version set sure it";

/// The declarations of the package that a note calls `name`, such as `Next.js`, `Tailwind` or `Expo SDK`.
pub fn declared<'a>(name: &str, files: &'a dyn Files) -> Vec<(&'a Manifest, &'a str, &'a str)> {
    let said = manifest::call_name(name.trim_end_matches(" SDK"));
    let in_one = |it: &'a Manifest| it.called(&said).map(move |(name, version)| (it, name.as_str(), version.as_str()));
    files.manifests().iter().flat_map(in_one).collect()
}

pub fn shown((manifest, package, version): &(&Manifest, &str, &str)) -> String {
    format!("{} has {package} {version}", manifest.path).trim_end().to_owned()
}

pub fn dependency(name: &str, is_there: bool, is_vague: bool, evidence: &Evidence) -> Answer<Ruling> {
    let files = evidence.files;
    let declared = declared(name, files);
    let Some(first) = declared.first() else {
        if is_there && let Some(rival) = rivalry::rival(name, files) {
            return rivalry::weigh(name, rival, evidence);
        }
        let listing = files.manifests().iter().filter(|it| !it.packages.is_empty());
        let manifests = some_of(listing.map(|it| &it.path));
        let absent = format!("not in {}", if manifests.is_empty() { "any manifest" } else { &manifests });
        let found = files.search(name)?;
        return Ok(match found.files.first().or(found.trace.as_ref().map(|(_, path)| path)) {
            _ if manifests.is_empty() && (is_vague || !is_there) => Ruling::NoClaim,
            _ if !is_there => Ruling::Holds(absent),
            Some(_) => Ruling::NoClaim,
            None if super::names::was_seen(name, evidence) => {
                Ruling::Unseen(format!("{absent}, though the session saw it"))
            }
            None => Ruling::Doubtful(format!("{absent}, nor anywhere else in the project")),
        });
    };
    Ok(if declared.len() == 1 { Ruling::of(is_there, shown(first)) } else { Ruling::mild(is_there, shown(first)) })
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
