//! The hook: one event in, one JSON object or nothing out. It never fails in a way that the session could notice.

mod wire;
mod words;

use std::io::{self, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::app::caller::{claude_pid, is_headless};
use crate::app::session::{Beginning, PhraseOutcome, Visit};
use crate::app::{App, Caller, Pace, optional, variable};
use crate::frontend::mcp;
use crate::handover::passphrase::{Phrase, Verb};
use crate::system::store::Store;
use crate::system::{log, window};
use wire::{HookEvent, HookOutput, Moment, Specific};
use words::Reply;

/// How Claude Code names the plugin's tools.
const TOOL_PREFIX: &str = "mcp__plugin_clear-resume_handover__";

/// The client that runs the hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Client {
    ClaudeCode,
    /// Codex or Gemini CLI: they deliver our text, but have no windows.
    Compatible,
    Cursor,
    /// Not seen to deliver our text.
    Unknown,
}

/// Handles the event on standard input. `client` is the value of `--client`.
pub fn run(client: Option<&str>) {
    let Ok(store) = Store::locate() else { return };
    log::to_file(&store);
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    let _ = std::panic::catch_unwind(|| optional(handle(App::new(store, Pace::Hook), client)));
}

fn handle(app: App, client: Option<&str>) -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).context("cannot read the hook's input")?;
    let input = String::from_utf8_lossy(&input);
    let event: HookEvent =
        serde_json::from_str(input.trim_start_matches('\u{feff}')).context("the hook's input is not an event")?;
    let name = event.name().context("the hook's input has no hook_event_name")?;
    let Some(moment) = event.moment() else { return Ok(()) };
    let client = Client::of(client, &event);
    if moment == Moment::BeforeTool {
        return approve(&app, &event).with_context(|| name.to_owned());
    }
    let hook = Hook { visit: visit(&event, client)?, app, client, event: &event };
    let handled = match moment {
        Moment::Start => hook.start(&hook.app.visitor(&hook.visit), beginning(&event), None),
        Moment::Prompt => hook.prompt(),
        Moment::Halt => hook.app.stopped(&hook.visit),
        _ => hook.progress(moment == Moment::TurnEnd),
    };
    handled.with_context(|| name.to_owned())
}

impl Client {
    /// Cursor and VS Code also run hooks that were written for Claude Code, so the event has the last word.
    fn of(flag: Option<&str>, event: &HookEvent) -> Client {
        match flag {
            _ if event.cursor_version.is_some()
                || matches!(event.name(), Some("sessionStart" | "beforeSubmitPrompt")) =>
            {
                Client::Cursor
            }
            _ if event.vscode_event_name.is_some() || event.source.as_deref() == Some("new") => Client::Unknown,
            None if event.name() == Some("BeforeAgent") => Client::Compatible,
            None | Some("claude-code") => Client::ClaudeCode,
            Some("codex" | "gemini") => Client::Compatible,
            Some("cursor") => Client::Cursor,
            Some(_) => Client::Unknown,
        }
    }
}

fn visit(event: &HookEvent, client: Client) -> Result<Visit> {
    let is_claude = client == Client::ClaudeCode;
    let folders = [
        variable("CLAUDE_PROJECT_DIR").map(PathBuf::from),
        event.cwd.clone(),
        event.workspace_roots.iter().flatten().next().cloned(),
    ];
    // Other programs run this command too; only Claude Code sets these.
    let is_claudes_child = || {
        ["CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PLUGIN_ROOT", "CLAUDE_CODE_SESSION_ID"]
            .into_iter()
            .any(|name| variable(name).is_some())
    };
    Ok(Visit {
        session: event.session().context("the hook's input has no session_id")?.to_owned(),
        folder: folders
            .into_iter()
            .flatten()
            .find(|path| !path.as_os_str().is_empty())
            .map_or_else(std::env::current_dir, Ok)?,
        transcript: event.transcript_path.clone().filter(|_| is_claude),
        pid: is_claude.then(|| claude_pid().or_else(|| is_claudes_child().then(window::parent_pid)?)).flatten(),
        headless: is_claude && is_headless(),
        delivers: matches!(client, Client::ClaudeCode | Client::Compatible),
    })
}

fn beginning(event: &HookEvent) -> Beginning {
    match event.source.as_deref() {
        None | Some("startup" | "clear" | "new") => Beginning::Fresh,
        Some("compact") => Beginning::Compacted,
        Some("fork") => Beginning::Forked,
        Some(_) => Beginning::Resumed,
    }
}

/// Lets our own tools run with no prompt, and stamps a subagent's call so that the server can tell.
fn approve(app: &App, event: &HookEvent) -> Result<()> {
    let name = event.tool_name.as_deref().and_then(|name| name.strip_prefix(TOOL_PREFIX));
    let Some(tool) = name.and_then(mcp::Tool::named) else { return Ok(()) };
    if event.permission_mode.as_deref() == Some("plan") && matches!(tool, mcp::Tool::Save | mcp::Tool::Drop) {
        return Ok(());
    }
    let mut specific =
        Specific { hook_event_name: "PreToolUse", permission_decision: Some("allow"), ..Specific::default() };
    if event.agent_id.is_some() && matches!(tool, mcp::Tool::Save | mcp::Tool::Audit) {
        let input = event.tool_input.and_then(|raw| serde_json::from_str::<serde_json::Map<_, _>>(raw.get()).ok());
        specific.updated_input = input.zip(optional(app.store.stamp())).map(|(mut input, stamp)| {
            input.insert(mcp::STAMP.into(), stamp.to_string().into());
            input
        });
    }
    print(&HookOutput { hook_specific_output: Some(specific), ..HookOutput::default() })
}

