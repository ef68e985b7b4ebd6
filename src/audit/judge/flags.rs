//! Whether a flag is one of the program that a command gives it to.

use super::Ruling;
use super::spelling::spellings;
use crate::audit::claim::{Home, Name, Sort};
use crate::audit::evidence::Files;
use crate::audit::{paths, source};

/// Weighs a flag by the script that it is given to, if that script reads its own flags.
pub fn of_script(name: &Name, files: &dyn Files) -> Option<Ruling> {
    let Home::Of(program) = &name.home else { return None };
    (name.sort == Sort::Flag && name.text.starts_with('-') && paths::extension(program).is_some()).then_some(())?;
    let [path] = &files.locate(program).ok()?.paths[..] else { return None };
    let text = files.text(path).ok()?;
    // PowerShell declares `-Depth` as `$Depth`, and takes any start of it.
    if path.ends_with(".ps1") && !name.text.starts_with("--") {
        let (text, variable) = (text.to_lowercase(), name.text.to_lowercase().replace('-', "$"));
        let is_own = text.contains(&variable) || !text.contains("param") || text.contains("cmdletbinding");
        return Some(if is_own { Ruling::NoClaim } else { Ruling::Doubtful(format!("not among the flags of {path}")) });
    }
    if let Some(at) = source::uses(&name.text, path, &text).next() {
        return Some(Ruling::Holds(format!("found at {path}:{}", source::line_at(&text, at))));
    }
    let has_others = ["\"--", "'--"].iter().any(|mark| text.contains(mark));
    let has_its_like = text.contains(&name.text) || spellings(name).iter().any(|other| text.contains(other));
    (has_others && !has_its_like).then(|| Ruling::Doubtful(format!("not among the flags of {path}")))
}

pub fn is_own_program(program: &str, files: &dyn Files) -> bool {
    // `python -m shop.cli` and Go's `cmd/shop` are named for a folder.
    let folder = format!("{}/", program.split('.').next().unwrap_or(program));
    let has_folder =
        |path: &str| path.strip_prefix("cmd/").or(path.strip_prefix("src/")).unwrap_or(path).starts_with(&folder);
    files.manifests().iter().any(|it| it.name == program || it.programs.iter().any(|it| it == program))
        || files.listing().iter().any(|it| {
            paths::basename(it) == program
                || has_folder(it) && !paths::is_settings(it) && matches!(paths::extension(it), Some("py" | "go"))
        })
}
