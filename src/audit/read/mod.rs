//! Reads a note: collects every name from its Markdown, and lets small named rules say what is claimed of each.
//!
//! A name that no rule speaks of is still claimed to exist. Wording only decides how much a miss matters.

mod code;
mod cues;
mod passages;
mod pattern;
mod rule;
mod rules;
mod shapes;
#[cfg(test)]
mod tests;
mod tokens;
mod vocabulary;
mod whole;

use std::collections::HashSet;

use super::claim::{Assertion, BranchState, Claim, Stance};
use super::runs::{self, Firmness, Setting};
use crate::note::Role;
use cues::*;
use passages::{Form, Passage};
use rule::{Effect, Rule, Spot};
use tokens::Token;

/// Longer sentences are read in pieces, which keeps the work linear.
const MOST_TOKENS: usize = 80;

/// What a passage hands to those below it.
#[derive(Clone)]
struct Context<'a> {
    stance: (Stance, &'static str),
    /// Words such as "Deleted files", to be read before an item that starts with a name.
    label: Vec<Token<'a>>,
    /// A short heading as written, which may tell what ran.
    title: &'a str,
    file: Option<&'a str>,
    /// Whether it tells of earlier sessions, whose branches and working trees have moved on.
    is_log: bool,
    /// Whether it announces things that are yet to be made.
    is_to_make: bool,
    /// Whether it is about something else than the state of the work, such as hosting.
    is_aside: bool,
}

struct Reading<'r> {
    applies: &'r dyn Fn(&Rule) -> bool,
    claims: Vec<Claim>,
}

/// The claims of normalized Markdown, in the order of its lines.
pub fn claims(note: &str) -> Vec<Claim> {
    claims_by(note, &|_| true)
}

fn claims_by(note: &str, applies: &dyn Fn(&Rule) -> bool) -> Vec<Claim> {
    let passages = passages::passages(note);
    let top = Context {
        stance: (Stance::Stated, ""),
        label: Vec::new(),
        title: "",
        file: None,
        is_log: false,
        is_to_make: false,
        is_aside: false,
    };
    let (mut reading, mut contexts) = (Reading { applies, claims: Vec::new() }, Vec::<Context>::new());
    let mut drawing = code::Drawing::default();
    for passage in &passages {
        let mut context = passage.parent.map_or(&top, |parent| &contexts[parent]).clone();
        if passage.form == Form::Code {
            let found = code::line(&passage.text, &mut drawing);
            for found in found {
                let is_presumed = context.stance.0 == Stance::Planned && found.0 == "script-run";
                reading.add(passage, 0, if is_presumed { (Stance::Implied, "") } else { context.stance }, found);
            }
        } else {
            drawing = code::Drawing::default();
            reading.passage(passage, &mut context);
        }
        contexts.push(context);
    }
    whole::reconcile(reading.claims)
}

