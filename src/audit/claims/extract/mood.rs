//! Tells statements from plans, instructions, doubts, conditions, hearsay and history.

use std::ops::Range;

use super::cues::*;
use super::passages::{Form, Passage};
use super::sentence::Sentence;
use super::tokens::Token;
use crate::audit::claims::Force;
use crate::note::Role;

/// What a heading or lead-in makes of the text below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Mood {
    #[default]
    Fact,
    /// Under a heading that was not understood, where a bare name may be anything.
    Unknown,
    /// Finished work, even where the verbs are plain.
    Done,
    /// Things to do, among which a plain fact may stand.
    Plan,
    /// Choices, which may not have been carried out.
    Choice,
    /// Another time or place.
    Remote,
    /// Doubts, goals and other people's words.
    Void,
}

/// The mood of a passage's own text.
pub fn within(passage: &Passage, inherited: Mood) -> Mood {
    match passage.form {
        Form::Task { done: false } => Mood::Void,
        Form::Task { done: true } if inherited != Mood::Remote => Mood::Done,
        Form::Heading | Form::Title if inherited == Mood::Done => Mood::Fact,
        _ if inherited == Mood::Plan && passage.text.trim_start().starts_with(['✅', '✔', '✓']) => Mood::Done,
        _ => inherited,
    }
}

/// The mood that a passage, which ends in `last`, hands to those below it.
pub fn below(last: &Sentence) -> Mood {
    let (passage, own) = (last.passage, last.mood);
    let has = |cues| last.has(last.all(), cues);
    let is_heading = matches!(passage.form, Form::Heading | Form::Title);
    let is_label = last.tokens.len() <= 4 && !has(NAME);
    if passage.form == Form::Title && last.tokens.len() > 2 {
        return own;
    }
    // What is listed under "Removed dead code" may be gone, though it does not say so of each.
    if passage.is_lead_in() && has(DELETE) && has(WORD | NAME | AND | OR | SYMBOL | WORK) && own < Mood::Plan {
        return Mood::Remote;
    }
    if !is_heading && !is_label {
        return match last.tokens.iter().rfind(|token| !token.is(BREAK | COLON)).map(|token| token.force) {
            Some(Force::Named) if passage.is_lead_in() && has(DOUBT | HEARSAY | IF) => Mood::Void,
            Some(Force::Named)
                if own != Mood::Void && (passage.is_lead_in() || last.tokens[0].force == Force::Named) =>
            {
                Mood::Plan
            }
            Some(Force::Loose | Force::Possible) if passage.is_lead_in() => Mood::Remote,
            _ => own,
        };
    }
    // A heading's remark, or a word deep in a long one, does not set the mood.
    let gist = 0..last
        .find(1..last.tokens.len(), OPEN | COMMA)
        .next()
        .unwrap_or(last.tokens.len())
        .min(if last.has(last.all(), DASH | COLON) { 8 } else { 4 });
    let has = |cues| last.has(gist.clone(), cues);
    let is_undone = has(NOT) && has(DONE | CREATE) && !has(STATUS | PUSH | MERGE);
    let words = last.wording(last.all()).to_lowercase();
    match Role::of(&words) {
        Role::Uncertainties | Role::Questions => Mood::Void,
        _ if has(HEARSAY | IF) && !last.is(0, WHICH) => Mood::Void,
        _ if has(PAST | ELSEWHERE) => Mood::Remote,
        _ if is_undone => Mood::Plan,
        Role::Next if has(DONE) => Mood::Plan,
        _ if has(DONE) && !has(PLAN) => Mood::Done,
        Role::Goal if ["state", "status", "progress", "状态", "进度"].iter().any(|word| words.contains(word)) => {
            Mood::Fact
        }
        Role::Next | Role::Prohibitions | Role::Goal => Mood::Plan,
        _ if has(PLAN | NEED) || words.contains("how to") => Mood::Plan,
        _ if last.is(0, BASE)
            && last.tokens[0].force == Force::Named
            && !last.is(0, VISIT | WRITE | DELETE | COMMIT | CHECK | DEPLOY | MERGE | PUSH | PACKAGE) =>
        {
            Mood::Plan
        }
        Role::Decisions => Mood::Choice,
        Role::State => Mood::Fact,
        _ if own <= Mood::Unknown && is_heading && passage.form != Form::Title => {
            if has(FILE | WRITE | DELETE | WORK | STATUS) { Mood::Fact } else { Mood::Unknown }
        }
        _ => own,
    }
}

