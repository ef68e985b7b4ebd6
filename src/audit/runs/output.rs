//! What an output shows of tests, builds, lints and releases, whatever command printed it.

use super::Task::{self, Build, Deploy, Format, Lint, Publish, Test, Types};
use super::summary::TestTally;

/// Tasks that can print a compiler's lines. The first is meant unless the script names another.
const COMPILING: &[Task] = &[Build, Lint, Types];
const TYPING: &[Task] = &[Types, Build, Lint];

/// Lines that tell how something ended: the tasks that print them, their language, and whether it went well.
/// In a pattern, `*` is any text, `#` a number and `@` a number above zero. It must match from the line's start.
#[rustfmt::skip]
const SIGNS: &[(&[Task], &str, bool, &[&str])] = &[
    (&[Test], "", false, &["error: test failed", "error: test run failed", "error: doctest failed", "error: @ target",
        "*There were failing tests", "✖ failing tests", "!!!!*Interrupted", "Execution failed for task*est'"]),
    (COMPILING, "rust", true, &["Finished `", "Finished dev [", "Finished release ["]),
    (COMPILING, "rust", false, &["error[E#]", "error: could not compile"]),
    (COMPILING, "go", false, &["*.go:#:#: "]),
    (COMPILING, "", false, &["*:#:#: error: ", "*:#:#: fatal error: ", "*.java:#: error: ", "*): error CS#"]),
    (&[Build], "js", true, &["✓ built in ", "✓ Compiled successfully", "Compiled successfully", "Bundled # module",
        "webpack * compiled successfully", "*⚡️ Build success", "*[build] Complete!"]),
    (&[Build], "", true, &["Build succeeded", "Build complete!", "Successfully built *.whl", "** BUILD SUCCEEDED"]),
    (&[Build], "", false, &["Failed to compile", "error during build", "*Build failed in ", "Build FAILED",
        "ninja: build stopped", "*COMPILATION ERROR", "> Build error occurred", "** BUILD FAILED"]),
    (TYPING, "js", false, &["*error TS#", "Type error: "]),
    (&[Types], "python", true, &["Success: no issues found", "0 errors, # warning*information"]),
    (&[Types], "python", false, &["Found @ error* in # file* (checked", "@ error*, # warning*information"]),
    (&[Lint], "go", true, &["0 issues."]),
    (&[Lint], "go", false, &["@ issues:"]),
    (&[Lint], "js", true, &["Checked # file*. No fixes applied", "Checked # file*. Fixed", "✔ No ESLint warnings",
        "✖ # problem* (0 errors", "Found 0 warnings and 0 errors"]),
    (&[Lint], "js", false, &["✖ # problem* (@ error", "Found # warning* and @ error", "Found @ problem",
        "ESLint found too many warnings", "× Some errors were emitted"]),
    (&[Lint, Types], "python", true, &["All checks passed!", "Found # error* (# fixed, 0 remaining)"]),
    (&[Lint, Types], "python", false, &["Found # error* (# fixed, @ remaining)", "*.py:#:#: F#", "*.py:#:#: E#"]),
    (&[Lint, Types], "", false, &["Found @ error.", "Found @ errors."]),
    (&[Lint], "ruby", true, &["# file* inspected, no offenses"]),
    (&[Lint], "ruby", false, &["# file* inspected, @ offense"]),
    (&[Format], "", true, &["All matched files use Prettier", "# file* already formatted", "# file* would be left unchanged"]),
    (&[Format], "", false, &["Diff in *.rs", "[warn] Code style issues", "would reformat ", "Would reformat: "]),
    (&[Deploy], "", true, &["Apply complete!", "STATUS: deployed", "✔  Deploy complete", "Deploy is live",
        "Visit your newly deployed app", "✅  Production: ", "deployment * successfully rolled out", "Deployed * triggers"]),
    (&[Publish], "", true, &["Published * at registry", "Successfully registered gem", "*: digest: sha256:"]),
];

