//! Reads what a sentence says of the files that it names.

use super::cues::*;
use super::mood::{Mood, is_past};
use super::passages::Form;
use super::sentence::Sentence;
use super::shapes;
use crate::audit::claims::{Assertion, Claim, FileState, Force};

const PREDICATES: Cues = WRITE | DELETE | MOVE | REPLACE | EXIST | STATUS | MERGE;

pub fn read(s: &Sentence, claims: &mut Vec<Claim>) {
    for list in s.lists(PATH) {
        let words = Words::around(s, &list);
        for &at in &list {
            let (path, place) = shapes::place(s.text(at));
            let path = path.replace('\\', "/");
            let (state, force) = words.state(s, at, place);
            let is_vague = s.is(at, VAGUE) && !s.is(s.before(at, COLON), FILE);
            let force = if is_vague { force.max(Force::Possible) } else { force };
            let subject = match &state {
                FileState::ChangedIn(id) => format!("{path} in {id}"),
                FileState::HasLine(line) => format!("{path}:{line}"),
                _ => path.clone(),
            };
            claims.push(s.claim(at, subject, force, Assertion::File { path, state }));
        }
    }
}

/// The words that bear on one list of names.
pub struct Words {
    first: usize,
    last: usize,
    /// The verb or label that has the names as its object.
    pub verb: Option<usize>,
    /// The words after the names that have them as their subject.
    pub said: Vec<usize>,
    /// Whether only something in or of the named things is spoken of.
    pub is_part: bool,
}

impl Words {
    pub fn around(s: &Sentence, list: &[usize]) -> Words {
        let (first, last) = (list[0], list[list.len() - 1]);
        let skip = LIGHT | FILE | COLON | NUMBER | WORK | SYMBOL | SETTING | BRANCH | CONTAINER | IMAGE | DONE;
        // Up to three unknown words may describe the object, as in "deleted the old unused `a.rs`".
        let verb = s.reach_back(first, PREDICATES | NONE, skip | WORD | TEST | INNER | OPEN);
        let verb =
            verb.filter(|verb| s.find(*verb..first, WORD).count() <= 3 && !s.has(*verb..first, PREPOSITION & !TO));
        let verb = verb.filter(|verb| !s.has(*verb + 1..first, WORD) || !s.has(*verb..first, COLON | BE));
        let verb = verb.filter(|verb| !s.is(*verb, EXIST) || !s.has(*verb..first, OPEN));
        // In Chinese, all that describes the object comes before its 的.
        let described = s
            .find(s.phrase(first).start..first, DELETE)
            .next()
            .filter(|verb| s.text(first - 1) == "的" && !s.has(*verb..first, NAME));
        let verb = described.or(verb);
        let next = s.after(last, FILE | SYMBOL | SETTING | BRANCH | CONTAINER | IMAGE);
        let opener = s.before(first, ARTICLE | FILE);
        let is_inside = s.is(opener, PREPOSITION) && !s.has(s.clause(first).start..first, WORK);
        let is_part = s.is(next, INNER) || s.is(next, WORD | IDENT | CHECK) && verb.is_some() || is_inside;

        let kind = s.tokens[first].cues & (PATH | REF | IDENT | KEY);
        let end = s.find(last + 1..s.tokens.len(), kind).next().unwrap_or(s.tokens.len());
        let own = s.clause(last).end;
        let is_said = |at: &usize| {
            let is_direct = *at < own && !s.has(last + 1..*at, WORD | NAME | PREPOSITION & !TO | CHECK | LINE);
            let has_object = s.is(*at, STATUS | DELETE) && s.reach(*at, kind, LIGHT | COLON | FILE | WORK) == Some(end);
            (is_direct || s.is_tag(*at)) && !has_object && (s.is_predicate(*at) || s.is(*at, WRITE | DELETE))
        };
        let said = s.find(last + 1..end, PREDICATES).filter(is_said).collect();
        Words { first, last, verb, said, is_part }
    }

