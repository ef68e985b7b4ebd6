//! What only a script tells of its commands: the folder of each, whose exit status was reported, and where output went.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser};

use super::call::ShellCall;
use super::tools::program;
use crate::text::among;

/// How deep a script is followed into its own parts and into the scripts that it quotes.
const DEEPEST: usize = 24;
const MOST_CALLS: usize = 200;

/// The commands of `script`, which starts in `folder`, in the order in which they are written.
pub(super) fn calls(script: &str, folder: &Path) -> Vec<ShellCall> {
    let mut walk = Walk { home: home(folder), start: folder.into(), ..Walk::default() };
    walk.shell.folder = Some(folder.into());
    let proven = walk.script(script, &ShellCall::default());
    for at in proven.into_iter().chain(walk.fatal) {
        walk.calls[at].decides = true;
    }
    walk.calls
}

/// The home folder that `folder` lies in, which is all that a transcript tells of `~`.
fn home(folder: &Path) -> Option<PathBuf> {
    let is_home =
        |it: &&Path| *it == Path::new("/root") || it.parent().is_some_and(|up| up == "/home" || up == "/Users");
    folder.ancestors().find(is_home).map(Path::to_owned)
}

/// What a subshell changes only for itself.
#[derive(Clone, Default)]
struct ShellState {
    folder: Option<PathBuf>,
    earlier: Vec<Option<PathBuf>>,
    variables: HashMap<String, String>,
    errexit: bool,
    pipefail: bool,
}

#[derive(Default)]
struct Walk {
    calls: Vec<ShellCall>,
    shell: ShellState,
    start: PathBuf,
    home: Option<PathBuf>,
    depth: usize,
    /// Calls whose failure would have ended the script.
    fatal: Vec<usize>,
    last: (Vec<usize>, Option<usize>),
}

/// A command or a compound, with the operator before it.
struct ShellLink<'a> {
    operator: &'static str,
    node: Node<'a>,
    redirects: Vec<Node<'a>>,
}

/// Lays `node` out as the shell reads it. The grammar nests lists, pipes and redirections by other rules.
fn lay_out<'a>(node: Node<'a>, operator: &mut &'static str, links: &mut Vec<ShellLink<'a>>) {
    let mut stack = vec![node];
    while let Some(node) = stack.pop() {
        match node.kind() {
            "list" | "pipeline" | "redirected_statement" | "heredoc_redirect" => {
                stack.extend(children(node).into_iter().rev());
            }
            "&&" => *operator = "&&",
            "||" => *operator = "||",
            "|" | "|&" => *operator = "|",
            "file_redirect" => links.last_mut().into_iter().for_each(|link| link.redirects.push(node)),
            kind if !node.is_named() || kind.starts_with("here") || kind == "comment" => {}
            _ => links.push(ShellLink { operator: std::mem::take(operator), node, redirects: Vec::new() }),
        }
    }
}

fn written<'t>(node: Node, text: &'t str) -> &'t str {
    &text[text.ceil_char_boundary(node.start_byte())..text.ceil_char_boundary(node.end_byte())]
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// Each method gives the calls that have succeeded if what it walks has. `around` is what they inherit.
impl Walk {
    fn script(&mut self, script: &str, around: &ShellCall) -> Vec<usize> {
        let mut parser = Parser::new();
        // The grammar's scanner looks characters up in a table of 256, and crashes on some beyond it.
        let ascii: Vec<_> = script.bytes().map(|byte| if byte.is_ascii() { byte } else { b'_' }).collect();
        let tree =
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().and_then(|()| parser.parse(ascii, None));
        let proven = tree.as_ref().map(|tree| self.block(&children(tree.root_node()), script, around));
        // Of a script that was cut or is no shell's, the commands are known, but not whose status came last.
        proven.filter(|_| tree.is_some_and(|tree| !tree.root_node().has_error())).unwrap_or_default()
    }

    fn block(&mut self, nodes: &[Node], text: &str, around: &ShellCall) -> Vec<usize> {
        let mut proven = Vec::new();
        for (at, node) in nodes.iter().enumerate().filter(|(_, node)| node.is_named() && node.kind() != "comment") {
            let mut links = Vec::new();
            lay_out(*node, &mut "", &mut links);
            let is_top = self.depth == 0 && around.needs.is_empty();
            proven = self.chain(&links, text, around);
            if nodes.get(at + 1).is_some_and(|next| next.kind() == "&") {
                proven.clear();
            }
            // `set -e` passes over a failure to the left of `&&`.
            if self.shell.errexit && is_top && links.iter().all(|link| link.operator != "&&") {
                self.fatal.extend(&proven);
            }
            self.last.0.clone_from(&proven);
        }
        proven
    }

    fn chain(&mut self, links: &[ShellLink], text: &str, around: &ShellCall) -> Vec<usize> {
        let mut proven = Vec::new();
        for pipeline in links.chunk_by(|_, next| next.operator == "|") {
            let mut around = around.clone();
            let is_rescue = pipeline[0].operator == "||";
            if is_rescue { &mut around.rescues } else { &mut around.needs }.extend(&proven);
            let first = self.calls.len();
            let own = self.pipeline(pipeline, text, &around);
            let exits = |call: &ShellCall| call.program() == "exit" && call.operands().next() != Some("0");
            match is_rescue {
                true if self.calls[first..].iter().any(exits) && self.depth == 0 => self.fatal.extend(&proven),
                true => proven.clear(),
                false => proven.extend(own),
            }
        }
        proven
    }

