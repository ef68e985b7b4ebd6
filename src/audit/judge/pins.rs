//! The versions that build files give what no manifest lists: a language, a runtime, a server, a fetched library.

use crate::audit::evidence::Files;
use crate::audit::{paths, source};
use crate::text::among;

/// What a note calls a tool, and what build files call it.
const ALIASES: [(&str, &str); 7] = [
    ("postgresql", "postgres"),
    ("mongodb", "mongo"),
    ("go", "golang"),
    ("java", "jdk"),
    ("java", "javalanguage"),
    ("swift", "swift-tools"),
    ("dotnet", "net"),
];

/// Each build file that gives `name` a version, with that version as written.
pub fn pinned(name: &str, files: &dyn Files) -> Vec<(String, String)> {
    // Code that loads a library from an address gives its version there.
    let loading = files.search(&format!("/{name}@")).unwrap_or_default().files;
    let name = name.to_lowercase();
    let name = name.trim_start_matches('.').trim_end_matches(".js");
    let names = ALIASES
        .iter()
        .filter(|(said, _)| *said == name)
        .map(|(_, other)| *other)
        .chain([name])
        .filter(|it| *it != "version");
    let mut found = Vec::new();
    for path in files.build_files().iter().chain(&loading) {
        let Ok(text) = files.text(path) else { continue };
        // A file that holds nothing but a version is named for its tool.
        let text = match paths::basename(path) {
            ".nvmrc" => format!("node@{text}"),
            base if base.ends_with("-version") => format!("{}@{text}", &base[1..]),
            "package.json" => {
                text.split("\"engines\"").nth(1).and_then(|it| it.split('}').next()).unwrap_or_default().to_owned()
            }
            _ => text.to_ascii_lowercase(),
        };
        let versions = names.clone().flat_map(|name| versions(name, path, &text));
        found.extend(versions.map(|version| (path.clone(), version.to_owned())));
    }
    found
}

/// The versions of three numbers that build files call a version, each with its file.
pub fn own_versions(files: &dyn Files) -> impl Iterator<Item = (&String, String)> {
    files.build_files().iter().filter(|path| !path.starts_with(".github/")).flat_map(|path| {
        let text = files.text(path).unwrap_or_default().to_ascii_lowercase().replace('_', " ");
        let versions = versions("version", path, &text).filter(|it| it.matches('.').count() == 2);
        versions.map(|it| (path, it.to_owned())).collect::<Vec<_>>()
    })
}

fn versions<'a>(name: &'a str, path: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let is_whole = move |at: &usize| {
        !text[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-' && !path.starts_with(".github/"))
    };
    let is_code = move |at: &usize| !source::is_commented(path, text, *at);
    let places = text.match_indices(name).map(|(at, _)| at).filter(is_whole).filter(is_code);
    // A space alone joins a name to its version only where the name opens an entry, and is no word of a description.
    let places = places.filter(move |at| {
        let is_spaced =
            text[at + name.len()..].strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let before = source::line_before(text, *at).trim();
        !is_spaced || before.is_empty() || before.ends_with("package(")
    });
    // An action's own version says nothing of the tool that it sets up.
    let places = places.filter(move |at| name.contains('/') || !text[at + name.len()..].starts_with("@v"));
    places.filter_map(move |at| version(&text[at + name.len()..text.floor_char_boundary(at + name.len() + 80)]))
}

/// The version that follows a name: `:16-alpine`, `-version: '20'`, `": ">=18"`, `.git GIT_TAG 8.0.8` or `8.0`.
fn version(rest: &str) -> Option<&str> {
    let (between, _) = rest.split_once(|c: char| c.is_ascii_digit())?;
    // Gradle's `VERSION_1_8` is a level of the language, and not the version that builds it.
    let digits = Some(&rest[between.len()..]).filter(|it| !it.starts_with("1_"))?;
    let digits =
        digits[..digits.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(digits.len())].trim_end_matches('.');
    let mut words = between.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_linked = words.all(|word| among("v version of git tag from exact", word))
        && (!between.contains('\n') || between.contains("tag"));
    let is_marked =
        matches!(between, ":" | "@" | "@v") || ["version", "tag", ">", "^"].iter().any(|it| between.contains(it));
    let start = between.rfind(">=").unwrap_or(between.len());
    (is_linked && (digits.contains('.') || is_marked) && digits.matches('.').count() < 3)
        .then(|| &rest[start..between.len() + digits.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_is_a_pin() {
        for (rest, pin) in [
            (":16-alpine", Some("16")),
            ("-version: '20'", Some("20")),
            ("\": \">=18\"", Some(">=18")),
            (".git\n  git_tag 8.0.8", Some("8.0.8")),
            (" 1.22\n", Some("1.22")),
            ("@v4", Some("4")),
            (": 3000", None),
            (" listens on 1.2", None),
            ("=127.0.0.1", None),
        ] {
            assert_eq!(version(rest), pin, "{rest}");
        }
    }
}