    /// The word with one of `cues` that is said of the named things themselves, and of nothing in them.
    pub fn whole(&self, s: &Sentence, cues: Cues) -> Option<usize> {
        let is_complete = |at: &usize| {
            let next = s.after(*at, FILLER | TICK | NOW);
            let is_whence = s.is(next, FROM) && s.is(s.after(next, ARTICLE), TREE | REMOTE);
            let is_where =
                s.is(next, IN | ON) && s.is(s.after(next, ARTICLE | COMMIT), HASH | TREE | REF | TRUNK | BRANCH | DONE);
            s.is(next, BREAK | PAST)
                || s.answer(*at).is_some()
                || is_whence
                || is_where
                || s.text(next) == "as"
                || s.is(*at, MOVE | REPLACE | MERGE) && s.is(next, TO | OF)
        };
        let is_near = |at: &usize| {
            *at < s.clause(self.last).end + 4 || !s.has(self.last + 1..*at, WORD | IDENT) || s.passage.form == Form::Row
        };
        let after = self.said.iter().copied().filter(|at| s.is(*at, cues)).filter(is_near).find(is_complete);
        // "The dead code in `a.rs` is gone"
        let after = after.filter(|word| !s.is(*word, DELETE) || !s.is(s.before(self.first, ARTICLE), IN | OF));
        // "Removed `a.rs` from the build" leaves the file.
        let next = s.after(self.last, FILE);
        let place = s.after(next, ARTICLE | COMMIT);
        let is_taken_out = s.is(next, FROM) && !s.is(place, TREE | HASH | DONE)
            || s.is(next, IN) && s.is(place, PATH | IDENT | CHECK | SETTING | FILE);
        let before = self.verb.filter(|verb| s.is(*verb, cues) && !(is_taken_out && s.is(self.first, PATH)));
        after.or(before).filter(|_| !self.is_part)
    }

    /// The verb, near or far, that says the names were worked on.
    pub fn work(&self, s: &Sentence) -> Option<usize> {
        let is_verb = |at: &usize| s.is(*at, WRITE | MOVE) && s.affirms(*at);
        let far = s.find(s.clause(self.first).start..self.first, WRITE | MOVE | DELETE).next_back();
        let far = far.filter(|_| s.is(s.before(self.first, ARTICLE | FILE | CREATE), IN | TO));
        let inner = s.reach(self.last, WRITE, INNER | LIGHT | FILE);
        self.verb.into_iter().chain(self.said.iter().copied()).chain(far).chain(inner).find(is_verb)
    }

    fn state(&self, s: &Sentence, at: usize, place: &str) -> (FileState, Force) {
        let force = s.tokens[at].force;
        if force == Force::Named {
            return self.planned(s, at);
        }
        if let Some(absence) = self.absence(s, at) {
            return absence;
        }
        let line = shapes::last_line(place).map(|line| (FileState::HasLine(line), force));
        let clause = s.clause(self.first);
        let is_output = s.has(clause.start..s.clause(self.last).end, RUNTIME)
            || s.reach(self.last, RUNTIME, LIGHT | OPEN | LINK).is_some();
        let is_negated = s.has(s.phrase(self.first).start..self.first, NOT);
        let is_replaced = s.has(clause.start..self.first, REPLACE | MERGE | DELETE) && !self.is_part;
        let floor = match () {
            _ if is_output => Force::Loose,
            _ if is_negated || is_replaced || self.whole(s, REPLACE | MERGE).is_some() => Force::Possible,
            _ if self.work(s).is_some_and(|verb| s.is(verb, TIMELESS) && s.force(verb) > force) => Force::Implied,
            // Something in the sentence is gone, and it may be this file.
            _ if s.has(s.all(), DELETE)
                && self.work(s).is_none()
                && !s.is(s.before(self.first, ARTICLE), FROM | TO)
                && !s.is(self.last + 1, INNER)
                && self.said.iter().all(|word| !s.is(*word, DELETE) || s.is(s.after(*word, FILLER), BREAK)) =>
            {
                Force::Loose
            }
            _ if let Some(force) = self.as_predecessor(s) => force,
            _ if self.is_asserted(s) && !self.is_kept_elsewhere(s) => Force::Stated,
            _ => Force::Implied,
        };
        let state = if self.work(s).is_some() || s.is(s.before(at, COLON), FILE) && s.is(at - 1, COLON) {
            FileState::Written
        } else {
            FileState::Exists
        };
        let special = self.commit(s).or_else(|| self.status(s)).or(line).or_else(|| lines_in_words(s, at));
        special
            .filter(|(_, said)| *said <= force.max(Force::Implied))
            .map_or((state, force.max(floor)), |(state, said)| (state, said.max(if is_output { floor } else { force })))
    }

