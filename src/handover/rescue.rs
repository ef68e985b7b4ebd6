//! Writes the note for a session that never wrote one.

use crate::activity::{Activity, Effort, Prompt, PromptKind};
use crate::handover::{Handover, Source};
use crate::memory::chain::{self, Retired};
use crate::memory::words::{self, Hand};
use crate::note::{Note, Role};
use crate::redact;
use crate::text::{self, units};

const TITLE: &str = "Rescued: ";
const MOST_TODOS: usize = 15;
const MOST_FILES: usize = 20;
/// How much of the model's last answers is kept, in UTF-16 units.
const ANSWER_UNITS: usize = 2000;
/// An answer shorter than this only announces the next step.
const TELLING: usize = 200;

/// A title and a Markdown note. `uncommitted` holds the paths that git reports as changed, and `parent` is the
/// handover that the session last loaded or saved. An approved plan travels in the chain.
pub fn compose(
    activity: &Activity,
    uncommitted: &[String],
    parent: Option<&Handover>,
    retired: &Retired,
) -> (String, String) {
    let prompts = &activity.prompts;
    let said = |prompt: &Prompt| Some(chain::unretired(prompt, retired)).filter(|text| !text.is_empty());
    let opening = prompts.iter().position(|prompt| !words::only_points(&prompt.text));
    let follows_plan = |at: &usize| activity.plan.as_ref().is_some_and(|plan| plan.at < prompts[*at].at);
    let opening = opening.filter(|at| !follows_plan(at));
    let first = opening.and_then(|at| Some((&prompts[at], said(&prompts[at])?)));
    let latest = prompts.iter().enumerate().skip(words::latest_request(prompts));
    let latest = latest.filter(|(at, prompt)| Some(*at) != opening && !words::only_points(&prompt.text));
    let latest: Vec<_> =
        latest.filter(|(_, it)| it.kind == PromptKind::Request).filter_map(|(_, it)| said(it)).collect();

    let mut note = String::from("Rescued from a transcript; nobody wrote this note.\n");
    if let Some(error) = &activity.api_error {
        note += &format!("The session stopped on an error:\n\n{}\n", quote(error, 200));
    }
    let prompt = first.iter().map(|(_, first)| format!("\nThe user's first prompt:\n\n{}\n", quote(first, 1500)));
    let task: String = prompt.chain(parent.and_then(aim)).collect();
    if !task.is_empty() {
        note += &format!("\n## Task\n{task}");
    }
    note += "\n## Next step\n\n";
    note += &match &activity.todos[..] {
        [] => "Work out from the last answers and the trail where the session stopped, then carry on.\n".into(),
        todos => list(todos, MOST_TODOS, |todo| format!("[ ] {}", redact::line(todo, 160))),
    };
    if let Some(last) = prompts.last().filter(|_| !latest.is_empty()) {
        let is_met = last.answer.is_some() || last.work != Effort::Nothing;
        let state = if is_met { "may be done by now" } else { "got no answer" };
        note += &format!("\nThe user's latest request, which {state}:\n\n{}\n", quote(&latest.join("\n\n"), 600));
    }
    if !uncommitted.is_empty() {
        note += "\n## State\n\n";
        note += &list(uncommitted, MOST_FILES, |path| format!("`{}` is uncommitted", text::printable(path)));
    }
    // They come last, so that a code fence which one leaves open swallows nothing.
    note += &last_answers(activity);
    (TITLE.to_owned() + &redact::line(&subject(activity, first.as_ref(), parent), 60), note)
}

