//! A note's Markdown, split into sections by what each is for. It knows nothing of claims.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::refusal::Refusal;
use crate::text::{self, among};

/// The largest note that is accepted, in bytes.
pub const MAX_BYTES: usize = 256 * 1024;

/// The Markdown dialect of a note.
pub const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);

/// What a section is for. Ordered by how much the next session needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Next,
    Goal,
    Prohibitions,
    Uncertainties,
    Questions,
    Warnings,
    Decisions,
    State,
    Other,
}

/// Lower-case words that give a heading its role; the first row that matches wins.
#[rustfmt::skip]
const LABELS: &[(Role, &[&str])] = &[
    (Role::Prohibitions, &["do not", "don't", "don’t", "dont", "don'ts", "not to do", "never", "must not", "avoid",
        "prohibitions", "prohibited", "forbidden", "off limits", "不要", "禁止", "请勿", "切勿", "不得", "금지"]),
    (Role::Uncertainties, &["uncertainty", "uncertainties", "uncertain", "unknowns", "doubts", "assumptions",
        "unverified", "untested", "not yet tested", "不确定", "不確定", "存疑", "待验证", "待测试", "未验证", "未確認"]),
    (Role::Questions, &["questions", "question", "待确认", "待决", "未决", "疑问", "开放问题"]),
    (Role::Decisions, &["decisions", "decision", "decided", "决策", "决定", "決定", "결정"]),
    (Role::Next, &["next", "action items", "pending", "remaining", "how to resume", "to resume", "resume here", "todo",
        "todos", "to do", "下一步", "接下来", "后续", "待办", "次に", "次の", "다음"]),
    (Role::Goal, &["goal", "goals", "objective", "objectives", "task", "tasks", "目标", "目標", "任务", "목표"]),
    (Role::Warnings, &["gotchas", "warnings", "warning", "risks", "invariants", "constraints", "caveats", "pitfalls",
        "blockers", "known issues", "dead ends", "what failed", "注意", "已知问题", "已知限制", "风险", "주의"]),
    (Role::State, &["state", "status", "progress", "状态", "状態", "进度", "进展", "상태"]),
];

/// Words that go with those labels in the name of a section, as in "Task summary".
#[rustfmt::skip]
const PADDING: &[&str] = &["the", "current", "open", "summary", "overview", "step", "steps", "actions", "already", "made",
    "当前", "摘要", "总结", "概述", "概要", "项"];

/// Whether `heading` names only a kind of section, as "Current state" does and "State machine" does not.
fn is_generic(heading: &str) -> bool {
    let known = || LABELS.iter().flat_map(|(_, labels)| *labels).chain(PADDING);
    let rest = known().filter(|it| !it.is_ascii()).fold(heading.to_lowercase(), |rest, it| rest.replace(it, " "));
    let mut words = rest.split(|c: char| !c.is_alphabetic() && c != '\'').filter(|word| !word.is_empty());
    words.all(|word| known().any(|label| among(label, word)))
}

impl Role {
    /// The role that a heading's words give it.
    pub fn of(heading: &str) -> Role {
        let lower = heading.to_lowercase();
        let words = lower.split(|c: char| !(c.is_ascii_alphabetic() || "'’.".contains(c)));
        let words: Vec<_> = words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()).collect();
        let padded = format!(" {} ", words.join(" "));
        let rests: Vec<_> = padded.match_indices(' ').map(|(at, _)| &padded[at + 1..]).collect();
        let is_ascii = lower.is_ascii();
        let has = |label: &&str| match label.as_bytes()[0].is_ascii() {
            true => rests.iter().any(|rest| rest.as_bytes().get(label.len()) == Some(&b' ') && rest.starts_with(label)),
            false => !is_ascii && lower.contains(label),
        };
        LABELS.iter().find(|(_, labels)| labels.iter().any(has)).map_or(Role::Other, |(role, _)| *role)
    }
}

/// A heading and what follows it, up to the next heading.
#[derive(Debug)]
pub struct Section<'a> {
    pub role: Role,
    /// Empty for the text above the first heading.
    pub heading: String,
    /// The section as written, heading included.
    pub text: &'a str,
    /// The same, without its heading.
    pub content: &'a str,
    /// Its outermost list items and its paragraphs, as written, without list markers.
    pub items: Vec<&'a str>,
}

/// A parsed note.
#[derive(Debug)]
pub struct Note<'a> {
    pub sections: Vec<Section<'a>>,
}

/// Where a section starts.
struct SectionStart {
    at: usize,
    /// 1 to 6 for a heading, 7 for a label or a tag.
    level: usize,
    heading: String,
    /// Where its content starts.
    content: usize,
}

/// Refuses a note that is too large.
pub fn check_size(bytes: usize) -> anyhow::Result<()> {
    anyhow::ensure!(bytes <= MAX_BYTES, Refusal::NoteTooLarge);
    Ok(())
}

/// `text` as it is stored: no byte-order mark, LF line ends, no white space at the end. Line numbers do not change.
pub fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned()
}