    /// How firmly the files are said to be there, if the wording leaves room for their being gone.
    fn as_predecessor(&self, s: &Sentence) -> Option<Force> {
        let link = s.reach(self.last, TO | NOW, LIGHT | CHANGE | DONE);
        let has_successor =
            link.and_then(|link| s.reach(link, PATH, LIGHT | TO | CHANGE | WORD)).is_some_and(|at| at <= self.last + 4);
        let is_past = s.is(s.after(self.last, FILE), WAS) && self.said.is_empty() && self.work(s).is_none();
        match () {
            // "Added `a.rs` to `.gitignore`" and "`a.rs` is now `b.rs`"
            _ if has_successor && self.verb.is_some_and(|verb| s.is(verb, CREATE)) => Some(Force::Implied),
            _ if has_successor || s.is(s.before(self.first, 0), WAS) => Some(Force::Possible),
            _ => is_past.then_some(Force::Implied),
        }
    }

    /// Whether a bare name is put in a place that may be no folder, as in "`a.md` in the shared drive".
    fn is_kept_elsewhere(&self, s: &Sentence) -> bool {
        let place = self.last + 2..s.clause(self.last).end;
        !s.text(self.first).contains('/')
            && s.text(self.last + 1) == "in"
            && !s.has(place, NAME | FILE | TREE | COMMIT | BRANCH | DONE)
    }

    /// Whether what follows the names, as their subject, is known to speak of files that are there.
    fn is_described(&self, s: &Sentence) -> bool {
        let next = s.after(self.last, FILLER & !HOLD | FILE | NOW | INNER);
        let is_present = s.text(next).ends_with('s') && !s.text(next).ends_with("ss") || self.first < self.last;
        let is_foreign = |c: char| c.is_alphabetic() && !c.is_ascii() && !matches!(c, '\u{4e00}'..='\u{9fff}');
        let rest = self.last + 1..s.clause(self.last).end;
        let told = if s.text(next + 1) == "where" { next..s.tokens.len() } else { rest.clone() };
        let is_to_come = s.has(told, PLAN) || s.is(rest.end - 1, AGENDA);
        let is_one_of_a_kind =
            s.find(rest.clone(), BE).any(|be| matches!(s.text(s.after(be, FILLER & !ARTICLE)), "a" | "an"));
        match () {
            // "`a.rs` is where it will go" and "`a.rs` is a placeholder name" may speak of a file to come.
            _ if is_to_come || is_one_of_a_kind && !s.has(rest, FILE | CREATE) => false,
            // A verb of another language, or one that is not known, may say anything.
            _ if s.find(s.all(), WORD).any(|word| s.text(word).contains(is_foreign)) => false,
            _ if s.is(next, WORD) && s.is_cjk(next) => !s.has(self.last..next, DONE),
            _ if s.is(next, WORD) => is_present,
            _ if s.is(next, BE) && s.is(next + 1, WORD) => s.is(next + 2, OF | TO),
            // In a row, the next cell may hold an order or a new name.
            _ if s.is(next, LINK) => !(s.is(next + 1, BASE | PATH | NO) && s.is(next + 2, STOP | DASH)),
            _ => !s.is(next, NO),
        }
    }

