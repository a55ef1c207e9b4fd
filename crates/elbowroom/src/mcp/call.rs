//! One call of a tool: whose it is, where it is made, and its reply. Nothing about the caller outlives the reply.

use std::cell::RefCell;
use std::collections::HashMap;

use elbowroom_engine::news::TakeNews;
use elbowroom_engine::notice::{Delivered, Notice, Ticket};
use elbowroom_engine::session::{Arrive, Done, Host, Role, TakeAnnounced};
use elbowroom_engine::stats::{Context, Speech, Spoke};
use elbowroom_engine::{Caller, Clock, Engine, Error, Request, Result, Time, Workspace};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, RequestId};
use serde::Serialize;

use super::arguments::Arguments;
use super::tools::Tool;
use crate::environment;
use crate::render::moves::{self, Surface};
use crate::render::reply::{WithNews, json_line};
use crate::render::{CAP, Page};

pub(super) struct Desk {
    /// Only `--session` and `ELBOW_SESSION`: a client's own variables go stale while its server lives.
    launched: Caller,
    clock: Clock,
    since: Time,
    json: bool,
    host: Option<Host>,
    engine: Option<Engine>,
    /// Replies that have yet to be counted in the store.
    uncounted: Speech,
    /// A server that has only refused leaves no trace.
    has_served: bool,
    /// The replies that carry news and have yet to be written.
    unwritten: HashMap<RequestId, Unwritten>,
}

struct Unwritten {
    caller: Caller,
    ticket: Ticket,
    news: Vec<Notice>,
}

/// What a tool has to work with.
pub(super) struct Call<'a> {
    engine: Option<&'a Engine>,
    caller: &'a Caller,
    now: Time,
    json: bool,
    ticket: Ticket,
    /// What its reply has taken.
    news: RefCell<Vec<Notice>>,
}

impl Desk {
    pub(super) fn new(launched: &Caller, clock: Clock, json: bool) -> Self {
        let launched =
            Caller { named: launched.named.clone(), inherited: launched.inherited.clone(), ..Caller::default() };
        Self {
            launched,
            since: clock(),
            clock,
            json,
            host: None,
            engine: None,
            uncounted: Speech::default(),
            has_served: false,
            unwritten: HashMap::new(),
        }
    }

    pub(super) fn answer(
        &mut self,
        id: &RequestId,
        tool: &Tool,
        mut arguments: JsonObject,
        client: &str,
        meta: &JsonObject,
    ) -> CallToolResult {
        let text = |key: &str| meta.get(key).and_then(|value| value.as_str()).map(str::to_owned);
        let role = Role::Mcp { call: text("claudecode/toolUseId") };
        let mut host = self.host.get_or_insert_with(|| environment::host(role.clone(), client, self.since)).clone();
        host.role = role;
        let conversations = environment::codex(text("sessionId"), text("threadId")).into_iter().collect();
        let mut caller = Caller { conversations, host: Some(host), ..self.launched.clone() };
        // Gemini CLI adds this to every tool for its own use, and passes it on.
        arguments.remove("wait_for_previous");

        let arrived = self.arrive(&mut caller, super::request(tool.name, &arguments));
        let engine = self.engine.as_ref().filter(|_| arrived.is_ok());
        let call = Call::new(engine, &caller, (self.clock)(), self.json);
        let result = call.perform(tool, arrived.map(|()| arguments));
        let (ticket, news) = (call.ticket, call.news.into_inner());
        if !news.is_empty() {
            self.unwritten.insert(id.clone(), Unwritten { caller, ticket, news });
        }
        let texts = result.content.iter().filter_map(|block| block.as_text());
        self.uncounted = texts.fold(self.uncounted, |speech, block| speech.and(&block.text));
        // A refusal writes nothing, so it is counted with the next reply.
        if result.is_error != Some(true) {
            self.has_served = true;
            self.count_replies();
        }
        result
    }

    /// Reports what has become of a reply. If it was not written, its news waits for the next.
    pub(super) fn settle(&mut self, id: &RequestId, is_written: bool) {
        if let Some((Unwritten { caller, ticket, news }, engine)) = self.unwritten.remove(id).zip(self.engine.as_ref())
        {
            // If this fails, they are told again.
            let except = if is_written { Vec::new() } else { news };
            let _ = engine.run(&caller, Delivered { ticket, except, ..Delivered::default() });
        }
    }

    fn count_replies(&mut self) {
        let spoke = Spoke(Context { mcp: self.uncounted, ..Context::default() });
        if self.has_served && self.engine.as_ref().is_some_and(|engine| engine.run(&self.launched, spoke).is_ok()) {
            self.uncounted = Speech::default();
        }
    }

