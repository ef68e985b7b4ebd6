//! The hook: one event in, one JSON object or nothing out. It never fails in a way that the session could notice.

mod words;

use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};
use serde_json::Map;

use crate::agents::hook::{self, HookEvent, Hooks, Loads, Moment, Reply};
use crate::agents::profile::{Identity, Profile, file_name};
use crate::agents::{Client, claude, prompt};
use crate::app::session::{Beginning, PhraseOutcome};
use crate::app::{App, Caller, Pace, optional};
use crate::frontend::mcp::{self, Tool};
use crate::handover::passphrase::{Phrase, Verb};
use crate::session::Session;
use crate::system::log;
use crate::system::store::{LoadTurn, Store};
use words::Words;

/// Handles the event on standard input. `arguments` are the command line's words, and none of them is an error.
pub fn run(arguments: &[String]) {
    let Ok(store) = Store::locate() else { return };
    log::to_file(&store);
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let _ = std::panic::catch_unwind(|| optional(handle(App::new(store, Pace::Hook), arguments)));
}

fn handle(app: App, arguments: &[String]) -> Result<()> {
    let option = |name| arguments.iter().flat_map(|word| word.split('=')).skip_while(|word| *word != name).nth(1);
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read the hook's input")?;
    let input = String::from_utf8_lossy(&input);
    let input = input.trim_start_matches('\u{feff}');
    let mut event = hook::parse(input)?;
    let profile = Profile::of(Client::of_hook(option("--client"), &event));
    let hooks = profile.hooks(option("--setup").is_some());
    (hooks.complete)(&mut event, input)?;
    ensure!(!event.name().is_empty(), "the hook's input has no hook_event_name");
    let row = hooks.journal_row.and_then(|row| row(&event, input, app.now));
    if let Some((session, row)) = file_name(event.session()).zip(row) {
        optional(app.store.add_to_journal(session, row));
    }
    let Some(moment) = hooks.moment(event.name()) else { return Ok(()) };
    ensure!(!event.session().is_empty(), "the hook's input has no session_id");
    let hook = Hook { words: Words { hooks, now: app.now }, app, profile, hooks, event };
    let handled = match moment {
        Moment::BeforeTool => hook.approve(),
        // A subagent has not seen the session's handover, and cannot load or save for the session.
        _ if hook.event.agent_id.is_some() => Ok(()),
        Moment::Start => hook.start(&hook.caller(), hook.beginning(), None),
        Moment::Prompt => hook.prompt(),
        Moment::AfterTool => hook.progress(false),
        Moment::TurnEnd => hook.progress(true),
        Moment::Compaction => hook.app.compacted(hook.event.session()),
        Moment::Halt => hook.app.stopped(&hook.event),
    };
    handled.with_context(|| hook.event.name().to_owned())
}

struct Hook<'a> {
    app: App,
    profile: &'static Profile,
    hooks: &'static Hooks,
    words: Words,
    event: HookEvent<'a>,
}

