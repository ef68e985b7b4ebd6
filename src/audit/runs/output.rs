//! What a runner's output says about how it ended, for when the exit code does not.

use super::{Counts, Task};

/// Starts of lines that show a failure: of one task, or with `None` of whatever ran.
#[rustfmt::skip]
const FAILURES: &[(Option<Task>, &[&str])] = &[
    (Some(Task::Test), &["test result: FAILED", "error: test failed", "error: test run failed", "error: doctest failed",
        "FAILED (", "Failed!", "There were failing tests",
        "error: command `", "✖ failing tests", "[ERROR] There are test failures", "!!!!!!!!!!!!!!!!!!!! Interrupted"]),
    (Some(Task::Build), &["Failed to compile", "error during build", "Build failed", "Build FAILED", "ninja: build stopped"]),
    (Some(Task::Lint), &["Diff in ", "[warn] Code style issues", "would reformat", "Would reformat"]),
    (Some(Task::Deploy), &["Error:", "ERROR", "error:", "Error!", "✘ [ERROR]", "│ Error:", "Error from server"]),
    (Some(Task::Publish), &["Error:", "ERROR", "error:", "denied:", "unauthorized:"]),
    (None, &["error: could not compile", "error[E", "make: ***", "make[1]: ***", "npm ERR!", "npm error", "ELIFECYCLE",
        "error Command failed", "error: Recipe", "error: script", "BUILD FAILED", "[INFO] BUILD FAILURE", "BUILD FAILURE",
        "[ERROR] Failed to execute goal", "[ERROR] Re-run Maven", "[ERROR] [Help 1]", "[ELIFECYCLE]", "ERROR: failed to solve"]),
];

/// The same for a success.
#[rustfmt::skip]
const SUCCESSES: &[(Option<Task>, &[&str])] = &[
    (Some(Task::Test), &["test result: ok", "ok  \t", "ok \t", "Passed!", "100% tests passed"]),
    (Some(Task::Build), &["Finished `", "Finished dev", "Finished release", "✓ built in", "✓ Compiled successfully",
        "Compiled successfully", "Successfully built", "Build succeeded"]),
    (Some(Task::Lint), &["Finished `", "Finished dev", "All checks passed", "Success: no issues", "0 issues",
        "All matched files use Prettier", "✔ No ESLint warnings"]),
    (Some(Task::Deploy), &["Apply complete!", "STATUS: deployed", "Deployed ", "✔  Deploy complete", "Deploy is live",
        "Visit your newly deployed app"]),
    (Some(Task::Publish), &["Published ", "View at:", "Successfully published", "Successfully registered gem",
        "Your package was pushed"]),
    (None, &["BUILD SUCCESS", "[INFO] BUILD SUCCESS"]),
];

/// Words in a short output which show that the runner never started its task, or had nothing left to do.
#[rustfmt::skip]
const FALSE_STARTS: &[&str] = &["command not found", ": not found", "Missing script", "No rule to make target",
    "no such command", "No module named pytest", "could not find `Cargo.toml`", "unexpected argument",
    "unrecognized arguments", "no tests ran", "No tests found", "No test files found", "did not match any packages",
    "no test target named", "file or directory not found", "no tests to run", "Unknown command", "not found in root project",
    "cd: ", "Could not read package.json"];

/// Words with which a registry refuses a version that it has.
const DUPLICATES: [&str; 4] = ["cannot publish over", "already exists", "already uploaded", "Repushing of gem"];

/// How many lines that name a failure are kept.
const MOST_NAMES: usize = 8;

/// What an output shows.
#[derive(Debug, Default)]
pub(super) struct Reading {
    /// The line that best shows a failure of this task.
    pub failure: Option<String>,
    /// The lines that name what failed.
    pub failing: Vec<String>,
    pub has_success: bool,
    /// The lines that count warnings or tell what was published.
    pub remarks: Vec<String>,
    /// The sums over all summaries of tests.
    pub counts: Option<Counts>,
    /// How many passed in each summary.
    pub groups: Vec<u64>,
    /// Whether the last summary has failures.
    pub ends_failed: bool,
}

/// Whether `output` holds no more than a package manager's echo, or the client's word that it is empty.
pub(super) fn is_silent(output: &str) -> bool {
    let is_echo = |line: &str| line.is_empty() || line.starts_with("> ") || line.ends_with("completed with no output)");
    output.lines().map(str::trim).all(is_echo)
}

pub(super) fn is_false_start(output: &str) -> bool {
    output.len() < 1500 && FALSE_STARTS.iter().any(|words| output.contains(words))
}

pub(super) fn is_duplicate(line: &str) -> bool {
    DUPLICATES.iter().any(|words| line.contains(words))
}

