//! opencode's plugin: a whole file of ours, known by its first line.

use serde_json::{Value, json};

use super::Edited;

const SOURCE: &str = include_str!("../client/opencode.ts");
const MARK: &str = "// Written by `elbow init`";
const PLACEHOLDER: &str = r#"{ binary: "elbow", flags: [] }"#;

#[derive(Clone, PartialEq)]
pub(in crate::install) struct Plugin {
    pub(in crate::install) binary: String,
    pub(in crate::install) is_global: bool,
}

impl Plugin {
    pub(super) fn add(&self, text: &str) -> Edited {
        if !Self::remove(text).trim().is_empty() {
            return Err("it is not the plugin that `elbow init` writes".to_owned());
        }
        let flags = Vec::from_iter(self.is_global.then_some("--global"));
        Ok(SOURCE.replacen(PLACEHOLDER, &json!({ "binary": self.binary, "flags": flags }).to_string(), 1))
    }

    /// The plugin that some release has written as this text.
    pub(in crate::install) fn behind(text: &str) -> Option<Self> {
        let line = text.lines().find(|line| line.starts_with("const installed")).filter(|_| text.starts_with(MARK))?;
        let installed: Value = serde_json::from_str(line.split_once(" = ")?.1.trim_end_matches(';')).ok()?;
        Some(Self { binary: installed["binary"].as_str()?.to_owned(), is_global: installed["flags"][0] == "--global" })
    }

    pub(super) fn remove(text: &str) -> String {
        if text.starts_with(MARK) { String::new() } else { text.to_owned() }
    }
}