impl Hook<'_> {
    /// It looks at other processes, which an idle hook has no need to.
    fn caller(&self) -> Caller {
        self.app.hook_caller(self.profile, self.hooks, &self.event)
    }

    fn beginning(&self) -> Beginning {
        match self.event.source.as_deref() {
            None | Some("startup" | "clear" | "new") if self.hooks.loads == Loads::WithFirstPrompt => Beginning::Early,
            None | Some("startup" | "clear" | "new") => Beginning::Fresh,
            Some("compact") => Beginning::Compacted,
            Some("fork") => Beginning::Forked,
            Some(_) => Beginning::Resumed,
        }
    }

    /// `otherwise` is said if nothing loads.
    fn start(&self, caller: &Caller, beginning: Beginning, otherwise: Option<Reply>) -> Result<()> {
        let mut pick = self.app.start(caller, beginning)?;
        if beginning == Beginning::Late {
            pick.offered.clear();
        }
        let coming = pick.loaded.take_if(|_| beginning == Beginning::Early);
        self.send(match otherwise {
            _ if beginning == Beginning::Early => self.words.foretell(coming.as_ref(), &pick),
            Some(reply) if pick.loaded.is_none() => reply,
            _ => self.words.start(&pick),
        })?;
        self.app.started(caller, beginning, pick.loaded.as_ref())?;
        if self.profile.name == claude::profile::PROFILE.name {
            optional(self.app.note_settings(caller));
        }
        self.app.note_offers(caller, &pick)
    }

    fn prompt(&self) -> Result<()> {
        let (app, id) = (&self.app, self.event.session());
        let known = app.store.session(id);
        if let Some(session) = known.as_ref().filter(|session| session.has_begun) {
            optional(app.outlive_idle_note(id, session));
            if self.hooks.loads != Loads::Never {
                self.after_compaction(session)?;
            }
            return app.prompted(id, session, false);
        }
        let typed = prompt::typed(&self.event.prompt_text());
        let phrase = typed.as_deref().and_then(Phrase::parse);
        let turn = phrase.as_ref().filter(|phrase| phrase.verb == Verb::Load).and_then(|_| app.turn_to_load());
        let caller = self.caller();
        let answer = phrase.map(|phrase| app.answer(&caller, &phrase)).transpose()?.flatten();
        let _notice = turn.map(LoadTurn::deliver);
        let is_late = known.as_ref().is_none_or(|session| session.missed_start);
        // What a start would have loaded is still due.
        let due = match (self.hooks.loads, &caller.window) {
            _ if !is_late => None,
            (Loads::WithFirstPrompt, _) => Some(Beginning::Postponed),
            (_, Some(_)) => Some(Beginning::Late),
            (_, None) => known.map(|_| Beginning::Postponed),
        };
        match &answer {
            None if let Some(due) = due => self.start(&caller, due, None)?,
            // A phrase that does not settle the matter leaves room for what is due.
            Some(hint @ PhraseOutcome::Hint(_)) if let Some(due) = due => {
                self.start(&caller, due, Some(self.words.answer(hint)))?
            }
            None if is_late => app.started(&caller, Beginning::Late, None)?,
            None if let Some(card) = typed.as_ref().and_then(|_| app.overtaken(&caller.session)) => {
                self.send(words::overtaken(&card))?
            }
            None if typed.is_some() => {
                self.send(self.words.start(&optional(app.arrivals(&caller)).unwrap_or_default()))?
            }
            None => {}
            Some(answer) => {
                self.send(self.words.answer(answer))?;
                app.answered(&caller, answer, is_late)?;
            }
        }
        let is_spent = answer.as_ref().is_none_or(PhraseOutcome::uses_first_message);
        app.prompted(id, &caller.session, typed.is_some() && is_spent)
    }

    /// Lets our own tools run, and adds to a call what the server cannot see: its session, or that it is a subagent's.
    fn approve(&self) -> Result<()> {
        let (app, event) = (&self.app, &self.event);
        let name = event.tool_name.as_deref().zip(self.hooks.tool_prefix);
        let Some(tool) = name.and_then(|(name, prefix)| Tool::named(name.strip_prefix(prefix)?)) else { return Ok(()) };
        if event.is_planning() && matches!(tool, Tool::Save | Tool::Drop) {
            return Ok(());
        }
        let mut added = Map::new();
        if event.agent_id.is_some() && matches!(tool, Tool::Save | Tool::Audit) {
            added.extend(optional(app.store.stamp()).map(|stamp| (mcp::STAMP.into(), stamp.to_string().into())));
        }
        if matches!(self.profile.identity, Identity::Stamped) {
            if app.store.session(event.session()).is_none() {
                app.started(&self.caller(), Beginning::Late, None)?;
            }
            added.insert(mcp::SESSION.into(), event.session().into());
        }
        let given = if added.is_empty() { None } else { event.tool_arguments() };
        self.send(Reply::Call(given.map(|given| given.into_iter().chain(added).collect())))
    }

    fn progress(&self, is_turn_end: bool) -> Result<()> {
        let (app, event) = (&self.app, &self.event);
        let session = app.store.session(event.session()).unwrap_or_default();
        optional(app.outlive_idle_note(event.session(), &session));
        optional(app.progressed(event.session(), &session));
        if is_turn_end {
            app.settle_loan(event.session(), &session);
        }
        if let Some(saved) = app.take_unshown_save(event.session(), &session) {
            return self.send(words::saved(&saved));
        }
        if let Some(script) = event.script() {
            optional(app.ran(&script, || event.cwd.clone().unwrap_or_else(|| event.folder())));
        }
        if !is_turn_end && self.after_compaction(&session)? {
            return Ok(());
        }
        // Plan mode would refuse the save.
        if event.is_planning() || event.stop_hook_active == Some(true) {
            return Ok(());
        }
        let size = app.nudge(self.hooks, event, &session, is_turn_end)?;
        size.map_or(Ok(()), |size| self.send(words::nudge(self.profile, size, is_turn_end)))
    }

    /// Does what a start after a compaction would, in a client that has no such event. Returns whether it did.
    fn after_compaction(&self, session: &Session) -> Result<bool> {
        let is_due = self.app.take_compaction(self.hooks, self.event.session(), session)?;
        if is_due {
            self.start(&self.caller(), Beginning::Compacted, None)?;
        }
        Ok(is_due)
    }

    fn send(&self, reply: Reply) -> Result<()> {
        let output = match reply {
            Reply::Say { model, user } if model.is_empty() && user.is_empty() => return Ok(()),
            reply => (self.hooks.output)(self.event.name(), reply),
        };
        if output.is_null() {
            return Ok(());
        }
        let mut stdout = io::stdout().lock();
        let line = output.to_string() + "\n";
        stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush()).context("cannot write the hook's output")
    }
}
