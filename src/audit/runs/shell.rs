//! Splits a shell script into its simple commands. It expands nothing and runs nothing.

/// What follows a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Joint {
    And,
    Or,
    Pipe,
    Background,
    /// `;`, a new line, or the end.
    #[default]
    Then,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Simple {
    /// Without quotes and redirections.
    pub words: Vec<String>,
    /// The files that it redirects output to.
    pub writes: Vec<String>,
    pub joint: Joint,
    /// How many subshells it is in.
    pub depth: usize,
}

/// What the next word is.
#[derive(Clone, Copy, Default, PartialEq)]
enum Expect {
    #[default]
    Argument,
    Target,
    Source,
    HeredocEnd,
}

#[derive(Default)]
struct Splitter {
    done: Vec<Simple>,
    current: Simple,
    word: Option<String>,
    expect: Expect,
    heredoc_ends: Vec<String>,
    depth: usize,
}

pub(super) fn split(script: &str) -> Vec<Simple> {
    let mut splitter = Splitter::default();
    let mut rest = script;
    while let Some(c) = rest.chars().next() {
        rest = splitter.take(c, &rest[c.len_utf8()..]);
    }
    splitter.end_command(Joint::Then);
    splitter.done
}

/// The text up to the `close` that matches, and what follows it.
fn enclosed(text: &str, open: Option<char>, close: char) -> (&str, &str) {
    let (mut depth, mut is_escaped) = (0, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' if close != '\'' => is_escaped = true,
            _ if c == close && depth == 0 => return (&text[..at], &text[at + 1..]),
            _ if c == close => depth -= 1,
            _ if Some(c) == open => depth += 1,
            _ => {}
        }
    }
    (text, "")
}

/// The same for double quotes, in which a substitution may hold quotes of its own.
fn double_quoted(text: &str) -> (&str, &str) {
    match text.strip_prefix("$(") {
        Some(substitution) => ("$", enclosed(enclosed(substitution, Some('('), ')').1, None, '"').1),
        None => enclosed(text, None, '"'),
    }
}

impl Splitter {
    /// Takes in `c` and whatever belongs to it from `rest`. Gives what is left.
    fn take<'a>(&mut self, c: char, rest: &'a str) -> &'a str {
        let (text, rest) = match (c, rest.chars().next()) {
            ('\\', Some('\n')) => return &rest[1..],
            ('\\', Some(next)) => rest.split_at(next.len_utf8()),
            ('\'' | '`', _) => enclosed(rest, None, c),
            ('"', _) => double_quoted(rest),
            ('$' | '<', Some('(')) => ("$", enclosed(&rest[1..], Some('('), ')').1),
            ('#', _) if self.word.is_none() => return &rest[rest.find('\n').unwrap_or(rest.len())..],
            ('&' | '|' | ';' | '\n' | '(' | ')' | '<' | '>' | ' ' | '\t' | '\r', _) => return self.operator(c, rest),
            _ => {
                self.word.get_or_insert_default().push(c);
                return rest;
            }
        };
        self.word.get_or_insert_default().push_str(text);
        rest
    }

    fn operator<'a>(&mut self, c: char, mut rest: &'a str) -> &'a str {
        if matches!(c, '<' | '>') {
            self.word.take_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        }
        self.end_word();
        let mut eat = |next: &str| rest.strip_prefix(next).map(|after| rest = after).is_some();
        match c {
            '&' if eat("&") => self.end_command(Joint::And),
            '&' if eat(">>") || eat(">") => self.expect = Expect::Target,
            '&' => self.end_command(Joint::Background),
            '|' if eat("|") => self.end_command(Joint::Or),
            '|' => {
                eat("&");
                self.end_command(Joint::Pipe);
            }
            '>' if eat("&") => self.expect = Expect::Source,
            '>' => self.expect = Expect::Target,
            '<' if eat("<<") => self.expect = Expect::Source,
            '<' if eat("<-") || eat("<") => self.expect = Expect::HeredocEnd,
            '<' => self.expect = Expect::Source,
            '(' => self.depth += 1,
            ')' => {
                self.end_command(Joint::Then);
                self.depth = self.depth.saturating_sub(1);
            }
            ';' | '\n' => self.end_command(Joint::Then),
            _ => {}
        }
        if c == '\n' {
            for end in self.heredoc_ends.drain(..) {
                let body: usize = rest.split_inclusive('\n').take_while(|line| line.trim() != end).map(str::len).sum();
                rest = rest[body..].split_once('\n').map_or("", |(_, after)| after);
            }
        }
        rest
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match std::mem::take(&mut self.expect) {
            Expect::Argument if word == "{" || word == "}" => {}
            Expect::Argument => self.current.words.push(word),
            Expect::Target => self.current.writes.push(word),
            Expect::HeredocEnd => self.heredoc_ends.push(word),
            Expect::Source => {}
        }
    }

    fn end_command(&mut self, joint: Joint) {
        self.end_word();
        let command = std::mem::take(&mut self.current);
        if !command.words.is_empty() {
            self.done.push(Simple { joint, depth: self.depth, ..command });
        } else if let Some(group) = self.done.last_mut().filter(|_| joint != Joint::Then) {
            group.joint = joint;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(script: &str, expected: &str) {
        let shown: Vec<_> = split(script).iter().map(|it| format!("{} {:?}", it.words.join(","), it.joint)).collect();
        assert_eq!(shown.join(" "), expected);
    }

    #[test]
    fn quotes_comments_and_heredocs_hide_what_they_hold() {
        check("a 'b; c' \"d && e\" # f | g", "a,b; c,d && e Then");
        check("cat > x <<'EOF'\ncargo test\nEOF\nb", "cat Then b Then");
        check("git commit -m \"$(cat <<EOF\nsay \"a; b\"\nEOF\n)\" && c", "git,commit,-m,$ And c Then");
    }

    #[test]
    fn joints_and_redirections() {
        check("a 2>&1 | b >out || c & d \\\n e &&\n f", "a Pipe b Or c Background d,e And f Then");
        check("(cd x && a) 2>&1 | b", "cd,x And a Pipe b Then");
    }
}
