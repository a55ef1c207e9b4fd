//! What a tool was given, and the neutral tools that are made of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use elbowroom_engine::verdict::Tool;
use elbowroom_engine::{Error, Result};
use elbowroom_shell::{Act, Impact, Replacement};
use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

pub(super) struct Input<'a> {
    whole: Option<&'a RawValue>,
    fields: BTreeMap<Lossy, &'a RawValue>,
    cwd: PathBuf,
}

impl<'a> Input<'a> {
    pub(super) fn new(whole: Option<&'a RawValue>, cwd: PathBuf) -> Self {
        Self { whole, fields: whole.and_then(|raw| BTreeMap::deserialize(raw).ok()).unwrap_or_default(), cwd }
    }

    /// The input itself, where that is one text and not an object.
    pub(super) fn as_text(&self) -> Option<String> {
        self.whole.and_then(text)
    }

    pub(super) fn optional(&self, field: &str) -> Option<String> {
        self.fields.get(&Lossy(field.to_owned())).copied().and_then(text)
    }

    fn first_of(&self, fields: [&str; 3]) -> Option<String> {
        fields.iter().find_map(|field| self.optional(field))
    }

    pub(super) fn text(&self, field: &str) -> Result<String> {
        self.optional(field).ok_or_else(|| Error::bad_input(format!("The payload has no text in tool_input.{field}.")))
    }

    pub(super) fn file(&self, act: Act, field: &str) -> Result<Tool> {
        Ok(Tool::Files(vec![Impact { path: self.cwd.join(self.text(field)?), act }]))
    }

    pub(super) fn patch(&self, patch: &str) -> Tool {
        Tool::Files(elbowroom_shell::patch_impacts(patch, &self.cwd))
    }

    /// What an edit of `files` replaced, in whichever client's spelling.
    pub(super) fn replacements(&self, files: &[Impact]) -> Vec<Replacement> {
        let Some(edited) = files.iter().find(|file| file.act == Act::Edit) else { return Vec::new() };
        if let Some(patch) = self.as_text().or_else(|| self.first_of(["command", "input", "patchText"])) {
            return elbowroom_shell::patch_replacements(&patch, &self.cwd);
        }
        let replacement = |edit: &RawValue| {
            let edit = Input::new(Some(edit), PathBuf::new());
            let old = edit.first_of(["old_string", "oldString", "old_str"])?;
            let new = edit.first_of(["new_string", "newString", "new_str"])?;
            Some(Replacement { path: edited.path.clone(), old, new })
        };
        let several = self.fields.get(&Lossy("edits".to_owned())).and_then(|&edits| Vec::deserialize(edits).ok());
        several
            .unwrap_or(Vec::from_iter(self.whole))
            .into_iter()
            .map(replacement)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// A command, which runs in the folder that one of `folder_fields` names, if any does.
    pub(super) fn shell(&self, folder_fields: &[&str]) -> Result<Tool> {
        let folder = folder_fields.iter().find_map(|field| self.optional(field).filter(|name| !name.is_empty()));
        let cwd = folder.map_or_else(|| self.cwd.clone(), |folder| self.cwd.join(folder));
        Ok(Tool::Shell { command: self.text("command")?, cwd })
    }

    /// A call of `name`, which may be one of our MCP tools after whatever the client puts before it.
    pub(super) fn mcp(&self, name: &str) -> Tool {
        let json = self.as_text().or_else(|| Some(self.whole?.get().to_owned())).unwrap_or_default();
        let request =
            |(_, tool): (&str, &str)| crate::mcp::request(tool, &serde_json::from_str(&json).unwrap_or_default());
        name.rsplit_once(['_', '-', ':']).and_then(request).map_or(Tool::Other, Tool::Asks)
    }
}

fn text(raw: &RawValue) -> Option<String> {
    Lossy::deserialize(raw).ok().map(|text| text.0)
}

/// JavaScript may write half of a surrogate pair, in a field's name as in its value. It is read as U+FFFD.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lossy(String);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;

        impl Visitor<'_> for Bytes {
            type Value = Lossy;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        deserializer.deserialize_bytes(Bytes)
    }
}
