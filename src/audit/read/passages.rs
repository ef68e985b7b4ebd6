//! Markdown as a list of passages: plain text with its code spans, each tied to the heading or lead-in above it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::cues::*;
use super::tokens::cues_of;
use crate::audit::paths;
use crate::note::DIALECT;

/// A heading, paragraph, list item, table row or line of code.
#[derive(Debug, Default)]
pub struct Passage {
    /// Code spans are in backticks, and a line end is the end of a sentence.
    pub text: String,
    pub form: Form,
    /// The heading, list item or lead-in that it comes under.
    pub parent: Option<usize>,
    /// The note's line at each offset where that changes.
    pub lines: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Prose,
    /// The first heading, if it is of the top level.
    Title,
    Heading,
    Task {
        done: bool,
    },
    Row,
    Quote,
    Code,
}

impl Passage {
    pub fn line_at(&self, offset: usize) -> usize {
        let after = self.lines.partition_point(|(start, _)| *start <= offset);
        self.lines.get(after.saturating_sub(1)).map_or(1, |(_, line)| *line)
    }

    /// Whether it introduces what follows.
    pub fn is_lead_in(&self) -> bool {
        matches!(self.form, Form::Title | Form::Heading) || self.text.trim_end().ends_with([':', '：'])
    }
}

/// Column titles that give their cells a meaning.
const TELLING_COLUMNS: Cues =
    COMMIT | STATUS | PUSH | MERGE | BRANCH | IMAGE | CONTAINER | PLAN | PAST | IF | DEFAULT | LINE;

/// The rank of a label, which is below every heading.
const LABEL: usize = 7;

#[derive(Default)]
struct Walker {
    passages: Vec<Passage>,
    open: Passage,
    /// The open headings, with their levels.
    headings: Vec<(usize, usize)>,
    /// For each open list item, its first passage once it has one.
    items: Vec<Option<usize>>,
    /// The paragraph that introduces the block after it.
    lead_in: Option<usize>,
    /// The first row of the open table, and the label that it gives each column.
    titles: String,
    columns: Vec<String>,
    column: usize,
    quotes: usize,
    /// How many struck-out spans and images are open.
    hidden: usize,
    is_verbatim: bool,
    /// The target of the open link.
    link: String,
}

pub fn passages(note: &str) -> Vec<Passage> {
    let ends: Vec<_> = memchr::memchr_iter(b'\n', note.as_bytes()).collect();
    let mut reader = Walker::default();
    for (event, range) in Parser::new_ext(note, DIALECT).into_offset_iter() {
        let line = ends.partition_point(|end| *end < range.start) + 1;
        match event {
            Event::Start(tag) => reader.start(tag, line),
            Event::End(tag) => reader.end(tag, &note[range], line),
            Event::Text(text) if reader.is_verbatim => reader.verbatim(&text, line),
            Event::Html(text) => reader.html(&text, line),
            Event::Text(text) => {
                // Markdown takes the underscores of `__init__.py` for emphasis.
                let is_dunder = note[..range.start].ends_with("__") && note[range.end..].starts_with("__");
                let is_path = is_dunder && note[range.end + 2..].starts_with(['.', '/']) && !text.contains(' ');
                reader.push(&if is_path { format!("__{text}__") } else { text.replace('`', " ") }, line);
            }
            Event::Code(text) => reader.push(&format!("`{}`", text.replace('`', " ")), line),
            Event::InlineHtml(tag) if tag.starts_with("<br") => reader.push(", ", line),
            Event::InlineHtml(tag) if matches!(&*tag, "<code>" | "</code>") => reader.push("`", line),
            Event::InlineHtml(_) => reader.push("<>", line),
            Event::TaskListMarker(done) => reader.open.form = Form::Task { done },
            Event::SoftBreak | Event::HardBreak => {
                let start = line.checked_sub(2).map_or(0, |above| ends[above] + 1);
                let wraps = is_wrapped(&note[start..range.start], &note[range.end..]);
                reader.open.text.push(if wraps { ' ' } else { '\n' });
            }
            _ => {}
        }
    }
    reader.passages
}