    fn pipeline(&mut self, links: &[ShellLink], text: &str, around: &ShellCall) -> Vec<usize> {
        let (first, mut proven) = (self.calls.len(), Vec::new());
        for (at, link) in links.iter().enumerate() {
            let start = self.calls.len();
            let own = self.unit(link.node, text, around);
            proven = if self.shell.pipefail { [proven, own].concat() } else { own };
            if at > 0 && start < self.calls.len() && self.calls[start].can_filter() {
                self.calls[start].is_filter = true;
                let filter = self.calls[start].clone();
                self.calls[first..start].iter_mut().for_each(|call| call.pass_through(&filter));
            }
            for redirect in link.redirects.iter().chain(&children(link.node)).filter(|it| it.kind() == "file_redirect")
            {
                let (written, target) = (written(*redirect, text), redirect.child_by_field_name("destination"));
                let target = target.map(|target| self.word(target, text)).unwrap_or_default();
                if written.contains('>') && target.parse::<u8>().is_err() {
                    for call in &mut self.calls[first..] {
                        // With only its errors gone, a tool still shows its summary, but silence proves nothing.
                        *(if written.starts_with("2>") {
                            &mut call.view.is_filtered
                        } else {
                            &mut call.view.is_hidden
                        }) = true;
                        call.writes.extend(Some(target.clone()).filter(|file| !file.starts_with("/dev/")));
                    }
                }
            }
        }
        self.last.1 = Some(first);
        proven
    }

    fn unit(&mut self, node: Node, text: &str, around: &ShellCall) -> Vec<usize> {
        if self.depth == DEEPEST || self.calls.len() >= MOST_CALLS {
            return Vec::new();
        }
        self.depth += 1;
        let (parts, first) = (children(node), self.calls.len());
        let proven = match node.kind() {
            "command" => self.command(node, text, around),
            "compound_statement" => self.block(&parts, text, around),
            "subshell" => self.apart(|walk| walk.block(&parts, text, around)),
            "command_substitution" => {
                let proven = self.apart(|walk| walk.block(&parts, text, around));
                self.calls[first..].iter_mut().for_each(|call| call.view.is_filtered = true);
                proven
            }
            "variable_assignment" => {
                let [name, value] =
                    ["name", "value"].map(|field| node.child_by_field_name(field).map(|it| self.word(it, text)));
                self.shell.variables.insert(name.unwrap_or_default(), value.unwrap_or_default());
                parts.iter().flat_map(|part| self.unit(*part, text, around)).collect()
            }
            "string" => parts.iter().flat_map(|part| self.unit(*part, text, around)).collect(),
            "if_statement" => {
                let (condition, body) = parts.split_at(parts.iter().position(|it| it.kind() == "then").unwrap_or(0));
                let held = self.block(condition, text, around);
                for part in body {
                    let mut around = around.clone();
                    if part.kind().starts_with("el") { &mut around.rescues } else { &mut around.needs }.extend(&held);
                    self.block(&[*part], text, &around);
                }
                Vec::new()
            }
            "function_definition" => Vec::new(),
            _ => {
                self.block(&parts, text, around);
                Vec::new()
            }
        };
        self.depth -= 1;
        proven
    }

    fn apart(&mut self, walk: impl FnOnce(&mut Self) -> Vec<usize>) -> Vec<usize> {
        let outer = self.shell.clone();
        let proven = walk(self);
        self.shell = outer;
        proven
    }

    fn command(&mut self, node: Node, text: &str, around: &ShellCall) -> Vec<usize> {
        let parts = children(node);
        let is_word =
            |part: &&Node| !among("variable_assignment file_redirect herestring_redirect subshell", part.kind());
        let mut words: Vec<_> = parts.iter().filter(is_word).map(|part| self.word(*part, text)).collect();
        words.drain(
            ..words
                .iter()
                .take_while(|word| among("time sudo env exec nice nohup", word) || word.contains('='))
                .count(),
        );
        if let Some(inner) = parts.iter().find(|part| part.kind() == "subshell") {
            return self.unit(*inner, text, around);
        }
        let (follows, follows_pipe) = self.last.clone();
        let folder = self.shell.folder.clone().filter(|_| !around.is_remote);
        let call = ShellCall { words, folder, follows, follows_pipe, ..around.clone() };
        self.change_state(&call);
        let is_shell = |pair: &[String]| among("bash sh zsh", program(&pair[0])) && among("-c -lc -ec", &pair[1]);
        if let Some(inner) = call.words.windows(2).position(is_shell).and_then(|at| call.words.get(at + 2)) {
            let is_remote = around.is_remote || call.program() == "ssh";
            return self.apart(|walk| walk.script(inner, &ShellCall { is_remote, ..around.clone() }));
        }
        if call.program() == "ssh" {
            let takes_value = |at: usize| among("-i -p -o -l -F -J", &call.words[at - 1]);
            let host = (1..call.words.len()).find(|at| !call.words[*at].starts_with('-') && !takes_value(*at));
            let inner = call.words[host.map_or(call.words.len(), |host| host + 1)..].join(" ");
            return self.apart(|walk| walk.script(&inner, &ShellCall { is_remote: true, ..around.clone() }));
        }
        self.calls.push(call);
        vec![self.calls.len() - 1]
    }