/// Gives each token the force with which it is said.
pub fn weigh(sentence: &mut Sentence) {
    let mood = sentence.mood;
    for at in sentence.all() {
        if sentence.is(at, AGENDA) && announces(sentence, at) {
            sentence.tokens[at].cues |= PLAN;
        }
        // "in the `billing` repo"
        let is_repository = sentence.is(at, TREE) && sentence.text(at).starts_with(['r', '仓']);
        if is_repository && sentence.is(sentence.before(at, 0), WORD | CODE | IDENT) {
            sentence.tokens[at].cues |= ELSEWHERE;
        }
    }
    let floor = match sentence.passage.form {
        _ if mood == Mood::Void => Force::Named,
        Form::Code if sentence.is(0, HASH) && mood != Mood::Plan => Force::Implied,
        Form::Code => Force::Possible,
        _ if mood == Mood::Remote => Force::Loose,
        Form::Quote => Force::Implied,
        _ => Force::Stated,
    };
    let mut forces = vec![floor; sentence.tokens.len()];
    let mut soften =
        |range: Range<usize>, to: Force| forces[range].iter_mut().for_each(|force| *force = to.max(*force));
    let mut start = 0;
    while start < sentence.tokens.len() {
        let end = sentence.find(start + 1..sentence.tokens.len(), BREAK).next().unwrap_or(sentence.tokens.len());
        for (range, force) in reach_of_clause(sentence, start..end, mood) {
            soften(range, force);
        }
        start = end;
    }
    let quotes: Vec<_> = sentence.find(sentence.all(), QUOTE).collect();
    for pair in quotes.chunks(2) {
        let end = pair.get(1).copied().unwrap_or(sentence.tokens.len());
        if end - pair[0] > 2 || !sentence.is(pair[0] + 1, NAME | TRUNK) {
            soften(pair[0]..end, Force::Named);
        }
    }
    let is_question = sentence.tokens.last().is_some_and(|last| last.is(STOP) && last.is(DOUBT));
    for (token, force) in sentence.tokens.iter_mut().zip(forces) {
        token.force = if is_question { Force::Named } else { force };
    }
    sentence.tokens.retain(|token| !token.is(QUOTE));
}

/// Whether a word such as "next" leads its clause, labels it or goes with a verb still to be done.
fn announces(s: &Sentence, at: usize) -> bool {
    let clause = s.clause(at);
    let is_label = s.is(at + 1, COLON) || clause.len() <= 3 && !s.has(clause.clone(), NAME);
    let is_leading = s.is(s.before(at, ARTICLE | FILLER | PREPOSITION), BREAK | COLON);
    let is_undone = s.find(clause.clone(), BASE).any(|verb| !s.is(verb, CHECK | COMMIT))
        || s.find(clause, WRITE | DELETE | MOVE).any(|verb| !is_past(s, verb));
    // "The workflow file" is a file.
    let is_leading = is_leading && (!s.is(at + 1, FILE) || s.text(at).eq_ignore_ascii_case("next"));
    is_label || is_leading || is_undone || s.is_cjk(at)
}

