//! The parts of a transcript's lines that we use. Whatever is not named here is skipped.

use std::borrow::Cow;
use std::fmt;

use chrono::{DateTime, Utc};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Line<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    timestamp: Text<'a>,
    pub cwd: Text<'a>,
    pub message: Message<'a>,
    pub attachment: Attachment<'a>,
    pub origin: Option<Origin<'a>>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    pub tool_denial_kind: Text<'a>,
    pub tool_call_ended: Text<'a>,
    pub tool_use_result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    #[serde(borrow)]
    pub content: Content<'a>,
    pub id: Text<'a>,
    pub model: Text<'a>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
pub(super) struct Usage {
    pub input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
}

/// With a prompt, it is a message that was queued during a turn.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Attachment<'a> {
    #[serde(borrow)]
    pub prompt: Content<'a>,
    pub origin: Option<Origin<'a>>,
    pub is_meta: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Origin<'a> {
    #[serde(borrow)]
    pub kind: Text<'a>,
}

/// Text, a tool call or its result.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Block<'a> {
    #[serde(borrow)]
    pub text: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub content: Content<'a>,
    pub is_error: Option<bool>,
}

/// The arguments of the tools that we follow.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Input<'a> {
    #[serde(borrow)]
    pub command: Text<'a>,
    pub run_in_background: bool,
    #[serde(alias = "notebook_path")]
    pub file_path: Text<'a>,
    pub todos: Vec<Input<'a>>,
    #[serde(rename = "taskId")]
    pub task_id: Text<'a>,
    #[serde(alias = "content")]
    pub subject: Text<'a>,
    pub status: Text<'a>,
}

/// What the client noted about a tool's result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details<'a> {
    pub interrupted: bool,
    #[serde(borrow)]
    pub background_task_id: Text<'a>,
    pub answers: serde_json::Map<String, serde_json::Value>,
}

impl<'a> Line<'a> {
    /// `None` for a line that is damaged, half written or of another shape.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).ok()
    }

    pub fn time(&self) -> Option<DateTime<Utc>> {
        Some(DateTime::parse_from_rfc3339(&self.timestamp).ok()?.to_utc())
    }

    /// Whether the model wrote this line, in the main conversation.
    pub fn is_reply(&self) -> bool {
        let is_synthetic = &*self.message.model == "<synthetic>" || self.is_api_error_message;
        &*self.kind == "assistant" && !self.is_sidechain && !is_synthetic
    }
}

/// A part whose shape depends on its tool; the default if it has another.
pub(super) fn decode<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> T {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// A string, or null. It may hold half a surrogate pair, as JavaScript leaves when it cuts text.
#[derive(Default)]
pub(super) struct Text<'a>(Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Content::deserialize(deserializer)?.plain)
    }
}

/// A string, a list of blocks, or null.
#[derive(Default)]
pub(super) struct Content<'a> {
    plain: Text<'a>,
    pub blocks: Vec<Block<'a>>,
}

impl Content<'_> {
    /// Each piece of text in it.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.plain)
            .chain(self.blocks.iter().map(|block| &*block.text))
            .filter(|text| !text.is_empty())
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self.blocks.is_empty() {
            true => Cow::Borrowed(&self.plain),
            false => Cow::Owned(self.texts().collect::<Vec<_>>().join("\n")),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_none<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Content { plain: Text(String::from_utf8_lossy(bytes)), blocks: Vec::new() })
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { plain: Text(String::from_utf8_lossy(bytes).into_owned().into()), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Content { plain: Text::default(), blocks })
    }
}

/// A quoted key or value to look for in a line that is not parsed. Quotes inside JSON strings are escaped, so what
/// users and tools wrote cannot match.
pub(super) struct Key(Finder<'static>);

impl Key {
    pub fn new(quoted: &'static str) -> Self {
        Key(Finder::new(quoted))
    }

    pub fn is_in(&self, line: &[u8]) -> bool {
        self.0.find(line).is_some()
    }

    /// The strings that `line` has under this key, at any depth.
    pub fn values<'a>(&'a self, line: &'a [u8]) -> impl Iterator<Item = Text<'a>> {
        self.0.find_iter(line).filter_map(|at| {
            let value = line[at + self.0.needle().len()..].trim_ascii_start().strip_prefix(b":")?;
            Text::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
        })
    }
}