impl<'a> Note<'a> {
    /// Parses normalized text. Any text is a note.
    pub fn parse(text: &'a str) -> Self {
        let (starts, blocks) = outline(text);
        let mut blocks = blocks.into_iter().peekable();
        let mut parents: Vec<(usize, Role)> = Vec::new();
        let mut sections = Vec::new();
        for (index, start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).map_or(text.len(), |next| next.at);
            parents.retain(|(level, _)| *level < start.level);
            // A lone top heading above deeper ones is the title, whatever words it has.
            let is_title =
                index == 1 && start.level == 1 && starts.len() > 2 && starts[2..].iter().all(|s| s.level > 1);
            let role = match Role::of(&start.heading) {
                _ if is_title && start.heading.split_whitespace().count() > 2 => Role::Other,
                Role::Other => parents.last().map_or(Role::Other, |(_, role)| *role),
                role => role,
            };
            if !is_title {
                parents.push((start.level, role));
            }
            let items = std::iter::from_fn(|| blocks.next_if(|block| block.start < end))
                .map(|block| unmark(&text[block.start.max(start.content).min(block.end)..block.end.min(end)]))
                .filter(|item| !item.is_empty())
                .collect();
            let content = text[start.content.min(end)..end].trim();
            let text = text[start.at..end].trim_end();
            if !text.is_empty() {
                sections.push(Section { role, heading: start.heading.clone(), text, content, items });
            }
        }
        Note { sections }
    }

    /// The items of every section with this role.
    pub fn items(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.sections.iter().filter(move |section| section.role == role).flat_map(|section| section.items.clone())
    }

    /// What to call the note: its opening heading, else the first line of its goal, else its first line of text.
    pub fn title(&self) -> Option<&str> {
        let opening = self.sections.iter().find(|section| !section.heading.is_empty());
        let is_top = |section: &Section| section.text.starts_with("# ");
        let has_one_top = self.sections.iter().filter(|section| is_top(section)).count() == 1;
        let heading = opening
            .filter(|it| it.role == Role::Other || has_one_top && is_top(it) && !is_generic(&it.heading))
            .map(|section| section.heading.as_str());
        let mut items = self.items(Role::Goal).chain(self.sections.iter().flat_map(|section| section.items.clone()));
        heading.or_else(|| items.next()?.lines().next()).or(opening.map(|section| section.heading.as_str()))
    }

    /// The first thing to do, as one line. An appended note repeats its headings; the last is the current one.
    pub fn next_action(&self) -> Option<String> {
        let sections = self.sections.iter().filter(|section| section.role == Role::Next && !section.items.is_empty());
        let heading = &sections.clone().next()?.heading;
        let current = sections.rev().find(|section| section.heading == *heading)?;
        let open = current.items.iter().find(|item| !item.to_lowercase().starts_with("[x]"))?;
        Some(text::line(open.trim_start_matches("[ ]"), 160))
    }

    /// How many distinct uncertainties say how to verify them.
    pub fn verifiable_uncertainties(&self) -> usize {
        const MARKS: [&str; 6] = ["verify by", "verify-by", "验证方式", "验证方法", "如何验证", "核实方式"];
        let says_how = |doubt: &String| {
            let mut checks = MARKS.iter().filter_map(|mark| doubt.split_once(mark));
            checks.any(|(_, how)| how.chars().any(char::is_alphanumeric))
        };
        let sections = self.sections.iter().filter(|s| matches!(s.role, Role::Uncertainties | Role::Questions));
        let mut doubts = std::collections::HashSet::new();
        for section in sections {
            // By line, so that a table, a nested check and lines with no list markers all count. A check on a line
            // of its own belongs to the doubt above it.
            let lines: Vec<_> = section.text.lines().map(|line| unmark(line).to_lowercase()).collect();
            let column = lines.iter().position(|line| line.starts_with('|') && MARKS.iter().any(|m| line.contains(m)));
            for (at, line) in lines.iter().enumerate().skip(1) {
                let alone = MARKS.iter().any(|mark| line.trim_start_matches(['*', '_']).starts_with(mark));
                let in_table = column.is_some_and(|header| at > header + 1 && line.starts_with('|'));
                if in_table || (column != Some(at) && says_how(line)) {
                    doubts.insert(if alone { format!("{} {line}", lines[at - 1]) } else { line.clone() });
                }
            }
        }
        doubts.len()
    }
}

