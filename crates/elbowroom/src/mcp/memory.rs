//! The `fact` and `pad` tools.

use elbowroom_engine::fact::{AddFact, FactFields, FactStep, ListFacts, UpdateFact};
use elbowroom_engine::pad::{
    CreatePad, Edit, Guard, ListPads, MovePad, PadHistory, Part, ReadPad, Transition, UsePad, WritePad,
};
use elbowroom_engine::{Error, Result};
use rmcp::model::CallToolResult;

use super::arguments::Arguments;
use super::call::Call;
use crate::render::Page;

pub(super) const PAD_ACTIONS: &[&str] = &[
    "list", "read", "outline", "create", "append", "replace", "rename", "history", "use", "archive", "restore",
    "trash", "recover",
];

pub(super) fn fact(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let fields = FactFields {
        text: given.text("text"),
        path: given.text("path"),
        tags: given.has("tags").then(|| given.texts("tags")),
        pinned: given.has("pin").then(|| given.flag("pin")),
    };
    let step = match (given.text("forget"), given.flag("undo")) {
        (None, false) => None,
        (Some(reason), false) if fields == FactFields::default() => Some(FactStep::Forget { reason }),
        (None, true) if fields == FactFields::default() => Some(FactStep::Undo),
        _ => return Err(Error::bad_input("forget and undo each go with id only.")),
    };
    let noted = match (given.text("id"), step) {
        (Some(id), step) => call.run(UpdateFact { id, step: step.unwrap_or(FactStep::Update(fields)) })?,
        (None, Some(_)) => return Err(Error::bad_input("forget and undo need the fact's id.")),
        (None, None) if fields.text.is_some() => call.run(AddFact { fields })?,
        (None, None) => {
            let (find, path, tags) = (given.text("find"), fields.path, given.texts("tags"));
            return call
                .reply(&call.run(ListFacts { find, path, tags, forgotten: false, limit: call.limit() })?, Page::facts);
        }
    };
    call.reply(&noted, Page::noted)
}

pub(super) fn pad(call: &Call, given: &Arguments) -> Result<CallToolResult> {
    let action = match given.text("action") {
        Some(action) => action,
        None if given.has("text") || given.has("title") => {
            return Err(Error::bad_input("Writing needs an action: create, append, replace or rename."));
        }
        None => if given.has("id") { "read" } else { "list" }.to_owned(),
    };
    let needed = |name| given.text(name).ok_or_else(|| Error::bad_input(format!("`{action}` needs `{name}`.")));
    let (section, revision) = (given.text("section"), given.number("revision")?);
    let guard = Guard::new(revision, false);
    let write = |edit| call.reply(&call.run(WritePad { pad: needed("id")?, edit, guard })?, Page::pad_written);
    let put = |transition| {
        let moved = call.run(MovePad { pad: needed("id")?, transition, guard, steal: false })?;
        call.reply_or_refuse(!moved.in_use_by.is_empty(), &moved, Page::pad_moved)
    };
    match &*action {
        "list" => {
            let request = ListPads { states: Vec::new(), find: given.text("find"), limit: call.limit() };
            call.reply(&call.run(request)?, Page::pads)
        }
        "read" | "outline" => {
            let part = Part { outline: action == "outline", section, tail: given.number("tail")? };
            call.reply(&call.run(ReadPad { pad: given.text("id"), revision, part })?, Page::pad)
        }
        "create" => {
            let request = CreatePad { title: needed("title")?, body: given.required("text") };
            call.reply(&call.run(request)?, Page::pad_written)
        }
        "append" => write(Edit::Append { text: needed("text")?, section }),
        "replace" => match section {
            Some(section) => write(Edit::Section { section, text: needed("text")? }),
            None => write(Edit::Replace { body: needed("text")? }),
        },
        "rename" => write(Edit::Rename { title: needed("title")? }),
        "history" => {
            let limit = revision.map_or(call.limit(), |_| Some(1));
            let request = PadHistory { pad: needed("id")?, from: revision, limit, diff: revision.is_some() };
            call.reply(&call.run(request)?, Page::pad_history)
        }
        "use" => call.reply(&call.run(UsePad { pad: given.text("id") })?, Page::pad_used),
        "archive" => put(Transition::Archive),
        "restore" => put(Transition::Restore),
        "trash" => put(Transition::Trash),
        _ => put(Transition::Recover),
    }
}
