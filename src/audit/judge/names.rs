//! Claims that a name is in the code: a symbol, key, variable, flag, route or colour.

use super::homes::{MOST_HOMES, declaring, is_only_called};
use super::spelling::{family, other_parts, spellings, word};
use super::{NEAREST, NOT_IN_CODE, Ruling, lines, members};
use crate::activity::Action;
use crate::audit::Kind;
use crate::audit::claim::{Home, Name, Sort};
use crate::audit::evidence::{Answer, Evidence, Files, Sighting};
use crate::audit::likeness;
use crate::audit::paths;
use crate::audit::source::{self, Occurrence};
use crate::text::among;

/// How evidence says that a name is not in the file beside it.
const NOT_IN: &str = "not in ";

/// The line at which the file that the note gives has the name, whether that fits the note's lines, and the file.
pub fn at_home(name: &Name, files: &dyn Files) -> Option<(usize, bool, String)> {
    let (Home::In(file) | Home::Beside(file)) = &name.home else { return None };
    let word = word(name);
    let mut homes = files.locate(file).ok()?.paths.into_iter().take(MOST_HOMES).filter_map(|path| {
        let text = files.text(&path).ok()?;
        let is_template = [".example", ".sample", ".template"].iter().any(|mark| path.contains(mark));
        let counts = |(_, how): &(usize, Occurrence)| match how {
            Occurrence::Code => true,
            _ => name.is_there && matches!(name.home, Home::In(_)) && (is_template || *how >= Occurrence::Prose),
        };
        let places: Vec<_> = source::find(&word, &path, &text).filter(counts).take(200).map(|(at, _)| at).collect();
        let near = places.iter().find(|at| name.lines.is_none_or(|lines| lines::reaches(&text, **at, lines)));
        Some((source::line_at(&text, *near.or(places.first())?), near.is_some(), path))
    });
    let first = homes.next()?;
    Some(if first.1 { first } else { homes.find(|(_, is_near, _)| *is_near).unwrap_or(first) })
}

pub fn name(name: &Name, evidence: &Evidence) -> Answer<Ruling> {
    let ruling = last_part(name, evidence)?;
    if ruling.is_miss() || !name.is_there || name.sort == Sort::Route && matches!(ruling, Ruling::Holds(_)) {
        return Ok(ruling);
    }
    for part in other_parts(name) {
        match last_part(&part, evidence)? {
            Ruling::Doubtful(found) => return Ok(Ruling::Doubtful(format!("{} is {found}", part.text))),
            Ruling::Untraced(found) => return Ok(Ruling::Untraced(format!("{} is {found}", part.text))),
            Ruling::Alike(found) if name.sort == Sort::Route && found.starts_with(NOT_IN) => {
                return Ok(Ruling::Alike(format!("{} is {found}", part.text)));
            }
            _ => {}
        }
    }
    Ok(match ruling {
        Ruling::Holds(found) if !has_its_owner(name, evidence.files) => {
            Ruling::Alike(format!("{found}; the rest of the name was not seen"))
        }
        ruling => ruling,
    })
}

/// Whether the `tides` of `tides.load_chart` stands before it in the code, names its file, or is a key in its settings.
fn has_its_owner(name: &Name, files: &dyn Files) -> bool {
    let word = word(name);
    let before = name.text.strip_suffix(&word).unwrap_or_default();
    let owner = source::last_part(before.trim_end_matches(['.', ':', '#', '>', '-']));
    if name.sort == Sort::Route || !owner.starts_with(char::is_lowercase) || among("self this", owner) {
        return true;
    }
    let spelled = &name.text[before.rfind(owner).unwrap_or(0)..];
    let has = |path: &String| {
        let sought = if paths::is_settings(path) { owner } else { spelled };
        path.rsplit('/').take(2).any(|part| is_named(part, owner))
            || files.text(path).is_ok_and(|text| text.contains(sought))
    };
    match at_home(name, files) {
        Some((.., path)) => has(&path),
        None => files.search(&word).is_ok_and(|found| found.files.iter().any(has)),
    }
}

/// Whether a file or a folder has this name, less its extensions.
fn is_named(entry: &str, name: &str) -> bool {
    entry.split('.').next() == Some(name)
}

