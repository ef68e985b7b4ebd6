//! Each tool call: decode its arguments, run one use case, and word the reply.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::tools::{AuditInput, DropInput, ListInput, LoadInput, SaveInput, SharedInput, Tool};
use super::{SESSION, STAMP};
use crate::agents::limit::Limit;
use crate::agents::profile::{CallMeta, Conversation, Identity, Profile};
use crate::app::caller::Project;
use crate::app::list::ListRequest;
use crate::app::load::Receipt;
use crate::app::save::SaveRequest;
use crate::app::{App, Caller};
use crate::audit::{ClaimStatus, Remark};
use crate::handover::Id;
use crate::refusal::Interface;
use crate::render::load::Reader;
use crate::render::{self, report};

/// The most rows of a list; a longer one could pass a client's limit on results.
const ROWS: usize = 40;

/// One request's view of the world.
pub struct Call {
    pub app: App,
    /// The server's `--project`.
    pub project: Option<PathBuf>,
    /// The last handover that this server delivered, if it knew of no session.
    pub last_loaded: Option<Id>,
    pub client: &'static Profile,
    pub meta: CallMeta,
}

/// A reply's text, and for a load the duty to archive once that text is out.
pub struct ToolReply {
    pub text: String,
    pub receipt: Option<Receipt>,
}

impl From<String> for ToolReply {
    fn from(text: String) -> ToolReply {
        ToolReply { text, receipt: None }
    }
}

impl Call {
    pub fn run(&self, tool: Tool, mut arguments: JsonObject) -> Result<ToolReply> {
        // An empty note gets its own error.
        arguments.retain(|name, value| !is_absent(value) || (name == "body" && value.is_string()));
        for list in ["retire", "rules"] {
            match arguments.get_mut(list) {
                Some(Value::Array(items)) => items.retain(|item| !is_absent(item)),
                Some(item) => *item = vec![item.take()].into(),
                None => {}
            }
        }
        let is_subagent =
            arguments.get(STAMP).and_then(Value::as_str).is_some_and(|stamp| self.app.store.redeem(stamp));
        let stamped = arguments.get(SESSION).and_then(Value::as_str).map(str::to_owned);
        let caller = |shared: &SharedInput| {
            let caller = self.caller_in(shared.project.as_deref(), stamped.clone());
            if matches!(tool, Tool::Save | Tool::Audit) {
                caller.await_transcript(self.client.transcript_lag);
            }
            Caller { is_subagent: is_subagent || caller.is_subagent, ..caller }
        };
        let app = &self.app;
        match tool {
            Tool::Save => {
                let SaveInput { body, title, mode, replaces, retire, rules, shared } = decode(arguments)?;
                let (retire, rules) = (retire.unwrap_or_default(), rules.unwrap_or_default());
                let request = SaveRequest { body, title, mode, replaces, retire, rules, transcript: None };
                Ok(render::save::reply(&app.save(&caller(&shared), request)?, Interface::Tool).into())
            }
            Tool::List => {
                let ListInput { query, all, shared } = decode(arguments)?;
                Ok(self.list(&caller(&shared), query.as_deref(), all.unwrap_or(false))?.into())
            }
            Tool::Load => {
                let LoadInput { handover, peek, shared } = decode(arguments)?;
                self.load(&caller(&shared), handover.as_deref(), peek.unwrap_or(false))
            }
            Tool::Drop => {
                let DropInput { handover, done, .. } = decode(arguments)?;
                Ok(match done {
                    Some(true) => render::task::finished(&app.finish(&handover)?).into(),
                    _ => render::list::dropped(&app.drop(&handover)?).into(),
                })
            }
            Tool::Audit => {
                let arguments: AuditInput = decode(arguments)?;
                Ok(self.audit(&caller(&arguments.shared), arguments)?.into())
            }
        }
    }

    /// The caller of a request that has no arguments.
    pub fn caller(&self) -> Caller {
        self.caller_in(None, None)
    }

    /// The most of a reply that reaches the model whole.
    pub fn limit(&self) -> Limit {
        (self.client.tool_limit)(&self.meta)
    }

    /// `stamped` is the session that the hook added to the call.
    fn caller_in(&self, project: Option<&Path>, stamped: Option<String>) -> Caller {
        let named = match self.client.identity {
            Identity::Window(_) => None,
            Identity::Told(read) => read(&self.meta),
            Identity::Stamped => stamped.map(|id| Conversation { id, is_subagent: false }),
        };
        let project = Project::resolve([project, self.project.as_deref()]);
        self.app.server_caller(project, self.client, named, self.last_loaded.clone())
    }

    fn list(&self, caller: &Caller, query: Option<&str>, all: bool) -> Result<String> {
        let request = ListRequest { query, all, by_task: true, offset: 0, limit: Some(ROWS), loaded_since: None };
        Ok(render::list::found(&self.app.list(caller, request)?, query, self.app.now))
    }

    pub fn load(&self, caller: &Caller, name: Option<&str>, peek: bool) -> Result<ToolReply> {
        let turn = if peek { None } else { self.app.turn_to_load() };
        let Some(loaded) = self.app.load(caller, name, peek)? else {
            return Ok(format!("{}\n{}", render::list::NONE_PICKED, self.list(caller, None, false)?).into());
        };
        let reader = |limit| if peek { Reader::Onlooker { limit } } else { Reader::Tool { limit } };
        let text = self.limit().fit(|limit| render::load::context(&loaded, reader(limit), &Id::random(), self.app.now));
        Ok(ToolReply { text, receipt: (!peek).then(|| Receipt::new(&loaded, caller).holding(turn)) })
    }

    fn audit(&self, caller: &Caller, arguments: AuditInput) -> Result<String> {
        let app = &self.app;
        match (arguments.claim, arguments.handover, arguments.findings) {
            (Some(claim), _, findings) if findings.as_ref().is_none_or(Vec::is_empty) => {
                let audit = app.audit_text(caller, &claim, None)?;
                Ok(self.limit().fit(|limit| report::audit(&audit, ClaimStatus::Verified, limit)))
            }
            (_, Some(name), Some(findings)) => {
                let remarks: Vec<Remark> = findings.into_iter().map(Into::into).collect();
                let reviewed = app.review(caller, &name, &remarks)?;
                let done = format!("Review of {} recorded.\n", render::label(&reviewed.handover.card));
                Ok(self
                    .limit()
                    .fit(|limit| done.clone() + &report::audit(&reviewed.audit, ClaimStatus::Warning, limit)))
            }
            (_, Some(name), None) => {
                let loaded = app.audit_handover(caller, &name)?;
                Ok(self.limit().fit(|limit| render::load::for_review(&loaded, limit, &Id::random(), app.now)))
            }
            (_, None, Some(findings)) if !findings.is_empty() => {
                bail!("`findings` need the `handover` that they are about")
            }
            (_, None, _) => bail!("give `claim` (text to check) or `handover` (a slot, id or title)"),
        }
    }
}

/// Clients send null or "" for an argument that the model left out.
fn is_absent(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Unlike serde's own errors, these name the argument at fault.
fn decode<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).context("bad arguments")
}
