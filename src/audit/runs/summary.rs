//! Reads what test runners print: the counts in their summaries, and the names of what passed and failed.

use super::Counts;
use crate::text::among;

/// How many names are kept.
const MOST_FAILING: usize = 12;
const MOST_PASSING: usize = 2000;

/// What one output shows of tests.
#[derive(Clone, Debug, Default)]
pub(super) struct TestTally {
    /// The sums over all summaries.
    pub counts: Option<Counts>,
    /// How many passed in each summary, and any other way to count them.
    pub groups: Vec<u64>,
    /// The line that best shows a failure, and the same for a pass.
    pub failure: Option<String>,
    pub success: Option<String>,
    /// The line that says that there was nothing to run.
    pub nothing: Option<String>,
    pub failing: Vec<String>,
    pub passing: Vec<String>,
    /// The runner's language, where its output tells.
    pub language: &'static str,
    /// Whether the runner says that it left tests out.
    pub is_narrowed: bool,
    /// Python's "Ran 3 tests", until its verdict comes.
    ran: Option<u64>,
    /// Go's tests that passed and failed, and its subtests that passed.
    go: (Counts, u64),
}

impl TestTally {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> TestTally {
        let mut tally = TestTally::default();
        lines.for_each(|line| tally.take(line));
        let (tests, subtests) = tally.go;
        // Without `-v`, Go names only the tests that failed.
        if tests.passed > 0 && tally.counts.is_none() {
            tally.counts = Some(tests);
            tally.groups = vec![tests.passed, subtests, tests.passed + subtests];
        }
        tally
    }

    /// Whether tests ran at all, or a runner found none.
    pub fn is_seen(&self) -> bool {
        self.failure.is_some() || self.success.is_some() || self.nothing.is_some()
    }

    fn take(&mut self, line: &str) {
        let words: Vec<_> = line.split_whitespace().take(4).collect();
        match words[..] {
            ["---", verdict @ ("PASS:" | "FAIL:"), name, ..] => {
                let (passed, is_inner) = (u64::from(verdict == "PASS:"), name.contains('/'));
                *(if is_inner { &mut self.go.1 } else { &mut self.go.0.passed }) += passed;
                self.go.0.failed += u64::from(passed == 0 && !is_inner);
                self.language = "go";
                self.name(line, passed == 1);
                self.failure = self.failure.take().or((passed == 0).then(|| line.into()));
            }
            [verdict @ ("ok" | "FAIL" | "?"), _, end, ..] if is_go_ending(end) => {
                self.language = "go";
                match verdict {
                    "FAIL" => drop(self.failure.get_or_insert(line.into())),
                    _ if line.contains("[no test") => self.nothing = Some(line.into()),
                    _ => self.success = Some(line.into()),
                }
                // A package that was not found has no test to blame.
                if !line.contains("[no test") && !line.contains("[setup failed]") {
                    self.name(line, verdict == "ok");
                }
            }
            // Bun counts a file that did not load apart from the tests that failed.
            [count, "error" | "errors"] if self.language == "js" && number(count).is_some_and(|it| it > 0) => {
                self.failure.get_or_insert(line.into());
            }
            ["FAIL"] => drop(self.failure.get_or_insert(line.into())),
            ["Ran", count, "test" | "tests", "in"] => self.ran = number(count),
            ["OK" | "FAILED", ..] if self.ran.is_some() => {
                let count = |name| line.split(['(', ',', ')']).find_map(|it| number(it.trim().strip_prefix(name)?));
                let [failed, errors, skipped] = ["failures=", "errors=", "skipped="].map(|it| count(it).unwrap_or(0));
                let total = self.ran.take().unwrap_or(0);
                self.language = "python";
                self.add(
                    Counts { passed: total.saturating_sub(failed + errors + skipped), failed: failed + errors },
                    line,
                );
            }
            // Jest and Vitest count a file that did not load only here.
            ["Test", "Suites:" | "Files", ..] | ["Suites:", ..] => {
                self.language = "js";
                self.failure = self.failure.take().or(line.contains(" failed").then(|| line.into()));
            }
            ["No", "tests" | "test", "found," | "found" | "files", ..] => self.nothing = Some(line.into()),
            _ if line.contains("no tests ran in") => self.nothing = Some(line.into()),
            _ => match (counts(line), named(line)) {
                (Some(counts), _) => self.add(counts, line),
                (_, Some(has_passed)) => self.name(line, has_passed),
                _ => {}
            },
        }
        let is_left_out =
            line.ends_with(" filtered out") || line.contains(" filtered out;") || line.contains(" deselected");
        self.is_narrowed |= is_left_out && !line.contains(" 0 filtered");
    }