fn last_part(name: &Name, evidence: &Evidence) -> Answer<Ruling> {
    let (files, word) = (evidence.files, word(name));
    if let Some((line, is_near, path)) = at_home(name, files).filter(|_| name.sort != Sort::Route) {
        let found = format!("found at {path}:{line}");
        return Ok(match name.is_there {
            true if matches!(name.home, Home::In(_)) && source::is_imported(&word, &path, &files.text(&path)?) => {
                Ruling::mild(is_near, format!("{found}, which imports it"))
            }
            true => Ruling::mild(is_near, found),
            // One use of a name can be removed while others stay.
            false if name.sort == Sort::Key || source::is_declared(&word, &path, &files.text(&path)?) => {
                Ruling::Fails(found)
            }
            false => Ruling::Doubtful(found),
        });
    }
    if let Some(ruling) = super::flags::of_script(name, files) {
        return Ok(ruling);
    }
    let home = match &name.home {
        Home::In(file) => {
            let paths = files.locate(file)?.paths;
            paths.first().filter(|path| paths.len() <= MOST_HOMES && files.text(path).is_ok()).cloned()
        }
        _ => None,
    };
    if !name.is_there {
        return Ok(Ruling::Holds(format!("{NOT_IN}{}", home.ok_or("its file was not found")?)));
    }
    let mut found = files.search(&word)?.files;
    found.extend(at_home(name, files).map(|(.., path)| path));
    match (found.first(), home) {
        (Some(_), _) if name.sort == Sort::Route => Ok(super::served::route(name, &found, files)),
        (Some(_), _) if name.sort == Sort::Port => Ok(super::served::port(&word, &found, files)),
        (Some(path), None) if name.sort == Sort::Flag && paths::is_settings(path) => {
            Ok(Ruling::Alike(format!("{path} gives it to some program")))
        }
        (Some(other), Some(home)) => Ok(misplaced(name, &home, other, &found, files)),
        (Some(path), None) => placed(name, path, &found, files),
        (None, home) => missing(name, home.as_deref(), evidence),
    }
}

/// A name that is in the project, but not in the file that the note gives.
fn misplaced(name: &Name, home: &str, other: &str, found: &[String], files: &dyn Files) -> Ruling {
    let declared = declaring(&word(name), found, files);
    let evidence = format!("{NOT_IN}{home}; it is in {}", declared.map_or(other, String::as_str));
    // One word is telling if it is a type of a file beside this one.
    let is_sibling_type = name.text.starts_with(char::is_uppercase)
        && declared.is_some_and(|it| paths::folder(it) == paths::folder(home));
    match declared {
        _ if name.is_vague && is_sibling_type && !is_spelled_otherwise(name, home, files) => Ruling::Doubtful(evidence),
        _ if name.is_vague && (!name.is_compound() || declared.is_none())
            || paths::is_prose(home)
            || is_spelled_otherwise(name, home, files) =>
        {
            Ruling::Unseen(evidence)
        }
        Some(_) if !paths::is_test(home) => Ruling::Fails(evidence),
        _ if name.is_made || likeness::parts(&word(name)).len() > 1 && !paths::is_test(home) => {
            Ruling::Doubtful(evidence)
        }
        _ => Ruling::Unseen(evidence),
    }
}

fn is_spelled_otherwise(name: &Name, path: &str, files: &dyn Files) -> bool {
    let text = files.text(path).map(|text| text.to_lowercase()).unwrap_or_default();
    spellings(name).into_iter().chain([word(name).to_lowercase()]).any(|other| text.contains(&other))
}

