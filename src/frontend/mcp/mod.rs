//! The MCP server: five tools, two prompts, and waiting handovers as resources.

mod calls;
mod delivery;
mod roots;
mod tools;
mod watch;

use std::path::PathBuf;
use std::sync::Once;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    Prompt, PromptArgument, PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, Role, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

pub use tools::Tool;

use crate::agents::Client;
use crate::agents::profile::Profile;
use crate::app::list::ListRequest;
use crate::app::{App, Pace, variable};
use crate::refusal::{Interface, explain};
use crate::render;
use crate::session::outcome::ListedCard;
use crate::system::store::Store;
use crate::system::{ancestry, window};
use calls::Call;
use delivery::{Deliveries, Stdio};
use watch::Watch;

/// The argument through which the hook vouches for a subagent's call. It is in no schema.
pub const STAMP: &str = "_stamp";
/// The argument in which the hook names the session, where the client does not. Nor is this.
pub const SESSION: &str = "_session";

const INSTRUCTIONS: &str = "Handovers carry work between sessions; each has a slot such as A. For \"continue A\", \
     \"next A\" or \"继续A\" call load, unless you have that handover already. For \"drop A\" or \"移除A\" call drop.";

/// The `handover` prompt is the plugin's skill, so that every client gets the same guidance.
const HANDOVER_SKILL: &str = include_str!("../../../plugin/skills/handover/SKILL.md");
const SCHEME: &str = "handover://";

/// Serves on standard input and output until the client leaves.
pub fn serve(store: Store, project: Option<PathBuf>) -> Result<()> {
    // Its window may take a handover at its start, and be killed without having made a call.
    ancestry::launcher().and_then(window::find).iter().for_each(|window| store.attend(window));
    let (connected, connection) = tokio::sync::watch::channel(());
    let watch = Watch::new(&store, connection);
    let server = Server { store, project, deliveries: Deliveries::default(), watch, watching: Once::new() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let transport = Stdio::new(server.deliveries.clone(), connected);
        match server.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // After a failure standard input is still being read, and that read cannot be cancelled.
    if served.is_err() {
        runtime.shutdown_background();
    }
    served
}

struct Server {
    store: Store,
    project: Option<PathBuf>,
    deliveries: Deliveries,
    watch: Watch,
    watching: Once,
}

impl Server {
    /// Runs `work` off the protocol's thread, with the settings and the time of this moment.
    async fn call<T: Send + 'static>(
        &self,
        context: &CallContext,
        work: impl FnOnce(Call) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let project = roots::ask(context, self.project.as_deref()).await.or(self.project.clone());
        let (store, last_loaded) = (self.store.clone(), self.deliveries.last());
        let (client, meta) = (client_of(context), context.meta.0.0.clone());
        let call = move || {
            store.await_delivery();
            Call { app: App::new(store, Pace::Request), project, last_loaded, client, meta }
        };
        tokio::task::spawn_blocking(move || work(call())).await?
    }
}

fn client_of(context: &CallContext) -> &'static Profile {
    Profile::of(context.client_info().and_then(|client| Client::of_server(&client.name)))
}

type Page = Option<PaginatedRequestParams>;
type CallContext = RequestContext<RoleServer>;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_prompts().enable_resources();
        ServerConfig::new(capabilities.enable_resources_list_changed().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Page, _: CallContext) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(Tool::ALL.map(Tool::definition).into()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: CallContext,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::named(&request.name).ok_or_else(|| ErrorData::invalid_params("no such tool", None))?;
        let run = move |call: Call| Ok((call.run(tool, request.arguments.unwrap_or_default())?, call.app));
        let outcome = self.call(&context, run).await;
        let limit = (client_of(&context).tool_limit)(&context.meta.0.0);
        let content = |text: &str| vec![ContentBlock::text(limit.cut(text.trim_end().to_owned()))];
        let result = match outcome {
            Ok((reply, app)) => {
                // The reply to a cancelled request is not read, so its handover stays waiting.
                if let Some(receipt) = reply.receipt.filter(|_| !context.ct.is_cancelled()) {
                    self.deliveries.expect(context.id, app, receipt);
                }
                CallToolResult::success(content(&reply.text))
            }
            Err(error) => CallToolResult::error(content(&format!("Error: {}", explain(&error, Interface::Tool)))),
        };
        Ok(result.into())
    }

    async fn list_prompts(&self, _: Page, _: CallContext) -> Result<ListPromptsResult, ErrorData> {
        // The plugin has skills for these, and each prompt would be one more entry in its menu.
        if variable("CLAUDE_PLUGIN_ROOT").is_some() {
            return Ok(ListPromptsResult::default());
        }
        let argument = |name, description| {
            Some(vec![PromptArgument::new(name).with_description(description).with_required(false)])
        };
        Ok(ListPromptsResult::with_all_items(vec![
            Prompt::new("handover", Some("Save a handover for the next session"), argument("focus", "What to stress")),
            Prompt::new("resume", Some("Load a handover and carry on"), argument("handover", "Slot, id or title")),
        ]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: CallContext,
    ) -> Result<GetPromptResponse, ErrorData> {
        let argument = |name| request.arguments.as_ref()?.get(name)?.as_str().filter(|value| !value.trim().is_empty());
        let text = match (request.name.as_str(), argument("handover")) {
            ("handover", _) => {
                let skill = HANDOVER_SKILL.splitn(3, "---").last().unwrap_or_default();
                skill.replace("$ARGUMENTS", argument("focus").unwrap_or_default()).trim().to_owned()
            }
            ("resume", Some(name)) => {
                format!(
                    "Call the `load` tool with handover {}, and do as its reply says.",
                    serde_json::Value::from(name)
                )
            }
            ("resume", None) => {
                "Call the `load` tool, and do as its reply says. If it lists handovers, ask me which.".into()
            }
            _ => return Err(ErrorData::invalid_params("no such prompt", None)),
        };
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().resources_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut watch = self.watch.clone();
        while context.request_context().ct.run_until_cancelled(watch.changed()).await == Some(true) {
            // It fails if the client did not ask for this kind.
            let _ = context.sink().notify_resource_list_changed().await;
        }
        Ok(())
    }

    async fn list_resources(&self, _: Page, context: CallContext) -> Result<ListResourcesResult, ErrorData> {
        // A stateless client names its version in each request, and is told of changes only through `listen`.
        if context.meta.protocol_version().is_none() {
            let mut watch = self.watch.clone();
            let peer = context.peer.clone();
            let tell =
                async move { while watch.changed().await && peer.notify_resource_list_changed().await.is_ok() {} };
            self.watching.call_once(|| drop(tokio::spawn(tell)));
        }
        let listing = self.call(&context, |call| call.app.list(&call.caller(), ListRequest::default())).await;
        let listing = listing.map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))?;
        let resources = listing.rows.iter().map(|ListedCard { card, .. }| {
            Resource::new(format!("{SCHEME}{}", card.slot), render::label(card)).with_mime_type("text/markdown")
        });
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    /// Reading changes nothing: clients also read resources to preview them.
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: CallContext,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let not_found = |why: String| ErrorData::resource_not_found(why, None);
        let name = request.uri.strip_prefix(SCHEME).ok_or_else(|| not_found(format!("expected {SCHEME}SLOT")))?;
        let name = name.trim_end_matches('/').to_owned();
        let reply = self.call(&context, move |call| call.load(&call.caller(), Some(&name), true)).await;
        let text = reply.map_err(|error| not_found(explain(&error, Interface::Tool)))?.text;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri).with_mime_type("text/markdown")])
            .into())
    }
}