impl Reading<'_> {
    /// Reads a passage, and leaves in `context` what it hands down.
    fn passage<'a>(&mut self, passage: &'a Passage, context: &mut Context<'a>) {
        let mut tokens = tokens::tokens(&passage.text);
        match passage.form {
            Form::Task { done: false } => context.stance = (Stance::Planned, "open-task"),
            Form::Task { done: true } if context.stance.0 != Stance::Unsure => {
                context.stance = (Stance::Stated, "");
                tokens.iter_mut().take(1).filter(|it| it.is(BASE)).for_each(|it| it.cues = it.cues & !BASE | TOLD);
            }
            Form::Quote => context.stance = context.stance.min((Stance::Implied, "block-quote")),
            _ => {}
        }
        for own in tokens.split_inclusive(|token| token.is(STOP)).flat_map(|tokens| tokens.chunks(MOST_TOKENS)) {
            let mut label = std::mem::take(&mut context.label);
            label.retain(|_| own[0].is(NAME | CODE | TRUNK | NONE));
            let lent = label.iter().map(|token| Token { start: own[0].start, ..*token });
            let mut sentence: Vec<_> =
                lent.chain(own.iter().copied()).map(|it| Token { stance: context.stance, ..it }).collect();
            let words: Vec<_> = own.iter().copied().filter(|token| !token.is(STOP)).collect();
            let is_heading = matches!(passage.form, Form::Heading | Form::Title);
            let leads = is_heading || words.last().is_some_and(|last| last.is(COLON));
            self.sentence(passage, &mut sentence, context, leads);
            context.file = words
                .iter()
                .find(|it| it.is(PATH) && !it.is(VAGUE))
                .map(|it| shapes::place(it.text).0)
                .or(context.file);
            if leads && !words.is_empty() {
                self.lead(passage, &words, context);
            }
        }
    }

    fn sentence(&mut self, passage: &Passage, tokens: &mut [Token], context: &Context, leads: bool) {
        let mut taken = HashSet::new();
        // "(no package)" denies its own noun, and none of the names outside the brackets.
        let is_remark = |at: usize| matches!(&tokens[at.saturating_sub(1)..], [open, no, noun, ..] if open.is(OPEN) && no.is(NONE) && noun.is(WORD | USES));
        let is_to_make = context.is_to_make
            || (0..tokens.len()).any(|at| tokens[at].is(CREATE | NOT | DELETE | MOVE | REPLACE) && !is_remark(at));
        for rule in rules::all().filter(|rule| (self.applies)(rule)) {
            for found in rule.matches(tokens) {
                let (Effect::Softens(_, reach) | Effect::Presumes(reach) | Effect::Excuses(_, reach)) = rule.effect
                else {
                    let Effect::Claims(stance, says) = rule.effect else { continue };
                    for at in found
                        .subjects
                        .clone()
                        .filter(|at| *at == found.subjects.start || !tokens[*at].is(COMMA | AND | OR))
                    {
                        let nearest = (0..tokens.len())
                            .filter(|it| tokens[*it].is(PATH) && !tokens[*it].is(VAGUE))
                            .min_by_key(|it| it.abs_diff(at));
                        let file = nearest.map(|at| shapes::place(tokens[at].text).0).or(context.file);
                        let Some(said) = says(&Spot { tokens, found: &found, at, text: &passage.text, file }) else {
                            continue;
                        };
                        if taken.insert((at, said.facet())) && !(leads && said.is_about_checkout()) {
                            let (limit, said) = weigh(&tokens[at], stance, said, context, is_to_make);
                            self.add(passage, tokens[at].start, limit, (rule.name, stance, said));
                        }
                    }
                    continue;
                };
                let reach = reach.of(&found, tokens);
                for token in tokens.get_mut(reach).unwrap_or_default() {
                    match rule.effect {
                        Effect::Softens(stance, _) if stance < token.stance.0 => token.stance = (stance, rule.name),
                        Effect::Presumes(_) if token.stance.0 == Stance::Planned => {
                            token.stance = (Stance::Implied, rule.name)
                        }
                        Effect::Excuses(stance, _) => token.excuse = token.excuse.or(Some((stance, rule.name))),
                        _ => {}
                    }
                }
            }
        }
        // An instruction to run a script or a file still says that it is there.
        for token in tokens.iter().filter(|token| token.is(COMMAND | FLAG) || token.whole == "npm") {
            let line = if token.is(CODE | FLAG) { token.whole } else { &passage.text[token.start..] };
            let line = if token.is(CODE) {
                line
            } else {
                line.split(|c: char| !c.is_ascii() || ",.()".contains(c)).next().unwrap_or(line)
            };
            let limit =
                if token.stance.0 == Stance::Planned && !is_to_make { (Stance::Implied, "") } else { token.stance };
            code::command(line).into_iter().for_each(|found| self.add(passage, token.start, limit, found));
        }
        self.runs(passage, tokens, context, leads);
    }

    /// Hands the sentence to the reader of claims about tests, builds, lints and releases.
    fn runs(&mut self, passage: &Passage, tokens: &[Token], context: &Context, leads: bool) {
        let (first, last) = (tokens[0].start, tokens[tokens.len() - 1]);
        let start = passage.text[..first].rfind(['.', '!', '?', '\n']).map_or(0, |stop| stop + 1);
        let start = passage.text[start..first].rfind('。').map_or(start, |stop| start + stop + '。'.len_utf8());
        let end = if last.is(STOP) { last.start + last.whole.len() } else { passage.text.len() };
        let text = passage.text[start..passage.text.floor_char_boundary(end.min(start + 2000))].trim();
        let setting = match context.stance.0 {
            Stance::Aside => Setting::Plan,
            Stance::Planned if passage.form == (Form::Task { done: false }) => Setting::Plan,
            Stance::Stated if !context.is_log => Setting::Plain,
            _ => Setting::History,
        };
        let mut statements = if leads && tokens.len() < 4 { Vec::new() } else { runs::statements(text, setting) };
        if statements.is_empty() && start == 0 && !context.title.is_empty() && !leads {
            statements = runs::statements(&format!("{}: {text}", context.title), setting);
        }
        for said in statements {
            let stance = match said.firmness {
                Firmness::Stated if said.claim.succeeded || !context.is_aside => Stance::Stated,
                Firmness::Stated | Firmness::Implied => Stance::Implied,
                Firmness::Possible => Stance::Passing,
            };
            let claim =
                Claim::new(passage.line_at(first), passage.parent, "run", stance, Assertion::Command(said.claim));
            self.claims.push(Claim { subject: said.subject, ..claim });
        }
    }

    /// What a heading or a lead-in hands down.
    fn lead<'a>(&self, passage: &'a Passage, words: &[Token<'a>], context: &mut Context<'a>) {
        let is_heading = matches!(passage.form, Form::Heading | Form::Title);
        // A remark, or a word deep in a long heading, does not set the mood.
        let gist = words.iter().skip(1).position(|it| it.is(OPEN | COMMA)).map_or(words.len(), |at| at + 1);
        let gist = &words[..gist.min(if is_heading { 6 } else { 12 })];
        let has = |cues| gist.iter().any(|token| token.is(cues));
        let text = passage.text[if is_heading { 0 } else { words[0].start }
            ..words.get(gist.len()).map_or(passage.text.len(), |next| next.start)]
            .trim();
        let role = if is_heading || words.len() <= 4 { Role::of(text) } else { Role::Other };
        let mut rules = rules::headings::RULES.iter().filter(|rule| (self.applies)(rule));
        context.stance = match (role, rules.find(|rule| !rule.matches(gist).is_empty())) {
            _ if passage.form == Form::Title && words.len() > 2 => context.stance,
            (Role::Uncertainties | Role::Questions, _) => (Stance::Aside, "under-doubts"),
            (Role::Prohibitions | Role::Decisions, _) => context.stance.min((Stance::Implied, "under-choices")),
            (Role::Next, _) if has(DONE) && has(OR | AND) => context.stance.min((Stance::Implied, "under-mixed")),
            (Role::Next, _) => (Stance::Planned, "under-next"),
            (_, Some(Rule { name, effect: Effect::Softens(stance, _), .. }))
                if *stance < context.stance.0 || has(DONE) =>
            {
                (*stance, name)
            }
            (Role::Goal, _) if !has(DONE) && Role::of(&text.to_lowercase().replace("task", "")) != Role::State => {
                (Stance::Planned, "under-goal")
            }
            (Role::State, _) if context.stance.0 == Stance::Planned && is_heading => (Stance::Stated, ""),
            _ => context.stance,
        };
        context.is_log |= has(LOG);
        context.is_to_make |= has(CREATE | NOT | EXIST | EXAMPLE) && context.stance.0 == Stance::Planned;
        if passage.form == Form::Heading {
            context.is_aside =
                role != Role::State && !has(BRANCH | TREE | COMMIT | DONE) && !text.to_lowercase().contains("git");
        }
        context.title =
            if words.len() <= 3 && passage.form != Form::Title { text.trim_end_matches([':', '：']) } else { "" };
        if words.iter().all(|it| {
            it.is(WRITE | DELETE | STATUS | MERGE | BRANCH | COMMIT | FILE | NOT | WORK | COLON | CURRENT | TICK)
        }) {
            context.label = words.iter().copied().filter(|it| !it.is(COLON)).collect();
            context.label.push(Token { text: ":", cues: COLON, ..words[0] });
        }
    }

    fn add(
        &mut self,
        passage: &Passage,
        offset: usize,
        limit: (Stance, &'static str),
        (rule, stance, said): code::Found,
    ) {
        let claim = Claim::new(passage.line_at(offset), passage.parent, rule, stance.min(limit.0), said);
        self.claims.push(Claim { softened_by: if limit.0 < stance { limit.1 } else { "" }, ..claim });
    }
}