    /// Whether the wording is one that is known to say that the files are there.
    fn is_asserted(&self, s: &Sentence) -> bool {
        let phrase = s.phrase(self.first);
        let is_placed = s
            .reach_back(self.first, IN, ARTICLE | FILE)
            .is_some_and(|link| s.is_cjk(link) || s.reach_back(link, BE | HOLD, FILLER).is_some())
            && !s.text(phrase.start).eq_ignore_ascii_case("what");
        let is_worked_on =
            self.work(s).is_some_and(|verb| !s.is(verb, BASE) || s.is_done() || s.is(verb, TIMELESS) || s.is_cjk(verb));
        let is_opening = !s.has(phrase.start..self.first, WORD | NAME | PREPOSITION)
            && (s.has(phrase.clone(), BE | HOLD | EXIST) || !s.has(0..s.clause(self.first).start, WORD))
            && !s.is(s.before(self.first, ARTICLE), WHICH)
            && self.is_described(s);
        let is_opening =
            is_opening && (s.mood != Mood::Unknown || s.has(self.last..phrase.end, BE | HOLD | EXIST | WORD));
        let is_denied = s.reach(self.last, NOT, LIGHT).is_some();
        // "Removed the cache from `a.rs`"
        let link = s.before(self.first, ARTICLE | FILE);
        let is_site = s.is(link, FROM) && s.find(phrase.start..link, DELETE).any(|verb| is_past(s, verb));
        // "Imports of `a.rs`" can outlast the file.
        let is_referred_to =
            s.text(link) == "of" || s.text(link) == "对" && s.is(self.last + 1, INNER) && !is_worked_on;
        (is_placed || is_worked_on || is_opening || is_site) && !is_denied && !is_referred_to
    }

    /// A file in a plan is no claim, but "edit `a.rs`" takes it to be there.
    fn planned(&self, s: &Sentence, at: usize) -> (FileState, Force) {
        let verb = s.reach_back(self.first, VISIT | CREATE, ARTICLE | FILE | PREPOSITION | LINE | NUMBER);
        let is_sure = s.presupposes() && !s.has(s.all(), PLAN) && !s.has(0..s.clause(at).end, CREATE);
        match verb {
            Some(verb) if s.is(verb, VISIT) && is_sure && !s.is(at, VAGUE) => {
                let line = shapes::last_line(shapes::place(s.text(at)).1).map(FileState::HasLine);
                (line.or(lines_in_words(s, at).map(|(state, _)| state)).unwrap_or(FileState::Exists), Force::Implied)
            }
            _ if s.has(s.all(), CREATE | MOVE) => (FileState::Written, Force::Named),
            _ => (FileState::Exists, Force::Named),
        }
    }

