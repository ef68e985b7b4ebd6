//! What became of a command whose output went to a file: one in the background, or one that printed too much.
//!
//! The file may be gone, and then what the model later read of it is all that is left.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::activity::End;
use crate::agents::prompt::element;
use crate::agents::rows::{self, json::number};

/// How much is read of each end of such a file, and for how many commands a later look is remembered.
const FILE_END: u64 = 256 * 1024;
const MOST_LOOKS: usize = 200;

/// What was seen later of each file, by its name without the extension, which is a background command's id.
#[derive(Default)]
pub(super) struct LaterLooks(HashMap<String, (Option<End>, String)>);

/// The path of one of the client's files of output, if `text` holds one.
pub(super) fn output_file(text: &str) -> Option<&str> {
    let is_in = |folder: [&str; 2]| folder.iter().any(|spelling| text.contains(spelling));
    let extension = match is_in(["/tool-results/", "\\tool-results\\"]) {
        true => ".txt",
        false => is_in(["/tasks/", "\\tasks\\"]).then_some(".output")?,
    };
    let end = text.find(extension)? + extension.len();
    // The client names it after a colon, and its folders may have spaces.
    Some(text[..end].rsplit_once(": ").map_or(&text[..end], |(_, path)| path))
}

pub(super) fn id_of(file: &str) -> &str {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    name.split('.').next().unwrap_or(name)
}

impl LaterLooks {
    /// Takes in what a call showed of the output of `id`. They come newest first.
    pub fn note(&mut self, id: &str, result: &str) {
        if self.0.len() < MOST_LOOKS {
            let end = element(result, "exit_code").and_then(number).map(End::Exit);
            let streams: Vec<_> =
                ["output", "stdout", "stderr"].iter().filter_map(|tag| element(result, tag)).collect();
            let is_bare = streams.is_empty() && !result.contains("<status>");
            let text =
                if is_bare { result.split("<system-reminder>").next().unwrap_or(result) } else { &streams.join("\n") };
            let (known, shown) = self.0.entry(id.to_owned()).or_default();
            *known = known.or(end);
            if shown.is_empty() {
                *shown = crate::text::ends(text, 16 * 1024);
            }
        }
    }

    /// How the command ended whose output went to `file`, what it printed, and whether a part of that is missing.
    pub fn outcome(&mut self, id: &str, file: Option<&str>) -> (Option<End>, Option<(String, bool)>) {
        let (end, shown) = self.0.remove(id).unzip();
        let shown = shown.filter(|shown| !shown.is_empty()).map(|shown| (shown, end.flatten().is_none()));
        (end.flatten(), file.and_then(|file| read(Path::new(file))).or(shown))
    }
}

fn read(path: &Path) -> Option<(String, bool)> {
    let (mut file, mut bytes) = (rows::open(path).ok()?, Vec::new());
    let is_cut = file.metadata().ok()?.len() > 2 * FILE_END;
    if is_cut {
        (&file).take(FILE_END).read_to_end(&mut bytes).ok()?;
        file.seek(SeekFrom::End(-(FILE_END as i64))).ok()?;
    }
    file.take(2 * FILE_END).read_to_end(&mut bytes).ok()?;
    Some((String::from_utf8_lossy(&bytes).into_owned(), is_cut))
}
