//! The words that the code must have for a name of the note, and the other ways in which it may spell them.

use crate::audit::claim::{Home, Name, Sort};
use crate::audit::{likeness, source};

/// The fixed steps of a route.
fn steps(route: &str) -> Vec<&str> {
    route.split('/').filter(|step| step.starts_with(char::is_alphabetic)).collect()
}

/// What the code must have.
pub fn word(name: &Name) -> String {
    match name.sort {
        Sort::Route => format!("/{}", steps(&name.text).last().unwrap_or(&"")),
        Sort::Colour | Sort::Flag | Sort::Port => name.text.clone(),
        _ => source::last_part(&name.text).to_owned(),
    }
}

/// The earlier steps of a route, and the types that qualify a symbol, which the code must have too.
pub fn other_parts(name: &Name) -> Vec<Name> {
    let mut parts: Vec<_> = match name.sort {
        Sort::Route => steps(&name.text).iter().map(|step| format!("/{step}")).collect(),
        Sort::Symbol => name.text.split(['.', ':', '#']).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    parts.pop();
    parts.retain(|part| {
        if name.sort == Sort::Route {
            part.len() > 4
        } else {
            part.starts_with(char::is_uppercase) && likeness::parts(part).len() > 1
        }
    });
    let is_vague = name.sort != Sort::Route && name.is_vague;
    let home = match &name.home {
        Home::In(file) | Home::Beside(file) => Home::Beside(file.clone()),
        _ => Home::Anywhere,
    };
    let part = |text| Name { text, home: home.clone(), lines: None, is_vague, is_made: false, ..name.clone() };
    parts.into_iter().map(part).collect()
}

/// What the variables of one program start with: `SHOP_`.
pub fn family(name: &Name) -> Option<&str> {
    name.text.split_inclusive('_').next().filter(|start| name.sort == Sort::Variable && start.len() > 4)
}

/// Other ways in which code can spell it. Finding one excuses a miss, and verifies nothing.
pub fn spellings(name: &Name) -> Vec<String> {
    let word = word(name);
    let (parts, bare) = (likeness::parts(&word), word.trim_start_matches(['-', '/', '#']));
    let quoted = ['"', '\''].map(|quote| format!("{quote}{bare}{quote}"));
    let mut all = match name.sort {
        // Some frameworks leave the slash out, where the step is a first argument or a path.
        Sort::Route => ['"', '\'']
            .iter()
            .flat_map(|quote| {
                [format!("({quote}{bare}{quote}"), format!("path: {quote}{bare}"), format!("{quote}{bare}/")]
            })
            .collect(),
        Sort::Colour => vec![bare.to_owned()],
        // In Rust, a field makes a flag.
        Sort::Flag if parts.len() == 1 => [&quoted[..], &[format!(" {bare}: ")]].concat(),
        // Settings libraries make the name of a variable from a prefix and a field.
        Sort::Variable if word.contains("__") => word.rsplit("__").take(1).map(str::to_owned).collect(),
        _ => ["_", "-", ""].iter().map(|joint| parts.join(joint)).collect(),
    };
    all.extend(
        word.strip_suffix('s')
            .filter(|_| matches!(name.sort, Sort::Symbol | Sort::Key) && !name.is_made && parts.len() > 1)
            .map(str::to_owned),
    );
    all.retain(|other| other.len() > 2 && !other.eq_ignore_ascii_case(&word));
    all
}
