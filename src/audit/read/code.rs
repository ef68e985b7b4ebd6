//! Collects the names in code: a command, a drawn tree, a list of files, signatures, settings or a log.

use super::cues::*;
use super::shapes::{self, classify};
use super::tokens;
use crate::audit::claim::{Assertion, BranchState, FileState, Home, Name, Sort, Stance, Title, Whereabouts};
use crate::audit::{manifest, paths};
use crate::text::among;

/// Programs whose flags are not the project's, though its scripts may well use some of them.
const TOOLS: &str = "git gh cargo npm npx pnpm yarn pip uv go dotnet docker kubectl curl pytest gradle ./gradlew mvn";

/// How many words of one command are read.
const MOST_WORDS: usize = 40;

/// A claim, with the name of what found it.
pub type Found = (&'static str, Stance, Assertion);

/// The folders above the current line of a drawn tree, each with its depth.
#[derive(Default)]
pub struct Drawing(Vec<(usize, String)>);

pub fn file(path: &str) -> Assertion {
    let (path, place) = shapes::place(path);
    Assertion::File {
        path: path.replace('\\', "/"),
        state: shapes::lines(place).map_or(FileState::Exists, FileState::HasLines),
    }
}

fn named(text: &str, sort: Sort, is_vague: bool) -> Name {
    Name { text: text.into(), sort, home: Home::Anywhere, lines: None, is_vague, is_made: false, is_there: true }
}

pub fn name(text: &str, sort: Sort, is_vague: bool) -> Assertion {
    Assertion::Name(named(text, sort, is_vague))
}

/// A name that may be a package of the project's.
pub fn package(name: &str, version: Option<&str>) -> Assertion {
    Assertion::Dependency { name: name.into(), version: version.map(str::to_owned), is_there: true, is_vague: true }
}

/// Whether the flags of a command are a common tool's. In `uv run tide --fast`, the flag is tide's.
pub fn is_for_tool(command: &str) -> bool {
    let wrapped = command.split_once(" -- ").map(|it| it.1).filter(|it| it.starts_with(char::is_alphabetic));
    let words: Vec<_> =
        wrapped.unwrap_or(command).split_whitespace().skip_while(|word| *word == "$" || word.contains('=')).collect();
    let is_own = |word: &&str| *word == "--" || classify(word, true).0 == PATH && among("npx pnpm yarn go", words[0]);
    words.first().is_some_and(|it| among(TOOLS, it)) && !words.iter().any(is_own) && !words.starts_with(&["uv", "run"])
}

/// Whether a command makes or removes the files that it names.
pub fn changes_files(command: &str) -> bool {
    let program = command.split_whitespace().find(|word| !among("$ sudo git", word));
    program.is_some_and(|it| among("rm mv touch mkdir", it))
}

/// Whether the last word is of small letters, and follows a program with no option between.
fn is_subcommand(words: &[&str]) -> bool {
    let [before @ .., last] = words else { return false };
    (1..=3).contains(&before.len())
        && last.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && before.iter().all(|word| {
            *word == "-m"
                || word.starts_with(|c: char| c.is_ascii_lowercase() || c == '.') && !among("make just run", word)
        })
}

/// The script of `npm --prefix web run lint` or `make -j4 dist.zip`.
fn script(words: &[&str]) -> Option<Assertion> {
    let (runner, rest) = words.split_first().filter(|(runner, _)| among("npm pnpm yarn bun make just", runner))?;
    let is_option = |at: usize| {
        rest[at].starts_with('-') || at > 0 && among("--prefix --filter --workspace --cwd --dir -w -C -F", rest[at - 1])
    };
    let mut plain = (0..rest.len()).filter(|at| !is_option(*at)).map(|at| rest[at]);
    let name = match plain.next()? {
        "run" if !among("make just", runner) => plain.next()?,
        name => Some(name).filter(|_| !among("npm bun", runner))?,
    };
    let is_name = shapes::is_ref(&name.replace(':', "-")) && !name.contains('/') && classify(name, true).0 & PATH == 0;
    is_name.then(|| Assertion::Script { runner: (*runner).into(), name: name.into() })
}

/// A line or a word as a manifest has it: `httpx>=0.27`, `"vite": "^5.1"` or `serde = { version = "1.0" }`.
pub fn requirement(text: &str) -> Option<Assertion> {
    let text = text.trim_start_matches([' ', '"', '\'']);
    let (name, rest) = text.split_at(text.find([' ', '"', '\'', '=', '>', '~', ':', '['])?);
    let (between, digits) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
    let digits = digits.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let mark = &between[between.trim_end_matches(['^', '~', '>', '=']).len()..];
    let is_pinned = matches!(mark, "==" | ">=" | "~=" | "^" | "~") || between.ends_with(['"', '\'']);
    let is_plain = !between.replace("version", "").contains(char::is_alphabetic) && between.contains(['=', ':']);
    // A mark makes it a quotation of the requirement, and not the version that happens to be installed.
    let version = format!("{}{digits}", if mark.is_empty() { "=" } else { mark });
    (is_pinned && is_plain && digits.contains('.') && shapes::is_ref(name.trim_start_matches('@')))
        .then(|| package(name, Some(&version)))
}

/// The scripts, flags and files of a command line.
pub fn command(line: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for part in line.split(" #").next().unwrap_or_default().split(['&', ';', '|', '`', '(', ')']) {
        let is_drawn = |word: &str| !word.contains(|c: char| c.is_ascii() || c.is_alphabetic());
        let words = part.split_whitespace().skip_while(|word| *word == "$" || word.contains('=') || is_drawn(word));
        let words: Vec<_> = words.take(MOST_WORDS).collect();
        found.extend(script(&words).map(|said| ("script-run", Stance::Implied, said)));
        match words[..] {
            ["cd", folder] if folder.trim_matches(['.', '/']).contains('/') && classify(folder, true).0 & PATH != 0 => {
                found.push(("file-run", Stance::Implied, file(&format!("{}/", folder.trim_end_matches('/')))));
                continue;
            }
            _ if changes_files(part) => continue,
            _ => {}
        }
        for (at, word) in words.iter().enumerate() {
            let is_run = at == 0 && !line.contains(&format!("{word}("))
                || at > 0 && among("py python python3 node bash sh tsx ruby php pytest source -r", words[at - 1]);
            match classify(word.split('=').next().unwrap_or_default(), true) {
                // A subcommand is looked for as a flag is.
                _ if let Some(script) = words[..at].iter().find(|it| it.ends_with(".ps1"))
                    && word.strip_prefix('-').is_some_and(shapes::is_identifier) =>
                {
                    let home = Home::Of(paths::basename(&script.replace('\\', "/")).into());
                    found.push((
                        "flag-given",
                        Stance::Implied,
                        Assertion::Name(Name { home, ..named(word, Sort::Flag, true) }),
                    ));
                }
                (cues, flag)
                    if (cues == FLAG || cues & SLUG != 0 && is_subcommand(&words[..=at]))
                        && !is_for_tool(&words[..=at].join(" ")) =>
                {
                    let program = words[..at]
                        .iter()
                        .find(|it| !among("sudo uv run npx tsx py python python3 node bash sh -m", it));
                    let home = program.map_or(Home::Anywhere, |it| Home::Of(paths::basename(it).into()));
                    found.push((
                        "flag-given",
                        Stance::Implied,
                        Assertion::Name(Name { home, ..named(flag, Sort::Flag, true) }),
                    ));
                }
                (cues, path)
                    if cues == PATH | VAGUE && at == 0 && path.starts_with("./") && path[2..].contains('/') =>
                {
                    found.push(("file-run", Stance::Implied, file(path)))
                }
                (cues, path)
                    if cues == PATH | VAGUE
                        && path.ends_with(|c: char| c.is_ascii_alphanumeric())
                        && (paths::extension(path).is_some() || at > 0 && shapes::is_ref(path))
                        && path.contains('/') =>
                {
                    found.push(("file-given", Stance::Presumed, file(path)))
                }
                _ if let Some((module, _)) =
                    word.strip_prefix(':').and_then(|it| it.split_once(':')).filter(|_| part.contains("gradle")) =>
                {
                    found.push(("file-run", Stance::Implied, file(&format!("{module}/"))))
                }
                (PATH, path) if let Some((path, test)) = path.split_once("::") => {
                    let name = Name { home: Home::In(path.into()), ..named(test, Sort::Symbol, false) };
                    found.extend([file(path), Assertion::Name(name)].map(|said| ("file-run", Stance::Implied, said)))
                }
                (PATH, path) if is_run => found.push(("file-run", Stance::Implied, file(path))),
                (PATH, path) => found.push(("file-given", Stance::Presumed, file(path))),
                _ => {}
            }
        }
    }
    found
}

/// The number of "(240 lines)".
fn length(remark: &str) -> Option<usize> {
    remark.split_once(" lines)")?.0.rsplit_once('(')?.1.replace(',', "").parse().ok()
}

/// The names that an import takes from a module, each with the file that this would be.
fn imported(line: &str) -> Option<impl Iterator<Item = Assertion>> {
    let (module, names) = line.strip_prefix("from ")?.split_once(" import ")?;
    let path = format!("{}.py", module.trim_start_matches('.').replace('.', "/"));
    let names = names.split(',').filter_map(|it| it.split_whitespace().next()).filter(|it| shapes::is_identifier(it));
    let name = move |text| Assertion::Name(Name { home: Home::In(path.clone()), ..named(text, Sort::Symbol, true) });
    module.contains('.').then(|| names.map(name))
}

/// The place that a remark opens with, as it does above quoted code: `a.rs:12` or `a.rs, lines 12-30`.
fn cited(remark: &str) -> Option<Assertion> {
    let tokens = tokens::tokens(remark);
    let (path, place) = shapes::place(tokens.iter().take(3).find(|it| it.is(PATH) && !it.is(VAGUE))?.text);
    let lines = shapes::lines(tokens.iter().take(6).find(|it| it.is(LINES)).map_or(place, |it| it.text))?;
    Some(Assertion::File { path: path.into(), state: FileState::HasLines(lines) })
}

/// What a line of a code block claims, going by how it starts.
pub fn line(text: &str, drawing: &mut Drawing) -> Vec<Found> {
    let entry = text.trim_start_matches(|c: char| " │├└─|`+*-".contains(c) && !text.trim_start().starts_with("--"));
    // SvelteKit's files start with a plus.
    let is_named_so = text[..text.len() - entry.len()].ends_with(" +") && text.contains('─');
    let entry = &text[text.len() - entry.len() - usize::from(is_named_so)..];
    let (first, rest) = entry.split_once([' ', '（']).unwrap_or((entry, ""));
    let code = entry.split(" # ").next().unwrap_or_default().split(" /").next().unwrap_or_default().trim();
    let is_drawn = text.contains("── ") || text.contains("|-- ");
    match classify(first.trim_end_matches([':', ',']), true) {
        _ if let Some(place) = Some(rest).filter(|_| among("// # --", first)).and_then(cited) => {
            vec![("cited", Stance::Implied, place)]
        }
        (PATH, test) if test.contains("::") && !is_drawn => command(test),
        (cues, path)
            if cues & (PATH | REF) != 0
                && (is_drawn
                    || cues == PATH && !format!(" {}", rest.split('#').next().unwrap_or(rest)).contains(" --")) =>
        {
            let depth = text[..text.len() - entry.len()].chars().count();
            drawing.0.retain(|(above, _)| *above < depth);
            // The root may be the project's own folder, under any name.
            let folder = drawing.0.last().filter(|(depth, _)| *depth > 0).map_or("", |(_, folder)| folder);
            let whole = format!("{folder}{path}");
            let is_root = depth == 0 && path.ends_with('/') && path.matches('/').count() == 1;
            let remark = tokens::cues_of(rest);
            let is_to_come = remark & PLAN != 0 && (remark & (CREATE | NO) != 0 || rest.contains("TODO"));
            let mut found =
                vec![("listed", if is_root || is_to_come { Stance::Passing } else { Stance::Implied }, file(&whole))];
            if let Some(lines) = length(rest).filter(|_| !path.ends_with('/')) {
                found[0].2 = Assertion::File { path: whole.replace('\\', "/"), state: FileState::Length(lines) };
            }
            drawing.0.extend(path.ends_with('/').then_some((depth, whole)));
            let packages = rest.split_once('#').filter(|_| manifest::lists_packages(paths::basename(path)));
            for name in
                packages.iter().flat_map(|(_, list)| list.split(',')).map(str::trim).filter(|it| shapes::is_ref(it))
            {
                found.push(("listed", Stance::Implied, package(name, None)));
            }
            found
        }
        // The project's listing tells whether it is a file of an unfamiliar type.
        (cues, entry) if is_drawn && cues & (IDENT | SYMBOL) == IDENT && entry.contains('.') => {
            vec![("listed", Stance::Implied, name(entry, Sort::Symbol, true))]
        }
        (cues, id) if cues == HASH && id.len() <= 12 || cues & HASH != 0 && id.len() == 7 && !rest.is_empty() => {
            vec![(
                "logged",
                if cues == HASH { Stance::Implied } else { Stance::Presumed },
                Assertion::Commit {
                    id: id.into(),
                    place: Whereabouts::Anywhere,
                    title: Title { text: rest.trim_start_matches([' ', '-', '–', '—']).into(), is_quoted: true },
                },
            )]
        }
        _ if first.eq_ignore_ascii_case("branch:") && shapes::is_ref(rest.trim()) => {
            vec![(
                "branch-label",
                Stance::Implied,
                Assertion::Branch { name: rest.trim().into(), state: BranchState::Exists },
            )]
        }
        _ if let Some(names) = imported(code) => names.map(|said| ("imported", Stance::Presumed, said)).collect(),
        _ if let Some(said) = requirement(code) => vec![("required", Stance::Implied, said)],
        _ if let Some((key, value)) = shapes::assignment(code) => {
            let is_variable = classify(key, true).0 == KEY;
            let said = Assertion::Value { name: key.into(), value: value.into(), home: None, is_default: false };
            let is_value = classify(value, true).0 & LITERAL != 0
                && (key.starts_with("--") || is_variable && code.contains(" = "));
            let variable = is_variable.then(|| ("set", Stance::Implied, name(key, Sort::Variable, true)));
            variable.into_iter().chain(is_value.then_some(("set", Stance::Implied, said))).collect()
        }
        _ => match classify(entry.split(" #").next().unwrap_or_default().trim(), true) {
            (cues, called) if cues & SYMBOL != 0 => {
                vec![("signature", Stance::Implied, name(called, Sort::Symbol, true))]
            }
            _ if among("GET POST PUT PATCH DELETE", first)
                && let Some((cues, route)) = rest.split_whitespace().next().map(|it| classify(it, true))
                && cues & ROUTE != 0 =>
            {
                vec![("listed", Stance::Implied, name(route, Sort::Route, false))]
            }
            _ => command(entry),
        },
    }
}