/// Whether a sentence runs on from `line` into `rest`.
fn is_wrapped(line: &str, rest: &str) -> bool {
    let next = rest.trim_start_matches([' ', '>']);
    let opening = next[..next.floor_char_boundary(24)].split(['\n', '`']).next().unwrap_or_default();
    let last = line.rsplit(' ').next().unwrap_or_default();
    let is_cut = last.ends_with([',', '，', '、']) || {
        let cues = if last.bytes().all(|byte| byte.is_ascii_lowercase()) { cues_of(last) } else { 0 };
        cues & (IN | ON | TO | FROM | OF | AND | OR | BE | PLAN | IF | BUT | WHICH) != 0
            || (cues & NOT != 0 && cues & NO == 0)
            || matches!(last, "a" | "an" | "the")
    };
    let is_label = opening.contains([':', '：']);
    is_cut || (!is_label && line.len() >= 60 && next.starts_with(|c: char| c.is_alphanumeric() || "`(*".contains(c)))
}

impl Walker {
    fn push(&mut self, text: &str, line: usize) {
        if self.hidden > 0 {
            return;
        }
        if self.open.lines.last().is_none_or(|(_, last)| *last != line) {
            self.open.lines.push((self.open.text.len(), line));
        }
        let plain = |c: char| {
            if c == '’' {
                '\''
            } else if c.is_whitespace() {
                ' '
            } else {
                c
            }
        };
        self.open.text.extend(text.chars().map(plain));
    }

    /// Ends the open passage, and gives its index unless it is empty.
    fn close(&mut self) -> Option<usize> {
        let mut passage = std::mem::take(&mut self.open);
        if passage.text.trim().is_empty() {
            self.open.form = passage.form;
            return None;
        }
        if self.quotes > 0 && passage.form == Form::Prose {
            passage.form = Form::Quote;
        }
        let item = self.items.iter().rev().take(2).find_map(|item| *item);
        passage.parent = item.or(self.lead_in).or(self.headings.last().map(|(_, heading)| *heading));
        let index = self.passages.len();
        self.passages.push(passage);
        if let Some(item) = self.items.last_mut() {
            item.get_or_insert(index);
        }
        Some(index)
    }

    fn close_heading(&mut self, level: usize) {
        self.open.form = if level == 1 && self.headings.is_empty() { Form::Title } else { Form::Heading };
        self.headings.retain(|(above, _)| *above < level);
        self.lead_in = None;
        let heading = self.close();
        self.headings.extend(heading.map(|heading| (level, heading)));
        self.open.form = Form::Prose;
    }