    /// Turns the engine to the root of the worktree in which the caller works, which need not be the server's.
    fn arrive(&mut self, caller: &mut Caller, request: Option<String>) -> Result<()> {
        let home = at_root(environment::workspace(&environment::current_dir()?)?);
        let engine = self.engine.get_or_insert_with(|| environment::engine(home.clone(), &self.clock));
        engine.turn_to(home);
        let has_no_id = caller.host.as_ref().is_some_and(|host| host.role == Role::Mcp { call: None });
        if let Some(request) =
            request.filter(|_| has_no_id && caller.named.is_none() && caller.conversations.is_empty())
        {
            let client_pid = std::os::unix::process::parent_id();
            caller.named = engine.answer(caller, TakeAnnounced { request, client_pid })?;
        }
        let own = engine.workspace.worktree.as_ref().map(|worktree| worktree.key.clone());
        // Only a checkout that git knows is followed, whatever the store says.
        if let Some(key) = engine.answer(caller, Arrive)?.worktree.filter(|key| Some(key) != own.as_ref())
            && let Some(worktree) = engine.workspace.worktree_by_key(&key)
        {
            engine.turn_to(environment::workspace(&worktree.root)?);
        }
        Ok(())
    }

    /// Ends the server's own session, if it has had one. Those of conversations end with their clients.
    pub(super) fn close(&mut self) {
        self.count_replies();
        let Some(mut host) = self.host.take() else { return };
        host.role = Role::Mcp { call: None };
        let caller = Caller { host: Some(host), ..Caller::default() };
        if let Some(engine) = &self.engine
            && engine.answer(&caller, Arrive).is_ok_and(|arrived| arrived.worktree.is_some())
        {
            // Failing this, its claims end with this process.
            let _ = engine.run(&caller, Done);
        }
    }
}

fn at_root(mut workspace: Workspace) -> Workspace {
    if let Some(worktree) = &workspace.worktree {
        workspace.cwd = worktree.root.clone();
    }
    workspace
}

impl<'a> Call<'a> {
    pub(super) fn new(engine: Option<&'a Engine>, caller: &'a Caller, now: Time, json: bool) -> Self {
        Self { engine, caller, now, json, ticket: Ticket(fastrand::u64(..)), news: RefCell::default() }
    }

    pub(super) fn perform(&self, tool: &Tool, arguments: Result<JsonObject>) -> CallToolResult {
        let arguments = arguments.and_then(|arguments| Arguments::check(tool.name, tool.parameters, arguments));
        arguments.and_then(|arguments| (tool.run)(self, &arguments)).unwrap_or_else(|error| self.error(error))
    }

    /// An error with no news beside it.
    pub(super) fn unanswered(error: &Error) -> CallToolResult {
        CallToolResult::error(vec![ContentBlock::text(moves::error(error))])
    }

    pub(super) fn engine(&self) -> &Engine {
        self.engine.expect("a tool runs only once its caller has arrived")
    }

    pub(super) fn run<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.engine().run(self.caller, request)
    }

    /// How many entries of a list will be shown. JSON is for programs, which get them all.
    pub(super) fn limit(&self) -> Option<usize> {
        (!self.json).then_some(CAP)
    }

    pub(super) fn reply<T: Serialize>(&self, reply: &T, render: impl FnOnce(&mut Page, &T)) -> Result<CallToolResult> {
        self.reply_or_refuse(false, reply, render)
    }

    pub(super) fn reply_or_refuse<T: Serialize>(
        &self,
        is_refused: bool,
        reply: &T,
        render: impl FnOnce(&mut Page, &T),
    ) -> Result<CallToolResult> {
        // News that cannot be taken now stays pending, and must not hide a reply whose write has been made.
        let news = self.engine.and_then(|_| {
            self.run(TakeNews { eager: true, limit: self.limit(), may_go_unread: false, ticket: self.ticket }).ok()
        });
        self.news.borrow_mut().extend(news.unwrap_or_default());
        let whole = WithNews { reply, news: &self.news.borrow() };
        let missed = self.engine.and_then(Engine::take_missed).filter(|_| !is_refused);
        let text = match self.json {
            true => json_line(&whole)?,
            false => whole.words(Page::new(self.now, false).on(Surface::Mcp), |page, reply| {
                render(page, reply);
                missed.iter().for_each(|error| page.missed(error));
            }),
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(text.trim_end())]);
        // Given both, some clients show a model only the structure, so words go without it.
        result.structured_content = self.json.then(|| serde_json::to_value(&whole).ok()).flatten();
        result.is_error = Some(is_refused);
        Ok(result)
    }

    fn error(&self, error: Error) -> CallToolResult {
        let error = Surface::Mcp.advise(error);
        let words = moves::error(&error);
        let reply = self.reply_or_refuse(true, &serde_json::json!({ "error": error }), |page, _| page.line(&words));
        reply.unwrap_or_else(|_| Self::unanswered(&error))
    }
}
