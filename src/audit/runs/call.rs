//! One command of a script, and how much of its output could be seen.

use std::path::PathBuf;

use super::tools::program;
use crate::text::among;

/// Programs that pass on some of what is piped into them.
const FILTERS: &str = "head tail grep egrep rg tee cat sed awk sort uniq cut tr wc jq less";

/// How much of a command's output reached the transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct View {
    /// At most so many of the first lines, or of the last.
    pub head: Option<usize>,
    pub tail: Option<usize>,
    /// Only lines that were picked out, and whether a failure would have been among them.
    pub is_filtered: bool,
    pub drops_failures: bool,
    /// It went to a file.
    pub is_hidden: bool,
}

/// One simple command.
#[derive(Clone, Debug, Default)]
pub(super) struct ShellCall {
    /// Without quotes, assignments and redirections.
    pub words: Vec<String>,
    /// `None` if it is on another machine, or the script does not tell.
    pub folder: Option<PathBuf>,
    pub is_remote: bool,
    /// Whether the script's success shows that this succeeded.
    pub decides: bool,
    /// Whether it only passes on another's output.
    pub is_filter: bool,
    pub view: View,
    /// The files that its output went to.
    pub writes: Vec<String>,
    /// The calls that succeeded if this one ran, and those of which one failed.
    pub needs: Vec<usize>,
    pub rescues: Vec<usize>,
    /// The calls whose status `$?` holds here, and the first of the last pipeline.
    pub follows: Vec<usize>,
    pub follows_pipe: Option<usize>,
}

impl ShellCall {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program(word))
    }

    /// The arguments that are no flags.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.words.iter().skip(1).map(String::as_str).filter(|word| !word.starts_with('-'))
    }

    pub fn can_filter(&self) -> bool {
        among(FILTERS, self.program())
    }

    /// Narrows what is seen of its output, which is piped through `filter`.
    pub fn pass_through(&mut self, filter: &ShellCall) {
        let lines = filter.words.iter().find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok());
        let by_bytes = filter.words.iter().any(|word| word.starts_with("-c"));
        let lines = Some(if by_bytes { 0 } else { lines.unwrap_or(10) });
        let arguments = filter.words[1..].join(" ").to_lowercase();
        match filter.program() {
            "head" => self.view.head = lines,
            "tail" => self.view.tail = lines,
            "tee" => self.writes.extend(filter.operands().map(str::to_owned)),
            "cat" | "less" | "tr" => {}
            "grep" | "egrep" | "rg" => {
                let is_inverted = filter.words.iter().any(|word| word.starts_with('-') && word.contains('v'));
                let picks_failures = ["fail", "result", "tests", "passed"].iter().any(|word| arguments.contains(word));
                self.view.is_filtered = true;
                self.view.drops_failures |= if is_inverted { arguments.contains("fail") } else { !picks_failures };
            }
            _ => (self.view.is_filtered, self.view.drops_failures) = (true, true),
        }
    }
}
