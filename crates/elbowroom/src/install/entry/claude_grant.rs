//! The store in Claude Code's `sandbox.filesystem.allowWrite`. The list is merged with the user's others, and has
//! no effect unless they turn the sandbox on.

use super::{Edited, is_former_store, json};

const KEYS: &[&str] = &["sandbox", "filesystem", "allowWrite"];

pub(super) fn add(text: &str, store: &str) -> Edited {
    json::edit(text, |settings| {
        let list = json::list_or_create(settings, KEYS)?;
        if !list.elements().iter().filter_map(json::string).any(|path| path == store) {
            list.append(store.into());
        }
        let is_stale = |path: String| path != store && is_former_store(&path);
        json::remove_from_list(settings, KEYS, &|path| json::string(path).is_some_and(is_stale));
        Ok(())
    })
}

pub(super) fn remove(text: &str, store: &str) -> Edited {
    json::edit(text, |settings| {
        let is_ours = |path: String| path == store || is_former_store(&path);
        json::remove_from_list(settings, KEYS, &|path| json::string(path).is_some_and(is_ours));
        Ok(())
    })
}
