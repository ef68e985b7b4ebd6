//! Writes the note for a session that never wrote one.

use crate::activity::Activity;
use crate::handover::Handover;
use crate::memory::chain;
use crate::note::{Note, Role};
use crate::{redact, text};

const TITLE: &str = "Rescued: ";
const MOST_TODOS: usize = 15;
const MOST_FILES: usize = 20;

/// A title and a Markdown note. `uncommitted` holds the paths that git reports as changed, and `parent` is the
/// handover that the session last loaded or saved.
pub fn compose(activity: &Activity, uncommitted: &[String], parent: Option<&Handover>) -> (String, String) {
    let mut prompts = activity.prompts.iter().map(|prompt| prompt.text.as_str());
    let first = prompts
        .clone()
        .find(|prompt| !chain::is_filler(prompt))
        .or(prompts.clone().next().filter(|_| parent.is_none()));
    let last = prompts.rfind(|prompt| !chain::is_filler(prompt)).filter(|last| Some(*last) != first);
    let subject = first.or(parent.map(|parent| parent.card.title.trim_start_matches(TITLE)));
    let title = TITLE.to_owned() + &redact::line(subject.unwrap_or("a session with no prompt"), 60);

    let mut note = String::from("Rescued from a transcript; nobody wrote this note.\n");
    if let Some(error) = &activity.api_error {
        note += &format!("The session stopped on an error:\n\n{}\n", quote(error, 200));
    }
    let prompt = first.map(|first| format!("\nThe user's first prompt:\n\n{}\n", quote(first, 1500)));
    let task: String = prompt.into_iter().chain(parent.map(aim)).collect();
    if !task.is_empty() {
        note += &format!("\n## Task\n{task}");
    }
    note += "\n## Next step\n\n";
    note += &match &activity.todos[..] {
        [] => "Work out from the trail and the last answer where the session stopped, then carry on.\n".into(),
        todos => list(todos, MOST_TODOS, |todo| format!("[ ] {}", redact::line(todo, 160))),
    };
    if let Some(last) = last {
        note += &format!("\nThe user's latest prompt:\n\n{}\n", quote(last, 600));
    }
    if !uncommitted.is_empty() {
        note += "\n## State\n\n";
        note += &list(uncommitted, MOST_FILES, |path| format!("`{}` is uncommitted", text::printable(path)));
    }
    if let Some(plan) = &activity.plan {
        note += &format!("\n## Approved plan\n\n{}\n", quote(&plan.text, 6000));
    }
    // It comes last, so that a code fence which it leaves open swallows nothing.
    if let Some(answer) = &activity.last_answer {
        let answer = excerpt(answer, 2000);
        let lines: Vec<_> = answer.lines().map(|line| line.trim_start_matches('#')).collect();
        note += &format!("\n## Last answer\n\n{}\n", lines.join("\n"));
    }
    (title, note)
}

/// What `parent` set out to do. After a clear, the user's prompts seldom say it again.
fn aim(parent: &Handover) -> String {
    let note = Note::parse(&parent.body);
    let items: Vec<_> = note.items(Role::Goal).chain(note.items(Role::Next)).collect();
    let aim = if items.is_empty() { parent.body.clone() } else { items.join("\n") };
    let id = &parent.card.id;
    format!(
        "\nThe session was working from handover {id}, part of which may be done by now:\n\n{}\n",
        quote(&aim, 1200)
    )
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