    fn start(&mut self, tag: Tag, line: usize) {
        match tag {
            Tag::Strikethrough | Tag::Image { .. } => self.hidden += 1,
            Tag::Emphasis | Tag::Strong => {}
            Tag::Link { dest_url, .. } => self.link = dest_url.split('#').next().unwrap_or_default().to_owned(),
            Tag::TableCell if self.open.form == Form::Row => {
                let title = self.columns.get(self.column).cloned().unwrap_or_default();
                self.push(&format!("{}{title}", if self.column > 0 { " | " } else { "" }), line);
                self.column += 1;
            }
            _ => {
                self.close();
                match tag {
                    Tag::Item => self.items.push(None),
                    Tag::BlockQuote(_) => self.quotes += 1,
                    Tag::Table(_) => (self.columns, self.titles) = Default::default(),
                    Tag::TableRow => (self.open.form, self.column) = (Form::Row, 0),
                    Tag::CodeBlock(_) => (self.open.form, self.is_verbatim) = (Form::Code, true),
                    Tag::MetadataBlock(_) => self.is_verbatim = true,
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd, source: &str, line: usize) {
        match tag {
            TagEnd::Strikethrough | TagEnd::Image => self.hidden -= 1,
            TagEnd::Emphasis | TagEnd::Strong => {}
            TagEnd::Link => {
                let target = std::mem::take(&mut self.link);
                let is_shown = source.split("](").next().is_some_and(|words| words.contains(paths::basename(&target)));
                let path = target.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
                if !is_shown && self.hidden == 0 && !path.get(2..).is_some_and(|it| it.contains([':', '`'])) {
                    self.open.text += &format!(" (`{target}`)");
                }
            }
            TagEnd::TableCell if self.open.form == Form::Row => {}
            TagEnd::TableCell => {
                let title = std::mem::take(&mut self.open).text;
                self.titles += &format!("{title} | ");
                let is_telling = title.len() <= 40 && cues_of(&title) & TELLING_COLUMNS != 0
                    || title.starts_with("Pass")
                    || title.starts_with("Fail");
                self.columns.push(if is_telling {
                    format!("{}: ", title.trim_end_matches('?'))
                } else {
                    String::new()
                });
            }
            // A table of labels and values may have no titles, and start with its first row.
            TagEnd::TableHead
                if cues_of(&self.titles) & (NAME | CODE | CLEAN) != 0
                    || self.titles.to_lowercase().ends_with("| yes | ") =>
            {
                self.columns.clear();
                self.open = Passage {
                    text: std::mem::take(&mut self.titles),
                    form: Form::Row,
                    parent: None,
                    lines: vec![(0, line)],
                };
                self.close();
            }
            TagEnd::Heading(level) => self.close_heading(level as usize),
            TagEnd::Paragraph if self.items.is_empty() && self.quotes == 0 => {
                let source = source.trim_end().trim_end_matches([':', '：']);
                let bold = source.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
                if bold.is_some_and(|label| label.len() <= 40 && !label.contains(['*', '.', '。']))
                    && cues_of(&self.open.text) & (CLEAN | ALL | NAME) == 0
                {
                    return self.close_heading(LABEL);
                }
                self.lead_in = self.close().filter(|index| self.passages[*index].is_lead_in());
                if let Some(index) = self.lead_in {
                    self.passages[index].parent = self.headings.last().map(|(_, heading)| *heading);
                }
            }
            _ => {
                self.close();
                (self.open.form, self.is_verbatim) = (Form::Prose, false);
                match tag {
                    TagEnd::Item => drop(self.items.pop()),
                    TagEnd::BlockQuote(_) => self.quotes -= 1,
                    _ => {}
                }
                let is_block =
                    matches!(tag, TagEnd::List(_) | TagEnd::Table | TagEnd::CodeBlock | TagEnd::BlockQuote(_));
                if is_block && self.items.is_empty() {
                    self.lead_in = None;
                }
            }
        }
    }

    /// Code or front matter, in which each line stands alone.
    fn verbatim(&mut self, text: &str, first: usize) {
        let form = self.open.form;
        for (offset, line) in text.lines().enumerate() {
            match line.split_once(": ").filter(|_| form != Form::Code) {
                // A state such as `in_progress` names nothing.
                Some(("status", value)) if value.contains('_') && !value.contains(' ') => {}
                Some((key, value)) => {
                    self.push(
                        &format!("{}: {}", key.replace('_', " "), value.trim_matches(['"', '\''])),
                        first + offset,
                    );
                }
                None => self.push(line, first + offset),
            }
            self.close();
            self.open.form = form;
        }
    }

    /// A line of an HTML block. Some notes have tags such as `<next_action>` for headings.
    fn html(&mut self, text: &str, line: usize) {
        for (index, piece) in text.trim().split('<').enumerate() {
            let (tag, words) = piece.split_once('>').filter(|_| index > 0).unwrap_or(("", piece));
            if tag.starts_with('/') {
                self.headings.retain(|(level, _)| *level < LABEL);
            } else if !tag.is_empty() && tag.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte)) {
                self.push(&tag.replace(['_', '-'], " "), line);
                self.close_heading(LABEL);
            }
            self.hidden += usize::from(index > 0 && piece.starts_with("!--") && self.hidden == 0);
            self.push(words.trim_start_matches(['-', '*', ' ']), line);
            self.hidden -= usize::from(piece.contains("-->") && self.hidden > 0);
            self.close();
        }
    }
}
