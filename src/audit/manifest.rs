//! What a project's manifests declare: packages with their versions, and scripts.

use std::collections::HashMap;

use serde_json::Value;

use super::paths;
use crate::text::among;

#[derive(Debug, Default)]
pub struct Manifest {
    pub path: String,
    /// The project's own name and version.
    pub name: String,
    pub version: String,
    /// Each with its requirement as written, which may be empty.
    pub packages: Vec<(String, String)>,
    pub scripts: Vec<String>,
    /// The commands that installing the project provides.
    pub programs: Vec<String>,
    /// The places in `packages`, by each name that a note may call one.
    by_name: HashMap<String, Vec<usize>>,
}

/// A package's name less all that notes vary: its case, its marks, and the end of `Next.js` or `tailwindcss`.
pub fn call_name(name: &str) -> String {
    let plain: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let stem =
        ["js", "css"].iter().find_map(|end| plain.strip_suffix(end)).filter(|stem| stem.len() > 1 && *stem != "post");
    stem.unwrap_or(&plain).to_owned()
}

/// `@angular/core` is Angular and `github.com/a/gin` is Gin, but `@types/node` is not Node.
fn short_name(package: &str) -> &str {
    // Go puts the major version last.
    let unnumbered = package.trim_end_matches(|c: char| c.is_ascii_digit());
    let package = unnumbered.strip_suffix("/v").or(unnumbered.strip_suffix(".v")).unwrap_or(package);
    match package.rsplit_once('/') {
        Some((scope, "core" | "framework" | "framework-bundle")) => scope,
        Some((scope, last)) if !scope.starts_with('@') || scope.contains(last) => last,
        _ => package,
    }
}

pub fn lists_packages(path: &str) -> bool {
    const NAMES: &str = "package.json composer.json Cargo.toml pyproject.toml Pipfile go.mod Gemfile pubspec.yaml pom.xml \
        build.gradle build.gradle.kts libs.versions.toml";
    let base = paths::basename(path);
    among(NAMES, base) || base.ends_with(".csproj") || base.starts_with("requirements") && base.ends_with(".txt")
}

pub fn is_manifest(path: &str) -> bool {
    lists_packages(path) || among("Makefile makefile GNUmakefile justfile Justfile", paths::basename(path))
}

/// Whether it may give the version of a language, a server or a fetched library.
pub fn is_build_file(path: &str) -> bool {
    let base = paths::basename(path);
    lists_packages(path)
        || among("CMakeLists.txt Package.swift Podfile .nvmrc .tool-versions runtime.txt rust-toolchain.toml", base)
        || among("gradle.properties gradle-wrapper.properties manifest.json setup.py tauri.conf.json", base)
        || base.starts_with("Dockerfile")
        || base.starts_with('.') && base.ends_with("-version")
        || (base.contains("compose") || path.starts_with(".github/workflows/")) && base.ends_with("ml")
}

impl Manifest {
    /// A manifest that does not parse declares nothing.
    pub fn parse(path: &str, text: &str) -> Manifest {
        let mut manifest = Manifest { path: path.to_owned(), ..Manifest::default() };
        let text = text.trim_start_matches('\u{feff}');
        let tree: Option<Value> = match paths::extension(path) {
            Some("json") => serde_json::from_str(text).ok(),
            _ if path.ends_with(".toml") || path.ends_with("Pipfile") => toml_edit::de::from_str(text).ok(),
            _ if path.contains(".gradle") => {
                manifest.packages = text.lines().flat_map(gradle).collect();
                None
            }
            _ if lists_packages(path) => {
                let text = text.replace("</artifactId>\n", " ");
                manifest.packages =
                    text.lines().filter_map(|line| requirement(package_line(path, line.trim())?)).collect();
                None
            }
            _ => {
                let targets = text.lines().filter(|line| !line.starts_with(char::is_whitespace));
                let targets = targets.filter_map(|line| line.split_once(':')).flat_map(|(names, _)| names.split(' '));
                manifest.scripts = targets.map(|name| name.trim_start_matches('@').to_owned()).collect();
                None
            }
        };
        let tree = tree.unwrap_or_default();
        let own = |key| {
            [&tree, &tree["package"], &tree["project"]]
                .iter()
                .find_map(|it| it[key].as_str())
                .unwrap_or_default()
                .into()
        };
        (manifest.name, manifest.version) = (own("name"), own("version"));
        manifest.scripts.extend(tree["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys().cloned()));
        let programs = [&tree["bin"], &tree["project"]["scripts"], &tree["tool"]["poetry"]["scripts"]];
        manifest.programs = programs.iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys().cloned()).collect();
        manifest.collect(&tree, false, &tree["versions"]);
        // An extra may be made of the project's other extras.
        manifest.packages.retain(|(name, _)| *name != manifest.name);
        for (at, (package, _)) in manifest.packages.iter().enumerate() {
            let mut names = vec![call_name(package), call_name(short_name(package))];
            names.dedup();
            names
                .into_iter()
                .filter(|it| !it.is_empty())
                .for_each(|name| manifest.by_name.entry(name).or_default().push(at));
        }
        manifest
    }

    /// The packages with this [`call_name`].
    pub fn called(&self, name: &str) -> impl Iterator<Item = &(String, String)> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|at| &self.packages[*at])
    }

    /// Finds the tables and lists of dependencies, however deep they lie. Gradle's catalog keeps their `versions` apart.
    fn collect(&mut self, value: &Value, is_list: bool, versions: &Value) {
        for (key, value) in value.as_object().into_iter().flatten() {
            let opens = key.to_lowercase().contains("dependenc")
                || among("require requires require-dev packages dev-packages libraries", key);
            match value {
                Value::Array(list) if opens || is_list => {
                    self.packages.extend(list.iter().filter_map(|it| requirement(it.as_str()?)))
                }
                _ if is_list => {
                    let listed = || versions[value["version"]["ref"].as_str()?].as_str();
                    let version = value.as_str().or(value["version"].as_str()).or_else(listed).unwrap_or_default();
                    self.packages.push((key.clone(), version.to_owned()));
                }
                _ => self.collect(value, opens, versions),
            }
        }
    }
}

