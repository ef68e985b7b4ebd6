//! Reads what a sentence says of identifiers and configuration keys.

use super::cues::*;
use super::files::Words;
use super::sentence::Sentence;
use super::shapes;
use crate::audit::claims::{Assertion, Claim, Force};
use crate::audit::paths;
use crate::text::among;

const CONFIG_EXTENSIONS: &str = "env toml yaml yml json jsonc ini cfg conf properties";

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for at in s.find(s.all(), PATH) {
        let (path, place) = shapes::place(s.text(at));
        if let (cues, name) = shapes::classify(place, true)
            && cues & (IDENT | KEY) != 0
            && shapes::last_line(place).is_none()
        {
            let is_visited = s.reach_back(at, VISIT, ARTICLE | IN).is_some() && s.presupposes();
            claims.push(claim(
                s,
                at,
                name,
                Some(path),
                true,
                if is_visited { Force::Implied } else { s.tokens[at].force },
            ));
        }
    }
    if let Some(typed) = typed(s) {
        return claims.extend(typed);
    }
    if s.has(s.all(), CONTAINER | IMAGE) && !s.has(s.all(), PATH) {
        return;
    }
    for list in s.lists(IDENT | KEY) {
        let words = Words::around(s, &list);
        let home = home(s, &list, &words);
        let file = home.map(|(file, _)| shapes::place(s.text(file)).0);
        let (present, said) = presence(s, &list, &words);
        for &at in &list {
            let is_called =
                s.is(s.before(at, COLON), SYMBOL | SETTING) || s.is(at + 1, SYMBOL | SETTING) || s.is(at, SYMBOL);
            let is_worked_on =
                words.verb.iter().chain(&words.said).any(|verb| s.is(*verb, CREATE | DELETE | EXIST | MOVE))
                    && !s.is(s.before(list[0], ARTICLE), OF)
                    || s.is(s.before(at, 0), TO) && s.has(s.all(), MOVE);
            let is_subject = s.is(s.before(list[0], ARTICLE | SYMBOL | TICK), STOP) && s.is(at, CODE) && !s.is(at, KEY);
            // "Fixed the `KeyError` in `a.py`" names what went wrong there.
            let is_fault = ["Error", "Exception", "Warning"].iter().any(|end| s.text(at).ends_with(end))
                && !s.has(s.clause(at), CREATE | HOLD | SYMBOL);
            let floor = match home {
                _ if is_fault => Force::Possible,
                _ if s.is(at, VAGUE)
                    && !is_called
                    && !(s.is(at, CODE) && home.is_some_and(|(_, force)| force == Force::Stated)) =>
                {
                    continue;
                }
                Some((_, force)) if s.is(at, VAGUE) && !is_called && !file.is_some_and(is_config) => {
                    force.max(Force::Implied)
                }
                Some((_, force)) => force,
                None if s.is(at, KEY) && is_worked_on => Force::Implied,
                None if s.is(at, KEY) => continue,
                None if s.text(at).contains('.') && !s.text(at).starts_with(char::is_uppercase) => Force::Possible,
                None if is_worked_on
                    || is_subject
                    || is_called
                        && s.has(s.clause(at), WRITE | HOLD)
                        && !s.is(s.before(list[0], ARTICLE), OF | FROM) =>
                {
                    Force::Implied
                }
                None => continue,
            };
            // "See `f` in `a.rs`" is no claim, but takes it to be there.
            let is_visited =
                home.is_some() && s.reach_back(list[0], VISIT, ARTICLE | SYMBOL | IN).is_some() && s.presupposes();
            let firmness = if is_visited { Force::Implied } else { s.tokens[at].force };
            claims.push(claim(s, at, s.text(at), file, present, firmness.max(floor).max(said)));
        }
    }
}

fn is_config(path: &str) -> bool {
    paths::basename(path).starts_with(".env") || paths::extension(path).is_some_and(|end| among(CONFIG_EXTENSIONS, end))
}

fn claim(s: &Sentence, at: usize, name: &str, file: Option<&str>, present: bool, force: Force) -> Claim {
    let is_setting = file.map_or(s.is(at, KEY), is_config);
    let (subject, file) = (name.to_owned(), file.map(|file| file.replace('\\', "/")));
    let assertion = match is_setting {
        true => Assertion::Config { key: subject.clone(), file, present },
        false => Assertion::Symbol { name: subject.clone(), file, present },
    };
    s.claim(at, subject, force, assertion)
}

/// `env / config: <file> — <key>`, where the key may be a plain word.
fn typed(s: &Sentence) -> Option<Vec<Claim>> {
    let colon = s.reach(0, COLON, SETTING | OR).filter(|_| s.is(0, SETTING))?;
    let file = Some(colon + 1).filter(|file| s.is(*file, PATH) && s.is(file + 1, DASH))?;
    let mut keys: Vec<_> = s
        .find(file + 2..s.tokens.len(), KEY | IDENT)
        .filter(|key| !s.is(key - 1, COLON | TO) || s.is(key - 2, SETTING))
        .collect();
    let is_word = s.is(file + 2, WORD | SETTING) && !s.text(file + 2).ends_with("ed");
    if keys.is_empty() && is_word && s.is(file + 3, BREAK) && !s.is_cjk(file + 2) {
        keys.push(file + 2);
    }
    let config = |at: usize| {
        let verbs = if s.has(s.clause(at), WRITE | DELETE) { s.clause(at) } else { file..s.tokens.len() };
        let present = !s.has(verbs, DELETE);
        let (key, file) = (s.text(at).to_owned(), Some(s.text(file).to_owned()));
        let force = if s.has(s.all(), NOT | MOVE | REPLACE) { Force::Possible } else { Force::Stated };
        s.claim(at, s.text(at), s.tokens[at].force.max(force), Assertion::Config { key, file, present })
    };
    Some(keys.into_iter().map(config).collect())
}

