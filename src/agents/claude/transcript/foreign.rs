//! Shells and editors that are tools of an MCP server, known by their arguments.

use serde::Deserialize;

use super::result::CallResult;
use crate::activity::End;
use crate::agents::rows::json::{ContentBlock, Text, decode, number};
use crate::text::among;

/// Words in the name of a tool that changes a file.
const EDITING: &str = "edit write replace insert patch create delete move rename";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ForeignInput<'a> {
    #[serde(borrow, alias = "cmd")]
    command: Text<'a>,
    commands: Vec<ForeignInput<'a>>,
    #[serde(alias = "script")]
    code: Text<'a>,
    language: Text<'a>,
    #[serde(alias = "workdir", alias = "working_directory")]
    pub cwd: Text<'a>,
    #[serde(alias = "file_path", alias = "filePath", alias = "relative_path", alias = "pathInProject")]
    path: Text<'a>,
    /// A tool with one of these works on a server's copy.
    #[serde(alias = "repo", alias = "bucket")]
    repository: Text<'a>,
}

impl<'a> ForeignInput<'a> {
    pub fn of(call: &ContentBlock<'a>) -> Self {
        decode(call.input)
    }

    pub fn script(&self) -> Option<String> {
        let code = Some(&self.code).filter(|_| among("shell bash sh zsh", &self.language));
        let scripts = self.commands.iter().map(|it| &it.command).chain([&self.command]).chain(code);
        let scripts: Vec<_> = scripts.map(|script| &**script).filter(|script| !script.is_empty()).collect();
        (!scripts.is_empty()).then(|| scripts.join("\n"))
    }

    /// The file that a call of `tool` changes.
    pub fn edited(&self, tool: &str) -> Option<&str> {
        let edits = tool.rsplit("__").next()?.split(['_', '-']).any(|word| among(EDITING, word));
        (edits && !self.path.is_empty() && self.repository.is_empty()).then_some(&self.path)
    }
}

/// How such a shell ended. Many report a failed command as a call that went well, so only a stated code counts.
pub(super) fn ended(result: CallResult) -> CallResult {
    let code = |line: &str| {
        let line = line.to_lowercase().replace('_', " ");
        number(line.trim_start_matches(['"', ' ', '{']).strip_prefix("exit code")?.trim_start_matches(['"', ':', ' ']))
    };
    let lines = || result.output.lines();
    let end = match (result.end, lines().take(3).chain(lines().rev().take(3)).find_map(code)) {
        (Some(End::Exit(_)), Some(code)) => Some(End::Exit(code)),
        (Some(End::Exit(0)), None) => Some(End::Unrecorded),
        (end, _) => end,
    };
    CallResult { end, ..result }
}
