//! Everything that a run says to the model. The prefix keeps it out of the user's words.

/// The first message of every window.
pub fn opening(task: &str, done_check: Option<&str>, handovers: &[String]) -> String {
    let check = done_check.map(|check| format!(" It counts only if `{check}` then succeeds.")).unwrap_or_default();
    let earlier = match handovers {
        [] => String::new(),
        _ => format!("\n\nEarlier windows began it. Carry on from where they left off:\n\n{}", handovers.join("\n\n")),
    };
    format!(
        "[clear-resume] You are working unattended on the user's task below, over as many fresh context windows as it \
         takes. Nobody will answer a question: decide, and keep going.\n\
         - When the whole task is finished, end your reply with [DONE] alone on a line.{check}\n\
         - When a stage is finished and a fresh context would help, end your reply with [ROTATE] alone on a line.\n\
         - You will be asked for a handover when one is needed.\n\n\
         <task>\n{task}\n</task>{earlier}"
    )
}

pub const GO_ON: &str = "[clear-resume] Go on with the task. If all of it is finished, say [DONE] alone on a line.";

pub fn not_done(check: &str, objection: &str) -> String {
    format!(
        "[clear-resume] The task is not done: `{check}` failed. Mend the cause, then say [DONE] again.\n\n{objection}"
    )
}

pub const SAVE: &str = "[clear-resume] This window ends now. Call save_handover at once, and do nothing else. Its \
    reader has the task. State only what you saw happen. If the reply refutes a claim, correct the note and save once more.";

pub const MEND: &str = "[clear-resume] The handover failed its audit. Correct what the reply refuted and call \
    save_handover once more. Do not change the project to fit the note.";
