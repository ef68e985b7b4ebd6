//! Reads a note: collects every name from its Markdown, and lets small named rules say what is claimed of each.
//!
//! A name that no rule speaks of is still claimed to exist. Wording only decides how much a miss matters.

mod beside;
mod code;
mod cues;
mod mentions;
mod passages;
mod pattern;
mod rule;
mod rules;
mod shapes;
mod spoken;
#[cfg(test)]
mod tests;
mod tokens;
mod vocabulary;
mod weight;
mod whole;

use std::collections::HashSet;

use super::claim::{Assertion, BranchState, Claim, Stance};
use super::runs::{self, Firmness, Setting};
use crate::note::Role;
use cues::*;
use passages::{Form, Passage};
use rule::{Effect, Rule, Spot};
use tokens::Token;
use weight::Ceiling;

/// Longer sentences are read in pieces, which keeps the work linear.
const MOST_TOKENS: usize = 80;

/// What a passage hands to those below it.
#[derive(Clone, Default)]
struct Context<'a> {
    stance: Ceiling,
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
    let top = Context::default();
    let (mut reading, mut contexts) = (Reading { applies, claims: Vec::new() }, Vec::<Context>::new());
    let mut drawing = code::Drawing::default();
    for passage in &passages {
        let mut context = passage.parent.map_or(&top, |parent| &contexts[parent]).clone();
        if passage.form == Form::Code {
            let mut found = code::line(&passage.text, &mut drawing);
            beside::quote(&mut reading.claims, passage);
            found.extend(mentions::mentions(&passage.text));
            for found in found {
                let is_topic = found.0 == "listed";
                reading
                    .add(passage, 0, weight::presume(context.stance, &found.2, false, &context), found)
                    .beside
                    .is_topic = is_topic;
            }
        } else {
            drawing = code::Drawing::default();
            reading.passage(passage, &mut context);
        }
        contexts.push(context);
    }
    whole::reconcile(reading.claims)
}

fn nearest_file<'a>(tokens: &[Token<'a>], at: usize) -> Option<&'a str> {
    let files = (0..tokens.len()).filter(|it| tokens[*it].is(PATH) && !tokens[*it].is(VAGUE));
    files.min_by_key(|it| it.abs_diff(at)).map(|at| shapes::place(tokens[at].text).0)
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
                .find(|it| it.is(PATH) && (!it.is(VAGUE) || it.text.starts_with('/')))
                .map(|it| shapes::place(it.text).0)
                .or(context.file);
            if leads && !words.is_empty() {
                self.lead(passage, &words, context);
            }
        }
    }

    fn sentence(&mut self, passage: &Passage, tokens: &mut [Token], context: &Context, leads: bool) {
        let mut taken = HashSet::new();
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
                        let file = nearest_file(tokens, at).or(context.file);
                        let Some(mut said) = says(&Spot { tokens, found: &found, at, text: &passage.text, file })
                        else {
                            continue;
                        };
                        if taken.insert((at, said.facet())) && !(leads && said.is_about_checkout()) {
                            let limit = weight::of(tokens, at, stance, &said, context);
                            if let Assertion::Branch { state: state @ BranchState::Labelled, .. } = &mut said
                                && !context.is_aside
                            {
                                *state = BranchState::Current;
                            }
                            let beside = beside::of(tokens, at, &said);
                            self.add(passage, tokens[at].start, limit, (rule.name, stance, said)).beside = beside;
                        }
                    }
                    continue;
                };
                let reach = reach.of(&found, tokens);
                for token in tokens.get_mut(reach).unwrap_or_default() {
                    match rule.effect {
                        Effect::Softens(stance, _)
                            if stance < token.stance.0
                                || (stance, rule.name) != (Stance::Planned, "remark")
                                    && stance == token.stance.0
                                    && weight::is_heading(token.stance) =>
                        {
                            token.stance = (stance, rule.name)
                        }
                        Effect::Presumes(_) if token.stance.0 == Stance::Planned => {
                            token.stance = (Stance::Implied, rule.name)
                        }
                        Effect::Excuses(stance, _) => token.excuse = token.excuse.or(Some((stance, rule.name))),
                        _ => {}
                    }
                }
            }
        }
        for (at, token) in tokens.iter().enumerate() {
            for found in mentions::within(token, &passage.text, || nearest_file(tokens, at)) {
                self.add(passage, token.start, weight::of(tokens, at, found.1, &found.2, context), found);
            }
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
        // "Preload the widget from the first question" asks none.
        let is_deep = |last: &Token| Role::of(&passage.text[..last.start]) != role;
        let role = if role == Role::Questions && gist.get(3).is_some_and(is_deep) { Role::Other } else { role };
        let mut rules = rules::headings::RULES.iter().filter(|rule| (self.applies)(rule));
        context.stance = match (role, rules.find(|rule| !rule.matches(gist).is_empty())) {
            _ if passage.form == Form::Title && (words.len() > 2 || text.split(' ').count() > 2) => context.stance,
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
        let labels = WRITE | DELETE | STATUS | MERGE | BRANCH | COMMIT | FILE | NOT | WORK | COLON | CURRENT | TICK;
        if words.iter().all(|it| it.is(labels) && !it.is(PLAN)) {
            context.label = words.iter().copied().filter(|it| !it.is(COLON)).collect();
            context.label.push(Token { text: ":", cues: COLON, ..words[0] });
        }
    }

    fn add(
        &mut self,
        passage: &Passage,
        offset: usize,
        limit: Ceiling,
        (rule, stance, said): code::Found,
    ) -> &mut Claim {
        let claim = Claim::new(passage.line_at(offset), passage.parent, rule, stance.min(limit.0), said);
        self.claims.push_mut(Claim {
            softened_by: if limit.0 < stance || limit.0 == Stance::Presumed { limit.1 } else { "" }.into(),
            ..claim
        })
    }
}
