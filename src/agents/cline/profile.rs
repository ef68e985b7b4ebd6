//! Cline's hooks, limits and config. Its daemon starts every session's server in the folder where Cline first ran.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::agents::config::{Edition, Entry};
use crate::agents::hook::{HookEvent, Hooks, Moment, Reply, fields, parse};
use crate::agents::limit::Limit;
use crate::agents::profile::{Identity, Profile, file_name};
use crate::system::host::{self, Host, System, variable};

/// It runs each file that is named after an event, so the ending keeps ours apart from the user's own.
const HOOK_FILES: [&str; 5] = [
    "hooks/TaskStart.bash",
    "hooks/PreToolUse.bash",
    "hooks/PostToolUse.bash",
    "hooks/TaskError.bash",
    "hooks/TaskComplete.bash",
];
const SCRIPT: Entry =
    Entry::Script(|host| format!("exec {} hook --client cline # Written by clear-resume install\n", host.shell_word()));

pub const PROFILE: Profile = Profile {
    name: "Cline",
    mark: Some("cline"),
    tool_limit: |_| Limit::json_units(7800),
    identity: Identity::Stamped,
    starts_in_project: false,
    transcript,
    // The text of a prompt's hook does not reach the model, so that loads with the tool.
    hooks: Some(&Hooks {
        complete,
        events: &[
            ("agent_start", Moment::Prompt),
            ("tool_call", Moment::BeforeTool),
            ("tool_result", Moment::AfterTool),
            // Its daemon outlives a session, and tells of no end but a turn's.
            ("agent_error", Moment::Halt),
            ("agent_end", Moment::Halt),
        ],
        output,
        tool_prefix: Some("handover__"),
        tells_of_compactions: false,
        ..Hooks::UNKNOWN
    }),
    editions,
    ..Profile::UNKNOWN
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClineEvent<'a> {
    hook_name: Option<String>,
    session_context: Option<SessionContext>,
    workspace_roots: Option<Vec<PathBuf>>,
    #[serde(rename = "parent_agent_id")]
    parent: Option<String>,
    #[serde(borrow, rename = "tool_call")]
    call: Option<ClineCall<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionContext {
    root_session_id: Option<String>,
}

#[derive(Deserialize)]
struct ClineCall<'a> {
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

fn complete<'a>(event: &mut HookEvent<'a>, input: &'a str) -> Result<()> {
    let own: ClineEvent = parse(input)?;
    event.hook_event_name = own.hook_name;
    event.session_id = own.session_context.and_then(|context| context.root_session_id);
    event.cwd = own.workspace_roots.into_iter().flatten().next();
    event.agent_id = own.parent.and(event.agent_id.take());
    (event.tool_name, event.tool_input) = own.call.map_or((None, None), |call| (call.name, call.input));
    Ok(())
}

fn output(_: &str, reply: Reply) -> Value {
    match reply {
        Reply::Say { model, .. } | Reply::GoOn { model, .. } | Reply::Halt(model) => {
            fields([("contextModification", model.into())])
        }
        Reply::Call(arguments) => fields([("overrideInput", arguments.into())]),
    }
}

fn transcript(id: &str) -> Option<PathBuf> {
    let data = variable("CLINE_DATA_DIR").map(PathBuf::from);
    let data = data.or_else(|| Some(host::folder("CLINE_DIR", ".cline")?.join("data")))?;
    Some(data.join("sessions").join(file_name(id)?).join(format!("{id}.messages.json")))
}

fn editions(host: &Host) -> Vec<Edition> {
    const SETTINGS: &str = "settings/cline_mcp_settings.json";
    let folder = host.folder("CLINE_DIR", ".cline");
    let moved =
        host.variable("CLINE_MCP_SETTINGS_PATH").or(host.variable("CLINE_DATA_DIR").map(|it| it.join(SETTINGS)));
    let settings = moved.and_then(|path| std::path::absolute(path).ok()).unwrap_or(folder.join("data").join(SETTINGS));
    let hooks = HOOK_FILES.into_iter().filter(|_| host.system != System::Windows).map(|name| (name, &[SCRIPT][..]));
    let extension = host.app_config().join("Code/User/globalStorage/saoudrizwan.claude-dev");
    vec![
        Edition::new(folder, &[]).with([(settings, &[Entry::STANDARD][..])]).with(hooks),
        Edition::new(extension, &[(SETTINGS, &[Entry::STANDARD])]),
    ]
}