/// Whether the names are said to be there, and how firmly.
fn presence(s: &Sentence, list: &[usize], words: &Words) -> (bool, Force) {
    let (first, last) = (list[0], list[list.len() - 1]);
    let word = |cues| words.verb.iter().chain(&words.said).copied().find(|word| s.is(*word, cues));
    let is_whole = !s.is(s.after(last, SYMBOL | SETTING), WORD | INNER) && !s.is(s.before(first, ARTICLE), PREPOSITION);
    let is_source = s.reach(last, TO | OF, LIGHT | MOVE | REPLACE | SYMBOL).is_some() && word(MOVE | REPLACE).is_some();
    let clause = s.clause(first).start..s.clause(last).end;
    match word(DELETE) {
        Some(verb) if verb > last && !s.is(s.after(verb, FILLER), BREAK | FROM | IN) => (true, Force::Stated),
        Some(_) if s.text(first).contains(['.', ':']) && !s.is(first, KEY) => (false, Force::Possible),
        Some(verb) if is_whole && s.affirms(verb) => {
            let is_plain = s.is(s.after(last, SYMBOL | SETTING), FROM) && verb < first && !s.has(verb..first, WORD);
            (false, s.tokens[verb].force.max(if is_plain { Force::Stated } else { Force::Implied }))
        }
        _ if is_source && s.has(last..clause.end, PATH) && !s.has(last + 1..clause.end, IDENT | KEY) => {
            (true, Force::Implied)
        }
        _ if is_source || s.is(last + 1, TO) && s.is(last + 2, IDENT | KEY) => (false, Force::Possible),
        _ if s.has(clause.clone(), NOT | UN) => {
            let is_plain =
                !s.has(clause.clone(), WORD | CHANGE | PASS | STATUS) && s.has(clause, HOLD | EXIST | BE | CREATE);
            (false, if is_plain { Force::Implied } else { Force::Named })
        }
        _ if s.has(clause.start..first, DELETE | REPLACE) && !s.is(s.before(first, ARTICLE), PREPOSITION) => {
            (true, Force::Named)
        }
        _ if s.has(clause.start..s.tokens.len(), DELETE) && !s.is(s.before(first, ARTICLE), FROM | IN) => {
            (true, Force::Possible)
        }
        _ => (true, Force::Stated),
    }
}

/// The file that the names are said to be in, and how firmly.
fn home(s: &Sentence, list: &[usize], words: &Words) -> Option<(usize, Force)> {
    let (first, last) = (list[0], list[list.len() - 1]);
    let is_file = |at: &usize| {
        !s.is(*at, VAGUE)
            && !s.text(*at).ends_with('/')
            && !s.text(*at).contains('*')
            && paths::basename(s.text(*at)).contains('.')
    };
    let is_alone = |at: &usize| s.list(*at, PATH).len() == 1 && !s.is(s.before(*at, COMMA | AND | OR), PATH);
    let is_placed = words.verb.iter().chain(&words.said).any(|verb| s.is(*verb, CREATE | DELETE | CHANGE | EXIST));
    let skip = LIGHT | SYMBOL | SETTING | FILE | HOLD | WRITE | DELETE | MOVE | EXIST | NOT | DONE | UN;
    // A value may follow a key, as in "set `retries` to 5 in `app.toml`".
    let value = s
        .reach(last, NUMBER | CODE | VERSION | YES | NO, TO | COLON | LIGHT | CHANGE)
        .filter(|value| !s.is(*value, PATH) && s.is(value + 1, IN));
    let value = s
        .reach(last, FROM, 0)
        .and_then(|from| s.reach(from, TO, NUMBER | CODE | VERSION))
        .map(|to| to + 1)
        .filter(|new| s.is(new + 1, IN))
        .or(value);
    let value = value.or(s
        .reach(last, IN, 0)
        .map(|under| under + 1)
        .filter(|table| s.is(*table, KEY | IDENT) && s.is(table + 1, IN)));
    let link = s.reach(value.unwrap_or(last), IN | TO | FROM | OPEN | LINK, skip);
    let after = link
        .and_then(|link| s.reach(link, PATH, ARTICLE | FILE | IN | CREATE | HOLD | SETTING))
        .filter(is_file)
        .filter(is_alone);
    if let (Some(link), Some(file)) = (link, after) {
        let is_origin = s.is(link, FROM) && s.has(s.clause(first), MOVE | CREATE);
        // In "tests for `f` in `a.rs`", it is the tests that are there.
        let is_firm = s.is(link, IN | TO | FROM)
            && !s.is(s.before(first, ARTICLE), OF)
            && (is_placed || s.has(last..link + 1, BE | HOLD) || s.is(link, IN) && words.verb.is_none());
        return (!is_origin).then_some((file, if is_firm { Force::Stated } else { Force::Implied }));
    }
    let file = s
        .reach_back(
            first,
            PATH,
            skip | INNER
                | LINK
                | OPEN
                | COMMA
                | if words.verb.is_none() && s.text(first.saturating_sub(1)) == "with" { OF } else { 0 },
        )
        .filter(is_file)
        .filter(is_alone)?;
    let is_listed = s.has(file..first, COMMA) && !s.is(s.before(file, 0), IN);
    let is_firm = s.has(file..first, HOLD | CREATE | INNER | CHANGE) && !s.has(file..first, OPEN);
    (!is_listed).then_some((file, if is_firm { Force::Stated } else { Force::Implied }))
}