    fn absence(&self, s: &Sentence, at: usize) -> Option<(FileState, Force)> {
        let said = |word: usize, floor: Force| {
            let force = if s.is(word, TIMELESS) {
                s.force(word).min(Force::Implied).max(s.tokens[word].force)
            } else {
                s.force(word)
            };
            force.max(floor).max(s.tokens[at].force)
        };
        // A bare name may be absent from one place and present in another.
        let bare = if s.text(at).contains('/') { Force::Stated } else { Force::Implied };
        if let Some(word) = self.whole(s, DELETE).filter(|word| s.tokens[*word].force < Force::Named) {
            let is_loose = word < at && s.has(word..self.first, WORD) && !s.has(word..self.first, ARTICLE | INNER);
            let is_back = s.find(word + 1..s.tokens.len(), CREATE).any(|made| is_past(s, made))
                && s.find(s.all(), PATH).count() == 1
                || s.has(s.all(), RUNTIME);
            let floor = if is_back {
                Force::Possible
            } else if is_loose || word < at && s.is(self.first - 1, OPEN) {
                Force::Implied
            } else {
                Force::Stated
            };
            return Some((if s.affirms(word) { FileState::Absent } else { FileState::Exists }, said(word, floor)));
        }
        if let Some(word) = self.whole(s, EXIST).filter(|word| !s.affirms(*word)) {
            let is_elsewhere = s.has(s.clause(word), REF | HASH);
            return Some((FileState::Absent, said(word, if is_elsewhere { Force::Loose } else { bare })));
        }
        if let Some(word) = self.whole(s, CREATE).filter(|word| !s.affirms(*word)) {
            return Some((
                FileState::Absent,
                said(word, if word < at || s.text(word).ends_with("ted") { bare } else { Force::Possible }),
            ));
        }
        if let Some(word) = self.whole(s, NONE).filter(|word| !s.has(*word..self.first, WORD | WORK)) {
            let next = s.after(self.last, FILLER | FILE);
            let is_plain = s.is(next, BREAK | EXIST) || s.is(next, IN) && s.is(s.after(next, ARTICLE), TREE);
            return Some((FileState::Absent, said(word, if is_plain { bare } else { Force::Possible })));
        }
        // "`a.rs` is no longer in the repo"
        let place = s.reach(self.last, IN | ON, LIGHT | NOT).filter(|link| s.is(s.after(*link, ARTICLE), TREE));
        let there = (self.last..s.clause(self.last).end)
            .find(|word| s.text(*word) == "there" && !s.has(self.last + 1..*word, WORD | NAME));
        let place = place.or(there).filter(|_| !self.is_part);
        if let Some(word) = place.filter(|word| !s.affirms(*word)) {
            // It may be on disk and not in git.
            return Some((FileState::Absent, said(word, Force::Implied)));
        }
        let owner = s
            .reach_back(self.first, HOLD, ARTICLE | FILE)
            .filter(|word| !self.is_part && !s.has(s.clause(*word).start..*word, WORD | NAME));
        if let Some(word) = owner.filter(|word| !s.affirms(*word)) {
            return Some((FileState::Absent, said(word, Force::Implied)));
        }
        let target = s.reach(self.last, TO, LIGHT | MOVE | FILE).filter(|to| s.is(s.after(*to, ARTICLE), PATH));
        let origin =
            s.reach_back(self.first, FROM, ARTICLE).and_then(|from| s.reach_back(from, MOVE, LIGHT | WORD | IDENT));
        let is_arrow = target.is_some_and(|to| !s.text(to).starts_with(char::is_alphabetic));
        match self.whole(s, MOVE).filter(|word| s.affirms(*word) && (*word > at || target.is_some())) {
            // Moved into a folder, a bare name still matches.
            Some(word) => {
                Some((FileState::Absent, said(word, if bare == Force::Stated { bare } else { Force::Possible })))
            }
            None => (origin.is_some() || is_arrow).then_some((FileState::Exists, Force::Named)),
        }
    }

    fn status(&self, s: &Sentence) -> Option<(FileState, Force)> {
        let label = s.reach_back(
            self.first,
            STATUS,
            LIGHT | FILE | COLON | WORK | IN | TO | WRITE | OPEN | CLOSE | NUMBER | INNER | DASH,
        );
        let label =
            label.filter(|word| s.is_predicate(*word) && (!s.is(*word, COMMIT) || s.has(s.phrase(*word), DONE | NOT)));
        let after = self.said.iter().copied().filter(|word| s.is(*word, STATUS));
        let after = after
            .filter(|word| !s.is(*word, COMMIT) || s.has(s.phrase(*word), DONE | NOT) || s.answer(*word).is_some());
        let word = after.min_by_key(|word| s.is(*word, COMMITTED)).or(label)?;
        let is_negated = s.affirms(word) == s.is(word, UN);
        let state = match s.affirms(word) {
            true if s.is(word, STAGED) => FileState::Staged,
            true if s.is(word, COMMITTED) => FileState::Committed,
            false if s.is(word, TRACKED) => FileState::Untracked,
            false if s.is(word, COMMITTED) || s.has(s.all(), CHANGE) && is_negated => FileState::Uncommitted,
            _ => return None,
        };
        // One change to a file may be committed while a later one is not.
        let is_one_change = state == FileState::Committed && (self.is_part || s.has(s.all(), HASH));
        if s.has(s.phrase(word), WAS) && state != FileState::Committed {
            return None;
        }
        Some((state, s.force(word).max(if is_one_change { Force::Implied } else { Force::Stated })))
    }