/// Lines that tell how whatever ran has ended.
#[rustfmt::skip]
const ENDINGS: &[(bool, &[&str])] = &[
    (true, &["BUILD SUCCESS", "Tasks: * successful, # total"]),
    (false, &["make: **", "make[#]: **", "npm ERR!", "npm error", "ELIFECYCLE", "error Command failed", "error: Recipe",
        "error: script ", "BUILD FAIL", "Failed to execute goal", "Re-run Maven", "[Help 1]", "ERROR: failed to ",
        "ERROR task failed", "task: Failed to run", "ERROR  run failed", "error: command `", "husky - *failed"]),
];

/// Words in a short output which show that a tool never started its task.
#[rustfmt::skip]
const FALSE_STARTS: &[&str] = &["command not found", ": not found", "Missing script", "Script not found", "no such command",
    "No rule to make target", "No module named pytest", "could not find `Cargo.toml`", "unexpected argument", "cd: ", "cd:1: ",
    "unrecognized arguments", "unrecognized subcommand", "unknown flag", "did not match any", "no test target named", "file or directory not found", "Unknown command",
    "not found in root project", "Could not read package.json", "does not contain main module", "does not contain package", "go.mod file not found",
    "cannot find main module", "no Go files in", "directory not found", "no task ", "flag provided but not defined"];

/// A line that tells how something ended.
#[derive(Clone, Debug)]
pub(super) struct Sign {
    /// Empty if any task can print it.
    pub tasks: &'static [Task],
    pub language: &'static str,
    pub is_good: bool,
    pub line: String,
}

/// What an output shows.
#[derive(Debug, Default)]
pub(super) struct Printout {
    /// Without colours and the prefixes of task runners.
    pub lines: Vec<String>,
    pub tests: TestTally,
    pub signs: Vec<Sign>,
    /// The commands that a task runner says that it ran.
    pub echoed: Vec<String>,
}

impl Printout {
    pub fn of(output: &str) -> Printout {
        let plain = anstream::adapter::strip_str(output).to_string();
        let lines: Vec<_> = plain.lines().map(|line| unprefixed(line).to_owned()).collect();
        let mut reading = Printout { tests: TestTally::of(lines.iter().map(String::as_str)), ..Printout::default() };
        for line in lines.iter().filter(|line| !line.is_empty() && !line.starts_with('{')) {
            let endings = ENDINGS.iter().map(|&(is_good, patterns)| (&[][..], "", is_good, patterns));
            let mut rows = SIGNS.iter().copied().chain(endings);
            // Most lines of a log fail at their first byte, and hold nothing that a wildcard could lead to.
            let has_mark =
                line.contains(": ") || line.contains("uild") || line.contains("ERROR") || line.contains("failing");
            let may_match = |pattern: &str| match pattern.as_bytes()[0] {
                b'*' => has_mark || pattern.starts_with("**"),
                b'#' | b'@' => line.as_bytes()[0].is_ascii_digit(),
                first => line.as_bytes()[0] == first,
            };
            let sign =
                rows.find(|(.., patterns)| patterns.iter().any(|pattern| may_match(pattern) && opens(pattern, line)));
            // A pattern that starts with a wildcard is about a file, whose name has no spaces.
            let sign = sign.filter(|(_, language, ..)| *language != "go" || !line.contains(".go:") || is_located(line));
            reading.signs.extend(sign.map(|(tasks, language, is_good, _)| Sign {
                tasks,
                language,
                is_good,
                line: line.clone(),
            }));
            reading.echoed.extend(
                line.strip_prefix("$ ").or(line.strip_prefix("> ")).filter(|it| is_echo(it)).map(str::to_owned),
            );
        }
        Printout { lines, ..reading }
    }

    pub fn is_false_start(&self) -> bool {
        let is_short = self.lines.iter().map(String::len).sum::<usize>() < 1500;
        is_short && self.lines.iter().any(|line| FALSE_STARTS.iter().any(|words| line.contains(words)))
    }

    /// Whether it holds no more than a task runner's echo, or the client's word that it is empty.
    pub fn is_silent(&self) -> bool {
        let is_noise = |line: &String| {
            line.is_empty()
                || ["> ", "$ ", "Shell cwd was reset", "npm warn", "Finished in ", "Done in "]
                    .iter()
                    .any(|it| line.starts_with(it))
                || line.ends_with("no output)")
        };
        self.lines.iter().all(is_noise)
    }