/// Reads output that has no colours. Unless `task` is alone among `tasks`, lines that any task could print prove nothing.
pub(super) fn read(output: &str, task: Task, tasks: &[Task]) -> Reading {
    let alone = tasks.len() == 1;
    let alone_diagnoses = tasks.iter().filter(|task| matches!(task, Task::Build | Task::Lint)).count() == 1;
    let shows = |marks: &[(Option<Task>, &[&str])], line: &str| {
        let mut rows = marks.iter().filter(|(only, _)| only.map_or(alone, |only| only == task));
        rows.any(|(_, starts)| starts.iter().any(|start| line.starts_with(start)))
    };
    let mut reading = Reading::default();
    let (mut failed_summary, mut ran) = (None, None);
    for line in output.lines().map(str::trim) {
        let names_failure = task == Task::Test && names_failure(line);
        let is_failure = shows(FAILURES, line)
            || names_failure
            || if task == Task::Test { counts_failures(line) } else { counts_errors(line) }
            || alone_diagnoses && is_diagnostic(line, task);
        if names_failure && reading.failing.len() < MOST_NAMES {
            reading.failing.push(line.to_owned());
        }
        if is_failure && reading.failure.is_none() {
            reading.failure = Some(line.to_owned());
        }
        let is_success = shows(SUCCESSES, line)
            || task == Task::Publish
                && (line.starts_with("+ ") && line.contains('@') || line.contains(": digest: sha256:"))
            || task == Task::Lint && line.ends_with("no offenses detected");
        reading.has_success |= is_success;
        if task == Task::Publish && is_duplicate(line) && !line.contains("Layer") {
            reading.failure = Some(line.to_owned());
        }
        let has_warnings = matches!(task, Task::Build | Task::Lint) && counts_warnings(line);
        if has_warnings || task == Task::Publish && is_success {
            reading.remarks.push(line.to_owned());
        }
        if task != Task::Test {
            continue;
        }
        if let Some(found) = summary(line).or_else(|| unittest(line, &mut ran)).or_else(|| dotnet(line)) {
            let sum = reading.counts.get_or_insert_default();
            *sum = Counts { passed: sum.passed + found.passed, failed: sum.failed + found.failed };
            reading.groups.extend(Some(found.passed).filter(|passed| *passed > 0));
            reading.ends_failed = found.failed > 0;
            failed_summary = failed_summary.or(reading.ends_failed.then_some(line));
        }
    }
    reading.failure = failed_summary.map(str::to_owned).or(reading.failure);
    reading.has_success |= reading.counts.is_some_and(|counts| counts.passed > 0);
    // Jest and Vitest count a file that did not load only on the line above that of the tests.
    let mut lines = output.lines().map(str::trim);
    let starts_below = lines.next().is_some_and(|line| line.starts_with("Tests"));
    reading.has_success &= !(starts_below
        && lines.next().is_some_and(|line| line.starts_with("Snapshots:") || line.starts_with("Start at")));
    // Maven repeats the counts of each class in its total.
    if let Some(total) = output.lines().rev().filter(|_| task == Task::Test).find_map(surefire) {
        reading.counts = Some(total.1);
        reading.has_success |= total.1.failed == 0 && !total.0.contains("Time elapsed");
        reading.failure = (total.1.failed > 0).then(|| total.0.to_owned()).or(reading.failure);
    }
    reading
}

/// Whether `line` tells of one test, or one file or package of tests, that failed.
fn names_failure(line: &str) -> bool {
    ["FAILED ", "FAIL ", "FAIL\t", "FAIL: ", "--- FAIL", "not ok "].iter().any(|start| line.starts_with(start))
        && !line.starts_with("FAILED (")
        || line.ends_with(" FAILED") && (line.starts_with("test ") || line.contains(" > "))
        || line.ends_with("<<< FAILURE!")
        || line.starts_with("rspec ./")
        || line.starts_with("error: test failed, to rerun pass") && line.contains("--test ")
}

/// A closing line that tells of failed files, packages or targets, where the count of tests may not.
fn counts_failures(line: &str) -> bool {
    let counted = ["Test Suites:", "Test Files ", "error: "].iter().find_map(|opening| line.strip_prefix(opening));
    line == "FAIL"
        || counted.is_some_and(|rest| rest.trim_start().starts_with(char::is_numeric) && rest.contains(" failed"))
}

/// "Found 2 errors" or "✖ 3 problems (1 error, 2 warnings)", unless all were fixed.
fn counts_errors(line: &str) -> bool {
    let found = line.strip_prefix("Found ").or_else(|| Some(line.strip_prefix("✖ ")?.split_once('(')?.1));
    let errors = found.and_then(|rest| rest.split_once(" error")).and_then(|(count, _)| number(count));
    let has_offenses = line.contains(" inspected, ") && !line.contains("no offenses") && !line.contains("corrected");
    errors.is_some_and(|errors| errors > 0) && !line.contains(" 0 remaining") || has_offenses
}

