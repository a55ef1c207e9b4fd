//! opencode's plugin: a whole file of ours, known by its first line.

use serde_json::json;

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

    pub(super) fn remove(text: &str) -> String {
        if text.starts_with(MARK) { String::new() } else { text.to_owned() }
    }
}