/// The starts of sections (the first is the top of the text), and the outermost items and paragraphs.
fn outline(text: &str) -> (Vec<SectionStart>, Vec<Range<usize>>) {
    let mut starts = vec![SectionStart { at: 0, level: 7, heading: String::new(), content: 0 }];
    let mut blocks = Vec::new();
    let (mut depth, mut in_heading) = (0, false);
    for (event, range) in Parser::new_ext(text, DIALECT).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                match tag {
                    Tag::Heading { level, .. } if depth == 0 => {
                        let level = level as usize;
                        starts.push(SectionStart {
                            at: range.start,
                            level,
                            heading: String::new(),
                            content: range.end,
                        });
                        in_heading = true;
                    }
                    Tag::Paragraph | Tag::HtmlBlock if depth == 0 => {
                        let (mut at, mut block) = (range.start, range.start);
                        for line in text[range.clone()].split_inclusive('\n') {
                            if let Some((heading, length)) = label(line) {
                                blocks.push(block..at);
                                block = at;
                                starts.push(SectionStart { at, level: 7, heading, content: at + length });
                            }
                            at += line.len();
                        }
                        blocks.push(block..range.end);
                    }
                    Tag::Item if depth == 1 => blocks.push(range),
                    _ => {}
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                in_heading &= !matches!(tag, TagEnd::Heading(_));
            }
            Event::Text(words) | Event::Code(words) if in_heading => {
                starts.last_mut().expect("the top of the text is a start").heading.push_str(&words);
            }
            _ => {}
        }
    }
    (starts, blocks)
}

/// A line that opens a section without being a heading: `**Goal:** …`, `Next steps:` or `<next_action>`.
/// Gives its words and its length.
fn label(line: &str) -> Option<(String, usize)> {
    let (words, rest) = if let Some(bold) = line.strip_prefix("**") {
        let (words, rest) = bold.split_once("**")?;
        let ends = words.ends_with([':', '：']) || rest.starts_with([':', '：']) || rest.trim().is_empty();
        ends.then_some((words, rest.trim_start_matches([':', '：'])))?
    } else if let Some(tag) = line.strip_prefix('<') {
        tag.split_once('>').filter(|(name, _)| name.chars().all(|c| c.is_ascii_lowercase() || c == '_' || c == '-'))?
    } else {
        line.split_once([':', '：']).filter(|(words, _)| words.split_whitespace().count() <= 2)?
    };
    let words = words.trim_end_matches([':', '：']);
    let known = words.chars().count() <= 30 && (Role::of(words) != Role::Other || line.starts_with('<'));
    known.then(|| (words.to_owned(), line.len() - rest.len()))
}

/// An item without its list marker, or a closing tag.
fn unmark(item: &str) -> &str {
    let item = item.trim();
    let item = item.rsplit_once("</").filter(|(_, tag)| tag.ends_with('>') && !tag.contains(' ')).map_or(item, |p| p.0);
    let number = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let marked = match number.len() < item.len() {
        true => number.strip_prefix(['.', ')']),
        false => item.strip_prefix(['-', '*', '+']),
    };
    marked.filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace)).unwrap_or(item).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str, role: Role) -> Vec<String> {
        Note::parse(&normalize(text)).items(role).map(str::to_owned).collect()
    }

    #[test]
    fn sections_are_found_however_they_are_marked() {
        for text in [
            "# Title\n## 3) Next steps (today)\n- run it\n## Files\nx",
            "\u{feff}## 下一步\r\n1. run it\r\n",
            "**Goal:** ship\n**Next action:** run it",
            "Goal: ship\nNext: run it",
            "<next_action>\nrun it\n</next_action>\n\n<files>x</files>",
            "## Next\n### Backend\nrun it\n```\n# Goal\n```",
        ] {
            assert_eq!(items(text, Role::Next), ["run it"], "{text}");
        }
    }

    #[test]
    fn a_title_gives_its_sections_no_role() {
        assert!(items("# Never retry failed payments\nintro\n## Files\n- a.rs", Role::Prohibitions).is_empty());
        assert_eq!(Role::of("Next.js upgrade"), Role::Other);
    }

    #[test]
    fn the_title_is_the_opening_heading_else_the_goal() {
        assert_eq!(Note::parse("# Tide units\n## Goal\nMetres").title(), Some("Tide units"));
        assert_eq!(Note::parse("# Task summary\nUse metres.\n# Context\nx").title(), Some("Use metres."));
        assert_eq!(Note::parse("---\nbranch: main\n---\nJust a line\nand more").title(), Some("Just a line"));
    }

    #[test]
    fn a_title_may_hold_the_name_of_a_section() {
        for title in ["Progress bar", "Task queue retries", "任务队列重试"] {
            for rest in ["Some text", "## Goal\nMetres"] {
                assert_eq!(Note::parse(&format!("# {title}\n{rest}")).title(), Some(title));
            }
        }
        for heading in ["Task summary", "Current state", "任务摘要"] {
            assert_eq!(Note::parse(&format!("# {heading}\nMetres")).title(), Some("Metres"));
        }
    }

    #[test]
    fn only_distinct_uncertainties_with_a_check_count() {
        let count = |text: &str| Note::parse(text).verifiable_uncertainties();
        assert_eq!(count("# Uncertainty\n- a, verify by: x\n- a, verify by: x\n- b\n- c, verify by:"), 1);
        assert_eq!(count("# Uncertainty\n- a\n  - **Verify by:** x\n- b\n  - **Verify by:** x"), 2);
        assert_eq!(count("# 不确定项\n- 缓存，验证方式：查日志"), 1);
        assert_eq!(count("# Unknowns\n| Doubt | Verify by |\n|---|---|\n| a | x |\n| b | y |"), 2);
        assert_eq!(count("# State\n- a, verify by: x"), 0);
    }
}