/// The stretches that one clause softens. The clause includes the mark that opens it.
fn reach_of_clause(s: &Sentence, clause: Range<usize>, mood: Mood) -> Vec<(Range<usize>, Force)> {
    let (start, end, length) = (clause.start, clause.end, s.tokens.len());
    let first = |cues| s.find(clause.clone(), cues).next();
    let is_aside = s.find(0..start + 1, OPEN | CLOSE).next_back().is_some_and(|mark| s.is(mark, OPEN));
    let until =
        |marks: Cues| s.find(end..length, if is_aside { marks | CLOSE } else { marks }).next().unwrap_or(length);
    let limit = until(BUT | if s.passage.form == Form::Row || start > 0 { DASH } else { 0 });
    // A plan does not reach into a later clause that tells of a deed.
    let is_told = |verb: &usize| {
        is_past(s, *verb) && s.reach_back(*verb, COMMA | DASH, FILLER).is_some_and(|mark| mark + 1 < *verb)
    };
    let onward = start
        ..s.find(end..limit, WRITE | DELETE | PUSH | MERGE | COMMITTED)
            .find(is_told)
            .map_or(limit, |verb| s.clause(verb).start);
    // A remark with no subject of its own, such as "(planned)" or ", I think", is about what came before.
    let is_remark = start > 0 && !s.has(clause.clone(), NAME | WORD | CHECK | STATUS | PUSH | MERGE | DEPLOY | REVIEW);
    let earlier = s.find(0..start, BUT).next_back().unwrap_or(0)..start;
    let mut reach = Vec::new();

    if let Some(at) = first(PLAN | DOUBT | HEARSAY) {
        // In "`a.rs`: the parser, to be split later", only the part after the label is a plan.
        let from = if s.is(at, PLAN) && s.has(clause.clone(), WORD) { s.phrase(at).start.min(at) } else { start };
        let deed = s.find(from..at, WRITE | DELETE).find(|verb| is_past(s, *verb)).filter(|_| s.is(at, PLAN));
        reach.push((deed.map_or(from, |_| at)..onward.end, Force::Named));
        let follows_deed = s.find(earlier.clone(), WRITE).any(|verb| is_past(s, verb));
        if is_remark
            && !(s.is(at, PLAN) && (follows_deed || s.is(start, BUT | AND | WHICH) || s.has(clause.clone(), VISIT)))
        {
            reach.push((earlier.clone(), if s.is(at, PLAN) { Force::Possible } else { Force::Named }));
        }
    }
    if let Some(at) = first(NEED) {
        let is_to_make = s.has(at..end, CREATE) || !s.has(at..end, WORD | CHECK | CHANGE);
        reach.push((s.phrase(at).start.min(at)..at, if is_to_make { Force::Possible } else { Force::Implied }));
        reach.push((at..onward.end, Force::Named));
    }
    if s.is(start, IF) {
        // In "fixed a crash when the cart is empty in `a.rs`", the place is that of the fix.
        let is_deed = s.find(earlier.clone(), WRITE).any(|verb| is_past(s, verb));
        let place = s.find(clause.clone(), PATH).find(|path| is_deed && s.is(path - 1, IN) && *path + 1 == end);
        reach.push((start..place.unwrap_or(until(BUT)), Force::Named));
        reach.extend(place.map(|place| (place..end, Force::Implied)));
        if start > 0 && !s.is(start - 1, BREAK) && !s.is_cjk(start) {
            let condition = s.clause(start - 1);
            reach.extend(s.find(earlier.clone(), TIMELESS).map(|verb| (verb..start, Force::Named)));
            reach.extend(s.find(condition, PASS | CLEAN | RUNNING).map(|at| (at..at + 1, Force::Possible)));
        }
    }
    let is_deed = s.find(clause.clone(), WRITE).any(|verb| is_past(s, verb));
    if s.is(start, AFTER) && !s.is_cjk(start) {
        reach.push((clause.clone(), Force::Possible));
    }
    // In "完成后删除", what follows is still to be done, unless it is marked as done.
    if s.is(start, AFTER) && s.is_cjk(start) && !s.has(clause.clone(), DONE) {
        reach.extend(s.find(clause.clone(), TIMELESS).map(|verb| (verb..end, Force::Named)));
    }
    if s.is(end, AFTER) && s.is_cjk(end) {
        reach.push((clause.clone(), if is_deed { Force::Implied } else { Force::Possible }));
    }
    if let Some(at) = first(PAST).filter(|_| !s.has(clause.clone(), NOW)) {
        let now = s.find(end..onward.end, NOW).next().map_or(onward.end, |now| s.clause(now).start.max(end));
        let is_trailing = s.has(start..at, WRITE | DELETE | PUSH | MERGE | COMMITTED) && !s.has(clause.clone(), PASS);
        reach.push(if is_trailing { (clause.clone(), Force::Implied) } else { (start..now, Force::Possible) });
        if is_remark {
            reach.push((earlier.clone(), Force::Possible));
        }
    }
    if first(ELSEWHERE).is_some() && first(DEPLOY).is_none() {
        let is_about_earlier =
            !s.has(clause.clone(), NAME) && !s.find(earlier.clone(), WRITE).any(|verb| is_past(s, verb));
        reach.push((if is_about_earlier { earlier.start } else { start }..limit, Force::Loose));
    }
    if let Some(at) = first(EXAMPLE) {
        reach.push((at..until(BUT | DASH), Force::Possible));
    }
    if !s.is_done() && is_instruction(s, clause.clone()) {
        reach.push((s.phrase(end - 1).start.min(end - 1)..onward.end, Force::Named));
    } else if mood == Mood::Choice && !s.find(0..end, WRITE | DELETE | MOVE).any(|verb| is_past(s, verb)) {
        reach.push((
            clause.clone(),
            if s.has(clause, CREATE | DELETE | MOVE) { Force::Possible } else { Force::Implied },
        ));
    } else if mood == Mood::Plan {
        let is_fact = s.has(clause.clone(), NOW | HOLD) && !s.has(clause.clone(), PASS | CLEAN)
            || s.find(clause.clone(), WRITE | DELETE)
                .any(|verb| is_past(s, verb) && !s.has(start..verb, BE | WORD | NAME))
            || s.find(clause.clone(), BE).any(|be| s.is(be + 1, IN) || s.is(be + 1, NOT | UN));
        reach.push((clause, if is_fact { Force::Implied } else { Force::Named }));
    }
    reach
}

