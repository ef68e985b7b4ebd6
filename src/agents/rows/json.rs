//! Reading as little of a row's JSON as will do.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use chrono::{DateTime, Utc};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The value that `row` opens with. `None` for a row that is damaged, half written or of another shape.
pub fn parse<'a, T: Deserialize<'a>>(row: &'a [u8]) -> Option<T> {
    let row = row.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row);
    T::deserialize(&mut serde_json::Deserializer::from_slice(row)).ok()
}

pub fn time(text: &str) -> Option<DateTime<Utc>> {
    Some(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
}

/// The number that `text` starts with.
pub fn number(text: &str) -> Option<i32> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// Text, a tool call or its result.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ContentBlock<'a> {
    #[serde(borrow)]
    pub text: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub content: Content<'a>,
    pub is_error: Option<bool>,
}

/// A part whose shape depends on its tool; the default if it has another.
pub fn decode<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> T {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// A string, or null. It may hold half a surrogate pair, as JavaScript leaves when it cuts text.
#[derive(Default)]
pub struct Text<'a>(Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for Text<'_> {
    fn as_ref(&self) -> &Path {
        Path::new(&*self.0)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Content::deserialize(deserializer)?.plain)
    }
}

/// A string, a list of blocks, or null.
#[derive(Default)]
pub struct Content<'a> {
    plain: Text<'a>,
    pub blocks: Vec<ContentBlock<'a>>,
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

/// Checking is several times faster than mending, which is seldom needed.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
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
        Ok(Content { plain: Text(lossy(bytes)), blocks: Vec::new() })
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { plain: Text(lossy(bytes).into_owned().into()), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Content { plain: Text::default(), blocks })
    }
}

/// A quoted key or value to look for in a row that is not parsed. Quotes inside JSON strings are escaped, so what
/// users and tools wrote cannot match.
pub struct Key(Finder<'static>);

impl Key {
    pub fn new(quoted: &'static str) -> Self {
        Key(Finder::new(quoted))
    }

    pub fn is_in(&self, row: &[u8]) -> bool {
        self.0.find(row).is_some()
    }

    /// The first string that `row` has under this key; empty if it has none.
    pub fn value<'a>(&self, row: &'a [u8]) -> Text<'a> {
        self.values(row).next().unwrap_or_default()
    }

    /// The strings that `row` has under this key, at any depth.
    pub fn values<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = Text<'a>> {
        self.rests(row).filter_map(parse)
    }

    /// The first value under this key, if it is a `T`.
    pub fn parsed<'a, T: Deserialize<'a>>(&self, row: &'a [u8]) -> Option<T> {
        parse(self.rest(row)?)
    }

    /// All of `row` from the first value under this key on.
    pub fn rest<'a>(&self, row: &'a [u8]) -> Option<&'a [u8]> {
        self.rests(row).next()
    }

    fn rests<'a>(&self, row: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.0.find_iter(row).filter_map(|at| row[at + self.0.needle().len()..].trim_ascii_start().strip_prefix(b":"))
    }
}