/// The artifact and the group of `"io.ktor:ktor-core:2.3"`, or the plugin of `id("org.a.boot") version "3.4"`.
fn gradle(line: &str) -> Vec<(String, String)> {
    let last = |id: &str| id.rsplit('.').next().unwrap_or(id).to_owned();
    let quoted: Vec<_> = line.split(['"', '\'']).skip(1).step_by(2).collect();
    match (&quoted[..], &quoted.first().map_or(Vec::new(), |it| it.split(':').collect())[..]) {
        ([_, version], _) if line.trim_start().starts_with("kotlin(") => vec![("kotlin".into(), (*version).into())],
        ([id, version], _) if line.contains(" version ") => vec![(last(id), (*version).into())],
        (_, [group, artifact, version]) => {
            vec![((*artifact).into(), (*version).into()), (last(group), (*version).into())]
        }
        _ => Vec::new(),
    }
}

/// The part of a line that starts with a package's name, in the formats that have a package a line.
fn package_line<'a>(path: &str, line: &'a str) -> Option<&'a str> {
    match paths::extension(path) {
        Some("txt" | "yaml") => Some(line),
        Some("mod") => Some(line.trim_start_matches("require ")).filter(|line| line.contains(" v")),
        Some("csproj") => line.strip_prefix("<PackageReference Include=\""),
        Some("xml") => line.strip_prefix("<artifactId>"),
        _ => Some(line.strip_prefix("gem ")?.trim_start_matches(['"', '\''])),
    }
}

/// The name and the versions of `httpx[http2]>=0.27`.
fn requirement(text: &str) -> Option<(String, String)> {
    let text = text.split(['#', ';']).next()?;
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_./".contains(c)).unwrap_or(text.len()));
    let rest = rest.rsplit(']').next()?.replace("<version>", "");
    let start = rest.find(|c: char| c.is_ascii_digit() || "^~><".contains(c)).unwrap_or(rest.len());
    let version: String = rest[start..].chars().take_while(|c| c.is_ascii_digit() || "^~><=. ".contains(*c)).collect();
    name.starts_with(char::is_alphabetic).then(|| (name.to_owned(), version.trim_end_matches(['<', ' ']).to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_gives_its_packages() {
        for (path, text, name, version) in [
            ("web/package.json", "\u{feff}{\"devDependencies\": {\"vite\": \"^7.2\"}}", "vite", "^7.2"),
            ("Cargo.toml", "[target.'cfg(unix)'.dependencies]\nrustix = { version = \"1.1\" }", "rustix", "1.1"),
            ("pyproject.toml", "[project.optional-dependencies]\ndev = [\"httpx[http2]>=0.27\"]", "httpx", ">=0.27"),
            ("requirements.txt", "# web\nflask==3.0.1  # pinned", "flask", "3.0.1"),
            ("go.mod", "require (\n\tgithub.com/a/gin v1.9.1\n)", "github.com/a/gin", "1.9.1"),
            ("Gemfile", "gem 'rails', '~> 7.1'", "rails", "~> 7.1"),
            ("a.csproj", "<PackageReference Include=\"Serilog\" Version=\"3.1.0\" />", "Serilog", "3.1.0"),
            ("pom.xml", "<artifactId>gson</artifactId>\n  <version>2.10</version>", "gson", "2.10"),
            ("libs.versions.toml", "[versions]\nk = '2.3'\n[libraries]\nktor = { version.ref = 'k' }", "ktor", "2.3"),
            ("build.gradle", "id 'org.tide.boot' version '2.3.1'", "boot", "2.3.1"),
        ] {
            assert_eq!(Manifest::parse(path, text).packages, [(name.into(), version.into())], "{path}");
        }
        assert!(Manifest::parse("package.json", "{").packages.is_empty());
        assert_eq!(Manifest::parse("Makefile", "lint test:\n\techo a: b").scripts, ["lint", "test"]);
    }
}
