//! A tool's parameters: declared once, then shown as a schema and checked against each call.

use std::str::FromStr;

use elbowroom_engine::{Error, Result};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::render::words::quoted;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Text,
    /// Text that must be given.
    Required,
    Texts,
    Flag,
    Number,
    OneOf(&'static [&'static str]),
}

pub(super) type Parameters = &'static [(&'static str, Shape)];

impl Shape {
    fn schema(self) -> Value {
        match self {
            Self::Text | Self::Required => json!({ "type": "string" }),
            Self::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Self::Flag => json!({ "type": "boolean" }),
            Self::Number => json!({ "type": "integer" }),
            Self::OneOf(words) => json!({ "type": "string", "enum": words }),
        }
    }

    /// What `value` should have been, if it does not fit. One text passes for a list of one.
    fn misfit(self, value: &Value) -> Option<String> {
        let is_texts = || value.as_array().map_or(value.is_string(), |list| list.iter().all(Value::is_string));
        match self {
            Self::Text | Self::Required if !value.is_string() => Some("a string".to_owned()),
            Self::Texts if !is_texts() => Some("a list of strings".to_owned()),
            Self::Flag if !value.is_boolean() => Some("true or false".to_owned()),
            Self::Number if !value.is_u64() => Some("a whole number, 0 or more".to_owned()),
            Self::OneOf(words) if !words.iter().any(|word| value == word) => {
                Some(format!("one of {}", words.join(", ")))
            }
            _ => None,
        }
    }
}

pub(super) fn schema(parameters: Parameters) -> JsonObject {
    let properties: JsonObject = parameters.iter().map(|(name, shape)| ((*name).to_owned(), shape.schema())).collect();
    let mut schema =
        JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let required: Vec<&str> = required(parameters).collect();
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema
}

fn required(parameters: Parameters) -> impl Iterator<Item = &'static str> {
    parameters.iter().filter(|(_, shape)| matches!(shape, Shape::Required)).map(|(name, _)| *name)
}

/// Arguments that fit their tool's parameters.
pub(super) struct Arguments(JsonObject);

impl Arguments {
    pub(super) fn check(tool: &str, parameters: Parameters, mut given: JsonObject) -> Result<Self> {
        let refuse = |cause: String| {
            let names: Vec<&str> = parameters.iter().map(|(name, _)| *name).collect();
            Err(Error::bad_input(cause).hint(format!("`{tool}` accepts {}.", names.join(", "))))
        };
        // Some models fill in every parameter, with null for those that they do not mean.
        given.retain(|_, value| !value.is_null());
        for (name, value) in &given {
            let Some((_, shape)) = parameters.iter().find(|(known, _)| known == name) else {
                return refuse(format!("`{tool}` has no argument {}.", quoted(name)));
            };
            if let Some(expected) = shape.misfit(value) {
                return refuse(format!("`{name}` must be {expected}."));
            }
        }
        match required(parameters).find(|name| !given.contains_key(*name)) {
            Some(name) => refuse(format!("`{tool}` needs `{name}`.")),
            None => Ok(Self(given)),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.0.get(name)?.as_str().map(str::to_owned)
    }

    pub(super) fn required(&self, name: &str) -> String {
        self.text(name).unwrap_or_default()
    }

    pub(super) fn texts(&self, name: &str) -> Vec<String> {
        let list = self.0.get(name).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        list.unwrap_or_default().iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    pub(super) fn number<T: TryFrom<u64>>(&self, name: &str) -> Result<Option<T>> {
        let number = self.0.get(name).and_then(Value::as_u64).map(T::try_from).transpose();
        number.map_err(|_| Error::bad_input(format!("`{name}` is too large.")))
    }

    pub(super) fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse()).transpose()
    }
}
