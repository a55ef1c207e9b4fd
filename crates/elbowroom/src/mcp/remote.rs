//! MCP over HTTP on a team's server, for agents with no checkout. All that tells one conversation from another is in
//! its headers, so any server can answer any call.

use std::borrow::Cow;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use elbowroom_engine::session::{Arrive, Done};
use elbowroom_engine::team::{Guest, Pass};
use elbowroom_engine::{Caller, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::call::Call;
use super::tools::{self, Tool};
use crate::server::{Service, read_body, refusal};

/// The protocol's own: the client's name and a random number, given out as a conversation starts.
const SESSION_ID: &str = "mcp-session-id";
/// A name that the user has chosen, for a session that outlasts a connection.
const SESSION_NAME: &str = "elbow-session";

#[derive(Clone)]
struct Remote {
    service: Arc<Service>,
    pass: Pass,
    guest: Guest,
}

pub(crate) async fn answer(
    State(service): State<Arc<Service>>,
    Extension(pass): Extension<Pass>,
    request: Request,
) -> Response {
    let (head, body) = request.into_parts();
    let guest = guest(&head.headers);
    if head.method == Method::DELETE {
        // A session that the user has named goes on.
        let is_over = !head.headers.contains_key(SESSION_NAME);
        let end = move |engine: &Engine, caller: &Caller| match engine.run(caller, Arrive)?.worktree {
            Some(_) if is_over => engine.run(caller, Done).map(drop),
            _ => Ok(()),
        };
        return service
            .as_guest(pass, guest, end)
            .await
            .map_or_else(refusal, |()| StatusCode::NO_CONTENT.into_response());
    }
    let body = match read_body("mcp", body).await {
        Ok(body) => body,
        Err(refused) => return refused,
    };
    let new_id = (!head.headers.contains_key(SESSION_ID)).then(|| new_session_id(&body)).flatten();
    // A bearer token keeps web pages out, whatever host they name.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(body.len());
    let (config, remote) =
        (config.with_legacy_session_mode(false).with_json_response(true), Remote { service, pass, guest });
    let transport =
        StreamableHttpService::new(move || Ok(remote.clone()), Arc::new(NeverSessionManager::default()), config);
    let mut response = transport.handle(Request::from_parts(head, axum::body::Body::from(body))).await.into_response();
    response.headers_mut().extend(new_id.map(|id| (axum::http::HeaderName::from_static(SESSION_ID), id)));
    response
}

fn new_session_id(body: &[u8]) -> Option<HeaderValue> {
    let message = serde_json::from_slice::<Value>(body).ok().filter(|message| message["method"] == "initialize")?;
    let client = message["params"]["clientInfo"]["name"].as_str().unwrap_or_default().chars().take(40);
    let client: String = client.map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    format!("{client}.{:016x}", getrandom::u64().ok()?).try_into().ok()
}

fn guest(headers: &HeaderMap) -> Guest {
    let text = |name| Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()).into_owned());
    let client = text(SESSION_ID).and_then(|id| Some(id.split_once('.')?.0.to_owned())).unwrap_or_default();
    match (text(SESSION_NAME), text(SESSION_ID)) {
        (Some(session), _) => Guest::Agent { client, session, is_named: true },
        (None, Some(session)) => Guest::Agent { client, session, is_named: false },
        (None, None) => Guest::Nobody,
    }
}

fn offered() -> impl Iterator<Item = &'static Tool> + Clone {
    tools::ALL.iter().filter(|tool| !tool.needs_checkout())
}

impl ServerHandler for Remote {
    fn get_info(&self) -> ServerConfig {
        super::offer(false)
    }

    /// Later versions have no sessions, and two agents with one token would pass for one holder of a task.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(ProtocolVersion::known_up_to(&ProtocolVersion::V_2025_11_25))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(offered().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, arguments) = (super::find_tool(offered(), &request.name)?, request.arguments.unwrap_or_default());
        let work = move |engine: &Engine, caller: &Caller| {
            // A token that only reads has no session to keep awake.
            let _ = engine.run(caller, Arrive);
            Ok(Call::new(Some(engine), caller, engine.now(), false).perform(tool, Ok(arguments)))
        };
        let called = self.service.as_guest(self.pass.clone(), self.guest.clone(), work).await;
        Ok(called.unwrap_or_else(|error| Call::unanswered(&error)).into())
    }
}
