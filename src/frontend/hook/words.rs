//! What the hook says to the model and to the user.

use chrono::{DateTime, Utc};

use crate::app::load::Pick;
use crate::app::session::PhraseOutcome;
use crate::handover::{Card, Id};
use crate::render::load::Reader;
use crate::render::{self, label, list, sharing};
use crate::session::outcome::Loaded;
use crate::text::{self, units};

/// A hook's reply, in no client's format.
#[derive(Debug)]
pub enum Reply {
    /// Text for the model, and a line for the user. Either may be empty.
    Say { model: String, user: String },
    /// Ends the turn before the model is called. The user reads it now, and the model with the next prompt.
    Halt(String),
}

pub fn start(pick: &Pick, now: DateTime<Utc>) -> Reply {
    let offers = list::offers(&pick.offered, now);
    let aside = match offers.is_empty() {
        true => String::new(),
        false => format!("clear-resume: {offers}\nLoad one only if the user asks.\n"),
    };
    let news = pick.news.iter().flat_map(|news| sharing::news(news, now));
    let offers = news.map(|line| line + "\n").collect::<String>() + &offers;
    match &pick.loaded {
        Some(loaded) => Reply::Say {
            model: format!("{}\n{aside}", context(loaded, false, units(&aside) + 1, now)),
            user: format!("{}\n{offers}", notice(loaded, now)),
        },
        None => Reply::Say { model: aside, user: offers },
    }
}

pub fn answer(answer: &PhraseOutcome, is_drop: bool, now: DateTime<Utc>) -> Reply {
    let to_model = |words: String| Reply::Say { model: format!("clear-resume: {words}"), user: String::new() };
    let to_both =
        |words: String| Reply::Say { model: format!("clear-resume: {words}\nNothing was loaded."), user: words };
    match answer {
        PhraseOutcome::Loaded { loaded, has_directions, displaced } => {
            let disregard = displaced.as_ref().map_or(String::new(), |card| {
                format!(
                    "Disregard handover {}, which came at the start: the user chose another. It stays waiting.\n",
                    label(card)
                )
            });
            let context = context(loaded, *has_directions, units(&disregard), now);
            Reply::Say { model: disregard + &context, user: notice(loaded, now) }
        }
        PhraseOutcome::AlreadyHere(card) => {
            to_model(format!("the user means handover {}, which you have above.", label(card)))
        }
        PhraseOutcome::Dropped { card, was_here: false } => Reply::Halt(list::dropped(card)),
        PhraseOutcome::Dropped { card, was_here: true } => {
            Reply::Halt(format!("{}\nDisregard that handover, which came at the start.", list::dropped(card)))
        }
        PhraseOutcome::Vacant { slot, dropped, waiting } => {
            let why = match dropped {
                Some(card) => {
                    format!("{} was dropped. To bring it back: clear-resume restore {}", label(card), card.id)
                }
                None => format!("There is no handover {slot}."),
            };
            let heading = if waiting.is_empty() { "" } else { "Waiting:\n" };
            let words = format!("{why}\n{heading}{}", list::table(waiting, &[], now, 5));
            if is_drop { Reply::Halt(words) } else { to_both(words) }
        }
        PhraseOutcome::Hint(card) => to_model(format!(
            "if the user means handover {} ({}), use the `load` or `drop` tool.",
            label(card),
            card.status
        )),
        PhraseOutcome::NoRescue(why) => to_both(text::line(why, 600)),
    }
}

pub fn overtaken(card: &Card) -> Reply {
    let user = format!("Handover {} has been {} elsewhere since this session got it.", label(card), card.status);
    Reply::Say { model: format!("clear-resume: {user} Do not carry on from it unless the user confirms."), user }
}

pub fn nudge(tokens: u64, is_turn_end: bool) -> Reply {
    let size = format!("{}k tokens", tokens / 1000);
    let when = if is_turn_end { "Now" } else { "Finish the step in hand, then" };
    Reply::Say {
        model: format!(
            "clear-resume: the context holds {size}, and the user asked for a fresh session at this size. {when} call \
             `save_handover` and end your turn. If the task is finished, save nothing and say so."
        ),
        user: format!("The context holds {size}. Asking Claude to save a handover."),
    }
}

fn context(loaded: &Loaded, has_directions: bool, spent: usize, now: DateTime<Utc>) -> String {
    render::load::context(loaded, Reader::Hook { has_directions, spent }, &Id::random(), now)
}

fn notice(loaded: &Loaded, now: DateTime<Utc>) -> String {
    render::load::notice(loaded, dirs::home_dir().as_deref(), now)
}
