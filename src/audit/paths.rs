//! Matching a path as a note wrote it against the paths of a project.

use globset::GlobBuilder;

use super::likeness::{self, is_slip};

/// Top folders that projects keep their own work in, so that a path below one is not taken for another project's.
pub const USUAL_FOLDERS: &str = "src lib app apps test tests spec docs doc scripts config configs migrations db pkg cmd \
    internal packages crates components pages api server client web frontend backend services utils tools examples \
    benches e2e infra deploy k8s .github include models routes core hooks __tests__";

/// The last component.
pub fn basename(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// All before the last component, with its slash.
pub fn folder(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    &path[..path.len() - basename(path).len()]
}

/// What follows the last dot of the last component.
pub fn extension(path: &str) -> Option<&str> {
    basename(path).rsplit_once('.').map(|(_, extension)| extension)
}

pub fn is_glob(name: &str) -> bool {
    name.contains('*')
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether the file holds prose, which cannot confirm a symbol.
pub fn is_prose(path: &str) -> bool {
    matches!(extension(path), Some("md" | "mdx" | "markdown" | "rst" | "adoc" | "log" | "jsonl"))
        || (extension(path) == Some("txt") && !path.contains("requirements") && !path.ends_with("CMakeLists.txt"))
}

pub fn is_lock(path: &str) -> bool {
    [".lock", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.ends_with(end))
}

pub fn is_settings(path: &str) -> bool {
    basename(path).starts_with(".env")
        || matches!(
            extension(path),
            Some("toml" | "yaml" | "yml" | "json" | "jsonc" | "ini" | "cfg" | "conf" | "env" | "properties")
        )
}

pub fn is_test(path: &str) -> bool {
    path.split(['/', '.', '_', '-'])
        .any(|part| matches!(part, "test" | "tests" | "Tests" | "spec" | "e2e" | "fixtures" | "testdata"))
}

/// `name` from `folder`, without `.` and `..`. `None` if it leaves the root.
pub fn join(folder: &str, name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The files and folders of `listing` that end with the whole components of `name`, which may be a glob.
pub fn matching<'a>(name: &str, listing: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let name = name.trim_start_matches("./").trim_end_matches('/');
    let mut found: Vec<String> = if is_glob(name) {
        // A whole step in brackets is a web framework's folder, as in `users/[id]/*`.
        let step = |it: &str| if it.starts_with('[') && it.ends_with(']') { globset::escape(it) } else { it.into() };
        let pattern = name.split('/').map(step).collect::<Vec<_>>().join("/");
        let Ok(glob) =
            GlobBuilder::new(&format!("**/{pattern}{{,/**}}")).literal_separator(true).empty_alternates(true).build()
        else {
            return Vec::new();
        };
        // Compiling a glob is slow, so its literal parts sift the listing first.
        let literal: Vec<_> = name.split(['*', '/']).filter(|part| !part.contains(['?', '[', ']', '{', '}'])).collect();
        let matcher = std::cell::LazyCell::new(|| glob.compile_matcher());
        let sifted = listing.into_iter().filter(|path| literal.iter().all(|part| path.contains(part)));
        sifted.filter(|path| matcher.is_match(path)).cloned().collect()
    } else {
        let finder = memchr::memmem::Finder::new(name);
        let ending = |path: &'a String| {
            let whole = |&at: &usize| (at == 0 || path[..at].ends_with('/')) && is_within(&path[at..], name);
            finder.find_iter(path.as_bytes()).find(whole).map(|at| path[..at + name.len()].to_owned())
        };
        listing.into_iter().filter(|_| !name.is_empty()).filter_map(ending).collect()
    };
    found.sort();
    found.dedup();
    found
}

/// Whether the folder that `name` gives has files of its type, or folders if it is one.
pub fn has_siblings(name: &str, listing: &[String]) -> bool {
    let own = folder(name.trim_start_matches("./"));
    let is_sibling = |path: &String| {
        let folder = if name.ends_with('/') { folder(folder(path)) } else { folder(path) };
        (name.ends_with('/') || extension(path) == extension(name))
            && folder.strip_suffix(own).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    };
    !own.is_empty()
        && !is_glob(name)
        && (extension(name).is_some() || name.ends_with('/'))
        && listing.iter().any(is_sibling)
}

/// The path that `name` most likely meant: the same file elsewhere, or a slip of a few letters or of one word.
pub fn nearest<'a>(name: &str, listing: &'a [String]) -> Option<&'a str> {
    let name = name.trim_end_matches('/');
    let base = basename(name);
    let stem = |base: &'_ str| base.rsplit_once('.').map_or(base.len(), |(stem, _)| stem.len());
    let is_near = |path: &&String| {
        let other = basename(path);
        let is_beside = || extension(other) == extension(base) && folder(path).ends_with(folder(name));
        is_slip(base, other)
            || (stem(base) > 3 && base[..stem(base)] == other[..stem(other)])
            || is_beside() && likeness::of(&base[..stem(base)], &other[..stem(other)]).is_some()
    };
    listing.iter().filter(is_near).min_by_key(|path| strsim::levenshtein(name, path)).map(String::as_str)
}
