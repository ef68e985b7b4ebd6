//! What the hook says to the model and to the user.

use chrono::{DateTime, Utc};

use crate::agents::hook::{Hooks, Reply};
use crate::agents::profile::Profile;
use crate::app::load::Pick;
use crate::app::session::PhraseOutcome;
use crate::handover::{Card, Handover, Id};
use crate::render::load::Reader;
use crate::render::{self, label, list, sharing};
use crate::session::outcome::Loaded;
use crate::text::{self, units};

const ESCAPES: &str = "In this message &lt; and &gt; stand for the less-than and greater-than signs.\n";

const CUT_OFF: &str = "A session here was cut off with unsaved work. To pick it up: continue last";

/// The replies whose size or form depends on the client.
pub struct Words {
    pub hooks: &'static Hooks,
    pub now: DateTime<Utc>,
}

impl Words {
    pub fn start(&self, pick: &Pick) -> Reply {
        let aside = match list::offers(&pick.offered, self.now) {
            offers if offers.is_empty() => offers,
            offers => format!("clear-resume: {offers}\nLoad one only if the user asks."),
        };
        let rest = self.news_and_offers(pick);
        match &pick.loaded {
            Some(loaded) => say(self.context("", loaded, false, &aside), format!("{}\n{rest}", self.notice(loaded))),
            None if let Some(reminder) = &pick.reminder => {
                let rules = |frame: &Id, limit| render::reminder::context(reminder, frame, limit);
                say(self.framed("", rules, &aside).trim_start().into(), rest)
            }
            None => say(aside, rest),
        }
    }

    /// Tells the user what the first prompt will bring.
    pub fn foretell(&self, coming: Option<&Loaded>, pick: &Pick) -> Reply {
        let line = coming.map(|it| format!("Handover {} loads with your first prompt.\n", label(&it.handover.card)));
        say(String::new(), line.unwrap_or_default() + &self.news_and_offers(pick))
    }

    pub fn answer(&self, answer: &PhraseOutcome) -> Reply {
        let to_model = |words: String| say(format!("clear-resume: {words}"), String::new());
        let to_both = |words: String| say(format!("clear-resume: {words}\nNothing was loaded."), words);
        match answer {
            PhraseOutcome::Loaded { loaded, has_directions, displaced } => {
                let disregard = displaced.as_ref().map_or(String::new(), |card| {
                    format!(
                        "Disregard handover {}, which came at the start: the user chose another. It stays waiting.\n",
                        label(card)
                    )
                });
                say(self.context(&disregard, loaded, *has_directions, ""), self.notice(loaded))
            }
            PhraseOutcome::AlreadyHere(card) => {
                to_model(format!("the user means handover {}, which you have above.", label(card)))
            }
            PhraseOutcome::Adopted(card) => to_model(format!(
                "the user means handover {}, which you have above. It is now this session's: carry on from it.",
                label(card)
            )),
            PhraseOutcome::Dropped { card, was_here: false } => Reply::Halt(list::dropped(card)),
            PhraseOutcome::Dropped { card, was_here: true } => {
                Reply::Halt(format!("{}\nDisregard that handover, which came at the start.", list::dropped(card)))
            }
            PhraseOutcome::Vacant { slot, dropped, waiting, is_drop } => {
                let why = match dropped {
                    Some(card) => {
                        format!("{} was dropped. To bring it back: clear-resume restore {}", label(card), card.id)
                    }
                    None => format!("There is no handover {slot}."),
                };
                let heading = if waiting.is_empty() { "" } else { "Waiting:\n" };
                let words = format!("{why}\n{heading}{}", list::table(waiting, &[], self.now, 5));
                if *is_drop { Reply::Halt(words) } else { to_both(words) }
            }
            PhraseOutcome::Ambiguous { slot, cards, is_drop } => {
                let table = list::table(cards, &[], self.now, 5);
                let words = format!("{slot} is ambiguous: it was given to more than one handover. Say which.\n{table}");
                if *is_drop { Reply::Halt(words) } else { to_both(words) }
            }
            PhraseOutcome::Hint(card) => to_model(format!(
                "if the user means handover {} ({}), use the `load` or `drop` tool.",
                label(card),
                card.status
            )),
            PhraseOutcome::NoRescue(why) => to_both(text::line(why, 600)),
        }
    }

    fn news_and_offers(&self, pick: &Pick) -> String {
        let news = pick.news.iter().flat_map(|news| sharing::news(news, self.now));
        let news = news.chain(pick.cut_off.iter().map(|_| CUT_OFF.to_owned()));
        news.map(|line| line + "\n").collect::<String>() + &list::offers(&pick.offered, self.now)
    }

    fn context(&self, before: &str, loaded: &Loaded, has_directions: bool, after: &str) -> String {
        let handover =
            |frame: &Id, limit| render::load::context(loaded, Reader::Hook { has_directions, limit }, frame, self.now);
        self.framed(before, handover, after)
    }

    /// What `write` puts in a frame, between two other texts, all within what the client takes whole.
    fn framed(&self, before: &str, write: impl Fn(&Id, usize) -> String, after: &str) -> String {
        let frame = Id::random();
        self.hooks.limit.fit(|room| {
            let spent = units(before) + units(after) + if self.hooks.escapes { ESCAPES.len() } else { 0 } + 1;
            let whole = format!("{before}{}\n{after}", write(&frame, room.saturating_sub(spent)));
            if self.hooks.escapes { without_tags(whole, &frame) } else { whole }
        })
    }

    fn notice(&self, loaded: &Loaded) -> String {
        render::load::notice(loaded, dirs::home_dir().as_deref(), self.now)
    }
}

pub fn saved(handover: &Handover) -> Reply {
    say(String::new(), render::save::notice(handover))
}

pub fn overtaken(card: &Card) -> Reply {
    let user = format!("Handover {} has been {} elsewhere since this session got it.", label(card), card.status);
    say(format!("clear-resume: {user} Do not carry on from it unless the user confirms."), user)
}

pub fn nudge(client: &Profile, tokens: u64, is_turn_end: bool) -> Reply {
    let size = format!("{}k tokens", tokens / 1000);
    let when = if is_turn_end { "Now" } else { "Finish the step in hand, then" };
    let model = format!(
        "clear-resume: the context holds {size}, and the user asked for a fresh session at this size. {when} call \
         `save_handover` and end your turn. If the task is finished, save nothing and say so."
    );
    let agent = client.name.split(' ').next().unwrap_or_default();
    let user = format!("The context holds {size}. Asking {agent} to save a handover.");
    if is_turn_end { Reply::GoOn { model, user } } else { say(model, user) }
}

fn say(model: String, user: String) -> Reply {
    Reply::Say { model: model.trim_end().into(), user: user.trim_end().into() }
}

/// For a client that escapes angle brackets: square ones around the frame's tags, and a key to any that are left.
fn without_tags(text: String, frame: &Id) -> String {
    let square = |text: String, tag: String| text.replace(&format!("<{tag}>"), &format!("[{tag}]"));
    let text = [format!("record-{frame}"), format!("/record-{frame}")].into_iter().fold(text, square);
    if text.contains(['<', '>']) { ESCAPES.to_owned() + &text } else { text }
}
