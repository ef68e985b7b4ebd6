//! Separates what the user typed from what the host and our plugin put in the same messages.

use crate::handover::passphrase::{Phrase, Verb};
use crate::text::among;

/// Marks the prompts that the relay and the auto loop send.
pub const OWN_MARK: &str = "[clear-resume]";

/// Starts of the tags that hosts wrap their own text in.
#[rustfmt::skip]
const HOST_TAGS: &[&str] = &["system-", "system_", "ide_", "local-command-", "command-", "bash-", "task-notification",
    "user-prompt-submit-hook", "session-start-hook", "teammate-message", "persisted-output", "user-memory-input",
    "hook_context", "environment_"];

/// Starts of messages that hosts write in the user's name.
const HOST_OPENINGS: &[&str] = &[
    "[Request interrupted",
    "[Image:",
    "<task-notification>",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "Tool loaded.",
    "The user wants to clarify these questions.",
    "SessionStart hook additional context:",
    "UserPromptSubmit hook additional context:",
];

/// Starts what Claude Code adds below the user's reason for refusing a call.
const HOST_POSTSCRIPT: &str = "\n\nNote: The user's next message";

/// Slash commands whose arguments say nothing about the work.
const HOUSEKEEPING: &str = "next handover relay add-dir agents clear color compact config context copy cost effort \
    export fast help hooks login mcp memory model permissions plugin rename resume rewind status theme usage";

/// The text between `<tag>` and `</tag>`.
pub fn element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// What the user typed, unless it is a slash command or nothing.
pub fn typed(message: &str) -> Option<String> {
    without_host_text(message).filter(|text| slash_command(text).is_none())
}

/// What the user said about the work, if anything.
pub fn words(message: &str) -> Option<String> {
    let text = without_host_text(message)?;
    let is_housekeeping = slash_command(&text).is_some_and(|(name, arguments)| {
        arguments.is_empty() || name.starts_with("clear-resume:") || among(HOUSEKEEPING, name)
    });
    let text = without_pass_phrase(&text);
    (!is_housekeeping && !text.is_empty() && !text.starts_with(OWN_MARK)).then(|| text.to_owned())
}

/// A slash command's name and arguments.
fn slash_command(text: &str) -> Option<(&str, &str)> {
    let command = text.strip_prefix('/')?;
    Some(command.split_once(char::is_whitespace).unwrap_or((command, ""))).filter(|(name, _)| !name.contains('/'))
}

fn without_host_text(message: &str) -> Option<String> {
    let message = message.trim_start_matches('\u{feff}').trim();
    let text = match message.starts_with("<command-") {
        _ if HOST_OPENINGS.iter().any(|opening| message.starts_with(opening)) => return None,
        true => format!("{} {}", element(message, "command-name")?, element(message, "command-args")?),
        false => without_host_tags(message.split(HOST_POSTSCRIPT).next().unwrap_or(message)),
    };
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn without_host_tags(message: &str) -> String {
    let mut kept = String::new();
    let mut rest = message;
    while let Some((before, tag)) = rest.split_once('<') {
        kept.push_str(before);
        let name = tag.split(|c: char| !(c.is_ascii_lowercase() || c == '-' || c == '_')).next().unwrap_or_default();
        let is_hosts = HOST_TAGS.iter().any(|known| name.starts_with(known));
        rest = match is_hosts.then(|| tag.split_once(&format!("</{name}>"))) {
            Some(Some((_, after))) => after,
            // Never closed, so the user is talking about the tag.
            Some(None) => return kept + "<" + tag,
            None => {
                kept.push('<');
                tag
            }
        };
    }
    kept + rest
}

/// What follows a pass-phrase; all of `text` if it could be prose.
fn without_pass_phrase(text: &str) -> &str {
    let is_surely_one = |phrase: &Phrase| {
        let is_capital_letter = phrase.name.len() == 1 && phrase.name.bytes().all(|byte| byte.is_ascii_uppercase());
        phrase.directions().is_empty() || phrase.verb == Verb::Load && is_capital_letter
    };
    Phrase::parse(text).filter(is_surely_one).map_or(text, |phrase| phrase.directions())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_host_or_the_plugin_wrote_is_left_out() {
        for message in [
            "<system-reminder>Never do this.</system-reminder>",
            "<command-name>/model</command-name><command-args>opus</command-args>",
            "<command-message>h</command-message><command-name>/clear-resume:handover</command-name><command-args>a</command-args>",
            "/next remove A",
            "[clear-resume] Continue from the handover.",
            "[Request interrupted by user]",
            "Operation stopped by hook: another session is active",
            "continue A",
            "next b.",
            "继续A",
            "continue last",
            "drop A",
        ] {
            assert_eq!(words(message), None, "{message}");
        }
    }

    #[test]
    fn commands_and_host_text_are_not_typed() {
        for message in ["/next list", "<task-notification>done</task-notification>\nRead it", "<ide_a>x</ide_a>", " "] {
            assert_eq!(typed(message), None, "{message}");
        }
        for message in ["/etc/hosts is wrong", "<div>why</div>", "<house_rules>No tabs</house_rules>"] {
            assert_eq!(typed(message).as_deref(), Some(message));
        }
    }

    #[test]
    fn what_the_user_wrote_is_kept() {
        for (message, expected) in [
            ("<ide_opened_file>a.rs</ide_opened_file> use <b>tabs</b>", "use <b>tabs</b>"),
            ("why is <system-reminder> shown?", "why is <system-reminder> shown?"),
            ("continue A run the smoke test first", "run the smoke test first"),
            ("continue a refactor of the parser", "continue a refactor of the parser"),
            ("use tabs\n\nNote: The user's next message may contain a correction.", "use tabs"),
            ("drop DB tables", "drop DB tables"),
            ("/etc/hosts is read-only", "/etc/hosts is read-only"),
        ] {
            assert_eq!(words(message).as_deref(), Some(expected));
        }
    }
}