    /// The first line that could be a complaint.
    pub fn trouble(&self) -> Option<&String> {
        let is_trouble = |line: &&String| {
            let lower = line.to_lowercase().replace("0 fail", "").replace("fail 0", "").replace("0 error", "");
            ["error", "fail", "cannot", "denied", "unauthorized", "fatal"].iter().any(|word| lower.contains(word))
        };
        self.lines
            .iter()
            .filter(|line| !line.starts_with("Exit code") && !line.starts_with("(pass)"))
            .find(|line| is_trouble(line) || is_located(line))
    }

    /// The line that counts warnings, if there were any.
    pub fn warnings(&self) -> Option<&String> {
        self.lines
            .iter()
            .filter(|line| line.contains("arning"))
            .find(|line| opens("* @ warning", line) || opens("@ Warning(s)", line))
    }
}

/// Whether `command`, after a prompt's mark, is one that was run, and not npm's heading or Gradle's.
fn is_echo(command: &str) -> bool {
    let first = command.split(' ').next().unwrap_or_default();
    first.starts_with(|c: char| c.is_ascii_lowercase() || "./~".contains(c)) && !first.contains('@')
}

/// Whether `line` opens with a place in a file, as a diagnostic does.
pub(super) fn is_located(line: &str) -> bool {
    let place = line.trim_start_matches("vet: ").split(' ').next().unwrap_or_default();
    opens("*.*:#:", place) || opens("*.*(#,#)", place)
}

/// `line` without what a task runner, a container or `grep -n` puts before it.
fn unprefixed(line: &str) -> &str {
    let line = line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default().trim();
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match () {
        _ if first.starts_with('[') && first.ends_with(']') && first != "[warn]" && first != "[build]" => rest,
        // Turborepo's `web:test:`
        _ if first.ends_with(':') && first.matches(':').count() >= 2 && !first.contains(['.', '(']) => rest,
        _ if numbered.len() < line.len() && numbered.starts_with(['→', '\t']) => numbered.trim_start_matches('→'),
        _ if first.contains(['-', '_']) && rest.trim_start().starts_with("| ") => &rest.trim_start()[2..],
        // pnpm's `packages/web test:`
        _ => match rest
            .split_once(": ")
            .filter(|(script, _)| first.contains('/') && script.chars().all(char::is_alphabetic))
        {
            Some((_, rest)) if !first.contains(':') => rest,
            _ => line,
        },
    };
    rest.trim()
}

/// Whether `text` starts as `pattern` says.
pub(super) fn opens(pattern: &str, text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(300)];
    let Some(at) = pattern.find(['*', '#', '@']).filter(|at| !pattern[*at..].starts_with("**")) else {
        return text.starts_with(pattern);
    };
    let (Some(text), rest) = (text.strip_prefix(&pattern[..at]), &pattern[at + 1..]) else { return false };
    if pattern[at..].starts_with('*') {
        let next = &rest[..rest.find(['*', '#', '@']).unwrap_or(rest.len())];
        return text.match_indices(next).any(|(at, _)| opens(rest, &text[at..]));
    }
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit());
    after.len() < text.len() && !(pattern[at..].starts_with('@') && text.starts_with('0')) && opens(rest, after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_read_behind_any_prefix() {
        for prefix in ["", "[test:unit] ", "web:test: ", "packages/web test: ", "api-1  | ", "   12→"] {
            let reading = Printout::of(&format!("{prefix}\u{1b}[32m31 passed\u{1b}[0m in 2s\r\n"));
            assert_eq!(reading.tests.counts.map(|counts| counts.passed), Some(31), "{prefix}");
        }
    }

    #[test]
    fn a_pattern_tells_zero_from_other_numbers() {
        assert!(opens("Found @ error*.", "Found 10 errors.") && !opens("Found @ error", "Found 0 errors"));
        assert!(opens("make: **", "make: *** [all]") && !opens("*.go:#:#: ", "a.go:3: ebb"));
    }
}