/// How firmly a token's surroundings let `said` be claimed, and by which rule.
fn weigh(
    token: &Token,
    stance: Stance,
    mut said: Assertion,
    context: &Context,
    is_to_make: bool,
) -> ((Stance, &'static str), Assertion) {
    let is_unsure_id =
        token.is(HASH) && stance < Stance::Stated && (token.is(VAGUE) || !matches!(token.text.len(), 7 | 8 | 40));
    let limit = match (&said, token.stance) {
        // Nobody knows the id of a commit that is yet to be made.
        (Assertion::Commit { .. }, (Stance::Planned, _)) if !is_unsure_id && token.excuse.is_none() => {
            (Stance::Implied, token.stance.1)
        }
        (_, limit) if is_unsure_id => limit.min((Stance::Passing, "any-id")),
        (Assertion::File { .. }, limit) if token.is(VAGUE) && !token.is(CODE) => {
            limit.min((Stance::Passing, "any-slash"))
        }
        (_, (Stance::Planned, rule))
            if !is_to_make
                && matches!(said, Assertion::File { .. } | Assertion::Name(_))
                && said.is_presence()
                && (rule == "plan" || rule.starts_with("under-")) =>
        {
            (Stance::Presumed, rule)
        }
        (_, limit) if context.is_log && said.is_fleeting() => limit.min((Stance::Unsure, "under-log")),
        (_, limit) if context.is_log => limit.min((Stance::Implied, "under-log")),
        (_, limit) => limit,
    };
    if let Assertion::Branch { state: state @ BranchState::Labelled, .. } = &mut said
        && !context.is_aside
    {
        *state = BranchState::Current;
    }
    (token.excuse.filter(|_| said.is_presence()).map_or(limit, |excuse| limit.min(excuse)), said)
}