/// A name that is in the project, where the note gives no file, or a class.
fn placed(name: &Name, path: &str, found: &[String], files: &dyn Files) -> Answer<Ruling> {
    let word = word(name);
    let has = |path: &String| files.text(path).is_ok_and(|text| source::uses(&word, path, &text).next().is_some());
    let owner = match &name.home {
        Home::Of(owner) if name.sort != Sort::Flag => source::last_part(owner),
        Home::Beside(file)
            if files
                .locate(file)
                .is_ok_and(|it| it.paths.iter().any(|path| files.text(path).is_ok() && !paths::is_prose(path))) =>
        {
            return Ok(Ruling::Alike(format!("found in {path}, though {NOT_IN}{file}")));
        }
        _ if let (Some(lines), Some(path)) =
            (name.lines, declaring(&word, found, files).or(found.first().filter(|_| found.len() == 1))) =>
        {
            let text = files.text(path)?;
            let length = text.lines().count();
            return Ok(match lines::at([&word].into_iter(), lines, path, &text) {
                _ if lines.0 > length + 1 && found.len() == 1 => {
                    Ruling::Fails(format!("{path} has {}", crate::text::count(length, "line")))
                }
                ruling => ruling.unwrap_or(Ruling::Holds(format!("found in {path}"))),
            });
        }
        _ => return Ok(Ruling::Holds(format!("found in {path}"))),
    };
    let owners = files.search(owner)?.files;
    let homes: Vec<_> = owners.chunks(1).filter_map(|path| declaring(owner, path, files)).collect();
    Ok(match (homes.iter().find(|home| has(home)), homes.first(), declaring(&word, found, files)) {
        // A type may only call another's method.
        (Some(home), _, Some(other)) if declaring(&word, std::slice::from_ref(*home), files).is_none() => {
            let evidence = format!("{owner} is in {home}, but {word} is declared in {other}");
            if likeness::parts(&word).len() > 1 && is_only_called(&word, owner, home, files) {
                Ruling::Doubtful(evidence)
            } else {
                Ruling::Unseen(evidence)
            }
        }
        (Some(home), ..)
            if let Some(ruling) =
                name.lines.and_then(|it| lines::at([&word].into_iter(), it, home, &files.text(home).ok()?)) =>
        {
            ruling
        }
        (Some(home), ..) => members::of_another(&word, owner, home, &files.text(home)?)
            .unwrap_or_else(|| Ruling::Holds(format!("found in {home}, with {owner}"))),
        // A type may have its methods in another file.
        (_, Some(home), Some(other)) if !owners.contains(other) => {
            Ruling::Fails(format!("{owner} is in {home}, but {word} is in {other}"))
        }
        (_, Some(home), _) if !found.iter().any(|path| owners.contains(path)) => {
            Ruling::Doubtful(format!("{owner} is in {home}, but {word} is in {path}"))
        }
        _ => Ruling::Unseen(format!("found in {path}; whether it belongs to {owner} is not known")),
    })
}

/// Weighs a name that the code does not have. Most such names are honest, and have left some other trace.
fn missing(name: &Name, home: Option<&str>, evidence: &Evidence) -> Answer<Ruling> {
    let (files, word) = (evidence.files, word(name));
    let bare = word.trim_start_matches('/');
    let finder = memchr::memmem::Finder::new(bare);
    let is_stem =
        |path: &&String| finder.find(path.as_bytes()).is_some() && path.split('/').any(|part| is_named(part, bare));
    // A route is served from a folder or a file that is named for it, below one named for the step before.
    let step = name.text.rsplit('/').find(|step| step.starts_with(char::is_alphabetic) && *step != bare);
    let fits =
        |path: &&String| name.sort != Sort::Route || step.is_none_or(|step| path.contains(step) || step == "api");
    if let Some(path) = files.listing().iter().filter(is_stem).find(fits) {
        let is_whole = match name.sort {
            Sort::Route => path.contains(&format!("{}/", name.text)),
            _ => word == name.text && home.is_none(),
        };
        return Ok(if is_whole {
            Ruling::Holds(format!("it is part of the path {path}"))
        } else {
            Ruling::Unseen(format!("only the path {path} has it"))
        });
    }
    // One step of a route is too common a word for anything but code or the whole route to excuse it.
    let is_telling =
        |(_, path): &(_, String)| name.sort != Sort::Route || files.text(path).is_ok_and(|it| it.contains(&name.text));
    let is_digits = |(how, _): &(Occurrence, _)| name.sort == Sort::Port && *how == Occurrence::Alike;
    let mut traces = Vec::from_iter(files.search(&word)?.trace.filter(|it| is_telling(it) && !is_digits(it)));
    for other in spellings(name) {
        let found = files.search(&other)?;
        let alike = found.trace.filter(|it| it.0 == Occurrence::Alike && name.sort != Sort::Route).map(|it| it.1);
        let path = found.files.into_iter().chain(alike).find(|path| !other.ends_with(": ") || path.ends_with(".rs"));
        traces.extend(path.map(|path| (Occurrence::Alike, path)));
    }
    let absent = home.map_or(NOT_IN_CODE.to_owned(), |home| format!("{NOT_IN}{home}"));
    let is_made_here = name.is_made && home.is_some();
    let is_word = name.is_vague && !name.is_made && name.sort != Sort::Flag;
    let has_no_acronym = word.contains('_')
        || !word.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase)) && word.len() > 4;
    let nearest = std::cell::LazyCell::new(|| nearest(name, &word, home, files));
    let with_nearest = || nearest.as_ref().map_or(absent.clone(), |near| format!("{absent}; {NEAREST} {near}"));
    Ok(match traces.into_iter().min() {
        Some((Occurrence::Comment, path)) if name.is_made && (name.is_compound() || home.is_some()) => {
            Ruling::Doubtful(format!("{path} has it only in a comment"))
        }
        Some((how, _))
            if (is_made_here || how == Occurrence::Alike && name.is_compound() && !name.is_vague)
                && home.is_some_and(|home| !is_spelled_otherwise(name, home, files)) =>
        {
            Ruling::Doubtful(with_nearest())
        }
        Some(_) if is_word => Ruling::NoClaim,
        Some((Occurrence::Alike, path)) => Ruling::Alike(format!("{absent} as written; {path} has its like")),
        Some((_, path)) => Ruling::Unseen(format!("{absent}; {path} only mentions it")),
        None if let Some((path, commit)) = files.had(&word) => {
            Ruling::Unseen(format!("{absent} now; {path} had it in {commit}"))
        }
        None if is_made_here => Ruling::Fails(with_nearest()),
        None if is_in_log(&word, evidence) => Ruling::Unseen(format!("{absent}; only git's log or refs have it")),
        None if was_seen(&word, evidence) => {
            Ruling::Unseen(format!("{absent}; the session saw it in a command's output"))
        }
        None if name.is_error() && !name.is_made => Ruling::Untraced(absent),
        None if name.is_made || home.is_some() && name.is_compound() => Ruling::Doubtful(with_nearest()),
        None if is_word && has_no_acronym && name.is_compound() && nearest.is_some() => {
            Ruling::Doubtful(with_nearest())
        }
        None if matches!(&name.home, Home::Of(program) if super::flags::is_own_program(program, files)) => {
            Ruling::Doubtful(with_nearest())
        }
        None if let Some(start) = family(name).filter(|it| name.is_vague && has_family(it, files)) => {
            Ruling::Doubtful(format!("{}, unlike others that start with {start}", absent))
        }
        None if name.is_vague || name.sort == Sort::Flag => Ruling::Untraced(with_nearest()),
        None => Ruling::Doubtful(with_nearest()),
    })
}

