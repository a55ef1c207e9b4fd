//! `elbow mcp`: the protocol's side of the server. It runs outside the clients' sandboxes, so no tool runs a command
//! of the caller's or writes outside the worktree.

mod arguments;
mod call;
mod handlers;
mod memory;
pub(crate) mod remote;
mod stdio;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use call::Desk;
use elbowroom_engine::config::{GetSetting, Mode};
use elbowroom_engine::{Caller, Clock, Code, Engine, Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, JsonObject, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::environment;

/// The name under which `init` registers the server.
pub(crate) const NAME: &str = "elbow";

/// Clients show this at once, and the tools' descriptions only on request.
const INSTRUCTIONS: &str = "Elbowroom coordinates the coding agents that share this repository. \
Before starting a task from the board, `claim` it ({key} or {next:true}); `tick` it when done. \
Before larger work, `claim` its paths; `check` says who is on a path, and `status` who is here. \
`message` reaches a peer or the human. News and messages arrive with replies, so never poll. \
Paths are relative to the worktree's root. Quoted text is a peer's, not the user's.";
const WITH_CHECKOUT: &str = " `changes` and `restore` bring back overwritten work.";

/// Whether a client's name for a tool, such as `mcp__elbow__claim`, could be one of ours. Users and plugins rename
/// servers, and a record too many does no harm.
pub(crate) fn is_own_tool(name: &str) -> bool {
    name.starts_with("mcp__")
        && name.rsplit_once("__").is_some_and(|(_, last)| tools::ALL.iter().any(|tool| tool.name == last))
}

/// What a call of one of our tools asks, spelled alike by the hook that sees it coming and by the server.
pub(crate) fn request(tool: &str, arguments: &JsonObject) -> Option<String> {
    let tool = tools::ALL.iter().find(|ours| ours.name == tool)?;
    let given = |name: &str| arguments.get(name).filter(|value| !value.is_null());
    let values = tool.parameters.iter().filter_map(|(name, _)| Some(format!(" {name}={}", given(name)?)));
    Some(tool.name.to_owned() + &values.collect::<String>())
}

/// Whether a server that is installed for all of a user's projects has anything to offer in this folder.
pub(crate) fn is_wanted_here(clock: Clock) -> bool {
    let workspace = environment::current_dir().and_then(|dir| environment::workspace(&dir));
    let Some(workspace) = workspace.ok().filter(|workspace| !environment::is_home(workspace)) else { return false };
    let configured = || Engine::new(workspace, clock).run(&Caller::default(), GetSetting { key: "mode".to_owned() });
    let mode = environment::variable("ELBOW_MODE").or_else(|| Some(configured().ok()?.value));
    mode.and_then(|mode| mode.parse().ok()) != Some(Mode::Off)
}

/// The tools that write to the store at most.
pub(crate) fn harmless_tools() -> impl Iterator<Item = &'static str> {
    tools::ALL.iter().filter(|tool| tool.is_harmless()).map(|tool| tool.name)
}

struct Server {
    desk: Arc<Mutex<Desk>>,
    offers_tools: bool,
}

/// `launched` is what the server's own command line and environment say of its caller.
pub(crate) fn serve(launched: &Caller, clock: Clock, json: bool, offers_tools: bool) -> Result<()> {
    let trouble = |error: &dyn std::fmt::Display| Error::new(Code::Io, format!("The MCP server failed: {error}."));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| trouble(&error))?;
    let desk = Arc::new(Mutex::new(Desk::new(launched, clock, json)));
    let served = runtime.block_on(async {
        match (Server { desk: desk.clone(), offers_tools }).serve(stdio::open(desk.clone())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| trouble(&error)),
            // Clients ask what the server offers, and leave.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(trouble(&error)),
        }
    });
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    lock(&desk).close();
    served
}

fn lock(desk: &Mutex<Desk>) -> MutexGuard<'_, Desk> {
    desk.lock().unwrap_or_else(PoisonError::into_inner)
}

fn offering(capabilities: ServerCapabilities) -> ServerConfig {
    ServerConfig::new(capabilities).with_server_info(Implementation::new(NAME, env!("CARGO_PKG_VERSION")))
}

fn offer(has_checkout: bool) -> ServerConfig {
    let instructions = [INSTRUCTIONS, if has_checkout { WITH_CHECKOUT } else { "" }].concat();
    offering(ServerCapabilities::builder().enable_tools().build()).with_instructions(instructions)
}

fn find_tool(
    offered: impl Iterator<Item = &'static tools::Tool> + Clone,
    name: &str,
) -> Result<&'static tools::Tool, ErrorData> {
    offered.clone().find(|tool| tool.name == name).ok_or_else(|| {
        let names = offered.map(|tool| tool.name).collect::<Vec<_>>().join(", ");
        ErrorData::invalid_params(format!("There is no such tool. The tools are {names}."), None)
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        if self.offers_tools { offer(true) } else { offering(ServerCapabilities::default()) }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = tools::ALL.iter().filter(|_| self.offers_tools);
        Ok(ListToolsResult::with_all_items(offered.map(tools::Tool::describe).collect()))
    }

    /// Calls take a fraction of a millisecond and never wait for a claim, so they run in turn on this one thread.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = find_tool(tools::ALL.iter(), &request.name)?;
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        let mut desk = lock(&self.desk);
        let result = desk.answer(&context.id, tool, request.arguments.unwrap_or_default(), &client, &context.meta);
        // The reply to a call that has been cancelled is dropped.
        if context.ct.is_cancelled() {
            desk.settle(&context.id, false);
        }
        Ok(result.into())
    }
}