    fn name(&mut self, line: &str, has_passed: bool) {
        let (names, most) =
            if has_passed { (&mut self.passing, MOST_PASSING) } else { (&mut self.failing, MOST_FAILING) };
        if names.len() < most && (has_passed || !names.iter().any(|name| name == line)) {
            names.push(line.into());
        }
    }

    fn add(&mut self, counts: Counts, line: &str) {
        let is_pytest = line.contains(" in ") && line.trim_start_matches(['=', ' ']).starts_with(char::is_numeric);
        self.language = match () {
            _ if line.starts_with("test result:") || line.starts_with("Summary [") => "rust",
            _ if line.contains("Tests run:") => "java",
            _ if line.contains("! ") && line.contains("Total:") => "dotnet",
            _ if line.contains(" examples, ") || line.contains(" runs, ") => "ruby",
            _ if line.ends_with(" pass") || line.contains(" passing (") => "js",
            _ if is_pytest && self.language.is_empty() => "python",
            _ => self.language,
        };
        let sum = self.counts.get_or_insert_default();
        *sum = Counts { passed: sum.passed + counts.passed, failed: sum.failed + counts.failed };
        self.groups.extend(Some(counts.passed).filter(|passed| *passed > 0));
        match counts {
            Counts { failed: 1.., .. } if sum.failed == counts.failed => self.failure = Some(line.into()),
            Counts { failed: 1.., .. } => {}
            Counts { passed: 1.., .. } if self.groups.iter().all(|it| *it <= counts.passed) => {
                self.success = Some(line.into())
            }
            Counts { passed: 1.., .. } => {}
            // "0 fail" alone is the end of a summary whose start was cut.
            _ if line.contains("fail") && !line.contains("pass") && !line.contains(", ") => {}
            _ => drop(self.nothing.get_or_insert(line.into())),
        }
    }
}

/// Whether `word` is how Go ends its line about a package.
fn is_go_ending(word: &str) -> bool {
    among("(cached) [no [build [setup", word) || word.strip_suffix('s').is_some_and(|time| time.parse::<f32>().is_ok())
}

/// Whether the test or file that `line` names has passed.
fn named(line: &str) -> Option<bool> {
    let opens = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let is_result = |end: &str| line.ends_with(end) && (line.starts_with("test ") || line.contains(" > "));
    let has_failed = opens(&["FAILED ", "FAIL ", "FAIL: ", "not ok ", "(fail) ", "✗ ", "× ", "✕ ", "● ", "rspec ./"])
        || is_result(" FAILED")
        || line.ends_with("<<< FAILURE!")
        || line.starts_with("ERROR ") && line.contains(".py");
    let has_passed = opens(&["PASS ", "(pass) ", "✓ ", "✔ "]) || is_result("... ok") || line.contains(" PASSED");
    (has_failed || has_passed).then_some(!has_failed)
}

/// Bounded, so that no sum of them overflows.
fn number(word: &str) -> Option<u64> {
    word.parse::<u32>().ok().map(u64::from)
}

const PASSED: &str = "passed pass passing passes succeeded";
const FAILED: &str = "failed fail failing failure failures fails error errors errored";
const TOTAL: &str = "total tests test examples example runs run specs completed";
const ASIDE: &str = "skipped skip skips ignored pending pendings todo measured filtered deselected xfailed xpassed flaky \
    assertions assertion warning warnings omissions notifications cancelled incomplete risky excluded doctests doctest \
    rerun subtests slow leaky";
const GLUE: &str = "result results summary ok in out of with and all finished duration time elapsed info unexpected \
    executed seconds s ms were";