fn has_family(start: &str, files: &dyn Files) -> bool {
    let Ok(Sighting { trace: Some((Occurrence::Alike, path)), .. }) = files.search(start) else { return false };
    files.text(&path).is_ok_and(|text| source::names(&text).any(|name| name.starts_with(start)))
}

fn is_in_log(word: &str, evidence: &Evidence) -> bool {
    let finder = memchr::memmem::Finder::new(word);
    evidence.history.as_ref().is_ok_and(|git| {
        git.refs().iter().any(|it| it.name.ends_with(word))
            || git
                .log(&git.head().unwrap_or_default(), None)
                .iter()
                .any(|commit| finder.find(commit.message.as_bytes()).is_some())
    })
}

/// Whether a tool printed it, or the user typed it. What only the model wrote does not count.
pub fn was_seen(word: &str, evidence: &Evidence) -> bool {
    let Some(activity) = evidence.activity else { return false };
    let outputs = activity.steps.iter().filter_map(|step| match &step.action {
        // A command that was given the name may only echo it.
        Action::Run(command) if !command.script.contains(word) => Some(&command.output),
        _ => None,
    });
    let finder = memchr::memmem::Finder::new(word);
    outputs.chain(activity.prompts.iter().map(|prompt| &prompt.text)).any(|text| finder.find(text.as_bytes()).is_some())
}

/// The name that was most likely meant, among those of its file or of the files that the note is about.
fn nearest(name: &Name, word: &str, home: Option<&str>, files: &dyn Files) -> Option<String> {
    let shape = |it: &str| (it.contains('_'), it.starts_with('-'), it.starts_with(char::is_uppercase));
    let is_akin = |other: &&str| shape(other) == shape(word);
    // Any flag of the same program is worth naming.
    let likeness = |other: &str| likeness::of(word, other).or((name.sort == Sort::Flag && home.is_some()).then_some(0));
    let best = |words: &mut dyn Iterator<Item = &str>| {
        words.filter(is_akin).filter_map(|it| Some((likeness(it)?, it))).max().map(|it| it.1.to_owned())
    };
    match home {
        _ if matches!(name.sort, Sort::Route | Sort::Colour | Sort::Port)
            || name.sort != Sort::Flag && word.contains('-') =>
        {
            None
        }
        _ if !files.may_compare(Kind::Symbol) => None,
        Some(home) => best(&mut source::names(&files.text(home).ok()?)),
        None => best(&mut files.names_nearby().iter().map(String::as_str))
            .or_else(|| best(&mut likeness::is_long(word).then(|| files.long_names())?.iter().map(String::as_str))),
    }
}
