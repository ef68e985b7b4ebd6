//! The terms in which a client's profile says what `install` puts into which of its files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::system::host::Host;

/// One form of a client, such as its command line or its editor extension.
pub struct Edition {
    /// Exists if this edition has been used.
    pub folder: PathBuf,
    pub files: Vec<(PathBuf, &'static [Entry])>,
}

impl Edition {
    /// Each file's path is taken from `folder`.
    pub fn new(folder: PathBuf, files: &[(&str, &'static [Entry])]) -> Edition {
        Edition { files: Vec::new(), folder }.with(files.iter().copied())
    }

    pub fn with(mut self, files: impl IntoIterator<Item = (impl AsRef<Path>, &'static [Entry])>) -> Edition {
        self.files.extend(files.into_iter().map(|(path, entries)| (self.folder.join(path), entries)));
        self
    }
}

/// Something of ours in a config file.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// The MCP server, in a JSON file that may have comments.
    Server(Spelling),
    /// The MCP server, in a TOML file.
    TomlServer,
    /// The hooks that a file from `hooks/` defines.
    Hooks(&'static str),
    /// A whole file. The line that has `--client` in it names the binary, and our program.
    Script(fn(&Host) -> String),
}

/// How a client spells an MCP server.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The key of the object that holds the servers.
    pub table: &'static str,
    /// The server that runs this binary.
    pub server: fn(&str) -> Value,
    /// The key of the server's environment.
    pub variables: &'static str,
}

impl Spelling {
    pub const STANDARD: Spelling = Spelling {
        table: "mcpServers",
        server: |binary| json!({"command": binary, "args": ["serve"]}),
        variables: "env",
    };
}

impl Entry {
    pub const STANDARD: Entry = Entry::Server(Spelling::STANDARD);
}