/// The counts in a line that holds little but counts, as every runner's summary does: "2 passed, 1 failed in 0.1s",
/// "Tests run: 3, Failures: 1", "# pass 3". It needs no list of runners.
fn counts(line: &str) -> Option<Counts> {
    // Maven repeats the counts of each class in its total.
    if line.len() > 200 || !line.contains(|c: char| c.is_ascii_digit()) || line.contains("Time elapsed") {
        return None;
    }
    let line = line.trim_start_matches('ℹ').split(", Duration:").next()?.to_lowercase();
    let words = line.split(|c: char| !c.is_alphanumeric() && !".%:".contains(c)).map(|word| word.trim_end_matches('.'));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let is_known = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || [PASSED, FAILED, TOTAL, ASIDE, GLUE].iter().any(|list| among(list, word.trim_end_matches(':')))
    };
    // A label of its own may come first, as a wrapper's does.
    let label = words.iter().take(3).position(|word| word.ends_with(':') && !is_known(word)).map_or(0, |at| at + 1);
    let words = &words[label..];
    if !words.iter().all(|word| is_known(word)) {
        return None;
    }
    let noun = |at: usize| {
        let before = at.checked_sub(1).map(|at| words[at]);
        let labelled = before.and_then(|word| word.strip_suffix(':')).or(before.filter(|_| words.len() == 2));
        let next = |offset: usize| words.get(at + offset).copied().filter(|word| !word.ends_with(':'));
        let outcome =
            next(2).filter(|word| next(1).is_some_and(|it| among("test tests", it)) && among("passed failed", word));
        outcome.or(next(1).filter(|word| !among(GLUE, word) && !word.starts_with(char::is_numeric))).or(labelled)
    };
    let [mut passed, mut failed, mut total, mut skipped]: [Option<u64>; 4] = [None; 4];
    for (at, count) in words.iter().enumerate().filter_map(|(at, word)| Some((at, number(word)?))) {
        let sum: &mut Option<u64> = match noun(at) {
            Some(noun) if among(PASSED, noun) => &mut passed,
            Some(noun) if among(FAILED, noun) => &mut failed,
            Some(noun) if among(TOTAL, noun) => &mut total,
            Some(noun) if among("skipped skip skips pending pendings deselected", noun) => &mut skipped,
            None if at >= 2 && words[at - 2..at] == ["out", "of"] => &mut total,
            _ => continue,
        };
        *sum = Some(sum.unwrap_or(0) + count);
    }
    // "3 errors" and "0 errors, 2 warnings" are a compiler's as well.
    let is_of_tests =
        passed.is_some() || total.is_some() || line.contains("fail") || line.contains(" in ") && label == 0;
    let says_ok = words.first() == Some(&"ok") && total.is_some();
    let is_idle = skipped.is_some() && words.len() > 2;
    ((passed.is_some() || failed.is_some() || says_ok || is_idle)
        && (is_of_tests || is_idle)
        && (label == 0 || passed.is_some()))
    .then(|| {
        let failed = failed.unwrap_or(0);
        let rest = total.unwrap_or(0).saturating_sub(failed + skipped.unwrap_or(0));
        Counts { passed: passed.unwrap_or(rest), failed }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The runners that could be run are in `tests/it/runs/runners.jsonl`; these are shapes of counts.
    #[test]
    fn a_line_of_counts_is_a_summary_whoever_prints_it() {
        for (line, passed, failed) in [
            ("Results: 8 passed, 0 failed", 8, 0),
            ("Pytest: 2 passed, 1 failed", 2, 1),
            ("96 examples, 2 failures, 4 pending", 90, 2),
            ("48 tests completed, 5 failed", 43, 5),
            ("Tests: 5, Assertions: 9, Failures: 1.", 4, 1),
            ("OK (5 tests, 9 assertions)", 5, 0),
            ("100% tests passed, 0 tests failed out of 5", 5, 0),
            ("Failed!  - Failed: 4, Passed: 69, Skipped: 0, Total: 73, Duration: 1 s - Tide.dll", 69, 4),
            ("All 8 tests passed", 8, 0),
        ] {
            assert_eq!(counts(line), Some(Counts { passed, failed }), "{line}");
        }
        for line in [
            "3 failed attempts to log in",
            "Found 2 errors.",
            "0 errors, 2 warnings",
            "[main 1a2b3c4] 5 passed",
            "3 tests",
        ] {
            assert_eq!(counts(line), None, "{line}");
        }
    }
}