/// "warning: `tide` (lib) generated 1 warning", "✖ 2 problems (0 errors, 2 warnings)" or "2 Warning(s)".
fn counts_warnings(line: &str) -> bool {
    let before = line.rsplit_once(" warning").or_else(|| line.rsplit_once(" Warning(s)"));
    before.and_then(|(before, _)| number(before.rsplit(' ').next()?)).is_some_and(|count| count > 0)
}

/// A compiler's or linter's error about a place in a file.
fn is_diagnostic(line: &str, task: Task) -> bool {
    let is_go = || line.trim_start_matches("vet: ").split_once(".go:").is_some_and(|(file, _)| !file.contains(' '));
    let is_python = || line.split_once(".py:").is_some_and(|(_, rest)| rest.contains(": E") || rest.contains(": F"));
    matches!(task, Task::Build | Task::Lint)
        && (line.contains("error TS")
            || line.contains(": error: ")
            || line.contains(": error CS")
            || is_go()
            || task == Task::Lint && is_python())
}

/// Bounded, so that no sum of them overflows.
fn number(word: &str) -> Option<u64> {
    word.parse::<u32>().ok().map(u64::from)
}

/// The counts in a summary line: "2 passed, 1 failed", "3 passing", "# pass 3" or "5 examples, 0 failures".
fn summary(line: &str) -> Option<Counts> {
    const OPENINGS: [&str; 6] = ["test result:", "Tests:", "Tests ", "Summary ", "# ", "ℹ "];
    let line = line.trim_start_matches(['=', ' ']);
    let is_labelled = OPENINGS.iter().any(|opening| line.starts_with(opening));
    if !is_labelled && !line.starts_with(|c: char| c.is_ascii_digit()) || !line.contains(' ') {
        return None;
    }
    let words: Vec<_> = line.split([' ', ',', ';', '|']).filter(|word| !word.is_empty()).collect();
    let (mut counts, mut total) = (None::<Counts>, None);
    if let ["#" | "ℹ", label @ ("pass" | "fail"), count] = words[..] {
        let (count, passes) = (number(count)?, label == "pass");
        return Some(Counts { passed: if passes { count } else { 0 }, failed: if passes { 0 } else { count } });
    }
    // "3 failed attempts" is a log line.
    const AFTER: [&str; 3] = ["in", "of", "tests"];
    let is_prose = words.get(2).is_some_and(|word| word.chars().all(char::is_alphabetic) && !AFTER.contains(word));
    if !is_labelled && is_prose && words[1] != "tests" || line.starts_with(['#', 'ℹ']) {
        return None;
    }
    for pair in words.windows(2).map(|pair| (number(pair[0]), pair[1])) {
        match pair {
            (Some(count), "passed" | "passing" | "pass") => counts.get_or_insert_default().passed += count,
            (Some(count), "failed" | "failing" | "fail" | "failure" | "failures" | "error" | "errors") => {
                counts.get_or_insert_default().failed += count;
            }
            (Some(count), "examples" | "example" | "tests" | "runs") => total = Some(count),
            _ => {}
        }
    }
    counts.map(|counts| match total.filter(|_| counts.passed == 0) {
        Some(total) => Counts { passed: total.saturating_sub(counts.failed), ..counts },
        None => counts,
    })
}

/// Python's "Ran 3 tests", then on a later line "OK" or "FAILED (failures=1)".
fn unittest(line: &str, ran: &mut Option<u64>) -> Option<Counts> {
    if let Some((count, _)) = line.strip_prefix("Ran ").and_then(|rest| rest.split_once(" test")) {
        *ran = number(count);
    }
    let total = ran.take_if(|_| line.starts_with("OK") || line.starts_with("FAILED ("))?;
    let count = |name| line.split(['(', ',', ')']).find_map(|it| number(it.trim().strip_prefix(name)?)).unwrap_or(0);
    let failed = count("failures=") + count("errors=");
    Some(Counts { passed: total.saturating_sub(failed + count("skipped=")), failed })
}

/// .NET's "Passed!  - Failed: 0, Passed: 3, Skipped: 0, …".
fn dotnet(line: &str) -> Option<Counts> {
    let fields = line.strip_prefix("Passed!").or_else(|| line.strip_prefix("Failed!"))?;
    let count = |name| number(fields.split_once(name)?.1.split(',').next()?.trim());
    Some(Counts { passed: count("Passed:")?, failed: count("Failed:")? })
}

/// Maven's "Tests run: 3, Failures: 1, Errors: 0, Skipped: 0".
fn surefire(line: &str) -> Option<(&str, Counts)> {
    let line = line.trim();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '[').strip_prefix("] ").unwrap_or(line);
    let mut counts = rest.strip_prefix("Tests run: ")?.split(", ").map(|field| number(field.rsplit(' ').next()?));
    let (total, failed) = (counts.next()??, counts.next()?? + counts.next()??);
    Some((line, Counts { passed: total.saturating_sub(failed + counts.next().flatten().unwrap_or(0)), failed }))
}
