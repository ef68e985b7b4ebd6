//! The five tools as clients see them. The schemas are flat, since some clients reject `$ref` and nullable types.

use std::path::PathBuf;

use rmcp::model::{self, JsonObject, MetaObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::Value;

use crate::audit::{ClaimStatus, Remark};
use crate::handover::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Save,
    List,
    Load,
    Drop,
    Audit,
}

#[derive(Deserialize, JsonSchema)]
pub struct SaveInput {
    /// Markdown, about 40 lines
    pub body: String,
    pub title: Option<String>,
    /// clear (default): loads by itself. passphrase: only when asked; needs 3 "verify by:" items under Uncertainty
    pub mode: Option<Mode>,
    /// The handover that this corrects
    pub replaces: Option<String>,
    /// Carried items that no longer hold, or "all"
    pub retire: Option<Vec<String>>,
    /// What the user said that still holds, quoted exactly
    pub rules: Option<Vec<String>>,
    #[serde(flatten)]
    pub shared: SharedInput,
}

#[derive(Deserialize, JsonSchema)]
pub struct ListInput {
    /// Words in a note, a past decision or what the user said
    pub query: Option<String>,
    /// Include the archive
    pub all: Option<bool>,
    #[serde(flatten)]
    pub shared: SharedInput,
}

#[derive(Deserialize, JsonSchema)]
pub struct LoadInput {
    /// Slot, id or title. "last" rescues a session that ended unsaved. Omit for this project's
    pub handover: Option<String>,
    /// Read it and leave it waiting
    pub peek: Option<bool>,
    #[serde(flatten)]
    pub shared: SharedInput,
}

#[derive(Deserialize, JsonSchema)]
pub struct DropInput {
    /// Slot, id or title
    pub handover: String,
    /// Its task is finished: carry nothing further
    pub done: Option<bool>,
    // Names are the same in every project, so it is accepted and not needed.
    #[serde(flatten)]
    _shared: SharedInput,
}

#[derive(Deserialize, JsonSchema)]
pub struct AuditInput {
    /// Free text, one claim or many
    pub claim: Option<String>,
    /// Slot, id or title: returns its note and audit
    pub handover: Option<String>,
    /// Your review of `handover`
    pub findings: Option<Vec<FindingInput>>,
    #[serde(flatten)]
    pub shared: SharedInput,
}

#[derive(Deserialize, JsonSchema)]
pub struct SharedInput {
    /// Absolute project folder, if not the launch folder
    pub project: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct FindingInput {
    claim: String,
    status: FindingStatus,
    evidence: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum FindingStatus {
    Verified,
    Refuted,
    Warning,
    #[serde(alias = "unchecked")]
    Uncertainty,
}

impl From<FindingInput> for Remark {
    fn from(finding: FindingInput) -> Remark {
        let status = match finding.status {
            FindingStatus::Verified => ClaimStatus::Verified,
            FindingStatus::Refuted => ClaimStatus::Refuted,
            FindingStatus::Warning => ClaimStatus::Warning,
            FindingStatus::Uncertainty => ClaimStatus::Unchecked,
        };
        Remark { claim: finding.claim, status, evidence: finding.evidence.unwrap_or_default() }
    }
}

impl Tool {
    pub const ALL: [Tool; 5] = [Tool::Save, Tool::List, Tool::Load, Tool::Drop, Tool::Audit];

    pub fn named(name: &str) -> Option<Tool> {
        Tool::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Tool::Save => "save_handover",
            Tool::List => "list",
            Tool::Load => "load",
            Tool::Drop => "drop",
            Tool::Audit => "audit_claim",
        }
    }

    pub fn definition(self) -> model::Tool {
        let (description, schema) = match self {
            Tool::Save => (
                "Save a note for a fresh session that has seen nothing of this one. Headings: Goal, Next action, State, \
                 Decisions already made, Do not, Key files. Its claims are checked against git and the transcript.",
                flat_schema::<SaveInput>(),
            ),
            Tool::List => ("List waiting handovers, this project's first.", flat_schema::<ListInput>()),
            Tool::Load => (
                "Get a handover and archive it. Call it for \"continue A\", \"next A\", \"继续A\" (A is a slot) or \"continue \
                 last\", unless you have that handover already.",
                flat_schema::<LoadInput>(),
            ),
            Tool::Drop => (
                "Archive a handover unread, as for \"drop A\", or end its task. It can be restored.",
                flat_schema::<DropInput>(),
            ),
            Tool::Audit => (
                "Check claims about files, commits, branches and test runs against git and the transcript, or review a \
                 handover.",
                flat_schema::<AuditInput>(),
            ),
        };
        let annotations = ToolAnnotations::new().read_only(self == Tool::List).destructive(false).open_world(false);
        let tool = model::Tool::new(self.name(), description, schema).with_annotations(annotations);
        match self {
            // Claude Code would otherwise hide them behind its tool search.
            Tool::Save | Tool::Load => {
                tool.with_meta(MetaObject(JsonObject::from_iter([("anthropic/alwaysLoad".into(), true.into())])))
            }
            _ => tool,
        }
    }
}

/// The schema of `T` with no titles and no null: an optional argument is simply not required.
fn flat_schema<T: JsonSchema>() -> JsonObject {
    let flatten = |schema: &mut Schema| {
        schema.remove("title");
        if let Some(Value::Array(types)) = schema.get("type") {
            schema.insert("type".into(), types[0].clone());
        }
        if let Some(Value::Array(values)) = schema.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
    };
    let settings =
        SchemaSettings::default().with(|it| it.meta_schema = None).with_transform(RecursiveTransform(flatten));
    settings.into_generator().into_root_schema_for::<T>().as_object().cloned().unwrap_or_default()
}