/// Whether a verb tells of something done.
pub fn is_past(s: &Sentence, verb: usize) -> bool {
    let Token { text, .. } = s.tokens[verb];
    text.ends_with("ed") || text.eq_ignore_ascii_case("wrote") || s.is(verb + 1, DONE) || s.is(s.before(verb, 0), DONE)
}

/// Whether a clause opens with a plain verb that is no noun, as "Build the image" does and "Build passes" does not.
fn is_instruction(s: &Sentence, clause: Range<usize>) -> bool {
    let phrase = s.phrase(clause.end - 1);
    let mut words = phrase.start.max(clause.start).min(clause.end)..clause.end;
    let Some(verb) = words.find(|at| s.is(*at, BASE) || !s.is(*at, BREAK | FILLER | NOW | NUMBER)) else {
        return false;
    };
    let rest = verb + 1..clause.end;
    let is_noun = s.is(verb, COMMIT | CHECK | DEPLOY | PUBLISH | PACKAGE | TREE | PUSH | MERGE | CHANGE | OTHER_ID)
        && (!s.is(verb + 1, ARTICLE | ALL) || s.is(verb + 2, PASS | CLEAN) && s.is(verb + 3, BREAK))
        && (s.is(verb + 1, HASH | LINK | TICK | CLEAN)
            || s.find(rest.clone(), BE | PASS | DONE | COMMITTED).any(|word| !s.is(word + 1, CHECK))
                && !s.is(verb, NOT)
            || s.is(verb + 1, VERSION) && s.is(verb + 2, PUBLISH | DEPLOY)
            || rest.is_empty() && s.is(verb, CHECK));
    let is_report = s.answer(verb).is_some()
        || s.is(clause.start, AND) && s.is_cjk(clause.start) && s.is(verb, PUSH | MERGE) && s.is_predicate(verb)
        || s.is(verb, NOT) && s.is(verb + 1, PUSH | MERGE | STATUS | DEPLOY) && !s.is(verb + 1, BASE);
    let has_subject = s.has(clause.start..verb, FILLER) && s.is(verb, NOT | TIMELESS)
        || s.is(clause.start, AND) && s.is(verb, TIMELESS);
    let is_chinese_report =
        s.find(clause, DONE | PASS).any(|word| s.is_cjk(word) && (s.is(word, DONE) || s.is(verb, RUNNING)));
    s.is(verb, BASE) && !is_noun && !is_report && !has_subject && !is_chinese_report
}
