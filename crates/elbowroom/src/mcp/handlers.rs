//! Each tool's arguments, turned into the engine's request.

use elbowroom_engine::change::{ListChanges, Print, Restore, Wanted};
use elbowroom_engine::check::Check;
use elbowroom_engine::claim::{Numbering, Release, Subjects, Take};
use elbowroom_engine::item::{AddItem, Fields, ListItems, Next, Outcome, ShowItem, Step, UpdateItem};
use elbowroom_engine::message::{ListMessages, SendMessage};
use elbowroom_engine::session::SetIntent;
use elbowroom_engine::status::GetStatus;
use elbowroom_engine::{Error, Result};
use rmcp::model::CallToolResult;

use super::arguments::Arguments;
use super::call::Call;
use crate::render::Page;

pub(super) fn status(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    given.text("intent").map(|text| call.run(SetIntent { text })).transpose()?;
    call.reply(&call.run(GetStatus { limit: call.limit() })?, |page, status| page.status(status, None))
}

pub(super) fn check(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    call.reply(&call.run(Check { paths: given.texts("paths"), touch: false })?, Page::checked)
}

pub(super) fn claim(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let subjects = Subjects {
        words: Vec::new(),
        items: given.texts("key"),
        areas: given.texts("paths"),
        files: given.texts("file"),
        resources: given.texts("resource"),
        repo: given.flag("repo"),
        team: given.flag("team"),
    };
    let (steal, next) = (given.flag("force"), given.flag("next").then(|| Next { list: given.text("list") }));
    // An empty list names nothing, which is not the same as everything.
    let may_mean_all = !steal && !["key", "paths", "file", "resource"].iter().any(|name| given.has(name));
    if given.flag("release") && next.is_none() && (may_mean_all || !subjects.is_empty()) {
        let released = call.run(Release { subjects: (!subjects.is_empty()).then_some(subjects), steal })?;
        return call.reply_or_refuse(!released.held_by_others.is_empty(), &released, Page::released);
    }
    if given.flag("release") || (subjects.is_empty() && next.is_none()) {
        return Err(Error::bad_input("No subject was given.")
            .hint("Give key, paths, file, resource or repo; or, to claim, next."));
    }
    let (from, once) = (given.number("from")?, given.flag("once"));
    let numbering = from.or(once.then_some(1)).map(|from| Numbering { from, once });
    let (reason, ttl) = (given.text("reason"), given.parsed("ttl")?);
    let taken = call.run(Take { subjects, reason, ttl, steal, next, numbering, ..Take::default() })?;
    call.reply_or_refuse(taken.claims.is_empty(), &taken, |page, taken| page.taken(taken, false))
}

pub(super) fn list(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    if let Some(key) = given.text("key") {
        return call.reply(&call.run(ShowItem { key })?, Page::details);
    }
    let (status, list, find) = (given.parsed("status")?, given.text("list"), given.text("find"));
    call.reply(&call.run(ListItems { status, list, find, limit: call.limit() })?, Page::items)
}

fn fields(given: &Arguments) -> Result<Fields> {
    Ok(Fields {
        title: given.text("title"),
        body: given.text("body"),
        list: given.text("list"),
        priority: given.number("priority")?,
        audience: given.text("for"),
        parent: given.text("parent"),
        after: given.texts("after"),
        not_after: given.texts("not_after"),
        paths: given.has("paths").then(|| given.texts("paths")),
    })
}

pub(super) fn add(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let (key, kind, blocks) = (given.text("key"), given.parsed("kind")?.unwrap_or_default(), given.texts("blocks"));
    call.reply(&call.run(AddItem { key, kind, fields: fields(given)?, blocks })?, Page::added)
}

pub(super) fn edit(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let step = match (given.text("action").as_deref(), fields(given)?) {
        (None, fields) => Step::Edit(fields),
        (Some(_), fields) if fields != Fields::default() => {
            return Err(Error::bad_input("An action goes with a note only.").hint("Change fields in another call."));
        }
        (Some("fail"), _) => Step::Fail,
        (Some("reopen"), _) => Step::Reopen,
        (Some(_), _) => Step::Archive,
    };
    update(call, given, step)
}

fn update(call: &Call, given: &Arguments, step: Step) -> Result<CallToolResult> {
    let (key, note, revision) = (given.required("key"), given.text("note"), given.number("revision")?);
    let updated = call.run(UpdateItem { key, step, note, revision, if_held: given.flag("if_held") })?;
    call.reply_or_refuse(updated.outcome == Outcome::NotHeld, &updated, Page::updated)
}

pub(super) fn message(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    if !given.has("to") && !given.has("text") {
        return call.reply(&call.run(ListMessages { limit: call.limit() })?, Page::messages);
    }
    let receipt = call.run(SendMessage { to: given.required("to"), text: given.required("text") })?;
    call.reply_or_refuse(receipt.waiting_for.is_empty(), &receipt, Page::sent)
}

pub(super) fn changes(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let (paths, [mine, lost, diff]) = (given.texts("paths"), ["mine", "lost", "diff"].map(|flag| given.flag(flag)));
    call.reply(&call.run(ListChanges { paths, mine, of: None, lost, past: false, diff })?, Page::changes)
}

pub(super) fn restore(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let wanted = match (given.texts("paths"), given.number("id")?) {
        (paths, None) if !paths.is_empty() => Wanted::Paths(paths),
        (_, None) if given.flag("lost") => Wanted::Lost,
        (paths, Some(id)) if paths.is_empty() => Wanted::Ids(vec![id]),
        _ => return Err(Error::bad_input("Give one of paths, id and lost.")),
    };
    if given.flag("print") {
        let [(_, bytes)] = &call.run(Print { wanted })?.files[..] else {
            return Err(Error::bad_input("print shows one lost file at a time.").hint("Give an id from `changes`."));
        };
        let content = String::from_utf8_lossy(bytes);
        return call.reply(&serde_json::json!({ "content": content }), |page, _| page.with_margin(&content));
    }
    let is_named = !matches!(wanted, Wanted::Lost);
    let restored = call.run(Restore { wanted })?;
    let is_refused = !restored.conflicts.is_empty() || (is_named && restored.restored.is_empty());
    call.reply_or_refuse(is_refused, &restored, Page::restored)
}

pub(super) fn tick(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    update(call, given, Step::Tick)
}

pub(super) fn assume(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    update(call, given, Step::Assume(given.required("answer")))
}