    /// Whether the line opens with `file: <path>`.
    fn is_typed(&self, s: &Sentence) -> bool {
        let own = s.tokens.iter().position(|token| token.end > token.start).unwrap_or_default();
        s.is(own, FILE) && s.is(own + 1, COLON) && self.first == own + 2
    }

    /// The commit that is said to have changed the files.
    fn commit(&self, s: &Sentence) -> Option<(FileState, Force)> {
        let clause = s.clause(self.first).start..s.clause(self.last).end;
        let is_sure = |at: &usize| {
            !s.is(*at, VAGUE)
                || s.is(s.before(*at, COLON), COMMIT)
                || s.text(*at).len() == 7 && s.is(s.before(*at, 0), IN)
        };
        let near: Vec<_> = s.find(clause.clone(), HASH).filter(is_sure).collect();
        let hashes = if near.is_empty() { s.find(s.all(), HASH).filter(is_sure).collect() } else { near };
        let [hash] = hashes[..] else { return None };
        let opener = s.before(hash, COMMIT & !HEAD | COLON | ARTICLE);
        let is_typed = self.is_typed(s) || s.passage.form == Form::Row && s.is(s.before(hash, COLON), COMMIT);
        let committed =
            self.verb.iter().chain(&self.said).copied().find(|word| s.is(*word, COMMITTED) && !s.is(*word, COMMIT));
        let verb = self
            .work(s)
            .or(committed)
            .filter(|verb| s.is(*verb, CHANGE | COMMITTED) || is_past(s, *verb) || *verb > hash);
        let is_other = s.is(opener, FROM | OF | ON | AFTER | IF | OTHER_ID)
            || s.has(s.clause(hash), HEAD | REF | TRUNK | OTHER_ID);
        let is_apart = s.has(hash.min(self.first)..hash.max(self.first), BUT) || s.has(s.all(), NOT | UN);
        if is_other || is_apart || (verb.is_none() && !is_typed) {
            return None;
        }
        let is_direct = clause.contains(&hash) && !self.is_part || self.is_typed(s) || is_typed && self.first <= 2;
        let force = s.tokens[hash].force.max(if is_direct { Force::Stated } else { Force::Implied });
        Some((FileState::ChangedIn(s.text(hash).into()), force))
    }
}

/// "line 80 of `a.rs`", "`a.rs` (lines 3-9)" and "`a.rs` (200 lines)".
fn lines_in_words(s: &Sentence, at: usize) -> Option<(FileState, Force)> {
    let ahead = s
        .reach(at, LINE, OPEN | COMMA | LINK | IN | ON | BE | NOW | HOLD | NUMBER | ABOUT | INNER | WORD)
        .filter(|line| *line <= at + 4);
    let behind = s.reach_back(at, LINE, NUMBER | OF | IN).filter(|line| s.is(line + 1, NUMBER));
    let word = ahead.or(behind)?;
    let is_place = s.is(s.after(word, COLON), NUMBER) && !s.is(word + 1, COLON) || s.text(word.checked_sub(2)?) == "第";
    let number = if is_place && !s.is_cjk(word) { word + 1 } else { word - 1 };
    let count = shapes::last_line(&s.text(number).replace(',', if is_place { "," } else { "" }))?;
    let is_rough = s.has(word.saturating_sub(2)..number + 3, ABOUT) && !s.is(word + 2, OF);
    match is_place {
        true if is_rough => None,
        true => Some((FileState::HasLine(count), s.tokens[word].force)),
        false if s.has(at..word, WORD) || s.has(s.all(), CHANGE | DELETE) || !s.is(word + 1, BREAK | WORD) => None,
        false => Some((FileState::Length(count), s.tokens[word].force.max(Force::Implied))),
    }
}