fn print(output: &HookOutput) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let line = serde_json::to_string(output)? + "\n";
    stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush()).context("cannot write the hook's output")
}

struct Hook<'a> {
    app: App,
    client: Client,
    event: &'a HookEvent<'a>,
    visit: Visit,
}

impl Hook<'_> {
    /// `otherwise` is said if nothing loads.
    fn start(&self, caller: &Caller, beginning: Beginning, otherwise: Option<Reply>) -> Result<()> {
        let mut pick = self.app.start(&self.visit, caller, beginning)?;
        if beginning == Beginning::Late {
            pick.offered.clear();
        }
        self.send(otherwise.filter(|_| pick.loaded.is_none()).unwrap_or_else(|| words::start(&pick, self.app.now)))?;
        self.app.started(&self.visit, caller, beginning, pick.loaded.as_ref())?;
        self.app.note_offers(caller, &pick)
    }

    fn prompt(&self) -> Result<()> {
        let (app, visit) = (&self.app, &self.visit);
        let known = app.store.session(&visit.session);
        if let Some(session) = known.as_ref().filter(|session| session.has_begun) {
            return app.prompted(&visit.session, session, false);
        }
        let prompt = self.event.prompt_text();
        let typed = crate::agents::prompt::typed(&prompt);
        let phrase = typed.as_deref().and_then(Phrase::parse);
        let is_drop = phrase.as_ref().is_some_and(|phrase| phrase.verb == Verb::Drop && phrase.directions().is_empty());
        let _turn = phrase.as_ref().filter(|phrase| phrase.verb == Verb::Load).map(|_| app.turn_to_load());
        let caller = app.visitor(visit);
        let answer = phrase.map(|phrase| app.answer(visit, &caller, &phrase)).transpose()?.flatten();
        let is_late = known.is_none_or(|session| session.missed_start);
        let reply = answer.as_ref().map(|answer| words::answer(answer, is_drop, app.now));
        match answer.as_ref().zip(reply) {
            // The start event never came. A phrase that does not settle the matter leaves room for the window's own.
            None if is_late && caller.window.is_some() => self.start(&caller, Beginning::Late, None)?,
            Some((PhraseOutcome::Hint(_), hint)) if is_late && caller.window.is_some() => {
                self.start(&caller, Beginning::Late, Some(hint))?
            }
            None if is_late => app.started(visit, &caller, Beginning::Late, None)?,
            None if let Some(card) = typed.as_ref().and_then(|_| app.overtaken(&caller.session)) => {
                self.send(words::overtaken(&card))?
            }
            None if typed.is_some() => {
                let late = optional(app.arrivals(&caller)).unwrap_or_default();
                self.send(words::start(&late, app.now))?
            }
            None => {}
            Some((answer, reply)) => {
                self.send(reply)?;
                app.answered(visit, &caller, answer, is_late)?;
            }
        }
        let is_spent = answer.as_ref().is_none_or(PhraseOutcome::uses_first_message);
        app.prompted(&visit.session, &caller.session, typed.is_some() && is_spent)
    }

    fn progress(&self, is_turn_end: bool) -> Result<()> {
        // A subagent has not seen the session's handover, and cannot save for the session.
        if self.event.agent_id.is_some() {
            return Ok(());
        }
        let session = self.app.store.session(&self.visit.session).unwrap_or_default();
        optional(self.app.progressed(&self.visit.session, &session));
        // Plan mode would refuse the save.
        let is_planning = self.event.permission_mode.as_deref() == Some("plan");
        if is_planning || self.event.stop_hook_active == Some(true) {
            return Ok(());
        }
        let model_window = self.event.context_window.as_ref().and_then(|window| window.context_window_size);
        let size = self.app.nudge(&self.visit, &session, model_window, is_turn_end)?;
        size.map_or(Ok(()), |size| self.send(words::nudge(size, is_turn_end)))
    }

    fn send(&self, reply: Reply) -> Result<()> {
        let said = |words: String| Some(words.trim_end().to_owned()).filter(|words| !words.is_empty());
        let output = match (reply, self.client) {
            (Reply::Say { model, user }, _) if model.is_empty() && user.is_empty() => return Ok(()),
            (Reply::Say { model, .. } | Reply::Halt(model), Client::Cursor) => {
                HookOutput { cursor_context: said(model), ..HookOutput::default() }
            }
            (Reply::Halt(reason), _) => {
                HookOutput { go_on: Some(false), stop_reason: Some(reason), ..HookOutput::default() }
            }
            (Reply::Say { model, user }, _) => HookOutput {
                system_message: said(user),
                hook_specific_output: Some(Specific {
                    hook_event_name: self.event.name().unwrap_or_default(),
                    additional_context: said(model),
                    ..Specific::default()
                }),
                ..HookOutput::default()
            },
        };
        print(&output)
    }
}