/// What the session was about: its plan, else the task that it was handed, else the user's first real request.
fn subject(activity: &Activity, first: Option<&(&Prompt, String)>, parent: Option<&Handover>) -> String {
    let planned = activity.plan.as_ref().map(|plan| chain::plan_title(&plan.text).to_owned());
    let handed = || parent.map(|parent| parent.card.title.trim_start_matches(TITLE).to_owned());
    let asked = || {
        let (prompt, text) = first?;
        let passages = words::passages(text);
        let typed = passages.iter().filter(|it| it.hand != Hand::Pasted && !words::is_filler(&it.text));
        let typed = typed.map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
        // "Can we fix this?" names nothing, but its answer does.
        let is_vague = typed.is_ascii() && typed.split(|c: char| !c.is_alphabetic()).all(|word| word.len() < 5);
        let answer = prompt.answer.as_deref().filter(|answer| is_vague && words::length(answer) > 8);
        Some(answer.map_or(if typed.is_empty() { text.clone() } else { typed }, |it| it.replace(['#', '*'], "")))
    };
    let other = || activity.todos.first().cloned().unwrap_or("a session with no request".into());
    planned.or_else(handed).or_else(asked).unwrap_or_else(other)
}

/// What `parent` set out to do. After a clear, the user's prompts seldom say it again.
fn aim(parent: &Handover) -> Option<String> {
    const WORKING_FROM: &str = "\nThe session was working from handover ";
    if parent.card.source == Source::Rescued {
        // It has only the aim that it was handed. The user's words come by the chain, unless they have been retired.
        let start = parent.body.find(WORKING_FROM)?;
        return parent.body[start..].split_once("\n## ").map(|(aim, _)| aim.to_owned());
    }
    let note = Note::parse(&parent.body);
    let items: Vec<_> = note.items(Role::Goal).chain(note.items(Role::Next)).collect();
    let aim = if items.is_empty() { parent.body.clone() } else { items.join("\n") };
    Some(format!("{WORKING_FROM}{}, part of which may be done by now:\n\n{}\n", parent.card.id, quote(&aim, 1200)))
}

/// The model's last answer, and before it those back to one that says where things stand.
fn last_answers(activity: &Activity) -> String {
    let Some(last) = &activity.last_answer else { return String::new() };
    let last = excerpt(last, ANSWER_UNITS);
    let mut room = ANSWER_UNITS.saturating_sub(units(&last));
    // An answer that ended a turn sums it up.
    let summaries = activity.prompts.iter().rev().filter_map(|prompt| prompt.answer.as_ref());
    let mut earlier = Vec::new();
    let mut is_told = units(&last) > 3 * TELLING;
    for answer in activity
        .earlier_answers
        .iter()
        .rev()
        .chain(summaries.filter(|it| units(it) > TELLING && Some(*it) != activity.last_answer.as_ref()).take(1))
    {
        if !is_told && room > TELLING {
            is_told = units(answer) > TELLING;
            earlier.insert(0, quote(answer, room));
            room = room.saturating_sub(units(answer));
        }
    }
    let lines: Vec<_> = last.lines().map(|line| line.trim_start_matches('#')).collect();
    // Quoted, since what they claim may have stopped being true.
    let earlier = earlier.iter().map(|answer| format!("{answer}\n\n")).collect::<String>();
    let earlier =
        if earlier.is_empty() { earlier } else { format!("\n## Earlier answers\n\n{}\n", earlier.trim_end()) };
    format!("{earlier}\n## Last answer\n\n{}\n", lines.join("\n"))
}

/// The start of `text`, redacted before it is cut.
fn excerpt(text: &str, limit: usize) -> String {
    let text = redact::redact(&crate::note::normalize(text)).text;
    let start = text::prefix(&text, limit);
    text::printable(start) + if start.len() < text.len() { "…" } else { "" }
}

/// A block quote, in which the audit finds no claims.
fn quote(text: &str, limit: usize) -> String {
    excerpt(text, limit).lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}

fn list(items: &[String], most: usize, show: impl Fn(&str) -> String) -> String {
    let shown: String = items.iter().take(most).map(|item| format!("- {}\n", show(item))).collect();
    if items.len() > most { format!("{shown}- and {} more\n", items.len() - most) } else { shown }
}
