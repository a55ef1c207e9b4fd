//! Editing JSON settings in place.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};

use super::Edited;

/// Lets `change` edit the top-level object. If it takes the last thing out, nothing is left of the text.
pub(super) fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Edited {
    let root = CstRootNode::parse(text, &comments_and_trailing_commas()).map_err(|error| error.to_string())?;
    let settings = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
    let before = root.to_string();
    change(&settings)?;
    let after = root.to_string();
    Ok(if after == before {
        text.to_owned()
    } else if is_bare(&after) {
        String::new()
    } else {
        after
    })
}

fn comments_and_trailing_commas() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

/// The list that `keys` lead to, made if need be.
pub(super) fn list_or_create(object: &CstObject, keys: &[&str]) -> Result<CstArray, String> {
    match keys {
        [key] => object.array_value_or_create(key).ok_or_else(|| format!("\"{key}\" is not a list")),
        [key, rest @ ..] => {
            let inner = object.object_value_or_create(key).ok_or_else(|| format!("\"{key}\" is not an object"))?;
            list_or_create(&inner, rest)
        }
        [] => unreachable!("a list has a key"),
    }
}

/// Removes the matching elements of the list that `keys` lead to, and then each level that this has emptied.
/// Returns whether there were any.
pub(super) fn remove_from_list(object: &CstObject, keys: &[&str], matches: &dyn Fn(&CstNode) -> bool) -> bool {
    let Some((property, rest)) = keys.split_first().and_then(|(key, rest)| Some((object.get(key)?, rest))) else {
        return false;
    };
    let removed = if rest.is_empty() {
        let elements = property.array_value().map(|list| list.elements()).unwrap_or_default();
        elements.into_iter().filter(matches).map(CstNode::remove).count() > 0
    } else {
        property.object_value().is_some_and(|inner| remove_from_list(&inner, rest, matches))
    };
    if removed {
        remove_if_bare(property);
    }
    removed
}

pub(super) fn remove_if_bare(property: CstObjectProp) {
    if property.value().is_some_and(|value| is_bare(&value.to_string())) {
        property.remove();
    }
}

pub(super) fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

/// Whether this is an object or list with nothing in it, not even a comment.
fn is_bare(json: &str) -> bool {
    matches!(json.split_whitespace().collect::<String>().as_str(), "{}" | "[]")
}
