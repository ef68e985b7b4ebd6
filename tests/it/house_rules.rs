//! Rules that hold for the whole source tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use crate::support::files;

/// The first layer in `src/lib.rs` that may touch the clock, the environment, the disk or other processes.
const OUTSIDE: &str = "Outside world";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each module with the position and name of its layer, as the comments in `src/lib.rs` give them.
fn layers() -> Vec<(String, usize, String)> {
    let (mut modules, mut layer) = (Vec::new(), (0, String::new()));
    for line in read_to_string(root().join("src/lib.rs")).unwrap().lines() {
        if let Some(name) = line.strip_prefix("// ") {
            layer = (layer.0 + 1, name.to_owned());
        } else if let Some(module) = line.strip_prefix("mod ") {
            modules.push((module.trim_end_matches(';').to_owned(), layer.0, layer.1.clone()));
        }
    }
    modules
}

/// A module's files, each without its unit tests.
fn sources(module: &str) -> Vec<(PathBuf, String)> {
    let folder = root().join("src").join(module);
    let paths = if folder.is_dir() { files(&folder) } else { vec![folder.with_extension("rs")] };
    let is_source = |path: &PathBuf| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs");
    let code =
        |path: &Path| read_to_string(path).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    paths.into_iter().filter(is_source).map(|path| (path.clone(), code(&path))).collect()
}

/// Whether `code` names `module` after `crate::`, alone or in braces.
fn imports(code: &str, module: &str) -> bool {
    code.split("crate::").skip(1).any(|rest| {
        let names =
            rest.strip_prefix('{').map_or(vec![rest], |list| list.split(';').next().unwrap().split(',').collect());
        names.iter().any(|name| name.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next() == Some(module))
    })
}

#[test]
fn imports_point_down() {
    assert!(imports("use crate::{git, text};", "text") && !imports("use crate::system::store::text;", "text"));
    let (layers, mut upward) = (layers(), Vec::new());
    for (module, position, _) in &layers {
        for (path, code) in sources(module) {
            let above = layers.iter().filter(|(other, theirs, _)| theirs > position && imports(&code, other));
            upward.extend(above.map(|(other, ..)| format!("{} imports {other}", path.display())));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

/// The modules that `code` names through `crate::` or `super::`, less those that hold `module`.
fn named_modules(module: &str, code: &str, all: &BTreeMap<String, String>) -> BTreeSet<String> {
    let code: String = code.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ");
    let mut named = BTreeSet::new();
    let starts = ["crate::", "super::"].into_iter().flat_map(|word| code.match_indices(word));
    for rest in starts.filter(|(at, _)| !code[..*at].ends_with(':')).map(|(at, _)| &code[at..]) {
        let (stem, list) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap());
        for leaf in list.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap()).split(',') {
            let mut path: Vec<_> = module.split("::").collect();
            for part in stem.split("::").chain(leaf.trim().split("::")) {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "" => {}
                    part => path.push(part),
                }
            }
            named.extend((1..=path.len()).rev().map(|end| path[..end].join("::")).find(|it| all.contains_key(it)));
        }
    }
    named.retain(|other| !format!("{module}::").starts_with(&format!("{other}::")));
    named
}

/// The modules that import each other, directly or through others. A folder's files may use its `mod.rs`.
fn circles(modules: &BTreeMap<String, String>) -> Vec<&String> {
    let mut left: BTreeMap<_, _> =
        modules.iter().map(|(name, code)| (name, named_modules(name, code, modules))).collect();
    loop {
        let is_imported = |name: &String| left.values().any(|imports| imports.contains(name));
        let outside =
            left.iter().find(|(name, imports)| !is_imported(name) || !imports.iter().any(|it| left.contains_key(it)));
        let Some((&name, _)) = outside else { return left.into_keys().collect() };
        left.remove(name);
    }
}

#[test]
fn no_files_import_each_other() {
    let sample = [("a", "use crate::b::One;"), ("b", "use super::{a, c};"), ("c", "")];
    assert_eq!(circles(&sample.map(|(name, code)| (name.into(), code.into())).into()), ["a", "b"]);
    let name = |path: &Path| {
        let path = path.strip_prefix(root().join("src")).unwrap().with_extension("");
        path.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect::<Vec<_>>().join("::")
    };
    let files = layers().into_iter().flat_map(|(module, ..)| sources(&module));
    let modules = files.map(|(path, code)| (name(&path), code)).collect();
    let found = circles(&modules);
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn rules_are_pure() {
    let pure: Vec<_> = layers().into_iter().take_while(|(.., layer)| layer != OUTSIDE).collect();
    assert!(!pure.is_empty());
    for (path, code) in pure.iter().flat_map(|(module, ..)| sources(module)) {
        for effect in ["std::fs", "std::env", "std::process", "git2", "::now()", ".exists()", "canonicalize("] {
            assert!(!code.contains(effect), "{} uses {effect}", path.display());
        }
    }
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for (path, code) in layers().iter().flat_map(|(module, ..)| sources(module)) {
        for line in code.lines().map(|line| line.strip_prefix("pub").map_or(line, |it| it.split_once(' ').unwrap().1)) {
            if let Some(rest) = ["struct ", "enum ", "trait ", "type "].iter().find_map(|word| line.strip_prefix(word))
            {
                homes.entry(rest.chars().take_while(|c| c.is_alphanumeric()).collect()).or_default().push(path.clone());
            }
        }
    }
    assert!(homes.contains_key("Handover"));
    homes.retain(|_, paths| paths.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}

#[test]
fn every_module_opens_with_its_job() {
    for (path, code) in layers().iter().flat_map(|(module, ..)| sources(module)) {
        assert!(code.starts_with("//! "), "{}", path.display());
    }
}

#[test]
fn the_plugin_and_the_extension_have_the_crates_version() {
    for path in ["plugin/.claude-plugin/plugin.json", "editor/vscode/package.json"] {
        let manifest: serde_json::Value = serde_json::from_str(&read_to_string(root().join(path)).unwrap()).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"), "{path}");
    }
}
