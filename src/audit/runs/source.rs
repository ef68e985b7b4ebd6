//! Which changes to a project a run could have read.

use super::{Run, Task, language_of};
use crate::text::{among, stable_hash};

/// The extensions and files of each language, and how a comment starts in it.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str, &str); 11] = [
    ("rust", "rs Cargo.toml Cargo.lock", "//"), ("go", "go go.mod go.sum", "//"),
    ("js", "js jsx mjs cjs ts tsx mts cts vue svelte astro css scss package.json tsconfig.json", "//"),
    ("python", "py pyi pyproject.toml requirements.txt", "#"), ("java", "java kt kts scala gradle pom.xml", "//"),
    ("dotnet", "cs fs csproj", "//"), ("ruby", "rb Gemfile", "#"), ("php", "php", "//"), ("shell", "sh bash", "#"),
    ("c", "c h cc cpp hpp CMakeLists.txt", "//"), ("swift", "swift", "//"),
];

/// What no test, build or lint reads.
const PROSE: &str = "md mdx markdown rst adoc txt log svg png jpg jpeg gif pdf gitignore LICENSE";
const ASIDE: [&str; 2] = ["docs/", "doc/"];

fn row(file: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    LANGUAGES.iter().find(|(_, marks, _)| among(marks, name) && name.len() > 6 || among(marks, extension))
}

/// Whether `file` is in a programming language, or is a project's manifest.
pub fn is_code(file: &str) -> bool {
    row(file).is_some()
}

/// Whether a change to `file`, a path from the project's root, could change how some command ends.
pub fn is_source(file: &str) -> bool {
    let is_fixture = file.split('/').any(|folder| among("testdata fixtures __snapshots__", folder));
    // Folders such as `.github` and `.claude` are other tools' own.
    let is_hidden = file.split_once('/').is_some_and(|(top, _)| top.starts_with('.') && !among(".cargo ..", top));
    let is_prose = among(PROSE, file.rsplit(['.', '/']).next().unwrap_or(file)) && !is_code(file) && !is_fixture;
    !is_prose && !is_hidden && !ASIDE.iter().any(|folder| file.starts_with(folder))
}

fn is_test(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    name.starts_with("test_") || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|mark| name.contains(mark))
}

impl Run {
    /// Whether a change to `file` could change how this run ends.
    pub(super) fn reads(&self, file: &str) -> bool {
        let (own, language) = (language_of(&self.family), row(file).map(|(language, ..)| *language));
        let is_other_language = match language {
            // Other languages link to C.
            Some(language) => !own.is_empty() && own != language && language != "c",
            // A checker reads code, and its settings at the root.
            None => {
                matches!(self.task, Task::Lint | Task::Types | Task::Format) && !own.is_empty() && file.contains('/')
            }
        };
        let names_files = self.part.iter().any(|part| is_test(part));
        let kind = |text: &str| ["unit", "integration", "e2e"].into_iter().find(|kind| text.contains(kind));
        let own_kind = kind(self.suite())
            .or_else(|| self.part.iter().map(|part| kind(part)).reduce(|one, other| one.filter(|_| one == other))?);
        let is_other_kind = own_kind.zip(kind(file)).is_some_and(|(own, its)| own != its);
        let is_other_test = match self.task {
            Task::Test if is_other_kind => true,
            Task::Test => {
                names_files
                    && own != "go"
                    && !self.part.iter().any(|part| file.ends_with(part) || part.starts_with(file))
            }
            Task::Build => own != "js",
            task => task.is_release(),
        };
        is_source(file) && (self.task.is_release() || !is_other_language) && !(is_test(file) && is_other_test)
    }
}

/// A hash of `text`, from `file`, that comments and layout do not move.
pub fn essence(file: &str, text: &str) -> u64 {
    let Some((language, _, comment)) = row(file) else { return stable_hash(text.bytes()) };
    let is_comment = |rest: &str| {
        let is_block =
            *comment == "//" && (rest.starts_with("/*") || rest.starts_with("* ") || rest == "*" || rest == "*/");
        // These are orders to a compiler.
        (rest.starts_with(comment) || is_block && !rest.ends_with(';'))
            && !rest.starts_with("//go:")
            && !rest.contains("@ts-")
    };
    let mut code = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty() && !is_comment(line.trim())) {
        if *language == "python" {
            code.extend(line.bytes().take_while(u8::is_ascii_whitespace).chain([b'\n']));
        }
        let (mut quote, mut before) = (None, ' ');
        for (at, c) in line.char_indices() {
            match quote {
                None if before.is_whitespace() && !line[..at].trim().is_empty() && line[at..].starts_with(comment) => {
                    break;
                }
                None if "\"'`".contains(c) => quote = Some(c),
                Some(open) if open == c && before != '\\' => quote = None,
                _ => {}
            }
            // A formatter adds a comma before a closing bracket.
            if quote.is_none() && ")]}".contains(c) && *language != "python" {
                code.pop_if(|last| *last == b',');
            }
            if quote.is_some() || !c.is_whitespace() {
                code.extend(c.encode_utf8(&mut [0; 4]).bytes());
            }
            before = c;
        }
    }
    stable_hash(code.into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_layout_are_no_change() {
        for (file, old, new, is_same) in [
            ("a.rs", "// Teh sum\nf(a, b); // why", "/// The sum\nf(\n    a,\n    b,\n);", true),
            ("a.py", "x = 1  # one", "# One\nx = 1", true),
            ("a.py", "if a:\n  f()\ng()", "if a:\n  f()\n  g()", false),
            ("a.rs", "f(\"a // b\")", "f(\"a // c\")", false),
            ("a.rs", "f(\"a b\")", "f(\"ab\")", false),
            ("a.rs", "f();", "// f();", false),
            ("a.go", "//go:build linux", "//go:build ignore", false),
            ("a.json", "[1]", "[2]", false),
        ] {
            assert_eq!(essence(file, old) == essence(file, new), is_same, "{old} → {new}");
        }
    }
}
