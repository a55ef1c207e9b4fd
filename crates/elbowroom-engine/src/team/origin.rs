//! Names that mean the same on every machine.
//!
//! On the server a session's id, and a worktree's key, is `@PERSON:CLONE:` and then what its clone calls it. The person
//! comes from the token, so nobody can name another's session as their own.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Code, Error, Result};

/// The clone of callers that have no checkout.
pub(super) const NO_CLONE: &str = "remote";
/// Before the worktree of a clone's copy of a claim that one of its own sessions has on the server.
pub(super) const OWN_COPY: &str = "@::";
/// The fields of requests and replies that hold ids and keys.
const ID_FIELDS: [&str; 5] = ["session", "parent", "you", "worktree", "askers"];
/// The fields that hold the shown name of the session beside them.
const NAME_FIELDS: [&str; 3] = ["name", "from", "by"];

/// One person's clone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub person: String,
    pub clone: String,
}

impl Origin {
    pub(crate) fn qualify(&self, local: &str) -> String {
        format!("@{}:{}:{local}", self.person, self.clone)
    }

    pub(crate) fn has_clone(&self) -> bool {
        self.clone != NO_CLONE
    }

    pub(crate) fn sign(&self, name: &str) -> String {
        format!("{name}@{}", self.person)
    }

    /// What this clone calls `id`, if it is its own.
    pub(crate) fn own<'a>(&self, id: &'a str) -> Option<&'a str> {
        split(id).filter(|(person, clone, _)| (*person, *clone) == (&self.person, &self.clone)).map(|parts| parts.2)
    }

    /// Gives this clone's sessions and worktrees, wherever a reply has them, the names that they have here.
    pub(super) fn bring_home(&self, json: &mut Value) {
        let signature = self.sign("");
        rename(json, &ID_FIELDS, &|id| self.own(id).map(str::to_owned), &|name| {
            name.strip_suffix(&signature).unwrap_or(name).to_owned()
        });
    }

    /// The opposite, for records that leave for the server. An item's `parent` is no session.
    pub(super) fn sent_abroad<T: Serialize + DeserializeOwned>(&self, records: &T) -> Result<T> {
        let renamed = serde_json::to_value(records).and_then(|mut json| {
            self.send_abroad(&mut json);
            serde_json::from_value(json)
        });
        renamed.map_err(|error| Error::new(Code::Io, format!("No JSON form: {error}.")))
    }

    fn send_abroad(&self, json: &mut Value) {
        let qualify = |id: &str| (!is_afar(id)).then(|| self.qualify(id));
        rename(json, &["session", "worktree", "askers"], &qualify, &|name| self.sign(name));
    }
}

fn rename(json: &mut Value, fields: &[&str], id: &dyn Fn(&str) -> Option<String>, name: &dyn Fn(&str) -> String) {
    let object = match json {
        Value::Array(list) => return list.iter_mut().for_each(|value| rename(value, fields, id, name)),
        Value::Object(object) => object,
        _ => return,
    };
    let is_renamed = object.get("session").and_then(Value::as_str).and_then(id).is_some();
    for (key, value) in object {
        match value {
            Value::String(text) if is_renamed && NAME_FIELDS.contains(&&**key) => *text = name(text),
            _ if fields.contains(&&**key) => {
                let texts = match value {
                    Value::Array(list) => list,
                    one => std::slice::from_mut(one),
                };
                for text in texts {
                    text.as_str().and_then(id).into_iter().for_each(|renamed| *text = renamed.into());
                }
            }
            _ => rename(value, fields, id, name),
        }
    }
}

fn split(id: &str) -> Option<(&str, &str, &str)> {
    let mut parts = id.strip_prefix('@')?.splitn(3, ':');
    Some((parts.next()?, parts.next()?, parts.next()?))
}

/// [`is_afar`] in SQL, to follow a column.
pub(crate) const AFAR: &str = "LIKE '@%:%:%'";

/// Whether a session's id, or a worktree's key, is one of the server's.
pub(crate) fn is_afar(id: &str) -> bool {
    split(id).is_some()
}

pub(crate) fn local_part(id: &str) -> &str {
    split(id).map_or(id, |parts| parts.2)
}

/// For an id or a key from elsewhere: its person, and its clone unless it has none.
pub fn place_of(id: &str) -> Option<(&str, Option<&str>)> {
    split(id).map(|(person, clone, _)| (person, Some(clone).filter(|clone| *clone != NO_CLONE)))
}

pub(crate) fn shown_worktree(key: &str) -> &str {
    key.strip_prefix(OWN_COPY).unwrap_or(key)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Origin;

    #[test]
    fn only_ids_and_their_names_are_renamed() {
        let origin = Origin { person: "al".into(), clone: "c1".into() };
        let reply = |own: &str, name: &str| {
            json!({ "text": "@al:c1:x", "askers": [own, "@bo:c2:x"], "claims": [
                { "session": own, "name": name }, { "session": "@al:c2:x", "name": "x@al" },
            ] })
        };
        let mut json = reply("@al:c1:x", "x@al");
        origin.bring_home(&mut json);
        assert_eq!(json, reply("x", "x"));
        origin.send_abroad(&mut json);
        assert_eq!(json, reply("@al:c1:x", "x@al"));
    }
}