    fn change_state(&mut self, call: &ShellCall) {
        let shell = &mut self.shell;
        match (call.program(), call.operands().next()) {
            ("popd", _) => shell.folder = shell.earlier.pop().flatten(),
            ("cd", None) if call.words.last().is_some_and(|word| word == "-") => {
                shell.folder = shell.earlier.pop().flatten()
            }
            ("cd" | "pushd", target) => {
                shell.earlier.push(shell.folder.clone());
                shell.folder = match target.unwrap_or("~") {
                    "$(git rev-parse --show-toplevel)" | "$CLAUDE_PROJECT_DIR" => Some(self.start.clone()),
                    target if target.contains(['$', '`']) => None,
                    target if target.starts_with('~') => {
                        self.home.as_ref().map(|home| home.join(target[1..].trim_start_matches('/')))
                    }
                    target if target.starts_with('/') => Some(target.into()),
                    target => shell.folder.as_ref().map(|folder| folder.join(target)),
                };
            }
            ("set", _) => {
                let flag = |sign| call.words.iter().any(|word| word.starts_with(sign) && word.contains('e'));
                shell.errexit = (shell.errexit || flag('-')) && !flag('+');
                shell.pipefail |= call.operands().any(|word| word == "pipefail");
            }
            _ => {}
        }
    }

    /// A word without its quotes, and with the variables that the script itself has set.
    fn word(&self, node: Node, text: &str) -> String {
        let written = written(node, text);
        let mut word =
            shlex::split(written).filter(|words| words.len() == 1).map_or(written.into(), |words| words.concat());
        for (name, value) in self.shell.variables.iter().filter(|_| !written.starts_with('\'') && written.contains('$'))
        {
            if let Some(rest) = word.strip_prefix(&format!("${{{name}}}")).or(word.strip_prefix(&format!("${name}")))
                && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            {
                word = format!("{value}{rest}");
            }
        }
        word
    }
}

#[cfg(test)]
mod tests {
    use super::super::call::View;
    use super::*;

    fn call(script: &str) -> ShellCall {
        let found = calls(script, Path::new("/home/me/tide")).into_iter().find(|call| call.program() == "pytest");
        found.unwrap_or_else(|| panic!("{script}"))
    }

    #[test]
    fn the_exit_status_is_one_commands_only_where_the_shell_makes_it_so() {
        for script in [
            "cd api && pytest 2>&1 && echo ok",
            "log=$(pytest) && echo \"$log\"",
            "set -e\npytest\necho ok",
            "set -o pipefail; pytest | tail",
            "pytest || exit 1; echo ok",
            "bash -c 'ls; pytest'",
            "ls | head && CI=1 pytest > log",
            "git commit -m \"$(cat <<'EOF'\nSad :(\nEOF\n)\" && pytest",
            "cat > a.py <<EOF && pytest\npass\nEOF",
        ] {
            assert!(call(script).decides, "{script}");
        }
        for script in [
            "ls && pytest 2>&1 | tail -5",
            "pytest; echo done",
            "pytest || true",
            "set -e\npytest 2>err && mv a b\necho ok",
            "pytest &",
            "! pytest",
            "for i in 1 2; do pytest; done",
            "if pytest; then echo ok; fi",
        ] {
            assert!(!call(script).decides, "{script}");
        }
    }

    #[test]
    fn the_folder_follows_the_script() {
        for (script, folder) in [
            ("cd api && pytest", Some("/home/me/tide/api")),
            ("(cd api); pytest", Some("/home/me/tide")),
            ("pushd ../app && ls && popd && pytest", Some("/home/me/tide")),
            ("D=../app; cd \"$D\" && pytest", Some("/home/me/tide/../app")),
            ("cd ~/app && pytest", Some("/home/me/app")),
            ("cd \"$ELSEWHERE\" && pytest", None),
            ("ssh -p 22 box 'cd tide && pytest'", None),
        ] {
            assert_eq!(call(script).folder.as_deref(), folder.map(Path::new), "{script}");
        }
    }

    #[test]
    fn a_filter_narrows_only_its_own_pipeline() {
        assert_eq!(call("ls && pytest 2>&1 | tail -n 5").view, View { tail: Some(5), ..View::default() });
        assert_eq!(call("pytest && ls 2>&1 | head").view, View::default());
        assert!(call("pytest | grep PASS").view.drops_failures && !call("pytest | grep -i fail").view.drops_failures);
    }

    #[test]
    fn deep_nesting_costs_no_stack() {
        let script = format!("{}pytest{}", "( ".repeat(2000), " )".repeat(2000));
        assert!(calls(&script, Path::new("/")).is_empty());
    }
}
